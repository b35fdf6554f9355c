//! One pass: read the notes, embed them, look up their code, run the detectors and store the findings.

mod commit;
mod oracle;
mod reconcile;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use commit::Outcome;
pub use commit::masked;
use oracle::CachedOracle;
pub use reconcile::new_id;

use crate::api::{Api, Library, Pass, Scope, Stats, Status, WordedBy};
use crate::cache::Cache;
use crate::code::{self, CodeFacts};
use crate::config::Config;
use crate::corpus::Corpus;
use crate::detect::{self, DETECTORS, Detector, Needs};
use crate::model::Models;
use crate::note::SESSION_GAP;
use crate::problem::{Problem, ProblemKind};
use crate::progress::{Progress, Report};
use crate::similarity::{Similarity, Vectors};
use crate::{apply, lock, recall, wording};

/// With more new notes than this, embedding takes seconds, so what needs no model is shown first.
const MANY_NEW_NOTES: usize = 150;

/// `stored` is called once the findings are safe, before the generative model is loaded.
pub fn scan(
    api: &Api,
    scope: &Scope,
    mut models: Models,
    report: Report,
    stored: &dyn Fn(&Pass),
) -> Result<Pass> {
    let _only_pass = loop {
        match lock::attempt(&api.dirs.home.join("scan.lock"), 0o600, Duration::from_secs(1))? {
            Some(lock) => break lock,
            None => report(Progress::Queued),
        }
    };
    report(Progress::Reading);
    let (config, cache) = (api.config()?, Cache::open(&api.dirs.cache));
    let mut problems = {
        let _no_writer = apply::exclusive(&api.dirs)?;
        let unsettled = apply::settle(&api.store, &api.dirs, true).err();
        let unsettled =
            unsettled.map(|error| Problem::new(ProblemKind::Notice, api.dirs.state().display(), error));
        apply::notice_lost_writes(&api.store)?.into_iter().chain(unsettled).collect::<Vec<_>>()
    };
    let library = api.read(scope)?;
    if let Err(nothing_read) = library.ensure_read() {
        // The window shows why, unless this was only a look at some other source.
        if scope.sources.is_empty() {
            api.record_pass(
                &Pass { finished: Timestamp::now(), problems: library.problems, ..Pass::default() },
                scope,
            )?;
        }
        return Err(nothing_read);
    }
    let mut round = Round::new(api, &library, &config, scope, report);

    let known = api.last_pass()?.map_or(0, |pass| pass.stats.notes);
    let wants_vectors = round.wants(Needs::Vectors) || round.wants(Needs::WordsOrVectors);
    let embedder = models.embedder.as_deref_mut().filter(|_| wants_vectors);
    let early = embedder.is_some() && library.notes.len() > known + MANY_NEW_NOTES;
    let by_words = early.then(|| Similarity::build(&library.notes, Vectors::default(), &cache, report));
    let no_models = CachedOracle::new(None, None, &cache, report);
    let mut code = CodeFacts::default();
    if let Some(by_words) = &by_words {
        round.run(&[Needs::Text, Needs::WordsOrVectors], by_words, &code, &no_models, false)?;
    }
    if round.wants(Needs::Code) {
        code = code::look_up(&library.notes, &library.repositories, &api.dirs.user, &cache, report);
    }
    if let Some(by_words) = by_words {
        round.run(&[Needs::Code], &by_words, &code, &no_models, false)?;
    }

    let vectors =
        embedder.map(|model| Vectors::embed(&library.notes, model, &cache, report)).unwrap_or_default();
    let mut needs = vec![Needs::Text, Needs::Code, Needs::WordsOrVectors];
    needs.extend((0..library.notes.len()).any(|note| vectors.of(note).is_some()).then_some(Needs::Vectors));
    needs.extend(vectors.is_complete().then_some(Needs::Vectors));
    let similarity = Similarity::build(&library.notes, vectors, &cache, report);
    let oracle = CachedOracle::new(models.embedder.take(), models.judge.take(), &cache, report);
    round.run(&needs, &similarity, &code, &oracle, true)?;

    let model_problems = models.problems.iter().filter(|_| wants_vectors).chain(&similarity.vectors.problems);
    problems.extend(library.problems.iter().chain(&code.problems).chain(model_problems).cloned());
    problems.extend(oracle.problems.take().into_iter().chain(round.problems));
    let mut seen = BTreeSet::new();
    problems.retain(|problem| seen.insert(problem.to_string()));
    problems.sort_by_key(|problem| problem.kind != ProblemKind::DamagedLog);
    let stats = Stats {
        notes: library.notes.len() + library.insights.len(),
        embedded: similarity.vectors.embedded,
        judged: oracle.judged.get(),
        judging_cpu_seconds: oracle.judging_cpu_seconds.get(),
    };
    drop((oracle, similarity));

    // A look at other sources must not replace what the hooks know.
    if scope.sources.is_empty() || api.sources()?.iter().all(|known| scope.sources.contains(&known.source()))
    {
        let prepared = recall::prepare(&library, &code, &api.findings(None)?, &api.dirs);
        problems.extend(prepared.err().map(|error| Problem::new(ProblemKind::Notice, "hooks", error)));
    }
    let newest = library.notes.iter().filter_map(|note| note.created).filter(|&time| time <= round.now).max();
    let session_ends =
        newest.map(|time| time + SESSION_GAP + SignedDuration::from_mins(1)).filter(|&end| end > round.now);
    let mut pass =
        Pass { finished: Timestamp::now(), stats, problems, repositories: code.repositories, session_ends };
    api.record_pass(&pass, scope)?;
    stored(&pass);

    if let Some(author) = models.author.as_deref_mut() {
        let findings = api.findings(Some(Status::Pending))?;
        let budget = Duration::from_secs(config.models.generative_seconds.into());
        pass.problems.extend(wording::word_findings(
            &findings,
            author,
            budget,
            &cache,
            report,
            &mut |finding, text| {
                // The user may have decided meanwhile, and then the wording is not needed.
                if api.reword(&finding.id, &text, WordedBy::Model).is_ok() {
                    report(Progress::Stored);
                }
            },
        ));
        api.record_pass(&pass, scope)?;
    }
    Ok(pass)
}

/// Runs detectors over one reading of the notes, and stores what they raise.
struct Round<'a> {
    api: &'a Api,
    library: &'a Library,
    detectors: Vec<&'static Detector>,
    private: BTreeSet<String>,
    now: Timestamp,
    report: Report<'a>,
    problems: Vec<Problem>,
}

impl<'a> Round<'a> {
    fn new(api: &'a Api, library: &'a Library, config: &Config, scope: &Scope, report: Report<'a>) -> Self {
        let wanted = |detector: &&Detector| match scope.kinds.is_empty() {
            true => !config.findings.disabled.contains(&detector.kind),
            false => scope.kinds.contains(&detector.kind),
        };
        let private =
            config.projects.iter().filter(|(_, project)| project.private).map(|(name, _)| name.clone());
        let (detectors, private) = (DETECTORS.iter().filter(wanted).collect(), private.collect());
        Self { api, library, detectors, private, now: Timestamp::now(), report, problems: Vec::new() }
    }

    fn wants(&self, needs: Needs) -> bool {
        self.detectors.iter().any(|detector| detector.needs == needs)
    }

    /// Runs the detectors that have one of `needs`. Only the `last` round of a pass withdraws findings.
    fn run(
        &mut self,
        needs: &[Needs],
        similarity: &Similarity,
        code: &CodeFacts,
        oracle: &CachedOracle,
        last: bool,
    ) -> Result<()> {
        let session_ended = self.api.dirs.session_end_mark().metadata().and_then(|mark| mark.modified()).ok();
        let corpus = Corpus {
            notes: &self.library.notes,
            similarity,
            code,
            faults: &self.library.faults,
            private: &self.private,
            now: self.now,
            session_ended: session_ended.and_then(|time| time.try_into().ok()),
            oracle,
        };
        let mut outcome = Outcome { unchecked: code.unchecked.clone(), ..Outcome::default() };
        for detector in self.detectors.iter().filter(|detector| needs.contains(&detector.needs)) {
            (self.report)(Progress::Detecting);
            let (kind, start) = (detector.kind.name(), std::time::Instant::now());
            let drafts = catch_unwind(AssertUnwindSafe(|| (detector.detect)(&corpus)));
            tracing::debug!("{kind} took {} ms", start.elapsed().as_millis());
            let had_vectors =
                matches!(detector.needs, Needs::Text | Needs::Code) || similarity.vectors.is_complete();
            let in_full = !oracle.fell_short.take() && had_vectors && drafts.is_ok();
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
        detect::drop_rivals(&mut outcome.drafts);
        commit::commit(&self.api.store, self.library, outcome, self.now)?;
        (self.report)(Progress::Stored);
        Ok(())
    }
}
