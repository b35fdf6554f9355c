//! Stores what the detectors raised, and withdraws what they no longer raise.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use helix_bg_core::finding::{Draft, Kind};
use helix_bg_core::note::{Note, Place};
use helix_bg_core::source::Source;
use helix_bg_insight::detect;
use jiff::Timestamp;

use super::Scan;
use super::reconcile::Earlier;
use crate::library::{self, Library};
use crate::offer::Writable;
use crate::store::Stored;
use crate::{inbox, masking};

/// What one round of detectors found, and how far its silence can be trusted.
#[derive(Default)]
pub struct Outcome {
    pub drafts: Vec<Draft>,
    /// Each kind that ran, and whether it had all that it needs.
    pub ran: HashMap<Kind, bool>,
    /// Projects whose code could not be checked.
    pub unchecked: Vec<Option<String>>,
    /// The last decision that was made before the notes were read.
    pub last_decision: i64,
}

pub(super) fn commit(scan: &Scan, library: &Library, outcome: Outcome, now: Timestamp) -> Result<()> {
    let Scan { dirs, store, config, .. } = *scan;
    let in_faults = library.faults.iter().filter_map(|fault| fault.note());
    let notes: HashMap<&str, &Note> = in_faults
        .chain(&library.insights)
        .chain(&library.notes)
        .map(|note| (note.id.as_str(), note))
        .collect();
    let sources: HashSet<&Source> = library.sources.iter().chain(library.own_rules.as_deref()).collect();
    let writable = Writable::new(&library.sources, &library.notes, library::read_only(dirs, config));
    let finished = |mut draft: Draft| {
        writable.fit(&mut draft);
        let cited = draft.notes.iter().filter_map(|target| notes.get(target.note.as_str()));
        let shown = cited.map(|note| note.view()).collect();
        Ok((masking::draft(draft)?, shown))
    };
    let withdraws = |old: &Stored| {
        let draft = &old.draft;
        if draft.kind == Kind::Rule && draft.actions.is_empty() && !config.conversations.enabled {
            return true;
        }
        let Some(&in_full) = outcome.ran.get(&draft.kind) else { return false };
        let unread = |place: &Place| matches!(place, Place::File { path, .. } if library.unread.iter().any(|u| path.starts_with(u)));
        // A rule may be meant for a file that no source holds yet.
        if (draft.kind != Kind::Rule && draft.sources().any(|source| !sources.contains(source)))
            || draft.notes.iter().any(|t| unread(&t.place))
        {
            return false;
        }
        let code_unchecked =
            matches!(draft.kind, Kind::Decay | Kind::Gap) && outcome.unchecked.contains(&draft.project);
        let outdated = draft
            .notes
            .iter()
            .any(|t| notes.get(t.note.as_str()).is_none_or(|note| note.version != t.version));
        outdated || (in_full && !code_unchecked)
    };
    store.transaction(|| {
        let (mut stored, recent) = (store.all_findings()?, store.decided_since(outcome.last_decision)?);
        // The drafts show the notes as they were before these mends, so they are no sign of a fault's return.
        stored.iter_mut().filter(|old| recent.contains(&old.id)).for_each(|old| old.mended.clear());
        let earlier = Earlier::new(&stored);
        let open = outcome.drafts.into_iter().filter(|draft| !earlier.settles(draft));
        let (mut aside, mut shown): (Vec<_>, Vec<_>) =
            open.partition(|draft| inbox::is_muted(draft, config) || earlier.is_snoozed(draft, now));
        [&mut shown, &mut aside]
            .into_iter()
            .for_each(|drafts| detect::keep_best(drafts, library.notes.len()));
        let drafts = shown.into_iter().chain(aside).map(finished).collect::<Result<_>>()?;
        earlier.reconcile(drafts, withdraws, now).iter().try_for_each(|new| store.save_finding(new))
    })
}
