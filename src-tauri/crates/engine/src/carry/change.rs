//! Decides what another machine's version of a note means for this one's.

use std::collections::HashSet;

use helix_bg_core::finding::Whole;
use helix_bg_core::secrets::mask;

use super::bundle::Item;
use super::lineage::{Base, Lineage};
use super::merge::{self, Line};
use super::state::Offer;

pub enum Verdict {
    /// This machine's note stands as it is, and has all that the other's has.
    Known,
    /// The user has turned down all that it would change.
    Declined,
    Offer(Change),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Added(Whole),
    /// It was deleted here, and is changed or back there.
    Revived(Whole),
    Changed(Whole),
    /// Both changed it, in different lines.
    Merged(Whole),
    /// The three differ only where the machines disagree.
    Conflict {
        both: Whole,
        ours: Whole,
        theirs: Whole,
    },
    Deleted,
    /// It was deleted there, and changed here.
    Outlived,
}

/// `declined` are the offers for this note that the user has turned down.
pub fn weigh(ours: Option<&Whole>, own: &Lineage, theirs: &Item, declined: &[&Offer]) -> Verdict {
    if own.covers(&theirs.versions) || ours == theirs.now.as_ref() {
        return Verdict::Known;
    }
    let Some(change) = change(ours, own, theirs) else { return Verdict::Known };
    // A refusal of a whole note lapses once the user has taken a later version of it.
    let mut standing = declined.iter().filter(|offer| !own.covers(&offer.arrival.item.versions));
    if standing.any(|offer| offer.arrival.item.now == theirs.now || (offer.adds && ours.is_none())) {
        return Verdict::Declined;
    }
    let Some(ours) = ours else { return Verdict::Offer(change) };
    let (old, hunks) = (merge::lines(&ours.text), Vec::from_iter(declined.iter().flat_map(|it| &it.hunks)));
    let less = |new: Whole| {
        let is_refused = declined.iter().any(|offer| offer.label == Some(merge::line(&new.label)));
        let lines = merge::without(&old, &merge::lines(&new.text), &hunks);
        let text = merge::spell(&lines, [&ours.text, &new.text]);
        Whole { label: if is_refused { ours.label.clone() } else { new.label }, text }
    };
    let change = match change {
        Change::Changed(new) => Change::Changed(less(new)),
        Change::Merged(new) => Change::Merged(less(new)),
        Change::Conflict { both, ours, .. }
            if !declined.is_empty() && less(both.clone()) == less(ours.clone()) =>
        {
            Change::Merged(less(ours))
        }
        other => other,
    };
    match &change {
        Change::Changed(new) | Change::Merged(new) if new == ours => Verdict::Declined,
        _ => Verdict::Offer(change),
    }
}

/// `None` if there is nothing in it for this machine.
fn change(ours: Option<&Whole>, own: &Lineage, item: &Item) -> Option<Change> {
    // This version may know shapes of secrets that the other machine's does not.
    let masked =
        |it: &Whole| Whole { label: mask(&it.label).into_owned(), text: mask(&it.text).into_owned() };
    let (theirs, base) = (item.now.as_ref().map(masked), own.base(&item.versions));
    let is_behind = item.versions.covers(own) || base.is(ours);
    match (ours, theirs) {
        (ours, theirs) if ours == theirs.as_ref() || (!is_behind && base.is(theirs.as_ref())) => None,
        (None, theirs) => theirs.map(if own.is_empty() { Change::Added } else { Change::Revived }),
        (Some(_), None) => Some(if is_behind { Change::Deleted } else { Change::Outlived }),
        (Some(_), Some(theirs)) if is_behind => Some(Change::Changed(theirs)),
        (Some(ours), Some(theirs)) => {
            Some(merged(&base, ours, &theirs)).filter(|it| *it != Change::Merged(ours.clone()))
        }
    }
}

fn merged(base: &Base, ours: &Whole, theirs: &Whole) -> Change {
    let label = match base.lines().first() {
        Some(&old) if old == merge::line(&ours.label) => &theirs.label,
        Some(&old) if old == merge::line(&theirs.label) => &ours.label,
        _ => (&ours.label).max(&theirs.label),
    };
    let whole = |text: String| Whole { label: label.clone(), text };
    let spelled = |lines: &[Line]| whole(with_each_key_once(merge::spell(lines, [&ours.text, &theirs.text])));
    let [mine, yours] = [ours, theirs].map(|it| merge::lines(&it.text));
    match base.lines().get(1..) {
        _ if mine == yours => Change::Merged(whole(ours.text.clone())),
        Some(base) => match merge::merge(base, &mine, &yours) {
            it if it.ours == it.theirs => Change::Merged(spelled(&it.ours)),
            it => Change::Conflict {
                both: spelled(&it.both),
                ours: spelled(&it.ours),
                theirs: spelled(&it.theirs),
            },
        },
        // Nothing says whether a line was added by one or deleted by the other.
        None => {
            let both = merge::merge(&merge::common(&mine, &yours), &mine, &yours).both;
            Change::Conflict { both: spelled(&both), ours: ours.clone(), theirs: theirs.clone() }
        }
    }
}

/// Front matter with a key twice is not YAML.
fn with_each_key_once(text: String) -> String {
    let Some((front, body)) = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")) else {
        return text;
    };
    let (mut keys, mut is_kept) = (HashSet::new(), true);
    let once = |line: &&str| {
        if let Some((key, _)) = line.split_once(':').filter(|_| line.starts_with(char::is_alphabetic)) {
            is_kept = keys.insert(key.to_owned());
        }
        is_kept
    };
    format!("---\n{}\n---\n{body}", front.split('\n').filter(once).collect::<Vec<_>>().join("\n"))
}

impl Change {
    /// What its first action leaves. `None` is no note, or no change to an outlived one.
    pub fn result(&self) -> Option<&Whole> {
        match self {
            Self::Added(new) | Self::Revived(new) | Self::Changed(new) | Self::Merged(new) => Some(new),
            Self::Conflict { both, .. } => Some(both),
            Self::Deleted | Self::Outlived => None,
        }
    }
}
