//! Appends each new version of a note to the state, masked, and purges secrets that are found later.

mod as_of;
mod replacement;
mod restore;
mod timeline;
mod version;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use helix_bg_core::note::Note;
use helix_bg_core::secrets::Masked;
use helix_bg_core::source::{Source, SourceKind, files};
use jiff::Timestamp;
use serde_json::Value;

pub use self::as_of::{as_of, parse_moment};
pub use self::restore::{Restorable, restorable};
pub use self::timeline::{DeletedNote, NoteVersion, VersionChange, Versions, deleted, versions};
pub use self::version::Version;
use self::version::stamp;
use crate::library::Library;
use crate::masking::{self, Secrets};
use crate::store::{NewVersion, Store};
use crate::views::Scope;

/// Names the program whose rules last masked the history.
const MASKED_BY: &str = "history-masked-by";

/// Appends what differs from the last pass. `program` changes when the rules for secrets may have.
pub fn record(store: &Store, library: &Library, program: &str, now: Timestamp) -> Result<()> {
    let Differences { changed, gone } = differences(store, library)?;
    let has_new_rules = store.memo::<String>(MASKED_BY)?.is_none_or(|old| old != program);
    let faulty = library.faults.iter().map(|fault| &fault.lines);
    let must_purge = has_new_rules || !Secrets::of(faulty.chain(changed.iter().map(|it| it.1))).is_empty();
    let clean = |content: &mut Value| {
        masking::each_text(content, &|text| {
            library.secrets().hide(text);
            *text = Masked::new(text).into();
        });
    };
    if must_purge {
        store.clean_history(clean)?;
    }
    if changed.is_empty() && gone.is_empty() && !has_new_rules {
        return Ok(());
    }
    store.transaction(|| {
        for (source, note, stamp) in &changed {
            let mut content = serde_json::to_value(Version::of(note))?;
            if !library.secrets().is_empty() {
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

struct Differences<'a> {
    /// Each new or edited note, with its source's id and its stamp.
    changed: Vec<(String, &'a Note, String)>,
    /// The row of each missing note's last version, its source's id, its own id and its project.
    gone: Vec<(i64, String, String, Option<String>)>,
}

fn differences<'a>(store: &Store, library: &'a Library) -> Result<Differences<'a>> {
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
    for (id, source) in emptied(store, library)? {
        for (note, (row, _)) in store.latest_versions(&id)? {
            let (project, path) = store.version_place(row)?;
            if path.is_some_and(|path| !source.path.join(path).exists()) {
                gone.push((row, id.clone(), note, project));
            }
        }
    }
    gone.sort();
    Ok(Differences { changed, gone })
}

/// The sources that are no longer found because their notes were deleted, with their ids. One whose
/// surroundings are missing too may be on a disk that comes back.
fn emptied(store: &Store, library: &Library) -> Result<Vec<(String, Source)>> {
    let read: HashSet<&Source> = library.sources.iter().collect();
    let mut sources = store.sources()?;
    sources.retain(|(_, source)| !read.contains(source) && is_emptied(source));
    Ok(sources)
}

pub fn is_emptied(Source { kind, path }: &Source) -> bool {
    let is_gone = || path.try_exists().is_ok_and(|exists| !exists) && path.parent().is_some_and(Path::is_dir);
    match kind {
        SourceKind::Instructions => path.read_dir().is_ok() && !files::has_instructions(path),
        SourceKind::ClaudeMemory => is_gone(),
        SourceKind::Markdown => files::is_instructions(path) && is_gone(),
        SourceKind::Helix => false,
    }
}

/// The sources whose history a scope covers, with their ids.
fn covered(store: &Store, library: &Library, scope: &Scope) -> Result<Vec<(String, Source)>> {
    let mut sources = Vec::new();
    for source in &library.sources {
        sources.extend(store.source_id(source)?.map(|id| (id, source.clone())));
    }
    if scope.sources.is_empty() {
        sources.extend(emptied(store, library)?);
    }
    Ok(sources)
}
