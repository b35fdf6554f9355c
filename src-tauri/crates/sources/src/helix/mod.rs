//! helix's knowledge base: an append-only `data.log`, shared with a program that we do not control.

mod body;
mod file;
pub mod log;
mod plan;
mod projects;
mod read;
mod repair;
mod rewrite;
mod salvage;
mod writer;

use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

pub use helix_bg_core::source::log_path;
pub use plan::Plan;
pub use read::read;
pub use repair::{Repair, repair};
pub use writer::Writer;

use helix_bg_core::source::{Source, SourceKind};

const USUAL_FOLDERS: [&str; 3] = [".helix-kb", ".helix", ".amaranthine"];
/// helix's hooks replace these on the agent's tool calls and replies. The path is `/tmp` on macOS too.
const ACTIVITY_FILES: [&str; 2] = ["/tmp/helix-session.json", "/tmp/helix-hook-stop.last"];
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

pub fn discover(user_home: &Path) -> Vec<Source> {
    let folders = USUAL_FOLDERS.iter().map(|name| user_home.join(name));
    folders.filter(|dir| log_path(dir).exists()).map(|dir| Source::new(SourceKind::Helix, dir)).collect()
}

/// Files whose modification times say when the agent last used helix.
pub fn activity_files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    ACTIVITY_FILES.into_iter().map(PathBuf::from).chain([log_path(dir)])
}

/// A time as the log holds it: minutes since 1970 on the local wall clock.
pub fn minute_of(time: Timestamp) -> i32 {
    TimeZone::system().to_datetime(time).duration_since(EPOCH).as_mins() as i32
}

fn time_of(minute: i32, zone: &TimeZone) -> Option<Timestamp> {
    let wall_clock =
        EPOCH.checked_add(SignedDuration::from_mins(minute.into())).ok().filter(|_| minute > 0)?;
    zone.to_timestamp(wall_clock).ok()
}
