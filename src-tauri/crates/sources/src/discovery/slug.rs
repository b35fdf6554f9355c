//! Claude Code's name for a project's folder. It cannot be decoded, so folders are encoded and compared.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use helix_bg_core::phrase;

/// A longer slug is cut here, and given a hash.
pub const LONGEST: usize = 200;

/// Claude Code replaces UTF-16 units, so an emoji leaves two hyphens.
pub fn of(path: &Path) -> String {
    let kept = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.to_string_lossy().encode_utf16().map(kept).collect()
}

/// What a slug has in common with the one that Claude Code writes for it.
pub fn key(slug: &str) -> &str {
    &slug[..slug.floor_char_boundary(LONGEST)]
}

pub struct Fit {
    pub folders: Vec<PathBuf>,
    /// The deepest folder on the way that is there, and that all of `folders` are in.
    pub within: PathBuf,
    /// What to call the project when no folder fits, or several do.
    pub name: String,
}

/// What the folders that were listed hold, by the slug of each name.
#[derive(Default)]
pub struct Listings(HashMap<PathBuf, HashMap<String, Vec<PathBuf>>>);

impl Listings {
    /// The folders whose path encodes to `slug`. Only those along the way are listed, and only if `may_list`.
    pub fn fit(&mut self, slug: &str, home: &Path, may_list: impl Fn(&Path) -> bool) -> Fit {
        let after = |folder: &Path| {
            let rest = if folder.parent().is_none() { slug } else { slug.strip_prefix(&of(folder))? };
            (rest.is_empty() || rest.starts_with('-')).then_some(rest)
        };
        // The home folder is a second start, as the one above it often cannot be listed.
        let mut pending = vec![PathBuf::from("/"), home.to_owned()];
        let (mut folders, mut visited) = (Vec::new(), Vec::new());
        while let Some(folder) = pending.pop() {
            let Some(rest) = after(&folder).filter(|_| folder.is_dir() && !visited.contains(&folder)) else {
                continue;
            };
            if rest.is_empty() {
                folders.push(folder);
                continue;
            } else if may_list(&folder) {
                let names = self.0.entry(folder.clone()).or_insert_with(|| listing(&folder));
                let ends = rest.match_indices('-').map(|(at, _)| at).skip(1).chain([rest.len()]);
                pending.extend(ends.filter_map(|end| names.get(&rest[1..end])).flatten().cloned());
            }
            visited.push(folder);
        }
        visited.retain(|above| folders.iter().all(|folder| folder.starts_with(above)));
        let within = visited.into_iter().max_by_key(|it| it.as_os_str().len()).unwrap_or_default();
        let mut folders: Vec<PathBuf> = folders.iter().filter_map(|it| it.canonicalize().ok()).collect();
        folders.sort();
        folders.dedup();
        let name = after(&within).map(phrase::slug).filter(|name| !name.is_empty());
        Fit { folders, within, name: name.unwrap_or_else(|| phrase::slug(slug)) }
    }
}

fn listing(folder: &Path) -> HashMap<String, Vec<PathBuf>> {
    let mut names: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        names.entry(of(entry.file_name().as_ref())).or_default().push(entry.path());
    }
    names
}
