//! Lets the generative model word the best findings.
//!
//! The model fills in a name or a sentence and nothing else. Whatever it writes is checked against the
//! cited notes, and a finding whose wording fails keeps the plain one that its detector made.

mod grounding;
mod task;

use std::time::{Duration, Instant};

use helix_bg_core::cache::Cache;
use helix_bg_core::finding::{Finding, Status};
use helix_bg_core::hash;
use helix_bg_core::model::{Author, OutOfTime, Skipped};
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::progress::{Progress, Report};
use serde::{Deserialize, Serialize};

use self::task::Task;

/// About what a user reads in one sitting.
const BEST_FINDINGS: usize = 10;
/// So that one finding cannot take a whole pass's budget.
const LONGEST_ANSWER: Duration = Duration::from_secs(40);
/// One may be due to a busy machine. After this many the model is too slow for the prompt.
const MOST_TIMEOUTS: u8 = 3;
const CACHE_SPACE: &str = "wording-1";

/// Words what it can of `findings`, best first, within `budget`. `keep` is given each finding and its
/// checked text at once: a theme's name, or else the whole text of the entry that its last action records.
pub fn word_findings(
    findings: &[Finding],
    author: &mut dyn Author,
    budget: Duration,
    cache: &Cache,
    report: Report,
    keep: &mut dyn FnMut(&Finding, String),
) -> Vec<Problem> {
    let started = Instant::now();
    let pending = findings.iter().filter(|finding| finding.status == Status::Pending);
    let best = pending.filter_map(|finding| Some((finding, Task::of(finding)?))).take(BEST_FINDINGS);
    let tasks: Vec<_> = best.filter(|(finding, _)| finding.worded_by.is_none()).collect();
    for (done, (finding, task)) in tasks.iter().enumerate() {
        let prompt = task.prompt(budget.saturating_sub(started.elapsed()).min(LONGEST_ANSWER));
        let key = hash::of([&author.key(), &prompt.instruction, &prompt.material, &prompt.grammar]);
        let outcome = match cache.get(CACHE_SPACE, &key).unwrap_or(Outcome::Timeouts(0)) {
            Outcome::Timeouts(count) if count < MOST_TIMEOUTS && !prompt.time_limit.is_zero() => {
                report(Progress::Wording { done, total: tasks.len() });
                let outcome = match author.write(&prompt) {
                    Ok(answer) => Outcome::Answer(answer),
                    Err(error) if error.is::<OutOfTime>() => Outcome::Timeouts(count + 1),
                    Err(error) if error.is::<Skipped>() => continue,
                    Err(error) => {
                        let message = format!("{error:#}. Findings keep their plain wording.");
                        return vec![Problem::new(ProblemKind::Model, "generative model", message)];
                    }
                };
                cache.put(CACHE_SPACE, &key, &outcome);
                outcome
            }
            known => known,
        };
        let Outcome::Answer(answer) = outcome else { continue };
        match task.accept(&answer) {
            Ok(text) => keep(finding, text),
            Err(reason) => tracing::info!("finding {} keeps its plain wording: {reason:?}", finding.id),
        }
    }
    Vec::new()
}

/// An answer is cached before it is checked, so one that is rejected is not paid for twice.
#[derive(Serialize, Deserialize)]
enum Outcome {
    Answer(String),
    Timeouts(u8),
}

#[cfg(test)]
mod tests {
    use anyhow::{Result, anyhow};
    use helix_bg_core::finding::WordedBy;
    use helix_bg_core::model::Prompt;

    use super::task::tests::{GOOD_PATTERN, pattern};
    use super::*;

    struct Scripted {
        answer: fn() -> Result<String>,
        asked: usize,
    }

    impl Author for Scripted {
        fn key(&self) -> String {
            "scripted".into()
        }

        fn write(&mut self, _: &Prompt) -> Result<String> {
            self.asked += 1;
            (self.answer)()
        }
    }

    /// Runs a pass for each budget, on one cache. Gives how many were asked, kept, and reported as problems.
    fn passes(findings: &[Finding], answer: fn() -> Result<String>, budgets: &[u64]) -> [usize; 3] {
        let (cache, mut author) = (Cache::in_memory(), Scripted { answer, asked: 0 });
        let (mut kept, mut problems) = (0, 0);
        for budget in budgets.iter().copied().map(Duration::from_secs) {
            problems +=
                word_findings(findings, &mut author, budget, &cache, &|_| {}, &mut |_, _| kept += 1).len();
        }
        [author.asked, kept, problems]
    }

    fn good() -> Result<String> {
        Ok(GOOD_PATTERN.into())
    }

    #[test]
    fn an_answer_is_paid_for_once_and_needs_no_budget_afterwards() {
        assert_eq!(passes(&[pattern()], good, &[60, 60, 0]), [1, 3, 0]);
        assert_eq!(passes(&[pattern()], good, &[0]), [0, 0, 0]);
    }

    #[test]
    fn invented_text_is_rejected_and_not_asked_for_again() {
        let invented =
            || Ok(r#"{"practice": "Retry failed calls 12 times with exponential backoff."}"#.into());
        assert_eq!(passes(&[pattern()], invented, &[60, 60]), [1, 0, 0]);
    }

    #[test]
    fn a_prompt_that_keeps_running_out_of_time_is_given_up() {
        assert_eq!(passes(&[pattern()], || Err(OutOfTime.into()), &[60; 6]), [3, 0, 0]);
    }

    #[test]
    fn a_broken_model_is_reported_once_and_a_skipped_input_never() {
        assert_eq!(passes(&[pattern(), pattern()], || Err(anyhow!("cannot load it")), &[60]), [1, 0, 1]);
        assert_eq!(passes(&[pattern(), pattern()], || Err(Skipped.into()), &[60]), [2, 0, 0]);
    }

    #[test]
    fn only_the_best_pending_findings_that_nobody_has_worded_are_worded() {
        let mut findings = vec![pattern(); 30];
        findings[0].status = Status::Dismissed;
        findings[1].worded_by = Some(WordedBy::Agent);
        assert_eq!(passes(&findings, good, &[60])[1], BEST_FINDINGS - 1);
    }
}
