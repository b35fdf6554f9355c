//! The agents that can be connected, and where each keeps its settings.

use std::path::{Path, PathBuf};

use helix_bg_engine::dirs::Dirs;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Windsurf,
    Zed,
    GeminiCli,
    Codex,
}

/// One settings file, and what helix-bg puts in it.
pub struct SettingsFile {
    pub path: PathBuf,
    /// The connection is broken without the first.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// A server in the JSON object under `key`. Some clients require `"type": "stdio"`.
    JsonServer {
        key: &'static str,
        typed: bool,
    },
    TomlServer,
    Hooks(&'static Hooks),
}

/// How a client runs the hook.
#[derive(PartialEq, Eq)]
pub struct Hooks {
    pub client: Client,
    /// None has a matcher, as every tool call shows activity.
    pub events: &'static [&'static str],
    /// In the client's own unit. The hook gives up by itself well before.
    pub timeout: u32,
}

const CLAUDE_HOOKS: Part = Part::Hooks(&Hooks {
    client: Client::ClaudeCode,
    events: &[
        "SessionStart",
        "UserPromptSubmit",
        "SubagentStart",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
        "SessionEnd",
    ],
    timeout: 5,
});
const CODEX_HOOKS: Part = Part::Hooks(&Hooks {
    client: Client::Codex,
    events: &["SessionStart", "UserPromptSubmit", "SubagentStart", "PostToolUse", "Stop", "SessionEnd"],
    timeout: 3,
});
const GEMINI_HOOKS: Part = Part::Hooks(&Hooks {
    client: Client::GeminiCli,
    events: &["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd"],
    timeout: 5000,
});
const PLAIN_SERVER: Part = Part::JsonServer { key: "mcpServers", typed: false };
const TYPED_SERVER: Part = Part::JsonServer { key: "mcpServers", typed: true };

impl Client {
    /// Its name on the command line.
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Windsurf => "Windsurf",
            Self::Zed => "Zed",
            Self::GeminiCli => "Gemini CLI",
            Self::Codex => "Codex",
        }
    }

    /// What is left for the user to allow. helix-bg grants itself no permission and trusts no folder.
    pub fn advice(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &[
                "`claude -p` refuses helix-bg's tools until \"mcp__helix-bg\" is in `permissions.allow` of \
                 settings.json, or is given with `--allowedTools`.",
            ],
            Self::Codex => &[
                "Codex runs a hook only once you have trusted it, in `codex exec` too. Start `codex`, and trust \
                 helix-bg's hooks when it asks you to review them.",
            ],
            Self::GeminiCli => &[
                "`gemini -p` offers helix-bg's tools only with \"trust\": true on its server in settings.json, or \
                 a policy rule that allows mcpName = \"helix-bg\".",
                "Gemini CLI starts the server only in folders that you have trusted.",
            ],
            _ => &[],
        }
    }

    pub(super) fn files(self, dirs: &Dirs) -> Vec<SettingsFile> {
        let home = &dirs.user;
        let moved = |name| moved(name, dirs);
        let xdg = moved("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        let (apps, zed) = if cfg!(target_os = "macos") {
            (home.join("Library/Application Support"), home.join(".config"))
        } else {
            (xdg.clone(), xdg.clone())
        };
        let file =
            |folder: &Path, name: &str, part| SettingsFile { path: folder.join(name), parts: vec![part] };
        match self {
            Self::ClaudeCode => {
                let folder = moved("CLAUDE_CONFIG_DIR");
                vec![
                    file(
                        &folder.clone().unwrap_or_else(|| home.join(".claude")),
                        "settings.json",
                        CLAUDE_HOOKS,
                    ),
                    file(folder.as_ref().unwrap_or(home), ".claude.json", TYPED_SERVER),
                ]
            }
            Self::ClaudeDesktop => vec![file(&apps, "Claude/claude_desktop_config.json", PLAIN_SERVER)],
            Self::Cursor => vec![file(home, ".cursor/mcp.json", TYPED_SERVER)],
            Self::Vscode => {
                vec![file(&apps, "Code/User/mcp.json", Part::JsonServer { key: "servers", typed: true })]
            }
            Self::Windsurf => {
                let mut files = vec![file(home, ".codeium/windsurf/mcp_config.json", PLAIN_SERVER)];
                // Releases under the name Devin Desktop have a second agent, which reads this file.
                if xdg.join("devin").is_dir() {
                    files.push(file(&xdg, "devin/mcp_config.json", PLAIN_SERVER));
                }
                files
            }
            Self::Zed => {
                vec![file(
                    &zed,
                    "zed/settings.json",
                    Part::JsonServer { key: "context_servers", typed: false },
                )]
            }
            Self::GeminiCli => {
                let folder = moved("GEMINI_CLI_HOME").unwrap_or_else(|| home.clone());
                let path = folder.join(".gemini/settings.json");
                vec![SettingsFile { path, parts: vec![PLAIN_SERVER, GEMINI_HOOKS] }]
            }
            Self::Codex => {
                let folder = moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
                vec![file(&folder, "config.toml", Part::TomlServer), file(&folder, "hooks.json", CODEX_HOOKS)]
            }
        }
    }
}

/// The folder that one of the clients' variables names.
pub fn moved(variable: &str, dirs: &Dirs) -> Option<PathBuf> {
    // The demo has a home of its own, and must not be led out of it to the user's real settings.
    let is_real_home = std::env::home_dir().is_some_and(|real| real == dirs.user);
    std::env::var_os(variable).map(PathBuf::from).filter(|path| is_real_home && path.is_absolute())
}
