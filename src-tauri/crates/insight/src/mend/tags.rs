//! Mends within the tags in which prompts are often wrapped, and keeps those tags in place.

use std::ops::Range;

use helix_bg_core::encoding::Splice;
use helix_bg_text::words;

use super::outline::Outline;
use super::{Flaw, holds, splices};

/// Agents read what stands between lines such as `<rules>` and `</rules>` as Markdown, though it is parsed as HTML.
pub fn without_name(
    outline: &Outline,
    block: usize,
    flaw: &Flaw,
    range: Range<usize>,
    dead: &[Range<usize>],
) -> Option<Vec<Splice>> {
    let (opening, rest) = outline.source(block).split_once('\n')?;
    let body = rest.rsplit_once("\n</").map_or(rest, |(body, _)| body);
    let start = words::offset(outline.text, body);
    let within =
        |it: &Range<usize>| holds(&(start..start + body.len()), it).then(|| it.start - start..it.end - start);
    if !opening.trim_end().ends_with('>')
        || opening.starts_with("<!")
        || body.lines().any(|line| line.trim_start().starts_with('<'))
    {
        return None;
    }
    let splices =
        splices(&Outline::of(body), flaw, within(&range)?, &Vec::from_iter(dead.iter().filter_map(within)))?;
    let placed = |it: Splice| {
        (it.range.len() < body.len())
            .then(|| Splice::new(start + it.range.start..start + it.range.end, it.with))
    };
    splices.into_iter().map(placed).collect()
}

/// Whether a cut takes or moves a line such as `</style_rules>`, which the parser reads as the end of the item above.
pub fn is_unseated(text: &str, cut: &Range<usize>) -> bool {
    let (before, within, after) = (&text[..cut.start], &text[cut.clone()], &text[cut.end..]);
    let is_lost = |(at, _): (usize, &str)| {
        let name = within[at + 3..].split('>').next().unwrap_or_default();
        !within.contains(&format!("<{name}"))
    };
    within.match_indices("\n</").any(is_lost)
        || (within.ends_with('\n') && after.starts_with("</") && before.ends_with(' '))
}
