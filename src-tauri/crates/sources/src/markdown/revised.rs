//! Follows a note through helix-bg's own writes, so that one approval does not outdate the next.
//!
//! A plan records which version of a note became which. A version that the user wrote is in no record, so
//! their edits still outdate a finding.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use helix_bg_core::phrase::one_line;
use helix_bg_core::secrets;
use serde::{Deserialize, Serialize};

use super::document::{Document, Piece};
use super::links;
use super::split::trimmed;

/// Bounds what a plan stores. A file of this size is far from being read as one note.
const LARGEST_FOLLOWED_BYTES: usize = 32 << 10;
const MOST_COMPARED: usize = 2000;
/// Fewer letters and digits, such as an item's number, turn up again by chance.
const FEWEST_TELLING: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revised {
    pub from: Version,
    pub to: Version,
    /// The note as it was, [`without_secrets`].
    pub text: String,
}

/// A file, and the version of a note in it.
pub type Version = (PathBuf, String);

/// The notes that a write changes or takes to another path.
pub fn between(before: (&Path, &Document), after: (&Path, &Document)) -> Vec<Revised> {
    let versions = |document: &Document| -> Vec<(String, Piece)> {
        let pieces = document.candidates().into_iter().filter(|it| it.text.len() <= LARGEST_FOLLOWED_BYTES);
        pieces.map(|piece| (piece.version(), piece)).collect()
    };
    let (mut old, mut new) = (versions(before.1), versions(after.1));
    if before.0 == after.0 {
        let had: HashSet<&String> = old.iter().map(|(version, _)| version).collect();
        let kept: HashSet<String> =
            new.iter().map(|it| &it.0).filter(|it| had.contains(it)).cloned().collect();
        old.retain(|(version, _)| !kept.contains(version));
        new.retain(|(version, _)| !kept.contains(version));
    }
    let mut groups: HashMap<_, (Vec<_>, Vec<_>)> = HashMap::new();
    old.iter().for_each(|it| groups.entry(it.1.grain as u8).or_default().0.push(it));
    new.iter().for_each(|it| groups.entry(it.1.grain as u8).or_default().1.push(it));
    let pairs = groups.values().flat_map(|(old, new)| {
        let pairs =
            paired(&Vec::from_iter(old.iter().map(|it| &it.1)), &Vec::from_iter(new.iter().map(|it| &it.1)));
        pairs.into_iter().map(|(was, is)| (old[was], new[is]))
    });
    let revised = pairs.map(|(old, new)| Revised {
        from: (before.0.to_owned(), old.0.clone()),
        to: (after.0.to_owned(), new.0.clone()),
        text: without_secrets(&old.1.text),
    });
    revised.collect()
}

/// Which became which, among changed notes of one grain.
fn paired(old: &[&Piece], new: &[&Piece]) -> Vec<(usize, usize)> {
    let is_pair = |&(was, is): &(usize, usize)| are_alike(&old[was].text, &new[is].text);
    if old.len() == new.len() {
        return (0..old.len()).map(|i| (i, i)).filter(is_pair).collect();
    }
    let all = (0..old.len()).flat_map(|was| (0..new.len()).map(move |is| (was, is)));
    let alike: Vec<_> = all.filter(|_| old.len() * new.len() <= MOST_COMPARED).filter(is_pair).collect();
    let rivals = |pair: &(usize, usize)| alike.iter().filter(|it| it.0 == pair.0 || it.1 == pair.1).count();
    alike.iter().copied().filter(|pair| rivals(pair) == 1).collect()
}

/// Every version that `start` has become, nearest first.
pub fn successors<'a>(start: &'a Version, records: &[&'a Revised]) -> Vec<&'a Version> {
    let (mut found, mut next) = (vec![start], 0);
    while let Some(&version) = found.get(next) {
        for record in records.iter().filter(|record| record.from == *version) {
            if !found.contains(&&record.to) {
                found.push(&record.to);
            }
        }
        next += 1;
    }
    found.split_off(1)
}

/// Where a range of a note's old text is in its new one. `None` if those words have changed.
pub fn follow(old: &str, new: &str, range: Range<usize>) -> Option<Range<usize>> {
    old.get(range.clone())?;
    if range.start == old.len() {
        return Some(new.len()..new.len());
    }
    // An insertion at the end of a line keeps its place if nothing has changed up to there.
    if range.is_empty() && old[range.end..].starts_with('\n') && new.starts_with(&old[..=range.end]) {
        return Some(range);
    }
    let core = Some(trimmed(old, range.clone())).filter(|core| !core.is_empty()).unwrap_or(range.clone());
    let (before, after) = (&old[..core.start], &old[core.end..]);
    let (is_space, is_end) = (char::is_whitespace, |c: char| c == '\n');
    let back = |text: &str, stop: fn(char) -> bool| text.trim_end_matches(|c| !stop(c)).len();
    let on = |text: &str, stop: fn(char) -> bool| old.len() - text.trim_start_matches(|c| !stop(c)).len();
    let (word_start, word_end) = (back(before, is_space), on(after, is_space));
    let previous = back(old[..word_start].trim_end(), is_space);
    let next = on(old[word_end..].trim_start(), is_space);
    let line = back(before, is_end)..on(after, is_end);
    let contexts = [line, previous..next, previous..word_end, word_start..next, word_start..word_end];
    let start = contexts.into_iter().find_map(|context| {
        let words = &old[context.clone()];
        words.chars().filter(|c| c.is_alphanumeric()).nth(FEWEST_TELLING - 1)?;
        let [was, is] = [old, new].map(|text| Vec::from_iter(text.match_indices(words).map(|(at, _)| at)));
        let nth = was.iter().position(|&at| at == context.start).filter(|_| was.len() == is.len())?;
        Some(is[nth] + core.start - context.start)
    })?;
    // The space that was to go with the words may have gone with their neighbours.
    let (lead, trail, end) = (&old[range.start..core.start], &old[core.end..range.end], start + core.len());
    let lead = if new[..start].ends_with(lead) { lead.len() } else { 0 };
    let trail = if new[end..].starts_with(trail) { trail.len() } else { 0 };
    Some(start - lead..end + trail)
}

/// A note's lines without their links to other notes, which an approval elsewhere may have changed.
pub fn said(text: &str) -> HashSet<String> {
    let mut bytes = text.as_bytes().to_vec();
    for link in links::find(text, 0).into_iter().filter(links::Link::names_a_note) {
        bytes[link.whole].fill(b' ');
    }

    let text = String::from_utf8_lossy(&bytes);
    text.lines().filter(|line| line.contains(char::is_alphanumeric)).map(one_line).collect()
}

/// With a star for each byte of a secret, so that offsets hold.
pub fn without_secrets(text: &str) -> String {
    let mut text = text.to_owned();
    for secret in secrets::find(&text) {
        text.replace_range(secret.range.clone(), &"*".repeat(secret.range.len()));
    }
    text
}

/// Whether the shorter text has at least half its words in the other.
pub fn are_alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<HashSet<_>>()
    });
    a.intersection(&b).count() * 2 >= a.len().min(b.len()).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The new text with the part between `«` and `»` in the old one taken out.
    fn without(marked: &str, new: &str) -> Option<String> {
        let range = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
        let range = follow(&marked.replace(['«', '»'], ""), new, range)?;
        Some([&new[..range.start], &new[range.end..]].concat())
    }

    #[test]
    fn words_are_found_again_unless_they_have_changed() {
        assert_eq!(without("Call `vent` or «`cool`».", "Call `air` or `cool`.").unwrap(), "Call `air` or .");
        assert_eq!(without("- Use cone.\n- Buy «cone».", "- Buy cone.").unwrap(), "- Buy .");
        assert_eq!(without("- Use cone.«\n- Buy clay.»", "- Buy clay.").unwrap(), "");
        assert_eq!(without("Port «7» or vent.", "Port 7 or 7 air.").unwrap(), "Port  or 7 air.");
        assert_eq!(without("«Call `vent` now.» Cool.", "Call `air` now. Cool."), None);
        assert_eq!(follow("```\n\n- [a](b)", "```\n\n- [a](c)", 3..3), Some(3..3));
        assert_eq!(without("- Use «cone».\n- Buy cone.", "- Buy cone."), None);
    }
}
