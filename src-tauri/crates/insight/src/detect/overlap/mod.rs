//! Finds topics that hold the same subject under two names.
//!
//! Similarity across the two is divided by similarity within each, because the raw score mostly measures
//! how broad the topics are. Small topics say too little for that, so their names are compared as well.

pub(super) mod names;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind, TopicSide, detail};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::count;
use helix_bg_core::purpose::Role;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::caps::Cap;
use crate::corpus::Corpus;
use crate::file::is_fixed;
use crate::similarity::Group;

/// In real notes, neighbouring subjects (Ruby and Rails) reach 0.65 and halves of one topic mostly pass 0.8.
const SAME_SUBJECT: f32 = 0.66;
/// The bar when there is other evidence: a like name, or one topic starting as the other stops.
const SAME_SUBJECT_WITH_A_HINT: f32 = 0.42;
/// Chance moves the ratio of small topics more, so the bar rises by this over the root of the smaller size.
const CHANCE: f32 = 0.2;
/// Smaller topics follow one another by chance, and need their names as evidence.
const SIZEABLE: usize = 6;
/// The score of unrelated notes, for when the project has too few other notes to measure it.
const USUAL_BACKGROUND: f32 = 0.04;
/// A note bridges two topics when one of this many nearest notes is in the other.
const NEAREST: usize = 10;
/// Two notes are half of a tiny topic, so their likeness to another topic would pass for the whole one's.
const TINY: usize = 4;
const FEWEST_BRIDGES: usize = 3;
const MOST_BY_CONTENT: usize = 5;
const QUOTED: usize = 3;

struct Topic<'a> {
    /// Its first note, for the name, project and source.
    first: &'a Note,
    notes: Vec<usize>,
    files: BTreeSet<&'a Path>,
    /// Its notes may leave their files: none is fixed there, or would be cut out from among other topics.
    is_loose: bool,
    group: OnceCell<Group>,
}

impl Topic<'_> {
    /// Two sections of one file may always be joined.
    fn may_join(&self, other: &Self) -> bool {
        let is_one_file = self.files.len() == 1 && self.files == other.files;
        (is_one_file && self.first.scope == other.first.scope) || (self.is_loose && !is_fixed(other.first))
    }
}

#[derive(Clone, Copy)]
enum Reason {
    Spelling,
    LikeName,
    Succession,
    Content,
}

impl Reason {
    /// Public memories raised two by spelling, both right, and one by content, which was wrong.
    fn precision(self) -> f32 {
        if matches!(self, Self::Spelling) { 0.75 } else { 0.4 }
    }
}

#[derive(Serialize, Deserialize)]
struct Detail {
    topics: [String; 2],
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut by_name: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    let mut topics_in: FxHashMap<&Path, BTreeSet<&str>> = FxHashMap::default();
    for (i, note) in corpus.written().filter(|(_, note)| note.role != Role::Record) {
        by_name.entry((&note.topic, note.source.path.as_os_str())).or_default().push(i);
        if let Some(path) = note.file() {
            topics_in.entry(path).or_default().insert(&note.topic);
        }
    }
    let topic = |notes: Vec<usize>| {
        let all = || notes.iter().map(|&note| &corpus.notes[note]);
        let files: BTreeSet<&Path> = all().filter_map(Note::file).collect();
        let is_loose = !all().any(is_fixed) && files.iter().all(|file| topics_in[file].len() == 1);
        Topic { first: &corpus.notes[notes[0]], files, is_loose, notes, group: OnceCell::new() }
    };
    let mut topics: Vec<Topic> = by_name.into_values().map(topic).collect();
    // The earlier of two topics is the better one to keep.
    topics.sort_by_cached_key(|t| {
        (names::is_catch_all(&t.first.topic), Reverse(t.notes.len()), t.first.created)
    });

    let mut drafts = Vec::new();
    let mut paired = vec![false; topics.len()];
    let mut spelled = BTreeMap::new();
    for (b, topic) in topics.iter().enumerate() {
        let spelling = names::spelling(&topic.first.topic);
        let a = *spelled.entry((spelling.clone(), topic.first.source.path.as_os_str())).or_insert(b);
        if a != b && !spelling.is_empty() && may_merge(corpus, &topics[a], topic) {
            drafts.push(draft(corpus, &topics[a], topic, Reason::Spelling));
            paired[b] = true;
        }
    }
    for (_, a, b, reason) in alike(corpus, &topics) {
        if !paired[a] && !paired[b] {
            drafts.push(draft(corpus, &topics[a], &topics[b], reason));
            (paired[a], paired[b]) = (true, true);
        }
    }
    drafts
}

/// Two spellings of one name are always raised.
pub fn cap(draft: &Draft, _: usize) -> Option<Cap> {
    let detail = (draft.kind == Kind::Overlap).then_some(&draft.detail);
    let Detail { topics: [a, b] } = detail::read(detail?)?;
    (names::spelling(&a) != names::spelling(&b)).then(|| Cap::of(MOST_BY_CONTENT))
}

/// A note moves only within its source and its project.
fn may_merge(corpus: &Corpus, one: &Topic, other: &Topic) -> bool {
    let (a, b) = (one.first, other.first);
    let same_project =
        a.project.as_ref().zip(b.project.as_ref()).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b));
    a.source == b.source && same_project && corpus.meet(a, b) && (one.may_join(other) || other.may_join(one))
}

/// The pairs of topics that pass their bar, by how far they pass it.
fn alike(corpus: &Corpus, topics: &[Topic]) -> Vec<(f32, usize, usize, Reason)> {
    if !corpus.similarity.vectors.is_complete() {
        return Vec::new();
    }
    let mut projects: BTreeMap<_, (Vec<usize>, OnceCell<f32>)> = BTreeMap::new();
    corpus.written().for_each(|(i, note)| projects.entry(&note.project).or_default().0.push(i));
    let mut found = Vec::new();
    for ((a, b), bridges) in bridges(corpus, topics) {
        let pair = [&topics[a], &topics[b]];
        let [x, y] = pair.map(|topic| topic.first);
        let smaller = pair[0].notes.len().min(pair[1].notes.len());
        let is_bridged = bridges.iter().all(|&notes| notes >= smaller.min(2).max(smaller / 4));
        if !is_bridged || !may_merge(corpus, pair[0], pair[1]) || names::are_kept_apart(&x.topic, &y.topic) {
            continue;
        }
        let is_swallowed =
            |a: &Topic, b: &Topic| names::is_catch_all(&a.first.topic) && a.notes.len() > b.notes.len();
        let (reason, bar) = if smaller < SIZEABLE && names::resemble(&x.topic, &y.topic) {
            (Reason::LikeName, SAME_SUBJECT_WITH_A_HINT)
        } else if (smaller <= TINY && bridges.iter().any(|&notes| notes < FEWEST_BRIDGES))
            || is_swallowed(pair[1], pair[0])
            || pair.iter().any(|t| is_one_document(corpus, t))
        {
            continue;
        } else if smaller >= SIZEABLE && follow_one_another(corpus, pair) {
            (Reason::Succession, SAME_SUBJECT_WITH_A_HINT)
        } else {
            (Reason::Content, SAME_SUBJECT)
        };
        let (project, mean) = &projects[&x.project];
        let background = if project.len() >= 3 * (pair[0].notes.len() + pair[1].notes.len()) {
            *mean.get_or_init(|| Group::of(corpus.similarity, project).within())
        } else {
            USUAL_BACKGROUND
        };
        let margin = ratio(corpus, pair, background) - bar - CHANCE / (smaller as f32).sqrt();
        if margin >= 0.0 {
            found.push((margin, a, b, reason));
        }
    }
    found.sort_by(|x, y| y.0.total_cmp(&x.0));
    found
}

/// For each pair of topics, how many notes of each have a near neighbour in the other.
fn bridges(corpus: &Corpus, topics: &[Topic]) -> BTreeMap<(usize, usize), [usize; 2]> {
    let mut topic_of = vec![None; corpus.notes.len()];
    for (i, topic) in topics.iter().enumerate() {
        topic.notes.iter().for_each(|&note| topic_of[note] = Some(i));
    }
    let mut bridges: BTreeMap<_, [usize; 2]> = BTreeMap::new();
    for (own, topic) in topics.iter().enumerate() {
        for &note in &topic.notes {
            let near = corpus.similarity.related_in_project(note).iter().take(NEAREST);
            let near = near.filter(|near| near.score > 3.0 * USUAL_BACKGROUND);
            let mut others: Vec<usize> = near.filter_map(|near| topic_of[near.note]).collect();
            others.sort_unstable();
            others.dedup();
            for other in others.into_iter().filter(|&other| other != own) {
                bridges.entry((own.min(other), own.max(other))).or_default()[usize::from(own > other)] += 1;
            }
        }
    }
    bridges
}

/// Near 1 when a note is as like the other topic's notes as its own topic's, and near 0 for strangers.
fn ratio(corpus: &Corpus, pair: [&Topic; 2], background: f32) -> f32 {
    let groups = pair.map(|topic| topic.group.get_or_init(|| Group::of(corpus.similarity, &topic.notes)));
    // A few notes can be unlike each other by chance, which would make anything seem close to them.
    let within = |i: usize| (groups[i].within() - background).max(0.01 + 0.25 / pair[i].notes.len() as f32);
    (groups[0].across(groups[1]) - background) / (within(0) * within(1)).sqrt()
}

/// An agent that forgets a topic's name starts another, and the first gets no more notes.
fn follow_one_another(corpus: &Corpus, pair: [&Topic; 2]) -> bool {
    let [a, b] =
        pair.map(|topic| topic.notes.iter().map(|&note| corpus.notes[note].created).collect::<Vec<_>>());
    let precedes = |a: &[_], b: &[_]| a.iter().max() <= b.iter().min() && a.iter().min() < a.iter().max();
    !a.contains(&None) && !b.contains(&None) && (precedes(&a, &b) || precedes(&b, &a))
}

/// Sections that were written in one go are a document, whose author chose what belongs in it.
fn is_one_document(corpus: &Corpus, topic: &Topic) -> bool {
    let notes = || topic.notes.iter().map(|&note| &corpus.notes[note]);
    let sections = notes().filter(|note| !note.headings.is_empty() || note.text.starts_with("## ")).count();
    let together = notes().filter(|note| note.created == topic.first.created).count();
    2 * sections.min(together) > topic.notes.len()
}

fn draft(corpus: &Corpus, kept: &Topic, other: &Topic, reason: Reason) -> Draft {
    let (a, b) = (kept.first.topic.as_str(), other.first.topic.as_str());
    let sides = [(kept, other), (other, kept)].map(|(own, other)| (own, closest(corpus, own, other)));
    let cited: Vec<&Note> = sides.iter().flat_map(|(_, closest)| closest).copied().collect();
    let side = |(topic, closest): &(&Topic, Vec<&Note>)| TopicSide {
        topic: topic.first.topic.clone(),
        size: topic.notes.len(),
        closest: closest.iter().map(|note| note.id.clone()).collect(),
    };
    let (claim, why) = match reason {
        Reason::Spelling => ("are one topic spelled two ways", "The names differ only in spelling"),
        Reason::LikeName => ("look like one topic", "The names are alike, and so are the notes"),
        Reason::Succession => {
            ("look like one topic", "One starts where the other stops, on the same subject")
        }
        Reason::Content => {
            ("cover the same subject", "Their notes are about as alike across the two as within each")
        }
    };
    let merge = |(from, into): (&Topic, &Topic)| {
        let (name, notes) = (&into.first.topic, from.notes.iter().map(|&note| &corpus.notes[note]));
        let label = format!("Move {} into {name}", count(from.notes.len(), "note"));
        from.may_join(into).then(|| Action::new(label, notes.map(|note| Edit::move_to(note, name))))
    };
    let source = &kept.first.source;
    let entry = Entry::insight(source, format!("Topics {a} and {b} hold one subject: search both."));
    let key = Key::unordered([a, b, &source.path.to_string_lossy()]);
    let mut draft =
        Draft::new(Kind::Overlap, key, format!("{a} and {b} {claim}"), reason.precision(), &cited)
            .summary(format!(
                "{why}. An agent that reads {a} misses {} in {b}.",
                count(other.notes.len(), "note")
            ))
            .evidence(Evidence::Topics { sides: sides.iter().map(side).collect() })
            .with(&Detail { topics: [a, b].map(str::to_owned) });
    draft.actions.extend([(other, kept), (kept, other)].into_iter().filter_map(merge));
    draft.action(Action::record("Record that they overlap", [entry]))
}

/// The notes of `own` that are most like a note of `other`.
fn closest<'a>(corpus: &Corpus<'a>, own: &Topic, other: &Topic) -> Vec<&'a Note> {
    let nearness = |note: usize| {
        let mut near = corpus.similarity.related(note).iter();
        near.find(|near| other.notes.binary_search(&near.note).is_ok()).map_or(0.0, |near| near.score)
    };
    let mut ranked: Vec<(f32, usize)> = own.notes.iter().map(|&note| (nearness(note), note)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.iter().take(QUOTED).map(|&(_, note)| &corpus.notes[note]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{World, check};

    /// Eight notes on glaze, taking turns between two topics, among notes on other things.
    fn glazes(a: &str, b: &str) -> Vec<Draft> {
        let colours = ["red", "blue", "green", "white", "black", "amber", "grey", "pink"];
        let line = |(i, colour): (usize, &&str)| {
            let topic = if i % 2 == 0 { a } else { b };
            format!(
                "{topic}  2026-03-0{0}  Sieve the {colour} glaze.\nkiln/fan  2026-03-0{0}  Fan belt {i} hums.\n",
                i + 1
            )
        };
        World::new(&colours.iter().enumerate().map(line).collect::<String>()).run(detect)
    }

    #[test]
    fn one_subject_under_two_names_merges_either_way() {
        let drafts = glazes("kiln/glaze", "kiln/coating");
        assert_eq!(drafts.len(), 1);
        let labels: Vec<&str> = drafts[0].actions.iter().map(|action| action.label.as_str()).collect();
        assert_eq!(
            labels,
            ["Move 4 notes into kiln/glaze", "Move 4 notes into kiln/coating", "Record that they overlap"]
        );
    }

    #[test]
    fn children_series_and_other_projects_stay_apart() {
        for (a, b) in [
            ("kiln/glaze", "kiln/glaze/matte"),
            ("kiln/batch-1", "kiln/batch-2"),
            ("kiln/glaze", "oven/glaze"),
        ] {
            assert!(glazes(a, b).is_empty(), "{b}");
        }
    }

    #[test]
    fn documents_are_not_merged() {
        let section = |i: usize| {
            format!("kiln/{}  2026-03-01  ## Part {i}⏎Sieve the glaze.\n", ["guide", "rules"][i % 2])
        };
        let sections: String = (0..8).map(section).collect();
        check(detect, &sections, "no findings");
        assert_eq!(World::new(&sections.replace("## ", "")).run(detect).len(), 1);
    }

    #[test]
    fn no_section_is_cut_out_of_a_file() {
        let merges = |files: [&str; 3]| {
            let mut world = World::new(
                "kiln/shelf  2026-03-01  Wash goes on the top side.
                 kiln/Shelf  2026-03-02  Posts stand in threes.
                 kiln/temp  2026-03-03  Cone six is 1222 degrees.",
            );
            for (note, file) in world.notes.iter_mut().zip(files) {
                note.place = helix_bg_core::note::Place::File { path: file.into(), line: 1 };
            }
            world.run(detect).first().map_or(0, |draft| draft.actions.len() - 1)
        };
        assert_eq!(merges(["a.md", "b.md", "c.md"]), 2);
        assert_eq!(merges(["a.md", "guide.md", "guide.md"]), 1);
        assert_eq!(merges(["a.md", "README.md", "c.md"]), 0);
        assert_eq!(merges(["README.md"; 3]), 2);
    }

    #[test]
    fn spelling_alone_is_enough_but_a_like_name_is_not() {
        check(
            detect,
            "kiln/shelf  2026-03-01  Wash goes on the top side.
             kiln/Shelf  2026-03-02  Posts stand in threes.
             kiln/temp  2026-03-03  Cone six is 1222 degrees.
             kiln/templates  2026-03-04  Cardboard shapes hang by the door.",
            "0 1: kiln/shelf and kiln/Shelf are one topic spelled two ways",
        );
    }
}
