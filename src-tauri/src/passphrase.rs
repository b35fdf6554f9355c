//! The passphrase of bundles: from the environment, the system's key store or a prompt, in that order.

use std::io::IsTerminal;

use anyhow::{Context, Result, anyhow, ensure};

const VARIABLE: &str = "HELIX_BG_PASSPHRASE";
/// Whoever holds a bundle can try passphrases for as long as they like.
const FEWEST_CHARACTERS: usize = 12;

/// For when nobody is there to ask.
pub fn stored() -> Result<String> {
    let set = std::env::var(VARIABLE).ok().filter(|text| !text.is_empty());
    set.or_else(|| entry().and_then(|entry| entry.get_password()).ok()).with_context(|| {
        format!("there is no passphrase. Set {VARIABLE}, or keep one in the system's key store through Settings or `helix-bg sync DIR --keep`")
    })
}

/// A new passphrase is typed twice.
pub fn ask(is_new: bool) -> Result<String> {
    match stored() {
        Err(_) if std::io::stdin().is_terminal() => {}
        found => return found,
    }
    let typed = rpassword::prompt_password(if is_new { "Choose a passphrase: " } else { "Passphrase: " })?;
    if is_new {
        ensure_long(&typed)?;
        ensure!(
            rpassword::prompt_password("And again: ")? == typed,
            "the two differ, so nothing was written"
        );
    }
    Ok(typed)
}

/// Puts it in the system's key store.
pub fn keep(passphrase: &str) -> Result<()> {
    ensure_long(passphrase)?;
    entry().and_then(|entry| entry.set_password(passphrase)).map_err(|error| {
        let cause = match error {
            keyring::Error::NoDefaultStore => "none is running".to_owned(),
            other => other.to_string(),
        };
        anyhow!("the system's key store did not take the passphrase ({cause}). Start helix-bg with {VARIABLE} set instead")
    })
}

fn ensure_long(passphrase: &str) -> Result<()> {
    let advice = "such as four unrelated words";
    ensure!(
        passphrase.chars().count() >= FEWEST_CHARACTERS,
        "a passphrase needs {FEWEST_CHARACTERS} characters or more, {advice}"
    );
    Ok(())
}

fn entry() -> keyring::Result<keyring::Entry> {
    keyring::Entry::new("helix-bg", "bundle passphrase")
}
