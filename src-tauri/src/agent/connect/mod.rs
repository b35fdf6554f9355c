//! Adds helix-bg to an agent's settings, and takes it out again.

mod clients;
mod files;
mod json;
mod launch;
mod toml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::problem::{Problem, ProblemKind};
use helix_bg_engine::text::{diff, secrets};
use serde::Serialize;
use ts_rs::TS;

pub use clients::Client;
use clients::{Part, SettingsFile};
use launch::Launch;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Connection {
    pub client: Client,
    pub label: String,
    /// The client has a settings folder on this machine.
    pub installed: bool,
    pub state: ConnectionState,
    /// Why it is broken.
    pub problems: Vec<Problem>,
    /// What is left for the user to allow, once it is connected.
    pub advice: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ConnectionState {
    Disconnected,
    Connected,
    /// It was connected and no longer works. Connecting again mends it.
    Broken,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SettingsChange {
    pub path: PathBuf,
    /// Lines that start with `-`, `+` or a space, and `…` between hunks. Secrets are masked.
    pub diff: String,
    /// The copy of the file as it was, once the change is made.
    pub backup: Option<PathBuf>,
}

/// Every client, with how it stands. It changes nothing.
pub fn list(dirs: &Dirs) -> Vec<Connection> {
    Client::value_variants().iter().map(|&client| inspect(dirs, client)).collect()
}

/// What is wrong with the connections that `connect` made. It changes nothing.
pub fn diagnose(dirs: &Dirs) -> Vec<Problem> {
    list(dirs).into_iter().flat_map(|connection| connection.problems).collect()
}

/// What [`apply`] would change. It is empty if there is nothing to do.
pub fn preview(dirs: &Dirs, client: Client, remove: bool) -> Result<Vec<SettingsChange>> {
    Ok(plan(dirs, client, remove)?.iter().filter_map(Step::change).collect())
}

/// Connects a client, or with `remove` restores what its settings were.
pub fn apply(dirs: &Dirs, client: Client, remove: bool) -> Result<Vec<SettingsChange>> {
    let steps = plan(dirs, client, remove)?;
    let mut connected = files::connected(dirs);
    let mut changes = Vec::new();
    for step in steps {
        let (path, mut backup) = (&step.path, None);
        if let Some(change) = step.change() {
            if let Some(before) = &step.before {
                backup = Some(files::back_up(dirs, &client.name(), path, before)?);
            }
            // A running client rewrites its own settings now and then.
            ensure!(files::read(path)? == step.before, "{}: it has just changed; try again", path.display());
            match &step.after {
                Some(after) => {
                    files::remember_new_folders(dirs, path)?;
                    files::replace(path, after)?;
                }
                None => {
                    std::fs::remove_file(path).with_context(|| path.display().to_string())?;
                    files::remove_new_folders(dirs, path)?;
                }
            }
            changes.push(SettingsChange { backup: backup.clone(), ..change });
        }
        if remove {
            connected.remove(path);
        } else if !step.was_connected || !connected.contains_key(path) {
            connected.insert(step.path, backup);
        }
        files::save_connected(dirs, &connected)?;
    }
    Ok(changes)
}

/// One file's text before and after. `None` is no file.
struct Step {
    path: PathBuf,
    before: Option<String>,
    after: Option<String>,
    was_connected: bool,
}

/// Works out every file before any is written, so that one bad file leaves the others alone.
fn plan(dirs: &Dirs, client: Client, remove: bool) -> Result<Vec<Step>> {
    let launch = Launch::of_this_program(dirs)?;
    let connected = files::connected(dirs);
    let step = |file: &SettingsFile| -> Result<Step> {
        let before = files::read(&file.path)?;
        let text = before.as_deref().unwrap_or_default();
        let was_connected = programs(file, text)?.iter().any(Option::is_some);
        let after = match (remove, was_connected) {
            (false, _) => Some(added(file, text, &launch)?),
            (true, true) => restored(file, text, connected.get(&file.path), &launch)?,
            (true, false) => before.clone(),
        };
        Ok(Step { path: file.path.clone(), before, after, was_connected })
    };
    let checked = |file: &SettingsFile| {
        let step = step(file).with_context(|| file.path.display().to_string())?;
        if step.before != step.after {
            files::ensure_writable(&file.path)?;
        }
        Ok(step)
    };
    client.files(dirs).iter().map(checked).collect()
}

fn added(file: &SettingsFile, text: &str, launch: &Launch) -> Result<String> {
    let (mark, text) = split_mark(text);
    let edited = file.parts.iter().try_fold(text.to_owned(), |text, part| match *part {
        Part::JsonServer { key, typed } => json::add_server(&text, key, typed, launch),
        Part::TomlServer => toml::add_server(&text, launch),
        Part::Hooks(hooks) => json::add_hooks(&text, hooks, launch),
    });
    Ok(mark.to_owned() + &edited?)
}

/// The original bytes if nothing else has changed since. Otherwise only helix-bg's part is put back.
fn restored(
    file: &SettingsFile,
    text: &str,
    backup: Option<&Option<PathBuf>>,
    launch: &Launch,
) -> Result<Option<String>> {
    let original = backup.and_then(|backup| files::read(backup.as_ref()?).ok().flatten());
    let original_text = original.as_deref().unwrap_or_default();
    let is_known = backup.is_some_and(|backup| backup.is_some() == original.is_some());
    let empty = if file.parts == [Part::TomlServer] { "" } else { "{}\n" };
    let no_file = file.path.is_symlink().then(|| empty.to_owned());
    if is_known && added(file, original_text, launch).is_ok_and(|ours| ours == text) {
        return Ok(original.or(no_file));
    }
    let ((mark, text), (_, original_text)) = (split_mark(text), split_mark(original_text));
    let edited = file.parts.iter().try_fold(text.to_owned(), |text, part| match *part {
        Part::JsonServer { key, .. } => json::remove_server(&text, key, original_text),
        Part::TomlServer => toml::remove_server(&text, original_text),
        Part::Hooks(_) => json::remove_hooks(&text, original_text),
    })?;
    let is_empty = edited.split_whitespace().collect::<String>() == empty.trim();
    Ok(if is_known && original.is_none() && is_empty { no_file } else { Some(mark.to_owned() + &edited) })
}

/// The program that each part of the file runs.
fn programs(file: &SettingsFile, text: &str) -> Result<Vec<Option<String>>> {
    let (_, text) = split_mark(text);
    let program = |part: &Part| match *part {
        Part::JsonServer { key, .. } => json::server_program(text, key),
        Part::TomlServer => toml::server_program(text),
        Part::Hooks(_) => json::first_hook_program(text),
    };
    file.parts.iter().map(program).collect()
}

/// A byte-order mark, if there is one, and the rest.
fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches('\u{feff}').len())
}

fn inspect(dirs: &Dirs, client: Client) -> Connection {
    let (settings, connected) = (client.files(dirs), files::connected(dirs));
    let found: Vec<Result<Vec<Option<String>>>> =
        settings.iter().map(|file| programs(file, &files::read(&file.path)?.unwrap_or_default())).collect();
    let is_present = found.iter().flatten().flatten().any(Option::is_some);
    let is_recorded = settings.iter().any(|file| connected.contains_key(&file.path));
    let mend = format!("run `helix-bg connect {}`, or add `--remove` to disconnect", client.name());
    let problem = |(file, programs): (&SettingsFile, Result<Vec<Option<String>>>)| {
        let is_ours = connected.contains_key(&file.path);
        let message = match programs {
            Err(error) => is_ours.then(|| format!("{error:#}"))?,
            Ok(programs) if is_ours && programs[0].is_none() => match file.parts[0] {
                Part::Hooks(hooks) if hooks.client == Client::ClaudeCode => {
                    format!("helix-bg's hooks have been overwritten, as `helix hooks install` does; {mend}")
                }
                Part::Hooks(_) => format!("helix-bg's hooks have been removed; {mend}"),
                _ => format!("helix-bg's server has been removed; {mend}"),
            },
            Ok(programs) => {
                let is_gone =
                    |program: &String| Path::new(program).is_absolute() && !Path::new(program).exists();
                format!("it runs {}, which is gone; {mend}", programs.into_iter().flatten().find(is_gone)?)
            }
        };
        Some(Problem::new(ProblemKind::Unreadable, file.path.display(), message))
    };
    let problems: Vec<Problem> = settings.iter().zip(found).filter_map(problem).collect();
    let state = match (problems.is_empty(), is_present || is_recorded) {
        (false, _) => ConnectionState::Broken,
        (true, true) => ConnectionState::Connected,
        (true, false) => ConnectionState::Disconnected,
    };
    let has_folder = |file: &SettingsFile| file.path.parent().is_some_and(|f| f != dirs.user && f.is_dir());
    let installed = settings.iter().any(|file| file.path.exists() || has_folder(file));
    let advice = client.advice().iter().map(|&line| line.to_owned()).collect();
    Connection { client, label: client.label().to_owned(), installed, state, problems, advice }
}

impl Step {
    fn change(&self) -> Option<SettingsChange> {
        let masked = |text: &Option<String>| secrets::mask(text.as_deref().unwrap_or_default()).into_owned();
        (self.before != self.after).then(|| SettingsChange {
            path: self.path.clone(),
            diff: diff(&masked(&self.before), &masked(&self.after)),
            backup: None,
        })
    }
}
