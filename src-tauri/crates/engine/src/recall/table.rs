//! A file of rows that can be looked up by key without reading the rest of it.
//!
//! After the magic come the counts of head bytes, rows and keys; the head; where each row ends; the sorted
//! keys, each a hash above a row number; and the rows. Integers are little-endian and 64 bits wide.

use std::fs::File;
use std::hash::Hasher;
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result};
use helix_bg_core::dirs;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Change it whenever a head or a row changes shape. A file of another version reads as no file.
const MAGIC: &[u8; 8] = b"hbgtbl03";

pub struct Table<Head, Row> {
    bytes: Box<dyn Deref<Target = [u8]>>,
    holds: PhantomData<(Head, Row)>,
}

/// What a row is looked up by. Different keys can share a hash, so callers check the rows that they get.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u32);

impl Key {
    /// FNV-1a, which stays the same from one build to the next. ASCII case is ignored.
    pub fn new(space: u8, text: &str) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write_u8(space);
        text.bytes().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
        Self(hasher.finish() as u32)
    }
}

struct Sections<'a> {
    head: &'a [u8],
    ends: &'a [[u8; 8]],
    keys: &'a [[u8; 8]],
    rows: &'a [u8],
}

impl<Head: Serialize + DeserializeOwned, Row: Serialize + DeserializeOwned> Table<Head, Row> {
    pub fn build<K: IntoIterator<Item = Key>>(
        head: &Head,
        rows: impl IntoIterator<Item = (Row, K)>,
    ) -> Result<Self> {
        let (mut body, mut ends, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        for (number, (row, its_keys)) in (0_u64..).zip(rows) {
            body.extend(postcard::to_stdvec(&row)?);
            ends.push(body.len() as u64);
            let mut own: Vec<u64> = its_keys.into_iter().map(|key| u64::from(key.0) << 32 | number).collect();
            own.sort_unstable();
            own.dedup();
            keys.extend(own);
        }
        keys.sort_unstable();
        let head = postcard::to_stdvec(head)?;
        let counts = [head.len(), ends.len(), keys.len()].map(|count| (count as u64).to_le_bytes());
        let mut bytes = [MAGIC, counts.as_flattened(), &head].concat();
        bytes.reserve_exact((ends.len() + keys.len()) * 8 + body.len());
        ends.into_iter().chain(keys).for_each(|number| bytes.extend_from_slice(&number.to_le_bytes()));
        bytes.append(&mut body);
        Ok(Self { bytes: Box::new(bytes), holds: PhantomData })
    }

    pub fn open(path: &Path) -> Option<Self> {
        // SAFETY: `save` replaces the file by a rename, so a mapped one never changes.
        let map = unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?;
        Some(Self { bytes: Box::new(map), holds: PhantomData })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        dirs::create_private(folder)?;
        helix_bg_core::file::replace_derived(path, &self.bytes)
            .with_context(|| format!("{}: cannot write it", path.display()))
    }

    pub fn head(&self) -> Option<Head> {
        postcard::from_bytes(self.sections()?.head).ok()
    }

    pub fn row(&self, number: u32) -> Option<Row> {
        let Sections { ends, rows, .. } = self.sections()?;
        let end = |number: u32| ends.get(number as usize).map(|end| u64::from_le_bytes(*end) as usize);
        let start = number.checked_sub(1).map_or(Some(0), end)?;
        postcard::from_bytes(rows.get(start..end(number)?)?).ok()
    }

    /// The rows whose bytes hold `word`, which is in lower case, in any ASCII letter case.
    pub fn rows_holding(&self, word: &str) -> Vec<Row> {
        let Some(Sections { ends, rows, .. }) = self.sections() else { return Vec::new() };
        let (finder, mut folded, mut start) = (memchr::memmem::Finder::new(word), Vec::new(), 0);
        let holding = |end: &[u8; 8]| {
            let end = u64::from_le_bytes(*end) as usize;
            let bytes = rows.get(std::mem::replace(&mut start, end)..end)?;
            folded.clear();
            folded.extend_from_slice(bytes);
            folded.make_ascii_lowercase();
            finder.find(&folded).and_then(|_| postcard::from_bytes(bytes).ok())
        };
        ends.iter().filter_map(holding).collect()
    }

    pub fn is_whole(&self) -> bool {
        self.sections().is_some()
    }

    pub fn rows(&self, key: Key) -> impl Iterator<Item = Row> {
        self.find(key).filter_map(|number| self.row(number))
    }

    /// The numbers of the rows that have a key, in order.
    pub fn find(&self, key: Key) -> impl ExactSizeIterator<Item = u32> {
        let keys = self.sections().map_or(&[][..], |sections| sections.keys);
        let hash = |entry: &[u8; 8]| (u64::from_le_bytes(*entry) >> 32) as u32;
        let rest = &keys[keys.partition_point(|entry| hash(entry) < key.0)..];
        // Searching near the start first spares the page faults of a second search of the whole file.
        let near = if rest.get(256).is_some_and(|entry| hash(entry) != key.0) { &rest[..256] } else { rest };
        near[..near.partition_point(|entry| hash(entry) == key.0)]
            .iter()
            .map(|e| u64::from_le_bytes(*e) as u32)
    }

    /// `None` for a file that is cut short, or is not a table.
    fn sections(&self) -> Option<Sections<'_>> {
        let (counts, rest) = self.bytes.strip_prefix(MAGIC)?.split_first_chunk::<24>()?;
        let count = |i: usize| u64::from_le_bytes(counts.as_chunks().0[i]) as usize;
        let (head, rest) = rest.split_at_checked(count(0))?;
        let (ends, rest) = rest.split_at_checked(count(1).checked_mul(8)?)?;
        let (keys, rows) = rest.split_at_checked(count(2).checked_mul(8)?)?;
        let (ends, keys) = (ends.as_chunks().0, keys.as_chunks().0);
        let length = ends.last().map_or(0, |end| u64::from_le_bytes(*end));
        (length == rows.len() as u64).then_some(Sections { head, ends, keys, rows })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> Table<u8, String> {
        let row = |i: u32| (format!("row {i}"), [Key::new(0, "all"), Key::new(1, &(i % 100).to_string())]);
        Table::build(&7, (0..300).map(row)).unwrap()
    }

    #[test]
    fn rows_are_found_by_any_of_their_keys() {
        let table = table();
        assert_eq!(table.head(), Some(7));
        assert_eq!(table.find(Key::new(1, "42")).collect::<Vec<_>>(), [42, 142, 242]);
        assert_eq!(table.find(Key::new(0, "ALL")).len(), 300);
        assert_eq!(table.find(Key::new(0, "42")).len(), 0);
        assert_eq!((table.row(0).unwrap(), table.row(300)), ("row 0".to_owned(), None));
    }

    #[test]
    fn a_file_cut_anywhere_reads_as_empty() {
        let whole = table().bytes.to_vec();
        for length in 0..whole.len() {
            let cut = Table::<u8, String> { bytes: Box::new(whole[..length].to_vec()), holds: PhantomData };
            assert_eq!((cut.head(), cut.row(0), cut.find(Key::new(0, "all")).len()), (None, None, 0));
        }
    }
}
