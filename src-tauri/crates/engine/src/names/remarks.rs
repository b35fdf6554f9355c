//! What the repository, the user and the judge have said of a note's words on a name.

use std::collections::{BTreeMap, HashMap};

use helix_bg_core::finding::{Finding, Kind, Status};
use helix_bg_core::note::NoteId;
use helix_bg_core::phrase::shorten;

use super::graph::{Around, Graph};
use super::name::Names;
use super::{Remark, RemarkKind};
use crate::recall::freshness::{self, Removal};
use crate::recall::statement::statements;
use crate::recall::{Card, Doubt, Warning};

const MOST_REMARKS: usize = 3;
const LONGEST_CLAIM: usize = 200;

pub struct Remarks<'a> {
    graph: &'a Graph<'a>,
    around: &'a Around,
    /// Each note's place in the story.
    order: HashMap<&'a str, usize>,
    warnings: BTreeMap<NoteId, Vec<Warning>>,
    removals: Vec<Removal<'a>>,
}

impl<'a> Remarks<'a> {
    pub fn new(graph: &'a Graph<'a>, around: &'a Around, told: &'a [Card]) -> Self {
        let order: HashMap<&str, usize> = told.iter().map(|card| card.id.as_str()).zip(0..).collect();
        let citing =
            around.findings.iter().filter(|it| it.notes.iter().any(|note| order.contains_key(&*note.id)));
        let warnings = freshness::warnings(citing, |id| graph.card(id));
        Self { graph, around, order, warnings, removals: freshness::removals(&around.findings) }
    }

    /// With the first statement that is in doubt, if that is not the whole note.
    pub fn on(&self, card: &Card) -> (Option<String>, Vec<Remark>) {
        let names = self.around.names_for(&card.project);
        let mut warnings = self.warnings.get(&card.id).cloned().unwrap_or_default();
        warnings.extend(self.removals.iter().flat_map(|removal| removal.warnings(card)));
        warnings = freshness::with_own_marks(card, warnings);
        // Other code that has changed says nothing of the name, but another decision on its subject does.
        let is_on_subject = |warning: &Warning| warning.reason != Doubt::Stale && names.are_subject_of(card);
        warnings.retain(|it| is_on_subject(it) || it.statement.as_deref().is_none_or(|it| names.are_in(it)));
        warnings.sort_by_key(|it| !it.statement.as_deref().is_some_and(|it| names.are_in(it)));
        let doubts: Vec<(&Warning, Remark)> =
            warnings.iter().filter_map(|it| Some((it, self.doubt(it)?))).collect();
        let doubted = doubts.first().and_then(|(warning, _)| warning.statement.clone());
        // Only one statement is quoted, and what is said of another would be taken for being about it.
        let doubts = doubts
            .into_iter()
            .filter(|(warning, _)| warning.statement.is_none() || warning.statement == doubted);
        let relations =
            self.around.findings.iter().filter_map(|finding| self.relation(card, &names, finding));
        let mut remarks: Vec<Remark> = doubts.map(|(_, remark)| remark).chain(relations).collect();
        remarks.dedup_by(|later, first| {
            later.quote == first.quote && first.text.contains(later.text.trim_start_matches("Stale: "))
        });
        remarks.truncate(MOST_REMARKS);
        (doubted, remarks)
    }

    fn doubt(&self, warning: &Warning) -> Option<Remark> {
        let (kind, lead) = match warning.reason {
            Doubt::Stale => (RemarkKind::Stale, "Stale"),
            Doubt::Superseded => (RemarkKind::Replaced, "Overruled"),
            Doubt::Disputed => (RemarkKind::Disputed, "Disputed"),
        };
        let (note, finding) = (warning.other.clone(), warning.finding.clone());
        let Some(other) = note.as_ref().and_then(|id| self.graph.card(id)) else {
            return Some(Remark {
                kind,
                text: format!("{lead}: {}", warning.message),
                quote: None,
                note,
                finding,
            });
        };
        let text = match (kind, warning.other_is_newer) {
            (RemarkKind::Replaced, _) => "Overruled by another note",
            (_, true) => "A newer note disagrees",
            _ if self.order.contains_key(&*other.id) => return None,
            _ => "An older note disagrees",
        };
        let raised = self.around.findings.iter().find(|it| Some(&it.id) == finding.as_ref())?;
        Some(Remark { kind, text: text.to_owned(), quote: claim(raised, &other), note, finding })
    }

    /// It is said once, of the later note.
    fn relation(&self, card: &Card, names: &Names, finding: &Finding) -> Option<Remark> {
        let is_settled = finding.status == Status::Approved || finding.detail.contains_key("judged");
        let (kind, verb) = match finding.kind {
            Kind::Duplicate | Kind::Pattern => (RemarkKind::Repeats, "Repeats"),
            Kind::CrossProject if is_settled => (RemarkKind::Differs, "Differs from"),
            _ => return None,
        };
        finding.notes.iter().find(|note| note.id == card.id)?;
        let mut marks = finding.marks.iter().filter(|mark| mark.note == card.id);
        (names.are_subject_of(card) || marks.any(|mark| names.are_in(&mark.text))).then_some(())?;
        let is_earlier = |id: &str| self.order.get(id) < self.order.get(&*card.id);
        let other = finding
            .notes
            .iter()
            .filter(|note| is_earlier(&note.id))
            .find_map(|note| self.graph.card(&note.id))?;
        let place = other.project.as_ref().filter(|_| other.project != card.project);
        Some(Remark {
            kind,
            text: place.map_or_else(|| format!("{verb} another note"), |it| format!("{verb} a note in {it}")),
            quote: claim(finding, &other).filter(|_| kind == RemarkKind::Differs),
            note: Some(other.id),
            finding: Some(finding.id.clone()),
        })
    }
}

/// The note that the user agreed overrules this one, and its words.
pub fn successor(graph: &Graph, around: &Around, note: &str) -> Option<(NoteId, String)> {
    let settled =
        around.findings.iter().filter(|it| (it.kind, it.status) == (Kind::Contradiction, Status::Approved));
    settled.filter(|finding| finding.notes.iter().any(|cited| cited.id == note)).find_map(|finding| {
        let other =
            finding.notes.iter().rev().filter(|it| it.id != note).find_map(|it| graph.card(&it.id))?;
        Some((other.id.clone(), claim(finding, &other)?))
    })
}

/// The first statement of a note that its former text lacked.
pub fn new_words(then: &str, now: &str) -> Option<String> {
    statements(now)
        .into_iter()
        .find(|statement| !then.contains(statement))
        .map(|it| shorten(it, LONGEST_CLAIM))
}

fn claim(finding: &Finding, card: &Card) -> Option<String> {
    freshness::claim(finding, card).map(|claim| shorten(claim, LONGEST_CLAIM))
}
