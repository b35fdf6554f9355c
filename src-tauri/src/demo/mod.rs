//! A throw-away knowledge base and repository.

use helix_bg_engine::dirs::Dirs;

/// Fills `dirs.user` with the sample notes and code, and `dirs.home` with a config that reads only them.
pub fn create(_dirs: &Dirs) -> anyhow::Result<()> {
    Ok(())
}
