//! Finds notes that another note makes needless, and retires them.
//!
//! Each member of a group is compared with the note that stays, never through a chain, so nothing is lost
//! that only a retired note says. Twins in two projects are left alone, as each project needs its own.

mod claim;

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::corpus::Corpus;
use crate::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind, Revision};
use crate::note::{Note, Place};
use crate::source::SourceKind;
use crate::text::{count, headline, secrets};
use claim::Claim;

/// A pair below both of these is not worth reading closely.
const LEAST_WORDS: f32 = 0.5;
const LEAST_MEANING: f32 = 0.75;
/// A note that is less than this share of a longer one is a point of its own, and no copy.
const LEAST_SHARE: f32 = 0.6;
/// Under another heading, a note with fewer words may be about something else: "Run `make`".
const SELF_CONTAINED_WORDS: usize = 8;
/// The inference model was trained on single sentences, and overlooks differences in longer texts.
const LONGEST_PARAPHRASE: usize = 320;
const ENTAILED: f32 = 0.85;
/// Pairs that the inference model may judge: this many, and one more for every `NOTES_PER_PAIR`.
const JUDGED_PAIRS: usize = 40;
const NOTES_PER_PAIR: usize = 25;
/// Notes with the same letters can still differ, as in what they cite. A heap of such is given up on.
const MOST_REFUSALS: usize = 32;

/// How a note repeats the one that stays, surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Exact,
    Reworded,
    Contained,
    Paraphrased,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let reader = Reader::new(corpus);
    let mut same_letters: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    let letters: Vec<u64> = corpus.notes.iter().map(letters).collect();
    corpus.written().for_each(|(i, _)| same_letters.entry(letters[i]).or_default().push(i));
    let near = |note: usize| {
        let related = corpus.similarity.related_in_project(note).iter().map(|near| near.note);
        related.take_while(move |&other| is_close(corpus, note, other))
    };

    let mut order: Vec<usize> = corpus.written().map(|(i, _)| i).collect();
    order.retain(|&i| same_letters[&letters[i]].len() > 1 || near(i).next().is_some());
    order.sort_by_cached_key(|&i| {
        let note = &corpus.notes[i];
        Reverse((is_instruction(note), reader.claim(i).sentences.len(), note.cites.len(), note.created, i))
    });
    let mut grouped = vec![false; corpus.notes.len()];
    let mut drafts = Vec::new();
    for kept in order {
        if grouped[kept] {
            continue;
        }
        let (mut copies, mut open) = (Vec::new(), vec![kept]);
        let (mut tried, mut tried_letters) = (FxHashSet::from_iter([kept]), FxHashSet::default());
        while let Some(member) = open.pop() {
            let alike =
                if tried_letters.insert(letters[member]) { &same_letters[&letters[member]][..] } else { &[] };
            let mut refusals = 0;
            for other in near(member).chain(alike.iter().copied()) {
                if grouped[other] || !tried.insert(other) {
                    continue;
                }
                if let Some(likeness) = reader.likeness(kept, other) {
                    (grouped[kept], grouped[other]) = (true, true);
                    copies.push((other, likeness));
                    open.push(other);
                } else if refusals == MOST_REFUSALS {
                    break;
                } else {
                    refusals += 1;
                }
            }
        }
        copies.sort_unstable();
        drafts.extend(draft(corpus, kept, &copies));
    }
    drafts.sort_by(|a, b| b.precision.total_cmp(&a.precision));
    drafts
}

fn is_close(corpus: &Corpus, a: usize, b: usize) -> bool {
    let similarity = corpus.similarity;
    similarity.meaning(a, b).is_some_and(|meaning| meaning >= LEAST_MEANING)
        || similarity.words(a, b) >= LEAST_WORDS
}

/// Equal for notes of one project that differ only in case, spacing and punctuation.
fn letters(note: &Note) -> u64 {
    let mut hasher = FxHasher::default();
    note.project.hash(&mut hasher);
    let letters = note.text.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    letters.for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    hasher.finish()
}

/// Compares notes closely, reading each at most once.
struct Reader<'a> {
    corpus: &'a Corpus<'a>,
    claims: Vec<OnceCell<Claim>>,
    pairs_left: Cell<usize>,
}

impl<'a> Reader<'a> {
    fn new(corpus: &'a Corpus<'a>) -> Self {
        let claims = corpus.notes.iter().map(|_| OnceCell::new()).collect();
        Self { corpus, claims, pairs_left: Cell::new(JUDGED_PAIRS + corpus.notes.len() / NOTES_PER_PAIR) }
    }

    fn claim(&self, note: usize) -> &Claim {
        self.claims[note].get_or_init(|| Claim::of(&self.corpus.notes[note].text))
    }

    /// `None` if retiring `other` would lose something that `kept` does not say.
    fn likeness(&self, kept: usize, other: usize) -> Option<Likeness> {
        let (a, b) = (&self.corpus.notes[kept], &self.corpus.notes[other]);
        if !may_stand_in(a, b) {
            return None;
        }
        let (stays, goes) = (self.claim(kept), self.claim(other));
        let size = goes.words().count();
        let same_context = a.headings == b.headings || a.headings.is_empty() || b.headings.is_empty();
        if size == 0 || (!same_context && size < SELF_CONTAINED_WORDS) {
            None
        } else if a.text.trim() == b.text.trim() {
            Some(Likeness::Exact)
        } else if stays.sentences.len() > goes.sentences.len() && stays.contains(goes) {
            (size as f32 >= LEAST_SHARE * stays.words().count() as f32).then_some(Likeness::Contained)
        } else if !stays.agrees_with(goes) {
            None
        } else if stays.sentences == goes.sentences {
            Some(Likeness::Reworded)
        } else {
            self.is_paraphrase(kept, other).then_some(Likeness::Paraphrased)
        }
    }

    fn is_paraphrase(&self, a: usize, b: usize) -> bool {
        let texts = [a, b].map(|note| self.corpus.notes[note].text.trim());
        let close = self.corpus.similarity.meaning(a, b).is_some_and(|meaning| meaning >= LEAST_MEANING);
        if !close || texts.iter().any(|text| text.len() > LONGEST_PARAPHRASE) || self.pairs_left.get() == 0 {
            return false;
        }
        self.pairs_left.set(self.pairs_left.get() - 1);
        let [a, b] = texts.map(secrets::mask);
        let entails =
            |a, b| self.corpus.oracle.verdict(a, b).is_some_and(|verdict| verdict.entailment >= ENTAILED);
        entails(&a, &b) && entails(&b, &a)
    }
}

/// Whether whoever would have read `other` gets as much from `kept`, if their texts agree.
fn may_stand_in(kept: &Note, other: &Note) -> bool {
    let file =
        |cite: &'_ String| cite.trim_end_matches(|c: char| c.is_ascii_digit() || ":-".contains(c)).to_owned();
    // Each instruction file has readers of its own: another agent, a teammate, work in one folder.
    kept.project == other.project
        && (!is_instruction(other) || path(kept) == path(other))
        && other.cites.iter().all(|cite| kept.cites.iter().any(|own| file(own) == file(cite)))
}

fn is_instruction(note: &Note) -> bool {
    let name = path(note).and_then(Path::file_name).and_then(|name| name.to_str());
    note.source.kind == SourceKind::Instructions
        || matches!(name, Some("CLAUDE.md" | "AGENTS.md" | "GEMINI.md"))
}

fn path(note: &Note) -> Option<&Path> {
    match &note.place {
        Place::File { path, .. } => Some(path),
        Place::Log { .. } => None,
    }
}

fn draft(corpus: &Corpus, kept: usize, copies: &[(usize, Likeness)]) -> Option<Draft> {
    let likeness = copies.iter().map(|&(_, likeness)| likeness).max()?;
    let kept = &corpus.notes[kept];
    let copies: Vec<&Note> = copies.iter().map(|&(note, _)| &corpus.notes[note]).collect();
    let mut notes = [&copies[..], &[kept]].concat();
    notes.sort_by_key(|note| note.created);
    let (size, subject) = (count(notes.len(), "note"), headline(&kept.text, 60));
    let (precision, name, verb, summary) = match likeness {
        Likeness::Exact => (0.96, "exact", "are identical", "Their text is the same, letter for letter."),
        Likeness::Reworded => {
            (0.92, "reworded", "say the same", "They differ only in small words or punctuation.")
        }
        Likeness::Contained => {
            (0.85, "contained", "say the same", "The longest has every sentence of the rest.")
        }
        Likeness::Paraphrased => {
            (0.8, "paraphrased", "say the same", "The words differ, but no number, name or negation does.")
        }
    };
    let same_place = copies.iter().all(|copy| copy.source == kept.source && copy.headings == kept.headings);
    let label = match copies[..] {
        [_] if likeness == Likeness::Contained => "Retire the shorter note".to_owned(),
        [copy] if copy.created < kept.created => "Retire the older note".to_owned(),
        [copy] if copy.created > kept.created => "Retire the newer note".to_owned(),
        [_] => "Retire the copy".to_owned(),
        _ => format!("Retire {} copies", copies.len()),
    };
    let key = Key::Cluster(kept.project.clone().unwrap_or_default());
    let mut draft = Draft::new(Kind::Duplicate, key, format!("{size} {verb}: {subject}"), precision, &notes)
        .summary(format!("{summary} One stays in {}, with the tags and links of all.", kept.topic))
        .detail("likeness", name)
        .detail("kept", kept.id.as_str())
        .action(Action::new(label, retire(corpus, kept, &copies)));
    if let [copy] = copies[..] {
        draft = draft.evidence(Evidence::Pair);
        if likeness != Likeness::Contained && may_stand_in(copy, kept) {
            draft = draft.action(Action::new("Retire the other one", retire(corpus, copy, &[kept])));
        }
    }
    draft.bulk = likeness == Likeness::Exact
        && same_place
        && copies.iter().all(|copy| copy.cites.iter().all(|cite| kept.cites.contains(cite)));
    let entry = Entry::insight(&kept.source, format!("Already noted {} times: {subject}", notes.len()));
    Some(draft.action(Action::record("Record that it is repeated", [entry.linking([kept])])))
}

/// The note that stays takes over the tags and links that only the others have.
fn retire(corpus: &Corpus, kept: &Note, copies: &[&Note]) -> Vec<Edit> {
    let tags: BTreeSet<&String> = copies.iter().flat_map(|copy| &copy.tags).collect();
    let mut links: BTreeSet<&String> = copies.iter().flat_map(|copy| &copy.links).collect();
    for id in copies.iter().map(|copy| &copy.id).chain([&kept.id]).chain(&kept.links) {
        links.remove(id);
    }
    let tags =
        tags.into_iter().filter(|tag| !kept.tags.contains(tag)).map(|tag| Revision::Tag { tag: tag.clone() });
    let linked = links.into_iter().filter_map(|id| corpus.notes.iter().find(|note| note.id == *id));
    let revisions: Vec<Revision> = tags.chain(linked.map(Revision::link)).collect();
    let revise = (!revisions.is_empty()).then(|| Edit::revise(kept, revisions));
    copies.iter().map(|copy| Edit::retire(copy, Some(kept))).chain(revise).collect()
}

#[cfg(test)]
mod tests;
