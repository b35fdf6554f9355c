//! Where this program is, for those who must find it again: agents, the login entry and macOS itself.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The program's path, unless that will be gone at the next login.
pub fn lasting_path() -> Result<PathBuf> {
    let path = std::env::current_exe().and_then(|path| path.canonicalize());
    let path = path.context("cannot tell where this program is")?;
    ensure!(!is_passing(&path), "{}: move helix-bg to Applications, and start it from there", path.display());
    Ok(path)
}

/// Outside an app bundle, macOS would show them as Terminal's.
pub fn can_notify() -> bool {
    !cfg!(target_os = "macos") || std::env::current_exe().is_ok_and(|path| is_in_app(&path))
}

fn is_in_app(program: &Path) -> bool {
    program.parent().is_some_and(|folder| folder.ends_with("Contents/MacOS"))
}

/// An app that runs from its disk image, or from the copy that Gatekeeper makes of a download.
fn is_passing(program: &Path) -> bool {
    let is_on_image = program.ancestors().nth(5) == Some(Path::new("/Volumes"));
    is_in_app(program) && (is_on_image || program.iter().any(|part| part == "AppTranslocation"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_image_or_a_translocated_copy_is_passing() {
        let passing =
            |folder: &str| is_passing(&Path::new(folder).join("helix-bg.app/Contents/MacOS/helix-bg"));
        assert!(passing("/Volumes/helix-bg") && passing("/private/var/folders/x/AppTranslocation/1/d"));
        assert!(!passing("/Applications") && !passing("/Volumes/Work/Applications"));
    }
}
