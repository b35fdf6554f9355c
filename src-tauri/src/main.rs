//! The `helix-bg` program: the tray app, its worker and the command line.

mod agent;
mod cli;
mod demo;
#[cfg(feature = "desktop")]
mod desktop;

fn main() -> std::process::ExitCode {
    cli::main()
}
