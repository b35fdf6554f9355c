//! `helix-bg notes`.

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::api::{ListedNote, Listing, ListingOptions, parse_moment};
use helix_bg_engine::config::ModelSettings;
use helix_bg_engine::text::headline;
use jiff::Timestamp;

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
    /// Of those, leave out any that has next to nothing in common with the note
    #[arg(long, requires = "related")]
    close: bool,
    /// Give each note's position on the map, in the JSON
    #[arg(long)]
    map: bool,
    /// Embed nothing: use only the vectors that earlier passes left
    #[arg(long)]
    cached: bool,
    /// Compare no notes, as the window's list needs no scores
    #[arg(long, hide = true, conflicts_with_all = ["related", "map"])]
    unscored: bool,
    /// List the notes as they stood at the end of a date, or at an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    as_of: Option<Timestamp>,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let api = context.api()?;
    let models =
        helix_bg_models::open(&context.dirs, &ModelSettings { generative: false, ..api.config()?.models });
    let (options, bar) =
        (ListingOptions { related: args.related, map: args.map, cached: args.cached }, Bar::start());
    let scope = args.sources.scope()?;
    let library = args.as_of.map_or_else(|| api.library(&scope), |when| api.library_as_of(&scope, when))?;
    let listing = match args.unscored {
        true => Listing::from(library),
        false => api.listing(library, &options, args.close, models, &|progress| bar.show(&progress)),
    };
    drop(bar);
    context.print(&listing, || {
        render::problems(&listing.problems);
        if listing.notes.is_empty() && args.as_of.is_some() {
            return "No note is known from that time.".to_owned();
        }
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
