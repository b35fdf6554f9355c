//! Finds what is wrong with Markdown memory as a format. `detect::memory_format` words it.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use helix_bg_core::dirs::Dirs;
use helix_bg_core::fault::{DeadLink, Fault, FaultKind};
use helix_bg_core::note::Note;
use helix_bg_core::purpose::{Agent, Role};
use helix_bg_core::secrets::mask;
use helix_bg_core::source::Source;
use helix_bg_core::source::files::{LOADED_BYTES, LOADED_LINES};
use helix_bg_core::{hash, phrase};

use super::dead_links::is_missing;
use super::document::{Document, Piece};
use super::links::{self, Link, Style};
use super::purpose::Purpose;
use super::shelf::{File, Shelf};
use super::{dead_links, index, loading, read};

/// An `@word` with none of these endings is more often a package, a person or a decorator than a file.
const IMPORTED_EXTENSIONS: [&str; 8] = ["md", "mdc", "markdown", "txt", "json", "toml", "yaml", "yml"];

/// Each fault holds a copy of its line, so these bound what one odd file can cost. The faults beyond
/// the first are raised once those are mended.
const MOST_OF_A_KIND: usize = 200;
const LONGEST_LINE_BYTES: usize = 8192;
/// So much of a section above the limit moves with its end.
const LONGEST_SECTION_LINES: usize = 30;

pub fn find(source: &Arc<Source>, shelf: &Shelf, purposes: &[Purpose], dirs: &Dirs) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (file, purpose) in shelf.files.iter().zip(purposes) {
        let mut found = broken_imports(shelf, file, dirs);
        found.extend(super::secrets::lines(&file.document).into_iter().map(|it| (it, FaultKind::Secret)));
        found.extend(loading::length_fault(file, purpose, dirs));
        if purpose.role != Role::Record {
            found.extend(dead_links(shelf, file));
        }
        if file.is_memory_index() {
            found.extend(too_long(&file.document).filter(|_| purpose.scope.agent != Some(Agent::Gemini)));
            found.extend(dead_lines(shelf, file));
            found.extend(unlisted(shelf, file, purposes));
        }
        let mut ids = HashSet::new();
        for (piece, kind) in found {
            let mut lines = Note { role: purpose.role, ..read::note(source, file, &piece) };
            let name = if matches!(kind, FaultKind::TooLong { .. }) { "" } else { &piece.text };
            let id = |salt: usize| hash::hex([&*file.path.to_string_lossy(), name, &salt.to_string()]);
            // Two lines may say the same.
            let is_twin = ids.contains(&(id(0), None)) && !ids.contains(&(id(0), Some(piece.outer.start)));
            lines.id = format!("line-{}", id(if is_twin { piece.outer.start } else { 0 }));
            if !is_twin {
                ids.extend([(id(0), None), (id(0), Some(piece.outer.start))]);
            }
            faults.push(Fault { lines, kind });
        }
    }
    faults
}

/// The end of an index that is too long, cut between notes so as to leave the agent some room.
pub fn overflowing(document: &Document) -> Option<Piece> {
    index::overflow(&document.text, LOADED_LINES, LOADED_BYTES)?;
    let limit = index::overflow(&document.text, LOADED_LINES * 9 / 10, LOADED_BYTES * 9 / 10)?;
    let notes = document.pieces.iter().chain(&document.insights).map(|piece| &piece.outer);
    let mut whole = notes.chain(document.index_lines.iter().map(|line| &line.range));
    let mut start = whole.find(|range| range.contains(&limit)).map_or(limit, |range| range.start);
    let above = |start: usize| document.headings().filter(|(heading, _)| heading.end <= start).last();
    // The end of a section would lose its meaning apart from the start. A long one is only a list.
    let is_near = |heading: usize| document.text[heading..start].lines().count() <= LONGEST_SECTION_LINES;
    start = above(start).map(|(it, _)| it.start).filter(|&it| is_near(it) && it > limit / 2).unwrap_or(start);
    while let Some((heading, _)) = above(start).filter(|(h, _)| document.text[h.end..start].trim().is_empty())
    {
        start = heading.start;
    }
    Some(document.lines(start.max(document.front.end)..document.text.len()))
}

fn too_long(document: &Document) -> Option<(Piece, FaultKind)> {
    let text = &document.text;
    let (lines, bytes, lost_lines) = (text.trim_end().lines().count(), text.len(), index::lost_lines(text));
    Some((overflowing(document)?, FaultKind::TooLong { lines, bytes, lost_lines }))
}

fn dead_lines(shelf: &Shelf, file: &File) -> Vec<(Piece, FaultKind)> {
    let document = &file.document;
    let lines = document.index_lines.iter().filter(|line| line.range.len() <= LONGEST_LINE_BYTES);
    let dead = lines.filter_map(|line| {
        let link = &document.links[line.link];
        let is_gone = match link.style {
            // A path that leaves the folder is often meant from the repository.
            Style::Markdown => is_missing(&link.beside(&file.found)) && !is_in_repository(file, link),
            Style::Wiki => shelf.resolve(file, link).is_none() && shelf.unread.is_empty(),
            _ => false,
        };
        let piece = is_gone.then(|| document.lines(line.range.clone()))?;
        let dead = dead_link(shelf, file, link, &piece, line.stands_alone(&document.text));
        Some((piece, FaultKind::DeadIndexLine(dead)))
    });
    dead.take(MOST_OF_A_KIND).collect()
}

fn is_in_repository(file: &File, link: &Link) -> bool {
    link.path.starts_with('~')
        || file.home.owner.repositories.iter().any(|root| root.join(&link.path).exists())
}

/// An index with no index lines is of the older kind, which holds the notes and lists nothing.
fn unlisted(shelf: &Shelf, index: &File, purposes: &[Purpose]) -> Vec<(Piece, FaultKind)> {
    let document = &index.document;
    let is_live = |line: &&index::IndexLine| shelf.resolve(index, &document.links[line.link]).is_some();
    let mut lines = document.index_lines.iter().filter(|line| line.range.len() <= LONGEST_LINE_BYTES);
    let Some(last) = lines.clone().rfind(is_live).or(lines.next_back()) else {
        return Vec::new();
    };
    let mut listed: HashSet<usize> = document.links.iter().filter_map(|l| shelf.resolve(index, l)).collect();
    let mut pending: Vec<usize> = listed.iter().copied().collect();
    while let Some(file) = pending.pop().map(|i| &shelf.files[i]) {
        let lines = file.document.index_lines.iter().map(|line| &file.document.links[line.link]);
        pending.extend(lines.filter_map(|link| shelf.resolve(file, link)).filter(|&i| listed.insert(i)));
    }
    let names = Names::in_index(&document.text);
    let omitted = shelf.files.iter().enumerate().filter_map(|(i, file)| {
        let first = file.document.pieces.first().filter(|_| Rc::ptr_eq(&file.home, &index.home))?;
        if listed.contains(&i)
            || file.path == index.path
            || purposes[i].role != Role::Reference
            || names.cover(file)
        {
            return None;
        }
        let (front, headline) = (&file.document.front, phrase::headline(&first.text, 110));
        let title = front.get("name").or(first.headings.first().map(String::as_str));
        let title = title.or(file.found.file_stem()?.to_str())?;
        let line =
            index::line(&index.found, &file.found, title, front.get("description").unwrap_or(&headline));
        // A secret in the file's name would be masked in the line, which would then lead nowhere.
        let fault = (mask(&line) == line).then(|| FaultKind::Unlisted { file: file.path.clone(), line })?;
        Some((document.lines(last.range.clone()), fault))
    });
    omitted.take(MOST_OF_A_KIND).collect()
}

/// What an index names without linking to it.
struct Names {
    /// All of it as one slug, with a hyphen at each end.
    words: String,
    /// What it writes as a name: in backticks, or with a `.`, `/`, `_` or `*`.
    exact: HashSet<String>,
}

impl Names {
    fn in_index(text: &str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || "()[]:,;|".contains(c));
        let words =
            words.map(|word| word.trim_start_matches("**").trim_end_matches('.').trim_end_matches("**"));
        let exact =
            words.filter(|word| word.contains(['`', '.', '/', '_', '*'])).map(|word| word.trim_matches('`'));
        Self { words: format!("-{}-", phrase::slug(text)), exact: exact.map(str::to_owned).collect() }
    }

    /// By its name or title, with or without its type in front, by its folder, or by a pattern.
    fn cover(&self, file: &File) -> bool {
        let path = file.found.strip_prefix(&file.home.base).unwrap_or(&file.found);
        let [name, stem] =
            [path.file_name(), path.file_stem()].map(|it| it.unwrap_or_default().to_string_lossy());
        let (own, title) =
            (phrase::slug(&stem), phrase::slug(file.document.front.get("name").unwrap_or_default()));
        let untyped =
            file.document.front.get("type").and_then(|kind| own.strip_prefix(kind)?.strip_prefix('-'));
        // One word may be there by chance.
        let is_said = |slug: &str| slug.contains('-') && self.words.contains(&format!("-{slug}-"));
        let path = path.to_string_lossy();
        let fits = |word: &String| match word.split_once('*') {
            Some((start, end)) => {
                start.len() > 2 && path.starts_with(start) && (path.ends_with(end) || stem.ends_with(end))
            }
            None => {
                word.rsplit('/').next() == Some(&name)
                    || *word == stem
                    || (word.ends_with('/') && path.starts_with(word))
            }
        };
        [&own, &title, untyped.unwrap_or_default()].into_iter().any(is_said) || self.exact.iter().any(fits)
    }
}

fn dead_links(shelf: &Shelf, file: &File) -> Vec<(Piece, FaultKind)> {
    let dead = dead_links::find(shelf, file).filter_map(|(link, now)| {
        let lines = file.document.whole_lines(link.whole.clone());
        let piece = (lines.len() <= LONGEST_LINE_BYTES).then(|| file.document.lines(lines))?;
        let dead = DeadLink { now, ..dead_link(shelf, file, link, &piece, false) };
        Some((piece, FaultKind::DeadLink(dead)))
    });
    dead.take(MOST_OF_A_KIND).collect()
}

fn broken_imports(shelf: &Shelf, file: &File, dirs: &Dirs) -> Vec<(Piece, FaultKind)> {
    // A shared file may import what each of its users is free to keep at home.
    let is_shared = !file.home.owner.repositories.is_empty() && !file.found.ends_with("CLAUDE.local.md");
    let is_broken = |link: &&Link| {
        let extension = Path::new(&link.path).extension().unwrap_or_default();
        let is_file = link.path.starts_with("./")
            || link.path.starts_with("../")
            || IMPORTED_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
        let is_optional = is_shared && (link.path.starts_with('~') || link.path.contains(".local."));
        let is_short = file.document.whole_lines(link.whole.clone()).len() <= LONGEST_LINE_BYTES;
        is_file && is_short && !is_optional && is_missing(&file.imported(link, dirs))
    };
    let broken = file.imports().filter(is_broken).map(|link| {
        let piece = file.document.lines(file.document.whole_lines(link.whole.clone()));
        let content = index::after_bullet(&piece.text).unwrap_or(&piece.text).trim();
        let mut dead = dead_link(shelf, file, link, &piece, content.len() == link.whole.len());
        // The usual slip is a path from the repository's top in a file that lies deeper.
        let from_top = links::normalised(&file.home.base.join(&link.path));
        dead.now = from_top.exists().then(|| links::relative(&file.found, &from_top).replace("%20", "\\ "));
        (piece, FaultKind::BrokenImport(dead))
    });
    broken.take(MOST_OF_A_KIND).collect()
}

fn dead_link(shelf: &Shelf, file: &File, link: &Link, piece: &Piece, is_alone: bool) -> DeadLink {
    DeadLink {
        written: file.document.text[link.destination.clone()].to_owned(),
        range: link.destination.start - piece.range.start..link.destination.end - piece.range.start,
        whole: link.whole.start - piece.range.start..link.whole.end - piece.range.start,
        now: shelf.resolve(file, link).map(|i| links::relative(&file.found, &shelf.files[i].found)),
        is_alone,
    }
}
