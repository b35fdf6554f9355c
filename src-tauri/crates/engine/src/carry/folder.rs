//! Sync: each machine keeps one bundle in a shared folder, and reads the others'.
//!
//! Opening a bundle takes scrypt's second, so one whose bytes have been read before is not opened again, and this
//! machine's is not written while it would hold the same.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::source::file_stamp;
use helix_bg_core::{file, hash, lock};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::here::Here;
use super::machines::{Machine, Own};
use super::round::{self, Arrived, Round};
use super::seal::{self, WrongPassphrase};
use crate::store::Store;

const MEMO: &str = "synced";

#[derive(Debug, Serialize)]
pub struct Synced {
    /// This machine.
    pub machine: Machine,
    /// Whether its bundle was written.
    pub sent: bool,
    /// How many new bundles were read.
    pub read: usize,
    #[serde(flatten)]
    pub arrived: Arrived,
}

/// How the last sync left things.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Last {
    folder: PathBuf,
    /// The hash of each file that was read or written, by name.
    files: BTreeMap<String, String>,
    /// The hash of what this machine's bundle holds.
    sent: String,
    inputs: String,
    /// What still holds of its report.
    standing: Arrived,
}

/// `passphrase` is asked for at most once, and is told whether the folder has no bundle to check it against.
pub fn sync(
    dirs: &Dirs,
    store: &Store,
    folder: &Path,
    passphrase: &dyn Fn(bool) -> Result<String>,
) -> Result<Synced> {
    let names =
        bundles(folder).with_context(|| format!("{}: cannot read the shared folder", folder.display()))?;
    let _only_sync = lock::exclusive(&dirs.home.join("sync.lock"), 0o600, Duration::from_secs(60))?;
    let here = Here::list(dirs)?;
    let own = Own::get(dirs, &here.config)?;
    let last = store.memo::<Last>(MEMO)?.filter(|last| last.folder == folder).unwrap_or_default();
    let mut lock = Passphrase { ask: &|| passphrase(names.is_empty()), text: None, is_proven: false };

    let mut now = Last { folder: folder.to_owned(), files: BTreeMap::new(), ..last.clone() };
    let (mut opened, mut problems, mut locked) = (Vec::new(), Vec::new(), None);
    for name in &names {
        let path = folder.join(name);
        let outcome = match seal::read(&path).map(|bytes| (hash::hex([&bytes]), bytes)) {
            Ok((hash, _)) if last.files.get(name) == Some(&hash) => Ok(hash),
            Ok((hash, bytes)) => lock.open(&bytes)?.map(|bundle| opened.push(bundle)).map(|()| hash),
            Err(error) => Err(error),
        };
        match outcome {
            Ok(hash) => drop(now.files.insert(name.clone(), hash)),
            Err(error) => {
                locked = locked.or(error.is::<WrongPassphrase>().then(|| path.clone()));
                // This machine's own is simply written again.
                let message = format!("{error:#}. It is passed over, and tried again at the next sync");
                problems.extend(
                    (*name != own.file).then(|| Problem::new(ProblemKind::Notice, path.display(), message)),
                );
            }
        }
    }
    // A mistyped passphrase must not lock the other machines out.
    let witness =
        now.files.get_key_value(&own.file).or(now.files.first_key_value()).map(|(name, _)| folder.join(name));
    if let Some(locked) = &locked {
        lock.prove(witness.as_deref().ok_or_else(|| refusal(locked))?)?;
    }

    let is_in_place = now.files.get(&own.file).is_some_and(|hash| last.files.get(&own.file) == Some(hash));
    let (read, mut sent, mut arrived) = (opened.len(), false, last.standing.clone());
    if read > 0 || !is_in_place || last.inputs != round::inputs(&here, store)? {
        let mut round = Round::begin(&here, store, opened, false)?;
        round.store()?;
        let (inputs, mut bundle) = (round::inputs(&here, store)?, round.pack(&own)?);
        arrived = round.arrived.clone();
        drop(round);
        (now.inputs, now.sent) = (inputs, hash::hex([serde_json::to_vec(&bundle)?]));
        now.standing = Arrived { decisions: 0, answers: 0, ..arrived.clone() };
        sent = !is_in_place || now.sent != last.sent;
        if sent {
            witness.as_deref().map(|path| lock.prove(path)).transpose()?;
            bundle.made = Timestamp::now();
            let (path, bytes) = (folder.join(&own.file), seal::seal(&bundle, &own.key, lock.text()?)?);
            file::replace_derived(&path, &bytes)
                .with_context(|| format!("{}: cannot be written", path.display()))?;
            now.files.insert(own.file.clone(), hash::hex([bytes]));
        }
    }
    if now != last {
        store.set_memo(MEMO, &now)?;
    }
    arrived.problems.extend(problems);
    Ok(Synced { machine: own.machine, sent, read, arrived })
}

/// Makes the next sync read every bundle again.
pub fn forget_reading(store: &Store) -> Result<()> {
    store.set_memo(MEMO, &())
}

/// Changes when a sync may have something to do that no change to a note explains. It opens no bundle.
pub fn stamp(dirs: &Dirs, store: &Store, config: &Config) -> Option<String> {
    let folder = dirs.expand(config.sync.folder.as_ref()?);
    let own = Own::find(dirs, config).ok().flatten().map(|own| own.file);
    let stamps = bundles(&folder).ok().map(|names| {
        let others = names.into_iter().filter(|name| Some(name) != own.as_ref());
        Vec::from_iter(others.map(|name| file_stamp(&folder.join(name))))
    });
    Some(hash::hex([format!("{:?} {stamps:?} {:?}", config.sync, store.last_decision().ok())]))
}

/// Any other name is a conflict copy, a transfer under way or the user's own file.
fn bundles(folder: &Path) -> std::io::Result<Vec<String>> {
    let is_ours = |name: &String| {
        name.strip_suffix(".bundle")
            .is_some_and(|id| id.len() == 16 && id.bytes().all(|it| it.is_ascii_hexdigit()))
    };
    let names = folder.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<String> = names.filter(is_ours).collect();
    names.sort();
    Ok(names)
}

struct Passphrase<'a> {
    ask: &'a dyn Fn() -> Result<String>,
    text: Option<String>,
    /// It has opened a bundle of the folder.
    is_proven: bool,
}

impl Passphrase<'_> {
    fn text(&mut self) -> Result<&str> {
        let text = self.text.take().map_or_else(self.ask, Ok)?;
        Ok(self.text.insert(text))
    }

    /// The outer error is that there is no passphrase, and the inner one a fault of the bundle.
    fn open(&mut self, bytes: &[u8]) -> Result<Result<seal::Opened>> {
        let opened = seal::open(bytes, self.text()?);
        self.is_proven |= opened.is_ok();
        Ok(opened)
    }

    fn prove(&mut self, bundle: &Path) -> Result<()> {
        if !self.is_proven {
            let bytes = seal::read(bundle).with_context(|| bundle.display().to_string())?;
            self.open(&bytes)?.map_err(|_| refusal(bundle))?;
        }
        Ok(())
    }
}

fn refusal(bundle: &Path) -> anyhow::Error {
    let advice = "To change the passphrase, delete the folder's bundles first";
    anyhow!("{}: {WrongPassphrase}, so nothing was synced. {advice}", bundle.display())
}
