//! Answers the detectors' questions from the cache, and asks a model only for what is new.

use std::cell::{Cell, RefCell};

use anyhow::Result;
use helix_bg_core::cache::Cache;
use helix_bg_core::model::{Embedder, Judge, Skipped, Verdict};
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::progress::{Progress, Report};
use helix_bg_core::secrets::Masked;
use helix_bg_insight::corpus::Oracle;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// New verdicts for one detector in one pass: about a minute of CPU time. Remembered ones are free.
const MOST_NEW_VERDICTS: usize = 2_000;

pub struct CachedOracle<'a> {
    embedder: Remembering<dyn Embedder>,
    judge: Remembering<dyn Judge>,
    cache: &'a Cache,
    report: Report<'a>,
    /// Set when a question could not be answered, so that the detector's silence means nothing.
    pub fell_short: Cell<bool>,
    /// Set when a budget ran out, so that the next pass goes on.
    pub left_work: Cell<bool>,
    budget_ends: Cell<usize>,
    pub judged: Cell<usize>,
    pub judging_cpu_seconds: Cell<f64>,
    pub problems: RefCell<Vec<Problem>>,
}

/// A model, until it fails, and the space in the cache that holds its answers.
struct Remembering<M: ?Sized> {
    model: RefCell<Option<Box<M>>>,
    space: String,
}

impl<'a> CachedOracle<'a> {
    pub fn new(
        embedder: Option<Box<dyn Embedder>>,
        judge: Option<Box<dyn Judge>>,
        cache: &'a Cache,
        report: Report<'a>,
    ) -> Self {
        let phrases = format!("phrase-1 {}", embedder.as_ref().map(|model| model.key()).unwrap_or_default());
        let verdicts = format!("verdict-1 {}", judge.as_ref().map(|model| model.key()).unwrap_or_default());
        let (fell_short, left_work, judged, judging_cpu_seconds, problems) = Default::default();
        Self {
            embedder: Remembering { model: RefCell::new(embedder), space: phrases },
            judge: Remembering { model: RefCell::new(judge), space: verdicts },
            cache,
            report,
            fell_short,
            left_work,
            budget_ends: Cell::new(MOST_NEW_VERDICTS),
            judged,
            judging_cpu_seconds,
            problems,
        }
    }

    pub fn renew_budget(&self) {
        self.budget_ends.set(self.judged.get() + MOST_NEW_VERDICTS);
    }

    fn ask<M: ?Sized, T: Serialize + DeserializeOwned>(
        &self,
        whom: &Remembering<M>,
        question: &str,
        ask: impl FnOnce(&mut M) -> Result<T>,
    ) -> Option<T> {
        if let Some(answer) = self.cache.get(&whom.space, question.as_bytes()) {
            return Some(answer);
        }
        let mut model = whom.model.borrow_mut();
        match model.as_deref_mut().map(ask) {
            Some(Ok(answer)) => {
                self.cache.put(&whom.space, question.as_bytes(), &answer);
                return Some(answer);
            }
            Some(Err(error)) if error.is::<Skipped>() => return None,
            Some(Err(error)) => {
                self.problems.borrow_mut().push(Problem::new(ProblemKind::Model, "models", error));
                *model = None;
            }
            None => {}
        }
        self.fell_short.set(true);
        None
    }
}

impl Oracle for CachedOracle<'_> {
    fn vector(&self, text: &str) -> Option<Vec<f32>> {
        self.ask(&self.embedder, text, |embedder| embedder.embed(&Masked::new(text)))
    }

    fn verdict(&self, premise: &str, hypothesis: &str) -> Option<Verdict> {
        self.ask(&self.judge, &format!("{premise}\0{hypothesis}"), |judge| {
            if self.judged.get() >= self.budget_ends.get() {
                self.fell_short.set(true);
                self.left_work.set(true);
                return Err(Skipped.into());
            }
            self.judged.update(|judged| judged + 1);
            (self.report)(Progress::Judging { done: self.judged.get() });
            let start = cpu_seconds();
            let verdict = judge.judge(&Masked::new(premise), &Masked::new(hypothesis));
            self.judging_cpu_seconds.update(|seconds| seconds + cpu_seconds() - start);
            verdict
        })
    }
}

pub(super) fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live timespec.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Neutral;

    impl Judge for Neutral {
        fn key(&self) -> String {
            String::new()
        }

        fn judge(&mut self, _: &str, _: &str) -> Result<Verdict> {
            Ok(Verdict { contradiction: 0.0, entailment: 0.0, neutral: 1.0 })
        }
    }

    #[test]
    fn a_budget_counts_only_new_verdicts_and_a_spent_one_falls_short() {
        let cache = Cache::in_memory();
        let pass = || {
            let oracle = CachedOracle::new(None, Some(Box::new(Neutral)), &cache, &|_| {});
            let answered =
                (0..MOST_NEW_VERDICTS + 5).filter_map(|i| oracle.verdict("a", &i.to_string())).count();
            (answered, oracle.judged.get(), oracle.fell_short.get())
        };
        assert_eq!(pass(), (MOST_NEW_VERDICTS, MOST_NEW_VERDICTS, true));
        assert_eq!(pass(), (MOST_NEW_VERDICTS + 5, 5, false));
    }
}
