//! Turns a log's live entries into notes.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use helix_bg_core::note::{Note, Origin, Place};
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::source::{LARGEST_NOTE, MOST_NOTES, Source};
use helix_bg_core::{hash, phrase};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use memmap2::Mmap;

use super::body::{Body, OUR_SOURCE};
use super::log::{Entry, Log};
use super::rewrite::Positions;
use super::{file, log_path, projects, salvage, time_of};
use crate::Reading;

/// `repositories` names the user's repositories, which bear out a prefix as a project.
pub fn read(source: &Arc<Source>, repositories: &dyn Fn() -> Vec<String>) -> Result<Reading> {
    let path = log_path(&source.path);
    let mut data = map(&path)?;
    if Log::parse(&data)?.damage.is_some() {
        // helix writes an entry in three calls, so what looks torn may only be unfinished.
        let _writers_kept_out = file::lock_shared(&source.path);
        data = map(&path)?;
    }
    let log = Log::parse(&data)?;
    ensure!(log.live.len() <= MOST_NOTES, "{} notes are over the limit of {MOST_NOTES}", log.live.len());

    let mut reading = Reading::default();
    if let Some(offset) = log.damage {
        let hidden =
            salvage::salvage(&data)?.live.iter().filter(|entry| entry.offset as usize > offset).count();
        reading.problems.push(Problem::new(
            ProblemKind::DamagedLog,
            path.display(),
            damage_warning(offset, hidden),
        ));
    }
    let (zone, positions) = (TimeZone::system(), Positions::of(&log.live));
    let (mut note_of_entry, mut links) = (vec![None; log.live.len()], Vec::new());
    for (i, entry) in log.live.iter().enumerate() {
        if entry.body.len() > LARGEST_NOTE {
            let limit =
                format!("the note at byte {} is over the limit of 1 MiB, and is left out", entry.offset);
            reading.problems.push(Problem::unreadable(&path, limit));
            continue;
        }
        let body = Body::parse(entry.body);
        links.extend(body.links().iter().filter_map(|link| positions.follow(link)).map(|to| (i, to)));
        note_of_entry[i] = Some(reading.notes.len());
        reading.notes.push(note(source, entry, &body, &zone));
    }
    reading.links =
        links.into_iter().filter_map(|(from, to)| note_of_entry[from].zip(note_of_entry[to])).collect();

    let mut topics: BTreeMap<String, bool> = BTreeMap::new();
    for note in &reading.notes {
        *topics.entry(note.topic.clone()).or_default() |= note.origin == Origin::Machine;
    }
    let projects = projects::assign(&topics, repositories);
    reading.notes.iter_mut().for_each(|note| note.project = projects[&note.topic].clone());
    Ok(reading)
}

/// Covers all that a finding can rest on. Tags and links are left out, as an edit keeps whichever it finds.
pub(super) fn version(entry: &Entry, body: &Body) -> String {
    let (text, cites) = (body.text(), body.values("source").join("\n"));
    hash::hex([&entry.minute.to_le_bytes(), entry.topic, text.as_bytes(), cites.as_bytes()])
}

fn note(source: &Arc<Source>, entry: &Entry, body: &Body, zone: &TimeZone) -> Note {
    let (tags, mut cites) = (body.tags(), body.values("source"));
    let origin = if cites.iter().any(|cite| cite == OUR_SOURCE) {
        Origin::Insight
    } else if tags.iter().any(|tag| tag == "auto") {
        Origin::Machine
    } else {
        Origin::Written
    };
    cites.retain(|cite| cite != OUR_SOURCE && !cite.is_empty());
    let revised = |value: &String| zone.to_timestamp(value.parse::<DateTime>().ok()?).ok();
    let (place, topic) =
        (Place::Log { offset: entry.offset }, String::from_utf8_lossy(entry.topic).into_owned());
    Note {
        created: time_of(entry.minute, zone),
        modified: body.values("modified").iter().filter_map(revised).max(),
        tags,
        cites,
        origin,
        ..Note::new(source.clone(), place, version(entry, body), topic, body.text())
    }
}

fn damage_warning(offset: usize, hidden: usize) -> String {
    let so_far =
        if hidden > 0 { format!(" ({} so far)", phrase::count(hidden, "note")) } else { String::new() };
    format!(
        "the log is damaged at byte {offset}. helix loses every note stored after that{so_far}, and its next \
         compaction destroys them. Run `helix-bg repair`."
    )
}

pub(super) fn map(path: &Path) -> Result<Mmap> {
    ensure!(path.metadata().context("cannot open the log")?.is_file(), "this is not a regular file");
    let file = File::open(path).context("cannot open the log")?;
    // SAFETY: helix only appends to the log or replaces it by rename, and neither changes mapped bytes. If
    // something truncates it during these few milliseconds, SIGBUS ends the worker and the pass is run again.
    unsafe { Mmap::map(&file) }.context("cannot read the log")
}
