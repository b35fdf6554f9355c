//! Sets the arrivals against this machine's notes, and against what the user has decided on earlier ones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use helix_bg_core::finding::{Status, Whole};
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::secrets::mask;
use helix_bg_sources::discovery::carried::{Folder, Holds};
use helix_bg_sources::markdown;

use super::bundle::{self, Place};
use super::change::{self, Change, Verdict};
use super::here::{self, Here, Seen};
use super::lineage::Lineage;
use super::state::{Arrival, Offer, State};
use super::{merge, places};
use crate::library;
use crate::store::{Rows, Stored};

/// One change that the user is to decide on.
pub struct Proposal<'a> {
    pub folder: &'a Folder,
    pub project: Option<String>,
    pub ours: Option<Whole>,
    pub change: Change,
    pub offer: Offer,
}

type Row = (String, String);

/// Enters approvals in the ledger, and takes out those that were undone. Returns the offers that were declined.
/// What became of the notes themselves is left to the next reading.
pub fn follow_decisions(state: &mut State, findings: &[Stored]) -> Vec<Offer> {
    let by_id: HashMap<&String, &Stored> = findings.iter().map(|finding| (&finding.id, finding)).collect();
    let (mut declined, mut back) = (Vec::new(), Vec::new());
    for ((finding, note), offer) in &mut state.offers {
        let finding = by_id.get(finding);
        let status = finding.and_then(|it| it.status);
        let is_taken = status == Some(Status::Approved) && finding.is_some_and(|it| it.mended.contains(note));
        if is_taken && offer.taken_after.is_none() {
            let lineage = state.ledger.entry(offer.row.clone()).or_default();
            offer.taken_after = Some(lineage.latest());
            lineage.join(&offer.arrival.item.versions);
        } else if let Some(before) = offer.taken_after.take_if(|_| !is_taken) {
            state.ledger.entry(offer.row.clone()).and_modify(|it| *it = it.up_to(&before));
            back.push(offer.arrival.clone());
        }
        if !is_taken && matches!(status, Some(Status::Approved | Status::Dismissed)) {
            declined.push(offer.clone());
        }
    }
    state.ledger.retain(|_, lineage| !lineage.is_empty());
    back.into_iter().for_each(|arrival| state.arrive(arrival));
    declined
}

/// At most one proposal for each note, as a second would not fit once the first is approved. Also says which
/// notes wait for a place to go.
pub fn review<'a>(
    here: &'a Here,
    seen: &mut Seen,
    state: &mut State,
    declined: &[Offer],
) -> (Vec<Proposal<'a>>, Vec<String>) {
    let folders = matched(here, state);
    let read_only = library::read_only(here.dirs, &here.config);
    let mut refusals: HashMap<&Row, Vec<&Offer>> = HashMap::new();
    declined.iter().for_each(|offer| refusals.entry(&offer.row).or_default().push(offer));

    let mut by_row: BTreeMap<Row, (&Folder, Vec<Arrival>)> = BTreeMap::new();
    let mut homeless: BTreeMap<(Row, String), Vec<Arrival>> = BTreeMap::new();
    for arrival in std::mem::take(&mut state.arrivals).into_values() {
        let others = match folders.get(&arrival.place()) {
            Some(&folder) => {
                &mut by_row.entry(row_of(&arrival, folder, &state.ledger)).or_insert((folder, Vec::new())).1
            }
            None => homeless.entry((arrival.place(), arrival.name.clone())).or_default(),
        };
        if !others.iter().any(|other| other.item.versions.covers(&arrival.item.versions)) {
            others.retain(|other| !arrival.item.versions.covers(&other.item.versions));
            others.push(arrival);
        }
    }

    let mut proposals = Vec::new();
    for (row, (folder, mut arrivals)) in by_row {
        let is_writable = !read_only.iter().any(|root| folder.path.join(&row.1).starts_with(root));
        if let Some(ours) = present(&row, folder, seen, &state.ledger) {
            let mut own = state.ledger.remove(&row).unwrap_or_default();
            let refused = refusals.get(&row).map_or(&[][..], Vec::as_slice);
            let weigh = |own: &Lineage, it: &Arrival| change::weigh(ours.as_ref(), own, &it.item, refused);
            while let Some(known) = arrivals.iter().position(|it| matches!(weigh(&own, it), Verdict::Known)) {
                own.join(&arrivals.remove(known).item.versions);
                own.settle(ours.as_ref());
            }
            let offered = |arrival: &Arrival| {
                let Verdict::Offer(change) = weigh(&own, arrival) else { return None };
                let topic = change.result().or(ours.as_ref()).filter(|_| folder.holds == Holds::HelixLog);
                let project = topic.map_or_else(|| folder.project.clone(), |it| here.project_of(&it.label));
                let offer = offer(&row, arrival, ours.as_ref(), &change);
                (is_writable && !here.is_private(project.as_deref())).then(|| Proposal {
                    folder,
                    project,
                    ours: ours.clone(),
                    change,
                    offer,
                })
            };
            proposals.extend(arrivals.iter().find_map(offered));
            if !own.is_empty() {
                state.ledger.insert(row.clone(), own);
                seen.notes.insert(row, ours);
            }
        }
        arrivals.into_iter().for_each(|arrival| state.arrive(arrival));
    }
    let mut sizes: BTreeMap<Row, usize> = BTreeMap::new();
    for ((place, _), arrivals) in homeless {
        *sizes.entry(place).or_default() += usize::from(arrivals.iter().any(|it| it.item.now.is_some()));
        arrivals.into_iter().for_each(|arrival| state.arrive(arrival));
    }
    (proposals, sizes.iter().filter_map(|(place, &notes)| waiting(state, place, notes)).collect())
}

fn waiting(state: &State, key: &Row, notes: usize) -> Option<String> {
    let (machine, place) = (state.machines.get(&key.0)?, state.places.get(key).filter(|_| notes > 0)?);
    let cause = match &place.project {
        Some(project) => format!("no one project here is its {}", shorten(&mask(project), 40)),
        None if place.holds == Holds::HelixLog => "no such helix log is read here".to_owned(),
        None => "no such folder is read here".to_owned(),
    };
    Some(format!("{} from {} must wait, as {cause}.", count(notes, "note"), machine.title()))
}

/// This machine's folder for each place that something has arrived from.
fn matched<'a>(here: &'a Here, state: &State) -> HashMap<Row, &'a Folder> {
    let wanted: BTreeSet<Row> = state.arrivals.values().map(Arrival::place).collect();
    let wanted: Vec<(&Row, &Place)> =
        wanted.iter().filter_map(|key| state.places.get_key_value(key)).collect();
    let kinds: HashSet<Holds> = wanted.iter().map(|(_, place)| place.holds).collect();
    let folders: Vec<&Folder> = here.folders.iter().filter(|folder| kinds.contains(&folder.holds)).collect();
    let ours: Vec<_> =
        folders.iter().map(|it| (places::describe(it, here.cache()), it.path.exists())).collect();
    let find = |(key, place): (&Row, &Place)| {
        let siblings: Vec<&Place> = here::rows(&state.places, &key.0, "").map(|(_, place)| place).collect();
        Some((key.clone(), folders[places::find(place, &siblings, &ours)?]))
    };
    wanted.into_iter().filter_map(find).collect()
}

/// Two copies of a log name an entry alike only if they first met it with the same text.
fn row_of(arrival: &Arrival, folder: &Folder, ledger: &Rows<Lineage>) -> Row {
    let row = (here::scope(folder), arrival.name.clone());
    let is_new = folder.holds == Holds::HelixLog && !ledger.contains_key(&row);
    let Some(minute) = bundle::minute(&arrival.name).filter(|_| is_new) else { return row };
    let theirs: HashSet<&str> = arrival.item.versions.digests().collect();
    // Any other name was made up to tell it from an entry that once had its text.
    if !theirs.iter().any(|digest| arrival.name.ends_with(digest)) {
        return row;
    }
    let mut near = here::rows(ledger, &row.0, &format!("{minute} "));
    let same = near.find(|(_, own)| own.digests().any(|digest| theirs.contains(digest)));
    same.map_or(row.clone(), |(name, _)| (row.0.clone(), name.clone()))
}

/// What stands at a row. The outer `None` says that this cannot be told, or that it is not ours to change.
fn present(row: &Row, folder: &Folder, seen: &Seen, ledger: &Rows<Lineage>) -> Option<Option<Whole>> {
    let is_free = || {
        folder.holds == Holds::HelixLog
            || markdown::whole::Reader::new(&folder.path).read(row.1.as_ref()).is_ok_and(|it| it.is_none())
    };
    let is_new = || !seen.closed.contains(&row.0) && !ledger.contains_key(row) && is_free();
    seen.notes.get(row).cloned().or_else(|| is_new().then_some(None))
}

fn offer(row: &Row, arrival: &Arrival, ours: Option<&Whole>, change: &Change) -> Offer {
    let sides = ours.zip(change.result());
    Offer {
        row: row.clone(),
        arrival: arrival.clone(),
        adds: ours.is_none(),
        hunks: sides
            .map(|(old, new)| merge::hunks(&merge::lines(&old.text), &merge::lines(&new.text)))
            .unwrap_or_default(),
        label: sides.filter(|(old, new)| old.label != new.label).map(|(_, new)| merge::line(&new.label)),
        taken_after: None,
    }
}
