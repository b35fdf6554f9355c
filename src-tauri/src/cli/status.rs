//! `helix-bg status`.

use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::api::{Load, Overview};
use helix_bg_engine::text::count;
use serde::Serialize;

use super::{Context, render};
use crate::supervisor::{self, Activity};

/// `--json` has them all.
const MOST_LOADS: usize = 10;

#[derive(Serialize)]
struct Status {
    /// `None` when neither the app nor the daemon is running.
    activity: Option<Activity>,
    #[serde(flatten)]
    overview: Overview,
    loads: Vec<Load>,
}

pub fn run(context: &Context) -> Result<ExitCode> {
    let api = context.api()?;
    let status = Status {
        activity: supervisor::activity_elsewhere(&context.dirs),
        overview: api.overview()?,
        loads: api.loads()?,
    };
    context.print(&status, || {
        let Status { activity, overview, loads } = &status;
        let stopped =
            "Not running. `helix-bg` starts the tray app, and `helix-bg daemon` the schedule alone.";
        let mut lines = vec![
            activity.as_ref().map_or(stopped.to_owned(), |activity| activity.text.clone()),
            String::new(),
        ];
        let mut section = |label: &str, rows: Vec<String>, empty: &str| {
            let rows = if rows.is_empty() { vec![empty.to_owned()] } else { rows };
            lines.extend(
                rows.iter()
                    .enumerate()
                    .map(|(i, row)| format!("{:<11}{row}", if i == 0 { label } else { "" })),
            );
        };
        let sources = overview.sources.iter().map(|source| {
            context.dirs.abbreviate(&source.path) + if source.read_only { " (read-only)" } else { "" }
        });
        section("Sources", sources.collect(), "none found");
        let is_cut = |load: &Load| load.files.iter().any(|file| file.lost_lines > 0);
        let shown = loads.iter().enumerate().filter(|(i, load)| *i < MOST_LOADS || is_cut(load));
        section("Loaded", shown.map(|(_, load)| describe(load)).collect(), "nothing");
        let last = overview.last_pass.iter();
        let passes = last
            .clone()
            .map(|pass| format!("{}, {}", render::time(pass.finished), count(pass.stats.notes, "note")));
        section("Last pass", passes.collect(), "none yet");
        section("Inbox", Vec::new(), &count(overview.pending, "finding"));
        let shares = overview.acceptance.iter().map(|row| {
            let decided = row.approved + row.dismissed;
            format!(
                "{}: {} of {decided} ({}%)",
                row.kind.name(),
                row.approved,
                100 * row.approved / decided.max(1)
            )
        });
        section("Accepted", shares.collect(), "no decisions yet");
        section("Problems", last.flat_map(|pass| &pass.problems).map(ToString::to_string).collect(), "none");
        section("Settings", Vec::new(), &context.dirs.abbreviate(&context.dirs.config()));
        lines.join("\n")
    })
}

fn describe(load: &Load) -> String {
    let files = load.files.iter().map(|file| {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        if file.lost_lines == 0 {
            name.into()
        } else {
            format!("{name} less its last {}", count(file.lost_lines, "line"))
        }
    });
    let files: Vec<String> = files.collect();
    format!(
        "{} in {}: about {} ({})",
        load.agent,
        load.project,
        count(load.tokens, "token"),
        files.join(", ")
    )
}
