//! pip's files of requirements, and a requirement as PEP 508 spells it.

use super::Manifest;
use super::PinKind::Dependency;
use crate::role;

pub fn reads(path: &str) -> bool {
    let last_two = || path.rsplit('/').take(2);
    path.ends_with(".txt")
        && role::stem(path).split(['-', '_']).chain(last_two()).any(|word| word == "requirements")
}

pub fn read(text: &str, manifest: &mut Manifest) -> Result<(), String> {
    let mut whole = String::new();
    for (line, number) in text.lines().zip(1..) {
        whole.push_str(line.strip_suffix('\\').unwrap_or(line));
        if line.ends_with('\\') {
            continue;
        }
        let words = whole.split_whitespace().take_while(|word| !word.starts_with(['#', '-']));
        let entry = words.collect::<Vec<_>>().join(" ");
        match requirement(&entry) {
            Some((name, versions)) => manifest.pin(name, versions, Dependency),
            // An option, or a package that is given only by its place.
            None if entry.is_empty() || entry.contains(['/', '$', '\\']) || entry.starts_with('.') => {}
            None => return Err(format!("line {number} is no requirement")),
        }
        whole.clear();
    }
    Ok(())
}

/// The name and the versions of `httpx[h2] >=0.27, <1; os_name == "nt"`. One with an address has no versions.
pub fn requirement(text: &str) -> Option<(&str, &str)> {
    let text = text.split(';').next()?.trim();
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let (name, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
    let rest = match rest.trim_start().strip_prefix('[') {
        Some(extras) => extras.split_once(']')?.1.trim_start(),
        None => rest.trim_start(),
    };
    let versions = match rest.chars().next() {
        None | Some('@') => "",
        Some('(' | '<' | '>' | '=' | '!' | '~') => rest,
        Some(_) => return None,
    };
    name.starts_with(|c: char| c.is_ascii_alphanumeric()).then_some((name, versions))
}
