//! What the names of two topics say about them.

use helix_bg_text::inflection::uninflected;
use helix_bg_text::words;

/// Names for whatever fits nowhere else.
const CATCH_ALLS: &str = "misc miscellaneous general other notes scratch inbox todo root memories default";
/// A shorter word is often one letter away from another word: `test` and `rest`.
const SHORTEST_MISSPELT: usize = 6;
const SHORTEST_ABBREVIATION: usize = 3;

/// Equal for names that differ only in case, separators, a plural or an `-ing`.
pub fn spelling(topic: &str) -> String {
    let words = split(topic);
    // A separator between two numbers matters: 1.12 is not 11.2.
    let part = |word: &String| if is_numbered(word) { format!("{word}.") } else { uninflected(word) };
    words.iter().map(part).collect()
}

/// Whether the names set the two apart on purpose: a parent and its child, or two of a numbered series.
pub fn are_kept_apart(a: &str, b: &str) -> bool {
    let (a, b) = (split(a), split(b));
    let numbers =
        |words: &[String]| words.iter().filter(|word| is_numbered(word)).cloned().collect::<Vec<_>>();
    let (in_a, in_b) = (numbers(&a), numbers(&b));
    a.starts_with(&b) || b.starts_with(&a) || (!in_a.is_empty() && !in_b.is_empty() && in_a != in_b)
}

/// Whether one may be the other reordered, shortened or misspelt. The notes must bear that out.
pub fn resemble(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (split(a), split(b));
    a.retain(|word| b.iter().position(|other| other == word).map(|at| b.remove(at)).is_none());
    match (&a[..], &b[..]) {
        ([], []) => true,
        ([x], [y]) => {
            let (short, long) = if x.len() <= y.len() { (x, y) } else { (y, x) };
            let short_stem = words::stem(short);
            short_stem == words::stem(long)
                || (short_stem.len() >= SHORTEST_ABBREVIATION && long.starts_with(&short_stem))
                || (short.len() >= SHORTEST_MISSPELT && strsim::damerau_levenshtein(short, long) == 1)
        }
        ([short], long) | (long, [short]) => {
            short.chars().eq(long.iter().filter_map(|word| word.chars().next()))
        }
        _ => false,
    }
}

pub fn is_catch_all(topic: &str) -> bool {
    split(topic).last().is_some_and(|last| CATCH_ALLS.split(' ').any(|name| name == last))
}

/// `c++` and `c#` keep their signs.
fn split(topic: &str) -> Vec<String> {
    let topic = topic.to_lowercase().replace('_', " ");
    let signed = |(at, word): (usize, &str)| {
        let rest = topic[at + word.len()..].trim_start_matches(['+', '#']);
        topic[at..topic.len() - rest.len()].to_owned()
    };
    words::words(&topic).map(signed).collect()
}

fn is_numbered(word: &str) -> bool {
    word.contains(char::is_numeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name() {
        let same = [
            "a/Glaze Tests=a/glaze-testing",
            "a-fan=a/fans",
            "a/log=a/logging",
            "caches=caching",
            "set_up=setup",
        ];
        for (a, b) in same.map(|pair| pair.split_once('=').unwrap()) {
            assert_eq!(spelling(a), spelling(b));
        }
        let other =
            ["general=generation", "http=https", "c++=c#", "v1.12=v11.2", "plan=plane-x", "a/fan=b/fan"];
        for (a, b) in other.map(|pair| pair.split_once('=').unwrap()) {
            assert_ne!(spelling(a), spelling(b));
        }
    }

    #[test]
    fn names_that_resemble_each_other() {
        for (a, b) in
            [("a/auth", "a/authentication"), ("deploy", "depoly"), ("a/ci", "a/continuous-integration")]
        {
            assert!(resemble(a, b), "{a}");
        }
        assert!(!resemble("a/test", "a/rest") && !resemble("a/read-path", "a/write-path"));
    }
}
