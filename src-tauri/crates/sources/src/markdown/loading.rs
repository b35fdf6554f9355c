//! What each agent loads when a conversation starts, and what falls past its limits.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use helix_bg_core::checkout;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::encoding;
use helix_bg_core::fault::FaultKind;
use helix_bg_core::purpose::{Agent, Role};
use helix_bg_core::source::files::{self, LOADED_BYTES, LOADED_LINES};
use helix_bg_core::source::{Source, SourceKind};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::document::Piece;
use super::index;
use super::purpose::{self, Purpose};
use super::shelf::{File, Shelf};
use crate::discovery::{self, AGENTS, Project, instruction_file, settings_folder};

/// What Codex loads of a repository's `AGENTS.md` files, from the top down, unless it is told otherwise.
const CODEX_BYTES: usize = 32 << 10;
/// Anthropic advises fewer lines than this for `CLAUDE.md`, and Cursor for a rule.
const ADVISED_LINES: usize = 200;
const ADVISED_CURSOR_LINES: usize = 500;
/// Many good files are somewhat longer than advised.
const FAR_PAST: usize = 3;
/// Here Claude Code itself warns that the file slows it down.
const MOST_CHARACTERS: usize = 40_000;
/// The usual estimate for English and code.
const BYTES_PER_TOKEN: usize = 4;

/// What one agent loads in the top folder of one project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Load {
    pub project: String,
    pub agent: String,
    /// An estimate, of all the files.
    pub tokens: usize,
    pub files: Vec<LoadedFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LoadedFile {
    pub path: PathBuf,
    pub tokens: usize,
    /// The lines past the agent's limit, which it never sees.
    pub lost_lines: usize,
    pub limit: Option<LoadLimit>,
}

/// How much of the agent's limit for it a file takes up. Of two limits, it is the nearer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LoadLimit {
    pub used: usize,
    pub most: usize,
    pub unit: LoadUnit,
    /// The agent drops what is past it. Otherwise it only warns.
    pub cuts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum LoadUnit {
    Tokens,
    Lines,
}

/// What an agent does with a long file.
#[derive(Clone, Copy)]
enum Bound {
    None,
    Warns { bytes: usize },
    Cuts { lines: usize, bytes: usize },
}

/// For each project, each agent that has been used in it or has a file there. The heaviest come first.
///
/// Unless the usual places are read, it opens only what the settings name.
pub fn loads(dirs: &Dirs, config: &Config) -> Vec<Load> {
    if !config.sources.discover && config.sources.markdown.is_empty() {
        return Vec::new();
    }
    let (survey, is_ignored) = (discovery::latest(dirs), discovery::ignoring(dirs, config));
    let named: Vec<PathBuf> =
        config.sources.markdown.iter().filter_map(|path| dirs.expand(path).canonicalize().ok()).collect();
    let may_open = &|path: &PathBuf| {
        config.sources.discover
            || path.canonicalize().is_ok_and(|real| named.iter().any(|source| real.starts_with(source)))
    };
    let is_read =
        |(folder, it): &(&PathBuf, &Project)| !config.ignores_project(&it.name) && !is_ignored(folder);
    let mut loads = Vec::new();
    for agent in AGENTS {
        let settings = settings_folder(agent, dirs);
        let rules = (agent == Agent::ClaudeCode).then(|| settings.join("rules"));
        let everywhere = [instruction_file(agent, &settings)].into_iter().chain(rules);
        let everywhere = loaded(agent, everywhere.filter(may_open), dirs);
        for (folder, project) in survey.projects.iter().filter(is_read) {
            let own = of_project(agent, folder, project, may_open, dirs);
            if own.iter().any(|file| file.path.starts_with(folder)) || project.agents.contains(&agent) {
                let mut seen = HashSet::new();
                let all = everywhere.iter().cloned().chain(own);
                let files: Vec<LoadedFile> = all.filter(|file| seen.insert(file.path.clone())).collect();
                let tokens = files.iter().map(|file| file.tokens).sum();
                loads.push(Load { project: project.name.clone(), agent: agent.name().into(), tokens, files });
            }
        }
    }
    loads.retain(|load| !load.files.is_empty());
    loads.sort_by_key(|load| std::cmp::Reverse(load.tokens));
    loads
}

fn of_project(
    agent: Agent,
    folder: &Path,
    project: &Project,
    may_open: &dyn Fn(&PathBuf) -> bool,
    dirs: &Dirs,
) -> Vec<LoadedFile> {
    let own = instruction_file(agent, folder);
    let mut all = match agent {
        Agent::Codex if own.exists() && may_open(&own) => Vec::from_iter(measured(
            &own,
            Bound::Cuts { lines: usize::MAX, bytes: codex_limit(folder, dirs) },
        )),
        Agent::ClaudeCode => {
            let above = folder.ancestors().skip(1).map(|above| instruction_file(agent, above));
            let more =
                [".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules"].map(|name| folder.join(name));
            loaded(agent, above.chain([own]).chain(more).filter(may_open), dirs)
        }
        _ => loaded(agent, Some(own).filter(may_open), dirs),
    };
    let bound = match agent {
        Agent::ClaudeCode => Bound::Cuts { lines: LOADED_LINES, bytes: LOADED_BYTES },
        _ => Bound::None,
    };
    // A folder that the settings name comes last, and replaces the usual one.
    let memory = project.memories.iter().rfind(|(whose, _)| *whose == agent);
    all.extend(memory.and_then(|(_, folder)| measured(&files::index_in(folder).filter(may_open)?, bound)));
    all
}

/// These files and folders with what they import, less the rules that wait for a matching file.
fn loaded(agent: Agent, paths: impl IntoIterator<Item = PathBuf>, dirs: &Dirs) -> Vec<LoadedFile> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    let bound =
        if agent == Agent::ClaudeCode { Bound::Warns { bytes: MOST_CHARACTERS } } else { Bound::None };
    for path in paths.into_iter().filter(|path| path.exists()) {
        if agent == Agent::Codex {
            all.extend(measured(&path, bound));
        } else if let Ok(shelf) = Shelf::load(&Source::new(SourceKind::Markdown, path), &mut seen, dirs) {
            let files = shelf.files.iter().zip(purpose::of_files(&shelf, dirs));
            let at_once = files.filter(|(_, purpose)| purpose.scope.globs.is_empty());
            all.extend(
                at_once.map(|(file, _)| LoadedFile::of(file.path.clone(), &file.document.text, bound)),
            );
        }
    }
    all
}

fn measured(path: &Path, bound: Bound) -> Option<LoadedFile> {
    let text = encoding::decode(&files::bytes(path).ok()?);
    Some(LoadedFile::of(path.canonicalize().ok()?, &text, bound))
}

impl LoadedFile {
    fn of(path: PathBuf, text: &str, bound: Bound) -> Self {
        let in_tokens = |bytes: usize, cuts| {
            let (used, most) = (text.len().div_ceil(BYTES_PER_TOKEN), bytes.div_ceil(BYTES_PER_TOKEN));
            LoadLimit { used, most, unit: LoadUnit::Tokens, cuts }
        };
        let (limit, cut) = match bound {
            Bound::None => (None, None),
            Bound::Warns { bytes } => (Some(in_tokens(bytes, false)), None),
            Bound::Cuts { lines, bytes } => {
                let used = text.trim_end().lines().count();
                let in_lines = LoadLimit { used, most: lines, unit: LoadUnit::Lines, cuts: true };
                let nearer = [in_lines, in_tokens(bytes, true)].into_iter().max_by(LoadLimit::by_share);
                (nearer, index::overflow(text, lines, bytes))
            }
        };
        let (seen, lost) = text.split_at(cut.unwrap_or(text.len()));
        Self { path, tokens: seen.len().div_ceil(BYTES_PER_TOKEN), lost_lines: written_lines(lost), limit }
    }
}

impl LoadLimit {
    /// Orders limits by how full they are.
    pub fn by_share(&self, other: &Self) -> std::cmp::Ordering {
        let share = |limit: &Self| limit.used as f64 / limit.most as f64;
        share(self).total_cmp(&share(other))
    }
}

/// What is wrong with the length of an instruction file, with the note at which it is too long.
pub fn length_fault(file: &File, purpose: &Purpose, dirs: &Dirs) -> Option<(Piece, FaultKind)> {
    let (document, text) = (&file.document, &file.document.text);
    let from =
        |at: usize| document.pieces.iter().find(|piece| piece.outer.end > at).or(document.pieces.last());
    if let Some((cut, limit)) = cut_by_codex(file, dirs) {
        let (line, lost_lines) = (document.line_number(cut), written_lines(&text[cut..]));
        return Some((from(cut)?.clone(), FaultKind::CutOff { limit, line, lost_lines }));
    }
    let advised =
        if purpose.scope.agent == Some(Agent::Cursor) { ADVISED_CURSOR_LINES } else { ADVISED_LINES };
    let (lines, tokens) = (text.lines().count(), text.len().div_ceil(BYTES_PER_TOKEN));
    let is_always_loaded = file.is_rules
        && purpose.role == Role::Loaded
        && purpose.scope.folder.is_none()
        && purpose.scope.globs.is_empty();
    let is_far_past = lines > FAR_PAST * advised || text.chars().count() > MOST_CHARACTERS;
    (is_always_loaded && is_far_past)
        .then_some((from(0)?.clone(), FaultKind::Overlong { lines, tokens, advised }))
}

/// Where Codex stops, and its limit. A file below one that is itself cut off is left to that one's finding.
fn cut_by_codex(file: &File, dirs: &Dirs) -> Option<(usize, usize)> {
    let is_it = |path: PathBuf| path.canonicalize().is_ok_and(|real| real == file.path);
    let folder =
        file.found.parent().filter(|it| file.is_rules && is_it(instruction_file(Agent::Codex, it)))?;
    let top = checkout::root_of(folder).filter(|_| !file.home.owner.repositories.is_empty())?;
    // No conversation starts in a skill's folder.
    if folder.strip_prefix(top).is_ok_and(|below| below.iter().any(|part| part == "skills")) {
        return None;
    }
    let above = folder.ancestors().skip(1).take_while(|above| above.starts_with(top));
    let used: u64 =
        above.filter_map(|it| instruction_file(Agent::Codex, it).metadata().ok()).map(|it| it.len()).sum();
    let limit = codex_limit(top, dirs);
    let cut = index::overflow(&file.document.text, usize::MAX, limit.checked_sub(used as usize)?)?;
    // The part that it does load may tell it to read on.
    (!file.document.text[..cut].contains(&format!("{} KiB", limit >> 10))).then_some((cut, limit))
}

fn codex_limit(repository: &Path, dirs: &Dirs) -> usize {
    let set_in = |folder: PathBuf| {
        let settings: toml::Table =
            encoding::decode(&files::bytes(&folder.join("config.toml")).ok()?).parse().ok()?;
        usize::try_from(settings.get("project_doc_max_bytes")?.as_integer()?).ok().filter(|&bytes| bytes > 0)
    };
    set_in(repository.join(".codex"))
        .or_else(|| set_in(settings_folder(Agent::Codex, dirs)))
        .unwrap_or(CODEX_BYTES)
}

fn written_lines(text: &str) -> usize {
    text.lines().filter(|line| !line.trim().is_empty()).count()
}
