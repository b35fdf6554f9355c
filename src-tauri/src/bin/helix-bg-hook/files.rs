//! The files that a shell command shows, a patch changes or a prompt names.

use std::path::{Path, PathBuf};

/// Programs that put a file in front of the agent. A search shows too little of one to count.
const VIEWERS: [&str; 7] = ["cat", "head", "tail", "sed", "nl", "bat", "less"];
/// These bound the hook's time.
const MOST_FILES: usize = 4;
const MOST_TRIED: usize = 16;

pub fn viewed(command: &str, folder: &Path) -> Vec<PathBuf> {
    let (mut folder, mut paths) = (folder.to_owned(), Vec::new());
    // What follows `<<` is a document, and no command.
    for part in command.split("<<").next().unwrap_or(command).split(['|', ';', '&', '\n']) {
        let mut words = shlex::Shlex::new(part).take_while(|word| !word.contains('>'));
        match words.next().as_deref() {
            Some("cd") => folder.extend(words.next()),
            Some(program) if VIEWERS.contains(&program) => {
                paths.extend(words.filter(|word| !word.starts_with('-')).map(|word| folder.join(word)));
            }
            _ => {}
        }
    }
    existing(paths.into_iter())
}

/// For the patches of Codex.
pub fn patched(patch: &str, folder: &Path) -> Vec<PathBuf> {
    let paths = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
    paths.map(|(_, path)| folder.join(path.trim())).take(MOST_FILES).collect()
}

/// Those written as `@Makefile`, `@src/a.rs#L10` or plainly as `src/a.rs`.
pub fn named(prompt: &str, folder: &Path) -> Vec<PathBuf> {
    let words = prompt.split(|c: char| c.is_whitespace() || "`\"'(),;:#?!".contains(c));
    let paths = words.map(|word| word.trim_end_matches('.')).filter(|word| word.contains(['@', '/', '.']));
    existing(paths.map(|path| folder.join(path.trim_start_matches('@'))))
}

fn existing(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.take(MOST_TRIED).filter(|path| path.is_file()).take(MOST_FILES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(find: fn(&str, &Path) -> Vec<PathBuf>, text: &str, expected: &[&str]) {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir(top.path().join("src")).unwrap();
        for name in ["Makefile", "src/a.rs", "src/b c.rs"] {
            std::fs::write(top.path().join(name), "").unwrap();
        }
        let expected: Vec<PathBuf> = expected.iter().map(|name| top.path().join(name)).collect();
        assert_eq!(find(text, top.path()), expected, "{text}");
    }

    #[test]
    fn a_command_shows_the_files_that_it_reads_and_not_those_that_it_writes() {
        check(viewed, "cd src && sed -n '1,80p' a.rs | head -5; cat 'b c.rs'", &["src/a.rs", "src/b c.rs"]);
        check(viewed, "cat Makefile > src/a.rs", &["Makefile"]);
        check(viewed, "cat > notes <<EOF\ncat Makefile\nEOF", &[]);
        check(viewed, "grep -n main src/a.rs; cat gone.rs", &[]);
    }

    #[test]
    fn a_prompt_names_a_file_by_its_path_or_with_an_at_sign() {
        check(named, "Compare @Makefile with `src/a.rs:12`.", &["Makefile", "src/a.rs"]);
        check(named, "Mail dev@example.com about the Makefile in src/.", &[]);
    }
}
