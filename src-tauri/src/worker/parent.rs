//! The parent's side: start a worker, follow it, and end it if it hangs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use helix_bg_engine::api::{Api, Pass};
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::problem::{Problem, ProblemKind};
use helix_bg_engine::progress::Progress;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::{Job, Message, Order};

const CRASHES_MEMO: &str = "crashes";
const CRASHES_BEFORE_SKIPPING: u32 = 2;

/// The error for a worker that died or hung. What it had saved is kept, so another try goes further.
#[derive(Debug)]
pub struct Crashed(String);

impl std::fmt::Display for Crashed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the worker {}. The next pass resumes where it stopped.", self.0)
    }
}

impl std::error::Error for Crashed {}

/// Runs one pass, and tells `on_start` the worker's process id. Dropping the future ends the worker at once.
pub async fn run(
    dirs: &Dirs,
    job: Job,
    on_start: impl FnOnce(u32),
    on_progress: impl Fn(Progress),
) -> Result<Pass> {
    let api = Api::open(dirs)?;
    let stall = Duration::from_secs(api.config()?.schedule.stall_seconds.into());
    let mut crashes: BTreeMap<String, u32> = api.memo(CRASHES_MEMO)?.unwrap_or_default();
    let skip =
        crashes.iter().filter(|(_, count)| **count >= CRASHES_BEFORE_SKIPPING).map(|(item, _)| item.clone());
    let order = serde_json::to_string(&Order { job, skip: skip.collect() }).context("a path is not UTF-8")?;

    let mut command = Command::new(program()?);
    command.arg("worker").envs(dirs.env()).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().context("cannot start the worker")?;
    on_start(child.id().unwrap_or_default());
    // The worker exits when this closes, so it cannot outlive us however we end.
    let mut input = child.stdin.take().context("the worker has no input")?;
    let mut lines = BufReader::new(child.stdout.take().context("the worker has no output")?).split(b'\n');
    let _ = input.write_all((order + "\n").as_bytes()).await;

    let (mut item, mut stored, mut failure) = (None, None, None);
    let mut is_judging = false;
    let ending = loop {
        match tokio::time::timeout(stall, lines.next_segment()).await {
            Ok(Ok(Some(line))) => match serde_json::from_slice(&line) {
                Ok(Message::Progress(progress)) => {
                    is_judging = matches!(
                        progress,
                        Progress::AwaitingJudge | Progress::Exam { .. } | Progress::Asking { .. }
                    );
                    on_progress(progress);
                }
                Ok(Message::Item(hash)) => item = hash,
                Ok(Message::Stored(pass)) => stored = Some(pass),
                Ok(Message::Failed(cause)) => failure = Some(cause),
                // Native libraries sometimes print.
                Err(_) => {}
            },
            Ok(_) => {
                break child.wait().await.map(|end| (!end.success()).then(|| format!("crashed ({end})")))?;
            }
            Err(_) => {
                child.kill().await?;
                break Some(format!("hung for {} seconds, and was ended", stall.as_secs()));
            }
        }
    };
    if let Some(item) = item {
        *crashes.entry(item).or_default() += 1;
        api.set_memo(CRASHES_MEMO, &crashes)?;
    }
    match (stored, failure, ending) {
        (Some(mut pass), failure, ending) if is_judging && (failure.is_some() || ending.is_some()) => {
            let cause = anyhow!(
                failure
                    .unwrap_or_else(|| format!("the worker {} while asking it", ending.unwrap_or_default()))
            );
            api.judge_failed(&api.config()?.judge, &cause)?;
            pass.problems.push(Problem::new(ProblemKind::Model, "judge", cause));
            Ok(pass)
        }
        (Some(mut pass), _, Some(ending)) => {
            let message = format!(
                "the worker {ending} after the findings were stored, so they keep their plain wording"
            );
            pass.problems.push(Problem::new(ProblemKind::Model, "generative model", message));
            Ok(pass)
        }
        (Some(mut pass), failure, None) => {
            pass.problems
                .extend(failure.map(|cause| Problem::new(ProblemKind::Model, "generative model", cause)));
            Ok(pass)
        }
        (None, Some(cause), _) => bail!(cause),
        (None, None, ending) => {
            Err(Crashed(ending.unwrap_or_else(|| "ended with no result".to_owned())).into())
        }
    }
}

/// This program, also after an upgrade has replaced its file, so that both sides speak one protocol.
pub fn program() -> Result<PathBuf> {
    let path = std::env::current_exe().context("cannot find this program's own file")?;
    Ok(if cfg!(target_os = "linux") && !path.exists() { "/proc/self/exe".into() } else { path })
}
