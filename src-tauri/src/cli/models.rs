//! `helix-bg models`.

use std::cell::RefCell;
use std::process::ExitCode;

use anyhow::{Result, bail};
use helix_bg_engine::cache::Cache;
use helix_bg_engine::config::{Config, ModelSettings};
use helix_bg_engine::model::Embedder;
use helix_bg_engine::similarity::Vectors;
use helix_bg_models::{Cancelled, Download, ModelState, ModelStatus};
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};

use super::sources::SourceFlags;
use super::{Context, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Download what is missing or damaged
    Fetch {
        /// Also download the generative model (491 MB)
        #[arg(long)]
        llm: bool,
    },
    /// For the benchmark: embed the notes with no cache, and print each passage and vector as a JSON line
    #[command(hide = true)]
    Embed(SourceFlags),
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    match args.command {
        Some(Command::Embed(sources)) => return embed(&sources, context),
        Some(Command::Fetch { llm }) => {
            with_progress(|report| helix_bg_models::fetch(&context.dirs, llm, report))?
        }
        None => {}
    }
    let settings = Config::load(&context.dirs.config())?.models;
    let models = helix_bg_models::status(&context.dirs, &settings);
    if context.json {
        output::print_json(&serde_json::json!({ "folder": context.dirs.models, "models": models }))?;
    } else {
        models.iter().for_each(|model| output::print(describe(model)));
        output::print(format!("\nModels folder: {}", context.dirs.abbreviate(&context.dirs.models)));
    }
    Ok(ExitCode::SUCCESS)
}

pub fn with_progress<T>(
    fetch: impl FnOnce(&dyn Fn(Download) -> Result<(), Cancelled>) -> Result<T>,
) -> Result<T> {
    let style = ProgressStyle::with_template(
        "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left",
    )?;
    // It draws only on a terminal. The lines that name each file go anywhere.
    let bar = ProgressBar::no_length().with_style(style);
    let current = RefCell::new(String::new());
    let fetched = fetch(&|download: Download| {
        if *current.borrow() != download.name {
            let line = format!("Downloading {} ({})", download.name, DecimalBytes(download.file_bytes));
            bar.suspend(|| output::message(line));
            bar.set_length(download.total);
            current.replace(download.name);
        }
        bar.set_position(download.done);
        Ok(())
    });
    bar.finish_and_clear();
    fetched
}

fn embed(sources: &SourceFlags, context: &Context) -> Result<ExitCode> {
    let notes = context.api()?.library(&sources.scope()?)?.notes;
    let models = helix_bg_models::open(&context.dirs, &ModelSettings::default());
    let Some(embedder) = models.embedder else { bail!("no embedding model is ready: see `helix-bg models`") };
    let vectors = Vectors::embed(&notes, &mut Printing(embedder), &Cache::in_memory(), &|_| {});
    vectors.problems.iter().for_each(output::message);
    Ok(if vectors.is_complete() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Printing(Box<dyn Embedder>);

impl Embedder for Printing {
    fn key(&self) -> String {
        self.0.key()
    }

    fn embed(&mut self, passage: &str) -> Result<Vec<f32>> {
        let vector = self.0.embed(passage)?;
        output::print(serde_json::json!({ "passage": passage, "vector": vector }));
        Ok(vector)
    }
}

fn describe(model: &ModelStatus) -> String {
    let state = match model.state {
        ModelState::Ready => "ready",
        ModelState::Missing if !model.required => "not present (optional)",
        ModelState::Missing => "missing",
        ModelState::Damaged => "damaged",
        ModelState::Unsupported => "not supported",
    };
    let mut text = format!("{:<17} {:<23} {state}", model.role, model.name);
    if model.download_bytes > 0 {
        text += &format!(", {} to download", DecimalBytes(model.download_bytes));
    }
    if let Some(message) = &model.message {
        text += &format!("\n{:<17} {message}", "");
    }
    text
}
