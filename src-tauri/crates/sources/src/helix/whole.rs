//! A log's entries as they travel between machines.
//!
//! Links stay behind, as they are positions in this machine's log. So does what helix stores by itself.

use std::path::Path;

use anyhow::{Result, ensure};
use helix_bg_core::finding::{Address, Put, Whole};
use helix_bg_core::secrets::mask;
use helix_bg_core::source::LARGEST_NOTE;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::body::{Body, OUR_SOURCE};
use super::log::{Entry, Log, Record};
use super::rewrite::Rewrite;
use super::writer::checked_topic;
use super::{log_path, time_of};
use crate::unmask::unmask;

pub struct Logged {
    pub minute: i32,
    /// As it is written, where the label of `whole` is masked.
    pub topic: String,
    pub is_insight: bool,
    pub whole: Whole,
}

/// Fails on a damaged log, whose lost notes were not deleted.
pub fn read(folder: &Path) -> Result<Vec<Logged>> {
    let data = super::read::map(&log_path(folder))?;
    let log = Log::parse(&data)?;
    ensure!(log.damage.is_none(), "the log is damaged or is being written, so it is left out");
    let logged = |entry: &Entry| {
        let body = Body::parse(entry.body);
        let is_insight = body.values("source").iter().any(|cite| cite == OUR_SOURCE);
        let is_machine_made = !is_insight && body.tags().iter().any(|tag| tag == "auto");
        (!is_machine_made && entry.body.len() <= LARGEST_NOTE).then(|| Logged {
            minute: entry.minute,
            topic: String::from_utf8_lossy(entry.topic).into_owned(),
            is_insight,
            whole: whole(entry),
        })
    };
    Ok(log.live.iter().filter_map(logged).collect())
}

pub fn time(minute: i32) -> Option<Timestamp> {
    time_of(minute, &TimeZone::system())
}

/// `None` if the log is not as `put` expects. Exact twins travel as one note, and so change as one.
pub(super) fn put(put: &Put, rewrite: &mut Rewrite) -> Result<Option<()>> {
    let (Address::Minute(minute), live) = (&put.address, rewrite.live) else { return Ok(None) };
    let slots_of = |digest: &str| -> Vec<usize> {
        let near = (0..live.len()).filter(|&slot| live[slot].minute == *minute);
        near.filter(|&slot| whole(&live[slot]).digest() == digest).collect()
    };
    let record = |new: &Whole, old: &[u8]| -> Result<Record> {
        ensure!(new.text.len() <= LARGEST_NOTE, "the note is over the limit of 1 MiB");
        let body = unmask(&unlinked(new.text.as_bytes()), &unlinked(old)).into_bytes();
        Ok(Record { minute: *minute, topic: checked_topic(&new.label)?, body })
    };
    let slots = put.was.as_deref().map(slots_of).unwrap_or_default();
    match &put.whole {
        Some(new) if put.was.is_none() && slots_of(&new.digest()).is_empty() => {
            rewrite.add(record(new, &[])?);
        }
        _ if slots.is_empty() => return Ok(None),
        Some(new) if put.was == Some(new.digest()) => {}
        Some(new) => {
            for slot in slots {
                rewrite.replace(slot, record(new, live[slot].body)?);
            }
        }
        None => slots.into_iter().for_each(|slot| rewrite.retire(slot, None)),
    }
    Ok(Some(()))
}

fn whole(entry: &Entry) -> Whole {
    let label = mask(&String::from_utf8_lossy(entry.topic)).into_owned();
    Whole { label, text: mask(&unlinked(entry.body)).into_owned() }
}

fn unlinked(body: &[u8]) -> String {
    let body = Body::parse(&Body::parse(body).with("links", "")).with("linked from", "");
    String::from_utf8_lossy(&body).replace("\r\n", "\n")
}
