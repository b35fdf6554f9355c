//! One file, cut into notes that know where their bytes are.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use helix_bg_core::hash;

use super::front_matter::FrontMatter;
use super::index::{self, IndexLine};
use super::links::{self, Link, Style};
use super::marks::{self, Mark};
use super::split::{self, Block, Section};

/// Nine in ten of a public project's 800 one-subject memory files are smaller.
const SMALL_FILE_BYTES: usize = 4000;
/// About one passage of the embedding model.
const SMALL_SECTION_BYTES: usize = 1200;
/// The history keeps a copy with each note of the file.
const LONGEST_KEPT_FRONT_BYTES: usize = 4000;

pub struct Document {
    /// The whole file, decoded. Public ranges refer to it.
    pub text: String,
    pub front: FrontMatter,
    /// The front matter as it is written, with the blank lines after it.
    pub front_text: Option<Arc<str>>,
    pub links: Vec<Link>,
    pub index_lines: Vec<IndexLine>,
    /// It is there to list other notes.
    pub is_index: bool,
    /// In order, without the entries that helix-bg added.
    pub pieces: Vec<Piece>,
    pub insights: Vec<Piece>,
    /// The text without front matter and marks: what notes are cut from.
    body: String,
    /// Where each stretch of `body` starts in it, and in `text`.
    stretches: Vec<(usize, usize)>,
    /// Each mark with the place in `body` that it is about.
    marks: Vec<(usize, Mark)>,
    sections: Vec<Section>,
    /// Where each heading starts, with the lines of those above it and then its own.
    outline: Vec<(usize, Vec<Arc<str>>)>,
    line_starts: Vec<usize>,
    /// From the front matter.
    tags: Vec<String>,
    /// The hash of the front matter, if there is any.
    front_version: Option<Rc<str>>,
}

#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub grain: Grain,
    pub text: String,
    /// From its first character to its last.
    pub range: Range<usize>,
    /// Whole lines, with its bullet and its marks.
    pub outer: Range<usize>,
    pub headings: Rc<[String]>,
    pub subject: Option<Rc<str>>,
    pub tags: Vec<String>,
    pub cites: Vec<(Range<usize>, String)>,
    /// Where `text` starts in the body. `None` if it is a plain range of the file.
    start: Option<usize>,
    front_version: Option<Rc<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grain {
    #[default]
    File,
    Section,
    Paragraph,
    Bullet,
    /// Lines that are no note, such as an index line.
    Lines,
}

impl Piece {
    /// Front matter is part of a note: it holds facts, and says where the note applies.
    pub fn version(&self) -> String {
        let own = self.version_of_text();
        self.front_version.as_deref().map(|front| hash::hex([&*own, front])).unwrap_or(own)
    }

    /// Covers the grain, so that a note that has gained a paragraph is not found again as its first one.
    pub fn version_of_text(&self) -> String {
        let cites = self.cites.iter().map(|(_, cite)| cite.as_str());
        hash::hex([["f", "s", "p", "b", "l"][self.grain as usize], &self.text].into_iter().chain(cites))
    }

    /// The headings above it that are below its topic's, such as "On Windows".
    pub fn subheadings(&self) -> &[String] {
        let subject = self.headings.iter().position(|it| Some(it.as_str()) == self.subject.as_deref());
        subject.map_or(&[], |at| &self.headings[at + 1..])
    }
}

impl Document {
    /// `is_rules` says that the file is a list of separate rules, however small it is.
    pub fn parse(path: &Path, text: String, is_rules: bool) -> Self {
        let front = FrontMatter::parse(&text);
        let links = links::find(&text, front.end);
        let (mut body, mut stretches, mut marks, mut copied) =
            (String::new(), Vec::new(), Vec::new(), front.end);
        for mark in marks::find(&text, front.end) {
            stretches.push((body.len(), copied));
            body.push_str(&text[copied..mark.range.start]);
            copied = mark.range.end;
            marks.push((body.len().saturating_sub(usize::from(!mark.leads)), mark));
        }
        stretches.push((body.len(), copied));
        body.push_str(&text[copied..]);
        let body_start = text.len() - text[front.end..].trim_start_matches('\n').len();
        let mut document = Self {
            front_text: (1..=LONGEST_KEPT_FRONT_BYTES)
                .contains(&front.end)
                .then(|| text[..body_start].into()),
            index_lines: index::lines(&text, &links, index::is_memory_index(path)),
            line_starts: marks::lines(&text, 0..text.len()).map(|(line, _)| line.start).collect(),
            tags: front.list("tags").map(|tag| tag.trim_start_matches('#').to_lowercase()).collect(),
            front_version: (front.end > 0).then(|| hash::hex([text[..front.end].trim()]).into()),
            is_index: false,
            pieces: Vec::new(),
            insights: Vec::new(),
            sections: Vec::new(),
            outline: Vec::new(),
            text,
            front,
            links,
            body,
            stretches,
            marks,
        };
        document.sections = split::sections(&document.body, |item| document.is_index_line(item.start));
        document.outline = document.outline();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named_so = stem == "readme" || stem.split(['-', '_', ' ']).next_back() == Some("index");
        let whole = document.whole();
        document.is_index = index::is_memory_index(path)
            || (!document.index_lines.is_empty() && (is_named_so || whole.is_none()));
        document.pieces = document.cut(whole, is_rules || document.is_index);
        document.insights = document.marks.iter().filter_map(|(_, mark)| insight(mark)).collect();
        document
    }

    /// Every way in which the file might be cut. A note stays findable when its file crosses a size.
    pub fn candidates(&self) -> Vec<Piece> {
        let parts = self.sections.iter().flat_map(|section| {
            let blocks = section.blocks.iter().filter_map(|block| self.block(section, block));
            self.section(section).into_iter().chain(blocks)
        });
        self.whole().into_iter().chain(parts).collect()
    }

    /// Whole lines of the file as a piece.
    pub fn lines(&self, outer: Range<usize>) -> Piece {
        let range = outer.start..outer.start + self.text[outer.clone()].trim_end().len();
        Piece {
            grain: Grain::Lines,
            text: self.text[range.clone()].to_owned(),
            range,
            outer,
            ..Piece::default()
        }
    }

    /// From 1.
    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).max(1)
    }

    /// The whole lines that `range` touches.
    pub fn whole_lines(&self, range: Range<usize>) -> Range<usize> {
        let start = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.text.len());
        start(self.line_number(range.start) - 1)..start(self.line_number(range.end.max(range.start + 1) - 1))
    }

    /// Where a range of a piece's text is in the file.
    pub fn locate(&self, piece: &Piece, range: Range<usize>) -> Range<usize> {
        match piece.start {
            Some(start) if range.start == piece.text.len() => {
                let end = self.in_text(start..start + range.end).end;
                end..end
            }
            Some(start) => self.in_text(start + range.start..start + range.end),
            None => piece.range.start + range.start..piece.range.start + range.end,
        }
    }

    /// Each heading's lines and level.
    pub fn headings(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let headings = self.sections.iter().filter_map(|section| section.heading.clone());
        headings.map(|(range, level)| (self.whole_lines(self.in_text(range)), level))
    }

    /// For each of [`Self::headings`], those above it and then its own.
    pub fn heading_paths(&self) -> impl Iterator<Item = &[String]> {
        self.sections[1..].iter().map(|section| &*section.headings)
    }

    /// The lines of the headings above a piece, and how many pieces stand between those and it.
    pub fn above(&self, piece: &Piece) -> (Vec<Arc<str>>, usize) {
        let before = &self.outline[..self.outline.partition_point(|(start, _)| *start <= piece.range.start)];
        let (start, lines) = before.last().map_or((0, &[][..]), |(start, lines)| (*start, &lines[..]));
        let pieces_before = |at: usize| self.pieces.partition_point(|it| it.range.start < at);
        let position = pieces_before(piece.range.start).saturating_sub(pieces_before(start));
        (lines.iter().take(piece.headings.len()).cloned().collect(), position)
    }

    fn outline(&self) -> Vec<(usize, Vec<Arc<str>>)> {
        let mut above = Vec::new();
        let entry = |((lines, _), path): ((Range<usize>, usize), &[String])| {
            above.truncate(path.len().saturating_sub(1));
            above.push(Arc::<str>::from(&self.text[lines.clone()]));
            (lines.start, above.clone())
        };
        self.headings().zip(self.heading_paths()).map(entry).collect()
    }

    /// What links may name after a `#`.
    pub fn anchors(&self) -> HashSet<String> {
        self.sections
            .iter()
            .filter_map(|section| section.headings.last())
            .map(|it| links::anchor(it))
            .collect()
    }

    /// All that is under the heading of a piece's topic, and that heading's level.
    pub fn topic_of(&self, piece: &Piece) -> Option<(Range<usize>, usize)> {
        let depth = piece.subject.as_ref().map(|_| piece.headings.len() - piece.subheadings().len())?;
        let tops = self.headings().zip(&self.sections[1..]).filter(|(_, it)| it.headings.len() <= depth);
        let (above, below): (Vec<_>, Vec<_>) =
            tops.map(|it| it.0).partition(|it| it.0.start < piece.range.start);
        let (heading, level) = above.last()?;
        Some((heading.end..below.first().map_or(self.text.len(), |next| next.0.start), *level))
    }

    /// What stands before the first heading that names a topic.
    pub fn opening(&self) -> Range<usize> {
        let first = self.headings().zip(&self.sections[1..]).find(|(_, section)| section.subject.is_some());
        self.front.end..first.map_or(self.text.len(), |((heading, _), _)| heading.start)
    }

    /// The piece or entry that a link belongs to. A list of related notes belongs to what is above it.
    pub fn owner(&self, link: &Link) -> Option<usize> {
        let at = link.whole.start;
        let last_before = |pieces: &[Piece]| pieces.partition_point(|p| p.outer.start <= at).checked_sub(1);
        match last_before(&self.insights).filter(|&i| self.insights[i].outer.contains(&at)) {
            Some(i) => Some(self.pieces.len() + i),
            None => {
                last_before(&self.pieces).filter(|&i| !self.is_index || self.pieces[i].outer.contains(&at))
            }
        }
    }

    fn cut(&self, whole: Option<Piece>, is_list: bool) -> Vec<Piece> {
        if !is_list && self.body.trim().len() <= SMALL_FILE_BYTES {
            return Vec::from_iter(whole);
        }
        let mut pieces = Vec::new();
        for section in &self.sections {
            let size: usize = section.blocks.iter().map(|block| block.range.len()).sum();
            let is_separate = |block: &Block| is_list && (block.is_bullet || self.is_index);
            // Without a heading, nothing says that the paragraphs belong together.
            if size <= SMALL_SECTION_BYTES
                && section.subject.is_some()
                && !section.blocks.iter().any(is_separate)
            {
                pieces.extend(self.section(section));
            } else {
                pieces.extend(section.blocks.iter().filter_map(|block| self.block(section, block)));
            }
        }
        pieces
    }

    fn whole(&self) -> Option<Piece> {
        let range = split::trimmed(&self.body, 0..self.body.len());
        let says_something =
            |section: &Section| section.blocks.iter().any(|block| self.has_prose(&block.range));
        // A short title alone is an empty page, while a long one is a sentence.
        let is_sentence = self.sections.len() == 2 && self.sections[1].headings[0].split(' ').count() > 4;
        let is_note = self.sections.iter().any(says_something) || (is_sentence && self.links.is_empty());
        let mut piece =
            is_note.then(|| self.piece(Grain::File, range, 0..usize::MAX, &Section::default()))?;
        piece.outer = self.front.end..self.text.len();
        Some(piece)
    }

    fn section(&self, section: &Section) -> Option<Piece> {
        let range = section.blocks.first()?.range.start..section.blocks.last()?.range.end;
        self.has_prose(&range).then(|| self.piece(Grain::Section, range.clone(), self.reach(range), section))
    }

    fn block(&self, section: &Section, block: &Block) -> Option<Piece> {
        let Block { range, is_bullet } = block.clone();
        let content =
            index::after_bullet(&self.body[range.clone()]).filter(|_| is_bullet).map(str::trim_start);
        let (grain, start) =
            content.map_or((Grain::Paragraph, range.start), |text| (Grain::Bullet, range.end - text.len()));
        (start < range.end && self.has_prose(&range))
            .then(|| self.piece(grain, start..range.end, self.reach(range), section))
    }

    /// A block with the indent before it and the blank lines after it, where its marks may stand.
    fn reach(&self, range: Range<usize>) -> Range<usize> {
        let rest = &self.body[range.end..];
        let blank = &rest[..rest.len() - rest.trim_start().len()];
        let start = self.body[..range.start].rfind('\n').map_or(0, |at| at + 1);
        start..range.end + blank.rfind('\n').map_or(0, |at| at + 1)
    }

    fn piece(&self, grain: Grain, in_body: Range<usize>, reach: Range<usize>, section: &Section) -> Piece {
        let range = self.in_text(in_body.clone());
        let mut piece = Piece {
            grain,
            text: self.body[in_body.clone()].to_owned(),
            outer: self.whole_lines(self.in_text(reach.start..in_body.end)),
            range,
            headings: section.headings.clone(),
            subject: section.subject.clone(),
            tags: self.tags.clone(),
            cites: Vec::new(),
            start: Some(in_body.start),
            front_version: self.front_version.clone(),
        };
        let marks = &self.marks[self.marks.partition_point(|(at, _)| *at < reach.start)..];
        let own = marks.iter().take_while(|(at, _)| *at < reach.end).map(|(_, mark)| mark);
        for mark in own.filter(|mark| mark.meaning.insight.is_none()) {
            piece.outer = piece.outer.start.min(mark.range.start)..piece.outer.end.max(mark.range.end);
            piece.tags.extend(mark.meaning.tags.iter().cloned());
            piece.cites.extend(mark.meaning.cite.clone().map(|at| (at.clone(), self.text[at].to_owned())));
        }
        piece.tags.sort();
        piece.tags.dedup();
        piece
    }

    /// Whether anything is left after index lines, imports and the heads of tables.
    fn has_prose(&self, range: &Range<usize>) -> bool {
        let mut lines = marks::lines(&self.body, range.clone()).peekable();
        while let Some((at, line)) = lines.next() {
            let is_head = lines.peek().is_some_and(|(_, next)| {
                line.starts_with('|') && next.contains('-') && next.chars().all(|c| "|-: \n".contains(c))
            });
            let content = index::after_bullet(line).unwrap_or(line).trim();
            let start = self.in_text(at.clone()).start;
            let first = self.links.get(self.links.partition_point(|link| link.whole.start < start));
            let is_import =
                first.is_some_and(|l| l.style == Style::Import && self.text[l.whole.clone()] == *content);
            if content.chars().any(char::is_alphanumeric)
                && !is_head
                && !is_import
                && !self.is_index_line(at.start)
            {
                return true;
            }
        }
        false
    }

    fn is_index_line(&self, in_body: usize) -> bool {
        let at = self.in_text(in_body..in_body).start;
        let next = self.index_lines.partition_point(|line| line.range.end <= at);
        self.index_lines.get(next).is_some_and(|line| line.range.contains(&at))
    }

    fn in_text(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let (in_body, in_text) = self.stretches[self.stretches.partition_point(|s| s.0 <= at) - 1];
            in_text + (at - in_body)
        };
        place(range.start)..if range.is_empty() { place(range.start) } else { place(range.end - 1) + 1 }
    }
}

fn insight(mark: &Mark) -> Option<Piece> {
    let (start, text) = mark.meaning.insight.clone().filter(|(_, text)| !text.is_empty())?;
    let (outer, tags) = (mark.range.clone(), mark.meaning.tags.clone());
    Some(Piece { grain: Grain::File, range: start..outer.end, text, outer, tags, ..Piece::default() })
}
