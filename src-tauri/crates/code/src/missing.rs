//! Paths that an instruction file gives as this repository's, and that it does not have.
//!
//! With no history to prove that the repository was meant, the path must lead into one of its folders, and
//! must not be one that a build, the program or the user makes.

use std::path::Path;

use helix_bg_text::lexicon::among;

use super::change::{self, Change, ChangeKind, Respelling};
use super::history::{History, Step};
use super::paths;
use super::reference::Claim;
use super::role::{self, Role};
use super::tree::Tree;

/// Words that stand in for a name.
const PLACEHOLDERS: &str =
    "foo bar baz qux xxx xx xyz x nn nnn yyyy name example sample my your some another path new";
/// Words that hardly ever start anything but a path.
const SOURCE_FOLDERS: &str = "src lib app apps packages crates cmd internal pkg";
/// What builds and programs write to, even where no `.gitignore` says so.
const MADE_FOLDERS: &str =
    "dist build out output target generated gen tmp temp cache logs data coverage .git";
/// Any project has a `src/` and a `tests/`.
const LEAST_KIN: usize = 3;

pub fn path(tree: &Tree, root: &Path, spelled: &str, claim: &Claim, step: Step) -> Option<Change> {
    let (lead, end) = paths::split_lead(root, spelled)?;
    let (history, name) = (&tree.history, role::file_name(end));
    let is_file = role::is_written_by_hand(name);
    // `tools/list` may be a method, and `docs/update` a branch.
    let top = end.split_once('/').map_or("", |(top, _)| top);
    let is_spelled_as_path = spelled.ends_with('/') || lead == "./" || end.matches('/').count() > 1;
    let is_folder = !name.contains('.')
        && (is_spelled_as_path
            || claim.is_run
            || among(SOURCE_FOLDERS, top)
            || among(role::SCRIPT_FOLDERS, top));
    if !(is_file || is_folder)
        || lead.contains("..")
        || is_stand_in(end)
        || among(paths::COMMON_NAMES, name)
        || is_present(history, end, claim)
    {
        return None;
    }
    let whole =
        anchored(history, end, claim, lead == "./").or_else(|| beside_kin(history, root, end, claim))?;
    if paths::is_outside_git(tree, &whole) || whole.split('/').any(|part| among(MADE_FOLDERS, part)) {
        return None;
    }
    if !is_file && !claim.is_run && !among(role::SCRIPT_FOLDERS, top) && !is_among_code(history, &whole) {
        return None;
    }
    let mut namesakes = history.ending_with(name).filter(|path| history.exists(path, history.last()));
    let (namesake, more) = (namesakes.next(), namesakes.next());
    // `nginx.conf.j2` is what `nginx.conf` is made from.
    let is_template = |path: &str| is_file && role::file_name(path).starts_with(&format!("{name}."));
    let has_template = || history.with_stem(role::stem(name)).any(is_template);
    if namesake.is_none() && (has_template() || is_made_by_code(tree, name, is_file)) {
        return None;
    }
    let plain = paths::module(&whole);
    let mut present =
        history.files.keys().map(|path| &**path).filter(|path| history.exists(path, history.last()));
    let twin = present.find(|path| is_file && paths::module(path) == plain);
    let now = twin.or(namesake.filter(|path| more.is_none() && is_file && role::has_distinct_name(path)));
    let is_from_root = claim.parent.is_empty() && whole == end;
    Some(Change {
        now: now.map(str::to_owned),
        respelling: now.filter(|_| is_from_root).map(|now| Respelling::FromRoot(format!("{lead}{now}"))),
        ..Change::new(spelled, ChangeKind::Missing, change::unblamed(&whole, "", history.commits[step].time))
    })
}

/// One of a rule's `paths:`, where none of them matches a file: the rule is never loaded.
pub fn scope(tree: &Tree, glob: &str, all: &[String], step: Step) -> Option<Change> {
    let history = &tree.history;
    for glob in all {
        let matcher = paths::matcher(glob)?;
        let mut present = history.files.iter().filter(|(_, file)| file.at(history.last()).is_some());
        if present.any(|(path, _)| matcher(path)) || paths::is_outside_git(tree, &glob.replace('*', "x")) {
            return None;
        }
    }
    Some(Change::new(glob, ChangeKind::Missing, change::unblamed(glob, "", history.commits[step].time)))
}

pub fn is_stand_in(path: &str) -> bool {
    let words = path.split(|c: char| !c.is_alphanumeric()).flat_map(helix_bg_text::words::parts);
    ["..", "XXX", "NNN"].iter().any(|blank| path.contains(blank))
        || path.contains(['$', '@', '~', '+'])
        || path.ends_with(['-', '_'])
        || role::stem(path).rsplit(['-', '_']).next().is_some_and(|last| last.parse::<u32>().is_ok())
        || words.into_iter().any(|word| among(PLACEHOLDERS, &word.to_lowercase()))
}

/// Also as an import spells it: with no extension, or with that of the compiled file.
fn is_present(history: &History, end: &str, claim: &Claim) -> bool {
    let module = end.strip_suffix(".js").or((!role::file_name(end).contains('.')).then_some(end));
    let is_it = |path: &str| {
        let is_module = || {
            module.is_some_and(|module| role::is_end_of(path.rsplit_once('.').map_or(path, |p| p.0), module))
        };
        role::is_end_of(path, end) || is_module()
    };
    // A drawing of folders may skip a level, so an entry counts anywhere below its folder.
    let folder = role::file_name(claim.parent.trim_end_matches('/'));
    let is_top = history.ending_with(folder).next().is_none();
    let is_below = |path: &str| is_top || path.split('/').any(|part| part == folder);
    history
        .with_stem(role::stem(end))
        .any(|path| is_it(path) && is_below(path) && history.exists(path, history.last()))
}

/// The path from the top, if the folders that lead to it show that this repository is meant.
fn anchored(history: &History, end: &str, claim: &Claim, is_command: bool) -> Option<String> {
    let is_folder =
        |path: &str| history.exists(path, history.last()) && role::role(&format!("{path}/")) != Role::Foreign;
    let anywhere = |parent: &str| history.ending_with(parent).find(|path| is_folder(path)).map(str::to_owned);
    let is_written_in = |language| history.files.values().any(|file| file.language == Some(language));
    if let Some(drawn) = claim.parent.strip_suffix('/') {
        // The top of a drawing is often the name of the project.
        let parent = anywhere(drawn).or_else(|| anywhere(drawn.split_once('/')?.1))?;
        return (!claim.is_portable).then(|| within(&parent, end));
    }
    let Some((parent, name)) = end.rsplit_once('/') else {
        let is_script = is_command && role::language(end) == Some(role::Language::Shell);
        let is_source = role::has_distinct_name(end) && role::language(end).is_some_and(is_written_in);
        let is_page = claim.is_pointer && role::is_document(end);
        return ((is_script || is_source || is_page) && !claim.is_portable)
            .then(|| within(&claim.folder, end));
    };
    // A skill or command may have been written for any repository, so only its own folder counts.
    let bases = Path::new(&claim.folder).ancestors().take(if claim.is_portable { 1 } else { usize::MAX });
    let two_deep = parent.match_indices('/').nth(1).map_or(parent, |(at, _)| &parent[..at]);
    let base = bases.filter_map(Path::to_str).find(|base| is_folder(&within(base, two_deep)));
    let is_source = role::language(end).is_some_and(is_written_in) && !claim.is_portable;
    let holds_code = |top: &str| is_source || among(SOURCE_FOLDERS, top) && !claim.is_portable;
    let top = end.split('/').next().filter(|top| holds_code(top) && is_folder(&within(&claim.folder, top)));
    let is_telling = parent.contains('/') && !claim.is_portable || is_source && role::has_distinct_name(end);
    let below = || Some(within(&anywhere(parent).filter(|_| is_telling)?, name));
    base.or(top.map(|_| &*claim.folder)).map(|base| within(base, end)).or_else(below)
}

/// The path from the top, if most of those that it is listed or drawn with are in one folder of this repository.
fn beside_kin(history: &History, root: &Path, end: &str, claim: &Claim) -> Option<String> {
    let is_project = |name: &str| root.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let drawn = claim.parent.trim_end_matches('/');
    if claim.is_portable || is_project(end) || !(["", "."].contains(&drawn) || is_project(drawn)) {
        return None;
    }
    let holds_most = |base: &&str| {
        let is_there = |other: &&String| history.exists(&within(base, other), history.last());
        let there = claim.kin.iter().filter(is_there).count();
        there >= LEAST_KIN && 3 * there >= 2 * claim.kin.len()
    };
    Path::new(&claim.folder)
        .ancestors()
        .filter_map(Path::to_str)
        .find(holds_most)
        .map(|base| within(base, end))
}

/// Git holds no empty folder. One for messages, uploads or reports may well be empty, and one for code is not.
fn is_among_code(history: &History, folder: &str) -> bool {
    let mut above = folder.rmatch_indices('/').map(|(at, _)| &folder[..at]);
    above.find(|parent| history.exists(parent, history.last())).is_none_or(|parent| {
        history.under(parent).any(|(_, file)| file.language.is_some() && file.at(history.last()).is_some())
    })
}

fn within(base: &str, path: &str) -> String {
    if base.is_empty() { path.to_owned() } else { format!("{base}/{path}") }
}

pub fn is_made_by_code(tree: &Tree, name: &str, is_file: bool) -> bool {
    let forms = ['/', '"', '\'', ' '].map(|before| format!("{before}{name}"));
    let forms = &forms[..if is_file { 4 } else { 3 }];
    tree.is_on_a_line(name, |line| forms.iter().any(|form| line.contains(form)))
}
