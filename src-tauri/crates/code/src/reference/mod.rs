//! Finds what a note cites: paths, globs, symbols, flags, tasks, packages and versions.
//!
//! It is generous, as a reference counts only if the repository turns out to have defined it.

mod commands;
mod drawings;
mod gone;
mod kin;
mod layout;
mod packages;
mod remarks;
mod stance;
#[cfg(test)]
mod tests;
mod tokens;
mod versions;

use std::ops::Range;
use std::path::Path;

use helix_bg_core::note::Note;
use helix_bg_core::source::files;
use helix_bg_text::lexicon::among;
use helix_bg_text::markdown::overlaps;
use helix_bg_text::marks::marks;
use helix_bg_text::words::{is_compound, is_english};
use serde::Serialize;

pub(crate) use self::gone::is_banned;
pub(crate) use self::kin::introduce;
use self::layout::{Layout, Setting};
pub use self::stance::is_exempt;
pub(crate) use self::stance::is_placed_elsewhere;
pub use self::versions::Version;
use super::outline::{defined_by_sample, line_around};
use super::role;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Reference {
    /// A file or folder, as spelled.
    Path(String),
    Glob(String),
    /// Also an environment variable.
    Symbol(Symbol),
    /// With its dashes, and the program that it is given to, if a command shows that.
    Flag(String, Option<String>),
    /// An installed command or a package.
    Script(String),
    /// As in `make lint`, with its runner.
    Task(String, &'static str),
    /// One of a rule's `paths:`, and all of them.
    Scope {
        glob: String,
        all: Vec<String>,
    },
    /// What stands alone in a code span: a tool, route, key or package.
    Word(String),
    Subcommand {
        program: String,
        name: String,
    },
    /// A name in prose, which may be a dependency.
    Package(String),
    Version(Version),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Symbol {
    pub name: String,
    /// The type, module or variable before it.
    pub qualifier: Option<String>,
    /// The qualifier is joined by `::`, so it is no variable.
    pub scoped: bool,
    /// It stands in a code span.
    pub quoted: bool,
    /// What stands in the parentheses after it.
    pub arguments: Option<String>,
    /// The source files that the note names beside it.
    pub places: Vec<String>,
}

/// One place where a note cites something.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub reference: Reference,
    /// Which of the note's `[source:]` lines `range` is in. `None` is its text.
    pub cite: Option<usize>,
    pub range: Range<usize>,
    /// What a brace list puts before and after `range`.
    pub around: (String, String),
    pub qualifier: Option<Range<usize>>,
    /// It is where a link leads, so it starts from the note's own folder.
    pub is_link: bool,
    /// It is one of the `paths:` of the front matter, so `range` is empty.
    pub in_scope: bool,
    pub(crate) claim: Option<Claim>,
}

/// An instruction file of the repository says that the thing is there now, so it matters not when that was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Claim {
    /// The file's folder, from the top of the repository.
    pub folder: String,
    /// The folders that the path is drawn in, or `./` at the top of a drawing.
    pub parent: String,
    /// The file is a skill or a command, which may have been written for any repository.
    pub is_portable: bool,
    /// It is said so plainly that it counts even if the repository never had the thing.
    pub is_plain: bool,
    /// A command runs it.
    pub is_run: bool,
    /// The reader is sent to it.
    pub is_pointer: bool,
    /// It is a name or path in a list, with the nearest others of that list.
    pub is_listed: bool,
    pub kin: Vec<String>,
}

/// Starts a link in a Cursor rule, which leads from the top of the repository.
const CURSOR_LINK: &str = "mdc:";

/// What a text and its `[source:]` lines cite as if it still existed, in order.
pub(crate) fn mentions(text: &str, cites: &[String]) -> Vec<Mention> {
    cited(&Layout::of(text), cites, Vec::new())
}

/// The files and folders that a note cites, as it spells them.
pub fn cited_paths(note: &Note) -> impl Iterator<Item = String> + use<> {
    mentions(&note.text, &note.cites).into_iter().filter_map(|mention| match mention.reference {
        Reference::Path(path) => Some(path),
        _ => None,
    })
}

/// `file` is from the top of the repository, if the note is in one of its instruction files.
pub(crate) fn in_note(note: &Note, file: Option<&Path>) -> Vec<Mention> {
    if note.headings.last().is_some_and(|heading| stance::is_record(heading)) {
        return Vec::new();
    }
    let layout = Layout::of(&note.text);
    let names = if file.is_some() { packages::names(&layout) } else { Vec::new() };
    let others = [
        packages::words(&layout),
        names,
        versions::mentions(&layout, note.headings.last().map_or("", String::as_str)),
    ]
    .concat();
    let mut found = cited(&layout, &note.cites, others);
    let parents = drawings::parents(&layout);
    // What is drawn in `runs/<date>/` is a pattern.
    found.retain(|Mention { cite, range, .. }| {
        cite.is_some() || parents.get(&range.start).is_none_or(|parent| !parent.contains(['<', '{']))
    });
    let Some(file) = file else { return found };
    if is_portable(file) {
        // The sample code of a skill may be about any repository's `src/index.ts`.
        found.retain(|Mention { reference, range, cite, .. }| {
            let is_sample = cite.is_none()
                && layout.setting(range.start) == Setting::Block
                && !layout.is_shell(range.start);
            !(is_sample && reference.is_path() && !role::has_distinct_name(reference.name()))
        });
    }
    let is_understood =
        is_english(&note.text) && note.headings.last().is_none_or(|heading| is_english(heading));
    // A dead link is a fault of the file, whatever the repository has.
    for mention in found.iter_mut().filter(|mention| mention.cite.is_none() && !mention.is_link) {
        let (range, at) = (&mention.range, mention.range.start);
        // The rest of a path may be left to the reader, as in `out/<name>/`.
        let is_open = note.text[range.end..].starts_with(['<', '{', '[']);
        let parent = parents.get(&at);
        // The top of a drawing is often the name of the project.
        let is_top = parent.is_some_and(String::is_empty);
        if mention.reference.is_path() && (is_open || is_top || stance::is_made(&layout, at)) {
            continue;
        }
        let is_meant = || match &mention.reference {
            Reference::Path(path) => match layout.setting(at) {
                // `Chart.js` is a library.
                Setting::Prose if path.ends_with(".js") && !path.contains('/') => layout.heads_a_line(at),
                Setting::Prose => role::is_file_name(role::file_name(path)),
                _ => parent.is_some() || layout.fills_a_span(range) || commands::runs_path(&layout, at),
            },
            Reference::Task(name, _) => commands::needs_task(&layout, name, at),
            Reference::Version(version) => version.is_surely_one(&note.text[range.end..]),
            Reference::Symbol(symbol) => {
                let line = line_around(&note.text, at);
                let is_drawn = || {
                    drawings::names(&note.text[line]).any(|entry| parents.contains_key(&layout.offset(entry)))
                };
                layout.sets_apart(range) || symbol.name.starts_with(char::is_lowercase) && is_drawn()
            }
            Reference::Package(_) | Reference::Word(_) => true,
            _ => false,
        };
        let is_link = note.text[..at].ends_with(CURSOR_LINK);
        // Prose in another language may well say that the thing is gone, or is yet to be made.
        let is_clear = is_understood
            || layout.setting(at) == Setting::Block
            || matches!(mention.reference, Reference::Task(..) | Reference::Version(_));
        mention.claim = (is_link || is_clear && stance::is_present(&layout, at)).then(|| Claim {
            parent: parent.cloned().unwrap_or_default(),
            is_plain: is_link || is_meant() && stance::is_plain(&layout, at, &note.headings),
            is_run: mention.reference.is_path() && commands::is_program(&layout, range),
            is_pointer: mention.reference.is_path() && stance::is_sent_to(&layout, at),
            is_listed: match mention.reference {
                Reference::Symbol(_) => is_meant() && kin::is_listed(&layout, range),
                Reference::Path(_) => is_meant() && (parent.is_some() || layout.heads_a_line(at)),
                _ => false,
            },
            ..Claim::by(file)
        });
    }
    found
}

/// The `paths:` of a rule. One that starts with `!` only takes files away.
pub(crate) fn in_scope(globs: &[String], file: &Path) -> Vec<Mention> {
    let all: Vec<String> = globs.iter().filter(|glob| !glob.starts_with('!')).cloned().collect();
    let mention = |glob: &String| Mention {
        in_scope: true,
        claim: Some(Claim { is_plain: true, ..Claim::by(file) }),
        ..Mention::new(Reference::Scope { glob: glob.clone(), all: all.clone() }, 0..0)
    };
    all.iter().map(mention).collect()
}

fn cited(layout: &Layout, cites: &[String], others: Vec<Mention>) -> Vec<Mention> {
    let text = layout.text;
    let mut found = [tokens::mentions(layout), commands::mentions(layout), others].concat();
    found.sort_by_key(|mention| mention.range.start);
    found.dedup();
    // A mark names what is stale below it, which is no more true for that.
    let below_marks = marks(text).last().map_or(0, |mark| mark.line.end);
    found.retain(|mention| mention.range.start >= below_marks);
    let said_gone: rustc_hash::FxHashSet<String> = (found.iter())
        .filter(|mention| gone::is_said_gone(text, &mention.range))
        .map(|mention| role::file_name(mention.reference.name()).to_owned())
        .collect();
    let blocks = layout.code.iter().filter(|(_, setting)| *setting == Setting::Block).map(|(block, _)| block);
    let lessons: Vec<Range<usize>> =
        blocks.clone().filter(|block| stance::teaches_style(layout, block)).cloned().collect();
    let programs = blocks.clone().filter(|block| !layout.is_shell(block.start));
    let own: rustc_hash::FxHashSet<String> =
        programs.flat_map(|block| defined_by_sample(&text[block.clone()])).collect();
    let samples: Vec<Range<usize>> =
        blocks.filter(|block| stance::illustrates(layout, block)).cloned().collect();
    found.retain(|Mention { reference, range, .. }| {
        let is_text = match reference {
            Reference::Symbol(symbol) => {
                stance::is_in_a_string(layout, range)
                    || own.contains(&symbol.name) && layout.setting(range.start) == Setting::Block
                    || text[..range.start].ends_with("/<")
                    || overlaps(&lessons, range) && symbol.qualifier.is_none()
            }
            Reference::Path(path) => {
                role::language(path).is_none() && stance::is_a_programs_string(layout, range.start)
                    || overlaps(&samples, range) && !text[..range.start].ends_with(['"', '\''])
            }
            _ => false,
        };
        let at = range.start;
        !(is_text
            || stance::is_example(layout, at)
            || stance::is_left_alone(text, at)
            || gone::is_struck(text, at))
    });
    for (i, cite) in cites.iter().enumerate() {
        let paths =
            tokens::mentions(&Layout::of(cite)).into_iter().filter(|mention| mention.reference.is_path());
        found.extend(paths.map(|mention| Mention { cite: Some(i), ..mention }));
    }
    found.retain(|mention| !said_gone.contains(role::file_name(mention.reference.name())));
    add_places(text, &mut found);
    found
}

impl Mention {
    /// Whether it is neither in a `[source:]` line nor in front matter.
    pub fn is_in_text(&self) -> bool {
        self.cite.is_none() && !self.in_scope
    }

    pub(crate) fn is_drawn(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| !claim.parent.is_empty())
    }

    fn new(reference: Reference, range: Range<usize>) -> Self {
        let around = Default::default();
        Self {
            reference,
            cite: None,
            range,
            around,
            qualifier: None,
            is_link: false,
            in_scope: false,
            claim: None,
        }
    }
}

impl Claim {
    fn by(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file).to_string_lossy().into_owned();
        Self { folder, is_portable: is_portable(file), ..Self::default() }
    }
}

/// Whether the file is a skill or a command, which may have been written for any repository.
pub(crate) fn is_portable(file: &Path) -> bool {
    let mut folders = file.parent().into_iter().flatten().filter_map(|part| part.to_str());
    files::is_procedure(file)
        || file.iter().any(|part| part == "skills")
        // A link in `.claude/` leads there.
        || !files::is_instructions(file) && folders.any(|part| among("agents commands prompts templates", part))
}

impl Reference {
    pub fn name(&self) -> &str {
        match self {
            Self::Path(name) | Self::Glob(name) => name.trim_end_matches('/'),
            Self::Flag(name, _)
            | Self::Script(name)
            | Self::Task(name, _)
            | Self::Word(name)
            | Self::Package(name) => name,
            Self::Scope { glob: name, .. } | Self::Subcommand { name, .. } => name,
            Self::Version(version) => version.subjects.last().map_or("", String::as_str),
            Self::Symbol(symbol) => &symbol.name,
        }
    }

    pub fn is_package(&self) -> bool {
        matches!(self, Self::Package(_))
    }

    pub fn is_path(&self) -> bool {
        matches!(self, Self::Path(_) | Self::Glob(_))
    }

    /// Whether it is code beyond doubt, even with no repository to ask.
    pub fn is_surely_code(&self) -> bool {
        match self {
            Self::Path(path) => path.contains('/') && role::language(path).is_some(),
            Self::Symbol(symbol) => symbol.quoted && is_compound(&symbol.name),
            _ => false,
        }
    }
}

impl Symbol {
    pub fn shows_types(&self) -> bool {
        self.arguments.iter().flat_map(|shown| shown.split(',')).any(|one| one.trim().contains([':', ' ']))
    }

    pub fn shows_arguments(&self) -> bool {
        self.arguments.as_ref().is_some_and(|shown| shown.chars().any(char::is_alphanumeric))
    }
}

/// Tells each symbol the source file on its line, or else those of the note's `[source:]` lines.
fn add_places(text: &str, found: &mut [Mention]) {
    let breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line = |mention: &Mention| {
        mention.cite.is_none().then(|| breaks.partition_point(|&at| at < mention.range.start))
    };
    let mut files: rustc_hash::FxHashMap<Option<usize>, Vec<String>> = Default::default();
    for mention in &*found {
        if let Reference::Path(path) = &mention.reference
            && role::language(path).is_some()
        {
            files.entry(line(mention)).or_default().push(path.clone());
        }
    }
    for mention in found {
        let places = files.get(&line(mention)).or(files.get(&None)).filter(|places| places.len() <= 3);
        if let (Reference::Symbol(symbol), Some(places)) = (&mut mention.reference, places) {
            symbol.places.clone_from(places);
        }
    }
}
