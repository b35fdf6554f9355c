//! A three-way merge of lines that are known by their hashes, so that no old text need be kept or sent.
//!
//! Notes are mostly lists. So unlike in git, changes to neighbouring lines do not conflict, and neither do two
//! additions at one place. The result is the same on both machines.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use helix_bg_core::hash;
use serde::{Deserialize, Serialize};
use similar::Algorithm;

/// 48 bits, which any reader of JSON keeps. An odd one says something by itself, and so is wanted only once.
pub type Line = u64;

pub const BLANK: Line = 0;
/// Fewer words may be a label or a command, which rightly stands in two sections.
const WORDS_OF_A_STATEMENT: usize = 5;

/// The three differ only where the sides conflict.
#[derive(Default)]
pub struct Merged {
    pub both: Vec<Line>,
    pub ours: Vec<Line>,
    pub theirs: Vec<Line>,
}

/// Lines that took the place of others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    old: Vec<Line>,
    new: Vec<Line>,
}

pub fn line(text: &str) -> Line {
    let is_statement = text.trim_start().starts_with("- ")
        || (!text.starts_with('#') && text.split_whitespace().count() >= WORDS_OF_A_STATEMENT);
    let hash = (u128::from_be_bytes(hash::of([text])) >> 81) as Line;
    if text.is_empty() { BLANK } else { hash << 1 | Line::from(is_statement) }
}

pub fn lines(text: &str) -> Vec<Line> {
    text.split('\n').map(line).collect()
}

/// `lines` as text again. Each is a line of one of `texts`.
pub fn spell(lines: &[Line], texts: [&str; 2]) -> String {
    let known: HashMap<Line, &str> =
        texts.iter().flat_map(|it| it.split('\n')).map(|it| (line(it), it)).collect();
    lines.iter().filter_map(|line| known.get(line).copied()).collect::<Vec<_>>().join("\n")
}

pub fn merge(base: &[Line], ours: &[Line], theirs: &[Line]) -> Merged {
    let sides = [ours, theirs];
    let mut changes: Vec<_> = (0..2)
        .flat_map(|side| differences(base, sides[side]).into_iter().map(move |it| (side, it)))
        .collect();
    changes.sort_by_key(|(_, (from, _))| (from.start, from.end));
    let (mut merged, mut copied, mut changes) = (Merged::default(), 0, changes.into_iter().peekable());
    while let Some(first) = changes.next() {
        let (mut span, mut group) = (first.1.0.clone(), vec![first]);
        while let Some(next) = changes.next_if(|(_, (from, _))| from.start < span.end || *from == span) {
            span.end = span.end.max(next.1.0.end);
            group.push(next);
        }
        let of = |side: usize| group.iter().filter(move |(own, _)| *own == side).map(|(_, change)| change);
        let [mine, yours] = [0, 1]
            .map(|side| of(side).flat_map(|(_, to)| &sides[side][to.clone()]).copied().collect::<Vec<_>>());
        let holds = |all: &[Line], part: &[Line]| {
            let mut all = all.iter();
            part.iter().all(|line| all.any(|other| other == line))
        };
        let (both, is_conflict) = match (holds(&mine, &yours), holds(&yours, &mine)) {
            (true, true) => (mine, false),
            (true, false) => (mine, yours.is_empty() && group.len() > 1),
            (false, true) => (yours, mine.is_empty() && group.len() > 1),
            _ if ours <= theirs => ([mine, yours].concat(), !span.is_empty()),
            _ => ([yours, mine].concat(), !span.is_empty()),
        };
        let as_it_has_it = |side: usize| {
            let (mut lines, mut at) = (Vec::new(), span.start);
            for (from, to) in of(side) {
                lines.extend(base[at..from.start].iter().chain(&sides[side][to.clone()]));
                at = from.end;
            }
            [&lines, &base[at..span.end]].concat()
        };
        for (all, side) in
            [(&mut merged.both, None), (&mut merged.ours, Some(0)), (&mut merged.theirs, Some(1))]
        {
            all.extend(&base[copied..span.start]);
            all.extend(side.filter(|_| is_conflict).map_or_else(|| both.clone(), as_it_has_it));
        }
        copied = span.end;
    }
    // Both may have added or moved one statement, to different places.
    let [in_ours, in_theirs] = sides.map(standing_once);
    for all in [&mut merged.both, &mut merged.ours, &mut merged.theirs] {
        all.extend(&base[copied..]);
        let mut seen = HashSet::new();
        all.retain(|line| !(in_ours.contains(line) && in_theirs.contains(line)) || seen.insert(*line));
    }
    merged
}

/// What two texts with no past in common are taken to have begun from. Blank lines would pair up whatever
/// stands between them.
pub fn common(ours: &[Line], theirs: &[Line]) -> Vec<Line> {
    let [mut first, second] = [ours.min(theirs), ours.max(theirs)]
        .map(|all| Vec::from_iter(all.iter().copied().filter(|&it| it != BLANK)));
    for (from, _) in differences(&first, &second).into_iter().rev() {
        first.drain(from);
    }
    first.extend((ours.last() == Some(&BLANK) && theirs.last() == Some(&BLANK)).then_some(BLANK));
    first
}

pub fn hunks(old: &[Line], new: &[Line]) -> Vec<Hunk> {
    let worded = |lines: &[Line]| lines.iter().copied().filter(|&line| line != BLANK).collect();
    let hunk =
        |(from, to): (Range<usize>, Range<usize>)| Hunk { old: worded(&old[from]), new: worded(&new[to]) };
    differences(old, new).into_iter().map(hunk).filter(|it| it.old.len() + it.new.len() > 0).collect()
}

/// `new` without those of its changes to `old` that are among the `declined`.
pub fn without(old: &[Line], new: &[Line], declined: &[&Hunk]) -> Vec<Line> {
    let (mut result, mut copied) = (Vec::new(), 0);
    for (from, to) in differences(old, new) {
        let (gone, come) = (&old[from.clone()], &new[to]);
        let within = |part: &[Line], all: &[Line]| part.iter().all(|line| all.contains(line));
        let again: Vec<_> =
            declined.iter().filter(|it| within(&it.old, gone) && within(&it.new, come)).collect();
        let stays = |line: &&Line| again.iter().any(|it| it.old.contains(line));
        let wanted: Vec<Line> =
            come.iter().copied().filter(|line| !again.iter().any(|it| it.new.contains(line))).collect();
        result.extend(&old[copied..from.start]);
        if !again.is_empty()
            && wanted.iter().chain(gone.iter().filter(|it| !stays(it))).all(|&it| it == BLANK)
        {
            result.extend(gone);
        } else {
            result.extend(gone.iter().filter(stays).chain(&wanted));
        }
        copied = from.end;
    }
    [&result, &old[copied..]].concat()
}

fn standing_once(lines: &[Line]) -> HashSet<Line> {
    let mut counts: HashMap<Line, usize> = HashMap::new();
    lines.iter().filter(|&line| line % 2 == 1).for_each(|&line| *counts.entry(line).or_default() += 1);
    counts.into_iter().filter_map(|(line, count)| (count == 1).then_some(line)).collect()
}

fn differences(old: &[Line], new: &[Line]) -> Vec<(Range<usize>, Range<usize>)> {
    helix_bg_sources::differences(Algorithm::Patience, old, new)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each letter is a list item.
    fn list(letters: &str) -> Vec<Line> {
        letters.chars().map(|letter| line(&format!("- {letter}"))).collect()
    }

    fn letters(lines: &[Line]) -> String {
        lines.iter().filter_map(|line| ('A'..='z').find(|it| list(&it.to_string()) == [*line])).collect()
    }

    #[track_caller]
    fn check(base: &str, ours: &str, theirs: &str, expected: [&str; 2]) {
        let merged = merge(&list(base), &list(ours), &list(theirs));
        assert_eq!([letters(&merged.ours), letters(&merged.theirs)], expected);
    }

    #[test]
    fn only_two_fates_of_one_line_conflict() {
        check("abc", "Abc", "aBc", ["ABc", "ABc"]);
        check("abc", "abC", "abcd", ["abCd", "abCd"]);
        check("abc", "c", "a", ["", ""]);
        check("abc", "aBc", "aBxc", ["aBxc", "aBxc"]);
        check("abcd", "aXcd", "aYcD", ["aXcD", "aYcD"]);
        check("abc", "ac", "aBc", ["ac", "aBc"]);
    }

    #[test]
    fn a_declined_change_is_left_out_of_a_later_one() {
        let declined = hunks(&list("abc"), &list("aBcx"));
        let later = |new| letters(&without(&list("abc"), &list(new), &Vec::from_iter(&declined)));
        assert_eq!([later("aBcx"), later("aBcxy"), later("aZcx")], ["abc", "abcy", "aZc"]);
    }

    proptest! {
        #![proptest_config(helix_bg_fixture::seeded(256))]

        #[test]
        fn both_machines_get_one_result_that_loses_and_repeats_nothing(
            texts in [(); 3].map(|()| prop::sample::subsequence(list("abcdefgh"), 0..=8).prop_shuffle()),
        ) {
            let [base, ours, theirs] = &texts;
            let both = merge(base, ours, theirs).both;
            prop_assert_eq!(&both, &merge(base, theirs, ours).both);
            prop_assert_eq!(standing_once(&both).len(), both.len());
            for line in ours.iter().chain(theirs) {
                let is_deleted = base.contains(line) && !(ours.contains(line) && theirs.contains(line));
                prop_assert!(is_deleted || both.contains(line));
            }
        }
    }
}
