//! Seeded runs of real compactions, forks, purges, expiry, damage and restarts, against a list of promises.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use fjcd_client::Paths;
use fjcd_client::wire::{CompactAnswer, Messages};
use fjcd_engine::note::Earlier;
use fjcd_engine::{Action, Row, Slot};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::{Asker, Reader, Trail, media};
use crate::clock::{self, DAY};
use crate::config::Config;
use crate::daemon::Daemon;

const SEEDS: u64 = 12;
const STEPS: usize = 70;
const RETENTION: u64 = 30 * DAY;
const PROJECT: &str = "/shop";

#[test]
fn the_store_keeps_its_promises() {
    let seeds = std::env::var("FJCD_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let mut checked = 0;
    for seed in 0..seeds {
        let mut world = World::new(seed);
        for _ in 0..STEPS {
            world.step();
            checked += world.check_promises();
            world.check_scopes();
        }
    }
    assert!(checked > 10_000, "only {checked} promises were checked");
}

#[derive(Clone)]
struct Session {
    id: String,
    /// Shared with its forks.
    family: usize,
    rows: Vec<Row>,
    /// Every reference that it was given.
    references: HashSet<String>,
}

/// A compaction gave a reference, or left it in the conversation.
struct Promise {
    reference: String,
    /// The outline that lists it.
    through: Option<String>,
    compaction: u64,
    until: u64,
}

struct World {
    daemon: Daemon,
    folder: TempDir,
    random: fastrand::Rng,
    /// The true time, whatever the clock says.
    now: u64,
    serial: usize,
    sessions: Vec<Session>,
    families: HashMap<String, usize>,
    promises: Vec<Promise>,
    /// By call id.
    results: HashMap<String, String>,
    images: HashMap<String, String>,
    /// The call that each reference stands for.
    calls: HashMap<String, String>,
    /// References that were cut again with no promise on them, so that a remainder is all that can be asked.
    lapsed: HashSet<String>,
    outlines: HashMap<String, Vec<String>>,
    /// For a failure's message.
    history: Vec<String>,
}

fn start(folder: &Path) -> Daemon {
    Daemon::new(&Paths { home: None, state: folder.join("state") }, Config::default(), false)
}

impl World {
    fn new(seed: u64) -> Self {
        clock::SET_TO.set(None);
        let folder = TempDir::new().unwrap();
        Self {
            daemon: start(folder.path()),
            folder,
            random: fastrand::Rng::with_seed(seed),
            now: clock::now(),
            serial: 0,
            sessions: Vec::new(),
            families: HashMap::new(),
            promises: Vec::new(),
            results: HashMap::new(),
            images: HashMap::new(),
            calls: HashMap::new(),
            lapsed: HashSet::new(),
            outlines: HashMap::new(),
            history: vec![format!("seed {seed}")],
        }
    }

    fn step(&mut self) {
        clock::SET_TO.set(Some(self.now));
        if self.sessions.len() < 2 {
            self.open(None);
        }
        let session = self.random.usize(..self.sessions.len());
        match self.random.u8(..100) {
            0..42 => self.compact(session, false),
            42..49 => self.compact(session, true),
            49..54 if self.sessions.len() < 5 => self.open(Some(session)),
            54..56 => self.open(None),
            56..61 => self.purge(session),
            61..82 => self.pass_time(),
            82..86 => self.jump_ahead(session),
            86..92 => self.damage(),
            _ => self.restart(),
        }
    }

    fn next(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn open(&mut self, parent: Option<usize>) {
        let family = self.next();
        let id = format!("session{family}");
        let fresh = Session { id: id.clone(), family, rows: vec![Row::user("continue")], references: HashSet::new() };
        let session = parent.map_or(fresh, |parent| Session { id: id.clone(), ..self.sessions[parent].clone() });
        self.history.push(format!("open {id} in family {}", session.family));
        self.families.insert(id, session.family);
        self.sessions.push(session);
    }

    /// Adds calls to a session. Some print what other sessions print too, and the rest name their family.
    fn work(&mut self, session: usize) {
        for _ in 0..self.random.usize(1..5) {
            let id = format!("toolu_{}", self.next());
            let name = match self.random.u8(..3) {
                0 => format!("common{}", self.random.u8(..4)),
                _ => format!("family{}_{id}", self.sessions[session].family),
            };
            let text: String = (0..40).map(|line| format!("{name} line {line} of plain filler text\n")).collect();
            let call = Row::call(&id, "Read", json!({"file_path": format!("/src/{name}.txt")}));
            self.sessions[session].rows.extend([call, Row::result(&id, &text)]);
            if self.random.u8(..6) == 0 {
                self.images.insert(id.clone(), blake3::hash(id.as_bytes()).to_string().repeat(10));
            }
            self.results.insert(id, text);
        }
        let reply = format!("Done with {}.", self.next());
        self.sessions[session].rows.extend([Row::assistant(reply), Row::user("continue")]);
    }

    fn request(&mut self, session: usize, summarise: bool) -> Value {
        let Session { id, rows, .. } = &self.sessions[session];
        let whole = rows.iter().flat_map(Row::results).filter(|it| self.results[&it.tool_use_id] == it.text);
        let media: Vec<Value> = whole
            .filter_map(|result| Some((&result.tool_use_id, self.images.get(&result.tool_use_id)?)))
            .map(|(id, data)| json!({"toolUseId": id, "mediaType": "image/png", "bytes": 480, "data": data}))
            .collect();
        let options = json!({
            "judge": "local",
            "keepBudget": self.random.choice([0.0, 0.2, 0.5, 0.7]),
            "minReductionRatio": 0,
            "preserveRecentMessages": self.random.choice([1, 1, 14]),
        });
        let fallback = summarise.then_some("asked for");
        json!({
            "sessionId": id, "project": PROJECT, "messages": rows, "media": media, "options": options,
            "fallback": fallback,
        })
    }

    fn compact(&mut self, session: usize, summarise: bool) {
        self.work(session);
        let text = self.request(session, summarise).to_string();
        let (request, input) = fjcd_client::wire::CompactRequest::read(&text).unwrap();
        let answer = self.daemon.compactor().answer(request, input, &CancellationToken::new());
        let CompactAnswer { id, messages, notice, decisions, .. } = answer.unwrap();
        let id = id.unwrap();
        self.history.push(format!(
            "{} {id} of {}",
            if notice.is_some() { "summary" } else { "prune" },
            self.sessions[session].id
        ));

        let mut given = Vec::new();
        let mut rows = Vec::new();
        if let Some(Messages::Rows(slots)) = messages {
            rows.extend(slots.into_iter().map(|slot| match slot {
                Slot::Rebuilt(row) => row,
                Slot::Untouched(_) => unreachable!("whole rows were asked for"),
            }));
            for decision in decisions {
                assert!(decision.action == Action::Keep || decision.reference.is_some());
                self.calls.extend(decision.reference.clone().map(|reference| (reference, decision.tool_use_id)));
                given.extend(decision.reference.map(|reference| (reference, None)));
            }
            given.extend(self.still_promised(&rows));
        } else {
            rows = vec![Row::user("continue"), Row::user(notice.unwrap())];
            let outline = Trail::new(&rows).outlines.iter().map(String::as_str).next().unwrap().to_owned();
            let text = Reader::new(&self.daemon.store).recall(&outline).unwrap().unwrap().result;
            let listed: Vec<String> = text.lines().map(|line| line[..12].to_owned()).collect();
            given.extend(listed.iter().chain([&outline]).map(|reference| (reference.clone(), None)));
            self.outlines.insert(outline, listed);
        }
        for (reference, through) in given {
            if !self.sessions[session].references.insert(reference.clone()) && !self.is_promised(&reference) {
                self.lapsed.insert(reference.clone());
            }
            self.promises.push(Promise { reference, through, compaction: id, until: self.now + RETENTION });
        }
        self.sessions[session].rows = rows;
    }

    /// The live references that a history still leads to, each with the outline through which it does.
    fn still_promised(&self, rows: &[Row]) -> Vec<(String, Option<String>)> {
        let mut found = Vec::new();
        for call in rows.iter().flat_map(|row| &row.tool_uses) {
            let result = rows.iter().flat_map(Row::results).find(|result| result.tool_use_id == call.tool_use_id);
            found.extend(Earlier::find(call, result).and_then(|it| it.reference).map(|it| (it.to_string(), None)));
        }
        for outline in Trail::new(rows).outlines.iter().map(String::as_str).filter(|outline| self.is_promised(outline))
        {
            found.push((outline.to_owned(), None));
            found.extend(self.outlines[outline].iter().map(|listed| (listed.clone(), Some(outline.to_owned()))));
        }
        found.retain(|(reference, _)| self.is_promised(reference));
        found
    }

    fn is_promised(&self, reference: &str) -> bool {
        self.promises.iter().any(|promise| promise.reference == reference)
    }

    fn release(&mut self, lost: &HashSet<String>) {
        let is_lost =
            |promise: &Promise| promise.through.iter().chain([&promise.reference]).any(|it| lost.contains(it));
        self.promises.retain(|promise| !is_lost(promise));
    }

    fn purge(&mut self, session: usize) {
        let Session { id, family, references, .. } = self.sessions.remove(session);
        self.history.push(format!("purge {id}"));
        self.daemon.store.purge_session(&id).unwrap();
        self.release(&references);
        if self.sessions.iter().all(|session| session.family != family) {
            let stored = self.all_stored_text();
            assert!(!stored.contains(&format!("family{family}_")), "purged text is left: {:#?}", self.history);
        }
    }

    fn pack_ids(&self) -> Vec<u64> {
        self.daemon.store.files.list().unwrap().into_iter().map(|(id, _)| id).collect()
    }

    fn all_stored_text(&self) -> String {
        let mut stored = String::from_utf8_lossy(&fs::read(self.index().join("db")).unwrap()).into_owned();
        for mut pack in self.pack_ids().into_iter().filter_map(|id| self.daemon.store.files.open(id).ok()) {
            stored += &format!("{:?}", pack.report_record());
            for (digest, _) in pack.header.clone().held() {
                stored.extend(pack.text(digest).ok().flatten());
            }
        }
        stored
    }

    fn pass_time(&mut self) {
        let days = self.random.choice([0, 3, 9, 14, 27]).unwrap();
        self.history.push(format!("{} days pass", days + 1));
        for seconds in [days * DAY, DAY] {
            self.now += seconds;
            self.expire_at(self.now);
        }
        let now = self.now;
        self.promises.retain(|promise| promise.until >= now);
        for pack in self.pack_ids().into_iter().filter_map(|id| self.daemon.store.files.open(id).ok()) {
            assert!(pack.header.origin.at + RETENTION >= now, "an old pack is left: {:#?}", self.history);
        }
    }

    fn expire_at(&self, time: u64) {
        clock::SET_TO.set(Some(time));
        self.daemon.store.expire().unwrap();
    }

    fn jump_ahead(&mut self, session: usize) {
        self.history.push("a start with the clock ahead".into());
        self.expire_at(self.now);
        self.daemon.store.close();
        self.daemon = start(self.folder.path());
        self.expire_at(self.now + 45 * DAY);
        if self.random.bool() {
            self.compact(session, false);
        }
        self.expire_at(self.now);
    }

    /// Loses or damages a pack, which releases the store from the promises that needed it.
    fn damage(&mut self) {
        let Some(id) = self.random.choice(self.pack_ids()) else { return };
        let files = &self.daemon.store.files;
        let Ok(damaged) = files.open(id) else { return };
        let held: HashSet<_> = damaged.header.held().map(|(digest, _)| digest).collect();
        let others = self.pack_ids().into_iter().filter_map(|id| files.open(id).ok());
        let borrowers =
            others.flat_map(|pack| pack.header.entries).filter(|it| it.texts().any(|it| held.contains(&it)));
        let lost = borrowers.chain(damaged.header.entries).map(|it| media::owner(&it.reference).to_owned()).collect();

        let mut bytes = fs::read(files.path(id)).unwrap();
        let (how, at) = (self.random.u8(..3), self.random.usize(20..bytes.len()));
        self.history.push(format!("damage of kind {how} to {id}"));
        bytes[at] ^= 0xff;
        match how {
            0 => fs::remove_file(files.path(id)),
            1 => fs::write(files.path(id), &bytes[..at]),
            _ => fs::write(files.path(id), &bytes),
        }
        .unwrap();
        self.release(&lost);
        self.lapsed.extend(lost);
        self.promises.retain(|promise| promise.compaction != id);
    }

    fn index(&self) -> PathBuf {
        self.daemon.store.index_path.clone()
    }

    /// The index is kept, lost, or as it was at an earlier restart, as after a power cut.
    fn restart(&mut self) {
        self.daemon.store.close();
        let (index, earlier) = (self.index(), self.folder.path().join("earlier index"));
        let how = self.random.u8(..4);
        self.history.push(format!("restart of kind {how}"));
        if how == 0 && index.exists() {
            fs::remove_dir_all(&index).unwrap();
        } else if earlier.exists() {
            let _ = fs::remove_dir_all(&index);
            fs::rename(&earlier, &index).unwrap();
        } else if index.exists() {
            fs::create_dir(&earlier).unwrap();
            for name in ["conf", "db"] {
                fs::copy(index.join(name), earlier.join(name)).unwrap();
            }
        }
        self.daemon = start(self.folder.path());
    }

    /// Returns how many were checked.
    fn check_promises(&self) -> usize {
        let mut reader = Reader::new(&self.daemon.store);
        let references: HashSet<&String> = self.promises.iter().map(|promise| &promise.reference).collect();
        for reference in &references {
            let Ok(Some(archived)) = reader.recall(reference) else {
                panic!("{reference} of {:?} is dead: {:#?}", self.calls.get(*reference), self.history)
            };
            let Some(call) = self.calls.get(*reference).filter(|_| !self.lapsed.contains(*reference)) else { continue };
            assert_eq!(archived.result, self.results[call], "{:#?}", self.history);
            let image = reader.media(reference).unwrap().pop().and_then(|file| file.data);
            assert_eq!(image.as_ref(), self.images.get(call), "{:#?}", self.history);
        }
        references.len()
    }

    fn check_scopes(&self) {
        let mut reader = Reader::new(&self.daemon.store);
        for Session { id, family, rows, .. } in &self.sessions {
            // A client may send marks that strangers share, such as the opening words.
            let marks = &[rows[0].text.clone()];
            let asker = Asker { session_id: Some(id), project: Some(PROJECT), trail: Some(&Trail::new(rows)), marks };
            for pack in self.daemon.store.related_packs(asker).unwrap().into_keys() {
                let Some(owner) = reader.header(pack).ok().and_then(|it| it.origin.session_id.clone()) else {
                    continue;
                };
                assert_eq!(self.families[&owner], *family, "{id} sees {owner}: {:#?}", self.history);
            }
        }
    }
}
