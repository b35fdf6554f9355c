//! Answers "how is my agent's memory doing?" from what the last pass kept and the findings as they are now.

mod briefing;
mod census;
pub mod report;
mod trend;
mod unchecked;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Finding, Kind};
use helix_bg_core::problem::Problem;
use jiff::Timestamp;

use self::briefing::{Week, briefing};
use self::census::{Census, Counted, WEEK};
pub use self::census::{gist, take_census};
use self::report::{ProjectReport, ProjectsReport, Remedy};
use crate::store::{Store, TrendPoint};
use crate::{inbox, library};

/// `open` has the pending findings in the inbox's order, then the snoozed. `problems` are the last pass's.
pub fn report(
    dirs: &Dirs,
    store: &Store,
    config: &Config,
    open: &[Finding],
    problems: &[Problem],
) -> Result<ProjectsReport> {
    let Some(mut census) = store.memo::<Census>(census::MEMO)? else { return Ok(ProjectsReport::default()) };
    if census.follows_settings {
        drop_unread(&mut census.projects, dirs, config);
    }
    add_missing(&mut census.projects, open.iter().map(|finding| &finding.project));
    let (projects, now) = (&census.projects, Timestamp::now());
    let ids = |project: &Counted, faults: bool| -> Vec<String> {
        let own = open.iter().filter(|it| it.project == project.name && is_fault(it.kind) == faults);
        own.map(|finding| finding.id.clone()).collect()
    };
    let mut stored = store.trends(now - trend::SPAN)?;
    let trend_of = |project: &Counted| {
        let mut trend = stored.remove(project.key()).unwrap_or_default();
        trend.retain(|point| point.time <= now);
        trend.iter_mut().for_each(|point| point.time = point.time.max(now - trend::SPAN));
        trend.push(point(project, ids(project, true).len(), now));
        trend
    };
    let trends: &Vec<_> = &projects.iter().map(trend_of).collect();
    let since = now - WEEK;
    let week = Week {
        since,
        projects,
        trends,
        open,
        gone: store.notes_gone(since)?,
        approved: store.approvals(since)?,
    };

    let row = |(project, trend): (&Counted, &Vec<TrendPoint>)| {
        let read: Vec<_> = project.shares.iter().map(|share| share.read.clone()).collect();
        let mut unchecked = project.unchecked.clone();
        let (chosen, mut repository) = (project.chosen_in(config, dirs), project.repository.clone());
        if chosen != project.chosen {
            repository = chosen;
            unchecked.retain(|it| it.remedy != Some(Remedy::Repository));
        } else if project.name.is_none() && repository.is_none() {
            unchecked.extend(unchecked::plain_folders(&read, config, dirs));
        }
        unchecked.extend(unchecked::by_settings(project.name.as_deref(), config));
        ProjectReport {
            name: project.name.clone(),
            repository,
            notes: read.iter().map(|read| read.notes).sum(),
            read,
            loads: project.loads.clone(),
            faults: ids(project, true),
            suggestions: ids(project, false),
            unchecked,
            briefing: briefing(&week, Some(project)),
            trend: trend::thinned(trend),
        }
    };
    let mut rows: Vec<ProjectReport> = projects.iter().zip(trends).map(row).collect();
    rows.sort_by_key(|row| (row.name.is_none(), Reverse((row.faults.len(), row.notes))));
    let everywhere = unchecked::everywhere(config, problems, store.open_question_count()? as usize);
    Ok(ProjectsReport {
        checked: Some(census.taken),
        briefing: briefing(&week, None),
        trend: trend::thinned(&trend::merged(trends)),
        unchecked: [census.unchecked.clone(), everywhere].concat(),
        projects: rows,
    })
}

/// Adds a point for each project whose tokens or faults are not what they last were.
pub fn extend_trends(store: &Store, config: &Config) -> Result<()> {
    let Some(Census { mut projects, .. }) = store.memo(census::MEMO)? else { return Ok(()) };
    let mut faults: HashMap<Option<String>, usize> = HashMap::new();
    for draft in store.undecided_findings()?.into_iter().map(|finding| finding.draft) {
        let counts = is_fault(draft.kind) && !inbox::is_muted(&draft, config);
        *faults.entry(draft.project).or_default() += usize::from(counts);
    }
    add_missing(&mut projects, faults.keys());
    let (now, stored) = (Timestamp::now(), store.trends(Timestamp::MAX)?);
    let is_news = |(name, new): &(&str, TrendPoint)| {
        let last = stored.get(*name).and_then(|trend| trend.last());
        last.is_none_or(|last| (last.tokens, last.faults) != (new.tokens, new.faults))
    };
    let points = projects.iter().map(|it| (it.key(), point(it, faults.get(&it.name).map_or(0, |n| *n), now)));
    let points: Vec<_> = points.filter(is_news).collect();
    if points.is_empty() {
        return Ok(());
    }
    store.transaction(|| points.iter().try_for_each(|&(name, point)| store.append_point(name, point)))
}

/// Deletes a project's trend, and what the last pass quoted of its notes.
pub fn forget(store: &Store, is_it: impl Fn(&str) -> bool) -> Result<()> {
    if let Some(mut census) = store.memo::<Census>(census::MEMO)? {
        let own = census.projects.iter_mut().filter(|project| is_it(project.key()));
        own.flat_map(|project| &mut project.shares)
            .for_each(|it| (it.written, it.recent) = Default::default());
        store.set_memo(census::MEMO, &census)?;
    }
    store.forget_trend(is_it)
}

/// Whether a finding says that a note is wrong, and not only that the notes could be better.
fn is_fault(kind: Kind) -> bool {
    matches!(kind, Kind::Decay | Kind::Contradiction | Kind::Duplicate | Kind::Drift | Kind::Quality)
}

fn point(project: &Counted, faults: usize, time: Timestamp) -> TrendPoint {
    let tokens = project.loads.first().map_or(0, |load| load.tokens);
    TrendPoint { time, tokens: tokens as u32, faults: faults as u32 }
}

/// A finding may be on a project that has no notes, or on no one project.
fn add_missing<'a>(projects: &mut Vec<Counted>, names: impl Iterator<Item = &'a Option<String>>) {
    for name in names {
        if !projects.iter().any(|project| project.name == *name) {
            projects.push(Counted { name: name.clone(), ..Counted::default() });
        }
    }
}

/// A source that the user has taken out since the pass goes at once, as its findings do.
fn drop_unread(projects: &mut Vec<Counted>, dirs: &Dirs, config: &Config) {
    let current: HashSet<PathBuf> = library::sources(dirs, config).into_iter().map(|it| it.path).collect();
    projects.retain_mut(|project| {
        let had_notes = !project.shares.is_empty();
        project.shares.retain(|share| current.contains(&share.read.path));
        !project.shares.is_empty() || !(had_notes || config.ignores_project(project.key()))
    });
}
