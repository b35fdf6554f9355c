//! The notes as they stood at some time: from the history, and before that begins from git.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use helix_bg_core::dirs::Dirs;
use helix_bg_core::note::{Note, Origin, Place};
use helix_bg_core::phrase::day;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_sources::markdown::{Past, read_past};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use super::version::{Version, beginnings};
use crate::library::Library;
use crate::store::Store;
use crate::views::Scope;

/// An RFC 3339 time, a local time, or a date, which stands for the end of that day.
pub fn parse_moment(text: &str) -> Result<Timestamp> {
    let is_date = !text.contains(['T', 't', ' ']);
    let local = || match is_date {
        true => text.parse::<Date>().map(|date| date.to_datetime(Time::MAX)),
        false => text.parse::<DateTime>(),
    };
    let moment = text.parse().or_else(|_| TimeZone::system().to_timestamp(local()?));
    moment.ok().context("give a date such as 2026-03-15, or a time such as 2026-03-15T09:30:00Z")
}

/// `today` is the reading of `scope`, which the history already holds.
pub fn as_of(store: &Store, dirs: &Dirs, today: Library, scope: &Scope, when: Timestamp) -> Result<Library> {
    let (mut notes, mut problems, mut files_read) = (Vec::new(), today.problems.clone(), HashSet::new());
    let mut partly_known_until = None;
    for (id, source) in super::covered(store, &today, scope)? {
        let (source, first) = (Arc::new(source), store.first_seen(&id)?.unwrap_or_else(Timestamp::now));
        let mut past = Past::default();
        if when < first && source.kind != SourceKind::Helix {
            match read_past(&source, when, dirs) {
                Ok(read) => past = read,
                Err(error) => {
                    problems.push(Problem::new(ProblemKind::Repository, source.path.display(), error))
                }
            }
            store.recognise(&source, &id, &mut past.notes)?;
        }
        // Two sources may hold one file.
        past.notes.retain(|note| note.file().is_none_or(|path| !files_read.contains(path)));
        files_read.extend(past.notes.iter().filter_map(Note::file).map(Path::to_owned));

        let mut recorded = recorded(store, &id, &source, first, when)?;
        recorded.retain(|(note, _)| note.file().is_none_or(|path| !past.tracked.contains(path)));
        if when < first && !recorded.is_empty() {
            partly_known_until = partly_known_until.max(Some(first));
        }
        let ids: HashSet<String> = past.notes.iter().map(|note| note.id.clone()).collect();
        let stood = recorded.into_iter().filter(|(note, stood)| *stood && !ids.contains(&note.id));
        notes.extend(past.notes.into_iter().chain(stood.map(|(note, _)| note)));
    }
    problems.extend(partly_known_until.map(|first| {
        let message = format!(
            "it begins on {}. Before that, a note that git does not have is known only if it was still there, \
             unchanged, by then",
            day(first)
        );
        Problem::new(ProblemKind::Notice, "the history", message)
    }));

    let present: HashMap<&str, &Note> =
        today.notes.iter().chain(&today.insights).map(|note| (note.id.as_str(), note)).collect();
    for note in &mut notes {
        let Some(now) = present.get(note.id.as_str()) else { continue };
        (note.role, note.scope) = (now.role, now.scope.clone());
        if matches!(note.place, Place::Log { .. }) && now.view().text == note.text {
            note.place = now.place.clone();
        }
    }
    let (insights, notes) = notes.into_iter().partition(|note| note.origin == Origin::Insight);
    Ok(Library { notes, insights, problems, faults: Vec::new(), ..today })
}

/// Each note of a source's history in reading order, and whether it stood at `when`. If so, it is that version.
fn recorded(
    store: &Store,
    id: &str,
    source: &Arc<Source>,
    first: Timestamp,
    when: Timestamp,
) -> Result<Vec<(Note, bool)>> {
    let mut notes = Vec::new();
    for versions in store.versions_in::<Version>(id)?.chunk_by(|a, b| a.note == b.note) {
        let begun = beginnings(versions, first).iter().rposition(|&time| time <= when);
        notes.extend(versions[begun.unwrap_or(0)].note(source).map(|note| (note, begun.is_some())));
    }
    notes.sort_by_cached_key(|(note, _)| match &note.place {
        Place::File { path, line } => (Some((path.clone(), *line)), None),
        Place::Log { .. } => (None, note.created),
    });
    Ok(notes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_the_end_of_its_day_and_a_time_is_itself() {
        let moment = |text| parse_moment(text).unwrap();
        assert!(moment("2026-03-15T23:59") < moment("2026-03-15"));
        assert!(moment("2026-03-15") < moment("2026-03-16T00:00"));
        assert_eq!(moment("2026-03-15T10:00:00+01:00").to_string(), "2026-03-15T09:00:00Z");
        for text in ["", "yesterday", "2026-13-01", "15/03/2026"] {
            assert!(parse_moment(text).is_err(), "{text}");
        }
    }
}
