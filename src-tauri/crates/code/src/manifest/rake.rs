//! The tasks that a Rakefile declares by a literal name.

use std::sync::LazyLock;

use helix_bg_text::lexicon::among;
use regex::Regex;

use super::{Manifest, Task};
use crate::role;

/// Libraries declare these unseen, so one may outlive its declaration.
const FROM_LIBRARIES: &str =
    "test spec build install release clean clobber compile rubocop doc rdoc yard db assets";

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^( *)(namespace|task|multitask|[A-Za-z:]+Task\.new)[ (]+(?:[:"']+([a-z0-9_:\-]*[a-z0-9])|([a-z0-9_]+):)"#)
        .expect("a valid pattern")
});

pub fn reads(path: &str) -> bool {
    role::file_name(path) == "Rakefile" || path.ends_with(".rake")
}

pub fn read(text: &str, manifest: &mut Manifest) {
    manifest.open.push("rake");
    let mut namespaces: Vec<(usize, &str)> = Vec::new();
    for (_, [indent, keyword, name]) in
        text.lines().filter_map(|line| Some(DECLARATION.captures(line)?.extract()))
    {
        namespaces.retain(|(outer, _)| *outer < indent.len());
        let parts: Vec<&str> = namespaces.iter().map(|(_, outer)| *outer).chain([name]).collect();
        if keyword == "namespace" {
            namespaces.push((indent.len(), name));
        } else if !among(FROM_LIBRARIES, parts[0]) {
            manifest.tasks.push(Task { runner: "rake", name: parts.join(":"), command: String::new() });
        }
    }
}
