//! Turns a note's text into a stored version of it, without writing a mask over a secret that both have.
//!
//! An import is stricter and wants the whole line unchanged, as its words come from another machine.

use std::ops::Range;

use helix_bg_core::finding::Revision;
use helix_bg_core::secrets::{self, REDACTED};
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// The revisions that make `then`, which is masked, of `now`, which is not, and how many secrets they leave in
/// place. A secret stays where `then` has a mask after the same word.
pub fn replacement(now: &str, then: &str) -> (Vec<Revision>, usize) {
    let kept = if then.contains(REDACTED) { shared_secrets(now, then) } else { Vec::new() };
    let secrets = kept.iter().filter(|(secret, _)| &now[secret.clone()] != REDACTED).count();
    let (mut revisions, mut from) = (Vec::new(), (0, 0));
    for (secret, mask) in kept.into_iter().chain([(now.len()..now.len(), then.len()..then.len())]) {
        let (range, with) = (from.0..secret.start, &then[from.1..mask.start]);
        if &now[range.clone()] != with {
            revisions.push(Revision::Replace { range, with: with.to_owned() });
        }
        from = (secret.end, mask.end);
    }
    (revisions, secrets)
}

/// Where each is in `now`, and its mask in `then`.
fn shared_secrets(now: &str, then: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let ((ours, our_words), (theirs, their_words)) = (tokens(now), tokens(then));
    let mut shared = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, &our_words, &their_words) {
        let DiffOp::Equal { old_index, new_index, len } = step else { continue };
        let mut is_anchored = old_index == 0 && new_index == 0;
        for (i, j) in (old_index..old_index + len).zip(new_index..) {
            if our_words[i] == REDACTED && is_anchored {
                shared.push((ours[i].clone(), theirs[j].clone()));
            }
            is_anchored |= our_words[i].contains(char::is_alphanumeric);
        }
    }
    shared
}

/// The words of a text, in which a secret or a mask is the one word [`REDACTED`].
fn tokens(text: &str) -> (Vec<Range<usize>>, Vec<&str>) {
    let masks = text.match_indices(REDACTED).map(|(at, mask)| at..at + mask.len());
    let mut hidden: Vec<_> =
        secrets::find(text).into_iter().map(|secret| secret.range).chain(masks).collect();
    hidden.sort_by_key(|range| range.start);
    let (mut tokens, mut at) = (Vec::new(), 0);
    for secret in hidden.into_iter().chain(Some(text.len()..text.len())) {
        let Some(between) = text.get(at..secret.start) else { continue };
        for word in between.split_inclusive(char::is_whitespace) {
            tokens.push((at..at + word.len(), word));
            at += word.len();
        }
        at = secret.end;
        tokens.extend((!secret.is_empty()).then_some((secret, REDACTED)));
    }
    tokens.into_iter().unzip()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `KEY` stands for a real token.
    fn check(now: &str, then: &str, expected: &str) {
        let key = format!("gh{}_{}", 'p', helix_bg_fixture::random(36));
        let mut text = now.replace("KEY", &key);
        for revision in replacement(&text, then).0.into_iter().rev() {
            let Revision::Replace { range, with } = revision else { panic!("it only replaces") };
            text.replace_range(range, &with);
        }
        assert_eq!(text.replace(&key, "KEY"), expected);
    }

    #[test]
    fn a_secret_in_the_same_place_keeps_its_value() {
        check(
            "Publish with KEY on Mondays.",
            "Always publish with [redacted] daily.",
            "Always publish with KEY daily.",
        );
        check("Use KEY.\nTwice.", "Use [redacted].\nOnce.", "Use KEY.\nOnce.");
    }

    #[test]
    fn another_secret_never_fills_a_mask() {
        check(
            "The mirror takes KEY today.",
            "Log in with [redacted] today.",
            "Log in with [redacted] today.",
        );
    }

    #[test]
    fn text_with_no_mask_is_replaced_whole() {
        check("Use KEY here.", "Ask for access.", "Ask for access.");
    }
}
