//! A change of mind: a statement that, by a judge's word, a newer note overrules.

use std::cmp::Reverse;
use std::ops::Range;

use helix_bg_core::finding::{Action, Draft, Edit, FieldKind};
use helix_bg_core::note::Note;
use helix_bg_core::question::{Judgement, Relation};
use helix_bg_core::secrets::REDACTED;
use rustc_hash::FxHashSet;

use super::{attribute, passages};
use crate::corpus::Corpus;
use crate::detect::contradiction;
use crate::mend;
use crate::questions::{in_two_projects, is_current, older_first};

/// The window has keys for this many.
const MOST_ACTIONS: usize = 4;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let notes = corpus.notes;
    let mut judged = corpus.answers.sure_of(notes, Relation::Overrules);
    judged.retain(|&(pair @ [older, newer], _)| {
        pair == older_first(notes, pair)
            && pair.iter().all(|&at| is_current(corpus, at))
            && !in_two_projects(&notes[older], &notes[newer])
            && corpus.meet(&notes[older], &notes[newer])
    });
    // A statement that was overruled twice meets the last word.
    judged.sort_by_key(|&([_, newer], _)| Reverse(notes[newer].last_written()));
    let (mut overruled, mut drafts) = (FxHashSet::default(), Vec::new());
    for (pair @ [older, newer], judged) in judged {
        let ([was, is], text) = (passages::quoted(corpus, pair, judged), &notes[older].text);
        let statement = mend::statement(text, was.clone());
        let is_marked = corpus
            .analysis(older)
            .marks
            .iter()
            .any(|mark| mark.line.contains(&was.start) || mark.covers(text, &text[statement.clone()]));
        if is_marked
            || !mend::is_present(&notes[older], was.clone())
            || !overruled.insert((older, statement.start))
        {
            continue;
        }
        let mut draft = contradiction::draft(corpus, (older, was.clone()), (newer, is), judged.by.confidence);
        if let Some(update) = corrected(&notes[older], was, judged) {
            // A correction does all that a mark or a rewrite would.
            if draft.actions.len() == MOST_ACTIONS {
                draft.actions.remove(1);
            }
            draft.actions.insert(0, update);
        }
        if notes[older].project.is_none() && notes[newer].project.is_some() {
            // One project's exception is no reason to change what all the others go by.
            let changes_it = |edit: &Edit| edit.target().is_some_and(|target| target.note == notes[older].id);
            draft.actions.retain(|action| !action.edits.iter().any(changes_it));
        }
        // A first review of a long memory finds dozens at once.
        drafts.push(Draft { urgent: false, ..attribute(draft, judged) });
    }
    drafts
}

/// Puts the judge's wording in the place of its quote.
pub fn corrected(note: &Note, quote: Range<usize>, judged: &Judgement) -> Option<Action> {
    let (old, new) = (&note.text[quote.clone()], judged.answer.text.as_str());
    let is_whole = ["`", "**"].iter().all(|sign| old.matches(sign).count().is_multiple_of(2));
    let is_quoted = judged.answer.quotes.first().is_some_and(|quoted| quoted == old);
    if !is_quoted || !is_whole || new.is_empty() || new.contains(REDACTED) || old.contains("\n\n") {
        return None;
    }
    let stop = &old[old.trim_end_matches(['.', ',', ';', ':']).len()..];
    let new = format!("{}{stop}", new.trim_end_matches(['.', ',', ';', ':']));
    let edit = mend::correct(note, quote, &new)?;
    Some(Action::new("Update the older statement", [edit]).editable(FieldKind::Text, new))
}
