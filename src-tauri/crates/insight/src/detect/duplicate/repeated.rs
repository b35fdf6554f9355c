//! The finding for notes that were found to repeat each other in other words.

use helix_bg_core::finding::{Action, Draft};
use helix_bg_core::note::Note;

use super::LONGEST_PARAPHRASE;
use super::claim::Claim;
use super::merge::{can_move, merge};
use super::retire::{finding, record, retire};
use super::stand_in::{may_stand_in, stand_apart};
use crate::corpus::Corpus;
use crate::file::is_instruction;

/// A short note is retired if `kept` has all its numbers, names and code. Any other is merged into `kept`.
/// One that can be neither is left out, and there is no finding if all are.
pub fn group(corpus: &Corpus, kept: usize, others: &[usize], precision: f32) -> Option<Draft> {
    let (kept_at, kept) = (kept, &corpus.notes[kept]);
    // A line of a list would be a stray paragraph anywhere else, and a section belongs to its document.
    let may_join = |at: usize| {
        let are_sections = kept.file() == corpus.notes[at].file() && !is_instruction(kept);
        [kept_at, at].iter().all(|&at| corpus.is_entry(at) || (are_sections && corpus.is_section(at)))
    };
    let known = Claim::of(&kept.text);
    let (mut repeats, mut fuller): (Vec<&Note>, Vec<&Note>) = Default::default();
    for (&at, other) in others.iter().map(|at| (at, &corpus.notes[*at])) {
        // Instructions restate a point under each heading that it bears on.
        let is_restated = is_instruction(other) && !corpus.is_entry(at) && stand_apart(kept, other);
        if is_restated || !may_stand_in(corpus, kept, other) {
            continue;
        }
        let (adds_no_fact, is_short) =
            (known.has_facts_of(&Claim::of(&other.text)), other.text.len() <= LONGEST_PARAPHRASE);
        if !(adds_no_fact && is_short) && may_join(at) && can_move(other, kept) {
            fuller.push(other);
            repeats.push(other);
        } else if adds_no_fact && (is_short || corpus.is_entry(at)) {
            repeats.push(other);
        }
    }
    let others = Some(repeats).filter(|it| !it.is_empty())?;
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
