//! The targets of a Makefile, and the recipes of a justfile.

use helix_bg_text::lexicon::among;

use super::{Manifest, Task};
use crate::role;

pub fn runner(path: &str) -> Option<&'static str> {
    match role::file_name(path).rsplit('.').next()? {
        "Makefile" | "makefile" | "GNUmakefile" | "mk" => Some("make"),
        "justfile" | "Justfile" | "just" => Some("just"),
        _ => None,
    }
}

pub fn read(path: &str, text: &str, manifest: &mut Manifest) {
    let Some(runner) = runner(path) else { return };
    // The tasks that the indented lines belong to.
    let mut current = manifest.tasks.len();
    for line in text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty()) {
        if line.starts_with('\t') || runner == "just" && line.starts_with(' ') {
            manifest.tasks[current..].iter_mut().take(1).for_each(|task| task.command.push_str(line));
            continue;
        }
        current = manifest.tasks.len();
        let words: Vec<&str> = line.split_whitespace().collect();
        let names = match line.split_once(':') {
            _ if among("include -include sinclude import import? mod mod?", words[0]) => {
                manifest.open.extend((!line.contains(".env")).then_some(runner));
                continue;
            }
            _ if words[0] == "alias" => words.get(1).copied().into_iter().collect(),
            Some((_, rest)) if rest.trim_start_matches(':').starts_with('=') => continue,
            Some((head, _)) if runner == "just" => head.split_whitespace().take(1).collect(),
            Some((head, _)) if !head.contains('=') => head.split_whitespace().collect(),
            _ => Vec::new(),
        };
        for name in names {
            if name.contains(['%', '$']) && !name.contains(['.', '/']) {
                manifest.open.push(runner);
            }
            let name = name.trim_start_matches('@').to_owned();
            manifest.tasks.push(Task { runner, name, command: String::new() });
        }
    }
}
