use helix_bg_fixture::{notes, seeded};
use proptest::prelude::*;

use super::*;

fn note(text: &str) -> Note {
    Note { text: text.to_owned(), ..notes("mill/log  2026-03-01  x").remove(0) }
}

/// The text after a mend, or what became of the note instead.
fn after(text: &str, flaws: &[Flaw]) -> String {
    let mut text = text.to_owned();
    match mend(&note(&text), flaws).edit {
        None => return "by hand".to_owned(),
        Some(Edit::Revise { revisions, .. }) => revisions.into_iter().rev().for_each(|revision| {
            let Revision::Replace { range, with } = revision else { panic!("{revision:?}") };
            text.replace_range(range, &with);
        }),
        Some(_) => return "retired".to_owned(),
    }
    text
}

fn ranges(text: &str, part: &str) -> Vec<Range<usize>> {
    text.match_indices(part).map(|(at, _)| at..at + part.len()).collect()
}

/// In each case every `old_x` is gone.
#[track_caller]
fn gone(cases: &[(&str, &str)]) {
    let mended =
        |text: &str| after(text, &ranges(text, "old_x").into_iter().map(Flaw::Gone).collect::<Vec<_>>());
    let wrong: Vec<_> =
        cases.iter().map(|(text, wanted)| (mended(text), wanted)).filter(|(a, b)| a != *b).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_sentence_goes_and_its_neighbours_stay() {
    gone(&[
        ("Use tabs. Call `old_x()` at night. Never force-push.", "Use tabs. Never force-push."),
        ("Use tabs.\n`old_x` wraps `Client`. It retries.\nBe brief.", "Use tabs.\nBe brief."),
        ("**Sync:** Call `old_x` first. Never sync twice.", "**Sync:** Never sync twice."),
        ("**Owner:** ops\n**Entry:** `old_x`\n**Port:** 80", "**Owner:** ops\n**Port:** 80"),
        ("Use tabs.\n\nCall `old_x` in `main.rs`.\n\n@docs/security.md", "Use tabs.\n\n@docs/security.md"),
        ("`old_x` maps classes. Enables a slow migration. Tests must pass.", "Tests must pass."),
        ("✅ Use tabs\n❌ Call `old_x`\n✅ Be brief", "✅ Use tabs\n✅ Be brief"),
        ("• Call `old_x`\nBe brief.", "Be brief."),
        ("<rules>\n- Use tabs.\n- Call `old_x`.\n</rules>", "<rules>\n- Use tabs.\n</rules>"),
        ("先运行测试。调用 `old_x`。", "先运行测试。"),
        ("# Sync\n\nCall `old_x` at night.", "retired"),
    ]);
}

#[test]
fn only_the_part_of_a_sentence_that_names_it_goes() {
    gone(&[
        ("Keep replies short (see `old_x`).", "Keep replies short."),
        ("Use the new layout (`old_x`, 138 columns).", "Use the new layout (138 columns)."),
        ("Keys must stay out of logs, so wrap them in `old_x`.", "Keys must stay out of logs."),
        ("Lint with `ruff`; format with `old_x`.", "Lint with `ruff`."),
        ("Format with `old_x`; lint with `ruff`.", "Lint with `ruff`."),
        ("Never log bodies — see [the policy](old_x.md).", "Never log bodies."),
        ("`Parser` in `src/old_x.rs` never blocks.", "`Parser` never blocks."),
    ]);
}

#[test]
fn a_series_loses_one_member() {
    gone(&[
        ("Run `a`, `old_x`, and `c` first.", "Run `a` and `c` first."),
        ("Run `a`, `b`, `c`, or `old_x`.", "Run `a`, `b`, or `c`."),
        ("Run `a`, `b` and `old_x` (slow).", "Run `a` and `b`."),
        ("The three tools are `old_x`, `b` and `c`.", "The two tools are `b` and `c`."),
        ("Tools: `old_x`, `old_x`, `c`", "Tools: `c`"),
        ("Tools: new_a, old_x, new_c", "Tools: new_a, new_c"),
        ("See `src/{tax,old_x}.rs`.", "See `src/tax.rs`."),
        ("Use tabs. `old_x` and `old_x` are slow.", "Use tabs."),
    ]);
}

#[test]
fn what_would_lose_a_truth_or_no_longer_read_is_left_to_a_person() {
    let texts = [
        "`old_x` and `b` are slow.",
        "Review it, then save the report in `reviews/old_x/`.",
        "仕様は `old_x` にあります。必ず参照してください。",
        "Choose between `a` and `old_x`.",
        "Use `old_x` or `b` in autumn, but never both.",
        "Use `old_x` for the test database. Never run it on production.",
        "1. Back up.\n2. Run `old_x`.\n3. Drop the table.\n\nNever skip step 3.",
        "Lift with care.[^1]\n\n[^1]: `old_x` does the lifting.",
        "| Job | How |\n|---|---|\n| Release | `old_x`, only after review; never on Fridays |",
        "After `old_x`, `read` blocks.",
        "Empty the kiln and run `old_x`.",
        "Run `old_x` and check the vent.",
        "Never open the kiln unless `old_x` says so.",
        "<my_rules>\n- Use tabs.\n- Call `old_x`.\n</my_rules>",
        "<my_rules>\n- Use tabs.\n- `old_x`: syncs\n</my_rules>",
        "use tabs\ncall `old_x`\nbe brief",
        "- Each firing, as logged by `old_x`:\n  - Wear gloves.",
        "<rules>\nCall `old_x`.\n</rules>",
        "Call `old_x` at night and never edit generated files.",
        "Pass `Config` to `old_x` before `run`.",
        "Call `old_x` before each large deploy. Otherwise the cache is cold.",
        "Call `old_x` first.\n\n**Why:** the cache is cold.",
        "**Be careful. Call `old_x`.** Use tabs.",
        "## `old_x`\n\nUse tabs.",
        "Call `old_x` first.\n  - Use tabs.",
        "- Call `old_x` first.\n  - Use tabs.",
        "```rust\nlet a = old_x();\nrun(a);\n```",
        "```sh\nmake old_x && make test\n```",
        "| Tool | Does |\n|---|---|\n| `a` | Wraps `old_x` for speed |",
    ];
    gone(&texts.map(|text| (text, "by hand")));
}

#[test]
fn an_item_goes_with_its_children_and_the_list_closes_up() {
    gone(&[
        ("- a\n- **`old_x`**: walks `Tree`. Slow.\n  - deep\n- c", "- a\n- c"),
        ("1. Pull.\n2. Run `old_x`.\n3. Push.\n\nDone.", "1. Pull.\n2. Push.\n\nDone."),
        ("Three steps:\n\n1. Run `old_x`.\n\n2. Pull.\n\n3. Push.", "Two steps:\n\n1. Pull.\n\n2. Push."),
        ("- a\n  - `old_x`\n  - b\n- c", "- a\n  - b\n- c"),
        ("`old_x`: walks the tree\n  - deep", "retired"),
        ("Jobs\n    - `old_x`\n    - lint", "Jobs\n    - lint"),
        ("- Sync\n  - `old_x`\n- c", "- c"),
        ("> - a\n> - `old_x`\n> - c", "> - a\n> - c"),
    ]);
}

#[test]
fn an_emptied_lead_in_heading_or_table_goes_too() {
    gone(&[
        ("# T\n\nHi.\n\n## A\n\nTools:\n\n- `old_x`\n\n## B\n\nBye.", "# T\n\nHi.\n\n## B\n\nBye."),
        ("## A\n\n`old_x` is slow.\n\n### B\n\nBye.", "## A\n\n### B\n\nBye."),
        ("Hi.\n\n---\n\n## A\n\n`old_x` is slow.\n\n---\n\n## B\n\nBye.", "Hi.\n\n---\n\n## B\n\nBye."),
        ("Use tabs. To sync, run:\n\n```sh\nmake old_x\n```\n\nBye.", "Use tabs.\n\nBye."),
        ("Hi.\n\n> [!NOTE]\n> `old_x` is slow.\n\nBye.", "Hi.\n\nBye."),
        (
            "Hi.\n\n<details>\n<summary>More</summary>\n\n`old_x` is slow.\n\n</details>\n\nBye.",
            "Hi.\n\nBye.",
        ),
        ("Hi.\n\n| Tool | Does |\n|---|---|\n| `old_x` | Syncs |", "Hi."),
    ]);
}

#[test]
fn a_table_loses_a_row_and_keeps_its_columns() {
    let table = |rows: &str| format!("| Job  | Tool           |\n|------|----------------|\n{rows}");
    let (sync, lint) = ("| Sync | `old_x`        |", "| Lint | `ruff`         |");
    gone(&[
        (&table(&format!("{sync}\n{lint}")), &table(lint)),
        (&table(&format!("{lint}\n{sync}")), &table(lint)),
        (&table("| Lint | `ruff`,`old_x` |"), &table(lint)),
    ]);
    let text = table(sync);
    let wrong = Flaw::Wrong { range: ranges(&text, "old_x").remove(0), with: "ruff".into() };
    assert_eq!(after(&text, &[wrong]), table("| Sync | `ruff`         |"));
}

#[test]
fn a_command_goes_with_its_own_comment() {
    gone(&[
        ("```sh\n# Sync\nmake old_x\n\n# Test\nmake test\n```", "```sh\n# Test\nmake test\n```"),
        ("```sh\n# Checks\nmake old_x  # slow\nmake test\n```", "```sh\n# Checks\nmake test\n```"),
    ]);
}

#[test]
fn a_tree_stays_a_tree() {
    gone(&[
        (
            "```\nsrc/\n├── a/\n│   └── b.rs\n│\n└── old_x/\n    └── c.rs\n```",
            "```\nsrc/\n└── a/\n    └── b.rs\n```",
        ),
        ("```\n.\n|-- a/\n|   `-- b.rs\n`-- old_x.rs\n```", "```\n.\n`-- a/\n    `-- b.rs\n```"),
        ("```\nsrc/\n  old_x/\n    c.rs\n  a.rs  # b.rs, old_x.rs\n```", "```\nsrc/\n  a.rs  # b.rs\n```"),
    ]);
    let tree = "```\napp/\n├── lib/\n│   └── a.rs\n└── src/\n    ├── b.rs      # bees\n    └── old.rs    # seas\n```";
    let moved = |to: &str| {
        let (range, from) = (ranges(tree, "old.rs").remove(0), "src/old.rs".to_owned());
        after(tree, &[Flaw::Moved { range, with: to.to_owned(), from, to: to.to_owned() }])
    };
    assert_eq!(moved("src/x/new.rs"), tree.replace("old.rs  ", "x/new.rs"));
    assert_eq!(
        moved("lib/new.rs"),
        "```\napp/\n├── lib/\n│   ├── new.rs    # seas\n│   └── a.rs\n└── src/\n    └── b.rs      # bees\n```"
    );
}

#[test]
fn a_false_statement_goes_whole() {
    let without = |text: &str, part: &str| after(text, &[Flaw::False(ranges(text, part).remove(0))]);
    assert_eq!(without("Use `jest` with `ts`. Be brief.", "jest"), "Be brief.");
    assert_eq!(without("- a\n- b. c.\n- d\n- e", "- b. c.\n- d"), "- a\n- e");
    assert_eq!(without("| a | b |\n|-|-|\n| c | d |\n| e | f |", "d"), "| a | b |\n|-|-|\n| e | f |");
    assert_eq!(without("# Port 80\n\nUse tabs.", "Port 80"), "by hand");
}

#[test]
fn a_record_is_never_changed() {
    let record = Note { role: Role::Record, ..note("We ran `old_x`. It passed.") };
    assert!(take_out(&record, 8..13).is_none() && correct(&record, 8..13, "new_x").is_none());
}

#[test]
fn a_caption_a_whole_diagram_and_a_sentence_with_a_live_name_are_left_to_a_person() {
    gone(&[
        ("**File**: `old_x` (line 4)\n```c\nint a;\n```", "by hand"),
        ("```\nsrc/\n├── old_x\n└── old_x\n```", "by hand"),
        ("```\nold_x/\n├── a.rs\n└── b.rs\n```", "by hand"),
        ("`old_x` ではなく `new_x` に置く", "by hand"),
        ("Edit all three files:\n- `a`\n- `b`\n- `old_x`", "by hand"),
        ("1. Add tests in `old_x`\n2. Push", "by hand"),
    ]);
    let moved = |to: &str| {
        after(
            "See old.rs too.",
            &[Flaw::Moved { range: 4..10, with: to.into(), from: "old.rs".into(), to: to.into() }],
        )
    };
    assert_eq!([moved("old/mod.rs"), moved("b/new.rs")], ["See old/mod.rs too.", "by hand"]);
}

#[test]
fn a_report_of_work_is_past_and_a_rule_is_not() {
    let is_present = |text: &str| {
        let note = Note { place: Place::File { path: "a.md".into(), line: 1 }, ..note(text) };
        present_statements(&note, &ranges(text, "old_x"))[0].is_some()
    };
    for text in [
        "- [x] Port\n  - `old_x`",
        "- ✅ **Cache**: Added `old_x`",
        "## Recently completed\n### UI\n`old_x`",
        "- **Modified:** `old_x`",
        "- New files: `old_x`",
        "- New strategy: `old_x`",
        "- `a.rs`: Removed `old_x`",
        "Added a cache:\n- `old_x` holds it",
        "## 2026-03-01 - A leak\nThe cause is in `old_x`.",
    ] {
        assert!(!is_present(text), "{text}");
    }
    for text in [
        "- [ ] Port `old_x`",
        "Created by `old_x`.",
        "## Done\n## When a task is completed\nRun `old_x`.",
        "New files go through `old_x`.",
        "## 2026-03-01 - A leak\n**Action:** Always close `old_x`.",
    ] {
        assert!(is_present(text), "{text}");
    }
}

#[test]
fn a_rewrite_offers_the_sentence() {
    let note =
        Note { place: Place::File { path: "a.md".into(), line: 7 }, ..note("Hi.\nUse `a` or\n`b`. Bye.") };
    let action = rewrite(&note, 9..10);
    assert_eq!(
        (action.label.as_str(), action.field.unwrap().value.as_str()),
        ("Rewrite line 8", "Use `a` or\n`b`.")
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_markdown_is_mended_or_left(parts in prop::collection::vec(prop::sample::select(&[
        "old_x", "`old_x`", "[a](old_x)", "`b`", "word", "é", ". ", ", ", " and ", "; ", ":", " (", ")", "**", "{", "}",
        "\n", "\n\n", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n## ", "\n```\n", "\n├── ", "\n│   └── ", "/", " # ", "\\",
        "\n| a | b |\n|-|-|\n| ", " | ", "\n---\n", "    ",
    ][..]), 1..24)) {
        let text = parts.concat();
        let moved = |range| Flaw::Moved { range, with: "n".into(), from: "word/old_x".into(), to: "b/n".into() };
        for flaw in [Flaw::Gone, Flaw::False, moved] {
            let flaws: Vec<Flaw> = ranges(&text, "old_x").into_iter().map(flaw).collect();
            let (left, mended) = (mend(&note(&text), &flaws).left.len(), after(&text, &flaws));
            prop_assert!(mended == "by hand" || mended.matches("old_x").count() == left, "{mended:?}");
            flaws.iter().for_each(|flaw| drop(rewrite(&note(&text), flaw.range().clone())));
        }
    }
}
