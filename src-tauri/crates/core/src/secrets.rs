//! Finds and masks credentials: tokens of a known shape, private keys, passwords in URLs, and
//! random-looking values given to a name such as `API_KEY`. Placeholders and examples are left alone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Serialize;

/// What stands in a secret's place. No rule matches a `[`, so it is never taken for a secret itself.
pub const REDACTED: &str = "[redacted]";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub range: Range<usize>,
    /// With its article, such as "a GitHub token".
    pub kind: &'static str,
}

/// The secrets in `text`, in order. Their ranges do not overlap.
pub fn find(text: &str) -> Vec<Secret> {
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        compile(&RULES.iter().map(|rule| format!("(?:{})", rule.pattern)).collect::<Vec<_>>().join("|"))
    });
    static EACH: LazyLock<Vec<Regex>> = LazyLock::new(|| RULES.iter().map(|r| compile(r.pattern)).collect());
    // Nearly every text ends here, after one pass over its bytes.
    if !ANY.is_match(text.as_bytes()) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (rule, regex) in RULES.iter().zip(&*EACH) {
        let values = regex.captures_iter(text.as_bytes()).filter_map(|groups| groups.get(1));
        let real = values.filter(|value| text.get(value.range()).is_some_and(rule.is_real));
        found.extend(real.map(|value| Secret { range: value.range(), kind: rule.kind }));
    }
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// `text` with [`REDACTED`] for each secret. Mask before cutting a text: half a secret is not recognised.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    // Masking one secret can bare the start of another that touched it.
    loop {
        let secrets = find(&masked);
        if secrets.is_empty() {
            return masked;
        }
        let (mut next, mut at) = (String::with_capacity(masked.len()), 0);
        for secret in secrets {
            next.extend([&masked[at..secret.range.start], REDACTED]);
            at = secret.range.end;
        }
        masked = Cow::Owned(next + &masked[at..]);
    }
}

/// Text whose secrets are masked. Nothing else is handed to a model, a view, the history or an export.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Masked(String);

impl Masked {
    pub fn new(text: &str) -> Self {
        Self(mask(text).into_owned())
    }

    /// A part of it, which needs no second look.
    pub fn part(&self, range: Range<usize>) -> Self {
        Self(self.0[range].to_owned())
    }
}

impl<'de> serde::Deserialize<'de> for Masked {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from).map(|text| Self::new(&text))
    }
}

impl std::ops::Deref for Masked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Masked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Masked> for String {
    fn from(masked: Masked) -> Self {
        masked.0
    }
}

struct Rule {
    kind: &'static str,
    /// Its first group is the secret.
    pattern: &'static str,
    is_real: fn(&str) -> bool,
}

const fn token(kind: &'static str, pattern: &'static str) -> Rule {
    Rule { kind, pattern, is_real: is_token }
}

/// Where two rules match at one place, the earlier names the kind.
const RULES: &[Rule] = &[
    token("a GitHub token", r"\b((?:gh[pousr]|github_pat)_\w{30,})"),
    token("a GitLab token", r"\b(gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w+)*)"),
    token("an AWS access key", r"\b(A[KS]IA[A-Z0-9]{16})\b"),
    token("an Anthropic API key", r"\b(sk-ant-[\w-]{24,})"),
    token("an API key", r"\b((?:sk-|xai-|gsk_|pplx-|r8_|lin_api_|ntn_)[\w-]{30,})"),
    token("a Stripe key", r"\b((?:[sr]k_live|whsec)_\w{20,})"),
    token("a Slack token", r"\b((?:xox[abeprs]|xapp)-[\w-]{20,})"),
    token("a Google credential", r"\b((?:AIza|GOCSPX-|ya29\.)[\w-]{28,})"),
    token("a Hugging Face token", r"\b(hf_[[:alnum:]]{30,})"),
    token("a package registry token", r"\b((?:npm_|pypi-AgE|rubygems_|dckr_pat_)[\w-]{27,})"),
    token("a SendGrid key", r"\b(SG\.[\w-]{16,}\.[\w-]{16,})"),
    token(
        "an access token",
        r"\b((?:do[opr]_v1_|shp(?:at|ss|ca)_|hvs\.|sbp_|sntry[su]_|glsa_|tskey-)[\w-]{24,})",
    ),
    token("a private key", r"\b(AGE-SECRET-KEY-1[A-Z0-9]{20,})"),
    token("a signed web token", r"\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,})"),
    token(
        "a webhook address",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,})",
    ),
    Rule {
        kind: "a private key",
        // The closing line is optional, as a pasted key is often cut short. `\n` may be written out.
        pattern: r"(?x)(-----BEGIN[\ A-Z0-9]*\ PRIVATE\ KEY(?:\ BLOCK)?-----
            (?:\s*(?:Proc-Type|DEK-Info|Version|Comment):[\ -~]*)*
            (?:(?:[\s>]|\\[nr])*[[:alnum:]+/=]{20,})+
            (?:(?:[\s>[:alnum:]+/=]|\\[nr])*-----END[\ A-Z0-9]*-----)?)",
        is_real: |key| !key.contains("XXXXXX") && !key.contains("xxxxxx"),
    },
    Rule {
        kind: "a password",
        pattern: r#"://[\w.%+-]*:([^\s/\[\]<>{}"'`]+)@[\w\[]"#,
        is_real: is_url_password,
    },
    Rule {
        kind: "a password",
        pattern: r#"(?ix)(?:--password\ +|(?:passw(?:or)?d|passphrase|_pass|_pwd)["'`*]*(?:\ *(?:=>|:=|[=:])|\ is)[\ *]*)
            ["'`]?([^\s"'`,;<>()\[\]{}]{7,}[^\s"'`,;<>()\[\]{}.])"#,
        is_real: is_password,
    },
    Rule {
        kind: "a credential",
        pattern: r#"(?ix)(?:\bbearer\ +|authorization:\ *(?:basic|token)\ +|--(?:token|secret|api-key)\ +
            |(?:secret|token|credentials?|key_base
                |(?:api|access|secret|private|auth|signing|encryption|account|master|license)[\ _-]?key
                |(?-i:[A-Z]_KEY))["'`*]*(?:\ *(?:=>|:=|[=:])|\ is)[\ *]*)
            ["'`]?([\w+/~.-]{15,}[\w+/-]=*)"#,
        is_real: |value| is_token(value) && !is_reference(value),
    },
];

fn compile(pattern: &str) -> Regex {
    // ASCII classes keep the automaton small, and quick on text in any script.
    RegexBuilder::new(pattern).unicode(false).build().expect("the rules are valid patterns")
}

/// Random text changes between digits, lower case and upper case at about 0.45 of its characters, and
/// names such as `parseHttp2Header` at under 0.2 once they are as long as a token.
const MIN_CHANGES: f32 = 0.2;
/// So many changes show a random part, however long the prefix or the run of digits beside it.
const ENOUGH_CHANGES: usize = 8;

fn is_token(value: &str) -> bool {
    let changes_class = |pair: &&[u8]| {
        let (a, b) = (pair[0], pair[1]);
        let digit_and_letter = a.is_ascii_digit() != b.is_ascii_digit();
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && (digit_and_letter || (a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    };
    let changes = value.as_bytes().windows(2).filter(changes_class).count();
    let longest_part = value.split(['_', '-', '.', '/']).map(str::len).max().unwrap_or(0);
    // An AWS key id may be all capitals, and a name made of words has no part this long.
    let unbroken = longest_part >= 20 && (changes >= 2 || value.bytes().all(|b| b.is_ascii_uppercase()));
    let wordy = value.split(|c: char| !c.is_ascii_lowercase()).filter(|run| run.len() >= 4).count() >= 3
        && !value.contains(|c: char| c.is_ascii_digit())
        && changes < ENOUGH_CHANGES;
    let random = unbroken || changes >= ENOUGH_CHANGES || changes as f32 >= MIN_CHANGES * value.len() as f32;
    random && !wordy && !is_placeholder(value)
}

fn is_password(value: &str) -> bool {
    let has = |class: fn(char) -> bool| value.contains(class);
    let mixed = has(char::is_alphabetic) && (has(|c| c.is_ascii_digit()) || has(|c| "!@#%^&".contains(c)));
    let scheme = ["argon2", "bcrypt", "pbkdf2", "sha256", "sha512", "scram-", "base64"];
    let lower = value.to_lowercase();
    (mixed || (value.len() >= 16 && is_token(value)))
        && !scheme.iter().any(|name| lower.starts_with(name))
        && !is_stand_in_password(value)
        && !is_reference(value)
}

fn is_url_password(value: &str) -> bool {
    // One plain word, as in `postgres:postgres@localhost`, is a default that guards nothing.
    let plain = value.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c)) && value.len() < 16;
    value.len() >= 6 && !plain && !is_stand_in_password(value) && !value.starts_with(['$', '%', '#'])
}

fn is_stand_in_password(value: &str) -> bool {
    let letters = value.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let generic = ["password", "passwd", "secret", "token"].iter().any(|word| letters.ends_with(word));
    let unveiled = value.to_lowercase().replace('3', "e").replace('0', "o").replace(['4', '@'], "a");
    let spelled = ["password", "secret"].iter().any(|word| unveiled.ends_with(word));
    generic || spelled || ["", "test", "pass", "admin"].contains(&letters.as_str()) || is_placeholder(value)
}

/// Whether it says where the value is: a variable, a path, an address or a field.
fn is_reference(value: &str) -> bool {
    let is_word = |part: &str| {
        let name = part.trim_end_matches(|c: char| c.is_ascii_digit());
        name.bytes().all(|b| b.is_ascii_lowercase()) || name.bytes().all(|b| b.is_ascii_uppercase())
    };
    let named = value.contains(['.', '/', '_']) && value.split(['.', '/', '_', '-', '~']).all(is_word);
    named || value.starts_with(['$', '%']) || value.contains("://") || value.contains("::")
}

/// Whether it was typed to show the shape of a secret.
fn is_placeholder(value: &str) -> bool {
    const SIGNS: &[&str] = &[
        "example",
        "sample",
        "placeholder",
        "your",
        "dummy",
        "fake",
        "redacted",
        "changeme",
        "replace",
        "xxxx",
        "****",
        "...",
        "…",
        "deadbeef",
        // The subject "1234567890" of the web token that most tutorials print.
        "eyjzdwiioiixmjm0nty3odkw",
        // "username:" and "user:pass" in Base64.
        "dxnlcm5hbwu6",
        "dxnlcjpwyxnz",
    ];
    let lower = value.to_lowercase();
    let steps_by = |run: &[u8], step: u8| run.windows(2).all(|pair| pair[1] == pair[0].wrapping_add(step));
    SIGNS.iter().any(|sign| lower.contains(sign))
        || lower.as_bytes().windows(8).any(|run| steps_by(run, 0) || steps_by(run, 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE62: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

    fn drawn(alphabet: &str, length: usize, seed: usize) -> String {
        let pick = |i: usize| crate::hash::of([format!("{seed} {i}")])[0] as usize % alphabet.len();
        (0..length).map(|i| alphabet.as_bytes()[pick(i)] as char).collect()
    }

    /// Keys are assembled here so that no scanner finds one in the source.
    fn random(length: usize) -> String {
        drawn(BASE62, length, length)
    }

    fn private_key(separator: &str, closed: bool) -> String {
        let edge = |word: &str| format!("-----{word} RSA PRIVATE {}-----", "KEY");
        let end = if closed { ["Qw==".to_owned(), edge("END")].to_vec() } else { Vec::new() };
        [[edge("BEGIN"), random(64), random(63)].to_vec(), end].concat().join(separator)
    }

    #[test]
    fn each_kind_is_found_whole_and_named() {
        let cases = [
            ("TOKEN=", format!("gh{}_{}", "p", random(36)), " works", "a GitHub token"),
            ("id `", format!("AK{}{}", "IA", random(16).to_uppercase()), "`", "an AWS access key"),
            ("ключ ", format!("sk-{}-api03-{}", "ant", random(80)), "。", "an Anthropic API key"),
            ("(", format!("sk_{}_{}", "live", random(24)), ")", "a Stripe key"),
            ("", format!("xox{}-2048113977-{}", "b", random(24)), ".", "a Slack token"),
            ("", format!("eyJ{0}.eyJ{0}.{1}", random(20), random(43)), "", "a signed web token"),
            ("postgres://app:", format!("{}@é", random(9)), "@db.internal/app", "a password"),
            ("The password is ", format!("Plum{}tree!", 47), ".", "a password"),
            ("\"client_secret\": \"", drawn("0123456789abcdef", 32, 1), "\",", "a credential"),
            ("aws_secret_access_key = ", format!("{}/{}", random(19), random(20)), "\n", "a credential"),
            ("Authorization: Bearer ", random(30), "'", "a credential"),
            ("Key:\n", private_key("\n", true), "\nKeep it.", "a private key"),
            ("\"", private_key("\\n", true), "\"", "a private key"),
            ("", private_key("\n", false), "\nThe rest is lost.", "a private key"),
        ];
        for (before, secret, after, kind) in cases {
            let text = format!("{before}{secret}{after}");
            assert_eq!(find(&text), [Secret { range: before.len()..before.len() + secret.len(), kind }]);
            assert_eq!(mask(&text), format!("{before}{REDACTED}{after}"));
        }
    }

    #[test]
    fn placeholders_names_and_hashes_are_not_secrets() {
        let texts = [
            format!("gh{}_{}", "p", "x".repeat(36)),
            format!("AK{}IOSFODNN7{}", "IA", "EXAMPLE"),
            format!("Fixed in commit {}.", drawn("0123456789abcdef", 40, 2)),
            format!("It starts with -----BEGIN PRIVATE {}----- and a newline.", "KEY"),
            "API_KEY=your-api-key-goes-here-2024".to_owned(),
            "token = ${{ secrets.DEPLOY_TOKEN_V2 }}, password: $DB_PASSWORD1".to_owned(),
            "secret: process.env.OAUTH2_CLIENT_SECRET".to_owned(),
            "private_key = ~/.ssh/id_ed25519_deploy".to_owned(),
            "const token = getAccessTokenForCurrentUser();".to_owned(),
            "postgres://postgres:postgres@localhost:5432/app, https://user:<password>@host".to_owned(),
            "The password is required. password: 'password123'".to_owned(),
            "password: my_p4ssw0rd".to_owned(),
            "sk-learn-pipelines-and-column-transformers, npm_config_user_agent_and_registry_url".to_owned(),
        ];
        for text in texts {
            assert!(matches!(mask(&text), Cow::Borrowed(_)), "{text}");
        }
    }

    #[test]
    fn random_values_are_seldom_missed() {
        for (alphabet, length) in [(BASE62, 24), ("0123456789abcdef", 32), (&BASE62[26..], 20)] {
            let missed =
                |seed: &usize| find(&format!("api_key={}", drawn(alphabet, length, *seed))).is_empty();
            assert!((0..300).filter(missed).count() <= 3, "{alphabet}");
        }
    }

    #[test]
    fn masking_twice_changes_nothing() {
        let (github, key, value) = (format!("gh{}_{}", "s", random(36)), private_key("\n", true), random(22));
        let parts = ["token=", "password: ", "://u:", "@h", " ", "é", "\n", REDACTED, &github, &key, &value];
        for seed in 0..500 {
            let picks = crate::hash::of([seed.to_string()]);
            let text: String = picks[..6].iter().map(|&pick| parts[pick as usize % parts.len()]).collect();
            let once = mask(&text);
            assert_eq!(mask(&once), once);
        }
    }
}
