//! What a manifest, lock file, tool pin or CI workflow says: its versions, dependencies and tasks.

mod documents;
mod go;
mod literal;
mod rake;
mod recipes;
mod requirements;
mod swift;
#[cfg(test)]
mod tests;
mod trees;

use helix_bg_text::lexicon::among;
use rustc_hash::FxHashMap;

use super::number::Number;
use super::role::{self, Role};

#[derive(Default)]
pub struct Manifest {
    /// By [`subject`].
    pins: FxHashMap<String, Vec<Pin>>,
    pub tasks: Vec<Task>,
    /// The runners for which it may offer more tasks than are listed, by a pattern or from another file.
    pub open: Vec<&'static str>,
    /// Why it could not be parsed.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub name: String,
    /// One for each alternative, as in `^18 || ^20`. There are none for `latest`.
    pub numbers: Vec<Number>,
    pub kind: PinKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinKind {
    /// A package, with the least version that will do.
    Dependency,
    /// The least version of a language or platform.
    Least,
    /// The version that is installed.
    Exact,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// `npm` stands for all that read `package.json`.
    pub runner: &'static str,
    pub name: String,
    pub command: String,
}

const LOCKS: &str = "Cargo.lock package-lock.json pnpm-lock.yaml yarn.lock uv.lock poetry.lock composer.lock Package.resolved Gemfile.lock";
/// In `@angular/core` and `laravel/framework`, people call the package by its scope.
const MAIN_PACKAGES: &str = "core kit client framework framework-bundle";

pub fn is_manifest(path: &str) -> bool {
    let readers =
        [documents::reads, go::reads, literal::reads, rake::reads, requirements::reads, swift::reads];
    (readers.iter().any(|reads| reads(path)) || recipes::runner(path).is_some())
        && role::role(path) != Role::Foreign
}

pub fn is_lock(path: &str) -> bool {
    among(LOCKS, role::file_name(path))
}

/// One spelling for the ways in which notes and manifests name a thing: `Node.js`, `nodejs` and `node`.
pub fn subject(name: &str) -> String {
    let plain: String =
        name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    match plain.as_str() {
        "golang" => "go",
        "jdk" | "openjdk" => "java",
        "msrv" | "rustc" => "rust",
        "tailwind" => "tailwindcss",
        "ipados" => "ios",
        "postgresql" => "postgres",
        "mongodb" => "mongo",
        "dotnet" => "net",
        "biomejsbiome" => "biome",
        "playwrighttest" => "playwright",
        other => other.strip_suffix("js").filter(|rest| rest.len() > 2).unwrap_or(other),
    }
    .to_owned()
}

impl Manifest {
    pub fn of(path: &str, text: &str) -> Self {
        let (mut manifest, text) = (Self::default(), text.trim_start_matches('\u{feff}'));
        literal::read(path, text, &mut manifest);
        recipes::read(path, text, &mut manifest);
        if rake::reads(path) {
            rake::read(text, &mut manifest);
        }
        if swift::reads(path) {
            swift::read(text, &mut manifest);
        }
        let parsed = match path {
            _ if go::reads(path) => go::read(text, &mut manifest),
            _ if requirements::reads(path) => requirements::read(text, &mut manifest),
            _ => documents::read(path, text, &mut manifest),
        };
        manifest.fault = parsed.err();
        manifest
    }

    pub fn pins(&self, subject: &str) -> &[Pin] {
        self.pins.get(subject).map_or(&[], Vec::as_slice)
    }

    pub fn task(&self, runner: &str, name: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.runner == runner && task.name == name)
    }

    /// A container's image, such as `docker.io/library/postgres:17-alpine`.
    fn pin_image(&mut self, image: &str) {
        if let Some((name, tag)) =
            role::file_name(image).split_once(':').filter(|(name, _)| !name.contains('@'))
        {
            let is_numbered = tag.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
            self.pin(name, if is_numbered { tag } else { "" }, PinKind::Exact);
        }
    }

    fn pin(&mut self, name: &str, requirement: &str, kind: PinKind) {
        let mut numbers = Number::in_requirement(requirement);
        if subject(name) == "java" {
            numbers = numbers.into_iter().map(Number::into_java).collect();
        }
        let pin = Pin { name: name.to_owned(), numbers, kind };
        let mut subjects = vec![subject(name)];
        subjects.extend(short_name(name).map(subject).filter(|short| *short != subjects[0]));
        for subject in subjects.into_iter().filter(|subject| !subject.is_empty()) {
            self.pins.entry(subject).or_default().push(pin.clone());
        }
    }
}

/// What people call a package whose name has a scope or an address. `@types/node` is not Node.
fn short_name(name: &str) -> Option<&str> {
    if name.starts_with("spring-boot") || name == "org.springframework.boot" {
        return Some("spring-boot");
    }
    let is_major = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let mut parts = name.rsplit(['/', ':']).skip_while(is_major);
    let (last, scope) = (parts.next()?, parts.next()?);
    match last {
        _ if among(MAIN_PACKAGES, last) => Some(scope),
        _ if scope == "@types" => None,
        // A Go module is called by its last name, while `sentry/laravel` only adapts Laravel.
        _ => (name.contains('.') || last.contains('-') || scope.starts_with(last)).then_some(last),
    }
}
