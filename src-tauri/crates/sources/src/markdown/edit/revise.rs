//! Changes within a note, and the tags and links that go below it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use helix_bg_core::finding::Revision;
use helix_bg_core::phrase;

use super::Desk;
use super::locate::Found;
use crate::markdown::document::Grain;
use crate::markdown::home::{Convention, Home};
use crate::markdown::links::{self, Style};
use crate::markdown::marks;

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
                    piece.text.get(range.clone()).with_context(misfit)?;
                    self.splice(found.file, file.document.locate(piece, range.clone()), marks::disarm(with));
                }
                Revision::Prepend { line } => {
                    let mut line = harmless(line.trim(), file.is_rules);
                    if line.starts_with("---") || line.starts_with("+++") {
                        line.insert(0, '\\');
                    }
                    let is_close = piece.grain == Grain::Bullet || is_paragraph(&piece.text);
                    line.push_str(if is_close { "\n" } else { "\n\n" });
                    let start = piece.range.start;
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
            self.insert_after(found.file, piece, &format!("{indent}{line}\n"), piece.grain != Grain::Bullet);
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

fn is_paragraph(text: &str) -> bool {
    let first = pulldown_cmark::Parser::new_ext(text, pulldown_cmark::Options::ENABLE_TABLES).next();
    matches!(first, Some(pulldown_cmark::Event::Start(pulldown_cmark::Tag::Paragraph)))
}
