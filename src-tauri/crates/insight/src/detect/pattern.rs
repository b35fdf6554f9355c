//! Finds a lesson that several projects have each learned, and makes it one rule for all of them.
//!
//! With no judge, the notes must be plainly alike and tell the agent what to do, as alike descriptions are
//! mostly boilerplate.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Range;

use helix_bg_core::finding::{Action, Draft, Entry, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::purpose::Role;
use helix_bg_core::question::{Judgement, Relation};
use helix_bg_core::secrets::REDACTED;
use helix_bg_text::grammar::{Class, Form, Sentence};
use rustc_hash::{FxHashMap, FxHashSet};

use super::caps::Cap;
use super::judged::attribute;
use super::judged::groups::{self, Group};
use super::judged::passages::{self, Shared};
use super::summary::{self, Point, Summary};
use crate::corpus::Corpus;
use crate::file::{is_instruction, is_procedure};
use crate::questions::in_two_projects;

/// In agents' journals, seven groups in eight from this score on were one lesson.
const ALIKE: f32 = 0.43;
/// A note with fewer terms is alike by chance, so it takes a third note or a closer match.
const BRIEF_TERMS: usize = 12;
const ALIKE_IF_BRIEF: f32 = 0.65;
/// Notes that differ in no more terms than this may be one sentence about two tools.
const SWAPPED_TERMS: usize = 2;
/// The share of a rule's weight that a note must hold for the rule to cover its lesson.
const COVERED: f32 = 0.7;
/// Below the measured precision, as a lesson of two projects is not always wanted in all.
const PRECISION: f32 = 0.55;
const MOST_PLAIN: usize = 20;
const LONGEST_RULE: usize = 300;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let notes = corpus.notes;
    let mut groups = groups::judged(corpus, |_| true);
    // A note that holds two lessons is in a second group, of the pairs that the first ones cut.
    let first: FxHashMap<usize, usize> = groups
        .iter()
        .enumerate()
        .flat_map(|(i, group)| group.members.iter().map(move |&at| (at, i)))
        .collect();
    groups.extend(groups::judged(corpus, |[a, b]| first.get(&a).is_none_or(|i| first.get(&b) != Some(i))));
    // Tools start their files with one sentence about the file.
    let is_preamble = |&at: &usize| corpus.opens_a_file(at) && !instructs(corpus, at);
    groups.retain(|group| is_widespread(corpus, group) && !group.members.iter().all(is_preamble));

    let taken: FxHashSet<usize> = groups.iter().flat_map(|group| group.members.clone()).collect();
    let is_plain = |pair @ [a, b]: [usize; 2]| {
        in_two_projects(&notes[a], &notes[b])
            && !pair.iter().any(|at| taken.contains(at))
            && !are_variants(corpus, pair)
            && !pair.iter().any(|&at| is_procedure(&notes[at]))
            // Any two lists of conventions have lines on one subject.
            && (!pair.iter().any(|&at| is_instruction(&notes[at]))
                || groups::own_overlap(corpus, pair) >= groups::OWN_WORDS)
    };
    let mut plain = groups::plain(corpus, |at| corpus.similarity.related_elsewhere(at), ALIKE, is_plain);
    let mut files = FxHashSet::default();
    plain.retain(|group| {
        is_plain_lesson(corpus, group) && files_of(corpus, group).is_none_or(|own| files.insert(own))
    });
    groups.extend(plain);

    let rules: Vec<usize> =
        corpus.written().filter(|(_, note)| is_global_rule(note)).map(|(at, _)| at).collect();
    groups
        .retain(|group| !rules.iter().any(|&rule| group.members.iter().any(|&at| covers(corpus, rule, at))));
    groups.sort_by_cached_key(|group| std::cmp::Reverse(projects(corpus, group).len()));
    groups.iter().filter_map(|group| draft(corpus, group)).collect()
}

pub fn cap(draft: &Draft, _: usize) -> Option<Cap> {
    (draft.kind == Kind::Pattern).then(|| Cap::of(MOST_PLAIN))
}

fn projects<'a>(corpus: &Corpus<'a>, group: &Group) -> BTreeSet<&'a str> {
    group.members.iter().filter_map(|&at| corpus.notes[at].project.as_deref()).collect()
}

/// A second project's instructions often start as a copy of the first's, or share only its language's customs.
fn is_widespread(corpus: &Corpus, group: &Group) -> bool {
    let is_given = |&at: &usize| corpus.notes[at].role == Role::Loaded || is_instruction(&corpus.notes[at]);
    projects(corpus, group).len() >= if group.members.iter().all(is_given) { 3 } else { 2 }
}

/// "Use pnpm" and "Use npm", or "Always retry" and "Never retry".
fn are_variants(corpus: &Corpus, pair @ [a, b]: [usize; 2]) -> bool {
    let terms = &corpus.similarity.terms;
    let own = pair.map(|at| terms.of(at).len() - terms.shared(a, b).count());
    let [ours, theirs] = pair.map(|at| {
        corpus
            .analysis(at)
            .sentences
            .iter()
            .flat_map(|it| &it.tokens)
            .filter(|it| it.word.class == Class::Negation)
            .count()
    });
    own.iter().all(|&own| own <= SWAPPED_TERMS) && (!own.contains(&0) || ours != theirs)
}

fn is_plain_lesson(corpus: &Corpus, group: &Group) -> bool {
    let (members, similarity) = (&group.members, corpus.similarity);
    let is_brief = members.iter().any(|&at| similarity.terms.of(at).len() < BRIEF_TERMS);
    (!is_brief || members.len() > 2 || similarity.score(members[0], members[1]) >= ALIKE_IF_BRIEF)
        && is_widespread(corpus, group)
        && members.iter().any(|&at| instructs(corpus, at))
}

fn instructs(corpus: &Corpus, at: usize) -> bool {
    corpus.analysis(at).sentences.iter().any(|it| is_order(&corpus.notes[at].text, it))
}

/// Files that have several lessons in common are copies, so only the closest of those is raised.
fn files_of<'a>(corpus: &Corpus<'a>, group: &Group) -> Option<BTreeSet<&'a std::path::Path>> {
    group.members.iter().map(|&at| corpus.notes[at].file()).collect()
}

/// Whether a sentence tells its reader what to do.
fn is_order(text: &str, sentence: &Sentence) -> bool {
    let tokens = &sentence.tokens[sentence.label(text)..];
    let opens = tokens.first().is_some_and(|first| {
        (first.word.action && first.word.form == Form::Base) || first.is(text, "do don")
    });
    sentence.is_prose(text)
        && (opens || tokens.iter().any(|token| token.is(text, "always never must should")))
}

fn is_global_rule(note: &Note) -> bool {
    note.project.is_none() && note.role == Role::Loaded
}

/// Whether a rule that every project loads already says what a note does.
fn covers(corpus: &Corpus, rule: usize, note: usize) -> bool {
    if let Some(judged) = corpus.answers.between(corpus.notes, rule, note).filter(|it| it.answer.sure) {
        return judged.answer.relation == Relation::Repeats;
    }
    let terms = &corpus.similarity.terms;
    let held: f32 = terms.shared(rule, note).map(|(term, _)| terms.weight(rule, term).powi(2)).sum();
    rule == note || (terms.of(rule).len() > SWAPPED_TERMS && held >= COVERED)
}

/// A member's own statement of the lesson, after any label such as `**Action:**`.
struct Telling {
    note: usize,
    range: Range<usize>,
    rank: (bool, bool, f32),
}

fn telling(corpus: &Corpus, group: &Group, note: usize) -> Option<Telling> {
    let others: Vec<usize> = group.members.iter().copied().filter(|&at| at != note).collect();
    let (text, shared) = (&corpus.notes[note].text, Shared::with(corpus, note, &others));
    let rank = |sentence: &Sentence| {
        let written = corpus.quote(note, sentence.range.clone());
        // In an instruction file, `@` would import whatever it names.
        let can_stand_alone = sentence.is_prose(text)
            && written.len() <= LONGEST_RULE
            && !written.ends_with(':')
            && ![REDACTED, " @"].iter().any(|sign| written.contains(sign));
        (can_stand_alone, is_order(text, sentence) && shared.by(sentence) > 0.0, shared.by(sentence))
    };
    let sentence = passages::best(corpus, note, rank)?;
    let after_label = sentence.tokens[..sentence.label(text)].last().map_or(sentence.range.start, |last| {
        let rest = &text[last.range().end..sentence.range.end];
        sentence.range.end - rest.trim_start_matches(['*', ':']).trim_start().len()
    });
    Some(Telling { note, range: after_label..sentence.range.end, rank: rank(sentence) })
}

fn draft(corpus: &Corpus, group: &Group) -> Option<Draft> {
    let notes: Vec<&Note> = group.members.iter().map(|&at| &corpus.notes[at]).collect();
    let tellings: Vec<Telling> = group.members.iter().filter_map(|&at| telling(corpus, group, at)).collect();
    let mut ranked: Vec<&Telling> = tellings.iter().collect();
    ranked.sort_by(|a, b| b.rank.partial_cmp(&a.rank).unwrap_or(Ordering::Equal));
    let point = |telling: &&Telling| {
        let said = corpus.quote(telling.note, telling.range.clone()).replace("**", "");
        Point::new(&corpus.notes[telling.note], shorten(&said, LONGEST_RULE))
    };
    let form =
        summary::Form::Pattern { rule: worded(corpus, group).map(|judged| judged.answer.text.clone()) };
    let summary = Summary { points: ranked.iter().map(point).collect(), form };
    let (rule, text) = (summary.points.first().map(|_| summary.rule().to_owned())?, summary.text());

    let projects: Vec<&str> = projects(corpus, group).into_iter().collect();
    let (reach, names) = (count(projects.len(), "project"), shorten(&projects.join(", "), 120));
    let title = format!("{reach} learned one lesson: {}", shorten(rule.trim_end_matches('.'), 80));
    let precision = group.precision(corpus, PRECISION);
    let mut draft = Draft::new(Kind::Pattern, Key::Cluster(String::new()), title, precision, &notes).summary(
        format!("It was written down apart in {names}. As one rule, it would reach the next project too."),
    );
    for telling in &tellings {
        draft = draft.mark(&corpus.notes[telling.note], corpus.quote(telling.note, telling.range.clone()));
    }
    if let Some(source) = corpus.own_rules {
        let entry = Entry { file: Some(source.path.clone()), ..Entry::insight(source, &rule) };
        draft = draft.action(Action::record("Add one rule for every project", [entry]));
    }
    let entry = Entry::insight(&notes[0].source, text).tagged("pattern").linking(notes.iter().copied());
    draft = summary.keep_in(draft).action(Action::record("Record the pattern", [entry]));
    Some(match group.judged {
        Some(judged) => attribute(draft, worded(corpus, group).unwrap_or(judged)),
        None => Draft { summary: format!("{} No judge has read them.", draft.summary), ..draft },
    })
}

/// Of the answers that word the rule, the one about the closest pair.
fn worded<'a>(corpus: &Corpus<'a>, group: &Group) -> Option<&'a Judgement> {
    let pairs = group
        .members
        .iter()
        .flat_map(|&a| group.members.iter().filter(move |&&b| a < b).map(move |&b| (a, b)));
    let judged = pairs.filter_map(|(a, b)| Some((a, b, corpus.answers.between(corpus.notes, a, b)?)));
    let words_it = |it: &Judgement| {
        it.answer.sure && it.answer.relation == Relation::Repeats && !it.answer.text.is_empty()
    };
    let scored = judged.filter(|(.., it)| words_it(it)).map(|(a, b, it)| (corpus.similarity.score(a, b), it));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, judged)| judged)
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::Edit;

    use super::*;
    use crate::fixture::{World, check, describe};

    const LEARNED: &str = "
        kiln/git  2026-03-01  Never force-push a shared release branch, as teammates lose commits.
        loom/git  2026-03-02  Teammates lost commits when somebody force-pushed the shared release branch on Friday night.
        mill/git  2026-03-03  A shared release branch was force-pushed in haste, and the audit shows that teammates lose commits.";

    #[test]
    fn the_rule_is_the_plainest_order_and_goes_to_the_file_that_every_project_loads() {
        let mut world = World::new(LEARNED);
        world.own_rules = Some(world.notes[0].source.clone());
        let drafts = world.run(detect);
        let rule = "Never force-push a shared release branch, as teammates lose commits";
        assert_eq!(describe(&drafts), format!("0 1 2: 3 projects learned one lesson: {rule}"));
        let [Edit::Add { entry }] = &drafts[0].actions[0].edits[..] else { panic!("it adds one entry") };
        assert_eq!((entry.text.trim_end_matches('.'), entry.file.is_some()), (rule, true));
    }

    #[test]
    fn a_note_that_is_left_out_gives_no_rule_quote_or_count() {
        let mut world = World::new(LEARNED);
        world.own_rules = Some(world.notes[0].source.clone());
        let draft = &world.run(detect)[0];
        let [rule, entry] =
            [0, 1].map(|at| summary::summary_without(draft, &draft.actions[at], &["0".into()]).unwrap());
        assert!(entry.starts_with(&format!("pattern: {rule}\nLearned in 2 projects:")), "{entry}");
        assert!(!entry.contains("Never") && !entry.contains("kiln"), "{entry}");
    }

    #[test]
    fn a_lesson_that_is_a_rule_already_is_not_raised() {
        let mut world =
            World::new(&format!("{LEARNED}\nmine/git  2026-03-04  Never force-push a release branch."));
        (world.notes[3].project, world.notes[3].role) = (None, Role::Loaded);
        assert_eq!(describe(&world.run(detect)), "no findings");
    }

    #[test]
    fn descriptions_variants_and_private_projects_are_no_lesson() {
        check(detect, &LEARNED.replace("Never force-push", "Somebody force-pushed"), "no findings");
        check(
            detect,
            "kiln/ci  2026-03-01  Install the locked dependencies with pnpm before each build.
             loom/ci  2026-03-02  Install the locked dependencies with yarn before each build.
             kiln/net  2026-03-03  Always retry failed uploads of large archives.
             loom/net  2026-03-04  Never retry failed uploads of large archives.",
            "no findings",
        );
        let mut world = World::new(LEARNED);
        world.private.extend(["loom".to_owned(), "mill".to_owned()]);
        assert_eq!(describe(&world.run(detect)), "no findings");
    }

    #[test]
    fn a_judge_finds_what_is_worded_apart_and_clears_what_only_looks_alike() {
        let mut world = World::new(&format!(
            "{LEARNED}\noven/git  2026-03-04  History that others pulled stays as it is."
        ));
        for pair in [[0, 1], [0, 2], [1, 2]] {
            world.answer(pair, Relation::Distinct, &[], "");
        }
        world.answer([0, 3], Relation::Repeats, &[], "Never force-push history that others pulled.");
        let title = "0 3: 2 projects learned one lesson: Never force-push history that others pulled";
        assert_eq!(describe(&world.run(detect)), title);
    }
}
