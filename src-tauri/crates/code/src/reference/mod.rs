//! Finds what a note cites: paths, globs, symbols, flags and scripts.
//!
//! It is generous, as a reference counts only if the repository turns out to have defined it.

mod gone;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;
use serde::Serialize;

pub use self::gone::OUTDATED;
use super::role::{self, listed};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Reference {
    /// A file or folder, as spelled.
    Path(String),
    Glob(String),
    /// Also an environment variable.
    Symbol(Symbol),
    /// With its dashes.
    Flag(String),
    /// An installed command or a package.
    Script(String),
    /// As in `make lint`, with the lower-case name of the file that its runner reads.
    Task(String, &'static str),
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
}

/// Commands whose flags are their own, whatever the project's flags are called.
const OTHERS_COMMANDS: &str = "git gh cargo rustup npm npx pnpm yarn bun pip pipx uv poetry pytest docker kubectl \
    brew curl wget go swift xcodebuild make cmake mvn gradle tsc eslint prettier ruff mypy grep rg ls rm rsync tar";
/// The longest path that common systems allow. A longer run of characters is data.
const LONGEST_TOKEN: usize = 1024;
const LONGEST_ARGUMENTS: usize = 200;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let list = r"\{[0-9A-Za-z_./*\-]*(?:, ?[0-9A-Za-z_./*\-]*)+\}";
    Regex::new(&format!(r"(?:[0-9A-Za-z_À-ž./:*~$@#+\-]|{list})+")).expect("a valid pattern")
});
static TASK: LazyLock<Regex> = LazyLock::new(|| {
    let runners = "npm run|pnpm run|pnpm|yarn run|yarn|bun run|make|just|poe";
    Regex::new(&format!(r"(?-u:\b)({runners}) ([a-z][0-9A-Za-z_:\-]*)(?:[ `\n]|$)")).expect("a valid pattern")
});

/// What a note cites as if it still existed, in order.
pub fn mentions(text: &str, cites: &[String]) -> Vec<Mention> {
    if gone::is_marked_outdated(text) {
        return Vec::new();
    }
    let mut found = in_text(text);
    let said_gone: rustc_hash::FxHashSet<String> = (found.iter())
        .filter(|mention| gone::is_said_gone(text, &mention.range))
        .map(|mention| role::file_name(mention.reference.name()).to_owned())
        .collect();
    for (i, cite) in cites.iter().enumerate() {
        let paths = in_text(cite).into_iter().filter(|mention| mention.reference.is_path());
        found.extend(paths.map(|mention| Mention { cite: Some(i), ..mention }));
    }
    found.retain(|mention| !said_gone.contains(role::file_name(mention.reference.name())));
    add_places(text, &mut found);
    found
}

impl Reference {
    pub fn name(&self) -> &str {
        match self {
            Self::Path(name) | Self::Glob(name) => name.trim_end_matches('/'),
            Self::Flag(name) | Self::Script(name) | Self::Task(name, _) => name,
            Self::Symbol(symbol) => &symbol.name,
        }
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
    pub fn shows_arguments(&self) -> bool {
        self.arguments.as_ref().is_some_and(|shown| shown.chars().any(char::is_alphanumeric))
    }
}

/// Whether a name is made of several words, as `load_cfg` and `loadCfg` are. No ordinary word is.
pub fn is_compound(name: &str) -> bool {
    let hump = |three: &[u8]| {
        three[0].is_ascii_uppercase() && three[1].is_ascii_uppercase() && three[2].is_ascii_lowercase()
    };
    let bytes = name.as_bytes();
    name.trim_matches('_').contains('_')
        || bytes
            .windows(2)
            .any(|two| !two[0].is_ascii_uppercase() && two[0] != b'_' && two[1].is_ascii_uppercase())
        || bytes[..bytes.len().saturating_sub(1)].windows(3).any(hump)
}

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Prose,
    Span,
    Block,
}

fn in_text(text: &str) -> Vec<Mention> {
    let code: Vec<(Range<usize>, Setting)> = (Parser::new(text).into_offset_iter())
        .filter_map(|(event, range)| match event {
            Event::Code(_) => Some((range, Setting::Span)),
            Event::Start(Tag::CodeBlock(_)) => Some((range, Setting::Block)),
            _ => None,
        })
        .collect();
    let setting = |at: usize| {
        let next = code.get(code.partition_point(|(range, _)| range.end <= at));
        next.filter(|(range, _)| range.start <= at).map_or(Setting::Prose, |(_, setting)| *setting)
    };
    let mut found = Vec::new();
    for token in TOKEN.find_iter(text).filter(|token| token.len() <= LONGEST_TOKEN) {
        let setting = setting(token.start());
        let range = trimmed(text, token.range(), setting);
        let word = &text[range.clone()];
        if word.contains("://") || word.starts_with('~') {
            continue;
        }
        match word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?))) {
            Some((before, (items, after))) => {
                for item in items.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                    let spelled = format!("{before}{item}{after}");
                    let at = item.as_ptr() as usize - text.as_ptr() as usize;
                    let whole = classify(&spelled, 0..spelled.len(), setting).into_iter();
                    found.extend(
                        whole.filter_map(|m| in_list(m, &spelled, before.len(), at..at + item.len())),
                    );
                }
            }
            None => found.extend(classify(text, range, setting)),
        }
    }
    for (runner, task) in TASK.captures_iter(text).filter_map(|found| found.get(1).zip(found.get(2))) {
        let manifest = match runner.as_str() {
            "make" => "makefile",
            "just" => "justfile",
            "poe" => "pyproject.toml",
            _ => "package.json",
        };
        if setting(task.start()) != Setting::Prose {
            found.push(mention(Reference::Task(task.as_str().to_owned(), manifest), task.range()));
        }
    }
    found.sort_by_key(|mention| mention.range.start);
    found.dedup();
    found
}

/// Without the punctuation and emphasis around it, or the sigil of a decorator or a variable.
fn trimmed(text: &str, range: Range<usize>, setting: Setting) -> Range<usize> {
    let mut word = text[range.clone()].trim_end_matches(['.', ':']);
    if setting == Setting::Prose {
        if let Some((_, bold)) = word.split_once("**").filter(|(lead, _)| lead.is_empty()) {
            word = bold;
        }
        word = word.trim_end_matches(['*', '.', ':']);
        word = word.strip_prefix('*').filter(|_| text[range].ends_with('*')).unwrap_or(word);
    }
    let word = word.trim_start_matches(['@', '$', '#', ':']);
    let start = word.as_ptr() as usize - text.as_ptr() as usize;
    start..start + word.len()
}

/// Moves a mention in one expansion of a brace list to the item that it came from.
fn in_list(mention: Mention, spelled: &str, at: usize, item: Range<usize>) -> Option<Mention> {
    let before = spelled.get(mention.range.start..at)?.to_owned();
    let after = spelled.get(at + item.len()..mention.range.end)?.to_owned();
    Some(Mention { range: item, around: (before, after), qualifier: None, ..mention })
}

fn mention(reference: Reference, range: Range<usize>) -> Mention {
    Mention {
        reference,
        cite: None,
        range,
        around: Default::default(),
        qualifier: None,
        is_link: false,
        in_scope: false,
    }
}

fn classify(text: &str, range: Range<usize>, setting: Setting) -> Vec<Mention> {
    let word = &text[range.clone()];
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) && setting != Setting::Span {
        return symbols(text, range, setting);
    }
    let is_kebab = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.split('-').all(|part| !part.is_empty() && part.chars().all(is_name_char))
    };
    if let Some(name) = word.strip_prefix("--") {
        let is_ours = is_kebab(name) && !follows_others_command(text, range.start);
        return is_ours.then(|| mention(Reference::Flag(word.to_owned()), range)).into_iter().collect();
    }
    if word.contains('-') && is_kebab(word) {
        let script = mention(Reference::Script(word.to_owned()), range);
        return (setting != Setting::Prose).then_some(script).into_iter().collect();
    }

    let (path, rest) = word.split_at(word.find([':', '#']).unwrap_or(word.len()));
    let is_call = text[range.end..].starts_with('(');
    let is_file = role::is_file_name(path) && !(is_call && rest.is_empty());
    let path_range = range.start..range.start + path.len();
    if path.contains('*') {
        let letters =
            path.rsplit_once('.').map_or(path, |(stem, _)| stem).matches(char::is_alphabetic).count();
        let is_glob = letters >= 3 && path.contains(['/', '.']);
        return is_glob.then(|| mention(Reference::Glob(path.to_owned()), path_range)).into_iter().collect();
    }
    let mut found = Vec::new();
    // In prose, one slash between two words means "or".
    let is_path = match setting {
        Setting::Prose => {
            path.ends_with('/') || path.matches('/').count() > 1 || path.contains('/') && path.contains('.')
        }
        _ => path.contains(['/', '.']) && !is_call,
    };
    if (is_file || is_path) && path.contains(char::is_alphabetic) {
        let is_link = text[..range.start].ends_with("](");
        found.push(Mention { is_link, ..mention(Reference::Path(path.to_owned()), path_range) });
    }
    if is_file && role::language(path).is_some() {
        let member = rest.trim_start_matches([':', '#']);
        if member.contains(|c: char| c.is_ascii_lowercase()) {
            found.extend(symbols(text, range.end - member.len()..range.end, Setting::Span));
        }
    } else if !is_file && !word.contains('/') {
        found.extend(symbols(text, range, setting));
    } else if !is_file && !word.contains('.') && word.split('/').all(is_compound) {
        let mut start = range.start;
        for part in word.split('/') {
            found.extend(symbols(text, start..start + part.len(), setting));
            start += part.len() + 1;
        }
    }
    found
}

/// The names in a chain such as `net::Client::open` or `client.tasks.list`.
fn symbols(text: &str, range: Range<usize>, setting: Setting) -> Vec<Mention> {
    let (chain, after) = (&text[range.clone()], &text[range.end..]);
    let is_call = after.starts_with('(') && !after.starts_with("(s)");
    if setting != Setting::Span && !is_call && chain.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
        return Vec::new();
    }
    let names: Vec<&str> =
        chain.trim_start_matches('.').split("::").flat_map(|part| part.split(['.', '#'])).collect();
    if !names.iter().all(|name| name.chars().all(is_name_char) && name.starts_with(|c: char| !c.is_numeric()))
    {
        return Vec::new();
    }
    let place = |name: &str| {
        let start = name.as_ptr() as usize - text.as_ptr() as usize;
        start..start + name.len()
    };
    let mut found = Vec::new();
    for (i, &name) in names.iter().enumerate() {
        let is_last = i + 1 == names.len();
        let qualifier =
            names[..i].last().filter(|&&before| !listed("self Self this crate super cls", before));
        let scoped = qualifier.is_some_and(|before| text[place(before).end..].starts_with("::"));
        // One word of a command, such as `pip install`, is no symbol.
        let is_set_apart = is_call
            || names.len() > 1
            || name.starts_with(char::is_uppercase)
            || after.starts_with('`') && !text[..range.start].ends_with(' ');
        let is_code = if is_last {
            setting == Setting::Span && is_set_apart
                || qualifier.is_some_and(|before| scoped || before.starts_with(char::is_uppercase))
                || is_call && setting == Setting::Prose
        } else {
            name.starts_with(char::is_uppercase)
                && (setting == Setting::Span || is_call || chain.contains("::"))
        };
        if name.len() > 2 && (is_code || is_compound(name)) {
            let symbol = Symbol {
                name: name.to_owned(),
                qualifier: qualifier.map(|&before| before.to_owned()),
                scoped,
                quoted: setting == Setting::Span,
                arguments: (is_last && is_call).then(|| arguments(after)),
                places: Vec::new(),
            };
            let qualifier = qualifier.map(|before| place(before));
            found.push(Mention { qualifier, ..mention(Reference::Symbol(symbol), place(name)) });
        }
    }
    found
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn arguments(call: &str) -> String {
    let mut depth = 0;
    let is_inside = |c: &char| {
        depth += i32::from(*c == '(') - i32::from(*c == ')');
        depth > 0 && *c != '`'
    };
    call.chars().take(LONGEST_ARGUMENTS).take_while(is_inside).skip(1).collect()
}

fn follows_others_command(text: &str, at: usize) -> bool {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(LONGEST_ARGUMENTS))..at];
    let command = before.rsplit(['`', '\n', '|', '&', ';']).next().unwrap_or_default();
    let mut words = command.split_whitespace().rev().take_while(|&word| word != "--" && word != "run");
    words.any(|word| listed(OTHERS_COMMANDS, word))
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
