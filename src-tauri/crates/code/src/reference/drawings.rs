//! Folders that are drawn as a tree in a code block.

use rustc_hash::FxHashMap;

use super::layout::{Layout, Setting};

/// A block with fewer folders, and no branches drawn, is something else.
const LEAST_FOLDERS: usize = 3;

/// For where each entry starts, the folders that it is drawn in, such as `src/net/`, or else `./`. The one
/// folder that holds all the others is in none.
pub fn parents(layout: &Layout) -> FxHashMap<usize, String> {
    let mut parents = FxHashMap::default();
    for (block, _) in layout.code.iter().filter(|(_, setting)| *setting == Setting::Block) {
        let block = &layout.text[block.clone()];
        let entries: Vec<(usize, &str)> = block.lines().filter_map(entry).collect();
        if !block.contains(['├', '└'])
            && entries.iter().filter(|(_, name)| name.ends_with('/')).count() < LEAST_FOLDERS
        {
            continue;
        }
        let mut open: Vec<(usize, &str)> = Vec::new();
        let mut outermost = Vec::new();
        for (column, name) in entries {
            while open.pop_if(|(outer, _)| *outer >= column).is_some() {}
            outermost.extend(open.is_empty().then(|| layout.offset(name)));
            let folders = open.iter().map(|(_, folder)| folder.trim_start_matches("./").trim_matches('/'));
            let folders = folders.filter(|folder| !["", "."].contains(folder));
            let parent: String = folders.map(|folder| format!("{folder}/")).collect();
            parents.insert(layout.offset(name), if parent.is_empty() { "./".to_owned() } else { parent });
            open.push((column, name));
        }
        if let [top] = outermost[..] {
            parents.insert(top, String::new());
        }
    }
    parents
}

pub fn names(block: &str) -> impl Iterator<Item = &str> {
    block.lines().filter_map(entry).map(|(_, name)| name)
}

/// A line's first word after the branches, and its column.
fn entry(line: &str) -> Option<(usize, &str)> {
    let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "│├└─|+-".contains(c));
    let name = rest
        .split_whitespace()
        .next()
        .filter(|name| !name.starts_with(['#', '`']) && !name.starts_with("//") && *name != "*/")?;
    Some((line[..line.len() - rest.len()].chars().count(), name))
}
