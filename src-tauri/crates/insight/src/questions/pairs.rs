//! Picks the pairs of notes that a judge should read, most promising first.
//!
//! A pair promises more the more it stands out from its notes' other neighbours. Among many tellings of one
//! lesson, a few pairs settle the whole group, so the rest wait.

use helix_bg_core::note::SESSION_GAP;
use helix_bg_core::question::{Question, Relation};
use rustc_hash::FxHashSet;

use super::{have_rival_facts, in_two_projects, is_current, may_be_shown, older_first};
use crate::corpus::Corpus;
use crate::file::{is_instruction, is_procedure};
use crate::similarity::Neighbour;

/// More than a judge answers between two passes, each of which fills the queue again.
const MOST_OPEN: usize = 2000;
/// How many open pairs are weighed against each other for those places.
const MOST_WEIGHED: usize = 4 * MOST_OPEN;
/// No labelled pair scored lower.
const LEAST_SCORE: f32 = 0.14;
/// From this score on, six pairs in seven repeat each other.
const TELLINGS: f32 = 0.6;
/// What is left of a pair's promise when a better one joins the same two groups of tellings.
const ASKED_ALREADY: f32 = 0.5;
/// Notes of one sitting seldom overrule each other.
const SAME_SESSION: f32 = 0.8;
/// What is left of the promise of two lines of one list, and of other pairs that seldom lead to a finding.
const LISTED_TOGETHER: f32 = 0.3;
const SELDOM_OF_USE: f32 = 0.7;
/// Two projects word one matter differently, so there meaning counts for this much more.
const MEANING_ACROSS: f32 = 0.3;
/// The power by which promise falls with each note's rank among the other's neighbours.
const RANK_POWER: f32 = 0.08;
/// How many neighbours show how crowded a note's surroundings are, and the least that they count for.
const CROWD: usize = 10;
const LEAST_CROWDING: f32 = 0.18;

struct Candidate {
    /// The older first.
    pair: [usize; 2],
    score: f32,
    promise: f32,
}

/// The open `pair` questions, each with its promise from 0 to 1.
pub fn pairs(corpus: &Corpus) -> Vec<(f32, Question)> {
    let notes = corpus.notes;
    let mut candidates = candidates(corpus);
    put_off_the_needless(corpus, &mut candidates);
    let mut asked = FxHashSet::default();
    // Copies of a text need no judge to tell, and make one question with any other note.
    let is_new = |candidate: &&Candidate| {
        let [older, newer] = candidate.pair.map(|at| corpus.answers.digest(notes, at));
        older != newer && asked.insert([older.min(newer), older.max(newer)])
    };
    let ask = |&Candidate { pair: [older, newer], promise, .. }: &Candidate| {
        (promise.min(1.0), Question::pair(&notes[older], &notes[newer]))
    };
    candidates.iter().filter(is_new).take(MOST_OPEN).map(ask).collect()
}

fn candidates(corpus: &Corpus) -> Vec<Candidate> {
    let (notes, similarity) = (corpus.notes, corpus.similarity);
    let is_asked: Vec<bool> =
        (0..notes.len()).map(|at| may_be_shown(corpus, &notes[at]) && is_current(corpus, at)).collect();
    let (mut found, mut bar) = (Vec::new(), 0.0);
    for elsewhere in [false, true] {
        let nearest =
            |at| if elsewhere { similarity.related_elsewhere(at) } else { similarity.related_in_project(at) };
        for at in (0..notes.len()).filter(|&at| is_asked[at]) {
            let own = nearest(at);
            for (rank, near) in
                own.iter().enumerate().filter(|(_, it)| it.score >= LEAST_SCORE && is_asked[it.note])
            {
                let theirs = nearest(near.note);
                let back = theirs.iter().position(|other| other.note == at);
                if back.is_some() && near.note < at {
                    continue;
                }
                let ranks = (1 + rank) * (1 + back.unwrap_or(theirs.len()));
                let standing = (ranks as f32).powf(RANK_POWER) * (crowding(own) + crowding(theirs)).sqrt();
                let promise = likeness(corpus, at, near) * (2.0 * LEAST_CROWDING).sqrt() / standing;
                let pair = older_first(notes, [at, near.note]);
                if promise > bar && corpus.meet(&notes[at], &notes[near.note]) && is_open(corpus, pair) {
                    found.push(Candidate {
                        pair,
                        score: near.score,
                        promise: promise * use_of_asking(corpus, pair),
                    });
                }
            }
            if found.len() > 2 * MOST_WEIGHED {
                keep_best(&mut found);
                bar = found[MOST_WEIGHED - 1].promise;
            }
        }
    }
    keep_best(&mut found);
    found
}

fn likeness(corpus: &Corpus, at: usize, near: &Neighbour) -> f32 {
    let (a, b) = (&corpus.notes[at], &corpus.notes[near.note]);
    if in_two_projects(a, b) {
        let meaning = corpus.similarity.meaning(at, near.note).unwrap_or(near.score);
        return near.score + MEANING_ACROSS * (meaning - near.score);
    }
    let apart = a.last_written().zip(b.last_written()).map(|(a, b)| a.duration_since(b).abs());
    near.score * if apart.is_some_and(|apart| apart < SESSION_GAP) { SAME_SESSION } else { 1.0 }
}

/// In documents, most close pairs are lines of one list, two projects' customs, or repeats of which both must stay.
fn use_of_asking(corpus: &Corpus, pair @ [a, b]: [usize; 2]) -> f32 {
    let notes = pair.map(|at| &corpus.notes[at]);
    let instructions = notes.iter().filter(|note| is_instruction(note)).count();
    let is_seldom_of_use = if in_two_projects(notes[0], notes[1]) {
        instructions > 0
    } else {
        let both_stay = instructions == 2 || notes.iter().any(|note| is_procedure(note));
        corpus.in_one_section(a, b) || (both_stay && !have_rival_facts(corpus, pair))
    };
    if corpus.are_listed_together(a, b) {
        LISTED_TOGETHER
    } else if is_seldom_of_use {
        SELDOM_OF_USE
    } else {
        1.0
    }
}

fn crowding(nearest: &[Neighbour]) -> f32 {
    (nearest.iter().take(CROWD).map(|near| near.score).sum::<f32>() / CROWD as f32).max(LEAST_CROWDING)
}

/// An edit elsewhere in its file can make a note the newer, and only who overrules whom hangs on that.
fn is_open(corpus: &Corpus, [older, newer]: [usize; 2]) -> bool {
    corpus.answers.between(corpus.notes, older, newer).is_none_or(|judged| {
        judged.answer.relation == Relation::Overrules
            && judged.notes[0] != corpus.answers.digest(corpus.notes, older)
    })
}

fn keep_best(candidates: &mut Vec<Candidate>) {
    candidates.sort_by(|a, b| b.promise.total_cmp(&a.promise).then(a.pair.cmp(&b.pair)));
    candidates.truncate(MOST_WEIGHED);
}

fn put_off_the_needless(corpus: &Corpus, candidates: &mut Vec<Candidate>) {
    let mut tellings = Tellings((0..corpus.notes.len()).collect());
    for (pair, _) in corpus.answers.sure_of(corpus.notes, Relation::Repeats) {
        tellings.join(pair);
    }
    let mut closest: Vec<&Candidate> = candidates.iter().filter(|it| it.score >= TELLINGS).collect();
    closest.sort_by(|a, b| b.score.total_cmp(&a.score));
    let joining: FxHashSet<[usize; 2]> =
        closest.iter().map(|it| it.pair).filter(|&pair| tellings.join(pair)).collect();
    let mut asked = FxHashSet::default();
    for candidate in candidates.iter_mut().filter(|it| !joining.contains(&it.pair)) {
        let [a, b] = candidate.pair.map(|at| tellings.first(at));
        let across = in_two_projects(&corpus.notes[candidate.pair[0]], &corpus.notes[candidate.pair[1]]);
        if a == b || !asked.insert((a.min(b), a.max(b), across)) {
            candidate.promise *= ASKED_ALREADY;
        }
    }
    keep_best(candidates);
}

/// For each note, one of its group that is nearer to the group's first.
struct Tellings(Vec<usize>);

impl Tellings {
    fn first(&mut self, mut note: usize) -> usize {
        while self.0[note] != note {
            self.0[note] = self.0[self.0[note]];
            note = self.0[note];
        }
        note
    }

    /// Whether they were in two groups until now.
    fn join(&mut self, pair: [usize; 2]) -> bool {
        let [a, b] = pair.map(|note| self.first(note));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}

#[cfg(test)]
mod tests {
    use helix_bg_core::purpose::{Agent, Role};

    use super::*;
    use crate::fixture::World;

    const NOTES: &str = "kiln/fire  2026-03-09  Bisque firing climbs to cone six overnight.
        kiln/fire  2026-03-01  Bisque firing climbs to cone four overnight.
        oven/fire  2026-03-05  Bisque firing is logged by the hour.
        kiln/clay  2026-03-02  Wedge stoneware twice before throwing.";

    fn asked(world: &World) -> String {
        let ids = |(_, question): &(f32, Question)| {
            question.notes.iter().map(|it| &*it.note.id).collect::<String>()
        };
        world.with_corpus(pairs).iter().map(ids).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_closest_pair_comes_first_with_its_older_note_first_until_it_is_answered() {
        let mut world = World::new(NOTES);
        let all = asked(&world);
        assert!(all.starts_with("10 ") && all.len() == "10 12 20".len(), "{all}");
        world.answer([1, 0], Relation::Distinct, &[], "");
        assert_eq!(asked(&world), all[3..]);
    }

    #[test]
    fn private_projects_records_and_notes_that_never_meet_are_in_no_question() {
        let mut world = World::new(NOTES);
        world.private.insert("kiln".into());
        assert_eq!(asked(&world), "");
        let mut world = World::new(NOTES);
        world.notes[2].role = Role::Record;
        assert_eq!(asked(&world), "10");
        (world.notes[0].scope.agent, world.notes[1].scope.agent) = (Some(Agent::Codex), Some(Agent::Gemini));
        assert_eq!(asked(&world), "");
    }

    #[test]
    fn a_rule_with_no_project_meets_the_notes_of_each() {
        let mut world = World::new(NOTES);
        world.notes[1].project = None;
        let asked = asked(&world);
        assert!(asked.contains("10") && asked.contains("12"), "{asked}");
    }
}
