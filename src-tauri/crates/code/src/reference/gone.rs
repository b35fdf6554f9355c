//! Tells when a note itself says that what it cites is gone, or must not be used.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// How far from a name a remark about it is looked for.
const REACH_BYTES: usize = 160;

/// Other names in the same list, and the marks around them.
const LIST: &str = r#"(?:`[^`\n]*`|[A-Za-z0-9]*[_./:][A-Za-z0-9_./:\-]*[A-Za-z0-9]|and |or |[ ,*"'/()])*"#;
const NOUN: &str = "(?:(?:function|method|class|type|struct|file|folder|directory|module|flag|option|variable|script|field)s? )?";

static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "removed|deleted|dropped|renamed|replaced|replaces|retired|moved|supersedes|got rid of|removing|removal of|(?:never|not|don't) (?:re-?)?create|\
        (?:renamed|moved|migrated|extracted) (?:from|out of)|migrat(?:e|ing)(?: [a-z]+){0,3} from|formerly|previously|used to (?:be|use|call|have|live in)|\
        (?:was|were) (?:called|named)|no longer (?:use|uses|have|has|call|calls)|no|no more|the old|former";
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

static BANNED: LazyLock<Regex> = LazyLock::new(|| {
    let ban = "(?:never|do not|don['’]t|must not) (?:use|call|import|invoke|run)|avoid(?: using| calling)?";
    pattern(&format!(r"\b(?:{ban}) (?:the )?{LIST}`?[A-Za-z0-9_.:]*$"))
});

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i){}", source.replace(r"\b", r"(?-u:\b)"))).expect("a valid pattern")
}

pub fn is_said_gone(text: &str, name: &Range<usize>) -> bool {
    let start = text.ceil_char_boundary(name.start.saturating_sub(REACH_BYTES));
    let end = text.floor_char_boundary(name.end + REACH_BYTES);
    BEFORE.is_match(&text[start..name.start]) || AFTER.is_match(&text[name.end..end])
}

pub fn is_banned(text: &str, at: usize) -> bool {
    BANNED.is_match(&text[text.ceil_char_boundary(at.saturating_sub(REACH_BYTES))..at])
}
