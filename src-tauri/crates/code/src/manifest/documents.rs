//! Where the manifests that are data keep their versions and tasks.

use serde_json::Value;

use super::PinKind::{self, Dependency, Exact, Least};
use super::{Manifest, Task, requirements, trees};
use crate::role;

/// What the values at a path are.
#[derive(Clone, Copy)]
enum Holds {
    /// The version of this.
    VersionOf(&'static str, PinKind),
    /// The version of what its key, or its own `name`, says.
    Named(PinKind),
    /// The same, under a key such as `node-version`.
    Setting(PinKind),
    /// A name and a version in one string, such as `pnpm@9.1.0` or `actions/checkout@v4`.
    Joined,
    /// Python's, such as `httpx>=0.27`.
    Requirement,
    Image,
    /// Targets of .NET, such as `net8.0;net9.0`.
    Frameworks,
    Tasks(&'static str),
    /// A sign that the runner has tasks elsewhere.
    MoreTasks(&'static str),
}
use Holds::{Frameworks, Image, Joined, MoreTasks, Named, Requirement, Setting, Tasks, VersionOf};

struct Format {
    /// The names of its files, in which `*` stands for anything, or the folder that they are in.
    files: &'static str,
    parse: fn(&str) -> Result<Value, String>,
    paths: &'static [(&'static str, Holds)],
}

const WORKFLOWS: &str = ".github/workflows/";
const FORMATS: &[Format] = &[
    Format {
        files: "package.json",
        parse: trees::json,
        paths: &[
            (
                "dependencies|devDependencies|peerDependencies|optionalDependencies|catalog/*",
                Named(Dependency),
            ),
            ("workspaces/catalog/*", Named(Dependency)),
            ("engines/*", Named(Least)),
            ("volta/*", Named(Exact)),
            ("packageManager", Joined),
            ("version", VersionOf("version", Exact)),
            ("scripts/*", Tasks("npm")),
        ],
    },
    Format { files: "deno.json", parse: trees::json, paths: &[("tasks/*", Tasks("npm"))] },
    Format { files: "package-lock.json", parse: trees::json, paths: &[("packages/*", Named(Exact))] },
    Format {
        files: "pnpm-workspace.yaml",
        parse: trees::yaml,
        paths: &[("catalog/*", Named(Dependency)), ("catalogs/*/*", Named(Dependency))],
    },
    Format {
        files: "pnpm-lock.yaml",
        parse: trees::yaml,
        paths: &[("importers/*/dependencies|devDependencies/*", Named(Exact))],
    },
    Format {
        files: "Cargo.toml",
        parse: trees::toml,
        paths: &[
            ("dependencies|dev-dependencies|build-dependencies/*", Named(Dependency)),
            ("workspace/dependencies/*", Named(Dependency)),
            ("target/*/dependencies|dev-dependencies|build-dependencies/*", Named(Dependency)),
            ("package/rust-version", VersionOf("rust", Least)),
            ("package/edition", VersionOf("edition", Least)),
            ("package/version", VersionOf("version", Exact)),
            ("workspace/package/rust-version", VersionOf("rust", Least)),
            ("workspace/package/edition", VersionOf("edition", Least)),
            ("workspace/package/version", VersionOf("version", Exact)),
        ],
    },
    Format {
        files: "rust-toolchain.toml",
        parse: trees::toml,
        paths: &[("toolchain/channel", VersionOf("rust", Exact))],
    },
    Format {
        files: "Cargo.lock uv.lock poetry.lock",
        parse: trees::toml,
        paths: &[("package", Named(Exact))],
    },
    Format {
        files: "pyproject.toml",
        parse: trees::toml,
        paths: &[
            ("project/requires-python", VersionOf("python", Least)),
            ("project/version", VersionOf("version", Exact)),
            ("project/dependencies", Requirement),
            ("project/optional-dependencies/*", Requirement),
            ("dependency-groups/*", Requirement),
            ("tool/uv/dev-dependencies", Requirement),
            ("tool/poetry/dependencies|dev-dependencies/*", Named(Dependency)),
            ("tool/poetry/group/*/dependencies/*", Named(Dependency)),
            ("project/scripts|gui-scripts/*", Tasks("python")),
            ("tool/poetry/scripts/*", Tasks("python")),
            ("tool/poe/tasks/*", Tasks("poe")),
            ("tool/poe/include|include_script", MoreTasks("poe")),
        ],
    },
    Format {
        files: "composer.json",
        parse: trees::json,
        paths: &[("require|require-dev/*", Named(Dependency)), ("scripts/*", Tasks("composer"))],
    },
    Format { files: "composer.lock", parse: trees::json, paths: &[("packages|packages-dev", Named(Exact))] },
    Format {
        files: "Package.resolved",
        parse: trees::json,
        paths: &[("pins", Named(Exact)), ("object/pins", Named(Exact))],
    },
    Format {
        files: "pom.xml",
        parse: trees::xml,
        paths: &[
            (
                "properties/maven.compiler.source|maven.compiler.target|maven.compiler.release",
                VersionOf("java", Least),
            ),
            ("properties/*", Setting(Least)),
            ("parent", Named(Dependency)),
            ("dependencies/dependency", Named(Dependency)),
            ("dependencyManagement/dependencies/dependency", Named(Dependency)),
        ],
    },
    Format { files: "libs.versions.toml", parse: trees::toml, paths: &[("versions/*", Named(Least))] },
    Format {
        files: "mise.toml .mise.toml .rtx.toml mise/config.toml .mise/config.toml",
        parse: trees::toml,
        paths: &[("tools/*", Named(Exact)), ("tasks/*", Tasks("mise")), ("task_config", MoreTasks("mise"))],
    },
    Format {
        files: "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml",
        parse: trees::yaml,
        paths: &[("tasks/*", Tasks("task")), ("includes", MoreTasks("task"))],
    },
    Format {
        files: "compose.yml compose.yaml docker-compose*.yml docker-compose*.yaml",
        parse: trees::yaml,
        paths: &[("services/*/image", Image)],
    },
    Format {
        files: "pubspec.yaml",
        parse: trees::yaml,
        paths: &[
            ("environment/sdk", VersionOf("dart", Least)),
            ("dependencies|dev_dependencies/*", Named(Dependency)),
        ],
    },
    Format {
        files: "*.csproj Directory.Build.props",
        parse: trees::xml,
        paths: &[("PropertyGroup/TargetFramework|TargetFrameworks", Frameworks)],
    },
    Format {
        files: ".pre-commit-config.yaml",
        parse: trees::yaml,
        paths: &[("repos/hooks", Named(Dependency))],
    },
    Format {
        files: WORKFLOWS,
        parse: trees::yaml,
        paths: &[
            ("jobs/*/steps/with/*", Setting(Exact)),
            ("jobs/*/strategy/matrix/*", Setting(Exact)),
            ("jobs/*/strategy/matrix/include/*", Setting(Exact)),
            ("jobs/*/strategy/matrix/node|python|go|rust|java|php|ruby|swift|xcode", Named(Exact)),
            ("jobs/*/steps/uses", Joined),
            ("jobs/*/services/*/image", Image),
            ("jobs/*/env/*", Setting(Exact)),
            ("env/*", Setting(Exact)),
        ],
    },
];

pub fn reads(path: &str) -> bool {
    format(path).is_some()
}

fn format(path: &str) -> Option<&'static Format> {
    let is_workflow = path.starts_with(WORKFLOWS) && (path.ends_with(".yml") || path.ends_with(".yaml"));
    let is_it = |name: &str| match name.split_once('*') {
        Some((start, end)) => path.ends_with(end) && role::file_name(path).starts_with(start),
        None => role::is_end_of(path, name) || is_workflow && name == WORKFLOWS,
    };
    FORMATS.iter().find(|format| format.files.split(' ').any(is_it))
}

pub fn read(path: &str, text: &str, manifest: &mut Manifest) -> Result<(), String> {
    let Some(format) = format(path) else { return Ok(()) };
    let tree = (format.parse)(text)?;
    for &(path, holds) in format.paths {
        for (key, value) in trees::select(&tree, path) {
            note(key, value, holds, manifest);
        }
    }
    Ok(())
}

fn note(key: &str, value: &Value, holds: Holds, manifest: &mut Manifest) {
    let field = |path| trees::select(value, path).into_iter().find_map(|(_, field)| field.as_str());
    let version =
        || value.as_str().or_else(|| field("version")).or_else(|| field("state/version")).unwrap_or("");
    match holds {
        VersionOf(name, kind) => manifest.pin(name, version(), kind),
        Named(kind) => {
            let name = field("id").or_else(|| field("name|identity|package|artifactId")).unwrap_or(key);
            manifest.pin(name.strip_prefix("node_modules/").unwrap_or(name), version(), kind);
        }
        Setting(kind) => {
            if let Some(name) = key.to_ascii_lowercase().strip_suffix("version") {
                manifest.pin(name, version(), kind);
            }
        }
        Joined => {
            if let Some((name, number)) = version().split_once('@') {
                // An action may be pinned by a commit, whose id can start with figures.
                let is_commit = number.len() > 6 && number.bytes().all(|byte| byte.is_ascii_hexdigit());
                manifest.pin(name, if is_commit { "" } else { number }, Exact);
            }
        }
        Requirement => {
            if let Some((name, versions)) = requirements::requirement(version()) {
                manifest.pin(name, versions, Dependency);
            }
        }
        Image => manifest.pin_image(version()),
        Frameworks => {
            let numbers = version().split(';').filter_map(|target| target.strip_prefix("net"));
            numbers
                .filter(|number| number.contains('.'))
                .for_each(|number| manifest.pin("net", number, Least));
        }
        Tasks(runner) => {
            let aliases =
                trees::select(value, "alias|aliases").into_iter().filter_map(|(_, name)| name.as_str());
            for name in [key].into_iter().chain(aliases) {
                manifest.tasks.push(Task { runner, name: name.to_owned(), command: value.to_string() });
            }
        }
        MoreTasks(runner) => manifest.open.push(runner),
    }
}
