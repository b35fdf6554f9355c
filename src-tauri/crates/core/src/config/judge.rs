//! The `[judge]` section: who answers the questions that take reading.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeSettings {
    pub kind: JudgeKind,
    pub gguf: Option<PathBuf>,
    /// Of a server with a chat API.
    pub address: Option<String>,
    /// Which of the server's or the agent's models to use.
    pub model: Option<String>,
    /// Claude Code's program, if it is not `claude` on the `PATH`.
    pub command: Option<PathBuf>,
    /// The user's consent. It names the recipient, so that it lapses when that changes.
    pub may_send_notes_to: Option<String>,
    /// The cap for a judge that sends notes off the machine.
    pub questions_per_day: u32,
    pub seconds_per_pass: u32,
    pub seconds_per_question: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum JudgeKind {
    #[default]
    None,
    Gguf,
    Server,
    /// The user's agent while it works. It comes for the questions itself.
    Mcp,
    /// The user's agent while it is idle.
    Headless,
}

impl JudgeSettings {
    pub fn is_same_judge(&self, other: &Self) -> bool {
        (self.kind, &self.gguf, &self.address, &self.model, &self.command)
            == (other.kind, &other.gguf, &other.address, &other.model, &other.command)
    }

    pub fn time_per_question(&self) -> Duration {
        Duration::from_secs(self.seconds_per_question.into())
    }
}

impl Default for JudgeSettings {
    fn default() -> Self {
        Self {
            kind: JudgeKind::None,
            gguf: None,
            address: None,
            model: None,
            command: None,
            may_send_notes_to: None,
            questions_per_day: 200,
            seconds_per_pass: 300,
            seconds_per_question: 180,
        }
    }
}
