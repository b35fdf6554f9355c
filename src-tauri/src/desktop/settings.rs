//! The settings that take more than reading or setting a key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use helix_bg_engine::api::{self, Api, SkipReason};
use helix_bg_engine::config::Sources;
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::note::NoteId;
use serde::Serialize;
use ts_rs::TS;

use super::protocol::SourceChange;

const QUESTIONS_SHOWN: usize = 5;
const PARTS_SHOWN: usize = 3;

#[derive(Serialize, TS)]
pub struct Survey {
    /// The project of each folder in which an agent keeps its memory.
    pub memories: BTreeMap<PathBuf, String>,
    pub skipped: Vec<SkippedFolders>,
}

/// The folders that were found and are not read for one reason.
#[derive(Serialize, TS)]
pub struct SkippedFolders {
    pub reason: SkipReason,
    pub why: &'static str,
    pub paths: Vec<PathBuf>,
}

#[derive(Serialize, TS)]
pub struct OpenQuestion {
    pub task: &'static str,
    /// Its first few notes or turns.
    pub parts: Vec<QuestionPart>,
}

#[derive(Serialize, TS)]
pub struct QuestionPart {
    /// `None` for a turn.
    pub note: Option<NoteId>,
    pub project: Option<String>,
    pub gist: String,
}

pub fn survey(api: &Api) -> Result<Survey> {
    let (memories, skipped) = api.survey()?;
    let mut by_reason: BTreeMap<SkipReason, Vec<PathBuf>> = BTreeMap::new();
    for folder in skipped {
        by_reason.entry(folder.reason).or_default().push(folder.path);
    }
    let group =
        |(reason, paths): (SkipReason, _)| SkippedFolders { reason, why: reason.explanation(), paths };
    Ok(Survey { memories, skipped: by_reason.into_iter().map(group).collect() })
}

/// The most promising of those that wait for a judge.
pub fn next_questions(api: &Api) -> Result<Vec<OpenQuestion>> {
    let questions = api.questions(QUESTIONS_SHOWN)?.questions.into_iter().map(|question| {
        let part = |note, project, text: &str| QuestionPart { note, project, gist: api::gist(text) };
        let notes = question.notes.iter().map(|shown| &shown.note);
        let notes = notes.map(|note| part(Some(note.id.clone()), note.project.clone(), &note.text));
        let turns = question.turns.iter().map(|turn| part(None, None, &turn.text));
        OpenQuestion { task: question.task.name(), parts: notes.chain(turns).take(PARTS_SHOWN).collect() }
    });
    Ok(questions.collect())
}

pub fn change_source(api: &Api, path: &Path, change: SourceChange) -> Result<()> {
    let mut config = api.config()?;
    edit_sources(&mut config.sources, &api.dirs, path, change)?;
    api.save_config(&config)?;
    // One that is also in a usual place would come straight back.
    if matches!(change, SourceChange::Remove) && api.sources()?.iter().any(|source| source.path == path) {
        config.sources.ignore.push(api.dirs.abbreviate(path).into());
        api.save_config(&config)?;
    }
    Ok(())
}

fn edit_sources(sources: &mut Sources, dirs: &Dirs, path: &Path, change: SourceChange) -> Result<()> {
    // The file may spell a path with `~`, relatively, or through a symlink.
    let real = |path: &Path| dirs.expand(path).canonicalize().unwrap_or_else(|_| dirs.expand(path));
    let (path, spelled) = (real(path), PathBuf::from(dirs.abbreviate(path)));
    let take_from = |list: &mut Vec<PathBuf>| list.retain(|listed| real(listed) != path);
    match change {
        SourceChange::Add => {
            [&mut sources.helix, &mut sources.markdown, &mut sources.ignore].into_iter().for_each(take_from);
            let is_helix = path.join("data.log").is_file();
            if is_helix { &mut sources.helix } else { &mut sources.markdown }.push(spelled);
        }
        SourceChange::Remove => [&mut sources.helix, &mut sources.markdown].into_iter().for_each(take_from),
        SourceChange::ReadOnly => {
            take_from(&mut sources.read_only);
            sources.read_only.push(spelled);
        }
        SourceChange::Writable => {
            take_from(&mut sources.read_only);
            if let Some(above) = sources.read_only.iter().find(|root| path.starts_with(real(root))) {
                bail!("All of {} is read-only. Change sources.read_only in config.toml.", above.display());
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_known_however_the_file_spells_it() {
        let home = tempfile::tempdir().unwrap();
        let (dirs, kb) = (Dirs::under(home.path()), home.path().join("kb"));
        std::fs::create_dir(&kb).unwrap();
        std::fs::write(kb.join("data.log"), "").unwrap();
        let mut sources = Sources { ignore: vec![kb.clone()], ..Sources::default() };

        edit_sources(&mut sources, &dirs, &kb, SourceChange::Add).unwrap();
        edit_sources(&mut sources, &dirs, &kb, SourceChange::Add).unwrap();
        assert_eq!(sources, Sources { helix: vec!["~/kb".into()], ..Sources::default() });

        edit_sources(&mut sources, &dirs, &kb, SourceChange::Remove).unwrap();
        assert_eq!(sources, Sources::default());
    }

    #[test]
    fn unticking_read_only_never_frees_the_folder_above() {
        let dirs = Dirs::under(Path::new("/nowhere"));
        let mut sources = Sources { read_only: vec!["~/code".into()], ..Sources::default() };
        let refused =
            edit_sources(&mut sources, &dirs, Path::new("/nowhere/code/ferry"), SourceChange::Writable);
        assert!(refused.unwrap_err().to_string().contains("~/code"));
        assert_eq!(sources.read_only, [PathBuf::from("~/code")]);
    }
}
