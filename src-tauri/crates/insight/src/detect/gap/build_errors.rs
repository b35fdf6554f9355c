//! A build error that keeps returning, with no note of its fix.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use helix_bg_core::finding::{Draft, Entry, Key, Kind};
use helix_bg_core::note::{Note, Origin};
use helix_bg_core::phrase::{headline, shorten};
use helix_bg_text::words;
use jiff::SignedDuration;
use regex::Regex;

use super::{Detail, MOST_SHOWN, Reason, asking, newest};
use crate::corpus::Corpus;
use crate::detect::sessions::sessions;

const TOPIC: &str = "build-errors";
/// A burst of one error within a working session is one occasion.
const FEWEST_OCCASIONS: usize = 3;
/// An error that has stayed away this long, while other notes were written, is not returning.
const SETTLED_AFTER: SignedDuration = SignedDuration::from_hours(60 * 24);
const PRECISION: f32 = 0.55;

/// Such as `E0382`, `TS2345` and `CS0103`.
static CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u:\b)[A-Z]{1,3}[0-9]{3,5}(?-u:\b)").expect("a valid pattern"));
/// What differs from one occurrence to the next: places, numbers and helix's mark of a passing build.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^RESOLVED:|(?:(?:^| )(?:in|at) )?\S*(?:/\S+|\.[a-z]{1,5}[:(][0-9]\S*)|(?: (?:at|on))? line [0-9]+|(?-u:\b)[0-9]+(?-u:\b)").expect("a valid pattern")
});

struct Error<'a> {
    message: String,
    notes: Vec<&'a Note>,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut errors: BTreeMap<Vec<String>, Error> = BTreeMap::new();
    for note in corpus.notes.iter().filter(|note| note.origin == Origin::Machine && note.topic == TOPIC) {
        let line = note.text.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or(&note.text);
        let message = shorten(&INCIDENTAL.replace_all(&headline(line, 300), ""), 160);
        let mut terms = words::terms(&message);
        terms.retain(|term| !["error", "build", "fail", "compil"].contains(&term.as_str()));
        errors.entry(terms).or_insert_with(|| Error { message, notes: Vec::new() }).notes.push(note);
    }
    let latest = corpus.notes.iter().filter_map(|note| note.created).max().unwrap_or_default();
    let is_current = |error: &Error| {
        error
            .notes
            .iter()
            .filter_map(|note| note.created)
            .any(|time| latest.duration_since(time) < SETTLED_AFTER)
    };
    let mut returning: Vec<_> =
        errors.iter().map(|(terms, error)| (occasions(&error.notes), terms, error)).collect();
    returning
        .retain(|(times, terms, error)| *times >= FEWEST_OCCASIONS && terms.len() > 1 && is_current(error));
    returning.sort_by_key(|(times, ..)| std::cmp::Reverse(*times));
    let lower: Vec<String> = match returning.is_empty() {
        true => Vec::new(),
        false => corpus.written().map(|(_, note)| note.text.to_lowercase()).collect(),
    };
    let open = returning.into_iter().filter(|(_, terms, error)| !has_note(&lower, terms, error));
    open.map(|(times, terms, error)| draft(times, terms, error)).collect()
}

fn occasions(notes: &[&Note]) -> usize {
    let times: Vec<_> =
        notes.iter().filter_map(|note| note.created).collect::<BTreeSet<_>>().into_iter().collect();
    sessions(&times, |&time| time, None).count()
}

/// Whether one of the notes, in lower case, has the error's code or three quarters of its words.
fn has_note(notes: &[String], terms: &[String], error: &Error) -> bool {
    let code = CODE.find(&error.message).map(|code| code.as_str().to_lowercase());
    let code = code.as_deref();
    let worded = terms.iter().filter(|term| code.is_none_or(|code| !term.eq_ignore_ascii_case(code)));
    let worded: BTreeSet<&String> = worded.collect();
    notes.iter().any(|lower| {
        // A stem is the start of its word, but for a last letter that stemming may have changed.
        let has = |term: &&&String| lower.contains(term.strip_suffix('i').unwrap_or(term));
        code.is_some_and(|code| lower.contains(code))
            || 4 * worded.iter().filter(has).count() >= 3 * worded.len()
    })
}

fn draft(times: usize, terms: &[String], error: &Error) -> Draft {
    let (shown, short) = (newest(&error.notes, MOST_SHOWN), shorten(&error.message, 56));
    let title = format!("A build error came back {times} times, and no note says how to fix it");
    let facts = vec![format!("Stored {} times on {times} separate occasions", error.notes.len())];
    let text = format!(
        "gap: what causes \"{short}\", and what fixes it?\nIt has come back {times} times. Store the fix."
    );
    let draft = Draft::new(
        Kind::Gap,
        Key::Natural(format!("error {}", helix_bg_core::hash::hex(terms))),
        title,
        PRECISION,
        &shown,
    )
    .summary(format!("“{}” is worked out afresh each time.", error.message))
    .with(&Detail { reason: Reason::BuildError, name: None });
    asking(draft, facts, Entry::insight(&shown[0].source, text))
}
