//! Writes the notes as an Obsidian vault: a folder for each topic and a page for each note.
//!
//! A manifest records what was written. A later export replaces only those pages, and only while the
//! user has not edited them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use helix_bg_core::note::{Note, Origin};
use helix_bg_core::source::{Source, SourceKind, files};
use helix_bg_core::{hash, phrase, secrets};
use serde::Serialize;
use serde_json::{Value, json};

use crate::library::Library;

const MANIFEST: &str = ".helix-bg-export.json";
/// Leaves room for a number and `.md` within the 143 bytes that the strictest file system allows.
const LONGEST_NAME_BYTES: usize = 120;
const DEEPEST_FOLDERS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Exported {
    pub path: PathBuf,
    pub notes: usize,
    pub insights: usize,
    pub links: usize,
    /// Pages of an earlier export that the user has edited, and that were left as they are.
    pub kept: Vec<PathBuf>,
}

/// Each page's path within the vault, and the hash of its bytes.
type Manifest = BTreeSet<(String, String)>;

/// Nothing is written at or below a source or one of the `read_only` paths.
pub fn vault(library: &Library, folder: &Path, read_only: &[PathBuf]) -> Result<Exported> {
    let root = resolved(&std::path::absolute(folder)?);
    ensure!(root.is_dir() || !root.exists(), "{}: is not a folder", root.display());
    // A repository is a source only for its instruction files.
    let is_kept = |source: &&Source| source.kind != SourceKind::Instructions;
    let sources = library.sources.iter().filter(is_kept).map(|source| &source.path);
    let protected: Vec<PathBuf> = sources.chain(read_only).map(|path| resolved(path)).collect();
    let may_write = |path: &Path| {
        let (path, why) = (resolved(path), "holds notes or is read-only: export to another folder");
        let inside = protected.iter().find(|protected| path.starts_with(protected));
        inside.map_or(Ok(()), |protected| Err(anyhow::anyhow!("{}: {why}", protected.display())))
    };
    may_write(&root)?;

    let earlier = manifest(&root);
    let is_intact = |(name, digest): &&(String, String)| {
        let path = root.join(name);
        path.is_file() && resolved(&path) == path && fs::read(path).is_ok_and(|it| hash::hex([it]) == *digest)
    };
    let ours: HashSet<&str> = earlier.iter().filter(is_intact).map(|(name, _)| name.as_str()).collect();
    let notes: Vec<&Note> = library.notes.iter().chain(&library.insights).collect();
    let names = names(&notes, |name| ours.contains(name) || root.join(name).symlink_metadata().is_err());
    let by_id: HashMap<&str, &str> =
        notes.iter().map(|note| &*note.id).zip(names.iter().map(|it| &**it)).collect();
    let pages = || names.iter().zip(&notes).map(|(name, note)| (name, page(note, &by_id)));
    let folders: BTreeSet<PathBuf> = names.iter().map(|name| root.join(name).with_file_name("")).collect();
    folders.iter().try_for_each(|folder| may_write(folder))?;

    // Both lists are saved first, so that an export that is cut short can be run again.
    let written: Manifest = pages().map(|(name, page)| (name.clone(), hash::hex([page]))).collect();
    replace(&root.join(MANIFEST), &serde_json::to_vec(&(&earlier | &written))?)?;
    for (name, page) in pages() {
        let entry = (name.clone(), hash::hex([&page]));
        if !(earlier.contains(&entry) && is_intact(&&entry)) {
            replace(&root.join(name), page.as_bytes())?;
        }
    }
    let current: HashSet<&str> = names.iter().map(String::as_str).collect();
    for stale in ours.difference(&current).map(|name| root.join(name)).filter(|path| may_write(path).is_ok())
    {
        fs::remove_file(&stale).with_context(|| format!("{}: cannot be removed", stale.display()))?;
        let mut emptied = stale.ancestors().skip(1).take_while(|folder| *folder != root);
        let _ = emptied.try_for_each(fs::remove_dir);
    }
    replace(&root.join(MANIFEST), &serde_json::to_vec(&written)?)?;

    let edited = earlier
        .iter()
        .map(|(name, _)| name.as_str())
        .filter(|it| !ours.contains(it) && !current.contains(it));
    Ok(Exported {
        notes: library.notes.len(),
        insights: library.insights.len(),
        links: notes.iter().flat_map(|note| &note.links).filter(|id| by_id.contains_key(id.as_str())).count(),
        kept: edited.map(|name| root.join(name)).filter(|path| path.exists()).collect(),
        path: root,
    })
}

fn manifest(root: &Path) -> Manifest {
    let stored = fs::read(root.join(MANIFEST)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut manifest: Manifest = stored.unwrap_or_default();
    manifest
        .retain(|(name, _)| Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));
    manifest
}

/// A path within the vault for each note. No two differ only in case, as a Mac would confuse them.
fn names(notes: &[&Note], is_free: impl Fn(&str) -> bool) -> Vec<String> {
    let mut in_file: HashMap<&Path, usize> = HashMap::new();
    notes.iter().filter_map(|note| note.file()).for_each(|path| *in_file.entry(path).or_default() += 1);
    let (mut taken, mut numbers) = (HashSet::new(), HashMap::<String, usize>::new());
    let mut spellings: HashMap<String, String> = HashMap::new();
    let name = |note: &&Note| {
        let mut folder = String::new();
        for part in secrets::mask(&note.topic).split('/').filter(|it| !it.is_empty()).take(DEEPEST_FOLDERS) {
            let path = format!("{folder}{}/", safe_name(part));
            folder = spellings.entry(path.to_lowercase()).or_insert(path).clone();
        }
        // A file that is one note keeps its name, so that the links in other notes' text still find it.
        let own = note.file().filter(|path| in_file[path] == 1).and_then(|path| path.file_stem()?.to_str());
        let title =
            own.map_or_else(|| phrase::headline(&note.text, 60), |own| secrets::mask(own).into_owned());
        let stem = folder + &safe_name(&title);
        let number = numbers.entry(stem.to_lowercase()).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 { format!("{stem}.md") } else { format!("{stem} {number}.md") };
            if is_free(&name) && taken.insert(name.to_lowercase()) {
                return name;
            }
        }
    };
    notes.iter().map(name).collect()
}

/// A name that every file system stores, that can stand in a link, and that no agent loads as rules.
fn safe_name(title: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.,'()+&=@!".contains(c);
    let words: Vec<&str> = title.split(|c| !is_safe(c)).filter(|word| !word.is_empty()).collect();
    let name = words.join(" ");
    let name = name[..name.floor_char_boundary(LONGEST_NAME_BYTES)].trim_matches(['.', ' ']);
    let lower = name.to_lowercase();
    let stem = lower.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit());
    let is_device = ["con", "prn", "aux", "nul", "com", "lpt"].contains(&stem);
    if name.is_empty() {
        "Untitled".to_owned()
    } else if is_device || lower.ends_with(".md") || files::is_instructions(Path::new(&format!("{name}.md")))
    {
        format!("{} notes", name.replace('.', " "))
    } else {
        name.to_owned()
    }
}

fn page(note: &Note, names: &HashMap<&str, &str>) -> String {
    let view = note.view();
    let headings: Vec<_> = note.headings.iter().map(|heading| secrets::mask(heading)).collect();
    let mut tags: Vec<String> =
        view.tags.iter().map(|tag| phrase::slug(tag)).filter(|it| !it.is_empty()).collect();
    tags.extend((note.origin == Origin::Insight).then(|| "helix-bg".to_owned()));
    let properties = json!({
        "topic": view.topic,
        "project": view.project,
        "headings": headings,
        "created": note.created,
        "modified": note.modified,
        "tags": tags,
        "cites": view.cites,
        "origin": note.origin,
        "source": secrets::mask(&note.file().unwrap_or(&note.source.path).to_string_lossy()),
    });
    let mut page = String::from("---\n");
    for (key, value) in properties.as_object().into_iter().flatten() {
        // JSON is valid YAML, whatever the value holds.
        if !value.is_null() && *value != Value::Array(Vec::new()) {
            page.push_str(&format!("{key}: {value}\n"));
        }
    }
    page.push_str(&format!("---\n\n{}\n", view.text.trim_end()));
    let linked: Vec<&str> =
        note.links.iter().filter_map(|id| names.get(id.as_str())?.strip_suffix(".md")).collect();
    if !linked.is_empty() {
        page.push_str("\n## Linked notes\n\n");
    }
    page.extend(
        linked.iter().map(|name| format!("- [[{name}|{}]]\n", name.rsplit('/').next().unwrap_or(name))),
    );
    page
}

/// A page is readable by its owner alone, as the notes may have been.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        helix_bg_core::file::replace_derived(path, bytes)
    };
    write().with_context(|| format!("{}: cannot be written", path.display()))
}

/// Resolves links and `..` as far as the path exists.
fn resolved(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut known, part| {
        if part == Component::ParentDir {
            known.pop();
        } else {
            known.push(part);
        }
        known.canonicalize().unwrap_or(known)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn library(world: &str) -> Library {
        Library { notes: helix_bg_fixture::notes(world), ..Library::default() }
    }

    fn pages(root: &Path) -> Vec<String> {
        let files = ignore::Walk::new(root).flatten().filter(|entry| entry.path().is_file());
        let mut names: Vec<_> =
            files.map(|it| it.path().strip_prefix(root).unwrap().display().to_string()).collect();
        names.sort();
        names
    }

    #[test]
    fn notes_become_linked_pages_with_safe_names() {
        let mut library = library(
            "kiln/../../etc  2026-03-01  Fire at: 900?
             kiln/Glaze  2026-03-02  Wait a day.
             kiln/glaze  2026-03-03  wait a DAY
             con  2026-03-04  ???",
        );
        library.notes[0].links.push("1".into());
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(vault(&library, folder.path(), &[]).unwrap().links, 1);
        let first = "kiln/Untitled/Untitled/etc/Fire at 900.md";
        let expected =
            ["con notes/Untitled.md", "kiln/Glaze/Wait a day.md", "kiln/Glaze/wait a DAY 2.md", first];
        assert_eq!(pages(folder.path()), expected);
        let page = fs::read_to_string(folder.path().join(first)).unwrap();
        assert!(
            page.ends_with("Fire at: 900?\n\n## Linked notes\n\n- [[kiln/Glaze/Wait a day|Wait a day]]\n"),
            "{page}"
        );
    }

    #[test]
    fn a_second_export_replaces_only_its_own_unedited_pages() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        vault(&library("a  2026-03-01  One\nb  2026-03-01  Two\na  2026-03-01  Three"), root, &[]).unwrap();
        fs::write(root.join("a/One.md"), "my edit").unwrap();
        fs::write(root.join("a/Four.md"), "my page").unwrap();
        let again =
            vault(&library("a  2026-03-01  One\na  2026-03-02  Three\na  2026-03-01  Four"), root, &[])
                .unwrap();
        assert_eq!(pages(root), ["a/Four 2.md", "a/Four.md", "a/One 2.md", "a/One.md", "a/Three.md"]);
        assert_eq!(again.kept, [again.path.join("a/One.md")]);
        assert_eq!(fs::read_to_string(root.join("a/One.md")).unwrap(), "my edit");
        assert_eq!(fs::read_to_string(root.join("a/Four.md")).unwrap(), "my page");
        assert!(fs::read_to_string(root.join("a/Three.md")).unwrap().contains("2026-03-02"));
    }

    #[test]
    fn nothing_is_written_into_a_source() {
        let folder = tempfile::tempdir().unwrap();
        let (root, mut library) = (folder.path(), library("notes  2026-03-01  One"));
        fs::create_dir(root.join("notes")).unwrap();
        library.sources.push(Source::new(SourceKind::Markdown, root.join("notes")));
        for target in [root.join("notes/vault"), root.join("new/../notes"), root.to_owned()] {
            assert!(vault(&library, &target, &[]).unwrap_err().to_string().contains("holds notes"));
        }
        assert_eq!(root.read_dir().unwrap().count() + pages(root).len(), 1);
    }
}
