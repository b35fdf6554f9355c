//! Removes and moves the entries of a diagram of folders, and redraws the branches that this changes.

use std::ops::Range;

use helix_bg_core::encoding::Splice;

use super::outline::{self, Kind, Outline};
use super::{enumeration, holds, listing, overlap};

pub struct Tree {
    block: usize,
    signs: Signs,
    entries: Vec<Entry>,
}

/// What a diagram is drawn with.
#[derive(Clone, Copy)]
struct Signs {
    fork: char,
    last: char,
    bar: char,
    dash: char,
}

const STYLES: [Signs; 3] = [
    Signs { fork: '├', last: '└', bar: '│', dash: '─' },
    Signs { fork: '|', last: '`', bar: '|', dash: '-' },
    Signs { fork: '+', last: '\\', bar: '|', dash: '-' },
];

struct Entry {
    /// Its line, and the lines below that only go on with its comment.
    lines: Range<usize>,
    name: Range<usize>,
    /// In characters, of its branch or, if it has none, of its name.
    column: usize,
    /// Where its branch starts.
    branch: Option<usize>,
}

impl Tree {
    /// The diagram that a byte is in, drawn with branches or only indented.
    pub fn around(outline: &Outline, at: usize) -> Option<Self> {
        let block = outline.leaf_at(at).filter(|&block| outline[block].kind == Kind::Code)?;
        let (text, body) = (outline.text, listing::body(outline, block));
        let is_used = |signs: &Signs| {
            text[body.clone()].contains(&String::from_iter([signs.fork, signs.dash, signs.dash]))
        };
        let signs @ Signs { fork, last, bar, dash } = STYLES.into_iter().find(is_used).unwrap_or(STYLES[0]);
        let mut entries: Vec<Entry> = Vec::new();
        let mut start = body.start;
        for line in text[body].split_inclusive('\n') {
            let lines = start..start + line.len();
            start = lines.end;
            let label =
                line.trim_start_matches(|c: char| c.is_whitespace() || [fork, last, bar, dash].contains(&c));
            let lead = &line[..line.len() - label.len()];
            let branch = lead.rfind([fork, last]).filter(|&at| fork != bar || lead[at..].contains(dash));
            let goes_on =
                branch.is_none() && (lead.contains(bar) || label.starts_with('#') || label.is_empty());
            if goes_on {
                let is_comment = |entry: &&mut Entry| !label.is_empty() && entry.lines.end == lines.start;
                entries
                    .last_mut()
                    .filter(is_comment)
                    .into_iter()
                    .for_each(|entry| entry.lines.end = lines.end);
                continue;
            }
            let name = lines.start + lead.len();
            entries.push(Entry {
                name: name..name + label.find(char::is_whitespace).unwrap_or(label.len()),
                column: lead[..branch.unwrap_or(lead.len())].chars().count(),
                branch: branch.map(|at| lines.start + at),
                lines,
            });
        }
        let is_drawn = entries.iter().any(|entry| entry.branch.is_some())
            && !outline.source(block).contains(['┐', '┘', '┌', '▼'])
            && !outline.source(block).contains("--+");
        let opens =
            |pair: &[Entry]| text[pair[0].name.clone()].ends_with('/') && pair[1].column > pair[0].column;
        (is_drawn || entries.windows(2).any(opens)).then_some(Self { block, signs, entries })
    }

    /// Whether `range` is the name of an entry, and not in a comment.
    pub fn names(&self, range: &Range<usize>) -> bool {
        self.position(range).is_some()
    }

    pub fn remove(
        &self,
        outline: &Outline,
        name: &Range<usize>,
        dead: &[Range<usize>],
    ) -> Option<Vec<Splice>> {
        let entry = self.entries.iter().position(|entry| holds(&entry.lines, name))?;
        let text = outline.text;
        let Entry { name: first, lines, .. } = &self.entries[entry];
        let label = text[first.start..lines.end].split(['\n', '#']).next()?.split("  ").next()?;
        let label = outline::trimmed(text, first.start..first.start + label.len());
        if text[first.clone()].ends_with(',')
            && let Some(splice) = enumeration::in_code(text, label.clone(), name, dead)
        {
            return Some(vec![splice]);
        }
        let shares_its_line = text[first.end.min(label.end)..label.end].starts_with(" / ");
        // A diagram of which only the top would be left is an example, or has to be drawn anew.
        let is_dead = |at: usize| dead.iter().any(|it| holds(&self.entries[at].name, it));
        let is_all_dead = self.entries.len() > 1
            && self.children(Some(0)).len() + 1 == self.entries.len()
            && (1..self.entries.len()).all(is_dead);
        let is_the_top = entry == 0 && self.entries.len() > 1 && self.family_end(0) == self.entries.len();
        (holds(first, name) && !shares_its_line && !is_all_dead && !is_the_top)
            .then(|| self.without(outline, entry, None))?
    }

    /// Puts the entry under the deepest folder of its new path that is drawn.
    pub fn relocate(
        &self,
        outline: &Outline,
        name: &Range<usize>,
        from: &str,
        to: &str,
        dead: &[Range<usize>],
    ) -> Option<Vec<Splice>> {
        let (text, entry) = (outline.text, self.position(name)?);
        let (own, from, to) = (self.path(text, entry), segments(from), segments(to));
        let find = |path: &[&str]| from.windows(path.len().max(1)).position(|window| window == path);
        let parent = self.parent(entry);
        let folder = parent.map_or(Vec::new(), |parent| self.path(text, parent));
        // The top of the diagram is a folder of the repository, or else stands for the repository.
        let (skipped, to) = match (find(&own), own.get(1..).and_then(find)) {
            (Some(depth), _) if to.starts_with(&from[..depth]) => (0, &to[depth..]),
            (Some(_), _) => return self.without(outline, entry, None),
            (None, Some(0)) => (1, &to[..]),
            // Its folder has been renamed already, in the diagram too.
            _ if to.split_last()?.1.ends_with(folder.last().map(std::slice::from_ref)?) => {
                return Some(super::replace(
                    outline,
                    self.entries[entry].name.clone(),
                    &self.spelled(text, entry, &to[to.len() - 1..]),
                ));
            }
            _ => return None,
        };
        let family = entry..self.family_end(entry);
        let depth = |other: usize| {
            let path = self.path(text, other);
            let path = path.get(skipped..)?;
            (!family.contains(&other) && path.len() < to.len() && to.starts_with(path))
                .then_some((path.len(), other))
        };
        let home = (0..self.entries.len()).filter_map(depth).max();
        let spelled = self.spelled(text, entry, &to[home.map_or(0, |(depth, _)| depth)..]);
        let home = home.map(|(_, home)| home);
        if home == parent {
            return Some(super::replace(outline, self.entries[entry].name.clone(), &spelled));
        }
        let is_drawn_there = |other: usize| self.path(text, other).get(skipped..) == Some(to);
        let lines = self.entries[entry].lines.start..self.entries[family.end - 1].lines.end;
        match home {
            _ if family.len() > 1 || dead.iter().any(|it| overlap(it, &lines)) => None,
            Some(home) if !(0..self.entries.len()).any(is_drawn_there) => {
                self.without(outline, entry, Some((home, spelled)))
            }
            _ => self.without(outline, entry, None),
        }
    }

    fn position(&self, name: &Range<usize>) -> Option<usize> {
        self.entries.iter().position(|entry| holds(&entry.name, name))
    }

    fn spelled(&self, text: &str, entry: usize, path: &[&str]) -> String {
        path.join("/") + if text[self.entries[entry].name.clone()].ends_with('/') { "/" } else { "" }
    }

    /// An entry with a branch is below one that has none in the same column.
    fn depth(&self, entry: usize) -> (usize, bool) {
        (self.entries[entry].column, self.entries[entry].branch.is_some())
    }

    fn parent(&self, entry: usize) -> Option<usize> {
        (0..entry).rfind(|&other| self.depth(other) < self.depth(entry))
    }

    /// The position after its last descendant.
    fn family_end(&self, entry: usize) -> usize {
        let all = self.entries.len();
        (entry + 1..all).find(|&other| self.depth(other) <= self.depth(entry)).unwrap_or(all)
    }

    fn children(&self, parent: Option<usize>) -> Vec<usize> {
        let family = parent.map_or(0..self.entries.len(), |parent| parent + 1..self.family_end(parent));
        family.filter(|&entry| self.parent(entry) == parent).collect()
    }

    fn path<'a>(&self, text: &'a str, entry: usize) -> Vec<&'a str> {
        let mut path = self.parent(entry).map_or(Vec::new(), |parent| self.path(text, parent));
        path.extend(text[self.entries[entry].name.clone()].split('/').filter(|part| !part.is_empty()));
        path
    }

    /// Takes out an entry with all below it. `arrival` is the folder in which it is drawn again, and its name there.
    fn without(
        &self,
        outline: &Outline,
        entry: usize,
        arrival: Option<(usize, String)>,
    ) -> Option<Vec<Splice>> {
        let (text, own) = (outline.text, &self.entries[entry]);
        let mut lines = own.lines.start..self.entries[self.family_end(entry) - 1].lines.end;
        let siblings = self.children(self.parent(entry));
        let previous = siblings.iter().rfind(|&&other| other < entry);
        let is_last = siblings.last() == Some(&entry);
        let is_spacer = |line: &&str| {
            line.contains(self.signs.bar)
                && !line.contains(|c: char| c != self.signs.bar && !c.is_whitespace())
        };
        let above = text[..lines.start].split_inclusive('\n').next_back().filter(is_spacer);
        if is_last || text[lines.end..].lines().next().as_ref().is_some_and(is_spacer) {
            lines.start -= above.map_or(0, str::len);
        }
        let mut splices = listing::without_lines(outline, self.block, lines.clone())?;
        if let Some(&previous) = previous
            .filter(|_| is_last && own.branch.is_some_and(|at| text[at..].starts_with(self.signs.last)))
        {
            let below = self.entries[previous].lines.start..lines.start;
            splices.extend(redrawn(text, self.signs, below, self.entries[previous].column));
        }
        if let Some((home, name)) = arrival {
            splices.push(self.arrival(text, entry, home, &name)?);
        }
        Some(splices)
    }

    /// The line of an entry as the first in another folder, where no other branch need change.
    fn arrival(&self, text: &str, entry: usize, home: usize, name: &str) -> Option<Splice> {
        let (own, folder) = (&self.entries[entry], &self.entries[home]);
        let Signs { fork, last, bar, dash } = self.signs;
        let lead = |entry: &Entry| text[entry.lines.start..entry.name.start].to_owned();
        let lead = match self.children(Some(home)).first() {
            Some(&first) => lead(&self.entries[first]).replace(last, &fork.to_string()),
            None if own.branch.is_some() => {
                lead(folder).replace(fork, &bar.to_string()).replace([last, dash], " ")
                    + &text[own.branch?..own.name.start].replace(fork, &last.to_string())
            }
            None => lead(folder) + &" ".repeat(own.column - self.entries[self.parent(entry)?].column),
        };
        let comment = text[own.name.end..own.lines.end].trim();
        let column =
            text[own.lines.start..own.lines.end].trim_end().chars().count() - comment.chars().count();
        let start = format!("{lead}{name}");
        let line = if comment.is_empty() {
            start
        } else {
            format!("{start:0$}  {comment}", column.saturating_sub(2))
        };
        (!comment.contains('\n')).then(|| Splice::new(folder.lines.end..folder.lines.end, line + "\n"))
    }
}

/// Ends the branch that runs down a column at the first of `lines`.
fn redrawn(text: &str, signs: Signs, lines: Range<usize>, column: usize) -> Vec<Splice> {
    let mut start = lines.start;
    let redraw = |line: &str| {
        let at = start;
        start += line.len();
        let (offset, sign) = line.char_indices().nth(column)?;
        let (old, with) = if at == lines.start { (signs.fork, signs.last) } else { (signs.bar, ' ') };
        (sign == old).then(|| Splice::new(at + offset..at + offset + sign.len_utf8(), with))
    };
    text[lines.clone()].split_inclusive('\n').filter_map(redraw).collect()
}

fn segments(path: &str) -> Vec<&str> {
    path.split('/').filter(|part| !part.is_empty()).collect()
}
