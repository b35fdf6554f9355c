//! The kinds of finding, and their names.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Decay,
    Contradiction,
    Drift,
    Theme,
    CrossProject,
    Duplicate,
    Overlap,
    Link,
    Gap,
    Pattern,
    Quality,
    Digest,
    /// A note that the agent proposed. No detector raises it.
    Proposal,
    Rule,
    /// A change from another machine. No detector raises it.
    Incoming,
    /// A former version of a note that the user put back. It is only ever a record of that write.
    Restore,
}

/// Each kind with its name in JSON and flags, and its label in the window.
const NAMES: [(Kind, &str, &str); 16] = [
    (Kind::Decay, "decay", "Changed code"),
    (Kind::Contradiction, "contradiction", "Contradiction"),
    (Kind::Drift, "drift", "Terminology"),
    (Kind::Theme, "theme", "Theme"),
    (Kind::CrossProject, "cross-project", "Solved twice"),
    (Kind::Duplicate, "duplicate", "Duplicate"),
    (Kind::Overlap, "overlap", "Overlapping topics"),
    (Kind::Link, "link", "Related notes"),
    (Kind::Gap, "gap", "Gap"),
    (Kind::Pattern, "pattern", "Pattern"),
    (Kind::Quality, "quality", "Quality"),
    (Kind::Digest, "digest", "Digest"),
    (Kind::Proposal, "proposal", "From the agent"),
    (Kind::Rule, "rule", "Said again"),
    (Kind::Incoming, "incoming", "From another machine"),
    (Kind::Restore, "restore", "Restored"),
];

impl Kind {
    /// Those that are raised for the user to decide on.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|row| row.0).filter(|&kind| kind != Self::Restore)
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn label(self) -> &'static str {
        NAMES[self as usize].2
    }
}

impl std::str::FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|kind| kind.name() == name).ok_or_else(|| {
            format!("the kinds are {}", Self::all().map(Self::name).collect::<Vec<_>>().join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_agree_with_json() {
        for kind in Kind::all() {
            assert_eq!(serde_json::to_value(kind).unwrap(), kind.name());
            assert_eq!(kind.name().parse(), Ok(kind));
        }
    }
}
