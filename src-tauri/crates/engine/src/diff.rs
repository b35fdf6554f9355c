//! Shows a change to a text.

use similar::{ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 2;

/// Lines that start with `-`, `+` or a space, and `…` between hunks.
pub fn diff(before: &str, after: &str) -> String {
    let (before, after): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let diff = TextDiff::from_slices(&before, &after);
    let hunk = |group: &Vec<similar::DiffOp>| {
        let lines = group.iter().flat_map(|op| diff.iter_changes(op)).map(|change| {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            format!("{sign}{}", change.value())
        });
        lines.collect::<Vec<_>>().join("\n")
    };
    if before == after {
        // A note that only moves is shown by its opening.
        return before
            .iter()
            .take(CONTEXT_LINES)
            .map(|line| format!(" {line}"))
            .collect::<Vec<_>>()
            .join("\n");
    }
    diff.grouped_ops(CONTEXT_LINES).iter().map(hunk).collect::<Vec<_>>().join("\n…\n")
}
