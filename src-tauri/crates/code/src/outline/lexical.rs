//! Outlines a file that has no grammar here, by its whole words.
//!
//! Every word outside a comment keeps a name alive. Only one on a line that looks like a declaration
//! defines it, so that a library which the project stops calling is not taken for its own code.

use std::sync::LazyLock;

use helix_bg_text::lexicon::among;
use regex::Regex;

use super::{Definition, Kind, Outline, is_comment, names, settings, word_hash};
use crate::role::Language;

const NAME: &str = "([A-Za-z_][A-Za-z0-9_]*)";
/// Words that stand before a use, where a type would stand before a declaration.
const NOT_TYPES: &str = "return new await yield throw raise else if unless while not and or in do then puts print echo \
    import use using require include open from case when assert call local";

type Rules = Vec<(Regex, Kind)>;

fn rules(sources: &[(&str, Kind)]) -> Rules {
    let rule = |source: &str| Regex::new(&source.replace("NAME", NAME)).expect("a valid pattern");
    sources.iter().map(|&(source, kind)| (rule(source), kind)).collect()
}

static GENERAL: LazyLock<Rules> = LazyLock::new(|| {
    rules(&[
        (
            r"(?:^|\s)(?i:def|defp|defn|defun|defmacro|fun|func|function|fn|sub|proc|procedure|rpc)\s+(?:[A-Za-z0-9_]+[.:])*NAME",
            Kind::Function,
        ),
        (
            r"(?:^|\s)(?:class|struct|enum|interface|trait|object|module|defmodule|protocol|record|type|data|message|service|TABLE)\s+(?:[A-Za-z0-9_]+(?:\.|::))*NAME",
            Kind::Type,
        ),
        (r"(?:^|\s)(?:val|var|let|const|local|#define)\s+(?:val\s+)?NAME", Kind::Value),
        (
            r"^\s*(?:[A-Za-z_][A-Za-z0-9_<>\[\],.:?]*[*&]*\s+[*&]*)+(?:[A-Za-z0-9_]+::)*NAME\s*\(",
            Kind::Function,
        ),
        (r"^\s*(?:[A-Za-z_][A-Za-z0-9_<>\[\],.:?]*[*&]*\s+[*&]*)+NAME\s*(?:=[^=]|;|\{ get)", Kind::Value),
        (r"^NAME\s*(?::: |<- |=[^=]|\(.*\) *->)", Kind::Value),
        (r"^\s*([A-Z][A-Z0-9_]+)\s*=[^=]", Kind::Value),
    ])
});
static SHELL: LazyLock<Rules> = LazyLock::new(|| {
    rules(&[
        (r"^\s*function\s+NAME", Kind::Function),
        (r"^\s*NAME\s*\(\)", Kind::Function),
        (r"^(?:readonly\s+)?NAME=(?:\S*|\x22[^\x22]*\x22)\s*$", Kind::Value),
        (r"\$\{NAME:[-=]", Kind::Variable),
        (r"^\s*(?:-[A-Za-z]\s*\|\s*)?(--[a-z][a-z0-9\-]*)(?:=\*)?(?:\s*\|\s*-[A-Za-z\-]+)*\)", Kind::Flag),
    ])
});
static MANIFEST: LazyLock<Rules> = LazyLock::new(|| {
    rules(&[
        (r"^([a-z][A-Za-z0-9_\-]*)(?: [a-z_ ]+)?:(?:[^=]|$)", Kind::Script),
        (r"\$\{?([A-Z][A-Z0-9]*_[A-Z0-9_]+)", Kind::Variable),
    ])
});
static TASK_TABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(?:"(?:scripts|bin)"\s*:\s*\{|\[[a-z.\-]*(?:scripts|tasks|features)\])"#)
        .expect("a valid pattern")
});
static STRING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'"#).expect("a valid pattern"));

pub fn outline(text: &str, language: Language) -> Outline {
    let rules: &Rules = match language {
        Language::Shell => &SHELL,
        Language::Manifest => &MANIFEST,
        _ => &GENERAL,
    };
    let mut outline = Outline { uncertain: true, ..Outline::default() };
    let (mut comment_end, mut in_tasks) = (None, false);
    for line in text.lines() {
        let start = line.as_ptr() as usize - text.as_ptr() as usize;
        if language == Language::Words {
            let opened = [("/*", "*/"), ("=begin", "=end"), ("<#", "#>"), ("{-", "-}"), ("--[[", "]]")];
            let opened = opened.iter().find(|(open, _)| line.trim_start().starts_with(open));
            if let Some(end) = comment_end.or(opened.map(|(_, end)| *end)) {
                comment_end = Some(end).filter(|end| !line.contains(end));
                continue;
            }
        }
        if is_comment(line) {
            continue;
        }
        let code = without_remark(line);
        outline.identifiers.extend(names(code).map(word_hash));
        outline.literals.extend(settings::flags(code).map(|flag| word_hash(flag.as_str())));
        let is_statement =
            names(code).next().is_some_and(|first| first != "local" && among(NOT_TYPES, first));
        let declared = rules.iter().find_map(|(rule, kind)| Some((rule.captures(code)?.get(1)?, *kind)));
        if let Some((name, kind)) = declared.filter(|(_, kind)| !is_statement || *kind == Kind::Variable) {
            let end = if matches!(kind, Kind::Function | Kind::Type | Kind::Script) {
                block_end(text, start)
            } else {
                start + code.len()
            };
            let definition = Definition::plain(name.as_str(), kind, start..end);
            outline.definitions.push(Definition { header_end: start + code.len(), ..definition });
        }
        match language {
            Language::Manifest => in_tasks = read_task(code, start, in_tasks, &mut outline),
            Language::Shell => {}
            _ => STRING.find_iter(code).for_each(|found| {
                settings::read_string(text, start + found.start()..start + found.end(), &mut outline);
            }),
        }
    }
    outline
}

/// The functions and types on lines that start with the keyword for one.
pub fn by_keyword(text: &str) -> impl Iterator<Item = Definition> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        let modifiers = "(?:(?:pub|public|private|internal|export|static|final|async|abstract) )*";
        let keyword = "(?:(fn|func|def|function|macro)|class|struct|enum|interface|protocol|trait)";
        Regex::new(&format!(r"(?m)^[ \t]*{modifiers}{keyword} {NAME} ?[(<:{{]")).expect("a valid pattern")
    });
    DECLARATION.captures_iter(text).filter_map(|found| {
        let (start, kind) = (found.get(0)?.start(), found.get(1).map_or(Kind::Type, |_| Kind::Function));
        Some(Definition::plain(found.get(2)?.as_str(), kind, start..block_end(text, start)))
    })
}

/// Notes the key on a line of a table of tasks, and says whether the next line is in such a table.
fn read_task(line: &str, start: usize, in_tasks: bool, outline: &mut Outline) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    outline.literals.extend(words.filter(|word| word.contains('-')).map(word_hash));
    let entry = line.trim_start();
    if TASK_TABLE.is_match(line) || entry.starts_with(['[', '}']) {
        return TASK_TABLE.is_match(line) && !line.contains('}');
    }
    let key = match entry.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').filter(|(_, rest)| rest.trim_start().starts_with([':', '='])),
        None => entry.split_once('='),
    };
    if let Some((key, _)) = key.filter(|_| in_tasks) {
        outline.definitions.push(Definition::plain(key.trim(), Kind::Script, start..start + line.len()));
    }
    in_tasks
}

fn without_remark(line: &str) -> &str {
    let marks = [" // ", " # ", " /* "].into_iter().filter_map(|mark| line.find(mark));
    &line[..marks.filter(|&at| line[..at].matches('"').count().is_multiple_of(2)).min().unwrap_or(line.len())]
}

/// The end of the lines that are indented below the one at `start`.
fn block_end(text: &str, start: usize) -> usize {
    /// Enough to recognise a body under another name.
    const MOST_LINES: usize = 60;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text[start..].split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let is_inside = |line: &&str| indent(line) > indent(first) || ["", "{"].contains(&line.trim());
    start + first.len() + lines.take(MOST_LINES).take_while(is_inside).map(str::len).sum::<usize>()
}
