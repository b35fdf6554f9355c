//! What Claude Code, Codex and Gemini CLI send to a hook, in one shape.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::files;

/// The tools that run a shell command: Claude Code's and Codex's, and Gemini's.
const SHELLS: [&str; 2] = ["Bash", "run_shell_command"];
/// How much of the end of a long output is read. It bounds the hook's time.
const LONGEST_OUTPUT_BYTES: u64 = 256 << 10;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub hook_event_name: String,
    pub session_id: String,
    /// Set inside a subagent, which has a context of its own.
    pub agent_id: Option<String>,
    pub cwd: PathBuf,
    /// Why a session starts: `startup`, `resume`, `fork`, `clear` or `compact`.
    pub source: Option<String>,
    /// Why the context is compressed: `manual` or `auto`.
    trigger: Option<String>,
    prompt: Option<String>,
    tool_name: String,
    tool_input: ToolInput,
    error: Value,
    is_interrupt: Option<bool>,
    #[serde(skip)]
    response: Value,
    /// `connect` names any client but Claude Code in the hook's command.
    #[serde(skip)]
    pub is_from_claude: bool,
}

/// Values of any type, as other tools use the same names in their own ways.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    #[serde(alias = "notebook_path")]
    file_path: Value,
    command: Value,
    dir_path: Value,
    #[serde(alias = "is_background")]
    run_in_background: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    SubagentStart,
    Prompt,
    BeforeTool,
    AfterTool,
    /// Gemini starts no new session after it has compressed its context.
    Compression,
    ReplyEnd,
    SessionEnd,
    Other,
}

pub enum Tool<'a> {
    Read(Vec<PathBuf>),
    Edit(Vec<PathBuf>),
    /// A shell command that ran to its end.
    Command {
        line: &'a str,
        folder: PathBuf,
    },
    Other,
}

impl Event {
    pub fn parse(input: &mut [u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Response {
            tool_response: Value,
        }
        helix_bg_engine::recall::replace_lone_surrogates(input);
        let mut event: Self = serde_json::from_slice(input).ok()?;
        // Other tools' responses hold whole files, which are skipped without being copied.
        if SHELLS.contains(&event.tool_name.as_str()) {
            event.response = serde_json::from_slice(input).map_or(Value::Null, |r: Response| r.tool_response);
        }
        Some(event)
    }

    pub fn moment(&self) -> Moment {
        match self.hook_event_name.as_str() {
            "SessionStart" => Moment::SessionStart,
            "SubagentStart" => Moment::SubagentStart,
            "UserPromptSubmit" | "BeforeAgent" => Moment::Prompt,
            "PreToolUse" => Moment::BeforeTool,
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" => Moment::AfterTool,
            // With `auto`, it also comes when Gemini then finds nothing to compress.
            "PreCompress" if self.trigger.as_deref() == Some("manual") => Moment::Compression,
            "Stop" | "AfterAgent" => Moment::ReplyEnd,
            "SessionEnd" => Moment::SessionEnd,
            _ => Moment::Other,
        }
    }

    /// What the user typed, without the brief and the files that Gemini puts around it.
    pub fn typed(&self) -> Option<&str> {
        let prompt = self.prompt.as_deref()?.rsplit("</hook_context>").next()?;
        let typed = prompt.split("\n--- Content from referenced files ---").next()?.trim();
        // A client's own messages, such as the end of a background task, arrive as prompts in tags.
        Some(typed).filter(|typed| !typed.starts_with('<'))
    }

    pub fn tool(&self) -> Tool<'_> {
        let input = &self.tool_input;
        let file = || Vec::from_iter(input.file_path.as_str().map(|path| self.cwd.join(path)));
        match (self.tool_name.as_str(), input.command.as_str()) {
            ("Read" | "read_file", _) => Tool::Read(file()),
            ("Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "replace" | "write_file", _) => {
                Tool::Edit(file())
            }
            ("apply_patch", Some(patch)) => Tool::Edit(files::patched(patch, &self.cwd)),
            (name, Some(line)) if SHELLS.contains(&name) && !self.is_unfinished() => {
                Tool::Command { line, folder: self.cwd.join(input.dir_path.as_str().unwrap_or_default()) }
            }
            _ => Tool::Other,
        }
    }

    /// Whether the client says that the command failed. Codex never does.
    pub fn has_failed(&self) -> bool {
        let mut last_lines = self.gemini_output().lines().rev().take(4);
        self.hook_event_name == "PostToolUseFailure"
            || last_lines.any(|line| line.strip_prefix("Exit Code: ").is_some_and(|code| code != "0"))
    }

    /// What the command printed, with the end of it where Claude Code has cut that off.
    pub fn output(&self) -> String {
        let parts = [&self.error, &self.response, &self.response["stdout"], &self.response["stderr"]];
        let saved = self.saved_output().unwrap_or_default();
        let parts = parts.iter().filter_map(|part| part.as_str()).chain([self.gemini_output(), &saved]);
        parts.collect::<Vec<_>>().join("\n")
    }

    fn is_unfinished(&self) -> bool {
        self.is_interrupt == Some(true)
            || self.response["interrupted"] == true
            || self.tool_input.run_in_background == true
            // A command that outlasts its timeout goes on in the background.
            || self.response["backgroundTaskId"].is_string()
            || self.gemini_output().starts_with("Command ")
    }

    /// A command that was cancelled or moved to the background has a sentence here that starts with "Command".
    fn gemini_output(&self) -> &str {
        let content = self.response["llmContent"].as_str().unwrap_or_default();
        let content = content.trim_start_matches("<untrusted_context>\n");
        content.strip_prefix("Output:").unwrap_or(content).trim_end_matches("</untrusted_context>")
    }

    fn saved_output(&self) -> Option<String> {
        let mut file = File::open(self.response["persistedOutputPath"].as_str()?).ok()?;
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(LONGEST_OUTPUT_BYTES))).ok()?;
        let mut bytes = Vec::new();
        file.take(LONGEST_OUTPUT_BYTES).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
