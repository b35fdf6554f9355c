use std::os::unix::fs::symlink;

use helix_bg_core::note::Place;
use helix_bg_core::source::files::{LARGEST_FILE_BYTES, stamp};

use super::*;

#[test]
fn a_small_file_is_one_note_in_the_topic_of_its_folder() {
    let folder = Folder::new(
        "== Glaze Notes/ash.md\n# Ash\n\n## Why\nIt runs.\n== cones.md\n---\nname: c\n---\nCone 6.\n== empty.md\n",
    );
    assert_eq!(folder.notes(), ["glaze-notes: # Ash\n\n## Why\nIt runs.", "cones: Cone 6."]);
    assert_eq!(folder.note("Cone").place, Place::File { path: folder.path("cones.md"), line: 4 });
}

#[test]
fn rules_are_cut_into_bullets_and_sections() {
    let folder = Folder::of(SourceKind::Instructions, RULES);
    let expected = [
        "kiln/claude/firing: Bisque firing peaks at 950 degrees.",
        "kiln/claude/firing: Glaze firing peaks at 1220 degrees,\n  held for ten minutes.",
        "kiln/claude/clay: Wedge the clay before throwing.",
    ];
    assert_eq!(folder.notes(), expected);
    assert_eq!(folder.note("Wedge").headings, ["Kiln", "Clay"]);
}

#[test]
fn steps_code_and_terse_lists_stay_with_what_introduces_them() {
    let text = "To fire:\n\n1. Load the kiln from the back.\n2. Close the lid and start.\n\n```\n# not a heading\n```";
    let folder = Folder::new(&format!("== AGENTS.md\n{text}\n\nWe use\n\n- Clay\n- Water\n"));
    assert_eq!(folder.notes(), [format!("agents: {text}"), "agents: We use\n\n- Clay\n- Water".into()]);
}

#[test]
fn a_large_file_is_cut_at_its_headings() {
    let sections: String =
        (0..50).map(|i| format!("## Batch {i}\n\n{}\n\n", "Fired well. ".repeat(8))).collect();
    let notes = Folder::new(&format!("== log.md\n# Log\n{sections}")).read().notes;
    assert_eq!((notes.len(), notes[49].topic.as_str()), (50, "log/batch-49"));
}

#[test]
fn index_lines_are_not_notes_but_the_rest_of_the_index_is() {
    let folder = Folder::new(
        "== MEMORY.md\n# Memory\n- [Ash](ash.md) — Ash glaze runs\n- Stilts leave marks.\n== ash.md\nAsh glaze runs.\n\
         == table.md\n| Words | File |\n|---|---|\n| ash | [ash](ash.md) |\n== logs/today.md\nChat.\n",
    );
    assert_eq!(folder.notes(), ["memory: Stilts leave marks.", "ash: Ash glaze runs."]);
}

#[test]
fn links_of_every_style_count() {
    let folder = Folder::new(
        "== a.md\nSee [b](x/b%20b.md), [[Cee]], `mem:x/d` and [clay](CLAUDE.md#clay), not `[[e]]`.\n== e.md\nE.\n\
         == x/b b.md\nB.\n== x/c.md\n---\nname: Cee\n---\nC.\n== x/d.md\nD.\n",
    );
    folder.put("CLAUDE.md", RULES.split_once('\n').unwrap().1);
    let reading = folder.read();
    let linked: Vec<&str> = reading.links.iter().map(|&(_, to)| &reading.notes[to].text[..2]).collect();
    assert_eq!(linked, ["We", "B.", "C.", "D."]);
}

#[test]
fn metadata_lines_are_not_text() {
    let note =
        Folder::new("== a.md\n[tags: Heat, cone]\n[source: src/fire.rs:8]\nRamp slowly.\n").note("Ramp");
    assert_eq!(
        (&*note.text, &note.tags[..], &*note.cites[0]),
        ("Ramp slowly.", &["cone", "heat"].map(String::from)[..], "src/fire.rs:8")
    );
}

#[test]
fn ignored_hidden_and_linked_files_are_left_out() {
    let folder = Folder::new(
        "== .gitignore\nout/\n== out/a.md\nA.\n== .trash/b.md\nB.\n== ._c.md\nC.\n== real/d.md\nD.\n",
    );
    symlink("real", folder.path("alias")).unwrap();
    symlink("real/d.md", folder.path("d.md")).unwrap();
    symlink("..", folder.path("real/up")).unwrap();
    symlink("self", folder.path("self")).unwrap();
    fs::hard_link(folder.path("real/d.md"), folder.path("twin.md")).unwrap();
    assert_eq!(folder.notes(), ["real: D."]);
    assert_eq!(folder.read().problems, []);
}

#[test]
fn each_unreadable_file_is_one_problem_and_stops_nothing() {
    let folder = Folder::new("== good.md\nFine.\n");
    folder.put("big.md", vec![b'x'; LARGEST_FILE_BYTES as usize + 1]);
    folder.put("image.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    symlink("nowhere", folder.path("dead.md")).unwrap();
    let reading = folder.read();
    let mut problems: Vec<String> = reading.problems.iter().map(ToString::to_string).collect();
    problems.sort();
    for (problem, words) in problems.iter().zip([
        "big.md: is larger than the limit of 4 MiB",
        "dead.md: cannot",
        "image.md: is not text",
    ]) {
        assert!(problem.contains(words), "{problem}");
    }
    assert_eq!((reading.notes.len(), problems.len(), reading.unread.len()), (1, 3, 3));
}

#[test]
fn imports_are_read_once_and_for_four_hops() {
    let chain: String =
        (1..=5).map(|i| format!("== docs/{i}.md\nHop {i}.\n\n@{}.md\n@../CLAUDE.md\n", i + 1)).collect();
    let folder = Folder::of(
        SourceKind::Instructions,
        &format!("== CLAUDE.md\n@docs/1.md\n`@docs/5.md`\n== README.md\nNo.\n{chain}"),
    );
    let reading = folder.read();
    assert_eq!(reading.notes.iter().filter(|note| note.text.starts_with("Hop")).count(), 4);
    assert!(reading.problems[0].to_string().contains("5.md: is imported through more than 4 files"));
}

#[test]
fn a_repository_has_nested_instructions_but_not_those_of_its_dependencies() {
    let folder = Folder::of(
        SourceKind::Instructions,
        "== .git/HEAD\n== .gitignore\nCLAUDE.local.md\nbuild/\n== CLAUDE.local.md\nMine.\n== web/AGENTS.md\nWeb.\n\
         == .cursor/rules/js.mdc\n---\nglobs: **/*.js, **/*.ts\n---\nCursor.\n== build/AGENTS.md\nNo.\n\
         == node_modules/x/AGENTS.md\nNo.\n== sub/.git\n== sub/AGENTS.md\nNo.\n",
    );
    assert_eq!(
        folder.notes(),
        ["kiln/claude-local: Mine.", "kiln/rules/js: Cursor.", "kiln/web/agents: Web."]
    );
    assert_eq!(folder.read().repositories["kiln"], [folder.source.path.as_path()]);
}

#[test]
fn memories_within_a_folder_belong_to_their_own_projects() {
    let folder = Folder::new(
        "== Pots/.serena/memories/clay/a.md\nA.\n== tiles/memory-bank/brief.md\nB.\n== c.md\nC.\n",
    );
    assert_eq!(folder.notes(), ["pots/clay: A.", "c: C.", "tiles/brief: B."]);
}

#[test]
fn the_stamp_follows_writes_and_not_reads() {
    let folder = Folder::new("== a.md\nOne.\n");
    let first = stamp(&folder.source);
    folder.read();
    folder.put("other.txt", "no note");
    assert_eq!(stamp(&folder.source), first);
    folder.put("a.md", "One, two.\n");
    assert_ne!(stamp(&folder.source), first);
}

#[test]
fn a_file_in_another_encoding_is_read_with_a_notice_and_never_written() {
    let folder = Folder::new("");
    folder.put("a.md", b"\x83\x65\x83\x58\x83\x67\x82\xf0\x8e\xc0\x8d\x73\x82\xb7\x82\xe9\x81\x42\n");
    let notice = folder.read().problems[0].to_string();
    assert!(notice.contains("a.md: is read as Shift_JIS"), "{notice}");
    let refusal = folder.plan(&[Edit::retire(&folder.note("テストを実行する"), None)]).unwrap_err();
    assert!(refusal.to_string().contains("Save it as UTF-8"), "{refusal}");
}

#[test]
fn a_decomposed_file_name_meets_its_links() {
    let folder = Folder::new(
        "== a.md\nSee [[Résumé rules]].\n== b.md\nSee [it](R%C3%A9sum%C3%A9%20rules.md).\n== Re\u{301}sume\u{301} rules.md\nOne page.\n",
    );
    assert_eq!(folder.read().links, [(1, 0), (2, 0)]);
}
