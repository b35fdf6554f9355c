//! Whether a function takes other parameters than it did.

use helix_bg_text::words::is_compound;

use super::change::{Change, ChangeKind};
use super::history::Step;
use super::outline::{Definition, Parameter, names};
use super::reference::Symbol;
use super::role::{self, Language};
use super::trail;
use super::tree::{Site, Tree};

/// Rules out, without parsing, the usual case: one of the present declarations was there word for word.
pub fn may_differ(tree: &Tree, now: &[Site], step: Step) -> bool {
    now.iter().all(|site| {
        let is_unchanged = |then| then == site.file || tree.blobs.text(&then).contains(&header(tree, site));
        site.definition.parameters.is_some()
            && !tree.history.file(&site.file.path, step).is_some_and(is_unchanged)
    })
}

/// A definition's text up to its body.
pub fn header(tree: &Tree, site: &Site) -> String {
    let Definition { bytes, header_end, .. } = &site.definition;
    tree.blobs.text(&site.file).get(bytes.start..*header_end).unwrap_or_default().to_owned()
}

/// The change, if no way to call the function that `old` offered is left in `now`.
pub fn change(
    tree: &Tree,
    symbol: &Symbol,
    spelled: &str,
    old: &[Site],
    now: &[Site],
    step: Step,
) -> Option<Change> {
    let is_counterpart = |a: &Site, b: &Site| {
        a.definition.owner == b.definition.owner
            && role::language(&a.file.path) == role::language(&b.file.path)
    };
    let (was, is) = old.iter().find_map(|was| Some((was, now.iter().find(|is| is_counterpart(was, is))?)))?;
    let language = role::language(&was.file.path)?;
    let shown: Vec<&str> = (symbol.arguments.iter())
        .flat_map(|shown| shown.split([',', ':']))
        .filter_map(|item| names(item).next())
        .collect();
    let is_same = |a: &Definition, b: &Definition| match (&a.parameters, &b.parameters) {
        (Some(a), Some(b)) => {
            let (a, b) = passed(a, b, &shown);
            are_same(&a, &b, language, symbol.shows_arguments())
        }
        _ => true,
    };
    if old.iter().any(|was| now.iter().any(|is| is_same(&was.definition, &is.definition))) {
        return None;
    }
    let (before, after) = (was.definition.parameters.as_ref()?, is.definition.parameters.as_ref()?);
    // A bare `spawn(task)` calls no method, but a library's function of the same everyday name.
    if was.definition.owner.is_some() && symbol.qualifier.is_none() && !is_compound(spelled) {
        return None;
    }
    let is_shown =
        |list: &[Parameter]| list.iter().map(|parameter| parameter.name.as_str()).eq(shown.iter().copied());
    if !shown.is_empty() && is_shown(after) && !is_shown(before) {
        return None;
    }
    let stays = |other: &Definition| {
        other.name == symbol.name && other.owner == was.definition.owner && is_same(&was.definition, other)
    };
    let end = trail::follow(tree, was.clone(), step, &stays)?;
    let listed: Vec<&str> =
        after.iter().map(|parameter| if parameter.name.is_empty() { "_" } else { &parameter.name }).collect();
    let typed = || {
        after
            .iter()
            .map(|parameter| format!("{}: {}", parameter.name, parameter.shape.trim_start_matches(':')))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let is_retyped =
        before.iter().map(|parameter| &parameter.name).eq(after.iter().map(|parameter| &parameter.name));
    // A call that names no lost parameter still fits, if it leaves some out or as many are needed as before.
    let is_lost =
        |name: &&str| [before, after].map(|list| list.iter().any(|it| it.name == *name)) == [true, false];
    let needed = |list: &[Parameter]| list.iter().filter(|parameter| !parameter.is_optional).count();
    let is_partial = symbol.arguments.as_ref().is_some_and(|shown| shown.starts_with("..."));
    let may_fit = !is_retyped
        && !is_shown(before)
        && !shown.iter().any(is_lost)
        && (is_partial || needed(before) == needed(after));
    Some(Change {
        now: Some(format!("({})", if is_retyped { typed() } else { listed.join(", ") })),
        minor: !symbol.shows_arguments()
            || may_fit
            || is_retyped && is_shown(before) && !symbol.shows_types(),
        ..Change::new(spelled, ChangeKind::Signature, end.hunk(tree, None))
    })
}

/// The old and the new parameters, without the optional ones that a note's call has no need of.
fn passed<'a>(
    old: &'a [Parameter],
    new: &'a [Parameter],
    shown: &[&str],
) -> (Vec<&'a Parameter>, Vec<&'a Parameter>) {
    let is_shown = |parameter: &Parameter| shown.contains(&parameter.name.as_str());
    let old: Vec<_> = old.iter().filter(|parameter| !parameter.is_optional || is_shown(parameter)).collect();
    let is_needed =
        |parameter: &&Parameter| !parameter.is_optional || old.iter().any(|was| was.name == parameter.name);
    let new = new.iter().filter(is_needed).collect();
    (old, new)
}

/// Another name matters where callers write it, and another type where the compiler checks it. Either
/// alone matters elsewhere only to a note that spells the arguments out.
fn are_same(old: &[&Parameter], new: &[&Parameter], language: Language, is_spelled_out: bool) -> bool {
    let has_labels = matches!(language, Language::Python | Language::Swift);
    let has_types =
        !matches!(language, Language::Python | Language::JavaScript | Language::TypeScript | Language::Tsx);
    old.len() == new.len()
        && old.iter().zip(new).all(|(old, new)| {
            match (old.name == new.name || old.name.is_empty() && !has_labels, old.shape == new.shape) {
                (true, true) => true,
                (true, false) => !(has_types && is_spelled_out),
                (false, true) => !has_labels && !is_spelled_out,
                (false, false) => false,
            }
        })
}
