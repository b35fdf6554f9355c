//! Finds one problem that two projects solved differently.
//!
//! It mostly takes a judge. With none, it reads only brief notes that tell of trouble and then of what was done:
//! the troubles must be alike, and what was done must not.

use std::ops::Range;

use helix_bg_core::finding::{Action, Draft, Entry, Evidence, Key, Kind};
use helix_bg_core::phrase::{headline, shorten};
use helix_bg_core::question::Relation;
use helix_bg_text::grammar::{self, Class, Form, Stem, Token};
use rustc_hash::FxHashSet;

use super::caps::Cap;
use super::judged::{attribute, passages};
use crate::corpus::Corpus;
use crate::file::is_instruction;
use crate::questions::{in_two_projects, is_current};
use crate::similarity::dot;

const NEAREST: usize = 3;
/// The cosine from which two troubles are one. Two faults of one feature reached 0.51.
const SAME_PROBLEM: f32 = 0.53;
/// The cosine, or the share of words, from which two answers are one.
const SAME_ANSWER: f32 = 0.6;
const SAME_ANSWER_WORDS: f32 = 0.3;
/// How many pairs get vectors, at up to four each.
const MOST_READ: usize = 150;
/// With no judge, public memories raised one, which was wrong.
const PRECISION: f32 = 0.35;
const MOST_PLAIN: usize = 8;

/// A brief note in two parts.
struct Solved {
    problem: Range<usize>,
    answer: Range<usize>,
    /// The words of the answer that the problem lacks.
    means: Vec<Stem>,
    is_trouble: bool,
    /// A phrase that the problem quotes, as one does an error message.
    message: Option<String>,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let notes = corpus.notes;
    let may_differ = |pair @ [a, b]: [usize; 2]| {
        in_two_projects(&notes[a], &notes[b])
            && corpus.meet(&notes[a], &notes[b])
            // Instructions are a project's own conventions, which differ on purpose.
            && pair.iter().all(|&at| is_current(corpus, at) && !is_instruction(&notes[at]))
    };
    let mut judged = corpus.answers.sure_of(notes, Relation::Differs);
    judged.retain(|&(pair, _)| may_differ(pair));
    let score = |[a, b]: [usize; 2]| corpus.similarity.score(a, b);
    judged.sort_by(|x, y| score(y.0).total_cmp(&score(x.0)));
    let (mut cited, mut drafts) = (FxHashSet::default(), Vec::new());
    // One note against several tellings of another way is one choice to make.
    let mut is_new =
        |pair: [usize; 2]| !pair.iter().any(|at| cited.contains(at)) && pair.map(|at| cited.insert(at))[0];
    for (pair, judged) in judged.into_iter().filter(|&(pair, _)| is_new(pair)) {
        let problem = Some(judged.answer.text.clone()).filter(|text| !text.is_empty());
        let problem = problem.unwrap_or_else(|| headline(&notes[pair[0]].text, 160));
        let draft =
            draft(corpus, pair, &problem, passages::quoted(corpus, pair, judged), judged.by.confidence);
        drafts.push(attribute(draft, judged));
    }

    let mut pairs = Vec::new();
    for a in (0..notes.len()).filter(|&a| notes[a].is_written() && Solved::read(corpus, a).is_some()) {
        pairs.extend(
            corpus
                .similarity
                .related_elsewhere(a)
                .iter()
                .take(NEAREST)
                .map(|near| [a.min(near.note), a.max(near.note)]),
        );
    }
    pairs.retain(|&[a, b]| {
        may_differ([a, b]) && corpus.answers.between(notes, a, b).is_none_or(|it| !it.answer.sure)
    });
    pairs.sort_by_cached_key(|&pair| (std::cmp::Reverse(score(pair).max(0.0).to_bits()), pair));
    pairs.dedup();
    let read = pairs
        .into_iter()
        .filter_map(|[a, b]| Some(([a, b], [Solved::read(corpus, a)?, Solved::read(corpus, b)?])));
    for (pair, solved) in read.take(MOST_READ) {
        if differ(corpus, pair, &solved) == Some(true) && is_new(pair) {
            let briefer = usize::from(solved[1].problem.len() < solved[0].problem.len());
            let problem = corpus.quote(pair[briefer], solved[briefer].problem.clone());
            drafts.push(draft(corpus, pair, &problem, solved.map(|it| it.answer), PRECISION));
        }
    }
    drafts
}

pub fn cap(draft: &Draft, _: usize) -> Option<Cap> {
    (draft.kind == Kind::CrossProject).then(|| Cap::of(MOST_PLAIN))
}

impl Solved {
    /// The problem ends with the first sentence, or with a semicolon or a "so" within it.
    fn read(corpus: &Corpus, note: usize) -> Option<Self> {
        let (text, sentences) = (&corpus.notes[note].text, &corpus.analysis(note).sentences);
        if !corpus.is_brief(note) || !sentences.iter().all(|it| it.is_prose(text)) {
            return None;
        }
        let (first, last) = (sentences.first()?, sentences.last()?);
        let opening = &text[first.range.clone()];
        let turn = ["; ", ", so "]
            .iter()
            .filter_map(|turn| opening.find(turn).map(|at| (at, at + turn.len())))
            .min();
        let (end, start) = match turn {
            Some((end, start)) => (first.range.start + end, first.range.start + start),
            None => (first.range.end, sentences.get(1)?.range.start),
        };
        let tokens = sentences.iter().flat_map(|it| it.tokens.iter().copied());
        let (problem, answer): (Vec<Token>, Vec<Token>) = tokens.partition(|token| token.range().end <= end);
        let (known, mut means) = (grammar::stems(&problem), grammar::stems(&answer));
        means.retain(|stem| !known.contains(stem));
        let is_trouble = tells_of_trouble(text, &problem);
        let mut quoted = text[first.range.start..end].split(['"', '“', '”']).skip(1).step_by(2);
        let message = quoted.find(|quote| quote.contains(' ')).map(str::to_lowercase);
        let is_solved = (is_trouble || message.is_some()) && !means.is_empty();
        let (problem, answer) = (first.range.start..end, start..last.range.end);
        is_solved.then_some(Self { problem, answer, means, is_trouble, message })
    }
}

/// It has a word for trouble or an HTTP error's status, or it tells of something that happened.
fn tells_of_trouble(text: &str, tokens: &[Token]) -> bool {
    let is_status =
        |token: &Token| token.text(text).parse().is_ok_and(|code: u16| (400..600).contains(&code));
    let happened = |[before, verb]: &[Token; 2]| verb.word.form == Form::Past && before.is_content();
    let is_refusal = |[before, code]: &[Token; 2]| before.is(text, "http status") && is_status(code);
    let has_be = tokens.iter().any(|token| token.word.class == Class::Be);
    tokens.iter().any(|token| token.word.trouble)
        || tokens.array_windows().any(|two| is_refusal(two) || (!has_be && happened(two)))
}

fn differ(corpus: &Corpus, pair: [usize; 2], solved: &[Solved; 2]) -> Option<bool> {
    let alike = |part: fn(&Solved) -> &Range<usize>| {
        let [ours, theirs] = [0, 1].map(|i| corpus.vector(&corpus.quote(pair[i], part(&solved[i]).clone())));
        Some(dot(&ours?, &theirs?))
    };
    if grammar::overlap(&solved[0].means, &solved[1].means) >= SAME_ANSWER_WORDS {
        return Some(false);
    }
    let [ours, theirs] = solved;
    let quote_one_message = ours.message.is_some() && ours.message == theirs.message;
    let problems = match [ours.is_trouble, theirs.is_trouble] {
        [true, _] | [_, true] if quote_one_message => 1.0,
        [true, true] => alike(|it| &it.problem)?,
        _ => return Some(false),
    };
    Some(problems >= SAME_PROBLEM && alike(|it| &it.answer)? < SAME_ANSWER.min(problems))
}

fn draft(
    corpus: &Corpus,
    pair: [usize; 2],
    problem: &str,
    answers: [Range<usize>; 2],
    precision: f32,
) -> Draft {
    let notes = pair.map(|at| &corpus.notes[at]);
    let quotes = [0, 1].map(|i| corpus.quote(pair[i], answers[i].clone()));
    let plain = |text: &str, limit| shorten(text.replace("**", "").trim_end_matches('.'), limit);
    let projects = notes.map(|note| note.project.as_deref().unwrap_or_default());
    let [ours, theirs] = [0, 1].map(|i| format!("In {}: {}.", projects[i], plain(&quotes[i], 240)));
    let projects = projects.join(" and ");
    let text = format!(
        "cross-project: {projects} solve this differently: {}.\n{ours}\n{theirs}",
        plain(problem, 160)
    );
    let entries = notes.map(|note| Entry::beside(note, &text).tagged("cross-project").linking(notes));
    let title = format!("Solved differently in {projects}: {}", plain(problem, 60));
    Draft::new(
        Kind::CrossProject,
        Key::unordered(notes.map(|note| note.id.as_str())),
        title,
        precision,
        &notes,
    )
    .summary(format!("Both notes face one problem. {ours} {theirs}"))
    .evidence(Evidence::Pair)
    .mark(notes[0], &*quotes[0])
    .mark(notes[1], &*quotes[1])
    .action(Action::record("Record in both projects", entries))
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::Edit;

    use super::*;
    use crate::fixture::{World, check, describe};

    const TWO_ANSWERS: &str = "
        kiln/import  2026-03-01  Large CSV imports exhaust the memory. We stream the rows one at a time.
        loom/jobs  2026-04-01  Large CSV imports exhaust the memory at night, so split the file into chunks.";

    #[test]
    fn both_answers_are_marked_and_recorded_in_both_projects() {
        let drafts = World::new(TWO_ANSWERS).run(detect);
        let title = "0 1: Solved differently in kiln and loom: Large CSV imports exhaust the memory";
        assert_eq!(describe(&drafts), title);
        let marks: Vec<&str> = drafts[0].marks.iter().map(|mark| mark.text.as_str()).collect();
        assert_eq!(marks, ["We stream the rows one at a time.", "split the file into chunks."]);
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
    fn one_quoted_error_is_one_problem_however_it_is_told() {
        let told = r#"kiln/net  2026-03-01  Nightly uploads fail with "host is down". We switch to a mirror.
            loom/net  2026-04-01  On Mondays the reporting job says "host is down". It now waits an hour."#;
        assert_eq!(World::new(told).run(detect).len(), 1);
        check(detect, &told.replace("fail", "end"), "no findings");
    }

    #[test]
    fn a_private_project_is_never_compared() {
        let mut world = World::new(TWO_ANSWERS);
        world.answer([0, 1], Relation::Differs, &[], "");
        world.private.insert("loom".to_owned());
        assert_eq!(describe(&world.run(detect)), "no findings");
    }

    #[test]
    fn one_project_or_the_common_pool_is_not_two_projects() {
        check(detect, &TWO_ANSWERS.replace("loom/", "kiln/"), "no findings");
        check(detect, &TWO_ANSWERS.replace("loom/", "ref/"), "no findings");
    }

    #[test]
    fn the_same_answer_another_problem_or_no_problem_is_no_finding() {
        check(
            detect,
            &TWO_ANSWERS.replace("split the file into chunks", "the rows are streamed"),
            "no findings",
        );
        check(
            detect,
            &TWO_ANSWERS.replace("Large CSV imports exhaust the memory at", "The upload fails at"),
            "no findings",
        );
        check(detect, &TWO_ANSWERS.replace("exhaust the memory", "are started weekly"), "no findings");
    }

    #[test]
    fn a_judge_has_the_last_word_either_way() {
        let mut world = World::new(TWO_ANSWERS);
        world.answer([0, 1], Relation::Distinct, &[], "");
        assert_eq!(describe(&world.run(detect)), "no findings");
        let mut world = World::new(&TWO_ANSWERS.replace("exhaust the memory", "are started weekly"));
        world.answer([0, 1], Relation::Differs, &["stream the rows", "split the file"], "Large imports");
        let summary = "Both notes face one problem. In kiln: stream the rows. In loom: split the file. Judged by a test.";
        assert_eq!(world.run(detect)[0].summary, summary);
    }
}
