//! The versions that a note says a project uses or needs.

use std::sync::LazyLock;

use helix_bg_text::lexicon::among;
use regex::{Captures, Regex};
use serde::Serialize;

use super::layout::{Layout, Setting};
use super::{Mention, Reference, remarks, stance};
use crate::manifest::subject;
use crate::number::Number;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Version {
    /// The one or two words before the number, as spelled.
    words: Vec<String>,
    /// What those may name, the likeliest first: `React Native` is not `Native`.
    pub subjects: Vec<String>,
    pub number: Number,
    /// It is given as the least that will do.
    pub is_least: bool,
}

/// The sentence is about what the project is made with.
const USES: &str = "use uses using used need needs require requires required requirement requirements mandatory \
    build built builds run runs pinned pins version versions stack target targets targeting minimum supports based";
/// What follows a version in a list of what a project is made with. A noun follows in "React 18 renders twice".
const CONNECTIVES: &str = "with and or for via on in as plus lts";
/// What is made with a version, as in "a Django 5 site".
const PRODUCTS: &str = "app application project monolith monorepo backend frontend service server site library \
    package crate workspace codebase edition toolchain runtime";
/// What is said of a version that the project uses. Anything else, as in "Node 20 is slow", is about that release.
const IN_USE: &str =
    "required needed used pinned mandatory recommended expected assumed minimum target baseline";
/// A platform's version mostly says when an API came, unless the sentence is about the least that is supported.
const PLATFORMS: &str = "ios macos tvos watchos visionos";
const SUPPORTS: &str = "target targets targeting deployment minimum requires required requirements prerequisites supports platform platforms";

static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-Za-z@](?:[A-Za-z0-9_./\-]*[A-Za-z0-9])?";
    let between =
        r"(?:(?i: version(?: is)?)?[*`]*:?[*`]*(?: +\|)? +[(*`]*|@|(?<tag>:))(?<sign>>= ?|≥ ?|[\^~v]|==)?";
    let number = r"(?<number>[0-9]+(?:\.[0-9]+){0,3})(?<open>\.[x*])?";
    Regex::new(&format!("(?:(?<first>{name}) )??(?<name>{name}){between}{number}")).expect("a valid pattern")
});
static MORE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\+?(?: ?[,/\-–→] ?| -> | (?:and|or|to|through) )v?[0-9]").expect("a valid pattern")
});

impl Version {
    /// Its name and number, such as `Node 20.9`, for one of its subjects.
    pub fn spelled(&self, known_as: &str) -> String {
        let whole = self.words.join(" ");
        let last = self.words.last().filter(|_| subject(&whole) != known_as);
        format!("{} {}", last.unwrap_or(&whole), self.number)
    }

    /// "Python 4" may count something, where "Python 3.12" and "Python 3+" do not.
    pub fn is_surely_one(&self, after: &str) -> bool {
        self.subjects != ["version"]
            && (self.number.parts().len() > 1 || after.starts_with('+') || ends_a_name(after))
    }
}

/// Whether what follows a number leaves it a version, as in "React 18 with hooks" and "Next.js 14 App Router".
fn ends_a_name(after: &str) -> bool {
    let mut words = after.trim_start_matches(['*', '`', '+']).trim_start_matches(' ').split(' ');
    let mut next = words.next().unwrap_or_default();
    if among(PRODUCTS, first_word(next)) {
        next =
            words.next().filter(|word| first_word(next) == next && !among("using built", word)).unwrap_or("");
    }
    if among("is are", next) {
        return words.take(2).any(|word| among(IN_USE, first_word(word)));
    }
    !next.starts_with(char::is_lowercase)
        || among(CONNECTIVES, first_word(next))
        || among(IN_USE, first_word(next))
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
}

pub fn mentions(layout: &Layout, heading: &str) -> Vec<Mention> {
    VERSION.captures_iter(layout.text).filter_map(|found| mention(layout, heading, &found)).collect()
}

fn mention(layout: &Layout, heading: &str, found: &Captures) -> Option<Mention> {
    let (name, figures) = (found.name("name")?, found.name("number")?);
    let (at, after) = (figures.start(), &layout.text[found.get_match().end()..]);
    let is_tag = found.name("tag").is_some();
    let is_longer =
        after.starts_with(|c: char| c.is_alphanumeric() || "%_".contains(c) || c == '-' && !is_tag);
    // `postgres:17` is an image, and `postgres:5432` a host.
    let is_port = is_tag
        && (figures.len() > 2 && !figures.as_str().contains('.') || layout.setting(at) != Setting::Span);
    if is_longer
        || is_port
        || MORE.is_match(after)
        || layout.setting(at) == Setting::Block
        || !stance::is_present(layout, at)
    {
        return None;
    }
    let mut number = Number::starting(figures.as_str())?;
    let mut words: Vec<String> =
        found.name("first").into_iter().chain([name]).map(|word| word.as_str().to_owned()).collect();
    if let [first, last] = &words[..]
        && (last.eq_ignore_ascii_case("version") && !first.eq_ignore_ascii_case("current")
            || last == "is" && among("msrv edition", &first.to_lowercase()))
    {
        words.pop();
    }
    let last = match subject(words.last()?) {
        rust if rust == "rust" && number.parts()[0] >= 2015 => "edition".to_owned(),
        java if java == "java" => {
            number = number.into_java();
            java
        }
        own if own == "version" && number.parts().len() < 3 => return None,
        other => other,
    };
    let sentence = layout.sentence(at);
    let around: Vec<String> = layout.words(sentence.clone()).collect();
    let says = |list: &str| around.iter().any(|word| among(list, word));
    let rest = after.trim_start_matches(['*', '`', ' ']);
    let is_least = rest.starts_with('+') && !after.trim_start_matches(['*', '`']).starts_with(' ')
        || ["or later", "or newer", "or higher", "or above", "and up", "and later"]
            .iter()
            .any(|more| rest.starts_with(more))
        || found.name("sign").is_some_and(|sign| sign.as_str().starts_with(['>', '≥']))
        || says("minimum least msrv");
    let is_used = || layout.words(sentence.start..at).any(|word| among(USES, &word));
    let is_stated = match among(PLATFORMS, &last) {
        true => {
            says(SUPPORTS)
                || is_least
                    && (says("app") || heading.split(' ').any(|word| among(SUPPORTS, &word.to_lowercase())))
        }
        false => is_tag || is_used() || ends_a_name(after),
    };
    if !is_stated || remarks::is_remark(layout, heading, name.as_str(), name.start()..found.get_match().end())
    {
        return None;
    }
    let subjects =
        (words.len() > 1 && last != "version").then(|| subject(&words.concat())).into_iter().chain([last]);
    let version = Version { subjects: subjects.collect(), words, number, is_least };
    Some(Mention::new(Reference::Version(version), figures.range()))
}
