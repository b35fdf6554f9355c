//! Tells a real secret from a name, a placeholder or a pointer to where the secret is kept.

/// Random text changes between digits, lower case and upper case at about 0.45 of its characters, and
/// names such as `parseHttp2Header` at under 0.2 once they are as long as a token.
const MIN_CHANGES: f32 = 0.2;
/// So many changes show a random part, however long the prefix or the run of digits beside it.
const ENOUGH_CHANGES: usize = 8;

pub fn is_token(value: &str) -> bool {
    let changes = changes(value);
    let longest_part = value.split(['_', '-', '.', '/']).map(str::len).max().unwrap_or(0);
    // An AWS key id may be all capitals, and a name made of words has no part this long.
    let unbroken = longest_part >= 20 && (changes >= 2 || value.bytes().all(|b| b.is_ascii_uppercase()));
    let wordy = value.split(|c: char| !c.is_ascii_lowercase()).filter(|run| run.len() >= 4).count() >= 3
        && !value.contains(|c: char| c.is_ascii_digit())
        && changes < ENOUGH_CHANGES;
    let random = unbroken || changes >= ENOUGH_CHANGES || changes as f32 >= MIN_CHANGES * value.len() as f32;
    random && !wordy && !is_placeholder(value)
}

pub fn changes(value: &str) -> usize {
    let changes_class = |pair: &&[u8]| {
        let (a, b) = (pair[0], pair[1]);
        let digit_and_letter = a.is_ascii_digit() != b.is_ascii_digit();
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && (digit_and_letter || (a.is_ascii_lowercase() && b.is_ascii_uppercase()))
    };
    value.as_bytes().windows(2).filter(changes_class).count()
}

pub fn is_password(value: &str) -> bool {
    let has = |class: fn(char) -> bool| value.contains(class);
    let mixed = has(char::is_alphabetic) && (has(|c| c.is_ascii_digit()) || has(|c| "!@#%^&".contains(c)));
    let scheme = ["argon2", "bcrypt", "pbkdf2", "sha256", "sha512", "scram-", "base64"];
    let lower = value.to_lowercase();
    (mixed || (value.len() >= 16 && is_token(value)))
        && !scheme.iter().any(|name| lower.starts_with(name))
        && !is_stand_in_password(value)
        && !is_reference(value)
}

pub fn is_url_password(value: &str) -> bool {
    // One plain word, as in `postgres:postgres@localhost`, is a default that guards nothing.
    let plain = value.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c)) && value.len() < 16;
    value.len() >= 6
        && !plain
        && !is_stand_in_password(value)
        && !value.starts_with(['%', '#'])
        && !is_reference(value)
}

fn is_stand_in_password(value: &str) -> bool {
    let letters = value.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let generic = ["password", "passwd", "secret", "token"].iter().any(|word| letters.ends_with(word));
    let unveiled = value.to_lowercase().replace('3', "e").replace('0', "o").replace(['4', '@'], "a");
    let spelled = ["password", "secret"].iter().any(|word| unveiled.ends_with(word));
    generic || spelled || ["", "test", "pass", "admin"].contains(&letters.as_str()) || is_placeholder(value)
}

/// Whether it says where the value is: a variable, a path, an address or a field.
pub fn is_reference(value: &str) -> bool {
    let is_word = |part: &str| {
        let name = part.trim_end_matches(|c: char| c.is_ascii_digit());
        name.bytes().all(|b| b.is_ascii_lowercase()) || name.bytes().all(|b| b.is_ascii_uppercase())
    };
    let named = value.contains(['.', '/', '_']) && value.split(['.', '/', '_', '-', '~']).all(is_word);
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| {
        name.starts_with(['(', '{']) || name.matches('$').count() > 1 || changes(name) < 3 || !is_token(name)
    });
    let is_slot =
        [('<', '>'), ('{', '}'), ('[', ']')].iter().any(|&(a, b)| value.starts_with(a) && value.contains(b));
    named || is_variable || is_slot || ["://", "::", "${", "{{", "#{"].iter().any(|sign| value.contains(sign))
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
