//! Reads what the user typed from the agents' transcripts, which are never written.
//!
//! A transcript is read a line at a time, from where the last reading stopped.

mod claude;
mod codex;
mod gemini;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::hash;
use helix_bg_core::purpose::Agent;
use helix_bg_core::question::Task;
use helix_bg_core::secrets::Masked;
use jiff::Timestamp;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::discovery::{entries, records, settings_folder};

/// A prompt with a few screenshots fits. A longer line is passed over, and never held.
const LONGEST_LINE_BYTES: u64 = 16 << 20;
/// What is longer was pasted.
const LONGEST_TURN_BYTES: usize = 2000;
const BEFORE_BYTES: usize = 240;
/// A text is masked with this much more than is kept, so that a secret at the cut is still recognised.
const MARGIN_BYTES: usize = 8192;

#[derive(Clone, Debug)]
pub struct Transcript {
    pub agent: Agent,
    pub path: PathBuf,
    /// Where the agent worked, for a format whose records do not say.
    folder: Option<PathBuf>,
}

/// One turn of the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Typed {
    /// A fork copies it with the turn.
    pub id: String,
    pub session: String,
    pub time: Option<Timestamp>,
    /// Where the agent worked.
    pub folder: PathBuf,
    pub text: Masked,
    /// The end of what the agent had just said, or the call that the user refused.
    pub before: Masked,
}

/// How far a transcript has been read, and what its next records take for granted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    inode: u64,
    pub offset: u64,
    /// With any unfinished line after `offset`.
    length: u64,
    /// It has had a prompt, whoever gave it, so the format is the one that we know.
    pub is_understood: bool,
    session: String,
    pub folder: PathBuf,
    /// A script or another agent gives its prompts.
    is_unattended: bool,
    pub before: String,
    /// Turns that may prove to be the replay of a compaction.
    held: Option<Vec<Typed>>,
}

/// The transcripts of the user's own conversations. Subagents' lie deeper, or say what they are.
pub fn transcripts(dirs: &Dirs, config: &Config) -> Vec<Transcript> {
    let mut all = Vec::new();
    let mut add = |agent, within: &Path, folder: Option<&PathBuf>| {
        let paths = entries(within).into_iter().filter(|path| records::is_transcript(path));
        all.extend(paths.map(|path| Transcript { agent, path, folder: folder.cloned() }));
    };
    if config.conversations.folders.is_empty() {
        let projects = entries(&settings_folder(Agent::ClaudeCode, dirs).join("projects"));
        projects.iter().for_each(|project| add(Agent::ClaudeCode, project, None));
        records::codex_days(dirs).iter().for_each(|day| add(Agent::Codex, day, None));
        records::of_gemini(dirs)
            .iter()
            .for_each(|(own, root)| add(Agent::Gemini, &own.join("chats"), Some(root)));
    }
    config.conversations.folders.iter().for_each(|folder| add(Agent::ClaudeCode, &dirs.expand(folder), None));
    all
}

impl Transcript {
    /// The turns after `bookmark`, which it moves to the end of the last whole line.
    pub fn read(&self, bookmark: &mut Bookmark) -> io::Result<Vec<Typed>> {
        let metadata = self.path.metadata()?;
        if metadata.ino() != bookmark.inode || metadata.len() < bookmark.length {
            let session = self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let folder = self.folder.clone().unwrap_or_default();
            *bookmark = Bookmark { inode: metadata.ino(), session, folder, ..Bookmark::default() };
        } else if metadata.len() == bookmark.length {
            return Ok(Vec::new());
        }
        let (signs, read): (&Regex, fn(&Value, &mut Reader)) = match self.agent {
            Agent::Codex => (&codex::SIGNS, codex::read),
            Agent::Gemini => (&gemini::SIGNS, gemini::read),
            _ => (&claude::SIGNS, claude::read),
        };
        let mut file = BufReader::with_capacity(1 << 16, File::open(&self.path)?);
        file.seek(SeekFrom::Start(bookmark.offset))?;
        let mut reader = Reader { at: bookmark.clone(), turns: Vec::new() };
        let (mut line, mut length) = (Vec::new(), 0);
        loop {
            line.clear();
            let part = (&mut file).take(LONGEST_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
            length += part;
            if part == 0 {
                break;
            } else if !line.ends_with(b"\n") {
                continue;
            }
            // Most of a transcript is tool output and prompts repeated, which are not worth parsing.
            if part == length
                && signs.is_match(&line)
                && let Ok(record) =
                    serde_json::from_slice(line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line))
            {
                read(&record, &mut reader);
            }
            reader.at.offset += std::mem::take(&mut length);
        }
        let before = reader.take_before().into();
        *bookmark = Bookmark { length: reader.at.offset + length, before, ..reader.at };
        Ok(reader.turns)
    }
}

/// What a format's reader tells of each record.
struct Reader {
    at: Bookmark,
    turns: Vec<Typed>,
}

impl Reader {
    fn agent_said(&mut self, text: &str) {
        if !text.trim().is_empty() {
            ending(text.trim(), BEFORE_BYTES + MARGIN_BYTES).clone_into(&mut self.at.before);
        }
    }

    fn user_typed(&mut self, id: &Value, time: &Value, text: &str) {
        // A judge that runs as the user's agent may leave a transcript.
        static JUDGING: LazyLock<String> =
            LazyLock::new(|| Task::Pair.instructions().chars().take(80).collect());
        self.at.is_unattended |= text.contains(&*JUDGING);
        let text = without_injected(text);
        if self.at.is_unattended || !text.contains(char::is_alphanumeric) {
            return;
        }
        let text = Masked::new(&text[..text.floor_char_boundary(LONGEST_TURN_BYTES + MARGIN_BYTES)]);
        let text = text.part(0..text.floor_char_boundary(LONGEST_TURN_BYTES));
        let (session, time) = (self.at.session.clone(), time.as_str().unwrap_or_default());
        let id = id.as_str().map_or_else(|| hash::hex([&session, time, &text]), str::to_owned);
        let (folder, before) = (self.at.folder.clone(), self.take_before());
        let turn = Typed { id, session, time: time.parse().ok(), folder, text, before };
        self.at.held.as_mut().unwrap_or(&mut self.turns).push(turn);
    }

    fn take_before(&mut self) -> Masked {
        let whole = Masked::new(&std::mem::take(&mut self.at.before));
        whole.part(whole.len() - ending(&whole, BEFORE_BYTES).len()..whole.len())
    }
}

fn ending(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// A string, or the texts of a list of blocks.
fn text_of(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["thought"] != true);
    let texts = content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str()));
    texts.collect::<Vec<_>>().join("\n")
}

/// The agents wrap what they add in tags such as `<system-reminder>` and `<hook_context>`, each at the start of
/// a line.
fn without_injected(mut rest: &str) -> String {
    let mut own = String::new();
    while let Some(line) = rest.split_inclusive('\n').next()
        && own.len() < LONGEST_TURN_BYTES + MARGIN_BYTES
    {
        rest = after_injected(rest, line).unwrap_or_else(|| {
            own.push_str(line);
            &rest[line.len()..]
        });
    }
    own.trim().to_owned()
}

/// A user may name a custom element too. So a tag must be closed, and one that no agent is known to write must
/// also end its line.
fn after_injected<'a>(text: &'a str, first_line: &str) -> Option<&'a str> {
    const THEIRS: [&str; 6] = ["system-", "command-", "local-command-", "bash-", "task-", "teammate-"];
    let name = first_line.trim_start().strip_prefix('<')?.split(['>', ' ']).next()?;
    if !name.contains(['-', '_']) || !name.chars().all(|c| c.is_ascii_lowercase() || "-_".contains(c)) {
        return None;
    }
    let (_, after) = text.split_once(&format!("</{name}>"))?;
    let is_known = name.contains('_') || THEIRS.iter().any(|start| name.starts_with(start));
    (is_known || after.lines().next().is_none_or(|end| end.trim().is_empty())).then_some(after)
}
