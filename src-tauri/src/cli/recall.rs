//! `helix-bg recall`.

use std::process::ExitCode;

use helix_bg_engine::api::parse_moment;
use helix_bg_engine::recall::{DEFAULT_TOKENS, Query};
use jiff::Timestamp;
use serde_json::json;

use super::progress::Bar;
use super::sources::SourceFlags;
use super::{Context, output};
use crate::agent::update_search;

#[derive(clap::Args)]
pub struct Args {
    /// A question, or a few words
    #[arg(required = true)]
    query: Vec<String>,
    /// About how many tokens the answer may take
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOKENS)]
    tokens: usize,
    /// Search only this project's notes, and those of no project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// List the ids of up to 200 notes that may match, best first, embedding no note
    #[arg(long, conflicts_with_all = ["tokens", "project"])]
    ids: bool,
    /// Search the notes as they stood at the end of a date, or at an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    as_of: Option<Timestamp>,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let api = context.api()?;
    let mut search = api.search(args.sources.scope()?, if args.ids { 0 } else { usize::MAX });
    search.as_of = args.as_of;
    let bar = Bar::start();
    update_search(&api, &mut search, &|step| bar.show(&step))?;
    drop(bar);
    search.problems.iter().for_each(output::message);
    let text = args.query.join(" ");
    if args.ids {
        let ids = search.list(&text);
        if context.json {
            output::print_json(&json!({"ids": ids}))?;
        } else {
            ids.iter().for_each(output::print);
        }
        return Ok(ExitCode::SUCCESS);
    }
    let query = Query { text: &text, project: args.project.as_deref(), tokens: args.tokens };
    let answer = search.recall(&query);
    context.print(&answer, || answer.to_string())
}
