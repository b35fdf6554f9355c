//! Finds notes that another note makes needless, and retires them.
//!
//! Each member of a group is compared with the note that stays, never through a chain, so nothing is lost
//! that only a retired note says. Twins in two projects are left alone, as each project needs its own.

mod claim;
mod merge;
mod outline;
mod retire;
mod retold;

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::rc::Rc;

use claim::Claim;
use helix_bg_core::finding::Draft;
use helix_bg_core::note::{Note, Place};
use helix_bg_core::secrets;
use helix_bg_core::source::SourceKind;
use helix_bg_text::sentences;
use outline::Outline;
use retire::draft;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::corpus::Corpus;

/// A pair below both of these is not worth reading closely.
const LEAST_WORDS: f32 = 0.5;
const LEAST_MEANING: f32 = 0.7;
/// A long note is a duplicate only sentence for sentence, so it needs most of the other's words.
const LEAST_WORDS_IF_LONG: f32 = 0.7;
/// A larger group is reached through its members' neighbours.
const NEAREST: usize = 6;
/// Bounds the memory for notes that have been read closely, about 20 KB each.
const MOST_CLAIMS: usize = 2000;
/// A note that is less than this share of a longer one is a point of its own, and no copy.
const LEAST_SHARE: f32 = 0.6;
/// Under another heading, a note with fewer words may be about something else: "Run `make`".
const SELF_CONTAINED_WORDS: usize = 8;
/// A body of fewer words takes its meaning from its title.
const SHORTEST_DOCUMENT: usize = 25;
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
    /// Contained but for its title and its closing list of links.
    Refiled,
    Paraphrased,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let reader = Reader::new(corpus);
    let mut same_letters: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    let letters: Vec<u64> = corpus.notes.iter().map(letters).collect();
    corpus.written().for_each(|(i, _)| same_letters.entry(letters[i]).or_default().push(i));
    let near = |note: usize| {
        let related = corpus.similarity.related_in_project(note).iter().map(|near| near.note);
        related.take(NEAREST).filter(move |&other| is_close(corpus, note, other))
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
    drafts.extend(retold::detect(corpus, &mut grouped));
    drafts
}

fn is_close(corpus: &Corpus, a: usize, b: usize) -> bool {
    let similarity = corpus.similarity;
    if corpus.notes[a].text.len().min(corpus.notes[b].text.len()) > LONGEST_PARAPHRASE {
        return similarity.words(a, b) >= LEAST_WORDS_IF_LONG;
    }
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

/// Compares notes closely.
struct Reader<'a> {
    corpus: &'a Corpus<'a>,
    claims: RefCell<FxHashMap<usize, Rc<Claim>>>,
    pairs_left: Cell<usize>,
}

impl<'a> Reader<'a> {
    fn new(corpus: &'a Corpus<'a>) -> Self {
        let claims = RefCell::default();
        Self { corpus, claims, pairs_left: Cell::new(JUDGED_PAIRS + corpus.notes.len() / NOTES_PER_PAIR) }
    }

    fn claim(&self, note: usize) -> Rc<Claim> {
        let mut claims = self.claims.borrow_mut();
        if claims.len() >= MOST_CLAIMS {
            claims.clear();
        }
        claims.entry(note).or_insert_with(|| Rc::new(Claim::of(&self.corpus.notes[note].text))).clone()
    }

    /// `None` if retiring `other` would lose something that `kept` does not say.
    fn likeness(&self, kept: usize, other: usize) -> Option<Likeness> {
        let (a, b) = (&self.corpus.notes[kept], &self.corpus.notes[other]);
        if !may_stand_in(a, b) {
            return None;
        }
        let (stays, goes) = (&*self.claim(kept), &*self.claim(other));
        let size = goes.words().count();
        let same_context = a.headings == b.headings || a.headings.is_empty() || b.headings.is_empty();
        if size == 0 || (!same_context && size < SELF_CONTAINED_WORDS) {
            None
        } else if a.text.trim() == b.text.trim() {
            Some(Likeness::Exact)
        } else if stays.sentences.len() > goes.sentences.len() && is_mostly(stays, goes) {
            Some(Likeness::Contained)
        } else if stays.sentences != goes.sentences && self.is_refiled(kept, other) {
            Some(Likeness::Refiled)
        } else if !stays.agrees_with(goes) {
            None
        } else if stays.sentences == goes.sentences {
            Some(Likeness::Reworded)
        } else {
            self.is_paraphrase(kept, other).then_some(Likeness::Paraphrased)
        }
    }

    fn is_refiled(&self, kept: usize, other: usize) -> bool {
        let (a, b) = (&self.corpus.notes[kept], &self.corpus.notes[other]);
        let (Some(stays), Some(goes)) = (Outline::of(&a.text), Outline::of(&b.text)) else { return false };
        let links_carry = goes.links.is_empty() || share_a_folder(a, b);
        links_carry && goes.title.is_subset(&stays.title) && {
            let body = Claim::of(goes.body);
            body.words().count() >= SHORTEST_DOCUMENT && is_mostly(&Claim::of(stays.body), &body)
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
        // Sentences that both have would drown out a difference in the rest.
        let (a, b) = (own_sentences(&a, &b), own_sentences(&b, &a));
        let entails =
            |a, b| self.corpus.oracle.verdict(a, b).is_some_and(|verdict| verdict.entailment >= ENTAILED);
        !a.is_empty() && !b.is_empty() && entails(&a, &b) && entails(&b, &a)
    }
}

/// The text without the sentences that `other` has too.
fn own_sentences(text: &str, other: &str) -> String {
    let shared: Vec<&str> = sentences::sentences(other).into_iter().map(|range| &other[range]).collect();
    let mut own = text.to_owned();
    for range in
        sentences::sentences(text).into_iter().rev().filter(|range| shared.contains(&&text[range.clone()]))
    {
        own.replace_range(range, "");
    }
    own.trim().to_owned()
}

/// Whether `part` is in `whole`, and makes up most of it.
fn is_mostly(whole: &Claim, part: &Claim) -> bool {
    whole.contains(part) && part.words().count() as f32 >= LEAST_SHARE * whole.words().count() as f32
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

/// From another folder, a relative link would lead nowhere.
fn share_a_folder(a: &Note, b: &Note) -> bool {
    path(a).and_then(Path::parent) == path(b).and_then(Path::parent)
}

fn path(note: &Note) -> Option<&Path> {
    match &note.place {
        Place::File { path, .. } => Some(path),
        Place::Log { .. } => None,
    }
}

#[cfg(test)]
mod tests;
