//! The user's Claude Code as a judge: one run for each question, with no tools, hooks or transcript.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use helix_bg_core::answerer::{Answerer, Identity, Reply, Unanswered};
use helix_bg_core::config::JudgeSettings;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::question::Question;
use helix_bg_core::{hash, lock};
use serde_json::Value;

use super::{LONGEST_REPLY, complaint};

const ISOLATED: [&str; 7] =
    ["-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--output-format", "json"];

pub struct ClaudeCode {
    program: PathBuf,
    model: Option<String>,
    time_limit: Duration,
}

impl ClaudeCode {
    pub fn new(dirs: &Dirs, settings: &JudgeSettings) -> Result<Self> {
        let given = settings.command.as_deref().unwrap_or(Path::new("claude"));
        let program = if given.components().count() > 1 {
            Some(dirs.expand(given)).filter(|path| path.is_file())
        } else {
            // An app that was started at login lacks the installer's folder on its `PATH`.
            let path = std::env::var_os("PATH").unwrap_or_default();
            let folders = std::env::split_paths(&path).chain([dirs.user.join(".local/bin")]);
            folders.map(|folder| folder.join(given)).find(|path| path.is_absolute() && path.is_file())
        };
        let missing =
            || format!("{} was not found: set `judge.command` to Claude Code's path", given.display());
        Ok(Self {
            program: program.with_context(missing)?,
            model: settings.model.clone(),
            time_limit: settings.time_per_question(),
        })
    }
}

impl Answerer for ClaudeCode {
    fn identify(&mut self) -> Result<Identity> {
        let name = self.model.as_ref().map_or("Claude Code".into(), |model| format!("Claude Code ({model})"));
        Ok(Identity { key: format!("headless-{}", hash::hex([&name])), name })
    }

    fn reply(&mut self, question: &Question) -> Result<Reply> {
        // An empty folder has no project's instructions or settings to load.
        let folder = tempfile::tempdir()?;
        // Files with no name never block the program as a full pipe does, and leave nothing behind.
        let (mut input, output, errors) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(question.material().as_bytes())?;
        input.rewind()?;
        let group = Group::start()?;
        let mut child = Command::new(&self.program)
            .args(ISOLATED)
            .args(["--system-prompt", question.task.instructions()])
            .args(self.model.iter().flat_map(|model| ["--model", model]))
            .current_dir(&folder)
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?)
            .process_group(group.0.id() as i32)
            .spawn()
            .with_context(|| format!("{}: cannot run it", self.program.display()))?;
        let in_time = lock::poll(self.time_limit, || !matches!(child.try_wait(), Ok(None)));
        drop(group);
        let status = child.wait()?;
        if !in_time {
            bail!(Unanswered::late(self.time_limit));
        }
        let (output, errors) = (written(output)?, written(errors)?);
        // With `verbose` in the user's settings, it prints every message, and the result last.
        let printed: Value = serde_json::from_str(&output).unwrap_or_default();
        let result = printed.as_array().and_then(|messages| messages.last()).unwrap_or(&printed);
        let text = result["result"].as_str().unwrap_or(&output);
        if !status.success() || result["is_error"] == true {
            let said = if text.trim().is_empty() { &errors } else { text };
            bail!("{} failed: {}", self.program.display(), complaint(said));
        }
        let counts = result["usage"].as_object().into_iter().flatten();
        Ok(Reply {
            text: text.into(),
            tokens: counts
                .filter(|(name, _)| name.ends_with("_tokens"))
                .filter_map(|(_, n)| n.as_u64())
                .sum(),
            dollars: result["total_cost_usd"].as_f64().unwrap_or_default(),
        })
    }
}

fn written(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(LONGEST_REPLY).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A process group that is killed when its leader's input closes, which it does however this process ends.
/// A worker that yields is killed outright, so it could not end a command itself.
struct Group(Child);

impl Group {
    fn start() -> Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read -r _; kill -s KILL 0"]).stdin(Stdio::piped()).stdout(Stdio::null());
        Ok(Self(leader.stderr(Stdio::null()).process_group(0).spawn().context("cannot start /bin/sh")?))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}
