//! Finds topics in which helix's own machinery has stored the same note over and over.

use std::cmp::Reverse;
use std::sync::LazyLock;

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind};
use helix_bg_core::note::{Note, Origin};
use helix_bg_core::phrase::count;
use helix_bg_core::secrets;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Why, grouped};
use crate::corpus::Corpus;

/// A search shows ten results, so about this many repeats can crowd out every written note.
const MIN_REPEATS: usize = 9;
/// An estimate: the public notes hold no machine-made ones. It stays below the level that notifies.
const PRECISION: f32 = 0.7;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let machine = corpus.notes.iter().rev().filter(|note| note.origin == Origin::Machine);
    let topics = grouped(machine.map(|note| ((&note.source, &note.topic, &note.project), note)));
    topics.into_iter().filter_map(|(_, notes)| draft(notes)).collect()
}

fn draft(mut notes: Vec<&Note>) -> Option<Draft> {
    notes.sort_by_key(|note| Reverse(note.created));
    let mut seen = FxHashSet::default();
    let repeats: Vec<&Note> = notes.iter().copied().filter(|note| !seen.insert(shape(note))).collect();
    if repeats.len() < MIN_REPEATS {
        return None;
    }
    let (topic, total) = (secrets::mask(&notes[0].topic), notes.len());
    let retire =
        |label: String, notes: &[&Note]| Action::new(label, notes.iter().map(|n| Edit::retire(n, None)));
    let facts = vec![format!("{total} notes, {}", count(seen.len(), "distinct message"))];
    let entry = format!("gotcha: {topic} is machine-made and repeats itself. Prefer written notes to it.");
    let title = format!("{total} machine-made notes have piled up in {topic}");
    let draft = Draft::new(Kind::Quality, Key::Cluster(format!("heap {topic}")), title, PRECISION, &notes)
        .summary(format!(
            "{} of them repeat a newer one but for details such as numbers, and they crowd the agent's searches.",
            repeats.len()
        ))
        .evidence(Evidence::List { facts })
        .with(&Why { reason: "heap" })
        .action(retire(format!("Retire {} repeats", repeats.len()), &repeats))
        .action(retire(format!("Retire all {total}"), &notes))
        .action(Action::record("Record a warning", [Entry::insight(&notes[0].source, entry).tagged("gotcha")]));
    Some(draft)
}

/// The text without the parts that change from one run to the next.
fn shape(note: &Note) -> String {
    static RUN_DETAILS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u:\b)[A-Z]+[0-9]{3,}|(`[^`\n]*`|'[^'\s]*'|"[^"\n]*"|[^\s/]*/\S+|[0-9]+)"#)
            .expect("valid")
    });
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u:\b)[0-9]+").expect("valid"));
    // In a note that describes code, the names and paths are the content.
    if note.topic.starts_with("code-") {
        return NUMBERS.replace_all(&note.text, "").into_owned();
    }
    // An error code such as E0382 tells one message from another, so it stays.
    let kept =
        |found: &regex::Captures| if found.get(1).is_some() { String::new() } else { found[0].to_owned() };
    RUN_DETAILS.replace_all(&note.text, kept).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{World, check};

    fn notes(topic: &str, n: usize, text: fn(usize) -> String) -> String {
        (1..=n).map(|i| format!("{topic}  2026-03-{i:02}  {}\n", text(i))).collect()
    }

    #[test]
    fn a_heap_is_one_finding_that_keeps_the_newest_of_each_message() {
        let error = |i| format!("error[E050{}]: cannot borrow `v{i}` at src/f{i}.rs:{i}", i % 2);
        let drafts = World::new(&notes("build-errors", 20, error)).run(detect);
        assert_eq!(drafts.len(), 1);
        assert_eq!(drafts[0].title, "20 machine-made notes have piled up in build-errors");
        let retired: Vec<_> = drafts[0].actions[0].edits.iter().map(|e| &e.target().unwrap().note).collect();
        assert_eq!((retired.len(), retired[0].as_str()), (18, "17"));
    }

    #[test]
    fn a_few_repeats_written_notes_and_distinct_facts_are_no_heap() {
        check(detect, &notes("perf-data", 6, |i| format!("Built in {i}s")), "no findings");
        check(detect, &notes("mill/perf", 20, |i| format!("Built in {i}s")), "no findings");
        check(detect, &notes("code-mill", 20, |i| format!("`step{i}` is in src/step{i}.rs")), "no findings");
    }
}
