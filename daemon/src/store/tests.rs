//! The store, with real packs and a real index in a temporary folder.

use std::fs;
use std::os::unix::fs::MetadataExt;

use fjcd_client::Paths;
use fjcd_client::wire::{Effect, Heard, LogEntry, Totals};
use fjcd_engine::Reference;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::index::Index;
use super::pack::digest;
use super::records::{EffectRecord, HelloRecord, ReportRecord, TotalsRecord};
use super::{Asker, Item, PackContents, Reader, Store, Trail};
use crate::clock::{self, DAY};
use crate::config::Config;

/// As format 1 has it, with one decision that has every optional field and one that has none.
const REPORT: &str = concat!(
    r#"{"id":2,"at":1797657198,"sessionId":"s","project":"/shop","agentId":null,"trigger":"manual","#,
    r#""outcome":"pruned","judge":"jev","reason":null,"millis":7,"stats":{"charsBefore":5648,"charsAfter":1366,"#,
    r#""messagesBefore":18,"messagesAfter":16,"tokensBefore":1600,"tokensAfter":400,"jevRequests":1,"#,
    r#""jevTokens":900,"judgedLocally":3},"decisions":[{"tool_use_id":"a","tool":"Bash","action":"shorten","#,
    r#""keepCall":0.75,"keepResult":0.25,"ref":"s5y8ymvjmmvs","why":"an unresolved error","target":"cat secret","#,
    r#""charsBefore":931,"charsAfter":77},{"tool_use_id":"b","tool":"Read","action":"keep","why":"pinned","#,
    r#""charsBefore":5,"charsAfter":5}],"map":[100,0]}"#,
);

struct Fixture {
    store: Store,
    _folder: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let paths = Paths { home: None, state: folder.path().into() };
        Self { store: Store::new(&paths, &Config::default()), _folder: folder }
    }

    /// Records a prune that cut these results, and returns its id.
    fn record(&self, session: &str, results: &[&str]) -> u64 {
        self.record_with(session, 0, results)
    }

    fn record_with(&self, session: &str, days_ago: u64, results: &[&str]) -> u64 {
        let mut report: ReportRecord = serde_json::from_str(REPORT).unwrap();
        report.compaction.at = clock::now() - days_ago * DAY;
        report.compaction.session_id = Some(session.into());
        let mut contents = PackContents::default();
        for result in results {
            contents.items.push(Item {
                reference: reference(session, result),
                tool: "Bash",
                is_error: true,
                input: Some(r#"{"command":"make"}"#.into()),
                result: (*result).into(),
                is_remainder: false,
                turn: 0,
            });
        }
        self.store.record(report, asker(session), &contents).unwrap()
    }

    /// Whether this result of this session comes back, which it must do whole if at all.
    fn recalls(&self, session: &str, result: &str) -> bool {
        let archived = Reader::new(&self.store).recall(&reference(session, result).to_string()).unwrap();
        archived.inspect(|archived| assert_eq!(archived.result, result)).is_some()
    }

    fn lose_index(&self) {
        self.store.close();
        fs::remove_dir_all(&self.store.index_path).unwrap();
    }

    /// Runs `work`, and then has the index forget it.
    fn with_power_cut(&self, work: impl FnOnce()) {
        self.store.close();
        let before = fs::read(self.store.index_path.join("db")).unwrap();
        let settings = fs::read(self.store.index_path.join("conf")).unwrap();
        work();
        self.lose_index();
        fs::create_dir(&self.store.index_path).unwrap();
        fs::write(self.store.index_path.join("db"), before).unwrap();
        fs::write(self.store.index_path.join("conf"), settings).unwrap();
    }

    fn pack_bytes(&self, id: u64) -> u64 {
        fs::metadata(self.store.files.path(id)).unwrap().len()
    }

    fn logged(&self) -> Vec<u64> {
        self.store.overview(usize::MAX, |_| true).compactions.iter().map(|logged| logged.id).collect()
    }

    fn totals(&self) -> TotalsRecord {
        self.store.overview(0, |_| true).totals
    }

    fn archive_bytes(&self) -> u64 {
        self.store.overview(0, |_| true).status.archive_bytes
    }
}

fn asker(session: &str) -> Asker<'_> {
    Asker { session_id: Some(session), project: Some("/shop"), ..Asker::default() }
}

fn reference(session: &str, result: &str) -> Reference {
    Reference::of_text(session, result)
}

/// 64 kB of hex digits, which compress to no less than half.
fn noise(seed: &str) -> String {
    (0..1000).map(|line| blake3::hash(format!("{seed}{line}").as_bytes()).to_string()).collect()
}

#[test]
fn what_is_recorded_comes_back_after_a_restart() {
    let fixture = Fixture::new();
    let odd = "«é» 😀 \x1b[0m\r\n\0";
    let several_blocks = ["a", "b", "c", "d", "e", "f"].map(noise);
    let mut results = vec![odd, ""];
    results.extend(several_blocks.iter().map(String::as_str));
    let id = fixture.record("s", &results);
    fixture.store.close();

    for result in results {
        assert!(fixture.recalls("s", result));
    }
    let archived = Reader::new(&fixture.store).recall(&reference("s", odd).to_string()).unwrap().unwrap();
    assert_eq!(archived.input["command"], "make");
    assert!(archived.entry.is_error);
    assert_eq!(archived.origin.session_id.as_deref(), Some("s"));
    assert!(!fixture.recalls("s", "never stored"));
    assert_eq!(fixture.archive_bytes(), fixture.pack_bytes(id));
}

#[test]
fn only_a_pack_holds_the_targets_of_decisions() {
    let fixture = Fixture::new();
    let with_pack = fixture.record("s", &["text"]);
    let without_pack = fixture.record("s", &[]);
    let target = |id| fixture.store.report(id).unwrap().unwrap().decisions.remove(0).target;
    assert_eq!(target(Some(with_pack)).as_deref(), Some("cat secret"));
    assert_eq!(target(None), None);
    assert!(!fixture.store.files.path(without_pack).exists());
}

#[test]
fn a_large_text_is_stored_once() {
    let fixture = Fixture::new();
    let text = noise("shared");
    let first = fixture.record("a", &[&text]);
    let second = fixture.record("b", &[&text]);
    assert!(fixture.pack_bytes(second) * 10 < fixture.pack_bytes(first));
    assert!(fixture.recalls("b", &text));
}

#[test]
fn old_packs_expire_and_what_was_borrowed_from_them_stays() {
    let mut fixture = Fixture::new();
    let text = noise("shared");
    fixture.record_with("old", 20, &[&text, "own"]);
    fixture.record_with("new", 5, &[&text]);
    assert!(fixture.recalls("old", "own"));

    fixture.store.max_days = 10;
    fixture.store.expire().unwrap();
    assert!(!fixture.recalls("old", "own"));
    assert!(fixture.recalls("new", &text));
}

#[test]
fn over_the_size_cap_the_oldest_go_but_never_the_newest() {
    let mut fixture = Fixture::new();
    let texts = ["a", "b", "c", "d"].map(noise);
    let first = fixture.record("s", &[&texts[0]]);
    fixture.store.max_bytes = fixture.pack_bytes(first) * 5 / 2;
    fixture.record("s", &[&texts[1]]);
    fixture.record("s", &[&texts[2]]);
    assert_eq!(texts.each_ref().map(|text| fixture.recalls("s", text)), [false, true, true, false]);

    fixture.store.max_bytes = 1;
    let newest = fixture.record("s", &[&texts[3]]);
    assert_eq!(texts.each_ref().map(|text| fixture.recalls("s", text)), [false, false, false, true]);
    assert_eq!(fixture.archive_bytes(), fixture.pack_bytes(newest));
}

#[test]
fn purging_a_session_leaves_what_others_borrowed_until_they_go_too() {
    let fixture = Fixture::new();
    let text = noise("shared");
    let owner = fixture.record("a", &[&text, "own"]);
    fixture.record("a", &[]);
    let borrowers = [fixture.record("b", &[&text]), fixture.record("c", &[&text])];

    assert_eq!(fixture.store.purge_session("a").unwrap().compactions, 2);
    assert!(!fixture.store.files.path(owner).exists());
    assert!(!fixture.recalls("a", "own") && !fixture.recalls("a", &text));
    assert!(fixture.recalls("b", &text) && fixture.recalls("c", &text));
    assert_eq!(fixture.logged(), [borrowers[1], borrowers[0]]);

    fixture.store.purge_session("c").unwrap();
    assert!(fixture.recalls("b", &text));
    fixture.store.purge_session("b").unwrap();
    assert_eq!(fs::read_dir(&fixture.store.files.folder).unwrap().count(), 0);
    assert_eq!(fixture.archive_bytes(), 0);
}

#[test]
fn purging_everything_keeps_only_the_hello() {
    let fixture = Fixture::new();
    fixture.store.save_hello(&Heard { at: 7, hello: Default::default() }.into()).unwrap();
    let bytes = fixture.pack_bytes(fixture.record("s", &["text"]));
    let purged = fixture.store.purge_all().unwrap();
    assert_eq!((purged.compactions, purged.bytes), (1, bytes));
    assert!(!fixture.recalls("s", "text") && !fixture.store.files.folder.exists());
    assert_eq!(fixture.totals().compactions, 0);
    assert_eq!(fixture.store.overview(0, |_| true).last_hello.unwrap().at, 7);
}

#[test]
fn a_lost_or_unusable_index_is_rebuilt_from_the_packs() {
    for replace_with_file in [false, true] {
        let fixture = Fixture::new();
        let text = noise("shared");
        fixture.record("a", &[&text]);
        fixture.record("b", &[&text]);
        fixture.store.close();
        fs::remove_dir_all(&fixture.store.index_path).unwrap();
        if replace_with_file {
            fs::write(&fixture.store.index_path, "no index").unwrap();
        }
        let half_written = fixture.store.files.folder.join(".unfinished-1");
        fs::write(&half_written, "fjcdpack").unwrap();

        assert!(fixture.recalls("b", &text));
        assert!(!half_written.exists());
        assert_eq!(fixture.totals().tokens_freed, 2400);
        fixture.record("c", &["later"]);
        assert_eq!(fixture.logged(), [3, 2, 1]);
    }
}

#[test]
fn a_damaged_pack_is_named_and_costs_only_its_own_texts() {
    let fixture = Fixture::new();
    let text = noise("twice");
    fixture.record("s", &["also in an older pack"]);
    let damaged = fixture.store.files.path(fixture.record("s", &["also in an older pack", &text]));
    let mut bytes = fs::read(&damaged).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 0xff;
    fs::write(&damaged, bytes).unwrap();

    let error = Reader::new(&fixture.store).recall(&reference("s", &text).to_string()).err().unwrap();
    assert!(error.to_string().contains("0000000002.pack is damaged"), "{error}");
    assert!(fixture.recalls("s", "also in an older pack"));
    fixture.record("later", &[&text]);
    assert!(fixture.recalls("later", &text), "nothing is borrowed from a damaged pack");
}

#[test]
fn a_rebuild_counts_an_unreadable_pack_and_goes_on() {
    let fixture = Fixture::new();
    let broken = fixture.record("s", &["lost"]);
    let whole = fixture.record("s", &["kept"]);
    fixture.store.close();
    fs::write(fixture.store.files.path(broken), "fjcd").unwrap();
    fs::remove_dir_all(&fixture.store.index_path).unwrap();
    assert!(fixture.recalls("s", "kept") && !fixture.recalls("s", "lost"));
    assert_eq!(fixture.archive_bytes(), 4 + fixture.pack_bytes(whole));
}

#[test]
fn a_fork_finds_what_an_earlier_release_stored_and_a_purge_takes_its_parents_id_out() {
    let fixture = Fixture::new();
    let [parent, child] = ["the-parent", "child"].map(|session| fixture.record(session, &[session]));
    for (id, ancestors) in [(parent, vec![]), (child, vec!["the-parent".to_owned()])] {
        let mut pack = fixture.store.files.open(id).unwrap();
        (pack.header.lineage, pack.header.origin.ancestors) = (None, ancestors);
        fixture.store.files.replace(id, &pack.rewritten(None, &[]).unwrap()).unwrap();
    }
    fixture.lose_index();
    let past = fixture.store.past(Asker { trail: Some(&Trail::default()), ..asker("child") }).unwrap();
    assert!(past.own.keys().eq([&child]) && past.uncertain.keys().eq([&parent]));

    fixture.store.purge_session("the-parent").unwrap();
    assert!(fixture.store.files.open(child).unwrap().header.origin.ancestors.is_empty());
    assert!(fixture.recalls("child", "child"));
}

#[test]
fn a_crash_at_any_step_of_replacing_the_index_leaves_a_whole_one() {
    let fixture = Fixture::new();
    let id = fixture.record("s", &["text"]);
    fixture.store.count_question(Default::default()).unwrap();
    let path = &fixture.store.index_path;
    let new = path.with_extension("new");
    let half_written = || fs::create_dir(&new).and_then(|()| fs::write(new.join("db"), "half")).unwrap();
    let between_the_renames = || fs::rename(path, &new).unwrap();
    for crash in [&half_written as &dyn Fn(), &between_the_renames] {
        fixture.store.close();
        crash();
        assert_eq!((fixture.logged(), fixture.totals().questions, new.exists()), (vec![id], 1, false));
    }
}

#[test]
fn opening_words_that_an_earlier_release_stored_prove_nothing() {
    let fixture = Fixture::new();
    let id = fixture.record("old", &["text"]);
    let mut pack = fixture.store.files.open(id).unwrap();
    pack.header.marks = ["continue", "toolu_01A"].map(|text| digest(&format!("/shop\0{text}"))).into();
    fixture.store.files.replace(id, &pack.rewritten(None, &[]).unwrap()).unwrap();
    fixture.lose_index();
    let packs = |mark: &str| {
        fixture
            .store
            .past(Asker { marks: &[mark.into()], ..asker("new") })
            .unwrap()
            .uncertain
            .into_keys()
            .collect::<Vec<_>>()
    };
    assert_eq!((packs("continue"), packs("toolu_01A")), (vec![], vec![id]));
}

#[test]
fn a_prune_is_marked_as_rejected_once_for_good_and_only_by_its_session() {
    let fixture = Fixture::new();
    fixture.record("s", &["kept"]);
    let rejected = fixture.record("s", &["rejected"]);
    let undone = fixture.record("s", &["undone"]);
    fixture.store.take_back(rejected, Some("other"), EffectRecord::Rejected).unwrap();
    assert_eq!(fixture.totals().compactions, 3);

    let check = || {
        let logged = fixture.store.overview(usize::MAX, |_| true).compactions;
        let fates: Vec<_> = logged.into_iter().map(|logged| LogEntry::from(logged).effect).collect();
        assert_eq!(fates, [Effect::Undone, Effect::Rejected, Effect::Pruned]);
        let totals = fixture.totals();
        assert_eq!((totals.compactions, totals.summaries_avoided, totals.tokens_freed), (1, 1, 1200));
        assert_eq!(totals.jev_tokens, 2700, "what Jev was paid for stays counted");
        assert!(fixture.recalls("s", "rejected"));
    };
    fixture.with_power_cut(|| {
        fixture.store.take_back(rejected, Some("s"), EffectRecord::Rejected).unwrap();
        fixture.store.take_back(rejected, Some("s"), EffectRecord::Rejected).unwrap();
        fixture.store.take_back(undone, Some("s"), EffectRecord::Undone).unwrap();
        check();
    });
    check();
    fixture.lose_index();
    check();
}

#[test]
fn text_that_a_purge_moved_is_found_after_a_power_cut() {
    let fixture = Fixture::new();
    let text = noise("shared");
    for session in ["a", "b", "c"] {
        fixture.record(session, &[&text]);
    }
    fixture.with_power_cut(|| _ = fixture.store.purge_session("a").unwrap());
    assert!(fixture.recalls("b", &text) && fixture.recalls("c", &text));
}

#[test]
fn a_purge_rewrites_a_borrower_once_while_others_read_and_write() {
    let fixture = Fixture::new();
    let texts: Vec<String> = (0..30).map(|seed| noise(&seed.to_string())).collect();
    for text in &texts {
        fixture.record("parent", &[text]);
    }
    let fork = fixture.record("fork", &texts.iter().map(String::as_str).collect::<Vec<_>>());
    let inode = || fs::metadata(fixture.store.files.path(fork)).unwrap().ino();
    let mut inodes = vec![inode()];
    std::thread::scope(|threads| {
        // The purge stops where it would write, and all else has to go on.
        let rewriting = fixture.store.rewrite_lock.lock();
        let purge = threads.spawn(|| fixture.store.purge_session("parent").unwrap());
        while !fixture.store.removal_lock.is_locked() {
            std::thread::yield_now();
        }
        for text in &texts[..5] {
            assert!(fixture.recalls("fork", text));
            fixture.record("late", &[text, &noise("own")]);
        }
        drop(rewriting);
        while !purge.is_finished() {
            inodes.push(inode());
        }
    });
    inodes.push(inode());
    inodes.dedup();
    assert_eq!(inodes.len(), 2);
    fixture.store.purge_session("fork").unwrap();
    assert!(texts[..5].iter().all(|text| fixture.recalls("late", text)));
}

#[test]
fn a_pack_from_the_future_keeps_no_other_from_expiring() {
    let fixture = Fixture::new();
    clock::SET_TO.set(Some(clock::now() + 400 * DAY));
    fixture.record("s", &["future"]);
    clock::SET_TO.set(None);
    fixture.record_with("s", 31, &["old"]);
    fixture.store.expire().unwrap();
    assert!(fixture.recalls("s", "future") && !fixture.recalls("s", "old"));
}

#[test]
fn a_jump_of_the_clock_is_believed_only_once_it_has_lasted_a_day() {
    let fixture = Fixture::new();
    let start = clock::now();
    let survives = |result: &str, now: u64| {
        clock::SET_TO.set(Some(now));
        fixture.store.close();
        *fixture.store.time.lock() = None;
        fixture.store.expire().unwrap();
        fixture.recalls("s", result)
    };
    fixture.record("s", &["text"]);
    assert!(survives("text", start + 31 * DAY) && survives("text", start + 31 * DAY + 3600));
    assert!(survives("text", start - 400 * DAY));
    fixture.record("s", &["written while behind"]);
    assert!(survives("written while behind", start));
    assert!(survives("text", start + 33 * DAY));
    assert!(!survives("text", start + 34 * DAY));
}

/// Reads stored JSON, and writes the same bytes after a trip through the wire's type.
fn assert_round_trip<Record, Wire>(json: &str)
where
    Record: Serialize + DeserializeOwned + From<Wire>,
    Wire: From<Record>,
{
    let record: Record = serde_json::from_str(json).unwrap();
    assert_eq!(serde_json::to_string(&Record::from(Wire::from(record))).unwrap(), json);
}

#[test]
fn records_read_and_write_format_1() {
    assert_round_trip::<ReportRecord, ReportRecord>(REPORT);
    assert_round_trip::<ReportRecord, ReportRecord>(&REPORT.replace("pruned", "fallback"));
    assert_round_trip::<TotalsRecord, Totals>(
        r#"{"compactions":4,"summariesAvoided":3,"tokensFreed":3667,"jevTokens":9,"jevDollars":0.5}"#,
    );
    assert_round_trip::<HelloRecord, Heard>(
        r#"{"at":1797657198,"pluginVersion":"0.1.0","hostVersion":"2.1.347","hasKey":true,"judge":"auto"}"#,
    );
}

#[test]
fn the_effect_of_a_record_without_one_is_read_from_its_wording() {
    for (outcome, reason, effect) in [
        ("pruned", "Jev is busy", Effect::Pruned),
        ("pruned", "the prune was undone", Effect::Undone),
        ("fallback", "the prune was undone", Effect::Summary),
        ("fallback", "the client rejected these cuts", Effect::Rejected),
        ("fallback", "no room; only the oldest part was summarised", Effect::Partial),
    ] {
        let json = REPORT.replace("pruned", outcome).replace(r#""reason":null"#, &format!(r#""reason":"{reason}""#));
        let record: ReportRecord = serde_json::from_str(&json).unwrap();
        assert_eq!(LogEntry::from(record.compaction).effect, effect, "{reason}");
    }
}

#[test]
fn an_index_that_was_closed_while_unused_goes_on_where_it_stopped() {
    let fixture = Fixture::new();
    for round in 1..=20 {
        assert_eq!(fixture.record("s", &[&format!("result {round}")]), round);
        fixture.store.close_index_if_unused();
        fixture.store.close_index_if_unused();
        assert!(fixture.recalls("s", "result 1"));
        assert_eq!(fixture.store.overview(0, |_| true).totals.compactions, round);
    }
    fixture.store.close_index_if_unused();
    assert!(Index::open(&fixture.store.index_path).is_err(), "it was in use, so it is still locked");
    fixture.store.close_index_if_unused();
    assert_eq!(Index::open(&fixture.store.index_path).unwrap().totals().compactions, 20);
}
