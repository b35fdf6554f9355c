//! Content hashes, for versions, identities and cache keys.

use sha2::{Digest, Sha256};

pub type Hash = [u8; 16];

/// Hashes a list of parts. Each is preceded by its length, so `["ab", "c"]` differs from `["a", "bc"]`.
pub fn of<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Hash {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let digest = hasher.finalize();
    std::array::from_fn(|i| digest[i])
}

/// The first 64 bits of [`of`], in hexadecimal.
pub fn hex<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    format!("{:016x}", u128::from_be_bytes(of(parts)) >> 64)
}
