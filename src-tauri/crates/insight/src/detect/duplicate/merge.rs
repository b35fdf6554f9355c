//! The finding for one subject written up twice, and the edits that make one note of it.

use helix_bg_core::finding::{Action, Draft};
use helix_bg_core::note::Note;
use helix_bg_core::secrets;
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::claim::Claim;
use super::outline::Outline;
use super::retire::{finding, record, retire};
use super::share_a_folder;
use crate::corpus::Corpus;

/// Below the measured precision, as a merge takes more reading than the other mends.
const PRECISION: f32 = 0.58;

pub fn draft(corpus: &Corpus, kept: usize, others: &[usize]) -> Option<Draft> {
    let kept = &corpus.notes[kept];
    let others: Vec<&Note> = others.iter().map(|&note| &corpus.notes[note]).collect();
    let body = Outline::of(&kept.text)?.body;
    let mut added = String::new();
    for other in &others {
        let known = Claim::of(&format!("{}\n{added}", kept.text));
        added += &own_blocks(Outline::of(&other.text)?.body, &known);
    }
    let end = body.as_ptr() as usize - kept.text.as_ptr() as usize + body.trim_end().len();
    let mut draft = finding(kept, &others, "retold", "cover the same ground", PRECISION)
        .summary(format!(
            "Their titles name one subject and their texts are alike. The longest stays in {}, and a merge \
             adds to it every paragraph that it lacks.",
            kept.topic
        ))
        .action(Action::new("Merge into one note", retire(corpus, kept, &others, Some((end, added)))));
    if others.len() == 1 {
        draft = draft.action(Action::new("Keep only the longer", retire(corpus, kept, &others, None)));
    }
    Some(draft.action(record(kept, others.len() + 1)))
}

/// Whether the text of `note` would mean the same within `into`.
pub fn can_move(note: &Note, into: &Note) -> bool {
    let is_relative = |event: Event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => !dest_url.contains(':'),
        _ => false,
    };
    // A finding is stored with its secrets masked, so it cannot carry one over.
    secrets::mask(&note.text) == note.text
        && (share_a_folder(note, into) || !Parser::new(&note.text).any(is_relative))
        && [note, into].iter().all(|note| closes_its_fences(&note.text))
}

fn closes_its_fences(text: &str) -> bool {
    ["```", "~~~"]
        .iter()
        .all(|fence| text.lines().filter(|line| line.trim_start().starts_with(fence)).count() % 2 == 0)
}

/// The blocks that say something which `known` does not, each with the blocks that introduce it or that it
/// introduces. Each starts with a blank line.
fn own_blocks(body: &str, known: &Claim) -> String {
    let (mut own, mut leads, mut is_awaited) = (String::new(), Vec::new(), false);
    for block in blocks(body) {
        let introduces = block.trim_end_matches('*').ends_with(':');
        if block.starts_with('#') && !block.contains('\n') {
            (leads, is_awaited) = (vec![block], false);
        } else if is_awaited || !known.says(&Claim::of(block)) {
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
    let (mut cuts, mut depth) = (vec![0], 0_usize);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        if depth == 0 {
            cuts.push(text[..range.start].rfind('\n').map_or(0, |at| at + 1));
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    cuts.push(text.len());
    cuts.windows(2).map(|cut| text[cut[0]..cut[1]].trim_end()).filter(|block| !block.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
