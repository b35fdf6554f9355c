//! What a file is for, judged by its path.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The project's own source and build files.
    Code,
    /// Tests and examples: they do not keep a name of the product alive.
    Test,
    /// Others' code, generated code and fixtures: they define nothing.
    Foreign,
    /// Documents and data.
    Other,
}

/// How a file's text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Rust,
    Swift,
    Python,
    TypeScript,
    Tsx,
    JavaScript,
    Go,
    C,
    Java,
    Shell,
    /// A build file, such as `package.json` or a `Makefile`.
    Manifest,
    /// Any other programming language.
    Words,
}

const OTHER_LANGUAGES: &str = "rb rake kt kts scala cs fs vb cpp cc cxx hpp hh hxx m mm php lua pl pm ex exs erl \
    hrl hs ml mli clj cljs dart zig nim r jl groovy gradle vue svelte astro elm ps1 psm1 sql proto tf nix el \
    lisp scm cr d sol cu metal gd v sv cmake";
const DOCUMENTS_AND_DATA: &str = "md mdx mdc rst txt adoc json jsonl jsonc yaml yml toml ini cfg conf xml html css \
    scss csv lock plist png svg jpg pdf env log db ipynb";
const MANIFESTS: &str =
    "package.json pyproject.toml Cargo.toml setup.cfg Makefile GNUmakefile justfile Justfile Dockerfile";
const FOREIGN_FOLDERS: &str = "vendor vendored third_party third-party thirdparty node_modules pods dist \
    site-packages fixtures __fixtures__ testdata __snapshots__ .yarn";
const TEST_FOLDERS: &str =
    "test tests __tests__ __mocks__ spec specs e2e example examples benches benchmarks";

pub fn role(path: &str) -> Role {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let within = |list| folders.split('/').any(|folder| listed(list, &folder.to_ascii_lowercase()));
    if within(FOREIGN_FOLDERS) || name.contains(".min.") {
        return Role::Foreign;
    }
    if language(path).is_none() {
        return Role::Other;
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test = within(TEST_FOLDERS)
        || folders.split('/').any(|folder| folder.ends_with("Tests"))
        || ["test", "tests", "conftest"].contains(&stem)
        || stem.starts_with("test_")
        || ["_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests"]
            .iter()
            .any(|end| stem.ends_with(end));
    if is_test { Role::Test } else { Role::Code }
}

pub fn language(path: &str) -> Option<Language> {
    let name = file_name(path);
    if listed(MANIFESTS, name) {
        return Some(Language::Manifest);
    }
    Some(match name.rsplit_once('.')?.1 {
        "rs" => Language::Rust,
        "swift" => Language::Swift,
        "py" | "pyi" => Language::Python,
        "ts" | "mts" | "cts" => Language::TypeScript,
        "tsx" => Language::Tsx,
        "js" | "mjs" | "cjs" | "jsx" => Language::JavaScript,
        "go" => Language::Go,
        "c" | "h" => Language::C,
        "java" => Language::Java,
        "sh" | "bash" | "zsh" | "fish" => Language::Shell,
        other if listed(OTHER_LANGUAGES, other) => Language::Words,
        _ => return None,
    })
}

/// Whether a word is surely the name of a file, and not a member of something.
pub fn is_file_name(name: &str) -> bool {
    language(name).is_some() || name.rsplit_once('.').is_some_and(|(_, end)| listed(DOCUMENTS_AND_DATA, end))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The file's name up to its first dot.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// Whether `word` is in a list that is separated by spaces.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}
