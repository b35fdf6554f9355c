//! `helix-bg connect`.

use std::process::ExitCode;

use serde_json::json;

use super::{Context, output};
use crate::agent::connect::{self, Client, ConnectionState};

#[derive(clap::Args)]
pub struct Args {
    /// The agent to set up; with none, list them all
    client: Option<Client>,
    /// Take helix-bg out, and restore what was there
    #[arg(long, requires = "client")]
    remove: bool,
    /// Show the change and write nothing
    #[arg(long, requires = "client")]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let Some(client) = args.client else { return list(context) };
    let dirs = &context.dirs;
    let work = if args.dry_run { connect::preview } else { connect::apply };
    let changes = work(dirs, client, args.remove)?;
    let advice = if args.remove { &[] } else { client.advice() };
    if context.json {
        output::print_json(&json!({"client": client, "changes": changes, "advice": advice}))?;
        return Ok(ExitCode::SUCCESS);
    }
    for change in &changes {
        output::print(format!("{}\n{}", dirs.abbreviate(&change.path), change.diff.trim_end()));
        if let Some(backup) = &change.backup {
            output::print(format!("Backup: {}", dirs.abbreviate(backup)));
        }
        output::print("");
    }
    let label = client.label();
    output::print(match (changes.is_empty(), args.dry_run, args.remove) {
        (true, _, false) => format!("{label} is already connected."),
        (true, _, true) => format!("{label} is not connected."),
        (false, true, _) => "Nothing was written.".to_owned(),
        (false, false, false) => format!("{label} is connected. Restart it to load the change."),
        (false, false, true) => format!("{label} is disconnected."),
    });
    advice.iter().for_each(output::print);
    Ok(ExitCode::SUCCESS)
}

fn list(context: &Context) -> anyhow::Result<ExitCode> {
    let connections = connect::list(&context.dirs);
    if context.json {
        output::print_json(&json!({"clients": connections}))?;
        return Ok(ExitCode::SUCCESS);
    }
    for connection in connections {
        let state = match connection.state {
            ConnectionState::Connected => "connected",
            ConnectionState::Broken => "broken",
            ConnectionState::Disconnected if connection.installed => "not connected",
            ConnectionState::Disconnected => "not found",
        };
        output::print(format!("{:<16}{state}", connection.client.name()));
        for problem in connection.problems {
            output::print(format!("  {problem}"));
        }
    }
    Ok(ExitCode::SUCCESS)
}
