//! Has a judge look over what the other detectors raised: to confirm or drop the doubtful, to name a theme, and
//! to reword a sentence that no mechanical mend leaves well.

use helix_bg_core::finding::detail::{self, ChangeKind, Decay, Reference};
use helix_bg_core::finding::{Action, Draft, Edit, Evidence, Field, FieldKind, Kind, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::question::{Judgement, Question, Relation, Task};
use helix_bg_core::secrets::REDACTED;
use rustc_hash::FxHashMap;

use super::{attribute, is_judged, repeats};
use crate::corpus::Corpus;
use crate::questions::may_be_shown;

/// Each settles a finding that the user would see anyway, so it goes before most pairs.
const PROMISE: f32 = 0.6;
/// Of each task, for the best findings.
const MOST_OPEN: usize = 20;
const USES_A_TERM: usize = 3;
const NOTES_A_THEME: usize = 8;
/// A decay finding below this precision is in doubt, as is a name that no commit took away.
const DOUBTFUL: f32 = 0.6;
/// A finding that takes more questions to settle is more than a stray example.
const MOST_NAMES: usize = 4;

/// Applies the answers to `drafts`, and returns the questions that are still open. `rename` gives a theme a name.
pub fn review(
    corpus: &Corpus,
    drafts: &mut Vec<Draft>,
    rename: fn(&mut Draft, &str),
) -> Vec<(f32, Question)> {
    let positions = corpus.written().map(|(at, note)| (note.id.as_str(), at)).collect();
    let mut review = Review { corpus, positions, open: Vec::new() };
    let reviewed = std::mem::take(drafts).into_iter().filter_map(|draft| match draft.kind {
        Kind::Drift => review.drift(draft),
        Kind::Theme => review.theme(draft, rename),
        Kind::Decay => review.decay(draft).map(|draft| review.reworded(draft)),
        Kind::Contradiction if !is_judged(&draft) => {
            review.contradiction(draft).map(|draft| review.reworded(draft))
        }
        _ => Some(draft),
    });
    *drafts = reviewed.collect();
    repeats::drop_doubles(drafts);
    review.open.into_iter().map(|question| (PROMISE, question)).collect()
}

struct Review<'a> {
    corpus: &'a Corpus<'a>,
    positions: FxHashMap<&'a str, usize>,
    open: Vec<Question>,
}

impl<'a> Review<'a> {
    fn drift(&mut self, draft: Draft) -> Option<Draft> {
        let Evidence::Timeline { terms } = &draft.evidence else { return Some(draft) };
        // The first uses, so that a new note makes no new question.
        let uses =
            terms.iter().flat_map(|term| term.uses.iter().take(USES_A_TERM)).map(|it| it.note.as_str());
        let names: Vec<&str> = terms.iter().map(|term| term.term.as_str()).collect();
        let judged = self.ask(Task::Terms, &names, uses);
        settled(draft, judged, Relation::Same)
    }

    fn theme(&mut self, mut draft: Draft, rename: fn(&mut Draft, &str)) -> Option<Draft> {
        let judged =
            self.ask(Task::Theme, &[], draft.notes.iter().take(NOTES_A_THEME).map(|it| it.note.as_str()));
        if let Some(name) = judged.map(|judged| &judged.answer.text).filter(|name| !name.is_empty()) {
            rename(&mut draft, name);
        }
        settled(draft, judged, Relation::Same)
    }

    fn decay(&mut self, draft: Draft) -> Option<Draft> {
        let references = detail::read::<Decay>(&draft.detail).unwrap_or_default().references;
        let cited: Vec<_> =
            references.iter().flat_map(|it| it.notes.iter().map(move |note| (it, note))).collect();
        let is_doubtful = draft.precision < DOUBTFUL || references.iter().all(|it| it.commit.is_empty());
        if !is_doubtful || cited.len() > MOST_NAMES {
            return Some(draft);
        }
        let ask = |(it, note): (&Reference, &String)| {
            self.ask(Task::Name, &[&it.name, &change(it)], [note.as_str()])
        };
        let answers: Vec<Option<&Judgement>> = cited.into_iter().map(ask).collect();
        // One stale name is enough, and only all of them can clear it.
        let stale = answers.iter().flatten().find(|judged| judged.answer.relation == Relation::Stale);
        let cleared = || answers.iter().flatten().next().filter(|_| answers.iter().all(Option::is_some));
        let precision = draft.precision;
        let draft = settled(draft, stale.or_else(cleared).copied(), Relation::Stale)?;
        Some(Draft { precision: draft.precision.max(precision), ..draft })
    }

    /// A judge's word on the pair outweighs the grammar's: it has a finding of its own, or there is none.
    fn contradiction(&self, draft: Draft) -> Option<Draft> {
        let position = |i: usize| self.positions.get(draft.notes.get(i)?.note.as_str()).copied();
        let judged = position(0)
            .zip(position(1))
            .and_then(|(a, b)| self.corpus.answers.between(self.corpus.notes, a, b));
        judged.is_none_or(|judged| !judged.answer.sure).then_some(draft)
    }

    /// Fills in the actions that leave the wording to the user.
    fn reworded(&mut self, mut draft: Draft) -> Draft {
        let mut first = None;
        for at in 0..draft.actions.len() {
            let Some((note, sentence)) = self.left_to_the_user(&draft.actions[at]) else { continue };
            let changed = changes(&draft, note, sentence);
            let judged = self.ask(Task::Reword, &[sentence, &changed], [note.id.as_str()]);
            let is_usable = |it: &&Judgement| {
                !["", sentence].contains(&it.answer.text.as_str()) && !it.answer.text.contains(REDACTED)
            };
            let Some(judged) = judged.filter(|it| it.answer.relation == Relation::Reworded).filter(is_usable)
            else {
                continue;
            };
            fill_in(&mut draft.actions[at], &judged.answer.text);
            first.get_or_insert((at, judged));
        }
        let Some((at, judged)) = first else { return draft };
        // It goes before a mark or a retirement, and after a mend that needed no judge.
        let place = draft.actions.iter().position(|action| !is_mechanical(action)).unwrap_or(at).min(at);
        draft.actions[place..=at].rotate_right(1);
        draft.summary += &format!(" The new wording is by {}.", judged.by.name);
        draft
    }

    /// The note and the sentence of an action from [`crate::mend::rewrite`].
    fn left_to_the_user(&self, action: &Action) -> Option<(&'a Note, &'a str)> {
        let [Edit::Revise { target, revisions }] = &action.edits[..] else { return None };
        let [Revision::Replace { range, with }] = &revisions[..] else { return None };
        let note = &self.corpus.notes[*self.positions.get(target.note.as_str())?];
        let sentence = note.text.get(range.clone())?;
        (sentence == with && !sentence.contains(REDACTED)).then_some((note, sentence))
    }

    /// The sure answer, if there is one. A question with no answer is left open.
    fn ask<'i>(
        &mut self,
        task: Task,
        subject: &[&str],
        ids: impl IntoIterator<Item = &'i str>,
    ) -> Option<&'a Judgement> {
        let note = |id| self.positions.get(id).map(|&at| &self.corpus.notes[at]);
        let mut notes: Vec<&Note> = ids.into_iter().map(note).collect::<Option<_>>()?;
        notes.dedup_by_key(|note| note.id.as_str());
        if !notes.iter().all(|note| may_be_shown(self.corpus, note)) {
            return None;
        }
        let question = Question::about(task, subject, &notes);
        let judged = self.corpus.answers.get(&question.id);
        if judged.is_none() && self.open.iter().filter(|open| open.task == task).count() < MOST_OPEN {
            self.open.push(question);
        }
        judged.filter(|judged| judged.answer.sure)
    }
}

/// The draft with the judge's confidence if the answer is `confirming`, and nothing if it is another.
fn settled(draft: Draft, judged: Option<&Judgement>, confirming: Relation) -> Option<Draft> {
    let Some(judged) = judged else { return Some(draft) };
    (judged.answer.relation == confirming)
        .then(|| Draft { precision: judged.by.confidence, ..attribute(draft, judged) })
}

/// What a finding says has changed, as far as it bears on one sentence.
fn changes(draft: &Draft, note: &Note, sentence: &str) -> String {
    let Some(Decay { mut references }) = detail::read(&draft.detail) else {
        let others = draft.marks.iter().filter(|mark| mark.note != note.id);
        return others.map(|mark| format!("Another note says: {}", mark.text)).collect();
    };
    references.retain(|it| it.notes.contains(&note.id));
    let is_named = |it: &Reference| sentence.contains(&it.name);
    if references.iter().any(is_named) {
        references.retain(is_named);
    }
    references.iter().map(change).collect::<Vec<_>>().join(" ")
}

fn change(Reference { name, change, now, .. }: &Reference) -> String {
    match (change, now) {
        (ChangeKind::Signature, None) => format!("`{name}` has other parameters now."),
        (ChangeKind::Missing, None) => format!("`{name}` is not in the repository."),
        (_, None) => format!("`{name}` has been removed."),
        (_, Some(now)) => format!("`{name}` is now `{now}`."),
    }
}

fn fill_in(action: &mut Action, text: &str) {
    if let [Edit::Revise { revisions, .. }] = &mut action.edits[..]
        && let [Revision::Replace { with, .. }] = &mut revisions[..]
    {
        text.clone_into(with);
    }
    action.label = action.label.replacen("Rewrite", "Update", 1);
    action.field = Some(Field { kind: FieldKind::Text, value: text.to_owned() });
}

fn is_mechanical(action: &Action) -> bool {
    let replaces = |edit: &Edit| matches!(edit, Edit::Revise { revisions, .. } if revisions.iter().any(|it| matches!(it, Revision::Replace { .. })));
    action.field.is_none() && action.edits.iter().any(replaces)
}
