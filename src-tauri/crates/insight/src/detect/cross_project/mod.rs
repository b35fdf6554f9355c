//! Finds one problem that two projects solved differently.
//!
//! Two whole notes that are alike are mostly shared boilerplate, and the pairs that matter are alike only
//! in half. So each note is split into its problem and its answer: the problems must be alike, and the
//! answers must not.

mod case;

use std::collections::BTreeSet;

use helix_bg_core::finding::{Action, Draft, Entry, Evidence, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::shorten;
use helix_bg_core::secrets;
use helix_bg_text::grammar::{self, Stem, Vocabulary};
use rustc_hash::{FxHashMap, FxHashSet};

use self::case::{Case, Passage, Sign};
use crate::corpus::Corpus;
use crate::similarity::{dot, model_input};

/// The cosine from which two stated problems are one. Two faults of one feature reached 0.51.
const SAME_PROBLEM: f32 = 0.53;
/// Added to it for each step by which a note falls short of saying that something is wrong.
const DOUBT: f32 = 0.04;
/// Added to it if the problems share no word but those for trouble.
const NO_SHARED_WORD: f32 = 0.12;
/// The cosine from which two answers are one in other words.
const SAME_ANSWER: f32 = 0.6;
/// The share of the shorter answer's own words from which the longer one repeats it.
const SAME_ANSWER_WORDS: f32 = 0.5;
/// A problem that this many notes give word for word is a template.
const TEMPLATE_NOTES: usize = 4;
/// A word in more problems than this does not lead to a pair. It keeps the search linear.
const MAX_PROBLEMS_BY_WORD: usize = 50;
/// How many pairs in one pass get vectors, at two to four each.
const MAX_CANDIDATES: usize = 150;
const MAX_FINDINGS: usize = 8;

struct Solved<'a> {
    position: usize,
    note: &'a Note,
    project: &'a str,
    case: Case,
}

impl<'a> Solved<'a> {
    fn text(&self, passage: &Passage) -> &'a str {
        &self.note.text[passage.range.clone()]
    }
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let solved = cases(corpus);
    let judged = |(a, b): (usize, usize)| Some((strength(corpus, &solved[a], &solved[b])?, a, b));
    let mut pairs: Vec<_> = candidates(corpus, &solved).into_iter().filter_map(judged).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut cited = FxHashSet::default();
    let mut drafts = Vec::new();
    for (strength, a, b) in pairs {
        if drafts.len() < MAX_FINDINGS && !cited.contains(&a) && !cited.contains(&b) {
            cited.extend([a, b]);
            drafts.push(draft(&solved[a], &solved[b], strength));
        }
    }
    drafts
}

/// The notes that solve a problem, in projects that may be compared.
fn cases<'a>(corpus: &Corpus<'a>) -> Vec<Solved<'a>> {
    let open = |note: &'a Note| note.project.as_deref().filter(|&project| !corpus.private.contains(project));
    if corpus.written().filter_map(|(_, note)| open(note)).collect::<BTreeSet<_>>().len() < 2 {
        return Vec::new();
    }
    let mut vocabulary = Vocabulary::default();
    let read = |(position, note)| {
        Some(Solved { position, note, project: open(note)?, case: Case::read(&note.text, &mut vocabulary)? })
    };
    let mut solved: Vec<Solved> = corpus.written().filter_map(read).collect();
    let mut copies: FxHashMap<Vec<Stem>, usize> = FxHashMap::default();
    solved.iter().for_each(|one| *copies.entry(one.case.problem.stems.clone()).or_default() += 1);
    solved.retain(|one| copies[&one.case.problem.stems] < TEMPLATE_NOTES);
    solved
}

/// The likeliest pairs across projects: for each note, the best by its problem's words and the best by meaning.
fn candidates(corpus: &Corpus, solved: &[Solved]) -> Vec<(usize, usize)> {
    let mut having: FxHashMap<Stem, Vec<usize>> = FxHashMap::default();
    for (number, one) in solved.iter().enumerate() {
        one.case.problem.stems.iter().for_each(|&stem| having.entry(stem).or_default().push(number));
    }
    let mut pairs = BTreeSet::new();
    for (a, one) in solved.iter().enumerate() {
        let lists = one.case.problem.stems.iter().map(|stem| &having[stem]);
        let mut sharing: Vec<usize> =
            lists.filter(|list| list.len() <= MAX_PROBLEMS_BY_WORD).flatten().copied().collect();
        sharing.retain(|&b| solved[b].project != one.project);
        sharing.sort_unstable();
        let by_words =
            sharing.chunk_by(|a, b| a == b).max_by_key(|shared| shared.len()).map(|shared| shared[0]);
        let near = corpus.similarity.related_elsewhere(one.position).iter();
        let by_meaning =
            near.filter_map(|other| solved.binary_search_by_key(&other.note, |s| s.position).ok());
        pairs.extend(by_meaning.take(2).chain(by_words).map(|b| (a.min(b), a.max(b))));
    }
    let promise = |(a, b): (usize, usize)| {
        let words = grammar::overlap(&solved[a].case.problem.stems, &solved[b].case.problem.stems);
        (words + corpus.similarity.meaning(solved[a].position, solved[b].position).unwrap_or(0.0), a, b)
    };
    let differ = |&(a, b): &(usize, usize)| {
        solved[a].project != solved[b].project
            && solved[a].case.sign.max(solved[b].case.sign) > Sign::Shape
            && !repeats(&solved[a], &solved[b])
    };
    let mut pairs: Vec<_> = pairs.into_iter().filter(differ).map(promise).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.into_iter().take(MAX_CANDIDATES).map(|(_, a, b)| (a, b)).collect()
}

/// Whether one answer has most of the other's words, apart from those that only restate the problem.
fn repeats(a: &Solved, b: &Solved) -> bool {
    let restates = |stem: &&Stem| a.case.problem.stems.contains(stem) || b.case.problem.stems.contains(stem);
    let [ours, theirs] =
        [a, b].map(|one| one.case.answer.stems.iter().filter(|s| !restates(s)).collect::<Vec<_>>());
    let shared = ours.iter().filter(|stem| theirs.contains(stem)).count();
    shared as f32 >= SAME_ANSWER_WORDS * ours.len().min(theirs.len()) as f32
}

/// By how much two notes' problems are more alike than they need be, if their answers differ.
fn strength(corpus: &Corpus, a: &Solved, b: &Solved) -> Option<f32> {
    // A secret has a finding of its own, and must not be copied into another project.
    if [a, b].iter().any(|one| !secrets::find(&one.note.text).is_empty()) {
        return None;
    }
    let alike = |part: fn(&Case) -> &Passage| {
        let [ours, theirs] = [a, b].map(|one| corpus.oracle.vector(&model_input(one.text(part(&one.case)))));
        Some(dot(&ours?, &theirs?))
    };
    let doubts = [a, b].map(|one| f32::from(Sign::Stated as u8 - one.case.sign as u8));
    let mut needed = SAME_PROBLEM + DOUBT * (doubts[0] + doubts[1]);
    if grammar::overlap(&a.case.subject, &b.case.subject) == 0.0 {
        needed += NO_SHARED_WORD;
    }
    let problems = alike(|case| &case.problem)?;
    let strength = problems - needed;
    (strength >= 0.0 && alike(|case| &case.answer)? < SAME_ANSWER.min(problems)).then_some(strength)
}

fn draft(a: &Solved, b: &Solved, strength: f32) -> Draft {
    let plain =
        |one: &Solved, passage: &Passage, limit: usize| shorten(&one.text(passage).replace("**", ""), limit);
    let briefer = if a.case.problem.range.len() <= b.case.problem.range.len() { a } else { b };
    let problem = |limit: usize| plain(briefer, &briefer.case.problem, limit);
    let answer = |one: &Solved| format!("In {}: {}.", one.project, plain(one, &one.case.answer, 240));
    let projects = format!("{} and {}", a.project, b.project);
    let text = format!(
        "cross-project: {projects} solve this differently: {}.\n{}\n{}",
        problem(160),
        answer(a),
        answer(b)
    );
    let entry =
        |one: &Solved| Entry::beside(one.note, &text).tagged("cross-project").linking([a.note, b.note]);
    let key = Key::unordered([a.note.id.as_str(), b.note.id.as_str()]);
    let title = format!("Solved differently in {projects}: {}", problem(60));
    Draft::new(Kind::CrossProject, key, title, (0.5 + strength).min(0.75), &[a.note, b.note])
        .summary(format!("Both notes describe one problem. {} {}", answer(a), answer(b)))
        .evidence(Evidence::Pair)
        .mark(a.note, a.text(&a.case.answer))
        .mark(b.note, b.text(&b.case.answer))
        .action(Action::record("Record in both projects", [entry(a), entry(b)]))
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::Edit;

    use super::*;
    use crate::fixture::{World, check, describe};

    const TWO_ANSWERS: &str = "
        kiln/import  2026-03-01  Large CSV imports run out of memory. We stream the rows one at a time.
        loom/jobs  2026-04-01  Large CSV imports run out of memory at night, so split the file into chunks.";

    #[test]
    fn both_answers_are_marked_and_recorded_in_both_projects() {
        let drafts = World::new(TWO_ANSWERS).run(detect);
        let title = "0 1: Solved differently in kiln and loom: Large CSV imports run out of memory";
        assert_eq!(describe(&drafts), title);
        let marks: Vec<&str> = drafts[0].marks.iter().map(|mark| mark.text.as_str()).collect();
        assert_eq!(marks, ["We stream the rows one at a time", "split the file into chunks"]);
        let topic = |edit: &Edit| match edit {
            Edit::Add { entry } => entry.topic.clone(),
            _ => panic!("it only adds"),
        };
        assert_eq!(
            drafts[0].actions[0].edits.iter().map(topic).collect::<Vec<_>>(),
            ["kiln/import", "loom/jobs"]
        );
    }

    #[test]
    fn a_private_project_is_never_compared() {
        let mut world = World::new(TWO_ANSWERS);
        world.private.insert("loom".to_owned());
        assert_eq!(describe(&world.run(detect)), "no findings");
    }

    #[test]
    fn one_project_or_the_common_pool_is_not_two_projects() {
        check(detect, &TWO_ANSWERS.replace("loom/", "kiln/"), "no findings");
        check(detect, &TWO_ANSWERS.replace("loom/", "ref/"), "no findings");
    }

    #[test]
    fn the_same_answer_or_another_problem_is_no_finding() {
        let same = TWO_ANSWERS.replace("split the file into chunks", "the rows are streamed");
        check(detect, &same, "no findings");
        let other =
            TWO_ANSWERS.replace("Large CSV imports run out of memory at", "The backup upload fails at");
        check(detect, &other, "no findings");
    }

    #[test]
    fn a_problem_that_a_template_supplies_is_no_finding() {
        check(
            detect,
            "kiln/a  2026-03-01  Problem: something failed in production.⏎⏎Fix: restart the pod.
             kiln/b  2026-03-02  Problem: something failed in production.⏎⏎Fix: rotate the logs.
             loom/a  2026-03-03  Problem: something failed in production.⏎⏎Fix: bump the driver.
             loom/b  2026-03-04  Problem: something failed in production.⏎⏎Fix: clear the queue.",
            "no findings",
        );
    }

    #[test]
    fn a_secret_is_not_copied_into_another_project() {
        let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
        check(detect, &TWO_ANSWERS.replace("at a time", &format!("with {token}")), "no findings");
    }
}
