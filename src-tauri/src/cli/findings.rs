//! `helix-bg list` and `show`.

use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::api::{Finding, Pass, Status};
use helix_bg_engine::finding::Kind;
use helix_bg_engine::text::count;
use serde_json::json;

use super::{Context, output, render};
use crate::agent::mcp::is_in_project;

#[derive(clap::Args)]
pub struct ListArgs {
    #[arg(long, value_enum, default_value = "pending")]
    status: Wanted,
    /// Only this project's findings (repeatable)
    #[arg(long, value_name = "NAME")]
    project: Vec<String>,
    /// Only this kind of finding (repeatable)
    #[arg(long, value_name = "KIND")]
    kind: Vec<Kind>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Wanted {
    Pending,
    Snoozed,
    Approved,
    Dismissed,
    All,
}

#[derive(clap::Args)]
pub struct Id {
    /// The finding, as `list` shows it
    pub id: String,
}

pub fn list(args: ListArgs, context: &Context) -> Result<ExitCode> {
    let status = match args.status {
        Wanted::Pending => Some(Status::Pending),
        Wanted::Snoozed => Some(Status::Snoozed),
        Wanted::Approved => Some(Status::Approved),
        Wanted::Dismissed => Some(Status::Dismissed),
        Wanted::All => None,
    };
    let api = context.api()?;
    let mut findings = api.findings(status)?;
    findings.retain(|finding| args.kind.is_empty() || args.kind.contains(&finding.kind));
    findings.retain(|f| args.project.is_empty() || args.project.iter().any(|name| is_in_project(f, name)));
    print(&findings, api.last_pass()?, context)
}

pub fn show(args: Id, context: &Context) -> Result<ExitCode> {
    let finding = context.api()?.finding(&args.id)?;
    context.print(&finding, || render::finding(&finding, &context.dirs))
}

pub fn print(findings: &[Finding], pass: Option<Pass>, context: &Context) -> Result<ExitCode> {
    let (stats, problems) = pass.clone().map(|pass| (pass.stats, pass.problems)).unwrap_or_default();
    if context.json {
        return context
            .print(&json!({ "findings": findings, "problems": problems, "stats": stats }), String::new);
    }
    findings.iter().for_each(|finding| output::print(render::row(finding)));
    render::problems(&problems);
    output::message(match (findings.first(), pass) {
        (None, None) => "No findings yet. `helix-bg scan` looks for some.".to_owned(),
        (None, Some(_)) => format!("No findings in {}.", count(stats.notes, "note")),
        (Some(first), _) => format!(
            "{} in {}. `helix-bg show {}` gives the evidence and the actions.",
            count(findings.len(), "finding"),
            count(stats.notes, "note"),
            first.id
        ),
    });
    Ok(ExitCode::SUCCESS)
}
