//! How many findings of one sort may await a decision at a time.

use helix_bg_core::finding::Draft;
use rustc_hash::FxHashMap;

use super::{cross_project, drift, gap, judged, link, loading, overlap, pattern, theme};

/// The findings that share some places, and how many places there are.
pub struct Cap {
    /// Tells apart the caps of one kind.
    pub sort: String,
    pub most: usize,
}

/// Each gives a draft's cap among so many notes, or nothing for a draft that it does not limit.
const CAPS: &[fn(&Draft, usize) -> Option<Cap>] = &[
    drift::cap,
    gap::cap,
    link::cap,
    loading::cap,
    overlap::cap,
    theme::cap,
    judged::repeats::cap,
    pattern::cap,
    cross_project::cap,
];

impl Cap {
    pub fn of(most: usize) -> Self {
        Self { sort: String::new(), most }
    }
}

/// Cuts each kind to its cap. It is given only drafts that await a decision, so a decided one holds no place.
pub fn keep_best(drafts: &mut Vec<Draft>, notes: usize) {
    let mut taken = FxHashMap::default();
    drafts.retain(|draft| {
        let cap = CAPS.iter().find_map(|cap| cap(draft, notes));
        // A cap holds back guesses, and what a judge has read is none.
        cap.filter(|_| !judged::is_judged(draft)).is_none_or(|Cap { sort, most }| {
            let taken = taken.entry((draft.kind, sort)).or_insert(0);
            *taken += 1;
            *taken <= most
        })
    });
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::{Key, Kind};

    use super::*;

    #[test]
    fn each_kind_has_places_of_its_own() {
        let kinds = [Kind::Link, Kind::Theme, Kind::Decay];
        let draft = |i: usize| Draft::new(kinds[i % 3], Key::Natural(i.to_string()), "", 0.5, &[]);
        for (notes, links) in [(3, 5), (1200, 8), (100_000, 10)] {
            let mut drafts: Vec<Draft> = (0..60).map(draft).collect();
            keep_best(&mut drafts, notes);
            assert_eq!(kinds.map(|kind| drafts.iter().filter(|d| d.kind == kind).count()), [links, 4, 20]);
            assert_eq!(drafts[0].key, Key::Natural("0".to_owned()));
        }
    }
}
