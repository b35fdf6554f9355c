//! The program that the agents' hooks run: one event on standard input, and at most one answer.
//!
//! It is apart from `helix-bg` because it runs after every tool call, and loading WebKit takes a hundred
//! times as long as all that it does. Whatever goes wrong, it prints nothing and exits 0.

mod builds;
mod event;
mod files;
mod helix;
mod respond;
mod session;

use std::io::{IsTerminal, Read, Write};

use helix_bg_engine::dirs::Dirs;

/// Claude Code gives the hooks of a session's end 1.5 seconds in all.
const TIME_LIMIT_SECONDS: u32 = 1;
const LONGEST_EVENT_BYTES: u64 = 64 << 20;

fn main() {
    std::panic::set_hook(Box::new(|_| give_up(0)));
    // SAFETY: the handler only calls `_exit`, which a signal handler may.
    unsafe {
        for signal in [libc::SIGALRM, libc::SIGBUS, libc::SIGXFSZ] {
            libc::signal(signal, give_up as extern "C" fn(libc::c_int) as libc::sighandler_t);
        }
        libc::alarm(TIME_LIMIT_SECONDS);
    }
    if let Some(answer) = answer() {
        // SAFETY: it takes no pointer. Half an answer would be worse than a late one.
        unsafe { libc::alarm(0) };
        let _ = std::io::stdout().write_all(answer.as_bytes());
    }
}

fn answer() -> Option<String> {
    let mut dirs = Dirs::from_env().ok()?;
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let value =
        |flag: &str| arguments.as_chunks().0.iter().find(|[name, _]| name == flag).map(|[_, value]| value);
    if let Some(home) = value("--home") {
        dirs.home = home.into();
    }
    let stdin = Some(std::io::stdin()).filter(|stdin| !stdin.is_terminal())?;
    let mut input = Vec::with_capacity(64 << 10);
    stdin.take(LONGEST_EVENT_BYTES).read_to_end(&mut input).ok()?;
    let mut event = event::Event::parse(&mut input)?;
    event.is_from_claude = value("--client").is_none();
    let text = respond::respond(&event, &dirs).filter(|text| !text.is_empty())?;
    let output = serde_json::json!({"hookEventName": event.hook_event_name, "additionalContext": text});
    Some(format!("{}\n", serde_json::json!({"hookSpecificOutput": output})))
}

extern "C" fn give_up(_signal: libc::c_int) {
    // SAFETY: nothing is left to flush, and the session's record is rebuilt if it is half written.
    unsafe { libc::_exit(0) }
}
