//! The finding for notes that were found to repeat each other in other words.

use helix_bg_core::finding::{Action, Draft};
use helix_bg_core::note::Note;

use super::LONGEST_PARAPHRASE;
use super::claim::Claim;
use super::merge::{can_move, merge};
use super::retire::{finding, record, retire};
use super::stand_in::may_stand_in;
use crate::corpus::Corpus;

/// A short note is retired if `kept` has all its numbers, names and code. Any other is merged into `kept`.
/// One that can be neither is left out, and there is no finding if all are.
pub fn group(corpus: &Corpus, kept: usize, others: &[usize], precision: f32) -> Option<Draft> {
    let kept = &corpus.notes[kept];
    let known = Claim::of(&kept.text);
    let adds_no_fact = |note: &Note| known.has_facts_of(&Claim::of(&note.text));
    let mut others: Vec<&Note> = others.iter().map(|&note| &corpus.notes[note]).collect();
    others
        .retain(|other| may_stand_in(corpus, kept, other) && (adds_no_fact(other) || can_move(other, kept)));
    if others.is_empty() {
        return None;
    }
    let says_more = |other: &&Note| {
        !adds_no_fact(other) || (other.text.len() > LONGEST_PARAPHRASE && can_move(other, kept))
    };
    let fuller: Vec<&Note> = others.iter().copied().filter(says_more).collect();
    let mut draft = finding(kept, &others, "repeated", "say the same", precision)
        .summary(format!("They tell the agent one thing in different words. One stays in {}.", kept.topic));
    if !fuller.is_empty() {
        draft.actions.push(merge(corpus, kept, &others, &fuller));
    }
    let label = if others.len() == 1 { "Retire the repeat" } else { "Retire the repeats" };
    Some(
        draft
            .action(Action::new(label, retire(corpus, kept, &others, None)))
            .action(record(kept, others.len() + 1)),
    )
}
