//! Finds a sentence in an older note that a newer note of the same project overrules.
//!
//! Words decide whether two sentences make a claim about the same thing, and the inference model then
//! confirms that they cannot both hold. Order comes from the source's own time, never from the text.

mod candidates;
mod claim;
mod conflict;
mod lexicon;
mod tokens;
mod verb;

use std::collections::BTreeMap;

use candidates::{Candidate, Statement};
use conflict::Conflict;
use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind, Revision};
use helix_bg_core::model::Verdict;
use helix_bg_core::note::Note;
use helix_bg_core::phrase::shorten;
use helix_bg_core::secrets;
use helix_bg_text::marks::SUPERSEDED;
use helix_bg_text::sentences::sentences;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::Corpus;
use crate::similarity::dot;

/// A verdict costs 25 ms or more, so these bound a first scan at about a CPU minute.
const MAX_VERDICTS_A_NOTE: usize = 3;
const MAX_VERDICTS: usize = 2000;
/// Below this, over one verdict in ten on the FEVER pairs is wrong.
const SURE: f32 = 0.9;
/// Sentences in conflict mostly have a cosine of 0.7 or more. Chance pairs in real notes had 0.2 to 0.5.
const ALIKE: f32 = 0.6;
/// From this precision on, a finding may break the daily limit on notifications.
const URGENT: f32 = 0.85;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut projects: BTreeMap<Option<&str>, Vec<usize>> = BTreeMap::new();
    for (at, note) in corpus.written().filter(|(_, note)| !is_superseded(note)) {
        projects.entry(note.project.as_deref()).or_default().push(at);
    }
    let mut lexicon = lexicon::Lexicon::default();
    let mut found: Vec<Candidate> = Vec::new();
    for notes in projects.values_mut().filter(|notes| notes.len() > 1) {
        notes.sort_by_key(|&at| corpus.notes[at].created);
        found.extend(candidates::find(corpus, notes, &mut lexicon));
    }
    // The surest first and then the latest, so that a value that changed twice meets its newest form.
    found.sort_by_key(|pair| (pair.conflict, std::cmp::Reverse(corpus.notes[pair.newer.note].created)));

    let mut asked: FxHashMap<usize, usize> = FxHashMap::default();
    let (mut overruled, mut raised) = (FxHashSet::default(), FxHashSet::default());
    let (mut drafts, mut budget) = (Vec::new(), MAX_VERDICTS);
    for pair in &found {
        let (sentence, notes) = ((pair.older.note, &pair.older.sentence), [pair.older.note, pair.newer.note]);
        let spent = notes.iter().any(|note| asked.get(note) >= Some(&MAX_VERDICTS_A_NOTE));
        if budget == 0 || spent || overruled.contains(&sentence) || raised.contains(&notes) {
            continue;
        }
        budget -= 1;
        if !have_one_subject(corpus, pair) {
            continue;
        }
        notes.iter().for_each(|&note| *asked.entry(note).or_default() += 1);
        let verdict = corpus.oracle.verdict(&pair.older.plain(), &pair.newer.plain());
        if verdict.is_some_and(|verdict| confirms(verdict, pair.conflict)) {
            overruled.insert(sentence);
            raised.insert(notes);
            drafts.push(draft(corpus, pair));
        }
    }
    drafts
}

fn is_superseded(note: &Note) -> bool {
    note.text
        .lines()
        .take(4)
        .any(|line| line.trim_start_matches(['>', '*', '-', ' ']).starts_with(SUPERSEDED))
}

/// Among the many lines of two long notes some share words by chance, so they must be alike in meaning too.
fn have_one_subject(corpus: &Corpus, pair: &Candidate) -> bool {
    let names_both_sides = matches!(pair.conflict, Conflict::Dropped | Conflict::Rival);
    if pair.older.stands_alone || pair.newer.stands_alone || names_both_sides {
        return true;
    }
    let vector = |statement: &Statement| corpus.oracle.vector(&statement.plain());
    vector(&pair.older).zip(vector(&pair.newer)).is_some_and(|(older, newer)| dot(&older, &newer) >= ALIKE)
}

fn confirms(verdict: Verdict, conflict: Conflict) -> bool {
    match conflict {
        // The words have settled it, and the model may not know the names. It can only object.
        Conflict::Rival => verdict.entailment < 0.5,
        Conflict::Amount => verdict.contradiction > 0.5,
        _ => verdict.contradiction > SURE,
    }
}

/// Graded from the sentence pairs and the public notes that `docs/findings.md` reports on.
fn precision(corpus: &Corpus, pair: &Candidate) -> f32 {
    let by_conflict = match pair.conflict {
        Conflict::Dropped | Conflict::Negation | Conflict::Amount | Conflict::Rival => 0.9,
        Conflict::Value => 0.8,
        Conflict::Description => 0.65,
    };
    let (older, newer) = (&corpus.notes[pair.older.note], &corpus.notes[pair.newer.note]);
    // A line in a long note leans on its surroundings, and notes stored together seldom overrule each other.
    let doubts = [!(pair.older.stands_alone || pair.newer.stands_alone), older.created == newer.created];
    by_conflict - 0.15 * doubts.iter().filter(|&&doubt| doubt).count() as f32
}

fn draft(corpus: &Corpus, pair: &Candidate) -> Draft {
    let (older, newer) = (&corpus.notes[pair.older.note], &corpus.notes[pair.newer.note]);
    let quote = |statement: &Statement, limit| shorten(statement.plain().trim_end_matches('.'), limit);
    let supersede = |note: &Note, wrong: &Statement, right: &Statement| {
        let line = match sentences(&note.text).len() {
            0..=2 => format!("{SUPERSEDED}. What holds: {}.", quote(right, 200)),
            _ => format!(
                "{SUPERSEDED} in part. What holds: {}. Not: “{}”.",
                quote(right, 200),
                quote(wrong, 120)
            ),
        };
        [Edit::revise(note, [Revision::Prepend { line }])]
    };
    let entry =
        format!("decision: {}.\nThis replaces: “{}”.", quote(&pair.newer, 200), quote(&pair.older, 200));
    let title = format!("“{}” or “{}”?", quote(&pair.older, 56), quote(&pair.newer, 56));
    let place = match (secrets::mask(&older.topic), secrets::mask(&newer.topic)) {
        (a, b) if a == b => format!("Two notes in {a} disagree."),
        (a, b) => format!("A note in {a} disagrees with a newer one in {b}."),
    };
    let (key, precision) = (Key::unordered([older.id.as_str(), newer.id.as_str()]), precision(corpus, pair));
    let draft = Draft::new(Kind::Contradiction, key, title, precision, &[older, newer])
        .summary(format!(
            "{place} An agent that holds both may follow either. Dismiss this if both are true."
        ))
        .evidence(Evidence::Pair)
        .mark(older, &pair.older.sentence)
        .mark(newer, &pair.newer.sentence)
        .detail("older", pair.older.sentence.as_str())
        .detail("newer", pair.newer.sentence.as_str())
        .action(Action::new("Mark the older as superseded", supersede(older, &pair.older, &pair.newer)))
        .action(Action::new("Retire the older", [Edit::retire(older, Some(newer))]))
        .action(Action::new("Keep the older instead", supersede(newer, &pair.newer, &pair.older)))
        .action(Action::record(
            "Record the change",
            [Entry::beside(newer, entry).tagged("decision").linking([older, newer])],
        ));
    Draft { urgent: precision >= URGENT, ..draft }
}

#[cfg(test)]
mod tests;
