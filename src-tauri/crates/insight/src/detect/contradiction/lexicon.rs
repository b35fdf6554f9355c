//! The English that the claim parser knows: closed word classes, common verbs, units and scopes.

use std::sync::LazyLock;

use helix_bg_text::lexicon::{NUMBERS, among, is_stop_word};
use helix_bg_text::words::{Stem, stem, stem_id};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Content,
    /// A word that changes nothing about a claim, such as "the" or "always".
    Filler,
    /// "a" or "an".
    Article,
    Copula,
    Auxiliary,
    Preposition,
    Negation,
    /// Opens a condition, such as "unless".
    Condition,
    /// Opens a reason or an aside, which is not part of the claim.
    Reason,
    /// Says that things used to be otherwise, such as "now".
    Change,
    /// Marks a guess, an example, an addition or history, none of which overrules anything.
    Hedge,
    /// Stands for something that the sentence does not name.
    Pronoun,
    Number(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub stem: Stem,
    pub class: Class,
    pub verb: Option<Verb>,
    /// What it measures, and how much of the base unit it is.
    pub unit: Option<(Dimension, f64)>,
    /// One bit for each environment or platform that it names.
    pub scope: u16,
    /// The set of alternatives that it belongs to, of which a project takes one.
    pub rivals: Option<u8>,
    /// It has the form of a past tense or a past participle.
    pub past: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// It picks one object, as "prefer" does.
    Choosing,
    /// It holds of many things at once, as "support" does.
    Additive,
    /// It reports a new value, as "raise" does.
    Changing,
    /// It reports an end, as "remove" does.
    Ending,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Time,
    Size,
}

#[derive(Default)]
pub struct Lexicon {
    entries: FxHashMap<String, Entry>,
}

impl Lexicon {
    /// Looks up a word in lower case.
    pub fn entry(&mut self, word: &str) -> Entry {
        if let Some(&entry) = self.entries.get(word) {
            return entry;
        }
        let plain = word.bytes().all(|byte| byte.is_ascii_lowercase());
        let base = row(IRREGULAR.iter().map(|row| row.0), word).map_or(word, |row| IRREGULAR[row].1);
        let root = if plain { stem(base) } else { word.to_owned() };
        let singular = word.strip_suffix('s').filter(|rest| rest.len() > 1).unwrap_or(word);
        let entry = Entry {
            class: class(word),
            past: is_past(word),
            verb: VERB_STEMS.get(&root).copied(),
            unit: row(UNITS.iter().map(|row| row.0), singular).map(|row| (UNITS[row].1, UNITS[row].2)),
            scope: row(SCOPES.iter().copied(), word).map_or(0, |bit| 1 << bit),
            rivals: row(RIVALS.iter().copied(), base).map(|set| set as u8),
            stem: stem_id(&root),
        };
        self.entries.insert(word.to_owned(), entry);
        entry
    }
}

/// The first row of a table that has the word. Few words are in any, so the rest are not searched for.
fn row<'a>(mut rows: impl Iterator<Item = &'a str>, word: &str) -> Option<usize> {
    static LISTED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let keyed = CLASSES.iter().map(|row| row.0).chain(IRREGULAR.iter().map(|row| row.0));
        let rows = keyed.chain(UNITS.iter().map(|row| row.0)).chain(SCOPES.iter().chain(RIVALS).copied());
        rows.flat_map(|row| row.split(' ')).collect()
    });
    LISTED.contains(word).then(|| rows.position(|row| among(row, word)))?
}

fn is_past(word: &str) -> bool {
    const PAST: &str = "written built kept sent run read set held done made taken given chosen cut put shown \
        known born found hidden took ran wrote went got gave became";
    (word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed")) || word == "used" || among(PAST, word)
}

fn class(word: &str) -> Class {
    if let Some(value) = NUMBERS.split(' ').position(|name| name == word) {
        return Class::Number(value as f64);
    }
    let listed = row(CLASSES.iter().map(|row| row.0), word).map(|row| CLASSES[row].1);
    listed.unwrap_or(if is_stop_word(word) { Class::Filler } else { Class::Content })
}

const CLASSES: &[(&str, Class)] = &[
    ("a an", Class::Article),
    ("is are was were be been am", Class::Copula),
    ("do does did must should shall will can has have had", Class::Auxiliary),
    (
        "in on at to with by from as for of into onto through via under over within per every during without \
         than against inside between until",
        Class::Preposition,
    ),
    ("not never no nor neither", Class::Negation),
    ("if when whenever unless except while where", Class::Condition),
    ("because since so which who whose otherwise therefore", Class::Reason),
    ("now anymore nowadays henceforth actually", Class::Change),
    (
        "also too maybe perhaps might may could would sometimes e.g example another either above below following previously formerly \
         originally here let say suppose imagine how what why whether",
        Class::Hedge,
    ),
    ("it this that these those they he she its their his her", Class::Pronoun),
    (
        "always please just still currently really simply solely exclusively ever longer roughly approximately instead rather",
        Class::Filler,
    ),
    // These tell two rules apart, though a search ignores them.
    ("before after", Class::Content),
];

static VERB_STEMS: LazyLock<FxHashMap<String, Verb>> = LazyLock::new(|| {
    VERBS.iter().flat_map(|&(words, verb)| words.split(' ').map(move |word| (stem(word), verb))).collect()
});

const VERBS: &[(&str, Verb)] = &[
    ("use prefer want target return default choose pick equal", Verb::Choosing),
    (
        "support depend include contain provide handle allow accept offer cover expose need require fail work \
         add fix see check help mention show list break cause affect apply appear integrate comment",
        Verb::Additive,
    ),
    (
        "switch move migrate change raise lower increase decrease reduce bump upgrade downgrade update replace",
        Verb::Changing,
    ),
    ("remove drop delete deprecate retire abandon", Verb::Ending),
    (
        "run store keep hold live listen read write send build deploy install format commit merge rebase squash \
         retry expire take go get set put call start stop close open serve load save log cache mock hash sign \
         encrypt encode parse validate publish release push pull tag test create generate enable disable skip \
         ignore wait pin limit rotate sort name edit make import export compile wrap throw ask reply indent \
         connect bind poll point happen mean belong sit ship last follow treat define declare",
        Verb::Plain,
    ),
];

const IRREGULAR: &[(&str, &str)] = &[
    ("written wrote", "write"),
    ("built", "build"),
    ("kept", "keep"),
    ("sent", "send"),
    ("ran", "run"),
    ("held", "hold"),
    ("took taken", "take"),
    ("goes went", "go"),
    ("made", "make"),
    ("maximum", "max"),
    ("minimum", "min"),
    ("postgresql", "postgres"),
    ("node.js nodejs", "node"),
    ("synchronous synchronously", "sync"),
    ("asynchronous asynchronously", "async"),
    ("enabled enables", "enable"),
    ("disabled disables", "disable"),
];

const UNITS: &[(&str, Dimension, f64)] = &[
    ("ms millisecond", Dimension::Time, 0.001),
    ("s sec second", Dimension::Time, 1.0),
    ("m min minute", Dimension::Time, 60.0),
    ("h hr hour", Dimension::Time, 3600.0),
    ("d day", Dimension::Time, 86_400.0),
    ("week", Dimension::Time, 604_800.0),
    ("month", Dimension::Time, 2_592_000.0),
    ("year", Dimension::Time, 31_536_000.0),
    ("byte", Dimension::Size, 1.0),
    ("kb kib", Dimension::Size, 1024.0),
    ("mb mib", Dimension::Size, 1_048_576.0),
    ("gb gib", Dimension::Size, 1_073_741_824.0),
];

/// Opposites, and tools that do one job. A small model does not know that Vitest takes Jest's place.
const RIVALS: &[&str] = &[
    "before after",
    "enable disable",
    "true false",
    "required mandatory optional",
    "allowed permitted forbidden prohibited banned",
    "sync async",
    "public private",
    "ascending descending",
    "tabs spaces",
    "utc local",
    "camelcase snake_case pascalcase kebab-case",
    "json yaml toml xml ini",
    "npm yarn pnpm bun",
    "pip poetry uv pipenv conda pdm",
    "maven gradle bazel",
    "webpack vite rollup parcel esbuild",
    "jest vitest mocha jasmine ava",
    "pytest unittest nose",
    "cypress playwright selenium puppeteer",
    "black ruff yapf autopep8",
    "flake8 pylint",
    "react vue svelte angular",
    "redux zustand mobx jotai",
    "django flask fastapi",
    "postgres mysql mariadb sqlite mongodb",
    "docker podman",
    "nginx apache caddy traefik",
    "jenkins circleci travis buildkite",
    "javascript typescript",
];

/// Settings differ between these as a matter of course.
const SCOPES: &[&str] = &[
    "production prod",
    "staging",
    "dev development local locally",
    "ci",
    "linux",
    "macos mac",
    "windows",
    "ios",
    "android",
    "frontend client",
    "backend server",
];
