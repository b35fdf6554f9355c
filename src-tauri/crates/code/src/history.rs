//! The first-parent history of a repository, as the versions of each file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::rc::Rc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::git::Git;
use super::role::{self, Language, Role};

/// A position in [`History::commits`].
pub type Step = usize;

/// One version of one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct File {
    pub path: Rc<str>,
    pub blob: Rc<str>,
}

pub struct Commit {
    /// Empty for the changes that are staged.
    pub id: String,
    pub time: Timestamp,
    pub subject: String,
    /// The files that it added or changed.
    pub written: Vec<File>,
    /// From the old path to the new.
    pub renamed: FxHashMap<Rc<str>, Rc<str>>,
}

pub struct Timeline {
    pub role: Role,
    pub language: Option<Language>,
    /// It has no extension, and can be run.
    pub is_executable: bool,
    /// The blob from each step on. `None` is a deletion.
    pub versions: Vec<(Step, Option<Rc<str>>)>,
}

pub struct History {
    /// Oldest first. Never empty.
    pub commits: Vec<Commit>,
    pub files: BTreeMap<Rc<str>, Timeline>,
    /// Every file and folder there has been, by the stem of its name.
    by_stem: FxHashMap<String, BTreeSet<String>>,
}

/// Bounds time and memory. Few repositories take this many first-parent commits in ten years.
pub const MOST_COMMITS: usize = 20_000;
const DIFF: [&str; 6] = ["-r", "-z", "--raw", "--no-abbrev", "--no-ext-diff", "--no-textconv"];
/// git's own measure of a rename, in commits of up to this many files.
const RENAMES: [&str; 2] = ["-M", "-l3000"];

/// The newest `most` first-parent commits up to `tip`, oldest first, without their changes.
pub fn list_commits(git: &Git, tip: &str, most: usize) -> Result<Vec<Commit>> {
    let most = format!("--max-count={most}");
    let options = ["--first-parent", "--encoding=UTF-8", "--format=%H %ct %s", &most, tip, "--"];
    let listing = git.text(&[&["rev-list"], &options[..]].concat())?;
    let commit = |line: &str| {
        let mut fields = line.splitn(3, ' ');
        let (id, time) = (fields.next().filter(|&id| id != "commit")?, fields.next()?.parse().unwrap_or(0));
        Some(Commit::new(id, Timestamp::from_second(time).unwrap_or_default(), fields.next().unwrap_or("")))
    };
    Ok(listing.lines().rev().filter_map(commit).collect())
}

/// The last of `commits` that had been made at `time`.
pub fn step_at(commits: &[Commit], time: Timestamp) -> Option<Step> {
    commits.iter().rposition(|commit| commit.time <= time)
}

impl Commit {
    pub fn new(id: &str, time: Timestamp, subject: &str) -> Self {
        let (id, subject) = (id.to_owned(), subject.to_owned());
        Self { id, time, subject, written: Vec::new(), renamed: FxHashMap::default() }
    }
}

impl History {
    /// Reads the tree of the first of `commits` and the changes of the others.
    pub fn read(git: &Git, commits: Vec<Commit>) -> Result<Self> {
        let tree = git.text(&["ls-tree", "-r", "-z", &commits.first().context("it has no commit")?.id])?;
        let pairs: String = commits.windows(2).map(|two| format!("{} {}\n", two[1].id, two[0].id)).collect();
        let diff = |more: &[&str]| {
            git.text_with_input(&[&["diff-tree", "--stdin", "--always"], &DIFF[..], more].concat(), &pairs)
        };
        // A partial clone lacks the contents that finding renames needs.
        let changes = diff(&RENAMES).or_else(|_| diff(&[]))?;

        let mut history = Self { commits, files: BTreeMap::new(), by_stem: FxHashMap::default() };
        for (about, path) in tree.split('\0').filter_map(|entry| entry.split_once('\t')) {
            let (mode, blob) = (about.split(' ').next(), about.rsplit(' ').next());
            history.record(0, path, mode.zip(blob));
        }
        history.apply(&changes, 0);
        Ok(history)
    }

    /// Adds what is staged as one more commit, at the end of time.
    pub fn add_staged(&mut self, git: &Git) -> Result<()> {
        let tip = &self.commits[self.last()].id;
        let changes = git.text(&[&["diff-index", "--cached"], &DIFF[..], &RENAMES, &[tip, "--"]].concat())?;
        self.commits.push(Commit::new("", Timestamp::MAX, ""));
        self.apply(&changes, self.last());
        Ok(())
    }

    pub fn last(&self) -> Step {
        self.commits.len() - 1
    }

    pub fn file(&self, path: &str, step: Step) -> Option<File> {
        let (path, timeline) = self.files.get_key_value(path)?;
        Some(File { path: path.clone(), blob: timeline.at(step)?.clone() })
    }

    /// The file at `path`, or the files in that folder, whenever they existed.
    pub fn under<'a>(&'a self, path: &str) -> impl Iterator<Item = (&'a Rc<str>, &'a Timeline)> + use<'a> {
        // `0` follows `/` in ASCII.
        let (start, end) = (format!("{path}/"), format!("{path}0"));
        let inside = self.files.range::<str, _>((Bound::Included(&*start), Bound::Excluded(&*end)));
        self.files.get_key_value(path).into_iter().chain(inside)
    }

    pub fn exists(&self, path: &str, step: Step) -> bool {
        self.under(path).any(|(_, timeline)| timeline.at(step).is_some())
    }

    /// The last step at which a file or folder that is gone was there.
    pub fn last_seen(&self, path: &str) -> Option<Step> {
        let ends = self.under(path).filter_map(|(_, timeline)| Some(timeline.versions.last()?.0));
        ends.max().filter(|_| !self.exists(path, self.last()))?.checked_sub(1)
    }

    /// The files and folders, past or present, whose name has this stem.
    pub fn with_stem(&self, stem: &str) -> impl Iterator<Item = &str> {
        self.by_stem.get(stem).into_iter().flatten().map(String::as_str)
    }

    /// The files and folders, past or present, whose path ends with these whole names.
    pub fn ending_with<'a>(&'a self, end: &'a str) -> impl Iterator<Item = &'a str> {
        self.with_stem(role::stem(end)).filter(move |path| role::is_end_of(path, end))
    }

    /// Reads git's raw differences, in which a commit's id starts the next step.
    fn apply(&mut self, changes: &str, mut step: Step) {
        let mut fields = changes.split('\0');
        while let Some(field) = fields.next() {
            let [_, mode, _, blob, status] = field.split(' ').collect::<Vec<_>>()[..] else {
                step = self.last().min(step + usize::from(!field.is_empty()));
                continue;
            };
            let Some(path) = fields.next() else { break };
            match status.as_bytes().first() {
                Some(b'D') => self.record(step, path, None),
                Some(b'R') => {
                    let Some(new) = fields.next() else { break };
                    self.record(step, path, None);
                    self.record(step, new, Some((mode, blob)));
                    self.commits[step].renamed.insert(path.into(), new.into());
                }
                Some(b'U') => {}
                _ => self.record(step, path, Some((mode, blob))),
            }
        }
    }

    fn record(&mut self, step: Step, path: &str, entry: Option<(&str, &str)>) {
        let path: Rc<str> =
            self.files.get_key_value(path).map_or_else(|| path.into(), |(path, _)| path.clone());
        let timeline = self.files.entry(path.clone()).or_insert_with(|| {
            for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
                let named = self.by_stem.entry(role::stem(&path[..end]).to_owned()).or_default();
                named.insert(path[..end].to_owned());
            }
            Timeline {
                role: role::role(&path),
                language: role::language(&path),
                is_executable: false,
                versions: Vec::new(),
            }
        });
        // A submodule such as `three.js` has no text here.
        if entry.is_some_and(|(mode, _)| mode == "160000") {
            (timeline.role, timeline.language) = (Role::Other, None);
        }
        timeline.is_executable |=
            entry.is_some_and(|(mode, _)| mode == "100755") && !role::file_name(&path).contains('.');
        let blob: Option<Rc<str>> = entry.map(|(_, blob)| blob.into());
        timeline.versions.push((step, blob.clone()));
        if let Some(blob) = blob.filter(|_| step > 0) {
            self.commits[step].written.push(File { path, blob });
        }
    }
}

impl Timeline {
    pub fn is_source(&self, role: Role) -> bool {
        self.role == role && self.language.is_some()
    }

    pub fn at(&self, step: Step) -> Option<&Rc<str>> {
        self.versions[..self.versions.partition_point(|(from, _)| *from <= step)].last()?.1.as_ref()
    }
}
