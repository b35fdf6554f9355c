//! `go.mod`: directives of one line, or a verb with a block of them.

use super::Manifest;
use super::PinKind::{Dependency, Exact, Least};

pub fn reads(path: &str) -> bool {
    crate::role::file_name(path) == "go.mod"
}

pub fn read(text: &str, manifest: &mut Manifest) -> Result<(), String> {
    let mut block: Option<(&str, usize)> = None;
    for (line, number) in text.lines().zip(1..) {
        let (code, remark) = line.split_once("//").unwrap_or((line, ""));
        let code = code.trim();
        match (block, code.strip_suffix('(')) {
            (None, Some(verb)) => block = Some((verb.trim(), number)),
            (Some(_), _) if code == ")" => block = None,
            _ => {
                let words = code.split_whitespace().map(|word| word.trim_matches(['"', '`']));
                let verb = block.map(|(verb, _)| verb).filter(|_| !code.is_empty());
                match verb.into_iter().chain(words).collect::<Vec<_>>()[..] {
                    ["go", version] => manifest.pin("go", version, Least),
                    ["toolchain", name] => manifest.pin("go", name.trim_start_matches("go"), Exact),
                    // Another module needs it, and not the project.
                    ["require", _, _] if remark.trim_start().starts_with("indirect") => {}
                    ["require", module, version] => manifest.pin(module, version, Dependency),
                    ["replace", module, .., "=>", _, version] => manifest.pin(module, version, Exact),
                    ["require", "()"] => {}
                    [verb @ ("go" | "toolchain" | "require"), ..] => {
                        return Err(format!("`{verb}` has the wrong number of words at line {number}"));
                    }
                    _ => {}
                }
            }
        }
    }
    block.map_or(Ok(()), |(_, number)| Err(format!("the block at line {number} is not closed")))
}
