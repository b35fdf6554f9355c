//! Puts questions about references to one repository.

use std::collections::BTreeMap;

use anyhow::Result;
use helix_bg_core::cache::Cache;
use helix_bg_core::hash::{self, Hash};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::blobs::Blobs;
use super::change::{Change, ChangeKind, Verdict};
use super::git::Git;
use super::history::{self, Commit, History, MOST_COMMITS, Step};
use super::manifests::Manifests;
use super::reference::{Claim, Reference};
use super::tree::Tree;
use super::{head, verdict};

const ANSWERS_SPACE: &str = "code-answers-5";
/// An agent notes what it has just written, and commits it later in the working day.
const UNCOMMITTED_FOR: SignedDuration = SignedDuration::from_hours(8);
/// How many commits back a note with no date is tried, nearest first.
const UNDATED_DISTANCES: [usize; 6] = [1, 4, 16, 64, 256, 1024];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Question {
    pub reference: Reference,
    pub written: Written,
    pub claim: Option<Claim>,
}

/// When a reference was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Written {
    At(Timestamp),
    /// By this first-parent commit.
    In(String),
    Unknown,
}

#[derive(Default)]
pub struct Answers {
    /// One for each question.
    pub each: Vec<Answer>,
    /// The manifests that could not be parsed, each with the cause.
    pub unparsed: Vec<(String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Answer {
    /// The repository says nothing about it.
    Unknown,
    Intact,
    Changed(Box<Change>),
    /// The history does not reach back to the note.
    TooOld,
    Unreadable,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    tip: String,
    answers: BTreeMap<Hash, Answer>,
    unparsed: Vec<(String, String)>,
}

const SHALLOW: &str =
    "it is a shallow clone, so older notes cannot be checked. Run `git fetch --unshallow` in it";
const UNREADABLE: &str = "some of its files' history is missing or damaged, so not every note could be checked. \
    Run `git fsck` in it, or clone it again without a filter";

/// Answers against the commit `tip`, or else against the checked-out commit with what is staged on top of it.
/// While `tip` stays the same, only new questions cost anything.
pub fn answer(git: &Git, tip: Option<&str>, questions: &[Question], cache: &Cache) -> Result<Answers> {
    let key = git.root().as_os_str().as_encoded_bytes();
    let stored = cache.get::<Stored>(ANSWERS_SPACE, key).filter(|stored| Some(&*stored.tip) == tip);
    let Stored { answers: mut known, mut unparsed, .. } = stored.unwrap_or_default();
    let ids: Vec<Hash> = questions.iter().map(|question| hash::of(postcard::to_stdvec(question))).collect();
    // A clone that was deepened has the same tip.
    if known.values().any(|answer| matches!(answer, Answer::TooOld)) && !is_shallow(git) {
        known.clear();
    }
    known.retain(|_, answer| !matches!(answer, Answer::Unreadable));
    let open: BTreeMap<&Hash, &Question> =
        ids.iter().zip(questions).filter(|(id, _)| !known.contains_key(*id)).collect();
    if !open.is_empty() {
        let found = inspect(git, tip, &open.values().copied().collect::<Vec<_>>(), cache)?;
        known.extend(open.into_keys().copied().zip(found.each));
        unparsed = found.unparsed;
        if let Some(tip) = tip {
            let answers = ids.iter().filter_map(|id| Some((*id, known.get(id)?.clone()))).collect();
            cache.put(
                ANSWERS_SPACE,
                key,
                &Stored { tip: tip.to_owned(), answers, unparsed: unparsed.clone() },
            );
        }
    }
    Ok(Answers {
        each: ids.iter().map(|id| known.get(id).cloned().unwrap_or(Answer::Unknown)).collect(),
        unparsed,
    })
}

impl Answers {
    /// Why some questions could not be answered.
    pub fn shortfall(&self) -> Option<&'static str> {
        let unreadable = self.each.iter().any(|answer| matches!(answer, Answer::Unreadable));
        let too_old = self.each.iter().any(|answer| matches!(answer, Answer::TooOld));
        unreadable.then_some(UNREADABLE).or(too_old.then_some(SHALLOW))
    }
}

impl Answer {
    pub fn change(self) -> Option<Change> {
        if let Self::Changed(change) = self { Some(*change) } else { None }
    }
}

fn is_shallow(git: &Git) -> bool {
    git.text(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer.trim() == "true")
}

fn inspect(git: &Git, tip: Option<&str>, questions: &[&Question], cache: &Cache) -> Result<Answers> {
    let Some(last) = tip.map_or_else(|| head::checked_out_commit(git), |tip| Ok(Some(tip.to_owned())))?
    else {
        return Ok(Answers::default());
    };
    let mut commits = history::list_commits(git, &last, MOST_COMMITS)?;
    let is_cut = is_shallow(git);
    let mut plans: rustc_hash::FxHashMap<&Written, (Vec<Step>, bool)> = Default::default();
    for question in questions {
        plans.entry(&question.written).or_insert_with(|| steps_to_try(&commits, &question.written));
    }
    let steps = |i: usize| &plans[&questions[i].written].0;
    let earlier = |i: usize| {
        let is_dated = questions[i].claim.is_some() && questions[i].written != Written::Unknown;
        steps(i).first().filter(|_| is_dated).map(|&step| (step, verdict::earlier(step)))
    };
    let needed = (0..questions.len()).flat_map(|i| {
        earlier(i).into_iter().flat_map(|(_, earlier)| earlier).chain(steps(i).iter().copied())
    });
    let first = needed.min().unwrap_or(commits.len().saturating_sub(1));
    let mut history = History::read(git, commits.split_off(first))?;
    if tip.is_none() {
        history.add_staged(git)?;
    }
    let tree = Tree::new(history, Blobs::new(git, cache));
    let manifests = Manifests::new(&tree);
    manifests.present();
    let is_damaged = tree.blobs.failures() > 0;

    let too_old = |question: &&Question| {
        if is_cut && plans[&question.written].1 { Answer::TooOld } else { Answer::Unknown }
    };
    let mut each: Vec<Answer> = questions.iter().map(too_old).collect();
    let mut open: Vec<usize> = (0..questions.len()).collect();
    // Questions are put in order of time, as the files of one step are listed once.
    let mut settle = |step_of: &dyn Fn(usize) -> Option<Step>, judge: &dyn Fn(usize, Step) -> Verdict| {
        open.sort_by_cached_key(|&i| step_of(i));
        open.retain(|&i| {
            let Some(step) = step_of(i) else { return true };
            let failures = tree.blobs.failures();
            match judge(i, step - first) {
                _ if is_damaged || tree.blobs.failures() > failures => each[i] = Answer::Unreadable,
                Verdict::Changed(change) if counts(&change, &questions[i].written) => {
                    each[i] = Answer::Changed(change)
                }
                Verdict::Intact if !matches!(each[i], Answer::TooOld) => each[i] = Answer::Intact,
                Verdict::Unknown => return true,
                _ => {}
            }
            false
        });
    };
    let (root, reference) = (git.root(), |i: usize| &questions[i].reference);
    let is_portable = |i: usize| questions[i].claim.as_ref().is_some_and(|claim| claim.is_portable);
    for attempt in 0..UNDATED_DISTANCES.len() {
        settle(&|i| steps(i).get(attempt).copied(), &|i, step| {
            verdict::since(&manifests, root, reference(i), step)
        });
    }
    for attempt in 0..verdict::EARLIER_STEPS {
        settle(&|i| earlier(i)?.1.nth(attempt), &|i, step| {
            verdict::before(&manifests, root, reference(i), is_portable(i), step)
        });
    }
    let last_seen = |i: usize| {
        let written = earlier(i)?.0;
        Some(first + verdict::last_seen(&tree.history, reference(i))?).filter(|seen| *seen < written)
    };
    settle(&last_seen, &|i, step| verdict::before(&manifests, root, reference(i), is_portable(i), step));
    settle(&|i| Some(earlier(i)?.0), &|i, step| {
        let claim = questions[i].claim.as_ref();
        let change = claim.and_then(|claim| verdict::never(&manifests, root, reference(i), claim, step));
        change.map_or(Verdict::Unknown, Verdict::from)
    });
    if tree.blobs.failures() > 0 {
        return Ok(Answers { each, unparsed: Vec::new() });
    }
    Ok(Answers { each, unparsed: manifests.faults() })
}

/// The commits at which the repository may have defined what a note cites, and whether the note is
/// as old as the history.
fn steps_to_try(commits: &[Commit], written: &Written) -> (Vec<Step>, bool) {
    let (mut steps, is_oldest): (Vec<Step>, bool) = match written {
        Written::At(time) => {
            let then = history::step_at(commits, *time);
            let soon =
                time.checked_add(UNCOMMITTED_FOR).ok().and_then(|time| history::step_at(commits, time));
            let next = then.map_or(0, |step| step + 1);
            (
                then.into_iter().chain(soon.into_iter().flat_map(|soon| [next.min(soon), soon])).collect(),
                then.is_none(),
            )
        }
        Written::In(id) => {
            let step = commits.iter().position(|commit| commit.id == *id);
            (step.into_iter().collect(), step.is_none_or(|step| step == 0))
        }
        Written::Unknown => {
            (UNDATED_DISTANCES.iter().map(|back| commits.len().saturating_sub(back + 1)).collect(), true)
        }
    };
    steps.dedup();
    (steps, is_oldest)
}

/// A small change does not count against a note that may have been written with it in hand.
fn counts(change: &Change, written: &Written) -> bool {
    match written {
        Written::At(time) => !change.minor || change.hunk.when.duration_since(*time) > UNCOMMITTED_FOR,
        Written::In(_) => true,
        Written::Unknown => !change.minor && change.kind != ChangeKind::Signature,
    }
}
