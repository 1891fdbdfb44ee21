//! What has to be remembered of a prune to take it back.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::position::{Fingerprint, Position, is_user_text};
use crate::compaction::Compaction;
use crate::conversation::{Call, Conversation};
use crate::hosts::output_rows;
use crate::note::{self, IMAGE_GONE, RESTORED};
use crate::prune::decide::{Action, Decision};
use crate::row::Row;

/// What a prune cut, and where it stood. The daemon archives its JSON, so a new field needs a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PruneRecord {
    /// Of the history that the prune left.
    fingerprint: String,
    /// The same of each start of that history which a rewind could leave and which the prune changed, with the number
    /// of the user's texts in it.
    #[serde(default)]
    starts: Vec<(usize, String)>,
    /// The prune changed nothing that a fingerprint covers, so the rows do not tell whether it has been undone.
    #[serde(default)]
    pub leaves_no_trace: bool,
    pub(super) calls: Vec<CutCall>,
    pub(super) outputs: Vec<CutOutput>,
    #[serde(default)]
    pub(super) attachments: Vec<CutAttachment>,
    #[serde(default)]
    pub(super) reminders: Vec<CutReminder>,
    pub(super) images: usize,
    pub(super) lost_thinking: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CutCall {
    pub id: String,
    pub tool: String,
    pub is_error: bool,
    pub original: Original,
    /// Absent if it was only shortened.
    pub place: Option<Place>,
}

/// Output in hidden content, which now stands in a row that fjcd put back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CutAttachment {
    /// The seal of its note.
    pub seal: String,
    pub opening: String,
    pub original: Original,
    pub closing: String,
}

/// A reminder that was taken out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CutReminder {
    pub text: String,
    /// How many of the user's texts and how many results came before it.
    pub user_texts: usize,
    pub results: usize,
}

/// Machine output in a user row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CutOutput {
    /// The row's number among the user's texts.
    pub number: usize,
    /// The row's text before the output.
    pub opening: String,
    pub original: Original,
    pub closing: String,
}

impl CutOutput {
    fn new(rows: &[Row], call: &Call) -> Option<Self> {
        let row = &rows[call.call_row];
        let text = output_rows::rebuilt_text(row, row.text.clone());
        let (opening, closing) = text.split_once(&call.result.text)?;
        let number = rows[..call.call_row].iter().filter(|row| is_user_text(row)).count();
        Some(Self { number, opening: opening.into(), original: original_of(call), closing: closing.into() })
    }
}

/// Where a dropped call stood.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Place {
    /// The number of its reply, which parallel calls share.
    pub reply: usize,
    /// The end of that reply, in the pruned history.
    pub end: Position,
    /// The next call of that reply that stayed.
    pub next_call: Option<String>,
}

/// A call or a text as it was before the prune.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Original {
    Archived(String),
    /// What the archive has in no such form, such as a call that an earlier prune had shortened.
    Inline {
        input: Value,
        result: String,
    },
}

impl PruneRecord {
    /// `after` is the history that the prune left. `None` if there is nothing to take back.
    pub fn new(compaction: &Compaction, decisions: &[Decision], after: &[&Row]) -> Option<Self> {
        let conversation = &compaction.conversation;
        let mut places = places_of_dropped(conversation, decisions);
        let mut calls = Vec::new();
        let mut outputs = Vec::new();
        let mut attachments = Vec::new();
        let mut images = 0;
        for (call, decision) in compaction.calls().iter().zip(decisions) {
            if decision.action == Action::Keep {
                continue;
            }
            if let Some(output) = conversation.all_calls[call.id].output {
                let row_text = &conversation.rows[call.call_row].text;
                if output.hidden_text().is_some() || row_text.starts_with(RESTORED) {
                    let (opening, closing) = output.surroundings(row_text);
                    let opening = opening.strip_prefix(RESTORED).unwrap_or(opening).trim_start().to_owned();
                    let seal = note::seal(&decision.tool_use_id);
                    attachments.push(CutAttachment {
                        seal,
                        opening,
                        original: original_of(call),
                        closing: closing.into(),
                    });
                    continue;
                }
                outputs.extend(CutOutput::new(conversation.rows, call));
                continue;
            }
            images += usize::from(call.has_image());
            calls.push(CutCall {
                id: decision.tool_use_id.clone(),
                tool: decision.tool.clone(),
                is_error: call.result.failed(),
                original: original_of(call),
                place: places.remove(decision.tool_use_id.as_str()),
            });
        }
        let reminders = cut_reminders(conversation);
        if calls.is_empty() && outputs.is_empty() && attachments.is_empty() && reminders.is_empty() {
            return None;
        }

        let before = fingerprints_at_user_texts(conversation.rows.iter());
        let mut starts = fingerprints_at_user_texts(after.iter().copied());
        let fingerprint = starts.pop().unwrap_or_default();
        let leaves_no_trace = before.last() == Some(&fingerprint);
        let starts = starts.into_iter().enumerate().filter(|(at, start)| before.get(*at) != Some(start)).collect();
        let thinking_before = conversation.rows.iter().filter(|row| row.is_thinking()).count();
        let lost_thinking = after.iter().filter(|row| row.is_thinking()).count() < thinking_before;
        Some(Self {
            fingerprint,
            starts,
            leaves_no_trace,
            calls,
            outputs,
            attachments,
            reminders,
            images,
            lost_thinking,
        })
    }

    /// The first of these prunes whose result the rows start with. After a rewind, it is the part that they still hold.
    pub fn find<T, E>(
        rows: &[Row],
        prunes: impl Iterator<Item = Result<(T, Self), E>>,
    ) -> Result<Option<(T, Self)>, E> {
        let mut fingerprint = Fingerprint::default();
        let mut starts = HashSet::default();
        for row in rows {
            fingerprint.add(row);
            starts.extend([fingerprint.text(), fingerprint.released_text()]);
        }
        for prune in prunes {
            let (key, record) = prune?;
            if starts.contains(&record.fingerprint) {
                return Ok(Some((key, record)));
            }
            if let Some(&(user_texts, _)) = record.starts.iter().rfind(|(_, start)| starts.contains(start)) {
                return Ok(Some((key, record.within(user_texts, rows))));
            }
        }
        Ok(None)
    }

    /// The cuts in the start of the history that has this many of the user's texts.
    fn within(mut self, user_texts: usize, rows: &[Row]) -> Self {
        let ids: HashSet<&str> = rows.iter().flat_map(|row| &row.tool_uses).map(|call| &*call.tool_use_id).collect();
        self.calls
            .retain(|call| call.place.as_ref().map_or(ids.contains(&*call.id), |it| it.end.user_texts <= user_texts));
        self.outputs.retain(|output| output.number < user_texts);
        self.reminders.retain(|reminder| reminder.user_texts <= user_texts);
        let had_image =
            |call: &&CutCall| matches!(&call.original, Original::Inline { result, .. } if result.contains(IMAGE_GONE));
        self.images = self.images.min(self.calls.iter().filter(had_image).count());
        self
    }
}

/// The fingerprint of the rows before each of the user's texts, and last that of all.
fn fingerprints_at_user_texts<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<String> {
    let mut fingerprint = Fingerprint::default();
    let mut all = Vec::new();
    for row in rows {
        all.extend(is_user_text(row).then(|| fingerprint.text()));
        fingerprint.add(row);
    }
    all.push(fingerprint.text());
    all
}

fn original_of(call: &Call) -> Original {
    let Call { tool_use, result, .. } = *call;
    let reference = || call.own_reference();
    if call.has_image() {
        // No rebuilt row can hold an image, so the result says where it is.
        let pointer = note::pointer(&tool_use.tool_use_id, Some(reference()));
        let text = format!("{}\n{IMAGE_GONE} {pointer}", result.text);
        Original::Inline { input: tool_use.input.clone(), result: text.trim_start().to_owned() }
    } else if call.earlier.is_some() || !call.dropped_lines.is_empty() {
        Original::Inline { input: tool_use.input.clone(), result: result.text.clone() }
    } else {
        Original::Archived(reference().to_string())
    }
}

fn cut_reminders(conversation: &Conversation) -> Vec<CutReminder> {
    let mut passing = conversation.hidden.removal.passing.iter().peekable();
    let (mut user_texts, mut results) = (0, 0);
    let mut reminders = Vec::new();
    for (at, row) in conversation.rows.iter().enumerate() {
        user_texts += usize::from(is_user_text(row));
        results += row.results().len();
        while let Some((_, text)) = passing.next_if(|(row, _)| *row <= at) {
            reminders.push(CutReminder { text: text.clone(), user_texts, results });
        }
    }
    reminders
}

fn places_of_dropped<'a>(conversation: &Conversation<'a>, decisions: &[Decision]) -> HashMap<&'a str, Place> {
    let dropped = decisions.iter().filter(|decision| decision.action == Action::Drop);
    let dropped: HashSet<&str> = dropped.map(|decision| decision.tool_use_id.as_str()).collect();
    let mut places = HashMap::default();
    let mut end = Position::default();
    let mut passed = 0;
    for (reply, span) in conversation.replies.iter().map(|reply| reply.rows.clone()).enumerate() {
        for row in &conversation.rows[passed..span.end] {
            end.pass(row);
        }
        passed = span.end;
        let calls = conversation.rows[span].iter().flat_map(|row| &row.tool_uses);
        let ids: Vec<&str> = calls.map(|call| call.tool_use_id.as_str()).collect();
        end.calls -= ids.iter().filter(|id| dropped.contains(*id)).count();
        let mut next_call = None;
        for id in ids.into_iter().rev() {
            if dropped.contains(id) {
                places.insert(id, Place { reply, end, next_call: next_call.map(str::to_owned) });
            } else {
                next_call = Some(id);
            }
        }
    }
    places
}
