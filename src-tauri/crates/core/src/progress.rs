//! What a pass is doing, for progress bars and the tray. It holds no note text.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum Progress {
    /// Another pass holds the lock.
    Queued,
    Reading,
    Code {
        project: String,
    },
    Embedding {
        done: usize,
        total: usize,
    },
    Comparing {
        done: usize,
        total: usize,
    },
    Detecting,
    Judging {
        done: usize,
    },
    /// Findings were stored, so the inbox is worth reading again.
    Stored,
    Wording {
        done: usize,
        total: usize,
    },
    /// The judge is loading its model, or has asked for a pause.
    AwaitingJudge,
    Exam {
        done: usize,
        total: usize,
    },
    Asking {
        done: usize,
        total: usize,
    },
}

pub type Report<'a> = &'a dyn Fn(Progress);

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Queued => write!(f, "Waiting for another pass to finish"),
            Self::Reading => write!(f, "Reading notes"),
            Self::Code { project } => write!(f, "Checking the code of {project}"),
            Self::Embedding { done, total } => write!(f, "Analysing note {done} of {total}"),
            Self::Comparing { done, total } => write!(f, "Comparing note {done} of {total}"),
            Self::Detecting | Self::Stored => write!(f, "Looking for findings"),
            Self::Judging { done } => write!(f, "Judging pair {done}"),
            Self::Wording { done, total } => write!(f, "Wording finding {done} of {total}"),
            Self::AwaitingJudge => write!(f, "Waiting for the judge"),
            Self::Exam { done, total } => write!(f, "The judge is at exam question {done} of {total}"),
            Self::Asking { done, total } => write!(f, "The judge is at question {done} of {total}"),
        }
    }
}
