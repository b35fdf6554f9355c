//! Names a group of notes from its distinctive words.

use std::collections::{BTreeMap, BTreeSet};

use crate::corpus::Corpus;
use crate::similarity::TermId;
use crate::text::{secrets, words};

const FEWEST_USERS: usize = 3;

/// The terms that at least half of the notes use, those that are heavy here and rare elsewhere first.
pub fn distinctive(corpus: &Corpus, notes: &[usize]) -> Vec<TermId> {
    let terms = &corpus.similarity.terms;
    let mut sums: BTreeMap<TermId, (usize, f32)> = BTreeMap::new();
    for &(term, weight) in notes.iter().flat_map(|&note| terms.of(note)) {
        let (users, sum) = sums.entry(term).or_default();
        (*users, *sum) = (*users + 1, *sum + weight);
    }
    let project = words::terms(corpus.notes[notes[0]].project.as_deref().unwrap_or_default());
    let can_name = |name: &str| {
        name.chars().filter(|c| c.is_alphabetic()).count() >= 2 && !project.iter().any(|word| word == name)
    };
    let mut ranked: Vec<(f32, TermId)> = sums
        .into_iter()
        .filter(|&(term, (users, _))| {
            users >= FEWEST_USERS && 2 * users >= notes.len() && can_name(terms.name(term))
        })
        .map(|(term, (users, sum))| (sum * (users as f32 / terms.spread(term) as f32).sqrt(), term))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, term)| term).collect()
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
