//! Keeps links and index lines true when the notes that they name move or go.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::locate::Found;
use super::revise::name_within;
use super::{Departure, Desk};
use crate::markdown::document::Grain;
use crate::markdown::links::{self, Link, Style};
use crate::markdown::{marks, read};

impl Desk<'_> {
    pub(super) fn relink(&mut self) {
        let (shelf, mut listed) = (self.shelf, BTreeSet::new());
        let has_departures = !self.departures.is_empty();
        for (i, file) in shelf.files.iter().enumerate().filter(|_| has_departures) {
            let Some(from) = self.future(i).map(Path::to_owned) else { continue };
            for link in &file.document.links {
                let target = shelf.resolve(file, link);
                match target.and_then(|target| self.departure(i, link, target)) {
                    None if from == file.found => {}
                    _ if self.is_edited(i, &link.destination) => {}
                    Some(Departure::Moved(to)) => self.point(i, link, &from, &to),
                    Some(Departure::Retired { .. }) if self.is_edited(i, &link.whole) => {}
                    Some(Departure::Retired { successor }) => {
                        self.hand_over(i, link, &from, successor.as_ref(), &mut listed);
                    }
                    None if link.style != Style::Markdown || link.path.is_empty() => {}
                    None => {
                        if let Some(path) = self.path_from(i, link, &from) {
                            self.splice(i, link.destination.start..link.path_end(&file.document.text), path);
                        }
                    }
                }
            }
        }
    }

    /// The path that a relative link of a file needs once it stands in `place`. `None` if it needs no other,
    /// or leads nowhere as it is.
    pub(super) fn path_from(&self, i: usize, link: &Link, place: &Path) -> Option<String> {
        let file = &self.shelf.files[i];
        if link.path.is_empty() {
            return (file.found != place).then(|| links::relative(place, &file.found));
        }
        let beside = link.beside(&file.found);
        let note = self
            .shelf
            .at(&beside)
            .or_else(|| self.shelf.at(&beside.with_extension("md")).filter(|_| link.omits_the_extension()));
        let moved = note.and_then(|note| self.future(note).filter(|it| **it != self.shelf.files[note].found));
        let is_astray = link.beside(place) != beside && (note.is_some() || beside.exists());
        moved.or(is_astray.then_some(&beside)).map(|to| link.path_to(place, to))
    }

    /// What becomes of the note that a link means. A link to a file does not mean a part of it.
    fn departure(&self, from: usize, link: &Link, target: usize) -> Option<Departure> {
        let whole = self.departures.get(&(target, None)).filter(|_| !link.path.is_empty());
        let part = || {
            let file = &self.shelf.files[target];
            let may_have_left = self.sheets.get(&target).is_some_and(|sheet| !sheet.removals.is_empty());
            let piece = file.document.pieces.get(may_have_left.then(|| read::linked_piece(file, link))??)?;
            let is_meant = piece.grain == Grain::File
                || self.own_line(from, link).is_some()
                || (piece.grain == Grain::Section
                    && link.anchor.as_ref().is_some_and(|it| {
                        piece.headings.last().is_some_and(|own| links::anchor(own) == links::anchor(it))
                    }));
            self.departures.get(&(target, Some(piece.range.start))).filter(|_| is_meant)
        };
        whole.or_else(part).cloned()
    }

    fn is_edited(&self, file: usize, range: &Range<usize>) -> bool {
        let overlaps = |other: &Range<usize>| other.start < range.end && range.start < other.end;
        self.sheets.get(&file).is_some_and(|sheet| {
            sheet.removals.iter().any(overlaps) || sheet.splices.iter().any(|splice| overlaps(&splice.range))
        })
    }

    /// Rewrites the path in a link, unless it will find the file as it is.
    fn point(&mut self, i: usize, link: &Link, from: &Path, to: &Path) {
        let file = &self.shelf.files[i];
        let named = Path::new(&link.path);
        let is_found_by_name = !link.path.contains('/')
            && self
                .shelf
                .resolve(file, link)
                .is_some_and(|it| self.shelf.files[it].found.file_name() == to.file_name());
        let path = match link.style {
            Style::Markdown | Style::Import => Some(link.path_to(from, to)),
            Style::Wiki | Style::Mention if is_found_by_name => None,
            Style::Wiki | Style::Serena | Style::Mention => name_within(&file.home, to).map(|name| {
                let has_extension = named.extension().is_some() && named.extension() == to.extension();
                if has_extension {
                    format!("{name}.{}", to.extension().unwrap_or_default().display())
                } else {
                    name
                }
            }),
        };
        if let Some(path) = path {
            self.splice(i, link.destination.start..link.path_end(&file.document.text), path);
        }
    }

    /// Removes a link to a retired note or points it at the successor. `listed` holds the indexes and files
    /// for which a line has been handed on.
    fn hand_over(
        &mut self,
        i: usize,
        link: &Link,
        from: &Path,
        successor: Option<&Found>,
        listed: &mut BTreeSet<(usize, usize)>,
    ) {
        let file = &self.shelf.files[i];
        let document = &file.document;
        let index_line = document.index_lines.iter().find(|it| it.range.contains(&link.whole.start));
        let index_line = index_line.filter(|it| it.stands_alone(&document.text));
        let line = index_line.map(|line| line.range.clone()).or_else(|| self.own_line(i, link));
        let adds_nothing = successor.is_none_or(|to| {
            let is_linked = |other: &Link| {
                other.style != Style::Mention && self.shelf.resolve(file, other) == Some(to.file)
            };
            let is_reached = to.file == i || document.links.iter().any(is_linked);
            if !document.is_index {
                return is_reached && to.piece.grain == Grain::File;
            }
            is_reached || self.file(to).is_rules || (line.is_some() && !listed.insert((i, to.file)))
        });
        match (line, successor) {
            (Some(line), _) if adds_nothing => {
                self.sheets.entry(i).or_default().removals.push(line);
            }
            (_, None) => {}
            (_, Some(to)) => {
                let path = self.future(to.file).unwrap_or(&self.file(to).found).to_owned();
                let stem = Path::new(&link.path).file_stem().unwrap_or_default().to_string_lossy();
                let is_inline = link.style == Style::Markdown
                    && link.whole != link.destination
                    && document.text[link.whole.clone()].ends_with(')');
                if self.own_line(i, link).is_some() {
                    self.splice(i, link.whole.clone(), self.link(from, &file.home, to));
                } else if is_inline {
                    // A label that only repeats the file's name would mislead.
                    let name = path.file_stem().unwrap_or_default().to_string_lossy();
                    let is_name = Path::new(&link.label).file_stem().is_some_and(|label| label == &*stem);
                    let label = if is_name { links::label(&name) } else { link.label.clone() };
                    let heading = to.piece.headings.last().map(|it| format!("#{}", links::anchor(it)));
                    let destination = link.path_to(from, &path) + &heading.unwrap_or_default();
                    self.splice(i, link.whole.clone(), format!("[{label}]({destination})"));
                } else {
                    self.point(i, link, from, &path);
                }
            }
        }
    }

    /// The line that helix-bg added for just this link, with the blank line before it.
    fn own_line(&self, file: usize, link: &Link) -> Option<Range<usize>> {
        let document = &self.shelf.files[file].document;
        let line = document.whole_lines(link.whole.clone());
        let is_alone =
            || document.links.iter().filter(|other| line.contains(&other.whole.start)).count() == 1;
        let gap = usize::from(document.text[..line.start].ends_with("\n\n"));
        (marks::is_ours(&document.text[line.clone()]) && is_alone()).then_some(line.start - gap..line.end)
    }
}
