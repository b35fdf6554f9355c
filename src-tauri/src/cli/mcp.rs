//! `helix-bg mcp`.

use std::process::ExitCode;

use super::Context;
use super::sources::SourceFlags;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    crate::agent::mcp::serve(&context.dirs, args.sources.scope()?)?;
    Ok(ExitCode::SUCCESS)
}
