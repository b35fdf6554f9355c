//! The title and summary of a decay finding, and the words that it would record.

use helix_bg_code::{Change, ChangeKind, role};
use helix_bg_core::note::{Note, Place};
use helix_bg_core::phrase::{count, shorten};
use jiff::tz::TimeZone;

use super::actions::Outcome;
use super::{Changed, Cited};
use crate::mend;

/// How many changes, or places, one sentence lists.
const MOST_LISTED: usize = 3;
/// A title has room for a path of this many bytes.
const LONGEST_PATH: usize = 40;

pub fn title(cited: &[Cited], changes: &[Changed]) -> String {
    let (Changed { change: first, notes }, name) = (&changes[0], short_path(&changes[0].change.name));
    let Cited { note, stale, .. } = &cited[0];
    let own = stale.iter().find(|stale| stale.change == **first).unwrap_or(&stale[0]);
    if own.mention.in_scope {
        let file = file_name(note).unwrap_or_else(|| "A rule".to_owned());
        return format!("{file} applies to {}, which {}", own.change.name, own.change.predicate());
    }
    let place = own.mention.is_in_text().then(|| place(note, own.mention.range.start)).flatten();
    let subject = match cited.len() {
        1 => format!("{} mentions", place.unwrap_or_else(|| "1 note".to_owned())),
        n => format!("{n} notes mention"),
    };
    if notes.len() == cited.len() {
        return match (first.kind, &first.now) {
            (ChangeKind::Signature, _) => format!("{subject} {name}, whose parameters changed"),
            (ChangeKind::Renamed, Some(now)) => format!("{subject} {name}, which is now {}", short_path(now)),
            (ChangeKind::Version, Some(now)) => {
                format!("{subject} {}, but {} has {now}", first.name, short_path(&first.hunk.path))
            }
            (ChangeKind::Moved, Some(now)) if now.len() > LONGEST_PATH => {
                format!("{subject} {name}, which moved")
            }
            _ => format!("{subject} {name}, which {}", first.predicate()),
        };
    }
    let is_mixed =
        changes.iter().any(|it| it.change.commit() == first.commit() && it.change.kind != first.kind);
    let others = match first.kind {
        _ if is_mixed => "code that one commit changed",
        ChangeKind::Removed => "code that one commit removed",
        ChangeKind::Renamed => "code that one commit renamed",
        ChangeKind::Moved => "code that one commit moved",
        ChangeKind::Signature => "code that one commit changed",
        ChangeKind::Version => "versions that the project has left",
        ChangeKind::Missing => "code that does not exist",
    };
    format!("{subject} {name} and other {others}")
}

pub fn summary(cited: &[Cited], changes: &[Changed], outcomes: &[Outcome]) -> String {
    let cause = cited[0].cause;
    let mut summary = sentence(&changes.iter().map(|it| it.change).collect::<Vec<_>>()) + ".";
    if let Some(commit) = commit(cause) {
        summary += &format!(" See commit {commit}: “{}”.", shorten(&cause.hunk.subject, 80));
    }
    let left = cited
        .iter()
        .zip(outcomes)
        .flat_map(|(cited, outcome)| outcome.left.iter().filter_map(|range| place(cited.note, range.start)));
    let mut left: Vec<String> = left.collect();
    left.dedup();
    if !left.is_empty() {
        summary += &format!(" Only you can reword {}.", listed(left, ", ", |n| count(n, "more line")));
    }
    if cited.iter().flat_map(|cited| &cited.stale).any(|stale| stale.mention.in_scope) {
        summary += " The agent never loads these rules until the paths in their front matter are corrected.";
    }
    summary
}

/// What changed and when, as a mark or an entry says it.
pub fn record<'a>(changes: impl IntoIterator<Item = &'a Change>) -> String {
    let changes: Vec<&Change> = changes.into_iter().collect();
    let blamed = changes.iter().filter(|change| change.commit().is_some());
    let latest = blamed.max_by_key(|change| change.hunk.when).and_then(|change| commit(change));
    format!(
        "{}{}.",
        sentence(&changes),
        latest.map(|commit| format!(" (commit {commit})")).unwrap_or_default()
    )
}

pub fn fact(change: &Change) -> String {
    format!("`{}` {}", change.name, change.predicate())
}

fn sentence(changes: &[&Change]) -> String {
    let facts = changes.iter().map(|change| fact(change)).collect();
    listed(facts, "; ", |n| format!("{} changed", count(n, "other name")))
}

/// `rest` words how many are left off.
fn listed(mut parts: Vec<String>, separator: &str, rest: fn(usize) -> String) -> String {
    if parts.len() > MOST_LISTED {
        let more = parts.drain(MOST_LISTED..).count();
        parts.push(rest(more));
    }
    parts.join(separator)
}

fn commit(change: &Change) -> Option<String> {
    change
        .commit()
        .map(|_| format!("{} of {}", change.short_commit(), change.hunk.when.to_zoned(TimeZone::UTC).date()))
}

/// Such as `CLAUDE.md:12`.
fn place(note: &Note, offset: usize) -> Option<String> {
    Some(format!("{}:{}", file_name(note)?, mend::line(note, offset)?))
}

fn file_name(note: &Note) -> Option<String> {
    let Place::File { path, .. } = &note.place else { return None };
    Some(path.file_name()?.to_string_lossy().into_owned())
}

fn short_path(name: &str) -> &str {
    if name.len() > LONGEST_PATH { role::file_name(name.trim_end_matches('/')) } else { name }
}
