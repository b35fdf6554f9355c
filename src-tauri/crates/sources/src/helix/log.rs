//! The bytes of `data.log`: a header, then entry and delete records.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::salvage;

pub const HEADER: &[u8; 8] = b"AMRL\x01\0\0\0";
/// The length field is one byte.
pub const LONGEST_TOPIC: usize = u8::MAX as usize;
/// Offsets are 32 bits.
pub const LARGEST_LOG: u64 = u32::MAX as u64;

const ENTRY: u8 = 1;
const DELETE: u8 = 2;
const ENTRY_HEAD: usize = 12;
const DELETE_LENGTH: usize = 8;

/// A log as helix reads it.
pub struct Log<'a> {
    /// The entries that no delete names, in file order.
    pub live: Vec<Entry<'a>>,
    /// The offset of a torn record, from which on helix reads nothing or nonsense.
    pub damage: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub offset: u32,
    /// Minutes since 1970 on the local wall clock, or 0.
    pub minute: i32,
    pub topic: &'a [u8],
    pub body: &'a [u8],
}

/// An entry that owns its bytes, which need not be UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub minute: i32,
    #[serde(with = "text_or_bytes")]
    pub topic: Vec<u8>,
    #[serde(with = "text_or_bytes")]
    pub body: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Entry(Entry<'a>),
    Delete(u32),
}

impl<'a> Log<'a> {
    pub fn parse(data: &'a [u8]) -> Result<Self> {
        check_header(data)?;
        let (mut items, mut at, mut damage) = (Vec::new(), HEADER.len(), None);
        while at < data.len() {
            let Some((item, end)) = item_at(data, at) else {
                damage = damage.or(Some(at));
                break;
            };
            if damage.is_none() && salvage::has_swallowed_a_record(data, at, end) {
                damage = Some(at);
            }
            items.push(item);
            at = end;
        }
        Ok(Self { live: live(&items), damage })
    }
}

pub(super) fn check_header(data: &[u8]) -> Result<()> {
    ensure!(data.len() as u64 <= LARGEST_LOG, "the file is over the limit of 4 GiB for a helix log");
    match data.first_chunk::<8>() {
        Some(header) if header == HEADER => Ok(()),
        Some([b'A', b'M', b'R', b'L', version @ ..]) => {
            bail!("the log is version {}, and helix-bg reads only version 1", u32::from_le_bytes(*version))
        }
        _ if data.is_empty() => bail!("the file is empty, without even a helix log's header"),
        _ => bail!("this is not a helix log, which starts with AMRL and a version"),
    }
}

/// The whole record at an offset and where it ends. A length field is only ever compared with the file's.
pub(super) fn item_at(data: &[u8], at: usize) -> Option<(Item<'_>, usize)> {
    let rest = data.get(at..)?;
    let word = |from: usize| rest.get(from..)?.first_chunk::<4>().copied();
    match *rest.first()? {
        DELETE => Some((Item::Delete(u32::from_le_bytes(word(4)?)), at + DELETE_LENGTH)),
        ENTRY => {
            let (topic, rest) = rest.get(ENTRY_HEAD..)?.split_at_checked(usize::from(rest[1]))?;
            let body = rest.get(..u32::from_le_bytes(word(2)?) as usize)?;
            let entry = Entry { offset: at as u32, minute: i32::from_le_bytes(word(6)?), topic, body };
            Some((Item::Entry(entry), at + ENTRY_HEAD + topic.len() + body.len()))
        }
        _ => None,
    }
}

pub(super) fn live<'a>(items: &[Item<'a>]) -> Vec<Entry<'a>> {
    let deleted: rustc_hash::FxHashSet<u32> = items
        .iter()
        .filter_map(|item| if let Item::Delete(offset) = item { Some(*offset) } else { None })
        .collect();
    let kept = |item: &Item<'a>| match item {
        Item::Entry(entry) if !deleted.contains(&entry.offset) => Some(*entry),
        _ => None,
    };
    items.iter().filter_map(kept).collect()
}

pub fn encode_delete(offset: u32, out: &mut Vec<u8>) {
    out.extend([DELETE, 0, 0, 0]);
    out.extend(offset.to_le_bytes());
}

impl Entry<'_> {
    pub fn to_record(self) -> Record {
        Record { minute: self.minute, topic: self.topic.to_vec(), body: self.body.to_vec() }
    }

    pub fn is(&self, record: &Record) -> bool {
        self.minute == record.minute && self.topic == record.topic && self.body == record.body
    }
}

impl Record {
    /// Panics on a topic over [`LONGEST_TOPIC`], which would corrupt the log.
    pub fn encode(&self, out: &mut Vec<u8>) {
        out.extend([ENTRY, u8::try_from(self.topic.len()).expect("the topic's length was checked")]);
        out.extend((self.body.len() as u32).to_le_bytes());
        out.extend(self.minute.to_le_bytes());
        out.extend([0, 0]);
        out.extend(&self.topic);
        out.extend(&self.body);
    }
}

/// Stores bytes as a JSON string where they are UTF-8, and else as a list of numbers.
mod text_or_bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        match str::from_utf8(bytes) {
            Ok(text) => serializer.serialize_str(text),
            Err(_) => serializer.collect_seq(bytes),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Text(String),
            Bytes(Vec<u8>),
        }
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into_bytes(),
            Stored::Bytes(bytes) => bytes,
        })
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;

    use super::*;

    pub fn record(topic: &str, body: &str) -> Record {
        Record { minute: 29_500_000, topic: topic.into(), body: body.into() }
    }

    pub fn log_of(records: &[Record]) -> Vec<u8> {
        let mut data = HEADER.to_vec();
        records.iter().for_each(|record| record.encode(&mut data));
        data
    }

    #[test]
    fn a_delete_removes_the_entry_that_it_names() {
        let mut data = log_of(&[record("a", "one"), record("b", "two")]);
        encode_delete(8, &mut data);
        let log = Log::parse(&data).unwrap();
        assert_eq!(log.live.iter().map(|entry| entry.to_record()).collect::<Vec<_>>(), [record("b", "two")]);
        assert_eq!(log.damage, None);
    }

    #[test]
    fn every_cut_inside_a_record_is_damage() {
        let whole = log_of(&[record("a", "one")]).len();
        let data = log_of(&[record("a", "one"), record("b", "two")]);
        for cut in whole + 1..data.len() {
            let log = Log::parse(&data[..cut]).unwrap();
            assert_eq!((log.live.len(), log.damage), (1, Some(whole)), "cut at {cut}");
        }
    }

    #[test]
    fn a_length_of_four_gibibytes_is_only_damage() {
        let mut data = log_of(&[record("a", "one")]);
        data[10..14].copy_from_slice(&u32::MAX.to_le_bytes());
        assert_eq!(Log::parse(&data).unwrap().damage, Some(8));
    }

    #[test]
    fn other_files_are_refused_with_the_cause() {
        for (data, cause) in
            [(&b""[..], "empty"), (b"# Notes\n", "not a helix log"), (b"AMRL\x07\0\0\0", "version 7")]
        {
            assert!(Log::parse(data).err().unwrap().to_string().contains(cause));
        }
    }

    proptest! {
        #![proptest_config(helix_bg_fixture::seeded(512))]

        #[test]
        fn no_bytes_make_the_parsers_panic(tail in prop::collection::vec(prop_oneof![0..4_u8, any::<u8>()], 0..200)) {
            let data = [HEADER.as_slice(), &tail].concat();
            let log = Log::parse(&data).unwrap();
            prop_assert!(log.live.iter().all(|entry| entry.offset as usize + entry.body.len() <= data.len()));
            prop_assert!(salvage::salvage(&data).unwrap().torn.iter().all(|range| range.end <= data.len()));
        }
    }
}
