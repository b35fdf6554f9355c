//! Shows a change to a text.

use similar::{ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 2;
const GAP: &str = "…";

/// Lines that start with `-`, `+` or a space, and `…` between hunks.
pub fn diff(before: &str, after: &str) -> String {
    let (before, after): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    if before == after {
        // A note that only moves is shown by its opening.
        return Vec::from_iter(before.iter().take(CONTEXT_LINES).map(|line| format!(" {line}"))).join("\n");
    }
    // Excerpts of a file are compared one by one. Otherwise a block that moves stands still, and the lines
    // around it seem to go.
    let [old, new] = [&before, &after].map(|lines| Vec::from_iter(lines.split(|&line| line == GAP)));
    let hunks = match old.len() == new.len() {
        true => old.into_iter().zip(new).flat_map(|(old, new)| hunks(old, new)).collect(),
        false => hunks(&before, &after),
    };
    hunks.join(&format!("\n{GAP}\n"))
}

fn hunks(before: &[&str], after: &[&str]) -> Vec<String> {
    let diff = TextDiff::from_slices(before, after);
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
    diff.grouped_ops(CONTEXT_LINES).iter().map(hunk).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_that_moves_between_excerpts_is_what_changes() {
        assert_eq!(
            diff("a\n…\nb\n1\n2\n3\n4", "a\n1\n2\n3\n4\n…\nb"),
            " a\n+1\n+2\n+3\n+4\n…\n b\n-1\n-2\n-3\n-4"
        );
    }
}
