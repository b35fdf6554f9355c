//! Names that an instruction file gives as this repository's, and that none of its files has.
//!
//! Such a name may as well be a library's, so something beside it must show that the repository is meant: the
//! file that it is said to be in, the type that it is a member of, or the names that it is listed with.

use helix_bg_text::words::{self, is_compound};

use super::blobs::Needle;
use super::change::{self, Change, ChangeKind, Respelling};
use super::history::Step;
use super::missing::is_stand_in;
use super::outline::is_variable;
use super::reference::{Claim, Symbol};
use super::role::Role;
use super::symbols;
use super::tree::Tree;

/// One name of the repository in a list may be chance.
const LEAST_OWN_KIN: usize = 2;

pub fn symbol(tree: &Tree, symbol: &Symbol, claim: &Claim, step: Step) -> Option<Change> {
    let name = &symbol.name;
    // Agents join the names of a server and its tool by two underscores.
    if !is_compound(name) || name.contains("__") || is_stand_in(name) || is_there(tree, name) {
        return None;
    }
    let missing = |path: &str| {
        Change::new(name, ChangeKind::Missing, change::unblamed(path, "", tree.history.commits[step].time))
    };
    let parts = words::parts(name);
    let pascal = spellings(&parts)[0].clone();
    if name.starts_with(char::is_uppercase)
        && pascal.eq_ignore_ascii_case(name)
        && symbols::is_defined(tree, &pascal)
    {
        let respelling = Some(Respelling::Name(pascal.clone()));
        return Some(Change { now: Some(pascal), respelling, ..missing("") }).filter(|_| symbol.quoted);
    }
    let history = &tree.history;
    let mut places =
        symbol.places.iter().flat_map(|place| history.ending_with(place.trim_start_matches("./")));
    let place = places.find(|path| history.exists(path, history.last()));
    let is_ours = match &symbol.qualifier {
        Some(owner) if owner.starts_with(char::is_uppercase) => {
            symbols::is_defined(tree, owner) || place.is_some() && symbol.scoped
        }
        _ => place.is_some() || is_among_own(tree, &parts, &claim.kin),
    };
    (is_ours && !may_be_derived(tree, name, &parts) && !tree.is_in_data(name))
        .then(|| missing(place.unwrap_or_default()))
}

fn is_there(tree: &Tree, name: &str) -> bool {
    tree.has_stem(name) || tree.is_in_code(name) || tree.is_in_tests(name)
}

/// Whether most of the names are the repository's files, functions and types, and hardly any is one that it only
/// uses. Its strings, fields and variables may be another's vocabulary. One that starts or ends with the same word
/// counts twice.
fn is_among_own(tree: &Tree, parts: &[&str], kin: &[String]) -> bool {
    let is_own = |name: &&String| {
        tree.has_stem(name) || symbols::is_defined(tree, name) || tree.has_stem(&format!("test_{name}"))
    };
    let (own, others): (Vec<&String>, Vec<&String>) = kin.iter().partition(is_own);
    let is_alike = |name: &&&String| {
        let theirs = words::parts(name);
        theirs.first() == parts.first() || theirs.last() == parts.last()
    };
    let borrowed = others.iter().filter(|name| tree.is_in_code(name)).count();
    own.len() + own.iter().filter(is_alike).count() >= LEAST_OWN_KIN
        && own.len() >= others.len()
        && own.len() > 2 * borrowed
}

/// Frameworks spell a name in another case, and add a word to it: `TILL_TAX_RATE` sets `taxRate`.
fn may_be_derived(tree: &Tree, name: &str, parts: &[&str]) -> bool {
    let is_type = name.starts_with(char::is_uppercase) && !is_variable(name);
    let is_whole = is_type || parts[0] == "test";
    let shorter =
        [&parts[1..], &parts[..parts.len() - 1]].into_iter().filter(|rest| !is_whole && rest.len() > 1);
    let mut forms = [parts].into_iter().chain(shorter).flat_map(spellings);
    forms.any(|form| {
        form != name
            && (tree.has_stem(&form) || !tree.present_with(&Needle::new(&form), Role::Code).is_empty())
    })
}

/// As `TaxRate`, `taxRate`, `tax_rate`, `tax-rate` and `TAX_RATE`.
fn spellings(parts: &[&str]) -> [String; 5] {
    let lower: Vec<String> = parts.iter().map(|part| part.to_lowercase()).collect();
    let capital = |part: &String| {
        let mut letters = part.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let camel = lower.iter().take(1).cloned().chain(lower.iter().skip(1).map(capital)).collect();
    [
        lower.iter().map(capital).collect(),
        camel,
        lower.join("_"),
        lower.join("-"),
        lower.join("_").to_uppercase(),
    ]
}
