//! Finds a practice that three or more notes in different topics each apply.
//!
//! Their sentences share a verb and what goes with it, and each has a subject of its own. Sentences with
//! nothing of their own are copies or a template, and sentences that share only nouns share a subject.

mod practice;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use helix_bg_core::finding::{Action, Draft, Entry, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::secrets;
use helix_bg_text::grammar::{self, Stem, Vocabulary};
use rustc_hash::FxHashMap;

use self::practice::Practice;
use crate::corpus::Corpus;
use crate::similarity::{dot, model_input};

const MIN_TOPICS: usize = 3;
/// A verb and a word that more sentences share are a turn of phrase. It also keeps the search linear.
const MAX_SENTENCES: usize = 40;
const MAX_MEMBERS: usize = 8;
/// Sentences that share this much of their words are copies.
const COPY: f32 = 0.8;
/// Sentences that start and end with this share of the same words are one template, filled in twice.
const TEMPLATE: f32 = 0.75;
/// Notes whose vectors are this close have one subject, or are copies.
const SAME_SUBJECT: f32 = 0.8;
/// The shared words must be this much less likely than one pick among the sentences, as a power.
const MIN_SURPRISE: f32 = 1.5;
/// Added to the sentences counted, as among few every word looks common.
const UNSEEN_SENTENCES: f32 = 120.0;
/// The share of a sentence's words that the practice must be, on average.
const MIN_SHARE: f32 = 0.3;
/// The mean cosine of the sentences. Idioms were below 0.1, practices 0.19 to 0.65, and subjects higher.
const LIKENESS: Range<f32> = 0.15..0.66;
/// How many groups in one pass get vectors, at one for each member.
const MAX_CANDIDATES: usize = 40;
const MAX_FINDINGS: usize = 5;

struct Group<'a> {
    /// The stems that every member has.
    core: Vec<Stem>,
    members: Vec<&'a Practice>,
    score: f32,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut vocabulary = Vocabulary::default();
    let mut pools: BTreeMap<Option<&String>, Vec<Practice>> = BTreeMap::new();
    for (position, note) in corpus.written() {
        // A private project has a pool of its own, and all the other notes share one.
        let pool = note.project.as_ref().filter(|&project| corpus.private.contains(project));
        pools.entry(pool).or_default().extend(practice::read(position, &note.text, &mut vocabulary));
    }
    let mut groups: Vec<Group> = pools.values().flat_map(|practices| groups(corpus, practices)).collect();
    groups.sort_by(|a, b| b.score.total_cmp(&a.score));
    let groups = distinct(groups).take(MAX_CANDIDATES).filter_map(|group| confirmed(corpus, group));
    groups.take(MAX_FINDINGS).map(|group| draft(corpus, &group, &mut vocabulary)).collect()
}

/// The sets of sentences that share a verb or a means, and one or two more words.
fn groups<'a>(corpus: &Corpus, practices: &'a [Practice]) -> Vec<Group<'a>> {
    let mut spread: FxHashMap<Stem, f32> = FxHashMap::default();
    let mut by_verb: BTreeMap<(Stem, bool), Vec<&Practice>> = BTreeMap::new();
    for practice in practices {
        practice.stems.iter().for_each(|&stem| *spread.entry(stem).or_default() += 1.0);
        practice
            .verbs
            .iter()
            .for_each(|&verb| by_verb.entry((verb, practice.negated)).or_default().push(practice));
    }
    let all = practices.len() as f32 + UNSEEN_SENTENCES;
    let group = |verb: Stem, sentences: &[&'a Practice]| {
        let mut members = Some(appliers(corpus, sentences)).filter(|members| members.len() >= MIN_TOPICS)?;
        let mut core = members[0].plain.clone();
        core.retain(|stem| members.iter().all(|member| member.plain.contains(stem)));
        // A passive puts one word of a practice before its verb. More than that is what the sentence is about.
        members.retain(|member| {
            member.plain.iter().take_while(|&&stem| stem != verb).filter(|stem| core.contains(stem)).count()
                <= 1
        });
        if members.len() < MIN_TOPICS {
            return None;
        }
        let surprise = core.iter().map(|stem| (all / spread[stem]).ln()).sum::<f32>() / all.ln();
        let words: usize = members.iter().map(|member| member.stems.len()).sum();
        let share = (core.len() * members.len()) as f32 / words as f32;
        // Sentences on what one and the same thing does share a subject.
        let one_doer =
            members.iter().filter(|member| member.doer.is_some_and(|doer| core.contains(&doer))).count() > 1;
        let score = share * (surprise * members.len() as f32).sqrt();
        (surprise >= MIN_SURPRISE && share >= MIN_SHARE && !one_doer).then_some(Group {
            core,
            members,
            score,
        })
    };
    let mut groups = Vec::new();
    for ((verb, _), sentences) in by_verb {
        for (second, sharing) in sharing_a_stem(&sentences, &[verb]).filter(|(_, s)| s.len() <= MAX_SENTENCES)
        {
            groups.extend(group(verb, &sharing));
            let narrower = sharing_a_stem(&sharing, &[verb, second]);
            let narrower = narrower.filter(|(third, fewer)| *third > second && fewer.len() < sharing.len());
            groups.extend(narrower.filter_map(|(_, fewer)| group(verb, &fewer)));
        }
    }
    groups
}

/// Each stem but those in `known` that enough of `sentences` have, with those sentences.
fn sharing_a_stem<'a>(
    sentences: &[&'a Practice],
    known: &[Stem],
) -> impl Iterator<Item = (Stem, Vec<&'a Practice>)> + use<'a> {
    let mut having: BTreeMap<Stem, Vec<&Practice>> = BTreeMap::new();
    for &sentence in sentences {
        let new = sentence.plain.iter().filter(|stem| !known.contains(stem));
        new.for_each(|&stem| having.entry(stem).or_default().push(sentence));
    }
    having.into_iter().filter(|(_, sentences)| sentences.len() >= MIN_TOPICS)
}

/// One sentence for each topic, each about something of its own.
fn appliers<'a>(corpus: &Corpus, sentences: &[&'a Practice]) -> Vec<&'a Practice> {
    let mut members: Vec<&Practice> = Vec::new();
    for &sentence in sentences {
        let note = &corpus.notes[sentence.note];
        let differs = |member: &&Practice| {
            let other = &corpus.notes[member.note];
            let own = |a: &Practice, b: &Practice| a.stems.iter().any(|stem| !b.stems.contains(stem));
            (other.topic != note.topic || other.project != note.project)
                && own(member, sentence)
                && own(sentence, member)
                && grammar::overlap(&member.stems, &sentence.stems) < COPY
                && !fill_one_template(self::sentence(corpus, member), self::sentence(corpus, sentence))
                && corpus
                    .similarity
                    .meaning(member.note, sentence.note)
                    .is_none_or(|cosine| cosine < SAME_SUBJECT)
        };
        if members.len() < MAX_MEMBERS && members.iter().all(differs) {
            members.push(sentence);
        }
    }
    members
}

fn fill_one_template(a: &str, b: &str) -> bool {
    let (a, b): (Vec<&str>, Vec<&str>) = (a.split_whitespace().collect(), b.split_whitespace().collect());
    let start = a.iter().zip(&b).take_while(|(x, y)| x == y).count();
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(x, y)| x == y).count();
    (start + end) as f32 >= TEMPLATE * a.len().max(b.len()) as f32
}

/// Drops each group that has two notes of a better one, as it is the same practice by other words.
fn distinct(groups: Vec<Group<'_>>) -> impl Iterator<Item = Group<'_>> {
    let mut kept: Vec<BTreeSet<usize>> = Vec::new();
    groups.into_iter().filter(move |group| {
        let notes: BTreeSet<usize> = group.members.iter().map(|member| member.note).collect();
        let new = kept.iter().all(|better| better.intersection(&notes).count() < 2);
        kept.extend(new.then_some(notes));
        new
    })
}

/// The group, if its sentences are alike enough for one practice and too unlike for one subject.
fn confirmed<'a>(corpus: &Corpus, mut group: Group<'a>) -> Option<Group<'a>> {
    // A secret has a finding of its own, and must not be copied into an entry.
    group.members.retain(|member| secrets::find(&corpus.notes[member.note].text).is_empty());
    let vector = |member: &&Practice| corpus.oracle.vector(&model_input(sentence(corpus, member)));
    let vectors: Vec<Vec<f32>> = group.members.iter().map(vector).collect::<Option<_>>()?;
    let likeness = |own: &Vec<f32>| {
        (vectors.iter().map(|other| dot(own, other)).sum::<f32>() - 1.0) / (vectors.len() - 1).max(1) as f32
    };
    let likeness = vectors.iter().map(likeness).sum::<f32>() / vectors.len() as f32;
    (group.members.len() >= MIN_TOPICS && LIKENESS.contains(&likeness)).then_some(group)
}

fn sentence<'a>(corpus: &Corpus<'a>, member: &Practice) -> &'a str {
    &corpus.notes[member.note].text[member.range.clone()]
}

fn draft(corpus: &Corpus, group: &Group, vocabulary: &mut Vocabulary) -> Draft {
    let notes: Vec<&Note> = group.members.iter().map(|member| &corpus.notes[member.note]).collect();
    let plain = |text: &str, limit: usize| shorten(&text.replace("**", ""), limit);
    // The shortest wording has the least of any one note's subject.
    let orders =
        group.members.iter().filter_map(|m| m.as_order(&corpus.notes[m.note].text, &group.core, vocabulary));
    let wholes = group.members.iter().map(|member| sentence(corpus, member).trim_end_matches('.').to_owned());
    let practice =
        orders.min_by_key(String::len).or_else(|| wholes.min_by_key(String::len)).unwrap_or_default();

    let projects: BTreeSet<&str> = notes.iter().filter_map(|note| note.project.as_deref()).collect();
    let mut reach = count(notes.len(), "topic");
    if projects.len() > 1 {
        reach = format!("{reach} of {}", count(projects.len(), "project"));
    }
    let mut text = format!("pattern: {}.\nApplied in {reach}:", plain(&practice, 200));
    for (note, member) in notes.iter().zip(&group.members) {
        text += &format!("\n- {}: {}", note.topic, plain(sentence(corpus, member), 160));
    }
    let title = format!("{} follow one practice: {}", count(notes.len(), "note"), plain(&practice, 70));
    let entry = Entry::insight(&notes[0].source, text).tagged("pattern").linking(notes.iter().copied());
    let draft = Draft::new(
        Kind::Pattern,
        Key::Cluster(String::new()),
        title,
        (0.3 + group.score / 5.0).min(0.6),
        &notes,
    )
    .summary(format!("It is applied in {reach}. An entry of its own lets the agent apply it in the next."))
    .action(Action::record("Record the pattern", [entry]));
    notes
        .iter()
        .zip(&group.members)
        .fold(draft, |draft, (note, member)| draft.mark(note, sentence(corpus, member)))
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::Edit;

    use super::*;
    use crate::fixture::{World, check, describe};

    const APPLIED: &str = "
        kiln/config  2026-03-01  Settings are written to a temporary file and renamed, so a crash loses nothing.
        kiln/export  2026-03-02  The exporter writes each report to a temporary file, then renames it.
        loom/cache  2026-03-03  Write thumbnails under a temporary file name and rename them when complete.";

    #[test]
    fn one_entry_states_the_practice_and_links_the_notes() {
        let drafts = World::new(APPLIED).run(detect);
        assert_eq!(
            describe(&drafts),
            "0 1 2: 3 notes follow one practice: write to a temporary file and rename"
        );
        let [Edit::Add { entry }] = &drafts[0].actions[0].edits[..] else { panic!("it adds one entry") };
        let opening = "pattern: write to a temporary file and rename.\nApplied in 3 topics of 2 projects:\n- kiln/config: ";
        assert!(entry.text.starts_with(opening), "{}", entry.text);
        assert_eq!(entry.links.len(), 3);
    }

    #[test]
    fn it_takes_three_topics_that_may_be_compared() {
        check(detect, &APPLIED.replace("kiln/export", "kiln/config"), "no findings");
        let mut world = World::new(APPLIED);
        world.private.insert("loom".to_owned());
        assert_eq!(describe(&world.run(detect)), "no findings");
    }

    #[test]
    fn a_note_that_forbids_it_does_not_apply_it() {
        check(detect, &APPLIED.replace("Write thumbnails", "Never write thumbnails"), "no findings");
    }

    #[test]
    fn copies_and_templates_are_no_pattern() {
        check(
            detect,
            "kiln/ci  2026-03-01  Run the linter and the formatter before pushing a branch.
             loom/ci  2026-03-02  Before pushing a branch, run the formatter and the linter.
             mill/ci  2026-03-03  Always run the linter and formatter before a branch is pushed.
             kiln/a  2026-03-04  Update this page whenever the owner of the billing service changes.
             kiln/b  2026-03-05  Update this page whenever the owner of the search service changes.
             kiln/c  2026-03-06  Update this page whenever the owner of the mail service changes.",
            "no findings",
        );
    }

    #[test]
    fn the_same_words_in_any_order_are_a_subject() {
        check(
            detect,
            "kiln/cart  2026-03-01  Keep money in whole cents and round only for display.
             kiln/report  2026-03-02  The cents match the bank if money is rounded half up.
             kiln/scale  2026-03-03  Round the money down to a cent for loose goods.",
            "no findings",
        );
    }

    #[test]
    fn a_shared_subject_is_no_pattern() {
        check(
            detect,
            "kiln/api  2026-03-01  The signed download link expires after an hour.
             kiln/mail  2026-03-02  Receipts include a signed download link for the invoice.
             kiln/audit  2026-03-03  Log each signed download link with its customer.",
            "no findings",
        );
    }
}
