//! What is kept from one import or sync to the next. It is changed in memory and then saved whole, or not at all.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::bundle::{Item, Packed, Place};
use super::lineage::Lineage;
use super::machines::{self, Machine, Machines};
use super::merge::{Hunk, Line};
use crate::store::{Rows, Store};

pub const DISMISSALS: &str = "dismissals";

pub struct State {
    pub machines: Machines,
    /// The versions of this machine's notes, by folder and name.
    pub ledger: Rows<Lineage>,
    /// The other machines' folders, by signer and id.
    pub places: Rows<Place>,
    /// What they have and this machine may lack, by signer and by a name that tells versions apart.
    pub arrivals: Rows<Arrival>,
    /// What each incoming finding stands for, by finding and note.
    pub offers: Rows<Offer>,
    /// By the finding's mark, with no scope.
    pub dismissals: Rows<Dismissal>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Arrival {
    pub signer: String,
    /// The id of its folder there.
    pub folder: String,
    pub name: String,
    pub item: Item,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    /// The note's row in the ledger.
    pub row: (String, String),
    pub arrival: Arrival,
    /// It brings a note that this machine lacks.
    pub adds: bool,
    /// What its first action would change.
    pub hunks: Vec<Hunk>,
    pub label: Option<Line>,
    /// Once it is approved and in the ledger, the row's latest versions before that, for an undo.
    pub taken_after: Option<Vec<String>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Dismissal {
    /// Odd while it is dismissed.
    pub count: u32,
    /// Whether it was dismissed on this machine at the last look.
    pub was_here: bool,
}

impl State {
    pub fn load(store: &Store) -> Result<Self> {
        Ok(Self {
            machines: machines::load(store)?,
            ledger: store.carried("ledger")?,
            places: store.carried("places")?,
            arrivals: store.carried("arrivals")?,
            offers: store.carried("offers")?,
            dismissals: store.carried(DISMISSALS)?,
        })
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        machines::save(store, &self.machines)?;
        store.set_carried("ledger", &self.ledger)?;
        store.set_carried("places", &self.places)?;
        store.set_carried("arrivals", &self.arrivals)?;
        store.set_carried("offers", &self.offers)?;
        store.set_carried(DISMISSALS, &self.dismissals)
    }

    /// Takes a bundle's notes in as arrivals. A folder that its machine no longer sends is forgotten.
    pub fn receive(&mut self, signer: &str, machine: Machine, folders: Vec<Packed>) {
        self.machines.insert(signer.to_owned(), machine);
        self.places.retain(|(from, _), _| from != signer);
        for Packed { id, place, notes } in folders {
            for (name, item) in notes {
                self.arrive(Arrival { signer: signer.to_owned(), folder: id.clone(), name, item });
            }
            self.places.insert((signer.to_owned(), id), place);
        }
        self.arrivals.retain(|_, it| self.places.contains_key(&it.place()));
    }

    pub fn arrive(&mut self, arrival: Arrival) {
        let name =
            format!("{}\n{}\n{}", arrival.folder, arrival.name, arrival.item.versions.latest().join(" "));
        self.arrivals.insert((arrival.signer.clone(), name), arrival);
    }
}

impl Arrival {
    pub fn place(&self) -> (String, String) {
        (self.signer.clone(), self.folder.clone())
    }
}
