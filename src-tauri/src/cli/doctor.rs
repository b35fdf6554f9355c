//! `helix-bg doctor`.

use std::process::{Command, ExitCode, Stdio};

use anyhow::Result;
use helix_bg_engine::api;
use helix_bg_engine::problem::{Problem, ProblemKind};
use helix_bg_engine::text::count;
use serde_json::json;

use super::Context;
use super::sources::SourceFlags;
use crate::agent;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let dirs = &context.dirs;
    let (config, library, mut problems) = api::diagnose(dirs, &args.sources.scope()?);
    problems.extend(helix_bg_models::diagnose(dirs, &config.models));
    problems.extend(agent::diagnose(dirs));
    let git = Command::new("git").arg("--version").stdout(Stdio::null()).stderr(Stdio::null()).status();
    if !git.is_ok_and(|status| status.success()) {
        problems.push(Problem::new(
            ProblemKind::Repository,
            "git",
            "it does not run, so no code is checked; install it",
        ));
    }
    let (notices, faults): (Vec<_>, Vec<_>) =
        problems.into_iter().partition(|p| p.kind == ProblemKind::Notice);
    context.print(&json!({ "problems": faults, "notices": notices, "sources": library.sources }), || {
        let mut lines = Vec::new();
        for source in &library.sources {
            let notes =
                library.notes.iter().chain(&library.insights).filter(|note| *note.source == *source).count();
            lines.push(format!("ok     {}: {}", dirs.abbreviate(&source.path), count(notes, "note")));
        }
        if library.sources.is_empty() {
            lines.push(format!(
                "note   no source was read; name yours in {}",
                dirs.abbreviate(&dirs.config())
            ));
        }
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
