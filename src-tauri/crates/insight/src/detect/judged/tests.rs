use helix_bg_core::finding::detail::{ChangeKind, Decay, Reference};
use helix_bg_core::finding::{Action, Draft, Edit, Evidence, Key, Kind, Revision, Term, TermUse};
use helix_bg_core::question::{Question, Relation, Task};

use super::*;
use crate::corpus::Corpus;
use crate::detect::{duplicate, keep_best};
use crate::fixture::{World, describe};
use crate::{mend, questions};

const SEARCH: &str = "
    kiln/search  2026-03-01  The index lives on disk. Search keeps records that contain the query. It is fast.
    kiln/ranking  2026-04-01  Search orders records by their BM25 score.
    kiln/ranking  2026-05-01  Search orders records by recency.";

fn replacement(action: &Action) -> &str {
    let [Edit::Revise { revisions, .. }] = &action.edits[..] else { panic!("one note is revised") };
    let [Revision::Replace { with, .. }] = &revisions[..] else { panic!("one passage is replaced") };
    with
}

fn cited(drafts: &[Draft]) -> String {
    let ids = |draft: &Draft| draft.notes.iter().map(|target| target.note.as_str()).collect::<String>();
    drafts.iter().map(ids).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_change_of_mind_shows_both_quotes_and_corrects_the_older() {
    let mut world = World::new(SEARCH);
    let quotes = ["Search keeps records that contain the query", "by their BM25 score"];
    world.answer([0, 1], Relation::Overrules, &quotes, "Search orders records by BM25.");
    let [draft] = &world.run(overruled::detect)[..] else { panic!("one finding") };
    assert!(
        draft.marks.iter().zip(quotes).all(|(mark, quote)| mark.text.contains(quote)),
        "{:?}",
        draft.marks
    );
    assert_eq!(replacement(&draft.actions[0]), "Search orders records by BM25");
    assert!(
        draft.summary.ends_with("Judged by a test.") && draft.precision == world.answers[0].by.confidence
    );
}

#[test]
fn with_no_quotes_the_closest_sentence_meets_the_last_word() {
    let mut world = World::new(SEARCH);
    world.answer([0, 1], Relation::Overrules, &[], "");
    world.answer([0, 2], Relation::Overrules, &[], "");
    let drafts = world.run(overruled::detect);
    assert_eq!(
        (&*cited(&drafts), &*drafts[0].marks[0].text),
        ("02", "Search keeps records that contain the query.")
    );
}

#[test]
fn an_unsure_answer_or_a_changed_note_raises_nothing() {
    let mut world = World::new(SEARCH);
    world.answer([0, 1], Relation::Overrules, &[], "");
    world.answers[0].answer.sure = false;
    assert_eq!(cited(&world.run(overruled::detect)), "");
    world.answers[0].answer.sure = true;
    world.notes[0].text += " Or not.";
    assert_eq!(cited(&world.run(overruled::detect)), "");
}

#[test]
fn one_project_never_changes_a_rule_of_all() {
    let mut world = World::new(SEARCH);
    world.notes[0].project = None;
    world.answer([0, 1], Relation::Overrules, &["It is fast.", ""], "Search is fast.");
    let [draft] = &world.run(overruled::detect)[..] else { panic!("one finding") };
    assert!(
        draft
            .actions
            .iter()
            .flat_map(|action| &action.edits)
            .filter_map(Edit::target)
            .all(|it| it.note != "0")
    );
}

const TELLINGS: &str = "
    kiln/clay  2026-03-01  Wedge the clay twice.
    kiln/clay  2026-03-02  Wedge the clay twice.
    kiln/clay  2026-03-03  Knead and wedge each lump of clay twice, or air pockets burst it.
    kiln/fire  2026-03-04  Air pockets burst a lump when the kiln heats quickly.";

fn duplicates(corpus: &Corpus) -> Vec<Draft> {
    let mut drafts = [duplicate::detect(corpus), repeats::detect(corpus)].concat();
    review(corpus, &mut drafts, |_, _| {});
    drafts
}

#[test]
fn repeats_are_one_finding_that_keeps_the_fullest_and_follows_no_chain() {
    let mut world = World::new(TELLINGS);
    assert_eq!(cited(&world.run(duplicates)), "01");
    world.answer([1, 2], Relation::Repeats, &[], "");
    world.answer([2, 3], Relation::Repeats, &[], "");
    world.answer([1, 3], Relation::Distinct, &[], "");
    let drafts = world.run(duplicates);
    assert_eq!(cited(&drafts), "012");
    let retires_the_fullest = |edit: &Edit| matches!(edit, Edit::Retire { target, .. } if target.note == "2");
    assert!(!drafts[0].actions[0].edits.iter().any(retires_the_fullest));
}

#[test]
fn no_cap_hides_a_judged_finding() {
    let mut world = World::new(SEARCH);
    world.answer([0, 1], Relation::Repeats, &[], "");
    let plain = Draft::new(Kind::Pattern, Key::Cluster(String::new()), "", 0.5, &[]);
    let mut drafts = [vec![plain.clone(); 50], vec![attribute(plain, &world.answers[0]); 50]].concat();
    keep_best(&mut drafts, 100);
    assert_eq!((drafts.iter().filter(|draft| is_judged(draft)).count(), drafts.len() < 100), (50, true));
}

#[test]
fn a_finished_plan_is_offered_to_the_archive() {
    let mut world = World::new(
        "kiln/work  2026-03-01  plan: fit a fan to the chimney, then wire the fan to the timer.
         kiln/work  2026-04-01  The chimney fan is fitted and wired to the timer.
         kiln/work  2026-11-30  plan: reline the door.",
    );
    let [(_, question)] = &world.with_corpus(questions::plans)[..] else {
        panic!("only the older plan has rested")
    };
    world.settle(question, Relation::Finished, &["", "fitted and wired"], "");
    let drafts = world.run(plan::detect);
    assert!(
        describe(&drafts).starts_with("0 1: A plan is finished: plan: fit a fan"),
        "{}",
        describe(&drafts)
    );
    assert_eq!(drafts[0].actions[0].edits, [Edit::move_to(&world.notes[0], "kiln/archive")]);
    assert_eq!(world.with_corpus(questions::plans), []);
}

/// The draft after a judge has answered its question of one task.
fn reviewed(world: &mut World, draft: &Draft, task: Task, relation: Relation, text: &str) -> Option<Draft> {
    let run = |world: &World| {
        let mut drafts = vec![draft.clone()];
        let open = world.with_corpus(|corpus| {
            review(corpus, &mut drafts, |draft, name| name.clone_into(&mut draft.title))
        });
        (drafts.pop(), open.into_iter().map(|(_, question)| question).find(|it: &Question| it.task == task))
    };
    world.answers.clear();
    let (unjudged, question) = run(world);
    assert_eq!(unjudged.as_ref(), Some(draft));
    world.settle(&question.expect("it is asked"), relation, &[], text);
    let (judged, question) = run(world);
    assert_eq!(question, None);
    judged
}

#[test]
fn a_judge_confirms_or_drops_drift_and_names_a_theme() {
    let mut world = World::new(SEARCH);
    let draft =
        |kind| Draft::new(kind, Key::Natural(String::new()), "", 0.4, &[&world.notes[0], &world.notes[1]]);
    let term = |term: &str, note: &str| Term {
        term: term.into(),
        uses: vec![TermUse { note: note.into(), when: None, quote: String::new() }],
    };
    let drift = draft(Kind::Drift)
        .evidence(Evidence::Timeline { terms: vec![term("keeps", "0"), term("orders", "1")] });
    let theme = draft(Kind::Theme);
    assert_eq!(reviewed(&mut world, &drift, Task::Terms, Relation::Distinct, ""), None);
    assert!(reviewed(&mut world, &drift, Task::Terms, Relation::Same, "").unwrap().precision > 0.7);
    assert_eq!(reviewed(&mut world, &theme, Task::Theme, Relation::Same, "search").unwrap().title, "search");
    assert_eq!(reviewed(&mut world, &theme, Task::Theme, Relation::Same, "see Lucene").unwrap().title, "");

    world.private.insert("kiln".into());
    assert_eq!(world.with_corpus(|corpus| review(corpus, &mut vec![drift, theme], |_, _| {})), []);
}

#[test]
fn a_judge_settles_doubtful_decay_and_rewords_only_the_stale_sentence() {
    let mut world = World::new("kiln/a  2026-03-01  Vent first. Call `soak` and then cool the ware slowly.");
    let note = world.notes[0].clone();
    let (name, notes) = ("soak".to_owned(), vec![note.id.clone()]);
    let reference = Reference { name, change: ChangeKind::Removed, now: None, commit: "abc".into(), notes };
    let decay = Draft::new(Kind::Decay, Key::Natural(String::new()), "", 0.5, &[&note])
        .with(&Decay { references: vec![reference] })
        .action(Action::new("Retire", [Edit::retire(&note, None)]))
        .action(mend::rewrite(&note, 18..22));
    assert_eq!(reviewed(&mut world, &decay, Task::Name, Relation::Holds, ""), None);
    assert!(is_judged(&reviewed(&mut world, &decay, Task::Name, Relation::Stale, "").unwrap()));

    let reworded =
        reviewed(&mut world, &decay, Task::Reword, Relation::Reworded, "Cool the ware slowly.").unwrap();
    assert_eq!(replacement(&reworded.actions[0]), "Cool the ware slowly.");
    let invented =
        reviewed(&mut world, &decay, Task::Reword, Relation::Reworded, "Cool the ware for 9 hours.");
    assert_eq!(invented, Some(decay));
}

/// The repeats among two notes with these openings and alike texts, with no judge.
fn plain_repeats([first, second]: [&str; 2]) -> String {
    let world = World::new(&format!(
        "kiln/glaze  2026-03-01  {first}Sieve every bucket through eighty mesh, stir the sediment, weigh one litre and note its gravity.
         kiln/glaze  2026-04-01  {second}Stir the sediment, sieve every bucket through eighty mesh, then weigh a litre to note the gravity."
    ));
    cited(&world.run(repeats::detect))
}

#[test]
fn documents_whose_titles_each_have_a_word_of_their_own_are_no_repeats() {
    assert_eq!(plain_repeats(["# Mixing a glaze⏎⏎", "# Mixing a glaze again⏎⏎"]), "01");
    assert_eq!(plain_repeats(["## Mixing a celadon glaze⏎⏎", "## Mixing a tenmoku glaze⏎⏎"]), "01");
    assert_eq!(plain_repeats(["# Mixing a celadon glaze⏎⏎", "# Mixing a tenmoku glaze⏎⏎"]), "");
}

#[test]
fn a_list_of_links_repeats_nothing() {
    assert_eq!(plain_repeats(["Mixing a glaze: ", "- Mixing⏎- Glaze⏎- "]), "01");
    assert_eq!(plain_repeats(["Mixing a glaze: ", "- [Mixing](mixing)⏎- [Glaze](glaze)⏎- "]), "");
}
