//! What Claude Code sends to a hook.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub hook_event_name: String,
    pub session_id: String,
    /// Set inside a subagent, which has a context of its own.
    pub agent_id: Option<String>,
    pub cwd: PathBuf,
    /// Why a session starts: `startup`, `resume`, `clear` or `compact`.
    pub source: Option<String>,
    tool_name: String,
    tool_input: ToolInput,
    error: Value,
    is_interrupt: Option<bool>,
    #[serde(skip)]
    response: Value,
}

/// Values of any type, as other tools use the same names in their own ways.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    #[serde(alias = "notebook_path")]
    file_path: Value,
    command: Value,
    run_in_background: Value,
}

pub enum Tool<'a> {
    Read(PathBuf),
    Edit(PathBuf),
    /// A shell command that ran to its end.
    Command {
        line: &'a str,
        output: String,
        is_failure: bool,
    },
    Other,
}

impl Event {
    pub fn parse(input: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Response {
            tool_response: Value,
        }
        let mut event: Self = serde_json::from_slice(input).ok()?;
        // Other tools' responses hold whole files, which are skipped without being copied.
        if event.tool_name == "Bash" {
            event.response = serde_json::from_slice(input).map_or(Value::Null, |r: Response| r.tool_response);
        }
        Some(event)
    }

    pub fn tool(&self) -> Tool<'_> {
        let file = self.tool_input.file_path.as_str().map(|path| self.cwd.join(path));
        let is_unfinished = self.is_interrupt == Some(true)
            || self.response["interrupted"] == true
            || self.tool_input.run_in_background == true;
        match (self.tool_name.as_str(), file, self.tool_input.command.as_str()) {
            ("Read", Some(file), _) => Tool::Read(file),
            ("Edit" | "MultiEdit" | "Write" | "NotebookEdit", Some(file), _) => Tool::Edit(file),
            ("Bash", _, Some(line)) if !is_unfinished => {
                let parts = [&self.error, &self.response, &self.response["stdout"], &self.response["stderr"]];
                let output = parts.iter().filter_map(|part| part.as_str()).collect::<Vec<_>>().join("\n");
                Tool::Command { line, output, is_failure: self.hook_event_name == "PostToolUseFailure" }
            }
            _ => Tool::Other,
        }
    }
}
