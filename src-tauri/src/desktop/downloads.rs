//! Fetches the models in the background, so that the window may close meanwhile.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use helix_bg_engine::api::Api;
use helix_bg_engine::config::{JudgeKind, JudgeSettings};
use helix_bg_engine::dirs::Dirs;
use helix_bg_models::{Cancelled, Download};
use tauri::AppHandle;

use super::relay::News;
use super::{Shell, locked};
use crate::judge;
use crate::supervisor::Supervisor;

/// Progress is shown in whole megabytes.
const STEP_BYTES: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub enum Wanted {
    Models { generative: bool },
    Judge,
}

#[derive(Default)]
pub struct Downloads {
    /// The download under way, and why the last one failed.
    standing: Mutex<(Option<Download>, Option<String>)>,
    stopping: AtomicBool,
}

impl Downloads {
    pub fn standing(&self) -> (Option<Download>, Option<String>) {
        locked(&self.standing).clone()
    }

    /// What has arrived is kept, and the next download resumes from it.
    pub fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }
}

/// Does nothing if a download is under way. A pass follows, to use what has arrived.
pub fn start(app: &AppHandle, wanted: Wanted) -> Result<()> {
    let shell = Shell::of(app);
    let mut standing = locked(&shell.downloads.standing);
    if standing.0.is_none() {
        shell.downloads.stopping.store(false, Ordering::Relaxed);
        let app = app.clone();
        std::thread::Builder::new().name("download".into()).spawn(move || fetch(Shell::of(&app), wanted))?;
        *standing = (Some(Download { name: String::new(), file_bytes: 0, done: 0, total: 0 }), None);
        shell.tell(News::Work);
    }
    Ok(())
}

fn fetch(shell: &Shell, wanted: Wanted) {
    let Downloads { standing, stopping } = &shell.downloads;
    let report = |now: Download| {
        let shown = |download: &Download| (download.done / STEP_BYTES, download.total);
        let step = shown(&now);
        if locked(standing).0.replace(now).as_ref().map(shown) != Some(step) {
            shell.tell(News::Work);
        }
        if stopping.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    };
    let fetched = match wanted {
        Wanted::Models { generative } => helix_bg_models::fetch(&shell.dirs, generative, &report),
        Wanted::Judge => helix_bg_models::fetch_judge(&shell.dirs, &report)
            .and_then(|file| use_as_judge(&shell.dirs, file)),
    };
    // The optional model comes last, so the others may have arrived. A judge waits until the machine is idle.
    if matches!(wanted, Wanted::Models { generative } if fetched.is_ok() || generative) {
        shell.supervise(Supervisor::scan_now);
    }
    let failure = fetched.err().filter(|error| !error.is::<Cancelled>());
    *locked(standing) = (None, failure.map(|error| format!("{error:#}")));
    shell.tell(News::Changed);
}

fn use_as_judge(dirs: &Dirs, file: PathBuf) -> Result<()> {
    let api = Api::open(dirs)?;
    judge::choose(&api, JudgeSettings { kind: JudgeKind::Gguf, gguf: Some(file), ..api.config()?.judge })
}
