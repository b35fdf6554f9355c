//! Tokens that are known by their shape, wherever they stand.

use std::ops::Range;
use std::sync::LazyLock;

use super::{Cues, Pattern, Secret, real};

/// No token is shorter.
const SHORTEST: usize = 16;

/// The commonest kinds, at any length, as a pasted token is often cut short. Columns as in `gitleaks.tsv`.
const COMMON: &[[&str; 3]] = &[
    ["a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"(?:gh[pousr]|github_pat)_\w{30,}"],
    ["a GitLab token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w+)*"],
    ["an AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}"],
    ["an Anthropic API key", "sk-ant-", r"sk-ant-[\w-]{24,}"],
    [
        "an API key",
        "sk- xai- gsk_ pplx- r8_ lin_api_ ntn_",
        r"(?:sk-|xai-|gsk_|pplx-|r8_|lin_api_|ntn_)[\w-]{30,}",
    ],
    ["a Stripe key", "k_live_ k_prod_ whsec_", r"(?:[sr]k_(?:live|prod)|whsec)_\w{20,}"],
    ["a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-[\w-]{20,}"],
    ["a Google credential", "aiza gocspx- ya29.", r"(?:AIza|GOCSPX-|ya29\.)[\w-]{28,}"],
    ["a Hugging Face token", "hf_", r"hf_[[:alnum:]]{30,}"],
    [
        "a package registry token",
        "npm_ pypi-age rubygems_ dckr_pat_",
        r"(?:npm_|pypi-AgE|rubygems_|dckr_pat_)[\w-]{27,}",
    ],
    ["a SendGrid key", "sg.", r"SG\.[\w-]{16,}\.[\w-]{16,}"],
    [
        "an access token",
        "_v1_ shp hvs. sbp_ sb_secret_ sgp_ sq0 sntry glsa_ tskey-",
        r"(?:do[opr]_v1_|shp(?:at|ss|ca)_|hvs\.|sbp_|sb_secret_|sgp_|sq0(?:atp|csp)-|sntry[su]_|glsa_|tskey-)[\w-]{24,}",
    ],
    ["a signed web token", ".eyj", r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}"],
    ["a private key", "age-secret-key-1", r"AGE-SECRET-KEY-1[A-Z0-9]{20,}"],
];

struct Shape {
    kind: &'static str,
    cues: &'static str,
    pattern: Pattern,
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let rows = include_str!("gitleaks.tsv").lines().filter(|row| !row.starts_with('#'));
    let imported = rows.map(|row| row.split('\t').collect::<Vec<_>>().try_into().expect("three columns"));
    let shape =
        |[kind, cues, pattern]: [&'static str; 3]| Shape { kind, cues, pattern: Pattern::new(pattern) };
    COMMON.iter().copied().chain(imported).map(shape).collect()
});

static CUES: LazyLock<Cues> = LazyLock::new(|| Cues::new(SHAPES.iter().map(|shape| shape.cues.split(' '))));

pub fn find(text: &str) -> Vec<Secret> {
    let is_part = |byte: &u8| {
        byte.is_ascii_alphanumeric()
            || matches!(byte, b'_' | b'-' | b'.' | b'/' | b'+' | b'=' | b'~' | b'\\' | b'%')
    };
    let (mut found, mut start) = (Vec::new(), 0);
    // Looking back from where a token would end skips most bytes of prose.
    while let Some(window) = text.as_bytes().get(start..start + SHORTEST) {
        if let Some(gap) = window.iter().rposition(|byte| !is_part(byte)) {
            start += gap + 1;
            continue;
        }
        let run = start..start + text.as_bytes()[start..].iter().take_while(|byte| is_part(byte)).count();
        start = run.end;
        if may_be_random(&text[run.clone()]) {
            found.extend(in_run(text, run));
        }
    }
    found
}

fn may_be_random(run: &str) -> bool {
    real::changes(run) >= 3
        || run.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| part.len() >= SHORTEST)
}

fn in_run(text: &str, range: Range<usize>) -> Vec<Secret> {
    // Markdown may escape the `_` and `-` of a token.
    let is_escape = |at: &usize| text[*at..].starts_with("\\_") || text[*at..].starts_with("\\-");
    let places: Vec<usize> = range.filter(|at| !is_escape(at)).collect();
    let run: String = places.iter().map(|&at| char::from(text.as_bytes()[at])).collect();
    let mut found = Vec::new();
    for shape in CUES.rules_for(&run).into_iter().map(|shape| &SHAPES[shape]) {
        let mut done = 0;
        for matched in shape.pattern.regex().find_iter(run.as_bytes()) {
            let Some(token) = (matched.start() >= done).then(|| whole(&run, matched.range())).flatten()
            else {
                continue;
            };
            done = token.end;
            if real::is_token(&run[token.clone()]) {
                found
                    .push(Secret { range: places[token.start]..places[token.end - 1] + 1, kind: shape.kind });
            }
        }
    }
    found
}

/// The token that a match is the start of. `None` if the match is only part of some other word.
fn whole(run: &str, matched: Range<usize>) -> Option<Range<usize>> {
    let (before, token, after) = (&run[..matched.start], &run[matched.clone()], &run[matched.end..]);
    let back = |n: usize| before.as_bytes().iter().rev().nth(n).copied().unwrap_or(b' ');
    let is_apart = !back(0).is_ascii_alphanumeric() || back(1) == b'\\' || back(2) == b'%';
    // Chance does not put a prefix such as `ghp_` in a word, as it does `sk-` or `AKIA`.
    let prefix = token[..token.len().min(12)].find(['_', '-', '.']);
    let is_distinct = prefix.is_some_and(|at| at >= 3 && token[at..].starts_with('_'));
    let is_within_data = prefix.is_none() && after.starts_with(|c: char| c.is_ascii_alphanumeric());
    if !(is_apart || is_distinct) || is_within_data {
        return None;
    }
    let rest = after
        .trim_start_matches(|c: char| prefix.is_some() && (c.is_ascii_alphanumeric() || "_-".contains(c)));
    let mut token = &run[matched.start..run.len() - rest.len()];
    if before.ends_with('_') {
        token = token.trim_end_matches('_');
    }
    Some(matched.start..matched.start + token.len())
}

#[test]
fn every_shape_compiles() {
    assert!(SHAPES.len() > 100 && SHAPES.iter().all(|shape| !shape.pattern.regex().is_match(b"")));
}
