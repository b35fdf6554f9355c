//! Opens a file in the user's editor, at a line.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The editors that have a window of their own, and how each is given a line.
const EDITORS: [(&str, &[&str]); 6] = [
    ("code", &["--goto", "{file}:{line}"]),
    ("cursor", &["--goto", "{file}:{line}"]),
    ("zed", &["{file}:{line}"]),
    ("subl", &["{file}:{line}"]),
    ("idea", &["--line", "{line}", "{file}"]),
    ("gvim", &["+{line}", "{file}"]),
];
/// An app that was started from the Finder has neither on its `PATH`.
const USUAL_FOLDERS: [&str; 2] = ["/opt/homebrew/bin", "/usr/local/bin"];
/// `xdg-open` would run some other kinds of file, and a note may import any.
const PLAIN_TEXT: [&str; 5] = ["md", "markdown", "mdc", "txt", "toml"];

/// `chosen` is `editor` in the configuration.
pub fn open(chosen: &str, path: &Path, line: u32) -> Result<()> {
    ensure!(path.is_absolute() && path.is_file(), "{}: the file is no longer there", path.display());
    let words = command(chosen, path)?;
    let (file, line) = (path.to_string_lossy(), line.to_string());
    let arguments = words[1..].iter().map(|word| word.replace("{line}", &line).replace("{file}", &file));
    let program = installed(&words[0]).unwrap_or_else(|| PathBuf::from(&words[0]));
    let editor = Command::new(program).args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).spawn();
    let mut editor = editor.with_context(|| format!("{file}: cannot run {} to open it", words[0]))?;
    // It may last as long as the editor's window does.
    std::thread::spawn(move || editor.wait());
    Ok(())
}

/// The program and its arguments, with `{file}` and `{line}` yet to be filled in.
fn command(chosen: &str, path: &Path) -> Result<Vec<String>> {
    let mut words = shlex::split(chosen).context("editor in config.toml has a quote that is not closed")?;
    if words.is_empty() {
        words.extend(EDITORS.iter().find(|(name, _)| installed(name).is_some()).map(|it| it.0.to_owned()));
    }
    if words.is_empty() {
        let is_plain = PLAIN_TEXT.iter().any(|kind| path.extension() == Some(kind.as_ref()));
        let is_mac = cfg!(target_os = "macos");
        ensure!(is_mac || is_plain, "{}: name an editor in config.toml to open it", path.display());
        words = if is_mac { vec!["open".into(), "-t".into()] } else { vec!["xdg-open".into()] };
    }
    if !chosen.contains("{file}") {
        let known = EDITORS.iter().find(|(name, _)| Path::new(&words[0]).ends_with(name));
        words.extend(known.map_or(&["{file}"][..], |it| it.1).iter().map(|&word| word.to_owned()));
    }
    Ok(words)
}

fn installed(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(USUAL_FOLDERS.map(PathBuf::from));
    folders.filter(|folder| folder.is_absolute()).map(|folder| folder.join(program)).find(|it| it.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_editor_is_given_the_line_and_any_other_what_the_user_says() {
        let command = |chosen| command(chosen, Path::new("/a.md")).unwrap().join("|");
        assert_eq!(command("'/my apps/code' -r"), "/my apps/code|-r|--goto|{file}:{line}");
        assert_eq!(command("kitty vim +{line} {file}"), "kitty|vim|+{line}|{file}");
        assert_eq!(command("mousepad"), "mousepad|{file}");
    }
}
