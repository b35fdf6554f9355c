//! The small record that the hooks keep of one session.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use helix_bg_engine::note::NoteId;
use helix_bg_engine::recall;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const IDLE_LIMIT: Duration = Duration::from_secs(4 * 60 * 60);
const CALLS_KEPT: usize = 6;
const FILES_KEPT: usize = 20;
const TOPICS_KEPT: usize = 5;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// Topics of the notes that its work has brought up, latest first.
    pub focus: Vec<String>,
    /// Latest first.
    pub files: Vec<PathBuf>,
    pub shown: Vec<NoteId>,
    pub build_passed: Option<bool>,
    pub phase: Phase,
    /// Latest first.
    calls: Vec<Call>,
    /// The top of the checkout that it was briefed on.
    pub briefed_on: Option<PathBuf>,
    pub beside_helix: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    #[default]
    Research,
    Build,
    Verify,
    Debug,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Call {
    Edit,
    GoodBuild,
    FailedBuild,
    Other,
}

impl Session {
    pub fn record(&mut self, call: Call) {
        self.calls.insert(0, call);
        self.calls.truncate(CALLS_KEPT);
        if let Call::GoodBuild | Call::FailedBuild = call {
            self.build_passed = Some(call == Call::GoodBuild);
        }
        let edits =
            self.calls.iter().take_while(|&&c| c != Call::GoodBuild).filter(|&&c| c == Call::Edit).count();
        self.phase = if self.build_passed == Some(false) && self.calls.contains(&Call::FailedBuild) {
            Phase::Debug
        } else if edits >= 2 {
            Phase::Build
        } else if self.calls.iter().take(3).any(|&call| call == Call::GoodBuild) {
            Phase::Verify
        } else {
            Phase::Research
        };
    }

    pub fn touch(&mut self, file: &Path) {
        put_first(&mut self.files, file.to_owned(), FILES_KEPT);
    }

    pub fn focus_on(&mut self, topic: &str) {
        put_first(&mut self.focus, topic.to_owned(), TOPICS_KEPT);
    }
}

fn put_first<T: PartialEq>(list: &mut Vec<T>, item: T, kept: usize) {
    list.retain(|other| *other != item);
    list.insert(0, item);
    list.truncate(kept);
}

/// A JSON file that stays locked until it is dropped, as the hooks of parallel tool calls run at once.
pub struct Record(File);

impl Record {
    pub fn open(path: &Path) -> Option<Self> {
        let file = recall::open_private(path)?;
        file.lock().ok()?;
        Some(Self(file))
    }

    /// `None` if it is new or damaged.
    pub fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut bytes = Vec::new();
        self.0.read_to_end(&mut bytes).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    /// Emptying the file first would make ext4 flush it on closing.
    pub fn write(&self, value: &impl Serialize) -> Option<()> {
        let bytes = serde_json::to_vec(value).ok()?;
        self.0.write_all_at(&bytes, 0).and_then(|()| self.0.set_len(bytes.len() as u64)).ok()
    }

    pub fn has_expired(&self) -> bool {
        self.0.metadata().is_ok_and(|file| is_idle(&file))
    }
}

pub fn remove_expired(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.metadata().is_ok_and(|file| is_idle(&file)) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

fn is_idle(file: &std::fs::Metadata) -> bool {
    file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > IDLE_LIMIT))
}

#[cfg(test)]
mod tests {
    use super::Call::*;
    use super::*;

    fn phase(calls: &[Call]) -> Phase {
        let mut session = Session::default();
        calls.iter().for_each(|&call| session.record(call));
        session.phase
    }

    #[test]
    fn the_phase_follows_the_recent_calls() {
        assert_eq!(phase(&[Other, Other, Edit]), Phase::Research);
        assert_eq!(phase(&[Edit, Other, Edit]), Phase::Build);
        assert_eq!(phase(&[Edit, Edit, GoodBuild]), Phase::Verify);
        assert_eq!(phase(&[Edit, FailedBuild, Edit, Edit]), Phase::Debug);
        assert_eq!(phase(&[FailedBuild, Edit, GoodBuild]), Phase::Verify);
        assert_eq!(phase(&[Edit, Edit, Other, Other, Other, Other, Other]), Phase::Research);
    }
}
