//! Widens a query with the other names that the user has approved for its terms.

use std::ops::Range;

use helix_bg_core::finding::detail::ChangeKind;
use helix_bg_core::finding::{Finding, Status};
use helix_bg_core::note::Note;
use helix_bg_text::words;

const PREFIX: &str = "glossary:";
/// Each wording costs one run of the embedding model.
const MOST_WORDINGS: usize = 4;

/// Names that mean the same.
pub type Synonyms = Vec<String>;

/// From an approved entry whose first line is `glossary: one term = another`.
pub fn entry(insight: &Note) -> Option<Synonyms> {
    let line =
        insight.text.lines().find_map(|line| line.trim_start_matches(['-', ' ']).strip_prefix(PREFIX))?;
    Some(line.split(" = ").map(|term| term.trim().trim_matches(['`', '"', '.']).to_owned()).collect())
}

/// The old and the new name of what was renamed, so that a search for either finds the notes.
pub fn renames(findings: &[Finding]) -> impl Iterator<Item = Synonyms> {
    let standing = findings.iter().filter(|finding| finding.status != Status::Dismissed);
    let references = standing.flat_map(Finding::references);
    references
        .filter(|reference| reference.change == ChangeKind::Renamed)
        .filter_map(|reference| Some(vec![reference.name, reference.now?]))
}

/// The query itself, then the query with a term swapped for each of its synonyms.
pub fn wordings(query: &str, glossary: impl Iterator<Item = Synonyms>) -> Vec<String> {
    let stems = |text: &str| -> Vec<(Range<usize>, String)> {
        words::words(text).map(|(at, word)| (at..at + word.len(), words::stem(word))).collect()
    };
    let own = stems(query);
    let place = |term: &String| {
        let term = Some(stems(term)).filter(|term| !term.is_empty())?;
        let run = own.windows(term.len()).find(|run| run.iter().zip(&term).all(|(a, b)| a.1 == b.1))?;
        Some(run[0].0.start..run[run.len() - 1].0.end)
    };
    let mut wordings = vec![query.to_owned()];
    for synonyms in glossary {
        let Some(range) = synonyms.iter().filter_map(place).max_by_key(Range::len) else { continue };
        for other in synonyms.iter().filter(|term| place(term).is_none_or(|own| own != range)) {
            let wording = format!("{}{other}{}", &query[..range.start], &query[range.end..]);
            if wordings.len() < MOST_WORDINGS && !wordings.contains(&wording) {
                wordings.push(wording);
            }
        }
    }
    wordings
}
