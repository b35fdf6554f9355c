//! A note's date: the last commit of its lines, else the front matter's, else the file's.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use helix_bg_code::git::{self, Git};
use helix_bg_core::cache::Cache;
use helix_bg_core::{checkout, hash};
use jiff::Timestamp;

use super::document::{Grain, Piece};
use super::marks;
use super::shelf::File;

/// Blaming a file takes 20 to 300 ms. Past this many files, one log dates those that are a single note.
const MOST_BLAMED_FILES: usize = 40;

pub struct Dates<'a> {
    cache: &'a Cache,
    folder: &'a Path,
    is_large: bool,
    repositories: HashMap<PathBuf, Repository>,
}

struct Repository {
    head: String,
    /// `Some(None)` if git could not list them.
    tracked: Option<Option<HashSet<String>>>,
    last_commits: Option<HashMap<String, i64>>,
}

/// Seconds, for each line.
type LineTimes = Vec<Option<i64>>;

impl<'a> Dates<'a> {
    pub fn new(cache: &'a Cache, folder: &'a Path, files: usize) -> Self {
        Self { cache, folder, is_large: files > MOST_BLAMED_FILES, repositories: HashMap::new() }
    }

    /// One date for each of `pieces`, if anything but the file system gives one.
    pub fn of(&mut self, file: &File, pieces: &[&Piece]) -> Vec<Option<Timestamp>> {
        let document = &file.document;
        let committed = match pieces {
            [] => Vec::new(),
            [only] if only.grain == Grain::File && self.is_large => vec![self.last_commit(&file.path)],
            _ => {
                let times = self.line_times(file).unwrap_or_default();
                let latest = |piece: &&Piece| {
                    let lines = marks::lines(&document.text, piece.range.clone());
                    let own = lines.filter(|(_, line)| !line.trim().is_empty() && !marks::is_ours(line));
                    own.filter_map(|(line, _)| *times.get(document.line_number(line.start) - 1)?).max()
                };
                pieces.iter().map(latest).collect()
            }
        };
        let otherwise = document.front.date();
        committed
            .into_iter()
            .map(|time| time.and_then(|s| Timestamp::from_second(s).ok()).or(otherwise))
            .collect()
    }

    fn repository(&mut self, file: &Path) -> Option<(Git, &mut Repository, String)> {
        let git = Git::containing(file)?;
        let name = file.strip_prefix(git.root()).ok()?.to_str()?.to_owned();
        let repository = self.repositories.entry(git.root().to_owned()).or_insert_with(|| Repository {
            head: checkout::head_stamp(file).unwrap_or_default(),
            tracked: None,
            last_commits: None,
        });
        Some((git, repository, name))
    }

    fn line_times(&mut self, file: &File) -> Option<LineTimes> {
        const SPACE: &str = "markdown-line-times-1";
        let cache = self.cache;
        let (git, repository, name) = self.repository(&file.path)?;
        let key = |head: &str| {
            hash::of([file.path.as_os_str().as_encoded_bytes(), file.digest.as_bytes(), head.as_bytes()])
        };
        if let Some(times) = cache.get(SPACE, &key("")).or_else(|| cache.get(SPACE, &key(&repository.head))) {
            return Some(times);
        }
        let tracked = repository.tracked.get_or_insert_with(|| {
            Some(git.text(&["ls-files", "-z"]).ok()?.split('\0').map(str::to_owned).collect())
        });
        let times = if tracked.as_ref()?.contains(&name) {
            git::line_times(&file.path, &file.document.text)?
        } else {
            vec![None]
        };
        let times: LineTimes = times.into_iter().map(|time| time.map(Timestamp::as_second)).collect();
        // A later commit cannot redate a file that is all committed and stays the same.
        let head = if times.iter().all(Option::is_some) { "" } else { &repository.head };
        cache.put(SPACE, &key(head), &times);
        Some(times)
    }

    fn last_commit(&mut self, file: &Path) -> Option<i64> {
        const SPACE: &str = "markdown-last-commits-1";
        let (cache, folder) = (self.cache, self.folder);
        let (git, repository, name) = self.repository(file)?;
        let key = format!("{:?} {folder:?} {}", git.root(), repository.head);
        let commits = repository.last_commits.get_or_insert_with(|| {
            cache.get(SPACE, key.as_bytes()).unwrap_or_else(|| {
                let commits =
                    last_commits(&git, "HEAD", folder.strip_prefix(git.root()).unwrap_or(Path::new("")));
                commits.inspect(|commits| cache.put(SPACE, key.as_bytes(), commits)).unwrap_or_default()
            })
        });
        commits.get(&name).copied()
    }
}

pub fn on_disk(file: &File) -> Option<Timestamp> {
    Timestamp::from_second(std::os::unix::fs::MetadataExt::mtime(&file.path.metadata().ok()?)).ok()
}

/// When each Markdown file below `folder` last changed, up to a commit. Moving a file does not change it.
pub fn last_commits(git: &Git, commit: &str, folder: &Path) -> Option<HashMap<String, i64>> {
    let escaped =
        folder.to_str()?.replace('\\', "\\\\").replace('[', "\\[").replace('*', "\\*").replace('?', "\\?");
    let pattern = format!(":(icase){}", Path::new(&escaped).join("*.m*").display());
    let options = ["log", "-z", "--format=@%ct", "--name-status", "-M100%", "--no-ext-diff", "--no-textconv"];
    let log = git.text(&[&options[..], &["--root", commit, "--", &pattern]].concat()).ok()?;

    let (mut commits, mut time) = (HashMap::new(), 0);
    // From a name in the past to the name that the file has now.
    let mut renamed: HashMap<&str, &str> = HashMap::new();
    let mut fields = log.split('\0');
    while let Some(field) = fields.next().map(str::trim).filter(|field| !field.is_empty()) {
        if let Some(seconds) = field.strip_prefix('@') {
            time = seconds.parse().ok()?;
        } else if field.starts_with('R') {
            let (old, new) = fields.next().zip(fields.next())?;
            let now = renamed.remove(new).unwrap_or(new);
            renamed.insert(old, now);
        } else {
            let name = fields.next()?;
            commits.entry((*renamed.get(name).unwrap_or(&name)).to_owned()).or_insert(time);
        }
    }
    Some(commits)
}
