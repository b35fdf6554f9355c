use helix_bg_core::purpose::{Agent, Role};

use super::*;

#[test]
fn a_role_follows_from_how_the_file_is_loaded() {
    let folder = Folder::of(
        SourceKind::Instructions,
        "== CLAUDE.md\nVent first.\n\n@docs/style.md\n\n## Changelog\n\nDropped the fan.\n== docs/style.md\nBe brief.\n\
         == .claude/skills/fire/SKILL.md\nLight it.\n== .claude/skills/fire/tables.md\nNot read.\n\
         == .cursor/rules/asked.mdc\n---\nalwaysApply: false\n---\nOn request.\n",
    );
    let roles = ["Vent", "brief", "Dropped", "Light", "request"].map(|words| folder.note(words).role);
    assert_eq!(roles, [Role::Loaded, Role::Loaded, Role::Record, Role::Reference, Role::Reference]);
    assert_eq!(folder.read().notes.len(), 5);
}

#[test]
fn what_describes_the_past_is_a_record() {
    for (name, text, is_record) in [
        ("2026-03-01-audit.md", "The fan was loose.", true),
        ("audit.md", "# Prüfung vom 01.03.2026\n\nDer Lüfter war lose.", true),
        ("archive/fan.md", "The fan is loose.", true),
        ("fan.md", "# Fan\n\n**Status:** Completed in March\n\nTighten it.", true),
        ("fan.md", "- [x] 买风扇\n- [x] 安装\n- [x] 测试", true),
        ("2026-03-01-plan.md", "- [x] Buy a fan\n- [ ] Fit it", false),
        ("fan.md", "# Fan (updated 2026-03-01)\n\nIt was loose on 2026-02-01.", false),
        ("fan.md", "---\nstatus: not done\n---\nTighten it.", false),
        ("2026-03-01-fan.md", "---\ntype: feedback\n---\nNever oil the fan.", false),
        ("session_2026_03_01.md", "- [x] Buy a fan\n- [ ] Fit it", true),
        ("phase_2_complete.md", "The fan is in.", true),
        ("fan.md", "# Fan\n\n**Date:** 2026-03-01\n\nIt was loose.", true),
        ("when_a_task_is_complete.md", "Run the tests.", false),
        ("history/undo.md", "Undo keeps ten steps.", false),
    ] {
        let notes = Folder::new(&format!("== {name}\n{text}\n")).read().notes;
        assert_eq!(notes[0].role == Role::Record, is_record, "{name}: {text}");
    }
}

#[test]
fn a_dated_heading_is_a_diary_unless_it_names_a_subject() {
    let folder = Folder::new(
        "== AGENTS.md\n## Session 2026-03-01\n\nOiled it.\n\n## Fan (2026-03-01)\n\nIt is loud.\n\n\
         ## 2026-03-02 - Never oil the fan\n\nIt smokes.\n",
    );
    let roles = ["Oiled", "loud", "smokes"].map(|words| folder.note(words).role);
    assert_eq!(roles, [Role::Record, Role::Loaded, Role::Loaded]);
}

#[test]
fn a_scope_has_the_folder_the_globs_and_the_agent() {
    let folder = Folder::of(
        SourceKind::Instructions,
        "== .git/HEAD\n== AGENTS.md\nFor all.\n== web/CLAUDE.md\nTabs.\n\n@style.md\n\n@../both.md\n== web/style.md\nBlue.\n\
         == GEMINI.md\n@both.md\n== both.md\nShared.\n\
         == .claude/rules/js.md\n---\npaths:\n  - \"src/*.{js,ts}\"\n  - lib/**\n---\nSemicolons.\n",
    );
    let scope = |words| folder.note(words).scope;
    assert_eq!([scope("For all"), scope("Shared")], [Default::default(), Default::default()]);
    assert_eq!((scope("Tabs").folder, scope("Tabs").agent), (Some("web".into()), Some(Agent::ClaudeCode)));
    assert_eq!(scope("Blue"), scope("Tabs"));
    assert_eq!(scope("Semicolons").globs, ["src/*.{js,ts}", "lib/**"]);
}

#[test]
fn headings_and_lead_ins_are_conditions() {
    for (first, second, meet) in [
        ("## On Windows only\n\nAlpha.", "## macOS\n\nBeta.", false),
        ("## Windows の場合\n\nAlpha.", "## Unter Windows\n\nBeta.", true),
        ("## 测试时\n\nAlpha.", "## 部署时\n\nBeta.", false),
        ("## packages/api\n\nAlpha.", "## packages/web\n\nBeta.", false),
        ("**In validators:**\n- Alpha is parsed.", "**In handlers:**\n- Beta is text.", false),
        ("**In validators**\n\n- Alpha is parsed before it arrives here.", "In handlers: Beta.", false),
        ("## Linux and macOS\n\nAlpha.", "## Linux\n\nBeta.", true),
        ("## Firing\n\nFor example: Alpha.", "## When glazing\n\nBeta.", true),
    ] {
        let folder = Folder::new(&format!("== AGENTS.md\n{first}\n== CLAUDE.md\n{second}\n"));
        assert_eq!(folder.note("Alpha").scope.meets(&folder.note("Beta").scope), meet, "{first}");
    }
}
