//! Works out what each note of a file is for, and where it applies.

mod condition;
mod record;

use std::path::{Path, PathBuf};

use helix_bg_core::dirs::Dirs;
use helix_bg_core::purpose::{Agent, Applies, Role};
use helix_bg_core::source::files;

use super::document::Piece;
use super::shelf::{File, Shelf};

/// Claude Code's, Cursor's and Copilot's names for the files that a rule is about.
const GLOB_KEYS: [&str; 3] = ["paths", "globs", "applyTo"];

#[derive(Clone, Debug, PartialEq)]
pub struct Purpose {
    pub role: Role,
    pub scope: Applies,
}

/// One for each file of the shelf. An imported file applies wherever its importers do.
pub fn of_files(shelf: &Shelf, dirs: &Dirs) -> Vec<Purpose> {
    let mut purposes: Vec<Purpose> = shelf.files.iter().map(Purpose::of).collect();
    let mut is_placed: Vec<bool> =
        shelf.files.iter().map(|file| files::is_instructions(&file.found)).collect();
    for (i, file) in shelf.files.iter().enumerate() {
        let theirs = purposes[i].scope.clone();
        let paths = file.imports().map(|link| file.imported(link, dirs));
        for imported in paths.filter_map(|path| shelf.at(&path)) {
            let own = &mut purposes[imported].scope;
            if !std::mem::replace(&mut is_placed[imported], true) {
                own.clone_from(&theirs);
            }
            own.agent.take_if(|agent| Some(*agent) != theirs.agent);
            own.folder.take_if(|own| !theirs.folder.as_ref().is_some_and(|folder| folder.starts_with(own)));
            if own.globs != theirs.globs {
                own.globs.clear();
            }
        }
    }
    purposes
}

impl Purpose {
    fn of(file: &File) -> Self {
        let globs = if file.is_rules { globs(file) } else { Vec::new() };
        let role = if file.is_memory_index() || (file.is_rules && !is_on_request(file, &globs)) {
            Role::Loaded
        } else if !file.is_rules && !files::is_procedure(&file.found) && record::is_file(file) {
            Role::Record
        } else {
            Role::Reference
        };
        Self {
            role,
            scope: Applies { folder: folder(file), globs, agent: agent(file), conditions: Vec::new() },
        }
    }

    /// Narrows a file's purpose to each of its pieces, which are in order.
    pub fn of_pieces(&self, file: &File, pieces: &[&Piece]) -> Vec<Self> {
        let is_lessons = record::is_lessons(file);
        let narrow = |(piece, conditions): (&&Piece, Vec<String>)| Self {
            role: if record::is_piece(piece, is_lessons) { Role::Record } else { self.role },
            scope: Applies { conditions, ..self.scope.clone() },
        };
        pieces.iter().zip(condition::of_pieces(pieces)).map(narrow).collect()
    }
}

fn agent(file: &File) -> Option<Agent> {
    // A link gives it a second name, by which another agent finds it.
    let is_shared = file.is_pinned && !file.home.owner.repositories.is_empty();
    match files::agent_of(&file.found) {
        _ if is_shared => None,
        // `.github` holds more than Copilot's files.
        Some(Agent::Copilot) if !file.is_rules && !files::is_procedure(&file.found) => None,
        named => file.home.owner.agent.or(named),
    }
}

/// From the top of the repository, down to the instruction file or to the hidden folder that holds it.
fn folder(file: &File) -> Option<PathBuf> {
    let top = file.home.owner.repositories.first().unwrap_or(&file.home.base);
    let below =
        file.found.parent()?.strip_prefix(top).ok().filter(|_| files::is_instructions(&file.found))?;
    let folder: PathBuf =
        below.iter().take_while(|part| !part.as_encoded_bytes().starts_with(b".")).collect();
    (folder != Path::new("")).then_some(folder)
}

/// None if the rule is about every file.
fn globs(file: &File) -> Vec<String> {
    let front = &file.document.front;
    let mut globs: Vec<String> = Vec::new();
    for item in GLOB_KEYS.iter().flat_map(|key| front.list(key)) {
        // The commas of `*.{js,ts}` part no items.
        match globs.last_mut().filter(|last| last.matches('{').count() > last.matches('}').count()) {
            Some(last) => last.extend([",", item]),
            None => globs.push(item.to_owned()),
        }
    }
    let is_for_all = globs.iter().any(|glob| glob.chars().all(|c| c == '*' || c == '/'));
    if is_for_all || front.get("alwaysApply") == Some("true") { Vec::new() } else { globs }
}

/// Cursor leaves such a rule for the agent or the user to call in.
fn is_on_request(file: &File, globs: &[String]) -> bool {
    globs.is_empty() && file.document.front.get("alwaysApply") == Some("false")
}
