//! Turns the changes on the desk into each file's new bytes.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use helix_bg_core::encoding::{self, Encoding, Splice};
use helix_bg_core::hash;
use helix_bg_core::phrase::count;
use helix_bg_core::source::files::{self, LOADED_BYTES, LOADED_LINES};

use super::arrival::gap;
use super::{Addition, Departure, Desk, Sheet, tidy};
use crate::markdown::document::Document;
use crate::markdown::home::Home;
use crate::markdown::links::{self, Style};
use crate::markdown::patch::{self, Patch};
use crate::markdown::shelf::File;
use crate::markdown::writer::Plan;
use crate::markdown::{index, marks, structure};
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
            file.ensure_editable()?;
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
            let bytes = extended(path, Vec::new(), Encoding::Utf8, addition)
                .with_context(|| path.display().to_string())?;
            let bytes = self.in_usual_line_ends(bytes);
            patches.extend(Patch::between(None, Some((path, &bytes))));
        }
        patches.sort_by_key(|patch| (!patch.takes_a_name(), patch.after.is_none(), -patch.growth()));

        // A folder that is in use goes too if this file is the last to leave it, which may be by an undo.
        let touched = patches.iter().filter(|patch| patch.takes_a_name() || patch.after.is_none());
        let paths = touched.flat_map(|patch| patch.before.iter().chain(&patch.after));
        let above: BTreeSet<&Path> = paths.flat_map(|state| state.path.ancestors().skip(1)).collect();
        let may_go = |folder: &&Path| match folder.read_dir() {
            Ok(mut entries) => {
                let is_home = |home: &Home| home.base.starts_with(folder);
                entries.next().is_some()
                    && folder.starts_with(&self.source.path)
                    && !is_home(&shelf.top)
                    && !shelf.files.iter().any(|file| is_home(&file.home))
            }
            Err(_) => !folder.exists(),
        };
        let folders = above.into_iter().rev().filter(may_go).map(Path::to_owned).collect();
        self.warnings.dedup();
        Ok(Plan { files: patches, folders, warnings: self.warnings, ..Plan::default() })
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
    splices.extend(sheet.arrivals.iter().filter_map(|(at, arrival)| arrival.splice(&document.text, *at)));
    // Pieces of text that are each harmless could still join up, with each other or with the note.
    let allowed = |measure: fn(&str) -> usize, splices: &[Splice]| {
        measure(&document.text) + splices.iter().map(|it| measure(&it.with)).sum::<usize>()
    };
    let imports: fn(&str) -> usize =
        |text| links::find(text, 0).iter().filter(|it| it.style == Style::Import).count();
    let whole_lines: Vec<Splice> =
        splices.iter().filter(|it| it.range.is_empty() && it.with.ends_with('\n')).cloned().collect();
    let (most_marks, most_imports) = (allowed(marks::count, &splices), allowed(imports, &whole_lines));

    let removals = tidy::removals(document, sheet.removals, &splices);
    splices.extend(tidy::numbers(document, &removals, &splices));
    splices.extend(removals.into_iter().map(|range| Splice::new(range, "")));
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    for next in 1..splices.len() {
        // What is put after a note that goes takes that note's place.
        let end = splices[next - 1].range.end;
        let range = &mut splices[next].range;
        ensure!(range.start >= end || range.start == range.end, "two edits overlap");
        *range = range.start.max(end)..range.end.max(end);
    }
    structure::check(&document.text, &splices, &sheet.named)?;
    let bytes = encoding.splice(before, &splices);
    let text = encoding.decode(&bytes);
    ensure!(
        marks::count(&text) <= most_marks && (!file.is_rules || imports(&text) <= most_imports),
        "the edit would turn text into metadata or an import, so nothing was written"
    );
    extended(&file.found, bytes, encoding, &addition.unwrap_or_default())
}

fn extended(path: &Path, mut bytes: Vec<u8>, encoding: Encoding, addition: &Addition) -> Result<Vec<u8>> {
    let inserted = |bytes: &[u8], text: &str, splice: Splice| {
        let splices = [splice];
        structure::check(text, &splices, &[]).map(|()| encoding.splice(bytes, &splices))
    };
    let text = encoding.decode(&bytes);
    if let Some(splice) = addition.at_end.splice(&text, text.len()) {
        bytes = inserted(&bytes, &text, splice)?;
    }
    if !addition.index_lines.is_empty() {
        let document = Document::parse(path, encoding.decode(&bytes), false);
        bytes =
            inserted(&bytes, &document.text, listing(&document, &(addition.index_lines.join("\n") + "\n")))?;
    }
    ensure!(bytes.len() as u64 <= files::LARGEST_FILE_BYTES, "the file would pass the limit of 4 MiB");
    Ok(bytes)
}

/// New index lines follow the last one, unless the agent stops reading before that.
pub fn listing(document: &Document, lines: &str) -> Splice {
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

pub fn length_warning(path: &Path, before: &str, after: &str) -> Option<String> {
    let lost = index::lost_lines(after);
    (lost > index::lost_lines(before)).then(|| {
        format!(
            "{} will be longer than the agent loads ({LOADED_LINES} lines or {LOADED_BYTES} bytes): it will not see the last {}.",
            path.display(),
            count(lost, "line")
        )
    })
}
