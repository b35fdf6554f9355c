//! Finds the whole records on both sides of a torn one.
//!
//! A torn record's length field swallows whatever helix appended next, so the damage may look like one
//! garbled note in the middle of the file. Text holds no zero bytes and every record's head does, which is
//! how the start of a swallowed record is told from a note's own words.

use std::ops::Range;

use anyhow::Result;

use super::log::{self, Entry, HEADER, Item, item_at};

pub struct Salvage<'a> {
    pub live: Vec<Entry<'a>>,
    /// Bytes that belong to no whole record.
    pub torn: Vec<Range<usize>>,
}

pub fn salvage(data: &[u8]) -> Result<Salvage<'_>> {
    log::check_header(data)?;
    let (mut items, mut torn, mut at) = (Vec::new(), Vec::new(), HEADER.len());
    while at < data.len() {
        match item_at(data, at).filter(|&(_, end)| is_whole(data, at, end)) {
            Some((item, end)) => {
                items.push(item);
                at = end;
            }
            None => {
                let next =
                    (at + 1..data.len()).find(|&next| starts_a_record(data, next)).unwrap_or(data.len());
                torn.push(at..next);
                at = next;
            }
        }
    }
    Ok(Salvage { live: log::live(&items), torn })
}

/// Whether later records begin inside the record at `at..end` and run on to its end or past it.
pub(super) fn has_swallowed_a_record(data: &[u8], at: usize, end: usize) -> bool {
    let Some((item, _)) = item_at(data, at) else { return false };
    let suspect = match item {
        Item::Entry(entry) => {
            data[at + 10..at + 12] != [0, 0]
                || memchr::memchr(0, entry.topic).is_some()
                || memchr::memchr(0, entry.body).is_some()
        }
        Item::Delete(_) => !starts_a_record(data, at),
    };
    // The first bytes of a head need not be zero, so a record that lacked only a few shows by what follows.
    let from = if suspect { at + 1 } else { end.saturating_sub(11).max(at + 1) };
    if !suspect && (end == data.len() || starts_a_record(data, end)) {
        return false;
    }
    let mut start = from;
    while start < end {
        let mut reached = start;
        while reached < end && starts_a_record(data, reached) {
            reached = item_at(data, reached).map_or(end, |(_, next)| next);
        }
        if reached >= end {
            return true;
        }
        start = reached + 1;
    }
    false
}

fn is_whole(data: &[u8], at: usize, end: usize) -> bool {
    // Whatever helix reads without stumbling is kept, however odd.
    let believable = starts_a_record(data, at) || end == data.len() || starts_a_record(data, end);
    believable && !has_swallowed_a_record(data, at, end)
}

/// Whether the bytes at `at` are a whole record such as helix writes.
fn starts_a_record(data: &[u8], at: usize) -> bool {
    match item_at(data, at) {
        Some((Item::Entry(entry), _)) => {
            let clean_topic = !entry.topic.is_empty() && entry.topic.iter().all(|&byte| byte >= b' ');
            data[at + 10..at + 12] == [0, 0] && clean_topic && entry.minute >= 0
        }
        Some((Item::Delete(offset), _)) => {
            let names_an_entry = matches!(item_at(data, offset as usize), Some((Item::Entry(_), _)));
            data[at + 1..at + 4] == [0, 0, 0]
                && (HEADER.len()..at).contains(&(offset as usize))
                && names_an_entry
        }
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::log::tests::{log_of, record};
    use super::super::log::{Log, Record, encode_delete};
    use super::*;

    fn recovered(data: &[u8]) -> Vec<Record> {
        salvage(data).unwrap().live.iter().map(|entry| entry.to_record()).collect()
    }

    #[test]
    fn every_whole_record_survives_a_tear_at_any_byte() {
        let before = [record("ferry/net", "Deleted after the tear."), record("ferry/net", "Kept.")];
        let torn = record("ferry/cli", &"This record is cut short. ".repeat(6));
        let after: Vec<Record> =
            (0..6).map(|i| record("atlas/ui", &format!("Stored later, number {i}."))).collect();
        let (start, whole) = (log_of(&before).len(), log_of(&[before[0].clone(), before[1].clone(), torn]));
        for cut in start + 1..whole.len() {
            for later in [1, 6] {
                let mut data = whole[..cut].to_vec();
                after[..later].iter().for_each(|record| record.encode(&mut data));
                encode_delete(8, &mut data);
                assert_eq!(recovered(&data), [&before[1..], &after[..later]].concat(), "cut at {cut}");
                assert!(Log::parse(&data).unwrap().damage.is_some(), "cut at {cut} went unnoticed");
            }
        }
    }

    #[test]
    fn a_torn_delete_deletes_nothing() {
        let (first, second) = (record("a", "First."), record("b", "Second."));
        let mut whole = log_of(std::slice::from_ref(&first));
        encode_delete(8, &mut whole);
        for missing in 1..8 {
            let mut data = whole[..whole.len() - missing].to_vec();
            second.encode(&mut data);
            assert_eq!(recovered(&data), [first.clone(), second.clone()], "{missing} bytes missing");
        }
    }

    #[test]
    fn odd_but_whole_notes_are_no_damage() {
        let records =
            [record("a", "A note with \0 and \u{1}\u{2} in it."), record("", "No topic."), record("b", "")];
        let data = log_of(&records);
        assert_eq!(Log::parse(&data).unwrap().damage, None);
        assert_eq!(recovered(&data), records);
    }
}
