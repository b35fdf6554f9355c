//! Notes that cite code which has changed since they were written.
//!
//! A finding is one commit. A note that several commits have outdated is in one finding only, whose
//! actions mend all of it: an edit redates the note, which would hide whatever it left undone.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use helix_bg_code::reference::OUTDATED;
use helix_bg_code::{Change, ChangeKind, Stale};
use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Hunk, Key, Kind, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, shorten};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::corpus::Corpus;

/// Below the measured precision, as a true finding is not always one that the user acts on.
const MENDABLE: f32 = 0.92;
const BROKEN: f32 = 0.85;
/// The note shows no arguments, or has no date, so it may well still be right.
const DOUBTFUL: f32 = 0.5;
const MOST_HUNKS: usize = 6;
/// How many changes one sentence lists.
const MOST_LISTED: usize = 3;

/// One note with all that is stale in it.
struct Cited<'a> {
    note: &'a Note,
    stale: &'a [Stale],
    /// The change that it is filed under: the latest that matters, so that news is a new finding.
    cause: &'a Change,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut groups: BTreeMap<String, Vec<Cited>> = BTreeMap::new();
    for stale in corpus.code.stale.chunk_by(|a, b| a.note == b.note) {
        let note = &corpus.notes[stale[0].note];
        let changes = stale.iter().rev().map(|stale| &stale.change);
        let Some(cause) = changes.max_by_key(|change| (!change.minor, change.hunk.when)) else { continue };
        let private = note.project.as_deref().filter(|project| corpus.private.contains(*project));
        let key = [&cause.hunk.commit, private.unwrap_or_default()].join(" ").trim_end().to_owned();
        groups.entry(key).or_default().push(Cited { note, stale, cause });
    }
    groups.into_iter().map(|(key, cited)| draft(key, &cited)).collect()
}

fn draft(key: String, cited: &[Cited]) -> Draft {
    let notes: Vec<&Note> = cited.iter().map(|cited| cited.note).collect();
    let cause = cited[0].cause;
    let mut changes = changes(cited);
    changes.sort_by_key(|(change, notes)| {
        (change.hunk.commit != cause.hunk.commit, change.minor, Reverse(notes.len()))
    });
    let listed: Vec<&Change> = changes.iter().map(|(change, _)| *change).collect();
    let mut hunks: Vec<Hunk> = Vec::new();
    for change in &listed {
        if hunks.len() < MOST_HUNKS && !hunks.contains(&change.hunk) {
            hunks.push(change.hunk.clone());
        }
    }
    let reference = |(change, notes): &(&Change, Vec<&str>)| json!({"name": change.name, "change": change.kind, "now": change.now, "commit": change.hunk.commit, "notes": notes});
    let summary = format!(
        "{}. See commit {}: “{}”.",
        sentence(&listed),
        commit(cause),
        shorten(&cause.hunk.subject, 80)
    );
    let mut draft =
        Draft::new(Kind::Decay, Key::Natural(key), title(&changes, notes.len()), precision(cited), &notes)
            .summary(summary)
            .evidence(Evidence::Code { hunks })
            .detail("references", changes.iter().map(reference).collect::<Vec<Value>>());
    for Cited { note, stale, .. } in cited {
        let in_text = stale.iter().filter(|stale| stale.mention.cite.is_none());
        let mut marked: Vec<&str> = in_text.map(|stale| &note.text[stale.mention.range.clone()]).collect();
        marked.sort_unstable();
        marked.dedup();
        draft = marked.into_iter().fold(draft, |draft, text| draft.mark(note, text));
    }

    let all = count(notes.len(), "note");
    let updated = cited.iter().filter(|cited| cited.stale.iter().any(is_mendable)).count();
    if updated > 0 {
        let label = match cited.iter().filter(|cited| !cited.stale.iter().all(is_mendable)).count() {
            0 => format!("Update {all}"),
            marked => format!("Update {} and mark {marked} outdated", count(updated, "note")),
        };
        draft = draft.action(Action::new(label, cited.iter().map(update)));
    }
    let mark = |cited: &Cited| Edit::revise(cited.note, outdated_line(cited.stale.iter()));
    let entry = Entry::beside(notes[0], format!("{} (commit {}).", sentence(&listed), commit(cause)));
    draft
        .action(Action::new(format!("Mark {all} outdated"), cited.iter().map(mark)))
        .action(Action::new(format!("Retire {all}"), notes.iter().map(|note| Edit::retire(note, None))))
        .action(Action::record("Record the change", [entry.linking(notes.iter().copied())]))
}

/// Each change once, with the ids of the notes that it affects.
fn changes<'a>(cited: &[Cited<'a>]) -> Vec<(&'a Change, Vec<&'a str>)> {
    let mut changes: Vec<(&Change, Vec<&str>)> = Vec::new();
    let mut positions = BTreeMap::new();
    for Cited { note, stale, .. } in cited {
        for Stale { change, .. } in *stale {
            let at = *positions.entry((&change.name, &change.hunk.commit)).or_insert(changes.len());
            if at == changes.len() {
                changes.push((change, Vec::new()));
            }
            if changes[at].1.last() != Some(&note.id.as_str()) {
                changes[at].1.push(&note.id);
            }
        }
    }
    changes
}

fn title(changes: &[(&Change, Vec<&str>)], notes: usize) -> String {
    let (first, citing) = &changes[0];
    let subject = format!("{} mention{}", count(notes, "note"), if notes == 1 { "s" } else { "" });
    let name = short_path(&first.name);
    if citing.len() == notes {
        return match (first.kind, &first.now) {
            (ChangeKind::Signature, _) => format!("{subject} {name}, whose parameters changed"),
            (ChangeKind::Renamed, Some(now)) => format!("{subject} {name}, which is now {}", short_path(now)),
            (ChangeKind::Moved, Some(now)) if now.len() > LONGEST_PATH => {
                format!("{subject} {name}, which moved")
            }
            _ => format!("{subject} {name}, which {}", first.predicate()),
        };
    }
    let same: Vec<_> = changes.iter().filter(|(change, _)| change.hunk.commit == first.hunk.commit).collect();
    let verb = match first.kind {
        _ if same.iter().any(|(change, _)| change.kind != first.kind) => "changed",
        ChangeKind::Removed => "removed",
        ChangeKind::Renamed => "renamed",
        ChangeKind::Moved => "moved",
        ChangeKind::Signature | ChangeKind::Version | ChangeKind::Missing => "changed",
    };
    format!("{subject} {name} and other code that one commit {verb}")
}

/// A title has room for a path of this many bytes.
const LONGEST_PATH: usize = 40;

fn short_path(name: &str) -> &str {
    if name.len() > LONGEST_PATH { helix_bg_code::role::file_name(name.trim_end_matches('/')) } else { name }
}

fn precision(cited: &[Cited]) -> f32 {
    if cited.iter().all(|cited| cited.cause.minor || cited.note.last_written().is_none()) {
        return DOUBTFUL;
    }
    let is_mended = cited.iter().all(|cited| cited.stale.iter().all(is_mendable));
    // Within a grade, the commit that outdated most notes comes first.
    (if is_mended { MENDABLE } else { BROKEN }) + 0.005 * cited.len().min(10) as f32
}

fn is_mendable(stale: &Stale) -> bool {
    stale.change.mend(&stale.mention).is_some()
}

/// Respells what has a new name, and marks the note outdated for the rest.
fn update(Cited { note, stale, .. }: &Cited) -> Edit {
    let mut mends: Vec<_> = stale
        .iter()
        .filter_map(|stale| Some((stale.mention.cite, stale.change.mend(&stale.mention)?)))
        .collect();
    mends.sort_by_key(|(cite, (range, _))| (*cite, range.start));
    mends.dedup_by(|next, kept| next.0 == kept.0 && next.1.0.start < kept.1.0.end);
    let mut revisions: Vec<Revision> = Vec::new();
    for mends in mends.chunk_by(|a, b| a.0 == b.0) {
        let mends_here = mends.iter().map(|(_, mend)| mend.clone());
        match mends[0].0 {
            None => revisions.extend(mends_here.map(|(range, with)| Revision::Replace { range, with })),
            Some(i) => {
                let mut new = note.cites[i].clone();
                mends_here.rev().for_each(|(range, with)| new.replace_range(range, &with));
                revisions.push(Revision::Cite { old: note.cites[i].clone(), new });
            }
        }
    }
    revisions.extend(outdated_line(stale.iter().filter(|stale| !is_mendable(stale))));
    Edit::revise(note, revisions)
}

fn outdated_line<'a>(stale: impl Iterator<Item = &'a Stale>) -> Option<Revision> {
    let mut changes: Vec<&Change> = Vec::new();
    for Stale { change, .. } in stale {
        if changes.iter().all(|other| other.name != change.name) {
            changes.push(change);
        }
    }
    let latest = changes.iter().max_by_key(|change| change.hunk.when)?;
    Some(Revision::Prepend {
        line: format!("{OUTDATED} {} (commit {}).", sentence(&changes), commit(latest)),
    })
}

fn sentence(changes: &[&Change]) -> String {
    let clause = |change: &&Change| format!("`{}` {}", change.name, change.predicate());
    let mut clauses: Vec<String> = changes.iter().take(MOST_LISTED).map(clause).collect();
    if changes.len() > MOST_LISTED {
        clauses.push(format!("{} changed", count(changes.len() - MOST_LISTED, "other name")));
    }
    clauses.join("; ")
}

fn commit(change: &Change) -> String {
    format!("{} of {}", change.short_commit(), change.hunk.when.to_zoned(TimeZone::UTC).date())
}

#[cfg(test)]
mod tests {
    use helix_bg_fixture::Sample;

    use super::*;
    use crate::fixture::{World, describe};

    const BODY: &str = "(sum: u32) -> u32 { sum + sum * table().lookup(Region::Home) / 100 }\n";

    fn refactored() -> Sample {
        Sample::changing(
            &[
                ("src/tax.rs", &format!("fn add_vat{BODY}fn void_sale() {{}}\nfn pay_cash() {{}}\n")),
                ("src/tip.rs", "// tip"),
            ],
            &[
                ("src/tax.rs", &format!("fn with_tax{BODY}fn pay_cash(sum: u32) {{}}\n")),
                ("src/tip.rs", ""),
                ("src/extra.rs", "// tip"),
            ],
        )
    }

    /// The note's `[source:]` lines and text after an action.
    fn after(note: &Note, action: &Action) -> String {
        let edit =
            action.edits.iter().find(|edit| edit.target().is_some_and(|target| target.note == note.id));
        let Some(Edit::Revise { revisions, .. }) = edit else { panic!("{edit:?}") };
        let (mut text, mut first) = (note.text.clone(), String::new());
        for revision in revisions.iter().rev() {
            match revision {
                Revision::Replace { range, with } => text.replace_range(range.clone(), with),
                Revision::Prepend { line } | Revision::Cite { new: line, .. } => {
                    first = format!("{line}\n{first}")
                }
                other => panic!("{other:?}"),
            }
        }
        first + &text
    }

    #[test]
    fn one_refactor_is_one_finding() {
        let world = World::about(
            &refactored(),
            &["add_vat rounds.", "Call `add_vat`.", "`void_sale` is slow.", "add_vat became with_tax."],
        );
        let drafts = world.run(detect);
        assert_eq!(
            describe(&drafts),
            "0 1 2: 3 notes mention add_vat and other code that one commit changed"
        );
        let labels: Vec<&str> = drafts[0].actions.iter().map(|action| action.label.as_str()).collect();
        assert_eq!(
            labels,
            [
                "Update 2 notes and mark 1 outdated",
                "Mark 3 notes outdated",
                "Retire 3 notes",
                "Record the change"
            ]
        );
        let first = &drafts[0].detail["references"][0];
        assert_eq!(
            [&first["change"], &first["now"], &first["notes"]],
            [&json!("renamed"), &json!("with_tax"), &json!(["0", "1"])]
        );
    }

    #[test]
    fn an_update_changes_only_the_stale_names() {
        let sample = refactored();
        let mut world = World::about(
            &sample,
            &["add_vat(sum), not add_vat_twice: see ./src/tip.rs, src/{tax,tip}.rs and tip.rs."],
        );
        world.notes[0].cites = vec!["src/tip.rs:7".to_owned()];
        let world = world.checked_in(&sample);
        assert_eq!(
            after(&world.notes[0], &world.run(detect)[0].actions[0]),
            "src/extra.rs:7\nwith_tax(sum), not add_vat_twice: see ./src/extra.rs, src/{tax,extra}.rs and extra.rs."
        );
    }

    #[test]
    fn a_note_marked_outdated_is_not_raised_again() {
        let sample = refactored();
        let mut world = World::about(&sample, &["`void_sale` is slow."]);
        world.notes[0].text = after(&world.notes[0], &world.run(detect)[0].actions[0]);
        assert!(world.notes[0].text.starts_with("Outdated: `void_sale` was removed (commit "));
        assert_eq!(describe(&world.checked_in(&sample).run(detect)), "no findings");
    }

    #[test]
    fn new_parameters_rank_low_unless_the_note_shows_the_old() {
        let sample = Sample::changing(
            &[("a.rs", "fn pay(sum: u32) {}")],
            &[("a.rs", "fn pay(sum: u32, tip: u32) {}")],
        );
        let precision = |note| World::about(&sample, &[note]).run(detect)[0].precision;
        assert!(precision("`pay` beeps.") < 0.8 && precision("`pay(5)` beeps.") > 0.8);
    }

    #[test]
    fn a_note_is_in_one_finding_under_its_latest_change() {
        let sample = refactored();
        let latest = sample.commit("2026-04-01", &[("src/tax.rs", &format!("fn with_tax{BODY}"))]);
        let drafts = World::about(&sample, &["add_vat, then pay_cash."]).run(detect);
        assert_eq!(describe(&drafts), "0: 1 note mentions pay_cash, which was removed");
        assert_eq!(drafts[0].key, Key::Natural(latest));
        assert_eq!(drafts[0].detail["references"].as_array().unwrap().len(), 2);
    }
}
