//! A repository's manifests through time.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use helix_bg_core::finding::Hunk;
use rustc_hash::FxHashMap;

use super::change;
use super::history::{File, Step};
use super::manifest::{self, Manifest};
use super::role;
use super::tree::Tree;

pub type Parsed = (File, Rc<Manifest>);

pub struct Manifests<'a> {
    pub tree: &'a Tree<'a>,
    paths: Vec<&'a str>,
    parsed: RefCell<FxHashMap<File, Rc<Manifest>>>,
    present: OnceCell<Vec<Parsed>>,
}

impl<'a> Manifests<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        let paths = tree.history.files.keys().map(|path| &**path).filter(|path| manifest::is_manifest(path));
        Self { tree, paths: paths.collect(), parsed: RefCell::default(), present: OnceCell::new() }
    }

    /// Without the lock files, which are large and mostly list what other packages need.
    pub fn present(&self) -> &[Parsed] {
        self.present.get_or_init(|| self.at(self.tree.history.last(), false).collect())
    }

    /// The lock files, or all the others.
    pub fn at(&self, step: Step, locks: bool) -> impl Iterator<Item = Parsed> {
        let paths = self.paths.iter().filter(move |path| manifest::is_lock(path) == locks);
        paths.filter_map(move |path| self.tree.history.file(path, step)).map(|file| self.parse(file))
    }

    /// The manifests as they were at `step` that have changed since.
    pub fn changed_at(&self, step: Step) -> impl Iterator<Item = Parsed> {
        let files = self.paths.iter().filter_map(move |path| self.tree.history.file(path, step));
        files
            .filter(|file| {
                !manifest::is_lock(&file.path) && self.tree.present(&file.path).as_ref() != Some(file)
            })
            .map(|file| self.parse(file))
    }

    pub fn parse(&self, file: File) -> Parsed {
        if let Some(known) = self.parsed.borrow().get(&file) {
            return (file, known.clone());
        }
        let failures = self.tree.blobs.failures();
        let manifest = Rc::new(Manifest::of(&file.path, &self.tree.blobs.text(&file)));
        if self.tree.blobs.failures() == failures {
            self.parsed.borrow_mut().insert(file.clone(), manifest.clone());
        }
        (file, manifest)
    }

    /// The project's own present manifests that could not be parsed, each with the cause.
    pub fn faults(&self) -> Vec<(String, String)> {
        self.present();
        let parsed = self.parsed.borrow();
        let own = parsed.iter().filter(|(file, _)| {
            !role::is_aside(&file.path) && self.tree.present(&file.path).as_ref() == Some(file)
        });
        let mut faults: Vec<_> = own
            .filter_map(|(file, manifest)| Some((file.path.to_string(), manifest.fault.clone()?)))
            .collect();
        faults.sort();
        faults
    }

    /// The commit after `step` from which a manifest no longer `holds`, with its last version that did.
    /// `None` if it cannot be parsed now, and so may hold still.
    pub fn end(&self, file: &File, step: Step, holds: impl Fn(&Manifest) -> bool) -> Option<(Step, File)> {
        if self.tree.present(&file.path).is_some_and(|now| self.parse(now).1.fault.is_some()) {
            return None;
        }
        let versions = &self.tree.history.files.get(&file.path)?.versions;
        let later = &versions[versions.partition_point(|(from, _)| *from <= step)..];
        let kept = later.partition_point(|(from, _)| {
            self.tree.history.file(&file.path, *from).is_some_and(|file| holds(&self.parse(file).1))
        });
        let end = later.get(kept)?.0;
        Some((end, self.tree.history.file(&file.path, end - 1)?))
    }

    /// What the commit at `end` did to the line of `old` that holds most of `words`.
    pub fn hunk(&self, (end, old): &(Step, File), words: &[&str]) -> Hunk {
        let Tree { history, blobs, .. } = self.tree;
        let (before, after) = (blobs.text(old), history.file(&old.path, *end).map(|file| blobs.text(&file)));
        let lines =
            change::diff_at(&before, after.as_deref().unwrap_or_default(), line_with(&before, words).0);
        change::hunk(&history.commits[*end], &old.path, lines)
    }
}

/// The first of the lines that hold most of `words`, with where it starts.
pub fn line_with<'a>(text: &'a str, words: &[&str]) -> (usize, &'a str) {
    let held = |line: &&str| words.iter().filter(|word| line.contains(**word)).count();
    let line = text.lines().rev().max_by_key(held).unwrap_or(text);
    (line.as_ptr() as usize - text.as_ptr() as usize, line)
}
