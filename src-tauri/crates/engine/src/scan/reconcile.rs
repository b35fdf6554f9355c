//! Matches a pass's drafts with the stored findings, so that ids and decisions carry over.

use std::collections::{BTreeSet, HashMap, HashSet};

use helix_bg_core::finding::{Draft, Key, Kind, Status};
use helix_bg_core::hash;
use helix_bg_core::note::NoteView;
use jiff::Timestamp;

use crate::store::Stored;

/// Letters and digits that are not mistaken for each other.
const ID_ALPHABET: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";

/// Returns the findings to save. `withdraws` says whether this pass would have raised a finding that still held.
pub fn reconcile(
    stored: &[Stored],
    drafts: Vec<(Draft, Vec<NoteView>)>,
    withdraws: impl Fn(&Stored) -> bool,
    now: Timestamp,
) -> Vec<Stored> {
    let mut index: HashMap<Lead, Vec<usize>> = HashMap::new();
    for (i, old) in stored.iter().enumerate() {
        leads(&old.draft).into_iter().for_each(|lead| index.entry(lead).or_default().push(i));
    }
    let mut ids: HashSet<String> = stored.iter().map(|old| old.id.clone()).collect();
    let (mut claimed, mut ranks, mut saved) = (HashSet::new(), HashMap::new(), Vec::new());

    for (draft, notes) in drafts {
        let rank = *ranks.entry(draft.kind).and_modify(|rank| *rank += 1).or_insert(0);
        let near: BTreeSet<usize> =
            leads(&draft).iter().filter_map(|lead| index.get(lead)).flatten().copied().collect();
        let mut same: Vec<&Stored> = near.into_iter().map(|i| &stored[i]).collect();
        same.retain(|old| is_same(old, &draft) && !claimed.contains(&old.id));
        let decided = |old: &&Stored| matches!(old.status, Some(Status::Approved | Status::Dismissed));
        if same.iter().copied().filter(decided).any(|old| !is_news(old, &draft)) {
            continue;
        }
        // An approved finding stays in the history with its undo, so news of it is a finding of its own.
        let heir = same.into_iter().filter(|old| old.status != Some(Status::Approved));
        let heir = heir.max_by_key(|old| (old.is_undecided(), shared(old, &draft)));
        let new = match heir {
            Some(old) => inherit(old, draft, notes, now),
            None => Stored::new(new_id(&draft, &mut ids), draft, notes, now),
        };
        let new = Stored { rank, ..new };
        claimed.insert(new.id.clone());
        if heir != Some(&new) {
            saved.push(new);
        }
    }
    let gone = stored.iter().filter(|old| old.is_undecided() && !claimed.contains(&old.id) && withdraws(old));
    saved.extend(gone.map(|old| Stored { status: None, ..old.clone() }));
    saved
}

pub fn new_id(draft: &Draft, taken: &mut HashSet<String>) -> String {
    let seed = format!("{} {:?}", draft.kind.name(), draft.key);
    let hash =
        hash::of([seed.as_str()].into_iter().chain(draft.notes.iter().map(|target| target.note.as_str())));
    let mut id: String =
        hash.iter().map(|&byte| char::from(ID_ALPHABET[usize::from(byte) % ID_ALPHABET.len()])).collect();
    let mut length = 4;
    while !taken.insert(id[..length].to_owned()) {
        id.push('x');
        length += 1;
    }
    id[..length].to_owned()
}

/// What two drafts must have in common to be one finding: the kind, the key and, for clusters, some note.
type Lead<'a> = (Kind, &'a Key, &'a str);

fn leads(draft: &Draft) -> Vec<Lead<'_>> {
    match draft.key {
        Key::Natural(_) => vec![(draft.kind, &draft.key, "")],
        Key::Cluster(_) => {
            draft.notes.iter().map(|target| (draft.kind, &draft.key, target.note.as_str())).collect()
        }
    }
}

fn versions(draft: &Draft) -> HashSet<&str> {
    draft.notes.iter().map(|target| target.version.as_str()).collect()
}

fn shared(old: &Stored, draft: &Draft) -> usize {
    let before: HashSet<&str> = old.draft.notes.iter().map(|target| target.note.as_str()).collect();
    draft.notes.iter().filter(|target| before.contains(target.note.as_str())).count()
}

fn is_same(old: &Stored, draft: &Draft) -> bool {
    match draft.key {
        Key::Natural(_) => true,
        Key::Cluster(_) => 2 * shared(old, draft) > old.draft.notes.len().min(draft.notes.len()),
    }
}

/// Whether a draft says enough that is new to trouble the user again after their decision.
fn is_news(old: &Stored, draft: &Draft) -> bool {
    let (was, is, shared) = (old.draft.notes.len(), draft.notes.len(), shared(old, draft));
    let doubled = is >= 2 * was.max(1);
    // After a mend, other notes with the fault are a new case of it. So is a new secret in a redacted note.
    let recurs = (is > 0 && shared == 0) || (draft.urgent && versions(draft) != versions(&old.draft));
    doubled || (old.status == Some(Status::Approved) && recurs)
}

fn inherit(old: &Stored, draft: Draft, notes: Vec<NoteView>, now: Timestamp) -> Stored {
    let mut new = Stored { draft, notes, ..old.clone() };
    if versions(&old.draft) != versions(&new.draft) {
        new.wording = None;
    }
    match old.status {
        Some(Status::Dismissed) => {
            let (was, is) =
                (helix_bg_core::phrase::count(old.draft.notes.len(), "note"), new.draft.notes.len());
            new.decide(Status::Pending, now);
            new.raised = now;
            new.reopened = Some(format!("You dismissed this when it had {was}. It now has {is}."));
        }
        None => {
            new.status = Some(if old.snoozed_until.is_some() { Status::Snoozed } else { Status::Pending })
        }
        Some(_) => {}
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cluster(members: &[usize]) -> Vec<(Draft, Vec<NoteView>)> {
        let notes = helix_bg_fixture::notes(&"a/b  2026-03-01  A note.\n".repeat(9));
        let members: Vec<_> = members.iter().map(|&i| &notes[i]).collect();
        vec![(Draft::new(Kind::Theme, Key::Cluster(String::new()), "A theme", 0.5, &members), Vec::new())]
    }

    fn after(status: Status, first: &[usize], second: &[usize]) -> (Stored, Vec<Stored>) {
        let now = Timestamp::UNIX_EPOCH;
        let mut old = reconcile(&[], cluster(first), |_| true, now).remove(0);
        old.decide(status, now);
        let saved = reconcile(std::slice::from_ref(&old), cluster(second), |_| true, now);
        (old, saved)
    }

    #[test]
    fn a_cluster_keeps_its_id_as_it_grows() {
        let (old, saved) = after(Status::Pending, &[0, 1, 2], &[1, 2, 3, 4]);
        assert_eq!((saved.len(), &saved[0].id, saved[0].draft.notes.len()), (1, &old.id, 4));
    }

    #[test]
    fn a_dismissal_holds_until_the_cluster_has_doubled() {
        assert_eq!(after(Status::Dismissed, &[0, 1, 2], &[0, 1, 2, 3, 4]).1, []);
        let (old, saved) = after(Status::Dismissed, &[0, 1, 2], &[0, 1, 2, 3, 4, 5]);
        assert_eq!((&saved[0].id, saved[0].status), (&old.id, Some(Status::Pending)));
        assert_eq!(
            saved[0].reopened.as_deref(),
            Some("You dismissed this when it had 3 notes. It now has 6.")
        );
    }

    #[test]
    fn a_new_twin_after_an_approval_is_a_new_finding() {
        let (old, saved) = after(Status::Approved, &[0, 1], &[0, 2]);
        assert!(saved.len() == 1 && saved[0].id != old.id);
        assert_eq!(after(Status::Approved, &[0, 1], &[0, 1]).1, []);
    }

    #[test]
    fn an_urgent_fault_that_returns_to_a_mended_note_is_raised_again() {
        let (old, _) = after(Status::Approved, &[0], &[0]);
        let mut again = cluster(&[0]);
        again[0].0.urgent = true;
        let raised =
            |drafts| reconcile(std::slice::from_ref(&old), drafts, |_| true, Timestamp::UNIX_EPOCH).len();
        assert_eq!(raised(again.clone()), 0);
        again[0].0.notes[0].version = "edited".into();
        assert_eq!(raised(again), 1);
    }

    #[test]
    fn only_a_pass_that_covered_a_finding_withdraws_it() {
        let stored = reconcile(&[], cluster(&[0, 1]), |_| true, Timestamp::UNIX_EPOCH);
        assert_eq!(reconcile(&stored, Vec::new(), |_| false, Timestamp::UNIX_EPOCH), []);
        assert_eq!(reconcile(&stored, Vec::new(), |_| true, Timestamp::UNIX_EPOCH)[0].status, None);
    }
}
