//! Changes within a note, and the tags and links that go below it.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use helix_bg_core::finding::Revision;
use helix_bg_core::phrase;

use super::Desk;
use super::locate::Found;
use crate::markdown::document::Grain;
use crate::markdown::home::{Convention, Home};
use crate::markdown::links::{self, Style};
use crate::markdown::{marks, revised, split};
use crate::write::Changed;

impl Desk<'_> {
    pub(super) fn revise(&mut self, found: &Found, revisions: &[Revision]) -> Result<()> {
        let (file, piece) = (self.file(found), &found.piece);
        let misfit = || format!("{}: the edit does not fit the note", file.path.display());
        let indent = match piece.grain {
            Grain::Bullet => {
                let lead = file.document.whole_lines(piece.range.clone()).start..piece.range.start;
                file.document.text[lead].replace(|c| c != '\t', " ")
            }
            _ => String::new(),
        };
        let (mut tags, mut below) = (Vec::new(), Vec::new());
        for revision in revisions {
            match revision {
                Revision::Replace { range, with } => {
                    if let Some(was) = &found.was {
                        self.replace_after_ours(found, was, range.clone(), with)?;
                        continue;
                    }
                    piece.text.get(range.clone()).with_context(misfit)?;
                    self.splice(found.file, file.document.locate(piece, range.clone()), marks::disarm(with));
                }
                Revision::Prepend { line } => {
                    let mut line = harmless(line.trim(), file.is_rules);
                    if line.starts_with("---") || line.starts_with("+++") {
                        line.insert(0, '\\');
                    }
                    let is_close = piece.grain == Grain::Bullet
                        || is_paragraph(&file.document.text[file.document.whole_lines(piece.range.clone())]);
                    line.push_str(if is_close { "\n" } else { "\n\n" });
                    // The line goes after a checkbox, and before the indent that makes code of a block.
                    let start = match piece.grain {
                        Grain::Bullet => piece.range.start + checkbox(&piece.text),
                        _ => file.document.whole_lines(piece.range.clone()).start,
                    };
                    self.splice(found.file, start..start, line.replace('\n', &format!("\n{indent}")));
                }
                Revision::Cite { old, new } => {
                    // A finding names a cite that holds a secret by its masked form.
                    let is_it = |cite: &str| cite == old || helix_bg_core::secrets::mask(cite) == **old;
                    ensure!(piece.cites.iter().any(|(_, cite)| is_it(cite)), misfit());
                    for (range, _) in piece.cites.iter().filter(|(_, cite)| is_it(cite)) {
                        self.splice(
                            found.file,
                            range.clone(),
                            marks::disarm(&new.replace(['\n', '\r'], " ")),
                        );
                    }
                }
                Revision::FrontMatter { with } => {
                    let end = file.document.text[..file.document.front.end].trim_end().len();
                    ensure!(end > 0, misfit());
                    self.splice(found.file, 0..end, with.trim_end());
                }
                Revision::Tag { tag } => {
                    ensure!(!phrase::slug(tag).is_empty(), "a tag needs a letter or a digit");
                    tags.extend(Some(phrase::slug(tag)).filter(|tag| !piece.tags.contains(tag)));
                }
                Revision::Link { to, topic, title } => {
                    let link = match self.located.of(to) {
                        Ok(to) => self.link(&file.found, &file.home, to),
                        // A path into another source would mean nothing on a colleague's machine.
                        Err(_) => format!("\"{}\" in {}", links::label(title), links::label(topic)),
                    };
                    below.push(marks::link_line(&link));
                }
            }
        }
        below.splice(..0, (!tags.is_empty()).then(|| marks::tag_line(&tags)));
        for line in below {
            self.mark(found.file, piece, &format!("{indent}{line}\n"));
        }
        Ok(())
    }

    /// `range` is in `was`, the text that the note had before an earlier approval changed it.
    fn replace_after_ours(
        &mut self,
        found: &Found,
        was: &str,
        range: Range<usize>,
        with: &str,
    ) -> Result<()> {
        let (file, piece) = (self.file(found), &found.piece);
        let (document, line) = (&file.document, file.document.line_number(piece.range.start));
        // A list may have other numbers by now, and is numbered anew once its item has gone.
        let (mut range, with) = without_renumbering(was, range, with);
        if range.is_empty() && with.is_empty() {
            return Ok(());
        }
        let item = with.is_empty().then(|| numbered_item(was, &range)).flatten();
        range.start = item.unwrap_or(range.start);
        let range = revised::follow(was, &revised::without_secrets(&piece.text), range);
        let range = range.ok_or_else(|| Changed(format!("{}:{line}", file.path.display())))?;
        let words = split::trimmed(&document.text, document.locate(piece, range.clone()));
        let lines = document.whole_lines(words.clone());
        // The line ends that were to go with whole lines may be others by now.
        if with.is_empty() && range.len() == piece.text.len() {
            self.retire(found, None);
        } else if with.is_empty()
            && !words.is_empty()
            && (item.is_some() || split::trimmed(&document.text, lines.clone()) == words)
        {
            self.sheets.entry(found.file).or_default().removals.push(lines);
        } else {
            self.splice(found.file, document.locate(piece, range), marks::disarm(with));
        }
        Ok(())
    }

    /// A link for the file `from`, in the style of its folder.
    pub(super) fn link(&self, from: &Path, home: &Home, to: &Found) -> String {
        let path = self.future(to.file).unwrap_or(&self.file(to).found);
        let is_plain = |name: &String| !name.contains(['[', ']', '|', '#', '`', ' ', '^']);
        let name = name_within(home, path).filter(|name| to.piece.grain == Grain::File && is_plain(name));
        match (home.convention, name) {
            (Convention::Memory | Convention::Vault, Some(name)) => format!("[[{name}]]"),
            (Convention::Serena, Some(name)) => format!("`mem:{name}`"),
            _ => {
                let label = links::label(&phrase::headline(&to.piece.text, 60));
                let heading = to.piece.headings.last().filter(|it| helix_bg_core::secrets::mask(it) == **it);
                let anchor = heading.map(|it| format!("#{}", links::anchor(it))).unwrap_or_default();
                format!("[{label}]({}{anchor})", links::relative(from, path))
            }
        }
    }
}

/// A replacement less the item's number that it ends with, if it only puts another number there.
fn without_renumbering<'a>(text: &str, range: Range<usize>, with: &'a str) -> (Range<usize>, &'a str) {
    let start =
        text.get(..range.end).map(|before| before.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    match start.filter(|&start| {
        range.contains(&start) && with.parse::<u32>().is_ok() && after_number(text, start).is_some()
    }) {
        Some(start) => (range.start..start, ""),
        None => (range, with),
    }
}

/// Where the words start, if `range` is a whole item of a numbered list.
fn numbered_item(text: &str, range: &Range<usize>) -> Option<usize> {
    text.get(range.clone())?;
    let core = split::trimmed(text, range.clone());
    let ends_its_line = text[core.end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
    after_number(text, core.start).filter(|&words| ends_its_line && words < core.end)
}

/// The end of the item's number that opens a line at `at`.
fn after_number(text: &str, at: usize) -> Option<usize> {
    let rest = text[at..].trim_start_matches(|c: char| c.is_ascii_digit());
    let opens = text[..at].rsplit('\n').next()?.trim().is_empty() && rest.len() < text.len() - at;
    let words = rest.strip_prefix(['.', ')'])?.strip_prefix(' ').filter(|_| opens)?;
    Some(text.len() - words.len())
}

/// A file as `[[…]]` and `mem:` name it.
pub fn name_within(home: &Home, path: &Path) -> Option<String> {
    Some(path.strip_prefix(&home.base).ok()?.with_extension("").to_str()?.to_owned())
}

/// New text that forges no mark and, in a file that the agent expands, imports no file.
pub fn harmless(text: &str, is_rules: bool) -> String {
    let mut text = marks::disarm(text);
    for link in links::find(&text, 0).iter().rev().filter(|link| is_rules && link.style == Style::Import) {
        text.insert(link.whole.end, '`');
        text.insert(link.whole.start, '`');
    }
    text
}

/// The length of the checkbox that an item's text starts with.
fn checkbox(text: &str) -> usize {
    ["[ ] ", "[x] ", "[X] "].iter().find(|it| text.starts_with(*it)).map_or(0, |it| it.len())
}

pub fn is_paragraph(text: &str) -> bool {
    let first = pulldown_cmark::Parser::new_ext(text, pulldown_cmark::Options::ENABLE_TABLES).next();
    matches!(first, Some(pulldown_cmark::Event::Start(pulldown_cmark::Tag::Paragraph)))
}
