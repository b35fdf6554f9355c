//! `helix-bg bundle` and `sync`.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use helix_bg_engine::api::{Api, Arrived, Contents, Finding, Status};
use helix_bg_engine::finding::Kind;
use helix_bg_engine::text::count;
use serde_json::{Value, json};

use super::{Context, output, render};
use crate::passphrase;

#[derive(clap::Args)]
pub struct BundleArgs {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write the memory that git does not carry, with your dismissals and the judge's answers
    Export { file: PathBuf },
    /// Check a bundle, and say who signed it
    Verify { file: PathBuf },
    /// Show what its findings would change, and store nothing
    Diff { file: PathBuf },
    /// Raise its changes as findings, and write no note
    Import { file: PathBuf },
    /// Say that a signer is your own machine; with no id, list them
    Trust {
        /// As that machine's own `bundle trust` shows it
        id: Option<String>,
        /// Take that back
        #[arg(long, requires = "id")]
        remove: bool,
    },
}

#[derive(clap::Args)]
pub struct SyncArgs {
    /// A folder that your machines share, instead of the one in the settings
    dir: Option<PathBuf>,
    /// Have the app sync with it when idle, and keep the passphrase in the system's key store
    #[arg(long)]
    keep: bool,
}

pub fn bundle(args: BundleArgs, context: &Context) -> Result<ExitCode> {
    let (api, ask) = (context.api()?, &passphrase::ask);
    match args.command {
        Command::Export { file } => {
            let (contents, problems) = api.export_bundle(&file, ask)?;
            render::problems(&problems);
            context.print(&contents, || format!("Wrote {}.\n{}", file.display(), describe(&contents)))
        }
        Command::Verify { file } => {
            let contents = api.verify_bundle(&file, ask)?;
            context.print(&contents, || format!("The bundle is whole.\n{}", describe(&contents)))
        }
        Command::Diff { file } => {
            let (contents, foreseen, arrived) = api.diff_bundle(&file, ask)?;
            render::problems(&arrived.problems);
            context.print(
                &joined([json!({"bundle": contents, "findings": foreseen}), json!(arrived)]),
                || {
                    let shown = foreseen
                        .iter()
                        .map(|it| format!("{}\n{}", it.title, render::preview(&it.preview, &context.dirs)));
                    let outcome = format!(
                        "An import would raise {}. Nothing was stored.",
                        count(foreseen.len(), "finding")
                    );
                    let end = [besides(&arrived, "would be"), vec![outcome]].concat().join("\n");
                    format!("{}\n\n{}{end}", describe(&contents), shown.collect::<String>())
                },
            )
        }
        Command::Import { file } => {
            let (contents, arrived) = api.import_bundle(&file, ask)?;
            report(
                &api,
                joined([json!({"bundle": contents}), json!(arrived)]),
                describe(&contents),
                &arrived,
                context,
            )
        }
        Command::Trust { id, remove } => {
            id.map(|id| api.trust(&id, !remove)).transpose()?;
            let status = api.sync_status()?;
            context.print(&status, || {
                let others = status.others.iter().map(|it| format!("\n{}  {}", it.id, it.title()));
                format!(
                    "{}  {} (this machine){}",
                    status.machine.id,
                    status.machine.name,
                    others.collect::<String>()
                )
            })
        }
    }
}

pub fn sync(args: SyncArgs, context: &Context) -> Result<ExitCode> {
    let api = context.api()?;
    let chosen = api.config()?.sync.folder.map(|folder| context.dirs.expand(&folder));
    let folder =
        args.dir.or(chosen).context("name a folder that your machines share: `helix-bg sync DIR`")?;
    let given = OnceCell::new();
    let ask = |is_new| passphrase::ask(is_new).inspect(|text| drop(given.set(text.clone())));
    let synced = api.sync(&folder, &ask)?;
    if args.keep {
        let mut config = api.config()?;
        config.sync.folder = Some(context.dirs.abbreviate(&std::path::absolute(&folder)?).into());
        api.save_config(&config)?;
        output::message("From now on the app syncs with this folder when idle.");
        let kept =
            given.into_inner().map_or_else(|| passphrase::ask(true), Ok).and_then(|it| passphrase::keep(&it));
        kept.unwrap_or_else(|error| output::message(format!("Problem: {error:#}.")));
    }
    let sent = if synced.sent { "wrote its bundle" } else { "had nothing new to send" };
    let read = if synced.read == 0 { "no new bundle".to_owned() } else { count(synced.read, "new bundle") };
    let lead =
        format!("This machine ({}, {}) {sent}, and read {read}.", synced.machine.name, synced.machine.id);
    report(&api, json!(synced), lead, &synced.arrived, context)
}

fn describe(Contents { signer, notes, projects, dismissals, answers }: &Contents) -> String {
    let made = signer.made.map(render::time).unwrap_or_default();
    let projects =
        if projects.is_empty() { String::new() } else { format!("\nProjects: {}.", projects.join(", ")) };
    let [notes, dismissals, answers] =
        [count(*notes, "note"), count(*dismissals, "dismissal"), count(*answers, "answer")];
    format!(
        "Signed by {}, id {}, on {made}. It holds {notes}, {dismissals} and {answers}.{projects}",
        signer.title(),
        signer.id
    )
}

fn besides(arrived: &Arrived, were: &str) -> Vec<String> {
    let decisions = (arrived.decisions > 0).then(|| {
        format!("Findings that {were} dismissed or brought back, as they are there: {}.", arrived.decisions)
    });
    let answers =
        (arrived.answers > 0).then(|| format!("Answers of a judge that {were} kept: {}.", arrived.answers));
    decisions.into_iter().chain(answers).chain(arrived.waiting.iter().cloned()).collect()
}

/// Prints every pending finding from another machine, whichever bundle brought it.
fn report(api: &Api, json: Value, lead: String, arrived: &Arrived, context: &Context) -> Result<ExitCode> {
    let mut findings: Vec<Finding> = api.findings(Some(Status::Pending))?;
    findings.retain(|finding| finding.kind == Kind::Incoming);
    render::problems(&arrived.problems);
    context.print(&joined([json, json!({"findings": findings})]), || {
        let mut lines =
            [vec![lead], besides(arrived, "were"), findings.iter().map(render::row).collect()].concat();
        lines.push(match findings.first() {
            Some(first) => format!(
                "No note was changed. `helix-bg show {}` gives the first of these findings.",
                first.id
            ),
            None => "There is nothing to review.".to_owned(),
        });
        let plain: Vec<&str> = findings.iter().filter(|it| it.bulk).map(|it| it.id.as_str()).collect();
        lines.extend(
            (plain.len() > 1)
                .then(|| format!("`helix-bg approve {}` takes the plain additions.", plain.join(" "))),
        );
        lines.join("\n")
    })
}

fn joined(objects: [Value; 2]) -> Value {
    let fields = |object| if let Value::Object(fields) = object { fields } else { Default::default() };
    Value::Object(objects.into_iter().flat_map(fields).collect())
}
