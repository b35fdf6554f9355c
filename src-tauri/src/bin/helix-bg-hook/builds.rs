//! Tells a build from other shell commands, and a failed one from a good one.

/// Programs that do nothing but build, test or check.
const BUILDERS: &str = "make gmake ninja cmake ctest meson bazel gradle gradlew mvn mvnw sbt xcodebuild swiftc rustc \
    gcc g++ cc clang clang++ javac tsc pytest unittest tox nox mypy pyright ruff eslint jest vitest mocha rspec webpack \
    phpunit";
/// Programs that do so when given one of the [`TASKS`].
const TOOLS: &str = "cargo go swift dotnet npm pnpm yarn bun deno mix zig rake rails just task docker stack cabal vite next flutter";
const TASKS: &str = "build test tests check clippy nextest vet lint typecheck compile bench";
/// Words that come before the real command.
const WRAPPERS: &str =
    "time timeout nice env sudo npx bunx uv uvx poetry bundle xcrun python python3 sh bash run exec";
/// How failures start, in the output of a command whose status a pipe has hidden.
const FAILURE_STARTS: [&str; 12] = [
    "error:",
    "error[",
    "fatal error",
    "FAILED ",
    "FAIL ",
    "--- FAIL",
    "npm ERR!",
    "npm error",
    "make: ***",
    "BUILD FAIL",
    "** BUILD FAILED",
    "test result: FAILED",
];
const SUCCESS_STARTS: [&str; 5] =
    ["Finished ", "test result: ok", "BUILD SUCCESS", "** BUILD SUCC", "Build complete"];
const ERROR_HINTS: [&str; 11] = [
    "error",
    "fail",
    "panic",
    "exception",
    "undefined",
    "cannot",
    "could not",
    "not found",
    "no such",
    "denied",
    "fatal",
];
/// The first errors cause the later ones.
const MOST_LINES: usize = 8;
const LONGEST_LINE_BYTES: usize = 400;

pub fn is_build(command: &str) -> bool {
    let has = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
    command.split(['|', ';', '&', '\n', '(']).any(|part| {
        let is_argument = |word: &&str| word.starts_with(|c: char| "-+".contains(c) || c.is_ascii_digit());
        let mut words = part.split_whitespace().filter(|word| !is_argument(word) && !word.contains('='));
        let Some(path) = words.find(|word| !has(WRAPPERS, name(word))) else { return false };
        let is_task = |word: &str| has(TASKS, word.split([':', '-', '_', '.']).next().unwrap_or(word));
        has(BUILDERS, name(path))
            || (has(TOOLS, name(path)) && words.take(3).any(|word| is_task(word) || has(BUILDERS, word)))
            || (path.contains('/') && !path.starts_with('/') && is_task(name(path)))
    })
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether the last word of a build's output is a failure, as for `cargo test | tail`, which exits 0.
pub fn reports_failure(output: &str) -> bool {
    let verdict = |line: &str| {
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        let is_failure = starts(&FAILURE_STARTS)
            || line.contains(": error:")
            || line.contains(": fatal error:")
            || line.contains("error TS");
        let has_passed = line.contains(" passed") && !line.contains("failed") && !line.contains("error");
        if is_failure { Some(true) } else { (starts(&SUCCESS_STARTS) || has_passed).then_some(false) }
    };
    output.lines().rev().map(str::trim_start).find_map(verdict).unwrap_or(false)
}

/// Whether the client wrote the line, and not the command.
fn is_status(line: &str) -> bool {
    ["Exit code", "Exit Code", "Process Group PGID"].iter().any(|start| line.starts_with(start))
}

/// The lines that say what went wrong, or failing that the last few.
pub fn error_lines(output: &str) -> Vec<&str> {
    let lines = || {
        let lines = output.lines().map(str::trim).filter(|line| !line.is_empty() && !is_status(line));
        lines.map(|line| &line[..line.floor_char_boundary(LONGEST_LINE_BYTES)])
    };
    let is_error = |line: &&str| {
        let lower = line.to_ascii_lowercase();
        let is_progress =
            line.starts_with("Compiling ") || line.starts_with("Checking ") || line.ends_with(" ok");
        !is_progress && !lower.starts_with("warning") && ERROR_HINTS.iter().any(|hint| lower.contains(hint))
    };
    let mut errors = Vec::new();
    for line in lines().filter(is_error) {
        if !errors.contains(&line) {
            errors.push(line);
        }
        if errors.len() == MOST_LINES {
            break;
        }
    }
    if errors.is_empty() { lines().rev().take(3).collect() } else { errors }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builds_are_known_behind_wrappers() {
        let builds = [
            "cargo +nightly build --release",
            "cd web && CI=1 npm run test:unit 2>&1 | tail -20",
            "timeout 60 uv run python -m pytest -q",
            "./gradlew assemble",
            "scripts/test.sh",
        ];
        assert_eq!(builds.map(is_build), [true; 5]);
    }

    #[test]
    fn other_commands_are_not_builds() {
        let others = [
            "git commit -m 'make test pass'",
            "grep -r pytest .",
            "test -f x",
            "cargo add serde",
            "ls build",
        ];
        assert_eq!(others.map(is_build), [false; 5]);
    }

    #[test]
    fn the_last_verdict_in_the_output_counts() {
        assert!(reports_failure("   Compiling a\nerror[E0425]: cannot find value\n"));
        assert!(reports_failure("test result: ok. 3 passed\ntest result: FAILED. 1 passed; 1 failed"));
        assert!(!reports_failure("error: expected in this test\ntest result: ok. 3 passed; 0 failed"));
        assert!(!reports_failure("   Compiling thiserror\nwarning: unused import"));
    }
}
