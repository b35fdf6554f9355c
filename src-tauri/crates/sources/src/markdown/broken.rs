//! Names the links, imports and definitions that resolve before a write and would not after it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use helix_bg_core::dirs::Dirs;
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::secrets::mask;
use pulldown_cmark::{BrokenLink, Event, Parser, Tag};

use super::home::Convention;
use super::links::{self, Link, Style};
use super::shelf::{File, Outcome, Shelf};
use super::structure::DIALECT;

const MOST_NAMED: usize = 8;

pub fn warnings(shelf: Shelf, outcomes: Vec<Outcome>, dirs: &Dirs) -> Vec<String> {
    let gone: HashSet<PathBuf> = outcomes.iter().filter_map(|it| it.from.clone()).collect();
    let written: HashSet<PathBuf> =
        outcomes.iter().filter_map(|it| Some(it.to.as_ref()?.0.clone())).collect();
    let before = Survey::of(&shelf, &gone, dirs, &|path| path.exists());
    let exists = |path: &Path| written.contains(path) || (!gone.contains(path) && path.exists());
    let after = Survey::of(&shelf.after(outcomes), &written, dirs, &exists);

    // Text moves among the files that change, so what was dead in any of them is no news.
    let was_dead: HashSet<_> =
        before.dead.iter().map(|(file, link)| (Some(file).filter(|it| !gone.contains(*it)), link)).collect();
    let dead = after.dead.iter().filter(|(file, link)| {
        let is_known = was_dead.contains(&(Some(file).filter(|it| !written.contains(*it)), link));
        !is_known && (!link.starts_with('[') || before.defined.contains(link))
    });
    let dead = dead.map(|(file, link)| {
        format!("The link to {} in {} will lead nowhere.", shorten(&mask(link), 80), file.display())
    });
    let unloaded = before.imported.difference(&after.imported).filter(|path| exists(path));
    let unloaded = unloaded.map(|path| format!("{} will no longer be imported.", path.display()));
    let mut warnings: Vec<String> = unloaded.chain(dead).collect();
    if warnings.len() > MOST_NAMED + 1 {
        let more = warnings.drain(MOST_NAMED..).count();
        warnings.push(format!("So will {}.", count(more, "more link")));
    }
    warnings
}

#[derive(Default)]
struct Survey {
    /// Each file with a destination as it is written, or with the `[label]` of a reference.
    dead: BTreeSet<(PathBuf, String)>,
    /// The labels that the changing files define.
    defined: HashSet<String>,
    imported: BTreeSet<PathBuf>,
}

impl Survey {
    fn of(shelf: &Shelf, changing: &HashSet<PathBuf>, dirs: &Dirs, exists: &dyn Fn(&Path) -> bool) -> Self {
        let (mut survey, mut anchors) = (Self::default(), HashMap::new());
        for file in &shelf.files {
            let mut leads_somewhere = |link: &Link| match (note_of(shelf, file, link), &link.anchor) {
                (Some(note), Some(anchor)) => {
                    let own = anchors.entry(note).or_insert_with(|| shelf.files[note].document.anchors());
                    own.contains(&links::anchor(anchor))
                }
                (Some(_), None) => true,
                (None, _) => link.style == Style::Markdown && exists(&link.beside(&file.found)),
            };
            let links =
                file.document.links.iter().filter(|it| !matches!(it.style, Style::Mention | Style::Import));
            let (imported, missing): (Vec<&Link>, Vec<&Link>) =
                file.imports().partition(|link| exists(&file.imported(link, dirs)));
            survey.imported.extend(imported.iter().map(|link| file.imported(link, dirs)));
            for link in links.filter(|link| !leads_somewhere(link)).chain(missing) {
                survey
                    .dead
                    .insert((file.path.clone(), file.document.text[link.destination.clone()].to_owned()));
            }
            if changing.contains(&file.path) {
                survey.add_references(file);
            }
        }
        survey
    }

    fn add_references(&mut self, file: &File) {
        let bracketed = |label: &str| format!("[{}]", label.to_lowercase());
        let undefined = |link: BrokenLink| {
            self.dead.insert((file.path.clone(), bracketed(&link.reference)));
            None
        };
        let body = &file.document.text[file.document.front.end..];
        let parser = Parser::new_with_broken_link_callback(body, DIALECT, Some(undefined));
        self.defined.extend(parser.reference_definitions().iter().map(|(label, _)| bracketed(label)));
        for event in parser {
            if let Event::Start(Tag::FootnoteDefinition(label)) = event {
                self.defined.insert(bracketed(&format!("^{label}")));
            }
        }
        // The parser reads a footnote's mark as plain text once its definition is gone.
        let marks = body.split("[^").skip(1).filter_map(|rest| rest.split_once(']'));
        let marks = marks.map(|(label, _)| bracketed(&format!("^{label}")));
        self.dead.extend(marks.filter(|it| !self.defined.contains(it)).map(|it| (file.path.clone(), it)));
    }
}

/// Outside Obsidian, a path that only has the right name is a dead link.
fn note_of(shelf: &Shelf, file: &File, link: &Link) -> Option<usize> {
    if link.style == Style::Markdown && file.home.convention != Convention::Vault {
        shelf.resolve_by_path(file, link)
    } else {
        shelf.resolve(file, link)
    }
}
