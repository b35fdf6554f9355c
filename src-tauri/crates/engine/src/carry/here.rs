//! Reads what this machine has that may travel, and brings the ledger up to date with it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;
use helix_bg_core::cache::Cache;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::Whole;
use helix_bg_core::hash;
use helix_bg_core::phrase::count;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::secrets::REDACTED;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_sources::discovery::carried::{self, Folder, Holds};
use helix_bg_sources::helix::whole::Logged;
use helix_bg_sources::{helix, markdown};

use super::bundle;
use super::entries::paired;
use super::lineage::Lineage;
use crate::library::{self, Library};
use crate::store::Rows;
use crate::views::Scope;

pub struct Here<'a> {
    pub dirs: &'a Dirs,
    pub config: Config,
    pub folders: Vec<Folder>,
    /// The names of each folder's files.
    files: Vec<Vec<String>>,
    /// Changes when a note that may travel does, or a setting that bears on it.
    pub stamp: String,
    cache: OnceCell<Cache>,
    library: OnceCell<Library>,
    projects: OnceCell<HashMap<String, Option<String>>>,
}

/// The notes as they were read. A row of the ledger that is not among them is unreadable or private just now.
#[derive(Default)]
pub struct Seen {
    /// `None` is a deleted one.
    pub notes: Rows<Option<Whole>>,
    /// The folders of which nothing is known.
    pub closed: HashSet<String>,
    pub problems: Vec<Problem>,
}

/// A folder's scope in the ledger.
pub fn scope(folder: &Folder) -> String {
    format!("{} {}", serde_json::json!(folder.holds).as_str().unwrap_or_default(), folder.path.display())
}

/// The rows of a scope whose names start with `lead`.
pub fn rows<'r, T>(
    all: &'r Rows<T>,
    scope: &str,
    lead: &str,
) -> impl Iterator<Item = (&'r String, &'r T)> + use<'r, T> {
    let start = (scope.to_owned(), lead.to_owned());
    let from = all.range(start.clone()..);
    from.take_while(move |(key, _)| key.0 == start.0 && key.1.starts_with(&start.1))
        .map(|(key, it)| (&key.1, it))
}

impl<'a> Here<'a> {
    /// It opens no note.
    pub fn list(dirs: &'a Dirs) -> Result<Self> {
        let config = Config::load(&dirs.config())?;
        let mut sources = library::sources(dirs, &config);
        sources.sort_by_key(|source| !source.discovered);
        let sources: Vec<Source> = sources.iter().map(|source| source.source()).collect();
        let folders = carried::folders(dirs, &config, &sources);
        let files: Vec<Vec<String>> = folders.iter().map(Folder::files).collect();
        // A copy may keep a file's size and modification time, but not this one.
        let state = |path: &Path| {
            format!("{:?}", path.metadata().map(|it| (it.len(), it.ctime(), it.ctime_nsec())).ok())
        };
        let of_folder = |(folder, files): (&Folder, &Vec<String>)| {
            let log = (folder.holds == Holds::HelixLog).then(|| state(&folder.source().file()));
            let files = files.iter().flat_map(|name| [name.clone(), state(&folder.path.join(name))]);
            hash::hex(files.chain(log).chain([format!("{folder:?}")]))
        };
        let settings =
            format!("{} {:?}", env!("CARGO_PKG_VERSION"), (&config.sources, &config.projects, &config.sync));
        let stamp = hash::hex(folders.iter().zip(&files).map(of_folder).chain([settings]));
        let (cache, library, projects) = Default::default();
        Ok(Self { dirs, config, folders, files, stamp, cache, library, projects })
    }

    pub fn cache(&self) -> &Cache {
        self.cache.get_or_init(|| Cache::open(&self.dirs.cache))
    }

    /// Every note, with no id.
    pub fn library(&self) -> &Library {
        let read = || Library::read(self.dirs, &self.config, &Scope::default(), self.cache(), &|_, _| Ok(()));
        self.library.get_or_init(|| read().unwrap_or_default())
    }

    pub fn is_private(&self, project: Option<&str>) -> bool {
        project.is_some_and(|name| self.config.withholds(name))
    }

    /// The project of a log's topic. One that no log here has yet goes by its first segment.
    pub fn project_of(&self, topic: &str) -> Option<String> {
        let known = self.projects.get_or_init(|| {
            let notes = self.library().notes.iter().chain(&self.library().insights);
            let logged = notes.filter(|note| note.source.kind == SourceKind::Helix);
            logged.map(|note| (note.topic.clone(), note.project.clone())).collect()
        });
        let is_its = |name: &&String| {
            format!("{topic}-").to_lowercase().starts_with(&format!("{}-", name.to_lowercase()))
        };
        known.get(topic).cloned().unwrap_or_else(|| match topic.split_once('/') {
            Some((first, _)) => (first != "ref").then(|| first.to_owned()),
            None => self.config.projects.keys().find(is_its).cloned(),
        })
    }

    pub fn read(&self, ledger: &mut Rows<Lineage>) -> Seen {
        let mut seen = Seen::default();
        for (folder, files) in self.folders.iter().zip(&self.files) {
            let scope = scope(folder);
            let notes = match folder.holds {
                _ if self.is_private(folder.project.as_deref()) => None,
                Holds::HelixLog => match helix::whole::read(&folder.path) {
                    Ok(entries) => Some(self.named(entries, ledger, &scope)),
                    Err(cause) => {
                        seen.problems.push(Problem::unreadable(&folder.source().file(), cause));
                        None
                    }
                },
                // A folder that has gone may be on a disk that comes back. Its notes were not deleted.
                _ if !folder.path.is_dir() => {
                    let deleted = rows(ledger, &scope, "").filter(|(_, it)| it.living().next().is_none());
                    Some(deleted.map(|(name, _)| (name.clone(), None)).collect())
                }
                _ => Some(read_files(folder, files, rows(ledger, &scope, "").map(|(name, _)| name))),
            };
            seen.closed.extend(notes.is_none().then(|| scope.clone()));
            for (name, whole) in notes.into_iter().flatten() {
                let row = (scope.clone(), name);
                ledger.entry(row.clone()).or_default().settle(whole.as_ref());
                seen.notes.insert(row, whole);
            }
        }
        self.hold_back_secrets(&mut seen);
        seen
    }

    fn hold_back_secrets(&self, seen: &mut Seen) {
        if !seen.notes.values().flatten().any(|whole| whole.text.contains(REDACTED)) {
            return;
        }
        let secrets = self.library().secrets();
        let is_bare = |whole: &Whole| secrets.are_in(&whole.text) || secrets.are_in(&whole.label);
        let all = seen.notes.len();
        seen.notes.retain(|_, whole| !whole.as_ref().is_some_and(is_bare));
        if seen.notes.len() < all {
            let held = count(all - seen.notes.len(), "note");
            let message =
                format!("{held} must stay here, for a value that another note shows to be a secret");
            seen.problems.push(Problem::new(ProblemKind::Notice, "sync", message));
        }
    }

    /// An entry has no name of its own, so it takes that of the row in its minute that it is or was.
    fn named(
        &self,
        entries: Vec<Logged>,
        ledger: &Rows<Lineage>,
        scope: &str,
    ) -> BTreeMap<String, Option<Whole>> {
        // What helix-bg recorded in no project may quote a private one.
        let has_private = self.config.projects.values().any(|project| project.private || project.ignore);
        let stays = |entry: &Logged| {
            has_private
                && self.project_of(&entry.topic).map_or(entry.is_insight, |it| self.is_private(Some(&it)))
        };
        let mut minutes: BTreeMap<i32, BTreeMap<String, Logged>> = rows(ledger, scope, "")
            .filter_map(|(name, _)| Some((bundle::minute(name)?, BTreeMap::new())))
            .collect();
        for entry in entries {
            minutes.entry(entry.minute).or_default().insert(entry.whole.digest(), entry);
        }
        let mut named = BTreeMap::new();
        for (minute, entries) in &minutes {
            let known: Vec<(&String, &Lineage)> = rows(ledger, scope, &format!("{minute} ")).collect();
            for (name, entry) in paired(*minute, &known, entries) {
                if !entry.is_some_and(stays) {
                    named.insert(name, entry.map(|it| it.whole.clone()));
                }
            }
        }
        named
    }
}

/// A file that cannot be read is left out, and a pass names it.
fn read_files<'n>(
    folder: &Folder,
    files: &'n [String],
    known: impl Iterator<Item = &'n String>,
) -> BTreeMap<String, Option<Whole>> {
    let (mut reader, listed) =
        (markdown::whole::Reader::new(&folder.path), HashSet::<&String>::from_iter(files));
    let known: HashSet<&String> = known.collect();
    let read = |name: &&String| {
        let whole = reader.read(name.as_ref()).ok()?;
        if whole.is_some() { listed.contains(name) } else { known.contains(name) }
            .then(|| ((*name).clone(), whole))
    };
    listed.union(&known).filter_map(read).collect()
}
