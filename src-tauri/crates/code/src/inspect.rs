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
use super::reference::Reference;
use super::tree::Tree;
use super::{head, literals, paths, symbols};

const ANSWERS_SPACE: &str = "code-answers-2";
/// An agent notes what it has just written, and commits it later in the working day.
const UNCOMMITTED_FOR: SignedDuration = SignedDuration::from_hours(8);
/// How many commits back a note with no date is tried, nearest first.
const UNDATED_DISTANCES: [usize; 6] = [1, 4, 16, 64, 256, 1024];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Question {
    pub reference: Reference,
    pub written: Written,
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
    pub changes: Vec<Option<Change>>,
    /// Why some questions could not be answered.
    pub shortfall: Option<&'static str>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Answer {
    Fine,
    Changed(Box<Change>),
    /// The history does not reach back to the note.
    TooOld,
    Unreadable,
}

const SHALLOW: &str =
    "it is a shallow clone, so older notes cannot be checked. Run `git fetch --unshallow` in it";
const UNREADABLE: &str = "some of its files' history is missing or damaged, so not every note could be checked. \
    Run `git fsck` in it, or clone it again without a filter";

/// Answers against the commit `tip`. While that stays the same, only new questions cost anything.
pub fn answer(git: &Git, tip: &str, questions: &[Question], cache: &Cache) -> Result<Answers> {
    let key = git.root().as_os_str().as_encoded_bytes();
    let stored = cache.get::<(String, BTreeMap<Hash, Answer>)>(ANSWERS_SPACE, key);
    let mut known = stored.filter(|(commit, _)| commit == tip).map(|(_, known)| known).unwrap_or_default();
    let ids: Vec<Hash> = questions.iter().map(|question| hash::of(postcard::to_stdvec(question))).collect();
    // A clone that was deepened has the same tip.
    if known.values().any(|answer| matches!(answer, Answer::TooOld)) && !is_shallow(git) {
        known.clear();
    }
    known.retain(|_, answer| !matches!(answer, Answer::Unreadable));
    let open: BTreeMap<&Hash, &Question> =
        ids.iter().zip(questions).filter(|(id, _)| !known.contains_key(*id)).collect();
    if !open.is_empty() {
        let found = inspect(git, tip, false, &open.values().copied().collect::<Vec<_>>(), cache)?;
        known.extend(open.into_keys().copied().zip(found));
        known = ids.iter().filter_map(|id| Some((*id, known.get(id)?.clone()))).collect();
        cache.put(ANSWERS_SPACE, key, &(tip, &known));
    }
    Ok(ids.iter().map(|id| known.get(id).cloned().unwrap_or(Answer::Fine)).collect())
}

/// Answers against the checked-out commit with what is staged on top of it.
pub fn answer_staged(git: &Git, questions: &[Question], cache: &Cache) -> Result<Answers> {
    let Some(tip) = head::checked_out_commit(git)? else {
        return Ok(questions.iter().map(|_| Answer::Fine).collect());
    };
    Ok(inspect(git, &tip, true, &questions.iter().collect::<Vec<_>>(), cache)?.into_iter().collect())
}

fn is_shallow(git: &Git) -> bool {
    git.text(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer.trim() == "true")
}

fn inspect(
    git: &Git,
    tip: &str,
    staged: bool,
    questions: &[&Question],
    cache: &Cache,
) -> Result<Vec<Answer>> {
    let mut commits = history::list_commits(git, tip, MOST_COMMITS)?;
    let is_cut = is_shallow(git);
    let mut plans: rustc_hash::FxHashMap<&Written, (Vec<Step>, bool)> = Default::default();
    for question in questions {
        plans.entry(&question.written).or_insert_with(|| steps_to_try(&commits, &question.written));
    }
    let first =
        plans.values().flat_map(|(steps, _)| steps).min().copied().unwrap_or(commits.len().saturating_sub(1));
    let mut history = History::read(git, commits.split_off(first))?;
    if staged {
        history.add_staged(git)?;
    }
    let tree = Tree::new(history, Blobs::new(git, cache));

    let too_old = |question: &&Question| {
        if is_cut && plans[&question.written].1 { Answer::TooOld } else { Answer::Fine }
    };
    let mut answers: Vec<Answer> = questions.iter().map(too_old).collect();
    let mut open: Vec<usize> = (0..questions.len()).collect();
    for attempt in 0..UNDATED_DISTANCES.len() {
        let step_of = |i: usize| plans[&questions[i].written].0.get(attempt).map(|step| step - first);
        let mut asked: Vec<(Step, usize)> = open.drain(..).filter_map(|i| Some((step_of(i)?, i))).collect();
        asked.sort_unstable();
        for (step, i) in asked {
            let failures = tree.blobs.failures();
            match verdict(&tree, git, &questions[i].reference, step) {
                _ if tree.blobs.failures() > failures => answers[i] = Answer::Unreadable,
                Verdict::Changed(change) if counts(&change, &questions[i].written) => {
                    answers[i] = Answer::Changed(change)
                }
                Verdict::Unknown => open.push(i),
                _ => {}
            }
        }
    }
    Ok(answers)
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

fn verdict(tree: &Tree, git: &Git, reference: &Reference, step: Step) -> Verdict {
    match reference {
        Reference::Path(path) => paths::check_path(tree, git.root(), path, step),
        Reference::Glob(glob) => paths::check_glob(tree, git.root(), glob, step),
        Reference::Symbol(symbol) => symbols::check_symbol(tree, symbol, step),
        Reference::Flag(flag) => literals::check_flag(tree, flag, step),
        Reference::Script(script) => literals::check_script(tree, script, step),
        Reference::Task(task, manifest) => literals::check_task(tree, task, manifest, step),
    }
}

/// A small change does not count against a note that may have been written with it in hand.
fn counts(change: &Change, written: &Written) -> bool {
    match written {
        Written::At(time) => !change.minor || change.hunk.when.duration_since(*time) > UNCOMMITTED_FOR,
        Written::In(_) => true,
        Written::Unknown => !change.minor && change.kind != ChangeKind::Signature,
    }
}

impl FromIterator<Answer> for Answers {
    fn from_iter<I: IntoIterator<Item = Answer>>(answers: I) -> Self {
        let mut all = Self::default();
        for answer in answers {
            match answer {
                Answer::TooOld => all.shortfall = all.shortfall.or(Some(SHALLOW)),
                Answer::Unreadable => all.shortfall = Some(UNREADABLE),
                _ => {}
            }
            all.changes.push(if let Answer::Changed(change) = answer { Some(*change) } else { None });
        }
        all
    }
}
