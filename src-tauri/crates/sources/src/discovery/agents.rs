//! Where each agent keeps its own files.

use std::path::{Path, PathBuf};

use helix_bg_core::dirs::Dirs;
use helix_bg_core::encoding;
use helix_bg_core::purpose::Agent;
use helix_bg_core::source::{Source, SourceKind, files};

/// The agents that keep a record of where they were used.
pub const AGENTS: [Agent; 3] = [Agent::ClaudeCode, Agent::Codex, Agent::Gemini];

pub fn settings_folder(agent: Agent, dirs: &Dirs) -> PathBuf {
    let moved = |name| absolute(std::env::var_os(name).filter(|value| !value.is_empty())?.as_ref(), dirs);
    match agent {
        Agent::ClaudeCode => moved("CLAUDE_CONFIG_DIR").unwrap_or_else(|| dirs.user.join(".claude")),
        Agent::Codex => moved("CODEX_HOME").unwrap_or_else(|| dirs.user.join(".codex")),
        Agent::Gemini => moved("GEMINI_CLI_HOME").unwrap_or_else(|| dirs.user.clone()).join(".gemini"),
        Agent::Copilot => dirs.user.join(".copilot"),
        Agent::Cursor => dirs.user.join(".cursor"),
    }
}

/// The instruction file that an agent loads from a folder, whether or not it is there.
pub fn instruction_file(agent: Agent, folder: &Path) -> PathBuf {
    let overriding = folder.join("AGENTS.override.md");
    match agent {
        Agent::ClaudeCode => folder.join("CLAUDE.md"),
        Agent::Gemini => folder.join("GEMINI.md"),
        Agent::Codex if overriding.is_file() => overriding,
        _ => folder.join("AGENTS.md"),
    }
}

/// The file for rules that hold in every project: the one that the user has, or else would have.
pub fn own_rules(dirs: &Dirs) -> Option<Source> {
    let folder = |agent| settings_folder(agent, dirs).canonicalize().ok();
    let all: Vec<PathBuf> =
        AGENTS.iter().filter_map(|&it| Some(instruction_file(it, &folder(it)?))).collect();
    all.iter().find(|file| file.is_file()).or(all.first()).map(|file| Source::new(SourceKind::Markdown, file))
}

/// Codex writes this folder anew from its conversations, so an edit there would not last.
pub fn rewritten_memory(dirs: &Dirs) -> PathBuf {
    Source::new(SourceKind::Markdown, settings_folder(Agent::Codex, dirs).join("memories")).path
}

/// The instructions, skills, commands, subagents and memories that serve every project.
pub(super) fn personal(dirs: &Dirs) -> Vec<PathBuf> {
    let [claude, codex, gemini] = AGENTS.map(|agent| settings_folder(agent, dirs));
    let mut paths = Vec::new();
    for (agent, folder) in AGENTS.iter().zip([&claude, &codex, &gemini]) {
        paths.extend([folder, &dirs.user].map(|folder| instruction_file(*agent, folder)));
    }
    paths.extend(["rules", "commands", "agents"].map(|name| claude.join(name)));
    paths.extend([codex.join("AGENTS.md"), codex.join("prompts"), gemini.join("agents")]);
    paths.extend(entries(&claude.join("agent-memory")));
    for folder in [&claude, &codex, &gemini, &dirs.user.join(".agents")] {
        paths.extend(entries(&folder.join("skills")).iter().map(|skill| skill.join(files::SKILL)));
    }
    // The raw file and the folders beside it retell conversations.
    let is_memory = |path: &PathBuf| files::is_markdown(path) && !path.ends_with("raw_memories.md");
    paths.extend(entries(&codex.join("memories")).into_iter().filter(is_memory));
    paths.retain(|path| path.exists());
    paths
}

/// The memories that tools keep inside a repository.
pub(super) fn memories_in(folder: &Path) -> Vec<PathBuf> {
    let named = [".serena/memories", "memory-bank", ".jules", ".Jules", "tasks/lessons.md"];
    let of_subagents =
        [".claude/agent-memory", ".claude/agent-memory-local"].map(|it| entries(&folder.join(it)));
    let all = named.iter().map(|name| folder.join(name)).chain(of_subagents.into_iter().flatten());
    // A link in somebody else's repository could lead anywhere.
    all.filter_map(|path| path.canonicalize().ok()).filter(|real| real.starts_with(folder)).collect()
}

/// Where one of Claude Code's settings files has moved the memory to.
pub(super) fn moved_memory(settings: &Path, dirs: &Dirs) -> Option<PathBuf> {
    let text = encoding::decode(&files::bytes(settings).ok()?);
    let settings: serde_json::Value = serde_json::from_str(&text).ok()?;
    let folder = Path::new(settings.get("autoMemoryDirectory")?.as_str()?);
    let real = absolute(folder, dirs).filter(|_| folder.is_absolute() || folder.starts_with("~"))?;
    real.canonicalize().ok().filter(|real| real.is_dir())
}

/// What a folder holds that is not hidden, in order of name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    let shown = all.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn absolute(path: &Path, dirs: &Dirs) -> Option<PathBuf> {
    path.strip_prefix("~").map_or_else(|_| std::path::absolute(path).ok(), |rest| Some(dirs.user.join(rest)))
}
