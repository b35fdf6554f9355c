//! What a file is for, judged by its path.

use helix_bg_text::lexicon::among;
use helix_bg_text::words::is_compound;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The project's own source and build files.
    Code,
    /// Tests, examples, mocks and archives: they do not keep a name of the product alive.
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
const DATA: &str = "json jsonc yaml yml toml xml ini cfg conf properties plist xcconfig pbxproj html css scss less \
    graphql gql prisma erb haml slim heex twig tmpl tpl templ hbs j2 jinja liquid razor cshtml xaml bats feature mk";
const MANIFESTS: &str =
    "package.json pyproject.toml Cargo.toml setup.cfg Makefile GNUmakefile justfile Justfile Dockerfile";
const FOREIGN_FOLDERS: &str = "vendor vendored third_party third-party thirdparty node_modules pods dist \
    site-packages fixtures __fixtures__ testdata __snapshots__ .yarn";
const TEST_FOLDERS: &str = "test tests __tests__ __mocks__ spec specs e2e example examples benches benchmarks mock mocks stubs fakes";
pub(crate) const SCRIPT_FOLDERS: &str = "bin script scripts hack";
const ARCHIVES: &str = "archive archives archived _archive _archived .archive attic graveyard _old";

pub fn role(path: &str) -> Role {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let within = |list| folders.split('/').any(|folder| among(list, &folder.to_ascii_lowercase()));
    if within(FOREIGN_FOLDERS) || name.contains(".min.") {
        return Role::Foreign;
    }
    if language(path).is_none() {
        return Role::Other;
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test = within(TEST_FOLDERS)
        || within(ARCHIVES)
        || folders.split('/').any(|folder| folder.ends_with("Tests") || folder.ends_with("Mocks"))
        || ["test", "tests", "conftest"].contains(&stem)
        || ["test_", "mock_", "Mock"].iter().any(|start| stem.starts_with(start))
        || ["_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests", "_mock", ".mock", "Mock", "Mocks"]
            .iter()
            .any(|end| stem.ends_with(end));
    if is_test { Role::Test } else { Role::Code }
}

/// Whether it is in a folder of tests, examples or templates, and so says nothing of the project itself.
pub fn is_aside(path: &str) -> bool {
    is_archived(path)
        || path.split('/').any(|folder| among(TEST_FOLDERS, folder) || folder.contains("templates"))
}

pub fn is_archived(path: &str) -> bool {
    path.split('/').rev().skip(1).any(|folder| among(ARCHIVES, &folder.to_ascii_lowercase()))
}

pub fn is_settings(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| among("json yaml yml toml xml", end))
}

pub fn is_document(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| among("md mdx mdc rst txt adoc cursorrules", end))
}

/// Whether it is text that a program reads, such as settings, a schema or a template, and that has no language here.
pub fn is_data(path: &str) -> bool {
    let name = file_name(path);
    name.contains(".env") || name.rsplit_once('.').is_some_and(|(_, end)| among(DATA, end))
}

/// Whether it is source, settings or a document, and not a log or an image.
pub fn is_written_by_hand(name: &str) -> bool {
    language(name).is_some()
        || is_settings(name)
        || name.rsplit_once('.').is_some_and(|(_, end)| among("md mdx mdc rst css scss", end))
}

pub fn language(path: &str) -> Option<Language> {
    let name = file_name(path);
    if among(MANIFESTS, name) {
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
        other if among(OTHER_LANGUAGES, other) => Language::Words,
        _ => return None,
    })
}

/// Whether a word is surely the name of a file, and not a member of something.
pub fn is_file_name(name: &str) -> bool {
    language(name).is_some() || name.rsplit_once('.').is_some_and(|(_, end)| among(DOCUMENTS_AND_DATA, end))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether a path ends with these whole names.
pub fn is_end_of(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

pub fn has_distinct_name(path: &str) -> bool {
    let stem = stem(path);
    role(path) != Role::Foreign && (is_compound(stem) || stem.contains('-'))
}

/// The file's name up to its first dot.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}
