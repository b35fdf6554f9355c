//! The command line.

mod check;
mod connect;
mod export;
mod mcp;
mod models;
pub mod output;
mod recall;
mod sources;

use helix_bg_engine::dirs::Dirs;

/// What every command is given.
pub struct Context {
    pub dirs: Dirs,
    pub json: bool,
}

pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::SUCCESS
}
