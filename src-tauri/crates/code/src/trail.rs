//! Follows a definition through history, to the commit that ended it and to its new name.

use helix_bg_core::finding::Hunk;
use helix_bg_text::words;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blobs::Needle;
use super::history::{File, Step};
use super::outline::{Definition, Kind, line_around, names};
use super::paths::successor;
use super::tree::{Site, Tree};
use super::{change, role};

/// A definition with fewer tokens, such as a field or an empty function, looks like many others.
const SMALL_TOKENS: usize = 20;
/// Even a small definition is recognisable if it has this many different words.
const TELLING_WORDS: usize = 7;
/// The share of token pairs that a body keeps when it is surely the same one.
const SURELY_SAME: f32 = 0.75;
/// The share that is enough when a caller was changed from the one name to the other.
const SAME_IF_CALLED: f32 = 0.35;
/// How far the best candidate must lead the next.
const LEAD: f32 = 0.1;
/// Bounds the parsing for one commit that rewrites everything.
const MOST_FILES: usize = 24;

/// Where a definition was last seen.
pub struct End {
    /// The commit after which it is not there.
    pub step: Step,
    pub site: Site,
}

/// Follows a definition from `step`, from file to file, while `is_same` holds. `None` if it still does.
pub fn follow(
    tree: &Tree,
    mut site: Site,
    mut step: Step,
    is_same: &dyn Fn(&Definition) -> bool,
) -> Option<End> {
    let needle = Needle::new(&site.definition.name);
    loop {
        let end = end_in_file(tree, &site, step, is_same)?;
        let written = written_code(tree, &end).filter(|file| tree.blobs.count(file, &needle) > 0);
        match written.take(MOST_FILES).find_map(|file| tree.sites(file, is_same).into_iter().next()) {
            Some(next) => (site, step) = (next, end.step),
            None => return Some(end),
        }
    }
}

/// Bisects the versions of one file.
pub fn end_in_file(
    tree: &Tree,
    site: &Site,
    step: Step,
    is_same: &dyn Fn(&Definition) -> bool,
) -> Option<End> {
    let needle = Needle::new(&site.definition.name);
    let versions = &tree.history.files.get(&site.file.path)?.versions;
    let later = &versions[versions.partition_point(|(from, _)| *from <= step)..];
    let file = |i: usize| Some(File { path: site.file.path.clone(), blob: later.get(i)?.1.clone()? });
    let find = |i: usize| tree.sites(&file(i)?, is_same).into_iter().next();
    let indices: Vec<usize> = (0..later.len()).take_while(|&i| later[i].1.is_some()).collect();
    // Words are far cheaper than parsing, and mostly the name goes with its definition.
    let named =
        indices.partition_point(|&i| file(i).is_some_and(|file| tree.blobs.count(&file, &needle) > 0));
    let kept = match named.checked_sub(1) {
        Some(last) if find(last).is_none() => indices[..last].partition_point(|&i| find(i).is_some()),
        _ => named,
    };
    let site = kept.checked_sub(1).and_then(find).unwrap_or_else(|| site.clone());
    Some(End { step: later.get(kept)?.0, site })
}

/// The definition that took an ended one's place, and the name that it has now, through any number of renames.
pub fn present_name(tree: &Tree, end: &End) -> Option<(Site, String)> {
    let heir = renamed(tree, end)?;
    let (mut site, mut step) = (heir.clone(), end.step);
    loop {
        let (name, kind) = (site.definition.name.clone(), site.definition.kind);
        match follow(tree, site, step, &|other| other.name == name && other.kind == kind) {
            Some(end) => (site, step) = (renamed(tree, &end)?, end.step),
            None => return Some((heir, name)),
        }
    }
}

impl End {
    /// It shows the `heir` too, which may be far from the old place.
    pub fn hunk(&self, tree: &Tree, heir: Option<&Site>) -> Hunk {
        let (old, new) =
            (tree.blobs.text(&self.site.file), self.file_after(tree).map(|file| tree.blobs.text(&file)));
        let mut lines =
            change::diff_at(&old, new.as_deref().unwrap_or_default(), self.site.definition.bytes.start);
        let is_shown = |name: &str| lines.iter().any(|&(sign, line)| sign == '+' && line.contains(name));
        let unseen =
            heir.filter(|heir| !is_shown(&heir.definition.name)).and_then(|Site { file, definition }| {
                let text = tree.blobs.text(file);
                let start = line_around(&text, text.floor_char_boundary(definition.bytes.start)).start;
                let mut own = text[start..].lines();
                Some((
                    format!("{}:", file.path),
                    own.find(|line| line.contains(&definition.name))?.to_owned(),
                ))
            });
        lines.extend(unseen.iter().flat_map(|(path, line)| [(' ', path.as_str()), ('+', line.as_str())]));
        change::hunk(&tree.history.commits[self.step], &self.site.file.path, lines)
    }

    fn file_after(&self, tree: &Tree) -> Option<File> {
        let (history, path) = (&tree.history, &self.site.file.path);
        history
            .file(path, self.step)
            .or_else(|| history.file(successor(history, path, self.step)?, self.step))
    }
}

/// The files of the same sort that the commit wrote.
pub fn written_code<'a>(tree: &'a Tree, end: &End) -> impl Iterator<Item = &'a File> + use<'a> {
    let sort =
        |file: &File| tree.history.files.get(&file.path).map(|file| (file.role, file.language.is_some()));
    let wanted = sort(&end.site.file);
    tree.history.commits[end.step].written.iter().filter(move |file| sort(file) == wanted)
}

/// The definition that the same commit added in its place. A wrong answer would be written into notes,
/// so doubt gives none.
fn renamed(tree: &Tree, end: &End) -> Option<Site> {
    let old = &end.site.definition;
    let old_text = tree.blobs.text(&end.site.file);
    let old_tokens = tokens(&old_text, old);
    let is_small = old_tokens.len() < SMALL_TOKENS;
    let before = tree.blobs.outline(&end.site.file);
    let same_file = end.file_after(tree);
    let others = written_code(tree, end).filter(|file| {
        !is_small
            && Some(*file) != same_file.as_ref()
            && role::language(&file.path) == role::language(&end.site.file.path)
    });
    let mut others: Vec<&File> = others.collect();
    let sample: Vec<Needle> =
        old_tokens.iter().filter(|token| token.len() > 3).take(40).map(|token| Needle::new(token)).collect();
    others.sort_by_cached_key(|file| {
        sample.iter().filter(|needle| tree.blobs.count(file, needle) == 0).count()
    });

    let mut candidates: Vec<(f32, Site)> = Vec::new();
    for file in same_file.iter().chain(others.into_iter().take(3)) {
        let earlier = tree.history.file(&file.path, end.step - 1).map(|file| tree.blobs.outline(&file));
        let known = before.definitions.iter().chain(earlier.iter().flat_map(|outline| &outline.definitions));
        let known: FxHashSet<&str> = known.map(|definition| definition.name.as_str()).collect();
        let text = tree.blobs.text(file);
        let is_new = |new: &Definition| {
            new.kind == old.kind
                && !known.contains(new.name.as_str())
                && (!is_small || new.owner == old.owner)
        };
        for site in tree.sites(file, is_new) {
            candidates.push((likeness(&old_tokens, &tokens(&text, &site.definition)), site));
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (score, best) = candidates.first()?;
    let new = &best.definition;
    let rival = candidates.iter().find(|(_, site)| site.definition.name != new.name);
    let leads = rival.is_none_or(|(next, _)| score - next >= LEAD);
    let is_related = parts(&old.name).intersection(&parts(&new.name)).next().is_some();
    let words: FxHashSet<_> =
        old_tokens.iter().filter(|token| token.starts_with(char::is_alphanumeric)).collect();
    let is_in_place = matches!(old.kind, Kind::Function | Kind::Type) && old.bytes.start == new.bytes.start;
    let is_sure = match is_small {
        // Entries of a table of names all look alike.
        _ if old.kind == Kind::Offered => *score == 1.0 && is_related && old.bytes.start == new.bytes.start,
        true => *score == 1.0 && (is_related || is_in_place || words.len() >= TELLING_WORDS),
        false => *score >= SURELY_SAME,
    };
    if leads && is_sure {
        return Some(best.clone());
    }
    // A variable that is read in the same places but with another default is another program's setting.
    if old.kind == Kind::Variable {
        return None;
    }
    let likely = candidates.iter().take(3).filter(|(score, _)| *score >= SAME_IF_CALLED);
    let mut called = likely.filter(|(_, site)| callers_switched(tree, end, &site.definition.name));
    let (_, only) = called.next()?;
    called.all(|(_, site)| site.definition.name == only.definition.name).then(|| only.clone())
}

/// Whether the commit changed a line outside the definition by nothing but the name.
fn callers_switched(tree: &Tree, end: &End, new: &str) -> bool {
    let (old, needle) = (&end.site.definition, Needle::new(new));
    let written =
        tree.history.commits[end.step].written.iter().filter(|file| role::language(&file.path).is_some());
    written.filter(|file| tree.blobs.count(file, &needle) > 0).take(MOST_FILES).any(|file| {
        let Some(earlier) = tree.history.file(&file.path, end.step - 1) else { return false };
        let (mut before, after) = (tree.blobs.text(&earlier), tree.blobs.text(file));
        if earlier == end.site.file && before.get(old.bytes.clone()).is_some() {
            before.replace_range(old.bytes.clone(), "");
        }
        let lines: FxHashSet<&str> = after.lines().filter(|line| line.contains(new)).map(str::trim).collect();
        // A list of imports or cases loses one name and gains another without any rename.
        let uses = before.lines().filter(|line| line.contains(&old.name) && names(line).count() > 2);
        uses.into_iter().any(|line| lines.contains(line.trim().replace(&old.name, new).as_str()))
    })
}

/// The words and signs of a definition, without its own name.
fn tokens<'a>(text: &'a str, definition: &Definition) -> Vec<&'a str> {
    let is_name = |c: char| {
        c.is_alphanumeric()
            || c == '_'
            || c == '-' && matches!(definition.kind, Kind::Flag | Kind::Script | Kind::Offered)
    };
    let (mut rest, mut found) =
        (text.get(definition.bytes.clone()).unwrap_or_default().trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let length =
            if is_name(first) { rest.find(|c| !is_name(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let token = &rest[..length];
        let is_own = token == definition.name
            || definition.kind == Kind::Flag && parts(token) == parts(&definition.name);
        found.push(if is_own { "" } else { token });
        rest = rest[length..].trim_start();
    }
    found
}

/// The Dice coefficient of the pairs of neighbouring tokens.
fn likeness(a: &[&str], b: &[&str]) -> f32 {
    if a == b {
        return 1.0;
    }
    let mut unmatched: FxHashMap<&[&str], usize> = FxHashMap::default();
    a.windows(2).for_each(|pair| *unmatched.entry(pair).or_default() += 1);
    let mut shared = 0;
    for pair in b.windows(2) {
        if let Some(left) = unmatched.get_mut(pair).filter(|left| **left > 0) {
            *left -= 1;
            shared += 1;
        }
    }
    2.0 * shared as f32 / (a.len() + b.len()) as f32
}

fn parts(name: &str) -> FxHashSet<String> {
    names(name).flat_map(words::parts).map(str::to_lowercase).collect()
}
