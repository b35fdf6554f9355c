//! The tasks and subcommands in a note's commands.

use std::ops::Range;
use std::sync::LazyLock;

use helix_bg_text::lexicon::among;
use regex::Regex;

use super::layout::{Layout, Setting};
use super::{Mention, Reference};
use crate::role::SCRIPT_FOLDERS;

/// Commands whose flags and subcommands are their own, whatever the project's are called.
const OTHERS_COMMANDS: &str = "git gh cargo rustup npm npx pnpm yarn bun pip pipx uv poetry pytest docker kubectl \
    brew curl wget go swift xcodebuild make cmake mvn gradle tsc eslint prettier ruff mypy grep rg ls rm rsync tar";
const INTERPRETERS: &str = "bash sh zsh source python python3 node tsx ts-node bun deno ruby php run";
/// Like those, they pass a flag on to what they start.
const LAUNCHERS: &str = "uvx bunx sudo time env just task";
/// How far before a flag its program is looked for.
const LONGEST_COMMAND: usize = 400;

/// The words before a task, the runner that they call, and whether they can run nothing but a task.
const RUNNERS: [(&str, &str, bool); 16] = [
    ("npm run", "npm", true),
    ("pnpm run", "npm", true),
    ("deno task", "npm", true),
    ("yarn run", "npm", false),
    ("bun run", "npm", false),
    ("pnpm", "npm", false),
    ("yarn", "npm", false),
    ("make", "make", true),
    ("just", "just", true),
    ("poe", "poe", true),
    ("mise run", "mise", true),
    ("task", "task", true),
    ("composer", "composer", false),
    ("rake", "rake", false),
    ("uv run", "python", false),
    ("poetry run", "python", false),
];

static TASK: LazyLock<Regex> = LazyLock::new(|| {
    let runners = RUNNERS.map(|(words, ..)| words).join("|");
    // Other options may lead to another folder's tasks.
    let options = r"(?: -j ?[0-9]*| -[sk]| --silent| [A-Z_]+=[0-9A-Za-z]+)*";
    let task = r"([a-z][0-9A-Za-z_:\-]*)(?:[ `\n]|$)";
    Regex::new(&format!(r"(?-u:\b)(?:uv run |poetry run )?({runners}){options} {task}"))
        .expect("a valid pattern")
});
static SUBCOMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:^[ $]*|`)([a-z][a-z0-9_\-]+) ([a-z][a-z0-9\-]{2,})(?:[ `]|$)")
        .expect("a valid pattern")
});

pub fn mentions(layout: &Layout) -> Vec<Mention> {
    let mut found = Vec::new();
    for (words, task) in TASK.captures_iter(layout.text).filter_map(|found| found.get(1).zip(found.get(2))) {
        let runner = RUNNERS.iter().find(|(listed, ..)| *listed == words.as_str());
        if let Some((_, runner, _)) = runner.filter(|_| layout.setting(task.start()) != Setting::Prose) {
            found.push(Mention::new(Reference::Task(task.as_str().to_owned(), runner), task.range()));
        }
    }
    for (program, name) in
        SUBCOMMAND.captures_iter(layout.text).filter_map(|found| found.get(1).zip(found.get(2)))
    {
        if !among(OTHERS_COMMANDS, program.as_str()) && layout.is_shell(program.start()) {
            let reference = Reference::Subcommand {
                program: program.as_str().to_owned(),
                name: name.as_str().to_owned(),
            };
            found.push(Mention::new(reference, name.range()));
        }
    }
    found
}

/// The flag at `range`, unless it is given to a well-known command.
pub fn flag(text: &str, range: &Range<usize>, setting: Setting) -> Option<Reference> {
    let start = text.ceil_char_boundary(range.start.saturating_sub(LONGEST_COMMAND));
    let before = text[start..range.start].replace("\\\n", " ");
    let (lead, command) =
        before.split_at(before.rfind(['`', '\n', '|', '&', ';', '(']).map_or(0, |at| at + 1));
    let mut own = command.split_whitespace().rev().take_while(|&word| word != "--" && word != "run");
    if own.any(|word| among(OTHERS_COMMANDS, word)) {
        return None;
    }
    let program =
        command.split_whitespace().find(|word| *word != "$" && !word.contains('=')).filter(|word| {
            (setting != Setting::Prose || lead.ends_with('('))
                && word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
                && ![OTHERS_COMMANDS, INTERPRETERS, LAUNCHERS].iter().any(|list| among(list, word))
        });
    Some(Reference::Flag(text[range.clone()].to_owned(), program.map(str::to_owned)))
}

/// Whether the command would fail for want of this task. `pnpm tsc` runs a program, but `pnpm lint:fix` cannot.
pub fn needs_task(layout: &Layout, name: &str, at: usize) -> bool {
    let Some(before) = layout.command_before(at).map(|words| words.join(" ")) else { return false };
    let is_whole = !name.ends_with([':', '-', '_']);
    let runs_it = |(words, _, only_tasks): &(&str, &str, bool)| {
        before.trim_start_matches("uv run ") == *words && (*only_tasks || name.contains(':'))
    };
    is_whole && RUNNERS.iter().any(runs_it)
}

/// Whether the path at `at` is the script that a command runs.
pub fn runs_path(layout: &Layout, at: usize) -> bool {
    layout.command_before(at).is_some_and(|words| match words.last() {
        Some(last) => among(INTERPRETERS, last) && !words.contains(&"vitest"),
        None => {
            let folder = layout.text[at..].split(['/', ' ', '\n']).next().unwrap_or_default();
            folder == "." || among(SCRIPT_FOLDERS, folder) || layout.setting(at) == Setting::Span
        }
    })
}

/// Whether a path is the first word of a command, and not only named.
pub fn is_program(layout: &Layout, path: &Range<usize>) -> bool {
    let is_alone = layout.fills_a_span(path) && !layout.text[path.clone()].starts_with("./");
    !is_alone && layout.command_before(path.start).is_some_and(|words| words.is_empty())
}
