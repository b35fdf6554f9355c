//! The names that stand for one thing, and the wordings of a query that they give.

use std::ops::Range;

use helix_bg_core::finding::detail::ChangeKind;
use helix_bg_core::finding::{Finding, Kind, Status};
use helix_bg_text::words;
use serde::Deserialize;

const PREFIX: &str = "glossary:";
/// Each wording costs one run of the embedding model.
const MOST_WORDINGS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub names: Vec<String>,
    /// `None` is everywhere.
    pub project: Option<String>,
    /// The repository changed the first name to the second. Otherwise the user has said that they mean the same.
    pub is_rename: bool,
}

/// From the text of an approved entry whose first line is `glossary: one term = another`.
pub fn entry(text: &str, project: &Option<String>) -> Option<Alias> {
    let line = text.lines().find_map(|line| line.trim_start_matches(['-', ' ']).strip_prefix(PREFIX))?;
    let names = line.split(" = ").map(|term| term.trim().trim_matches(['`', '"', '.']).to_owned());
    Some(Alias { names: names.collect(), project: project.clone(), is_rename: false })
}

/// What the repository has renamed or moved, and the terms that the user has agreed to be one.
pub fn renames(findings: &[Finding]) -> Vec<Alias> {
    let mut aliases = Vec::new();
    for finding in findings.iter().filter(|finding| finding.status != Status::Dismissed) {
        let alias = |names, is_rename| Alias { names, project: finding.project.clone(), is_rename };
        let references = finding.references().into_iter();
        let renamed = references.filter(|it| matches!(it.change, ChangeKind::Renamed | ChangeKind::Moved));
        aliases.extend(renamed.filter_map(|it| Some(alias(vec![it.name, it.now?], true))));
        let is_agreed = (finding.kind, finding.status) == (Kind::Drift, Status::Approved);
        let terms = finding.detail.get("terms").filter(|_| is_agreed);
        aliases.extend(terms.and_then(|terms| Vec::deserialize(terms).ok()).map(|names| alias(names, false)));
    }
    aliases
}

/// The query itself, then the query with a term swapped for each of its other names, then for theirs.
pub fn wordings(query: &str, aliases: &[&Alias]) -> Vec<String> {
    let mut wordings = vec![query.to_owned()];
    let mut next = 0;
    while let Some(wording) = wordings.get(next).filter(|_| wordings.len() < MOST_WORDINGS).cloned() {
        for other in swaps(&wording, aliases) {
            let is_new =
                wordings.iter().all(|known| !stems(known).map(|it| it.1).eq(stems(&other).map(|it| it.1)));
            if wordings.len() < MOST_WORDINGS && is_new {
                wordings.push(other);
            }
        }
        next += 1;
    }
    wordings
}

fn swaps(query: &str, aliases: &[&Alias]) -> Vec<String> {
    let own: Vec<_> = stems(query).collect();
    let place = |term: &String| {
        let term = Some(Vec::from_iter(stems(term))).filter(|term| !term.is_empty())?;
        let run = own.windows(term.len()).find(|run| run.iter().zip(&term).all(|(a, b)| a.1 == b.1))?;
        Some(run[0].0.start..run[run.len() - 1].0.end)
    };
    let mut swaps = Vec::new();
    for Alias { names, .. } in aliases {
        let Some(range) = names.iter().filter_map(place).max_by_key(Range::len) else { continue };
        let others = names.iter().filter(|term| place(term).is_none_or(|own| own != range));
        swaps.extend(others.map(|other| format!("{}{other}{}", &query[..range.start], &query[range.end..])));
    }
    swaps
}

fn stems(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    words::words(text).map(|(at, word)| (at..at + word.len(), words::stem(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_follows_one_name_to_the_next() {
        let aliases = ["glossary: backlog = job queue", "glossary: job queue = JobQueue", "glossary: a = b"];
        let aliases = aliases.map(|text| entry(text, &None).unwrap());
        let expected = ["drain the backlogs", "drain the job queue", "drain the JobQueue"];
        assert_eq!(wordings(expected[0], &aliases.each_ref()), expected);
    }
}
