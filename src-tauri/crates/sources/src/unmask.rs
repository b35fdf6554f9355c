//! Keeps a note's secrets when a masked copy of it comes back changed.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use helix_bg_core::secrets::{self, REDACTED};

/// `new` with each line of `old` that holds a secret in the place of its masked form. A line that was changed
/// elsewhere stays masked, as nothing says that the same secret belongs in it.
pub fn unmask(new: &str, old: &str) -> String {
    // Whole lines, with the secrets in them. A private key spans many, and is masked as one.
    let mut spans: Vec<(Range<usize>, Vec<Range<usize>>)> = Vec::new();
    for secret in secrets::find(old).into_iter().map(|secret| secret.range) {
        let start = old[..secret.start].rfind('\n').map_or(0, |at| at + 1);
        let end = old[secret.end..].find('\n').map_or(old.len(), |at| secret.end + at);
        match spans.last_mut().filter(|(lines, _)| start < lines.end) {
            Some((lines, secrets)) => {
                lines.end = end;
                secrets.push(secret);
            }
            None => spans.push((start..end, vec![secret])),
        }
    }
    let mut originals: HashMap<String, VecDeque<&str>> = HashMap::new();
    for (lines, secrets) in spans {
        let mut masked = old[lines.clone()].to_owned();
        for secret in secrets.into_iter().rev() {
            masked.replace_range(secret.start - lines.start..secret.end - lines.start, REDACTED);
        }
        originals.entry(masked).or_default().push_back(&old[lines]);
    }
    let restored = |line| originals.get_mut(line).and_then(VecDeque::pop_front).unwrap_or(line);
    new.split('\n').map(restored).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_is_as_it_was_gets_its_secret_back() {
        let token = format!("gh{}_{}", 'p', helix_bg_fixture::random(36));
        let old = format!("Push with {token} and {token}.\nPull with {token}.\n");
        let new = secrets::mask(&old).replace("Pull", "Fetch") + "Tag first.\n";
        assert_eq!(
            unmask(&new, &old),
            format!("Push with {token} and {token}.\nFetch with [redacted].\nTag first.\n")
        );
    }
}
