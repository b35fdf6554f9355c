//! One pass: read the notes, embed them, look up their code, run the detectors and store the findings.

mod commit;
mod inputs;
mod oracle;
mod questions;
mod reconcile;
mod record;
mod round;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use helix_bg_code::{self as code, CodeFacts, Respelled};
use helix_bg_core::cache::Cache;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Kind, Status, WordedBy};
use helix_bg_core::lock;
use helix_bg_core::model::{Author, Models};
use helix_bg_core::note::SESSION_GAP;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::progress::{Progress, Report};
use helix_bg_insight::detect::Needs;
use helix_bg_insight::similarity::{Similarity, Vectors};
use helix_bg_insight::wording;
use jiff::{SignedDuration, Timestamp};

use self::inputs::Inputs;
pub use self::inputs::{PROGRAM, reset};
use self::oracle::CachedOracle;
pub use self::reconcile::new_id;
use self::record::record_pass;
pub use self::record::{follow_consent, follow_settings, last_pass};
use self::round::Round;
use crate::library::{self, Library};
use crate::store::Store;
use crate::views::{Pass, Scope, Stats};
use crate::{apply, conversations, history, inbox, names, projects, recall};

/// With more new notes than this, embedding takes seconds, so what needs no model is shown first.
const MANY_NEW_NOTES: usize = 150;
/// A first pass that is still reading code by then shows what it has, and again whenever the time has doubled.
const FIRST_FINDINGS_AFTER: Duration = Duration::from_secs(3);

/// What every step of a pass is given.
struct Scan<'a> {
    dirs: &'a Dirs,
    store: &'a Store,
    config: &'a Config,
    cache: &'a Cache,
    scope: &'a Scope,
    report: Report<'a>,
}

/// `stored` is called once the findings are safe, before the generative model is loaded.
pub fn scan(
    dirs: &Dirs,
    store: &Store,
    scope: &Scope,
    mut models: Models,
    report: Report,
    stored: &dyn Fn(&Pass),
) -> Result<Pass> {
    let _only_pass = lock::queue(&dirs.home.join("scan.lock"), report)?;
    report(Progress::Reading);
    let (config, cache) = (&Config::load(&dirs.config())?, &Cache::open(&dirs.cache));
    let scan = Scan { dirs, store, config, cache, scope, report };
    let mut problems = settle_writes(dirs, store)?;
    if conversations::forget_unless_agreed(dirs, store, true)? {
        reset(store)?;
    }
    let mut pass = scan.find(&mut models)?;
    // The user may have switched conversations off while they were being read.
    follow_consent(dirs, store)?;
    problems.append(&mut pass.problems);
    let mut seen = BTreeSet::new();
    problems.retain(|problem| seen.insert(problem.to_string()));
    problems.sort_by_key(|problem| problem.kind != ProblemKind::DamagedLog);
    pass = Pass { finished: Timestamp::now(), problems, ..pass };
    record_pass(dirs, store, &pass, scope)?;
    projects::extend_trends(store, config)?;
    stored(&pass);

    if let Some(author) = models.author.as_deref_mut() {
        pass.problems.extend(scan.word_findings(author)?);
        record_pass(dirs, store, &pass, scope)?;
    }
    Ok(pass)
}

impl Scan<'_> {
    fn find(&self, models: &mut Models) -> Result<Pass> {
        let Self { dirs, store, config, cache, scope, report } = *self;
        let mut inputs = Inputs::new(dirs, store, config, scope, models)?;
        let last_decision = store.last_decision()?;
        let library = self.read()?;
        let reading = names::Reading::of(dirs, scope, &library);
        let mut round = Round::new(self, &library, last_decision);

        let wants_vectors = round.wants(Needs::Vectors) || round.wants(Needs::WordsOrVectors);
        let embedder = models.embedder.as_deref_mut().filter(|_| wants_vectors);
        let code = self.look_up_code(&library, &mut round, embedder.is_some())?;

        let wants_talk = scope.sources.is_empty()
            && [Kind::Rule, Kind::Gap, Kind::Digest].into_iter().any(|kind| round.looks_for(kind));
        let talk =
            wants_talk.then(|| conversations::read(dirs, store, config, report)).transpose()?.flatten();
        let (mut talk, talk_problems) = talk.unzip();
        inputs.add(format!("{:?}", (talk.as_ref().map(|it| (&it.turns, &it.rule_files)), &talk_problems)));
        inputs.add_notes(&library);
        inputs.add_code(&code)?;
        let serves_hooks = self.serves_hooks();
        if serves_hooks && scope.kinds.is_empty() {
            projects::take_census(dirs, store, config, scope, &library, &code)?;
        }
        if let Some(last) = inputs.finished(store, cache, round.now)?
            && (!serves_hooks || recall::Prepared::open(dirs).is_some())
        {
            if serves_hooks {
                reading.mark_prepared(store)?;
            }
            return Ok(Pass { stats: Stats { notes: last.stats.notes, ..Stats::default() }, ..last });
        }
        reset(store)?;
        history::record(store, &library, &PROGRAM, round.now)?;

        let vectors =
            embedder.map(|model| Vectors::embed(&library.notes, model, cache, report)).unwrap_or_default();
        let mut needs = vec![Needs::Text, Needs::Code, Needs::WordsOrVectors];
        if vectors.is_complete() || (0..library.notes.len()).any(|note| vectors.of(note).is_some()) {
            needs.push(Needs::Vectors);
        }
        let similarity = Similarity::build(&library.notes, vectors, cache, report);
        if let Some(talk) = &mut talk {
            conversations::hide(library.secrets(), &mut talk.turns, store)?;
            talk.compare(
                models.embedder.as_deref_mut(),
                &Cache::open(&conversations::cache_folder(dirs)),
                report,
            );
        }
        round.conversations = talk.as_ref();
        let oracle = CachedOracle::new(models.embedder.take(), models.judge.take(), cache, report);
        round.run(&needs, &similarity, &code, &oracle, true)?;

        let mut failures =
            [similarity.vectors.problems.clone(), oracle.problems.take(), round.problems].concat();
        let stats = Stats {
            notes: library.notes.len() + library.insights.len(),
            embedded: similarity.vectors.embedded,
            judged: oracle.judged.get(),
            judging_cpu_seconds: oracle.judging_cpu_seconds.get(),
        };
        // A notice would be the same next time, but a model that failed may work again.
        let mut left_work =
            oracle.left_work.get() || failures.iter().any(|it| it.kind != ProblemKind::Notice);
        drop((oracle, similarity));
        if serves_hooks {
            let start = oracle::cpu_seconds();
            let prepared = recall::prepare(&library, &code, &inbox::findings(store, config, None)?, dirs);
            tracing::debug!("preparing the hooks took {:.0} CPU ms", (oracle::cpu_seconds() - start) * 1e3);
            let prepared = prepared.and_then(|()| reading.mark_prepared(store));
            left_work |= prepared.is_err();
            failures.extend(prepared.err().map(|error| Problem::new(ProblemKind::Notice, "hooks", error)));
        }

        let missing = if wants_vectors { &models.problems[..] } else { &[] };
        let problems =
            [&library.problems[..], &talk_problems.unwrap_or_default(), &code.problems, missing, &failures]
                .concat();
        let session_ends = session_ends(&library, round.now);
        let pass =
            Pass { finished: round.now, stats, problems, repositories: code.repositories, session_ends };
        if !left_work {
            inputs.finish(store, cache, &pass)?;
        }
        Ok(pass)
    }

    /// A large repository takes seconds, as do many new vectors, so what needs no model is stored meanwhile.
    fn look_up_code(&self, library: &Library, round: &mut Round, will_embed: bool) -> Result<CodeFacts> {
        let Self { dirs, store, config, cache, report, .. } = *self;
        let Library { notes, repositories, .. } = library;
        let known = last_pass(store)?.map_or(0, |pass| pass.stats.notes);
        let (early, wants_code) =
            (will_embed && notes.len() > known + MANY_NEW_NOTES, round.wants(Needs::Code));
        let by_words = LazyCell::new(|| Similarity::build(notes, Vectors::default(), cache, report));
        let no_models = CachedOracle::new(None, None, cache, report);
        let mut show =
            |needs: &[Needs], code: &CodeFacts| round.run(needs, &by_words, code, &no_models, false);

        let mut code = CodeFacts::default();
        if early {
            show(&[Needs::Text, Needs::WordsOrVectors], &code)?;
        }
        if wants_code {
            let respelled = Respelled::by(&inbox::findings(store, config, Some(Status::Approved))?);
            let (start, mut due, mut stored) = (Instant::now(), FIRST_FINDINGS_AFTER, Ok(()));
            let so_far = &mut |code: &CodeFacts| {
                if known == 0 && start.elapsed() >= due && stored.is_ok() {
                    stored = show(&[Needs::Text, Needs::Code], code);
                    due = start.elapsed() * 2;
                }
            };
            code = code::look_up_in_steps(notes, repositories, &respelled, &dirs.user, cache, report, so_far);
            stored?;
        }
        if early {
            show(&[Needs::Code], &code)?;
        }
        Ok(code)
    }

    fn read(&self) -> Result<Library> {
        let library = Library::identified(self.dirs, self.store, self.scope)?;
        let Err(nothing_read) = library.ensure_read() else { return Ok(library) };
        // The window shows why, unless this was only a look at some other source.
        if self.scope.sources.is_empty() {
            let pass = Pass { finished: Timestamp::now(), problems: library.problems, ..Pass::default() };
            record_pass(self.dirs, self.store, &pass, self.scope)?;
        }
        Err(nothing_read)
    }

    /// A look at other sources must not replace what the hooks know.
    fn serves_hooks(&self) -> bool {
        let named = &self.scope.sources;
        named.is_empty()
            || library::sources(self.dirs, self.config).iter().all(|known| named.contains(&known.source()))
    }

    fn word_findings(&self, author: &mut dyn Author) -> Result<Vec<Problem>> {
        let budget = Duration::from_secs(self.config.models.generative_seconds.into());
        let findings = inbox::findings(self.store, self.config, Some(Status::Pending))?;
        Ok(wording::word_findings(
            &findings,
            author,
            budget,
            self.cache,
            self.report,
            &mut |finding, text| {
                // The user may have decided meanwhile, and then the wording is not needed.
                if inbox::reword(self.store, &finding.id, &text, WordedBy::Model).is_ok() {
                    (self.report)(Progress::Stored);
                }
            },
        ))
    }
}

/// When the latest working session will count as ended, if it is still going on.
fn session_ends(library: &Library, now: Timestamp) -> Option<Timestamp> {
    let newest = library.notes.iter().filter_map(|note| note.created).filter(|&time| time <= now).max();
    newest.map(|time| time + SESSION_GAP + SignedDuration::from_mins(1)).filter(|&end| end > now)
}

/// Finishes or rolls back interrupted writes, and notices those that a source has lost since.
fn settle_writes(dirs: &Dirs, store: &Store) -> Result<Vec<Problem>> {
    let _no_writer = apply::exclusive(dirs)?;
    let unsettled = apply::settle(store, dirs, true).err();
    let unsettled = unsettled.map(|error| Problem::new(ProblemKind::Notice, dirs.state().display(), error));
    Ok(apply::notice_lost_writes(store)?.into_iter().chain(unsettled).collect())
}
