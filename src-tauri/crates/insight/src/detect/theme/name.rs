//! Names a group of notes from its distinctive words.

use std::collections::{BTreeMap, BTreeSet};

use helix_bg_core::phrase::headline;
use helix_bg_core::secrets;
use helix_bg_text::words;

use crate::corpus::Corpus;
use crate::similarity::TermId;

const FEWEST_USERS: usize = 3;
const LONGEST_HEADLINE: usize = 120;

/// The terms that at least half of the notes use as a word, best first: heavy here, rare elsewhere, and in
/// the notes' first lines.
pub fn distinctive(corpus: &Corpus, notes: &[usize]) -> Vec<TermId> {
    let terms = &corpus.similarity.terms;
    let mut uses: BTreeMap<TermId, Uses> = BTreeMap::new();
    for &note in notes {
        let text = &corpus.notes[note].text;
        let (spelled, in_headline) = (free_standing(text), free_standing(&headline(text, LONGEST_HEADLINE)));
        for &(term, weight) in terms.of(note) {
            let uses = uses.entry(term).or_default();
            uses.notes += 1;
            uses.weight += weight;
            uses.as_a_word += usize::from(spelled.contains(terms.name(term)));
            uses.in_headline += usize::from(in_headline.contains(terms.name(term)));
        }
    }
    let project = words::terms(corpus.notes[notes[0]].project.as_deref().unwrap_or_default());
    let numbers = words::terms(words::NUMBERS);
    uses.retain(|&term, uses| {
        let name = terms.name(term);
        uses.as_a_word >= FEWEST_USERS.max(notes.len().div_ceil(2))
            && name.chars().filter(|c| c.is_alphabetic()).count() >= 2
            && !project.iter().chain(&numbers).any(|word| word == name)
    });
    let merit = |(term, uses): (TermId, Uses)| {
        let own = uses.notes as f32 / terms.spread(term) as f32;
        let merit = uses.weight * own.sqrt() * (1.0 + uses.in_headline as f32 / notes.len() as f32);
        (own >= super::OWN_WORD, merit, term)
    };
    let mut ranked: Vec<(bool, f32, TermId)> = uses.into_iter().map(merit).collect();
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    ranked.into_iter().map(|(_, _, term)| term).collect()
}

#[derive(Default)]
struct Uses {
    notes: usize,
    weight: f32,
    as_a_word: usize,
    in_headline: usize,
}

/// The terms of a text's words, less the tails of paths and file names such as `.py`.
fn free_standing(text: &str) -> BTreeSet<String> {
    let free = words::words(text).filter(|&(at, _)| !text[..at].ends_with(['.', '/', '-']));
    free.map(|(_, word)| word).collect::<BTreeSet<_>>().into_iter().flat_map(words::terms).collect()
}

/// A term as the notes spell it: the two-word phrase that it mostly stands in, or else the word.
pub fn spell(corpus: &Corpus, notes: &[usize], term: TermId) -> String {
    let stem = corpus.similarity.terms.name(term);
    let mut spellings: [BTreeMap<String, BTreeSet<usize>>; 2] = Default::default();
    for &note in notes {
        let text = secrets::mask(&corpus.notes[note].text).to_lowercase();
        let all: Vec<(usize, &str)> = words::words(&text).collect();
        for (i, &(_, word)) in all.iter().enumerate().filter(|(_, (_, word))| words::stem(word) == stem) {
            spellings[0].entry(word.to_owned()).or_default().insert(note);
            for pair in all[i.saturating_sub(1)..all.len().min(i + 2)].windows(2) {
                let ((start, first), (next, second)) = (pair[0], pair[1]);
                let is_noun_like =
                    |word: &str| !words::is_stop_word(word) && word.chars().all(char::is_alphabetic);
                if matches!(&text[start + first.len()..next], " " | "-")
                    && is_noun_like(first)
                    && is_noun_like(second)
                {
                    spellings[1].entry(format!("{first} {second}")).or_default().insert(note);
                }
            }
        }
    }
    let users = spellings[0].values().flatten().collect::<BTreeSet<_>>().len();
    let [word, phrase] = spellings.map(|all| all.into_iter().rev().max_by_key(|(_, notes)| notes.len()));
    let phrase = phrase.filter(|(_, notes)| notes.len() >= FEWEST_USERS && 3 * notes.len() >= 2 * users);
    phrase.or(word).map_or_else(|| stem.to_owned(), |(spelling, _)| spelling)
}
