//! Checks one repository's instruction files against its code, with no model and no state.

mod file;
mod rule;
mod sarif;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use helix_bg_code::{self as code, Change, ChangeKind, Mention, Stale, Written, git};
use helix_bg_core::cache::Cache;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::fault::{Fault, FaultKind};
use helix_bg_core::note::{Note, Place};
use helix_bg_core::phrase::count;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::secrets;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_insight::mend;
use helix_bg_sources::markdown;
use serde::Serialize;

use self::file::{File, spelled};
pub use self::rule::Rule;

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
    /// `None` for a change that is only staged, and where no commit is to blame.
    pub commit: Option<String>,
    pub message: String,
    /// Of the stale words and of what follows them, from 1, in UTF-16 units.
    #[serde(skip)]
    pub columns: (usize, usize),
}

/// Checks the instruction files in `folder`, as they are on disk, against the checked-out commit and
/// what is staged. `index` stands in for the repository's own index.
pub fn run(folder: &Path, index: Option<PathBuf>, dirs: &Dirs) -> Result<Report> {
    let git = git::Git::open(folder).with_context(|| folder.display().to_string())?.with_index(index);
    let (root, cache) = (git.root().to_owned(), Cache::in_memory());
    let skipped = settings::skipped(&root)?;
    let source = Arc::new(Source::new(SourceKind::Instructions, folder));
    let reading = markdown::read(&source, &mut HashSet::new(), dirs, &cache)?;

    // An import from the user's home folder is not about this repository.
    let is_inside = |note: &Note| place(note).is_some_and(|(path, _)| path.starts_with(&root));
    let notes: Vec<Note> =
        reading.notes.into_iter().filter(|note| note.is_written() && is_inside(note)).collect();
    let faults: Vec<&Fault> = reading.faults.iter().filter(|fault| is_inside(&fault.lines)).collect();
    let paths = |note| place(note).map(|(path, _)| path);
    let read: BTreeSet<&Path> = notes.iter().filter_map(paths).collect();
    let all = faults.iter().filter_map(|fault| paths(&fault.lines)).chain(read.iter().copied());
    let files: BTreeMap<&Path, File> = all.map(|path| (path, File::read(path))).collect();
    let file_of = |note: &Note| place(note).and_then(|(path, line)| Some((files.get(path)?, line)));

    let written = |note: &Note, mention: &Mention| {
        file_of(note)
            .map_or(Written::Unknown, |(file, first)| file.written(file.line_of(note, first, mention), note))
    };
    let review = code::review_staged(&git, &notes, written).with_context(|| root.display().to_string())?;
    // A doubtful finding is fair in an inbox, but must not stop a commit.
    let sure = review.stale.chunk_by(|a, b| a.note == b.note).flat_map(|own| {
        let (in_text, beside): (Vec<&Stale>, Vec<&Stale>) =
            own.iter().filter(|it| !it.change.minor).partition(|it| it.mention.is_in_text());
        let ranges = Vec::from_iter(in_text.iter().map(|it| it.mention.range.clone()));
        let statements = mend::present_statements(&notes[own[0].note], &ranges);
        in_text
            .into_iter()
            .zip(statements)
            .filter_map(|(stale, present)| present.map(|_| stale))
            .chain(beside)
    });
    let stale = sure.filter_map(|stale| {
        let (note, mention) = (&notes[stale.note], &stale.mention);
        let (file, first) = file_of(note)?;
        let line = file.line_of(note, first, mention);
        Some(Finding {
            columns: file.columns(line, spelled(note, mention)),
            ..changed(&file.path, line, &stale.change)
        })
    });
    let mut findings: Vec<Finding> = stale.collect();
    for fault in faults.into_iter().filter_map(faulty) {
        let is_same = |other: &Finding| {
            (&other.path, other.line) == (&fault.path, fault.line) && fault.name.contains(&other.name)
        };
        let is_ignored =
            || fault.rule != Rule::CutOff && git.ignores(&fault.path.with_file_name(&fault.name));
        if !findings.iter().any(is_same) && !is_ignored() {
            findings.push(Finding { columns: files[&*fault.path].columns(fault.line, &fault.name), ..fault });
        }
    }
    findings
        .retain(|finding| !skipped.contains(&finding.rule) && !files[&*finding.path].is_exempt(finding.line));

    let relative = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
    findings.iter_mut().for_each(|finding| finding.path = relative(&finding.path));
    findings.sort();
    findings.dedup();
    let mut problems = [reading.problems, review.problems].concat();
    problems
        .extend(review.shortfall.map(|cause| Problem::new(ProblemKind::Repository, root.display(), cause)));
    Ok(Report { findings, problems, files: read.into_iter().map(relative).collect(), root })
}

fn place(note: &Note) -> Option<(&Path, u32)> {
    match &note.place {
        Place::File { path, line } => Some((path, *line)),
        Place::Log { .. } => None,
    }
}

fn changed(path: &Path, line: u32, change: &Change) -> Finding {
    let rule = match change.kind {
        ChangeKind::Removed => Rule::Removed,
        ChangeKind::Renamed => Rule::Renamed,
        ChangeKind::Moved => Rule::Moved,
        ChangeKind::Signature => Rule::Signature,
        ChangeKind::Version => Rule::Version,
        ChangeKind::Missing => Rule::Missing,
    };
    let cause = match change.commit() {
        Some(_) => format!(" (commit {})", change.short_commit()),
        None if change.is_staged() => " (staged)".to_owned(),
        None => String::new(),
    };
    Finding {
        path: path.to_owned(),
        line,
        rule,
        name: masked(&change.name),
        now: change.now.as_deref().map(masked),
        commit: change.commit().map(str::to_owned),
        message: masked(&format!("`{}` {}{cause}", change.name, change.predicate())),
        columns: (1, 1),
    }
}

fn faulty(fault: &Fault) -> Option<Finding> {
    let (path, first_line) = place(&fault.lines)?;
    let (rule, line, link, message) = match &fault.kind {
        FaultKind::BrokenImport(link) => {
            let hint = link.now.as_ref().map(|now| format!("; write `@{now}`")).unwrap_or_default();
            let message = format!("the imported file `{}` does not exist{hint}", link.written);
            (Rule::BrokenImport, first_line, Some(link), message)
        }
        FaultKind::DeadLink(link) => {
            (Rule::DeadLink, first_line, Some(link), format!("the link is dead: {link}"))
        }
        FaultKind::CutOff { limit, line, lost_lines } => {
            let lost = count(*lost_lines, "line");
            let message =
                format!("Codex stops reading here, after {} KiB, and never sees {lost}", limit / 1024);
            (Rule::CutOff, *line as u32, None, message)
        }
        _ => return None,
    };
    Some(Finding {
        path: path.to_owned(),
        line,
        rule,
        name: link.map(|link| masked(&link.written)).unwrap_or_default(),
        now: link.and_then(|link| link.now.as_deref().map(masked)),
        commit: None,
        message: masked(&message),
        columns: (1, 1),
    })
}

fn masked(text: &str) -> String {
    secrets::mask(text).into_owned()
}
