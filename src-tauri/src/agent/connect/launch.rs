//! The commands by which a client starts helix-bg.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use helix_bg_engine::dirs::Dirs;

/// The server's name in every client's settings.
pub const SERVER: &str = "helix-bg";
pub const SERVER_ARGUMENT: &str = "mcp";
const HOOK_PROGRAM: &str = "helix-bg-hook";

/// The Claude Code events that run the hook. None has a matcher, as every tool call shows activity.
pub const HOOK_EVENTS: [&str; 6] =
    ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop", "SessionEnd"];

pub struct Launch {
    pub program: String,
    /// The folders that were moved from their usual places. A client does not inherit the user's shell.
    pub env: Vec<(&'static str, String)>,
}

impl Launch {
    pub fn of_this_program(dirs: &Dirs) -> Result<Self> {
        let text = |path: &Path| {
            path.to_str()
                .map(str::to_owned)
                .with_context(|| format!("{}: the path is not UTF-8", path.display()))
        };
        let program = std::env::current_exe().and_then(|path| path.canonicalize());
        let moved =
            dirs.env().into_iter().filter(|(name, _)| std::env::var_os(name).is_some_and(|v| !v.is_empty()));
        Ok(Self {
            program: text(&program.context("cannot tell where this program is")?)?,
            env: moved.map(|(name, path)| Ok((name, text(path)?))).collect::<Result<_>>()?,
        })
    }

    /// The shell command that runs the hook.
    pub fn hook(&self) -> Result<String> {
        let program = Path::new(&self.program).with_file_name(HOOK_PROGRAM);
        ensure!(program.is_file(), "{}: it is missing; install helix-bg again", program.display());
        let program = program.to_string_lossy();
        let home = self.env.iter().find(|(name, _)| *name == "HELIX_BG_HOME");
        let arguments = home.into_iter().flat_map(|(_, path)| ["--home", path]);
        Ok(shlex::try_join(std::iter::once(&*program).chain(arguments))?)
    }
}

/// The program that a hook's shell command runs, if that is helix-bg's hook.
pub fn hook_program(command: &str) -> Option<String> {
    shlex::Shlex::new(command).next().filter(|program| Path::new(program).ends_with(HOOK_PROGRAM))
}
