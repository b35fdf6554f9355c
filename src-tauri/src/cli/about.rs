//! `helix-bg about`.

use std::process::ExitCode;

use helix_bg_engine::api::Asked;

use super::Context;
use super::sources::SourceFlags;

#[derive(clap::Args)]
pub struct Args {
    /// A library, service, file, symbol or term, in any letter case
    #[arg(required = true)]
    name: Vec<String>,
    /// Only this project's notes, and those of no project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// How many notes to tell: those that open with the name, and then the newest
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Include every private project, and not only the one of this folder
    #[arg(long)]
    private: bool,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let asked = Asked {
        name: &args.name.join(" "),
        project: args.project.as_deref(),
        limit: args.limit,
        folder: (!args.private).then(|| std::env::current_dir().unwrap_or_default()),
        former: true,
    };
    let about = context.api()?.about(&args.sources.scope()?, &asked)?;
    context.print(&about, || about.to_string())
}
