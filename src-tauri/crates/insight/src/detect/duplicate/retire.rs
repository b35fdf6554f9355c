//! The finding for a group of duplicates, and the edits that leave one of them.

use std::collections::{BTreeMap, BTreeSet};

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, headline};
use serde::Serialize;

use super::Likeness;
use super::outline::Outline;
use super::stand_in::{may_stand_in, stand_apart};
use crate::corpus::Corpus;
use crate::file::is_instruction;

/// An author may repeat a rule under a second heading on purpose.
const PRECISION_UNDER_TWO_HEADINGS: f32 = 0.6;

#[derive(Serialize)]
pub(super) struct Detail<'a> {
    pub likeness: &'a str,
    pub kept: &'a str,
}

pub(super) fn draft(corpus: &Corpus, kept: usize, copies: &[(usize, Likeness)]) -> Option<Draft> {
    let likeness = copies.iter().map(|&(_, likeness)| likeness).max()?;
    let kept = &corpus.notes[kept];
    let copies: Vec<&Note> = copies.iter().map(|&(note, _)| &corpus.notes[note]).collect();
    let (precision, name, verb, summary) = match likeness {
        Likeness::Exact => (0.96, "exact", "are identical", "Their text is the same, letter for letter."),
        Likeness::Reworded => {
            (0.92, "reworded", "say the same", "They differ only in small words or punctuation.")
        }
        Likeness::Contained => {
            (0.85, "contained", "say the same", "The longest has every sentence of the rest.")
        }
        Likeness::Refiled => (
            0.85,
            "refiled",
            "hold the same text",
            "One has every sentence of the rest, titles and links aside.",
        ),
        Likeness::Paraphrased => {
            (0.8, "paraphrased", "say the same", "The words differ, but no number, name or negation does.")
        }
    };
    let same_place = copies.iter().all(|copy| copy.source == kept.source && copy.headings == kept.headings);
    let label = match copies[..] {
        [_] if likeness == Likeness::Contained => "Retire the shorter note".to_owned(),
        [_] if likeness == Likeness::Refiled => "Retire the copy".to_owned(),
        [copy] if copy.created < kept.created => "Retire the older note".to_owned(),
        [copy] if copy.created > kept.created => "Retire the newer note".to_owned(),
        [_] => "Retire the copy".to_owned(),
        _ => format!("Retire {} copies", copies.len()),
    };
    let (precision, doubt) = match copies.iter().any(|copy| stand_apart(kept, copy)) {
        true => (PRECISION_UNDER_TWO_HEADINGS, " Dismiss this if each heading needs its own."),
        false => (precision, ""),
    };
    let gains = if is_instruction(kept) { "" } else { ", with the tags and links of all" };
    let mut draft = finding(kept, &copies, name, verb, precision)
        .summary(format!("{summary} One stays in {}{gains}.{doubt}", kept.topic))
        .action(Action::new(label, retire(corpus, kept, &copies, None)));
    if let [copy] = copies[..]
        && !matches!(likeness, Likeness::Contained | Likeness::Refiled)
        && may_stand_in(corpus, copy, kept)
    {
        draft = draft.action(Action::new("Retire the other one", retire(corpus, copy, &[kept], None)));
    }
    draft.bulk = likeness == Likeness::Exact
        && same_place
        && (!is_instruction(kept) || copies.iter().all(|copy| copy.tags.is_empty() && copy.links.is_empty()))
        && copies.iter().all(|copy| copy.cites.iter().all(|cite| kept.cites.contains(cite)));
    Some(draft.action(record(kept, copies.len() + 1)))
}

/// A group's finding, with no summary or action yet.
pub(super) fn finding(kept: &Note, others: &[&Note], likeness: &str, verb: &str, precision: f32) -> Draft {
    let mut notes = [others, &[kept]].concat();
    notes.sort_by_key(|note| note.created);
    let title = format!("{} {verb}: {}", count(notes.len(), "note"), headline(&kept.text, 60));
    let key = Key::Cluster(kept.project.clone().unwrap_or_default());
    let draft =
        Draft::new(Kind::Duplicate, key, title, precision, &notes).with(&Detail { likeness, kept: &kept.id });
    if others.len() == 1 { draft.evidence(Evidence::Pair) } else { draft }
}

pub(super) fn record(kept: &Note, times: usize) -> Action {
    let text = format!("Already noted {times} times: {}", headline(&kept.text, 60));
    Action::record("Record that it is repeated", [Entry::insight(&kept.source, text).linking([kept])])
}

/// The note that stays takes over the tags and links that only the others have, unless it is an instruction.
/// It gains `added` at its offset.
pub(super) fn retire(
    corpus: &Corpus,
    kept: &Note,
    copies: &[&Note],
    added: Option<(usize, String)>,
) -> Vec<Edit> {
    let donors = if is_instruction(kept) { &[] } else { copies };
    let tags: BTreeSet<&String> = donors.iter().flat_map(|copy| &copy.tags).collect();
    let mut links: BTreeSet<&String> = donors.iter().flat_map(|copy| &copy.links).collect();
    for id in copies.iter().map(|copy| &copy.id).chain([&kept.id]).chain(&kept.links) {
        links.remove(id);
    }
    let tags =
        tags.into_iter().filter(|tag| !kept.tags.contains(tag)).map(|tag| Revision::Tag { tag: tag.clone() });
    let linked = links.into_iter().filter_map(|id| corpus.notes.iter().find(|note| note.id == *id));
    let listed = listed_links(kept, donors);
    // In Markdown, the lines of a list of links are the links.
    let is_listed = |note: &&Note| {
        let name = note.file().and_then(|path| path.file_stem()?.to_str());
        name.is_some_and(|name| {
            listed.contains(&format!("{name}.md)")) || listed.contains(&format!("[[{name}]]"))
        })
    };
    let mut revisions: Vec<Revision> =
        tags.chain(linked.filter(|note| !is_listed(note)).map(Revision::link)).collect();
    let mut insertions: BTreeMap<usize, String> = added.into_iter().collect();
    *insertions.entry(kept.text.trim_end().len()).or_default() += &listed;
    insertions.retain(|_, text| !text.is_empty());
    revisions.extend(insertions.into_iter().map(|(at, with)| Revision::Replace { range: at..at, with }));
    let revise = (!revisions.is_empty()).then(|| Edit::revise(kept, revisions));
    copies.iter().map(|copy| Edit::retire(copy, Some(kept))).chain(revise).collect()
}

/// The text that adds the copies' closing links to the end of the note that stays.
fn listed_links(kept: &Note, copies: &[&Note]) -> String {
    let mut added = String::new();
    for link in copies.iter().filter_map(|copy| Outline::of_any(&copy.text)).flat_map(|outline| outline.links)
    {
        if !kept.text.contains(link) && !added.contains(link) {
            added = added + "\n" + link;
        }
    }
    let starts_a_list =
        !added.is_empty() && Outline::of_any(&kept.text).is_none_or(|own| own.links.is_empty());
    if starts_a_list { format!("\n{added}") } else { added }
}
