//! Builds the two tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use helix_bg_code::{CodeFacts, Repository};
use helix_bg_core::finding::{Evidence, Finding, Status};
use helix_bg_core::hash;
use helix_bg_core::note::{Note, Origin, Place};
use helix_bg_core::secrets::Masked;
use jiff::Timestamp;

use super::*;
use crate::library::Library;
use crate::masking::Secrets;
use crate::recall::freshness::Doubt;
use crate::recall::quote::{inline, quoted};
use crate::recall::statement::is_bare;

/// A hook searches the notes that it serves, so their length bounds its time.
const LONGEST_TEXT_BYTES: usize = 16 << 10;
/// More than a brief has room for.
const CAUSES_KEPT: usize = 10;
const TOPICS_KEPT: usize = 3;

/// Each project's repository, with symlinks resolved.
type Roots = BTreeMap<Option<String>, PathBuf>;

/// Writes what the hooks read. It runs at the end of each pass over the configured sources.
pub fn prepare(library: &Library, code: &CodeFacts, findings: &[Finding], dirs: &Dirs) -> Result<()> {
    let notes = servable(library.notes.iter().chain(&library.insights));
    let old = Notes::open(&notes_path(dirs)).and_then(|table| Some((table.head()?, table)));
    let mut roots = roots(&code.repositories);
    // A pass that did not look at the code leaves the repositories as they were known.
    if let Some((head, _)) = old.as_ref().filter(|_| code.repositories.is_empty()) {
        roots.extend(head.projects.iter().filter_map(|p| Some((p.name.clone(), p.root.clone()?))));
    }
    let fingerprint = fingerprint(&notes, &roots);
    let (table, is_new) = match old.filter(|(head, _)| head.fingerprint == fingerprint) {
        Some((_, table)) => (table, false),
        None => (notes_table(&notes, &roots, fingerprint, library.secrets(), dirs)?, true),
    };
    // Warnings go first, so that no new note is ever there without its own.
    doubts_table(&table, findings, approvals(findings))?.save(&doubts_path(dirs))?;
    if is_new { table.save(&notes_path(dirs)) } else { Ok(()) }
}

/// Brings the hooks' warnings up to date after a decision. `findings` are those of every status.
pub fn refresh(findings: &[Finding], dirs: &Dirs) -> Result<()> {
    let Some(prepared) = Prepared::open(dirs) else { return Ok(()) };
    let known = prepared.doubts.head().map(|head| head.known).unwrap_or_default();
    doubts_table(&prepared.notes, findings, known)?.save(&doubts_path(dirs))
}

impl Prepared {
    /// The same tables in memory, for a caller that has read the notes itself.
    pub fn build(
        notes: &[Note],
        repositories: &[Repository],
        findings: &[Finding],
        dirs: &Dirs,
    ) -> Result<Self> {
        let secrets = Secrets::of(notes.iter());
        let notes =
            notes_table(&servable(notes.iter()), &roots(repositories), String::new(), &secrets, dirs)?;
        let doubts = doubts_table(&notes, findings, approvals(findings))?;
        Ok(Self { projects: notes.head().map(|head| head.projects).unwrap_or_default(), notes, doubts })
    }
}

/// Newest first. Machine-made notes are left out: they record errors and timings, not what to do about them.
fn servable<'a>(all: impl Iterator<Item = &'a Note>) -> Vec<&'a Note> {
    let mut notes: Vec<&Note> =
        all.filter(|note| note.origin != Origin::Machine && !is_bare(&note.text)).collect();
    notes.sort_by_key(|note| Reverse(note.last_written()));
    notes
}

fn roots(repositories: &[Repository]) -> Roots {
    let root = |repository: &Repository| {
        let path = repository.path.clone()?;
        Some((repository.project.clone(), path.canonicalize().unwrap_or(path)))
    };
    repositories.iter().filter_map(root).collect()
}

fn fingerprint(notes: &[&Note], roots: &Roots) -> String {
    let note = |note: &&Note| {
        format!(
            "{:?}",
            (
                &note.id,
                &note.version,
                &note.topic,
                &note.project,
                (note.created, note.modified),
                &note.place,
                &note.tags,
                note.role,
                &note.headings
            )
        )
    };
    hash::hex(notes.iter().map(note).chain([format!("{roots:?} {}", env!("CARGO_PKG_VERSION"))]))
}

fn notes_table(
    notes: &[&Note],
    roots: &Roots,
    fingerprint: String,
    secrets: &Secrets,
    dirs: &Dirs,
) -> Result<Notes> {
    let mut by_project: BTreeMap<&Option<String>, Vec<(u32, &Note)>> = BTreeMap::new();
    for (row, note) in (0..).zip(notes) {
        by_project.entry(&note.project).or_default().push((row, note));
    }
    let projects = by_project.into_iter().map(|(name, notes)| project(name, &notes, roots)).collect();
    let row = |note: &&Note| {
        let mut card = Card::new(note, dirs);
        [&mut card.text].into_iter().chain(&mut card.heading).for_each(|text| secrets.hide(text));
        card.text.truncate(card.text.floor_char_boundary(LONGEST_TEXT_BYTES));
        let mut keys = vec![Key::new(ID, &card.id)];
        keys.extend(paths::named_in(&card).map(paths::key));
        keys.extend(matching::words(&card.text).map(|word| Key::new(WORD, word)));
        (card, keys)
    };
    Table::build(&Catalogue { fingerprint, projects }, notes.iter().map(row))
}

fn project(name: &Option<String>, notes: &[(u32, &Note)], roots: &Roots) -> Project {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    notes.iter().for_each(|(_, note)| *sizes.entry(&note.topic).or_default() += 1);
    let mut topics: Vec<(&str, usize)> = sizes.into_iter().collect();
    topics.sort_by_key(|&(_, size)| Reverse(size));
    let recent = |&(row, note): &(u32, &Note)| {
        let is_in_helix = matches!(note.place, Place::Log { .. });
        Some(Recent { written: note.last_written()?.as_second(), row, is_in_helix })
    };
    Project {
        name: name.clone(),
        root: roots.get(name).cloned(),
        notes: notes.len(),
        topics: topics.iter().take(TOPICS_KEPT).map(|(topic, _)| Masked::new(topic).into()).collect(),
        recent: notes.iter().filter_map(recent).take(brief::RECENT_KEPT).collect(),
    }
}

fn doubts_table(notes: &Notes, findings: &[Finding], known: Approvals) -> Result<Table<Verdicts, Doubted>> {
    let mut doubted: BTreeMap<NoteId, Doubted> = BTreeMap::new();
    for (note, warnings) in freshness::warnings(findings, |id| card(notes, id)) {
        doubted.insert(note.clone(), Doubted { note, warnings, files: Vec::new(), is_withheld: false });
    }
    let just_approved =
        findings.iter().filter(|f| approval(f).is_some_and(|approval| !known.contains(&approval)));
    for note in just_approved.flat_map(|finding| &finding.notes) {
        let withheld =
            Doubted { note: note.id.clone(), warnings: Vec::new(), files: Vec::new(), is_withheld: true };
        doubted.insert(note.id.clone(), withheld);
    }

    let mut standings: BTreeMap<Option<String>, Standing> = BTreeMap::new();
    let mut counted = BTreeSet::new();
    let mut ordered: Vec<&Finding> = findings.iter().collect();
    ordered.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    for finding in ordered {
        standings.entry(finding.project.clone()).or_default().pending +=
            usize::from(finding.status == Status::Pending);
        let mut by_project: BTreeMap<Option<String>, Vec<(Card, Warning)>> = BTreeMap::new();
        for row in &finding.notes {
            let Some(row) = doubted.get_mut(&row.id) else { continue };
            let is_its = |w: &&Warning| w.finding.as_ref() == Some(&finding.id) && w.is_certain();
            let Some(warning) = row.warnings.iter().find(is_its) else { continue };
            let Some(card) = card(notes, &row.note) else { continue };
            row.files.extend(card.file.iter().cloned().chain(changed_files(finding)));
            by_project.entry(card.project.clone()).or_default().push((card, warning.clone()));
        }
        for (project, cards) in by_project {
            let standing = standings.entry(project).or_default();
            standing.untrusted += cards.iter().filter(|(card, _)| counted.insert(card.id.clone())).count();
            if standing.causes.len() < CAUSES_KEPT {
                standing.causes.push(cause(finding, &cards));
            }
        }
    }
    let projects =
        standings.into_iter().map(|(project, standing)| Standing { project, ..standing }).collect();
    let row = |row: Doubted| {
        let files = row.files.iter().filter_map(|file| file.to_str()).map(paths::key);
        let keys: Vec<Key> = files.chain([Key::new(ID, &row.note)]).collect();
        (row, keys)
    };
    Table::build(&Verdicts { known, projects }, doubted.into_values().map(row))
}

fn approvals(findings: &[Finding]) -> Approvals {
    findings.iter().filter_map(approval).collect()
}

fn approval(finding: &Finding) -> Option<(String, Option<i64>)> {
    let is_approved = finding.status == Status::Approved && freshness::bears_on_trust(finding);
    is_approved.then(|| (finding.id.clone(), finding.decided.map(Timestamp::as_second)))
}

fn changed_files(finding: &Finding) -> impl Iterator<Item = PathBuf> {
    let hunks = if let Evidence::Code { hunks } = &finding.evidence { &hunks[..] } else { &[] };
    hunks.iter().map(|hunk| PathBuf::from(&hunk.path))
}

/// One line of a brief, for the notes that one finding warns of. There is at least one.
fn cause(finding: &Finding, cards: &[(Card, Warning)]) -> Cause {
    let (card, warning) = &cards[0];
    let place = card.file.as_ref().and_then(|file| file.file_name()?.to_str()).unwrap_or(&card.topic);
    let number = warning.line.map(|line| format!(":{line}")).unwrap_or_default();
    let named = format!("[{}] in {}{number}", card.id, inline(&Masked::new(place), 40));
    let claim = freshness::claim(finding, card).filter(|_| warning.reason == Doubt::Superseded);
    let line = match (claim, cards.len() - 1) {
        (Some(claim), _) => format!("{named} says {}, but {}", quoted(claim, 90), warning.message),
        (None, 0) => format!("{named}: {}", warning.message),
        (None, more) => format!("{named} and {more} more: {}", warning.message),
    };
    let quotes = claim.is_some() && warning.statement.is_none();
    let notes = cards.iter().map(|(card, _)| card.id.clone()).collect();
    Cause { raised: finding.raised.as_second(), line, notes, quotes }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::recall::samples::{library, renamed};

    #[test]
    fn warnings_follow_decisions_between_passes() {
        let world = "kiln/db  2026-03-01  Call open_db once, in src/db.rs.";
        let root = tempfile::tempdir().unwrap();
        let dirs = Dirs::under(root.path());
        let warnings = || {
            let (prepared, file) = (Prepared::open(&dirs).unwrap(), Path::new("/code/kiln/src/db.rs"));
            let notes = prepared.about_file(file, &prepared.scope("/code/kiln".as_ref()), |_| true);
            notes.iter().map(|note| note.warnings.len()).collect::<Vec<_>>()
        };
        let decide = |status| refresh(&[Finding { status, ..renamed(world) }], &dirs).unwrap();
        prepare(&library(world), &CodeFacts::default(), &[renamed(world)], &dirs).unwrap();
        assert_eq!(warnings(), [1]);
        decide(Status::Dismissed);
        assert_eq!(warnings(), [0]);
        decide(Status::Approved);
        assert!(warnings().is_empty());
        decide(Status::Pending);
        assert_eq!(warnings(), [1]);
    }
}
