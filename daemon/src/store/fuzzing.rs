//! Lets the fuzz targets reach the store's readers, which are not public.

use fjcd_client::Paths;
use fjcd_engine::{Compaction, Options, Row, Scores, Setting};
use serde_json::json;
use tempfile::TempDir;

use super::pack::{self, Entry, Header, Origin, Pack, digest};
use super::{Reader, Store};
use crate::config::Config;

fn with_store(work: impl FnOnce(&Store)) {
    let folder = TempDir::new().expect("a temporary folder");
    work(&Store::new(&Paths { home: None, state: folder.path().into() }, &Config::default()));
}

/// Reads all that these bytes hold, if they are a pack.
pub fn pack(bytes: &[u8]) {
    let Ok(mut pack) = Pack::read(std::io::Cursor::new(bytes)) else { return };
    drop(pack.report_record());
    for (digest, _) in pack.header.clone().held() {
        drop(pack.text(digest));
    }
}

/// Reads, expires and purges a pack whose entries are the lines of `text`: a name, a tool, an input and a result,
/// divided by tabs. A second pack keeps them all.
pub fn entries(text: &str) {
    let lines: Vec<[&str; 4]> =
        text.lines().filter_map(|line| line.split('\t').collect::<Vec<_>>().try_into().ok()).collect();
    let texts: Vec<_> = lines.iter().flat_map(|line| &line[2..]).map(|text| (digest(text), *text)).collect();
    let entries = lines.iter().map(|[name, tool, input, result]| Entry {
        reference: (*name).into(),
        tool: (*tool).into(),
        is_error: false,
        input: (!input.is_empty()).then(|| digest(input)),
        result: digest(result),
        turn: 0,
    });
    let origin = |at| Origin { at, session_id: Some("s".into()), ..Origin::default() };
    let mut expired = Header::new(origin(0), Vec::new(), entries.collect());
    let mut keeper = Header::new(origin(u64::MAX), Vec::new(), Vec::new());
    keeper.keeps = lines.iter().map(|line| line[0].to_owned()).collect();

    with_store(|store| {
        store.files.create(1, &pack::encode(&mut expired, &(), &texts).expect("a pack")).expect("a file");
        store.files.create(2, &pack::encode(&mut keeper, &(), &[]).expect("a pack")).expect("a file");
        let read = || {
            let mut reader = Reader::new(store);
            for id in store.packs(None).expect("the packs").into_keys() {
                drop(reader.prune_record(id));
            }
            let mut results = Vec::new();
            for name in lines.iter().map(|line| line[0]).filter(|name| !name.contains('/')) {
                drop(reader.media(name));
                results.push(reader.recall(name).ok().flatten().map(|archived| archived.result));
            }
            results
        };
        let before = read();
        store.expire().expect("an expiry");
        assert_eq!(read(), before);
        store.purge_session("s").expect("a purge");
        assert!(read().iter().all(Option::is_none));
    });
}

/// Reads these bytes as a session's file of pins, and prunes with them.
pub fn pins(bytes: &[u8]) {
    with_store(|store| {
        store.save_pins("s", None, Vec::new()).expect("a file");
        std::fs::write(store.pins_path("s"), bytes).expect("a file");
        store.pins("fork", None, &["t1"].into()).expect("another session's file is no concern of a fork");
        let pins = store.pins("s", None, &["t1"].into()).unwrap_or_default();
        let call = Row::call("t1", "show", json!({"path": "/src/a.rs"}));
        let rows = [Row::user("Read it."), call, Row::result("t1", "a line\n".repeat(50)), Row::assistant("Done.")];
        let options = Options { preserve_recent_messages: 1, ..Options::default() };
        let compaction = Compaction::new(&rows, &options, Setting { pins: &pins, ..Setting::default() });
        drop(compaction.map(|compaction| compaction.prune(&Scores::new())));
    });
}
