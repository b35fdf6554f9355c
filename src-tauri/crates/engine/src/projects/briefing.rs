//! Words the last week. Each sentence is a count or a quotation, and cites what it rests on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use helix_bg_core::finding::{Finding, Kind, Status};
use helix_bg_core::note::Place;
use helix_bg_core::phrase::{counted, listed, number};
use jiff::Timestamp;

use super::census::{Counted, MOST_CITED, Recent, gist};
use super::report::{Briefing, BriefingLine, Citation, Cited};
use super::{is_fault, trend};
use crate::store::{Event, TrendPoint};

const MOST_OF_A_PART: usize = 3;
const MOST_LOADS: usize = 2;
/// A load is news once it has changed by a tenth, and by more than a line or two.
const NOTABLE_SHARE: u32 = 10;
const NOTABLE_TOKENS: u32 = 50;
/// A finding that is less sure than this jumps the queue neither for urgency nor for variety.
const SURE: f64 = 0.8;

/// All that is known of the week, in every project.
pub struct Week<'a> {
    pub since: Timestamp,
    pub projects: &'a [Counted],
    /// One for each of `projects`.
    pub trends: &'a [Vec<TrendPoint>],
    /// The pending findings in the inbox's order, and then the snoozed.
    pub open: &'a [Finding],
    pub gone: Vec<Event>,
    pub approved: Vec<Event>,
}

/// The week of one project, or with `None` of all.
struct Subject<'a> {
    week: &'a Week<'a>,
    only: Option<&'a Counted>,
}

pub fn briefing(week: &Week, only: Option<&Counted>) -> Briefing {
    let subject = Subject { week, only };
    let counts = [subject.written(), subject.gone(), subject.found(), subject.approved()];
    Briefing {
        changed: counts.into_iter().flatten().chain(subject.loads()).collect(),
        learned: subject.learned(),
        matters: subject.matters(),
    }
}

impl<'a> Subject<'a> {
    fn written(&self) -> Option<BriefingLine> {
        let since = self.week.since.as_second();
        let projects = self.projects().flat_map(|project| {
            let times = project.shares.iter().flat_map(|share| &share.written);
            times.filter(move |&&time| time > since).map(|_| &project.name)
        });
        let mut recent: Vec<&Recent> = self.projects().flat_map(|project| self.recent(project)).collect();
        recent.sort_by_key(|note| Reverse(note.time));
        let cited = recent.iter().map(|note| note.citation.clone());
        self.tally(projects, cited, |n| format!("{} {} written or revised", counted(n, "note"), were(n)))
    }

    fn gone(&self) -> Option<BriefingLine> {
        let gone = || self.week.gone.iter().filter(|note| self.covers(&note.project));
        let cited = gone().map(|note| citation(Cited::Note, &note.id, &gist(&note.text), &note.project));
        self.tally(gone().map(|note| &note.project), cited, |n| {
            format!("{} {} removed", counted(n, "note"), were(n))
        })
    }

    fn found(&self) -> Option<BriefingLine> {
        let new = || self.open().filter(|finding| is_fault(finding.kind) && finding.raised > self.week.since);
        self.tally(new().map(|finding| &finding.project), new().map(cite), |n| {
            format!("{} {} still open", counted(n, "new fault"), if n == 1 { "is" } else { "are" })
        })
    }

    fn approved(&self) -> Option<BriefingLine> {
        let approved = || self.week.approved.iter().filter(|finding| self.covers(&finding.project));
        let cited = approved().map(|it| citation(Cited::Finding, &it.id, &it.text, &it.project));
        self.tally(approved().map(|it| &it.project), cited, |n| {
            format!("You approved {}", counted(n, "change"))
        })
    }

    fn loads(&self) -> Vec<BriefingLine> {
        let mut changes = Vec::new();
        for (project, trend) in self.week.projects.iter().zip(self.week.trends) {
            let Some((then, now)) = trend::at(trend, self.week.since).zip(trend.last()) else { continue };
            let by = now.tokens.abs_diff(then.tokens);
            if self.covers(&project.name) && by >= NOTABLE_TOKENS.max(then.tokens / NOTABLE_SHARE) {
                changes.extend(project.loads.first().map(|load| (by, load, then.tokens)));
            }
        }
        changes.sort_by_key(|(by, ..)| Reverse(*by));
        let lines = changes.into_iter().take(MOST_LOADS).map(|(_, load, then)| {
            let (name, then) = (&load.project, then as usize);
            let text = format!(
                "{} starts each conversation{} with about {}, {} from {}.",
                load.agent,
                if self.only.is_some() { String::new() } else { format!(" in {name}") },
                counted(load.tokens, "token"),
                if load.tokens > then { "up" } else { "down" },
                number(then)
            );
            BriefingLine::of(
                text,
                citation(Cited::Project, name, &format!("What is loaded in {name}"), &None),
            )
        });
        lines.collect()
    }

    /// The first new note of each of the busiest topics, with each project in turn. None that is in doubt.
    fn learned(&self) -> Vec<BriefingLine> {
        let faults = self.week.open.iter().filter(|finding| is_fault(finding.kind));
        let doubted: HashSet<&str> = faults.flat_map(|it| &it.notes).map(|note| note.id.as_str()).collect();
        let mut firsts = Vec::new();
        for project in self.projects() {
            let mut lessons: Vec<&Recent> = self.recent(project).collect();
            lessons.retain(|note| note.is_lesson && !doubted.contains(note.citation.id.as_str()));
            lessons.sort_by_key(|note| (&note.topic, note.time));
            let topics = lessons.chunk_by(|a, b| a.topic == b.topic);
            let mut topics: Vec<_> =
                topics.map(|same| (Reverse((same.len(), same[0].time)), same[0])).collect();
            topics.sort_by_key(|(rank, _)| *rank);
            firsts.extend(
                topics.into_iter().enumerate().map(|(turn, (rank, note))| ((turn, rank), project, note)),
            );
        }
        firsts.sort_by_key(|(rank, ..)| *rank);
        let lines = firsts.into_iter().take(MOST_OF_A_PART).map(|(_, project, Recent { citation, .. })| {
            BriefingLine::of(format!("{}“{}”", self.lead(&project.name), citation.label), citation.clone())
        });
        lines.collect()
    }

    /// The inbox's order within ranks: urgent, always loaded, false, otherwise at fault. Sure kinds take turns.
    fn matters(&self) -> Vec<BriefingLine> {
        let files = self.week.projects.iter().flat_map(|project| &project.loads).flat_map(|load| &load.files);
        let loaded: HashSet<&Path> = files.map(|file| file.path.as_path()).collect();
        let is_loaded = |place: &Place| matches!(place, Place::File { path, .. } if loaded.contains(&**path));
        let mut pending: Vec<&Finding> = self.open().filter(|it| it.status == Status::Pending).collect();
        pending.sort_by_cached_key(|finding| {
            let (fault, urgent) = (is_fault(finding.kind), finding.urgent && finding.confidence >= SURE);
            let is_everywhere = fault && finding.notes.iter().any(|note| is_loaded(&note.place));
            Reverse((urgent, is_everywhere, matches!(finding.kind, Kind::Decay | Kind::Contradiction), fault))
        });
        let mut kinds = HashSet::new();
        pending
            .sort_by_cached_key(|it| !(is_fault(it.kind) && it.confidence >= SURE && kinds.insert(it.kind)));
        let line = |finding: &Finding| {
            let stop = if finding.title.ends_with(['.', '?', '!', '…', '”']) { "" } else { "." };
            BriefingLine::of(format!("{}{}{stop}", self.lead(&finding.project), finding.title), cite(finding))
        };
        pending.into_iter().take(MOST_OF_A_PART).map(line).collect()
    }

    /// A sentence on how many things there are, each given by its project, and where most of them are.
    fn tally(
        &self,
        projects: impl Iterator<Item = &'a Option<String>>,
        cited: impl Iterator<Item = Citation>,
        opening: impl Fn(usize) -> String,
    ) -> Option<BriefingLine> {
        let mut counts: BTreeMap<&Option<String>, usize> = BTreeMap::new();
        projects.for_each(|project| *counts.entry(project).or_default() += 1);
        let total: usize = counts.values().sum();
        let mut named: Vec<(&String, usize)> =
            counts.iter().filter_map(|(name, &n)| Some((name.as_ref()?, n))).collect();
        named.sort_by_key(|(_, n)| Reverse(*n));
        let places = match named[..] {
            _ if self.only.is_some() || named.is_empty() => String::new(),
            [(name, n)] if n == total => format!(" in {name}"),
            _ => {
                let most = &named[..named.len().min(2)];
                let rest = total - most.iter().map(|(_, n)| n).sum::<usize>();
                let parts = most.iter().map(|(name, n)| format!("{} in {name}", number(*n)));
                let parts = parts.chain((rest > 0).then(|| format!("{} elsewhere", number(rest))));
                format!(": {}", listed(&parts.collect::<Vec<_>>()))
            }
        };
        let evidence: Vec<Citation> = cited.take(MOST_CITED).collect();
        let (text, more) = (format!("{}{places}.", opening(total)), total.saturating_sub(evidence.len()));
        (!evidence.is_empty()).then_some(BriefingLine { text, evidence, more })
    }

    fn covers(&self, project: &Option<String>) -> bool {
        match self.only {
            Some(only) => only.name == *project,
            None => self.week.projects.iter().any(|known| known.name == *project),
        }
    }

    fn projects(&self) -> impl Iterator<Item = &'a Counted> {
        self.only.map_or(self.week.projects, std::slice::from_ref).iter()
    }

    fn open(&self) -> impl Iterator<Item = &'a Finding> {
        self.week.open.iter().filter(|finding| self.covers(&finding.project))
    }

    fn recent(&self, project: &'a Counted) -> impl Iterator<Item = &'a Recent> {
        project.shares.iter().flat_map(|share| &share.recent).filter(|note| note.time > self.week.since)
    }

    /// Says which project a sentence is about, unless there is only the one.
    fn lead(&self, project: &Option<String>) -> String {
        let named = project.as_ref().filter(|_| self.projects().nth(1).is_some());
        named.map(|name| format!("{name}: ")).unwrap_or_default()
    }
}

impl BriefingLine {
    fn of(text: String, citation: Citation) -> Self {
        Self { text, evidence: vec![citation], more: 0 }
    }
}

fn cite(finding: &Finding) -> Citation {
    citation(Cited::Finding, &finding.id, &finding.title, &finding.project)
}

fn citation(of: Cited, id: &str, label: &str, project: &Option<String>) -> Citation {
    Citation { of, id: id.to_owned(), label: label.to_owned(), place: project.clone().unwrap_or_default() }
}

fn were(n: usize) -> &'static str {
    if n == 1 { "was" } else { "were" }
}
