//! Random actions on random Markdown, undone in random order between the user's edits.
//!
//! Every line has a name of its own, such as `w7x`, by which it is followed from one state to the next.

use fastrand::Rng;
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

use super::*;
use crate::write::Changed;

const RUNS: u64 = 60;
/// In these runs, one action moves, removes or builds on the very lines of another.
const HARD_SEEDS: [u64; 5] = [120, 234, 372, 411, 513];
const FILES: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "x/notes.md"];
const BLOCKS: [&str; 12] = [
    "## §\n",
    "## §\n",
    "### §\n",
    "Text § is plain.\n",
    "Text § is plain\nand § wraps.\n",
    "- Rule § is long enough to be a note.\n- Rule § is long enough to be a note.\n- Rule § is long enough to be a note.\n",
    "- Rule § is long enough to be a note.\n  - Inner §.\n    1. Step §.\n- [ ] Task § is long enough to be a note.\n",
    "| § | Head |\n|---|---|\n| § | 1 |\n| § | 2 |\n",
    "```\n# §\n\n- §\n```\n",
    "~~~\n§\n~~~\n",
    "> Quote §.\n",
    "@shared.md\n",
];

/// For each name in order, its file, the headings above it and the blocks around it.
type Places = Vec<(String, String)>;

#[test]
fn what_is_not_named_stays_in_place_and_what_is_not_refused_ends_as_it_began() {
    let undone = (0..RUNS).chain(HARD_SEEDS).filter(|&seed| run(seed)).count() as u64;
    assert!(undone * 10 >= RUNS * 7, "only {undone} of {RUNS} runs could be undone whole");
}

/// Returns whether every action could be undone.
fn run(seed: u64) -> bool {
    let mut world = World::new(seed);
    let first = places(&world.folder);
    let mut done: Vec<Plan> = Vec::new();
    for _ in 0..5 {
        done.extend(world.approve());
        world.edit_sometimes();
    }
    loop {
        let mut order = Vec::from_iter(0..done.len());
        world.rng.shuffle(&mut order);
        let Some(undone) = order.into_iter().find(|&i| world.undo(&done[i], &done[i + 1..])) else { break };
        done.remove(undone);
        world.assert_in_place(&first, &world.moved, false);
        world.edit_sometimes();
    }
    assert!(done.is_empty() || world.is_edited, "{seed}: with no edit of the user's, undo is stuck");
    if done.is_empty() {
        let now = world.folder.describe();
        let own: String = now.split_inclusive('\n').filter(|line| !line.starts_with("- Mine")).collect();
        assert_eq!(own.replace(" too", ""), world.start, "{seed}");
        assert_eq!(world.folder.snapshot().len(), FILES.len() + 3, "{seed}: a folder is left");
    }
    done.is_empty()
}

struct World {
    seed: u64,
    rng: Rng,
    folder: Folder,
    start: String,
    /// The names in the notes that actions have moved.
    moved: Vec<String>,
    is_edited: bool,
}

impl World {
    fn new(seed: u64) -> Self {
        let (mut rng, folder, mut names) = (Rng::with_seed(seed), Folder::new("== shared.md\n"), 0..);
        for file in FILES {
            let top = ["", "# §\n\n", "---\nname: §\n---\n# §\n\n"][rng.usize(..3)];
            let blocks: Vec<&str> =
                (0..rng.usize(3..12)).map(|_| BLOCKS[rng.usize(..BLOCKS.len())]).collect();
            let text = top.to_owned() + &blocks.join("\n");
            let named =
                text.split_inclusive('§').zip(&mut names).map(|(it, n)| it.replace('§', &format!("w{n}x")));
            folder.put(file, named.collect::<String>());
        }
        Self { seed, rng, start: folder.describe(), folder, moved: Vec::new(), is_edited: false }
    }

    fn approve(&mut self) -> Option<Plan> {
        let notes: Vec<Note> = self.folder.read().notes.into_iter().filter(Note::is_written).collect();
        let (note, other) = (self.rng.choice(&notes)?, self.rng.choice(&notes)?);
        let lines: Vec<&str> = note.text.split_inclusive('\n').collect();
        let line = *self.rng.choice(&lines)?;
        let (edit, named) = match self.rng.u8(..8) {
            0 if !names(line).is_empty() => (replace(note, line, ""), line),
            1 if !names(line).is_empty() => {
                (replace(note, &names(line)[0], &(names(line)[0].clone() + " now")), "")
            }
            2 => (Edit::revise(note, [Revision::Prepend { line: "Outdated.".into() }]), ""),
            3 => (Edit::revise(note, [Revision::Tag { tag: "heat".into() }]), ""),
            4 => (Edit::Add { entry: Entry::beside(note, format!("Entry {}.", self.rng.u32(..))) }, ""),
            5 => (Edit::move_to(note, if self.rng.bool() { &other.topic } else { "raku" }), &*note.text),
            _ => (Edit::retire(note, None), &*note.text),
        };
        let (before, mut named) = (places(&self.folder), names(named));
        let plan = self.folder.plan(std::slice::from_ref(&edit));
        let plan =
            plan.inspect_err(|it| assert!(is_refused_for_its_structure(it), "{}: {it:#}", self.seed)).ok()?;
        self.folder.writer().write(&plan).unwrap();
        // A heading goes with the last thing under it, and front matter with its file.
        let is_frame = |place: &str| place.ends_with("Heading") || place.ends_with("Metadata");
        let after = places(&self.folder);
        let gone = before.iter().filter(|it| is_frame(&it.1) && !after.contains(it));
        named.extend(gone.map(|it| it.0.clone()));
        self.assert_in_place(&before, &named, true);
        self.moved.extend(named.into_iter().filter(|_| matches!(edit, Edit::Move { .. })));
        Some(plan)
    }

    fn undo(&self, done: &Plan, later: &[Plan]) -> bool {
        let plan = self.folder.writer().plan_undo_under(done, &Vec::from_iter(later));
        let plan = plan.inspect_err(|it| assert!(it.is::<Changed>(), "{}: {it:#}", self.seed));
        plan.map(|plan| self.folder.writer().write(&plan).unwrap()).is_ok()
    }

    /// The user changes a line's words, or adds an item before one.
    fn edit_sometimes(&mut self) {
        let file = FILES[self.rng.usize(..FILES.len())];
        let Ok(text) = fs::read_to_string(self.folder.path(file)) else { return };
        let is_own = |line: &&str| names(line).first().is_some_and(|name| !self.moved.contains(name));
        let lines: Vec<&str> = text.lines().filter(is_own).filter(|line| line.ends_with('.')).collect();
        let Some(line) = self.rng.choice(lines).filter(|_| !self.seed.is_multiple_of(3)) else { return };
        let edited = match line.starts_with("- Rule") && self.rng.bool() {
            true => format!("- Mine {}, which the user typed later on.\n{line}", self.rng.u32(..)),
            false => format!("{} too.", line.trim_end_matches('.')),
        };
        self.folder.put(file, text.replace(line, &edited));
        self.is_edited = true;
    }

    /// But for the `named`, what was in `before` has the same place and order. If `whole`, none of it is missing.
    fn assert_in_place(&self, before: &Places, named: &[String], whole: bool) {
        let mut now = places(&self.folder);
        let is_in = |places: &Places, name: &String| places.iter().any(|it| it.0 == *name);
        let mut before = before.clone();
        before.retain(|(name, _)| !named.contains(name) && (whole || is_in(&now, name)));
        now.retain(|it| before.contains(it));
        assert_eq!(now, before, "{}:\n{}\n{}", self.seed, self.start, self.folder.describe());
    }
}

fn names(text: &str) -> Vec<String> {
    static NAME: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| Regex::new("w[0-9]+x").unwrap());
    NAME.find_iter(text).map(|name| name.as_str().to_owned()).collect()
}

/// This reads the files without the product's own outline, which is what is under test.
fn places(folder: &Folder) -> Places {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut places = Places::new();
    for (path, bytes) in folder.snapshot() {
        let text = String::from_utf8(bytes.unwrap_or_default()).unwrap();
        let (mut around, mut headings) = (Vec::new(), Vec::new());
        for (event, range) in Parser::new_ext(&text, options).into_offset_iter() {
            match event {
                Event::Start(tag) => around.push(match tag {
                    Tag::Heading { level, .. } => {
                        headings.retain(|(above, _)| *above < level);
                        headings.push((level, names(&text[range])));
                        "Heading".to_owned()
                    }
                    Tag::Item => format!("Item{:?}", names(&text[range]).first()),
                    Tag::MetadataBlock(_) => "Metadata".to_owned(),
                    Tag::Paragraph => String::new(),
                    tag => format!("{:?}", tag.to_end()),
                }),
                Event::End(_) => drop(around.pop()),
                Event::Text(words) => {
                    let place = format!("{} {headings:?} {}", path.display(), around.concat());
                    places.extend(names(&words).into_iter().map(|name| (name, place.clone())));
                }
                _ => {}
            }
        }
    }
    places
}
