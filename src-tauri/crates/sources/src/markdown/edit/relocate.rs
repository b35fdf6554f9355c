//! Moves a note to another topic: a file to a folder, and a part of a file to a heading or a file.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use helix_bg_core::phrase;
use helix_bg_core::source::files;

use super::arrival::{end_of_text, heading_lines};
use super::locate::Found;
use super::{Departure, Desk, own_lines};
use crate::markdown::document::{Grain, Piece};
use crate::markdown::home::{self, Home};
use crate::markdown::links::Style;
use crate::markdown::read;
use crate::markdown::shelf::File;

impl Desk<'_> {
    pub(super) fn relocate(&mut self, found: &Found, topic: &str) -> Result<()> {
        let (file, piece) = (self.file(found), &found.piece);
        let parts = file.home.parts(topic);
        ensure!(!parts.is_empty(), "a topic needs a letter or a digit");
        if piece.grain != Grain::Lines && file.home.parts(&read::topic(file, piece)) == parts {
            return Ok(());
        }
        let destination = if self.is_file(found) {
            let name = file.found.file_name().unwrap_or_default().to_string_lossy();
            self.unused(&folder(&file.home, &parts)?, &name)
        } else {
            self.relocate_part(found, &parts)?
        };
        self.take_out(found, Departure::Moved(destination));
        Ok(())
    }

    /// Returns the file that the text goes to.
    fn relocate_part(&mut self, found: &Found, parts: &[String]) -> Result<PathBuf> {
        let (file, piece) = (self.file(found), &found.piece);
        let name = &parts[parts.len() - 1];
        let neighbour = self.last_in_topic(found, parts).filter(|_| piece.grain != Grain::Lines);
        if let Some(last) = neighbour.as_ref().filter(|last| last.piece.grain != Grain::File) {
            let other = self.file(last);
            let (at, headings) = place_in_topic(other, &last.piece, piece.subheadings());
            self.arrive(last.file, at, headings, self.moved_text(found, &other.found));
            if file.is_rules && other.path != file.path {
                let (from, to) = (file.path.display(), other.path.display());
                self.warnings.push(format!("An agent that loads {from} may not load {to}."));
            }
            return Ok(other.found.clone());
        }

        // The agent would not load a new file, so the note gets a new heading in its own.
        if file.is_rules || file.path == self.source.path {
            let titles = file.document.headings().filter(|(_, level)| *level == 1).count();
            let headings = heading_lines(
                if titles > 1 { 1 } else { 2 },
                [&title(name)].into_iter().chain(piece.subheadings()),
            );
            self.append(&file.path, headings, self.moved_text(found, &file.found));
            return Ok(file.found.clone());
        }

        let folder = folder(&file.home, parts)?;
        let at_top =
            neighbour.map(|last| self.file(&last)).filter(|it| it.found.parent() == Some(&it.home.base));
        let path = if let Some(other) = at_top {
            other.path.clone()
        } else {
            let stem = file.found.file_stem().unwrap_or_default().to_string_lossy();
            let inner = piece.subject.as_deref().map(home::short_name).filter(|it| !it.is_empty());
            let (folder, stem) = match parts {
                [_] if !folder.is_dir() => (file.home.base.clone(), name.clone()),
                _ => (folder, inner.unwrap_or_else(|| stem.to_lowercase())),
            };
            // The notes that one action sends to one topic share a file.
            let wanted = folder.join(format!("{stem}.md"));
            let begun = Some(wanted).filter(|path| !path.exists() && self.additions.contains_key(path));
            begun.unwrap_or_else(|| {
                self.begin_file(&file.home, &folder, &stem, &title(name), &summary(file, piece))
            })
        };
        let own = &piece.headings[piece.headings.len().saturating_sub(piece.subheadings().len() + 1)..];
        self.append(&path, heading_lines(2, own), self.moved_text(found, &path));
        Ok(path)
    }

    /// The last note of a topic that stays where it is, in the moved note's own file if that has one.
    fn last_in_topic(&self, moved: &Found, parts: &[String]) -> Option<Found> {
        let own = self.file(moved);
        let others = (0..self.shelf.files.len()).rev().filter(|&i| i != moved.file);
        [moved.file].into_iter().chain(others).find_map(|i| {
            let file = &self.shelf.files[i];
            let is_loaded = file.is_rules || !own.is_rules;
            if !Rc::ptr_eq(&file.home, &own.home) || !is_loaded || self.departures.contains_key(&(i, None)) {
                return None;
            }
            let piece =
                file.document.pieces.iter().rfind(|it| own.home.parts(&read::topic(file, it)) == parts)?;
            Some(Found { file: i, piece: piece.clone(), was: None })
        })
    }

    /// A note's lines, with its links as they must be written in the file `to`.
    fn moved_text(&self, found: &Found, to: &Path) -> String {
        let (file, mut text) = (self.file(found), String::new());
        let document = &file.document;
        let mut links = Vec::from_iter(
            document.links.iter().filter(|it| matches!(it.style, Style::Markdown | Style::Import)),
        );
        links.sort_by_key(|link| link.destination.start);
        for range in own_lines(file, &found.piece, false) {
            let mut copied = range.start;
            for link in links.iter().filter(|it| range.start <= it.whole.start && it.whole.end <= range.end) {
                let path = self.path_from(found.file, link, to).filter(|_| copied <= link.destination.start);
                if let Some(path) = path {
                    text.push_str(&document.text[copied..link.destination.start]);
                    text.push_str(&path);
                    copied = link.path_end(&document.text);
                }
            }
            text.push_str(&document.text[copied..range.end]);
        }
        format!("{}\n", text.trim_matches('\n'))
    }

    /// `name` in `folder`, with a number if a file has that name or is about to.
    pub(super) fn unused(&self, folder: &Path, name: &str) -> PathBuf {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "md"));
        let moved = self.departures.values().filter_map(|departure| match departure {
            Departure::Moved(path) => Some(path),
            Departure::Retired { .. } => None,
        });
        let planned: Vec<&PathBuf> = self.additions.keys().chain(moved).collect();
        // A Mac ignores case, and takes `claude.md` or `memory.md` for the files that the agent loads.
        let is_taken = |path: &Path| {
            path.symlink_metadata().is_ok()
                || planned.iter().any(|other| other.as_os_str().eq_ignore_ascii_case(path))
                || ["claude", "agents", "memory"].iter().any(|own| path.ends_with(format!("{own}.md")))
        };
        let (mut path, mut number) = (folder.join(name), 1);
        while is_taken(&path) {
            number += 1;
            path = folder.join(format!("{stem}-{number}.{extension}"));
        }
        path
    }
}

/// The folder of a topic, in the spelling of the folders that exist, with their links resolved.
pub fn folder(home: &Home, parts: &[String]) -> Result<PathBuf> {
    let mut folder = home.base.clone();
    for part in parts {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let existing = names
            .filter(|it| !it.starts_with('.') && phrase::slug(it) == *part && folder.join(it).is_dir())
            .min();
        folder.push(existing.as_ref().unwrap_or(part));
        ensure!(
            !files::is_transcripts(&folder),
            "{}: is not read as notes, so pick another topic",
            folder.display()
        );
        folder = folder.canonicalize().unwrap_or(folder);
    }
    Ok(folder)
}

/// Where a note with these subheadings goes in the topic that ends with `last`, and the headings that it needs there.
fn place_in_topic(file: &File, last: &Piece, subheadings: &[String]) -> (usize, Vec<String>) {
    let document = &file.document;
    let (topic, level) = document.topic_of(last).unwrap_or_else(|| (document.opening(), 2));
    let is_beside = |it: &&Piece| topic.contains(&it.range.start) && it.subheadings() == subheadings;
    match document.pieces.iter().rfind(is_beside) {
        Some(beside) => (beside.outer.end, Vec::new()),
        None if subheadings.is_empty() => (topic.start, Vec::new()),
        None => (end_of_text(&document.text, topic), heading_lines(level + 1, subheadings)),
    }
}

fn summary(file: &File, piece: &Piece) -> String {
    if piece.grain != Grain::Lines {
        return phrase::headline(&piece.text, 110);
    }
    let document = &file.document;
    let headings = document.headings().filter(|(range, _)| piece.outer.contains(&range.start));
    let headings = headings.map(|(range, _)| document.text[range].trim_matches(['#', ' ', '\n']));
    let lines = document.index_lines.iter().filter(|line| piece.outer.contains(&line.range.start));
    let titles: Vec<&str> =
        headings.chain(lines.map(|line| document.links[line.link].label.as_str())).collect();
    format!("the rest of this index: {}", titles.join(", ")).trim_end_matches([':', ' ']).to_owned()
}

fn title(part: &str) -> String {
    phrase::capitalised(part).replace('-', " ")
}
