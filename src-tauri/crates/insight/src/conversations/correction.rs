//! Tells a sentence that says how to work from one that says what to do next, by how a clause of it opens.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use helix_bg_core::phrase::{capitalised, one_line};
use helix_bg_text::{lexicon, words};
use regex::Regex;

/// A longer sentence is about the task at hand, whatever else it holds.
const MOST_WORDS: usize = 20;

const OPENING: &str = r"(?:^|[,;:(]|\. | - |\b(?:and|but|so|also|please|just|you should|you must)\b)\s*";
const FORBIDDING: &str = r"never|don['’]?t|do not|stop \w+ing|avoid|nie|niemals|jamais|nunca|никогда";
const REQUIRING: &str = r"always|remember|from now on|make sure|ensure|immer|toujours|siempre|sempre|всегда";
const COMPLAINING: &str = r"why (?:are|did|do|would) you|you (?:missed|forgot|keep)|i told you";
/// These need no opening, as their scripts have no spaces to find one by.
const FORBIDDING_ANYWHERE: &str = "不要|禁止|ないで|하지 마";
const REQUIRING_ANYWHERE: &str = "总是|必须|务必|必ず|常に|항상";

static FORM: LazyLock<Regex> = LazyLock::new(|| {
    // "Don't know" and "don't we have one?" forbid nothing.
    let idle = r"(?<idle>don['’]?t (?:know|think|see|understand|get|worry|we|you|i)|never ?mind)";
    let spaced =
        format!("{idle}|(?<forbids>{FORBIDDING})|(?<requires>{REQUIRING})|(?<complains>{COMPLAINING})");
    Regex::new(&format!(
        r"(?i){OPENING}(?:{spaced})\b|(?<forbade>{FORBIDDING_ANYWHERE})|{REQUIRING_ANYWHERE}"
    ))
    .unwrap()
});

fn form(sentence: &str) -> Option<regex::Captures<'_>> {
    FORM.captures_iter(sentence).find(|found| found.name("idle").is_none())
}

pub fn is_one(sentence: &str) -> bool {
    // "Don't do that again" needs the conversation that it was said in.
    let names_something = |(_, word): (usize, &str)| {
        let word = word.to_lowercase();
        !lexicon::is_stop_word(&word)
            && !lexicon::among("again always don dont doing never please stop", &word)
    };
    sentence.split_whitespace().count() <= MOST_WORDS
        && form(sentence).is_some()
        && words::words(sentence).any(names_something)
}

/// Whether it has the words of a choice. That only makes it worth a judge's time.
pub fn decides(sentence: &str) -> bool {
    static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
        let ours = r"(?:let['’]?s|we(?:['’](?:ll|re|ve))?(?: will| should| are)?) (?:just |only |not )?";
        let verbs = "us(?:e|ing)|go(?:ing)? with|stick|stay|keep|switch|drop|standardi[sz]e|won['’]?t|never";
        let marks =
            "decided|decision|no longer|any ?more|from now on|going forward|for good|instead of|rather than";
        Regex::new(&format!(r"(?i)\b(?:{ours}(?:{verbs})|{marks})")).unwrap()
    });
    !sentence.ends_with('?') && CHOICE.is_match(sentence)
}

pub fn forbids(sentence: &str) -> bool {
    form(sentence).is_some_and(|found| found.name("forbids").or(found.name("forbade")).is_some())
}

/// Whether two orders that read alike ask for different things: one forbids what the other requires, or they
/// differ only in what they name.
pub fn are_rivals(sentences: [&str; 2]) -> bool {
    let order = |sentence: &str| {
        let found = form(sentence)?;
        let cue = found.name("forbids").or(found.name("requires"))?;
        Some((forbids(sentence), BTreeSet::from_iter(words::terms(&sentence[cue.end()..]))))
    };
    let [Some((we_forbid, ours)), Some((they_forbid, theirs))] = sentences.map(order) else { return false };
    match [ours.difference(&theirs).count(), theirs.difference(&ours).count()] {
        [0, 0] => we_forbid != they_forbid,
        [1, 1] => we_forbid == they_forbid && ours.len() > 1,
        _ => false,
    }
}

/// Whether one forbids what the other requires, or each forbids what the other puts in its place.
pub fn are_opposite(sentences: [&str; 2]) -> bool {
    static CLAUSE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[,;:]|\. | - |\b(?:and|but)\b").unwrap());
    let [(we_ban, we_want), (they_ban, they_want)] = sentences.map(|sentence| {
        let plain = sentence.replace(" instead of ", ", not ").replace(" rather than ", ", not ");
        let (bans, wants): (Vec<&str>, Vec<&str>) =
            CLAUSE.split(&plain).partition(|clause| forbids(clause) || has_negation(clause));
        let [bans, wants] = [bans, wants].map(|it| BTreeSet::from_iter(words::terms(&it.join(" "))));
        (&bans - &wants, &wants - &bans)
    });
    let is_swap = !we_ban.is_disjoint(&they_want) && !they_ban.is_disjoint(&we_want);
    is_swap || (are_rivals(sentences) && forbids(sentences[0]) != forbids(sentences[1]))
}

pub fn has_negation(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    lower.split([' ', ',']).any(lexicon::is_negation) || words::words(&lower).any(|(_, word)| word == "dont")
}

/// Lower for a sentence that reads better as a rule: an order before a complaint, and one that says that it
/// lasts before one that does not.
pub fn rank(sentence: &str) -> (bool, bool) {
    let lasts = words::words(&sentence.to_lowercase()).any(|(_, word)| word == "never" || word == "always");
    (form(sentence).is_none_or(|found| found.name("complains").is_some()), !lasts)
}

/// The user's own words, from where the order starts.
pub fn as_rule(sentence: &str) -> String {
    // In a prompt `@file` names a file, but in an instruction file it would import it unless it is code.
    static NAMED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(^|\s)@(\S*\w)").unwrap());
    let sentence = &*NAMED.replace_all(sentence, "$1`@$2`");
    let order = form(sentence).and_then(|found| found.name("forbids").or(found.name("requires")));
    let own = one_line(&sentence[order.map_or(0, |order| order.start())..]);
    let line = capitalised(own.trim_end_matches(['.', '!', ' ']));
    if line.ends_with(['?', '。', '？', '！']) { line } else { line + "." }
}
