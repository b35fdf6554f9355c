//! Plans edits and their undoing on helix's log, and writes them.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, ensure};
use helix_bg_core::finding::{self, Edit, Revision};
use helix_bg_core::note::{Place, Target};
use helix_bg_core::source::{LARGEST_NOTE, Source};

use super::body::{Body, OUR_SOURCE, defuse};
use super::file::{self, LogFile};
use super::log::{Entry, LONGEST_TOPIC, Log, Record};
use super::plan::{Anchor, Identity, Landed, Plan, Step};
use super::rewrite::{Link, Rewrite, Slot};
use super::{minute_of, read, whole};
use crate::write::{self, Changed, Raced, Request};

pub struct Writer {
    source: Arc<Source>,
    log: LogFile,
}

impl Writer {
    /// Takes helix's lock, and holds it until dropped.
    pub fn open(source: &Arc<Source>) -> Result<Self> {
        Ok(Self { source: source.clone(), log: LogFile::for_writing(&source.path)? })
    }

    /// A writer that can only plan.
    pub fn for_preview(source: &Arc<Source>) -> Result<Self> {
        Ok(Self { source: source.clone(), log: LogFile::for_preview(&source.path)? })
    }

    /// Whether a compaction has dropped a finished write, or `None` if there has been no compaction since.
    pub fn has_lost(&self, plan: &Plan) -> Option<bool> {
        if plan.is_in_place(&self.log.data) {
            return None;
        }
        Some(plan.compare(&self.log.parse().ok()?.live).0 == Landed::Nothing)
    }

    /// Appends whatever is missing of a write that has partly landed. Returns whether any of it had.
    fn finish(&mut self, plan: &Plan) -> Result<bool> {
        loop {
            match plan.compare(&self.log.parse()?.live) {
                (Landed::Nothing, _) => return Ok(false),
                (Landed::All, _) => {}
                (Landed::Part, rest) => self.log.append(&rest)?,
            }
            if !self.log.follow_compaction()? {
                file::tell_helix();
                return Ok(true);
            }
        }
    }

    fn changed(&self) -> Changed {
        Changed(format!("{}: a note", self.log.path.display()))
    }
}

impl write::Writer for Writer {
    type Plan = Plan;

    fn plan(&mut self, request: &Request) -> Result<Plan> {
        let log = self.log.parse()?;
        let mut targets = Targets { live: &log.live, found: HashMap::new(), by_version: OnceCell::new() };
        let mut slot_of = |target: &Target| targets.find(target).ok_or_else(|| self.changed());
        for target in &request.expects {
            slot_of(target)?;
        }
        let mut rewrite = Rewrite::new(&log.live);
        let here = |target: &&Target| target.source == self.source;
        for edit in &request.edits {
            match edit {
                Edit::Add { entry } => {
                    let added = rewrite.add(new_record(entry, request)?);
                    for target in entry.links.iter().filter(here) {
                        rewrite.link(added, slot_of(target)?);
                    }
                }
                Edit::Revive { note } => drop(rewrite.add(former_record(note)?)),
                Edit::Carry { .. } => anyhow::bail!("only a memory folder can be moved as a whole"),
                Edit::Put(put) => whole::put(put, &mut rewrite)?.ok_or_else(|| self.changed())?,
                Edit::Move { target, topic } => {
                    let slot = slot_of(target)?;
                    rewrite
                        .replace(slot, Record { topic: checked_topic(topic)?, ..log.live[slot].to_record() });
                }
                Edit::Retire { target, successor } => {
                    rewrite.retire(
                        slot_of(target)?,
                        successor.as_ref().filter(here).map(&mut slot_of).transpose()?,
                    );
                }
                Edit::Revise { target, revisions } => {
                    let slot = slot_of(target)?;
                    let body = revise(log.live[slot].body, revisions, &self.source)?;
                    rewrite.replace(slot, Record { body, ..log.live[slot].to_record() });
                    for revision in revisions {
                        if let Revision::Link { to, .. } = revision
                            && here(&to)
                        {
                            rewrite.link(slot, slot_of(to)?);
                        }
                    }
                }
            }
        }
        Ok(Plan::new(rewrite, &self.log.data))
    }

    fn plan_undo(&mut self, done: &Plan) -> Result<Plan> {
        let log = self.log.parse()?;
        let mut rewrite = Rewrite::new(&log.live);
        let mut undone: Vec<(&Step, Slot)> = Vec::new();
        let mut taken = HashSet::new();
        for step in &done.steps {
            match reverse(step, &mut rewrite, &taken) {
                Ok(slot) => {
                    taken.extend(slot);
                    undone.extend(slot.map(|slot| (step, slot)));
                }
                Err(NotAsWritten) if step.carried => {}
                Err(NotAsWritten) => return Err(self.changed().into()),
            }
        }
        restore_links(&undone, &mut rewrite);
        Ok(Plan::new(rewrite, &self.log.data))
    }

    fn write(&mut self, plan: &Plan) -> Result<()> {
        self.log.append(&plan.bytes())?;
        if self.log.follow_compaction()? && !self.finish(plan)? {
            return Err(Raced(self.log.path.clone()).into());
        }
        file::tell_helix();
        Ok(())
    }

    fn settle(&mut self, plan: &Plan) -> Result<bool> {
        let bytes = plan.bytes();
        match plan.tail(&self.log.data) {
            Some(tail) if tail.starts_with(&bytes) => {
                file::tell_helix();
                Ok(true)
            }
            Some([]) => Ok(false),
            Some(tail) if bytes.starts_with(tail) && Log::parse(&self.log.data)?.damage.is_some() => {
                self.log.cut_back(self.log.data.len() - tail.len()).map(|()| false)
            }
            _ => self.finish(plan),
        }
    }
}

/// Finds each target's entry. Exact twins share a version, so two notes never get the same entry.
struct Targets<'a> {
    live: &'a [Entry<'a>],
    found: HashMap<Slot, String>,
    by_version: OnceCell<HashMap<String, Vec<Slot>>>,
}

impl Targets<'_> {
    fn find(&mut self, target: &Target) -> Option<Slot> {
        let version = |slot: Slot| read::version(&self.live[slot], &Body::parse(self.live[slot].body));
        let free = |slot: &Slot| self.found.get(slot).is_none_or(|note| *note == target.note);
        let Place::Log { offset } = target.place else { return None };
        let in_place = self.live.binary_search_by_key(&offset, |entry| entry.offset).ok();
        let slot = in_place.filter(|slot| free(slot) && version(*slot) == target.version).or_else(|| {
            let by_version = self.by_version.get_or_init(|| {
                let mut slots: HashMap<String, Vec<Slot>> = HashMap::new();
                (0..self.live.len()).for_each(|slot| slots.entry(version(slot)).or_default().push(slot));
                slots
            });
            by_version.get(&target.version)?.iter().copied().find(free)
        })?;
        self.found.insert(slot, target.note.clone());
        Some(slot)
    }
}

fn new_record(entry: &finding::Entry, request: &Request) -> Result<Record> {
    let text = defuse(entry.text.trim());
    ensure!(text.len() <= LARGEST_NOTE, "the new note is over the limit of 1 MiB");
    let body = format!("[source: {OUR_SOURCE}]\n[confidence: {:.2}]\n{text}", request.confidence);
    let body = entry.tags.iter().fold(body.into_bytes(), |body, tag| tagged(&body, tag));
    Ok(Record { minute: minute_of(request.now), topic: checked_topic(&entry.topic)?, body })
}

fn former_record(note: &finding::Former) -> Result<Record> {
    let cites: String = note.cites.iter().map(|cite| format!("[source: {cite}]\n")).collect();
    let mut body = (cites + &note.text).into_bytes();
    // A lead-in such as `gotcha:` gives a tag with no line for it.
    if Body::parse(&body).tags() != note.tags {
        body = Body::parse(&body).with("tags", &note.tags.join(", "));
    }
    Ok(Record { minute: note.created.map_or(0, minute_of), topic: checked_topic(&note.topic)?, body })
}

pub(super) fn checked_topic(topic: &str) -> Result<Vec<u8>> {
    ensure!(
        topic.len() <= LONGEST_TOPIC,
        "a topic of {} bytes is over helix's limit of {LONGEST_TOPIC}",
        topic.len()
    );
    Ok(topic.into())
}

fn tagged(body: &[u8], tag: &str) -> Vec<u8> {
    let body = Body::parse(body);
    let mut tags = body.tags();
    tags.push(helix_bg_core::phrase::slug(tag));
    tags.sort();
    tags.dedup();
    body.with("tags", &tags.join(", "))
}

fn revise(body: &[u8], revisions: &[Revision], source: &Arc<Source>) -> Result<Vec<u8>> {
    let parsed = Body::parse(body);
    let end = parsed.text().len();
    let mut replacements = Vec::new();
    for revision in revisions {
        match revision {
            Revision::Replace { range, with } => replacements.push((range.clone(), with.clone())),
            Revision::Prepend { line } => replacements.push((0..0, defuse(line) + "\n")),
            // A `[links:]` line can only name a note of this log.
            Revision::Link { to, topic, title } if to.source != *source => {
                replacements
                    .push((end..end, format!("\n{}", defuse(&format!("See also: {title} ({topic})")))));
            }
            Revision::Link { .. }
            | Revision::Cite { .. }
            | Revision::Tag { .. }
            | Revision::FrontMatter { .. } => {}
        }
    }
    let replacements: Vec<_> =
        replacements.iter().map(|(range, with)| (range.clone(), with.as_str())).collect();
    Ok(revisions.iter().fold(parsed.replace(&replacements)?, |body, revision| match revision {
        Revision::Cite { old, new } => Body::parse(&body).recite(old, new),
        Revision::Tag { tag } => tagged(&body, tag),
        _ => body,
    }))
}

struct NotAsWritten;

/// Takes back one step, but for its links, and returns its slot. `None` means that it is already undone.
fn reverse(step: &Step, rewrite: &mut Rewrite, taken: &HashSet<Slot>) -> Result<Option<Slot>, NotAsWritten> {
    let live = rewrite.live;
    let unlinked = |body: &[u8]| Body::parse(body).with("links", "");
    let written = step.after.as_ref().and_then(|after| {
        let (record, bare) = (&after.record, unlinked(&after.record.body));
        let same = |entry: &Entry| {
            entry.minute == record.minute && entry.topic == record.topic && unlinked(entry.body) == bare
        };
        (0..live.len()).rfind(|slot| same(&live[*slot]) && !taken.contains(slot))
    });
    let already_back = step.before.as_ref().is_some_and(|before| {
        let identity = Identity::of(&before.record);
        live.iter().filter(|entry| identity.is(entry)).count() > before.twins_after
    });
    match (&step.before, &step.after, written) {
        (Some(_), _, None) if already_back => Ok(None),
        (Some(before), None, _) => Ok(Some(rewrite.add(before.record.clone()))),
        (Some(before), Some(_), Some(slot)) => {
            if !step.carried {
                rewrite.replace(slot, before.record.clone());
            }
            Ok(Some(slot))
        }
        (None, _, Some(slot)) => {
            rewrite.retire(slot, None);
            Ok(Some(slot))
        }
        (None, Some(after), None) => {
            // An added entry that is gone needs no undoing, but one that the agent has built on is theirs.
            let ours = Identity::of(&after.record);
            let edited = |entry: &Entry| {
                let theirs = || Identity::new(entry.minute, entry.topic, entry.body);
                entry.minute == ours.minute
                    && (entry.topic == after.record.topic || theirs().text == ours.text)
            };
            if live.iter().any(edited) { Err(NotAsWritten) } else { Ok(None) }
        }
        (_, _, None) => Err(NotAsWritten),
    }
}

/// Takes back what each step did to its note's links, and keeps the links that were made since.
fn restore_links(undone: &[(&Step, Slot)], rewrite: &mut Rewrite) {
    let live = rewrite.live;
    let in_log = |wanted: &Identity| {
        let near = || live.iter().enumerate().filter(|(_, entry)| entry.minute == wanted.minute);
        let text = |entry: &Entry| Identity::new(entry.minute, entry.topic, entry.body).text;
        let in_topic: Vec<_> = near().filter(|(_, entry)| entry.topic == wanted.topic.as_bytes()).collect();
        (near().find(|(_, entry)| wanted.is(entry)))
            .or_else(|| near().find(|(_, entry)| text(entry) == wanted.text))
            .or(in_topic.first().copied().filter(|_| in_topic.len() == 1))
            .map(|(slot, _)| slot)
    };
    let restored: HashMap<Identity, Slot> = undone
        .iter()
        .filter_map(|(step, slot)| Some((Identity::of(&step.before.as_ref()?.record), *slot)))
        .collect();
    let resolve = |anchors: &[Anchor], first: Option<&HashMap<Identity, Slot>>| -> Vec<Link> {
        let link = |anchor: &Anchor| match anchor {
            Anchor::Note(note) => {
                first.and_then(|slots| slots.get(note).copied()).or_else(|| in_log(note)).map(Link::To)
            }
            Anchor::Loose(text) => Some(Link::Loose(text.clone())),
        };
        anchors.iter().filter_map(link).collect()
    };
    for (step, slot) in undone {
        let Some(before) = &step.before else { continue };
        let mut links = resolve(&before.links, Some(&restored));
        let written = step.after.as_ref().map(|after| resolve(&after.links, None)).unwrap_or_default();
        let current = rewrite.links.remove(slot).unwrap_or_default();
        links.retain(|link| current.contains(link) || !written.contains(link));
        let since: Vec<Link> =
            current.into_iter().filter(|l| !written.contains(l) && !links.contains(l)).collect();
        rewrite.links.insert(*slot, [links, since].concat());
    }
}
