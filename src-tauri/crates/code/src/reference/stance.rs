//! How a line means what it cites: as an example, as something past or to come, or as being there.

use std::ops::Range;
use std::sync::LazyLock;

use helix_bg_text::lexicon::among;
use helix_bg_text::lexicon::is_negation;
use regex::Regex;

use super::drawings;
use super::layout::{Layout, Setting};
use crate::outline::{is_comment, is_variable, line_around, names};

/// Exempts its own line or, alone in a comment, the next.
const EXEMPTION: &str = "helix-bg: ignore";

/// Keeps work on an endless block of commands linear.
const LONGEST_SCRIPT: usize = 2000;

/// The line is about how things were, or about what not to do.
const PAST: &str = "was were had did old older legacy former formerly previous previously originally once removed \
    deleted dropped renamed replaced replaces retired deprecated obsolete migrated upgraded bumped introduced since \
    until instead historical bad wrong incorrect";
/// The thing is yet to be made, may not be there, or is somewhere else.
const UNSURE: &str = "create creates created creating new generate generates generated write writes written save \
    saves saved output outputs produce produces emit emits copy copies install installs installed download \
    downloads scaffold will would could might plan planned todo future proposed roadmap next optional optionally if \
    unless default defaults example examples template templates pattern convention naming ignored gitignored \
    untracked local runtime temporary separate another clone your their";
/// Those of [`UNSURE`] that still cast doubt where the thing is described, or the reader is sent to it.
const DOUBTING: &str = "generated created will planned todo future proposed roadmap optional optionally if example examples \
    ignored gitignored untracked your their";
/// The sentence may be about other code than this.
const ELSEWHERE: &str = "upstream external sibling repo repos";
/// Likewise for [`PAST`].
const GONE: &str = "was were former formerly previously removed deleted dropped retired deprecated obsolete";
/// A path after one of these is where something is put.
const MAKING: &str = "create creates created generate generates generated writes written saves saved output outputs \
    produces emits";
/// What these are said of is there already.
const POINTERS: &str = "see read update edit modify";
const PLACINGS: &str = "is are live lives defined located implemented found configured";
/// What follows shows how things are named.
const NAMING: &str = "naming camelcase pascalcase snake_case suffix";
const STAND_INS: &str = "my your another foo bar xxx";
/// The section lists what has happened.
const RECORDS: [&str; 7] =
    ["removed", "deleted", "changelog", "change log", "recent changes", "version history", "release notes"];

static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?:e\.g\.?|eg\.|for example|for instance|such as|examples?:|ex:|like)";
    // Up to the end of its parentheses or its clause.
    let rest = r#"(?:`[^`\n]*`|[^`();|\n—]){0,120}`?[^`\s]*$"#;
    Regex::new(&format!(r"(?i)(?:^|[ (*_]){lead}[ ,:*]{rest}")).expect("a valid pattern")
});

static OTHER_REPOSITORY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[^`.;|\n]{0,40}\b(?:separate|sibling|another|external|private|upstream|own) repo(?:s|sitory|sitories)?\b")
        .expect("a valid pattern")
});

/// Whether the words after a name put it in another repository.
pub fn is_placed_elsewhere(after: &str) -> bool {
    OTHER_REPOSITORY.is_match(after.trim_start_matches('`'))
}

pub fn is_exempt(line: &str, previous: &str) -> bool {
    line.contains(EXEMPTION) || previous.trim_matches(|c: char| !c.is_alphanumeric()) == EXEMPTION
}

/// Whether its line is exempt, or records what was done, asks for something to be made, or is crossed out.
pub fn is_left_alone(text: &str, at: usize) -> bool {
    let line = line_around(text, at);
    let item = text[line.clone()].trim_start_matches([' ', '-', '*']);
    ["[x]", "[ ] Create ", "[ ] Add ", "❌", "// ❌", "# ❌"].iter().any(|start| item.starts_with(start))
        || is_exempt(&text[line.clone()], text[..line.start].lines().next_back().unwrap_or_default())
}

pub fn is_record(heading: &str) -> bool {
    let heading = heading.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    RECORDS.iter().any(|record| heading.starts_with(record))
}

/// "See, for example, `till.rs`" sends the reader there, so it is none.
pub fn is_example(layout: &Layout, at: usize) -> bool {
    let before = layout.sentence(at).start..at;
    let says = |list: &str| layout.words(before.clone()).any(|word| among(list, &word));
    let is_in_their_column = || {
        let header = layout.column_header(at).unwrap_or_default().to_lowercase();
        names(&header).any(|word| among("example examples", word))
    };
    (EXAMPLE.is_match(&layout.text[before.clone()]) || says(NAMING) || is_in_their_column()) && !says("see")
}

/// Whether a code block's file names only show how files are to be laid out or named.
pub fn illustrates(layout: &Layout, block: &Range<usize>) -> bool {
    let above = line_around(layout.text, layout.text[..block.start].trim_end().len());
    let is_stand_in = |name: &str| {
        let first = name.split(['-', '_', '/', '.']).next().unwrap_or_default().to_lowercase();
        among(STAND_INS, &first) || first.starts_with("some")
    };
    !layout.is_shell(block.start) && layout.words(above.clone()).any(|word| word == "example")
        || layout.words(above).any(|word| among(NAMING, &word))
        || layout.text[block.clone()].contains(['├', '└'])
            && drawings::names(&layout.text[block.clone()]).any(is_stand_in)
}

/// Whether a code block shows a good or a bad way to write, for which any names would do.
pub fn teaches_style(layout: &Layout, block: &Range<usize>) -> bool {
    let is_verdict = |line: &str| {
        let first = names(line).next().unwrap_or_default().to_lowercase();
        is_comment(line) && (line.contains(['✅', '❌']) || among("good bad avoid wrong correct", &first))
    };
    !layout.is_shell(block.start) && layout.text[block.clone()].lines().any(is_verdict)
}

/// Whether a name is one word of a string in code, as `Filter` is in `"Filter Title"`.
pub fn is_in_a_string(layout: &Layout, name: &Range<usize>) -> bool {
    let Some((code, _)) = layout.code_at(name.start) else { return false };
    let line = line_around(layout.text, name.start);
    let before = &layout.text[code.start.max(line.start)..name.start];
    let after = layout.text.get(name.end..code.end.min(line.end)).unwrap_or_default();
    let is_whole =
        before.ends_with(['"', '$', '{']) && after.starts_with(['"', '}']) || before.ends_with('$');
    // In `"API_KEY": "YOUR_KEY"`, only the first is a name.
    let is_value =
        before.trim_end_matches(['"', ' ']).ends_with([':', '=']) && is_variable(&layout.text[name.clone()]);
    before.matches('"').count() % 2 == 1 && after.contains('"') && (!is_whole || is_value)
}

/// Whether a string starts here, in a block that shows a program.
pub fn is_a_programs_string(layout: &Layout, at: usize) -> bool {
    layout.setting(at) == Setting::Block && !layout.is_shell(at) && layout.text[..at].ends_with(['"', '\''])
}

/// Whether the sentence speaks of this code as it is, and does not forbid or deny the thing.
pub fn is_present(layout: &Layout, at: usize) -> bool {
    let sentence = layout.sentence(at);
    let text = &layout.text[sentence.clone()];
    let says = |range, list| layout.words(range).any(|word| among(list, &word));
    // One arrow leads from the old to the new, and several show a flow.
    let is_replaced = text.matches('→').count() == 1 && layout.text[at..sentence.end].contains('→');
    !(is_replaced
        || text.contains('❌')
        || text.contains("~~")
        || layout.words(sentence.start..at).any(|word| is_negation(&word))
        || says(sentence.clone(), ELSEWHERE)
        || says(sentence, if is_pointed_at(layout, at) { GONE } else { PAST })
        || layout.lead_ins(at).into_iter().any(|range| says(range, PAST)))
}

/// Whether the sentence says that something is put there.
pub fn is_made(layout: &Layout, at: usize) -> bool {
    !is_sent_to(layout, at) && layout.words(layout.sentence(at).start..at).any(|word| among(MAKING, &word))
}

/// Whether the line describes the thing, or sends the reader to it. Its other words are then about what it does.
fn is_pointed_at(layout: &Layout, at: usize) -> bool {
    layout.heads_a_line(at) || is_sent_to(layout, at)
}

pub fn is_sent_to(layout: &Layout, at: usize) -> bool {
    match &layout
        .words(
            layout.sentence(at).start
                ..layout.code_at(at).map_or(at, |(code, _)| code.start).max(layout.sentence(at).start),
        )
        .collect::<Vec<_>>()[..]
    {
        [.., verb, last] if among("in at under", last) => among(PLACINGS, verb),
        [.., last] => among(POINTERS, last),
        [] => false,
    }
}

/// Whether nothing around it says that the thing is yet to be made, optional or elsewhere.
pub fn is_plain(layout: &Layout, at: usize, headings: &[String]) -> bool {
    let sentence = layout.sentence(at);
    let line = line_around(layout.text, at);
    let is_added = layout.words(sentence.start..at).last().is_some_and(|word| word == "add");
    // A block's commands run where its earlier lines have gone.
    let earlier = layout.code_at(at).filter(|(_, setting)| *setting == Setting::Block);
    let earlier = earlier.map_or("", |(block, _)| {
        &layout.text[layout.text.ceil_char_boundary(at.saturating_sub(LONGEST_SCRIPT)).max(block.start)..at]
    });
    let heading = headings.last().map(|heading| heading.to_lowercase()).unwrap_or_default();
    let above = layout.lead_ins(at).into_iter().flat_map(|range| layout.words(range));
    let mut above = above.chain(heading.split(|c: char| !c.is_alphabetic()).map(str::to_owned));
    let doubts = |is_sure: bool| if is_sure { DOUBTING } else { UNSURE };
    let (in_sentence, in_lead) = (doubts(is_pointed_at(layout, at)), doubts(is_sent_to(layout, at)));
    // As in "`sync` not written yet".
    let is_denied = layout.words(at..sentence.end).take(2).any(|word| is_negation(&word));
    !is_added
        && !is_denied
        && !layout.text[line].contains("[ ]")
        && !["cd ..", "cd ~", "cd /", "git clone"].iter().any(|away| earlier.contains(away))
        && !layout.words(sentence).any(|word| among(in_sentence, &word))
        && !above.any(|word| among(in_lead, &word) || among(ELSEWHERE, &word))
}
