//! Notes that are checked against a sample repository, for tests.

use std::path::Path;

use helix_bg_core::cache::Cache;
use helix_bg_core::note::Note;
use helix_bg_fixture::{DATES, Sample};

use crate::{Chosen, CodeFacts, Respelled, look_up};

pub struct World {
    pub notes: Vec<Note>,
    pub code: CodeFacts,
}

impl World {
    pub fn new(description: &str) -> Self {
        Self { notes: helix_bg_fixture::notes(description), code: CodeFacts::default() }
    }
}

pub trait Checking {
    /// A world of notes about this repository, each written between the two commits.
    fn notes(&self, texts: &[&str]) -> World;
    fn checked(&self, world: World) -> World;
}

impl Checking for Sample {
    fn notes(&self, texts: &[&str]) -> World {
        let lines: Vec<String> =
            texts.iter().map(|text| format!("till/notes  {}  {text}", DATES[1])).collect();
        self.checked(World::new(&lines.join("\n")))
    }

    fn checked(&self, world: World) -> World {
        checked_in(&self.root, world)
    }
}

pub fn checked_in(root: &Path, mut world: World) -> World {
    let chosen = Chosen { projects: [("till".to_owned(), root.to_owned())].into(), ..Chosen::default() };
    world.code = look_up(
        &world.notes,
        &chosen,
        &Respelled::default(),
        &root.join("no home"),
        &Cache::in_memory(),
        &|_| {},
    );
    world
}
