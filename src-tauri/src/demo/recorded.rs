//! Answers that were written beforehand, so that the demo shows what a judge adds with none set.

use anyhow::{Context, Result};
use helix_bg_engine::api::Api;
use helix_bg_engine::note::Note;
use helix_bg_engine::question::{JudgedBy, Question, Task};
use serde::Deserialize;

const ANSWERS: &str = include_str!("answers.jsonl");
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
