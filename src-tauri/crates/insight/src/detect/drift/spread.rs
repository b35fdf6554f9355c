//! Finds a rename that spreads through many notes: one term fades, and another takes over its neighbours.
//!
//! The thresholds were set on the commit messages of six projects with known renames, and on two
//! collections of notes with none.

use helix_bg_text::grammar::{Bond, Class, Stem};
use rustc_hash::{FxHashMap, FxHashSet};

use super::history::{History, Phrase, Spot, notes_of, phrases, words};
use super::{Drift, MAX_NAMES, Scale};

/// With fewer notes, a term's neighbours are mostly chance.
const MIN_NOTES: usize = 7;
/// How many content words on each side are a term's neighbours.
const WINDOW: usize = 3;
/// A name follows a determiner or preposition at least this often. Verbs and adverbs change with style.
const MIN_NOUN_SHARE: f32 = 0.12;
/// A word that is in one phrase this often is not a term of its own.
const BOUND_SHARE: f32 = 0.8;
/// The history is cut into this many parts, to try each cut as the time of the rename.
const STEPS: usize = 20;
/// The cut that starts the last quarter.
const LATE: usize = 15;
/// The most that the old term's late rate may be of its earlier one. A rename under way was at 0.74.
const MAX_FADE: f32 = 0.8;
/// How many of a fading term's most alike terms are tried as its successor.
const SUCCESSORS: usize = 6;
/// Siblings such as client and server share notes. True renames shared at most 0.3 of them.
const MAX_TOGETHER: f32 = 0.35;
const MIN_LIKENESS: f32 = 0.18;
/// Likeness that rests on fewer neighbours than this is one phrase, such as "debug mode" and "safe mode".
const MIN_BREADTH: f32 = 3.5;
/// Among few terms the spread of likenesses is a poor estimate. Among hundreds it was 0.03 to 0.05.
const MIN_DEVIATION: f32 = 0.025;
const MIN_TOPIC_OVERLAP: f32 = 0.55;
/// Chance pairs scored up to 21, and renames 28 to 61.
const MIN_SCORE: f32 = 23.0;

struct Term {
    phrase: Phrase,
    /// Each once, however often a template repeats it.
    spots: Vec<Spot>,
    notes: Vec<u32>,
    /// Its weighted neighbours, of unit length, in order.
    company: Vec<(Neighbour, f32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Neighbour {
    Left(Stem),
    Right(Stem),
    Near(Stem),
}

pub fn find(history: &History) -> Vec<Drift> {
    let terms = terms(history);
    let timeline = Timeline::new(history);
    let index = Index::new(&terms);
    let mut rows: FxHashMap<usize, Likenesses> = FxHashMap::default();
    let mut pairs = Vec::new();
    for (old, term) in terms.iter().enumerate().filter(|(_, term)| timeline.fades(term)) {
        let row = index.likenesses(old);
        for new in row.best(SUCCESSORS) {
            let Some(evidence) = succession(history, &timeline, term, &terms[new]) else { continue };
            let back = rows.entry(new).or_insert_with(|| index.likenesses(new));
            let score = row.standing(new).min(back.standing(old)) * evidence;
            if score >= MIN_SCORE && row.0[new] >= MIN_LIKENESS {
                pairs.push((score, old, new));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut found: Vec<(usize, Drift)> = Vec::new();
    for (_, old, new) in pairs {
        let [was, now] = [old, new].map(|term| history.name(&terms[term].phrase, &terms[term].spots));
        let taken = |name| found.iter().flat_map(|(_, drift)| &drift.names).any(|n| n.shares_word(name));
        let (was_taken, now_taken) = (taken(&was), taken(&now));
        match found.iter_mut().find(|(successor, _)| *successor == new) {
            // One name often replaces both a word and its compound: "slave" and "buildslave".
            Some((_, drift)) if drift.names.len() < MAX_NAMES && !was_taken => {
                let first = &drift.names[0].label;
                if first.contains(&was.label) || was.label.contains(first) {
                    drift.names.push(was);
                }
            }
            None if !was_taken && !now_taken => {
                found.push((new, Drift { names: vec![was, now], scale: Scale::Spread }));
            }
            _ => {}
        }
    }
    found.into_iter().map(|(_, drift)| drift).collect()
}

/// How strongly the notes' history says that `new` took over from `old`, if it does at all.
fn succession(history: &History, timeline: &Timeline, old: &Term, new: &Term) -> Option<f32> {
    let late = |term: &Term| term.notes.len() - timeline.before(term, LATE);
    let together = old.notes.iter().filter(|note| new.notes.binary_search(note).is_ok()).count();
    let nested = |a: &Term, b: &Term| words(&a.phrase).iter().all(|stem| b.phrase.contains(stem));
    if late(new) <= late(old).max(MIN_NOTES / 2)
        || together as f32 > MAX_TOGETHER * old.notes.len().min(new.notes.len()) as f32
        || nested(old, new)
        || nested(new, old)
        || breadth(old, new) < MIN_BREADTH
    {
        return None;
    }
    let shifts = (2..STEPS - 2).map(|step| (timeline.shift(old, new, step), step));
    let (shift, step) = shifts.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let topics = topic_overlap(history, old, new);
    let handed_over = hands_over_a_phrase(history, old, new, timeline.cuts[step].0);
    (topics >= MIN_TOPIC_OVERLAP && handed_over).then(|| shift.sqrt() * topics)
}

/// Whether a word that stood next to `old` before the cut stands next to `new` more often after it.
fn hands_over_a_phrase(history: &History, old: &Term, new: &Term, cut: u32) -> bool {
    let adjacent = |term: &Term, early: bool| -> Vec<Neighbour> {
        let spots = term.spots.iter().filter(|spot| (spot.note < cut) == early);
        let sides = spots.flat_map(|&spot| {
            let (before, _, after) = history.around(spot, &term.phrase);
            let left = before.last().filter(|t| t.is_content()).map(|t| Neighbour::Left(t.word.stem));
            [left, after.first().filter(|t| t.is_content()).map(|t| Neighbour::Right(t.word.stem))]
        });
        sides.flatten().collect()
    };
    let mut gain: FxHashMap<Neighbour, i32> = FxHashMap::default();
    for (early, change) in [(true, -1), (false, 1)] {
        adjacent(new, early).into_iter().for_each(|word| *gain.entry(word).or_default() += change);
    }
    adjacent(old, true).iter().any(|word| gain.get(word).is_some_and(|&gain| gain > 0))
}

/// How many shared neighbours the likeness of two terms effectively rests on.
fn breadth(a: &Term, b: &Term) -> f32 {
    let shared = a.company.iter().filter_map(|(neighbour, weight)| {
        let at = b.company.binary_search_by_key(neighbour, |&(theirs, _)| theirs).ok()?;
        Some(weight * b.company[at].1)
    });
    let (sum, squares) = shared.fold((0.0, 0.0), |(sum, squares), part| (sum + part, squares + part * part));
    sum * sum / f32::max(squares, f32::MIN_POSITIVE)
}

/// The share of their notes that lie in the same topics, where the topics of a project are its top folders.
fn topic_overlap(history: &History, a: &Term, b: &Term) -> f32 {
    let mut counts: FxHashMap<&str, [usize; 2]> = FxHashMap::default();
    for (side, term) in [a, b].into_iter().enumerate() {
        for &note in &term.notes {
            let note = history.notes[note as usize];
            let depth = usize::from(note.project.is_some());
            counts.entry(note.topic.split('/').nth(depth).unwrap_or(&note.topic)).or_default()[side] += 1;
        }
    }
    // Where nearly every note has a topic of its own, topics say nothing.
    if counts.len() * 4 > (a.notes.len() + b.notes.len()) * 3 {
        return MIN_TOPIC_OVERLAP;
    }
    let shared: usize = counts.values().map(|[x, y]| (x * b.notes.len()).min(y * a.notes.len())).sum();
    shared as f32 / (a.notes.len() * b.notes.len()) as f32
}

/// The nouns and two-word phrases that enough notes use.
fn terms(history: &History) -> Vec<Term> {
    let common = |phrase: &Phrase| words(phrase).iter().all(|&s| history.having.of(s).len() >= MIN_NOTES);
    let mut found: FxHashMap<Phrase, Vec<Spot>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    seen.reserve(history.sizes().iter().sum::<usize>() / 2);
    for (spot, rest) in history.spots().filter(|(_, rest)| rest[0].is_content()) {
        let (tokens, at) = (&history.sentence(spot).tokens, spot.token as usize);
        let stem =
            |offset: usize| (at + offset).checked_sub(2).and_then(|i| tokens.get(i)).map(|t| t.word.stem);
        if seen.insert([0, 1, 2, 3, 4].map(stem)) {
            phrases(rest)
                .take(2)
                .filter(common)
                .for_each(|phrase| found.entry(phrase).or_default().push(spot));
        }
    }
    let term = |(phrase, spots): (Phrase, Vec<Spot>)| Term {
        phrase,
        notes: notes_of(&spots),
        spots,
        company: vec![],
    };
    let enough = found.into_iter().filter(|(_, spots)| spots.len() >= MIN_NOTES);
    let mut terms: Vec<Term> = enough.map(term).filter(|term| term.notes.len() >= MIN_NOTES).collect();
    terms.sort_by_key(|term| (term.spots[0], words(&term.phrase).len()));

    let mut longest: FxHashMap<Stem, usize> = FxHashMap::default();
    for term in terms.iter().filter(|term| words(&term.phrase).len() > 1) {
        for &stem in words(&term.phrase) {
            let most = longest.entry(stem).or_default();
            *most = term.spots.len().max(*most);
        }
    }
    weigh_company(history, &mut terms);
    terms.retain(|term| {
        let bound =
            |stem| longest.get(stem).is_some_and(|&n| n as f32 >= BOUND_SHARE * term.spots.len() as f32);
        let free = !matches!(words(&term.phrase), [stem] if bound(stem));
        free && is_noun(history, term)
    });
    terms
}

fn is_noun(history: &History, term: &Term) -> bool {
    let introduced = term.spots.iter().filter(|&&spot| {
        let (before, own, _) = history.around(spot, &term.phrase);
        let opener =
            before.last().is_some_and(|t| matches!(t.word.class, Class::Determiner | Class::Preposition));
        opener && own[0].bond != Bond::Break
    });
    let (_, own, _) = history.around(term.spots[0], &term.phrase);
    own.iter().all(|token| token.range().len() > 1)
        && introduced.count() as f32 >= MIN_NOUN_SHARE * term.spots.len() as f32
}

/// Weighs each neighbour by how much more often it is beside this term than beside any (positive PMI).
fn weigh_company(history: &History, terms: &mut [Term]) {
    let mut totals: FxHashMap<Neighbour, f32> = FxHashMap::default();
    for term in terms.iter_mut() {
        let mut met: Vec<(Neighbour, u32)> = Vec::new();
        for &spot in &term.spots {
            let (before, _, after) = history.around(spot, &term.phrase);
            let left = before.iter().rev().filter(|token| token.is_content()).take(WINDOW);
            let near = left.chain(after.iter().filter(|token| token.is_content()).take(WINDOW));
            let near = near.map(|token| token.word.stem).filter(|stem| !term.phrase.contains(stem));
            met.extend(near.map(|stem| (Neighbour::Near(stem), spot.note)));
            met.extend(before.last().map(|token| (Neighbour::Left(token.word.stem), spot.note)));
            met.extend(after.first().map(|token| (Neighbour::Right(token.word.stem), spot.note)));
        }
        met.sort_unstable();
        met.dedup();
        term.company =
            met.chunk_by(|a, b| a.0 == b.0).map(|notes| (notes[0].0, notes.len() as f32)).collect();
        if words(&term.phrase).len() == 1 {
            term.company
                .iter()
                .for_each(|&(neighbour, notes)| *totals.entry(neighbour).or_default() += notes);
        }
    }
    let all = totals.values().map(|&notes| notes as u64).sum::<u64>() as f32;
    for term in terms {
        let own: f32 = term.company.iter().map(|(_, notes)| notes).sum();
        term.company.retain_mut(|(neighbour, weight)| {
            let total = totals.get(neighbour).copied().unwrap_or(0.0);
            // The discount keeps a neighbour that was seen once from counting for much.
            *weight = (*weight * all / (own * total)).ln() * (*weight - 0.6).sqrt();
            total >= 2.0 && *weight > 0.0
        });
        let length = term.company.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        term.company.iter_mut().for_each(|(_, weight)| *weight /= length);
    }
}

/// The terms that have each neighbour.
struct Index<'a> {
    terms: &'a [Term],
    having: FxHashMap<Neighbour, Vec<(u32, f32)>>,
}

impl<'a> Index<'a> {
    fn new(terms: &'a [Term]) -> Self {
        let mut having: FxHashMap<Neighbour, Vec<(u32, f32)>> = FxHashMap::default();
        for (term, number) in terms.iter().zip(0..) {
            term.company
                .iter()
                .for_each(|&(word, weight)| having.entry(word).or_default().push((number, weight)));
        }
        Self { terms, having }
    }

    fn likenesses(&self, term: usize) -> Likenesses {
        let mut cosines = vec![0.0; self.terms.len()];
        for (neighbour, weight) in &self.terms[term].company {
            self.having[neighbour]
                .iter()
                .for_each(|&(other, theirs)| cosines[other as usize] += weight * theirs);
        }
        // A phrase has the neighbours of its own words, which says nothing.
        let own = words(&self.terms[term].phrase);
        for (other, cosine) in self.terms.iter().zip(&mut cosines) {
            let theirs = words(&other.phrase);
            if own.iter().all(|stem| theirs.contains(stem)) || theirs.iter().all(|stem| own.contains(stem)) {
                *cosine = 0.0;
            }
        }
        Likenesses(cosines)
    }
}

/// The cosine of one term's neighbours with each term's.
struct Likenesses(Vec<f32>);

impl Likenesses {
    fn best(&self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> =
            (0..self.0.len()).filter(|&term| self.0[term] > MIN_LIKENESS / 2.0).collect();
        order.sort_by(|&a, &b| self.0[b].total_cmp(&self.0[a]));
        order.truncate(count);
        order
    }

    /// How many standard deviations `term` lies above the other terms.
    fn standing(&self, term: usize) -> f32 {
        let others = || self.0[..term].iter().chain(&self.0[term + 1..]);
        let count = (self.0.len() - 1) as f32;
        let mean = others().sum::<f32>() / count;
        let variance = others().map(|cosine| (cosine - mean).powi(2)).sum::<f32>() / count;
        (self.0[term] - mean) / variance.sqrt().max(MIN_DEVIATION)
    }
}

struct Timeline {
    /// For each step, the first note after the cut and the share of all words that come before it.
    cuts: Vec<(u32, f32)>,
}

impl Timeline {
    fn new(history: &History) -> Self {
        let sizes = history.sizes();
        let all = sizes.iter().sum::<usize>().max(1) as f32;
        let cut = |step: usize| {
            let note = sizes.len() * step / STEPS;
            (note as u32, sizes[..note].iter().sum::<usize>() as f32 / all)
        };
        Self { cuts: (0..STEPS).map(cut).collect() }
    }

    fn before(&self, term: &Term, step: usize) -> usize {
        term.notes.partition_point(|&note| note < self.cuts[step].0)
    }

    /// Rates are by words written, as notes may grow longer with the years.
    fn fades(&self, term: &Term) -> bool {
        let (early, share) = (self.before(term, LATE), self.cuts[LATE].1);
        ((term.notes.len() - early) as f32 * share) <= MAX_FADE * early as f32 * (1.0 - share)
    }

    /// The G statistic for `old` coming before the cut and `new` after it.
    fn shift(&self, old: &Term, new: &Term, step: usize) -> f32 {
        let [[a, b], [c, d]] = [old, new].map(|term| {
            let early = self.before(term, step);
            [early as f32, (term.notes.len() - early) as f32]
        });
        let x_ln_x = |counts: &[f32]| counts.iter().filter(|&&x| x > 0.0).map(|x| x * x.ln()).sum::<f32>();
        let g = 2.0 * (x_ln_x(&[a, b, c, d, a + b + c + d]) - x_ln_x(&[a + b, c + d, a + c, b + d]));
        if a * d > b * c { g.max(0.0) } else { 0.0 }
    }
}
