//! `helix-bg export`.

use std::path::PathBuf;
use std::process::ExitCode;

use helix_bg_engine::text::count;

use super::sources::SourceFlags;
use super::{Context, output, render};

#[derive(clap::Args)]
pub struct Args {
    /// The vault's folder. Files that are not from an earlier export are never overwritten
    dir: PathBuf,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let (exported, problems) = context.api()?.export(&args.sources.scope()?, &args.dir)?;
    render::problems(&problems);
    for page in &exported.kept {
        output::message(format_args!("{}: you have edited it, so it was left as it is", page.display()));
    }
    context.print(&exported, || {
        let (notes, insights) = (count(exported.notes, "note"), count(exported.insights, "insight"));
        let (links, path) = (count(exported.links, "link"), exported.path.display());
        format!("Wrote {notes}, {insights} and {links} to {path}. Open that folder as a vault in Obsidian.")
    })
}
