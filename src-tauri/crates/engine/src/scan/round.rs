//! Runs detectors over one reading of the notes, and stores what they raise.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use helix_bg_code::CodeFacts;
use helix_bg_core::config::Project;
use helix_bg_core::finding::Kind;
use helix_bg_core::phrase::slug;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::progress::Progress;
use helix_bg_insight::answers::Answers;
use helix_bg_insight::conversations::Conversations;
use helix_bg_insight::corpus::Corpus;
use helix_bg_insight::detect::{self, DETECTORS, Detector, Needs};
use helix_bg_insight::similarity::Similarity;
use jiff::Timestamp;

use super::Scan;
use super::commit::{self, Outcome};
use super::oracle::CachedOracle;
use crate::library::Library;

pub struct Round<'a> {
    scan: &'a Scan<'a>,
    library: &'a Library,
    detectors: Vec<&'static Detector>,
    private: BTreeSet<String>,
    pub conversations: Option<&'a Conversations>,
    pub now: Timestamp,
    /// The last decision that was made before the notes were read.
    last_decision: i64,
    pub problems: Vec<Problem>,
}

impl<'a> Round<'a> {
    pub(super) fn new(scan: &'a Scan<'a>, library: &'a Library, last_decision: i64) -> Self {
        let Scan { config, scope, .. } = scan;
        let wanted = |detector: &&Detector| match scope.kinds.is_empty() {
            true => !config.findings.disabled.contains(&detector.kind),
            false => scope.kinds.contains(&detector.kind),
        };
        let read = library.notes.iter().filter_map(|note| note.project.as_ref());
        let read: BTreeSet<&String> = read.collect();
        let slugs: BTreeSet<String> = read.iter().map(|name| slug(name)).collect();
        let guards_nothing = |(name, own): &(&String, &Project)| {
            own.private && !own.ignore && scope.sources.is_empty() && !slugs.contains(&slug(name))
        };
        let misnamed = |(name, _)| {
            Problem::new(
                ProblemKind::Notice,
                name,
                "it is set private, but no project that was read has this name",
            )
        };
        let problems = config.projects.iter().filter(guards_nothing).map(misnamed).collect();
        let projects: BTreeSet<&String> = read.into_iter().chain(config.projects.keys()).collect();
        let private = projects.into_iter().filter(|project| config.is_private(project)).cloned().collect();
        let detectors = DETECTORS.iter().filter(wanted).collect();
        Self {
            scan,
            library,
            detectors,
            private,
            conversations: None,
            now: Timestamp::now(),
            last_decision,
            problems,
        }
    }

    pub fn wants(&self, needs: Needs) -> bool {
        self.detectors.iter().any(|detector| detector.needs == needs)
    }

    pub fn looks_for(&self, kind: Kind) -> bool {
        self.detectors.iter().any(|detector| detector.kind == kind)
    }

    /// Runs the detectors that have one of `needs`. Only the `last` round of a pass withdraws findings.
    pub fn run(
        &mut self,
        needs: &[Needs],
        similarity: &Similarity,
        code: &CodeFacts,
        oracle: &CachedOracle,
        last: bool,
    ) -> Result<()> {
        let session_ended =
            self.scan.dirs.session_end_mark().metadata().and_then(|mark| mark.modified()).ok();
        let corpus = Corpus {
            notes: &self.library.notes,
            similarity,
            code,
            faults: &self.library.faults,
            private: &self.private,
            own_rules: self.library.own_rules.as_ref(),
            conversations: self.conversations,
            now: self.now,
            session_ended: session_ended.and_then(|time| time.try_into().ok()),
            oracle,
            answers: &Answers::new(self.scan.store.answers()?),
        };
        let mut outcome = Outcome {
            unchecked: code.unchecked.clone(),
            last_decision: self.last_decision,
            ..Outcome::default()
        };
        for detector in self.detectors.iter().filter(|detector| needs.contains(&detector.needs)) {
            (self.scan.report)(Progress::Detecting);
            oracle.renew_budget();
            let (kind, start) = (detector.kind.name(), std::time::Instant::now());
            let drafts = catch_unwind(AssertUnwindSafe(|| (detector.detect)(&corpus)));
            tracing::debug!("{kind} took {} ms", start.elapsed().as_millis());
            let had_vectors =
                matches!(detector.needs, Needs::Text | Needs::Code) || similarity.vectors.is_complete();
            let had_input = detector.kind != Kind::Rule || self.conversations.is_some();
            let in_full = !oracle.fell_short.take() && had_vectors && had_input && drafts.is_ok();
            if last {
                *outcome.ran.entry(detector.kind).or_insert(true) &= in_full;
            }
            match drafts {
                Ok(drafts) => outcome.drafts.extend(drafts),
                Err(_) => self.problems.push(Problem::new(
                    ProblemKind::Notice,
                    kind,
                    "this detector failed; the others ran",
                )),
            }
        }
        let open = super::questions::review(&corpus, &mut outcome.drafts);
        if last {
            let looked_for: Vec<_> = self.detectors.iter().map(|detector| detector.kind).collect();
            super::questions::ask(self.scan.store, &corpus, &open, &looked_for, self.library.secrets())?;
        }
        detect::drop_rivals(&mut outcome.drafts);
        commit::commit(self.scan, self.library, outcome, self.now)?;
        (self.scan.report)(Progress::Stored);
        Ok(())
    }
}
