//! Picks the plans that may be finished or replaced, each with the later notes that would show it.

use std::collections::BTreeMap;

use helix_bg_core::note::{Note, Place};
use helix_bg_core::phrase::headline;
use helix_bg_core::purpose::Role;
use helix_bg_core::question::{Question, Task};
use helix_bg_text::lexicon::among;
use helix_bg_text::words::words;
use jiff::SignedDuration;

use super::may_be_shown;
use crate::corpus::Corpus;

/// Where a plan goes when it is done with.
pub const ARCHIVE: &str = "archive";
const TITLES: &str = "plan plans roadmap todo todos checklist milestone";
const LONGEST_TITLE: usize = 60;
/// A plan that was touched more lately is still in use.
const RESTED: SignedDuration = SignedDuration::from_hours(7 * 24);
const LATER_NOTES: usize = 2;
const LEAST_WORDS: f32 = 0.15;
const MOST_PLANS: usize = 50;
/// Behind the best pairs, as a finished plan wastes room where a false note misleads.
const PROMISE: f32 = 0.35;

pub struct Plan {
    /// One note, or all those of one file.
    pub parts: Vec<usize>,
    pub later: Vec<usize>,
    pub question: Question,
}

/// The open `plan` questions.
pub fn plans(corpus: &Corpus) -> Vec<(f32, Question)> {
    let open = all(corpus).into_iter().filter(|plan| corpus.answers.get(&plan.question.id).is_none());
    open.map(|plan| (PROMISE, plan.question)).collect()
}

/// The latest first.
pub fn all(corpus: &Corpus) -> Vec<Plan> {
    let (mut files, mut plans) = (BTreeMap::<_, Vec<usize>>::new(), Vec::new());
    let is_open = |note: &Note| may_be_shown(corpus, note) && note.role != Role::Loaded && !is_archived(note);
    for (at, note) in corpus.written().filter(|(_, note)| is_open(note)) {
        match &note.place {
            Place::File { path, .. }
                if path.iter().rev().take(2).any(|name| names_a_plan(&name.to_string_lossy())) =>
            {
                files.entry(path).or_default().push(at);
            }
            _ if names_a_plan(title(&note.text)) => plans.push(vec![at]),
            _ => {}
        }
    }
    plans.extend(files.into_values());
    let written = |parts: &Vec<usize>| parts.iter().filter_map(|&at| corpus.notes[at].last_written()).max();
    plans.retain(|parts| written(parts).is_some_and(|time| corpus.now.duration_since(time) > RESTED));
    plans.sort_by_key(|parts| std::cmp::Reverse(written(parts)));
    let plan = |parts: Vec<usize>| {
        // By words alone, so that a pass with no vectors asks the same question.
        let scored = |&at: &usize| {
            let nearest = corpus.similarity.related_in_project(at).iter();
            nearest.map(move |it| (corpus.similarity.words(at, it.note), it.note))
        };
        let mut near: Vec<(f32, usize)> = parts.iter().flat_map(scored).collect();
        let planned = written(&parts);
        near.retain(|&(words, at)| words >= LEAST_WORDS && corpus.notes[at].last_written() > planned);
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut later: Vec<usize> = Vec::new();
        for (_, at) in near {
            if later.len() < LATER_NOTES && !later.contains(&at) {
                later.push(at);
            }
        }
        let texts: Vec<&str> = parts.iter().map(|&at| corpus.notes[at].text.as_str()).collect();
        let whole = Note { text: texts.join("\n\n"), ..corpus.notes[parts[0]].clone() };
        let shown: Vec<&Note> =
            [&whole].into_iter().chain(later.iter().map(|&at| &corpus.notes[at])).collect();
        Plan { question: Question::about(Task::Plan, &[], &shown), parts, later }
    };
    plans.into_iter().take(MOST_PLANS).map(plan).collect()
}

impl Plan {
    pub fn title(&self, corpus: &Corpus) -> String {
        let first = &corpus.notes[self.parts[0]];
        headline(
            first.headings.first().filter(|_| self.parts.len() > 1).unwrap_or(&first.text),
            LONGEST_TITLE,
        )
    }
}

/// A short first line, or what stands before its colon.
fn title(text: &str) -> &str {
    let line = text.trim_start().lines().next().unwrap_or_default();
    let is_title = line.starts_with('#') || (line.len() <= LONGEST_TITLE && !line.ends_with('.'));
    if is_title { line } else { line.split_once(':').map_or("", |(label, _)| label) }
}

fn names_a_plan(title: &str) -> bool {
    words(title).flat_map(|(_, word)| word.split('_')).any(|word| among(TITLES, &word.to_lowercase()))
}

fn is_archived(note: &Note) -> bool {
    let in_folder = note.file().is_some_and(|path| path.iter().any(|name| name == ARCHIVE));
    in_folder || note.topic.split(['/', '-']).any(|part| part.starts_with(ARCHIVE))
}
