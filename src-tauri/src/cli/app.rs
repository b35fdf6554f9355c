//! The commands that keep running: the tray app, the demo and the daemon.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use helix_bg_engine::dirs::Dirs;
use tokio::signal::unix::{SignalKind, signal};

use super::{Context, output, scan};
use crate::supervisor::{self, Activity, Event};
use crate::worker::Job;
use crate::{demo, logs};

pub fn tray(hidden: bool, context: &Context) -> Result<ExitCode> {
    match open_window(&context.dirs, hidden, false) {
        Some(ended) => ended.map(|()| ExitCode::SUCCESS),
        None if cfg!(feature = "desktop") => anyhow::bail!("there is no display. {WITHOUT_WINDOW}"),
        None => anyhow::bail!("this build has no window. {WITHOUT_WINDOW}"),
    }
}

const WITHOUT_WINDOW: &str =
    "`helix-bg daemon` keeps the schedule without one, and `helix-bg scan` runs a pass now.";

#[derive(clap::Args)]
pub struct DemoArgs {
    /// Build it in this new folder and leave it there, to try the other commands on
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

pub fn demo(args: DemoArgs, context: &Context) -> Result<ExitCode> {
    let scratch = tempfile::Builder::new().prefix("helix-bg-demo-").tempdir()?;
    if let Some(folder) = &args.keep {
        std::fs::create_dir(folder)
            .with_context(|| format!("{}: cannot create a new folder", folder.display()))?;
    }
    let root = args.keep.as_deref().unwrap_or(scratch.path()).canonicalize()?;
    // The cache holds only what can be computed again, so a second demo starts at once.
    let Dirs { cache, models, .. } = context.dirs.clone();
    let dirs = Dirs { cache, models, ..Dirs::under(&root) };
    demo::create(&dirs)?;
    if !context.json
        && let Some(ended) = open_window(&dirs, false, true)
    {
        return ended.map(|()| ExitCode::SUCCESS);
    }
    let next = match args.keep {
        Some(_) => format!("Other commands work on the demo with HELIX_BG_HOME={}", dirs.home.display()),
        None => {
            "This demo is thrown away now. `helix-bg demo --keep DIR` leaves one to try things on.".to_owned()
        }
    };
    let status =
        scan::pass(Job { generative: true, ..Job::default() }, &Context { dirs, json: context.json })?;
    output::message(next);
    Ok(status)
}

pub fn daemon(context: &Context) -> Result<ExitCode> {
    logs::to_files(&context.dirs);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _in_runtime = runtime.enter();
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let supervisor = supervisor::start(context.dirs.clone(), false, |event| {
        if let Event::Activity(Activity { text, progress: None, .. }) = event {
            output::message(text);
        }
    })?;
    runtime.block_on(async {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    });
    supervisor.stop();
    Ok(ExitCode::SUCCESS)
}

/// Runs the desktop app until the user quits, or returns `None` if it cannot be shown.
#[cfg(feature = "desktop")]
fn open_window(dirs: &Dirs, hidden: bool, demo: bool) -> Option<Result<()>> {
    crate::desktop::has_display().then(|| {
        logs::to_files(dirs);
        crate::desktop::run(dirs.clone(), crate::desktop::Launch { hidden, demo })
    })
}

#[cfg(not(feature = "desktop"))]
fn open_window(_dirs: &Dirs, _hidden: bool, _demo: bool) -> Option<Result<()>> {
    None
}
