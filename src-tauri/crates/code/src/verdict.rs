//! Which rule answers for which reference.

use std::path::Path;

use helix_bg_text::lexicon::among;
use helix_bg_text::words::{self, is_compound};

use super::blobs::Needle;
use super::change::{Change, ChangeKind, Verdict};
use super::history::{File, History, Step};
use super::manifests::Manifests;
use super::outline::is_variable;
use super::reference::{Claim, Reference};
use super::role::{self, Role};
use super::tree::Tree;
use super::{declared, invented, literals, missing, offered, paths, rivals, stubs, symbols, versions};

/// The most that [`earlier`] gives.
pub const EARLIER_STEPS: usize = 3;

/// What has become of a reference since `step`.
pub fn since(manifests: &Manifests, root: &Path, reference: &Reference, step: Step) -> Verdict {
    let tree = manifests.tree;
    let dependency = |name: &str| declared::check_dependency(manifests, name, step);
    match reference {
        Reference::Path(path) => match paths::check_path(tree, root, path, step) {
            Verdict::Intact => stubs::check(tree, path, step).map_or(Verdict::Intact, Verdict::from),
            // Settings that the program still looks for by name are the user's to make.
            Verdict::Changed(change)
                if change.now.is_none()
                    && !path.contains('/')
                    && role::is_data(path)
                    && missing::is_made_by_code(tree, path, true) =>
            {
                Verdict::Intact
            }
            verdict => verdict,
        },
        Reference::Glob(glob) => paths::check_glob(tree, root, glob, step),
        Reference::Scope { glob, .. } if !glob.contains(['*', '{']) => {
            paths::check_path(tree, root, glob, step)
        }
        Reference::Scope { glob, .. } => paths::check_glob(tree, root, glob, step),
        Reference::Symbol(symbol) => match symbols::check_symbol(tree, symbol, step) {
            Verdict::Changed(change) if change.now.is_none() && is_a_wire_name(tree, &symbol.name) => {
                Verdict::Intact
            }
            verdict => verdict,
        },
        Reference::Flag(flag, program) => match literals::check_flag(tree, flag, step) {
            Verdict::Changed(_)
                if program.as_ref().is_some_and(|name| !offered::is_own_program(tree, root, name)) =>
            {
                Verdict::Unknown
            }
            verdict => verdict,
        },
        Reference::Script(script) => match literals::check_script(tree, script, step) {
            // A job or a service may have had the name of a task, and outlived it.
            Verdict::Changed(_) if tree.is_in_data(script) => Verdict::Unknown,
            verdict => verdict,
        },
        Reference::Task(task, runner) => declared::check_task(manifests, task, runner, step),
        Reference::Word(word) => offered::check(tree, word, step).or(|| dependency(word)),
        Reference::Subcommand { program, name } => offered::check_subcommand(tree, root, program, name, step),
        Reference::Package(name) => dependency(name),
        Reference::Version(version) => versions::check(manifests, version, step),
    }
}

/// Whether a present field is known outside by this name: as a setting read from the environment, or through a
/// serialiser that is told to write `camelCase`.
fn is_a_wire_name(tree: &Tree, name: &str) -> bool {
    let field = words::parts(name).join("_").to_lowercase();
    if is_variable(name) {
        let declares =
            |line: &str| line.trim_start().strip_prefix(&field).is_some_and(|it| it.starts_with(':'));
        return tree.is_on_a_line(&field, declares);
    }
    let is_renamed = |file: &File| tree.blobs.text(file).contains("\"camelCase\"");
    name.starts_with(char::is_lowercase)
        && field != name
        && tree.present_with(&Needle::new(&field), Role::Code).iter().any(is_renamed)
}

/// Whether a reference was there at `step`, which is before it was written, and has gone.
pub fn before(
    manifests: &Manifests,
    root: &Path,
    reference: &Reference,
    is_portable: bool,
    step: Step,
) -> Verdict {
    let tree = manifests.tree;
    let is_unused = |name: &str| tree.present_with(&Needle::new(name), Role::Code).is_empty();
    let may_have_died = match reference {
        // Any repository that a skill is used on may have a `src/index.ts`.
        Reference::Path(path) | Reference::Glob(path) if is_portable && !role::has_distinct_name(path) => {
            false
        }
        Reference::Path(path) => {
            path.contains('/')
                || (role::is_written_by_hand(path) || role::is_data(path))
                    && !among(paths::COMMON_NAMES, path)
        }
        Reference::Glob(_) | Reference::Scope { .. } | Reference::Task(..) => true,
        // Whoever still writes down a variable that the code has stopped reading means it for another program.
        Reference::Symbol(symbol) if is_variable(&symbol.name) => false,
        Reference::Symbol(symbol) => {
            symbol.quoted && is_compound(&symbol.name) && !tree.is_in_code(&symbol.name)
        }
        Reference::Script(name) | Reference::Flag(name, _) | Reference::Package(name) => is_unused(name),
        Reference::Word(name) => (is_compound(name) || name.contains(['-', '/'])) && is_unused(name),
        Reference::Subcommand { .. } | Reference::Version(_) => false,
    };
    match may_have_died.then(|| since(manifests, root, reference, step)) {
        Some(Verdict::Changed(change)) => Change { kind: ChangeKind::Missing, ..*change }.into(),
        verdict => verdict.unwrap_or(Verdict::Unknown),
    }
}

/// What is wrong with a reference, written at `step`, of which the history knows nothing.
pub fn never(
    manifests: &Manifests,
    root: &Path,
    reference: &Reference,
    claim: &Claim,
    step: Step,
) -> Option<Change> {
    match reference {
        _ if !claim.is_plain => None,
        Reference::Path(path) => missing::path(manifests.tree, root, path, claim, step),
        Reference::Scope { glob, all } => missing::scope(manifests.tree, glob, all, step),
        _ if claim.is_portable => None,
        Reference::Task(name, runner) => declared::missing_task(manifests, name, runner, step),
        Reference::Symbol(symbol) => invented::symbol(manifests.tree, symbol, claim, step),
        Reference::Package(name) | Reference::Word(name) => rivals::replaced(manifests, name, step),
        Reference::Version(version) => versions::too_old(manifests, version, step),
        _ => None,
    }
}

/// When the repository last had a file of this name, which may be between the steps that are tried.
pub fn last_seen(history: &History, reference: &Reference) -> Option<Step> {
    match reference {
        Reference::Path(_) => {
            let end = reference.name().trim_start_matches("./");
            history.ending_with(end).filter_map(|path| history.last_seen(path)).max()
        }
        Reference::Symbol(symbol) => {
            history.with_stem(&symbol.name).filter_map(|path| history.last_seen(path)).max()
        }
        _ => None,
    }
}

/// The commit before `step`, and two further back. Those are rounded, so that lines share the files to be read.
pub fn earlier(step: Step) -> impl Iterator<Item = Step> {
    let mut steps =
        vec![step.saturating_sub(1), step.saturating_sub(2) / 32 * 32, step.saturating_sub(33) / 128 * 128];
    steps.dedup();
    steps.into_iter().filter(move |earlier| *earlier < step)
}
