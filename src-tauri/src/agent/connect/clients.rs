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
    pub part: Part,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// A server in the JSON object under `key`. Some clients require `"type": "stdio"`.
    JsonServer {
        key: &'static str,
        typed: bool,
    },
    TomlServer,
    Hooks,
}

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

    pub(super) fn files(self, dirs: &Dirs) -> Vec<SettingsFile> {
        let home = &dirs.user;
        // The demo has a home of its own, and must not be led out of it to the user's real settings.
        let is_real_home = std::env::home_dir().is_some_and(|real| real == *home);
        let moved = |name: &str| {
            std::env::var_os(name).map(PathBuf::from).filter(|path| is_real_home && path.is_absolute())
        };
        let xdg = moved("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        let (apps, zed) = if cfg!(target_os = "macos") {
            (home.join("Library/Application Support"), home.join(".config"))
        } else {
            (xdg.clone(), xdg.clone())
        };
        let file = |folder: &Path, name: &str, part| SettingsFile { path: folder.join(name), part };
        match self {
            Self::ClaudeCode => {
                let folder = moved("CLAUDE_CONFIG_DIR");
                vec![
                    file(
                        &folder.clone().unwrap_or_else(|| home.join(".claude")),
                        "settings.json",
                        Part::Hooks,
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
                vec![file(&folder, ".gemini/settings.json", PLAIN_SERVER)]
            }
            Self::Codex => {
                let folder = moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
                vec![file(&folder, "config.toml", Part::TomlServer)]
            }
        }
    }
}
