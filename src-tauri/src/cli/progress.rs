//! A pass's progress on standard error, drawn only on a terminal.

use std::time::Duration;

use helix_bg_engine::progress::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::printable;

/// It is cleared when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn start() -> Self {
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(150));
        }
        Self(bar)
    }

    pub fn show(&self, progress: &Progress) {
        if self.0.is_hidden() {
            return;
        }
        let template = match *progress {
            Progress::Embedding { done, total }
            | Progress::Comparing { done, total }
            | Progress::Exam { done, total }
            | Progress::Asking { done, total }
            | Progress::Wording { done, total } => {
                self.0.set_length(total as u64);
                self.0.set_position(done as u64);
                "{spinner} {msg} {bar:30} {eta} left"
            }
            _ => "{spinner} {msg}",
        };
        self.0.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()),
        );
        self.0.set_message(printable(&progress.to_string()));
    }
}
