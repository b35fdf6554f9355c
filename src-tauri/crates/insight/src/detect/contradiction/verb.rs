//! Finds where a clause's subject ends and its verb begins, from word order and agreement.

use helix_bg_text::lexicon::among;

use super::lexicon::Class;
use super::tokens::Token;

/// The length of a phrase that stands before the subject, as in "On Linux, …" or "If it fails, …".
pub fn opening_length(tokens: &[Token]) -> usize {
    let opens = tokens.first().is_some_and(|first| {
        matches!(first.entry.class, Class::Condition | Class::Preposition | Class::Reason)
            || among("before after like unlike despite", &first.word)
            || (first.entry.verb.is_none() && first.entry.past)
    });
    tokens.iter().position(|token| token.word == ",").filter(|_| opens).map_or(0, |comma| comma + 1)
}

/// The position of the main verb, or of the auxiliary that leads to it.
pub fn find_verb(tokens: &[Token]) -> Option<usize> {
    let is_aside = |token: &Token| matches!(token.entry.class, Class::Condition | Class::Reason);
    let tokens = &tokens[..tokens.iter().position(is_aside).unwrap_or(tokens.len())];
    let first = tokens.iter().position(|token| !token.is_adverb())?;
    let helper =
        tokens.iter().position(|token| matches!(token.entry.class, Class::Copula | Class::Auxiliary));
    let is_known = |at: usize| agrees(tokens, at) && tokens[at].entry.verb.is_some();
    let is_plural_verb =
        |at: usize| is_known(at) && !is_inflected(&tokens[at].word) && !tokens[at].entry.past;
    if tokens[first].entry.class == Class::Content && !tokens[first].code {
        let (lead, said) = (&tokens[first], |words| tokens[..first].iter().any(|t| among(words, &t.word)));
        let may_command = lead.entry.verb.is_some()
            && !is_inflected(&lead.word)
            && !lead.word.ends_with("ing")
            && !said("the no all each every our");
        // In "Cache entries expire" the first word is a noun, and in "Cache the entries" it is not.
        let has_other_verb = helper.is_some() || (first + 2..first + 4).any(is_plural_verb);
        if said("we i you always never please")
            || may_command && (among("use prefer", &lead.word) || !has_other_verb)
        {
            return Some(first);
        }
    }
    // A verb just before another is a noun: "The nightly builds are slow".
    let is_noun = |at: usize| helper == Some(at + 1) || helper == Some(at + 2) || is_plural_verb(at + 1);
    let known = (first + 1..tokens.len()).find(|&at| is_known(at) && !is_noun(at));
    let guessed = || (first + 1..tokens.len() - 1).find(|&at| agrees(tokens, at));
    helper.into_iter().chain(known).min().or_else(guessed)
}

/// Whether the word at `at` has the ending of a verb whose subject stands before it.
fn agrees(tokens: &[Token], at: usize) -> bool {
    let Some(token) = tokens.get(at).filter(|token| token.may_be_verb()) else { return false };
    tokens[..at].iter().rfind(|previous| !previous.is_adverb()).is_some_and(|previous| {
        let ends_subject = matches!(previous.entry.class, Class::Content | Class::Number(_) | Class::Pronoun);
        (ends_subject || previous.word == ",")
            && (is_inflected(&token.word) || is_inflected(&previous.word) || token.entry.past)
    })
}

fn is_inflected(word: &str) -> bool {
    word.ends_with('s') && !word.ends_with("ss")
}
