//! Takes one name out of a series such as "`a`, `b` and `c`".

use std::ops::Range;
use std::sync::LazyLock;

use helix_bg_core::encoding::Splice;
use helix_bg_text::lexicon::among;
use regex::Regex;

use super::outline::Outline;
use super::{holds, overlap, removal};

static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:,?[ \n>]+(?:and|or|&)[ \n>]+|,[ \n>]*|、| ?/ ?| [+·] )$").expect("a valid pattern")
});

pub struct Enumeration {
    /// Each with any remark in parentheses after it.
    members: Vec<Range<usize>>,
    /// The position of the one that it was found by.
    own: usize,
}

impl Enumeration {
    /// The series that `name` is in, which may be `name` alone.
    pub fn around(outline: &Outline, within: &Range<usize>, name: &Range<usize>) -> Self {
        let text = outline.text;
        let is_bare = !outline.names.contains(name);
        let names: Vec<Range<usize>> = if is_bare {
            bare_names(outline, within, name)
        } else {
            outline.names.iter().filter(|other| holds(within, other)).cloned().collect()
        };
        let mut members: Vec<Range<usize>> = Vec::new();
        for other in names {
            let remark = text[other.end..within.end].strip_prefix(" (").and_then(|rest| rest.find(')'));
            let whole = other.start..remark.map_or(other.end, |at| other.end + at + 3);
            let whole =
                if outline.can_cut(&whole) && !holds(&(other.end..whole.end), name) { whole } else { other };
            if members.last().is_none_or(|last| last.end <= whole.start) {
                members.push(whole);
            }
        }
        let joined = |a: &Range<usize>, b: &Range<usize>| SEPARATOR.is_match(&text[a.end..b.start]);
        let found = members.chunk_by(joined).find_map(|series| {
            let own = series.iter().position(|member| member.start == name.start)?;
            Some(Self { members: series.to_vec(), own })
        });
        found.unwrap_or_else(|| Self { members: vec![name.clone()], own: 0 })
    }

    pub fn range(&self) -> Range<usize> {
        self.members[0].start..self.members[self.members.len() - 1].end
    }

    pub fn is_dead(&self, dead: &[Range<usize>]) -> bool {
        self.members.iter().all(|member| dead.iter().any(|it| overlap(it, member)))
    }

    /// `None` if the sentence around it would no longer read.
    pub fn without_own(&self, outline: &Outline, sentence: &Range<usize>) -> Option<Vec<Splice>> {
        let (text, members, last) = (outline.text, &self.members, self.members.len() - 1);
        let gap = |after: usize| members[after].end..members[after + 1].start;
        let (before, after) =
            (&text[sentence.start..members[0].start], &text[members[last].end..sentence.end]);
        let last_gap = &text[gap(last.checked_sub(1)?)];
        let conjunction = last_gap.trim_matches([',', ' ', '\n', '>']);
        let is_worded = ["and", "or", "&"].contains(&conjunction);
        if last == 1 && !is_pair_free(before, last_gap, after) {
            return None;
        }
        let mut splices = removal::recount(outline, &(sentence.start..members[0].start), members.len())?;
        if self.own == last {
            splices.push(Splice::cut(members[last - 1].end..members[last].end));
            if last > 1 && is_worded && text[gap(last - 2)].starts_with(',') {
                let with = if last > 2 { last_gap.to_owned() } else { format!(" {conjunction} ") };
                splices.push(Splice::new(gap(last - 2), with));
            }
        } else {
            // The gap before the last member holds the conjunction, and one with a line end keeps the wrapping.
            let keeps_next = self.own > 0 && (self.own + 1 == last || text[gap(self.own)].contains('\n'));
            let own = &members[self.own];
            splices.push(Splice::cut(if keeps_next {
                members[self.own - 1].end..own.end
            } else {
                own.start..members[self.own + 1].start
            }));
            if last == 2 && is_worded && last_gap.starts_with(',') {
                splices.push(Splice::cut(members[1].end..members[1].end + 1));
            }
        }
        splices.iter().all(|splice| outline.can_cut(&splice.range)).then_some(splices)
    }
}

/// Whether one of two names can stand for both: no word counts them, and no verb agrees with them.
fn is_pair_free(before: &str, gap: &str, after: &str) -> bool {
    const PAIRING: [&str; 4] = ["both", "either", "neither", "between"];
    const PREPOSITIONS: &str = "after as at before by for from if in into on to unless when with";
    let previous = before.split_whitespace().rev().take(2).map(str::to_lowercase);
    let next = after.trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let ends_phrase = next.is_empty() || among(PREPOSITIONS, next);
    // After a word, a comma alone parts two clauses, as in "After `open`, `read` blocks".
    let is_series = gap.trim() != "," || next.is_empty() || !before.trim_end().ends_with(char::is_alphabetic);
    let later = helix_bg_text::words::words(after).map(|(_, word)| word.to_lowercase());
    !previous.chain(later).any(|word| PAIRING.contains(&word.as_str()))
        && is_series
        && (ends_phrase || !(gap.contains("and") || gap.contains(',')))
}

/// The words that look as much like code as a name does that stands in no code span.
fn bare_names(outline: &Outline, within: &Range<usize>, name: &Range<usize>) -> Vec<Range<usize>> {
    let mut names: Vec<Range<usize>> = helix_bg_text::words::words(&outline.text[within.clone()])
        .map(|(at, word)| outline.name_at(&(within.start + at..within.start + at + word.len())))
        .filter(|other| {
            let word = &outline.text[other.clone()];
            let is_code = word.contains(['_', '.', '/']) || word.chars().skip(1).any(char::is_uppercase);
            holds(within, other) && (is_code || other == name)
        })
        .collect();
    names.dedup();
    names
}

/// Takes a name out of a plain list within code, such as `src/{tax,tip}.rs` or a comment's "a.rs, b.rs".
pub fn in_code(
    text: &str,
    within: Range<usize>,
    name: &Range<usize>,
    dead: &[Range<usize>],
) -> Option<Splice> {
    let mut members = Vec::new();
    let mut start = within.start;
    for part in text[within].split(',') {
        members.push(super::outline::trimmed(text, start..start + part.len()));
        start += part.len() + 1;
    }
    let is_plain = |member: &Range<usize>| !text[member.clone()].replace("()", "").contains([' ', '(', ')']);
    let is_live = |member: &Range<usize>| !member.is_empty() && !dead.iter().any(|it| overlap(it, member));
    if !members.iter().all(is_plain) || !members.iter().any(is_live) {
        return None;
    }
    let own = members.iter().position(|member| holds(member, name))?;
    Some(Splice::cut(match members.get(own + 1) {
        Some(next) => members[own].start..next.start,
        None => members[own.checked_sub(1)?].end..members[own].end,
    }))
}

/// Takes a name out of a brace list, and the braces too if one name is left.
pub fn in_braces(text: &str, name: &Range<usize>, dead: &[Range<usize>]) -> Option<Vec<Splice>> {
    let open = text[..name.start].rfind(['{', '}', '\n', '`']).filter(|&at| text[at..].starts_with('{'))?;
    let close = name.end + text[name.end..].find(['{', '}', '\n', '`'])?;
    let is_path = text[close..].starts_with('}') && text[..open].ends_with(|c: char| !c.is_whitespace());
    let member = in_code(text, open + 1..close, name, dead).filter(|_| is_path)?;
    let braces = [Splice::cut(open..open + 1), Splice::cut(close..close + 1)];
    let is_last_but_one = text[open..close].matches(',').count() == 1;
    Some(braces.into_iter().filter(|_| is_last_but_one).chain([member]).collect())
}
