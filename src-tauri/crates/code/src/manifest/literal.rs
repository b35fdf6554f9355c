//! The literal settings of manifests that are programs, or have one setting to a line.

use std::sync::{LazyLock, OnceLock};

use helix_bg_text::lexicon::among;
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::Manifest;
use super::PinKind::{self, Dependency, Exact, Least};
use crate::{outline, role};

const GRADLE: &str = "build.gradle build.gradle.kts";

/// The names of the files, what is pinned unless the pattern has a `name`, and the pattern.
const SETTINGS: &[(&str, &str, PinKind, &str)] = &[
    (".nvmrc .node-version", "node", Exact, r"\A\s*(?<version>\S+)"),
    (".python-version", "python", Exact, r"^(?<version>\S+)"),
    (".ruby-version", "ruby", Exact, r"\A\s*(?<version>\S+)"),
    (".java-version", "java", Exact, r"\A\s*(?<version>\S+)"),
    (".go-version", "go", Exact, r"\A\s*(?<version>\S+)"),
    (".swift-version", "swift", Exact, r"\A\s*(?<version>\S+)"),
    (".xcode-version", "xcode", Exact, r"\A\s*(?<version>\S+)"),
    (".tuist-version", "tuist", Exact, r"\A\s*(?<version>\S+)"),
    ("rust-toolchain", "rust", Exact, r"\A\s*(?<version>\S+)"),
    (".tool-versions .sdkmanrc", "", Exact, r"^(?<name>[A-Za-z0-9_\-]+)[ \t=]+(?<version>\S+)"),
    ("Dockerfile Containerfile", "", Exact, r"^FROM (?:--\S+ )?(?:\S+/)?(?<name>[a-z]+):(?<version>[0-9.]+)"),
    ("mix.exs", "elixir", Least, r#"elixir: "(?<version>[^"\n]+)"#),
    ("mix.exs", "", Dependency, r#"\{:(?<name>[a-z_]+), "(?<version>[^"\n]+)"#),
    ("setup.py setup.cfg", "python", Least, r#"python_requires *= *["']?(?<version>[^"'\n]+)"#),
    ("yarn.lock", "", Exact, r#"^"?(?<name>@?[^@"\n]+)@.*\n +version:? "?(?<version>[0-9.]+)"#),
    ("Gemfile", "ruby", Least, r#"^ruby +["'](?<version>[^"'\n]+)"#),
    ("Gemfile", "", Dependency, r#"^ *gem +["'](?<name>[^"'\n]+)["'](?:, *["'](?<version>[^"'\n]+))?"#),
    ("Gemfile.lock", "", Exact, r"^    (?<name>[^ \n]+) \((?<version>[0-9.]+)"),
    ("project.pbxproj", "ios", Least, r"IPHONEOS_DEPLOYMENT_TARGET = (?<version>[0-9.]+)"),
    ("project.pbxproj", "macos", Least, r"MACOSX_DEPLOYMENT_TARGET = (?<version>[0-9.]+)"),
    ("project.pbxproj Project.swift", "swift", Exact, r#"SWIFT_VERSION[ ="':]+(?<version>[0-9.]+)"#),
    (
        GRADLE,
        "java",
        Least,
        r"(?:JavaVersion\.VERSION_|JavaLanguageVersion\.of\(|jvmToolchain\()(?<version>[0-9_]+)",
    ),
    (GRADLE, "", Least, r"(?<name>minSdk|targetSdk|compileSdk)(?:Version)?[ =(]+(?<version>[0-9]+)"),
    (
        GRADLE,
        "kotlin",
        Least,
        r#"(?:kotlin\("[a-z]+"\)|jetbrains\.kotlin\.[a-z]+["']\)?) version ["'](?<version>[0-9.]+)"#,
    ),
    (GRADLE, "", Dependency, r#"id[ (]["'](?<name>[^"'\n]+)["']\)? version ["'](?<version>[0-9.]+)"#),
    (
        GRADLE,
        "",
        Dependency,
        r#"["'][a-z]+\.[a-z0-9.\-]+:(?<name>[A-Za-z0-9_.\-]+)(?::(?<version>[^"'\n]+))?["']"#,
    ),
    ("gradle.properties", "", Least, r"^(?<name>[A-Za-z_]+?)[._]?[vV]ersion *= *(?<version>[0-9.]+)"),
    ("gradle-wrapper.properties", "gradle", Exact, r"/gradle-(?<version>[0-9.]+)-"),
];

pub fn reads(path: &str) -> bool {
    SETTINGS.iter().any(|(files, ..)| among(files, role::file_name(path)))
}

pub fn read(path: &str, text: &str, manifest: &mut Manifest) {
    static PATTERNS: [OnceLock<Regex>; SETTINGS.len()] = [const { OnceLock::new() }; SETTINGS.len()];
    let filled = among(GRADLE, role::file_name(path)).then(|| filled_in(text));
    let text = filled.as_deref().unwrap_or(text);
    for (&(files, name, kind, source), pattern) in SETTINGS.iter().zip(&PATTERNS) {
        if !among(files, role::file_name(path)) {
            continue;
        }
        let pattern = pattern.get_or_init(|| Regex::new(&format!("(?mR){source}")).expect("a valid pattern"));
        for found in pattern.captures_iter(text) {
            let start = found.get_match().start();
            if !outline::is_comment(&text[outline::line_around(text, start).start..start]) {
                let group = |group| found.name(group).map(|part| part.as_str());
                let version = group("version").unwrap_or_default().replace('_', ".");
                manifest.pin(group("name").unwrap_or(name), &version, kind);
            }
        }
    }
}

/// A Gradle script with each `$version` that it sets to figures replaced by them.
fn filled_in(text: &str) -> String {
    static SET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([A-Za-z0-9_]+) *= *["']([0-9][^"'\n]{0,40})["']"#).expect("a valid pattern")
    });
    static USED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{?([A-Za-z0-9_]+)\}?").expect("a valid pattern"));
    let values: FxHashMap<&str, &str> =
        SET.captures_iter(text).map(|found| found.extract().1).map(|[name, value]| (name, value)).collect();
    USED.replace_all(text, |found: &Captures| values.get(&found[1]).copied().unwrap_or(&found[0]).to_owned())
        .into_owned()
}
