//! One pass: read the notes, embed them, look up their code, run the detectors and store the findings.

mod commit;
mod oracle;
mod questions;
mod reconcile;
mod record;
mod round;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

pub use commit::masked;
use helix_bg_code as code;
use helix_bg_code::{CodeFacts, Respelled};
use helix_bg_core::cache::Cache;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Status, WordedBy};
use helix_bg_core::lock;
use helix_bg_core::model::{Author, Models};
use helix_bg_core::note::SESSION_GAP;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::progress::{Progress, Report};
use helix_bg_insight::detect::Needs;
use helix_bg_insight::similarity::{Similarity, Vectors};
use helix_bg_insight::wording;
use oracle::CachedOracle;
pub use reconcile::new_id;
pub use record::last_pass;
use record::record_pass;
use round::Round;

use crate::library::{self, Library};
use crate::store::Store;
use crate::views::{Pass, Scope, Stats};
use crate::{apply, inbox, recall};

/// With more new notes than this, embedding takes seconds, so what needs no model is shown first.
const MANY_NEW_NOTES: usize = 150;

/// `stored` is called once the findings are safe, before the generative model is loaded.
pub fn scan(
    dirs: &Dirs,
    store: &Store,
    scope: &Scope,
    mut models: Models,
    report: Report,
    stored: &dyn Fn(&Pass),
) -> Result<Pass> {
    let _only_pass = loop {
        match lock::attempt(&dirs.home.join("scan.lock"), 0o600, Duration::from_secs(1))? {
            Some(lock) => break lock,
            None => report(Progress::Queued),
        }
    };
    report(Progress::Reading);
    let (config, cache) = (Config::load(&dirs.config())?, Cache::open(&dirs.cache));
    let mut problems = settle_writes(dirs, store)?;
    let library = Library::identified(dirs, store, scope)?;
    if let Err(nothing_read) = library.ensure_read() {
        // The window shows why, unless this was only a look at some other source.
        if scope.sources.is_empty() {
            record_pass(
                dirs,
                store,
                &Pass { finished: Timestamp::now(), problems: library.problems, ..Pass::default() },
                scope,
            )?;
        }
        return Err(nothing_read);
    }
    let mut round = Round::new(dirs, store, &library, &config, scope, report);

    let known = last_pass(store)?.map_or(0, |pass| pass.stats.notes);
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
        let respelled = Respelled::by(&inbox::findings(store, &config, Some(Status::Approved))?);
        code = code::look_up(&library.notes, &library.repositories, &respelled, &dirs.user, &cache, report);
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
    if scope.sources.is_empty()
        || library::sources(dirs, &config).iter().all(|known| scope.sources.contains(&known.source()))
    {
        let prepared = recall::prepare(&library, &code, &inbox::findings(store, &config, None)?, dirs);
        problems.extend(prepared.err().map(|error| Problem::new(ProblemKind::Notice, "hooks", error)));
    }
    let newest = library.notes.iter().filter_map(|note| note.created).filter(|&time| time <= round.now).max();
    let session_ends =
        newest.map(|time| time + SESSION_GAP + SignedDuration::from_mins(1)).filter(|&end| end > round.now);
    let mut pass =
        Pass { finished: Timestamp::now(), stats, problems, repositories: code.repositories, session_ends };
    record_pass(dirs, store, &pass, scope)?;
    stored(&pass);

    if let Some(author) = models.author.as_deref_mut() {
        pass.problems.extend(word_findings(store, &config, author, &cache, report)?);
        record_pass(dirs, store, &pass, scope)?;
    }
    Ok(pass)
}

/// Finishes or rolls back interrupted writes, and notices those that a source has lost since.
fn settle_writes(dirs: &Dirs, store: &Store) -> Result<Vec<Problem>> {
    let _no_writer = apply::exclusive(dirs)?;
    let unsettled = apply::settle(store, dirs, true).err();
    let unsettled = unsettled.map(|error| Problem::new(ProblemKind::Notice, dirs.state().display(), error));
    Ok(apply::notice_lost_writes(store)?.into_iter().chain(unsettled).collect())
}

fn word_findings(
    store: &Store,
    config: &Config,
    author: &mut dyn Author,
    cache: &Cache,
    report: Report,
) -> Result<Vec<Problem>> {
    let budget = Duration::from_secs(config.models.generative_seconds.into());
    let findings = inbox::findings(store, config, Some(Status::Pending))?;
    Ok(wording::word_findings(&findings, author, budget, cache, report, &mut |finding, text| {
        // The user may have decided meanwhile, and then the wording is not needed.
        if inbox::reword(store, &finding.id, &text, WordedBy::Model).is_ok() {
            report(Progress::Stored);
        }
    }))
}
