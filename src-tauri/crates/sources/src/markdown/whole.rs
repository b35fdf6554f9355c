//! Markdown files as they travel between machines, and the plan that puts them in place.
//!
//! A file takes its line of `MEMORY.md` along, and that index travels without such lines. So two machines that
//! each gain a memory have not both changed one file. Its title stays too, as each machine's agent made one up.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use helix_bg_core::encoding::{self, Encoding, Splice};
use helix_bg_core::finding::{Address, Edit, Put, Whole};
use helix_bg_core::secrets::mask;
use helix_bg_core::source::{Source, files};

use super::document::Document;
use super::edit::{length_warning, listing};
use super::links::{self, Style};
use super::patch::{self, Patch};
use super::writer::Plan;
use super::{index, marks, shelf};
use crate::unmask::unmask;
use crate::write::Changed;

/// Reads the files of one folder. Each index is read once.
pub struct Reader<'a> {
    folder: &'a Path,
    /// For the folder of each index, the line of each file that it lists.
    lines: HashMap<PathBuf, HashMap<PathBuf, String>>,
}

impl<'a> Reader<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, lines: HashMap::new() }
    }

    /// `None` if there is no such file, or it is an index with nothing else in it.
    pub fn read(&mut self, name: &Path) -> Result<Option<Whole>> {
        let Some(text) = text(&within(self.folder, name)?)? else { return Ok(None) };
        if is_index(name) {
            let own = own_lines(&text).iter().map(|line| &text[line.clone()]).collect::<String>();
            let text = mask(own.trim_end()).into_owned() + "\n";
            return Ok((!own.is_empty()).then(|| Whole { label: String::new(), text }));
        }
        let label = self.listed(name)?.map(|(_, line)| mask(line).into_owned()).unwrap_or_default();
        Ok(Some(Whole { label, text: mask(&text).into_owned() }))
    }

    /// The nearest index that lists a file, and its line there.
    fn listed(&mut self, name: &Path) -> Result<Option<(PathBuf, &str)>> {
        for above in name.ancestors().skip(1) {
            let (index, rest) = (above.join(files::INDEX), name.strip_prefix(above)?);
            if !self.lines.contains_key(above) {
                let text = text(&self.folder.join(&index))?.unwrap_or_default();
                let lines = entries(&text).into_iter().rev();
                let lines = lines.map(|(file, line)| (file, text[line].trim_end().to_owned()));
                self.lines.insert(above.to_owned(), lines.collect());
            }
            if self.lines[above].contains_key(rest) {
                return Ok(Some((index, &self.lines[above][rest])));
            }
        }
        Ok(None)
    }
}

/// `None` unless the edits put whole files.
pub(super) fn plan(source: &Source, edits: &[&Edit]) -> Result<Option<Plan>> {
    let puts = edits.iter().map(|edit| if let Edit::Put(put) = edit { Some(put) } else { None });
    let Some(puts) = puts.collect::<Option<Vec<&Put>>>().filter(|puts| !puts.is_empty()) else {
        return Ok(None);
    };
    let (mut reader, mut files) = (Reader::new(&source.path), Files::new(&source.path));
    for put in puts {
        let Address::File(name) = &put.address else { bail!("an entry of a log is not a file") };
        let now = reader.read(name)?;
        ensure!(
            now.as_ref().map(Whole::digest) == put.was,
            Changed(source.path.join(name).display().to_string())
        );
        if now == put.whole {
            continue;
        } else if is_index(name) {
            let own = put.whole.as_ref().map_or("", |whole| &whole.text);
            files.change(name, |old| Some(around_entries(own, old)).filter(|new| !new.trim().is_empty()))?;
            continue;
        }
        files.change(name, |old| put.whole.as_ref().map(|whole| unmask(&whole.text, old)))?;
        let label = put.whole.as_ref().map_or("", |whole| &whole.label);
        if label != now.as_ref().map_or("", |whole| &whole.label) {
            files.relist(name, reader.listed(name)?.map(|(index, _)| index), label)?;
        }
    }
    files.plan().map(Some)
}

/// The new text of each file that is touched.
struct Files<'a> {
    folder: &'a Path,
    /// Its bytes now, and its text afterwards.
    touched: BTreeMap<PathBuf, (Option<Vec<u8>>, Option<String>)>,
}

impl<'a> Files<'a> {
    fn new(folder: &'a Path) -> Self {
        Self { folder, touched: BTreeMap::new() }
    }

    fn change(&mut self, name: &Path, change: impl FnOnce(&str) -> Option<String>) -> Result<()> {
        let path = within(self.folder, name)?;
        if !self.touched.contains_key(&path) {
            let bytes = patch::current(&path)?;
            let encoding::Decoded { text, guess } = encoding::read(bytes.as_deref().unwrap_or_default());
            shelf::ensure_editable(&path, &text, guess)?;
            self.touched.insert(path.clone(), (bytes, Some(text)));
        }
        self.touched.entry(path).and_modify(|(_, text)| *text = change(text.as_deref().unwrap_or_default()));
        Ok(())
    }

    /// Gives a file this line and no other, where its line was if it had one.
    fn relist(&mut self, name: &Path, was_in: Option<PathBuf>, line: &str) -> Result<()> {
        let line = format!("{line}\n");
        // The line's own link says which folder's index it is for. Anything but one such line is left out.
        let is_in = match &entries(&line)[..] {
            [(file, range)] if range.len() == line.len() && name.ends_with(file) => {
                name.ancestors().nth(file.iter().count()).map(|above| above.join(files::INDEX))
            }
            _ => None,
        };
        for index in BTreeSet::from_iter(was_in.iter().chain(&is_in)) {
            self.change(index, |old| {
                let mut new = (Some(index) == is_in.as_ref()).then(|| unmask(&line, old));
                let own = entries(old).into_iter().filter(|(file, _)| index.with_file_name(file) == name);
                let mut splices: Vec<Splice> =
                    own.map(|(_, range)| Splice::new(range, new.take().unwrap_or_default())).collect();
                splices.extend(new.map(|new| listing(&Document::parse(index, old.to_owned(), false), &new)));
                let mut text = old.to_owned();
                splices.into_iter().rev().for_each(|it| text.replace_range(it.range, &it.with));
                Some(text)
            })?;
        }
        Ok(())
    }

    fn plan(self) -> Result<Plan> {
        let (mut files, mut warnings) = (Vec::new(), Vec::new());
        for (path, (before, text)) in &self.touched {
            let bytes = before.as_deref().unwrap_or_default();
            let (encoding, old) = (Encoding::of(bytes), encoding::decode(bytes));
            let after = text.as_ref().map(|text| encoding.splice(bytes, &[Splice::new(0..old.len(), text)]));
            ensure!(
                after.as_ref().is_none_or(|bytes| bytes.len() as u64 <= files::LARGEST_FILE_BYTES),
                "{}: the file would pass the limit of 4 MiB",
                path.display()
            );
            let index = text.as_ref().filter(|_| is_index(path));
            warnings.extend(index.and_then(|text| length_warning(path, &old, text)));
            let [before, after] = [before, &after].map(|bytes| Some((&**path, bytes.as_deref()?)));
            files.extend(Patch::between(before, after));
        }
        Ok(Plan { is_whole: true, ..Plan::of(files, warnings) })
    }
}

/// A link may lead anywhere, and what it leads to is often in git already.
fn within(folder: &Path, name: &Path) -> Result<PathBuf> {
    let path = folder.join(name);
    let is_linked = name.ancestors().any(|part| part != Path::new("") && folder.join(part).is_symlink());
    ensure!(is_plain(name) && !is_linked, "{}: is a link, or lies outside its folder", path.display());
    Ok(path)
}

fn text(path: &Path) -> Result<Option<String>> {
    let text = patch::current(path)?.map(|bytes| encoding::decode(&bytes));
    let is_text = text.as_ref().is_none_or(|text| !text.contains('\0'));
    is_text.then_some(text).with_context(|| format!("{}: is not text", path.display()))
}

fn is_plain(name: &Path) -> bool {
    name.components().all(|part| matches!(part, Component::Normal(_)))
}

fn is_index(name: &Path) -> bool {
    name.ends_with(files::INDEX)
}

/// The bullets of an index that each point at one file at or below its folder.
fn entries(text: &str) -> Vec<(PathBuf, Range<usize>)> {
    let links = links::find(text, 0);
    let entry = |line: index::IndexLine| {
        let link = &links[line.link];
        let extension =
            if link.style == Style::Wiki && !files::is_markdown(link.path.as_ref()) { ".md" } else { "" };
        let file = PathBuf::from(format!("{}{extension}", link.path.trim_start_matches("./")));
        let is_bullet = text[line.range.clone()].starts_with(['-', '*', '+']);
        (line.is_single && is_bullet && is_plain(&file) && !is_index(&file)).then_some((file, line.range))
    };
    index::lines(text, &links, true).into_iter().filter_map(entry).collect()
}

/// The other lines of an index, from the first that has text after the title, up to the last.
fn own_lines(text: &str) -> Vec<Range<usize>> {
    let listed: Vec<Range<usize>> = entries(text).into_iter().map(|(_, range)| range).collect();
    let is_listed =
        |at: usize| listed.get(listed.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at);
    let mut lines: Vec<_> = marks::lines(text, 0..text.len()).map(|(line, _)| line).collect();
    lines.retain(|line| !(is_listed(line.start) || (line.start == 0 && text.starts_with("# "))));
    let is_blank = |line: &Range<usize>| text[line.clone()].trim().is_empty();
    while lines.pop_if(|line| is_blank(line)).is_some() {}
    lines.drain(..lines.iter().take_while(|line| is_blank(line)).count());
    lines
}

/// The index `old` with `own` for its own lines. Its entries stay where they are among those that are kept.
fn around_entries(own: &str, old: &str) -> String {
    let old = format!("{old}{}", if old.is_empty() || old.ends_with('\n') { "" } else { "\n" });
    let (own, places) = (unmask(own, &old), own_lines(&old));
    if places.is_empty() {
        let gap = if own.is_empty() || old.is_empty() || old.ends_with("\n\n") { "" } else { "\n" };
        return format!("{old}{gap}{own}");
    }
    let was: Vec<&str> = places.iter().map(|line| &old[line.clone()]).collect();
    let is: Vec<&str> = own.split_inclusive('\n').collect();
    let (mut new, mut copied) = (String::new(), 0);
    for (from, to) in crate::differences(similar::Algorithm::Patience, &was, &is) {
        let mut arriving = is[to].iter().copied().peekable();
        for line in &places[from.clone()] {
            new.push_str(&old[copied..line.start]);
            new.extend(arriving.next());
            copied = line.end;
        }
        if arriving.peek().is_some() {
            // More lines go below the entries that follow, which so stay in their section. Blank lines at the
            // end are not the index's own, and must not become so.
            let next = places.get(from.end).map_or(old.len(), |line| line.start);
            let last = places.last().map_or(0, |line| line.end).clamp(copied, next);
            new.push_str(&old[copied..last]);
            new.extend(old[last..next].split_inclusive('\n').filter(|line| !line.trim().is_empty()));
            copied = next;
        }
        new.extend(arriving);
    }
    new + &old[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_changes_around_its_entries() {
        let old = "# Memory\n\n- [Hours](hours.md)\n\n## Rules\n- Be brief.\n- [Tax](tax.md)\n";
        let own = "## Rules\n- Be plain.\n\n## Later\n- Ask first.\n";
        assert_eq!(
            around_entries(own, old),
            "# Memory\n\n- [Hours](hours.md)\n\n## Rules\n- Be plain.\n- [Tax](tax.md)\n\n## Later\n- Ask first.\n"
        );
        assert_eq!(
            around_entries("Ask.\n", "# Memory\n- [Tax](tax.md)"),
            "# Memory\n- [Tax](tax.md)\n\nAsk.\n"
        );
        assert_eq!(around_entries("", "# Memory\nAsk.\n- [Tax](tax.md)\n"), "# Memory\n- [Tax](tax.md)\n");
    }
}
