//! Puts a new entry where the agent will load it, in the convention of that folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use helix_bg_core::finding::Entry;
use helix_bg_core::phrase;
use helix_bg_core::source::files;

use super::relocate::folder;
use super::revise::{harmless, is_paragraph};
use super::{Desk, arrival};
use crate::markdown::document::Piece;
use crate::markdown::home::{self, Convention, Home};
use crate::markdown::shelf::File;
use crate::markdown::{index, links, marks, read};
use crate::write::Request;

impl<'a> Desk<'a> {
    pub(super) fn add(&mut self, entry: &Entry, request: &Request) -> Result<()> {
        ensure!(!entry.text.trim().is_empty(), "the new entry has no text");
        let linked: Vec<_> = entry.links.iter().filter_map(|target| self.located.of(target).ok()).collect();
        let is_in_topic =
            |file: &&File| file.document.pieces.iter().any(|it| read::topic(file, it) == entry.topic);
        let beside = self.shelf.files.iter().find(is_in_topic);
        let cited = request.expects.iter().filter_map(|target| self.located.of(target).ok());
        let near = beside.or(linked.iter().copied().chain(cited).next().map(|found| self.file(found)));
        let home = near.map_or(&self.shelf.top, |file| &file.home);

        let (path, is_rules) = if let Some(path) = self.shared_file(entry, home, beside)? {
            let known = self.shelf.at(&path).map(|i| self.shelf.files[i].is_rules);
            let is_rules = known.unwrap_or_else(|| files::is_instructions(&path));
            (path, is_rules)
        } else {
            let own = beside.and_then(|file| file.found.parent()).filter(|it| it.starts_with(&home.base));
            let folder = match own {
                Some(own) => own.canonicalize()?,
                // Claude Code keeps its memories side by side.
                None if home.convention == Convention::Memory => home.base.clone(),
                None => folder(home, &home.parts(&entry.topic))?,
            };
            let (title, summary) = (
                phrase::headline(&entry.text, 60),
                phrase::shorten(&helix_bg_core::secrets::mask(&entry.text), 110),
            );
            let stem = Some(home::short_name(&title)).filter(|stem| !stem.is_empty());
            (self.begin_file(home, &folder, stem.as_deref().unwrap_or("insight"), &title, &summary), false)
        };

        let known = self.shelf.at(&path);
        if is_rules || known.is_some_and(|file| self.shelf.files[file].is_memory_index()) {
            self.add_rule(&path, entry);
            return Ok(());
        }
        let mut metadata = Vec::from_iter((!entry.tags.is_empty()).then(|| marks::tag_line(&entry.tags)));
        let links: Vec<String> = linked.iter().map(|found| self.link(&path, home, found)).collect();
        metadata.extend((!links.is_empty()).then(|| marks::link_line(&links.join(", "))));
        let block = marks::insight(&entry.text, &metadata, request.confidence, request.now);
        self.append(&path, Vec::new(), block);
        Ok(())
    }

    /// Every line of a file that is always loaded costs in every conversation, so the entry is only its words.
    /// It goes above the headings of other topics, which would narrow what it applies to.
    fn add_rule(&mut self, path: &Path, entry: &Entry) {
        let words = harmless(entry.text.trim(), true);
        let as_item = |marker: char| match index::after_bullet(&words) {
            _ if words.lines().any(|line| !is_paragraph(line) && !words.starts_with(line)) => {
                format!("{words}\n")
            }
            Some(item) if words.starts_with(['-', '*', '+']) => format!("{marker} {item}\n"),
            _ if is_paragraph(&words) => format!("{marker} {}\n", words.replace('\n', "\n  ")),
            _ => format!("{words}\n"),
        };
        let Some(known) = self.shelf.at(path) else {
            return self.append(path, Vec::new(), as_item('-'));
        };
        let (file, document) = (&self.shelf.files[known], &self.shelf.files[known].document);
        let is_beside = |it: &&Piece| it.subheadings().is_empty() && read::topic(file, it) == entry.topic;
        let opening_end = || arrival::end_of_text(&document.text, document.opening());
        let at = document.pieces.iter().rfind(is_beside).map_or_else(opening_end, |last| last.outer.end);
        let marker = arrival::marker_above(&document.text[..at]).filter(char::is_ascii_punctuation);
        self.arrive(known, at, Vec::new(), as_item(marker.unwrap_or('-')));
    }

    /// The file to append to, where an entry does not get a file of its own.
    fn shared_file(&self, entry: &Entry, home: &Home, beside: Option<&File>) -> Result<Option<PathBuf>> {
        if let Some(named) = &entry.file {
            let path = links::normalised(&self.source.path.join(named));
            let path = path.canonicalize().unwrap_or(path);
            let is_own = self.shelf.at(&path).is_some()
                || (path.starts_with(&self.source.path) && files::is_markdown(&path));
            ensure!(is_own, "{}: is not a Markdown file of {}", path.display(), self.source.path.display());
            return Ok(Some(path));
        } else if self.source.path.is_file() {
            return Ok(Some(self.source.path.clone()));
        }
        let mut usual =
            files::INSTRUCTION_FILES.iter().filter_map(|name| self.shelf.at(&home.base.join(name)));
        let loaded = match beside {
            // An imported file may serve other projects too.
            Some(file) if file.is_rules && file.path.starts_with(&home.base) => Some(file),
            Some(file) if !file.is_rules => None,
            _ => usual.next().map(|i| &self.shelf.files[i]).filter(|_| home.convention != Convention::Memory),
        };
        let first = (home.convention == Convention::Instructions)
            .then(|| home.base.join(files::INSTRUCTION_FILES[0]));
        Ok(loaded.map(|file| file.path.clone()).or(first.map(|path| path.canonicalize().unwrap_or(path))))
    }

    /// Starts a file with the front matter and the index line that its folder expects.
    pub(super) fn begin_file(
        &mut self,
        home: &Home,
        folder: &Path,
        stem: &str,
        title: &str,
        summary: &str,
    ) -> PathBuf {
        let path = self.unused(folder, &format!("{stem}.md"));
        let front = self.front_matter(home, &path, summary);
        let addition = self.additions.entry(path.clone()).or_default();
        front.into_iter().for_each(|front| addition.at_end.push(Vec::new(), front));
        if home.convention == Convention::Memory {
            let index = home.index();
            let line = index::line(&index, &path, title, summary);
            self.additions.entry(index.canonicalize().unwrap_or(index)).or_default().index_lines.push(line);
        }
        path
    }

    /// As most of the folder's memories have it: none, flat, or with the type under `metadata`.
    fn front_matter(&self, home: &Home, path: &Path, summary: &str) -> Option<String> {
        let own =
            self.shelf.files.iter().filter(|file| file.home.base == home.base && !file.document.is_index);
        let count = |key: &str| own.clone().filter(|file| file.document.front.has(key)).count();
        if home.convention != Convention::Memory
            || count("description").max(count("name")) * 2 < own.clone().count()
        {
            return None;
        }
        let name = path.file_stem()?.to_string_lossy();
        // A JSON string is valid YAML.
        let description = serde_json::Value::from(links::label(summary));
        let kind = if count("metadata") * 2 > count("type") { "metadata:\n  type" } else { "type" };
        Some(format!("---\nname: {name}\ndescription: {description}\n{kind}: project\n---\n"))
    }
}
