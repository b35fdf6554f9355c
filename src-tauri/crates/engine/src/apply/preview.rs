//! Shows plans as diffs, with secrets masked.

use helix_bg_core::secrets::mask;
use helix_bg_sources::part::Part;
use helix_bg_sources::write::Side;

use crate::diff::diff;
use crate::views::{Diff, Preview};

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
