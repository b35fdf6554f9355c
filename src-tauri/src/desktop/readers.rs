//! Lists, lays out and searches the notes in child processes, whose memory returns to the system.

use std::collections::HashMap;
use std::io::{BufReader, Read, Seek};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use helix_bg_engine::api::{About, DeletedNote, Restore, Restored};
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::note::NoteId;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::locked;
use super::protocol::Surroundings;
use crate::worker;

/// One child for each purpose: a newer request ends the one that it supersedes.
#[derive(Default)]
pub struct Readers(Mutex<HashMap<&'static str, Child>>);

#[derive(Deserialize)]
struct Listed {
    notes: Vec<Surroundings>,
}

#[derive(Deserialize)]
struct Ranked {
    ids: Vec<NoteId>,
}

#[derive(Deserialize)]
struct Deleted {
    notes: Vec<DeletedNote>,
}

impl Readers {
    /// The JSON of `helix-bg notes`, unparsed.
    pub fn notes(&self, dirs: &Dirs) -> Result<Vec<u8>> {
        self.run(dirs, "notes", &["notes", "--json", "--unscored"], |mut output| {
            let mut bytes = Vec::new();
            output.read_to_end(&mut bytes)?;
            Ok(bytes)
        })
    }

    pub fn related(&self, dirs: &Dirs) -> Result<Vec<Surroundings>> {
        let args = ["notes", "--json", "--cached", "--related", "5", "--close"];
        Ok(self.run(dirs, "related", &args, parse::<Listed>)?.notes)
    }

    pub fn positions(&self, dirs: &Dirs) -> Result<Vec<Surroundings>> {
        Ok(self.run(dirs, "positions", &["notes", "--json", "--cached", "--map"], parse::<Listed>)?.notes)
    }

    pub fn search(&self, dirs: &Dirs, query: &str) -> Result<Vec<NoteId>> {
        Ok(self.run(dirs, "search", &["recall", "--json", "--ids", "--", query], parse::<Ranked>)?.ids)
    }

    pub fn about(&self, dirs: &Dirs, name: &str, limit: usize) -> Result<About> {
        let args = ["about", "--json", "--private", "--limit", &limit.to_string(), "--", name];
        self.run(dirs, "about", &args, parse)
    }

    pub fn deleted(&self, dirs: &Dirs) -> Result<Vec<DeletedNote>> {
        Ok(self.run(dirs, "deleted", &["versions", "--json", "--deleted"], parse::<Deleted>)?.notes)
    }

    /// No preview takes the place of a write.
    pub fn restore(&self, dirs: &Dirs, wanted: &Restore, write: bool) -> Result<Restored> {
        let numbers = [("version", wanted.version), ("latest", wanted.latest)];
        let numbers = numbers.map(|(flag, number)| number.map(|number| format!("--{flag}={number}")));
        let mut args = vec!["restore", "--json"];
        args.extend(numbers.iter().flatten().map(String::as_str));
        args.extend(wanted.allow_masks.then_some("--allow-masks"));
        args.extend((!write).then_some("--dry-run"));
        args.extend(["--", &wanted.note]);
        self.run(dirs, if write { "restore" } else { "preview" }, &args, parse)
    }

    pub fn stop(&self) {
        locked(&self.0).drain().for_each(|(_, child)| end(child));
    }

    fn run<T>(
        &self,
        dirs: &Dirs,
        purpose: &'static str,
        args: &[&str],
        read: fn(ChildStdout) -> Result<T>,
    ) -> Result<T> {
        // A file, as a pipe that nobody reads yet could fill and stall the child.
        let mut messages = tempfile::tempfile()?;
        let mut child = Command::new(worker::program()?)
            .args(args)
            .envs(dirs.env())
            .env("HOME", &dirs.user)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(messages.try_clone()?)
            .spawn()
            .context("helix-bg could not start itself; if it has been updated, quit and start it again")?;
        let (id, output) = (child.id(), child.stdout.take().context("the child has no output")?);
        if let Some(superseded) = locked(&self.0).insert(purpose, child) {
            end(superseded);
        }

        let answer = read(output);
        let mut running = locked(&self.0);
        let ours =
            running.get(purpose).is_some_and(|child| child.id() == id).then(|| running.remove(purpose));
        drop(running);
        let status = ours.flatten().context("a newer request took its place")?.wait()?;
        if !status.success() {
            let mut text = String::new();
            messages.rewind()?;
            messages.read_to_string(&mut text)?;
            match text.trim().trim_start_matches("helix-bg: ") {
                "" => bail!("reading the notes ended with {status}"),
                cause => bail!("{cause}"),
            }
        }
        answer
    }
}

fn parse<T: DeserializeOwned>(output: ChildStdout) -> Result<T> {
    Ok(serde_json::from_reader(BufReader::new(output))?)
}

fn end(mut child: Child) {
    // Either fails only if it has already ended.
    let _ = child.kill();
    let _ = child.wait();
}
