//! An instruction file's lines, each with its commit: one line of a section may be years older than the next.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use helix_bg_code::{Mention, Written, git, is_exempt};
use helix_bg_core::encoding;
use helix_bg_core::note::Note;
use helix_bg_core::source::files;
use jiff::Timestamp;

type Commits = Vec<Option<(String, Timestamp)>>;

pub struct File {
    pub path: PathBuf,
    lines: Vec<String>,
    commits: OnceCell<Option<Commits>>,
}

impl File {
    pub fn read(path: &Path) -> Self {
        let text = encoding::decode(&files::bytes(path).unwrap_or_default());
        Self {
            path: path.to_owned(),
            lines: text.lines().map(str::to_owned).collect(),
            commits: OnceCell::new(),
        }
    }

    /// A note's text lacks its metadata lines, so the count of lines is only where the search starts.
    pub fn line_of(&self, note: &Note, first_line: u32, mention: &Mention) -> u32 {
        let text = mention.cite.map_or(&note.text, |i| &note.cites[i]);
        let counted = first_line as usize + text[..mention.range.start].matches('\n').count();
        let start = counted.saturating_sub(1 + mention.cite.map_or(0, |_| note.cites.len()));
        let start = if mention.in_scope { 0 } else { start };
        let found = self.lines.iter().skip(start).position(|line| line.contains(spelled(note, mention)));
        found.map_or(counted, |further| start + further + 1) as u32
    }

    pub fn written(&self, line: u32, note: &Note) -> Written {
        let commits = self.commits.get_or_init(|| {
            git::line_commits(&self.path, &self.lines.join("\n"))
                .filter(|lines| lines.iter().any(Option::is_some))
        });
        match commits.as_ref().map(|commits| commits.get((line as usize).saturating_sub(1))) {
            Some(Some(Some((commit, _)))) => Written::In(commit.clone()),
            Some(_) => Written::At(Timestamp::MAX),
            None => note.last_written().map_or(Written::Unknown, Written::At),
        }
    }

    /// Where a line has these words, or else the whole line.
    pub fn columns(&self, line: u32, words: &str) -> (usize, usize) {
        let text = self.line(line);
        let bytes =
            text.find(words).filter(|_| !words.is_empty()).map_or(0..text.len(), |at| at..at + words.len());
        let column = |at: usize| text[..at].encode_utf16().count() + 1;
        (column(bytes.start), column(bytes.end))
    }

    pub fn is_exempt(&self, line: u32) -> bool {
        is_exempt(self.line(line), self.line(line.saturating_sub(1)))
    }

    fn line(&self, number: u32) -> &str {
        (number as usize).checked_sub(1).and_then(|i| self.lines.get(i)).map_or("", String::as_str)
    }
}

pub fn spelled<'a>(note: &'a Note, mention: &'a Mention) -> &'a str {
    match mention.in_scope {
        true => mention.reference.name(),
        false => &mention.cite.map_or(&note.text, |i| &note.cites[i])[mention.range.clone()],
    }
}
