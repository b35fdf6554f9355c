//! A name that the user keeps asking about, and that no note mentions.

use std::collections::{BTreeMap, BTreeSet};

use helix_bg_core::finding::{Draft, Entry, Key, Kind, detail};
use helix_bg_core::hash;
use helix_bg_core::phrase::count;
use helix_bg_text::words;

use super::{Detail, MOST_SHOWN, Reason, asking};
use crate::conversations::dated_quote;
use crate::corpus::Corpus;

/// An estimate: the name may be a library's, which needs no note.
const PRECISION: f32 = 0.3;
const FEWEST_CONVERSATIONS: usize = 3;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let Some(talk) = corpus.conversations else { return Vec::new() };
    // For each project and name, the last question about it in each conversation.
    let mut asked: BTreeMap<(&String, &str), BTreeMap<&str, usize>> = BTreeMap::new();
    for sentence in (0..talk.sentences.len()).filter(|&it| talk.text(it).ends_with(['?', '？'])) {
        let turn = talk.turn(sentence);
        let Some(project) = &turn.project else { continue };
        // A name with a capital, such as GitHub, is mostly a product's.
        let is_code = |word: &str| words::is_compound(word) && word.starts_with(char::is_lowercase);
        for (_, name) in words::outside_addresses(talk.text(sentence)).filter(|(_, word)| is_code(word)) {
            asked.entry((project, name)).or_default().insert(&turn.session, sentence);
        }
    }
    let draft = |((project, name), sentences): ((&String, &str), BTreeMap<&str, usize>)| {
        let (source, file) = talk.rule_files.get(project)?.clone();
        if sentences.len() < FEWEST_CONVERSATIONS || corpus.notes.iter().any(|note| note.text.contains(name))
        {
            return None;
        }
        let sentences = BTreeSet::from_iter(sentences.into_values());
        let quote = |&it: &usize| dated_quote(talk.turn(it), talk.text(it));
        let times = count(sentences.len(), "conversation");
        let title = format!("You have asked about {name} in {times}, and no note mentions it");
        // The key outlives the conversations, so it holds none of their words.
        let key = Key::Natural(hash::hex(["asked", project.as_str(), name]));
        let draft = Draft::new(Kind::Gap, key, title, PRECISION, &[])
            .summary("The agent works it out again each time.")
            .with(&Detail { reason: Reason::Asked, name: Some(name.to_owned()) })
            .with(&detail::Rule { turns: sentences.iter().map(|&it| talk.turn(it).clone()).collect() });
        let task = format!("When you next work with `{name}`, note here what it is and how it is used.");
        let entry = Entry { file: Some(file), ..Entry::insight(&source, task) };
        let facts = sentences.iter().rev().take(MOST_SHOWN).map(quote).collect();
        Some(asking(Draft { project: Some(project.clone()), ..draft }, facts, entry))
    };
    asked.into_iter().filter_map(draft).collect()
}
