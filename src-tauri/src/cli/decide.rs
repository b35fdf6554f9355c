//! `helix-bg approve`, `dismiss`, `snooze`, `undo` and `history`.

use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::api::{Api, Choice, Preview, Status, Write};
use helix_bg_engine::source::write::Changed;
use serde_json::{Value, json};

use super::findings::Id;
use super::{Context, output, render};

const WRONG_CALL: u8 = 2;

#[derive(clap::Args)]
pub struct Ids {
    /// The findings, as `list` shows them
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

#[derive(clap::Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    findings: Ids,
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
    if args.findings.ids.len() > 1 && (args.edit.is_some() || !args.skip.is_empty()) {
        output::message("helix-bg: --edit and --skip are about one finding, so give one id");
        return Ok(ExitCode::from(WRONG_CALL));
    }
    let api = context.api()?;
    let choice = Choice { action: args.action, value: args.edit, skip: args.skip };
    decide_each(&args.findings.ids, context, |id| {
        let preview = if args.dry_run { api.preview(id, &choice) } else { api.approve(id, &choice) };
        let preview = preview.map_err(|error| match error.is::<Changed>() {
            true => anyhow::anyhow!("{error:#}. `helix-bg scan` checks it again."),
            false => error,
        })?;
        let done = format!("Written. `helix-bg undo {id}` takes it back.");
        Outcome::new(&api, id, &preview, args.dry_run, &done)
    })
}

pub fn undo(args: UndoArgs, context: &Context) -> Result<ExitCode> {
    let (api, id) = (context.api()?, &args.finding.id);
    let preview = if args.dry_run { api.preview_undo(id) } else { api.undo(id) }?;
    let is_pending = api.finding(id)?.status == Status::Pending;
    let done = if is_pending { format!("Undone: {id} is pending again.") } else { "Undone.".to_owned() };
    Outcome::new(&api, id, &preview, args.dry_run, &done)?.print(context)
}

pub fn dismiss(Ids { ids }: Ids, context: &Context) -> Result<ExitCode> {
    let api = context.api()?;
    decide_each(&ids, context, |id| {
        api.dismiss(id)?;
        let done = format!("Dismissed. `helix-bg undo {id}` brings it back.");
        Outcome::new(&api, id, &Preview::default(), false, &done)
    })
}

pub fn snooze(args: SnoozeArgs, context: &Context) -> Result<ExitCode> {
    let (api, id) = (context.api()?, &args.finding.id);
    api.snooze(id, args.days)?;
    let until = render::date(api.finding(id)?.snoozed_until);
    Outcome::new(&api, id, &Preview::default(), false, &format!("Snoozed until {until}."))?.print(context)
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

/// Each finding is a decision of its own, so one that is refused does not hold up the rest.
fn decide_each(
    ids: &[String],
    context: &Context,
    decide: impl Fn(&str) -> Result<Outcome>,
) -> Result<ExitCode> {
    if let [only] = ids {
        return decide(only)?.print(context);
    }
    let (mut decided, mut refused, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for id in ids.iter().filter(|&id| seen.insert(id)) {
        match decide(id) {
            Ok(outcome) if context.json => decided.push(outcome.json),
            Ok(outcome) => output::print(outcome.text),
            Err(error) => {
                output::message(format!("helix-bg: {id}: {error:#}"));
                refused.push(json!({"id": id, "message": format!("{error:#}")}));
            }
        }
    }
    if context.json {
        output::print_json(&json!({"decided": decided, "refused": refused}))?;
    }
    Ok(if refused.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What one decision did, for scripts and for people.
struct Outcome {
    json: Value,
    text: String,
}

impl Outcome {
    fn new(api: &Api, id: &str, preview: &Preview, dry_run: bool, done: &str) -> Result<Self> {
        let finding = api.finding(id)?;
        let json = json!({
            "id": finding.id,
            "status": finding.status,
            "written": !dry_run && !preview.changes.is_empty(),
            "changes": preview.changes,
            "warnings": preview.warnings,
        });
        let done = if dry_run { "Dry run: nothing was written." } else { done };
        Ok(Self { json, text: render::preview(preview, &api.dirs) + done })
    }

    fn print(self, context: &Context) -> Result<ExitCode> {
        context.print(&self.json, || self.text)
    }
}
