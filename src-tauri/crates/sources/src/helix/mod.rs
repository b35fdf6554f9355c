//! helix's knowledge base: an append-only `data.log`, shared with a program that we do not control.

mod body;
mod file;
#[cfg(test)]
mod fuzz_tests;
pub mod log;
mod plan;
mod projects;
mod read;
mod repair;
mod rewrite;
mod salvage;
pub mod whole;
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

use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::source::{Source, SourceKind};

const USUAL_FOLDERS: [&str; 3] = [".helix-kb", ".helix", ".amaranthine"];
/// helix's hooks replace these on the agent's tool calls and replies. The path is `/tmp` on macOS too.
const ACTIVITY_FILES: [&str; 2] = ["/tmp/helix-session.json", "/tmp/helix-hook-stop.last"];
/// The second of them is written at most every two minutes.
const AT_WORK: std::time::Duration = std::time::Duration::from_secs(300);
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// helix reads one folder, so only the first that has a log is live.
pub fn discover(user_home: &Path) -> Vec<Source> {
    usual_logs(user_home).take(1).collect()
}

/// A notice for each log that stands behind the live one, and is neither `read` nor `ignored`.
pub fn leftovers(user_home: &Path, read: &[Source], ignored: &[PathBuf]) -> Vec<Problem> {
    let mut logs = usual_logs(user_home);
    let Some(live) = logs.next().filter(|live| read.contains(live)) else { return Vec::new() };
    let message = format!(
        "is not read, as helix uses {}. Add it to `helix` or `ignore` under [sources] in the settings.",
        live.path.display()
    );
    let left = logs.filter(|log| !read.contains(log) && !ignored.contains(&log.path));
    left.map(|log| Problem::new(ProblemKind::Notice, log.file().display(), &message)).collect()
}

fn usual_logs(user_home: &Path) -> impl Iterator<Item = Source> {
    let folders = USUAL_FOLDERS.iter().map(|name| user_home.join(name));
    folders.filter(|dir| log_path(dir).exists()).map(|dir| Source::new(SourceKind::Helix, dir))
}

/// Files whose modification times say when the agent last used helix.
pub fn activity_files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    ACTIVITY_FILES.into_iter().map(PathBuf::from).chain([log_path(dir)])
}

/// What to know of a write to the log while an agent is using helix, if one is.
pub fn caution() -> Option<&'static str> {
    let is_recent = |file| Some(std::fs::metadata(file).ok()?.modified().ok()?.elapsed().ok()? < AT_WORK);
    ACTIVITY_FILES.into_iter().any(|file| is_recent(file) == Some(true)).then_some(
        "An agent is using helix. It sees this change after two searches or a restart, and until it stores another \
         note, its `edit` with no index acts on the one that is written here.",
    )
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_log_is_live_and_the_others_are_named() {
        let home = tempfile::tempdir().unwrap();
        let [live, old] = [".helix", ".amaranthine"].map(|name| {
            std::fs::create_dir(home.path().join(name)).unwrap();
            std::fs::write(log_path(&home.path().join(name)), log::HEADER).unwrap();
            Source::new(SourceKind::Helix, home.path().join(name))
        });
        let found = discover(home.path());
        assert_eq!(found, std::slice::from_ref(&live));
        assert_eq!(leftovers(home.path(), &found, &[])[0].source, old.file().display().to_string());
        assert_eq!(leftovers(home.path(), &found, std::slice::from_ref(&old.path)), []);
        assert_eq!(leftovers(home.path(), &[live, old], &[]), []);
    }
}
