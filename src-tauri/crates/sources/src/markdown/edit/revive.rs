//! Puts a deleted note back: in its file under its headings, or as a file with its line in the index.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use helix_bg_core::finding::Former;
use helix_bg_core::phrase;
use helix_bg_core::source::files;

use super::Desk;
use super::arrival::{end_of_text, heading_lines};
use crate::markdown::document::{Document, Piece};
use crate::markdown::front_matter::FrontMatter;
use crate::markdown::home::Convention;
use crate::markdown::links::{Link, Style};
use crate::markdown::{index, marks};

impl Desk<'_> {
    pub(super) fn revive(&mut self, note: &Former) -> Result<()> {
        let path = note.file.as_ref().context("the note was never in a Markdown file")?;
        let Some(known) = self.shelf.at(path) else { return self.revive_file(note, path.clone()) };
        let document = &self.shelf.files[known].document;
        if note.frame.is_whole_file && !document.pieces.is_empty() {
            // Another note has the name now.
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            return self.revive_file(note, self.unused(path.parent().unwrap_or(path), &name));
        }
        if document.text.trim().is_empty() {
            self.append(&self.shelf.files[known].path, Vec::new(), file_text(note));
        } else {
            let (at, headings) = place(document, note);
            self.arrive(known, at, headings, block(note));
        }
        Ok(())
    }

    fn revive_file(&mut self, note: &Former, path: PathBuf) -> Result<()> {
        let is_own = path.starts_with(&self.source.path)
            && (files::is_markdown(&path) || files::is_instructions(&path));
        ensure!(is_own, "{}: is not a Markdown file of {}", path.display(), self.source.path.display());
        self.append(&path, Vec::new(), file_text(note));

        let home = self.shelf.home_of(&path);
        let index = home.index();
        let index = index.canonicalize().unwrap_or(index);
        if home.convention == Convention::Memory && index != path && !self.lists(&index, &path) {
            let (front, headline) = (front_matter(note), phrase::headline(&note.text, 110));
            let [title, summary] = ["name", "description"].map(|key| front.get(key).unwrap_or(&headline));
            let line = index::line(&index, &path, title, summary);
            self.additions.entry(index).or_default().index_lines.push(line);
        }
        Ok(())
    }

    fn lists(&self, index: &Path, file: &Path) -> bool {
        let leads_there = |link: &Link| match link.style {
            Style::Markdown => link.beside(index) == file,
            _ => Path::new(&link.path).file_stem() == file.file_stem(),
        };
        self.shelf
            .at(index)
            .is_some_and(|known| self.shelf.files[known].document.links.iter().any(leads_there))
    }
}

/// Where a note goes, and the headings that it needs there.
fn place(document: &Document, note: &Former) -> (usize, Vec<String>) {
    let headings = &note.headings[..];
    let beside: Vec<&Piece> = document.pieces.iter().filter(|it| *it.headings == *headings).collect();
    let next = beside.get(note.frame.position);
    if let Some(at) = next.map(|it| it.outer.start).or(beside.last().map(|it| it.outer.end)) {
        return (at, Vec::new());
    }
    let text = &document.text;
    let outline: Vec<_> = document.headings().zip(document.heading_paths()).collect();
    let above = (0..outline.len()).filter(|&i| headings.starts_with(outline[i].1));
    let above = above.max_by_key(|&i| outline[i].1.len());
    let (start, level, depth) = above.map_or((document.front.end, 1, 0), |i| {
        let ((lines, level), path) = &outline[i];
        (lines.end, *level, path.len())
    });
    // New headings go after all that is under the one above them, and text before its subheadings.
    let mut later = outline[above.map_or(0, |i| i + 1)..].iter();
    let end = later.find(|(_, path)| depth == headings.len() || path.len() <= depth);
    let end = end.map_or(text.len(), |((lines, _), _)| lines.start);
    (end_of_text(text, start..end), headings_from(note, depth, level + 1))
}

/// The lines of a note's headings from a depth on. If the history lacks them, the first is given `level`.
fn headings_from(note: &Former, depth: usize, level: usize) -> Vec<String> {
    match note.frame.headings.get(depth..note.headings.len()) {
        Some(written) => written.iter().map(|lines| lines.to_string()).collect(),
        None => heading_lines(level, &note.headings[depth..]),
    }
}

/// A file that holds only the note.
fn file_text(note: &Former) -> String {
    let blocks = [headings_from(note, 0, 1), vec![block(note)]].concat();
    format!("{}{}", note.frame.front_matter.as_deref().unwrap_or_default(), blocks.join("\n"))
}

/// The note's own lines.
fn block(note: &Former) -> String {
    let (bullet, front) = (note.frame.bullet.as_deref().unwrap_or_default(), front_matter(note));
    let is_listed =
        |tag: &&String| front.list("tags").any(|it| it.trim_start_matches('#').to_lowercase() == **tag);
    let tags: Vec<String> = note.tags.iter().filter(|tag| !is_listed(tag)).cloned().collect();
    let cites = note.cites.iter().map(|cite| format!("[source: {cite}]"));
    let below = cites.chain((!tags.is_empty()).then(|| marks::tag_line(&tags)));
    let indent = bullet.replace(|c| c != '\t', " ");
    below.fold(format!("{bullet}{}\n", note.text), |text, line| format!("{text}{indent}{line}\n"))
}

fn front_matter(note: &Former) -> FrontMatter {
    FrontMatter::parse(note.frame.front_matter.as_deref().unwrap_or_default())
}
