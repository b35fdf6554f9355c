//! Flags, environment variables and offered names, which no grammar has a node for.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Definition, Kind, Outline, line_around, word_hash};

/// A longer string is help text or a script, which names flags without defining them.
const LONGEST_DECLARATION: usize = 60;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static FLAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"--[a-z][0-9A-Za-z_]*(?:-[0-9A-Za-z]+)*"));
static CAPITALS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"));
/// What stands just before a `"--flag"` that is parsed, as opposed to passed to another program.
static PARSES_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    let declares = r"(?:add_argument|addoption|add_option|[oO]ption|[fF]lag|Parameter|contains|includes|has|equals|strcmp|indexOf)";
    pattern(&format!(r#"(?:{declares}\([^()]*|(?:case|==|===|of:)\s*(?:["']-[^"']*["'][, |]*)*)$"#))
});
/// What stands just before a flag that is declared without its dashes.
static NAMES_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:[fF]lags?(?:\(\))?\.[A-Z][A-Za-z0-9]*\((?:&[A-Za-z0-9_.]+, *)?|\.long\(|long *= *|[lL]ong(?:Opt)?\(|\.option\()$",
    )
});
/// What stands just before the name of a tool, a command or a key of the settings.
static NAMES_OFFER: LazyLock<Regex> = LazyLock::new(|| {
    let declared = r#"(?i:name|key|tool|command)["']?(?:: ?&?(?:'static )?[sS]tr(?:ing)?)? ?[:=]"#;
    let registered = r"(?:[tT]ool|[cC]ommand|add_parser|[pP]rompt|[rR]esource)\(";
    let setting = r"(?i:config|settings|viper|prefs)\.[gG]et[A-Za-z_]*\(";
    pattern(&format!("(?:{declared}|{registered}|{setting}|case|==)$"))
});
static NAMES_ROUTE: LazyLock<Regex> = LazyLock::new(|| {
    let verb = "(?i:get|post|put|patch|delete|route|handle|handlefunc)";
    pattern(&format!(
        r"(?:(?i:app|router|routes|mux|server|bp|(?-u:\b)r)\.{verb}\(|\.route\(|Mapping\(|Route\(|path:|case|==)$"
    ))
});
static DERIVES_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"#\[(?:arg|clap|structopt)\((?:[^\]]*[ ,\n])?long\s*[,)]|@(?:Flag|Option)[( \n]")
});

/// Notes what the string at `bytes` holds, quotes included.
pub fn read_string(text: &str, bytes: Range<usize>, outline: &mut Outline) {
    let content = text[bytes.clone()].trim_matches(['"', '\'', '`']);
    outline.literals.push(word_hash(content));
    let inside = FLAG.find_iter(content).chain(CAPITALS.find_iter(content));
    outline.literals.extend(inside.map(|found| word_hash(found.as_str())));
    if content.len() > LONGEST_DECLARATION {
        return;
    }
    let line = line_around(text, bytes.start);
    // A call that is spread over lines has its name on an earlier one.
    let before = text[text.ceil_char_boundary(bytes.start.saturating_sub(80))..bytes.start].trim_end();
    let after = text[bytes.end..].trim_start();
    if is_variable(content) {
        outline.definitions.push(Definition::plain(content, Kind::Variable, line));
    } else if content.starts_with('-') {
        if PARSES_FLAG.is_match(before) || ["=>", "| ", "in "].iter().any(|next| after.starts_with(next)) {
            let flags = FLAG.find_iter(content);
            outline
                .definitions
                .extend(flags.map(|flag| Definition::plain(flag.as_str(), Kind::Flag, line.clone())));
        }
    } else if !content.contains(' ') && (NAMES_FLAG.is_match(before) || is_getopt_entry(after)) {
        outline.definitions.push(Definition::plain(&format!("--{content}"), Kind::Flag, line));
    } else if let Some(name) = offered(content, before, after) {
        outline.definitions.push(Definition::plain(name, Kind::Offered, line));
    }
}

/// The name in a string that is matched, registered or declared as a name, as opposed to passed on.
fn offered<'a>(content: &'a str, before: &str, after: &str) -> Option<&'a str> {
    // A usage line starts with the name of its command.
    let is_usage = before.ends_with("Use:") || before.ends_with("command(");
    let name = if is_usage { content.split(' ').next()? } else { content };
    // A route may have parameters.
    let signs: &[u8] = if name.starts_with('/') { b"_-./:{}<>" } else { b"_-./" };
    let is_name = name.len() > 2
        && name.starts_with(|c: char| c.is_ascii_lowercase() || c == '/')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || signs.contains(&byte));
    let is_offered = || match name.starts_with('/') {
        true => NAMES_ROUTE.is_match(before),
        false => {
            is_usage || after.starts_with("=>") || after.starts_with("| ") || NAMES_OFFER.is_match(before)
        }
    };
    (is_name && is_offered()).then_some(name)
}

fn is_getopt_entry(after: &str) -> bool {
    let next = after.strip_prefix(',').unwrap_or_default().trim_start();
    ["no_argument", "required_argument", "optional_argument"].iter().any(|kind| next.starts_with(kind))
}

/// The flag that an argument parser derives from a field with these attributes.
pub fn derived_flag(field: &str, attributes: &str, bytes: Range<usize>) -> Option<Definition> {
    DERIVES_FLAG.is_match(attributes).then(|| {
        let mut flag = "--".to_owned();
        for c in field.chars() {
            if c.is_uppercase() {
                flag.push('-');
            }
            flag.push(if c == '_' { '-' } else { c.to_ascii_lowercase() });
        }
        Definition::plain(&flag, Kind::Flag, bytes)
    })
}

/// Rules out, without parsing, a text that neither declares nor passes the flag.
pub fn may_hold_flag(text: &str, flag: &str) -> bool {
    let bare = format!("\"{}\"", flag.trim_start_matches('-'));
    let is_named = |(at, _): (usize, &str)| {
        NAMES_FLAG.is_match(&text[line_around(text, at).start..at])
            || is_getopt_entry(&text[at + bare.len()..])
    };
    text.contains(flag) || text.match_indices(&bare).any(is_named) || DERIVES_FLAG.is_match(text)
}

pub fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && CAPITALS.find(name).is_some_and(|found| found.len() == name.len())
}

/// The flags anywhere in a line.
pub fn flags(line: &str) -> impl Iterator<Item = regex::Match<'_>> {
    FLAG.find_iter(line)
}
