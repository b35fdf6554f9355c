//! What can be wrong with Markdown memory as a format.

use std::ops::Range;
use std::path::PathBuf;

use crate::note::Note;

/// Something wrong with a memory folder or an instruction file.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The lines that a mend edits, with their file and line. They are no detector's input.
    pub lines: Note,
    pub kind: FaultKind,
}

#[derive(Clone, Debug)]
pub enum FaultKind {
    /// The lines are the end of `MEMORY.md`, from a little before the point where the agent stops.
    TooLong {
        lines: usize,
        bytes: usize,
        lost_lines: usize,
    },
    DeadIndexLine(DeadLink),
    /// The lines are the index's last entry, after which `line` belongs.
    Unlisted {
        file: PathBuf,
        line: String,
    },
    BrokenImport(DeadLink),
    /// The lines hold a secret that is in no note: in front matter, a heading, a comment or an index line.
    Secret,
    /// A link to a note, outside a memory's index.
    DeadLink(DeadLink),
    /// Codex stops at `line`, having loaded `limit` bytes. The lines are the first note that it loses.
    CutOff {
        limit: usize,
        line: usize,
        lost_lines: usize,
    },
    /// An always-loaded file is far longer than the `advised` lines. The lines are its first note.
    Overlong {
        lines: usize,
        tokens: usize,
        advised: usize,
    },
    /// The lines are the first note of a memory whose folder of code is now `project`, which loads `memory`.
    Stranded {
        project: String,
        memory: PathBuf,
        notes: usize,
    },
}

#[derive(Clone, Debug)]
pub struct DeadLink {
    /// The path as it is written, and where it is in the lines.
    pub written: String,
    pub range: Range<usize>,
    /// Where the whole link or import is.
    pub whole: Range<usize>,
    /// What to write instead, if one file has that name.
    pub now: Option<String>,
    /// The lines say nothing else, so they can go with it.
    pub is_alone: bool,
}

impl std::fmt::Display for DeadLink {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is not there", self.written)?;
        self.now.as_ref().map_or(Ok(()), |now| write!(f, ", but {now} is"))
    }
}

impl Fault {
    /// The note that a finding about it cites. Its id is stable while its text is.
    pub fn note(&self) -> Option<&Note> {
        Some(&self.lines)
    }
}
