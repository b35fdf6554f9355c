//! Raises stored secrets and real noise, and scores every note. Shortness and age are never the reason.

mod heap;
pub(super) mod noise;
mod score;
mod secret;

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;
pub use score::{Score, scores};
pub use secret::is_same_secret;
use serde::Serialize;

use helix_bg_core::finding::Draft;

use crate::corpus::Corpus;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    [secret::detect(corpus), noise::detect(corpus), heap::detect(corpus)].concat()
}

/// The detail of each of these findings.
#[derive(Serialize)]
struct Why {
    reason: &'static str,
}

/// Groups values by key, in the order in which the keys first appear.
fn grouped<K: Eq + Hash, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: FxHashMap<K, (usize, Vec<V>)> = FxHashMap::default();
    for (position, (key, value)) in pairs.into_iter().enumerate() {
        groups.entry(key).or_insert((position, Vec::new())).1.push(value);
    }
    let ordered: BTreeMap<_, _> = groups.into_iter().map(|(key, (first, all))| (first, (key, all))).collect();
    ordered.into_values().collect()
}
