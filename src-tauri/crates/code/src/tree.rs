//! A repository's files through time, searched by word.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::blobs::{Blobs, Needle, Words};
use super::history::{File, History, Step, Timeline};
use super::manifest;
use super::outline::{self, Definition};
use super::role::{self, Role};

pub struct Tree<'a> {
    pub history: History,
    pub blobs: Blobs<'a>,
    /// The last step asked about with its files: questions come in order of time.
    earlier: RefCell<FxHashMap<Role, (Step, Rc<Listing>)>>,
    present: RefCell<FxHashMap<Role, Rc<Listing>>>,
    data: OnceCell<Rc<Listing>>,
}

#[derive(Default)]
struct Listing {
    files: Vec<(File, Words)>,
    /// Some could not be read.
    partial: bool,
}

/// A definition in one version of a file.
#[derive(Clone)]
pub struct Site {
    pub file: File,
    pub definition: Definition,
}

impl<'a> Tree<'a> {
    pub fn new(history: History, blobs: Blobs<'a>) -> Self {
        Self {
            history,
            blobs,
            earlier: RefCell::default(),
            present: RefCell::default(),
            data: OnceCell::new(),
        }
    }

    /// The files as they were at `step` that hold the word and have changed since. No other can have
    /// lost a definition, so a note that is newer than the last commit costs nothing.
    pub fn changed_with(&self, needle: &Needle, step: Step, role: Role) -> Vec<File> {
        let mut earlier = self.earlier.borrow_mut();
        if earlier.get(&role).is_none_or(|(listed, _)| *listed != step) {
            let changed = |_: &str, timeline: &Timeline| {
                timeline.is_source(role) && timeline.at(step) != timeline.at(self.history.last())
            };
            earlier.insert(role, (step, self.list(step, changed)));
        }
        self.search(&earlier[&role].1, needle)
    }

    /// The present files that hold the word.
    pub fn present_with(&self, needle: &Needle, role: Role) -> Vec<File> {
        let mut present = self.present.borrow_mut();
        self.search(
            present
                .entry(role)
                .or_insert_with(|| self.list(self.history.last(), |_, timeline| timeline.is_source(role))),
            needle,
        )
    }

    /// Whether the present code has a word outside its comments.
    pub fn is_in_code(&self, word: &str) -> bool {
        self.is_on_a_line(word, |line| outline::has_word(line, word))
    }

    /// Whether a line of the present code that is no comment is `wanted`. Only files that hold `word` are read.
    pub fn is_on_a_line(&self, word: &str, wanted: impl Fn(&str) -> bool) -> bool {
        self.has_line(&self.present_with(&Needle::new(word), Role::Code), wanted)
    }

    pub fn is_in_tests(&self, word: &str) -> bool {
        self.has_line(&self.present_with(&Needle::new(word), Role::Test), |line| {
            outline::has_word(line, word)
        })
    }

    /// Whether present settings, templates, scripts with no extension or others' code have the word.
    pub fn is_in_data(&self, word: &str) -> bool {
        let is_wanted = |path: &str, timeline: &Timeline| match timeline.language {
            Some(_) => timeline.role == Role::Foreign,
            None => (role::is_data(path) || timeline.is_executable) && !manifest::is_lock(path),
        };
        !self
            .search(self.data.get_or_init(|| self.list(self.history.last(), is_wanted)), &Needle::new(word))
            .is_empty()
    }

    /// Whether a present file or folder has this name, but for its extension.
    pub fn has_stem(&self, stem: &str) -> bool {
        self.history.with_stem(stem).any(|path| self.history.exists(path, self.history.last()))
    }

    fn has_line(&self, files: &[File], wanted: impl Fn(&str) -> bool) -> bool {
        /// A word in more files than this is taken to be on such a line.
        const MOST_READ: usize = 40;
        let has_it =
            |file| self.blobs.text(file).lines().any(|line| wanted(line) && !outline::is_comment(line));
        files.len() > MOST_READ || files.iter().any(has_it)
    }

    pub fn present(&self, path: &str) -> Option<File> {
        self.history.file(path, self.history.last())
    }

    pub fn sites(&self, file: &File, wanted: impl Fn(&Definition) -> bool) -> Vec<Site> {
        let outline = self.blobs.outline(file);
        let definitions = outline.definitions.iter().filter(|definition| wanted(definition));
        definitions.map(|definition| Site { file: file.clone(), definition: definition.clone() }).collect()
    }

    fn list(&self, step: Step, wanted: impl Fn(&str, &Timeline) -> bool) -> Rc<Listing> {
        let files: Vec<File> = (self.history.files.iter())
            .filter(|(path, timeline)| wanted(path, timeline))
            .filter_map(|(path, timeline)| {
                Some(File { path: path.clone(), blob: timeline.at(step)?.clone() })
            })
            .collect();
        let words = self.blobs.words(&files.iter().collect::<Vec<_>>());
        let mut listing = Listing::default();
        for (file, words) in files.into_iter().zip(words) {
            match words {
                Some(words) => listing.files.push((file, words)),
                None => listing.partial = true,
            }
        }
        Rc::new(listing)
    }

    fn search(&self, listing: &Listing, needle: &Needle) -> Vec<File> {
        if listing.partial {
            self.blobs.fail();
        }
        listing
            .files
            .iter()
            .filter(|(_, words)| words.count(needle) > 0)
            .map(|(file, _)| file.clone())
            .collect()
    }
}
