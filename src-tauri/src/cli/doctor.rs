//! `helix-bg doctor`.

use std::collections::{BTreeMap, HashMap};
use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::api::{self, Api, Skipped};
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::problem::{Problem, ProblemKind};
use helix_bg_engine::source::Source;
use helix_bg_engine::text::count;
use serde_json::json;

use super::Context;
use super::sources::SourceFlags;
use crate::{agent, installed};

/// `doctor --json` lists them all.
const MOST_NAMED: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let dirs = &context.dirs;
    let scope = args.sources.scope()?;
    let (config, library, mut problems) = api::diagnose(dirs, &scope);
    problems.extend(helix_bg_models::diagnose(dirs, &config.models));
    let (judge, fault) = crate::judge::diagnose(dirs, &config.judge);
    problems.extend(fault);
    problems.extend(agent::diagnose(dirs));
    problems.extend(api::git_problem());
    if !installed::can_notify() {
        let message = "macOS shows them only from an app: start helix-bg.app, or use scripts/run";
        problems.push(Problem::new(ProblemKind::Notice, "notifications", message));
    }
    let (notices, faults): (Vec<_>, Vec<_>) =
        problems.into_iter().partition(|p| p.kind == ProblemKind::Notice);
    let skipped = if scope.sources.is_empty() { api::skipped(dirs, &config) } else { Vec::new() };
    let report = json!({ "problems": faults, "notices": notices, "sources": library.sources, "skipped": skipped, "judge": judge });
    context.print(&report, || {
        let mut notes: HashMap<&Source, usize> = HashMap::new();
        library
            .notes
            .iter()
            .chain(&library.insights)
            .for_each(|note| *notes.entry(&note.source).or_default() += 1);
        let read = |source: &Source| {
            format!(
                "ok     {}: {}",
                dirs.abbreviate(&source.path),
                count(notes.get(source).map_or(0, |n| *n), "note")
            )
        };
        let mut lines: Vec<String> =
            library.sources.iter().map(read).chain(skipped_lines(&skipped, dirs)).collect();
        if library.sources.is_empty() {
            lines.push(format!(
                "note   no source was read; name yours in {}",
                dirs.abbreviate(&dirs.config())
            ));
        }
        lines.push(format!("judge  {}", judge.summary));
        lines.extend(notices.iter().map(|notice| format!("note   {notice}")));
        lines.extend(faults.iter().map(|fault| format!("FAULT  {fault}")));
        lines.push(if faults.is_empty() {
            "Nothing is wrong.".to_owned()
        } else {
            count(faults.len(), "fault") + "."
        });
        lines.join("\n")
    })?;
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What a pass reads and what it passes over, for someone who has not seen one yet.
pub fn introduction(api: &Api) -> Result<Vec<String>> {
    let (dirs, sources) = (&api.dirs, api.sources()?);
    let read = sources.iter().map(|source| format!("read   {}", dirs.abbreviate(&source.path)));
    let config = api.config()?;
    let off = "skip   conversations: off until you agree; `helix-bg conversations` says how";
    let skipped = skipped_lines(&api::skipped(dirs, &config), dirs);
    let off = (!config.conversations.enabled && !sources.is_empty()).then(|| off.to_owned());
    Ok(read.chain(skipped).chain(off).collect())
}

fn skipped_lines(skipped: &[Skipped], dirs: &Dirs) -> Vec<String> {
    let mut by_reason: BTreeMap<_, Vec<String>> = BTreeMap::new();
    skipped.iter().for_each(|it| by_reason.entry(it.reason).or_default().push(dirs.abbreviate(&it.path)));
    let lines = by_reason.into_iter().map(|(reason, mut paths)| {
        let more = paths.split_off(paths.len().min(MOST_NAMED)).len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        format!("skip   {}{more}: {}", paths.join(", "), reason.explanation())
    });
    lines.collect()
}
