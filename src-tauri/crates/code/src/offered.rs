//! What became of a name that a program offers as a string: a tool, subcommand, route or key.

use std::path::Path;

use helix_bg_text::words;

use super::blobs::Needle;
use super::change::{Change, ChangeKind, Verdict};
use super::history::{File, Step};
use super::outline::{Definition, Kind};
use super::role::{self, Language, Role};
use super::symbols::{ended, suspects};
use super::tree::{Site, Tree};

/// Frameworks offer the type `FindOrderTool` as `find_order`.
const SUFFIXES: [&str; 3] = ["Tool", "Command", "Cmd"];

pub fn check(tree: &Tree, name: &str, step: Step) -> Verdict {
    let capitalised = capitalised(name);
    let types = SUFFIXES.map(|suffix| format!("{capitalised}{suffix}"));
    let mut spellings = [name, &capitalised].into_iter().chain(types.iter().map(String::as_str));
    let was_there = |spelling| !tree.changed_with(&Needle::new(spelling), step, Role::Code).is_empty();
    if !spellings.clone().any(was_there) || is_offered(tree, name, &capitalised, &types) {
        return Verdict::Unknown;
    }
    let change = spellings.find_map(|spelling| {
        let is_it = |definition: &Definition| {
            let is_command = || definition.owner.as_ref().is_some_and(|owner| owner.contains("Command"));
            definition.name == spelling
                && match definition.kind {
                    Kind::Offered => spelling == name,
                    Kind::Value => spelling == capitalised && is_command(),
                    Kind::Type => types.iter().any(|derived| derived == spelling),
                    _ => false,
                }
        };
        let needle = Needle::new(spelling);
        let files = suspects(tree, tree.changed_with(&needle, step, Role::Code), &needle, spelling);
        let old: Vec<Site> = files.iter().flat_map(|file| tree.sites(file, is_it)).collect();
        let change = ended(tree, name, &old, step, &is_it)?;
        Some(if spelling == name { change } else { Change::new(name, ChangeKind::Removed, change.hunk) })
    });
    change.filter(|change| !went_to_data(tree, change, name)).map_or(Verdict::Unknown, Verdict::from)
}

/// The second word of a command, if the first is this repository's program.
pub fn check_subcommand(tree: &Tree, root: &Path, program: &str, name: &str, step: Step) -> Verdict {
    match check(tree, name, step) {
        Verdict::Changed(change) if is_own_program(tree, root, program) => Verdict::Changed(change),
        _ => Verdict::Unknown,
    }
}

/// Whether the repository, some of its code, a package or an installed command has this name.
pub fn is_own_program(tree: &Tree, root: &Path, program: &str) -> bool {
    let mut namesakes = tree.history.with_stem(program).flat_map(|path| tree.history.under(path));
    let names_it = |line: &str| {
        ["name", "Name", "Use:", "prog"].iter().any(|key| line.contains(key))
            && ['"', '\''].iter().any(|mark| line.contains(&format!("{mark}{program}{mark}")))
    };
    let declares_it = |file: &File| {
        let is_it = |definition: &Definition| definition.name == program && definition.kind == Kind::Script;
        role::language(&file.path) == Some(Language::Manifest) && !tree.sites(file, is_it).is_empty()
            || tree.blobs.text(file).lines().any(names_it)
    };
    root.file_name().is_some_and(|name| name.eq_ignore_ascii_case(program))
        || namesakes.any(|(_, file)| file.role == Role::Code || file.is_executable)
        || tree.present_with(&Needle::new(program), Role::Code).iter().any(declares_it)
}

/// A name outlives its string wherever something else can give it: a field, a function, a case or a file.
fn is_offered(tree: &Tree, name: &str, capitalised: &str, types: &[String]) -> bool {
    let is_literal = |part: &&str| !part.is_empty() && !part.contains([':', '{', '}', '<', '>']);
    let last = name.rsplit(['/', '.']).find(is_literal).unwrap_or(name);
    if tree.has_stem(last) {
        return true;
    }
    if name.starts_with('/') {
        // A router may add the first parts of a route.
        let forms = ['/', '"', '\''].map(|before| format!("{before}{last}"));
        return tree.is_on_a_line(last, |line| forms.iter().any(|form| line.contains(form)));
    }
    let camel =
        capitalised.get(..1).unwrap_or_default().to_lowercase() + capitalised.get(1..).unwrap_or_default();
    let snake = words::parts(&last.replace('-', "_")).join("_").to_lowercase();
    let forms = [last, capitalised, &camel, &snake, &snake.replace('_', "-")];
    forms.into_iter().chain(types.iter().map(String::as_str)).any(|form| tree.is_in_code(form))
}

/// Whether the commit that ended it wrote it into a file of settings, which is not read as code.
fn went_to_data(tree: &Tree, change: &Change, name: &str) -> bool {
    let commit = tree.history.commits.iter().find(|commit| commit.id == change.hunk.commit);
    let written =
        commit.into_iter().flat_map(|commit| &commit.written).filter(|file| role::is_settings(&file.path));
    written
        .filter_map(|file| tree.present(&file.path))
        .any(|file| tree.blobs.count(&file, &Needle::new(name)) > 0)
}

/// `FindOrder` for `find_order` and `find-order`.
fn capitalised(name: &str) -> String {
    let capital = |part: &str| Some(part.get(..1)?.to_uppercase() + &part[1..]);
    name.split(|c: char| !c.is_ascii_alphanumeric()).filter_map(capital).collect()
}
