//! The folders in which the agents have been used. Nothing else is taken from their records.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use helix_bg_core::cache::Cache;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::encoding;
use helix_bg_core::purpose::Agent;
use helix_bg_core::source::{file_stamp, files};
use serde::Deserialize;

use super::agents::{entries, settings_folder};
use super::slug;

/// The folder is named within the first of these in most transcripts, and else after a long first prompt.
const HEAD_BYTES: [u64; 2] = [4 << 10, 256 << 10];
/// A transcript may have been begun elsewhere, or hold no message.
const MOST_TRIED: usize = 8;

/// Claude Code's folder for each project, with the folder that its transcripts were begun in.
pub fn of_claude(dirs: &Dirs) -> Vec<(PathBuf, Option<PathBuf>)> {
    let begun_in = |project: &Path| {
        let name = slug::key(project.file_name()?.to_str()?);
        let all = project.read_dir().ok()?.flatten().map(|entry| entry.path());
        let folders =
            all.filter(|path| is_transcript(path)).take(MOST_TRIED).filter_map(|it| working_folder(&it));
        folders.into_iter().find(|folder| slug::key(&slug::of(folder)) == name)
    };
    let projects = entries(&settings_folder(Agent::ClaudeCode, dirs).join("projects"));
    projects.into_iter().map(|project| (project.clone(), begun_in(&project))).collect()
}

/// Codex never deletes a transcript, so what each day's folder holds is remembered.
pub fn of_codex(dirs: &Dirs) -> Vec<PathBuf> {
    const SPACE: &str = "codex-folders-1";
    let days = codex_days(dirs);
    let Some(cache) = (!days.is_empty()).then(|| Cache::open(&dirs.cache)) else { return Vec::new() };
    let of_day = |day: &PathBuf| {
        let key = format!("{day:?} {}", file_stamp(day));
        cache.get(SPACE, key.as_bytes()).unwrap_or_else(|| {
            let transcripts: Vec<PathBuf> = entries(day).into_iter().filter(|it| is_transcript(it)).collect();
            // The first line of an empty file is still to come, and will not change the folder's stamp.
            let is_settled = transcripts.iter().all(|it| it.metadata().is_ok_and(|file| file.len() > 0));
            let mut folders: Vec<PathBuf> = transcripts.iter().filter_map(|it| working_folder(it)).collect();
            folders.sort();
            folders.dedup();
            if is_settled {
                cache.put(SPACE, key.as_bytes(), &folders);
            }
            folders
        })
    };
    days.iter().flat_map(of_day).collect()
}

/// The folders that hold Codex's transcripts.
pub fn codex_days(dirs: &Dirs) -> Vec<PathBuf> {
    let top = settings_folder(Agent::Codex, dirs);
    let below = |folders: Vec<PathBuf>, _| folders.iter().flat_map(|folder| entries(folder)).collect();
    let mut days: Vec<PathBuf> = ["year", "month", "day"].iter().fold(vec![top.join("sessions")], below);
    days.extend(Some(top.join("archived_sessions")).filter(|folder| folder.is_dir()));
    days
}

/// Gemini CLI's folder for each project, with the project's own.
pub fn of_gemini(dirs: &Dirs) -> Vec<(PathBuf, PathBuf)> {
    let with_root = |project: PathBuf| {
        let root =
            PathBuf::from(encoding::decode(&files::bytes(&project.join(".project_root")).ok()?).trim());
        root.is_absolute().then_some((project, root))
    };
    entries(&settings_folder(Agent::Gemini, dirs).join("tmp")).into_iter().filter_map(with_root).collect()
}

pub fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl") && path.is_file()
}

/// Within a JSON string the quotes are escaped, so nothing that was said can pass for the key.
fn working_folder(transcript: &Path) -> Option<PathBuf> {
    const KEY: &[u8] = b"\"cwd\":";
    let (mut file, mut head) = (File::open(transcript).ok()?, Vec::new());
    HEAD_BYTES.iter().find_map(|&more| {
        (&mut file).take(more).read_to_end(&mut head).ok()?;
        let value = &head[memchr::memmem::find(&head, KEY)? + KEY.len()..];
        PathBuf::deserialize(&mut serde_json::Deserializer::from_slice(value))
            .ok()
            .filter(|it| it.is_absolute())
    })
}
