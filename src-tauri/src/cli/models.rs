//! `helix-bg models`.

use std::process::ExitCode;

use super::Context;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<ExitCode> {
    Ok(ExitCode::SUCCESS)
}

/// Downloads what a pass needs and is missing, with progress on standard error.
pub fn fetch_required(_context: &Context) -> anyhow::Result<()> {
    Ok(())
}
