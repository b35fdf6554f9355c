//! `helix-bg repair`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use helix_bg_engine::source::SourceKind;
use helix_bg_engine::source::helix::Repair;
use helix_bg_engine::text::count;
use serde_json::json;

use super::Context;

#[derive(clap::Args)]
pub struct Args {
    /// Repair this helix folder instead of the configured ones (repeatable)
    #[arg(long, value_name = "DIR")]
    kb: Vec<PathBuf>,
    /// Say what would be recovered, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let (api, mut folders) = (context.api()?, args.kb);
    if folders.is_empty() {
        folders.extend(
            api.sources()?.into_iter().filter(|source| source.kind == SourceKind::Helix).map(|s| s.path),
        );
    }
    ensure!(!folders.is_empty(), "no helix folder was found. Name one with --kb DIR.");
    let repairs =
        folders.iter().map(|folder| api.repair(folder, !args.dry_run)).collect::<Result<Vec<_>>>()?;
    context.print(&json!({ "repairs": repairs }), || {
        repairs.iter().map(describe).collect::<Vec<_>>().join("\n\n")
    })
}

fn describe(repair: &Repair) -> String {
    let (log, notes) = (repair.log.display(), count(repair.notes, "note"));
    if !repair.damaged {
        return format!("{log} is whole, with {notes}.");
    }
    let mut lines = vec![format!("{log} is damaged.")];
    lines.extend(repair.torn.iter().map(|torn| format!("  Drop a torn record of {torn}")));
    lines.extend(repair.recovered.iter().map(|note| format!("  Recover {note}")));
    lines.push(match &repair.backup {
        Some(backup) => {
            format!("Repaired: it holds {notes}. The damaged log is kept as {}.", backup.display())
        }
        None => format!("Dry run: nothing was written. The repaired log would hold {notes}."),
    });
    lines.join("\n")
}
