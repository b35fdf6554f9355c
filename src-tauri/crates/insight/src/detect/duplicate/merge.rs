//! The finding for one subject written up twice, and the edits that make one note of it.

use helix_bg_core::finding::{Action, Draft};
use helix_bg_core::note::Note;
use helix_bg_core::secrets;
use helix_bg_text::markdown::{BlockKind, Structure};
use helix_bg_text::words::offset;

use super::claim::Claim;
use super::outline::Outline;
use super::retire::{finding, record, retire};
use super::stand_in::share_a_folder;
use crate::corpus::Corpus;
use crate::file::is_instruction;

/// Below the measured precision, as a merge takes more reading than the other mends.
const PRECISION: f32 = 0.58;
/// An introduction this short says nothing without its block.
const MOST_LABEL_WORDS: usize = 2;

pub fn draft(corpus: &Corpus, kept: usize, others: &[usize]) -> Draft {
    let kept = &corpus.notes[kept];
    let others: Vec<&Note> = others.iter().map(|&note| &corpus.notes[note]).collect();
    let mut draft = finding(kept, &others, "retold", "cover the same ground", PRECISION)
        .summary(format!(
            "Their titles name one subject and their texts are alike. The longest stays in {}, and a merge \
             adds to it every paragraph that it lacks.",
            kept.topic
        ))
        .action(merge(corpus, kept, &others, &others));
    if others.len() == 1 {
        draft = draft.action(Action::new("Keep only the longer", retire(corpus, kept, &others, None)));
    }
    draft.action(record(kept, others.len() + 1))
}

/// Retires `others`, and adds to `kept` the blocks that only those of them in `fuller` have.
pub fn merge(corpus: &Corpus, kept: &Note, others: &[&Note], fuller: &[&Note]) -> Action {
    let mut added = String::new();
    for other in fuller {
        let known = Claim::of(&format!("{}\n{added}", kept.text));
        added += &own_blocks(body(other), &known);
    }
    let end = offset(&kept.text, body(kept)) + body(kept).trim_end().len();
    Action::new("Merge into one note", retire(corpus, kept, others, Some((end, added))))
}

fn body(note: &Note) -> &str {
    Outline::of_any(&note.text).map_or(&note.text, |outline| outline.body)
}

/// Whether the text of `note` would mean the same within `into`, and is welcome there.
pub fn can_move(note: &Note, into: &Note) -> bool {
    let has_relative_link = || Structure::of(&note.text).links.iter().any(|link| !link.to.contains(':'));
    // A finding is stored with its secrets masked, so it cannot carry one over.
    secrets::mask(&note.text) == note.text
        && (!is_instruction(into) || into.file() == note.file())
        && (share_a_folder(note, into) || !has_relative_link())
        && [note, into].iter().all(|note| closes_its_fences(&note.text))
}

/// An open fence would take in what follows it.
fn closes_its_fences(text: &str) -> bool {
    let followed = Structure::of(&format!("{text}\n\nmore"));
    followed.outermost().last().is_none_or(|block| block.kind != BlockKind::Code)
}

/// The blocks that say something which `known` does not, each with the blocks that introduce it or that it
/// introduces. Each starts with a blank line.
fn own_blocks(body: &str, known: &Claim) -> String {
    let (mut own, mut leads, mut is_awaited) = (String::new(), Vec::new(), false);
    for block in blocks(body) {
        let introduces = block.trim_end_matches('*').ends_with(':');
        let is_label = introduces && block.split_whitespace().count() <= MOST_LABEL_WORDS;
        if block.starts_with('#') && !block.contains('\n') {
            (leads, is_awaited) = (vec![block], false);
        } else if is_awaited || !(is_label || known.says(&Claim::of(block))) {
            leads.drain(..).chain([block]).for_each(|block| own += &format!("\n\n{block}"));
            is_awaited = introduces;
        } else {
            leads.retain(|lead| lead.starts_with('#'));
            leads.extend(introduces.then_some(block));
        }
    }
    own
}

/// The text cut where each top-level block starts, so that what a parser skips stays with the block before.
fn blocks(text: &str) -> Vec<&str> {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |at| at + 1);
    let mut cuts = vec![0];
    cuts.extend(Structure::of(text).outermost().map(|block| line_start(block.range.start)));
    cuts.push(text.len());
    cuts.windows(2).map(|cut| text[cut[0]..cut[1]].trim_end()).filter(|block| !block.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_said_in_more_words_already_stays_out() {
        let known = Claim::of(
            "## Rule\n\nOpen the vent fully before each firing.\n\nWipe the shelf, but never when hot.\n\n```\nvent\n```",
        );
        let other = "**Rule**: Open the vent before firing.\n\n**How**:\n\n```\nvent\n```\n\nWipe the shelf when hot.";
        assert_eq!(own_blocks(other, &known), "\n\nWipe the shelf when hot.");
        let narrower =
            Claim::of("Open the vent before firing porcelain.\n\nSweep the floor if wet and each night.");
        let broader = "Open the vent before firing.\n\nSweep the floor each night.";
        assert_eq!(own_blocks(broader, &narrower).trim(), broader);
    }

    #[test]
    fn a_block_moves_with_what_introduces_it() {
        let known = Claim::of(
            "## Steps\n\nVent it.\n\nThen run:\n\n```\nfire --slow\n```\n\n## Care\n\nWear gloves.",
        );
        let other = "## Steps\n\nVent it.\n\nThen run:\n\n```\nfire\n\nlog\n```\n\n## Care\n\nWear gloves.\n\n\
                     ## Cooling\n\nOr else run:\n\n```\nfire --slow\n```\n\n[cones]: https://example.com\n";
        assert_eq!(
            own_blocks(other, &known),
            "\n\n## Steps\n\nThen run:\n\n```\nfire\n\nlog\n```\n\n## Cooling\n\nOr else run:\n\n\
             ```\nfire --slow\n```\n\n[cones]: https://example.com"
        );
    }
}
