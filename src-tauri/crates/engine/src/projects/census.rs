//! What a pass keeps of each project, so that the report on them reads no note.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use helix_bg_code::CodeFacts;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::note::{Note, Place};
use helix_bg_core::phrase::{headline, shorten};
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets::mask;
use helix_bg_core::source::Source;
use helix_bg_sources::markdown::{self, Load};
use helix_bg_text::marks::marks;
use helix_bg_text::sentences::sentences;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::report::{Citation, Cited, SourceRead, Unchecked};
use super::unchecked;
use crate::library::Library;
use crate::store::Store;
use crate::views::Scope;

pub const MEMO: &str = "census";
pub const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// As many as a sentence of the briefing cites.
pub const MOST_CITED: usize = 12;
const MOST_FILES: usize = 12;
const LONGEST_GIST: usize = 150;
/// A shorter sentence is mostly a label, such as "Context" or "Status: done".
const FEWEST_WORDS: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct Census {
    pub taken: Timestamp,
    /// Its sources were those of the settings, and not named on the command line.
    pub follows_settings: bool,
    pub projects: Vec<Counted>,
    /// What could not be read, and is no project's.
    pub unchecked: Vec<Unchecked>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counted {
    pub name: Option<String>,
    pub repository: Option<PathBuf>,
    /// The repository that the settings named.
    pub chosen: Option<PathBuf>,
    pub shares: Vec<Share>,
    pub loads: Vec<Load>,
    pub unchecked: Vec<Unchecked>,
}

/// One source's notes on one project.
#[derive(Serialize, Deserialize)]
pub struct Share {
    pub read: SourceRead,
    /// When each of the last week's notes was written, in seconds.
    pub written: Vec<i64>,
    /// The newest of those notes.
    pub recent: Vec<Recent>,
}

#[derive(Serialize, Deserialize)]
pub struct Recent {
    pub time: Timestamp,
    pub topic: String,
    pub citation: Citation,
    /// It is new, is neither a record of the past nor marked as outdated, and its gist stands alone.
    pub is_lesson: bool,
}

pub fn take_census(
    dirs: &Dirs,
    store: &Store,
    config: &Config,
    scope: &Scope,
    library: &Library,
    code: &CodeFacts,
) -> Result<()> {
    let (taken, start) = (Timestamp::now(), std::time::Instant::now());
    let mut shares: BTreeMap<(&Option<String>, &Source), Vec<&Note>> = BTreeMap::new();
    let is_alike =
        |a: &Note, b: &Note| std::sync::Arc::ptr_eq(&a.source, &b.source) && a.project == b.project;
    for run in library.notes.chunk_by(is_alike).chain(library.insights.chunk_by(is_alike)) {
        shares.entry((&run[0].project, &run[0].source)).or_default().extend(run);
    }
    let mut projects: BTreeMap<Option<String>, Counted> = BTreeMap::new();
    for ((name, source), notes) in shares {
        projects.entry(name.clone()).or_default().shares.push(Share::of(source, &notes, taken, dirs));
    }
    for load in markdown::loads(dirs, config) {
        projects.entry(Some(load.project.clone())).or_default().loads.push(load);
    }
    let mut projects: Vec<Counted> = projects.into_iter().map(|(name, it)| Counted { name, ..it }).collect();
    for project in &mut projects {
        project.chosen = project.chosen_in(config, dirs);
        let Some(found) = code.repositories.iter().find(|found| found.project == project.name) else {
            continue;
        };
        project.repository.clone_from(&found.path);
        project.unchecked.extend(unchecked::code(found, code, dirs));
    }
    let mut elsewhere = Vec::new();
    for problem in library.problems.iter().chain(&code.problems) {
        let Some(unread) = unchecked::file(problem, dirs) else { continue };
        // A repository's instruction files are one source, and a folder of memories within it another.
        let depth = |project: &Counted| {
            let folders = project.shares.iter().map(|share| &share.read.path).chain(&project.repository);
            folders.filter(|it| Path::new(&problem.source).starts_with(it)).map(|it| it.iter().count()).max()
        };
        let nearest = projects.iter().filter_map(depth).max();
        let mut owners = projects.iter_mut().filter(|project| nearest.is_some() && depth(project) == nearest);
        match (owners.next(), owners.next()) {
            (Some(only), None) => only.unchecked.push(unread),
            _ => elsewhere.push(unread),
        }
    }
    let follows_settings = scope.sources.is_empty();
    store.set_memo(MEMO, &Census { taken, follows_settings, projects, unchecked: elsewhere })?;
    tracing::debug!("the census took {} ms", start.elapsed().as_millis());
    Ok(())
}

impl Counted {
    /// Its name in the settings and in the state.
    pub fn key(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    pub fn chosen_in(&self, config: &Config, dirs: &Dirs) -> Option<PathBuf> {
        Some(dirs.expand(config.projects.get(self.name.as_ref()?)?.repository.as_ref()?))
    }
}

impl Share {
    fn of(source: &Source, notes: &[&Note], now: Timestamp, dirs: &Dirs) -> Self {
        let files: Vec<&[&Note]> = notes.chunk_by(|a, b| a.file() == b.file()).collect();
        let mut paths: Vec<&Path> = files.iter().filter_map(|own| own[0].file()).collect();
        paths.sort_by_cached_key(|path| (path.iter().count(), path.as_os_str()));
        paths.dedup();

        // A file's time dates only a note that has the file to itself, and not if all were just copied.
        let since = now - WEEK;
        let was_copied =
            notes.len() > 1 && notes.iter().all(|it| !it.is_dated_by_file || it.last_written() > Some(since));
        let mut recent: Vec<(Timestamp, &Note)> = Vec::new();
        for own in files {
            let is_dated = |note: &Note| {
                !note.is_dated_by_file || !note.in_first_reading || (own.len() == 1 && !was_copied)
            };
            let written = own.iter().filter(|note| note.is_written() && is_dated(note));
            let dated = written.filter_map(|&note| Some((note.last_written()?, note)));
            recent.extend(dated.filter(|(time, _)| (since..=now).contains(time)));
        }
        recent.sort_by_key(|(time, _)| Reverse(*time));
        Self {
            read: SourceRead {
                kind: source.kind,
                path: source.path.clone(),
                notes: notes.len(),
                files: paths.len(),
                first_files: paths.into_iter().take(MOST_FILES).map(Path::to_owned).collect(),
            },
            written: recent.iter().map(|(time, _)| time.as_second()).collect(),
            recent: recent
                .iter()
                .take(MOST_CITED)
                .map(|&(time, note)| Recent::of(note, time, since, dirs))
                .collect(),
        }
    }
}

impl Recent {
    fn of(note: &Note, time: Timestamp, since: Timestamp, dirs: &Dirs) -> Self {
        let topic = mask(&note.topic).into_owned();
        let place = match &note.place {
            Place::File { path, line } => format!("{}:{line}", mask(&dirs.abbreviate(path))),
            Place::Log { .. } => topic.clone(),
        };
        let citation = Citation { of: Cited::Note, id: note.id.clone(), label: gist(&note.text), place };
        let is_current = note.role != Role::Record && marks(&note.text).is_empty();
        let is_lesson = note.created >= Some(since) && is_current && !citation.label.ends_with(':');
        Self { time, topic, citation, is_lesson }
    }
}

/// A note's title or first whole sentence, masked. A field such as "By: …" is neither.
pub fn gist(text: &str) -> String {
    let text = mask(text).replace("**", "");
    let says_something = |(nth, range): &(usize, Range<usize>)| {
        let line = &text[text[..range.start].rfind('\n').map_or(0, |end| end + 1)..];
        let is_whole = match line.chars().next() {
            Some('#') => *nth == 0,
            Some('|') => false,
            _ => text[range.clone()]
                .trim_end_matches(['"', '”', ')', '*', '_'])
                .ends_with(['.', '!', '?', ':']),
        };
        is_whole && text[range.clone()].split_whitespace().count() >= FEWEST_WORDS
    };
    match sentences(&text).into_iter().enumerate().find(says_something) {
        Some((_, range)) => shorten(&text[range], LONGEST_GIST),
        None => headline(&text, LONGEST_GIST),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gist_is_a_title_or_a_sentence_and_never_a_label() {
        let body = "**For**: the night shift of March\n\n## What to do at the door\n- **Vent** it before the door is opened. Then wait.";
        assert_eq!(gist(&format!("# Firing\n{body}")), "Vent it before the door is opened.");
        assert_eq!(gist(&format!("# The kiln is fired at night\n{body}")), "The kiln is fired at night");
        assert_eq!(gist("## Cones\nSix."), "Cones");
    }

    #[test]
    fn a_files_time_counts_only_beside_older_files() {
        let now = helix_bg_fixture::time("2026-03-10");
        let written = |text: &str| {
            let mut notes = helix_bg_fixture::notes(text);
            for (i, note) in notes.iter_mut().enumerate() {
                note.place = Place::File { path: format!("/notes/{i}.md").into(), line: 1 };
                (note.is_dated_by_file, note.in_first_reading) = (true, true);
            }
            let dirs = Dirs::under(Path::new("/nowhere"));
            Share::of(&notes[0].source, &Vec::from_iter(&notes), now, &dirs).written.len()
        };
        assert_eq!(written("a/b  2026-03-09  One.\na/b  2026-03-09  Two."), 0);
        assert_eq!(written("a/b  2026-03-09  One."), 1);
        assert_eq!(written("a/b  2026-03-09  One.\na/b  2026-01-09  Two."), 1);
    }
}
