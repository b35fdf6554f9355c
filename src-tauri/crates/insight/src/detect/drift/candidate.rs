//! Picks out the noun phrases and identifiers that a few notes are about.

use helix_bg_text::grammar::{Bond, Class, Form, Stem, Token};
use rustc_hash::FxHashMap;

use super::Sessions;
use super::history::{History, MAX_WORDS, Phrase, Spot, notes_of, phrases, words};

/// Above this, a name has too many subjects for any to stand out, and only a spreading rename shows.
const MAX_NOTES: usize = 12;
/// What a note is about is in its opening. A word further down is there in passing.
const OPENING: usize = 3;
/// The share of a word's uses in which it must be a whole noun phrase. The rest allows for misreading.
const WHOLE_WORD_SHARE: f32 = 0.7;
/// The same for a phrase, which seldom recurs by chance.
const WHOLE_PHRASE_SHARE: f32 = 0.5;
/// Words that point at a thing and do not name it, as in "the previous commit".
const POINTERS: &str = "same first last next previous new old current whole entire following latest existing";

pub struct Candidate {
    pub phrase: Phrase,
    pub spots: Vec<Spot>,
    /// For each note that has it in its opening, the first place, and the other stems of that sentence.
    pub contexts: Vec<(Spot, Vec<Stem>)>,
    /// The stems of its contexts, in order, each with how many have it.
    pub company: Vec<(Stem, usize)>,
    pub sessions: Vec<usize>,
}

pub fn candidates(history: &History, sessions: &Sessions) -> Vec<Candidate> {
    let mut found: FxHashMap<Phrase, Vec<Spot>> = FxHashMap::default();
    for (spot, rest) in history.spots().filter(|(spot, _)| (spot.sentence as usize) < OPENING) {
        let joined = rest[1..].iter().take_while(|token| token.bond == Bond::Joined).count();
        if rest[0].word.class == Class::Determiner && rest.get(1).is_some_and(|next| next.bond == Bond::Space)
        {
            let name = &rest[1 + usize::from(rest[1].is(history.text(spot), POINTERS))..];
            found.extend(phrases(name).map(|phrase| (phrase, Vec::new())));
        } else if joined > 0 && rest[0].bond != Bond::Joined {
            found.extend(phrases(rest).nth(joined).map(|phrase| (phrase, Vec::new())));
        }
    }
    for (spot, rest) in history.spots() {
        for phrase in phrases(rest) {
            found.entry(phrase).and_modify(|spots| spots.push(spot));
        }
    }
    let candidate = |(phrase, spots): (Phrase, Vec<Spot>)| {
        let notes = notes_of(&spots);
        if notes.len() > MAX_NOTES || !is_whole(history, &phrase, &spots) {
            return None;
        }
        let mut contexts: Vec<(Spot, Vec<Stem>)> = Vec::new();
        let firsts = spots.chunk_by(|a, b| a.note == b.note).map(|same| same[0]);
        for spot in firsts.filter(|spot| (spot.sentence as usize) < OPENING) {
            let mut stems = history.sentence(spot).stems();
            stems.retain(|stem| !phrase.contains(stem));
            // A copy of a sentence is no further evidence.
            if contexts.iter().all(|(_, known)| *known != stems) {
                contexts.push((spot, stems));
            }
        }
        let sessions = notes.iter().map(|&note| sessions.number(history.notes[note as usize])).collect();
        let mut stems: Vec<Stem> = contexts.iter().flat_map(|(_, stems)| stems).copied().collect();
        stems.sort_unstable();
        let company = stems.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
        (2 * contexts.len() > notes.len()).then_some(Candidate { phrase, spots, contexts, company, sessions })
    };
    let mut candidates: Vec<Candidate> = found.into_iter().filter_map(candidate).collect();
    candidates.sort_by_key(|candidate| (candidate.spots[0], words(&candidate.phrase).len()));
    candidates
}

/// Whether `phrase` is a whole noun phrase: not the start or end of a longer one, nor one with its verb.
fn is_whole(history: &History, phrase: &Phrase, spots: &[Spot]) -> bool {
    let places = || spots.iter().map(|&spot| history.around(spot, phrase));
    // One use in the singular shows that "flags" in "feature flags for" is no verb.
    let ends_in_noun = spots.iter().any(|&spot| {
        let (_, own, after) = history.around(spot, phrase);
        let last = own[own.len() - 1];
        last.word.form != Form::Past
            && !is_adverb(last.text(history.text(spot)))
            && (last.word.form != Form::S || own.len() == 1 || !takes_object(after))
    });
    let whole = spots.iter().filter(|&&spot| is_whole_at(history, phrase, spot)).count();

    let left = |(before, own, _): (&[Token], &[Token], &[Token])| {
        before.last().filter(|token| token.is_content() && own[0].bond != Bond::Break).copied()
    };
    let right = |(_, _, after): (&[Token], &[Token], &[Token])| attached(after).copied();
    let always = |beside: Vec<Option<Token>>| {
        let stem = |token: &Option<Token>| token.map(|token| token.word.stem);
        beside.iter().all(|token| stem(token) == stem(&beside[0]))
            && beside.iter().flatten().any(|token| token.word.form == Form::Base || words(phrase).len() == 1)
    };
    let part = words(phrase).len() < MAX_WORDS
        && (always(places().map(left).collect()) || always(places().map(right).collect()));
    let share = if words(phrase).len() == 1 { WHOLE_WORD_SHARE } else { WHOLE_PHRASE_SHARE };
    ends_in_noun && !part && whole as f32 >= share * spots.len() as f32
}

fn is_whole_at(history: &History, phrase: &Phrase, spot: Spot) -> bool {
    let (before, own, after) = history.around(spot, phrase);
    let (text, last) = (history.text(spot), own[own.len() - 1]);
    // A plural or a verb ends a noun phrase, so one that goes on has taken in more.
    let overruns = own.windows(2).any(|pair| pair[0].word.form == Form::S && pair[1].bond == Bond::Space);
    let runs_on = attached(after).is_some_and(|next| {
        let verb = matches!(next.word.form, Form::S | Form::Past);
        let adverb = is_adverb(next.text(text)) || next.is(text, POINTERS);
        next.bond != Bond::Space || !(verb || adverb || last.word.form == Form::S)
    });
    let after_path = text[..own[0].range().start].ends_with(['/', '.']);
    let in_path = after_path
        || after.first().is_some_and(|next| matches!(&text[last.range().end..next.range().start], "/" | "."));
    let is_verb = own.len() == 1 && history.sentence(spot).acts(text, before.len());
    !(overruns || runs_on || in_path || is_verb || matches!(own[0].bond, Bond::Joined | Bond::Hyphen))
}

/// "Locally", but not "reply", "family" or "assembly".
fn is_adverb(word: &str) -> bool {
    word.ends_with("ly") && !["ply", "ily", "mbly"].iter().any(|ending| word.ends_with(ending))
}

/// The first of `after`, if it could go on with the phrase before it.
fn attached(after: &[Token]) -> Option<&Token> {
    after.first().filter(|token| token.is_content() && token.bond != Bond::Break)
}

/// Whether the words after one that ends in `s` make it a verb, and not a plural.
fn takes_object(after: &[Token]) -> bool {
    after.first().is_some_and(|next| next.bond == Bond::Space && next.word.class != Class::Be)
}
