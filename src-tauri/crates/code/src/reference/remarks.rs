//! Tells a remark about one version from a statement that the project uses it.
//!
//! A bound, a ban, a comparison or a fact about a release stays true when the project moves on, and would
//! become false with another number in it.

use std::ops::Range;
use std::sync::LazyLock;

use helix_bg_text::lexicon::{among, is_negation};
use regex::Regex;

use super::gone::pattern;
use super::layout::Layout;

/// Wherever these stand, the sentence says what is wrong with a release, or what came with it.
const VERDICTS: &str = "unsupported incompatible eol forbidden banned prohibited disallowed lack lacks lacking \
    break breaks broke broken breaking crash crashes fail fails failed failing hang hangs bug bugs buggy regression \
    workaround polyfill unavailable added fixed landed shipped released changed than unlike versus vs compared \
    nicht kein keine pas não не";
/// The same, in scripts that do not set such words apart.
const UNSPACED_VERDICTS: &str = "不支持 不兼容 不再 不要 禁止 以前 未満 非対応 ません ない 않 미지원 금지";
/// A version after one of these is a condition, or where a move starts or ends.
const CONDITIONS: &str = "if when unless before after from except prior starting latest available wait upgrade \
    upgrading downgrade migrate migrating migration move moving switch switching";

/// What stands just before the name of a version that is a bound, or that something else asks for.
static LEADS: LazyLock<Regex> = LazyLock::new(|| {
    let bound = "below|under|above|beyond|through|up to|at most|as of|max|maximum:?";
    let opening = "^[^a-z]*(?:in|on|for|with)";
    let asked = "[0-9`] (?:only )?(?:needs|requires|supports)(?: at least)?";
    pattern(&format!("(?:(?:^|[ (])(?:{bound})|{opening}|{asked}) [*`]*$"))
});
static UPPER_BOUND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^[ *`(]*(?:(?:and|or|&) (?:earlier|older|below|lower|less|under|before|prior)|at most|及?以下|이하)",
    )
});

/// `version` runs from the start of `name` to the end of its number.
pub fn is_remark(layout: &Layout, heading: &str, name: &str, version: Range<usize>) -> bool {
    let sentence = layout.sentence(version.start);
    let (before, after) = (sentence.start..version.start, version.end..sentence.end.max(version.end));
    let text = &layout.text[sentence.clone()];
    let clause = layout.text[after.clone()].split([',', ';']).next().unwrap_or_default();
    let is_against = |word: String| is_negation(&word) || among(VERDICTS, &word);
    let is_numbered = |(at, _): &(usize, &str)| {
        text[at + name.len()..].trim_start_matches([' ', 'v']).starts_with(|c: char| c.is_ascii_digit())
    };
    LEADS.is_match(&layout.text[before.clone()])
        || UPPER_BOUND.is_match(clause)
        || is_where_it_happens(layout, before.clone())
        || text.match_indices(name).filter(is_numbered).count() > 1
        || layout.words(before).any(|word| among(CONDITIONS, &word))
        || layout.words(after.start..after.start + clause.len()).any(|word| is_negation(&word))
        || layout.words(sentence).any(|word| among(VERDICTS, &word))
        || UNSPACED_VERDICTS.split(' ').any(|word| text.contains(word))
        || heading.split(' ').map(str::to_lowercase).any(is_against)
        || layout.lead_ins(version.start).into_iter().flat_map(|lead| layout.words(lead)).any(is_against)
}

/// "Effects run twice in React 18", but not "written in Go 1.21" or "a server in Go 1.21".
fn is_where_it_happens(layout: &Layout, before: Range<usize>) -> bool {
    match &layout.words(before).collect::<Vec<_>>()[..] {
        [earlier @ .., last] if last == "in" => {
            !earlier.first().is_some_and(|first| among("a an", first))
                && !earlier.iter().any(|word| among("written implemented built developed", word))
        }
        _ => false,
    }
}
