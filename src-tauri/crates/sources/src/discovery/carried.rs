//! The folders whose notes git does not carry, and which of their files may travel.

use std::path::{Path, PathBuf};

use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::purpose::Agent;
use helix_bg_core::source::{Source, SourceKind, files};
use serde::{Deserialize, Serialize};

use super::{projects, real, settings_folder, slug};

/// It need not exist yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Folder {
    pub path: PathBuf,
    pub holds: Holds,
    pub project: Option<String>,
    /// The project's top folder, if it is on this machine.
    pub code: Option<PathBuf>,
    /// What tells it from the usual folder of its kind, for which this is empty.
    pub part: String,
}

/// Bundles hold these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Holds {
    HelixLog,
    ClaudeMemory,
    GeminiMemory,
    /// What Claude Code keeps in a repository for one user.
    LocalRules,
    ClaudeRules,
    CodexRules,
    GeminiRules,
}

impl Holds {
    /// The files, and the folders of files, that travel. The empty name is the whole folder.
    fn parts(self) -> &'static [&'static str] {
        match self {
            Self::HelixLog => &[],
            Self::ClaudeMemory | Self::GeminiMemory => &[""],
            Self::LocalRules => &["CLAUDE.local.md", ".claude/agent-memory-local"],
            Self::ClaudeRules => &["CLAUDE.md", "rules", "agent-memory"],
            Self::CodexRules => &["AGENTS.md", "AGENTS.override.md"],
            Self::GeminiRules => &["GEMINI.md"],
        }
    }

    /// Whether a file of this name, from the folder, may travel. Names from other machines must pass this.
    pub fn admits(self, name: &str) -> bool {
        let is_plain = |part: &str| {
            (1..=255).contains(&part.len()) && !part.starts_with('.') && !part.contains(char::is_control)
        };
        let is_in = |top: &&str| match *top {
            top if files::is_markdown(top.as_ref()) => name == top,
            "" => name.split('/').all(is_plain),
            top => (name.strip_prefix(top).and_then(|rest| rest.strip_prefix('/')))
                .is_some_and(|rest| rest.split('/').all(is_plain)),
        };
        name.len() <= 512 && files::is_markdown(name.as_ref()) && self.parts().iter().any(is_in)
    }
}

impl Folder {
    pub fn source(&self) -> Source {
        let kind = match self.holds {
            Holds::HelixLog => SourceKind::Helix,
            Holds::ClaudeMemory => SourceKind::ClaudeMemory,
            _ => SourceKind::Markdown,
        };
        Source { kind, path: self.path.clone() }
    }

    /// The names of its Markdown files that travel.
    pub fn files(&self) -> Vec<String> {
        let tops = self.holds.parts().iter().map(|part| self.path.join(part)).filter(|top| top.exists());
        let listed =
            tops.filter_map(|path| files::list(&Source { kind: SourceKind::ClaudeMemory, path }).ok());
        let name = |path: PathBuf| Some(path.strip_prefix(&self.path).ok()?.to_str()?.to_owned());
        listed.flat_map(|it| it.files).filter_map(name).filter(|name| self.holds.admits(name)).collect()
    }
}

/// `sources` are those that are read, the usual log first.
pub fn folders(dirs: &Dirs, config: &Config, sources: &[Source]) -> Vec<Folder> {
    let survey = super::survey(dirs, config);
    let plain = |holds, path| Folder { path, holds, project: None, code: None, part: String::new() };
    let last_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut all = Vec::new();
    for (agent, holds) in [
        (Agent::ClaudeCode, Holds::ClaudeRules),
        (Agent::Codex, Holds::CodexRules),
        (Agent::Gemini, Holds::GeminiRules),
    ] {
        all.push(plain(holds, real(&settings_folder(agent, dirs))));
    }
    let filed = all[0].path.join("projects");
    // A longer name would end in a hash, which only Claude Code can work out.
    let memory_of = |code: &Path| {
        let name = Some(slug::of(code)).filter(|name| name.len() <= slug::LONGEST)?;
        Some(real(&real(&filed).join(name).join("memory")))
    };

    let named = survey.projects.iter().map(|(code, it)| (code, it.name.clone(), &it.memories[..]));
    let empty = survey.without_notes.iter().map(|code| (code, projects::name_of(code, 1), &[][..]));
    for (code, name, memories) in named.chain(empty) {
        let own = |holds, path| Folder {
            project: Some(name.clone()),
            code: Some(code.clone()),
            ..plain(holds, path)
        };
        all.push(own(Holds::LocalRules, code.clone()));
        let of = |wanted| memories.iter().filter(move |(agent, _)| *agent == wanted).map(|(_, path)| path);
        all.extend(of(Agent::Gemini).take(1).map(|path| own(Holds::GeminiMemory, path.clone())));
        // One that the settings have moved is in use. Any other was begun in a subfolder or a worktree.
        let moved = of(Agent::ClaudeCode).rfind(|path| files::memory_slug(path).is_none()).cloned();
        let usual = memory_of(code).filter(|path| path.is_dir() || of(Agent::ClaudeCode).next().is_none());
        let main = moved.or(usual).or(of(Agent::ClaudeCode).next().cloned());
        for other in of(Agent::ClaudeCode).filter(|path| Some(*path) != main.as_ref()) {
            let slug = other.parent().map(last_name).unwrap_or_default();
            let part = format!("-{}", slug.strip_prefix(&slug::of(code)).unwrap_or(&slug));
            all.push(Folder { part, ..own(Holds::ClaudeMemory, other.clone()) });
        }
        all.extend(main.map(|path| own(Holds::ClaudeMemory, path)));
    }
    // The memory of the home folder, and that of projects whose code is not here.
    let of_home = memory_of(&survey.home);
    for source in survey.sources.iter().filter(|source| source.kind == SourceKind::ClaudeMemory) {
        if !all.iter().any(|folder| folder.path == source.path) && Some(&source.path) != of_home.as_ref() {
            let project = survey.owner_of_memory(&source.path).and_then(|owner| owner.project);
            let part = if project.is_none() { dirs.abbreviate(&source.path) } else { String::new() };
            all.push(Folder { project, part, ..plain(Holds::ClaudeMemory, source.path.clone()) });
        }
    }
    all.extend(of_home.map(|path| plain(Holds::ClaudeMemory, path)));

    let is_ignored = super::ignoring(dirs, config);
    all.retain(|folder| {
        (config.sources.discover || sources.iter().any(|source| source.path == folder.path))
            && ![Some(&folder.path), folder.code.as_ref()].into_iter().flatten().any(|path| is_ignored(path))
            && !folder.project.as_ref().is_some_and(|name| config.ignores_project(name))
    });
    let logs = sources.iter().filter(|source| source.kind == SourceKind::Helix).enumerate();
    all.extend(logs.map(|(i, log)| {
        let part = if i == 0 { String::new() } else { last_name(&log.path) };
        Folder { part, ..plain(Holds::HelixLog, log.path.clone()) }
    }));
    // Two projects may share a memory folder.
    let mut seen = std::collections::HashSet::new();
    all.retain(|folder| seen.insert((folder.path.clone(), folder.holds)));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_its_folder_or_reaches_an_agents_settings() {
        for name in ["hours.md", "team/Style guide.md"] {
            assert!(Holds::ClaudeMemory.admits(name), "{name}");
        }
        for name in
            ["../a.md", "/a.md", "a/../../b.md", "a//b.md", "./a.md", ".git/a.md", "a\n.md", "a.sh", ""]
        {
            assert!(!Holds::ClaudeMemory.admits(name), "{name}");
        }
        assert!(Holds::ClaudeRules.admits("CLAUDE.md") && Holds::ClaudeRules.admits("rules/go.md"));
        for name in ["commands/ship.md", "projects/-a/memory/b.md", "rules/../agents/a.md", "rulesx/a.md"] {
            assert!(!Holds::ClaudeRules.admits(name), "{name}");
        }
        assert!(!Holds::LocalRules.admits("CLAUDE.md") && !Holds::HelixLog.admits("a.md"));
    }
}
