//! What became of something that a note cites.

use std::ops::Range;

use helix_bg_core::finding::Hunk;
pub use helix_bg_core::finding::detail::ChangeKind;
use helix_bg_core::phrase::shorten;
use helix_bg_core::secrets;
use helix_bg_text::words::is_compound;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use super::history::Commit;
use super::reference::Mention;

/// What fits in the window without scrolling.
const MOST_HUNK_LINES: usize = 12;
const CONTEXT_LINES: usize = 2;
const LONGEST_LINE: usize = 200;

/// A place where a note cites something that the repository shows to be wrong.
pub struct Stale {
    /// The note's position.
    pub note: usize,
    pub mention: Mention,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// As the note spells it.
    pub name: String,
    pub kind: ChangeKind,
    /// The new name, path or parameters.
    pub now: Option<String>,
    /// What to write in the note instead, where that is certain.
    pub respelling: Option<Respelling>,
    /// The first-parent commit that broke the reference. Its id is empty if there is none.
    pub hunk: Hunk,
    /// The note may well still be right: it shows no arguments, or only names the old file nearby.
    pub minor: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Respelling {
    Name(String),
    /// A path from the top of the repository, for one that was spelled from further down.
    FromRoot(String),
    Qualifier(String),
}

pub(super) enum Verdict {
    /// The repository did not define it, or nothing that could define it has changed.
    Unknown,
    Intact,
    Changed(Box<Change>),
}

impl Change {
    pub(super) fn new(name: &str, kind: ChangeKind, hunk: Hunk) -> Self {
        Self { name: name.to_owned(), kind, now: None, respelling: None, hunk, minor: false }
    }

    /// What follows the name in a sentence, such as "is now read_settings".
    pub fn predicate(&self) -> String {
        match (self.kind, &self.now) {
            (ChangeKind::Renamed, Some(now)) => format!("is now {now}"),
            (ChangeKind::Version, Some(now)) => format!("is {now} in {}", self.hunk.path),
            (ChangeKind::Missing, Some(now)) => format!("does not exist, but {now} does"),
            (ChangeKind::Missing, None) if self.name.contains('*') => "matches no file".to_owned(),
            (ChangeKind::Missing, None) => "does not exist".to_owned(),
            (ChangeKind::Moved, Some(now)) => format!("moved to {now}"),
            (ChangeKind::Signature, Some(now)) => format!("now takes {now}"),
            _ => "was removed".to_owned(),
        }
    }

    /// Whether a text that uses the old name has the new one too, as one about the rename does.
    pub fn is_known_to(&self, text: &str) -> bool {
        let Some(Respelling::Name(new) | Respelling::FromRoot(new)) = &self.respelling else { return false };
        let is_part = |c: char| c.is_alphanumeric() || "_-/".contains(c);
        let is_whole = |(at, _): (usize, &str)| {
            !text[..at].ends_with(is_part) && !text[at + new.len()..].starts_with(is_part)
        };
        (is_compound(new) || new.contains(['/', '.', '-'])) && text.match_indices(new.as_str()).any(is_whole)
    }

    /// `None` if the change is only staged, or no commit is to blame.
    pub fn commit(&self) -> Option<&str> {
        Some(self.hunk.commit.as_str()).filter(|id| !id.is_empty())
    }

    pub fn is_staged(&self) -> bool {
        self.hunk.when == Timestamp::MAX
    }

    /// The first characters of the commit's id, as git shows them.
    pub fn short_commit(&self) -> &str {
        self.hunk.commit.get(..7).unwrap_or_default()
    }

    /// The bytes to replace, and with what, to bring a mention up to date.
    pub fn mend(&self, mention: &Mention) -> Option<(Range<usize>, String)> {
        match self.respelling.as_ref()? {
            _ if mention.in_scope => None,
            Respelling::Qualifier(new) => Some((mention.qualifier.clone()?, new.clone())),
            Respelling::FromRoot(_) if mention.is_link => None,
            Respelling::Name(new) | Respelling::FromRoot(new) => {
                let item = new.strip_prefix(&mention.around.0)?.strip_suffix(&mention.around.1)?;
                Some((mention.range.clone(), item.to_owned()))
            }
        }
    }
}

impl Verdict {
    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Unknown) { other() } else { self }
    }
}

impl From<Change> for Verdict {
    fn from(change: Change) -> Self {
        Self::Changed(Box::new(change))
    }
}

pub(super) fn hunk<'a>(
    commit: &Commit,
    path: &str,
    lines: impl IntoIterator<Item = (char, &'a str)>,
) -> Hunk {
    let diff: String = lines.into_iter().map(|(sign, line)| format!("{sign}{line}\n")).collect();
    let cut = |line: &str| line[..line.floor_char_boundary(LONGEST_LINE)].to_owned();
    Hunk {
        commit: commit.id.clone(),
        subject: shorten(&secrets::mask(&commit.subject), LONGEST_LINE),
        when: commit.time,
        path: path.to_owned(),
        diff: secrets::mask(&diff).lines().map(cut).collect::<Vec<_>>().join("\n"),
    }
}

/// Evidence with no commit to blame: a line of a file, or just its path.
pub(super) fn unblamed(path: &str, line: &str, when: Timestamp) -> Hunk {
    hunk(&Commit::new("", when, ""), path, Some((' ', line)).filter(|_| !line.is_empty()))
}

/// The lines of the difference between two texts, from the first change at or after byte `at` of the old.
pub(super) fn diff_at<'a>(old: &'a str, new: &'a str, at: usize) -> Vec<(char, &'a str)> {
    let line = memchr::memchr_iter(b'\n', &old.as_bytes()[..at.min(old.len())]).count();
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut shown = Vec::new();
    let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    for (tag, removed, added) in steps.iter().map(|step| step.as_tag_tuple()) {
        if removed.end <= line && !(removed.is_empty() && removed.start > line) {
            continue;
        }
        let removed = &old[removed.start.max(line)..removed.end];
        if tag == DiffTag::Equal {
            let is_last = shown.iter().any(|&(sign, _)| sign != ' ') && removed.len() > CONTEXT_LINES;
            let kept = if is_last { CONTEXT_LINES } else { MOST_HUNK_LINES };
            shown.extend(removed.iter().take(kept).map(|&line| (' ', line)));
            if is_last {
                break;
            }
        } else {
            shown.extend(removed.iter().take(MOST_HUNK_LINES).map(|&line| ('-', line)));
            shown.extend(new[added].iter().take(MOST_HUNK_LINES).map(|&line| ('+', line)));
        }
        if shown.len() >= 2 * MOST_HUNK_LINES {
            break;
        }
    }
    shown
}
