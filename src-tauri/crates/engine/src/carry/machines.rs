//! This machine's key and name, and the other machines that it has heard from.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use ed25519_dalek::SigningKey;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::{file, hash};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::store::Store;

const MEMO: &str = "machines";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Machine {
    /// A hash of its public key, for people to compare.
    pub id: String,
    /// What it calls itself, which proves nothing.
    pub name: String,
    /// It is this machine, or the user has said that it is theirs.
    pub known: bool,
    /// When its latest bundle was made, by its own clock.
    #[ts(type = "string | null")]
    pub made: Option<Timestamp>,
}

/// By public key.
pub type Machines = BTreeMap<String, Machine>;

pub struct Own {
    pub key: SigningKey,
    /// In hexadecimal.
    pub public: String,
    pub machine: Machine,
    /// Its file in a shared folder. A machine that was cloned from another has that one's key, but not its inode.
    pub file: String,
}

impl Machine {
    /// Its name, and whether that may be believed.
    pub fn title(&self) -> String {
        format!("{}{}", self.name, if self.known { "" } else { " (unknown signer)" })
    }
}

pub fn load(store: &Store) -> Result<Machines> {
    Ok(store.memo(MEMO)?.unwrap_or_default())
}

pub fn save(store: &Store, machines: &Machines) -> Result<()> {
    if load(store)? == *machines { Ok(()) } else { store.set_memo(MEMO, machines) }
}

pub fn id(public_key: &str) -> String {
    let digits = hash::hex([public_key]);
    [0, 4, 8, 12].map(|at| &digits[at..at + 4]).join("-")
}

impl Own {
    /// Makes the key if there is none.
    pub fn get(dirs: &Dirs, config: &Config) -> Result<Self> {
        let path = key_file(dirs);
        if !path.exists() {
            let mut seed = [0; 32];
            getrandom::fill(&mut seed).map_err(|error| anyhow!("no random numbers for a key: {error}"))?;
            let mut new = tempfile::NamedTempFile::new_in(&dirs.home)?;
            new.write_all(&seed).and_then(|()| file::sync(new.as_file()))?;
            // If another process was quicker, its key stands.
            let _ = new.persist_noclobber(&path);
        }
        Self::find(dirs, config)?.with_context(|| format!("{}: cannot be written", path.display()))
    }

    pub fn find(dirs: &Dirs, config: &Config) -> Result<Option<Self>> {
        let path = key_file(dirs);
        let Ok(metadata) = path.metadata() else { return Ok(None) };
        let seed = std::fs::read(&path).with_context(|| path.display().to_string())?.try_into().ok();
        let advice =
            "this machine's key is damaged. Delete it, and the other machines will meet a new signer";
        let key = SigningKey::from_bytes(&seed.with_context(|| format!("{}: {advice}", path.display()))?);
        let public = hex::encode(key.verifying_key());
        let name = config.sync.name.clone().filter(|name| !name.trim().is_empty()).unwrap_or_else(host_name);
        Ok(Some(Self {
            file: format!("{}.bundle", hash::hex([&public, &metadata.ino().to_string()])),
            machine: Machine { id: id(&public), name, known: true, made: None },
            key,
            public,
        }))
    }
}

fn key_file(dirs: &Dirs) -> PathBuf {
    dirs.home.join("signing.key")
}

fn host_name() -> String {
    let mut name = [0_u8; 256];
    // SAFETY: it writes at most the length that it is given, which leaves the last zero in place.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
    name.split('.').next().filter(|name| !name.is_empty()).unwrap_or("another machine").to_owned()
}
