//! What became of a symbol or an environment variable.

use helix_bg_text::lexicon::among;
use helix_bg_text::words::is_compound;

use super::blobs::Needle;
use super::change::{Change, ChangeKind, Respelling, Verdict};
use super::history::{File, Step};
use super::outline::{self, Definition, Kind, names};
use super::reference::Symbol;
use super::role::{self, Role};
use super::tree::{Site, Tree};
use super::{paths, signature, trail};

/// A word in more files than this is too common to tell which thing a note means.
pub const MOST_FILES: usize = 300;
/// Likewise for a name with more definitions.
const MOST_DEFINITIONS: usize = 8;
/// How many old files are parsed in search of a definition, the likeliest first.
const MOST_SUSPECTS: usize = 12;
/// A word in no more files than this is parsed in all of them, with no guessing.
const FEW_FILES: usize = 6;
/// Variables that the system and common tools define, whoever reads them.
const OTHERS_VARIABLES: &str = "XDG LC LD DYLD GIT GITHUB GH CI RUNNER CARGO RUST RUSTUP NODE NPM PIP UV JAVA HTTP HTTPS NO SSH SSL AWS DOCKER";

pub fn check_symbol(tree: &Tree, symbol: &Symbol, step: Step) -> Verdict {
    let mut search = Search { tree, symbol, step, needle: Needle::new(&symbol.name), role: Role::Code };
    let mut verdict = search.verdict();
    if !matches!(verdict, Verdict::Changed(_))
        && let Some(change) = search.left_its_module()
    {
        return change.into();
    }
    let is_distinct = is_compound(&symbol.name) && (symbol.quoted || symbol.arguments.is_some());
    // What the product never defined may be a name of its tests, or of a file.
    if matches!(verdict, Verdict::Unknown)
        && is_distinct
        && tree.present_with(&search.needle, Role::Code).is_empty()
    {
        search.role = Role::Test;
        verdict = search.verdict();
        if matches!(verdict, Verdict::Unknown) {
            verdict = paths::check_stem(tree, &symbol.name, step);
        }
    }
    verdict
}

/// Whether the project's present code defines a function or type of this name.
pub fn is_defined(tree: &Tree, name: &str) -> bool {
    let is_it = |it: &Definition| it.name == name && matches!(it.kind, Kind::Function | Kind::Type);
    let files = tree.present_with(&Needle::new(name), Role::Code);
    declaring_first(tree, files, name).0.iter().any(|file| !tree.sites(file, is_it).is_empty())
}

struct Search<'a> {
    tree: &'a Tree<'a>,
    symbol: &'a Symbol,
    step: Step,
    needle: Needle,
    role: Role,
}

impl Search<'_> {
    fn verdict(&self) -> Verdict {
        let Self { tree, symbol, step, needle, role } = self;
        let (mut then, owner) = (tree.changed_with(needle, *step, *role), self.owner().map(Needle::new));
        let has_owner = |file: &File| owner.as_ref().is_none_or(|owner| tree.blobs.count(file, owner) > 0);
        then.retain(has_owner);
        if then.is_empty() {
            return Verdict::Unknown;
        }
        let mut present = tree.present_with(needle, *role);
        let everywhere = present.clone();
        present.retain(has_owner);
        if present.len() > if self.is_word() { FEW_FILES } else { MOST_FILES } {
            return Verdict::Intact;
        }
        let (likely, others) = declaring_first(tree, present, &symbol.name);
        let present = [&likely[..], &others].concat();
        let mut now = Vec::new();
        for (i, file) in present.iter().enumerate() {
            // Once code is seen to use the name, a definition that was missed can only mean silence.
            let is_used = || tree.blobs.outline(&present[i - 1]).uses(&symbol.name);
            if i > 0 && i >= likely.len() && (!now.is_empty() || owner.is_none() && is_used()) {
                break;
            }
            now.extend(tree.sites(file, |definition| self.is_named(definition)));
            let is_settled = now.iter().any(|site| site.definition.kind == Kind::Value);
            if is_settled || now.len() > MOST_DEFINITIONS {
                return Verdict::Intact;
            }
            if now.iter().any(|site| site.definition.kind != Kind::Function) {
                break;
            }
        }
        if now.is_empty() {
            return self
                .without_definition(then, &present, &everywhere)
                .map_or(Verdict::Unknown, Verdict::from);
        }
        let changed = self.left_its_file(&then, &now).or_else(|| self.signature(then, &now));
        changed.map_or(Verdict::Intact, Verdict::from)
    }

    /// Whether only its backticks set it apart from an ordinary word.
    fn is_word(&self) -> bool {
        let Symbol { name, arguments, .. } = self.symbol;
        !is_compound(name)
            && self.owner().is_none()
            && arguments.is_none()
            && !name.starts_with(char::is_uppercase)
    }

    /// The qualifier, if it is spelled like a type.
    fn owner(&self) -> Option<&str> {
        self.symbol.qualifier.as_deref().filter(|qualifier| qualifier.starts_with(char::is_uppercase))
    }

    fn spelled(&self) -> String {
        let Symbol { name, scoped, .. } = self.symbol;
        self.owner()
            .map_or(name.clone(), |owner| format!("{owner}{}{name}", if *scoped { "::" } else { "." }))
    }

    fn is_named(&self, definition: &Definition) -> bool {
        definition.name == self.symbol.name
            && !matches!(definition.kind, Kind::Extension | Kind::Script | Kind::Offered)
            && (self.owner().is_none()
                || definition.owner.is_none()
                || definition.owner.as_deref() == self.owner())
    }

    /// Whether the note can be taken to mean this definition, and not an ordinary word or another's name.
    fn is_meant(&self, site: &Site) -> bool {
        let (Symbol { name, quoted, arguments, scoped, .. }, definition) = (self.symbol, &site.definition);
        let is_qualified = self.symbol.qualifier.as_ref().is_some_and(|qualifier| {
            definition.owner.as_ref().is_some_and(|owner| owner.eq_ignore_ascii_case(qualifier))
                || is_in_module(&site.file, qualifier)
        });
        let is_unparsed =
            || definition.owner.is_none() && role::language(&site.file.path) == Some(role::Language::Words);
        if self.symbol.qualifier.is_some() && !is_qualified && !(self.owner().is_some() && is_unparsed()) {
            return !scoped && self.owner().is_none() && is_compound(name) && definition.owner.is_some();
        }
        match definition.kind {
            Kind::Variable => !name.split('_').next().is_some_and(|first| among(OTHERS_VARIABLES, first)),
            Kind::Value if self.role == Role::Test || arguments.is_some() && !is_compound(name) => {
                is_qualified
            }
            // In prose, `GitHub` is a product and not the case of an enumeration.
            Kind::Value => {
                is_qualified || *quoted || name.contains('_') || name.starts_with(char::is_lowercase)
            }
            _ => true,
        }
    }

    fn old_sites(&self, files: &[File]) -> Vec<Site> {
        let sites =
            files.iter().flat_map(|file| self.tree.sites(file, |definition| self.is_named(definition)));
        sites.filter(|site| self.is_meant(site)).collect()
    }

    /// Nothing defines the name now. `present` are the files that hold it with its type, if it has one.
    fn without_definition(&self, then: Vec<File>, present: &[File], everywhere: &[File]) -> Option<Change> {
        let (tree, name) = (self.tree, &self.symbol.name);
        let is_used = present.iter().any(|file| tree.blobs.outline(file).uses(name));
        if self.is_word()
            && !everywhere.is_empty()
            && (is_used || self.symbol.places.is_empty() && tree.is_in_code(name))
        {
            return None;
        }
        let then = if is_used && self.owner().is_none() { declaring_first(tree, then, name).0 } else { then };
        let old = self.old_sites(&suspects(tree, then, &self.needle, name));
        if old.is_empty() {
            return None;
        }
        let is_value = old.iter().all(|site| matches!(site.definition.kind, Kind::Value | Kind::Variable));
        // A field or case that a string still names is still a key of a file or a protocol.
        if is_value
            && (is_used && self.owner().is_none()
                || present.iter().any(|file| tree.blobs.outline(file).quotes(name)))
        {
            return None;
        }
        let mut change =
            ended(tree, &self.spelled(), &old, self.step, &|definition| self.is_named(definition))?;
        let Some(owner) = self.owner() else {
            // Code that still uses the name gets it from a macro or a dependency.
            let may_define = |file: &File| {
                let outline = tree.blobs.outline(file);
                outline.uncertain && outline.uses(name)
                    || outline.definitions.iter().any(|other| self.is_named(other))
            };
            let is_gone = !is_used || change.kind == ChangeKind::Renamed && !present.iter().any(may_define);
            return is_gone.then_some(change);
        };
        if present.iter().any(|file| self.still_spelled_in(file)) {
            return None;
        }
        if change.kind == ChangeKind::Renamed {
            change.now =
                change.now.map(|new| self.spelled().strip_suffix(name).unwrap_or_default().to_owned() + &new);
            return Some(change);
        }
        let is_member =
            |definition: &Definition| definition.name == *name && definition.kind == old[0].definition.kind;
        let members: Vec<Site> = declaring_first(tree, everywhere.to_vec(), name)
            .0
            .iter()
            .flat_map(|file| tree.sites(file, is_member))
            .collect();
        if members.is_empty() && everywhere.len() <= FEW_FILES {
            return Some(change);
        }
        let declarations = self.declarations(owner);
        let mut owners: Vec<&str> =
            members.iter().filter_map(|site| site.definition.owner.as_deref()).collect();
        // A type that is gone is reported by its own name, and one that inherits the member still has it.
        if declarations.is_empty()
            || declarations.iter().flat_map(|text| names(text)).any(|word| owners.contains(&word))
        {
            return None;
        }
        let was_there = |site: &Site| {
            let file = tree.history.file(&site.file.path, self.step);
            file.is_some_and(|file| {
                tree.sites(&file, is_member).iter().any(|old| old.definition.owner == site.definition.owner)
            })
        };
        owners.dedup();
        if let ([new], [site, ..]) = (&owners[..], &members[..])
            && !was_there(site)
        {
            change.kind = ChangeKind::Moved;
            change.now = Some(self.spelled().replacen(owner, new, 1));
            change.respelling = Some(Respelling::Qualifier((*new).to_owned()));
        }
        Some(change)
    }

    /// Whether code still writes `Type::member`, or holds the name where it could not be parsed.
    fn still_spelled_in(&self, file: &File) -> bool {
        let (outline, spelled) = (self.tree.blobs.outline(file), self.spelled());
        outline.uses(&self.symbol.name)
            && (outline.uncertain
                || self
                    .tree
                    .blobs
                    .text(file)
                    .lines()
                    .any(|line| !outline::is_comment(line) && outline::has_word(line, &spelled)))
    }

    /// The text that says what a type inherits from, for each of its present declarations.
    fn declarations(&self, owner: &str) -> Vec<String> {
        let is_it = |definition: &Definition| {
            definition.name == owner && matches!(definition.kind, Kind::Type | Kind::Extension)
        };
        let files = self.tree.present_with(&Needle::new(owner), self.role);
        let files = declaring_first(self.tree, files, owner).0;
        let sites = files.iter().flat_map(|file| self.tree.sites(file, is_it));
        sites.map(|site| signature::header(self.tree, &site)).collect()
    }

    /// The note names the symbol's file or module, which is still there but no longer knows the symbol.
    fn left_its_file(&self, then: &[File], now: &[Site]) -> Option<Change> {
        let (tree, Symbol { places, qualifier, .. }) = (self.tree, self.symbol);
        let module = qualifier.as_deref().filter(|_| self.owner().is_none());
        let is_named = |file: &File| match module {
            Some(module) => is_in_module(file, module),
            None => places.iter().any(|place| {
                file.path.ends_with(place.trim_start_matches(['.', '/'])) || place.ends_with(&*file.path)
            }),
        };
        let named: Vec<File> = then.iter().filter(|file| is_named(file)).cloned().collect();
        if named.is_empty()
            || now.len() > 1
            || module.is_none() && named.iter().any(|file| tree.present(&file.path).is_none())
        {
            return None;
        }
        // A module that imports the name, or everything from elsewhere, still offers it.
        let offers = |file: &File| match module {
            Some(_) => tree.blobs.outline(file).uses(&self.symbol.name),
            None => !tree.sites(file, |definition| self.is_named(definition)).is_empty(),
        };
        if tree.present_with(&self.needle, self.role).iter().any(|file| is_named(file) && offers(file))
            || module.is_some()
                && named
                    .iter()
                    .filter_map(|file| tree.present(&file.path))
                    .any(|file| has_wildcard(tree, &file))
        {
            return None;
        }
        let old = self.old_sites(&named).into_iter().next()?;
        // An ordinary word that another module had all along is that module's own.
        let is_namesake = || {
            let earlier = tree.history.file(&now[0].file.path, self.step);
            !is_compound(&self.symbol.name)
                && earlier.is_some_and(|file| tree.blobs.count(&file, &self.needle) > 0)
        };
        if module.is_some() && (old.definition.owner.is_some() || is_namesake()) {
            return None;
        }
        let end = trail::end_in_file(tree, &old, self.step, &|definition| self.is_named(definition))?;
        let moved = Change::new(&self.spelled(), ChangeKind::Moved, end.hunk(tree, None));
        Some(Change { now: Some(now[0].file.path.to_string()), minor: module.is_none(), ..moved })
    }

    /// An ordinary word after a module's name, as in `tax::round`. Other modules have the word, and this one no longer.
    fn left_its_module(&self) -> Option<Change> {
        let Self { tree, symbol, step, needle, role } = self;
        let module =
            symbol.qualifier.as_deref().filter(|_| self.owner().is_none() && !is_compound(&symbol.name))?;
        let mut then = tree.changed_with(needle, *step, *role);
        then.retain(|file| role::stem(&file.path) == module);
        let [file] = &then[..] else { return None };
        let now = tree.present(&file.path)?;
        let spellings = [".", "::"].map(|joint| format!("{module}{joint}{}", symbol.name));
        let is_spelled = |line: &str| spellings.iter().any(|spelled| outline::has_word(line, spelled));
        let is_its = |file: &File| is_in_module(file, module) && tree.blobs.outline(file).uses(&symbol.name);
        if tree.present_with(needle, *role).iter().any(is_its) || has_wildcard(tree, &now) {
            return None;
        }
        let old = self.old_sites(&then).into_iter().find(|site| site.definition.owner.is_none())?;
        let end = trail::end_in_file(tree, &old, *step, &|definition| self.is_named(definition))?;
        let name = &spellings[usize::from(symbol.scoped)];
        (!tree.is_on_a_line(&symbol.name, is_spelled))
            .then(|| Change::new(name, ChangeKind::Removed, end.hunk(tree, None)))
    }

    fn signature(&self, then: Vec<File>, now: &[Site]) -> Option<Change> {
        if !signature::may_differ(self.tree, now, self.step) {
            return None;
        }
        let mut files: Vec<File> =
            then.iter().filter(|file| now.iter().any(|site| site.file.path == file.path)).cloned().collect();
        if files.is_empty() {
            files = suspects(self.tree, then, &self.needle, &self.symbol.name);
        }
        signature::change(self.tree, self.symbol, &self.spelled(), &self.old_sites(&files), now, self.step)
    }
}

fn has_wildcard(tree: &Tree, file: &File) -> bool {
    let text = tree.blobs.text(file);
    ["::*", "import *", "export *"].iter().any(|all| text.contains(all))
}

fn is_in_module(file: &File, module: &str) -> bool {
    file.path.split('/').any(|part| role::stem(part).replace('-', "_") == module)
}

/// Splits files into those that look as if they declare the name, and the others. Reading a file costs a
/// fiftieth of parsing it.
fn declaring_first(tree: &Tree, mut files: Vec<File>, name: &str) -> (Vec<File>, Vec<File>) {
    files.sort_by_key(|file| role::stem(&file.path) != name);
    if files.len() <= FEW_FILES {
        return (files, Vec::new());
    }
    files
        .into_iter()
        .take(MOST_FILES)
        .partition(|file| outline::seems_to_declare(&tree.blobs.text(file), name))
}

/// The old files most likely to have lost the definition: those that seem to declare the name, then
/// those that hold it less often now.
pub fn suspects(tree: &Tree, then: Vec<File>, needle: &Needle, name: &str) -> Vec<File> {
    let is_fewer = |file: &File| {
        tree.present(&file.path).map_or(0, |now| tree.blobs.count(&now, needle))
            < tree.blobs.count(file, needle)
    };
    let (likely, others) = declaring_first(tree, then, name);
    likely.into_iter().chain(others.into_iter().filter(is_fewer)).take(MOST_SUSPECTS).collect()
}

/// How the last of a name's definitions went.
pub fn ended(
    tree: &Tree,
    spelled: &str,
    old: &[Site],
    step: Step,
    is_it: &dyn Fn(&Definition) -> bool,
) -> Option<Change> {
    // What git ignores now was committed by mistake, as a build's cache of libraries is.
    let own = old.iter().take(MOST_DEFINITIONS).filter(|site| {
        tree.present(&site.file.path).is_some() || !paths::is_outside_git(tree, &site.file.path)
    });
    let ends = own.map(|site| trail::follow(tree, site.clone(), step, is_it));
    let mut ends: Vec<trail::End> = ends.collect::<Option<_>>()?;
    let last = ends.iter().map(|end| end.step).max()?;
    ends.retain(|end| end.step == last);
    let mut renames = ends.iter().filter_map(|end| Some((end, trail::present_name(tree, end)?)));
    Some(match renames.next() {
        Some((end, (heir, new))) if renames.all(|(_, (_, other))| other == new) => Change {
            now: Some(new.clone()),
            respelling: Some(Respelling::Name(new)),
            ..Change::new(spelled, ChangeKind::Renamed, end.hunk(tree, Some(&heir)))
        },
        _ => Change::new(spelled, ChangeKind::Removed, ends[0].hunk(tree, None)),
    })
}
