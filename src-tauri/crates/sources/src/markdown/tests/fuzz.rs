//! `HELIX_BG_FUZZ_SECONDS=600 cargo test --release -p helix-bg-sources fuzz_ -- --nocapture` runs these for long.

use helix_bg_core::encoding;
use helix_bg_core::secrets::{self, mask};

use super::properties::{FRAGMENTS, assert_notes_know_their_place, edit};
use super::*;
use crate::markdown::structure;
use crate::write::Plan as _;

const SAMPLES: [&str; 4] = [
    "---\nname: kiln\ntags: [a, b]\n---\n# Kiln\n\n## Firing\n\n- Bisque firing peaks at 950 degrees.\n  - Crème glaze, held there.\n\
     - [ ] Glaze firing peaks at 1220 degrees.\n\n### In winter\n\n1. Load it\n2. Vent it\n\n@b.md\n",
    "Wedge the [clay](b.md#clay 'x') first, see [[b|it]] and [cones].\r\n\r\n| Cone | Heat |\r\n|---|---|\r\n| 6 | `b.md` |\r\n\r\n\
     [cones]: <b.md>\r\n[source: a.rs:1]\r\n",
    "Title\n=====\n\n```sh\nfire --slow\n```\n\n> Quoted <img src=\"b.md\">\n\n    code\n\nTags: #a <!-- helix-bg -->\n\n\
     <!-- helix-bg:begin -->\nCool.\n<!-- helix-bg:end -->\n",
    "# Memory\n- [B](b.md) — first\n- Stilts leave marks on the foot.[^1]\n\n[^1]: Often.\n\n<rules>\n[![x](b.md)](b)\n</rules>",
];

#[test]
fn fuzz_the_reader() {
    fixture::fuzz(&SAMPLES, FRAGMENTS, 300, |bytes| {
        let text = encoding::decode(bytes);
        structure::check(&text, &[], &[]).unwrap();
        assert_notes_know_their_place(text, bytes.len() % 2 == 0);
    });
}

#[test]
fn fuzz_the_editor() {
    fixture::fuzz(&SAMPLES, FRAGMENTS, 60, |bytes| {
        for (name, kinds) in [("CLAUDE.md", [0, 3, 5, 8]), ("a.md", [1, 2, 4, 6])] {
            let folder = Folder::new("== b.md\n## Clay\n\nSee [a](a.md) and [rules](CLAUDE.md#firing).\n");
            folder.put(name, bytes);
            let (before, notes) = (folder.snapshot(), folder.read().notes);
            let notes: Vec<Note> = notes.into_iter().filter(Note::is_written).collect();
            let (at, count) = (bytes.len(), notes.len());
            let edit = edit(&folder, kinds[at % 4], &notes[at / 4 % count], &notes[at / 3 % count], at / 5);
            match folder.plan(&[edit]) {
                Ok(plan) => {
                    assert!(plan.changes().iter().all(|change| change.before != change.after));
                    folder.writer().write(&plan).unwrap();
                    folder.undo(&plan).unwrap();
                }
                Err(error) => assert!(format!("{error:#}").contains("nothing was written"), "{error:#}"),
            }
            assert_eq!(folder.snapshot(), before);
        }
    });
}

#[test]
fn fuzz_the_masker() {
    let (token, value) = (format!("gh{}_{}", "p", fixture::random(36)), fixture::random(32));
    let edge = |end: &str| format!("-----{end} RSA {} KEY-----\n", "PRIVATE");
    let samples = [
        format!("Use {token} é.\npassword = \"{value}\"\n| `API_KEY` | `{value}` |\n"),
        format!("postgres://app:{value}@db/x Authorization: Bearer {value}\napi_key:\n  {value}\n"),
        format!("{}{value}{value}\n\n{value}\n{}", edge("BEGIN"), edge("END")),
    ];
    let fragments =
        ["\"", "'", "`", "=", ": ", "\n", " ", "é", "：", "\\", "%20", "token", "[redacted]", &token, &value];
    fixture::fuzz(&samples, &fragments, 300, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let found = secrets::find(&text);
        assert!(found.is_sorted_by(|a, b| a.range.end <= b.range.start));
        assert!(found.iter().all(|secret| text.get(secret.range.clone()).is_some_and(|it| !it.is_empty())));
        assert_eq!(found.is_empty(), mask(&text) == text);
        // Whatever stands before it, a well-known token on a line of its own is masked.
        let own = fixture::random(37);
        assert!(!mask(&format!("{text}\ngh{}_{}\n", "p", &own[1..])).contains(&own[1..]));
    });
}
