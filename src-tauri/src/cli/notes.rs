//! `helix-bg notes`.

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::api::{ListedNote, ListingOptions};
use helix_bg_engine::config::ModelSettings;
use helix_bg_engine::text::headline;

use super::progress::Bar;
use super::sources::SourceFlags;
use super::{Context, render};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: SourceFlags,
    /// Give each note's K most related notes
    #[arg(long, value_name = "K")]
    related: Option<usize>,
    /// Give each note's position on the map, in the JSON
    #[arg(long)]
    map: bool,
    /// Embed nothing: use only the vectors that earlier passes left
    #[arg(long)]
    cached: bool,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let api = context.api()?;
    let models =
        helix_bg_models::open(&context.dirs, &ModelSettings { generative: false, ..api.config()?.models });
    let (options, bar) =
        (ListingOptions { related: args.related, map: args.map, cached: args.cached }, Bar::start());
    let listing = api.notes(&args.sources.scope()?, &options, models, &|progress| bar.show(&progress))?;
    drop(bar);
    context.print(&listing, || {
        render::problems(&listing.problems);
        let by_id: HashMap<&str, &ListedNote> =
            listing.notes.iter().map(|n| (n.note.id.as_str(), n)).collect();
        let entry = |listed: &ListedNote| {
            let score = listed.score.map(|score| {
                format!(" · informative {:.2}, redundant {:.2}", score.informativeness, score.redundancy)
            });
            let heading = render::note_heading(&listed.note, &context.dirs) + &score.unwrap_or_default();
            let related = listed.related.iter().flatten().map(|id| &by_id[id.as_str()].note);
            let related: String =
                related.map(|note| format!("\n  ~ {}: {}", note.topic, headline(&note.text, 80))).collect();
            format!("{heading}\n{}{related}", render::indent(&listed.note.text, "  │ "))
        };
        listing.notes.iter().map(entry).collect::<Vec<_>>().join("\n\n")
    })
}
