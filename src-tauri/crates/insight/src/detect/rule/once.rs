//! What the user said once and, by a judge's word, for good: it overrules a note, or no note records it.

use helix_bg_core::finding::{Action, Draft, Evidence, Key, Kind, detail};
use helix_bg_core::phrase::shorten;
use helix_bg_core::question::{Judgement, Relation, Task, Turn, find_quote};

use super::{noted, record};
use crate::conversations::{Conversations, dated_quote};
use crate::corpus::Corpus;
use crate::detect::judged::{attribute, overruled};
use crate::mend;
use crate::questions::turns::RECENT;

/// Whether a decision is worth a line in every conversation is also a matter of taste.
const WORTH_A_LINE: f32 = 0.6;

pub fn detect(corpus: &Corpus, talk: &Conversations) -> Vec<Draft> {
    let draft = |judged: &Judgement| {
        let turn = talk.turns.iter().rfind(|turn| judged.shown_turns.contains(&turn.id))?;
        let draft = match judged.answer.relation {
            Relation::Overrules => overruling(corpus, turn, judged),
            Relation::Decides => decision(corpus, talk, turn, judged),
            _ => None,
        }?;
        let said =
            judged.answer.quotes.get(1).filter(|it| !it.is_empty()).map_or(&*turn.text, String::as_str);
        let draft = draft.evidence(Evidence::List { facts: vec![dated_quote(turn, said)] });
        Some(attribute(draft, judged).with(&detail::Rule { turns: vec![turn.clone()] }))
    };
    corpus.answers.values().filter(|it| it.task == Task::Turn && it.answer.sure).filter_map(draft).collect()
}

fn overruling(corpus: &Corpus, turn: &Turn, judged: &Judgement) -> Option<Draft> {
    let digest = judged.notes.first()?;
    let (_, note) = corpus.written().find(|&(at, note)| {
        (note.project.is_none() || note.project == turn.project)
            && corpus.answers.digest(corpus.notes, at) == digest
    })?;
    let was = find_quote(&note.text, judged.answer.quotes.first()?)?;
    let title = format!("You have overruled a note: “{}”", shorten(&judged.answer.quotes[0], 80));
    let mut draft = Draft::new(Kind::Rule, key(turn), title, judged.by.confidence, &[note])
        .summary("You said otherwise after it was written, and the agent still believes it.")
        .mark(note, &judged.answer.quotes[0]);
    // What was said in one project is no reason to change, unread, what all the others go by.
    if note.project.is_some() {
        let removal = || Some(Action::new("Remove the statement", [mend::take_out(note, was.clone())?]));
        draft.actions.extend(overruled::corrected(note, was.clone(), judged).or_else(removal));
    }
    Some(draft.action(mend::rewrite(note, was)))
}

fn decision(corpus: &Corpus, talk: &Conversations, turn: &Turn, judged: &Judgement) -> Option<Draft> {
    let line = judged.answer.text.as_str();
    let is_noted =
        noted(corpus, talk, std::slice::from_ref(turn), None, line, turn.project.as_ref()).is_some();
    if line.is_empty() || is_noted || turn.time.is_none_or(|time| time <= corpus.now - RECENT) {
        return None;
    }
    let title = format!("You decided this, and no note says so: {}", shorten(line, 90));
    let mut draft = Draft::new(Kind::Rule, key(turn), title, WORTH_A_LINE * judged.by.confidence, &[])
        .summary("The next conversation will not know of it.");
    draft.actions.extend(record(corpus, talk, turn.project.as_ref(), line));
    Some(Draft { project: turn.project.clone(), ..draft })
}

fn key(turn: &Turn) -> Key {
    Key::Natural(format!("turn {}", turn.id))
}
