//! `helix-bg approve`, `dismiss`, `snooze`, `undo` and `history`.

use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::api::{Api, Choice, Preview, Write};
use helix_bg_engine::source::write::Changed;
use serde_json::json;

use super::findings::Id;
use super::{Context, render};

#[derive(clap::Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    finding: Id,
    /// Which action, from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    action: usize,
    /// Your own text, name or topic instead of the one offered
    #[arg(long, value_name = "VALUE")]
    edit: Option<String>,
    /// Leave this note out (repeatable)
    #[arg(long, value_name = "NOTE")]
    skip: Vec<String>,
    /// Print the change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct SnoozeArgs {
    #[command(flatten)]
    finding: Id,
    /// For how long, instead of the configured time
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=3650))]
    days: Option<u16>,
}

#[derive(clap::Args)]
pub struct UndoArgs {
    #[command(flatten)]
    finding: Id,
    /// Print the change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct HistoryArgs {
    /// Print each write's exact change
    #[arg(long)]
    diff: bool,
}

pub fn approve(args: ApproveArgs, context: &Context) -> Result<ExitCode> {
    let (api, id) = (context.api()?, &args.finding.id);
    let choice = Choice { action: args.action, value: args.edit, skip: args.skip };
    let preview = if args.dry_run { api.preview(id, &choice) } else { api.approve(id, &choice) };
    let preview = preview.map_err(|error| match error.is::<Changed>() {
        true => anyhow::anyhow!("{error:#}. `helix-bg scan` checks it again."),
        false => error,
    })?;
    report(&api, id, &preview, args.dry_run, format!("Written. `helix-bg undo {id}` takes it back."), context)
}

pub fn undo(args: UndoArgs, context: &Context) -> Result<ExitCode> {
    let (api, id) = (context.api()?, &args.finding.id);
    let preview = if args.dry_run { api.preview_undo(id) } else { api.undo(id) }?;
    report(&api, id, &preview, args.dry_run, format!("Undone: {id} is pending again."), context)
}

pub fn dismiss(Id { id }: Id, context: &Context) -> Result<ExitCode> {
    let api = context.api()?;
    api.dismiss(&id)?;
    report(
        &api,
        &id,
        &Preview::default(),
        false,
        format!("Dismissed. `helix-bg undo {id}` brings it back."),
        context,
    )
}

pub fn snooze(args: SnoozeArgs, context: &Context) -> Result<ExitCode> {
    let (api, id) = (context.api()?, &args.finding.id);
    api.snooze(id, args.days)?;
    let until = render::date(api.finding(id)?.snoozed_until);
    report(&api, id, &Preview::default(), false, format!("Snoozed until {until}."), context)
}

pub fn history(args: HistoryArgs, context: &Context) -> Result<ExitCode> {
    let writes = context.api()?.history()?;
    let entry = |write: &Write| {
        let lost = if write.lost { " (lost in a compaction)" } else { "" };
        let line = format!(
            "{}  {}  {}{lost}: {}",
            render::time(write.when),
            write.finding,
            write.label,
            write.title
        );
        if args.diff { format!("{line}\n{}", render::preview(&write.preview, &context.dirs)) } else { line }
    };
    context.print(&json!({ "history": writes }), || match writes.is_empty() {
        true => "Nothing has been written yet.".to_owned(),
        false => writes.iter().map(entry).collect::<Vec<_>>().join("\n"),
    })
}

fn report(
    api: &Api,
    id: &str,
    preview: &Preview,
    dry_run: bool,
    done: String,
    context: &Context,
) -> Result<ExitCode> {
    let finding = api.finding(id)?;
    let json = json!({
        "id": finding.id,
        "status": finding.status,
        "written": !dry_run && !preview.changes.is_empty(),
        "changes": preview.changes,
        "warnings": preview.warnings,
    });
    let outcome = if dry_run { "Dry run: nothing was written." } else { &done };
    context.print(&json, || render::preview(preview, &context.dirs) + outcome)
}
