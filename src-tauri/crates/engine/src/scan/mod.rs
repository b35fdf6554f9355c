//! One pass: read the notes, embed them, look up their code, run the detectors and store the findings.

mod commit;
mod oracle;
mod reconcile;
mod round;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

pub use commit::masked;
use oracle::CachedOracle;
pub use reconcile::new_id;
use round::Round;

use crate::api::{Api, Pass, Scope, Stats, Status, WordedBy};
use crate::cache::Cache;
use crate::code::{self, CodeFacts, Respelled};
use crate::detect::Needs;
use crate::model::{Author, Models};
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
    let mut problems = settle_writes(api)?;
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
        let respelled = Respelled::by(&api.findings(Some(Status::Approved))?);
        code =
            code::look_up(&library.notes, &library.repositories, &respelled, &api.dirs.user, &cache, report);
    }
    if let Some(by_words) = by_words {
        round.run(&[Needs::Code], &by_words, &code, &no_models, false)?;
    }

    let vectors =
        embedder.map(|model| Vectors::embed(&library.notes, model, &cache, report)).unwrap_or_default();
    let mut needs = vec![Needs::Text, Needs::Code, Needs::WordsOrVectors];
    if vectors.is_complete() || (0..library.notes.len()).any(|note| vectors.of(note).is_some()) {
        needs.push(Needs::Vectors);
    }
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
        let budget = Duration::from_secs(config.models.generative_seconds.into());
        pass.problems.extend(word_findings(api, author, budget, &cache, report)?);
        api.record_pass(&pass, scope)?;
    }
    Ok(pass)
}

/// Finishes or rolls back interrupted writes, and notices those that a source has lost since.
fn settle_writes(api: &Api) -> Result<Vec<Problem>> {
    let _no_writer = apply::exclusive(&api.dirs)?;
    let unsettled = apply::settle(&api.store, &api.dirs, true).err();
    let unsettled =
        unsettled.map(|error| Problem::new(ProblemKind::Notice, api.dirs.state().display(), error));
    Ok(apply::notice_lost_writes(&api.store)?.into_iter().chain(unsettled).collect())
}

fn word_findings(
    api: &Api,
    author: &mut dyn Author,
    budget: Duration,
    cache: &Cache,
    report: Report,
) -> Result<Vec<Problem>> {
    let findings = api.findings(Some(Status::Pending))?;
    Ok(wording::word_findings(&findings, author, budget, cache, report, &mut |finding, text| {
        // The user may have decided meanwhile, and then the wording is not needed.
        if api.reword(&finding.id, &text, WordedBy::Model).is_ok() {
            report(Progress::Stored);
        }
    }))
}
