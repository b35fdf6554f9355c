//! Which files a source holds, and their bytes.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use super::stamp::stamp;
use super::walk::{Ignoring, reaches, walk};
use crate::checkout;
use crate::problem::Problem;
use crate::purpose::Agent;
use crate::source::{Source, SourceKind};

pub const INDEX: &str = "MEMORY.md";
/// What Claude Code loads of the index.
pub const LOADED_LINES: usize = 200;
pub const LOADED_BYTES: usize = 25_000;

pub const LARGEST_FILE_BYTES: u64 = 4 << 20;
/// The largest public Obsidian vaults have about a fifth as many.
const MOST_FILES: usize = 100_000;

/// Relative to a repository, in the order in which they are preferred for a new entry.
pub const INSTRUCTION_FILES: [&str; 8] = [
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "AGENTS.md",
    "GEMINI.md",
    "CLAUDE.local.md",
    "AGENTS.override.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
];
pub const SKILL: &str = "SKILL.md";
const RULE_FOLDERS: [&str; 5] =
    [".claude/rules", ".cursor/rules", ".github/instructions", ".clinerules", ".windsurf/rules"];
/// Commands, subagents and skills, which an agent loads when they are called for.
const PROCEDURE_FOLDERS: [&str; 12] = [
    ".claude/commands",
    ".claude/agents",
    ".claude/skills",
    ".agents/skills",
    ".codex/prompts",
    ".codex/skills",
    ".gemini/agents",
    ".gemini/skills",
    ".cursor/commands",
    ".github/prompts",
    ".github/agents",
    ".github/skills",
];
/// The names of files and folders that only one agent looks at.
const OWN_NAMES: [(Agent, &[&str]); 5] = [
    (Agent::ClaudeCode, &["CLAUDE.md", "CLAUDE.local.md", ".claude"]),
    (Agent::Codex, &["AGENTS.override.md", ".codex"]),
    (Agent::Gemini, &["GEMINI.md", ".gemini"]),
    (Agent::Copilot, &["copilot-instructions.md", ".github"]),
    (Agent::Cursor, &[".cursorrules", ".cursor"]),
];

/// Paths as they were found, with symlinks unresolved, in order of name.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// Files and folders that could not be listed.
    pub failures: Vec<(PathBuf, Problem)>,
}

/// Imported files are not listed, as only their importers name them.
pub fn list(source: &Source) -> Result<Listing> {
    let root = &source.path;
    let unreadable = || format!("{}: cannot be read", root.display());
    // The user's first rule for every project makes the file.
    if is_instructions(root) && root.symlink_metadata().is_err() {
        return Ok(Listing::default());
    } else if !root.metadata().with_context(unreadable)?.is_dir() {
        return Ok(Listing { files: vec![root.clone()], failures: Vec::new() });
    }
    root.read_dir().with_context(unreadable)?;
    Ok(match source.kind {
        SourceKind::Instructions => instructions(root),
        SourceKind::ClaudeMemory => walk(root, Ignoring::Nothing, MOST_FILES, is_markdown),
        _ if memory_slug(root).is_some() => walk(root, Ignoring::Nothing, MOST_FILES, is_markdown),
        _ => {
            let listing = walk(root, Ignoring::AsGitDoes, MOST_FILES, is_markdown);
            // The user named this folder, though its repository ignores all that is in it.
            if listing.files.is_empty() {
                walk(root, Ignoring::Within, MOST_FILES, is_markdown)
            } else {
                listing
            }
        }
    })
}

/// Whether [`list`] would give a file at or below the source's path, if it were there.
pub fn would_list(source: &Source, file: &Path) -> bool {
    let root = &source.path;
    if source.kind != SourceKind::Instructions || file == root {
        return file == root || (is_markdown(file) && reaches(root, file, false));
    }
    let mut folders = RULE_FOLDERS.iter().chain(&PROCEDURE_FOLDERS).map(|it| root.join(it));
    INSTRUCTION_FILES.iter().any(|name| root.join(name) == file)
        || folders.any(|folder| file.starts_with(&folder) && wanted_in(&folder)(file))
        || (is_markdown(file) && is_instructions(file) && reaches(root, file, true))
}

/// The error does not name the file.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large = "is larger than the limit of 4 MiB for a Markdown file: split it";
    let metadata = path.metadata()?;
    // Opening a named pipe would wait for ever.
    ensure!(metadata.is_file(), "is not a regular file");
    ensure!(metadata.len() <= LARGEST_FILE_BYTES, too_large);
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(LARGEST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_FILE_BYTES, too_large);
    Ok(bytes)
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|it| ["md", "markdown", "mdc"].iter().any(|e| it.eq_ignore_ascii_case(e)))
}

/// Whether an agent loads the file by its name, as a list of rules.
pub fn is_instructions(path: &Path) -> bool {
    let own = path.file_name().unwrap_or_default();
    // `docs/claude.md` or `docs/models/claude.md` is a page about that product.
    let any_case = !path.ancestors().skip(1).take(2).any(|folder| folder.ends_with("docs"));
    let mut names = INSTRUCTION_FILES.iter().filter_map(|file| file.rsplit('/').next());
    names.any(|name| own == name || (any_case && own.eq_ignore_ascii_case(name)))
        || is_within(path, &RULE_FOLDERS)
}

/// Whether it is part of a skill, a command or a subagent, each of which must be complete in itself.
pub fn is_procedure(path: &Path) -> bool {
    // Tools that are not looked for lay theirs out in the same way.
    let is_of_a_tool = |folder: &Path| {
        let tool = folder.parent().and_then(Path::file_name);
        ["agents", "commands", "prompts"].iter().any(|name| folder.ends_with(name))
            && tool.is_some_and(|tool| tool.as_encoded_bytes().starts_with(b"."))
    };
    path.ends_with(SKILL) || is_within(path, &PROCEDURE_FOLDERS) || path.parent().is_some_and(is_of_a_tool)
}

/// The only agent that looks at a file in this place. `AGENTS.md` serves several.
pub fn agent_of(path: &Path) -> Option<Agent> {
    // A worktree is a whole repository, whoever made it.
    path.iter().rev().take_while(|part| *part != "worktrees").find_map(|part| {
        let has_it = |names: &[&str]| names.iter().any(|name| part == *name);
        OWN_NAMES.iter().find(|(_, names)| has_it(names)).map(|(agent, _)| *agent)
    })
}

/// Whether an agent that starts in this folder finds anything to load.
pub fn has_instructions(folder: &Path) -> bool {
    !top_instructions(folder).files.is_empty()
}

fn is_within(path: &Path, folders: &[&str]) -> bool {
    path.ancestors().any(|above| folders.iter().any(|folder| above.ends_with(folder)))
}

/// Transcripts and daily logs beside a memory index are not notes.
pub fn is_transcripts(folder: &Path) -> bool {
    (folder.ends_with("logs") || folder.ends_with("sessions"))
        && folder.parent().is_some_and(|top| memory_slug(top).is_some() || index_in(top).is_some())
}

/// The slug in `projects/<slug>/memory`.
pub fn memory_slug(memory: &Path) -> Option<&str> {
    let project = memory.parent().filter(|_| memory.ends_with("memory"))?;
    project.parent().filter(|all| all.ends_with("projects"))?;
    project.file_name()?.to_str().filter(|slug| slug.starts_with('-'))
}

/// The memory index of a folder, if it has one.
pub fn index_in(folder: &Path) -> Option<PathBuf> {
    let path = [INDEX, "MEMORY.MD"].map(|name| folder.join(name)).into_iter().find(|path| path.is_file())?;
    // On a file system that ignores case, a note named `memory.md` answers to this name too.
    folder.read_dir().ok()?.flatten().map(|entry| entry.path()).find(|found| *found == path)
}

pub(super) fn top_instructions(root: &Path) -> Listing {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let top: Vec<PathBuf> = entries(root).collect();
    let is_there =
        |folder: &&&str| top.iter().any(|it| folder.split('/').next().is_some_and(|f| it.ends_with(f)));
    let below = [".claude", ".github"].iter().filter(is_there).flat_map(|folder| entries(&root.join(folder)));
    let named = below.chain(top.iter().cloned()).filter(|path| is_instructions(path) && !path.is_dir());
    let mut listing = Listing { files: named.collect(), failures: Vec::new() };
    listing.files.sort();
    let folders = RULE_FOLDERS.iter().chain(&PROCEDURE_FOLDERS).filter(is_there).map(|it| root.join(it));
    for folder in folders.filter(|folder| folder.is_dir()) {
        let found = walk(&folder, Ignoring::Nothing, MOST_FILES, wanted_in(&folder));
        listing.files.extend(found.files);
        listing.failures.extend(found.failures);
    }
    listing
}

/// What else lies in a skill is its reference material, which is mostly about other people's code.
fn wanted_in(folder: &Path) -> fn(&Path) -> bool {
    if folder.ends_with("skills") { |path: &Path| path.ends_with(SKILL) } else { is_markdown }
}

fn instructions(root: &Path) -> Listing {
    let mut listing = top_instructions(root);
    // A folder outside git, such as the home folder, has no bounds to search within.
    if checkout::root_of(root).is_some() {
        let nested =
            walk(root, Ignoring::AllButOwnCode, MOST_FILES, |p| is_markdown(p) && is_instructions(p));
        let top: HashSet<PathBuf> = listing.files.iter().cloned().collect();
        listing.files.extend(nested.files.into_iter().filter(|path| !top.contains(path)));
    }
    listing
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_place_says_which_agent_loads_it() {
        for (path, agent) in [
            ("/kiln/web/CLAUDE.md", Some(Agent::ClaudeCode)),
            ("/kiln/AGENTS.md", None),
            ("/me/.codex/AGENTS.md", Some(Agent::Codex)),
            ("/kiln/.cursor/rules/js/style.mdc", Some(Agent::Cursor)),
            ("/kiln/.claude/worktrees/fix/AGENTS.md", None),
        ] {
            assert!(is_instructions(path.as_ref()), "{path}");
            assert_eq!(agent_of(path.as_ref()), agent, "{path}");
        }
        assert!(!is_instructions("/kiln/docs/gemini.md".as_ref()));
    }
}
