//! `helix-bg scan`.

use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::api::{Pass, Scope};
use helix_bg_engine::finding::Kind;

use super::progress::Bar;
use super::sources::SourceFlags;
use super::{Context, doctor, findings, output};
use crate::worker::{self, Crashed, Job};

/// An input that crashes a model is skipped the third time.
const ATTEMPTS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: SourceFlags,
    /// Run only this detector (repeatable)
    #[arg(long)]
    kind: Vec<Kind>,
    /// Skip the generative model and the judge
    #[arg(long)]
    no_llm: bool,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let scope = Scope { kinds: args.kind, ..args.sources.scope()? };
    let api = context.api()?;
    let is_first = !context.json && scope.sources.is_empty() && api.last_pass()?.is_none();
    let pass = with_retries(&Job { scope, generative: !args.no_llm, ..Job::default() }, context)?;
    if is_first {
        doctor::introduction(&api)?.iter().for_each(output::message);
    }
    print(pass, context)
}

pub fn pass(job: Job, context: &Context) -> Result<ExitCode> {
    print(with_retries(&job, context)?, context)
}

fn print(pass: Pass, context: &Context) -> Result<ExitCode> {
    findings::print(
        &context.api()?.findings(Some(helix_bg_engine::api::Status::Pending))?,
        Some(pass),
        context,
    )
}

fn with_retries(job: &Job, context: &Context) -> Result<Pass> {
    let (runtime, bar) = (tokio::runtime::Builder::new_current_thread().enable_all().build()?, Bar::start());
    let mut retries = 1..ATTEMPTS;
    loop {
        match runtime.block_on(worker::run(&context.dirs, job.clone(), drop, |progress| bar.show(&progress)))
        {
            Err(error) if error.is::<Crashed>() && retries.next().is_some() => {}
            outcome => return outcome,
        }
    }
}
