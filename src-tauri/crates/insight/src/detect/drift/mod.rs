//! Finds one thing that a project's notes call by several names.
//!
//! Vectors do not see a rename, as the old and the new word are unrelated in English. The words around
//! them do. [`spread`] finds a name that replaces another across many notes, and [`handful`] finds names
//! that a few working sessions each made up.

mod candidate;
mod handful;
mod history;
mod name;
mod rewrite;
mod spread;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind, Term, TermUse};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets;
use jiff::Timestamp;
use serde::Serialize;

use self::history::History;
use self::name::{Name, Use};
use super::caps::Cap;
use super::sessions::sessions;
use crate::corpus::Corpus;
use crate::file::is_procedure;

/// With the glossary, one rewrite for each name fills the four actions of a finding.
const MAX_NAMES: usize = 3;
/// A project seldom has more renames than this under way.
const MAX_FINDINGS: usize = 5;
/// How many notes of a project are searched for names. It bounds memory; every note is still rewritten.
const MAX_HISTORY: usize = 5000;
/// How many uses of a name its timeline shows.
const MAX_QUOTES: usize = 40;

/// Names that seem to mean one thing.
struct Drift {
    /// The two that the claim rests on come first.
    names: Vec<Name>,
    scale: Scale,
}

#[derive(Serialize)]
struct Detail<'a> {
    terms: &'a [&'a str],
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Handful,
    /// The second name is replacing the others.
    Spread,
}

impl Scale {
    fn precision(self) -> f32 {
        match self {
            // Public memories have too few brief notes to measure it on.
            Self::Handful => 0.4,
            // Right four times of four in commit messages, and wrong the one time that a memory raised it.
            Self::Spread => 0.6,
        }
    }
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let sessions = Sessions::of(corpus);
    let mut projects: BTreeMap<Option<&str>, Vec<usize>> = BTreeMap::new();
    // Each command and subagent has the words of its own job.
    for (at, note) in corpus.written().filter(|(_, note)| !is_procedure(note)) {
        projects.entry(note.project.as_deref()).or_default().push(at);
    }
    projects.values_mut().for_each(|notes| notes.sort_by_key(|&at| corpus.notes[at].created));
    // A record shows that a name has changed, and keeps the name of its day.
    let draft = |drift: &Drift, project| {
        let notes = projects[&project].iter().map(|&at| &corpus.notes[at]);
        draft(drift, project, &notes.filter(|note| note.role != Role::Record).collect::<Vec<_>>(), &sessions)
    };
    let (mut drafts, mut suspects) = (Vec::new(), Vec::new());
    for (&project, notes) in &projects {
        let dated = &notes[notes.partition_point(|&at| corpus.notes[at].created.is_none())..];
        if dated.len() < 2 * handful::MIN_NOTES {
            continue;
        }
        let latest = &dated[dated.len().saturating_sub(MAX_HISTORY)..];
        let newest = History::read(corpus, latest.iter().copied());
        let renames = match dated.len().div_ceil(MAX_HISTORY) {
            1 => spread::find(&newest),
            step => spread::find(&History::read(corpus, dated.iter().copied().step_by(step))),
        };
        let known = |name: &Name| renames.iter().flat_map(|drift| &drift.names).any(|n| n.shares_word(name));
        // Longer notes and the parts of documents have so many phrases in common that a handful of them proves nothing.
        let entries: Vec<usize> =
            latest.iter().copied().filter(|&at| corpus.is_entry(at) && corpus.is_brief(at)).collect();
        let apart = (entries.len() < latest.len()).then(|| History::read(corpus, entries.iter().copied()));
        let found = handful::suspects(apart.as_ref().unwrap_or(&newest), &sessions).into_iter();
        suspects.extend(found.filter(|pair| !pair.names().any(known)).map(|pair| (project, pair)));
        drafts.extend(renames.iter().filter_map(|drift| draft(drift, project)));
    }
    for (project, drift) in handful::confirm(suspects, corpus) {
        drafts.extend(draft(&drift, project));
    }
    drafts
}

pub fn cap(draft: &Draft, _: usize) -> Option<Cap> {
    (draft.kind == Kind::Drift).then(|| Cap::of(MAX_FINDINGS))
}

/// When each working session began.
struct Sessions(Vec<Timestamp>);

impl Sessions {
    fn of(corpus: &Corpus) -> Self {
        let mut times: Vec<Timestamp> = corpus.written().filter_map(|(_, note)| note.created).collect();
        times.sort_unstable();
        Self(sessions(&times, |&time| time, None).map(|session| session[0]).collect())
    }

    fn number(&self, note: &Note) -> usize {
        self.0.partition_point(|&start| Some(start) <= note.created)
    }
}

/// A name, and the notes that use it, oldest first.
struct Usage<'a> {
    name: &'a Name,
    notes: Vec<(&'a Note, Vec<Use>)>,
}

impl<'a> Usage<'a> {
    fn of(name: &'a Name, notes: &[&'a Note]) -> Self {
        let uses =
            notes.iter().map(|&note| (note, name.uses(&note.text))).filter(|(_, uses)| !uses.is_empty());
        // A quote or an edit must not carry a secret, which has a finding of its own.
        Self { name, notes: uses.filter(|(note, _)| secrets::find(&note.text).is_empty()).collect() }
    }

    fn cites(&self, note: &Note) -> bool {
        let first = self.notes.partition_point(|(other, _)| other.created < note.created);
        let same_time = self.notes[first..].iter().take_while(|(other, _)| other.created == note.created);
        same_time.into_iter().any(|(other, _)| other.id == note.id)
    }

    fn timeline(&self) -> Term {
        let shown = self.notes.iter().step_by(self.notes.len().div_ceil(MAX_QUOTES).max(1));
        let quote = |(note, uses): &(&Note, Vec<Use>)| TermUse {
            note: note.id.clone(),
            when: note.created,
            quote: uses[0].quote(&note.text),
        };
        Term { term: self.name.label.clone(), uses: shown.map(quote).collect() }
    }
}

/// `notes` are all those of the project, oldest first.
fn draft(drift: &Drift, project: Option<&str>, notes: &[&Note], sessions: &Sessions) -> Option<Draft> {
    let mut usages: Vec<Usage> = drift.names.iter().map(|name| Usage::of(name, notes)).collect();
    // A note with two of the names explains or contrasts them, and would read "the worker, once the worker".
    let mixed = |note: &Note| usages.iter().filter(|usage| usage.cites(note)).count() > 1;
    let mixed: Vec<&Note> = notes.iter().copied().filter(|note| mixed(note)).collect();
    let mixed_ids: rustc_hash::FxHashSet<&str> = mixed.iter().map(|note| note.id.as_str()).collect();
    for usage in &mut usages {
        usage.notes.retain(|(note, _)| !mixed_ids.contains(note.id.as_str()));
    }
    // What a rewrite leaves behind is code, so a name that lives on only there has been mended.
    let in_prose =
        |usage: &Usage| usage.notes.iter().filter(|(_, uses)| uses.iter().any(|u| u.prose)).count();
    let in_use = |usage: &Usage| if usage.name.is_identifier() { usage.notes.len() } else { in_prose(usage) };
    if usages[..2].iter().any(|usage| in_use(usage) < handful::MIN_NOTES) {
        return None;
    }
    usages.retain(|usage| in_use(usage) > 0);
    let key = usages[..2].iter().map(|usage| format!("{}:{}", project.unwrap_or(""), usage.name.key()));
    let key = Key::unordered(key.collect::<Vec<_>>().iter().map(String::as_str));
    // The favourite goes last: the new name of a rename, or else the latest name that several notes use.
    let latest = |usage: &Usage| usage.notes.last().map(|(note, _)| note.created);
    match drift.scale {
        Scale::Spread => usages[1..].rotate_left(1),
        Scale::Handful => usages.sort_by_key(|usage| (usage.notes.len() > 1, latest(usage))),
    }

    let cited: Vec<&Note> =
        notes.iter().copied().filter(|note| usages.iter().any(|u| u.cites(note))).collect();
    let (title, summary) = wording(drift.scale, &usages, &cited, sessions);
    let labels: Vec<&str> = usages.iter().map(|usage| usage.name.label.as_str()).collect();
    let mut draft = Draft::new(Kind::Drift, key, title, drift.scale.precision(), &cited)
        .summary(summary)
        .evidence(Evidence::Timeline { terms: usages.iter().map(Usage::timeline).collect() })
        .with(&Detail { terms: &labels });
    for (note, uses) in usages.iter().flat_map(|usage| &usage.notes) {
        let mut spellings: Vec<&str> = uses.iter().map(|found| &note.text[found.range.clone()]).collect();
        spellings.sort_unstable();
        spellings.dedup();
        draft = spellings.into_iter().fold(draft, |draft, spelling| draft.mark(note, spelling));
    }
    for kept in usages.iter().rev() {
        draft.actions.extend(rewrite_to(kept, &usages));
    }
    Some(draft.action(glossary(project, &labels, &usages)))
}

fn wording(scale: Scale, usages: &[Usage], cited: &[&Note], sessions: &Sessions) -> (String, String) {
    let tally = |usage: &Usage| format!("“{}” in {}", usage.name.label, count(usage.notes.len(), "note"));
    let tallies = usages.iter().map(tally).collect::<Vec<_>>().join(", ");
    let search = "A search for one name misses the notes that use another.";
    let (old, new) = (&usages[0].name.label, &usages[usages.len() - 1].name.label);
    if scale == Scale::Spread {
        let title = format!("Older notes say “{old}” where newer ones say “{new}”");
        let check = format!("Untick any note in which “{old}” means something else.");
        return (title, format!("They appear among the same words: {tallies}. {search} {check}"));
    }
    let mut numbers: Vec<usize> = cited.iter().map(|note| sessions.number(note)).collect();
    numbers.dedup();
    let title = match usages.len() {
        2 => format!("One idea has two names: “{old}” and “{new}”"),
        _ => format!("One idea has three names: “{old}”, “{}” and “{new}”", usages[1].name.label),
    };
    let (notes, sessions) = (count(cited.len(), "note"), count(numbers.len(), "session"));
    (title, format!("{notes} over {sessions} describe one thing in different words: {tallies}. {search}"))
}

fn rewrite_to(kept: &Usage, usages: &[Usage]) -> Option<Action> {
    let attested =
        kept.notes.iter().flat_map(|(note, uses)| uses.iter().map(|u| &note.text[u.range.clone()]));
    let wanted = rewrite::Wanted::new(kept.name, attested);
    let mut edits = Vec::new();
    for usage in usages.iter().filter(|usage| usage.name.label != kept.name.label) {
        for (note, uses) in &usage.notes {
            let revisions: Vec<_> =
                uses.iter().filter_map(|u| wanted.replace(&note.text, usage.name, u)).collect();
            edits.extend((!revisions.is_empty()).then(|| Edit::revise(note, revisions)));
        }
    }
    let label = format!("Say “{}” in {}", shorten(&kept.name.label, 30), count(edits.len(), "note"));
    (!edits.is_empty()).then(|| Action::new(label, edits))
}

/// Recall reads the first line to widen a search for any of the names to all of them.
fn glossary(project: Option<&str>, labels: &[&str], usages: &[Usage]) -> Action {
    let latest: Vec<&Note> =
        usages.iter().filter_map(|usage| usage.notes.last()).map(|(note, _)| *note).collect();
    let place = project.map(|project| format!("In {project}, these")).unwrap_or_else(|| "These".to_owned());
    let text = format!("glossary: {}\n{place} are names for one thing. Search for each.", labels.join(" = "));
    let entry = Entry::beside(latest[latest.len() - 1], text).tagged("glossary").linking(latest);
    Action::record("Add to the glossary", [entry])
}
