//! Ways in which a write or an undo could damage what it was not about.

use helix_bg_core::finding::Mark;

use super::*;
use crate::write::{Changed, Plan as _};

const DEPLOY: &str = "== CLAUDE.md
# Deploy

## Staging

- Wipe the database before anything else.
- Then fill the cache with fake customers.

## Production

- Announce it in the operations channel.
- Take a backup of every database first.
";

impl Folder {
    fn retire(&self, words: &str) -> Plan {
        self.apply(&[Edit::retire(&self.note(words), None)])
    }

    fn change(&self, name: &str, old: &str, new: &str) {
        assert!(self.text(name).contains(old), "{}", self.text(name));
        self.put(name, self.text(name).replace(old, new));
    }

    fn refusal(&self, edits: &[Edit]) -> String {
        format!("{:#}", self.plan(edits).unwrap_err())
    }

    fn apply_after(&self, earlier: &[&Plan], cited: &[&Note], marks: &[Mark], edit: &Edit) -> Result<Plan> {
        let cited: Vec<_> = cited.iter().map(|note| note.target()).collect();
        let (expects, now) = (cited.iter().collect(), fixture::time("2026-06-15"));
        let plan = self.writer().plan_after(
            &Request { expects, edits: vec![edit], confidence: 0.8, now },
            earlier,
            marks,
        )?;
        self.writer().write(&plan).map(|()| plan)
    }
}

#[test]
fn undo_waits_until_the_lines_around_a_rule_are_back() {
    let folder = Folder::new(DEPLOY);
    let (wipe, fill) = (folder.retire("Wipe"), folder.retire("fill"));
    assert!(folder.undo(&wipe).unwrap_err().is::<Changed>());
    folder.undo(&fill).unwrap();
    folder.undo(&wipe).unwrap();
    assert_eq!(folder.describe(), DEPLOY);
}

#[test]
fn undo_finds_its_place_beside_new_and_edited_lines() {
    let folder = Folder::new(DEPLOY);
    let (wipe, backup) = (folder.retire("Wipe"), folder.retire("backup"));
    folder.change("CLAUDE.md", "fake customers", "fake orders");
    folder.change("CLAUDE.md", "channel.\n", "channel.\n  - Twice.\n");
    folder.undo(&wipe).unwrap();
    folder.undo(&backup).unwrap();
    assert_eq!(
        folder.describe(),
        DEPLOY.replace("customers", "orders").replace("channel.\n", "channel.\n  - Twice.\n")
    );
}

#[test]
fn undo_puts_no_heading_above_what_the_user_wrote() {
    let folder = Folder::new(RULES);
    let wedge = folder.retire("Wedge");
    folder.put("CLAUDE.md", folder.text("CLAUDE.md") + "- Cool slowly.\n");
    folder.undo(&wedge).unwrap();
    assert_eq!(folder.describe(), RULES.replace("minutes.\n", "minutes.\n- Cool slowly.\n"));
}

#[test]
fn undo_has_nothing_to_write_once_git_has_discarded_the_change() {
    let folder = Folder::new(DEPLOY);
    let before = folder.text("CLAUDE.md");
    let wipe = folder.retire("Wipe");
    folder.put("CLAUDE.md", before);
    assert!(folder.writer().plan_undo(&wipe).unwrap().files.is_empty());
}

#[test]
fn undo_leaves_no_folder_and_makes_no_source_anew() {
    let folder = Folder::new("== a.md\nCone six.\n");
    let before = folder.snapshot();
    let plans = ["Vent first.", "Cool slowly."].map(|text| folder.apply(&[add(&folder, text)]));
    plans.iter().for_each(|plan| folder.undo(plan).unwrap());
    assert_eq!(folder.snapshot(), before);

    let retired = folder.retire("Cone");
    fs::remove_dir(&folder.source.path).unwrap();
    assert!(folder.undo(&retired).unwrap_err().to_string().contains("is not there now"));
}

#[test]
fn a_file_in_conflict_is_neither_written_nor_relied_on() {
    let folder = Folder::new("== a.md\nCone six.\n");
    folder.put("b.md", "<<<<<<< HEAD\nCone ten.\n=======\nCone two.\n>>>>>>> main\n");
    let (six, ten) = (folder.note("six"), folder.note("ten"));
    for edit in [replace(&ten, "ten", "one"), Edit::retire(&six, Some(&ten))] {
        assert!(folder.refusal(&[edit]).contains("b.md: has conflict markers"));
    }
}

#[test]
fn merged_topics_keep_their_subheadings() {
    let folder = Folder::new(
        "== CLAUDE.md\n## Glaze\n\n- Sieve the glaze twice before use.\n\n### In winter\n\n- Warm the bucket for an hour first.\n\n\
         ## Glazes\n\n### In summer\n\n- Cover the bucket against the dust.\n",
    );
    folder.check(
        &["Warm", "Sieve"].map(|words| Edit::move_to(&folder.note(words), "claude/glazes")),
        "== CLAUDE.md\n## Glazes\n\n- Sieve the glaze twice before use.\n\n### In summer\n\n- Cover the bucket against the dust.\n\n\
         ### In winter\n\n- Warm the bucket for an hour first.\n",
    );
}

#[test]
fn links_of_every_form_follow_a_move() {
    let links =
        "[a\nb](x/a.md 'A') [c](x/a#top) <a href=\"x/a.md\">d</a> [e](x/Caf%C3%A9.md)\n\n[f]: <x/a.md>\n";
    let folder = Folder::new(&format!(
        "== b.md\n{links}== x/Cafe\u{301}.md\nTea.\n== x/a.md\n# Top\n<img src=\"p.png\"> [![p](p.png)](../b)\n== x/p.png\n"
    ));
    let edits = ["Top", "Tea"].map(|words| Edit::move_to(&folder.note(words), "y/z"));
    assert_eq!(folder.plan(&edits).unwrap().warnings(), [""; 0]);
    let links = links.replace("x/", "y/z/").replace("%C3%A9", "e\u{301}");
    folder.check(
        &edits,
        &format!(
            "== b.md\n{links}== x/p.png\n== y/z/Cafe\u{301}.md\nTea.\n\
             == y/z/a.md\n# Top\n<img src=\"../../x/p.png\"> [![p](../../x/p.png)](../../b)\n"
        ),
    );
}

#[test]
fn what_would_stop_resolving_is_named() {
    let folder = Folder::new(
        "== CLAUDE.md\n## Clay\n\nWedge it, as @a.md says.\n\n[cones]: https://example.org\n\nThen rest it.\n\n\
         ## Heat\n\nSee [clay](#clay), [cones], [plain words] and [old](gone.md).\n== a.md\nA.\n",
    );
    let warnings = folder.plan(&[Edit::retire(&folder.note("Wedge"), None)]).unwrap().warnings();
    assert_eq!(warnings.len(), 3, "{warnings:?}");
    for (warning, words) in
        warnings.iter().zip(["a.md will no longer be imported", "to #clay in", "to [cones] in"])
    {
        assert!(warning.contains(words), "{warning}");
    }
}

#[test]
fn a_retired_section_leaves_its_import() {
    let folder = Folder::new("== CLAUDE.md\n## Clay\n\nWedge it.\n\n@a.md\n== a.md\nA.\n");
    folder
        .check(&[Edit::retire(&folder.note("Wedge"), None)], "== CLAUDE.md\n## Clay\n\n@a.md\n== a.md\nA.\n");
}

#[test]
fn a_retired_step_leaves_no_gap_in_the_numbers() {
    let steps = |names: &[&str]| -> String {
        let step = |(name, n)| format!("{n}. {name} the kiln.{}\n", " Take your time.".repeat(40));
        "== CLAUDE.md\n".to_owned() + &names.iter().zip(1..).map(step).collect::<String>()
    };
    let folder = Folder::new(&steps(&["Load", "Vent", "Fire"]));
    folder.check(&[Edit::retire(&folder.note("Load"), None)], &steps(&["Vent", "Fire"]));
}

#[test]
fn the_note_that_stays_inherits_one_index_line() {
    let folder = Folder::new(
        "== MEMORY.md\n- [Ash](a.md) — runs\n- [Too](b.md)\n== a.md\nOne.\n== b.md\nTwo.\n== c.md\nKept.\n",
    );
    let edits = ["One", "Two"].map(|words| Edit::retire(&folder.note(words), Some(&folder.note("Kept"))));
    folder.check(&edits, "== MEMORY.md\n- [Ash](c.md) — runs\n== c.md\nKept.\n");
}

#[test]
fn a_mark_keeps_a_checkbox_and_indented_code() {
    let folder = Folder::new("== CLAUDE.md\n- [ ] Stop venting the kiln at night.\n== a.md\n    fire();\n");
    let mark = |words| Edit::revise(&folder.note(words), [Revision::Prepend { line: "Outdated.".into() }]);
    let expected = "== CLAUDE.md\n- [ ] Outdated.\n  Stop venting the kiln at night.\n== a.md\nOutdated.\n\n    fire();\n";
    folder.check(&[mark("Stop"), mark("fire")], expected);
}

#[test]
fn a_rule_is_only_its_words_and_stands_under_no_other_topic() {
    let folder = Folder::of(SourceKind::Instructions, RULES);
    let general =
        Entry::insight(&folder.source, "Wear gloves.").tagged("rule").linking([&folder.note("Wedge")]);
    folder.check(&[Edit::Add { entry: general }], &RULES.replace("# Kiln\n", "# Kiln\n\n- Wear gloves.\n"));
    let beside = Entry::beside(&folder.note("Bisque"), "* Vent first.");
    folder.check(&[Edit::Add { entry: beside }], &RULES.replace("minutes.\n", "minutes.\n- Vent first.\n"));
    assert!(folder.refusal(&[add(&folder, "Run this:\n```sh\nfire")]).contains("leave a code block"));
}

#[test]
fn a_rule_may_begin_the_file_that_is_its_source() {
    let mut folder = Folder::new("");
    let file = folder.path("CLAUDE.md");
    folder.source = Arc::new(Source::new(SourceKind::Markdown, &file));
    let entry = Entry { file: Some(file.clone()), ..Entry::insight(&folder.source, "Wear gloves.") };
    let plan = folder.apply(&[Edit::Add { entry }]);
    assert_eq!(fs::read_to_string(&file).unwrap(), "- Wear gloves.\n");
    folder.undo(&plan).unwrap();
    assert!(!file.exists());
}

#[test]
fn a_change_to_front_matter_outdates_a_retire() {
    let folder = Folder::new("== a.md\nMet in Lisbon.\n");
    for phone in ["0101", "0199"] {
        let retire = [Edit::retire(&folder.note("Lisbon"), None)];
        folder.put("a.md", format!("---\nphone: {phone}\n---\nMet in Lisbon.\n"));
        assert!(folder.plan(&retire).unwrap_err().is::<Changed>());
    }
}

#[test]
fn approvals_within_one_note_outdate_each_other_only_on_the_same_words() {
    let folder =
        Folder::new("== a.md\n# Style\n\n- Use tabs.\n- Call `vent` at night.\n- Call `cool` at night.\n");
    let note = folder.note("tabs");
    let [vent, cool, tabs, rival] = [
        replace(&note, "- Call `vent` at night.\n", ""),
        replace(&note, "\n- Call `cool` at night.", ""),
        replace(&note, "tabs", "spaces"),
        replace(&note, "vent", "air"),
    ];
    let first = folder.apply(&[vent]);
    let moved = folder.apply_after(&[&first], &[], &[], &Edit::move_to(&note, "x")).unwrap();
    let second = folder.apply_after(&[&first, &moved], &[], &[], &cool).unwrap();
    let earlier = [&first, &moved, &second];
    for edit in [rival, Edit::retire(&note, None)] {
        assert!(folder.apply_after(&earlier, &[], &[], &edit).unwrap_err().is::<Changed>());
    }
    let third = folder.apply_after(&earlier, &[], &[], &tabs).unwrap();
    assert_eq!(folder.describe(), "== x/a.md\n# Style\n\n- Use spaces.\n");

    folder.undo(&third).unwrap();
    folder.change("x/a.md", "Style", "Old style");
    assert!(folder.apply_after(&earlier, &[], &[], &tabs).unwrap_err().is::<Changed>());
}

#[test]
fn two_approvals_do_not_take_out_both_copies_of_a_line() {
    let folder = Folder::new("== a.md\nAsh runs. Vent first.\n== b.md\nClay dries. Vent first.\n");
    let (ash, clay) = (folder.note("Ash"), folder.note("Clay"));
    let first = folder.apply(&[replace(&ash, " Vent first.", "")]);
    let resting_on = |words: &str| {
        let marks = [Mark { note: ash.id.clone(), text: words.into() }];
        folder.apply_after(&[&first], &[&ash], &marks, &replace(&clay, " Vent first.", ""))
    };
    assert!(resting_on("Vent first.").unwrap_err().is::<Changed>());
    assert!(resting_on("Ash runs.").is_ok());
}

#[test]
fn copies_whose_links_were_kept_up_can_still_be_retired() {
    let folder = Folder::new(
        "== ash.md\nAsh runs.\n== ash2.md\nAsh runs too.\n\
         == clay.md\nClay dries. See [it](ash2.md).\n== clay2.md\nClay dries too. See [it](ash2.md).\n",
    );
    let [ash, clay] = [["runs too", "runs."], ["dries too", "dries."]]
        .map(|[copy, kept]| Edit::retire(&folder.note(copy), Some(&folder.note(kept))));
    folder.apply_after(&[&folder.apply(&[ash])], &[], &[], &clay).unwrap();
    assert_eq!(folder.describe(), "== ash.md\nAsh runs.\n== clay.md\nClay dries. See [it](ash.md).\n");
}

#[test]
fn marks_in_any_fence_are_examples() {
    let text = "~~~\n[tags: x]\n<!-- helix-bg:begin -->\nA.\n<!-- helix-bg:end -->\n~~~";
    assert_eq!(Folder::new(&format!("== a.md\n{text}\n")).notes(), [format!("a: {text}")]);
}
