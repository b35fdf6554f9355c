//! Splits a note into sentences, and tells its prose from its code.

use std::ops::Range;

use crate::markdown::Structure;
use crate::words::offset;

/// Editors wrap lines at 60 columns or more.
const WRAP_COLUMN: usize = 50;

/// The byte ranges of the sentences outside code blocks. A heading, list item or table row ends one.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    outside(text, code(text, false).into_iter())
}

pub(crate) fn outside(text: &str, code_blocks: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for run in runs(text, code_blocks) {
        let mut start = run.start;
        for end in breaks(&text[run.clone()]).into_iter().map(|at| run.start + at).chain([run.end]) {
            let piece = &text[start..end];
            if piece.contains(char::is_alphanumeric) {
                found.push(end - piece.trim_start().len()..start + piece.trim_end().len());
            }
            start = end;
        }
    }
    found
}

/// Whether the sentence that starts at an offset is a Markdown heading.
pub fn is_heading_at(text: &str, start: usize) -> bool {
    text[..start].trim_end_matches(' ').ends_with('#')
}

/// The byte ranges of code blocks and, with `inline`, of code spans.
pub fn code(text: &str, inline: bool) -> Vec<Range<usize>> {
    let may_hold_a_block = ["```", "~~~", "    ", "\t"].iter().any(|sign| text.contains(sign));
    if !(may_hold_a_block || inline && text.contains('`')) {
        return Vec::new();
    }
    let structure = Structure::of(text);
    if inline { structure.code() } else { structure.code_blocks().collect() }
}

/// The parts of a sentence between its commas, colons, semicolons and conjunctions.
pub fn clauses(sentence: &str) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    for chunk in sentence.split_whitespace() {
        let (at, joins) = (offset(sentence, chunk), matches!(chunk, "and" | "but"));
        if joins || chunk.ends_with([',', ';', ':']) {
            found.push(sentence[start..if joins { at } else { at + chunk.len() - 1 }].trim());
            start = at + chunk.len();
        }
    }
    found.push(sentence[start..].trim());
    found.retain(|clause| !clause.is_empty());
    found
}

/// Paragraphs, headings, list items and table rows, without their markers.
fn runs(text: &str, code_blocks: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut blocks = code_blocks.peekable();
    let mut runs: Vec<Range<usize>> = Vec::new();
    // The previous line, if the next one may continue it.
    let (mut at, mut open) = (0, None::<&str>);
    for line in text.split_inclusive('\n') {
        let (range, trimmed) = (at..at + line.len(), line.trim());
        at = range.end;
        while blocks.next_if(|block| block.end <= range.start).is_some() {}
        if trimmed.is_empty() || blocks.peek().is_some_and(|block| block.start < range.end) {
            open = None;
            continue;
        }
        let (lead, alone) = (lead_in(line), trimmed.starts_with(['#', '|']));
        let starts_anew = trimmed.starts_with(char::is_uppercase) || trimmed.starts_with("**");
        let is_field = trimmed.starts_with("**") && (trimmed.contains("**:") || trimmed.contains(":**"));
        let continues = open.is_some_and(|previous| {
            let marker = line[..lead].trim();
            let same_quote = marker == ">" && previous.starts_with('>');
            let cut_short = starts_anew && is_short_line(previous);
            (marker.is_empty() || same_quote) && !(alone || is_field || cut_short || has_a_bullet(trimmed))
        });
        match runs.last_mut() {
            Some(run) if continues => run.end = range.end,
            _ => runs.push(range.start + lead..range.end),
        }
        open = (!alone).then_some(trimmed);
    }
    runs
}

/// Whether a line was ended on purpose, and not wrapped.
pub fn is_short_line(line: &str) -> bool {
    line.len() < WRAP_COLUMN
}

/// Whether a line opens with a bullet that Markdown does not know: a symbol, an emoji or "(2)".
fn has_a_bullet(line: &str) -> bool {
    let first = line.split_once(' ').map_or("", |(first, _)| first);
    let number = first.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_symbol = |c: char| !c.is_ascii() && !c.is_alphanumeric() && !"–—«»".contains(c);
    number.is_some_and(|it| it.parse::<u8>().is_ok())
        || first.starts_with(is_symbol) && !first.contains(char::is_alphanumeric)
}

/// The offsets at which a sentence ends within one run.
fn breaks(run: &str) -> Vec<usize> {
    let (mut ends, mut in_code) = (Vec::new(), false);
    for (at, sign) in run.char_indices() {
        let rest = &run[at + sign.len_utf8()..];
        match sign {
            '`' => in_code = !in_code && rest.contains('`'),
            '。' | '！' | '？' | '।' if !in_code => ends.push(run.len() - rest.len()),
            '.' | '!' | '?' | '؟' if !in_code => {
                let after = rest.trim_start_matches(['"', '\'', '”', '’', ')', '*', '_']);
                if after.starts_with(char::is_whitespace) && !is_part_of_word(&run[..at], sign, after) {
                    ends.push(run.len() - after.len());
                }
            }
            _ => {}
        }
    }
    ends
}

/// Whether `sign` closes an abbreviation, an initial or a name such as `save!`, and not a sentence.
fn is_part_of_word(before: &str, sign: char, after: &str) -> bool {
    const ABBREVIATIONS: &str = "e.g i.e vs cf approx incl esp fig dr mr mrs prof st u.s";
    let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
    let goes_on = !after.trim_start().starts_with(|c: char| c.is_uppercase() || "`*".contains(c));
    let initial = word.len() == 1 && word.starts_with(char::is_uppercase);
    let abbreviated = ABBREVIATIONS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let is_letter = |part: &str| part.chars().count() == 1 && part.starts_with(char::is_alphabetic);
    // As in "p.m. at" and "z. B.".
    let dotted = goes_on && word.contains('.') && word.split('.').all(is_letter);
    let spaced =
        is_letter(word) && after.trim_start().split_once(". ").is_some_and(|(next, _)| is_letter(next));
    match sign {
        '.' => {
            abbreviated || initial || dotted || spaced || (goes_on && (word == "etc" || word.ends_with('.')))
        }
        _ => goes_on,
    }
}

/// The length of a line's indent and its heading, quote or list marker.
fn lead_in(line: &str) -> usize {
    let rest = line.trim_start();
    let marker = rest.split_once(' ').map(|(first, _)| first).filter(|first| {
        let number = first.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u8>().is_ok());
        number || first.chars().all(|c| "#-*+>".contains(c))
    });
    line.len() - rest[marker.map_or(0, str::len)..].trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(sentences(text).into_iter().map(|range| &text[range]).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_sentence_may_start_in_lower_case_and_hold_dots() {
        check(
            "Use v1.2 (e.g. On CI). npm reads `a. B` first! Call save! twice.",
            &["Use v1.2 (e.g. On CI).", "npm reads `a. B` first!", "Call save! twice."],
        );
        check(
            "Fire at 6 a.m. on Mondays. Brenne z. B. montags.",
            &["Fire at 6 a.m. on Mondays.", "Brenne z. B. montags."],
        );
        check("先运行测试。再提交", &["先运行测试。", "再提交"]);
    }

    #[test]
    fn markdown_structure_ends_a_sentence_and_wrapping_does_not() {
        check(
            "# Ports\n- one\n  wrapped\n2. two\n\n```\nNot. Prose.\n```\nHost is a\nPort is b\n| x |",
            &["Ports", "one\n  wrapped", "two", "Host is a", "Port is b", "| x |"],
        );
        check("• fire\n⚠️ vent\n(3) cool\n— slowly", &["• fire", "⚠️ vent", "(3) cool\n— slowly"]);
        let wrapped = "The nightly job copies every sealed segment over to\nAmazon and checks it.";
        check(wrapped, &[wrapped]);
    }
}
