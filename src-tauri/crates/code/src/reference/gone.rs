//! Tells when a note itself says that what it cites is gone, or must not be used.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// How far from a name a remark about it is looked for.
const REACH_BYTES: usize = 160;

/// Other names in the same list, and the marks around them.
const LIST: &str = r#"(?:`[^`\n]*`|[A-Za-z0-9]*[_./:][A-Za-z0-9_./:\-]*[A-Za-z0-9]|and |or |und |et |y |e |и |[ ,*"'/()、和と])*"#;
const NOUN: &str = "(?:(?:function|method|class|type|struct|file|folder|directory|module|flag|option|variable|script|field)s? )?";

/// "We removed", in Spanish, French, Portuguese, Russian and Chinese.
const FOREIGN_BEFORE: [&str; 5] = [
    "(?:se (?:elimin|borr|quit|reemplaz)(?:ó|aron)|(?:ha|han|hemos) (?:elimin|borr|quit|reemplaz)ado|eliminamos) (?:(?:el|la) [^ ]+ )?",
    "(?:avons|ai|a|ont) (?:supprimé|retiré|remplacé) (?:(?:le|la) [^ ]+ )?",
    "(?:removemos|excluímos|substituímos|(?:foi|foram) (?:removid|excluíd)[oa]s?) (?:[oa] [^ ]+ )?",
    "(?:удалили|убрали|заменили|удал[её]н[аоы]?) (?:[а-я]{4,} )?",
    "(?:已经?(?:删除|移除|废弃)了?|(?:删除|移除|废弃)了)[:：]?",
];
/// "Was removed", "deleted" or "replaced", in German, those five, Japanese and Korean.
const FOREIGN_AFTER: [&str; 8] = [
    "wurden? (?:[^ .,;]+ ){0,5}(?:entfernt|gelöscht|ersetzt|umbenannt)|(?:ist |sind )?(?:entfernt|gelöscht)(?:[.,;)\n]|$)",
    "(?:fue|fueron|han? sido|se han?) (?:eliminad|borrad|reemplazad|sustituid)|se (?:elimin|borr|reemplaz)(?:ó|aron)",
    "(?:a|ont) été (?:supprimé|retiré|remplacé|renommé)",
    "(?:foi|foram) (?:removid|excluíd|apagad|eliminad|substituíd)",
    "(?:был[аои]? )?(?:удал[её]н|замен[её]н|переименован)[аоы]?(?:[^а-я]|$)",
    "(?:函数|方法|文件)?(?:已经?被?|被)(?:删除|移除|废弃|替换|取代)",
    "(?:関数|ファイル)?(?:[はがを][^。、\n]{0,30})?(?:削除|廃止|置き換え)(?:済|(?:され|られ|し)?(?:た|ました))",
    "(?:함수|파일)?[은는이가을를]? ?(?:제거|삭제|대체)(?:됨|되었|됐|했)",
];

static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "removed|deleted|dropped|renamed|replaced|replaces|retired|moved|supersede[sd]|got rid of|removing|removal of|\
        (?:never|not|don['’]t) (?:(?:re-?)?create|re-?add|re-?introduce|restore|revive|bring back|add back)|\
        (?:renamed|moved|migrated|extracted) (?:from|out of)|migrat(?:e|ing)(?: [a-z]+){0,3} from|formerly|previously|used to (?:be|use|call|have|live in)|\
        (?:was|were) (?:called|named)|no longer (?:use|uses|have|has|call|calls)|no|no more|the old|former";
    let english = format!(r"\b(?:{verbs}):? (?:the |our |its )?(?:old |unused |legacy )?{NOUN}");
    pattern(&format!("(?:{english}|{}){LIST}`?[A-Za-z0-9_.:]*$", FOREIGN_BEFORE.join("|")))
});
static AFTER: LazyLock<Regex> = LazyLock::new(|| {
    let done =
        "removed|deleted|dropped|renamed|replaced|retired|moved|superseded|merged into|split|gone|obsolete";
    let be =
        "(?:was|were|is|are|has|have|had|got|will be|is being)(?: (?:now|since|long|been|all|both|later))*";
    let absent = "(?:is|are) now (?:called|named)|is (?:history|no more)[.,;]|became |used to |no longer exists?|(?:does|do)(?: not|n't) exist";
    let remark = "(?:removed|deleted|gone|renamed)(?:[).,;]|$| in | to )";
    let foreign = FOREIGN_AFTER.join("|");
    let said = format!(r"(?:which |it |this |that )?{be} (?:{done})\b|{absent}|{remark}|{foreign}");
    let next_sentence =
        format!(r"[^\n]*?[.;,] (?:but )?(?:it|which) {be} (?:{done})(?:[.,;]| in | to | on | by |$)");
    pattern(&format!(r"^[A-Za-z0-9_.:]*(?:\([^)\n]*\))?`?(?:{LIST}{NOUN}[:\-]? ?(?:{said})|{next_sentence})"))
});

static BANNED: LazyLock<Regex> = LazyLock::new(|| {
    let ban = "(?:never|do not|don['’]t|must not) (?:use|call|import|invoke|run)|avoid(?: using| calling)?";
    pattern(&format!(r"\b(?:{ban}) (?:the )?{LIST}`?[A-Za-z0-9_.:]*$"))
});

pub(super) fn pattern(source: &str) -> Regex {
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

/// Whether the nearest `~~` before it opens struck text, and the nearest after it closes some.
pub fn is_struck(text: &str, at: usize) -> bool {
    /// Struck text may be a whole paragraph.
    const REACH: usize = 600;
    let before = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    let after = &text[at..text.floor_char_boundary(at + REACH)];
    let starts_text = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || "`*[".contains(c));
    before.rfind("~~").is_some_and(|mark| starts_text(&text[at - before.len() + mark + 2..]))
        && after.split_once("~~").is_some_and(|(inside, rest)| {
            !inside.ends_with(char::is_whitespace) && !rest.starts_with(['`', '~'])
        })
}
