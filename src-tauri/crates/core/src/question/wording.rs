//! Holds a judge's quotes and new wording to the material that it was shown.

use std::collections::HashSet;
use std::ops::Range;

/// Two long lines. More is no longer a sentence that a user checks at a glance.
const LONGEST_WORDING: usize = 400;
/// Words count as the same if they start with the same letters, this many.
const STEM: usize = 4;

/// Where `quote` is in `text`. Spacing, emphasis and the style of quotation marks may differ, as models tidy them.
pub fn find_quote(text: &str, quote: &str) -> Option<Range<usize>> {
    let quote = quote.trim().trim_matches('…');
    if !quote.contains(char::is_alphanumeric) {
        return None;
    }
    if let Some(at) = text.find(quote) {
        return Some(at..at + quote.len());
    }
    let counts = |c: &char| !c.is_whitespace() && !"*`'\"‘’“”".contains(*c);
    let bare = |text: &str| text.chars().filter(counts).collect::<String>();
    let (bare_text, bare_quote) = (bare(text), bare(quote));
    let before = bare_text[..bare_text.find(&bare_quote)?].chars().count();
    let mut found =
        text.char_indices().filter(|(_, c)| counts(c)).skip(before).take(bare_quote.chars().count());
    let first = found.next()?;
    let last = found.last().unwrap_or(first);
    Some(first.0..last.0 + last.1.len_utf8())
}

/// Whether `text` is one line of prose, with no name, number or path that `evidence` lacks, and mostly in its words.
pub(super) fn is_grounded(text: &str, evidence: &str) -> bool {
    // These would start a metadata line, a heading, a fence or an import where the text is written.
    let is_prose = text.chars().count() <= LONGEST_WORDING
        && text.starts_with(|c: char| c.is_alphanumeric() || "`*\"“".contains(c))
        && !text.contains(|c: char| {
            c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        })
        && !["```", "<!--", "-->", "[tags:", "[source:", " @"].iter().any(|sign| text.contains(sign))
        && text.matches('`').count().is_multiple_of(2);
    let evidence = evidence.to_lowercase();
    let known: HashSet<&str> =
        tokens(&evidence).chain(evidence.split(|c: char| !c.is_alphanumeric())).collect();
    let is_known = |token: &str| {
        let token = token.to_lowercase();
        known.contains(token.as_str())
            || (token.contains(['/', '.', '_'])
                && token.contains(char::is_alphabetic)
                && evidence.contains(&token))
    };
    let code = text.split('`').skip(1).step_by(2).flat_map(tokens);
    let names = text.split(". ").flat_map(|sentence| {
        let named = |&(at, token): &(usize, &str)| {
            is_exact(token) || (at > 0 && token.starts_with(char::is_uppercase))
        };
        tokens(sentence).enumerate().filter(named).map(|(_, token)| less_suffix(token))
    });
    let stem = |word: &str| {
        Some(word.get(..word.char_indices().nth(STEM - 1).map(|(at, c)| at + c.len_utf8())?)?.to_lowercase())
    };
    let stems: HashSet<String> = known.iter().filter_map(|word| stem(word)).collect();
    let (theirs, new): (Vec<String>, Vec<String>) =
        tokens(text).filter_map(stem).partition(|stem| stems.contains(stem));
    is_prose && code.chain(names).all(is_known) && theirs.len() >= new.len()
}

/// What stands between spaces, less quotes and the sentence's punctuation: `src/a.rs`, `--force`, `1.5`.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "`\"“”()[]*,—".contains(c))
        .map(|token| token.trim_end_matches(['.', ';', ':', '!', '?']).trim_matches(['\'', '‘', '’']))
        .map(|token| token.trim_end_matches("'s").trim_end_matches("’s"))
        .filter(|token| !token.is_empty())
}

/// The name in "GPU-based" or "Windows-only".
fn less_suffix(token: &str) -> &str {
    match token.split_once('-') {
        Some((name, word))
            if name.starts_with(char::is_uppercase) && word.chars().all(char::is_lowercase) =>
        {
            name
        }
        _ => token,
    }
}

/// A number, path, flag or identifier.
fn is_exact(token: &str) -> bool {
    token.starts_with('-')
        || token.chars().any(|c| !c.is_alphabetic() && !"-'’".contains(c))
        || token.chars().skip(1).any(char::is_uppercase)
}
