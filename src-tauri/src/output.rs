//! Printing. Everything that reaches the terminal goes through here, so control characters never do.

use std::fmt::Display;
use std::io::Write;

use serde::Serialize;

/// A result, on standard output. A closed pipe is no error.
pub fn print(text: impl Display) {
    let _ = writeln!(std::io::stdout().lock(), "{}", printable(&text.to_string()));
}

/// A message, on standard error.
pub fn message(text: impl Display) {
    let _ = writeln!(std::io::stderr().lock(), "{}", printable(&text.to_string()));
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    // serde_json escapes only the controls below U+0020. The others can only be inside strings.
    let mut json = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        if is_unsafe(c) { json.push_str(&format!("\\u{:04x}", u32::from(c))) } else { json.push(c) }
    }
    let _ = writeln!(std::io::stdout().lock(), "{json}");
    Ok(())
}

pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").chars().map(|c| if is_unsafe(c) { '\u{fffd}' } else { c }).collect()
}

/// Control characters, and the overrides that reverse the order of what follows.
fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
