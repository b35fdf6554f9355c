use helix_bg_core::encoding::{Encoding, Splice};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::markdown::document::Document;
use crate::markdown::faults;
use crate::write::Plan as _;

#[rustfmt::skip]
const LINES: &[&str] = &[
    "", "", "", "# Kiln", "## Firing", "## Clay", "### Détail", "Wedge the clay first.", "Crème glaze — thin  ", "Do this:",
    "- Bisque firing peaks at 950 degrees.", "*\tGlaze firing peaks at 1220 degrees.", "  and is held there", "1. Load it",
    "- [A](a.md) — first", "- [[b]]", "See [b](x/b.md) and [rule](CLAUDE.md#clay).", "```", "> Quoted", "[source: a.rs:1]",
];
#[rustfmt::skip]
pub const FRAGMENTS: &[&str] = &[
    "\n", "\n", "\n\n", "---", "---\n", "+++\n", "...", "name: ", "tags:", "modified: 2026-0", "é", "日", "\u{a0}", "\u{2028}", " ", "  ", "\t",
    "- ", "1. ", "# ", "## ", "===", ">", "|", "|-|", "`", "```", "[", "]", "[[", "]]", "](", ")", "a.md", "%C3", "#", "@", "<", "\\", ":", "word",
    "<!--", "-->", "<!-- helix-bg -->", "<!-- helix-bg:begin -->\n", "<!-- helix-bg:end -->\n", "[source: x]", "[tags:", "**Why:**",
    "~~~\n", "    ", "[ ] ", "![", "[^1]", "]: ", "<a href=\"a.md\">", "<div>\n", "\r", "&#",
];

fn file() -> impl Strategy<Value = Vec<u8>> {
    let front = select(&["", "", "---\nname: a\n---\n", "---\nname: open\n"][..]);
    let encodings =
        select(&[Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be, Encoding::Windows1252][..]);
    let ends = select(&["\n", "\r\n", "\r"][..]);
    (front, vec(select(LINES), 0..14), encodings, ends, any::<(bool, bool)>()).prop_map(
        |(front, lines, encoding, end, (is_marked, is_ended))| {
            let mark = match encoding {
                Encoding::Windows1252 => "",
                Encoding::Utf8 if !is_marked => "",
                _ => "\u{feff}",
            };
            let text = format!("{mark}{front}{}{}", lines.join("\n"), if is_ended { "\n" } else { "" });
            encoding.encode(&text.replace('\n', end))
        },
    )
}

pub fn edit(folder: &Folder, kind: u8, note: &Note, other: &Note, at: usize) -> Edit {
    let start = note.text.floor_char_boundary(at % note.text.len().max(1));
    let range = start..note.text.ceil_char_boundary((start + 4).min(note.text.len()));
    match kind {
        0 => Edit::revise(note, [Revision::Replace { range, with: "naïve → ok".into() }]),
        1 => Edit::revise(note, [Revision::Prepend { line: "Outdated.".into() }]),
        2 => Edit::revise(note, [Revision::Tag { tag: "heat".into() }, Revision::link(other)]),
        3 => Edit::move_to(note, &other.topic),
        4 => Edit::move_to(note, "raku/new"),
        5 => Edit::retire(note, None),
        6 => Edit::retire(note, Some(other).filter(|other| other.id != note.id)),
        7 => Edit::Add { entry: Entry::beside(note, "Cool slowly.").linking([other]) },
        _ => Edit::Add { entry: Entry::insight(&folder.source, "Cool slowly.") },
    }
}

pub fn assert_notes_know_their_place(text: String, is_rules: bool) {
    let document = Document::parse(Path::new("/a.md"), text, is_rules);
    document.front.date();
    faults::overflowing(&document);
    assert!(document.headings().all(|(line, _)| document.text.get(line).is_some()));
    assert!(document.links.iter().all(|link| document.text.get(link.destination.clone()).is_some()));
    for pair in document.pieces.windows(2) {
        assert!(pair[0].outer.end <= pair[1].outer.start, "{pair:?}");
    }
    for piece in document.candidates() {
        assert!(document.front.end <= piece.outer.start && piece.outer.start <= piece.range.start);
        assert!(piece.range.end <= piece.outer.end && document.text.get(piece.outer.clone()).is_some());
        for (at, c) in piece.text.char_indices() {
            assert_eq!(&document.text[document.locate(&piece, at..at + c.len_utf8())], c.to_string());
        }
    }
}

fn filled(files: &[Vec<u8>]) -> Folder {
    let folder = Folder::new("");
    for (name, bytes) in ["CLAUDE.md", "a.md", "x/b.md", "y/memory/MEMORY.md"].iter().zip(files) {
        folder.put(name, bytes);
    }
    folder
}

proptest! {
    #![proptest_config(fixture::seeded(150))]

    #[test]
    fn any_edit_and_its_undo_give_back_the_same_bytes(
        files in vec(file(), 1..5),
        choices in vec((0..9_u8, any::<[Index; 3]>()), 1..4),
    ) {
        let folder = filled(&files);
        let (before, notes) = (folder.snapshot(), folder.read().notes);
        let mut edited = HashSet::new();
        let edits: Vec<Edit> = choices.iter()
            .filter(|(_, [note, ..])| !notes.is_empty() && edited.insert(note.index(notes.len())))
            .map(|(kind, [note, other, at])| edit(&folder, *kind, note.get(&notes), other.get(&notes), at.index(1 << 16)))
            .collect();
        let plan = match folder.plan(&edits) {
            Ok(plan) => plan,
            Err(error) if is_refused_for_its_structure(&error) => return Ok(()),
            Err(error) => panic!("{error:#}"),
        };
        prop_assert_eq!(folder.snapshot(), before.clone());
        prop_assert_eq!(plan.changes().len(), plan.files.len());
        folder.writer().write(&plan).unwrap();
        prop_assert!(folder.writer().settle(&plan).unwrap());
        folder.undo(&plan).unwrap();
        prop_assert_eq!(folder.snapshot(), before);
    }

    #[test]
    fn a_tag_or_an_insight_changes_no_note(files in vec(file(), 1..4), kind in select(&[2_u8, 7, 8][..]), at: [Index; 2]) {
        let folder = filled(&files);
        let written = || {
            let notes = folder.read().notes.into_iter().filter(Note::is_written);
            notes.map(|note| (note.text, note.version)).collect::<Vec<_>>()
        };
        let (before, notes) = (written(), folder.read().notes);
        prop_assume!(!notes.is_empty());
        match folder.plan(&[edit(&folder, kind, at[0].get(&notes), at[1].get(&notes), 0)]) {
            Ok(plan) => folder.writer().write(&plan).unwrap(),
            Err(error) => prop_assert!(is_refused_for_its_structure(&error), "{error:#}"),
        }
        // An entry in an instruction file is a rule like the others.
        let after = written();
        prop_assert!(after == before || after.iter().any(|(text, _)| text.contains("Cool slowly.")));
    }
}

proptest! {
    #![proptest_config(fixture::seeded(3000))]

    #[test]
    fn any_text_is_cut_into_notes_that_know_their_place(fragments in vec(select(FRAGMENTS), 0..40), is_rules: bool) {
        assert_notes_know_their_place(Encoding::Utf8.decode(fragments.concat().as_bytes()), is_rules);
    }

    #[test]
    fn any_bytes_are_decoded_and_spliced_without_loss(bytes in vec(select(&b"\0\r\na\xc3\xa9\xff\xfe\xd8\xef\xbb\xbf"[..]), 0..24)) {
        let (encoding, end) = (Encoding::of(&bytes), Encoding::of(&bytes).decode(&bytes).len());
        prop_assert_eq!(encoding.lines(&bytes).concat(), bytes.clone());
        prop_assert_eq!(encoding.splice(&bytes, &[Splice::new(end..end, "")]), bytes);
    }
}
