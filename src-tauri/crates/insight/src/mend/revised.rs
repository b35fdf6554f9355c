//! A text under revision, which remembers where each of its bytes came from.

use std::ops::Range;

use helix_bg_core::encoding::Splice;
use helix_bg_core::finding::Revision;

pub struct Revised {
    text: String,
    /// For each byte, its place in the original. New bytes have none.
    origins: Vec<Option<usize>>,
    original_len: usize,
}

impl Revised {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), origins: (0..text.len()).map(Some).collect(), original_len: text.len() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where a range of the original is now, if any of it is left.
    pub fn now(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let is_in = |origin: &Option<usize>| origin.is_some_and(|at| range.contains(&at));
        Some(self.origins.iter().position(is_in)?..self.origins.iter().rposition(is_in)? + 1)
    }

    /// Where splices overlap, the bytes are replaced once.
    pub fn apply(&mut self, mut splices: Vec<Splice>) {
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        let mut done = 0;
        for Splice { range, .. } in &mut splices {
            *range = range.start.max(done)..range.end.max(done);
            done = range.end;
        }
        for Splice { range, with } in splices.into_iter().rev() {
            self.origins.splice(range.clone(), std::iter::repeat_n(None, with.len()));
            self.text.replace_range(range, &with);
        }
    }

    /// What turns the original into this text.
    pub fn revisions(&self) -> Vec<Revision> {
        let kept = self.origins.iter().enumerate().filter_map(|(at, origin)| Some((at, (*origin)?)));
        let (mut revisions, mut next, mut next_origin) = (Vec::new(), 0, 0);
        for (at, origin) in kept.chain([(self.text.len(), self.original_len)]) {
            if (at, origin) != (next, next_origin) {
                let with = self.text[next..at].to_owned();
                revisions.push(Revision::Replace { range: next_origin..origin, with });
            }
            (next, next_origin) = (at + 1, origin + 1);
        }
        revisions
    }
}
