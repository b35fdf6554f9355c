//! Shows plans as diffs, with secrets masked.

use helix_bg_core::secrets::{self, Masked, mask};
use helix_bg_sources::part::Part;
use helix_bg_sources::write::Side;

use crate::diff::diff;
use crate::views::{Diff, Preview};

pub fn preview(parts: &[Part]) -> Preview {
    let mut preview = Preview::default();
    for part in parts {
        preview.warnings.extend(part.plan.warnings().iter().map(|warning| mask(warning).into_owned()));
        for change in part.plan.changes() {
            let [before, after] =
                [&change.before, &change.after].map(|side| side.as_ref().map(|it| &*it.text));
            let place = |side: &Option<Side>| side.as_ref().map(|side| mask(&side.place).into_owned());
            preview.changes.push(Diff {
                source: part.source.path.clone(),
                from: place(&change.before),
                to: place(&change.after),
                diff: diff(&shown(before, after), &shown(after, before)),
            });
        }
    }
    preview
}

/// A secret that only this side has is shown by its kind, as a redaction would otherwise look like no change.
fn shown(side: Option<&str>, other: Option<&str>) -> Masked {
    let mut text = side.unwrap_or_default().to_owned();
    let held = |text: &str, value: &str| text.matches(value).count();
    for secret in secrets::find(&text).into_iter().rev() {
        let value = &side.unwrap_or_default()[secret.range.clone()];
        let is_own = side.zip(other).is_some_and(|(side, other)| held(side, value) > held(other, value));
        let stand_in = if is_own { format!("[{}]", secret.kind) } else { secrets::REDACTED.to_owned() };
        text.replace_range(secret.range, &stand_in);
    }
    Masked::new(&text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redaction_shows_without_its_secret() {
        let before = format!("Publish with gh{}_{} set.", "p", helix_bg_fixture::random(36));
        let (before, after) = (Some(&*before), Some("Publish with [redacted] set."));
        assert_eq!(
            diff(&shown(before, after), &shown(after, before)),
            "-Publish with [a GitHub token] set.\n+Publish with [redacted] set."
        );
    }
}
