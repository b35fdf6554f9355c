//! Rewrites a damaged log from its whole records.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use helix_bg_core::file::{sync, sync_folder_of};
use helix_bg_core::{dirs, phrase};
use jiff::Timestamp;
use serde::Serialize;

use super::body::Body;
use super::file::{self, LogFile};
use super::log::{HEADER, Log};
use super::salvage::salvage;

/// What a repair did, or would do.
#[derive(Debug, Serialize)]
pub struct Repair {
    pub log: PathBuf,
    pub damaged: bool,
    /// Live notes in the repaired log.
    pub notes: usize,
    /// The topic and first line of each note that helix could not see.
    pub recovered: Vec<String>,
    /// What can be read of each torn record, which is dropped.
    pub torn: Vec<String>,
    pub backup: Option<PathBuf>,
}

/// Repairs the log in `dir` after copying it into `backups`. With no `backups`, it only previews.
pub fn repair(dir: &Path, backups: Option<&Path>) -> Result<Repair> {
    let mut log = if backups.is_some() { LogFile::for_writing(dir)? } else { LogFile::for_preview(dir)? };
    let name = log.path.display().to_string();
    let seen = Log::parse(&log.data).context(name.clone())?;
    let mut repair = Repair {
        log: log.path.clone(),
        damaged: seen.damage.is_some(),
        notes: seen.live.len(),
        recovered: Vec::new(),
        torn: Vec::new(),
        backup: None,
    };
    if !repair.damaged {
        return Ok(repair);
    }
    let whole = salvage(&log.data)?;
    let mut repaired = HEADER.to_vec();
    for entry in &whole.live {
        entry.to_record().encode(&mut repaired);
        if seen.live.binary_search_by_key(&entry.offset, |seen| seen.offset).is_err() {
            let first_line = phrase::headline(&Body::parse(entry.body).text(), 80);
            let topic = String::from_utf8_lossy(entry.topic);
            repair.recovered.push(format!("{}: {first_line}", helix_bg_core::secrets::mask(&topic)));
        }
    }
    repair.notes = whole.live.len();
    for range in whole.torn {
        let readable = String::from_utf8_lossy(log.data[range.clone()].get(12..).unwrap_or_default());
        let readable =
            phrase::shorten(&helix_bg_core::secrets::mask(&readable).replace(char::is_control, " "), 80);
        repair.torn.push(format!(
            "{} at byte {}: {readable}",
            phrase::count(range.len(), "byte"),
            range.start
        ));
    }
    if let Some(backups) = backups {
        repair.backup = Some(back_up(&log.data, backups)?);
        ensure!(
            !log.follow_compaction()?,
            "{name}: helix replaced the log during the repair; the old one is backed up"
        );
        helix_bg_core::file::replace(&log.path, &repaired)
            .with_context(|| format!("{name}: cannot write, so the log is as it was"))?;
        file::tell_helix();
    }
    Ok(repair)
}

fn back_up(data: &[u8], backups: &Path) -> Result<PathBuf> {
    dirs::create_private(backups)?;
    let prefix = format!("data-{}-", Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let write = || -> Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix(&prefix).suffix(".log").tempfile_in(backups)?;
        file.write_all(data)?;
        sync(file.as_file())?;
        let path = file.keep()?.1;
        sync_folder_of(&path)?;
        Ok(path)
    };
    write()
        .with_context(|| format!("{}: cannot write the backup, so nothing was repaired", backups.display()))
}
