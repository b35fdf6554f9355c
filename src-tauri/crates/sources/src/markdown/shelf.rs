//! All the files of one source, parsed, and what their links lead to.

use std::collections::{HashMap, HashSet, VecDeque};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use helix_bg_core::dirs::Dirs;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::source::{MOST_NOTES, Source, files};
use helix_bg_core::{encoding, phrase};

use super::document::Document;
use super::home::{Convention, Home, Homes};
use super::links::{self, Link, Style};
use super::structure;

/// How far Claude Code follows imports.
pub const MOST_HOPS: usize = 4;
/// A fifth of what a pass takes, so that one odd file leaves room for its neighbours.
const MOST_NOTES_IN_A_FILE: usize = MOST_NOTES / 5;

pub struct Shelf {
    pub files: Vec<File>,
    pub top: Rc<Home>,
    /// Files and folders that could not be read.
    pub unread: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    by_path: HashMap<PathBuf, usize>,
    by_name: HashMap<String, Vec<usize>>,
}

pub struct File {
    /// With symlinks resolved.
    pub path: PathBuf,
    /// Its place among the notes, which differs from `path` if it is linked in from elsewhere.
    pub found: PathBuf,
    pub home: Rc<Home>,
    pub document: Document,
    /// The agent loads it as instructions.
    pub is_rules: bool,
    /// The source itself or a link names it, so it must stay where it is.
    pub is_pinned: bool,
    /// The hash of its bytes.
    pub digest: String,
    /// The encoding that it is read as, if that is a guess. It is then never written.
    pub guess: Option<&'static str>,
}

/// What a write makes of one file. `None` is no file.
pub struct Outcome {
    pub from: Option<PathBuf>,
    pub to: Option<(PathBuf, Document)>,
}

impl Shelf {
    /// A source with no files.
    pub fn empty(top: Rc<Home>) -> Self {
        let (files, unread, problems, by_path, by_name) = Default::default();
        Self { files, top, unread, problems, by_path, by_name }
    }

    /// Leaves out the files in `seen`, and adds the others to it.
    pub fn load(source: &Source, seen: &mut HashSet<PathBuf>, dirs: &Dirs) -> Result<Self> {
        let listing = files::list(source)?;
        let mut homes = Homes::new(source, dirs);
        let (unread, problems) = listing.failures.into_iter().unzip();
        let mut shelf = Self { unread, problems, ..Self::empty(homes.top.clone()) };
        let mut by_inode: HashMap<(u64, u64), usize> = HashMap::new();

        // Whether a file is rules decides how it is cut, so the rules and their imports come first.
        let (rules, others): (Vec<_>, Vec<_>) =
            listing.files.into_iter().partition(|f| files::is_instructions(f));
        let mut rules: VecDeque<(PathBuf, Option<usize>)> = rules.into_iter().map(|f| (f, Some(0))).collect();
        let mut others = others.into_iter().map(|found| (found, None));
        while let Some((found, hops)) = rules.pop_front().or_else(|| others.next()) {
            let path = found.canonicalize().unwrap_or_else(|_| found.clone());
            let inode = path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
            if let Some(&earlier) = inode.and_then(|inode| by_inode.get(&inode)) {
                shelf.files[earlier].is_pinned |= found != shelf.files[earlier].path;
                shelf.by_path.insert(found, earlier);
                continue;
            }
            if hops.is_some_and(|hops| hops > MOST_HOPS) {
                let message =
                    format!("is imported through more than {MOST_HOPS} files, so the agent never loads it");
                shelf.problems.push(Problem::new(ProblemKind::Notice, found.display(), message));
                continue;
            } else if !seen.insert(path.clone()) {
                continue;
            }
            let is_pinned = found.is_symlink() || path == source.path;
            let alias = found.clone();
            let found = if path.starts_with(&shelf.top.base) { path.clone() } else { found };
            match parse(&path, &found, hops.is_some()) {
                Ok((document, digest, guess)) => {
                    if let Some(encoding) = guess {
                        let message = format!(
                            "is read as {encoding}, which is a guess, and will not be edited: save it as UTF-8"
                        );
                        shelf.problems.push(Problem::new(ProblemKind::Notice, found.display(), message));
                    }
                    if structure::has_conflict(&document.text) {
                        let message = "has conflict markers, so the agent reads both sides: finish the merge";
                        shelf.problems.push(Problem::new(ProblemKind::Notice, found.display(), message));
                    }
                    let (home, is_rules) = (homes.of(&found), hops.is_some());
                    let file = File { path, found, home, document, is_rules, is_pinned, digest, guess };
                    let imported =
                        file.imports().filter(|link| link.names_a_note()).map(|l| file.imported(l, dirs));
                    rules.extend(
                        imported.filter(|path| path.exists()).map(|path| (path, hops.map(|n| n + 1))),
                    );
                    by_inode.extend(inode.map(|inode| (inode, shelf.files.len())));
                    shelf.add(file, alias);
                }
                Err(cause) if path == source.path => return Err(cause.context(path.display().to_string())),
                Err(cause) => {
                    shelf.problems.push(Problem::unreadable(&found, cause));
                    shelf.unread.push(path);
                }
            }
        }
        Ok(shelf)
    }

    /// The shelf as a write would leave it, for following links.
    pub fn after(self, outcomes: Vec<Outcome>) -> Self {
        let mut after = Self::empty(self.top.clone());
        let mut changed: HashMap<usize, Option<(PathBuf, Document)>> = HashMap::new();
        for Outcome { from, to } in outcomes {
            match (from.and_then(|path| self.at(&path)), to) {
                (Some(known), to) => drop(changed.insert(known, to)),
                (None, Some((path, document))) => {
                    let home = self.home_of(&path).clone();
                    let (found, is_rules) = (path.clone(), files::is_instructions(&path));
                    let (is_pinned, digest, guess) = Default::default();
                    let file = File {
                        path: path.clone(),
                        found,
                        home,
                        document,
                        is_rules,
                        is_pinned,
                        digest,
                        guess,
                    };
                    after.add(file, path);
                }
                (None, None) => {}
            }
        }
        let mut staying = HashMap::new();
        for (i, file) in self.files.into_iter().enumerate() {
            match changed.remove(&i) {
                Some(None) => {}
                Some(Some((path, document))) if path != file.path => {
                    after.add(File { path: path.clone(), found: path.clone(), document, ..file }, path);
                }
                edited => {
                    staying.insert(i, after.files.len());
                    let (alias, document) =
                        (file.found.clone(), edited.flatten().map_or(file.document, |it| it.1));
                    after.add(File { document, ..file }, alias);
                }
            }
        }
        after
            .by_path
            .extend(self.by_path.into_iter().filter_map(|(path, i)| Some((path, *staying.get(&i)?))));
        after
    }

    /// For a file that need not be on the shelf.
    pub fn home_of(&self, path: &Path) -> &Rc<Home> {
        let homes = self.files.iter().map(|file| &file.home).filter(|it| path.starts_with(&it.base));
        homes.max_by_key(|it| it.base.as_os_str().len()).unwrap_or(&self.top)
    }

    pub fn at(&self, path: &Path) -> Option<usize> {
        self.by_path.get(path).or_else(|| self.by_path.get(&composed(path))).copied()
    }

    /// The file that a link in `from` leads to. As in Obsidian, a name alone will do for a moved file.
    pub fn resolve(&self, from: &File, link: &Link) -> Option<usize> {
        self.resolve_by_path(from, link).or_else(|| {
            let namesakes = self.by_name.get(&key(&file_name(link))).filter(|_| link.names_a_note())?;
            let mut near = namesakes.iter().filter(|&&other| Rc::ptr_eq(&self.files[other].home, &from.home));
            let first = near.next().filter(|_| link.style != Style::Import)?;
            near.next().is_none().then_some(*first)
        })
    }

    /// The file at a link's path, taken from the file that it is in or else from the top of the notes.
    pub fn resolve_by_path(&self, from: &File, link: &Link) -> Option<usize> {
        if link.path.is_empty() {
            return self.at(&from.path);
        } else if !link.names_a_note() && !link.omits_the_extension() {
            return None;
        }
        let name = file_name(link);
        let exact =
            [from.found.with_file_name(&name), from.home.base.join(name.strip_prefix("/").unwrap_or(&name))];
        exact.iter().find_map(|path| self.at(&links::normalised(path)))
    }

    fn add(&mut self, file: File, alias: PathBuf) {
        let front = &file.document.front;
        let titles = front.get("name").into_iter().chain(front.list("aliases")).map(phrase::slug);
        for name in titles.chain([key(&file.found)]).collect::<HashSet<_>>() {
            self.by_name.entry(name).or_default().push(self.files.len());
        }
        self.by_path.entry(composed(&alias)).or_insert(self.files.len());
        self.by_path.extend([(file.path.clone(), self.files.len()), (alias, self.files.len())]);
        self.files.push(file);
    }
}

impl File {
    pub fn ensure_editable(&self) -> Result<()> {
        ensure_editable(&self.path, &self.document.text, self.guess)
    }

    /// Only Claude Code expands `@path`.
    pub fn imports(&self) -> impl Iterator<Item = &Link> {
        let is_for_others = self.found.extension().is_some_and(|extension| extension == "mdc")
            || self.found.ends_with("copilot-instructions.md");
        let imports = self.document.links.iter().filter(|link| link.style == Style::Import);
        imports.filter(move |_| self.is_rules && !is_for_others)
    }

    pub fn imported(&self, link: &Link, dirs: &Dirs) -> PathBuf {
        link.path.strip_prefix("~/").map_or_else(|| link.beside(&self.found), |rest| dirs.user.join(rest))
    }

    /// Whether it is the index that Claude Code loads from a memory folder.
    pub fn is_memory_index(&self) -> bool {
        self.home.convention == Convention::Memory
            && super::index::is_memory_index(&self.found)
            && self.found.parent() == Some(&self.home.base)
    }
}

pub fn ensure_editable(path: &Path, text: &str, guess: Option<&str>) -> Result<()> {
    if let Some(encoding) = guess {
        bail!(
            "{}: that it is {encoding} is a guess, so nothing was written. Save it as UTF-8.",
            path.display()
        );
    }
    ensure_merged(path, text)
}

pub fn ensure_merged(path: &Path, text: &str) -> Result<()> {
    ensure!(
        !structure::has_conflict(text),
        "{}: has conflict markers, so nothing was written. Finish the merge first.",
        path.display()
    );
    Ok(())
}

fn parse(path: &Path, found: &Path, is_rules: bool) -> Result<(Document, String, Option<&'static str>)> {
    ensure!(path.to_str().and(found.to_str()).is_some(), "has a name that is not UTF-8: rename it");
    let bytes = files::bytes(path)?;
    let encoding::Decoded { text, guess } = encoding::read(&bytes);
    ensure!(!text.contains('\0'), "is not text, or is UTF-16 with no byte-order mark: save it as UTF-8");
    let document = Document::parse(found, text, is_rules);
    let notes = document.pieces.len() + document.insights.len();
    ensure!(
        notes <= MOST_NOTES_IN_A_FILE,
        "holds more than the limit of {MOST_NOTES_IN_A_FILE} notes: split it"
    );
    Ok((document, helix_bg_core::hash::hex([bytes]), guess))
}

fn file_name(link: &Link) -> PathBuf {
    if files::is_markdown(link.path.as_ref()) { link.path.clone() } else { format!("{}.md", link.path) }
        .into()
}

fn composed(path: &Path) -> PathBuf {
    phrase::composed(&path.to_string_lossy()).into()
}

fn key(file: &Path) -> String {
    phrase::slug(&file.file_stem().unwrap_or_default().to_string_lossy())
}
