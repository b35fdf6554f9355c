//! A bundle's file: signed, then compressed, then encrypted with `age`.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use age::secrecy::SecretString;
use age::{DecryptError, scrypt};
use anyhow::{Context, Result, anyhow, bail, ensure};
use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use helix_bg_core::phrase::shorten;
use helix_bg_core::secrets::mask;
use hex::FromHex;

use super::bundle::Bundle;

const FORMAT: u32 = 1;
const MAGIC: &str = "helix-bg bundle ";
const AGE_MAGIC: &[u8] = b"age-encryption.org/";
/// For the file, and for what it unpacks to.
const LARGEST_BYTES: usize = 128 << 20;
/// scrypt's cost as a power of two: age's own choice, which takes 256 MB. Each step doubles it.
const WORK: u8 = if cfg!(test) { 1 } else { 18 };
const MOST_WORK: u8 = if cfg!(test) { 18 } else { 20 };

const DAMAGED: &str = "the bundle is cut short or altered";

pub struct Opened {
    /// Its public key, in hexadecimal.
    pub signer: String,
    pub bundle: Bundle,
}

/// age cannot tell this from a change to the few bytes that hold the file's key.
#[derive(Debug, thiserror::Error)]
#[error("the passphrase does not open this bundle")]
pub struct WrongPassphrase;

pub fn seal(bundle: &Bundle, key: &SigningKey, passphrase: &str) -> Result<Vec<u8>> {
    let plain = signed(&serde_json::to_vec(bundle)?, key);
    ensure!(plain.len() <= LARGEST_BYTES, "the bundle would pass its limit of 128 MiB");
    encrypted(&plain, passphrase)
}

/// The error does not name the file.
pub fn open(bytes: &[u8], passphrase: &str) -> Result<Opened> {
    let mut identity = scrypt::Identity::new(SecretString::from(passphrase));
    identity.set_max_work_factor(MOST_WORK);
    let packed = age::decrypt(&identity, bytes).map_err(|error| match error {
        DecryptError::DecryptionFailed => WrongPassphrase.into(),
        DecryptError::NoMatchingKeys => anyhow!("this is not a bundle, as no passphrase locks it"),
        DecryptError::ExcessiveWork { .. } => {
            anyhow!("opening it would take more than the limit of 1 GiB of memory")
        }
        _ => anyhow!(DAMAGED),
    })?;
    let mut plain = Vec::new();
    let unpacked = GzDecoder::new(&packed[..]).take(LARGEST_BYTES as u64 + 1).read_to_end(&mut plain);
    unpacked.ok().context("this file is encrypted with age, but is not a bundle")?;
    ensure!(plain.len() <= LARGEST_BYTES, "the bundle unpacks to more than the limit of 128 MiB");
    verified(&plain)
}

/// Refuses what cannot be a bundle before any passphrase is asked for. The error does not name the file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let (metadata, too_large) = (path.metadata()?, "the file is over the limit of 128 MiB for a bundle");
    // Opening a named pipe would wait for ever.
    ensure!(metadata.is_file(), "this is not a regular file");
    ensure!(metadata.len() <= LARGEST_BYTES as u64, too_large);
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_BYTES as u64).read_to_end(&mut bytes)?;
    ensure!(!AGE_MAGIC.starts_with(&bytes), DAMAGED);
    ensure!(bytes.starts_with(AGE_MAGIC), "this is not a bundle");
    Ok(bytes)
}

/// The key and the signature stand on a line each, between the format's and the JSON.
pub(super) fn signed(json: &[u8], key: &SigningKey) -> Vec<u8> {
    let first = format!("{MAGIC}{FORMAT}\n");
    let signature = key.sign(&[first.as_bytes(), json].concat()).to_bytes();
    [format!("{first}{}\n{}\n", hex::encode(key.verifying_key()), hex::encode(signature)).as_bytes(), json]
        .concat()
}

pub(super) fn encrypted(plain: &[u8], passphrase: &str) -> Result<Vec<u8>> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(plain)?;
    let mut recipient = scrypt::Recipient::new(SecretString::from(passphrase));
    recipient.set_work_factor(WORK);
    Ok(age::encrypt(&recipient, &packed.finish()?)?)
}

pub(super) fn verified(plain: &[u8]) -> Result<Opened> {
    let mut parts = plain.splitn(4, |&byte| byte == b'\n');
    let [first, key, signature, json] = [(); 4].map(|()| parts.next().unwrap_or_default());
    match str::from_utf8(first).ok().and_then(|line| line.strip_prefix(MAGIC)?.parse::<u32>().ok()) {
        Some(FORMAT) => {}
        Some(format) if format > FORMAT => {
            bail!(
                "a newer helix-bg made this bundle (format {format}; this one reads {FORMAT}). Upgrade helix-bg"
            )
        }
        _ => bail!("this file is encrypted with age, but is not a bundle"),
    }
    let verify = || {
        let key = VerifyingKey::from_bytes(&FromHex::from_hex(key).ok()?).ok()?;
        let signature = Signature::from_bytes(&FromHex::from_hex(signature).ok()?);
        key.verify_strict(&[first, b"\n", json].concat(), &signature).ok().map(|()| hex::encode(key))
    };
    let signer =
        verify().context("the bundle's signature does not fit, so it was altered after it was made")?;
    let malformed = |error: serde_json::Error| anyhow!("{}", shorten(&mask(&error.to_string()), 200));
    let checked =
        serde_json::from_slice(json).map_err(malformed).and_then(|it: Bundle| it.check().map(|()| it));
    let mut bundle = checked.context("the bundle is refused")?;
    bundle.machine = shorten(&mask(&bundle.machine).replace(char::is_control, " "), 40);
    Ok(Opened { signer, bundle })
}
