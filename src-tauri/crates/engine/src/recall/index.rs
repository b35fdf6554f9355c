//! Searches every source by words and meaning, and would rather miss than guess.

use helix_bg_core::cache::Cache;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::Finding;
use helix_bg_core::model::Embedder;
use helix_bg_core::note::{Note, NoteId, NoteView, Origin};
use helix_bg_core::secrets::Masked;
use helix_bg_insight::similarity::Vectors;
use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{self, Answer, Delivered, Found, Miss, Verdict};
use super::card::{Card, is_of};
use super::freshness::{self, Doubt, Warning};
use super::glossary::{self, Alias};
use super::keywords;
use super::quote::{self, BYTES_PER_TOKEN, Served};
use super::rank::{Hit, Ranker};
use super::statement::is_bare;

pub const DEFAULT_TOKENS: usize = 1200;
const MOST_NOTES: usize = 5;
const MOST_UNSURE_NOTES: usize = 3;
const MOST_LISTED: usize = 200;
/// The embedding model reads no further.
const LONGEST_QUERY_BYTES: usize = 1000;

pub struct Index {
    notes: Vec<Note>,
    positions: FxHashMap<NoteId, usize>,
    glossary: Vec<Alias>,
    /// Those of findings that no longer stand, as their notes have been mended or deleted.
    pub(crate) past_renames: Vec<Alias>,
    ranker: Ranker,
    dirs: Dirs,
}

pub struct Query<'a> {
    pub text: &'a str,
    /// Only its notes and those of no project are searched.
    pub project: Option<&'a str>,
    pub tokens: usize,
}

impl Index {
    /// `vectors` are those of `notes`, which include the insights. Any may be missing.
    pub fn new(notes: Vec<Note>, vectors: Vectors, dirs: &Dirs) -> Self {
        Self::cached(notes, vectors, dirs, &Cache::in_memory())
    }

    pub(crate) fn cached(notes: Vec<Note>, vectors: Vectors, dirs: &Dirs, cache: &Cache) -> Self {
        let insights = notes.iter().filter(|note| note.origin == Origin::Insight);
        Self {
            positions: notes.iter().enumerate().map(|(position, note)| (note.id.clone(), position)).collect(),
            glossary: insights.filter_map(|note| glossary::entry(&note.text, &note.project)).collect(),
            past_renames: Vec::new(),
            ranker: Ranker::new(&notes, vectors, cache),
            notes,
            dirs: dirs.clone(),
        }
    }

    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub fn has_all_vectors(&self) -> bool {
        self.ranker.has_all_vectors()
    }

    /// `findings` are those of every status. The budget gives way only for the first note's warnings.
    pub fn recall(
        &self,
        query: &Query,
        embedder: Option<&mut (dyn Embedder + '_)>,
        findings: &[Finding],
        delivered: &mut Delivered,
    ) -> Answer {
        let wordings = self.wordings(query.text, query.project, findings);
        let terms: Vec<_> = wordings.iter().flat_map(|wording| keywords::terms(wording)).collect();
        let weigh = |piece: &str| {
            let shared = keywords::terms(piece).into_iter().filter(|term| terms.contains(term));
            shared.map(|term| self.ranker.rarity(term)).sum()
        };
        let answers = |note: &Served| freshness::still_answers(&note.card, &note.warnings, weigh);
        let hits = self.best(&wordings, query.project, embedder);
        let mut notes = self.serve(hits.iter().map(|hit| &self.notes[hit.note].id), findings);
        let is_sure = hits.iter().any(|hit| hit.is_answer);
        // Where every answer is stale, a near miss must not stand in for one.
        if is_sure && !hits.iter().zip(&notes).any(|(hit, note)| hit.is_answer && answers(note)) {
            notes.retain(|note| !answers(note));
        }
        let is_superseded = |note: &Served| note.warnings.iter().any(|w| w.reason == Doubt::Superseded);
        notes.sort_by_cached_key(|note| is_superseded(note) && !answers(note));
        let most = if is_sure { MOST_NOTES } else { MOST_UNSURE_NOTES };
        notes.truncate(most);
        // Only a few of a long note's warnings are shown: those on the lines that were asked about.
        let relevance = |warning: &Warning| warning.statement.as_deref().map_or(f32::MAX, weigh);
        for note in &mut notes {
            note.warnings.sort_by(|a, b| relevance(b).total_cmp(&relevance(a)));
        }
        let notes = self.with_newer_first(notes, findings).into_iter().take(most);
        let notes: Vec<Served> = notes.map(|note| delivered.abridge(note)).collect();

        let room = query.tokens.saturating_mul(BYTES_PER_TOKEN);
        let room = room.saturating_sub(answer::opening(Some(Miss::OnlyStale)).len());
        let least = notes.first().map_or(0, Served::least_bytes);
        let notes = quote::pack(notes, room.max(least), weigh);
        notes.iter().for_each(|note| delivered.record(note));
        let reason = match notes.iter().any(answers) {
            true => (!is_sure).then_some(Miss::Unsure),
            false if notes.is_empty() => Some(Miss::NothingRelevant),
            false => Some(Miss::OnlyStale),
        };
        let found = |served: Served| {
            let whole = self.notes[self.positions[&served.card.id]].view();
            let note = NoteView { text: served.passage.clone().unwrap_or_default(), ..whole };
            Found { note, warnings: served.warnings.clone(), served }
        };
        let verdict = if reason.is_none() { Verdict::Know } else { Verdict::Miss };
        Answer { verdict, reason, notes: notes.into_iter().map(found).collect() }
    }

    /// Every note that may bear on `text`, best first, for a person to look through.
    pub fn list(
        &self,
        text: &str,
        embedder: Option<&mut (dyn Embedder + '_)>,
        findings: &[Finding],
    ) -> Vec<NoteId> {
        let hits = self.ranker.hits(&self.wordings(text, None, findings), embedder);
        let notes = hits.iter().map(|hit| &self.notes[hit.note]).filter(|note| !is_bare(&note.text));
        notes.take(MOST_LISTED).map(|note| note.id.clone()).collect()
    }

    /// Those of the notes that still exist, whole, each with its warnings.
    pub fn serve<'a>(&self, ids: impl Iterator<Item = &'a NoteId>, findings: &[Finding]) -> Vec<Served> {
        let card = |id: &str| Some(Card::new(&self.notes[*self.positions.get(id)?], &self.dirs));
        let removals = freshness::removals(findings);
        let serve = |id: &NoteId| {
            let citing = findings.iter().filter(|finding| finding.notes.iter().any(|note| note.id == *id));
            let mut warnings = freshness::warnings(citing, card).remove(id).unwrap_or_default();
            let card = card(id)?;
            warnings.extend(removals.iter().flat_map(|removal| removal.warnings(&card)));
            let warnings = freshness::with_own_marks(&card, warnings);
            Some(Served::whole(card, warnings))
        };
        ids.filter_map(serve).collect()
    }

    /// The best answer, and the distinct notes close behind it.
    fn best(
        &self,
        wordings: &[Masked],
        project: Option<&str>,
        embedder: Option<&mut (dyn Embedder + '_)>,
    ) -> Vec<Hit> {
        let mut hits = self.ranker.hits(wordings, embedder);
        hits.retain(|hit| {
            is_of(&self.notes[hit.note].project, project) && !is_bare(&self.notes[hit.note].text)
        });
        self.ranker.keep_answers(&mut hits);
        let mut texts = FxHashSet::default();
        hits.retain(|hit| texts.insert(&self.notes[hit.note].text));
        hits.truncate(2 * MOST_NOTES);
        hits
    }

    /// Puts before each note the newer one that disagrees with it, though the query may not have found that.
    fn with_newer_first(&self, notes: Vec<Served>, findings: &[Finding]) -> Vec<Served> {
        let mut ordered: Vec<Served> = Vec::new();
        for note in notes {
            let mut chain = vec![note];
            while let Some(last) = chain.last().filter(|_| chain.len() < MOST_NOTES) {
                let dispute = last.warnings.iter().find(|w| w.reason == Doubt::Disputed && w.other_is_newer);
                let Some(newer) = dispute.and_then(|w| self.serve(w.other.iter(), findings).pop()) else {
                    break;
                };
                chain.push(newer);
            }
            for note in chain.into_iter().rev() {
                if ordered.iter().all(|other| other.card.id != note.card.id) {
                    ordered.push(note);
                }
            }
        }
        ordered
    }

    fn wordings(&self, text: &str, project: Option<&str>, findings: &[Finding]) -> Vec<Masked> {
        let text = Masked::new(text);
        let text = &text[..text.floor_char_boundary(LONGEST_QUERY_BYTES)];
        let renames = glossary::renames(findings);
        let aliases = self.glossary.iter().chain(&renames).chain(&self.past_renames);
        let aliases: Vec<&Alias> = aliases.filter(|alias| is_of(&alias.project, project)).collect();
        glossary::wordings(text, &aliases).iter().map(|wording| Masked::new(wording)).collect()
    }
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::detail::ChangeKind;

    use super::*;
    use crate::recall::samples::{contradiction, decayed, dirs, library, renamed};

    const WORLD: &str = "kiln/db   2026-03-01  Call open_db once, at start.
                         kiln/net  2026-03-02  Uploads are retried five times.
                         loom/net  2026-03-03  The job queue is drained at shutdown.";

    fn ask(notes: Vec<Note>, text: &str, findings: &[Finding]) -> Answer {
        let query = Query { text, project: None, tokens: DEFAULT_TOKENS };
        Index::new(notes, Vectors::default(), &dirs()).recall(
            &query,
            None,
            findings,
            &mut Delivered::default(),
        )
    }

    fn ids(answer: &Answer) -> Vec<&str> {
        answer.notes.iter().map(|found| found.note.id.as_str()).collect()
    }

    #[test]
    fn with_no_model_it_goes_by_words() {
        assert_eq!(ids(&ask(library(WORLD).notes, "how often is an upload retried?", &[])), ["1"]);
        for query in ["who reviews uploads to the app store", "the", ""] {
            assert_eq!(ask(library(WORLD).notes, query, &[]).reason, Some(Miss::NothingRelevant));
        }
        assert_eq!(ask(Vec::new(), "uploads", &[]).verdict, Verdict::Miss);
    }

    #[test]
    fn a_stale_note_is_a_miss_under_its_old_name_and_its_new() {
        let findings = [renamed(WORLD.lines().next().unwrap())];
        for query in ["open_db", "open_db_pool"] {
            let answer = ask(library(WORLD).notes, query, &findings);
            assert_eq!((answer.reason, ids(&answer)), (Some(Miss::OnlyStale), vec!["0"]));
            assert!(answer.to_string().contains("`open_db` is now `open_db_pool`"));
        }
    }

    #[test]
    fn the_newer_note_comes_before_the_one_that_it_supersedes() {
        let world =
            "kiln/net  2026-03-01  The port is 80.\nkiln/net  2026-04-01  The port is now 81, for good.";
        let answer = ask(library(world).notes, "port", &[contradiction(world)]);
        assert_eq!((answer.verdict, ids(&answer)), (Verdict::Know, vec!["1", "0"]));
    }

    #[test]
    fn a_judgement_that_nobody_approved_brings_the_newer_note_and_is_no_miss() {
        let world = "kiln/ui  2026-03-01  Screens use UIKit.\nkiln/ui  2026-04-01  All is SwiftUI now.";
        let answer = ask(library(world).notes, "screens", &[contradiction(world)]);
        assert_eq!((answer.verdict, ids(&answer)), (Verdict::Know, vec!["1", "0"]));
        assert!(answer.to_string().contains("this note is newer"));
    }

    #[test]
    fn one_stale_line_hides_no_other() {
        let lines = "# Start⏎- Indent with tabs.⏎- Call open_db once.";
        let marks =
            ["", "Outdated: `open_db` was removed.⏎", "SUPERSEDED in part. Not: “Call open_db once”.⏎"];
        for mark in marks {
            let world = format!("kiln/db  2026-03-01  {mark}{lines}");
            let findings = Vec::from_iter(mark.is_empty().then(|| renamed(&world)));
            let verdict = |query| ask(library(&world).notes, query, &findings).verdict;
            assert_eq!(
                (verdict("indent tabs"), verdict("open_db")),
                (Verdict::Know, Verdict::Miss),
                "{mark}"
            );
        }
    }

    #[test]
    fn any_earlier_note_on_a_deleted_component_carries_its_warning() {
        let world = "kiln/ui  2026-03-01  Show PickerView first.
                     kiln/ui  2026-03-02  # PickerView⏎Rows are sorted.
                     kiln/ui  2026-06-01  PickerView gave way to a menu.
                     loom/ui  2026-03-01  Our PickerView wraps.";
        let finding = decayed(world.lines().next().unwrap(), "PickerView", ChangeKind::Removed, None);
        let answer = ask(library(world).notes, "PickerView", std::slice::from_ref(&finding));
        let mut warned: Vec<_> =
            answer.notes.iter().map(|n| (n.note.id.as_str(), n.warnings.len())).collect();
        warned.sort_unstable();
        assert_eq!(warned, [("0", 1), ("1", 1), ("2", 0), ("3", 0)]);
        assert_eq!(ask(library(world).notes, "rows sorted", &[finding]).reason, Some(Miss::OnlyStale));
    }

    #[test]
    fn a_bare_heading_or_tag_answers_nothing() {
        let notes = library("kiln/a  2026-03-01  ## Deployment\nkiln/a  2026-03-01  </deployment>").notes;
        assert_eq!(ask(notes, "deployment", &[]).reason, Some(Miss::NothingRelevant));
    }

    #[test]
    fn only_an_approved_glossary_entry_widens_a_query() {
        let mut notes = library(&format!("{WORLD}\nterms  2026-04-01  glossary: backlog = job queue")).notes;
        assert_eq!(ask(notes.clone(), "backlogs at shutdown", &[]).reason, Some(Miss::Unsure));
        notes[3].origin = Origin::Insight;
        let answer = ask(notes, "backlogs at shutdown", &[]);
        assert_eq!((answer.verdict, ids(&answer)[0]), (Verdict::Know, "2"));
    }

    #[test]
    fn a_project_sees_no_other_projects_notes() {
        let index = Index::new(library(WORLD).notes, Vectors::default(), &dirs());
        let query = Query { text: "job queue", project: Some("kiln"), tokens: DEFAULT_TOKENS };
        assert_eq!(index.recall(&query, None, &[], &mut Delivered::default()).verdict, Verdict::Miss);
    }
}
