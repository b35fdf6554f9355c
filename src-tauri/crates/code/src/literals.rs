//! What became of a flag or a script.

use super::blobs::Needle;
use super::change::Verdict;
use super::history::{File, Step};
use super::outline::{self, Definition, Kind};
use super::paths;
use super::role::{self, Language, Role};
use super::symbols::{MOST_FILES, ended, suspects};
use super::tree::{Site, Tree};

pub fn check_flag(tree: &Tree, name: &str, step: Step) -> Verdict {
    // Go declares a flag in a field's tag.
    let bare = name.trim_start_matches('-');
    let is_tagged = || tree.is_on_a_line(bare, |line| line.contains(&format!("long:\"{bare}\"")));
    let may_hold = |file: &File| outline::may_hold_flag(&tree.blobs.text(file), name);
    let is_passed = |file: &File| may_hold(file) && tree.blobs.outline(file).quotes(name);
    match check(tree, name, Kind::Flag, step, &may_hold, &is_passed) {
        Verdict::Changed(_) if is_tagged() => Verdict::Intact,
        verdict => verdict,
    }
}

/// A name with hyphens: a command that the project installs, or one of its packages.
pub fn check_script(tree: &Tree, name: &str, step: Step) -> Verdict {
    let is_manifest = |file: &File| role::language(&file.path) == Some(Language::Manifest);
    let is_quoted = |file: &File| tree.blobs.outline(file).quotes(name);
    let verdict =
        check(tree, name, Kind::Script, step, &is_manifest, &|file| is_manifest(file) && is_quoted(file));
    if !matches!(verdict, Verdict::Unknown) {
        return verdict;
    }
    match paths::check_stem(tree, name, step) {
        Verdict::Changed(_) if tree.present_with(&Needle::new(name), Role::Code).iter().any(is_quoted) => {
            Verdict::Intact
        }
        verdict => verdict,
    }
}

/// `may_define` picks the files worth parsing, and `keeps` is a use that keeps the name alive.
fn check(
    tree: &Tree,
    name: &str,
    kind: Kind,
    step: Step,
    may_define: &dyn Fn(&File) -> bool,
    keeps: &dyn Fn(&File) -> bool,
) -> Verdict {
    let needle = Needle::new(name);
    let is_it = |definition: &Definition| definition.name == name && definition.kind == kind;
    let mut then = tree.changed_with(&needle, step, Role::Code);
    if then.len() > MOST_FILES {
        return Verdict::Intact;
    }
    then.retain(may_define);
    if then.is_empty() {
        return Verdict::Unknown;
    }
    let is_alive = |file: &File| keeps(file) || may_define(file) && !tree.sites(file, is_it).is_empty();
    if tree.present_with(&needle, Role::Code).iter().any(is_alive) {
        return Verdict::Intact;
    }
    let old: Vec<Site> =
        suspects(tree, then, &needle, name).iter().flat_map(|file| tree.sites(file, is_it)).collect();
    ended(tree, name, &old, step, &is_it).map_or(Verdict::Unknown, Verdict::from)
}
