//! A request with nothing left open.

use std::collections::HashMap;
use std::time::Instant;

use fjcd_client::wire::{CompactRequest, Forecast, Media, Question};
use fjcd_engine::formats::{Input, MessageArray};
use fjcd_engine::hosts::{Profile, Tools};
use fjcd_engine::text::one_line;
use fjcd_engine::{
    Compaction, Context, Files, Host, MachineOutput, OptionError, Options, Pin, Row, Scores, Setting, Summarise,
    Trigger, find_output,
};

use super::media;
use super::outcome::{Mode, Reason};

/// One compaction to be run.
pub struct Job<'a> {
    pub rows: &'a [Row],
    pub options: Options,
    pub mode: Mode,
    pub trigger: Trigger,
    pub context: Option<Context>,
    pub tools: Tools,
    /// Scores that are known already, so that Jev is not asked.
    pub scores: Option<&'a Scores>,
    pub picks: Picks,
    pub(super) profile: Profile,
    pub(super) host: Option<Host>,
    pub(super) caller: Caller,
    pub(super) data_rules: Vec<String>,
    pub(super) media: Vec<Media>,
    pub(super) pins: Vec<Pin>,
    pub(super) started: Instant,
    array: Option<&'a MessageArray>,
    instructions: Option<String>,
    machine_output: Vec<MachineOutput>,
    files: HashMap<String, Files>,
    drop_repeated_hidden: bool,
    /// The caller accepts cuts in attachments, reminders and recent results.
    may_cut_more: bool,
}

/// What the conversation's own model has said about what to keep.
#[derive(Default)]
pub struct Picks {
    pub answer: Option<String>,
    pub(super) up_to: Option<String>,
    pub(super) is_cut_off: bool,
    pub(super) why_none: Option<String>,
    /// The answer that the conversation's last prune went by.
    pub(super) earlier: Option<String>,
    /// See [`fjcd_engine::Judgement::stands_in_for_picks`].
    pub is_stand_in: bool,
}

/// Whose conversation it is.
pub(super) struct Caller {
    pub session_id: Option<String>,
    pub project: Option<String>,
    pub agent_id: Option<String>,
    /// An earlier compaction whose answer it did not use.
    pub rejected: Option<u64>,
}

impl Caller {
    /// The session, unless this is a subagent, which has a context of its own and no pins.
    pub fn main_session(&self) -> Option<&str> {
        self.session_id.as_deref().filter(|_| self.agent_id.is_none())
    }

    pub fn conversation(&self) -> Option<&str> {
        self.agent_id.as_deref().or(self.session_id.as_deref())
    }
}

impl<'a> Job<'a> {
    /// A compaction of bare rows, as a request with nothing but `messages` and `options` asks for.
    pub fn new(rows: &'a [Row], options: Options) -> Self {
        Self::of_rows(CompactRequest { options: Some(options), ..CompactRequest::default() }, rows, Profile::Rows)
    }

    pub(super) fn of_request(mut request: CompactRequest, input: &'a Input) -> Self {
        request.media.extend(media::inside(input));
        // The text of a message array comes back as it was sent, whichever host it is from.
        let host = request.host.as_ref().filter(|_| input.array.is_none());
        let profile = host.map_or(input.profile, Host::profile);
        Self { array: input.array.as_ref(), ..Self::of_rows(request, &input.rows, profile) }
    }

    fn of_rows(mut request: CompactRequest, rows: &'a [Row], profile: Profile) -> Self {
        let trigger = request.trigger.unwrap_or_default();
        // The host may never use a precomputed answer, so like a preview it must leave no trace.
        let leaves_no_trace = request.preview || trigger == Trigger::Precompute;
        let options = request.options.unwrap_or_default();
        // A prune that comes early, because it pays, is no reason for a summary.
        let is_early = |it: &Context| {
            it.model.is_some() && it.tokens.is_some_and(|now| now < it.trigger(options.compact_at_percent))
        };
        request.prune_only |=
            trigger == Trigger::Plugin && request.fallback.is_none() && request.context.as_ref().is_some_and(is_early);
        let mode = match request.fallback.map(|reason| Reason::Caller(one_line(&reason, 300))) {
            _ if trigger == Trigger::Precompute => Mode::Skip(Reason::Precompute),
            Some(reason) if request.preview || request.prune_only => Mode::Skip(reason),
            Some(reason) => Mode::Summarise(reason),
            None if request.preview => Mode::Preview,
            None if request.prune_only => Mode::PruneOnly,
            None => Mode::Compact,
        };
        let cuts_output = options.cut_machine_output && profile.can_cut_user_rows();
        // A caller with a host checks each answer, and the plugin of the last release refuses these cuts.
        let may_cut_more = request.host.is_none() || request.cut_attachments;
        let view = request.host.as_ref().filter(|_| request.cut_attachments).map(|host| host.view.as_slice());
        let machine_output = if cuts_output { find_output(rows, view) } else { Vec::new() };
        media::measure(&mut request.media);
        Self {
            rows,
            options,
            mode,
            trigger,
            context: request.context,
            tools: request.tools,
            scores: None,
            picks: Picks {
                answer: request.picks,
                up_to: request.picks_up_to,
                is_cut_off: request.picks_are_cut_off,
                why_none: request.why_no_picks,
                ..Picks::default()
            },
            profile,
            host: request.host,
            caller: Caller {
                session_id: request.session_id,
                project: request.project,
                agent_id: request.agent_id,
                rejected: request.rejected.filter(|_| !leaves_no_trace),
            },
            data_rules: request.data_rules,
            files: media::by_call(&request.media),
            media: request.media,
            pins: Vec::new(),
            started: Instant::now(),
            array: None,
            instructions: request.instructions,
            machine_output,
            may_cut_more,
            drop_repeated_hidden: request.drop_repeated_hidden,
        }
    }

    /// The conversation as the engine sees it. It fails for an option that is out of range.
    pub fn compaction(&self) -> Result<Compaction<'_>, OptionError> {
        Compaction::new(self.rows, &self.options, self.setting())
    }

    /// The same with the answered results among the newest messages cuttable, if a summary would take them anyway.
    pub(super) fn compaction_of_recent(&self) -> Result<Option<Compaction<'_>>, OptionError> {
        let is_at_threshold =
            self.context.as_ref().is_some_and(|it| it.threshold.is_some_and(|limit| it.tokens >= Some(limit)));
        let summary_follows = match self.mode {
            Mode::PruneOnly => self.profile.summarises_at_threshold() && is_at_threshold,
            _ => true,
        };
        if !summary_follows || !self.may_cut_more {
            return Ok(None);
        }
        let compaction = Compaction::new(self.rows, &self.options, Setting { cuts_recent: true, ..self.setting() })?;
        Ok(Some(compaction).filter(Compaction::cuts_recent))
    }

    fn setting(&self) -> Setting<'_> {
        Setting {
            trigger: self.trigger,
            instructions: self.instructions.as_deref(),
            host: self.host.as_ref(),
            context: self.context.as_ref(),
            tools: Some(&self.tools),
            pins: &self.pins,
            machine_output: &self.machine_output,
            files: Some(&self.files),
            drop_repeated_hidden: self.drop_repeated_hidden,
            drop_stale_hidden: self.may_cut_more,
            cuts_recent: false,
            follows_summary: false,
        }
    }

    pub(crate) fn forecast(&self) -> Result<Forecast, OptionError> {
        let first_row = self.compaction()?.likely_split().filter(|_| self.may_summarise_part());
        Ok(Forecast { kept_after: first_row.and_then(|row| self.messages_before(row)) })
    }

    pub(crate) fn question(&self) -> Result<Question, OptionError> {
        let usual = self.compaction()?;
        let deeper = if usual.is_past_pruning() { self.compaction_of_recent()? } else { None };
        let question = deeper.unwrap_or(usual).question(self.picks.up_to.as_deref()).filter(|_| self.options.ask_model);
        Ok(question
            .map_or_else(Question::default, |asked| Question { text: Some(asked.text), up_to: asked.seen_up_to }))
    }

    pub(super) fn is_array(&self) -> bool {
        self.array.is_some()
    }

    pub(super) fn may_summarise_part(&self) -> bool {
        matches!(self.mode, Mode::Compact | Mode::Preview)
            && self.options.summarise == Summarise::Oldest
            && self.profile.can_summarise_part()
    }

    /// How many of the request's messages a summary of the rows before this one replaces. `None` if that is all.
    pub(super) fn messages_before(&self, row: usize) -> Option<usize> {
        self.array.map_or(Some(row), |array| array.count_before(row))
    }
}
