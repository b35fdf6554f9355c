//! Instruction files that give different versions of one thing.

use std::collections::BTreeMap;
use std::path::Path;

use helix_bg_core::note::Note;
use helix_bg_text::lexicon::among;

use super::change::{self, Change, ChangeKind, Stale};
use super::outline::line_around;
use super::reference::{Mention, Reference, Version};

/// What instruction files can disagree about although the repository pins no version of it.
const TOOLS: &str = "node python java go rust ruby php swift xcode kotlin gradle maven deno bun pnpm yarn npm \
    postgres mysql redis";

/// A version that an instruction file gives, and that no manifest shows to be wrong.
pub struct Given<'a> {
    file: &'a Path,
    note: usize,
    mention: Mention,
    version: Version,
    is_confirmed: bool,
}

impl<'a> Given<'a> {
    pub fn of(file: Option<&'a Path>, note: usize, mention: Mention, is_confirmed: bool) -> Option<Self> {
        let Reference::Version(version) = mention.reference.clone() else { return None };
        mention.claim.as_ref().filter(|claim| claim.is_plain && !claim.is_portable)?;
        Some(Self { file: file?, note, mention, version, is_confirmed })
    }
}

/// Where two files for the same folder differ, the one that a manifest bears out is right, or else the newer version.
pub fn disagreements(given: &[Given], notes: &[Note]) -> Vec<Stale> {
    let mut groups: BTreeMap<_, Vec<&Given>> = BTreeMap::new();
    for one in given {
        let scope = &notes[one.note].scope;
        let key = (one.version.subjects.last(), one.version.is_least, &scope.folder, &scope.globs);
        groups.entry(key).or_default().push(one);
    }
    let mut found = Vec::new();
    for ((subject, ..), group) in groups {
        let subject = subject.map_or("", String::as_str);
        let Some(right) = group.iter().max_by_key(|one| (one.is_confirmed, one.version.number.parts()))
        else {
            continue;
        };
        let says = |file: &Path, version: &Version| {
            group.iter().any(|one| one.file == file && one.version.number.agrees(&version.number))
        };
        let is_known = right.is_confirmed || among(TOOLS, subject);
        for wrong in group.iter().filter(|one| is_known && !one.is_confirmed) {
            if says(right.file, &wrong.version) || says(wrong.file, &right.version) {
                continue;
            }
            let note = &notes[right.note];
            let line = &note.text[line_around(&note.text, right.mention.range.start)];
            let hunk = change::unblamed(
                &right.file.to_string_lossy(),
                line,
                note.last_written().unwrap_or_default(),
            );
            let change = Change::new(&wrong.version.spelled(subject), ChangeKind::Version, hunk);
            let change = Change { now: Some(right.version.number.to_string()), ..change };
            found.push(Stale { note: wrong.note, mention: wrong.mention.clone(), change });
        }
    }
    found
}
