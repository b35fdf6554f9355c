//! The system's login entry, which always follows `app.start_at_login`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tauri::AppHandle;
use tauri_plugin_autostart::ManagerExt;

use super::{HIDDEN_FLAG, Shell};
use crate::installed;

pub fn set_entry(app: &AppHandle, wanted: bool) -> Result<()> {
    let changed = match wanted {
        true if cfg!(target_os = "macos") => {
            write_agent(&Shell::of(app).dirs.user, &installed::lasting_path()?)
        }
        true => app.autolaunch().enable().map_err(Into::into),
        false => app.autolaunch().disable().map_err(Into::into),
    };
    changed.context("the login entry could not be changed")
}

/// macOS announces each write with a banner, and throttles an agent that is not `Interactive`.
fn write_agent(home: &Path, program: &Path) -> Result<()> {
    let program = program.to_string_lossy().replace('&', "&amp;").replace('<', "&lt;");
    let agent = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>helix-bg</string>
  <key>ProgramArguments</key><array><string>{program}</string><string>{HIDDEN_FLAG}</string></array>
  <key>RunAtLoad</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
    );
    let folder = home.join("Library/LaunchAgents");
    let path = folder.join("helix-bg.plist");
    if !fs::read_to_string(&path).is_ok_and(|old| old == agent) {
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, agent));
        written.with_context(|| path.display().to_string())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn the_agent_is_written_only_when_it_differs() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("Library/LaunchAgents/helix-bg.plist");
        write_agent(home.path(), Path::new("/R&D/helix-bg")).unwrap();
        assert!(fs::read_to_string(&path).unwrap().contains("<string>/R&amp;D/helix-bg</string>"));
        fs::File::open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        write_agent(home.path(), Path::new("/R&D/helix-bg")).unwrap();
        assert_eq!(path.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
        write_agent(home.path(), Path::new("/moved/helix-bg")).unwrap();
        assert!(fs::read_to_string(&path).unwrap().contains("/moved/"));
    }
}
