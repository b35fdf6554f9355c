//! Finds notes in different topics that belong together and do not refer to each other.
//!
//! Each must be among the other's very nearest, and clearly nearer than the rest: a high score alone finds
//! boilerplate. A pair that makes one statement twice, agreeing or not, is another kind of finding.

use std::collections::BTreeSet;
use std::ops::Range;

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::headline;
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets;
use helix_bg_text::{Stem, words};
use rustc_hash::FxHashMap;

use super::caps::Cap;
use crate::corpus::Corpus;
use crate::file::is_instruction;

/// How many are raised: one for every `NOTES_PER_LINK`, within these bounds.
const FEW: (usize, usize) = (5, 10);
const NOTES_PER_LINK: usize = 150;
/// Only so many of the best pairs count as found. It leaves room for those that are dismissed.
const MOST_READ: usize = 40;
const NEAREST: usize = 2;
/// Authors' own links have a median cosine of 0.67. Above 0.9, a pair is nearly always a copy.
const MEANING: Range<f32> = 0.45..0.9;
const WORDS: Range<f32> = 0.18..0.7;
/// How far the pair's score must stand above each note's usual neighbours.
const LEAST_MARGIN: f32 = 0.15;
/// Two sentences that share this much of the shorter one's terms make a statement about the same thing.
const RESTATED: f32 = 0.7;
/// The share of the shorter note's sentences that may be restated in the other.
const MOST_RESTATED: f32 = 0.3;
/// Two notes of at most this many sentences are judged whatever words they share.
const FEW_SENTENCES: usize = 2;
const MOST_SENTENCES: usize = 200;
const LIKELY: f32 = 0.75;
/// In public memories 13 of 19 pairs belonged together, but a missing link misleads nobody.
const PRECISION: f32 = 0.5;
const SHARED_WORDS: usize = 3;
/// A heading in this many topics is part of a template, as "Overview" is.
const BOILERPLATE_TOPICS: usize = 3;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let similarity = corpus.similarity;
    let nearest = |note: usize| similarity.related(note).iter().take(NEAREST);
    let mut headed: FxHashMap<&str, BTreeSet<&str>> = FxHashMap::default();
    for (_, note) in corpus.written() {
        if let Some(heading) = heading(note) {
            headed.entry(heading).or_default().insert(&note.topic);
        }
    }
    let is_template = |a: &Note, b: &Note| {
        let (a, b) = (heading(a), heading(b));
        a.zip(b).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
            || [a, b].iter().flatten().any(|heading| headed[heading].len() >= BOILERPLATE_TOPICS)
    };
    let mut pairs = Vec::new();
    for (a, first) in corpus.written() {
        for near in nearest(a).filter(|near| near.note > a && nearest(near.note).any(|back| back.note == a)) {
            let (b, second) = (near.note, &corpus.notes[near.note]);
            let margin = near.score - similarity.crowding(a).max(similarity.crowding(b));
            if margin >= LEAST_MARGIN
                && may_link(corpus, first, second)
                && !is_template(first, second)
                && similarity.meaning(a, b).is_none_or(|meaning| MEANING.contains(&meaning))
                && WORDS.contains(&similarity.words(a, b))
                && !refers_to(first, second)
                && !refers_to(second, first)
            {
                pairs.push((margin, a, b));
            }
        }
    }
    pairs.sort_by(|x, y| y.0.total_cmp(&x.0));
    let mut linked = BTreeSet::new();
    let mut drafts = Vec::new();
    for (_, a, b) in pairs.into_iter().take(MOST_READ) {
        let is_free = !linked.contains(&a) && !linked.contains(&b);
        if is_free && !make_one_statement(corpus, a, b) {
            linked.extend([a, b]);
            drafts.push(draft(corpus, a, b));
        }
    }
    drafts
}

pub fn cap(draft: &Draft, notes: usize) -> Option<Cap> {
    (draft.kind == Kind::Link).then(|| Cap::of((notes / NOTES_PER_LINK).clamp(FEW.0, FEW.1)))
}

/// Links stay within a project, or lead to the common pool. Loaded files and records are no place for them, nor is a
/// part of a document, which is read with the rest.
fn may_link(corpus: &Corpus, a: &Note, b: &Note) -> bool {
    a.topic != b.topic
        && (a.file().is_none() || a.file() != b.file())
        && [a, b].iter().all(|note| note.headings.is_empty())
        && (a.project == b.project || a.project.is_none() || b.project.is_none())
        && corpus.meet(a, b)
        && [a, b]
            .iter()
            .all(|note| note.is_written() && note.role == Role::Reference && !is_instruction(note))
}

/// The heading that it opens with or stands under.
fn heading(note: &Note) -> Option<&str> {
    let opening = note.text.lines().next().filter(|line| line.starts_with('#'));
    opening.map(|line| line.trim_start_matches('#').trim()).or(note.headings.last().map(String::as_str))
}

/// By a link, or by naming the other's title, file or topic. A single word would be named by chance.
fn refers_to(note: &Note, other: &Note) -> bool {
    let spelled = |text: &str| {
        words::words(text).map(|(_, word)| word.to_lowercase().replace('_', " ") + " ").collect::<String>()
    };
    let text = spelled(&note.text);
    let file = other.file().and_then(|path| Some(path.file_stem()?.to_string_lossy().into_owned()));
    let names = [title(other, usize::MAX), other.topic.clone(), file.unwrap_or_default()];
    note.links.contains(&other.id)
        || names
            .iter()
            .map(|name| spelled(name))
            .any(|name| name.trim().contains(' ') && text.contains(&name))
}

/// Whether the two repeat or contradict each other.
fn make_one_statement(corpus: &Corpus, a: usize, b: usize) -> bool {
    let mut notes = [a, b].map(|note| statements(corpus, note));
    notes.sort_by_key(Vec::len);
    let [shorter, longer] = &notes;
    let mut closest: Vec<(f32, &Statement, &Statement)> = Vec::new();
    for one in shorter {
        let shares = longer.iter().map(|other| {
            let shared = one.stems.iter().filter(|stem| other.stems.contains(stem)).count();
            (shared as f32 / one.stems.len().min(other.stems.len()).max(3) as f32, one, other)
        });
        closest.extend(shares.max_by(|x, y| x.0.total_cmp(&y.0)));
    }
    closest.sort_by(|x, y| y.0.total_cmp(&x.0));
    let restated = closest.iter().filter(|pair| pair.0 >= RESTATED).count();
    if restated as f32 > MOST_RESTATED * shorter.len() as f32 {
        return true;
    }
    let is_short = longer.len() <= FEW_SENTENCES;
    // The inference model knows only English, so two short notes in another language cannot be cleared.
    if corpus.similarity.meaning(a, b).is_none() {
        return is_short;
    }
    closest.iter().filter(|pair| is_short || pair.0 >= RESTATED).take(FEW_SENTENCES).any(|&(_, x, y)| {
        let [x, y] = [x, y].map(|statement| corpus.quote(statement.note, statement.range.clone()));
        [(&x, &y), (&y, &x)].into_iter().any(|(premise, hypothesis)| {
            let verdict = corpus.verdict(premise, hypothesis);
            verdict.is_some_and(|v| v.contradiction >= LIKELY || (is_short && v.entailment >= LIKELY))
        })
    })
}

struct Statement {
    note: usize,
    range: Range<usize>,
    stems: Vec<Stem>,
}

fn statements(corpus: &Corpus, note: usize) -> Vec<Statement> {
    let sentences = corpus.analysis(note).sentences.iter().take(MOST_SENTENCES);
    sentences
        .map(|sentence| Statement { note, range: sentence.range.clone(), stems: sentence.stems() })
        .collect()
}

fn title(note: &Note, limit: usize) -> String {
    headline(note.headings.last().unwrap_or(&note.text), limit)
}

fn draft(corpus: &Corpus, a: usize, b: usize) -> Draft {
    let (first, second) = (&corpus.notes[a], &corpus.notes[b]);
    let terms = &corpus.similarity.terms;
    let mut shared: Vec<_> = terms.shared(a, b).collect();
    shared.sort_by(|x, y| y.1.total_cmp(&x.1));
    let spelling = |note: &Note, term| {
        let text = secrets::mask(&note.text);
        let mut words = words::words(&text).map(|(_, word)| word);
        words.find(|word| word.len() > 2 && words::stem(word) == terms.name(term)).map(str::to_owned)
    };
    let shared = shared.iter().filter_map(|&(term, _)| spelling(first, term).zip(spelling(second, term)));
    let shared: Vec<(String, String)> = shared.take(SHARED_WORDS).collect();
    let about = shared.iter().map(|(word, _)| format!("“{word}”")).collect::<Vec<_>>().join(", ");
    let about = if about.is_empty() { "one subject".to_owned() } else { about };

    let (x, y) = (&first.topic, &second.topic);
    let claim = format!("“{}” belongs with “{}”", title(first, 44), title(second, 44));
    let text = format!(
        "Read together: “{}” and “{}”\nThey are in {x} and {y}.",
        title(first, 36),
        title(second, 36)
    );
    let links = [(first, second), (second, first)].map(|(from, to)| Edit::revise(from, [Revision::link(to)]));
    let key = Key::unordered([first.id.as_str(), second.id.as_str()]);
    let draft = Draft::new(Kind::Link, key, claim, PRECISION, &[first, second])
        .summary(format!(
            "One is in {x} and one in {y}. Both speak of {about}, and neither refers to the other."
        ))
        .evidence(Evidence::Pair)
        .action(Action::new("Link the two notes", links))
        .action(Action::record(
            "Record the connection",
            [Entry::insight(&first.source, text).linking([first, second])],
        ));
    shared.into_iter().fold(draft, |draft, (one, other)| draft.mark(first, one).mark(second, other))
}

#[cfg(test)]
mod tests {
    use helix_bg_core::model::Verdict;

    use super::*;
    use crate::fixture::{World, describe};

    const CAUSE: &str = "The thermocouple sheath cracks in salt firings by the burner.";
    const CURE: &str = "Spare thermocouple sheath stock for salt firings is boxed.";

    fn world(topic: &str, text: &str) -> World {
        World::new(&format!(
            "kiln/heat  2026-03-01  {CAUSE}
             {topic}  2026-03-02  {text}
             kiln/clay  2026-03-03  Wedge porcelain twice."
        ))
    }

    #[test]
    fn related_notes_are_linked_once() {
        let mut world = world("kiln/stock", CURE);
        let drafts = world.run(detect);
        assert!(describe(&drafts).starts_with("0 1: "), "{}", describe(&drafts));
        assert_eq!(drafts[0].actions[0].edits.len(), 2);
        world.notes[1].links.push("0".to_owned());
        assert!(world.run(detect).is_empty());
    }

    #[test]
    fn near_misses_are_not_links() {
        for (topic, text) in [
            ("kiln/heat", CURE),
            ("oven/stock", CURE),
            ("kiln/stock", &format!("{CURE} See kiln/heat.")),
            ("kiln/stock", CAUSE),
            ("kiln/stock", "The thermocouple sheath never cracks in salt firings."),
        ] {
            assert!(world(topic, text).run(detect).is_empty(), "{topic} {text}");
        }
    }

    #[test]
    fn a_shared_heading_or_a_record_is_no_link() {
        let mut headed = world("kiln/stock", CURE);
        headed.notes[..2].iter_mut().for_each(|note| note.headings = vec!["Overview".to_owned()]);
        assert!(headed.run(detect).is_empty());
        let mut past = world("kiln/stock", CURE);
        past.notes[1].role = Role::Record;
        assert!(past.run(detect).is_empty());
    }

    #[test]
    fn a_pair_that_the_model_calls_contradictory_is_no_link() {
        let mut world = world("kiln/stock", CURE);
        world.judge = |_, _| Some(Verdict { contradiction: 1.0, entailment: 0.0, neutral: 0.0 });
        assert!(world.run(detect).is_empty());
    }
}
