//! `helix-bg versions` and `restore`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use helix_bg_engine::api::{DeletedNote, NoteVersion, Restore, VersionChange};
use helix_bg_engine::text::headline;
use serde_json::json;

use super::sources::SourceFlags;
use super::{Context, render};

#[derive(clap::Args)]
pub struct Args {
    /// The note's id, as `notes` and `about` show it
    #[arg(required_unless_present = "deleted")]
    note: Option<String>,
    /// List the notes that have been deleted, latest first
    #[arg(long, conflicts_with = "note")]
    deleted: bool,
    #[command(flatten)]
    sources: SourceFlags,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// The note's id
    note: String,
    /// Which version, as `versions` numbers them, instead of the last that says something else
    #[arg(long, value_name = "N")]
    version: Option<usize>,
    /// Refuse unless this is still the number of the note's latest version
    #[arg(long, value_name = "N")]
    latest: Option<usize>,
    /// Write it even where the history has only a mask for a secret
    #[arg(long)]
    allow_masks: bool,
    /// Print the change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn list(args: Args, context: &Context) -> Result<ExitCode> {
    let Some(note) = args.note else { return deleted(&args.sources, context) };
    let all = context.api()?.versions(&note)?;
    ensure!(!all.versions.is_empty(), "no version of a note {note} is kept; `helix-bg notes` shows the ids");
    let entry = |version: &NoteVersion| {
        let topic = version.note.as_ref().map_or("", |note| &note.topic);
        let change = match version.change {
            VersionChange::Written => format!("Written in {topic}"),
            VersionChange::Edited => "Edited".to_owned(),
            VersionChange::Moved => format!("Moved to {topic}"),
            VersionChange::Deleted => "Deleted".to_owned(),
            VersionChange::Returned => "Back again".to_owned(),
        };
        let heading = format!("{}. {}  {change}", version.number, render::time(version.when));
        format!("{heading}\n{}", render::indent(&version.diff, "  ")).trim_end().to_owned()
    };
    context.print(&all, || all.versions.iter().map(entry).collect::<Vec<_>>().join("\n\n"))
}

pub fn restore(args: RestoreArgs, context: &Context) -> Result<ExitCode> {
    let RestoreArgs { note, version, latest, allow_masks, dry_run } = args;
    let restored = context.api()?.restore(&Restore { note, version, latest, allow_masks }, !dry_run)?;
    context.print(&restored, || {
        let done = restored.id.as_ref().map(|id| format!("Written. `helix-bg undo {id}` takes it back."));
        render::preview(&restored.preview, &context.dirs)
            + done.as_deref().unwrap_or("Dry run: nothing was written.")
    })
}

fn deleted(sources: &SourceFlags, context: &Context) -> Result<ExitCode> {
    let notes = context.api()?.deleted_notes(&sources.scope()?)?;
    let row = |DeletedNote { note, deleted }: &DeletedNote| {
        format!("{}  {}  {}: {}", note.id, render::time(*deleted), note.topic, headline(&note.text, 80))
    };
    context.print(&json!({ "notes": notes }), || match notes.is_empty() {
        true => "No note has been deleted since helix-bg first read them.".to_owned(),
        false => notes.iter().map(row).collect::<Vec<_>>().join("\n"),
    })
}
