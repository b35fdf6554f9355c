//! Secrets that are known by what stands before them: a name, a command, the start of an address or of a key.

use std::ops::Range;
use std::sync::LazyLock;

use super::{Cues, Pattern, Secret, columns, real};

/// A quote that does not close within this many bytes is no quote.
const LONGEST_QUOTED: usize = 2048;
/// A value this long is not searched for further names, which would take quadratic time.
const LONGEST_SEARCHED: usize = 256;

struct Rule {
    kind: &'static str,
    cues: &'static [&'static str],
    /// The group `value` is the secret. With no such group, the secret follows the match.
    pattern: Pattern,
    is_real: fn(&str) -> bool,
}

/// What follows a name such as `API_KEY`, up to its value. After the group `loose`, prose is as likely as a value.
macro_rules! given {
    ($name:literal, $or:literal) => {
        concat!(
            "(?ix)(?:",
            $name,
            r#")(?<suffix>(?:[_-][a-z0-9]+)*)["'`*\]]*(?:\ \([\w\ ,-]+\)\**)?
            (?: (?::\ &?[a-z]+\ =|[\ \t]*(?:=>|:=|[=:]|：)|\ is\ )[\ \t*]*(?<loose>(?:[>|][+-]?)?\r?\n\s*(?:```\w*\n\s*)?)?
              | (?<cell>\ *\|\ *|>) ) | "#,
            $or
        )
    };
}

static RULES: [Rule; 7] = [
    Rule {
        kind: "a webhook address",
        cues: &["hooks.slack.com", "/api/webhooks/", "/webhookb2/"],
        pattern: Pattern::new(
            r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks|\.office\.com/webhookb2)/(?<value>[\w/@-]{30,})",
        ),
        is_real: real::is_token,
    },
    Rule {
        kind: "a private key",
        cues: &["private key"],
        // The closing line is optional, as a pasted key is often cut short. `\n` may be written out.
        pattern: Pattern::new(
            r"(?x)(?<value>-----BEGIN[\ A-Z0-9]*\ PRIVATE\ KEY(?:\ BLOCK)?-----
            (?:[\s>]*(?:Proc-Type|DEK-Info|Version|Comment):[\ -~]*)*
            (?:(?:[\s>]|\\[nr])*[[:alnum:]+/=]{20,})+
            (?:(?:[\s>[:alnum:]+/=]|\\[nr])*-----END[\ A-Z0-9]*-----)?)",
        ),
        is_real: |key| !key.contains("XXXXXX") && !key.contains("xxxxxx"),
    },
    Rule {
        kind: "a password",
        cues: &["@"],
        // Digits and a slash after the colon are a port.
        pattern: Pattern::new(
            r#"://[\w.%+-]*:(?<value>[^\s/\[\]<>{}"'`]+|[0-9]*[^\s/0-9\[\]<>{}"'`][^\s@<>{}"'`]*)@[\w\[]"#,
        ),
        is_real: real::is_url_password,
    },
    Rule {
        kind: "a password",
        cues: &["mysql", "mariadb", "sshpass", "redis-cli", "curl ", " login "],
        pattern: Pattern::new(
            r#"(?x)(?:mysql|mariadb)\w*\ [^\n`|]*?\B-p | sshpass\ -p\ ? | redis-cli[^\n`|]*?\ -a[\ ]
            | \b(?:docker|podman|registry|az|oc)\ login\ (?:[^\n`|]*?\ )?-p[\ ]
            | curl\ (?:[^\n`|]|\\\n)*?\B(?:-u|--user)[\ =]["']?[\w.@%+-]*:"#,
        ),
        is_real: |value| {
            real::is_url_password(value) && !value.bytes().all(|b| b.is_ascii_digit() || b == b':')
        },
    },
    Rule {
        kind: "a password",
        cues: &[
            "pass",
            "pwd",
            "identified by",
            "kennwort",
            "contraseña",
            "senha",
            "ароль",
            "密码",
            "密碼",
            "パスワード",
            "비밀번호",
        ],
        pattern: Pattern::new(given!(
            r"passw(?:or)?d|passphrase|_pass|[_;]pwd
            |(?:pass|kenn)wort|contraseña|senha|mot\ de\ passe|(?:П|п)ароль|密码|密碼|パスワード|비밀번호",
            r"(?:--password|(?:with|encrypted|login(?:\s+\S+)?)\s+password|identified\ by)\ +"
        )),
        is_real: is_password,
    },
    Rule {
        kind: "a credential",
        cues: &["secret", "token", "key", "credential", "bearer", "authorization", "cookie"],
        pattern: Pattern::new(given!(
            r"secret|token|credentials?|key_base|(?-i:[A-Z]_KEY)
            |(?:api|access|secret|private|auth|signing|encryption|account|master|license)[\ _-]?key",
            r"\bbearer\ +|authorization:\ *(?:basic|token)\ +|--(?:token|secret|api-key)\ +
            |cookie:[\ -~]*?(?:sess|sid|auth)[\w.-]*="
        )),
        is_real: is_credential,
    },
    Rule {
        kind: "a credential",
        cues: &["secret", "token", "key", "passw"],
        // The name is one argument of a call, a command or an element, and the value is the next.
        pattern: Pattern::new(
            r#"(?ix)(?:secret|token|password|(?:api|access|private)[_-]?key)(?<suffix>(?:[_-][a-z0-9]+)*)
            (?:["'](?:,\ *|\ +value=)|\(|\s+value:\ *)
            | \w_(?:secret|token|password|(?:api|access|private|secret)_key)\ +(?:--body\ +)?"#,
        ),
        is_real: |value| is_unmistakable(value) && is_credential(value),
    },
];

pub fn find(text: &str) -> Vec<Secret> {
    static CUES: LazyLock<Cues> =
        LazyLock::new(|| Cues::new(RULES.iter().map(|rule| rule.cues.iter().copied())));
    let mut found = columns::find(text, |value| is_unmistakable(value) && is_password(value));
    for rule in CUES.rules_for(text).into_iter().map(|rule| &RULES[rule]) {
        let mut done = 0;
        for groups in rule.pattern.regex().captures_iter(text.as_bytes()) {
            let end = groups.get_match().end();
            if end < done || groups.name("suffix").is_some_and(|it| is_about_it(&text[it.range()])) {
                continue;
            }
            let range = groups.name("value").map_or_else(|| value_at(text, end), |value| value.range());
            let Some(value) = text.get(range.clone()) else { continue };
            let is_loose = groups.name("loose").or(groups.name("cell")).is_some();
            let is_real = (rule.is_real)(value) && (!is_loose || is_unmistakable(value));
            if is_real || value.len() > LONGEST_SEARCHED {
                done = range.end;
            }
            found.extend(is_real.then_some(Secret { range, kind: rule.kind }));
        }
    }
    found
}

/// Whether the end of a name, as in `TOKEN_ID`, says that the value is not the secret itself.
fn is_about_it(suffix: &str) -> bool {
    const WORDS: &str = "address alg algorithm arn digest dir endpoint env file fingerprint format hash header id \
        ids name path pattern policy prefix public ref regex sha sha256 type uri url version";
    suffix.split(['_', '-']).any(|part| WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(part)))
}

/// Of several words in quotes, one must look like a password and not like the end of a message.
fn is_password(value: &str) -> bool {
    let is_alone_or_mixed = |word: &str| word == value || real::changes(word) >= 3;
    value.split(' ').any(|word| word.len() >= 8 && is_alone_or_mixed(word) && real::is_password(word))
}

fn is_credential(value: &str) -> bool {
    value.len() >= 16
        && value.is_ascii()
        && !value.contains(' ')
        && real::is_token(value)
        && !real::is_reference(value)
}

fn is_unmistakable(value: &str) -> bool {
    real::changes(value) >= 5 && value.contains(|c: char| c.is_ascii_digit()) && !value.contains([' ', ':'])
}

/// A quoted value runs to its quote, and another to the next space or field. Code is no value.
fn value_at(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    let near = &rest[..rest.floor_char_boundary(LONGEST_QUOTED)];
    for (open, close) in
        [("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"), ("‘", "’"), ("「", "」")]
    {
        let Some(inner) = near.strip_prefix(open) else { continue };
        let line = inner.lines().next().unwrap_or_default();
        let end = line.match_indices(close).find(|(at, _)| !line[..*at].ends_with('\\'));
        let start = start + open.len();
        return end.map_or_else(|| unquoted(text, start), |(at, _)| start..start + at);
    }
    unquoted(text, start)
}

fn unquoted(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    let starts_a_field = |next: &str| {
        let after = next.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
        after.starts_with('=') && after.len() < next.len()
    };
    let ends = |&(at, c): &(usize, char)| match c {
        ';' | '&' | ',' => starts_a_field(&rest[at + 1..]),
        '<' | '\\' => rest[at..].starts_with("</") || rest[at..].starts_with("\\n"),
        '"' | '\'' | '`' => true,
        // Past Latin script, the sentence goes on with no space.
        _ => c.is_whitespace() || c > '\u{24f}',
    };
    let word = &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)];
    let after_name = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.:!?".contains(c));
    let line = rest[..rest.floor_char_boundary(LONGEST_SEARCHED)].lines().next().unwrap_or_default();
    let is_code = [('(', ')'), ('[', ']'), ('<', '>')].iter().any(|&(open, close)| {
        after_name.starts_with(open) && (line.contains(close) || after_name.len() == 1)
    });
    let is_closing = |c: char| {
        ".,;:*|\\".contains(c)
            || [('(', ')'), ('[', ']'), ('{', '}')]
                .iter()
                .any(|&(open, close)| c == close && !word.contains(open))
    };
    start..start + if is_code { 0 } else { word.trim_end_matches(is_closing).len() }
}
