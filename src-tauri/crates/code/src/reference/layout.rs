//! Where in a note's text something stands.

use std::cell::OnceCell;
use std::ops::Range;

use helix_bg_text::lexicon::among;
use helix_bg_text::markdown::{BlockKind, Structure};
use helix_bg_text::sentences::sentences;

use crate::outline::line_around;

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Prose,
    Span,
    Block,
}

pub struct Layout<'a> {
    pub text: &'a str,
    structure: Structure,
    /// The code spans and blocks, in order.
    pub code: Vec<(Range<usize>, Setting)>,
    sentences: OnceCell<Vec<Range<usize>>>,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str) -> Self {
        let structure = Structure::of(text);
        let spans = structure.spans.iter().map(|span| (span.clone(), Setting::Span));
        let mut code: Vec<_> =
            structure.code_blocks().map(|block| (block, Setting::Block)).chain(spans).collect();
        code.sort_by_key(|(range, _)| range.start);
        Self { text, structure, code, sentences: OnceCell::new() }
    }

    pub fn code_at(&self, at: usize) -> Option<&(Range<usize>, Setting)> {
        let next = self.code.get(self.code.partition_point(|(range, _)| range.end <= at));
        next.filter(|(range, _)| range.start <= at)
    }

    pub fn setting(&self, at: usize) -> Setting {
        self.code_at(at).map_or(Setting::Prose, |(_, setting)| *setting)
    }

    /// The sentence that holds `at`, or its line in a code block.
    pub fn sentence(&self, at: usize) -> Range<usize> {
        /// Keeps work on a note that is one endless sentence linear.
        const REACH: usize = 400;
        let all = self.sentences.get_or_init(|| sentences(self.text));
        let found = all.get(all.partition_point(|range| range.end <= at)).filter(|range| range.start <= at);
        let near = |range: &Range<usize>| {
            let start = self.text.ceil_char_boundary(at.saturating_sub(REACH));
            range.start.max(start)..range.end.min(self.text.floor_char_boundary(at + REACH))
        };
        found.map_or_else(|| line_around(self.text, at), near)
    }

    /// The lower-case words of a range, without those in code spans, or in paths.
    pub fn words(&self, range: Range<usize>) -> impl Iterator<Item = String> {
        let is_prose = |word: &&str| self.setting(self.offset(word)) != Setting::Span;
        let words = self.text[range].split(|c: char| !c.is_alphanumeric() && !"'’/_.".contains(c));
        let words = words.map(|word| word.trim_matches(['.', '\''])).filter(|word| !word.is_empty());
        words.filter(is_prose).map(str::to_lowercase)
    }

    /// The heading above `at`, and the lines that introduce the lists, table or code block that hold it.
    pub fn lead_ins(&self, at: usize) -> Vec<Range<usize>> {
        /// A lead-in that is more blocks away than this is not looked for.
        const REACH: usize = 200;
        let blocks = &self.structure.blocks;
        let mut found = Vec::new();
        for block in
            blocks[..blocks.partition_point(|block| block.range.start <= at)].iter().rev().take(REACH)
        {
            match block.kind {
                BlockKind::Heading => return [found, vec![block.range.clone()]].concat(),
                BlockKind::List | BlockKind::Table | BlockKind::Code if block.range.contains(&at) => {
                    let before = self.text[..block.range.start].trim_end();
                    if before.trim_end_matches('*').ends_with(':') {
                        found.push(line_around(self.text, before.len()));
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// The header of the table's column that holds `at`.
    pub fn column_header(&self, at: usize) -> Option<&'a str> {
        let before = &self.text[line_around(self.text, at).start..at];
        let column = Some(before.matches('|').count()).filter(|_| before.starts_with('|'))?;
        let blocks = &self.structure.blocks;
        let earlier = &blocks[..blocks.partition_point(|block| block.range.start <= at)];
        let table = earlier.iter().rfind(|block| block.kind == BlockKind::Table)?;
        self.text[table.range.clone()]
            .lines()
            .next()
            .filter(|_| table.range.contains(&at))?
            .split('|')
            .nth(column)
    }

    /// Whether `at` is in a code span, or in a block of commands.
    pub fn is_shell(&self, at: usize) -> bool {
        self.code_at(at).is_some_and(|(range, setting)| {
            let fence = self.text[range.clone()].lines().next().unwrap_or_default().trim();
            let language = fence.strip_prefix("```").map_or("", |info| info.trim_start_matches('`').trim());
            *setting == Setting::Span
                || language.is_empty()
                || among("bash sh shell zsh console fish", language)
        })
    }

    /// What stands before `at` in its command. `None` in prose, in a comment, or in a program.
    pub fn command_before(&self, at: usize) -> Option<Vec<&'a str>> {
        let (code, _) = self.code_at(at).filter(|_| self.is_shell(at))?;
        let before = &self.text[code.start.max(line_around(self.text, at).start)..at];
        let words = before.rsplit(['`', '&', ';', '|']).next()?.split_whitespace();
        (!before.contains('#')).then(|| words.skip_while(|word| *word == "$" || word.contains('=')).collect())
    }

    /// Whether a code span holds just this, but for a sigil or what follows a colon.
    pub fn fills_a_span(&self, range: &Range<usize>) -> bool {
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        self.setting(range.start) == Setting::Span
            && before.trim_end_matches('@').ends_with('`')
            && after.starts_with(['`', ':', '#'])
    }

    /// Whether a name is all that a code span or bold type holds, but for its type and its arguments, or is a
    /// test that a command picks from a file.
    pub fn sets_apart(&self, name: &Range<usize>) -> bool {
        let line = line_around(self.text, name.start);
        let (before, after) = (&self.text[line.start..name.start], &self.text[name.end..]);
        let lead = before.trim_end_matches(|c: char| c.is_alphanumeric() || "_.:/#".contains(c));
        match self.setting(name.start) {
            Setting::Prose => {
                before.ends_with("**") && after.starts_with("**") && self.heads_a_line(name.start)
            }
            Setting::Span if lead.ends_with('`') => {
                after.starts_with(['`', '(', '.']) || after.starts_with("::")
            }
            _ => before.ends_with("::") && before[lead.len()..].contains('/') && self.is_shell(name.start),
        }
    }

    /// Whether only the marks of a list, a table, a heading or a drawing stand before `at` on its line.
    pub fn heads_a_line(&self, at: usize) -> bool {
        let before = &self.text[line_around(self.text, at).start..at];
        let marks = before.trim_end_matches(['`', '*', '[']);
        !marks.trim().is_empty() && !marks.contains(|c: char| c.is_alphabetic() || c == '`')
    }

    pub fn offset(&self, part: &str) -> usize {
        part.as_ptr() as usize - self.text.as_ptr() as usize
    }
}
