//! Splits text into words, and words into stems.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashSet;

/// The numbers that are commonly spelled out, each at the position of its value.
pub const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";

/// Runs of letters, digits and `_`, each with its byte offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(move |word| (word.as_ptr() as usize - text.as_ptr() as usize, word))
}

/// The lower-case English stem.
pub fn stem(word: &str) -> String {
    static ENGLISH: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    ENGLISH.stem(&word.to_lowercase()).into_owned()
}

/// Whether a lower-case word is an English function word.
pub fn is_stop_word(word: &str) -> bool {
    const WORDS: &str = "a about after all also an and any are as at be because been before being both but by can \
        could did do does each every for from had has have he her here his how i if in into is it its just may me \
        more most must my no nor not of on once only or other our out over s she should so some such t than that \
        the their them then there these they this those through to too under until up us very was we were what \
        when where which while who why will with would you your";
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    SET.contains(word)
}

/// The stems of the words that carry meaning, in order. Scripts without spaces give pairs of characters.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for (_, word) in words(text) {
        if word.chars().any(is_unspaced) {
            terms.extend(character_pairs(word).into_iter().map(stem));
        } else if !is_stop_word(&word.to_lowercase()) {
            terms.push(stem(word));
        }
    }
    terms
}

/// The words within an identifier: `parseHTTPHeader` and `parse_http_header` both have three.
pub fn parts(identifier: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in identifier.split('_').filter(|piece| !piece.is_empty()) {
        let letters: Vec<(usize, char)> = piece.char_indices().collect();
        let lower = |i: usize| letters.get(i).is_some_and(|(_, c)| c.is_lowercase());
        let mut start = 0;
        for (i, &(at, letter)) in letters.iter().enumerate().skip(1) {
            // Two lower-case letters, so that the plural in `URLs` starts no word.
            if letter.is_uppercase() && (lower(i - 1) || (lower(i + 1) && lower(i + 2))) {
                parts.push(&piece[start..at]);
                start = at;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

/// What comes before the web address in a run of text without spaces, or all of it if it has none.
pub fn before_address(chunk: &str) -> &str {
    if !chunk.contains('/') {
        return chunk;
    }
    chunk.find("https://").or_else(|| chunk.find("http://")).map_or(chunk, |at| &chunk[..at])
}

/// Whether a character is of a script that puts no spaces between words: Chinese, Japanese, Thai and kin.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{3134F}')
}

/// Whether a text is English or only code, judged by its script and its function words.
pub fn is_english(text: &str) -> bool {
    /// Function words of the larger languages in Latin script, less those that are English or common in code.
    const OTHER: &str = "aber auch auf aus bei das dem den der ein eine einem einen einer für immer ist jede jeder \
        kein keine nach nicht noch nur oder sich sind und von vor wenn werden wird zu zum zur \
        aux avant avec cette chaque dans des du est et la le les ne pas pour que qui sont sur une \
        antes cada como con del el está las los para pero por se siempre una \
        ao da das dos não são uma che della di gli il nel ogni sono een het niet op van voor wordt zijn \
        att det ikke inte och og på som är jest nie się bir için ve yang dan untuk tidak của không và";
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| OTHER.split_whitespace().collect());
    let (mut latin, mut other_script, mut english, mut other) = (0, 0, 0, 0);
    // Only spaces split here, as the pieces of a path or a flag are no evidence.
    for word in text.split_whitespace().take(400) {
        for c in word.chars().filter(|c| c.is_alphabetic()) {
            match c {
                ..='\u{024F}' | '\u{1E00}'..='\u{1EFF}' => latin += 1,
                // One such character says about as much as three letters.
                _ if is_unspaced(c) => other_script += 3,
                _ => other_script += 1,
            }
        }
        if (2..=6).contains(&word.len()) && word.chars().skip(1).all(char::is_lowercase) {
            let word = word.to_lowercase();
            english += usize::from(is_stop_word(&word));
            other += usize::from(SET.contains(word.as_str()));
        }
    }
    other_script * 2 <= latin && (other < 2 || other <= english)
}

/// Overlapping pairs from each unspaced run of a word, and its other runs whole.
fn character_pairs(word: &str) -> Vec<&str> {
    let letters: Vec<(usize, char)> = word.char_indices().collect();
    let text = |run: &[(usize, char)]| {
        let (last, letter) = run[run.len() - 1];
        &word[run[0].0..last + letter.len_utf8()]
    };
    let runs = letters.chunk_by(|a, b| is_unspaced(a.1) == is_unspaced(b.1));
    runs.flat_map(|run| run.windows(if is_unspaced(run[0].1) { run.len().min(2) } else { run.len() }))
        .map(text)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_stems_or_pairs_of_characters() {
        assert_eq!(terms("The uploads were retried."), ["upload", "retri"]);
        assert_eq!(terms("先运行cargo测试"), ["先运", "运行", "cargo", "测试"]);
    }

    #[test]
    fn identifiers_come_apart() {
        assert_eq!(parts("parseHTTPHeader"), ["parse", "HTTP", "Header"]);
        assert_eq!(parts("__max_URLs"), ["max", "URLs"]);
    }

    #[test]
    fn other_languages_are_told_from_english_and_code() {
        for text in
            ["Use the café's Wi-Fi.", "ls -la | du -sh", "The label reads 保存 in the Chinese build.", ""]
        {
            assert!(is_english(text), "{text}");
        }
        for text in ["Журнал хранится месяц", "发布前运行 cargo test", "Der Cache wird jede Stunde geleert."]
        {
            assert!(!is_english(text), "{text}");
        }
    }
}
