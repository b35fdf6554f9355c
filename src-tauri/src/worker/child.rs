//! The worker's side: lower the priority, run one pass, ask the judge, report, exit.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, Result};
use helix_bg_engine::api::{Api, Pass};
use helix_bg_engine::config::{JudgeKind, JudgeSettings};
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::progress::Progress;
use jiff::Timestamp;

use super::guarded::{guard, guard_judge};
use super::{Message, Order};
use crate::{judge, passphrase};

/// Someone is waiting for a foreground pass, but their other work still comes first.
const FOREGROUND_NICENESS: i32 = 10;

pub fn serve(dirs: &Dirs) -> Result<()> {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line)?;
    let order: Order = serde_json::from_str(&line)
        .context("the worker is started by helix-bg itself; try `helix-bg scan`")?;
    // Priority is per thread and inherited, so it is lowered before there is a second one.
    lower_priority(order.job.background);
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        // SAFETY: all stored work is in finished transactions. `exit` would run the model runtimes'
        // destructors while the main thread is still inside them.
        unsafe { libc::_exit(1) }
    });
    if let Err(error) = pass(dirs, order) {
        send(&Message::Failed(format!("{error:#}")));
    }
    Ok(())
}

fn pass(dirs: &Dirs, Order { job, skip }: Order) -> Result<()> {
    let api = Api::open(dirs)?;
    if let Some(folder) = api.config()?.sync.folder.filter(|_| job.sync) {
        // The cause of a failure is kept with the state, and shown among the problems of the pass.
        let synced = api.sync(&dirs.expand(&folder), &|_| passphrase::stored());
        tracing::info!("a sync ended: {:?}", synced.ok().map(|it| (it.sent, it.read)));
    }
    let mut settings = api.config()?.models;
    settings.generative &= job.generative;
    let stored = |pass: &Pass| send(&Message::Stored(pass.clone()));
    let scan = || {
        let models = guard(helix_bg_models::open(dirs, &settings), &skip);
        api.scan(&job.scope, models, &report, &stored).inspect(stored)
    };
    let mut pass = scan()?;
    let chosen = api.config()?.judge;
    if job.generative && !matches!(chosen.kind, JudgeKind::None | JudgeKind::Mcp) {
        let is_resting = job.background && api.judge_resumes(&chosen)? > Some(Timestamp::now());
        if !is_resting && ask_judge(&api, &chosen, &skip)? > 0 {
            pass = scan()?;
        }
        pass.problems.extend(judge::status(&api)?.fault());
        stored(&pass);
    }
    Ok(())
}

/// Returns how many answers it gave.
fn ask_judge(api: &Api, chosen: &JudgeSettings, skip: &BTreeSet<String>) -> Result<usize> {
    match helix_bg_models::answerer(&api.dirs, chosen) {
        Ok(Some(answerer)) => {
            api.ask_judge(&mut guard_judge(answerer, skip), judge::terms(chosen, false), &report)
        }
        Ok(None) => Ok(0),
        Err(error) => api.judge_failed(chosen, &error).map(|()| 0),
    }
}

fn report(progress: Progress) {
    send(&Message::Progress(progress));
}

pub(super) fn send(message: &Message) {
    if let Ok(line) = serde_json::to_string(message) {
        let _ = std::io::stdout().write_all((line + "\n").as_bytes());
    }
}

fn lower_priority(background: bool) {
    // SAFETY: these calls take plain values, and a live `sched_param`. If one fails, the priority stays.
    unsafe {
        libc::setpriority(libc::PRIO_PROCESS, 0, if background { 19 } else { FOREGROUND_NICENESS });
        if background {
            #[cfg(target_os = "linux")]
            libc::sched_setscheduler(0, libc::SCHED_IDLE, &std::mem::zeroed());
            // This also keeps it on the efficiency cores of Apple Silicon.
            #[cfg(target_os = "macos")]
            libc::setpriority(libc::PRIO_DARWIN_PROCESS, 0, libc::PRIO_DARWIN_BG);
        }
    }
}
