//! The contents of files, and what is known about each, cached by blob.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use helix_bg_core::cache::Cache;
use rustc_hash::FxHashMap;

use super::git::{Git, Objects};
use super::history::File;
use super::outline::{Outline, word_hash};
use super::role::{self, Language};

const WORDS_SPACE: &str = "code-words-1";
const OUTLINES_SPACE: &str = "code-outline-4";
/// No source file that people write is larger. The rest of such a file is not read.
const LARGEST_BYTES: u64 = 8 << 20;
/// The low bits of an entry of [`Words`] hold a count.
const COUNT_MASK: u32 = 63;

/// A blob's id, and the language that it is read as.
type BlobIn = (Rc<str>, Language);

pub struct Blobs<'a> {
    git: &'a Git,
    cache: &'a Cache,
    objects: RefCell<Option<Objects>>,
    words: RefCell<FxHashMap<Rc<str>, Words>>,
    outlines: RefCell<FxHashMap<BlobIn, Rc<Outline>>>,
    /// How many reads have failed. An answer that met one is not to be trusted.
    failures: Cell<usize>,
}

/// How often each word occurs in a file, comments included. It says which files are worth parsing.
#[derive(Clone, Default)]
pub struct Words(Rc<[u32]>);

/// The spellings under which [`Words`] may hold one name.
pub struct Needle(Vec<u32>);

impl<'a> Blobs<'a> {
    pub fn new(git: &'a Git, cache: &'a Cache) -> Self {
        let (objects, words, outlines, failures) = Default::default();
        Self { git, cache, objects, words, outlines, failures }
    }

    pub fn failures(&self) -> usize {
        self.failures.get()
    }

    /// Counts an answer that rests on an earlier failed read.
    pub fn fail(&self) {
        self.failures.set(self.failures() + 1);
    }

    pub fn text(&self, file: &File) -> String {
        self.read(file).unwrap_or_default()
    }

    /// `None` for a file that could not be read.
    pub fn words(&self, files: &[&File]) -> Vec<Option<Words>> {
        let mut fresh = Vec::new();
        let mut known = self.words.borrow_mut();
        let mut of = |file: &File| {
            if let Some(words) = known.get(&file.blob) {
                return Some(words.clone());
            }
            let entries = self.cache.get(WORDS_SPACE, file.blob.as_bytes()).or_else(|| {
                let entries: Rc<[u32]> = count_words(&self.read(file)?).into();
                fresh.push((file.blob.as_bytes().to_vec(), entries.clone()));
                Some(entries)
            })?;
            known.insert(file.blob.clone(), Words(entries.clone()));
            Some(Words(entries))
        };
        let words = files.iter().map(|file| of(file)).collect();
        if !fresh.is_empty() {
            self.cache.put_all(WORDS_SPACE, fresh);
        }
        words
    }

    pub fn count(&self, file: &File, needle: &Needle) -> u32 {
        self.words(&[file]).iter().flatten().map(|words| words.count(needle)).sum()
    }

    pub fn outline(&self, file: &File) -> Rc<Outline> {
        let Some(language) = role::language(&file.path) else { return Rc::default() };
        if let Some(outline) = self.outlines.borrow().get(&(file.blob.clone(), language)) {
            return outline.clone();
        }
        let key = format!("{language:?} {}", file.blob);
        let outline = self.cache.get(OUTLINES_SPACE, key.as_bytes()).or_else(|| {
            let outline = Outline::of(&self.read(file)?, language);
            self.cache.put(OUTLINES_SPACE, key.as_bytes(), &outline);
            Some(outline)
        });
        let Some(outline) = outline.map(Rc::new) else { return Rc::default() };
        self.outlines.borrow_mut().insert((file.blob.clone(), language), outline.clone());
        outline
    }

    fn read(&self, file: &File) -> Option<String> {
        /// git exits on some faults, and a partial clone has one for most files.
        const MOST_RESTARTS: usize = 20;
        let mut objects = self.objects.borrow_mut();
        if objects.is_none() && self.failures() < MOST_RESTARTS {
            *objects = self.git.objects().ok();
        }
        let bytes = objects.as_mut().and_then(|objects| objects.read(&file.blob, LARGEST_BYTES).ok());
        if bytes.is_none() {
            *objects = None;
            self.fail();
        }
        let text = |bytes| {
            String::from_utf8(bytes).unwrap_or_else(|error| helix_bg_core::encoding::decode(error.as_bytes()))
        };
        bytes.map(text)
    }
}

impl Words {
    pub fn count(&self, needle: &Needle) -> u32 {
        let count = |&hash: &u32| {
            let entry = self.0.get(self.0.partition_point(|&entry| entry < hash));
            entry.filter(|&entry| entry & !COUNT_MASK == hash).map_or(0, |entry| entry & COUNT_MASK)
        };
        needle.0.iter().map(count).sum()
    }
}

impl Needle {
    pub fn new(name: &str) -> Self {
        // Of a name in several parts, such as `lint:all` or a route, the longest stands for the whole.
        let longest =
            name.split(is_between_words).map(|part| part.trim_matches('-')).max_by_key(|part| part.len());
        let mut spellings = vec![longest.unwrap_or(name).to_owned()];
        // Argument parsers derive `--dry-run` from `dry_run` and `dryRun`.
        if let Some(flag) = name.strip_prefix("--").filter(|flag| flag.contains('-')) {
            let capital = |part: &str| part.get(..1).map(|first| first.to_uppercase() + &part[1..]);
            let mut parts = flag.split('-');
            let first = parts.next().map(str::to_owned);
            spellings.push(first.into_iter().chain(parts.filter_map(capital)).collect());
            spellings.push(flag.replace('-', "_"));
        }
        Self(spellings.iter().map(|spelling| word_hash(spelling) & !COUNT_MASK).collect())
    }
}

fn is_between_words(c: char) -> bool {
    !c.is_alphanumeric() && c != '_' && c != '-'
}

/// Counts each name, and each run of names that hyphens join.
fn count_words(text: &str) -> Vec<u32> {
    let mut counts: FxHashMap<u32, u32> = FxHashMap::default();
    let mut add = |word: &str| *counts.entry(word_hash(word) & !COUNT_MASK).or_default() += 1;
    for run in text.split(is_between_words).filter(|run| run.len() > 1) {
        let run = run.trim_matches('-');
        add(run);
        if run.contains('-') {
            run.split('-').for_each(&mut add);
        }
    }
    let mut entries: Vec<u32> =
        counts.into_iter().map(|(hash, count)| hash | count.min(COUNT_MASK)).collect();
    entries.sort_unstable();
    entries
}
