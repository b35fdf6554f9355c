//! A judge in a GGUF file, run by llama.cpp in this process.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use helix_bg_core::answerer::{Answerer, Busy, Identity, Reply, Unanswered};
use helix_bg_core::config::JudgeSettings;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::model::OutOfTime;
use helix_bg_core::question::Question;
use serde_json::Value;

use super::on_disk::{self, fits, memory, named_file};
use super::{LONGEST_STRING, bounded_schema};
use crate::llama::{self, Frame, Reader};
use crate::verify;

/// Two long notes, the instructions and an answer, with room for a script that takes more tokens than English.
const CONTEXT_TOKENS: usize = 6144;
const ANSWER_TOKENS: usize = 512;
const UNTIL_MEMORY_IS_FREE: Duration = Duration::from_secs(900);

pub struct Gguf {
    path: PathBuf,
    name: String,
    bytes: u64,
    time_limit: Duration,
    loaded: Option<(Session, Frame)>,
}

self_cell::self_cell!(
    /// The reader outlasts a question, so that the next one's instructions need not be evaluated again.
    struct Session {
        owner: llama_cpp_2::model::LlamaModel,
        #[not_covariant]
        dependent: Reader,
    }
);

impl Gguf {
    pub fn new(dirs: &Dirs, path: PathBuf, settings: &JudgeSettings) -> Result<Self> {
        let file = verify::gguf(&path)
            .map_err(|fault| anyhow!("{} {fault}: correct `judge.gguf`", path.display()))?;
        // Ollama's files are named by their hashes.
        let known = named_file(path.clone(), "")
            .or_else(|| on_disk::on_disk(dirs).into_iter().find(|m| m.path == path));
        let own_name = || path.file_name().unwrap_or_default().display().to_string();
        let (name, bytes) = known.map_or_else(|| (own_name(), file.len()), |model| (model.name, model.bytes));
        ensure!(
            fits(bytes, memory().total),
            "{name} is too large for this machine's memory: see `helix-bg judge models`"
        );
        Ok(Self { path, name, bytes, time_limit: settings.time_per_question(), loaded: None })
    }
}

impl Answerer for Gguf {
    fn identify(&mut self) -> Result<Identity> {
        Ok(Identity { key: llama::key(&self.path), name: self.name.clone() })
    }

    fn load(&mut self) -> Result<()> {
        // Loading it anyway would push the user's own programs out to disk.
        if memory().free < self.bytes {
            let cause = format!("{} waits for {} MB of memory to be free", self.name, self.bytes / 1_000_000);
            bail!(Busy { cause, wait: UNTIL_MEMORY_IS_FREE });
        }
        let model = llama::load(&self.path)?;
        let frame = Frame::of(&model)
            .with_context(|| format!("{} has no chat template that can be used", self.name))?;
        let tokens = CONTEXT_TOKENS.min(model.n_ctx_train() as usize);
        self.loaded = Some((Session::try_new(model, |model| Reader::new(model, tokens))?, frame));
        Ok(())
    }

    fn reply(&mut self, question: &Question) -> Result<Reply> {
        let deadline = Instant::now() + self.time_limit;
        let (session, frame) = self.loaded.as_mut().context("the model is not loaded")?;
        session.with_dependent_mut(|model, reader| {
            let prompt = [&frame.before[..], &llama::plain(model, &question.prompt()), &frame.after].concat();
            if prompt.len() + ANSWER_TOKENS > reader.capacity() {
                bail!(Unanswered(format!("a question of {} tokens is too long for the model", prompt.len())));
            }
            match reader.write(&prompt, &grammar(&bounded_schema(question.task)), ANSWER_TOKENS, deadline) {
                Ok(written) => {
                    Ok(Reply { text: written.text, tokens: written.evaluated as u64, dollars: 0.0 })
                }
                Err(error) if error.is::<OutOfTime>() => Err(Unanswered::late(self.time_limit).into()),
                Err(error) => Err(error),
            }
        })
    }
}

/// The GBNF of an answer's schema, with the fields in order and spaced as the instructions show them.
fn grammar(schema: &Value) -> String {
    const CHARACTER: &str = r#"char ::= [^"\\\x00-\x1f] | "\\" (["\\/nt] | "u" [0-9a-f]{4})"#;
    // llama.cpp limits the product of nested repetitions, unless the inner one is a rule of its own.
    let string = format!(r#"string ::= "\"" char{{0,{LONGEST_STRING}}} "\"""#);
    format!("root ::= {}\n{string}\n{CHARACTER}\n", rule(schema))
}

fn rule(schema: &Value) -> String {
    let literal = |text: String| Value::from(text).to_string();
    match schema["type"].as_str() {
        Some("object") => {
            let field = |(name, schema)| format!("{} {}", literal(format!("\"{name}\": ")), rule(schema));
            let fields: Vec<String> =
                schema["properties"].as_object().into_iter().flatten().map(field).collect();
            format!(r#""{{" {} "}}""#, fields.join(r#" ", " "#))
        }
        Some("array") => {
            let (item, more) = (rule(&schema["items"]), schema["maxItems"].as_u64().unwrap_or(1) - 1);
            format!(r#""[" ({item} (", " {item}){{0,{more}}})? "]""#)
        }
        Some("boolean") => r#"("true" | "false")"#.into(),
        _ => match schema["enum"].as_array() {
            Some(names) => format!(
                "({})",
                names.iter().map(|name| literal(name.to_string())).collect::<Vec<_>>().join(" | ")
            ),
            None => "string".into(),
        },
    }
}

#[cfg(test)]
mod tests {
    use helix_bg_core::question::{Task, Turn};
    use helix_bg_core::secrets::Masked;
    use llama_cpp_2::sampling::LlamaSampler;

    use super::*;

    #[test]
    #[ignore = "needs the GGUF model of scripts/make_test_gguf.py"]
    fn every_task_has_a_grammar_and_the_instructions_are_evaluated_once() {
        let path = std::env::var_os("HELIX_BG_TEST_GGUF").expect("scripts/test sets it").into();
        let mut judge =
            Gguf::new(&Dirs::under("/nowhere".as_ref()), path, &JudgeSettings::default()).unwrap();
        judge.load().unwrap();
        let model = judge.loaded.as_ref().unwrap().0.borrow_owner();
        for task in Task::ALL {
            assert!(
                LlamaSampler::grammar(model, &grammar(&bounded_schema(task)), "root").is_ok(),
                "{task:?}"
            );
        }
        let instructions = llama::plain(model, Task::Rule.instructions()).len() as u64;
        let turn = |text: &str| Turn {
            before: Default::default(),
            id: "1".into(),
            session: "a".into(),
            time: None,
            project: None,
            text: Masked::new(text),
        };
        let mut ask = |text: &str| judge.reply(&Question::rule(vec![turn(text)]));
        let [first, _, again] = ["Use tabs.", "Push it.", "Use tabs."].map(|text| ask(text).unwrap());
        assert!(again.text.starts_with(r#"{"reason": ""#), "{}", again.text);
        assert!(again.tokens + instructions / 2 < first.tokens, "{again:?} {first:?}");
        assert!(ask(&"日本 ".repeat(9000)).unwrap_err().is::<Unanswered>());
    }
}
