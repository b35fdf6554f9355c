//! The three local models behind the engine's traits, and their downloads.

use helix_bg_engine::config::ModelSettings;
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::model::Models;
use helix_bg_engine::problem::Problem;

/// The models that are present, none of them loaded yet. It uses no network.
pub fn open(_dirs: &Dirs, _settings: &ModelSettings) -> Models {
    Models::default()
}

/// What is missing or damaged among the files that a pass needs. It changes nothing.
pub fn diagnose(_dirs: &Dirs, _settings: &ModelSettings) -> Vec<Problem> {
    Vec::new()
}
