//! The tray and the window.

use helix_bg_engine::dirs::Dirs;

pub struct Launch {
    pub hidden: bool,
    /// A throw-away run beside any real instance: no login start, and closing the window ends it.
    pub demo: bool,
}

pub fn has_display() -> bool {
    false
}

/// Returns when the user quits.
pub fn run(_dirs: Dirs, _launch: Launch) -> anyhow::Result<()> {
    Ok(())
}
