//! What the agent talks to: the MCP server, and the set-up of its clients.

pub mod connect;
pub mod mcp;

pub use connect::diagnose;

use helix_bg_engine::api::{Api, Search};
use helix_bg_engine::progress::Report;

/// Brings a search up to date, with the models of this machine.
pub fn update_search(api: &Api, search: &mut Search, report: Report) -> anyhow::Result<()> {
    api.update_search(search, || Ok(helix_bg_models::open(&api.dirs, &api.config()?.models)), report)
}
