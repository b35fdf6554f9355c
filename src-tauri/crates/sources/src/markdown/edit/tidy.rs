//! Leaves a file as its author would after taking lines out.

use std::ops::Range;

use helix_bg_core::encoding::Splice;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::markdown::document::Document;
use crate::markdown::split::trimmed;
use crate::markdown::structure::DIALECT;

/// The removals, with the headings that they leave empty and the blank lines that they leave doubled.
pub fn removals(document: &Document, removals: Vec<Range<usize>>, splices: &[Splice]) -> Vec<Range<usize>> {
    let text = &document.text;
    let mut removals = merged(text, removals);
    let headings: Vec<(Range<usize>, usize)> = document.headings().collect();
    for (i, (heading, level)) in headings.iter().enumerate().rev().filter(|(_, (_, level))| *level > 1) {
        let end =
            headings[i + 1..].iter().find(|next| next.1 <= *level).map_or(text.len(), |next| next.0.start);
        let is_all = |it: &Range<usize>| {
            it.start >= heading.end
                && it.start < end
                && text[heading.end..it.start].trim().is_empty()
                && text[it.end.min(end)..end].trim().is_empty()
        };
        let gains = || splices.iter().any(|splice| (heading.end..=end).contains(&splice.range.start));
        let first = removals.get(removals.partition_point(|it| it.start < heading.end));
        if first.is_some_and(is_all) && !gains() {
            removals.push(heading.clone());
            removals = merged(text, removals);
        }
    }
    for range in &mut removals {
        let (above, below) = (&text[..range.start], &text[range.end..]);
        let is_after_gap = above.len() <= document.front.end || above.ends_with("\n\n");
        if is_after_gap && below.starts_with('\n') {
            range.end += 1;
        } else if above.ends_with("\n\n")
            && below.is_empty()
            && splices.iter().all(|it| it.range.start != text.len())
        {
            range.start -= 1;
        }
    }
    removals
}

/// In order, and joined where only blank lines part them.
fn merged(text: &str, mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = text.get(kept.end..next.start).is_none_or(|between| between.trim().is_empty());
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges
}

/// New numbers for the items after those that go, in each list that counted up by one and that no splice renumbers.
pub fn numbers(document: &Document, removals: &[Range<usize>], splices: &[Splice]) -> Vec<Splice> {
    let (text, from) = (&document.text, document.front.end);
    let (mut lists, mut renumbered) = (Vec::<Vec<Range<usize>>>::new(), Vec::new());
    for (event, range) in Parser::new_ext(&text[from..], DIALECT).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_)) => lists.push(Vec::new()),
            Event::Start(Tag::Item) => {
                let start = trimmed(text, from + range.start..from + range.end).start;
                let digits = text[start..].bytes().take_while(u8::is_ascii_digit).count();
                lists.last_mut().into_iter().for_each(|items| items.push(start..start + digits));
            }
            Event::End(TagEnd::List(_)) => {
                let items = lists.pop().unwrap_or_default();
                let number = |item: &Range<usize>| text[item.clone()].parse::<usize>().ok();
                let Some(first) = items.first().and_then(number) else { continue };
                let goes = |item: &&Range<usize>| removals.iter().any(|it| it.contains(&item.start));
                let is_edited = |item: &Range<usize>| splices.iter().any(|it| it.range.contains(&item.start));
                if items.iter().zip(first..).all(|(item, n)| number(item) == Some(n) && !is_edited(item)) {
                    let staying = items.iter().filter(|item| !goes(item)).zip(first..);
                    let moved_up = staying.filter(|(item, n)| number(item) != Some(*n));
                    renumbered.extend(moved_up.map(|(item, n)| Splice::new(item.clone(), n.to_string())));
                }
            }
            _ => {}
        }
    }
    renumbered
}
