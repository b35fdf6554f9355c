//! Checks every project's notes against its repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use helix_bg_core::cache::Cache;
use helix_bg_core::note::Note;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::progress::{Progress, Report};
use helix_bg_text::marks::marks;
use helix_bg_text::words::is_compound;

use super::activity::{self, Activity};
use super::change::Stale;
use super::git::Git;
use super::head;
use super::inspect::Written;
use super::locate::{self, Chosen, Locator, Repository};
use super::reference::{self, Mention, Reference};
use super::respelled::Respelled;
use super::review;

/// How many notes must use a name before they can be said to lean on it.
pub const MANY_NOTES: usize = 5;

#[derive(Default)]
pub struct CodeFacts {
    pub repositories: Vec<Repository>,
    /// Projects whose repository could not be read in full. Their findings are not withdrawn.
    pub unchecked: Vec<Option<String>>,
    pub problems: Vec<Problem>,
    /// In the order of the notes.
    pub stale: Vec<Stale>,
    pub checked: Vec<Checked>,
}

/// A repository that was read.
pub struct Checked {
    pub name: String,
    /// The positions of the notes about it.
    pub notes: Vec<usize>,
    pub activity: Activity,
}

/// Finds each project's repository, looking under `user_home` for those not chosen, and checks the notes.
pub fn look_up(
    notes: &[Note],
    chosen: &Chosen,
    respelled: &Respelled,
    user_home: &Path,
    cache: &Cache,
    report: Report,
) -> CodeFacts {
    look_up_in_steps(notes, chosen, respelled, user_home, cache, report, &mut |_| {})
}

/// Like [`look_up`], and gives `so_far` what is known before it turns to each repository.
pub fn look_up_in_steps(
    notes: &[Note],
    chosen: &Chosen,
    respelled: &Respelled,
    user_home: &Path,
    cache: &Cache,
    report: Report,
    so_far: &mut dyn FnMut(&CodeFacts),
) -> CodeFacts {
    let mut projects: BTreeMap<Option<&String>, Vec<usize>> = BTreeMap::new();
    for (i, note) in notes.iter().enumerate().filter(|(_, note)| note.is_written()) {
        projects.entry(note.project.as_ref()).or_default().push(i);
    }
    let locator = Locator::new(chosen, user_home, cache);
    let mut facts = CodeFacts::default();
    let mut served: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    let mut homeless: Vec<&str> = Vec::new();
    for (project, positions) in projects {
        let own: Vec<&Note> = positions.iter().map(|&i| &notes[i]).collect();
        let repository = locator.repository(project, &own);
        for i in positions {
            let named = project.is_none().then(|| locate::named_by(&notes[i])).flatten();
            if let Some(path) = named.or_else(|| repository.path.clone()) {
                served.entry(path.canonicalize().unwrap_or(path)).or_default().push(i);
            }
        }
        if let (Some(project), None) = (project, &repository.path) {
            facts.unchecked.push(Some(project.clone()));
            let is_ambiguous = chosen.ambiguous.contains_key(project);
            if is_ambiguous || !repository.candidates.is_empty() && cite_code(&own) {
                let folders: Vec<_> =
                    repository.candidates.iter().map(|folder| folder.to_string_lossy()).collect();
                let message = format!(
                    "its code may be in {}. Choose its repository to have its notes checked",
                    folders.join(" or ")
                );
                facts.problems.push(Problem::new(ProblemKind::Repository, project, message));
            } else if cite_code(&own) {
                homeless.push(project);
            }
        }
        facts.repositories.push(repository);
    }
    if !homeless.is_empty() {
        let message = "no repository was found, so the code that these notes cite is not checked. \
            Choose one under Repositories in the settings, or pass --repo PROJECT=DIR";
        facts.problems.push(Problem::new(
            ProblemKind::Notice,
            helix_bg_core::phrase::shorten(&homeless.join(", "), 120),
            message,
        ));
    }

    for (folder, mut positions) in served {
        so_far(&facts);
        positions.sort_unstable();
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        report(Progress::Code { project: name.clone() });
        if let Err(error) = facts.check(&folder, name, notes, &positions, respelled, cache) {
            facts.problems.push(Problem::new(ProblemKind::Repository, folder.display(), error));
            facts
                .unchecked
                .extend(positions.iter().map(|&i| notes[i].project.clone()).collect::<BTreeSet<_>>());
        }
        facts.stale.sort_by_key(|stale| stale.note);
    }
    facts
}

impl CodeFacts {
    /// Keeps what could be learnt even when it fails.
    fn check(
        &mut self,
        folder: &Path,
        name: String,
        notes: &[Note],
        positions: &[usize],
        respelled: &Respelled,
        cache: &Cache,
    ) -> Result<()> {
        let git = Git::open(folder)?;
        let Some(tip) = head::settled_commit(&git)? else { return Ok(()) };
        let is_marked = |note: &Note| marks(&note.text).iter().any(|mark| mark.part.is_none());
        let own = positions.iter().map(|&i| (i, &notes[i])).filter(|(_, note)| !is_marked(note));
        let mentions = review::cited(git.root(), own);
        let activity = activity::activity(&git, &tip, &common_names(&mentions), cache);
        let written = |note: &Note, mention: &Mention| {
            let dated = note.last_written().map_or(Written::Unknown, Written::At);
            // Touching or syncing a file does not make it true.
            let undated = (note.is_dated_by_file && note.in_first_reading).then_some(Written::Unknown);
            [dated].into_iter().chain(respelled.times(note, mention)).chain(undated).collect()
        };
        let review = review::review(&git, Some(&tip), notes, mentions, written, cache)?;
        self.stale.extend(review.stale);
        self.problems.extend(review.problems);
        if let Some(cause) = review.shortfall {
            anyhow::bail!(cause);
        }
        self.checked.push(Checked { name, notes: positions.to_vec(), activity: activity? });
        Ok(())
    }
}

/// One note may quote anything. Two that cite code are about code.
fn cite_code(notes: &[&Note]) -> bool {
    let cites = |note: &&&Note| {
        reference::mentions(&note.text, &note.cites).iter().any(|mention| mention.reference.is_surely_code())
    };
    notes.iter().filter(cites).nth(1).is_some()
}

fn common_names(mentions: &[(usize, Mention)]) -> BTreeSet<&str> {
    let mut users: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (note, mention) in mentions {
        if let Reference::Symbol(symbol) = &mention.reference
            && is_compound(&symbol.name)
        {
            users.entry(&symbol.name).or_default().insert(*note);
        }
    }
    users.into_iter().filter(|(_, notes)| notes.len() >= MANY_NOTES).map(|(name, _)| name).collect()
}
