//! Tells when a note itself says that what it cites is gone.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::role::listed;

/// Starts the line that marks a note as outdated.
pub const OUTDATED: &str = "Outdated:";
/// How far from a name a remark about it is looked for.
const REACH_BYTES: usize = 160;

/// Other names in the same list, and the marks around them.
const LIST: &str = r#"(?:`[^`\n]*`|[A-Za-z0-9]*[_./:][A-Za-z0-9_./:\-]*[A-Za-z0-9]|and |or |[ ,*"'/()])*"#;
const NOUN: &str = "(?:(?:function|method|class|type|struct|file|folder|directory|module|flag|option|variable|script|field)s? )?";

static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "removed|deleted|dropped|renamed|replaced|replaces|retired|moved|supersedes|got rid of|\
        (?:renamed|moved|migrated|extracted) from|formerly|previously|used to (?:be|use|call|have|live in)|\
        (?:was|were) (?:called|named)|no longer (?:use|uses|have|has|call|calls)|there is no|no more|the old|former";
    pattern(&format!(
        r"\b(?:{verbs}):? (?:the |our |its )?(?:old |unused |legacy )?{NOUN}{LIST}`?[A-Za-z0-9_.:]*$"
    ))
});
static AFTER: LazyLock<Regex> = LazyLock::new(|| {
    let done =
        "removed|deleted|dropped|renamed|replaced|retired|moved|superseded|merged into|split|gone|obsolete";
    let be =
        "(?:was|were|is|are|has|have|had|got|will be|is being)(?: (?:now|since|long|been|all|both|later))*";
    let absent =
        "(?:is|are) now (?:called|named)|became |used to |no longer exists?|(?:does|do)(?: not|n't) exist";
    let remark = "(?:removed|deleted|gone|renamed)(?:[).,;]|$| in | to )";
    let said = format!(r"(?:which |it |this |that )?{be} (?:{done})\b|{absent}|{remark}");
    let next_sentence =
        format!(r"[^\n]*?[.;,] (?:but )?(?:it|which) {be} (?:{done})(?:[.,;]| in | to | on | by |$)");
    pattern(&format!(r"^[A-Za-z0-9_.:]*(?:\([^)\n]*\))?`?(?:{LIST}{NOUN}[:\-]? ?(?:{said})|{next_sentence})"))
});

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i){}", source.replace(r"\b", r"(?-u:\b)"))).expect("a valid pattern")
}

/// Whether the note starts, below any heading, by saying that it no longer holds.
pub fn is_marked_outdated(text: &str) -> bool {
    text.lines().filter(|line| !line.trim().is_empty()).take(2).any(|line| {
        let line = line.trim_start_matches(|c: char| !c.is_alphabetic());
        let (first, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic()).unwrap_or(line.len()));
        listed("outdated obsolete superseded", &first.to_lowercase())
            && (!rest.starts_with(' ')
                || [" (", " by ", " since ", " as of "].iter().any(|next| rest.starts_with(next)))
    })
}

pub fn is_said_gone(text: &str, name: &Range<usize>) -> bool {
    let start = text.ceil_char_boundary(name.start.saturating_sub(REACH_BYTES));
    let end = text.floor_char_boundary(name.end + REACH_BYTES);
    BEFORE.is_match(&text[start..name.start]) || AFTER.is_match(&text[name.end..end])
}
