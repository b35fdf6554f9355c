//! The notes about a file.

use std::cmp::Reverse;
use std::path::Path;

use super::{FILE_NAME, Prepared, Scope, card};
use crate::recall::card::Card;
use crate::recall::quote::Served;
use crate::recall::table::Key;

/// Bounds the hook's time when hundreds of notes name one file. The newest are the ones looked at.
const MOST_LOOKED_AT: usize = 48;
/// Names that languages and tools give to a file in every folder.
const COMMON_STEMS: [&str; 8] = ["mod", "lib", "main", "index", "__init__", "readme", "skill", "page"];

impl Prepared {
    /// The notes that name `file` or whose warnings bear on it, best first, among those that are `wanted`.
    pub fn about_file(&self, file: &Path, scope: &Scope, wanted: impl Fn(&Served) -> bool) -> Vec<Served> {
        let Some(key) = file.to_str().map(key) else { return Vec::new() };
        let mut found: Vec<(usize, Served)> = Vec::new();
        for doubted in self.doubts.rows(key).take(MOST_LOOKED_AT) {
            let Some(card) = card(&self.notes, &doubted.note) else { continue };
            let is_it =
                |path: &Path| path == file || (scope.owns(&card.project) && scope.top.join(path) == file);
            if doubted.files.iter().any(|path| is_it(path)) {
                found.extend(self.serve(card).map(|note| (0, note)));
            }
        }
        for card in self.notes.rows(key).take(MOST_LOOKED_AT) {
            let best = named_in(&card).filter_map(|path| fit(path, file, &card, scope)).max();
            if let Some(fit) = best.filter(|_| found.iter().all(|(_, note)| note.card.id != card.id)) {
                found.extend(self.serve(card).map(|note| (fit, note)));
            }
        }
        found.retain(|(_, note)| wanted(note));
        found.sort_by_key(|(fit, note)| (note.warnings.is_empty(), Reverse(*fit)));
        found.into_iter().map(|(_, note)| note).collect()
    }
}

/// What looks like the path of a file, in a note's text or its `[source:]` lines.
pub fn named_in(card: &Card) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| !c.is_alphanumeric() && !"_./-+@~".contains(c);
    let cited = card.cites.iter().filter_map(|cite| cite.split([':', '#']).next());
    let texts = card.heading.iter().chain([&card.text]);
    let words = texts.flat_map(move |text| text.split(is_separator)).map(|word| word.trim_end_matches('.'));
    cited.chain(words.filter(|word| looks_like_file(word))).map(|path| path.trim_start_matches("./"))
}

pub fn key(path: &str) -> Key {
    Key::new(FILE_NAME, path.rsplit('/').next().unwrap_or(path))
}

fn looks_like_file(word: &str) -> bool {
    let is_address = word.starts_with("//");
    !is_address && (word.contains(['.', '/']) || (word.len() > 4 && word.ends_with("file")))
}

/// How surely `path` means `file`: higher for a longer path, and for a `[source:]` line.
fn fit(path: &str, file: &Path, card: &Card, scope: &Scope) -> Option<usize> {
    let is_cited = card.cites.iter().any(|cite| cite.contains(path));
    let path = Path::new(path.strip_prefix("~/").unwrap_or(path));
    let inside = file.strip_prefix(&scope.top).unwrap_or(file);
    let is_own = scope.owns(&card.project);
    let parts = path.iter().count();
    let is_common =
        path.file_stem().is_some_and(|stem| COMMON_STEMS.iter().any(|s| stem.eq_ignore_ascii_case(s)));
    let fits = if path.is_absolute() {
        path == file || (is_own && path.ends_with(inside))
    } else if is_own {
        file.ends_with(path) && (parts > 1 || !is_common || inside.iter().count() <= 2)
    } else {
        // A note of no project that says `Makefile` or `src/main.rs` could mean any repository's.
        scope.includes(&card.project) && file.ends_with(path) && (is_cited || parts > 1) && !is_common
    };
    fits.then_some(parts.min(2) + 2 * usize::from(is_cited))
}

#[cfg(test)]
mod tests {
    use super::super::sample;

    fn about(world: &str, file: &str) -> String {
        let (prepared, file) = (sample(world, &[]), std::path::Path::new(file));
        let notes = prepared.about_file(file, &prepared.scope(file.parent().unwrap()), |_| true);
        notes.into_iter().map(|note| note.card.id).collect()
    }

    #[test]
    fn a_file_is_named_by_the_end_of_its_path() {
        let world = "kiln/net  2026-03-03  Keep `pool.rs` free of logging.
                     kiln/net  2026-03-02  See ./src/net/pool.rs:88.
                     kiln/db   2026-03-01  src/db/pool.rs and spool.rs are other files.
                     loom/net  2026-03-01  Another project has a src/net/pool.rs too.
                     rust      2026-03-01  A file like pool.rs is a module.";
        assert_eq!(about(world, "/code/kiln/src/net/pool.rs"), "10");
        assert_eq!(about(world, "/elsewhere/pool.rs"), "");
    }

    #[test]
    fn a_name_that_every_folder_has_means_only_the_top_one() {
        let world = "kiln/app  2026-03-01  main.rs only parses flags, and the Makefile calls it.";
        assert_eq!(about(world, "/code/kiln/src/main.rs"), "0");
        assert_eq!(about(world, "/code/kiln/Makefile"), "0");
        assert_eq!(about(world, "/code/kiln/tools/gen/src/main.rs"), "");
    }
}
