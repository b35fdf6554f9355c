//! The command line. `docs/cli.md` is its manual.

mod about;
mod app;
mod briefing;
mod carry;
mod check;
mod connect;
mod conversations;
mod decide;
mod doctor;
mod export;
mod findings;
mod forget;
mod judge;
mod mcp;
mod models;
mod notes;
mod progress;
mod questions;
mod recall;
mod render;
mod repair;
mod scan;
mod sources;
mod status;
mod versions;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use helix_bg_engine::api::Api;
use helix_bg_engine::dirs::Dirs;

use crate::{logs, output, worker};

/// Finds what has rotted in a coding agent's notes, and mends it when you approve.
///
/// With no command, it starts the tray app.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Start the tray app without opening its window
    #[arg(long)]
    hidden: bool,
    /// Print results as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open the window on a throw-away sample knowledge base
    Demo(app::DemoArgs),
    /// Keep the schedule and send notifications, with no tray
    Daemon,
    /// Run one pass now, and print every pending finding
    Scan(scan::Args),
    /// List the stored findings, best first
    List(findings::ListArgs),
    /// Show a finding with its evidence and actions
    Show(findings::Id),
    /// Apply one of each finding's actions, and print the exact change
    Approve(decide::ApproveArgs),
    /// Dismiss findings; one comes back only with new evidence
    Dismiss(decide::Ids),
    /// Hide a finding for some days
    Snooze(decide::SnoozeArgs),
    /// Take back an approval, a dismissal or a snooze
    Undo(decide::UndoArgs),
    /// List every write, newest first
    History(decide::HistoryArgs),
    /// List the questions that wait for a judge, most promising first
    Questions(questions::ListArgs),
    /// Store a judge's answers from standard input, one JSON object a line
    Answer(questions::AnswerArgs),
    /// Delete the stored history of a project's notes
    Forget(forget::Args),
    /// Show or choose the judge, which answers those questions
    Judge(judge::Args),
    /// List the notes as they are read
    Notes(notes::Args),
    /// List what you typed to your agents, if you have switched that on
    Conversations,
    /// Search the notes by words and meaning
    Recall(recall::Args),
    /// Tell the story of a name across projects: what was decided, what replaced it and what is stale
    About(about::Args),
    /// Show each version of a note, or list the deleted notes
    Versions(versions::Args),
    /// Put back a note that was deleted or overwritten
    Restore(versions::RestoreArgs),
    /// Say what changed this week, what matters most, and how each project stands
    #[command(visible_alias = "projects")]
    Briefing(briefing::Args),
    /// Say what the app is doing or waiting for
    Status,
    /// Show or download the models
    Models(models::Args),
    /// Say what is wrong and how to mend it
    Doctor(doctor::Args),
    /// Recover the notes of a damaged helix log
    Repair(repair::Args),
    /// Check a repository's instruction files against its code
    Check(check::Args),
    /// Write the notes as an Obsidian vault
    Export(export::Args),
    /// Carry memory to another machine in one signed, encrypted file
    Bundle(carry::BundleArgs),
    /// Leave this machine's bundle in a shared folder, and import the others'
    Sync(carry::SyncArgs),
    /// Serve MCP on standard input and output
    Mcp(mcp::Args),
    /// Add helix-bg to an agent's settings, or take it out
    Connect(connect::Args),
    #[command(hide = true)]
    Worker,
}

/// What every command is given.
pub struct Context {
    pub dirs: Dirs,
    pub json: bool,
}

impl Context {
    pub fn api(&self) -> Result<Api> {
        Api::open(&self.dirs)
    }

    /// Prints a result as JSON or, made by `text`, for people.
    pub fn print(&self, json: &impl serde::Serialize, text: impl FnOnce() -> String) -> Result<ExitCode> {
        if self.json {
            output::print_json(json)?
        } else {
            output::print(text())
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        output::message(format!("helix-bg: {error:#}"));
        ExitCode::FAILURE
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    let context = &Context { dirs: Dirs::from_env()?, json: cli.json };
    logs::to_terminal_if_asked();
    let Some(command) = cli.command else { return app::tray(cli.hidden, context) };
    match command {
        Command::Demo(args) => app::demo(args, context),
        Command::Daemon => app::daemon(context),
        Command::Scan(args) => scan::run(args, context),
        Command::List(args) => findings::list(args, context),
        Command::Show(args) => findings::show(args, context),
        Command::Approve(args) => decide::approve(args, context),
        Command::Dismiss(args) => decide::dismiss(args, context),
        Command::Snooze(args) => decide::snooze(args, context),
        Command::Undo(args) => decide::undo(args, context),
        Command::History(args) => decide::history(args, context),
        Command::Questions(args) => questions::list(args, context),
        Command::Answer(args) => questions::answer(args, context),
        Command::Forget(args) => forget::run(args, context),
        Command::Judge(args) => judge::run(args, context),
        Command::Notes(args) => notes::run(args, context),
        Command::Recall(args) => recall::run(args, context),
        Command::About(args) => about::run(args, context),
        Command::Versions(args) => versions::list(args, context),
        Command::Restore(args) => versions::restore(args, context),
        Command::Conversations => conversations::run(context),
        Command::Briefing(args) => briefing::run(args, context),
        Command::Status => status::run(context),
        Command::Models(args) => models::run(args, context),
        Command::Doctor(args) => doctor::run(args, context),
        Command::Repair(args) => repair::run(args, context),
        Command::Check(args) => check::run(args, context),
        Command::Export(args) => export::run(args, context),
        Command::Bundle(args) => carry::bundle(args, context),
        Command::Sync(args) => carry::sync(args, context),
        Command::Mcp(args) => mcp::run(args, context),
        Command::Connect(args) => connect::run(args, context),
        Command::Worker => worker::serve(&context.dirs).map(|()| ExitCode::SUCCESS),
    }
}
