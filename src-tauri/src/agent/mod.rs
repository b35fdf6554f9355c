//! What the agent talks to: the MCP server, and the set-up of its clients.

use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::problem::Problem;

/// What is wrong with the connections that `connect` made. It changes nothing.
pub fn diagnose(_dirs: &Dirs) -> Vec<Problem> {
    Vec::new()
}
