//! Claude Code files a project's memory under the path of its folder, so a rename or a move leaves it behind.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use helix_bg_code::cited_paths;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::encoding::{self, Encoding, Splice};
use helix_bg_core::fault::{Fault, FaultKind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, slug};
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::purpose::Agent;
use helix_bg_core::source::{Source, files};

use super::front_matter::FrontMatter;
use super::index;
use super::patch::Patch;
use super::shelf::{self, Shelf};
use super::structure;
use super::writer::Plan;
use crate::discovery::{self, Survey};

/// Enough cited files to tell one repository from another.
const MOST_CITED: usize = 12;
/// Any two repositories may share a `src/main.rs`.
const FEWEST_CITED_FOR_ANY_NAME: usize = 3;

/// A fault if the project's new folder can be told, and else a notice. `notes` are those of `source`.
pub fn find(source: &Source, notes: &[Note], dirs: &Dirs) -> Option<Result<Fault, Problem>> {
    let survey = discovery::latest(dirs);
    let (was_in, first) = survey.stranded.get(&source.path).zip(notes.first())?;
    let name = first.project.as_deref()?;
    let placed =
        successor(&survey, was_in, name, notes).and_then(|now| Some((memory_of(now, &survey, dirs)?, now)));
    let Some((memory, now)) = placed else {
        let message = format!(
            "no agent loads its {}, as the folder of {name} is no longer in {}. If that has moved, move these \
             files to its new memory folder; if it is gone, delete them or leave the project out",
            count(notes.len(), "note"),
            dirs.abbreviate(was_in),
        );
        return Some(Err(Problem::new(ProblemKind::Notice, source.path.display(), message)));
    };
    let kind = FaultKind::Stranded { project: dirs.abbreviate(now), memory, notes: notes.len() };
    Some(Ok(Fault { lines: Note { id: format!("line-{}", first.version), ..first.clone() }, kind }))
}

/// The less a folder's name says, the more of the files that the notes cite must be in it.
fn successor<'a>(survey: &'a Survey, was_in: &Path, name: &str, notes: &[Note]) -> Option<&'a PathBuf> {
    let paths = notes.iter().flat_map(cited_paths);
    let paths = paths.filter(|path| path.contains('/') && !path.starts_with(['/', '~', '.']));
    let cited: Vec<String> = BTreeSet::from_iter(paths).into_iter().take(MOST_CITED).collect();
    let score = |folder: &'a PathBuf| {
        let own = slug(&folder.file_name()?.to_string_lossy());
        let has = |whole: &str, part: &str| format!("-{whole}-").contains(&format!("-{part}-"));
        let fewest = match folder.parent() == Some(was_in) {
            _ if own == name => 0,
            _ if has(&own, name) || has(name, &own) => 1,
            true => FEWEST_CITED_FOR_ANY_NAME,
            false => return None,
        };
        let found = cited.iter().filter(|path| folder.join(path).exists()).count();
        (found >= fewest && 2 * found >= cited.len()).then_some(((found, std::cmp::Reverse(fewest)), folder))
    };
    let mut ranked: Vec<_> = survey.projects.keys().chain(&survey.without_notes).filter_map(score).collect();
    ranked.sort();
    let (best, folder) = ranked.pop()?;
    ranked.last().is_none_or(|(next, _)| *next < best).then_some(folder)
}

/// `None` if the folder's name would end in a hash, which only Claude Code can work out.
fn memory_of(folder: &Path, survey: &Survey, dirs: &Dirs) -> Option<PathBuf> {
    let memories = survey.projects.get(folder).into_iter().flat_map(|project| &project.memories);
    let mut known =
        memories.filter(|(agent, _)| *agent == Agent::ClaudeCode).map(|(_, memory)| memory.clone());
    known.next_back().or_else(|| {
        let name = Some(discovery::slug::of(folder)).filter(|name| name.len() <= discovery::slug::LONGEST)?;
        let all = discovery::settings_folder(Agent::ClaudeCode, dirs).join("projects").canonicalize().ok()?;
        Some(all.join(name).join("memory"))
    })
}

/// Moves every file of a memory folder into another, and joins their indexes. Nothing there is replaced.
pub fn carry(source: &Source, shelf: &Shelf, to: &Path) -> Result<Plan> {
    let read = |path: &Path| files::bytes(path).with_context(|| path.display().to_string());
    ensure!(
        shelf.unread.is_empty(),
        "{}: some of it cannot be read, so nothing was moved",
        source.path.display()
    );
    let (mut patches, mut warnings) = (Vec::new(), Vec::new());
    for file in &shelf.files {
        let name = file.path.strip_prefix(&source.path).ok().filter(|_| !file.is_pinned);
        let name =
            name.with_context(|| format!("{}: a link names it, so nothing was moved", file.path.display()))?;
        let (path, bytes) = (to.join(name), read(&file.path)?);
        let before = Some((&*file.path, &*bytes));
        if path.symlink_metadata().is_err() {
            patches.extend(Patch::between(before, Some((&path, &bytes))));
            continue;
        }
        let path = path.canonicalize()?;
        let there = read(&path)?;
        if there != bytes {
            file.ensure_editable()?;
            let joined = joined(&path, &there, &file.document.text, file.is_memory_index())?;
            if !file.is_memory_index() {
                warnings
                    .push(format!("{} is there already, so the older text is put after it.", path.display()));
            } else if index::lost_lines(&encoding::decode(&joined)) > 0 {
                warnings.push(format!("{} will be longer than the agent loads.", path.display()));
            }
            patches.extend(Patch::between(Some((&path, &there)), Some((&path, &joined))));
        }
        patches.extend(Patch::between(before, None));
    }
    Ok(Plan::of(patches, warnings))
}

/// `more` after `bytes`, without its front matter. An index gains only the lines that it lacks.
fn joined(path: &Path, bytes: &[u8], more: &str, is_index: bool) -> Result<Vec<u8>> {
    let encoding::Decoded { text, guess } = encoding::read(bytes);
    shelf::ensure_editable(path, &text, guess)?;
    let own: BTreeSet<&str> = text.lines().filter(|line| is_index && !line.trim().is_empty()).collect();
    let lines: Vec<&str> =
        more[FrontMatter::parse(more).end..].lines().filter(|line| !own.contains(line)).collect();
    let joins_a_list =
        is_index && lines.iter().find(|it| !it.is_empty()).is_none_or(|it| index::after_bullet(it).is_some());
    let gap = "\n".repeat(usize::from(!text.ends_with('\n')) + usize::from(!joins_a_list));
    let added = format!("{gap}{}\n", lines.join("\n").trim_matches('\n'));
    let splices = [Splice::new(text.len()..text.len(), added)];
    structure::check(&text, &splices, &[]).with_context(|| path.display().to_string())?;
    Ok(Encoding::of(bytes).splice(bytes, &splices))
}
