//! Turns the changes on the desk into each file's new bytes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use helix_bg_core::encoding::{self, Encoding, Splice};
use helix_bg_core::hash;
use helix_bg_core::phrase::count;
use helix_bg_core::source::files::{self, LOADED_BYTES, LOADED_LINES};

use super::{Addition, Departure, Desk, Sheet};
use crate::markdown::document::Document;
use crate::markdown::front_matter::FrontMatter;
use crate::markdown::links::{self, Style};
use crate::markdown::patch::{self, Patch};
use crate::markdown::shelf::File;
use crate::markdown::writer::Plan;
use crate::markdown::{index, marks};
use crate::write::Changed;

impl Desk<'_> {
    pub(super) fn finish(mut self) -> Result<Plan> {
        let shelf = self.shelf;
        let mut touched: BTreeSet<usize> = self.sheets.keys().copied().collect();
        touched.extend(self.departures.keys().map(|(file, _)| file));
        touched.extend(self.additions.keys().filter_map(|path| shelf.at(path)));

        let mut patches = Vec::new();
        for i in touched {
            let file = &shelf.files[i];
            if let Some(encoding) = file.guess {
                let path = file.path.display();
                bail!("{path}: that it is {encoding} is a guess, so nothing was written. Save it as UTF-8.");
            }
            let before = patch::current(&file.path)?.filter(|bytes| hash::hex([bytes]) == file.digest);
            let before = before.ok_or_else(|| Changed(file.path.display().to_string()))?;
            let (sheet, addition) = (self.sheets.remove(&i), self.additions.remove(&file.path));
            let after = rewritten(file, &before, sheet.unwrap_or_default(), addition)
                .with_context(|| file.path.display().to_string())?;
            if file.is_memory_index() {
                self.warnings.extend(length_warning(
                    &file.path,
                    &file.document.text,
                    &encoding::decode(&after),
                ));
            }
            if file.path.metadata().is_ok_and(|metadata| metadata.nlink() > 1) {
                let path = file.path.display();
                self.warnings.push(format!("{path} has a hard link, which will keep the old text."));
            }
            let path = match self.departures.get(&(i, None)) {
                Some(Departure::Moved(path)) => Some(path.as_path()),
                Some(Departure::Retired { .. }) => None,
                None => Some(file.path.as_path()),
            };
            patches.extend(Patch::between(Some((&file.path, &before)), path.map(|path| (path, &after[..]))));
        }
        for (path, addition) in &self.additions {
            ensure!(
                path.symlink_metadata().is_err(),
                "{}: cannot be read, so nothing was written",
                path.display()
            );
            let bytes = self.in_usual_line_ends(extended(path, Vec::new(), Encoding::Utf8, addition)?);
            patches.extend(Patch::between(None, Some((path, &bytes))));
        }
        patches.sort_by_key(|patch| (!patch.takes_a_name(), patch.after.is_none(), -patch.growth()));

        let above = patches.iter().flat_map(|patch| patch.path().ancestors().skip(1));
        let mut folders: BTreeSet<&Path> = above.filter(|folder| !folder.exists()).collect();
        let moved =
            self.departures.iter().filter(|(key, it)| key.1.is_none() && matches!(it, Departure::Moved(_)));
        for file in moved.map(|((i, _), _)| &shelf.files[*i]) {
            folders.extend(
                file.path.parent().filter(|it| it.starts_with(&file.home.base) && *it != file.home.base),
            );
        }
        let folders = folders.into_iter().rev().map(Path::to_owned).collect();
        self.warnings.dedup();
        Ok(Plan { files: patches, folders, warnings: self.warnings })
    }

    /// A new file takes the line ends of the source's first.
    fn in_usual_line_ends(&self, bytes: Vec<u8>) -> Vec<u8> {
        let sample =
            self.shelf.files.first().and_then(|file| files::bytes(&file.path).ok()).unwrap_or_default();
        String::from_utf8_lossy(&bytes).replace('\n', Encoding::of(&sample).line_end(&sample)).into_bytes()
    }
}

fn rewritten(file: &File, before: &[u8], sheet: Sheet, addition: Option<Addition>) -> Result<Vec<u8>> {
    let (document, encoding) = (&file.document, Encoding::of(before));
    let mut splices = sheet.splices;
    // Pieces of text that are each harmless could still join up, with each other or with the note.
    let allowed = |measure: fn(&str) -> usize, splices: &[Splice]| {
        measure(&document.text) + splices.iter().map(|it| measure(&it.with)).sum::<usize>()
    };
    let imports: fn(&str) -> usize =
        |text| links::find(text, 0).iter().filter(|it| it.style == Style::Import).count();
    let whole_lines: Vec<Splice> =
        splices.iter().filter(|it| it.range.is_empty() && it.with.ends_with('\n')).cloned().collect();
    let (most_marks, most_imports) = (allowed(marks::count, &splices), allowed(imports, &whole_lines));

    let removals = tidied(document, sheet.removals, &splices);
    splices.extend(removals.into_iter().map(|range| Splice::new(range, "")));
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    for next in 1..splices.len() {
        // What is put after a note that goes takes that note's place.
        let end = splices[next - 1].range.end;
        let range = &mut splices[next].range;
        ensure!(range.start >= end || range.start == range.end, "two edits overlap");
        *range = range.start.max(end)..range.end.max(end);
    }
    let bytes = encoding.splice(before, &splices);
    let text = encoding.decode(&bytes);
    let front = text[..FrontMatter::parse(&text).end].trim_end();
    ensure!(
        marks::count(&text) <= most_marks
            && (!file.is_rules || imports(&text) <= most_imports)
            && front == document.text[..document.front.end].trim_end(),
        "the edit would turn text into front matter, metadata or an import"
    );
    extended(&file.found, bytes, encoding, &addition.unwrap_or_default())
}

fn extended(path: &Path, mut bytes: Vec<u8>, encoding: Encoding, addition: &Addition) -> Result<Vec<u8>> {
    let is_bullet = |text: &str| index::after_bullet(text).is_some();
    if let Some(first) = addition.blocks.first() {
        let text = encoding.decode(&bytes);
        let mut added = format!("{}{first}", gap(&text, true));
        for pair in addition.blocks.windows(2) {
            added.push_str(if is_bullet(&pair[0]) && is_bullet(&pair[1]) { "" } else { "\n" });
            added.push_str(&pair[1]);
        }
        bytes = encoding.splice(&bytes, &[Splice::new(text.len()..text.len(), added)]);
    }
    if !addition.index_lines.is_empty() {
        let document = Document::parse(path, encoding.decode(&bytes), false);
        bytes = encoding.splice(&bytes, &[listing(&document, &(addition.index_lines.join("\n") + "\n"))]);
    }
    ensure!(bytes.len() as u64 <= files::LARGEST_FILE_BYTES, "the file would pass the limit of 4 MiB");
    Ok(bytes)
}

/// New index lines follow the last one, unless the agent stops reading before that.
fn listing(document: &Document, lines: &str) -> Splice {
    let text = &document.text;
    let at = |offset: usize, apart: bool, after: &str| {
        Splice::new(offset..offset, format!("{}{lines}{after}", gap(&text[..offset], apart)))
    };
    let bullets =
        || document.index_lines.iter().filter(|line| text[line.range.clone()].starts_with(['-', '*', '+']));
    let last =
        bullets().next_back().map_or_else(|| at(text.len(), true, ""), |it| at(it.range.end, false, ""));
    let is_loaded = |it: &Splice| index::lost_lines(&format!("{}{}", &text[..it.range.start], it.with)) == 0;
    if is_loaded(&last) {
        return last;
    }
    let first = bullets().next().map(|line| at(line.range.start, false, "")).filter(is_loaded);
    let title = document
        .headings()
        .next()
        .filter(|(line, level)| *level == 1 && line.start <= document.front.end + 1);
    first.unwrap_or_else(|| at(title.map_or(document.front.end, |(line, _)| line.end), true, "\n"))
}

/// What must follow `text` to start a new line, or a new paragraph.
fn gap(text: &str, apart: bool) -> &'static str {
    match (text.ends_with('\n'), apart) {
        _ if text.is_empty() || text.ends_with("\n\n") => "",
        (true, false) => "",
        (true, true) | (false, false) => "\n",
        (false, true) => "\n\n",
    }
}

/// The removals, with the headings that they leave empty and the blank lines that they leave doubled.
fn tidied(document: &Document, removals: Vec<Range<usize>>, splices: &[Splice]) -> Vec<Range<usize>> {
    let text = &document.text;
    let mut removals = merged(text, removals);
    let headings: Vec<(Range<usize>, usize)> = document.headings().collect();
    for (i, (heading, level)) in headings.iter().enumerate().rev().filter(|(_, (_, level))| *level > 1) {
        let end =
            headings[i + 1..].iter().find(|next| next.1 <= *level).map_or(text.len(), |next| next.0.start);
        let is_all = |it: &Range<usize>| {
            it.start >= heading.end
                && it.start < end
                && text[heading.end..it.start].trim().is_empty()
                && text[it.end.min(end)..end].trim().is_empty()
        };
        let gains = || splices.iter().any(|splice| (heading.end..=end).contains(&splice.range.start));
        let first = removals.get(removals.partition_point(|it| it.start < heading.end));
        if first.is_some_and(is_all) && !gains() {
            removals.push(heading.clone());
            removals = merged(text, removals);
        }
    }
    for range in &mut removals {
        let (above, below) = (&text[..range.start], &text[range.end..]);
        let is_after_gap = above.len() <= document.front.end || above.ends_with("\n\n");
        if is_after_gap && below.starts_with('\n') {
            range.end += 1;
        } else if above.ends_with("\n\n")
            && below.is_empty()
            && splices.iter().all(|it| it.range.start != text.len())
        {
            range.start -= 1;
        }
    }
    removals
}

/// In order, and joined where only blank lines part them.
fn merged(text: &str, mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = text.get(kept.end..next.start).is_none_or(|between| between.trim().is_empty());
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges
}

fn length_warning(path: &Path, before: &str, after: &str) -> Option<String> {
    let lost = index::lost_lines(after);
    (lost > index::lost_lines(before)).then(|| {
        format!(
            "{} will be longer than the agent loads ({LOADED_LINES} lines or {LOADED_BYTES} bytes): it will not see the last {}.",
            path.display(),
            count(lost, "line")
        )
    })
}
