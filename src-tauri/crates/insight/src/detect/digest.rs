//! Proposes one entry that sums up a working session which has just ended.
//!
//! It is made from the notes' own first sentences, and names the notes that could be folded together.

use helix_bg_core::finding::{Action, Draft, Entry, Evidence, Key, Kind, detail};
use helix_bg_core::note::{Note, SESSION_GAP};
use helix_bg_core::phrase::{count, headline, shorten};
use helix_bg_core::question::Turn;
use jiff::Timestamp;
use serde::Serialize;

use super::quality::noise;
use super::sessions::sessions;
use super::summary::{Form, Point, Summary};
use crate::conversations::correction;
use crate::corpus::Corpus;
use crate::parts::in_one_file;

/// An older session's digest is of no use to anyone, so it is withdrawn.
const LATEST_SESSIONS: usize = 3;
/// One or two notes are their own summary.
const MIN_NOTES: usize = 3;
const MAX_FOLDS: usize = 3;
const MAX_SAID: usize = 2;
/// Two notes of one session that are this alike are about one detail.
const FOLD_SCORE: f32 = 0.55;
/// An estimate. It ranks a digest below every finding that mends something, and never notifies.
const PRECISION: f32 = 0.5;

#[derive(Serialize)]
struct Detail<'a> {
    /// The ids of the notes that could be folded together.
    fold: Vec<[&'a str; 2]>,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for session in ended_sessions(corpus).into_iter().rev().take(LATEST_SESSIONS) {
        let is_news =
            |note: &Note| note.is_written() && !note.in_first_reading && noise::classify(note).is_none();
        let mut fresh: Vec<usize> = session.into_iter().filter(|&at| is_news(&corpus.notes[at])).collect();
        fresh.sort_by_key(|&at| &corpus.notes[at].project);
        let projects = fresh.chunk_by(|&a, &b| corpus.notes[a].project == corpus.notes[b].project);
        drafts.extend(projects.filter_map(|members| draft(corpus, members)));
    }
    drafts
}

/// The positions of each ended session's notes, oldest first. Machine-made notes keep a session open.
fn ended_sessions(corpus: &Corpus) -> Vec<Vec<usize>> {
    let dated = corpus.notes.iter().enumerate().filter_map(|(at, note)| Some((note.created?, at)));
    let mut dated: Vec<(Timestamp, usize)> = dated.collect();
    dated.sort_unstable();
    let is_over = |last: Timestamp| {
        corpus.now.duration_since(last) >= SESSION_GAP || corpus.session_ended >= Some(last)
    };
    sessions(&dated, |&(time, _)| time, corpus.session_ended)
        .filter(|session| session.last().is_some_and(|&(last, _)| is_over(last)))
        .filter(|session| session.iter().any(|&(_, at)| corpus.notes[at].is_written()))
        .map(|session| session.iter().map(|&(_, at)| at).collect())
        .collect()
}

fn draft(corpus: &Corpus, members: &[usize]) -> Option<Draft> {
    let notes: Vec<&Note> = members.iter().map(|&at| &corpus.notes[at]).collect();
    if notes.len() < MIN_NOTES || is_one_document(&notes) {
        return None;
    }
    let folds = folds(corpus, members);
    let mut ranked = members.to_vec();
    ranked.sort_by_key(|&at| !is_key_lesson(&corpus.notes[at]));
    let points = ranked.into_iter().map(|at| Point::new(&corpus.notes[at], gist(corpus, at))).collect();
    let (turns, said): (Vec<Turn>, Vec<String>) = said(corpus, &notes).into_iter().unzip();
    let facts: Vec<String> = folds
        .iter()
        .map(|pair| pair.map(|note| headline(&note.text, 50)))
        .map(|[a, b]| format!("Could be folded together: “{a}” and “{b}”"))
        .chain(said)
        .collect();
    let about = folds.iter().map(|pair| pair.map(|note| note.id.clone()).to_vec());
    let remarks = about.chain(std::iter::repeat(Vec::new())).zip(facts.clone()).collect();
    let summary = Summary { points, form: Form::Digest { remarks } };
    let (subject, text) = (summary.subject(), summary.text());
    let fold = folds.iter().map(|pair| pair.map(|note| note.id.as_str())).collect();
    let entry = Entry::insight(&notes[0].source, text).tagged("digest").linking(notes.iter().copied());
    let title = format!("A working session left {} on {subject}", count(notes.len(), "note"));
    let draft = Draft::new(Kind::Digest, Key::Cluster("session".to_owned()), title, PRECISION, &notes)
        .summary("One entry that sums them up lets the next session start where this one ended.")
        .evidence(Evidence::List { facts })
        .with(&Detail { fold })
        .action(Action::record("Record the digest", [entry]));
    let draft = summary.keep_in(draft);
    Some(if turns.is_empty() { draft } else { draft.with(&detail::Rule { turns }) })
}

/// The last corrections and choices that the user typed while `notes`, which are oldest first, were written.
fn said(corpus: &Corpus, notes: &[&Note]) -> Vec<(Turn, String)> {
    let Some(talk) = corpus.conversations else { return Vec::new() };
    let during = notes[0].created.map(|first| first - SESSION_GAP)..=notes[notes.len() - 1].created;
    let matters = |&sentence: &usize| {
        let (turn, text) = (talk.turn(sentence), talk.text(sentence));
        turn.project == notes[0].project
            && during.contains(&turn.time)
            && (correction::is_one(text) || correction::decides(text))
    };
    let last: Vec<usize> = (0..talk.sentences.len()).rev().filter(matters).take(MAX_SAID).collect();
    let quote =
        |it: usize| (talk.turn(it).clone(), format!("The user said: “{}”", shorten(talk.text(it), 140)));
    last.into_iter().rev().map(quote).collect()
}

/// A Markdown file that arrives whole reads as many notes, but is its own summary.
fn is_one_document(notes: &[&Note]) -> bool {
    notes.windows(2).all(|pair| in_one_file(pair[0], pair[1]) && pair[0].created == pair[1].created)
}

/// Pairs of the session's notes that are about one detail. No note is in two.
fn folds<'a>(corpus: &Corpus<'a>, members: &[usize]) -> Vec<[&'a Note; 2]> {
    let mut free: rustc_hash::FxHashSet<usize> = members.iter().copied().collect();
    let pair = |&at: &usize| {
        let alike = corpus.similarity.related(at).iter().take_while(|other| other.score >= FOLD_SCORE);
        let other = alike.map(|other| other.note).find(|other| free.contains(&at) && free.contains(other))?;
        free.remove(&at);
        free.remove(&other);
        Some([&corpus.notes[at], &corpus.notes[other]])
    };
    members.iter().filter_map(pair).take(MAX_FOLDS).collect()
}

fn is_key_lesson(note: &Note) -> bool {
    let is = |kind: &&str| note.tags.iter().any(|tag| tag == kind) || note.text.starts_with(kind);
    ["decision", "gotcha"].iter().any(is)
}

/// A note's first sentence of three words or more, which passes over a heading such as a date.
fn gist(corpus: &Corpus, note: usize) -> String {
    let mut all =
        corpus.analysis(note).sentences.iter().map(|sentence| corpus.quote(note, sentence.range.clone()));
    all.find(|sentence| sentence.split_whitespace().count() >= 3)
        .map_or_else(|| headline(&corpus.notes[note].text, 140), |sentence| shorten(&sentence, 140))
}

#[cfg(test)]
mod tests {
    use helix_bg_fixture::time;

    use super::*;
    use crate::fixture::{World, check, describe};

    const SESSION: &str = "mill/pdf  2026-11-30T10:00  Fonts are embedded as subsets. It halves the size.
        mill/pdf  2026-11-30T10:20  gotcha: page numbers start at one.
        mill/pdf  2026-11-30T10:30  Done.
        mill/cli  2026-11-30T10:45  Embedded fonts are listed as subsets.\n";
    const DIGEST: &str = "0 1 3: A working session left 3 notes on mill/pdf and mill/cli";

    #[test]
    fn the_entry_leads_with_the_lessons_and_names_what_to_fold() {
        let drafts = World::new(SESSION).run(detect);
        assert_eq!(describe(&drafts), DIGEST);
        assert_eq!(
            drafts[0].actions[0].field.as_ref().unwrap().value,
            "digest: a session on mill/pdf and mill/cli learned:\n\
             - gotcha: page numbers start at one.\n\
             - Fonts are embedded as subsets.\n\
             - Embedded fonts are listed as subsets.\n\
             Could be folded together: “Fonts are embedded as subsets. It halves the size.” and \
             “Embedded fonts are listed as subsets.”"
        );
    }

    #[test]
    fn a_note_that_is_left_out_takes_its_sentence_topic_and_fold_along() {
        let draft = &World::new(SESSION).run(detect)[0];
        assert_eq!(
            crate::detect::summary_without(draft, &draft.actions[0], &["3".into()]).unwrap(),
            "digest: a session on mill/pdf learned:\n\
             - gotcha: page numbers start at one.\n\
             - Fonts are embedded as subsets."
        );
    }

    #[test]
    fn a_session_ends_after_thirty_quiet_minutes_or_at_the_mark() {
        let mut world = World::new(SESSION);
        world.now = time("2026-11-30T11:14");
        assert_eq!(describe(&world.run(detect)), "no findings");
        world.session_ended = Some(time("2026-11-30T10:50"));
        assert_eq!(describe(&world.run(detect)), DIGEST);
        (world.now, world.session_ended) = (time("2026-11-30T11:15"), None);
        assert_eq!(describe(&world.run(detect)), DIGEST);
    }

    #[test]
    fn it_quotes_what_the_user_corrected_meanwhile() {
        let turns = "mill/1  2026-11-30T10:10  Now list the fonts. Never embed a whole font.
            barn/2  2026-11-30T10:15  Never leave the gate open.
            mill/3  2026-11-29T10:15  Never print the cover.";
        let drafts = World::new(SESSION).talking(turns).run(detect);
        let entry = &drafts[0].actions[0].field.as_ref().unwrap().value;
        assert!(entry.ends_with("subsets.”\nThe user said: “Never embed a whole font.”"), "{entry}");
    }

    #[test]
    fn a_first_scan_does_not_digest_the_past() {
        let mut world = World::new(SESSION);
        world.notes.iter_mut().for_each(|note| note.in_first_reading = true);
        assert_eq!(describe(&world.run(detect)), "no findings");
    }

    #[test]
    fn small_sessions_and_earlier_ones_get_none() {
        check(detect, &SESSION.replace("10:45", "11:00"), "no findings");
        check(detect, &SESSION.replace("mill/cli", "barn/cli"), "no findings");
        let later: String =
            (13..16).map(|hour| format!("mill/ops  2026-11-30T{hour}:00  Disk {hour} is full.\n")).collect();
        check(detect, &format!("{SESSION}{later}"), "no findings");
    }
}
