//! Finds links to notes that are not there. Paths of other files are checked against the repository.

use std::path::Path;

use helix_bg_core::phrase;
use helix_bg_core::source::files;

use super::home::Convention;
use super::links::{self, Link, Style};
use super::shelf::{File, Shelf};

/// A line with one of these shows how to write a link.
const EXAMPLE_SIGNS: [&str; 6] = ["e.g.", "example", "such as", "path/to", "format", "syntax"];

/// Each with what to write instead, if just one file can be meant. Index lines have a fault of their own.
pub fn find<'a>(shelf: &'a Shelf, file: &'a File) -> impl Iterator<Item = (&'a Link, Option<String>)> {
    let document = &file.document;
    let resolves = |link: &Link| shelf.resolve(file, link).is_some();
    let means_wiki_links = match file.home.convention {
        Convention::Memory => true,
        // There a dead link is how one asks for a page.
        Convention::Vault => false,
        // `[[bin]]` is also TOML, and `[[ -f x ]]` the shell.
        _ => document.links.iter().any(|link| link.style == Style::Wiki && resolves(link)),
    };
    let is_dead = move |link: &&Link| {
        let is_plain = link.path.chars().all(|c| c.is_alphanumeric() || " ._-/".contains(c));
        if !link.names_a_note() || !is_plain || link.path.starts_with('/') || link.path.contains(".local.") {
            return false;
        }
        let leads_nowhere = match link.style {
            Style::Markdown => is_nowhere(file, &link.path),
            Style::Wiki | Style::Serena => {
                let is_meant = if link.style == Style::Wiki {
                    means_wiki_links
                } else {
                    file.home.convention == Convention::Serena
                };
                let is_there = || {
                    [link.path.clone(), format!("{}.md", link.path)].iter().any(|it| !is_nowhere(file, it))
                };
                is_meant && shelf.unread.is_empty() && !resolves(link) && !is_there()
            }
            _ => false,
        };
        let is_example = || {
            let lines = document.whole_lines(link.whole.clone());
            let is_quoted = !document.text[lines.start..link.whole.start]
                .matches(['"', '“', '”'])
                .count()
                .is_multiple_of(2);
            let line = document.text[lines].to_lowercase();
            is_quoted
                || EXAMPLE_SIGNS.iter().any(|sign| line.replace(&link.path.to_lowercase(), "").contains(sign))
                || link.path.contains("path/to")
        };
        leads_nowhere && !is_example()
    };
    let is_index_line = |link: &Link| {
        let lines = &document.index_lines;
        let line = lines.get(lines.partition_point(|line| line.range.end <= link.whole.start));
        file.is_memory_index() && line.is_some_and(|line| line.range.contains(&link.whole.start))
    };
    let dead = document.links.iter().filter(is_dead).filter(move |link| !is_index_line(link));
    dead.map(|link| (link, meant(shelf, file, link)))
}

/// Not beside the file, nor from the top of its notes or its repository. What lies outside those may be
/// there on another machine.
fn is_nowhere(file: &File, name: &str) -> bool {
    let tops = || file.home.owner.repositories.iter().chain([&file.home.base]);
    let beside = links::normalised(&file.found.with_file_name(name));
    let is_unchecked_out = |folder: &Path| folder.read_dir().is_ok_and(|mut it| it.next().is_none());
    tops().any(|top| beside.starts_with(top))
        && is_missing(&beside)
        && is_missing(&file.path.with_file_name(name))
        && tops().all(|top| is_missing(&top.join(name)))
        // A submodule is an empty folder until it is fetched.
        && !beside.ancestors().find(|above| above.exists()).is_some_and(is_unchecked_out)
}

fn meant(shelf: &Shelf, file: &File, link: &Link) -> Option<String> {
    let anchor = file.document.text[link.path_end(&file.document.text)..link.destination.end].to_owned();
    if link.style == Style::Markdown {
        // Every skill has a file of that name.
        let found = shelf.resolve(file, link).filter(|_| !files::is_procedure(link.path.as_ref()))?;
        return Some(links::relative(&file.found, &shelf.files[found].found) + &anchor);
    }
    // A memory's file often has its type in front of the name that links use.
    let ending = format!("-{}", phrase::slug(link.path.trim_end_matches(".md")));
    let siblings = shelf.files.iter().filter(|other| other.found.parent() == Some(&file.home.base));
    let stems = siblings
        .filter(|other| other.path != file.path)
        .filter_map(|other| other.found.file_stem()?.to_str());
    let mut fitting =
        stems.filter(|stem| phrase::slug(stem).strip_suffix(&ending).is_some_and(|kind| !kind.contains('-')));
    fitting.next().filter(|_| fitting.next().is_none()).map(|stem| format!("{stem}{anchor}"))
}

/// A file that cannot be looked at is not known to be gone.
pub fn is_missing(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}
