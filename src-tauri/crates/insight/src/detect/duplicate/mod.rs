//! Finds notes that another note makes needless, and retires them.
//!
//! Each member of a group is compared with the note that stays, never through a chain, so nothing is lost
//! that only a retired note says. Twins in two projects are left alone, as each project needs its own.

mod claim;
mod copied_file;
mod merge;
mod outline;
mod pasted;
mod repeated;
mod retire;
mod retold;
mod stand_in;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use claim::Claim;
use helix_bg_core::finding::Draft;
use helix_bg_core::note::Note;
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets::Masked;
use helix_bg_text::NameKind;
use helix_bg_text::markdown::BlockKind;
pub(super) use outline::Outline;
pub(super) use repeated::group;
use retire::draft;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use stand_in::{heading_carries, may_stand_in, share_a_folder};

use crate::corpus::Corpus;
use crate::file::is_instruction;
use crate::similarity::dot;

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
/// A body of fewer words takes its meaning from its title.
const SHORTEST_DOCUMENT: usize = 25;
/// The inference model was trained on single sentences, and overlooks differences in longer texts.
const LONGEST_PARAPHRASE: usize = 320;
const ENTAILED: f32 = 0.85;
const FEWEST_TERMS: usize = 3;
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

/// The note that stays, and those that it makes needless.
struct Group {
    kept: usize,
    copies: Vec<(usize, Likeness)>,
}

impl Group {
    fn members(&self) -> impl Iterator<Item = usize> {
        self.copies.iter().map(|&(note, _)| note).chain([self.kept])
    }
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let reader = Reader { corpus, claims: RefCell::default() };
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
        let standing = (is_instruction(note), note.role == Role::Loaded);
        Reverse((standing, statements(corpus, i), note.cites.len(), note.created, i))
    });
    let mut grouped = vec![false; corpus.notes.len()];
    let mut groups = Vec::new();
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
        groups.extend((!copies.is_empty()).then_some(Group { kept, copies }));
    }
    let mut drafts = copied_file::detect(&reader, &mut groups);
    drafts.extend(pasted::detect(&reader, &mut groups));
    groups.retain(|group| !is_furniture(corpus, group));
    drafts.extend(groups.iter().filter_map(|group| draft(corpus, group.kept, &group.copies)));
    drafts.sort_by(|a, b| b.precision.total_cmp(&a.precision));
    drafts.extend(retold::detect(corpus, &mut grouped));
    drafts
}

/// A label among the lines of a document, or the header or footer that each of several documents has.
fn is_furniture(corpus: &Corpus, group: &Group) -> bool {
    let is_label = |at: usize| !corpus.is_entry(at) && corpus.analysis(at).terms().count() < FEWEST_TERMS;
    group.copies.iter().all(|&(at, _)| is_label(at))
        || group.members().all(|at| corpus.opens_a_file(at))
        || group.members().all(|at| corpus.closes_a_file(at))
}

/// How many sentences and lines of code a note has.
fn statements(corpus: &Corpus, note: usize) -> usize {
    let (text, analysis) = (&corpus.notes[note].text, corpus.analysis(note));
    analysis.sentences.len()
        + analysis.structure.code_blocks().map(|block| text[block].lines().count()).sum::<usize>()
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
}

impl Reader<'_> {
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
        if !may_stand_in(self.corpus, a, b) || self.lacks_a_name(kept, other) {
            return None;
        }
        let (stays, goes) = (&*self.claim(kept), &*self.claim(other));
        let size = goes.words().count();
        if size == 0 || !heading_carries(a, b, size) {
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

    /// It settles most close pairs, at far less cost than their claims. A title's names may go with it.
    fn lacks_a_name(&self, kept: usize, other: usize) -> bool {
        let (text, analysis) = (&self.corpus.notes[other].text, self.corpus.analysis(other));
        let is_titled =
            analysis.structure.blocks.first().is_some_and(|first| first.kind == BlockKind::Heading);
        let known = self.corpus.notes[kept].text.to_lowercase();
        let mut code = analysis.names.iter().filter(|name| name.kind != NameKind::Proper);
        !is_titled && code.any(|name| !known.contains(&text[name.range.clone()].to_lowercase()))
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
        if !close || texts.iter().any(|text| text.len() > LONGEST_PARAPHRASE) {
            return false;
        }
        // A heading counts towards a note's vector, and the inference model takes any two vague rules for one.
        let is_headed = [a, b].iter().any(|&note| !self.corpus.notes[note].headings.is_empty());
        if self.corpus.are_listed_together(a, b) {
            return false;
        }
        // Sentences that both have would drown out a difference in the rest.
        let (a, b) = (self.own_sentences(a, b), self.own_sentences(b, a));
        let alike = || Some(dot(&self.corpus.vector(&a)?, &self.corpus.vector(&b)?) >= LEAST_MEANING);
        let entails = |a, b| self.corpus.verdict(a, b).is_some_and(|verdict| verdict.entailment >= ENTAILED);
        !a.is_empty()
            && !b.is_empty()
            && (!is_headed || alike() == Some(true))
            && entails(&a, &b)
            && entails(&b, &a)
    }

    /// A note's text without the sentences that `other` has too.
    fn own_sentences(&self, note: usize, other: usize) -> Masked {
        let sentences =
            |note: usize| self.corpus.analysis(note).sentences.iter().map(|one| one.range.clone());
        let (text, theirs) = (&self.corpus.notes[note].text, &self.corpus.notes[other].text);
        let (mut own, mut at) = (String::new(), 0);
        for shared in
            sentences(note).filter(|ours| sentences(other).any(|range| theirs[range] == text[ours.clone()]))
        {
            own += &self.corpus.quote(note, at..shared.start);
            at = shared.end;
        }
        own += &self.corpus.quote(note, at..text.len());
        Masked::new(own.trim())
    }
}

/// Whether `part` is in `whole`, and makes up most of it.
fn is_mostly(whole: &Claim, part: &Claim) -> bool {
    whole.contains(part) && part.words().count() as f32 >= LEAST_SHARE * whole.words().count() as f32
}

#[cfg(test)]
mod tests;
