//! Short phrases for titles, labels and names.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use unicode_normalization::UnicodeNormalization;

use crate::secrets;

/// A list is cut after this many, as more are not read.
const MOST_LISTED: usize = 3;

/// A note's first line of prose, with no Markdown lead-in, cut at a word to at most `limit` characters.
pub fn headline(text: &str, limit: usize) -> String {
    // Masking comes first, as a secret that is cut in half is no longer recognised.
    let text = secrets::mask(text);
    let line = text.lines().map(without_lead_in).find(|line| line.chars().any(char::is_alphanumeric));
    shorten(line.unwrap_or(text.trim()), limit)
}

fn without_lead_in(line: &str) -> &str {
    let line = line.trim();
    match line.split_once(' ') {
        Some((lead, rest)) if lead.chars().all(|c| "#-*>".contains(c)) => rest.trim_start(),
        _ => line,
    }
}

/// One line of at most `limit` characters, cut at a word where there is one.
pub fn shorten(text: &str, limit: usize) -> String {
    let line = one_line(text);
    if line.chars().count() <= limit {
        return line;
    }
    let kept: String = line.chars().take(limit.saturating_sub(1)).collect();
    let cut = kept.rfind(' ').filter(|&at| at > kept.len() / 2).unwrap_or(kept.len());
    format!("{}…", kept[..cut].trim_end_matches([',', ';', ':', '.']))
}

/// The words of a text, with one space between them.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The date on the user's calendar.
pub fn day(time: Timestamp) -> Date {
    time.to_zoned(TimeZone::system()).date()
}

/// "1 note", "1200 notes".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// As [`count`], with commas: "1,200 notes".
pub fn counted(n: usize, noun: &str) -> String {
    count(n, noun).replacen(&n.to_string(), &number(n), 1)
}

/// "12,400".
pub fn number(n: usize) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", number(n / 1000), n % 1000) }
}

/// "a, b and c", "a, b, c and 2 more".
pub fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if items.len() <= MOST_LISTED => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", items[..MOST_LISTED].join(", "), items.len() - MOST_LISTED),
    }
}

/// Lower-case letters, digits and `-`: one segment of a new topic, or a tag.
pub fn slug(name: &str) -> String {
    let lower = composed(name).to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

/// A name as it is compared. A Mac may store `é` as two characters in a file's name, where text has one.
pub fn composed(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}

/// Whether two spellings of a project's name differ at most in letter case. The settings go by [`slug`], as a
/// project must not lose its privacy to a `_`.
pub fn is_same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    composed(a).to_lowercase() == composed(b).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_headline_is_the_first_line_of_prose() {
        assert_eq!(headline("---\n## Retry policy\nFive times.", 40), "Retry policy");
        assert_eq!(headline("Segments are sealed at 64 MiB, always.", 32), "Segments are sealed at 64 MiB…");
        assert_eq!(headline("提交之前请先运行测试", 5), "提交之前…");
    }
}
