//! What `check` reports.

use std::str::FromStr;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Rule {
    Removed,
    Renamed,
    Moved,
    Signature,
    BrokenImport,
    Version,
    Missing,
    DeadLink,
    CutOff,
}

pub(super) struct About {
    pub rule: Rule,
    pub id: &'static str,
    pub fault: &'static str,
    pub help: &'static str,
}

/// In the order of [`Rule`].
pub(super) const RULES: &[About] = &[
    About {
        rule: Rule::Removed,
        id: "removed",
        fault: "An instruction file cites code that was removed",
        help: "Take the line out, or say what has taken the place of the removed code.",
    },
    About {
        rule: Rule::Renamed,
        id: "renamed",
        fault: "An instruction file cites code that was renamed",
        help: "Write the new name.",
    },
    About {
        rule: Rule::Moved,
        id: "moved",
        fault: "An instruction file cites code that has moved",
        help: "Write the new path, module or type.",
    },
    About {
        rule: Rule::Signature,
        id: "signature",
        fault: "An instruction file shows a call whose parameters have changed",
        help: "Show the call with the parameters that the function takes now.",
    },
    About {
        rule: Rule::BrokenImport,
        id: "broken-import",
        fault: "An instruction file imports a file that does not exist",
        help: "Correct the path, which starts from the importing file's folder, or take the import out.",
    },
    About {
        rule: Rule::Version,
        id: "version",
        fault: "An instruction file gives another version than a manifest or another instruction file",
        help: "Write the present version, or name the manifest in place of a number.",
    },
    About {
        rule: Rule::Missing,
        id: "missing",
        fault: "An instruction file cites something that did not exist when the line was written",
        help: "Correct the name, or take the line out. If a build makes the file, list it in .gitignore.",
    },
    About {
        rule: Rule::DeadLink,
        id: "dead-link",
        fault: "An instruction file links to a note that does not exist",
        help: "Correct where the link leads, or take it out.",
    },
    About {
        rule: Rule::CutOff,
        id: "cut-off",
        fault: "An instruction file is longer than an agent reads",
        help: "Shorten the file, or move its details to files that it links to.",
    },
];

impl From<Rule> for &'static str {
    fn from(rule: Rule) -> Self {
        RULES[rule as usize].id
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        let all = || RULES.iter().map(|about| about.id).collect::<Vec<_>>().join(", ");
        RULES
            .iter()
            .find(|about| about.id == id)
            .map(|about| about.rule)
            .ok_or_else(|| format!("the rules are {}", all()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_and_its_name_lead_to_each_other() {
        for about in RULES {
            assert_eq!(<&str>::from(about.rule).parse(), Ok(about.rule));
        }
    }
}
