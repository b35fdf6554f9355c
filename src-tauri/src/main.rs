//! The `helix-bg` program: the tray app, its worker and the command line.

mod agent;
mod cli;
mod demo;
#[cfg(feature = "desktop")]
mod desktop;
mod installed;
mod judge;
mod logs;
mod output;
mod passphrase;
mod supervisor;
mod worker;

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    // SAFETY: ignoring a signal installs no handler. A write past a size limit then fails, and is cut back.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    cli::main()
}
