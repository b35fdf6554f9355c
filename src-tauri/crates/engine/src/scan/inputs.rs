//! Sums up all that a pass depends on, so that one which would find the same again can end early.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use anyhow::Result;
use helix_bg_code::CodeFacts;
use helix_bg_core::cache::Cache;
use helix_bg_core::checkout::head_stamp;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::model::Models;
use helix_bg_core::note::Note;
use helix_bg_core::source::file_stamp;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::library::Library;
use crate::store::Store;
use crate::views::{Pass, Scope};

const MEMO: &str = "finished-pass";
const SPACE: &str = "finished-pass-1";

/// Changes when the program does, and with it any rule.
pub static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let file = std::env::current_exe().map(|path| file_stamp(&path)).unwrap_or_default();
    format!("{} {file}", env!("CARGO_PKG_VERSION"))
});

/// The standard hasher may change with the compiler, but so does [`PROGRAM`].
pub struct Inputs(std::hash::DefaultHasher);

#[derive(Serialize, Deserialize)]
struct Finished {
    inputs: u64,
    pass: Pass,
}

impl Inputs {
    /// All but what the sources and repositories hold.
    pub fn new(dirs: &Dirs, store: &Store, config: &Config, scope: &Scope, models: &Models) -> Result<Self> {
        let mut inputs = Self(Default::default());
        inputs.add((&*PROGRAM, format!("{config:?} {scope:?} {:?}", models.problems)));
        inputs.add((models.embedder.as_ref().map(|it| it.key()), models.judge.as_ref().map(|it| it.key())));
        // Snoozes run out, and code comes to rest, by the day.
        inputs.add((Timestamp::now().strftime("%F").to_string(), file_stamp(&dirs.session_end_mark())));
        inputs.add((store.last_decision()?, store.answer_count()?));
        Ok(inputs)
    }

    pub fn add(&mut self, input: impl Hash) {
        input.hash(&mut self.0);
    }

    pub fn add_notes(&mut self, library: &Library) {
        for note in library.notes.iter().chain(&library.insights) {
            let Note { id, version, place, topic, project, headings, tags, links, scope, .. } = note;
            self.add((id, version, place, topic, project, headings, tags, links, scope));
            self.add((note.last_written(), note.role as u8));
        }
        self.add((&library.sources, &library.unread, format!("{:?}", (&library.faults, &library.problems))));
    }

    pub fn add_code(&mut self, code: &CodeFacts) -> Result<()> {
        for stale in &code.stale {
            self.add((stale.note, serde_json::to_string(&stale.change)?));
        }
        let folders = code.repositories.iter().filter_map(|repository| repository.path.as_deref());
        folders.for_each(|folder| self.add(head_stamp(folder)));
        self.add(format!("{:?}", (&code.repositories, &code.unchecked, &code.problems)));
        Ok(())
    }

    /// The last pass, if it had these inputs and nothing has come due since.
    pub fn finished(&self, store: &Store, cache: &Cache, now: Timestamp) -> Result<Option<Pass>> {
        let inputs = self.0.finish();
        // Recall reads the vectors that a pass leaves, so a deleted cache calls for a whole one.
        let is_cached = cache.get(SPACE, &[]) == Some(inputs);
        let same = store.memo::<Finished>(MEMO)?.filter(|last| last.inputs == inputs && is_cached);
        Ok(same.map(|last| last.pass).filter(|pass| pass.session_ends.is_none_or(|end| end > now)))
    }

    pub fn finish(&self, store: &Store, cache: &Cache, pass: &Pass) -> Result<()> {
        cache.put(SPACE, &[], &self.0.finish());
        store.set_memo(MEMO, &Finished { inputs: self.0.finish(), pass: pass.clone() })
    }
}

/// Makes the next pass a whole one.
pub fn reset(store: &Store) -> Result<()> {
    store.set_memo(MEMO, &())
}
