//! Checks one repository's instruction files against its code, with no model and no state.

mod sarif;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use helix_bg_code::inspect::{self, Question, Written};
use helix_bg_code::reference::{self, Mention};
use helix_bg_code::{Change, ChangeKind, git};
use helix_bg_core::cache::Cache;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::fault::{Fault, FaultKind};
use helix_bg_core::note::{Note, Place};
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_core::{encoding, secrets};
use helix_bg_sources::markdown;
use jiff::Timestamp;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Report {
    /// The top of the repository.
    pub root: PathBuf,
    /// In order of file and line.
    pub findings: Vec<Finding>,
    pub problems: Vec<Problem>,
    /// The instruction files that were read, from `root`.
    pub files: Vec<PathBuf>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    /// From the top of the repository.
    pub path: PathBuf,
    pub line: u32,
    pub rule: Rule,
    /// What the line cites.
    pub name: String,
    pub now: Option<String>,
    /// `None` for a change that is only staged, and for an import.
    pub commit: Option<String>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    Removed,
    Renamed,
    Moved,
    Signature,
    BrokenImport,
    Version,
    Missing,
}

/// Checks the instruction files in `folder`, as they are on disk, against the checked-out commit and
/// what is staged. `index` stands in for the repository's own index.
pub fn run(folder: &Path, index: Option<PathBuf>, dirs: &Dirs) -> Result<Report> {
    let git = git::Git::open(folder).with_context(|| folder.display().to_string())?.with_index(index);
    let (root, cache) = (git.root().to_owned(), Cache::in_memory());
    let source = Arc::new(Source::new(SourceKind::Instructions, folder));
    let reading = markdown::read(&source, &mut HashSet::new(), dirs, &cache)?;

    let mut files: BTreeMap<&Path, File> = BTreeMap::new();
    let (mut places, mut questions) = (Vec::new(), Vec::new());
    for note in reading.notes.iter().filter(|note| note.is_written()) {
        // An import from the user's home folder is not about this repository.
        let Some((path, first_line)) = place(note).filter(|(path, _)| path.starts_with(&root)) else {
            continue;
        };
        let file = files.entry(path).or_insert_with(|| File::read(path));
        for mention in reference::mentions(&note.text, &note.cites) {
            let line = file.line_of(note, first_line, &mention);
            questions.push(Question { reference: mention.reference, written: file.written(line, note) });
            places.push((note, path, line));
        }
    }
    let answers =
        inspect::answer_staged(&git, &questions, &cache).with_context(|| root.display().to_string())?;

    let relative = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
    let mut findings: Vec<Finding> = (places.into_iter().zip(answers.changes))
        .filter_map(|((note, path, line), change)| {
            // A doubtful finding is fair in an inbox, but must not stop a commit.
            let change = change.filter(|change| !change.minor && !change.is_known_to(&note.text))?;
            Some(changed(relative(path), line, &change))
        })
        .collect();
    let imports =
        reading.faults.iter().filter_map(broken_import).filter(|found| found.path.starts_with(&root));
    findings.extend(imports.map(|found| Finding { path: relative(&found.path), ..found }));
    findings.sort();
    findings.dedup();
    let mut problems = reading.problems.clone();
    problems
        .extend(answers.shortfall.map(|cause| Problem::new(ProblemKind::Repository, root.display(), cause)));
    Ok(Report { findings, problems, files: files.into_keys().map(relative).collect(), root })
}

/// An instruction file with the commit of each line: one line of a section may be years older than the next.
struct File {
    lines: Vec<String>,
    commits: Option<Vec<Option<(String, Timestamp)>>>,
}

impl File {
    fn read(path: &Path) -> Self {
        let text = encoding::decode(&std::fs::read(path).unwrap_or_default());
        let commits = git::line_commits(path, &text).filter(|lines| lines.iter().any(Option::is_some));
        Self { commits, lines: text.lines().map(str::to_owned).collect() }
    }

    /// A note's text lacks its metadata lines, so the count of lines is only where the search starts.
    fn line_of(&self, note: &Note, first_line: u32, mention: &Mention) -> u32 {
        let text = mention.cite.map_or(&note.text, |i| &note.cites[i]);
        let counted = first_line as usize + text[..mention.range.start].matches('\n').count();
        let start = counted.saturating_sub(1 + mention.cite.map_or(0, |_| note.cites.len()));
        let found =
            self.lines.iter().skip(start).position(|line| line.contains(&text[mention.range.clone()]));
        found.map_or(counted, |further| start + further + 1) as u32
    }

    fn written(&self, line: u32, note: &Note) -> Written {
        match self.commits.as_ref().map(|commits| commits.get((line as usize).saturating_sub(1))) {
            Some(Some(Some((commit, _)))) => Written::In(commit.clone()),
            Some(_) => Written::At(Timestamp::MAX),
            None => note.last_written().map_or(Written::Unknown, Written::At),
        }
    }
}

fn place(note: &Note) -> Option<(&Path, u32)> {
    match &note.place {
        Place::File { path, line } => Some((path, *line)),
        Place::Log { .. } => None,
    }
}

fn changed(path: PathBuf, line: u32, change: &Change) -> Finding {
    let rule = match change.kind {
        ChangeKind::Removed => Rule::Removed,
        ChangeKind::Renamed => Rule::Renamed,
        ChangeKind::Moved => Rule::Moved,
        ChangeKind::Signature => Rule::Signature,
        ChangeKind::Version => Rule::Version,
        ChangeKind::Missing => Rule::Missing,
    };
    let commit = Some(change.hunk.commit.clone()).filter(|id| !id.is_empty());
    let cause =
        if commit.is_some() { format!("commit {}", change.short_commit()) } else { "staged".to_owned() };
    let message = masked(&format!("`{}` {} ({cause})", change.name, change.predicate()));
    Finding {
        path,
        line,
        rule,
        name: masked(&change.name),
        now: change.now.as_deref().map(masked),
        commit,
        message,
    }
}

fn broken_import(fault: &Fault) -> Option<Finding> {
    let (FaultKind::BrokenImport(link), Some((path, line))) = (&fault.kind, place(&fault.lines)) else {
        return None;
    };
    let (name, now) = (masked(&link.written), link.now.clone());
    let hint = now.as_ref().map(|now| format!("; write `@{now}`")).unwrap_or_default();
    let message = format!("the imported file `{name}` does not exist{hint}");
    Some(Finding { path: path.to_owned(), line, rule: Rule::BrokenImport, name, now, commit: None, message })
}

fn masked(text: &str) -> String {
    secrets::mask(text).into_owned()
}
