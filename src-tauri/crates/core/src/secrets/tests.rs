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
        "kilnctl login -p staging-eu1".to_owned(),
        format!("It was the token {}.", drawn("0123456789abcdef", 40, 3)),
        r#"getenv("API_KEY", "not-set-in-this-shell"), refresh_token expires_in_3600_seconds"#.to_owned(),
        "sk-learn-pipelines-and-column-transformers, npm_config_user_agent_and_registry_url".to_owned(),
    ];
    for text in texts {
        assert!(matches!(mask(&text), Cow::Borrowed(_)), "{text}");
    }
}

#[test]
fn random_values_are_seldom_missed() {
    for (alphabet, length) in [(BASE62, 24), ("0123456789abcdef", 32), (&BASE62[26..], 20)] {
        let missed = |seed: &usize| find(&format!("api_key={}", drawn(alphabet, length, *seed))).is_empty();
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

/// The shapes in which a value, put in place of `§`, is not masked whole.
fn leaks<'a>(shapes: &[&'a str], value: &str) -> Vec<&'a str> {
    let is_masked = |shape: &str| mask(&shape.replace('§', value)) == shape.replace('§', REDACTED);
    shapes.iter().copied().filter(|shape| !is_masked(shape)).collect()
}

#[test]
fn a_known_token_is_masked_whatever_touches_it() {
    let shapes =
        ["_§_", "**§**", r#"{"out": "ok\n§"}"#, "https://x.example/?q=a%20§&b=1", "鍵は§です", "KEY_§"];
    for prefix in ["gh§p_", "gh§p\\_", "h§f_", "pn§u_", "s§k-"] {
        assert_eq!(leaks(&shapes, &(prefix.replace('§', "") + &random(36))), [""; 0], "{prefix}");
    }
}

#[test]
fn a_value_is_masked_beside_its_name() {
    let shapes = [
        "SECRET_KEY_PROD=§",
        "DB_PASSWORD_PROD=§ make",
        "| `API_KEY` | `§` |",
        "API key (prod): §",
        "**API key:** “§”",
        "API key:\n\n```\n§\n```",
        "api_key:\n  §",
        "client_secret: >-\r\n  §",
        "Cookie: theme=dark; session=§; lang=en",
        "| User | Password | Host |\n|---|:--|---|\n| ops | ask | a |\n| app | `§` | b |",
        "password:\t§",
        "password：§。",
        r#"os.environ["API_KEY"] = "§""#,
        r#"const apiKey: string = "§";"#,
        "<password>§</password>",
        "Server=db;Pwd=§;Pooling=true",
        "https://x.example/?token=§&page=2",
        "(token: §)",
        "CREATE USER app WITH PASSWORD '§';",
        "machine api.example login me password §",
        "mysql -u root -p§ app",
        "curl -u 'admin:§' https://ci.example/",
        "podman login -u ops -p § registry.example",
        "ENV KILN_TOKEN §",
        r#"env.fetch("SHOP_API_KEY", "§")"#,
        "shop.set_token('§')",
        "name: SMTP_PASSWORD\n  value: §",
        r#"<setting name="ClientSecret" value="§"/>"#,
        "Kennwort: §",
        "Пароль: §",
        "パスワード：§",
    ];
    assert_eq!(leaks(&shapes, &format!("7{}", random(31))), [""; 0]);
}

#[test]
fn a_password_runs_to_its_quote() {
    for value in ["Xk9#mP2q;vL8qZ", "Xk9(mP2qvL8qZ7", "aB3$(k2[Lm,9Qz", "$9xK2mP7qL4z", "two k9#Lm2Qz7 words"]
    {
        assert_eq!(
            leaks(&[r#"password = "§""#, "password: '§',", "Password: `§`"], value),
            [""; 0],
            "{value}"
        );
    }
    assert_eq!(leaks(&["password: §", "postgres://app:§@db/x"], "aB3$(k2/Lm9Qz"), [""; 0]);
}

#[test]
fn code_and_what_is_said_about_a_secret_are_left_alone() {
    let texts = [
        "password = hash2(input, salt)".to_owned(),
        r#"password: "must have 8 characters!""#.to_owned(),
        "| password | Argon2id, 64MiB |".to_owned(),
        "password:\n  minLength8: true".to_owned(),
        "http://localhost:8080/pkg/@scope, mysql -p3306 -h db, curl -u $USER:$PASS2 x".to_owned(),
        format!("TOKEN_ID={0} secret_key_sha256: {0} CACHE_KEY_PREFIX={0}", random(32)),
        format!("data:image/png;base64,{}", random(4000)),
    ];
    for text in texts {
        assert_eq!(mask(&text), text);
    }
}
