//! Reads each run of name characters in a text as the path, flag or symbol that it may be.

use std::ops::Range;
use std::sync::LazyLock;

use helix_bg_text::lexicon::among;
use helix_bg_text::words::{is_compound, offset};
use regex::Regex;

use super::layout::{Layout, Setting};
use super::{CURSOR_LINK, Mention, Reference, Symbol, commands};
use crate::role;

/// The longest path that common systems allow. A longer run of characters is data.
const LONGEST_TOKEN: usize = 1024;
const LONGEST_ARGUMENTS: usize = 200;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let list = r"\{[0-9A-Za-z_./*\-]*(?:, ?[0-9A-Za-z_./*\-]*)+\}";
    Regex::new(&format!(r"(?:[0-9A-Za-z_À-ž./:*~$@#+\-]|{list})+")).expect("a valid pattern")
});

pub fn mentions(layout: &Layout) -> Vec<Mention> {
    let text = layout.text;
    let mut found = Vec::new();
    for token in TOKEN.find_iter(text).filter(|token| token.len() <= LONGEST_TOKEN) {
        let setting = layout.setting(token.start());
        let range = trimmed(text, token.range(), setting);
        let word = &text[range.clone()];
        if word.contains("://") || word.starts_with('~') {
            continue;
        }
        match word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?))) {
            Some((before, (items, after))) => {
                for item in items.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                    let spelled = format!("{before}{item}{after}");
                    let at = offset(text, item);
                    let whole = classify(&spelled, 0..spelled.len(), setting).into_iter();
                    found.extend(
                        whole.filter_map(|m| in_list(m, &spelled, before.len(), at..at + item.len())),
                    );
                }
            }
            None => found.extend(classify(text, range, setting)),
        }
    }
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
    let word = word.strip_prefix(CURSOR_LINK).unwrap_or(word).trim_start_matches(['@', '$', '#', ':']);
    let start = offset(text, word);
    start..start + word.len()
}

/// Moves a mention in one expansion of a brace list to the item that it came from.
fn in_list(mention: Mention, spelled: &str, at: usize, item: Range<usize>) -> Option<Mention> {
    let before = spelled.get(mention.range.start..at)?.to_owned();
    let after = spelled.get(at + item.len()..mention.range.end)?.to_owned();
    Some(Mention { range: item, around: (before, after), qualifier: None, ..mention })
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
        let flag = is_kebab(name).then(|| commands::flag(text, &range, setting)).flatten();
        return flag.map(|flag| Mention::new(flag, range)).into_iter().collect();
    }
    if word.contains('-') && is_kebab(word) {
        let script = Mention::new(Reference::Script(word.to_owned()), range);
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
        return is_glob
            .then(|| Mention::new(Reference::Glob(path.to_owned()), path_range))
            .into_iter()
            .collect();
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
        found.push(Mention { is_link, ..Mention::new(Reference::Path(path.to_owned()), path_range) });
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
        let start = offset(text, name);
        start..start + name.len()
    };
    let mut found = Vec::new();
    for (i, &name) in names.iter().enumerate() {
        let is_last = i + 1 == names.len();
        let qualifier = names[..i].last().filter(|&&before| !among("self Self this crate super cls", before));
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
            found.push(Mention { qualifier, ..Mention::new(Reference::Symbol(symbol), place(name)) });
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
