//! The log of the long-running processes. It holds events and counts, never a note's text.

use helix_bg_engine::dirs::{self, Dirs};
use tracing::level_filters::LevelFilter;
use tracing_appender::rolling::{RollingFileAppender, Rotation};

const DAYS_KEPT: usize = 7;

/// Logs to a file a day. A folder that cannot be written costs only the log.
pub fn to_files(dirs: &Dirs) {
    if dirs::create_private(&dirs.logs()).is_err() {
        return;
    }
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(DAYS_KEPT);
    if let Ok(appender) = files.filename_prefix("helix-bg").filename_suffix("log").build(dirs.logs()) {
        let level = level().unwrap_or(LevelFilter::INFO);
        let _ = tracing_subscriber::fmt().with_writer(appender).with_max_level(level).try_init();
    }
}

/// Logs to standard error if `HELIX_BG_LOG` names a level.
pub fn to_terminal_if_asked() {
    if let Some(level) = level() {
        let _ = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).try_init();
    }
}

fn level() -> Option<LevelFilter> {
    std::env::var("HELIX_BG_LOG").ok()?.parse().ok()
}
