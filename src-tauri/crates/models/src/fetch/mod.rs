//! Downloads what is missing. A file gets its real name only once it is verified.

mod http;
mod wheel;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use helix_bg_core::dirs::{self, Dirs};
use serde::Serialize;
use ts_rs::TS;

use crate::answerer::download_for_this_machine;
use crate::manifest::{Build, MANIFEST, Model, Pinned};
use crate::runtime::{Origin, Runtime};
use crate::status::generation_obstacle;
use crate::verify::Verifier;

/// How far a fetch has come, in bytes.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Download {
    /// The model and file that are arriving now.
    pub name: String,
    #[ts(type = "number")]
    pub file_bytes: u64,
    /// Over all files of this fetch.
    #[ts(type = "number")]
    pub done: u64,
    #[ts(type = "number")]
    pub total: u64,
}

/// What a progress callback returns to end the fetch. The next one resumes.
#[derive(Debug, thiserror::Error)]
#[error("the download was cancelled")]
pub struct Cancelled;

/// Is told how many bytes of one file are there, and of a wait that the hub has asked for.
type Arrived<'a> = &'a dyn Fn(u64, Option<Duration>) -> Result<(), Cancelled>;
type Report<'a> = &'a dyn Fn(Download) -> Result<(), Cancelled>;

/// While nothing arrives, progress is still reported this often, so that a fetch can be cancelled.
const TICK: Duration = Duration::from_millis(100);

/// Downloads each file that is missing or damaged; the default generative model only if `generative`.
///
/// It blocks, and waits its turn if another process is fetching. One failure does not stop the other files.
pub fn fetch(
    dirs: &Dirs,
    generative: bool,
    report: &dyn Fn(Download) -> Result<(), Cancelled>,
) -> Result<()> {
    if let Some(obstacle) = generation_obstacle().filter(|_| generative) {
        bail!(obstacle);
    }
    fetch_files(dirs, |verifier| wanted(dirs, generative, verifier), report)
}

/// Downloads the judge that suits this machine, as [`fetch`] does, and returns its file.
pub fn fetch_judge(dirs: &Dirs, report: Report) -> Result<PathBuf> {
    if let Some(obstacle) = generation_obstacle() {
        bail!(obstacle);
    }
    let model = download_for_this_machine().context("this machine has too little memory to run a judge")?;
    fetch_files(dirs, |verifier| missing(model, dirs, verifier).collect(), report)?;
    Ok(model.weights_in(&dirs.models))
}

fn fetch_files(dirs: &Dirs, wanted: impl Fn(&Verifier) -> Vec<Wanted>, report: Report) -> Result<()> {
    let verifier = Verifier::remembering(dirs);
    // Before the lock, so that a complete folder may be read-only.
    if wanted(&verifier).is_empty() {
        return Ok(());
    }
    let _lock = lock(&dirs.models, report)?;
    let wanted = wanted(&verifier);
    let total = wanted.iter().map(Wanted::bytes).sum();
    let (hub, mut before, mut failures) = (http::Hub::from_env(), 0, Vec::new());
    for file in &wanted {
        let (name, file_bytes) = (file.name(), file.bytes());
        let arrived = |bytes, wait: Option<Duration>| {
            let delay =
                wait.map(|wait| format!(" in {} s, as the hub asks", wait.as_secs())).unwrap_or_default();
            report(Download { name: format!("{name}{delay}"), file_bytes, done: before + bytes, total })
        };
        arrived(0, None)?;
        match file.fetch(&hub, &verifier, &arrived) {
            Ok(()) => {}
            Err(error) if error.is::<Cancelled>() => return Err(Cancelled.into()),
            Err(error) => failures.push(format!("{}: {error:#}", file.target.display())),
        }
        before += file_bytes;
    }
    match failures.as_slice() {
        [] => Ok(()),
        [only] => bail!("{only}"),
        [first, rest @ ..] => bail!("{first} (and {} more of the files failed)", rest.len()),
    }
}

struct Wanted {
    source: Source,
    target: PathBuf,
}

enum Source {
    Hub(&'static Model, &'static Pinned),
    Wheel(&'static Build),
}

impl Wanted {
    fn name(&self) -> String {
        match self.source {
            Source::Hub(model, file) => format!("{}/{}", model.name, file.name()),
            Source::Wheel(_) => format!("ONNX Runtime {}", MANIFEST.runtime.version),
        }
    }

    fn bytes(&self) -> u64 {
        match self.source {
            Source::Hub(_, file) => file.bytes,
            Source::Wheel(build) => build.wheel.bytes,
        }
    }

    fn fetch(&self, hub: &http::Hub, verifier: &Verifier, arrived: Arrived) -> Result<()> {
        let folder = self.target.parent().context("it has no folder")?;
        dirs::create_private(folder)?;
        let part = self.target.with_added_extension("part");
        let pinned = match self.source {
            Source::Hub(model, file) => {
                let path = format!("{}/resolve/{}/{}", model.repository, model.revision, file.path);
                hub.download(&path, file, &part, arrived)?;
                file
            }
            Source::Wheel(build) => {
                wheel::extract_library(build, folder, &part, arrived)?;
                arrived(build.wheel.bytes, None)?;
                &build.library
            }
        };
        verifier.install(&part, &self.target, pinned)
    }
}

fn wanted(dirs: &Dirs, generative: bool, verifier: &Verifier) -> Vec<Wanted> {
    let mut wanted = Vec::new();
    let runtime = Runtime::locate(&dirs.models);
    if let Some(build) = MANIFEST.runtime.build()
        && runtime.origin == Origin::ModelsFolder
        && runtime.check(verifier).is_err()
    {
        wanted.push(Wanted { source: Source::Wheel(build), target: runtime.path });
    }
    let optional = generative.then_some(&MANIFEST.generative);
    for model in [&MANIFEST.embedding, &MANIFEST.inference].into_iter().chain(optional) {
        wanted.extend(missing(model, dirs, verifier));
    }
    wanted
}

fn missing(model: &'static Model, dirs: &Dirs, verifier: &Verifier) -> impl Iterator<Item = Wanted> {
    model.files().filter_map(move |file| {
        let target = model.folder(&dirs.models).join(file.name());
        verifier.check(&target, file).is_err().then_some(Wanted { source: Source::Hub(model, file), target })
    })
}

fn lock(models: &Path, report: Report) -> Result<File> {
    dirs::create_private(models)?;
    let cannot = || format!("{}: cannot lock the folder", models.display());
    let folder = File::open(models).with_context(cannot)?;
    loop {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => {
                report(Download { name: String::new(), file_bytes: 0, done: 0, total: 0 })?
            }
            taken => return taken.map(|()| folder).with_context(cannot),
        }
        std::thread::sleep(TICK);
    }
}
