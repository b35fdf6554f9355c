//! The lines with which a note opens to say that it, or a sentence of it, no longer holds.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::words::{offset, words};

/// Starts the line that marks a note as overruled by another.
pub const SUPERSEDED: &str = "SUPERSEDED";
/// Starts the line that marks a note as left behind by the code.
pub const OUTDATED: &str = "Outdated:";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub kind: MarkKind,
    /// From the mark's word to the end of its line.
    pub line: Range<usize>,
    /// Where the line quotes the one sentence that it is about. Without that, it is about the whole note.
    pub part: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkKind {
    Superseded,
    Outdated,
}

/// The marks that open a text, below its heading if it has one.
pub fn marks(text: &str) -> Vec<Mark> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    lines.next_if(|line| line.starts_with('#') && Mark::read(text, line).is_none());
    lines.map_while(|line| Mark::read(text, line)).collect()
}

impl Mark {
    fn read(text: &str, line: &str) -> Option<Self> {
        let line = line.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end();
        let line = line.strip_prefix("x] ").unwrap_or(line);
        let (word, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic()).unwrap_or(line.len()));
        let kind = match word.to_lowercase().as_str() {
            "superseded" => MarkKind::Superseded,
            "outdated" | "obsolete" => MarkKind::Outdated,
            _ => return None,
        };
        // "Outdated packages are listed weekly" only starts with the word.
        let is_label = match rest.strip_prefix(' ') {
            Some(rest) => {
                word == SUPERSEDED
                    || ["(", "by ", "since ", "as of "].iter().any(|next| rest.starts_with(next))
            }
            None => !rest.starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c)),
        };
        let part = rest.strip_prefix(" in part").map(|rest| {
            let quote = rest.rsplit_once("Not: “").map_or(&rest[rest.len()..], |(_, quote)| quote);
            offset(text, quote)..offset(text, quote) + quote.len()
        });
        is_label.then(|| Self { kind, line: offset(text, line)..offset(text, line) + line.len(), part })
    }

    /// Whether it says that `passage` no longer holds. `text` is the note that it opens.
    pub fn covers(&self, text: &str, passage: &str) -> bool {
        let Some(part) = self.part.clone() else { return true };
        let spelled = |text: &str| words(text).map(|(_, word)| format!(" {word}")).collect::<String>();
        // A long sentence is quoted only in part.
        let end = if text[part.clone()].contains('…') { "" } else { " " };
        let quote = spelled(&text[part]);
        !quote.is_empty() && (spelled(passage) + " ").contains(&(quote + end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_opens_the_note() {
        for (text, kind) in [
            ("SUPERSEDED. What holds: Cone six.\nCone five.", MarkKind::Superseded),
            ("# Cones\n\n> **Superseded** by the new chart", MarkKind::Superseded),
            ("- [x] Outdated: `fire` is gone.", MarkKind::Outdated),
            ("Obsolete since March", MarkKind::Outdated),
        ] {
            assert_eq!(marks(text).iter().map(|mark| mark.kind).collect::<Vec<_>>(), [kind], "{text}");
        }
        for text in
            ["Outdated glazes are thrown out.", "SUPERSEDED_AT is a column.", "- Vent.\n- Outdated: fan"]
        {
            assert_eq!(marks(text), [], "{text}");
        }
    }

    #[test]
    fn a_mark_in_part_covers_only_the_sentence_that_it_quotes() {
        let text = "SUPERSEDED in part. What holds: Soak for 9. Not: “Soak for 2”.\n\
                    SUPERSEDED in part. What holds: Vent first. Not: “Vent the kiln only…”.\nSoak for **2**.";
        let [soak, vent] = &marks(text)[..] else { panic!("two marks") };
        assert!(soak.covers(text, "Soak for **2**.") && vent.covers(text, "Vent the kiln only at night."));
        assert!(!soak.covers(text, "Soak for 20.") && !soak.covers(text, "Vent the kiln only at night."));
    }
}
