//! Matches a pass's drafts with the stored findings, so that ids and decisions carry over.

use std::collections::{BTreeSet, HashMap, HashSet};

use helix_bg_core::finding::{Draft, Key, Kind, Status};
use helix_bg_core::hash;
use helix_bg_core::note::{NoteView, Target};
use helix_bg_core::phrase::count;
use helix_bg_insight::detect::quality::is_same_secret;
use jiff::Timestamp;

use crate::store::Stored;

/// Letters and digits that are not mistaken for each other.
const ID_ALPHABET: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";

/// The stored findings, indexed by what a draft must share with one.
pub struct Earlier<'a> {
    stored: &'a [Stored],
    index: HashMap<Lead<'a>, Vec<usize>>,
}

impl<'a> Earlier<'a> {
    pub fn new(stored: &'a [Stored]) -> Self {
        let mut index: HashMap<Lead, Vec<usize>> = HashMap::new();
        for (i, old) in stored.iter().enumerate() {
            leads(&old.draft).into_iter().for_each(|lead| index.entry(lead).or_default().push(i));
        }
        Self { stored, index }
    }

    /// Whether the user has decided on all that a draft says.
    pub fn settles(&self, draft: &Draft) -> bool {
        let is_decided = |old: &Stored| matches!(old.status, Some(Status::Approved | Status::Dismissed));
        let was_dismissed =
            |old: &Stored| old.status == Some(Status::Dismissed) && is_same_secret(&old.draft, draft);
        self.same_as(draft).into_iter().any(|old| is_decided(old) && !is_news(old, draft))
            || (draft.urgent && self.stored.iter().any(was_dismissed))
    }

    pub fn is_snoozed(&self, draft: &Draft, now: Timestamp) -> bool {
        self.same_as(draft).into_iter().any(|old| old.snoozed_until > Some(now))
    }

    /// Returns the findings to save. `withdraws` says whether this pass would have raised a finding that still held.
    pub fn reconcile(
        &self,
        drafts: Vec<(Draft, Vec<NoteView>)>,
        withdraws: impl Fn(&Stored) -> bool,
        now: Timestamp,
    ) -> Vec<Stored> {
        let mut ids: HashSet<String> = self.stored.iter().map(|old| old.id.clone()).collect();
        let (mut claimed, mut ranks, mut saved) = (HashSet::new(), HashMap::new(), Vec::new());
        for (draft, notes) in drafts.into_iter().filter(|(draft, _)| !self.settles(draft)) {
            let rank = *ranks.entry(draft.kind).and_modify(|rank| *rank += 1).or_insert(0);
            // An approved finding stays in the history with its undo, so news of it is a finding of its own.
            let may_inherit =
                |old: &&Stored| old.status != Some(Status::Approved) && !claimed.contains(&old.id);
            let heirs = self.same_as(&draft).into_iter().filter(may_inherit);
            let heir = heirs.max_by_key(|old| (old.is_undecided(), shared(old, &draft)));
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
        let is_gone = |old: &&Stored| old.is_undecided() && !claimed.contains(&old.id) && withdraws(old);
        saved.extend(self.stored.iter().filter(is_gone).map(|old| Stored { status: None, ..old.clone() }));
        saved
    }

    fn same_as(&self, draft: &Draft) -> Vec<&'a Stored> {
        let index: &HashMap<Lead, Vec<usize>> = &self.index;
        let near: BTreeSet<usize> =
            leads(draft).iter().filter_map(|lead| index.get(lead)).flatten().copied().collect();
        near.into_iter().map(|i| &self.stored[i]).filter(|old| is_same(old, draft)).collect()
    }
}

pub fn new_id(draft: &Draft, taken: &mut HashSet<String>) -> String {
    let seed = format!("{} {:?}", draft.kind.name(), draft.key);
    let hash = hash::of([seed.as_str()].into_iter().chain(members(draft)));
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
        Key::Cluster(_) => members(draft).into_iter().map(|id| (draft.kind, &draft.key, id)).collect(),
    }
}

/// The ids of what a draft rests on: its notes or, for a rule, the turns that give it.
fn members(draft: &Draft) -> Vec<&str> {
    match draft.detail.get("turns").and_then(|turns| turns.as_array()).filter(|_| draft.kind == Kind::Rule) {
        Some(turns) => turns.iter().filter_map(|turn| turn["id"].as_str()).collect(),
        None => draft.notes.iter().map(|target| target.note.as_str()).collect(),
    }
}

fn versions(draft: &Draft) -> HashSet<&str> {
    draft.notes.iter().map(|target| target.version.as_str()).collect()
}

fn shared(old: &Stored, draft: &Draft) -> usize {
    let before: HashSet<&str> = members(&old.draft).into_iter().collect();
    members(draft).into_iter().filter(|id| before.contains(id)).count()
}

fn is_same(old: &Stored, draft: &Draft) -> bool {
    match draft.key {
        Key::Natural(_) => true,
        Key::Cluster(_) => 2 * shared(old, draft) > members(&old.draft).len().min(members(draft).len()),
    }
}

/// Whether a draft says enough that is new to trouble the user again after their decision.
fn is_news(old: &Stored, draft: &Draft) -> bool {
    let (was, is, shared) = (members(&old.draft).len(), members(draft).len(), shared(old, draft));
    let doubled = is >= 2 * was.max(1);
    let has_changed = versions(draft) != versions(&old.draft);
    if old.status != Some(Status::Approved) {
        // A dismissal is of the marked words, and hides no later contradiction between the same notes.
        return doubled || (draft.urgent && has_changed && draft.marks != old.draft.marks);
    }
    // The mend was discarded, as by git, or it left part of the note to be mended.
    let is_unmended = |target: &Target| {
        let is_as_before =
            old.draft.notes.iter().any(|it| (&it.note, &it.version) == (&target.note, &target.version));
        old.mended.contains(&target.note) && (is_as_before || draft.kind == Kind::Decay)
    };
    // Other notes with the fault are a new case of it. So is a new secret in a redacted note.
    doubled || (is > 0 && shared == 0) || (draft.urgent && has_changed) || draft.notes.iter().any(is_unmended)
}

fn inherit(old: &Stored, draft: Draft, notes: Vec<NoteView>, now: Timestamp) -> Stored {
    let mut new = Stored { draft, notes, ..old.clone() };
    if versions(&old.draft) != versions(&new.draft) {
        new.wording = None;
    }
    match old.status {
        Some(Status::Dismissed) => {
            let (was, is) = (members(&old.draft).len(), members(&new.draft).len());
            let noun = if old.draft.kind == Kind::Rule { "turn" } else { "note" };
            new.decide(Status::Pending, now);
            new.raised = now;
            new.reopened = Some(match is > was {
                true => format!("You dismissed this when it had {}. It now has {is}.", count(was, noun)),
                false => "You dismissed this when the notes said something else.".to_owned(),
            });
        }
        _ => new.raise_again(),
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reconcile(
        stored: &[Stored],
        drafts: Vec<(Draft, Vec<NoteView>)>,
        withdraws: fn(&Stored) -> bool,
        now: Timestamp,
    ) -> Vec<Stored> {
        Earlier::new(stored).reconcile(drafts, withdraws, now)
    }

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
    fn a_discarded_mend_is_raised_again_but_not_a_note_that_was_left_out() {
        let (mut old, _) = after(Status::Approved, &[0, 1, 2], &[0]);
        old.mended = vec!["0".into()];
        let stored = [old];
        assert!(!Earlier::new(&stored).settles(&cluster(&[0, 1, 2])[0].0));
        assert!(Earlier::new(&stored).settles(&cluster(&[1, 2])[0].0));
    }

    #[test]
    fn a_dismissed_contradiction_hides_no_other_between_its_notes() {
        let (old, _) = after(Status::Dismissed, &[0, 1], &[0, 1]);
        let (stored, mut later) = ([old], Draft { urgent: true, ..cluster(&[0, 1]).remove(0).0 });
        later.notes[0].version = "edited".into();
        assert!(Earlier::new(&stored).settles(&later));
        later.marks.push(helix_bg_core::finding::Mark { note: "0".into(), text: "Another claim.".into() });
        assert!(!Earlier::new(&stored).settles(&later));
    }

    #[test]
    fn only_a_pass_that_covered_a_finding_withdraws_it() {
        let stored = reconcile(&[], cluster(&[0, 1]), |_| true, Timestamp::UNIX_EPOCH);
        assert_eq!(reconcile(&stored, Vec::new(), |_| false, Timestamp::UNIX_EPOCH), []);
        assert_eq!(reconcile(&stored, Vec::new(), |_| true, Timestamp::UNIX_EPOCH)[0].status, None);
    }
}
