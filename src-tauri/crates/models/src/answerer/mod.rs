//! The judges that helix-bg calls by itself, and the consent that one needs to take notes off the machine.

#[cfg(feature = "llm")]
mod gguf;
mod headless;
mod on_disk;
mod server;

use anyhow::{Context, Result, bail};
use helix_bg_core::answerer::Answerer;
use helix_bg_core::config::{JudgeKind, JudgeSettings};
use helix_bg_core::dirs::Dirs;
use helix_bg_core::phrase::shorten;
use helix_bg_core::question::Task;
use helix_bg_core::secrets::mask;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

pub use on_disk::{GgufOffer, GgufOffers, download_for_this_machine, gguf_offers};

use crate::status::generation_obstacle;

/// More than any answer needs, however long the model has thought aloud.
const LONGEST_REPLY: u64 = 1 << 20;

/// What the user must agree to before a judge may take notes off the machine.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Consent {
    /// The value for `judge.may_send_notes_to`.
    pub recipient: String,
    pub statement: String,
    pub given: bool,
}

/// `None` if the chosen judge sends nothing off the machine.
pub fn consent(settings: &JudgeSettings) -> Option<Consent> {
    let (recipient, whom) = match settings.kind {
        JudgeKind::None | JudgeKind::Gguf | JudgeKind::Mcp => return None,
        JudgeKind::Server => server::recipient(settings)?,
        JudgeKind::Headless => (
            "claude-code".into(),
            "Anthropic, or the provider that your Claude Code is set up to use. It runs Claude Code with no \
             tools, hooks or transcript, and that uses your plan or is billed to your key"
                .into(),
        ),
    };
    let statement = format!(
        "While the machine is idle, and when you run a scan, helix-bg will send your notes to {whom}. Each \
         question holds the text of a few notes with their project, topic and date. If conversations are switched \
         on, it may hold what you typed to your agent, and the end of what the agent had just said or tried. \
         Secrets that it recognises are masked, and private projects are left out. It asks at most {} questions a day, the exam's included.",
        settings.questions_per_day
    );
    Some(Consent { given: settings.may_send_notes_to.as_ref() == Some(&recipient), recipient, statement })
}

/// The chosen judge, unless none is chosen or it comes for its questions itself. Nothing is loaded or sent yet.
pub fn answerer(dirs: &Dirs, settings: &JudgeSettings) -> Result<Option<Box<dyn Answerer>>> {
    if let Some(Consent { given: false, recipient, .. }) = consent(settings) {
        bail!("it is off until you agree to send notes to {recipient}: see `helix-bg judge agree`");
    }
    Ok(Some(match settings.kind {
        JudgeKind::None | JudgeKind::Mcp => return Ok(None),
        JudgeKind::Server => Box::new(server::Server::new(settings)?),
        JudgeKind::Headless => Box::new(headless::ClaudeCode::new(dirs, settings)?),
        JudgeKind::Gguf => {
            let path = dirs.expand(settings.gguf.as_ref().context("set `judge.gguf` to a model's file")?);
            match generation_obstacle() {
                #[cfg(feature = "llm")]
                None => Box::new(gguf::Gguf::new(dirs, path, settings)?),
                obstacle => bail!("{}: {}", path.display(), obstacle.unwrap_or_default()),
            }
        }
    }))
}

const LONGEST_STRING: usize = 400;

/// The task's schema with limits, as a weak model would otherwise never end a string or a list.
fn bounded_schema(task: Task) -> Value {
    fn bound(field: &mut Value) {
        if field["type"] == "string" {
            field["maxLength"] = LONGEST_STRING.into();
        } else if field["type"] == "array" {
            field["maxItems"] = 12.into();
            bound(&mut field["items"]);
        }
    }
    let mut schema = task.schema();
    schema["properties"].as_object_mut().into_iter().flat_map(|fields| fields.values_mut()).for_each(bound);
    if matches!(task, Task::Pair | Task::Turn) {
        schema["properties"]["quotes"]["maxItems"] = 2.into();
    }
    schema
}

/// Another program's complaint, fit to be stored and shown.
fn complaint(text: &str) -> String {
    Some(shorten(&mask(text), 200)).filter(|text| !text.is_empty()).unwrap_or("it gave no reason".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn server(address: &str, model: &str) -> JudgeSettings {
        let (address, model) = (Some(address.into()), Some(model.into()));
        JudgeSettings { kind: JudgeKind::Server, address, model, ..JudgeSettings::default() }
    }

    #[test]
    fn only_a_loopback_server_needs_no_consent() {
        let recipient = |address, model| consent(&server(address, model)).map(|consent| consent.recipient);
        for near in ["http://localhost:1", "127.0.0.1:1", "http://[::1]:1/v1/", "http://LOCALHOST:1"] {
            assert_eq!(recipient(near, "m"), None, "{near}");
        }
        for (far, host) in [
            ("https://models.example/v1", "models.example"),
            ("http://localhost.example:1", "http://localhost.example"),
            ("https://127.0.0.1@models.example", "models.example"),
        ] {
            assert_eq!(recipient(far, "m").as_deref(), Some(host));
        }
        assert_eq!(recipient("localhost:1", "gpt-oss:120b-cloud").as_deref(), Some("ollama.com"));
    }

    #[test]
    fn consent_lapses_when_the_recipient_changes() {
        let dirs = Dirs::under(std::path::Path::new("/nowhere"));
        let agreed =
            |address| JudgeSettings { may_send_notes_to: Some("a.example".into()), ..server(address, "m") };
        assert!(answerer(&dirs, &agreed("https://a.example")).is_ok());
        assert!(answerer(&dirs, &agreed("http://a.example")).is_err());
        let refused = answerer(&dirs, &agreed("https://b.example")).err().unwrap().to_string();
        assert!(refused.contains("agree to send notes to b.example"), "{refused}");
    }
}
