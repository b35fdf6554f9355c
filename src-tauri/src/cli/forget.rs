//! `helix-bg forget`.

use std::process::ExitCode;

use helix_bg_engine::text::count;
use serde_json::json;

use super::Context;

#[derive(clap::Args)]
pub struct Args {
    /// The project, or "" for the notes that have none
    project: String,
}

pub fn run(Args { project }: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let versions = context.api()?.forget(&project)?;
    anyhow::ensure!(versions > 0, "no history is kept of a project named “{project}”");
    context.print(&json!({ "project": project, "versions": versions }), || {
        format!(
            "Forgot {} of {project}. The notes themselves are untouched.",
            count(versions, "stored version")
        )
    })
}
