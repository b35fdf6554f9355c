//! Real git repositories for tests.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Chosen, look_up};
use crate::cache::Cache;
use crate::fixture::World;

/// The date of [`Sample::changing`]'s first commit, of notes about it, and of its second commit.
pub const DATES: [&str; 3] = ["2026-01-05", "2026-02-01", "2026-03-01"];

/// A repository named `till` in the code folder of a home of its own.
pub struct Sample {
    pub home: tempfile::TempDir,
    pub root: PathBuf,
}

impl Sample {
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let sample = Self { root: home.path().canonicalize().unwrap().join("code/till"), home };
        std::fs::create_dir_all(&sample.root).unwrap();
        sample.git(&["init", "-q", "-b", "main"]);
        sample
    }

    pub fn changing(before: &[(&str, &str)], after: &[(&str, &str)]) -> Self {
        let sample = Self::new();
        sample.commit(DATES[0], before);
        sample.commit(DATES[2], after);
        sample
    }

    /// An empty text deletes the file.
    pub fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            let path = self.root.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            if text.is_empty() { std::fs::remove_file(path) } else { std::fs::write(path, text) }.unwrap();
        }
    }

    pub fn commit(&self, date: &str, files: &[(&str, &str)]) -> String {
        self.write(files);
        self.git(&["add", "-A"]);
        self.git_on(date, &["commit", "-q", "--allow-empty", "-m", "Change the till"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        self.git_on(DATES[2], arguments)
    }

    pub fn git_on(&self, date: &str, arguments: &[&str]) -> String {
        let time = format!("{date}T12:00:00Z");
        let run = Command::new("git")
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_AUTHOR_DATE", &time), ("GIT_COMMITTER_DATE", &time)])
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"])
            .args(arguments)
            .current_dir(&self.root)
            .output()
            .unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
        String::from_utf8(run.stdout).unwrap().trim().to_owned()
    }

    /// A world of notes about this repository, each written between the two commits.
    pub fn notes(&self, texts: &[&str]) -> World {
        let lines: Vec<String> =
            texts.iter().map(|text| format!("till/notes  {}  {text}", DATES[1])).collect();
        self.checked(World::new(&lines.join("\n")))
    }

    pub fn checked(&self, world: World) -> World {
        checked_in(&self.root, world)
    }
}

pub fn checked_in(root: &Path, mut world: World) -> World {
    let chosen = Chosen { projects: [("till".to_owned(), root.to_owned())].into(), ..Chosen::default() };
    world.code = look_up(
        &world.notes,
        &chosen,
        &super::Respelled::default(),
        &root.join("no home"),
        &Cache::in_memory(),
        &|_| {},
    );
    world
}
