//! The commands by which a client starts helix-bg.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use helix_bg_engine::dirs::Dirs;

use super::clients::{Client, moved};

/// The server's name in every client's settings.
pub const SERVER: &str = "helix-bg";
pub const SERVER_ARGUMENT: &str = "mcp";
const HOOK_PROGRAM: &str = "helix-bg-hook";
/// They move the agents' memory, which the server reads.
const AGENT_FOLDERS: [&str; 3] = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"];

pub struct Launch {
    pub program: String,
    /// Every folder, resolved. A client may start the server with none of the user's variables.
    pub env: Vec<(&'static str, String)>,
}

impl Launch {
    pub fn of_this_program(dirs: &Dirs) -> Result<Self> {
        let text = |path: &Path| {
            path.to_str()
                .map(str::to_owned)
                .with_context(|| format!("{}: the path is not UTF-8", path.display()))
        };
        let own = dirs.env().map(|(name, path)| (name, path.to_owned()));
        let agents = AGENT_FOLDERS.into_iter().filter_map(|name| Some((name, moved(name, dirs)?)));
        Ok(Self {
            program: text(&crate::installed::lasting_path()?)?,
            env: own
                .into_iter()
                .chain(agents)
                .map(|(name, path)| Ok((name, text(&path)?)))
                .collect::<Result<_>>()?,
        })
    }

    /// The shell command that runs the hook.
    pub fn hook(&self, client: Client) -> Result<String> {
        let program = Path::new(&self.program).with_file_name(HOOK_PROGRAM);
        ensure!(program.is_file(), "{}: it is missing; install helix-bg again", program.display());
        let program = program.to_string_lossy();
        let home = self.env.iter().find(|(name, _)| *name == "HELIX_BG_HOME");
        let (name, mut words) = (client.name(), vec![&*program]);
        words.extend(home.into_iter().flat_map(|(_, path)| ["--home", path]));
        if client != Client::ClaudeCode {
            words.extend(["--client", &name]);
        }
        Ok(shlex::try_join(words)?)
    }
}

/// The program that a hook's shell command runs, if that is helix-bg's hook.
pub fn hook_program(command: &str) -> Option<String> {
    shlex::Shlex::new(command).next().filter(|program| Path::new(program).ends_with(HOOK_PROGRAM))
}
