//! The index from stems back to where they occur.

use rustc_hash::FxHashMap;

use crate::Stem;

/// Imagined texts that share no word with the real ones, so that rarity means something among a handful.
const UNSEEN: f32 = 20.0;

/// For each stem, what has it, in the order of adding.
pub struct Postings<T>(FxHashMap<Stem, Vec<T>>);

impl<T> Postings<T> {
    /// Adds `item`, unless it was the last to be added for this stem.
    pub fn add(&mut self, stem: Stem, item: T)
    where
        T: PartialEq,
    {
        let list = self.list(stem);
        if list.last() != Some(&item) {
            list.push(item);
        }
    }

    pub fn of(&self, stem: Stem) -> &[T] {
        self.0.get(&stem).map_or(&[], Vec::as_slice)
    }

    /// A stem's list, for a caller that sums or trims it.
    pub fn list(&mut self, stem: Stem) -> &mut Vec<T> {
        self.0.entry(stem).or_default()
    }

    /// Every list, in no order.
    pub fn lists(&mut self) -> impl Iterator<Item = &mut Vec<T>> {
        self.0.values_mut()
    }
}

impl<T> Default for Postings<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

/// Inverse document frequency: near 0 for a term in all the texts, 6 for one in one text of a thousand.
pub fn rarity(texts: usize, having: usize) -> f32 {
    ((texts as f32 + UNSEEN) / (having as f32 + 1.0)).ln()
}
