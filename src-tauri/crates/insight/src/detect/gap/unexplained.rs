//! A name that many notes lean on and none explains.

use std::collections::{BTreeMap, BTreeSet};

use helix_bg_code::MANY_NOTES;
use helix_bg_core::finding::{Draft, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::slug;
use helix_bg_text::lexicon::among;
use helix_bg_text::{NameKind, words};
use rustc_hash::FxHashMap;

use super::{Detail, MOST_SHOWN, Reason, asking, is_question, newest, question};
use crate::corpus::Corpus;
use crate::file::is_remembered;

/// The repository defines the name.
const PRECISION: f32 = 0.5;
/// With no repository to ask, the name may be a library's, which needs no note.
const PRECISION_UNCONFIRMED: f32 = 0.3;
/// Such a name counts only if it is central: in one of this many of its project's notes.
const ONE_NOTE_IN: usize = 5;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut users: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut sizes: FxHashMap<Option<&String>, usize> = FxHashMap::default();
    for (i, note) in corpus.written() {
        *sizes.entry(note.project.as_ref()).or_default() += 1;
        for (_, word) in identifiers(corpus, i) {
            let notes = users.entry(word).or_default();
            if notes.last() != Some(&i) {
                notes.push(i);
            }
        }
    }
    let mut common: Vec<_> = users.into_iter().filter(|(_, notes)| notes.len() >= MANY_NOTES).collect();
    common.sort_by_key(|(name, notes)| (std::cmp::Reverse(notes.len()), *name));

    let mut raised: BTreeMap<Option<&String>, Vec<Draft>> = BTreeMap::new();
    for (name, positions) in common {
        let notes: Vec<&Note> = positions.iter().map(|&i| &corpus.notes[i]).collect();
        let project = notes[0].project.as_ref();
        // A name that other projects use too is common knowledge.
        if notes.iter().any(|note| note.project.as_ref() != project) {
            continue;
        }
        let checked =
            corpus.code.checked.iter().find(|checked| checked.notes.binary_search(&positions[0]).is_ok());
        let precision = match checked {
            Some(checked) if checked.activity.defined.contains(name) => PRECISION,
            None if project.is_some() && notes.len() * ONE_NOTE_IN >= sizes[&project] => {
                PRECISION_UNCONFIRMED
            }
            _ => continue,
        };
        let topics: BTreeSet<&str> = notes.iter().map(|note| note.topic.as_str()).collect();
        if topics.len() > 1
            && notes.iter().any(|note| is_remembered(note))
            && !positions.iter().any(|&i| explains(corpus, i, name))
        {
            raised.entry(project).or_default().push(draft(name, &notes, topics.len(), precision));
        }
    }
    raised.into_values().flatten().collect()
}

/// A note's identifiers, each with its offset. A short one may be an ordinary abbreviation.
fn identifiers<'a>(corpus: &Corpus<'a>, note: usize) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
    let text = &corpus.notes[note].text;
    let all = corpus.analysis(note).names.iter().filter(|name| name.kind == NameKind::Identifier);
    all.map(|name| (name.range.start, &text[name.range.clone()]))
        .filter(|(_, word)| word.len() > 5 && word.starts_with(char::is_alphabetic))
}

/// Whether a note is about the name, or has it as the subject of a sentence or a gloss.
fn explains(corpus: &Corpus, position: usize, name: &str) -> bool {
    let (note, sentences) = (&corpus.notes[position], &corpus.analysis(position).sentences);
    let squeezed = |text: &str| slug(text).replace('-', "");
    let is_titled = [&note.topic]
        .into_iter()
        .chain(note.headings.last())
        .any(|title| squeezed(title).contains(&squeezed(name)));
    let is_explained_at = |(at, _): (usize, &str)| {
        let sentence = sentences.iter().find(|sentence| sentence.range.contains(&at));
        let before = &note.text[sentence.map_or(0, |sentence| sentence.range.start)..at];
        let before = before.rsplit(['\n', ':', ';', '|']).next().unwrap_or_default();
        let lead: Vec<String> = words::words(before).map(|(_, word)| word.to_lowercase()).collect();
        let after = note.text[at + name.len()..].trim_start_matches("()").trim_start_matches(['`', '*']);
        let next = words::words(after).next().map_or("", |(_, word)| word);
        let opens = lead.iter().all(|word| among("the a an our class struct type function def fn", word));
        let is_glossed = [":", " (", " - ", " — ", " – ", " = ", ", which ", ", the ", ", a ", ", our "]
            .iter()
            .any(|mark| after.starts_with(mark));
        opens
            || is_glossed
            || among("is are means stands refers", next)
            || lead.last().is_some_and(|word| among("called named", word))
    };
    is_question(note)
        || is_titled
        || identifiers(corpus, position).filter(|(_, word)| *word == name).any(is_explained_at)
}

fn draft(name: &str, notes: &[&Note], topics: usize, precision: f32) -> Draft {
    let shown = newest(notes, MOST_SHOWN);
    let key = Key::Natural(format!("name {} {name}", notes[0].project.as_deref().unwrap_or_default()));
    let draft = Draft::new(
        Kind::Gap,
        key,
        format!("{} notes lean on {name}, and none says what it is", notes.len()),
        precision,
        &shown,
    )
    .summary("An agent that recalls one of them has to work it out again.")
    .with(&Detail { reason: Reason::UnexplainedName, name: Some(name.to_owned()) });
    let facts = vec![format!("{} notes in {topics} topics use it in passing", notes.len())];
    let entry = question(shown[shown.len() - 1], &format!("what is `{name}`, and when should it be used?"));
    asking(
        shown.iter().fold(draft, |draft, note| draft.mark(note, name)),
        facts,
        entry.linking(shown.iter().copied()),
    )
}
