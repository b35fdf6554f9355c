//! Says what was not checked, and why.

use std::path::Path;

use helix_bg_code::{CodeFacts, Repository};
use helix_bg_core::config::{Config, JudgeKind};
use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::Kind;
use helix_bg_core::phrase::{counted, listed};
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::source::SourceKind;

use super::report::{Remedy, SourceRead, Unchecked};

const CODE: &str = "Code";

/// `None` if the project's notes were checked against its code, or are the common pool.
pub fn code(found: &Repository, facts: &CodeFacts, dirs: &Dirs) -> Option<Unchecked> {
    let why = match &found.path {
        Some(path) => {
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            let is_its = |it: &&Problem| it.kind == ProblemKind::Repository && Path::new(&it.source) == real;
            format!("{}: {}", dirs.abbreviate(path), facts.problems.iter().find(is_its)?.message)
        }
        None if found.project.is_none() => return None,
        None if found.candidates.is_empty() => "No repository was found for it.".to_owned(),
        None => {
            let folders: Vec<String> = found.candidates.iter().map(|it| dirs.abbreviate(it)).collect();
            format!("Its repository may be {}.", folders.join(" or "))
        }
    };
    Some(Unchecked::new(CODE, why, Remedy::Repository))
}

/// `None` unless the problem is that a file or folder was not read, or not in full.
pub fn file(problem: &Problem, dirs: &Dirs) -> Option<Unchecked> {
    let path = Path::new(&problem.source);
    (path.is_absolute() && problem.kind != ProblemKind::Repository).then(|| Unchecked {
        what: dirs.abbreviate(path),
        why: problem.message.clone(),
        remedy: None,
    })
}

/// The folders that the user has added, and whose notes have no project and so no repository.
pub fn plain_folders(pool: &[SourceRead], config: &Config, dirs: &Dirs) -> Option<Unchecked> {
    let added = crate::library::resolved(dirs, &config.sources.markdown);
    let plain = pool.iter().filter(|read| read.kind == SourceKind::Markdown && added.contains(&read.path));
    let plain: Vec<String> = plain.map(|read| dirs.abbreviate(&read.path)).collect();
    let why = format!("{} {} no repository.", listed(&plain), if plain.len() == 1 { "has" } else { "have" });
    (!plain.is_empty()).then(|| Unchecked::new(CODE, why, Remedy::Repository))
}

/// What the settings keep from being checked in one project.
pub fn by_settings(project: Option<&str>, config: &Config) -> Vec<Unchecked> {
    let muted: Vec<Kind> = config.project(project).flat_map(|own| own.muted.clone()).collect();
    let private = project.filter(|name| config.is_private(name)).map(|_| {
        let why = "It is private, so it is compared with no other project and shown to no judge.";
        Unchecked { what: "Other projects".into(), why: why.into(), remedy: None }
    });
    private.into_iter().chain(kinds(&muted, "Muted here.")).collect()
}

/// What is checked in no project. `problems` are the last pass's, and `questions` wait for a judge.
pub fn everywhere(config: &Config, problems: &[Problem], questions: usize) -> Vec<Unchecked> {
    let mut all = Vec::new();
    let of_models = |kind| problems.iter().filter(move |it| it.kind == kind && it.source != "judge");
    if of_models(ProblemKind::Model).next().is_some() {
        let why = "A model is missing or failed, so notes may have been compared by their words alone.";
        all.push(Unchecked::new("Meaning", why, Remedy::Models));
    }
    for skipped in of_models(ProblemKind::Notice).filter(|it| it.source == "embedding model") {
        all.push(Unchecked { what: "Meaning".into(), why: skipped.message.clone(), remedy: None });
    }
    if questions > 0 {
        let why = match config.judge.kind {
            JudgeKind::None => "No judge is set to read whether one note overrules or repeats another.",
            JudgeKind::Mcp => "Your agent answers when you ask it to review your memory.",
            _ => "The judge has yet to answer.",
        };
        all.push(Unchecked::new(&counted(questions, "question"), why, Remedy::Judge));
    }
    if !config.conversations.enabled {
        let why = "They are not read until you agree, so a rule that you keep repeating goes unnoticed.";
        all.push(Unchecked::new("Conversations", why, Remedy::Sources));
    }
    all.extend(kinds(&config.findings.disabled, "Switched off."));
    all
}

fn kinds(kinds: &[Kind], why: &str) -> Option<Unchecked> {
    let labels: Vec<&str> = kinds.iter().map(|kind| kind.label()).collect();
    (!kinds.is_empty()).then(|| Unchecked::new(&labels.join(", "), why, Remedy::Findings))
}

impl Unchecked {
    fn new(what: &str, why: impl Into<String>, remedy: Remedy) -> Self {
        Self { what: what.to_owned(), why: why.into(), remedy: Some(remedy) }
    }
}
