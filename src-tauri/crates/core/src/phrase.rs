//! Short phrases for titles, labels and names.

use unicode_normalization::UnicodeNormalization;

use crate::secrets;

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
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= limit {
        return line;
    }
    let kept: String = line.chars().take(limit.saturating_sub(1)).collect();
    let cut = kept.rfind(' ').filter(|&at| at > kept.len() / 2).unwrap_or(kept.len());
    format!("{}…", kept[..cut].trim_end_matches([',', ';', ':', '.']))
}

/// "1 note", "3 notes".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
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
