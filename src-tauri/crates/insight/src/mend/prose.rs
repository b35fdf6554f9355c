//! Takes a dead name out of prose with the least that must go with it: its place in a series, an aside, a clause,
//! the sentence, or the item or row that describes it.

use std::ops::Range;
use std::sync::LazyLock;

use helix_bg_core::encoding::Splice;
use helix_bg_text::grammar::{Form, base_verb};
use helix_bg_text::lexicon::{among, is_stop_word};
use helix_bg_text::sentences;
use regex::Regex;

use super::enumeration::{self, Enumeration};
use super::outline::{Kind, Outline};
use super::{holds, overlap, removal};

/// A longer sentence nearly always says something besides what it says about one name.
const MOST_WORDS: usize = 30;
/// What stands before one of these is a statement of its own. The grammar knows only English, so some others are here.
const CONJUNCTIONS: &str =
    "and but because except unless und aber weil außer et mais sauf pero porque excepto и но";

/// What may stand before a statement: a checkbox, a symbol, a label in bold.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\[[ xX]\] )?[^\x00-\x7F]* ?(?:\*\*[^*\n]+(?::\*\*|\*\*:|\*\* [-–—]) +)?"));
/// What follows a name that the rest describes.
static DESCRIBES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[*_]*(?: \([^)]*\))?(?:$|:|：| +(?:--?|–|—|→|->|=) )"));
/// What starts a clause that can be left off the end of a sentence.
static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:;| —| –| --?|,[ \n]+(?:and|but|so|then|while|which|not|see|e\.g\.,?|like|including)|,?[ \n]+such as)[ \n]+",
    )
});
/// What joins a second statement to a sentence.
static JOINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:;|,[ \n]+(?:and|but|or|then|while|whereas)|[ \n](?:and|but)[ \n]+(?:never|always|do|don't|then|we|you))[ \n]",
    )
});
/// What joins a name to its place.
static PLACED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[ \n]+(?:[a-z]+[ \n]+)?(?:in|from|at|under|of)[ \n]+$|^ \($"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A dead name in its sentence.
struct Use<'a> {
    outline: &'a Outline<'a>,
    /// With its code span or link, and its neighbours if the whole series is dead.
    name: Range<usize>,
    sentence: Range<usize>,
    dead: &'a [Range<usize>],
}

pub fn without_name(
    outline: &Outline,
    paragraph: usize,
    range: Range<usize>,
    dead: &[Range<usize>],
) -> Option<Vec<Splice>> {
    let found = match Use::of(outline, paragraph, &range, dead)? {
        Ok(found) => found,
        Err(series) => return series,
    };
    let (item, starts) = (outline[paragraph].parent, found.sentence.start == outline[paragraph].range.start);
    if starts && found.is_described() {
        if outline[item].kind == Kind::Item && outline.siblings(paragraph).0.is_empty() {
            return removal::block(outline, item);
        }
        if !outline.source(paragraph).contains('\n') {
            return removal::described(outline, paragraph);
        }
    }
    if found.is_to_be_made() {
        return None;
    }
    found.aside().or_else(|| found.clause()).or_else(|| {
        (found.is_all_about_it() && !found.may_be_leant_on(paragraph))
            .then(|| removal::sentences(outline, paragraph, found.with_sequels(paragraph)))?
    })
}

pub fn cell_without_name(
    outline: &Outline,
    cell: usize,
    range: Range<usize>,
    dead: &[Range<usize>],
) -> Option<Vec<Splice>> {
    let row = Some(outline[cell].parent).filter(|&row| outline[row].kind == Kind::Row)?;
    let splices = match Use::of(outline, cell, &range, dead)? {
        Err(series) => series?,
        Ok(found) => {
            let is_first = found.live(&(outline[row].range.start..found.name.start)).next().is_none();
            let is_key =
                found.sentence.start == outline[cell].range.start && found.is_described() && is_first;
            let says_no_more = || {
                let is_alone = found.sentence == outline[cell].range && found.is_all_about_it();
                is_alone && is_first && (found.is_bare() || outline.siblings(cell).0.is_empty())
            };
            let smaller = || {
                let is_one_of_several = found.sentence != outline[cell].range && found.is_all_about_it();
                let sentence = || removal::sentences(outline, cell, found.with_sequels(cell));
                found.aside().or_else(|| found.clause()).or_else(|| is_one_of_several.then(sentence)?)
            };
            match smaller().filter(|_| !is_key) {
                Some(splices) => splices,
                None => return (is_key || says_no_more()).then(|| removal::block(outline, row))?,
            }
        }
    };
    let width = |text: &str| text.chars().count();
    let cut: usize = splices.iter().map(|it| width(&outline.text[it.range.clone()])).sum();
    let lost = cut.saturating_sub(splices.iter().map(|it| width(&it.with)).sum());
    let end = outline[cell].range.end;
    let padding = outline.is_aligned(cell).then(|| Splice::new(end..end, " ".repeat(lost)));
    Some(splices.into_iter().chain(padding).collect())
}

/// The length of the checkbox or label that a sentence starts with.
pub fn label_len(sentence: &str) -> usize {
    LABEL.find(sentence).map_or(0, |label| if label.as_str().ends_with(' ') { label.end() } else { 0 })
}

/// "It retries", or the terse "Retries on failure".
fn has_no_subject_of_its_own(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let mut words = lower.split_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    // In "Tests must pass" and "Tests live in", the first word is a noun.
    let is_verb = |word: &str| {
        among("are were have do can must should may will go live need stay", word)
            || base_verb(word) == Some(word)
    };
    let is_terse =
        matches!(Form::of(first), Form::S | Form::Past) && first != "always" && !is_stop_word(first);
    among("it its", first) || (is_terse && first.chars().all(char::is_alphabetic) && !is_verb(second))
}

type Series = Option<Vec<Splice>>;

impl<'a> Use<'a> {
    /// `Err` if it is one of a series with live names, with the mend for that.
    fn of(
        outline: &'a Outline<'a>,
        block: usize,
        range: &Range<usize>,
        dead: &'a [Range<usize>],
    ) -> Option<Result<Self, Series>> {
        let name = outline.name_at(range);
        let sentence = outline.sentences(block).into_iter().find(|it| holds(it, &name))?;
        let code = outline.text[name.clone()].strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        let listed =
            code.and_then(|_| enumeration::in_code(outline.text, name.start + 1..name.end - 1, range, dead));
        if let Some(splices) = enumeration::in_braces(outline.text, range, dead).or(listed.map(|it| vec![it]))
        {
            return Some(Err(Some(splices)));
        }
        let series = Enumeration::around(outline, &sentence, &name);
        if !series.is_dead(dead) {
            return Some(Err(series.without_own(outline, &sentence)));
        }
        Some(Ok(Self { outline, name: series.range(), sentence, dead }))
    }

    fn before(&self) -> &'a str {
        let before = &self.outline.text[self.sentence.start..self.name.start];
        &before[label_len(before)..]
    }

    fn after(&self) -> &'a str {
        &self.outline.text[self.name.end..self.sentence.end]
    }

    fn is_subject(&self) -> bool {
        let before = self.before().trim_matches(|c: char| !c.is_alphanumeric());
        before.is_empty() || before.eq_ignore_ascii_case("the")
    }

    /// Whether the name heads a description, as in "`sync.rs`: walks the folders".
    fn is_described(&self) -> bool {
        self.is_subject() && DESCRIBES.is_match(self.after())
    }

    /// Whether the sentence says to put something there, which holds though the place is gone.
    fn is_to_be_made(&self) -> bool {
        let name = &self.outline.text[self.name.clone()];
        let is_folder = name.contains('/') && !name.rsplit('/').next().unwrap_or_default().contains('.');
        let mut words = self.before().split_whitespace();
        let is_a_place = self.before().split_whitespace().last().is_some_and(|it| among("in into to", it));
        (is_folder || is_a_place)
            && words.any(|word| among("add create save write put store", &word.to_lowercase()))
    }

    /// Chinese and Japanese leave out what the last sentence named, so no word shows that the next depends on it.
    fn may_be_leant_on(&self, block: usize) -> bool {
        let rest = &self.outline.text[self.sentence.end..self.outline[block].range.end];
        rest.lines().next().is_some_and(|line| line.contains(helix_bg_text::words::is_unspaced))
    }

    /// Whether the sentence is little more than the name, as "See `sync.rs`" is.
    fn is_bare(&self) -> bool {
        self.words(&self.sentence) <= 2
    }

    /// The names in a range that still lead somewhere.
    fn live(&self, range: &Range<usize>) -> impl Iterator<Item = &Range<usize>> {
        let is_live = |name: &&Range<usize>| {
            !overlap(name, &self.name) && !self.dead.iter().any(|dead| overlap(dead, name))
        };
        let range = range.clone();
        self.outline.names.iter().filter(move |name| holds(&range, name)).filter(is_live)
    }

    /// How many words of a range stand outside names.
    fn words(&self, range: &Range<usize>) -> usize {
        let words = helix_bg_text::words::words(&self.outline.text[range.clone()]);
        words
            .map(|(at, _)| range.start + at)
            .filter(|at| !self.outline.is_in_name(*at) && !self.name.contains(at))
            .count()
    }

    /// The matches in the sentence that are outside names and parentheses.
    fn top_level(&self, regex: &Regex) -> Vec<Range<usize>> {
        let start = self.sentence.start + label_len(&self.outline.text[self.sentence.clone()]);
        let found = regex.find_iter(&self.outline.text[start..self.sentence.end]);
        let ranges = found.map(|it| start + it.start()..start + it.end());
        ranges
            .filter(|it| !self.outline.is_in_name(it.start) && self.parentheses(it.start).is_none())
            .collect()
    }

    /// The innermost parentheses of prose around a byte.
    fn parentheses(&self, around: usize) -> Option<Range<usize>> {
        let mut open = Vec::new();
        let signs = self.outline.text[self.sentence.clone()].match_indices(['(', ')']);
        for (at, sign) in signs.map(|(at, sign)| (self.sentence.start + at, sign)) {
            match sign {
                _ if self.outline.is_in_name(at) => {}
                "(" => open.push(at),
                _ => match open.pop() {
                    Some(start) if start < around && around < at => return Some(start..at + 1),
                    _ => {}
                },
            }
        }
        None
    }

    /// Whether a range speaks of no live name but the place of the dead one.
    fn has_no_other(&self, range: &Range<usize>) -> bool {
        let is_its_place = |other: &Range<usize>| {
            self.outline.text.get(self.name.end..other.start).is_some_and(|it| PLACED.is_match(it))
        };
        self.live(range).all(is_its_place)
    }

    /// Cuts "(see `old.rs`)", or the place in "`Parser` in `old.rs`".
    fn aside(&self) -> Option<Vec<Splice>> {
        let text = self.outline.text;
        let range = match self.parentheses(self.name.start) {
            // What else is in the parentheses stays, as in "(`old`, 138 columns)".
            Some(aside) if aside.start + 1 == self.name.start && self.after().starts_with(", ") => {
                self.name.start..self.name.end + 2
            }
            Some(aside) if aside.start > self.sentence.start && self.has_no_other(&aside) => {
                text[..aside.start].trim_end().len()..aside.end
            }
            _ => {
                let placed = self.live(&(self.sentence.start..self.name.start)).last()?;
                let link = &text[placed.end..self.name.start];
                let is_place = PLACED.is_match(link) && link.split_whitespace().count() == 1 && link != " (";
                let is_path = text[self.name.clone()].contains(['/', '.']);
                (is_place && is_path).then_some(placed.end..self.name.end)?
            }
        };
        self.outline.can_cut(&range).then(|| vec![Splice::cut(range)])
    }

    /// Cuts the clause that holds the name, if it is the last or stands between semicolons.
    fn clause(&self) -> Option<Vec<Splice>> {
        let text = self.outline.text;
        let joints = self.top_level(&CLAUSE);
        let previous = joints.iter().rfind(|joint| joint.end <= self.name.start);
        let next = joints.iter().find(|joint| joint.start >= self.name.end);
        let is_semicolon = |joint: &Range<usize>| text[joint.clone()].starts_with(';');
        let end = self.sentence.start + text[self.sentence.clone()].trim_end_matches(['.', '!']).len();
        let mut splices = Vec::new();
        let range = match (previous, next) {
            (Some(previous), None) if self.words(&(self.sentence.start..previous.start)) >= 2 => {
                previous.start..end
            }
            (Some(previous), Some(next)) if is_semicolon(previous) && is_semicolon(next) => {
                previous.start..next.start
            }
            (None, Some(next)) if is_semicolon(next) && !removal::leans_back(&text[next.end..]) => {
                let start = self.name.start - self.before().len();
                let first = text[next.end..].chars().next().filter(|c| c.is_ascii_lowercase());
                let is_capital = !text[start..].starts_with(char::is_lowercase);
                let capital = |c: char| Splice::new(next.end..next.end + 1, c.to_ascii_uppercase());
                splices.extend(first.filter(|_| is_capital).map(capital));
                start..next.end
            }
            _ => return None,
        };
        let leads_on = text[range.clone()].ends_with(':');
        // In "`old`, only after review; never on Fridays", the condition outlives the name.
        let has_condition = previous.is_none() && self.after().starts_with(',');
        let is_clean =
            self.has_no_other(&range) && self.outline.can_cut(&range) && !leads_on && !has_condition;
        splices.push(Splice::cut(range));
        is_clean.then_some(splices)
    }

    /// Whether nothing true goes with the sentence.
    fn is_all_about_it(&self) -> bool {
        let sentence = &self.outline.text[self.sentence.clone()];
        // Lines with no full stop are as likely a rule each.
        if sentence.contains('\n')
            && !sentence.trim_end_matches(['*', ')']).ends_with(['.', '!', ':', '。'])
            && sentence.lines().rev().skip(1).any(sentences::is_short_line)
        {
            return false;
        }
        let is_single = self.top_level(&JOINT).is_empty();
        // In Chinese and Japanese, a name that comes first is as often an object or a place.
        if self.is_subject() && !self.after().contains(helix_bg_text::words::is_unspaced) {
            return is_single || self.has_no_other(&self.sentence);
        }
        let is_main = self.parentheses(self.name.start).is_none_or(|it| it.start == self.sentence.start);
        is_single
            && is_main
            && !self.joins_another()
            && self.has_no_other(&self.sentence)
            && self.words(&self.sentence) <= MOST_WORDS
    }

    /// Whether the name is in one of two statements, as in "Back up and run `old`" or "Run `old` and check the log".
    fn joins_another(&self) -> bool {
        let after: Vec<&str> = self.after().split_whitespace().collect();
        self.before().split_whitespace().skip(1).any(|word| among(CONJUNCTIONS, word))
            || after.windows(2).any(|pair| pair[0] == "and" && base_verb(pair[1]) == Some(pair[1]))
    }

    /// The sentence, and those after it that go on about "it".
    fn with_sequels(&self, block: usize) -> Range<usize> {
        let goes_on = |next: &Range<usize>| has_no_subject_of_its_own(&self.outline.text[next.clone()]);
        let later = self.outline.sentences(block).into_iter().filter(|it| it.start >= self.sentence.end);
        let last =
            later.take_while(goes_on).last().filter(|_| self.is_subject() || self.words(&self.sentence) <= 3);
        self.sentence.start..last.map_or(self.sentence.end, |last| last.end)
    }
}
