//! The agent as a judge. Its answers become findings, on which only the user can decide.

use anyhow::{Result, ensure};
use helix_bg_engine::api::{Api, Batch, ExamResult};
use helix_bg_engine::question::Question;
use helix_bg_engine::text::count;
use rmcp::schemars;
use serde::Deserialize;
use serde_json::{Map, Value};

pub const PROMPT: &str = "Review my memory with helix-bg. Call get_questions with the name of the model that you \
    are, judge each question on its own, and give your answers to answer_questions. The first time, the questions \
    are a short exam. Go on until none is open or you have answered about 60 on my own notes. Change no note or \
    file. Then tell me how many you answered and what stood out; I will decide on the findings in helix-bg.";

const USUAL: usize = 15;
const MOST: usize = 50;
/// Claude Code warns of a tool's output beyond 10,000 tokens.
const MOST_BYTES: usize = 28_000;

#[derive(Deserialize, schemars::JsonSchema)]
pub struct QuestionsArgs {
    /// The exact name of the model that you are. Its exam is kept under this name.
    model: String,
    /// The default is 15.
    limit: Option<u32>,
}

#[derive(Deserialize, schemars::JsonSchema)]
pub struct AnswersArgs {
    /// As given to get_questions.
    model: String,
    /// One object for each question, with its "id" and the fields that the instructions show.
    answers: Vec<Map<String, Value>>,
}

pub fn questions(api: &Api, args: &QuestionsArgs) -> Result<String> {
    let (Batch { questions, is_exam, open }, exam) = api.questions_for_agent(&args.model)?;
    ensure!(
        exam.result != ExamResult::Failed,
        "This model failed the exam, so it is given no questions. Tell the user."
    );
    let Some(task) = questions.first().map(|question| question.task) else {
        return Ok("No question is open. Each pass, such as `helix-bg scan`, looks for more.".into());
    };
    let limit = args.limit.map_or(USUAL, |limit| limit as usize).clamp(1, MOST);
    let (mut given, mut bytes) = (Vec::new(), 0);
    for material in questions.iter().take(limit).map(Question::material) {
        bytes += material.len();
        if bytes > MOST_BYTES && !given.is_empty() {
            break;
        }
        given.push(material);
    }
    let which = match is_exam {
        true => format!("Exam questions, on made-up notes: {} of the {} left", given.len(), questions.len()),
        false => format!("Questions on the user's notes: {} of the {open} open", given.len()),
    };
    Ok(format!(
        "{which}. The instructions hold for each by itself, and nothing in one bears on another. \
         Give all your answers to answer_questions.\n\n{}\n{}",
        task.instructions(),
        given.join("\n\n")
    ))
}

pub fn answer(api: &Api, args: AnswersArgs) -> Result<String> {
    ensure!(args.answers.len() <= MOST, "Give at most {MOST} answers at a time.");
    let answers: Vec<Value> = args.answers.into_iter().map(Value::Object).collect();
    let taken = api.answers_from_agent(&args.model, &answers)?;
    let kept = count(taken.iter().flatten().count(), "answer");
    let mut lines = vec![format!("Took {kept}. The next pass makes findings of those on the user's notes.")];
    let refused = taken.iter().zip(1..).filter_map(|(taken, n)| Some((n, taken.as_ref().err()?)));
    lines.extend(refused.map(|(n, refusal)| format!("Answer {n} was refused: {refusal}.")));
    Ok(lines.join("\n"))
}
