//! `helix-bg export`.

use std::path::PathBuf;
use std::process::ExitCode;

use helix_bg_engine::export;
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
    let api = context.api()?;
    let library = api.library(&args.sources.scope()?)?;
    let read_only = api.config()?.sources.read_only;
    let read_only: Vec<PathBuf> = read_only.iter().map(|path| context.dirs.expand(path)).collect();
    let exported = export::vault(&library, &args.dir, &read_only)?;
    render::problems(&library.problems);
    for page in &exported.kept {
        output::message(format_args!("{}: you have edited it, so it was left as it is", page.display()));
    }
    context.print(&exported, || {
        let (notes, insights) = (count(exported.notes, "note"), count(exported.insights, "insight"));
        let (links, path) = (count(exported.links, "link"), exported.path.display());
        format!("Wrote {notes}, {insights} and {links} to {path}. Open that folder as a vault in Obsidian.")
    })
}
