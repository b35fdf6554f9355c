//! `helix-bg questions` and `answer`, through which any program can be the judge.

use std::io::Read;
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use helix_bg_engine::encoding;
use helix_bg_engine::question::{JudgedBy, Question};
use helix_bg_engine::text::{count, headline};
use serde_json::json;

use super::{Context, output};

/// Many times the answers to a full queue.
const LARGEST_INPUT: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct ListArgs {
    /// List at most this many
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
}

#[derive(clap::Args)]
pub struct AnswerArgs {
    /// Who answered, as the findings will say
    #[arg(long, value_name = "NAME", default_value = "an outside judge")]
    judge: String,
}

pub fn list(args: ListArgs, context: &Context) -> Result<ExitCode> {
    let queue = context.api()?.questions(args.limit)?;
    if context.json {
        return context.print(&queue.to_json(), String::new);
    }
    queue.questions.iter().for_each(|question| output::print(row(question)));
    output::message(match queue.open {
        0 => "No question is open. Each pass looks for more.".to_owned(),
        open => format!(
            "{} open. `--json` gives the prompts, and `helix-bg answer` takes the answers.",
            count(open, "question")
        ),
    });
    Ok(ExitCode::SUCCESS)
}

fn row(question: &Question) -> String {
    let notes = question.notes.iter().map(|shown| shown.note.text.as_str());
    let texts = notes.chain(question.turns.iter().map(|turn| &*turn.text));
    let openings: Vec<String> = texts.take(2).map(|text| headline(text, 50)).collect();
    format!("{}  {:<6}  {}", question.id, question.task.name(), openings.join("  ·  "))
}

pub fn answer(args: AnswerArgs, context: &Context) -> Result<ExitCode> {
    let mut input = Vec::new();
    std::io::stdin().take(LARGEST_INPUT + 1).read_to_end(&mut input).context("cannot read standard input")?;
    ensure!(input.len() as u64 <= LARGEST_INPUT, "standard input: it is over the limit of 64 MiB");
    let by = JudgedBy::unexamined(&args.judge);
    let answered = context.api()?.answer_lines(&encoding::decode(&input), &by)?;
    let mut refused = Vec::new();
    for (line, refusal) in &answered.refused {
        output::message(format!("helix-bg: line {line}: {refusal}"));
        refused.push(json!({ "line": line, "reason": refusal.to_string() }));
    }
    context.print(&json!({ "kept": answered.kept, "refused": refused }), || {
        format!("Kept {}, for the next pass to use.", count(answered.kept, "answer"))
    })?;
    Ok(if refused.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
