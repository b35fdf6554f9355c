//! Faults of Markdown memory as a format, from the reading to the mend. A line `== path` starts a file.

use std::fs;

use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Finding, Kind};
use helix_bg_core::model::Models;
use helix_bg_core::source::{Source, SourceKind};

use super::{Api, Choice, Library, Scope};

struct Folder {
    api: Api,
    scope: Scope,
    _scratch: tempfile::TempDir,
}

impl Folder {
    fn new(description: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("kiln");
        for (name, text) in description.split("== ").filter_map(|file| file.split_once('\n')) {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        let sources = vec![Source::new(SourceKind::Markdown, root)];
        let scope = Scope { sources, kinds: vec![Kind::Quality], ..Scope::default() };
        Self { api: Api::open(&Dirs::under(scratch.path())).unwrap(), scope, _scratch: scratch }
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.scope.sources[0].path.join(name)).unwrap()
    }

    fn read(&self) -> Library {
        self.api.library(&self.scope).unwrap()
    }
}

fn findings(folder: &Folder) -> Vec<Finding> {
    folder.api.scan(&folder.scope, Models::default(), &|_| {}, &|_| {}).unwrap();
    folder.api.inbox().unwrap().into_iter().filter(|finding| finding.detail.contains_key("path")).collect()
}

/// Asserts the one finding and that its mend ends it, and returns the mended folder.
#[track_caller]
fn mended(description: &str, title: &str) -> Folder {
    let folder = Folder::new(description);
    let found = findings(&folder);
    assert_eq!(found.iter().map(|finding| &finding.title).collect::<Vec<_>>(), [title]);
    folder.api.approve(&found[0].id, &Choice::default()).unwrap();
    assert!(folder.read().faults.is_empty());
    folder
}

#[test]
fn dead_index_lines_are_removed_or_follow_their_file() {
    let folder = mended(
        "== MEMORY.md\n- [A](a.md) — gone\n- [B](b.md) — moved\n- [A](a.md) — gone\n== x/b.md\nB.\n",
        "MEMORY.md lists 3 files that are not there",
    );
    assert_eq!(folder.text("MEMORY.md"), "- [B](x/b.md) — moved\n");
}

#[test]
fn an_omitted_memory_gets_a_line() {
    let folder = mended(
        "== MEMORY.md\n- [A](a.md)\n\nEnd.\n== a.md\nA.\n== b c.md\n---\nname: Bats\ndescription: Dry them: flat\n---\nB.\n",
        "MEMORY.md does not list b c.md",
    );
    assert_eq!(folder.text("MEMORY.md"), "- [A](a.md)\n- [Bats](b%20c.md) — Dry them: flat\n\nEnd.\n");
}

#[test]
fn the_end_of_a_long_index_moves_to_a_listed_file() {
    let lines: String = (0..205).map(|i| format!("- [Pot {i}]({i}.md)\n")).collect();
    let files: String = (0..205).map(|i| format!("== {i}.md\nPot {i} is round.\n")).collect();
    let folder = mended(
        &format!("== MEMORY.md\n{lines}{files}"),
        "The agent never sees the last 5 lines of MEMORY.md",
    );
    assert!(folder.text("more-memories.md").ends_with("- [Pot 204](204.md)\n"));

    let notes: String = (0..30).map(|i| format!("## Pot {i}\n\n{}\n\n", "Round é. ".repeat(90))).collect();
    let folder =
        mended(&format!("== MEMORY.md\n{notes}"), "The agent never sees the last 5 lines of MEMORY.md");
    assert!(folder.text("more-memories.md").contains("---\n\n## Pot 24\n"));
}

#[test]
fn broken_imports_are_removed_or_become_words() {
    let folder = mended(
        "== CLAUDE.md\n@gone.md\nSee @a.md and @./b for more.\n@here.md\n== here.md\nHere.\n",
        "CLAUDE.md imports 3 files that are not there",
    );
    assert_eq!(folder.text("CLAUDE.md"), "See `a.md` and `./b` for more.\n@here.md\n");
    let folder = mended(
        "== .claude/CLAUDE.md\n@AGENTS.md\n== AGENTS.md\nA.\n",
        "CLAUDE.md imports AGENTS.md, which is not there",
    );
    assert_eq!(folder.text(".claude/CLAUDE.md"), "@../AGENTS.md\n");
}

#[test]
fn healthy_folders_raise_nothing() {
    for description in [
        "== CLAUDE.md\nAsk @potter about @types/node, @MainActor and `@gone.md`.\n",
        "== notes.md\nOnly instructions import @gone.md\n",
        "== MEMORY.md\nOlder memory holds the notes.\n== a.md\nA.\n",
        "== MEMORY.md\n- [A](a.md)\n- [Web](https://example.org/x.md)\nAlso b.md\n== a.md\nA.\n== b.md\nB.\n== empty.md\n",
        &format!("== MEMORY.md\n{}\n\n", "Line.\n".repeat(200)),
    ] {
        assert_eq!(findings(&Folder::new(description)), [], "{description}");
    }
}

#[test]
fn a_file_of_nothing_but_faults_costs_little() {
    let imports = |separator: &str| (0..2000).map(|i| format!("@gone-{i}.md{separator}")).collect::<String>();
    assert_eq!(Folder::new(&format!("== CLAUDE.md\n{}", imports("\n"))).read().faults.len(), 200);
    assert!(Folder::new(&format!("== CLAUDE.md\n{}", imports(" "))).read().faults.is_empty());
}
