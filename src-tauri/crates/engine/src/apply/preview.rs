//! Shows plans as diffs, with secrets masked.

use similar::{ChangeTag, TextDiff};

use super::Part;
use crate::api::{Diff, Preview};
use crate::source::write::Side;
use crate::text::secrets::mask;

pub fn preview(parts: &[Part]) -> Preview {
    let mut preview = Preview::default();
    for part in parts {
        preview.warnings.extend(part.plan.warnings());
        for change in part.plan.changes() {
            let text = |side: &Option<Side>| {
                side.as_ref().map(|side| mask(&side.text).into_owned()).unwrap_or_default()
            };
            let place = |side: &Option<Side>| side.as_ref().map(|side| mask(&side.place).into_owned());
            preview.changes.push(Diff {
                source: part.source.path.clone(),
                from: place(&change.before),
                to: place(&change.after),
                diff: diff(&text(&change.before), &text(&change.after)),
            });
        }
    }
    preview
}

const CONTEXT_LINES: usize = 2;

fn diff(before: &str, after: &str) -> String {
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
