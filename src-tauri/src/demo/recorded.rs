//! What was written beforehand, so that the demo shows what a judge adds with none set, and has a past.

use anyhow::{Context, Result};
use helix_bg_engine::api::{Api, TrendPoint};
use helix_bg_engine::note::Note;
use helix_bg_engine::question::{JudgedBy, Question, Task};
use jiff::Zoned;
use serde::Deserialize;

use super::script;

const ANSWERS: &str = include_str!("answers.jsonl");
/// Each step's title is a project, its loaded tokens and its open faults.
const TREND: &str = include_str!("trend.points");
const JUDGE: &str = "a recorded answer that comes with the demo";

/// The rest of the line is the answer.
#[derive(Deserialize)]
struct Recorded {
    task: Task,
    /// Each is in one note only, so they also say which notes the question is about.
    quotes: Vec<String>,
}

pub fn answer(api: &Api, notes: &[Note]) -> Result<()> {
    for line in ANSWERS.lines() {
        let Recorded { task, quotes } = serde_json::from_str(line)?;
        let quoted = quotes.iter().map(|quote| notes.iter().find(|note| note.text.contains(quote)));
        let quoted: Vec<&Note> = quoted.collect::<Option<_>>().context("a recorded answer quotes no note")?;
        let question = Question::about(task, &[], &quoted);
        api.keep_judgement(&question.check(question.read(line)?, &JudgedBy::unexamined(JUDGE))?)?;
    }
    Ok(())
}

pub fn trend(api: &Api, today: &Zoned) -> Result<()> {
    for step in script::steps(TREND, today)? {
        let [project, tokens, faults] = step.title.split(' ').collect::<Vec<_>>()[..] else {
            anyhow::bail!("bad point: {}", step.title);
        };
        api.keep_trend_point(
            project,
            TrendPoint { time: step.when, tokens: tokens.parse()?, faults: faults.parse()? },
        )?;
    }
    Ok(())
}
