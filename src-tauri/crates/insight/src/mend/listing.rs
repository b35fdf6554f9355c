//! Takes a line out of a code block that is a list of commands or files. A program is left to a person.

use std::ops::Range;

use helix_bg_core::encoding::Splice;

use super::outline::{self, Outline};
use super::tree::Tree;
use super::{enumeration, overlap, removal};

/// The languages in which a line stands alone.
const LINE_BY_LINE: [&str; 13] = [
    "",
    "bash",
    "sh",
    "shell",
    "zsh",
    "fish",
    "console",
    "powershell",
    "text",
    "txt",
    "plaintext",
    "env",
    "dotenv",
];

pub fn without_name(
    outline: &Outline,
    block: usize,
    name: Range<usize>,
    dead: &[Range<usize>],
) -> Option<Vec<Splice>> {
    let text = outline.text;
    if let Some(splices) = enumeration::in_braces(text, &name, dead) {
        return Some(splices);
    }
    let line = outline::lines(text, name.clone());
    let comment = text[line.clone()].find(" # ").map(|at| line.start + at + 3).filter(|&at| at <= name.start);
    if let Some(start) = comment {
        return Some(vec![enumeration::in_code(text, start..line.end, &name, dead)?]);
    }
    if let Some(tree) = Tree::around(outline, name.start) {
        return tree.remove(outline, &name, dead);
    }
    let language =
        outline.source(block).lines().next().filter(|_| is_fenced(outline, block)).unwrap_or_default();
    let (body, own) = (body(outline, block), text[line.clone()].trim());
    let command = own.split(" #").next().unwrap_or_default().trim_end();
    let is_in_script = text[body.clone()].lines().any(|it| {
        it.ends_with(['{', ';']) || it.contains("<<") || ["fi", "done", "esac"].contains(&it.trim())
    });
    let is_joined = text[..line.start].trim_end().ends_with(['\\', '|', '&', ',', '↓', '│', '▼'])
        || command.contains(['\\', '|', '&', ';', '→', '│', '─', '(', ')'])
        || command.contains("->")
        || command.ends_with(',')
        || own.starts_with('#');
    let indent = |line: &str| line.len() - line.trim_start().len();
    let next = text.get(line.end..body.end).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let heads_more = !next.trim().is_empty() && indent(next) > indent(&text[line.clone()]);
    // A command is still good without one of its flags, unless the line is there to show the flag.
    let program = text[line.start..name.start].trim_start().split(" -").next().unwrap_or_default().trim_end();
    let is_shown_again =
        || text[body.clone()].lines().filter(|it| it.trim_start().starts_with(program)).count() > 1;
    let is_flag = text[name.clone()].starts_with('-') && !program.is_empty() && !is_shown_again();
    let is_plain = LINE_BY_LINE.contains(&language.trim_matches(['`', '~', ' ']));
    (is_plain && !(is_in_script || is_joined || heads_more || is_flag))
        .then(|| without_lines(outline, block, line))?
}

/// Takes out whole lines, with the comment above that is about them alone.
pub fn without_lines(outline: &Outline, block: usize, mut lines: Range<usize>) -> Option<Vec<Splice>> {
    let (text, body) = (outline.text, body(outline, block));
    if !overlap(&body, &lines) {
        return None;
    }
    lines = lines.start.max(body.start)..lines.end.min(body.end);
    let above = |at: usize| text[body.start..at].split_inclusive('\n').next_back();
    let below = text[lines.end..body.end].split_inclusive('\n').next();
    let is_comment = |line: &&str| line.trim_start().starts_with("# ");
    if below.is_none_or(|line| line.trim().is_empty() || is_comment(&line)) {
        while let Some(comment) = above(lines.start).filter(is_comment) {
            lines.start -= comment.len();
        }
    }
    let is_blank = |line: &&str| line.trim().is_empty();
    match (above(lines.start), below) {
        (None, None) => return removal::block(outline, block),
        (above, Some(blank)) if is_blank(&blank) && above.as_ref().is_none_or(is_blank) => {
            lines.end += blank.len()
        }
        (Some(blank), None) if is_blank(&blank) => lines.start -= blank.len(),
        _ => {}
    }
    Some(vec![Splice::cut(lines)])
}

/// A code block's lines, without its fences.
pub fn body(outline: &Outline, block: usize) -> Range<usize> {
    let (text, range) = (outline.text, &outline[block].range);
    let (first, last) =
        (outline::lines(text, range.start..range.start), outline::lines(text, range.end..range.end));
    if !is_fenced(outline, block) {
        return first.start..last.end;
    }
    let is_closed = last != first && text[last.clone()].trim_end().ends_with(['`', '~']);
    first.end..if is_closed { last.start } else { last.end }
}

fn is_fenced(outline: &Outline, block: usize) -> bool {
    ["```", "~~~"].iter().any(|fence| outline.source(block).starts_with(fence))
}
