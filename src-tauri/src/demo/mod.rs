//! A throw-away knowledge base for two invented projects, with their repositories.
//!
//! The notes hold a true example of every kind of finding, beside near misses that must raise nothing.
//! `tests/test_demo.py` lists both.

mod conversations;
mod recorded;
mod repository;
mod script;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use helix_bg_engine::api::{Api, Scope};
use helix_bg_engine::dirs::{self, Dirs};
use helix_bg_engine::hash;
use helix_bg_engine::source::helix::log::{HEADER, Record};
use helix_bg_engine::source::helix::minute_of;
use jiff::Zoned;

const NOTES: [&str; 3] =
    [include_str!("kiln.notes"), include_str!("larder.notes"), include_str!("machine.notes")];
const LAST_SESSION: &str = include_str!("last-session.notes");
const PROJECTS: [(&str, &str); 2] =
    [("kiln", include_str!("kiln.history")), ("larder", include_str!("larder.history"))];
const INSTRUCTIONS: [&str; 3] = ["code/kiln/CLAUDE.md", "code/larder/AGENTS.md", "code/larder/CLAUDE.md"];

/// Fills `dirs.user` with the sample notes and code, and `dirs.home` with a config that reads only them.
///
/// It refuses a folder that already holds a knowledge base or a config.
pub fn create(dirs: &Dirs) -> Result<()> {
    let (today, folder) = (Zoned::now(), dirs.user.join(".helix-kb"));
    dirs::create_private(&folder)?;
    dirs::create_private(&dirs.home)?;
    let log_path = folder.join("data.log");
    let mut log = write_new(&log_path, &[&HEADER[..], &records(&NOTES, &today)?].concat())?;

    let quoted = |path: &Path| toml_edit::Value::from(path.to_string_lossy().as_ref());
    let mut config = format!("[sources]\ndiscover = false\nhelix = [{}]\n", quoted(&folder));
    let instructions = INSTRUCTIONS.map(|file| quoted(&dirs.user.join(file)));
    config += &format!("markdown = {}\n", toml_edit::Array::from_iter(instructions));
    for (name, history) in PROJECTS {
        let path = dirs.user.join("code").join(name);
        repository::build(&path, &script::steps(history, &today)?)
            .with_context(|| format!("{}: cannot build the sample repository", path.display()))?;
        config += &format!("\n[projects.{name}]\nrepository = {}\n", quoted(&path));
    }
    let transcripts = dirs.user.join("transcripts");
    dirs::create_private(&transcripts)?;
    for (name, text) in conversations::transcripts(&dirs.user.join("code"), &today)? {
        write_new(&transcripts.join(name), text.as_bytes())?;
    }
    config += &format!("\n[conversations]\nenabled = true\nfolders = [{}]\n", quoted(&transcripts));
    write_new(&dirs.config(), config.as_bytes())?;

    // Only a session stored after the first reading gets a digest.
    let api = Api::open(dirs)?;
    recorded::answer(&api, &api.library(&Scope::default())?.notes)?;
    recorded::trend(&api, &today)?;
    let appended = log.write_all(&records(&[LAST_SESSION], &today)?);
    appended.with_context(|| format!("{}: cannot write the file", log_path.display()))
}

fn write_new(path: &Path, bytes: &[u8]) -> Result<File> {
    let written = fs::OpenOptions::new().append(true).create_new(true).open(path);
    let written = written.and_then(|mut file| file.write_all(bytes).map(|()| file));
    written.with_context(|| format!("{}: cannot create the file", path.display()))
}

/// The notes of `scripts` as log records, oldest first.
fn records(scripts: &[&str], today: &Zoned) -> Result<Vec<u8>> {
    // Made up here, so that the source holds nothing that looks like a key.
    let secret = hash::hex(["mail"]) + &hash::hex(["key"]);
    let mut steps = Vec::new();
    for script in scripts {
        steps.extend(script::steps(script, today)?);
    }
    steps.sort_by_key(|step| step.when);
    let mut bytes = Vec::new();
    for step in steps {
        let body = step.lines.join("\n").replace("<<secret>>", &secret);
        Record { minute: minute_of(step.when), topic: step.title.into(), body: body.into() }
            .encode(&mut bytes);
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_over_a_hundred_notes_and_is_never_built_over_others() {
        let root = tempfile::tempdir().unwrap();
        let dirs = Dirs::under(root.path());
        create(&dirs).unwrap();
        let notes = Api::open(&dirs).unwrap().library(&Scope::default()).unwrap().notes;
        assert!(notes.iter().filter(|note| note.is_written()).count() >= 100);
        assert!(notes.iter().all(|note| note.in_first_reading == (note.topic != "kiln/video")));
        let preview = fs::read_to_string(root.path().join("code/kiln/src/preview.rs")).unwrap();
        assert!(preview.contains("fn render_preview"));

        let log = root.path().join(".helix-kb/data.log");
        let before = fs::read(&log).unwrap();
        assert!(create(&dirs).unwrap_err().to_string().contains("data.log"));
        assert_eq!(fs::read(&log).unwrap(), before);
    }
}
