//! `helix-bg judge`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use helix_bg_engine::api::{Api, ExamResult, TaskScore, Usage};
use helix_bg_engine::config::{JudgeKind, JudgeSettings};
use helix_bg_engine::text::count;
use helix_bg_models::GgufOffer;
use indicatif::DecimalBytes;

use super::progress::Bar;
use super::{Context, models};
use crate::judge::{self, JudgeStatus};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Choose the judge
    #[command(subcommand)]
    Use(Choice),
    /// Read what the chosen judge would be sent, and agree to it
    Agree {
        /// Agree without being asked
        #[arg(long)]
        yes: bool,
    },
    /// Have the judge sit the exam again. It exits 1 unless it passes.
    Exam,
    /// List the GGUF files on this machine that fit in its memory
    Models,
    /// Download a GGUF file that suits this machine, and use it
    Fetch,
}

#[derive(clap::Subcommand)]
enum Choice {
    /// No judge. This also withdraws any consent.
    None,
    /// A GGUF file, run on this machine
    Gguf {
        /// Its path, or a name from `helix-bg judge models`
        file: PathBuf,
    },
    /// Ollama, LM Studio or llama-server
    Server {
        /// Such as http://localhost:11434
        address: String,
        /// Needed if the server has several
        #[arg(long)]
        model: Option<String>,
    },
    /// Your agent, when you ask it to review your memory
    Mcp,
    /// Claude Code, while the machine is idle
    Headless {
        #[arg(long)]
        model: Option<String>,
        /// The program, if it is not `claude` on the PATH
        #[arg(long)]
        command: Option<PathBuf>,
    },
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let api = context.api()?;
    match args.command {
        Some(Command::Models) => return list_models(context),
        Some(Command::Exam) => return exam(&api, context),
        Some(Command::Use(choice)) => choose(&api, choice)?,
        Some(Command::Agree { yes }) => agree(&api, yes)?,
        Some(Command::Fetch) => {
            let file = models::with_progress(|report| helix_bg_models::fetch_judge(&api.dirs, report))?;
            choose(&api, Choice::Gguf { file })?;
        }
        None => {}
    }
    let status = judge::status(&api)?;
    context.print(&status, || describe(&status))
}

fn choose(api: &Api, choice: Choice) -> Result<()> {
    let blank =
        JudgeSettings { gguf: None, address: None, model: None, command: None, ..api.config()?.judge };
    let stored =
        |path: PathBuf| std::path::absolute(path).map(|path| PathBuf::from(api.dirs.abbreviate(&path)));
    let settings = match choice {
        Choice::None => JudgeSettings { kind: JudgeKind::None, ..blank },
        Choice::Mcp => JudgeSettings { kind: JudgeKind::Mcp, ..blank },
        Choice::Gguf { file } => {
            let named =
                || helix_bg_models::gguf_offers(&api.dirs).found.into_iter().find(|model| file == model.name);
            let file = if file.exists() { None } else { named() }.map_or(file, |model| model.path);
            JudgeSettings { kind: JudgeKind::Gguf, gguf: Some(stored(file)?), ..blank }
        }
        Choice::Server { address, model } => {
            JudgeSettings { kind: JudgeKind::Server, address: Some(address), model, ..blank }
        }
        Choice::Headless { model, command } => {
            let command =
                command.map(|given| if given.components().count() > 1 { stored(given) } else { Ok(given) });
            JudgeSettings { kind: JudgeKind::Headless, model, command: command.transpose()?, ..blank }
        }
    };
    judge::choose(api, settings)
}

fn agree(api: &Api, yes: bool) -> Result<()> {
    let consent = helix_bg_models::consent(&api.config()?.judge);
    let consent = consent
        .context("the chosen judge sends no note off this machine, so there is nothing to agree to")?;
    output::message(&consent.statement);
    if !yes {
        ensure!(std::io::stdin().is_terminal(), "to agree, run this in a terminal or add --yes");
        output::message("Type yes to agree:");
        let mut typed = String::new();
        std::io::stdin().read_line(&mut typed)?;
        ensure!(typed.trim().eq_ignore_ascii_case("yes"), "nothing was agreed");
    }
    judge::agree(api, &consent.recipient)
}

fn exam(api: &Api, context: &Context) -> Result<ExitCode> {
    let settings = api.config()?.judge;
    match helix_bg_models::answerer(&api.dirs, &settings).context("the judge")? {
        Some(mut answerer) => {
            let bar = Bar::start();
            api.ask_judge(&mut *answerer, judge::terms(&settings, true), &|progress| bar.show(&progress))?;
        }
        None if settings.kind == JudgeKind::Mcp => {
            api.forget_exam(&settings)?;
            output::message("Your agent sits the exam when you next ask it to review your memory.");
        }
        None => bail!("no judge is set: see `helix-bg judge use --help`"),
    }
    let status = judge::status(api)?;
    context.print(&status, || describe(&status))?;
    let passed = status.exam == ExamResult::Passed && status.report.trouble.is_none();
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn list_models(context: &Context) -> Result<ExitCode> {
    let offers = helix_bg_models::gguf_offers(&context.dirs);
    context.print(&offers, || {
        let row = |model: &GgufOffer| {
            format!("{:>9}  {:<12}  {}", DecimalBytes(model.bytes).to_string(), model.keeper, model.name)
        };
        let mut lines: Vec<String> = offers.found.iter().map(row).collect();
        lines.push(match lines.len() {
            0 => "No model that fits in this machine's memory was found.".into(),
            _ => "\nChoose one with `helix-bg judge use gguf NAME`.".into(),
        });
        let offer = |model: &GgufOffer| {
            format!("`helix-bg judge fetch` downloads {} ({}).", model.name, DecimalBytes(model.bytes))
        };
        lines.extend(
            offers
                .obstacle
                .map(|obstacle| format!("None can run: {obstacle}."))
                .or(offers.download.as_ref().map(offer)),
        );
        lines.join("\n")
    })
}

fn describe(JudgeStatus { kind, summary, consent, report, .. }: &JudgeStatus) -> String {
    let mut parts = vec![summary.clone()];
    if *kind == JudgeKind::None {
        parts.push(
            "Choose one with `helix-bg judge use`. `helix-bg judge models` lists those on this machine."
                .into(),
        );
    }
    if !report.scores.is_empty() {
        parts.push(report.scores.iter().map(score).collect::<Vec<_>>().join("\n"));
    }
    if report.total.questions > 0 {
        parts.push(format!("Today:  {}\nIn all: {}", usage(report.today), usage(report.total)));
    }
    parts.extend(consent.iter().map(|consent| consent.statement.clone()));
    parts.extend(report.trouble.iter().map(|cause| format!("It is not answering: {cause}")));
    let later = report.resumes.filter(|&time| time > jiff::Timestamp::now());
    let local = later.map(|time| time.to_zoned(jiff::tz::TimeZone::system()));
    parts.extend(
        local.map(|time| format!("It goes on in the background from {}.", time.strftime("%a %H:%M"))),
    );
    parts.join("\n\n")
}

fn score(score: &TaskScore) -> String {
    let result = match score.result {
        ExamResult::Passed => format!("passed, confidence {:.2}", score.confidence),
        ExamResult::Failed => "failed".into(),
        ExamResult::Unfinished => "unfinished".into(),
    };
    let TaskScore { asked, questions, found, findable, wrong, .. } = score;
    format!(
        "{:<7} {result:<24} {asked} of {questions} asked, {found} of {findable} found, {wrong} wrong",
        score.task.name()
    )
}

fn usage(Usage { questions, tokens, dollars }: Usage) -> String {
    let tokens = (tokens > 0).then(|| count(tokens as usize, "token"));
    let cost = (dollars > 0.0).then(|| format!("${dollars:.2} by its own reckoning"));
    [count(questions as usize, "question")]
        .into_iter()
        .chain(tokens)
        .chain(cost)
        .collect::<Vec<_>>()
        .join(", ")
}
