//! Finds names for one thing among a handful of notes from different working sessions.
//!
//! Words pick the suspects: two noun phrases that never meet, and that keep the same rare company. That
//! also describes two parts of one feature, so vectors then ask whether the rest of a sentence gives away
//! which name it had. For a parser and a formatter it does. For two names of one thing it does not.

use helix_bg_core::secrets::Masked;
use helix_bg_text::grammar::{self, Class, Stem};
use helix_bg_text::{Postings, rarity};

use super::candidate::{Candidate, candidates};
use super::history::{History, Spot, words};
use super::name::Name;
use super::{Drift, Scale, Sessions};
use crate::corpus::Corpus;
use crate::similarity::{dot, mean};

/// One use may be a slip. Only a third name is accepted on one.
pub const MIN_NOTES: usize = 2;
/// A shared word in this share of the two names' notes shows that they have one subject.
const SUBJECT_SHARE: f32 = 0.7;
/// The share of their sentences' other words that two names must have in common.
const MIN_DENSITY: f32 = 0.3;
/// The two names' notes must be at least one in this many of all the notes on their subject.
const MAX_SUBJECT_NOTES: f32 = 2.5;
/// A word beside more names than this is no subject. It bounds the pairs that are compared.
const MAX_NAMES_BY_WORD: usize = 60;
/// Shared words must be this much less likely than one pick among the project's notes, as a power.
const MIN_SURPRISE: f32 = 1.5;
/// Sentences that share this much but for the names are a table of siblings, or a template.
const PARALLEL: f32 = 0.7;
/// How many pairs in one pass get vectors, at about ten each.
const MAX_SUSPECTS: usize = 30;
/// How many sentences of a name get vectors.
const MAX_SENTENCES: usize = 3;
/// How much a sentence's giving its name away counts against the likeness of the names.
const GIVEAWAY_WEIGHT: f32 = 2.0;
/// In invented cases, different things were at 0.28 or less and most synonyms above 0.3.
const MIN_MARGIN: f32 = 0.3;
/// A sentence that suits the other name better is chance, so it can add only this much to the margin.
const MAX_CREDIT: f32 = 0.1;
/// A third name that has only one note must be this alike to one of the others, and have the margin with both.
const MIN_LONE_LIKENESS: f32 = 0.5;
/// How alike the modifiers of one noun must be: "login" and "session" token, not "read" and "connect" timeout.
const MIN_MODIFIER_LIKENESS: f32 = 0.5;

/// Two names that keep the same company.
pub struct Suspect {
    sides: [Side; 2],
    /// Names that one further note uses in the same company.
    lone: Vec<Side>,
    /// At least 1.
    surprise: f32,
}

#[derive(Clone)]
struct Side {
    name: Name,
    /// Sentences that use it, with "thing" in its place.
    blanked: Vec<Masked>,
}

impl Suspect {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.sides.iter().map(|side| &side.name)
    }
}

pub fn suspects(history: &History, sessions: &Sessions) -> Vec<Suspect> {
    let (candidates, lone): (Vec<_>, Vec<_>) = candidates(history, sessions)
        .into_iter()
        .partition(|candidate| candidate.contexts.len() >= MIN_NOTES);
    let mut beside = Postings::default();
    for (number, candidate) in candidates.iter().enumerate() {
        let usual =
            candidate.company.iter().copied().filter(|&(_, notes)| 2 * notes >= candidate.contexts.len());
        usual.for_each(|(stem, _)| beside.add(stem, number));
    }
    let mut pairs = Vec::new();
    for names in beside.lists().filter(|names| names.len() <= MAX_NAMES_BY_WORD) {
        pairs
            .extend(names.iter().enumerate().flat_map(|(i, &a)| names[i + 1..].iter().map(move |&b| (a, b))));
    }
    pairs.sort_unstable();
    // A pair that is listed once shares one word at most, which is too little.
    let pairs = pairs.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| same[0]);
    let mut ranked: Vec<_> = pairs
        .map(|(a, b)| (&candidates[a], &candidates[b]))
        .filter_map(|(a, b)| Some((shared_subject(history, a, b)?, a, b)))
        .collect();
    ranked.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
    let suspect = |((surprise, subject), a, b): ((f32, Vec<Stem>), &Candidate, &Candidate)| {
        let about = |c: &&Candidate| subject.len() > 1 && subject.iter().all(|s| c.contexts[0].1.contains(s));
        let others = lone.iter().filter(about).filter(|c| apart(history, a, c) && apart(history, b, c));
        let lone = others.take(MAX_SENTENCES).map(|other| side(history, other)).collect();
        Suspect { sides: [side(history, a), side(history, b)], lone, surprise }
    };
    ranked.into_iter().take(MAX_SUSPECTS).map(suspect).collect()
}

/// Keeps the suspects that vectors bear out, and joins those that share a name. Each is with its project.
pub fn confirm<P: Copy + PartialEq>(mut suspects: Vec<(P, Suspect)>, corpus: &Corpus) -> Vec<(P, Drift)> {
    suspects.sort_by(|a, b| b.1.surprise.total_cmp(&a.1.surprise));
    suspects.truncate(MAX_SUSPECTS);
    let measured = |(project, suspect): (P, Suspect)| {
        let margin = margin(&suspect.sides[0], &suspect.sides[1], corpus)?;
        (margin >= MIN_MARGIN).then_some((margin, project, suspect))
    };
    let mut confirmed: Vec<_> = suspects.into_iter().filter_map(measured).collect();
    confirmed.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut found: Vec<(P, Drift)> = Vec::new();
    for (_, project, suspect) in &confirmed {
        let known = || found.iter().filter(|(p, _)| p == project).flat_map(|(_, drift)| &drift.names);
        if suspect.names().any(|name| known().any(|other| other.label == name.label)) {
            continue;
        }
        let partners = |side: &Side| -> Vec<&Name> {
            let pairs = confirmed.iter().filter(|(_, p, _)| p == project).map(|(_, _, other)| &other.sides);
            let both_ways = pairs.flat_map(|[a, b]| [(a, b), (b, a)]);
            both_ways.filter(|(a, _)| a.name.label == side.name.label).map(|(_, b)| &b.name).collect()
        };
        let [ours, theirs] = suspect.sides.each_ref().map(partners);
        let shared = ours.into_iter().find(|name| theirs.iter().any(|other| other.label == name.label));
        let third = shared.or_else(|| lone_name(suspect, corpus));
        let names = suspect.names().chain(third).cloned().collect();
        found.push((*project, Drift { names, scale: Scale::Handful }));
    }
    found
}

fn lone_name<'a>(suspect: &'a Suspect, corpus: &Corpus) -> Option<&'a Name> {
    let fits = |lone: &&Side| {
        let vector = |side: &Side| corpus.vector(&Masked::new(&side.name.words.join(" ")));
        let alike = |side: &Side| {
            vector(side).zip(vector(lone)).is_some_and(|(a, b)| dot(&a, &b) >= MIN_LONE_LIKENESS)
        };
        suspect.sides.iter().any(alike)
            && suspect.sides.iter().all(|side| margin(side, lone, corpus) >= Some(MIN_MARGIN))
    };
    suspect.lone.iter().find(fits).map(|lone| &lone.name)
}

/// How alike two names are, less how well their sentences tell them apart. Nothing for plain siblings.
fn margin(a: &Side, b: &Side, corpus: &Corpus) -> Option<f32> {
    let centre = |side: &Side| {
        let vectors: Vec<Vec<f32>> =
            side.blanked.iter().map(|text| corpus.vector(text)).collect::<Option<_>>()?;
        Some(mean(vectors.iter().map(Vec::as_slice)))
    };
    let vector = |text: &str| corpus.vector(&Masked::new(text));
    let (x, y) = (&a.name.words, &b.name.words);
    let (name_a, name_b) = (vector(&x.join(" "))?, vector(&y.join(" "))?);
    let (centre_a, centre_b) = (centre(a)?, centre(b)?);
    let giveaway =
        dot(&name_a, &centre_a) + dot(&name_b, &centre_b) - dot(&name_a, &centre_b) - dot(&name_b, &centre_a);
    let alike = |x: &str, y: &str| Some(dot(&vector(x)?, &vector(y)?));
    let (head_a, head_b) = (&x[x.len() - 1], &y[y.len() - 1]);

    // One noun with two modifiers, or two doers, are nearly always two things, however alike they sound.
    let same_head = Name::new(head_a).shares_word(&Name::new(head_b));
    let doer = |words: &[String]| matches!(words, [word] if word.ends_with("er") || word.ends_with("or"));
    if (same_head || (doer(x) && doer(y))) && giveaway >= 0.0 {
        return None;
    }
    let likeness = if same_head {
        let modifiers = alike(&x[..x.len() - 1].join(" "), &y[..y.len() - 1].join(" "))?;
        Some(modifiers).filter(|&likeness| likeness >= MIN_MODIFIER_LIKENESS)?
    } else if x[0] == y[0] {
        (dot(&name_a, &name_b) + alike(head_a, head_b)?) / 2.0
    } else {
        dot(&name_a, &name_b).max(alike(head_a, head_b)?).max(alike(&x[0], &y[0])?)
    };
    Some(likeness - (GIVEAWAY_WEIGHT * giveaway).max(-MAX_CREDIT))
}

/// How surprising the words are that two names share, and which of them are their common subject.
fn shared_subject(history: &History, a: &Candidate, b: &Candidate) -> Option<(f32, Vec<Stem>)> {
    let notes = (a.contexts.len() + b.contexts.len()) as f32;
    // A word's rarity is that of meeting it in another note.
    let rarity = |having: usize| rarity(history.notes.len(), having - 1);
    let theirs = &b.company;
    let (mut surprise, mut shared, mut subject) = (0.0, 0.0, Vec::new());
    for &(stem, ours) in &a.company {
        let Ok(at) = theirs.binary_search_by_key(&stem, |&(stem, _)| stem) else { continue };
        let having = (ours + theirs[at].1) as f32;
        // The first note to have a word is no surprise, and four notes are the measure for any number.
        surprise += (having - 1.0) * 3.0 / (notes - 1.0) * rarity(history.having.of(stem).len());
        shared += having;
        subject.extend((having >= SUBJECT_SHARE * notes).then_some(stem));
    }
    let surprise = surprise / (MIN_SURPRISE * rarity(1));
    let words: usize = a.contexts.iter().chain(&b.contexts).map(|(_, stems)| stems.len()).sum();
    let on_subject = |(_, stems): &(Spot, Vec<Stem>)| {
        let had = subject.iter().filter(|stem| stems.contains(stem)).count();
        had > 0 && 2 * had >= subject.len()
    };
    let parallel = |x: &(Spot, Vec<Stem>)| b.contexts.iter().any(|y| are_parallel(history, x, y));
    let one_subject = surprise >= 1.0
        && shared >= MIN_DENSITY * words as f32
        && [a, b].iter().all(|name| name.contexts.iter().filter(|c| on_subject(c)).count() >= MIN_NOTES)
        && history.count_having(&subject) as f32 <= MAX_SUBJECT_NOTES * notes;
    (one_subject && !a.contexts.iter().any(parallel) && apart(history, a, b)).then_some((surprise, subject))
}

/// Whether two sentences say the same but for a detail, as the rows of a table do.
fn are_parallel(history: &History, a: &(Spot, Vec<Stem>), b: &(Spot, Vec<Stem>)) -> bool {
    let numbers = |spot: Spot| -> Vec<Stem> {
        let tokens = history.sentence(spot).tokens.iter();
        tokens.filter(|token| token.word.class == Class::Number).map(|token| token.word.stem).collect()
    };
    let (ours, theirs) = (numbers(a.0), numbers(b.0));
    let other_figures = !ours.is_empty() && !theirs.is_empty() && ours != theirs;
    let overlap = grammar::overlap(&a.1, &b.1);
    // With no other word changed, it is one statement made under two names.
    let restated = overlap == 1.0 && !other_figures;
    !restated && overlap >= if other_figures { PARALLEL / 2.0 } else { PARALLEL }
}

/// Whether no session uses both names, and neither is a part of the other.
fn apart(history: &History, a: &Candidate, b: &Candidate) -> bool {
    let within = |a: &Candidate, b: &Candidate| words(&a.phrase).iter().all(|stem| b.phrase.contains(stem));
    // "The connect and read timeouts" contrasts two names without spelling out both.
    let mentions = |a: &Candidate, b: &Candidate| {
        let stems = |spot: &Spot| history.sentence(*spot).stems();
        a.spots.iter().map(stems).any(|stems| words(&b.phrase).iter().all(|stem| stems.contains(stem)))
    };
    !(a.sessions.iter().any(|session| b.sessions.contains(session))
        || within(a, b)
        || within(b, a)
        || mentions(a, b)
        || mentions(b, a))
}

fn side(history: &History, candidate: &Candidate) -> Side {
    let name = history.name(&candidate.phrase, &candidate.spots);
    let blank = |&(spot, _): &(Spot, Vec<Stem>)| {
        let mut sentence = String::from(history.quote(spot));
        for found in name.uses(&sentence).into_iter().rev() {
            sentence.replace_range(found.range, "thing");
        }
        Masked::new(&sentence)
    };
    Side { blanked: candidate.contexts.iter().take(MAX_SENTENCES).map(blank).collect(), name }
}
