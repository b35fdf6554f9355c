//! One look at this machine's notes and the others': what to raise here, and what to send there.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;

use anyhow::{Context, Result};
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Draft, Status};
use helix_bg_core::hash;
use helix_bg_core::problem::Problem;
use helix_bg_core::question::Judgement;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::bundle::{Bundle, Item, Packed};
use super::here::{self, Here, Seen};
use super::incoming::{self, Incoming};
use super::machines::{self, Machine, Own};
use super::seal::Opened;
use super::state::{DISMISSALS, State};
use super::{decisions, places, review};
use crate::apply;
use crate::store::{Store, Stored};

/// What the last round that was stored rested on, if it left anything for a later one to do.
const MEMO: &str = "carry-reviewed";

/// It has changed nothing until it is stored. Meanwhile no decision can be made.
pub struct Round<'a> {
    here: &'a Here<'a>,
    store: &'a Store,
    state: State,
    seen: Seen,
    findings: Vec<Stored>,
    incoming: Vec<Incoming>,
    statuses: Vec<(String, Status)>,
    answers: Vec<Judgement>,
    pub arrived: Arrived,
    _no_writer: File,
}

/// What bundles brought besides findings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrived {
    /// Findings that are dismissed, or pending again, as they are on another machine.
    pub decisions: usize,
    pub answers: usize,
    /// A sentence for each folder of notes that has no place here.
    pub waiting: Vec<String>,
    pub problems: Vec<Problem>,
}

impl<'a> Round<'a> {
    /// If `alone`, what other bundles have brought is left aside, and the round is not for storing.
    pub fn begin(here: &'a Here, store: &'a Store, bundles: Vec<Opened>, alone: bool) -> Result<Self> {
        let no_writer = apply::exclusive(here.dirs)?;
        // Half an approval would look like the user's own change.
        apply::settle(store, here.dirs, true)?;
        apply::notice_lost_writes(store)?;
        let (mut state, findings) = (State::load(store)?, store.all_findings()?);
        let declined = review::follow_decisions(&mut state, &findings);
        let mut seen = here.read(&mut state.ledger);
        if alone {
            state.arrivals.clear();
        }
        let (mut answers, mut dismissals) = (Vec::new(), Vec::new());
        for opened in bundles {
            let machine = signer(here.dirs, store, &opened)?;
            answers.extend(decisions::answers_to_keep(store, opened.bundle.answers, &machine)?);
            dismissals.push(opened.bundle.dismissals);
            state.receive(&opened.signer, machine, opened.bundle.folders);
        }
        let mut ids = HashSet::new();
        answers.retain(|judged| ids.insert(judged.answer.id.clone()));
        let statuses = decisions::reconcile(&mut state.dismissals, &dismissals, &findings, &here.config);
        let (proposals, waiting) = review::review(here, &mut seen, &mut state, &declined);
        let incoming = incoming::word(&proposals, &state)?;
        let problems = std::mem::take(&mut seen.problems);
        let arrived = Arrived { decisions: statuses.len(), answers: answers.len(), waiting, problems };
        Ok(Self {
            here,
            store,
            state,
            seen,
            findings,
            incoming,
            statuses,
            answers,
            arrived,
            _no_writer: no_writer,
        })
    }

    pub fn drafts(&self) -> impl Iterator<Item = &Draft> {
        self.incoming.iter().map(|it| &it.draft)
    }

    pub fn store(&mut self) -> Result<()> {
        let store = self.store;
        store.transaction(|| {
            incoming::raise(std::mem::take(&mut self.incoming), &self.findings, &mut self.state, store)?;
            decisions::decide(store, &self.statuses)?;
            self.answers.iter().try_for_each(|judged| store.save_answer(judged, Timestamp::now()))?;
            self.state.save(store)?;
            let is_open = !self.state.arrivals.is_empty();
            store.set_memo(MEMO, &is_open.then(|| inputs(self.here, store)).transpose()?)
        })
    }

    /// What this machine sends. The round must be stored, as the others will build on these versions.
    pub fn pack(&self, own: &Own) -> Result<Bundle> {
        let mut folders = Vec::new();
        for folder in &self.here.folders {
            let scope = here::scope(folder);
            let item = |(name, now): (&String, &Option<_>)| {
                let versions = self.state.ledger.get(&(scope.clone(), name.clone()))?.clone();
                Some((name.clone(), Item { now: now.clone(), versions }))
            };
            let notes: BTreeMap<String, Item> =
                here::rows(&self.seen.notes, &scope, "").filter_map(item).collect();
            if !notes.is_empty() {
                folders.push(Packed {
                    id: hash::hex([&scope]),
                    place: places::describe(folder, self.here.cache()),
                    notes,
                });
            }
        }
        let bundle = Bundle {
            machine: own.machine.name.clone(),
            made: Timestamp::default(),
            folders,
            dismissals: self
                .state
                .dismissals
                .iter()
                .map(|((_, mark), row)| (mark.clone(), row.count))
                .collect(),
            answers: decisions::answers_to_send(self.store, self.here)?,
        };
        bundle.check().context("the other machines would refuse this one's bundle")?;
        Ok(bundle)
    }
}

/// All that a round reads of this machine.
pub fn inputs(here: &Here, store: &Store) -> Result<String> {
    Ok(format!("{} {} {}", here.stamp, store.last_decision()?, store.answer_count()?))
}

/// After a pass: dismisses what it has raised and another machine has dismissed, and fits the incoming findings to
/// the notes as they are now. Returns whether a decision was made.
pub fn follow(dirs: &Dirs, store: &Store) -> Result<bool> {
    if machines::load(store)?.is_empty() {
        return Ok(false);
    }
    if let Some(reviewed) = store.memo::<String>(MEMO)? {
        let here = Here::list(dirs)?;
        if inputs(&here, store)? != reviewed {
            let mut round = Round::begin(&here, store, Vec::new(), false)?;
            return round.store().map(|()| round.arrived.decisions > 0);
        }
    }
    let config = Config::load(&dirs.config())?;
    let _no_writer = apply::exclusive(dirs)?;
    store.transaction(|| {
        let mut counts = store.carried(DISMISSALS)?;
        let findings = if counts.is_empty() { Vec::new() } else { store.all_findings()? };
        let statuses = decisions::reconcile(&mut counts, &[], &findings, &config);
        decisions::decide(store, &statuses)?;
        store.set_carried(DISMISSALS, &counts).map(|()| !statuses.is_empty())
    })
}

/// Who made a bundle, as far as this machine knows.
pub fn signer(dirs: &Dirs, store: &Store, opened: &Opened) -> Result<Machine> {
    let id = machines::id(&opened.signer);
    let is_own = Own::find(dirs, &Default::default())?.is_some_and(|own| own.public == opened.signer);
    let known = is_own || machines::load(store)?.get(&opened.signer).is_some_and(|it| it.known);
    Ok(Machine { id, name: opened.bundle.machine.clone(), known, made: Some(opened.bundle.made) })
}

/// Says whether the machine with this id is the user's, and words its findings anew.
pub fn trust(dirs: &Dirs, store: &Store, id: &str, known: bool) -> Result<Machine> {
    let machine = {
        let _no_writer = apply::exclusive(dirs)?;
        let mut all = machines::load(store)?;
        let machine = all.values_mut().find(|machine| machine.id.eq_ignore_ascii_case(id.trim()));
        let machine =
            machine.with_context(|| format!("no bundle of a machine with the id {id} has been imported"))?;
        machine.known = known;
        let machine = machine.clone();
        machines::save(store, &all).map(|()| machine)?
    };
    Round::begin(&Here::list(dirs)?, store, Vec::new(), false)?.store().map(|()| machine)
}
