//! A well-known tool or library that an instruction file names, where the repository uses its rival.

use super::change::{self, Change, ChangeKind};
use super::history::Step;
use super::manifests::{self, Manifests};
use super::outline::has_word;
use super::role::{self, Language};

/// The tools of a group do the same job.
const GROUPS: [&str; 14] = [
    "eslint biome oxlint",
    "prettier biome oxfmt dprint",
    "jest vitest mocha",
    "cypress playwright",
    "webpack vite tsup tsdown parcel",
    "zustand redux jotai mobx",
    "prisma drizzle-orm typeorm sequelize",
    "flask fastapi django",
    "husky lefthook",
    "black yapf ruff",
    "isort ruff",
    "flake8 pylint ruff",
    "mypy pyright basedpyright pyrefly",
    "poetry pipenv pdm",
];

/// The evidence is the line that lists the rival.
pub fn replaced(manifests: &Manifests, name: &str, step: Step) -> Option<Change> {
    let (tree, tool) = (manifests.tree, name.to_lowercase());
    let groups = GROUPS.iter().filter(|group| group.split(' ').any(|member| member == tool));
    let (file, rival) = groups.flat_map(|group| group.split(' ')).find_map(|rival| {
        let mut own = manifests.present().iter().filter(|(file, _)| !role::is_aside(&file.path));
        own.find(|(_, manifest)| !manifest.pins(rival).is_empty()).map(|(file, _)| (file, rival))
    })?;
    let mut files = tree.history.files.keys().filter_map(|path| tree.present(path));
    let has_trace = files.any(|file| {
        let can_run_it = crate::manifest::is_manifest(&file.path) && !crate::manifest::is_lock(&file.path)
            || role::language(&file.path) == Some(Language::Shell)
            || [".ini", ".cfg", "noxfile.py", "lefthook.yml", "-ci.yml"]
                .iter()
                .any(|end| file.path.ends_with(end));
        !role::is_document(&file.path) && role::file_name(&file.path).to_lowercase().contains(&tool)
            || can_run_it && has_word(&tree.blobs.text(&file).to_lowercase(), &tool)
    });
    // `black` is also a colour.
    if has_trace || tree.is_in_code(name) || tool != "black" && tree.is_in_code(&tool) {
        return None;
    }
    let text = tree.blobs.text(file);
    let line = manifests::line_with(&text, &[rival]).1;
    Some(Change::new(
        name,
        ChangeKind::Missing,
        change::unblamed(&file.path, line, tree.history.commits[step].time),
    ))
}
