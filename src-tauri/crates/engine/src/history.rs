//! Appends each new version of a note to the state, masked, and purges secrets that are found later.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::Result;
use helix_bg_core::hash;
use helix_bg_core::note::{Note, Origin, Place};
use helix_bg_core::secrets::{self, Masked, REDACTED};
use helix_bg_core::source::Source;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::library::Library;
use crate::masking;
use crate::store::{NewVersion, Store};

/// Names the program whose rules last masked the history.
const MASKED_BY: &str = "history-masked-by";

/// What is kept of one version of a note.
#[derive(Serialize)]
struct Version {
    topic: Masked,
    /// From the source's folder. A note in a log has none.
    path: Option<PathBuf>,
    line: Option<u32>,
    created: Option<Timestamp>,
    headings: Vec<Masked>,
    text: Masked,
    tags: Vec<Masked>,
    cites: Vec<Masked>,
    origin: Origin,
}

/// Appends what differs from the last pass. `program` changes when the rules for secrets may have.
pub fn record(store: &Store, library: &Library, program: &str, now: Timestamp) -> Result<()> {
    let mut by_source: HashMap<&Source, Vec<&Note>> = HashMap::new();
    for note in library.notes.iter().chain(&library.insights) {
        by_source.entry(&note.source).or_default().push(note);
    }
    let (mut changed, mut gone) = (Vec::new(), Vec::new());
    for source in &library.sources {
        let Some(id) = store.source_id(source)? else { continue };
        let mut latest = store.latest_versions(&id)?;
        for &note in by_source.get(source).into_iter().flatten() {
            let stamp = stamp(note);
            if latest.remove(&note.id).is_none_or(|(_, old)| old != stamp) {
                changed.push((id.clone(), note, stamp));
            }
        }
        for (note, (row, _)) in latest {
            let (project, path) = store.version_place(row)?;
            let is_unread =
                |path: String| library.unread.iter().any(|it| source.path.join(&path).starts_with(it));
            if !path.is_some_and(is_unread) {
                gone.push((row, id.clone(), note, project));
            }
        }
    }
    gone.sort();

    let has_new_rules = store.memo::<String>(MASKED_BY)?.is_none_or(|old| old != program);
    let mut found = secrets_in(library.faults.iter().map(|fault| &fault.lines));
    found.extend(secrets_in(changed.iter().map(|(_, note, _)| *note)));
    let must_purge = has_new_rules || !found.is_empty();
    if must_purge || !changed.is_empty() {
        found.extend(secrets_in(library.notes.iter()));
    }
    // A value that one note shows to be a secret is one wherever else it stands.
    let clean = |content: &mut Value| {
        masking::each_text(content, &|text| {
            let without =
                found.iter().fold(std::mem::take(text), |text, secret| text.replace(secret, REDACTED));
            *text = Masked::new(&without).into();
        });
    };
    if must_purge {
        store.clean_history(clean)?;
    }
    store.transaction(|| {
        for (source, note, stamp) in &changed {
            let mut content = serde_json::to_value(Version::of(note))?;
            if !found.is_empty() {
                clean(&mut content);
            }
            let (project, content) = (note.project.as_deref(), Some((stamp.clone(), content)));
            store.append_version(&NewVersion { source, note: &note.id, project, content }, now)?;
        }
        for (_, source, note, project) in &gone {
            store.append_version(
                &NewVersion { source, note, project: project.as_deref(), content: None },
                now,
            )?;
        }
        store.set_memo(MASKED_BY, &program)
    })
}

impl Version {
    fn of(note: &Note) -> Self {
        let masked = |texts: &[String]| texts.iter().map(|text| Masked::new(text)).collect();
        let (path, line) = file(note).unzip();
        Self {
            topic: Masked::new(&note.topic),
            path,
            line,
            created: note.created,
            headings: masked(&note.headings),
            text: Masked::new(&note.text),
            tags: masked(&note.tags),
            cites: masked(&note.cites),
            origin: note.origin,
        }
    }
}

/// A note that only moves down its file is the same version.
fn stamp(note: &Note) -> String {
    let path = file(note).map(|(path, _)| path.display().to_string()).unwrap_or_default();
    hash::hex([&note.version, &note.topic, &path].into_iter().chain(&note.headings).chain(&note.tags))
}

fn file(note: &Note) -> Option<(PathBuf, u32)> {
    let Place::File { path, line } = &note.place else { return None };
    Some((pathdiff::diff_paths(path, &note.source.path)?, *line))
}

fn secrets_in<'a>(notes: impl Iterator<Item = &'a Note>) -> BTreeSet<&'a str> {
    let texts = notes.flat_map(|note| [&note.text].into_iter().chain(&note.cites));
    texts.flat_map(|text| secrets::find(text).into_iter().map(|secret| &text[secret.range])).collect()
}
