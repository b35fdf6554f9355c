//! Searches every source by words and meaning, and would rather miss than guess.

use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::Finding;
use helix_bg_core::model::Embedder;
use helix_bg_core::note::{Note, NoteId, NoteView, Origin};
use helix_bg_core::secrets;
use helix_bg_insight::similarity::Vectors;
use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{self, Answer, Delivered, Found, Miss, Verdict};
use super::card::Card;
use super::freshness::{self, Doubt};
use super::glossary::{self, Synonyms};
use super::lexicon;
use super::quote::{self, BYTES_PER_TOKEN, Served};
use super::rank::Ranker;

pub const DEFAULT_TOKENS: usize = 1200;
const MOST_NOTES: usize = 5;
const MOST_LISTED: usize = 200;
/// The embedding model reads no further.
const LONGEST_QUERY_BYTES: usize = 1000;

pub struct Index {
    notes: Vec<Note>,
    positions: FxHashMap<NoteId, usize>,
    glossary: Vec<Synonyms>,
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
        let insights = notes.iter().filter(|note| note.origin == Origin::Insight);
        Self {
            positions: notes.iter().enumerate().map(|(position, note)| (note.id.clone(), position)).collect(),
            glossary: insights.filter_map(glossary::entry).collect(),
            ranker: Ranker::new(&notes, vectors),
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
        let wordings = self.wordings(query.text, findings);
        let is_wanted = |note: &Note| {
            query
                .project
                .zip(note.project.as_deref())
                .is_none_or(|(wanted, own)| wanted.eq_ignore_ascii_case(own))
        };
        let mut hits = self.ranker.hits(&wordings, embedder);
        hits.retain(|hit| is_wanted(&self.notes[hit.note]));
        self.ranker.keep_answers(&mut hits);
        let mut texts = FxHashSet::default();
        hits.retain(|hit| texts.insert(&self.notes[hit.note].text));
        hits.truncate(2 * MOST_NOTES);
        let mut notes = self.serve(hits.iter().map(|hit| &self.notes[hit.note].id), findings);
        // Where every answer is stale, a near miss must not stand in for one.
        if !hits.iter().zip(&notes).any(|(hit, note)| hit.is_answer && freshness::is_trusted(&note.warnings))
        {
            notes.retain(|note| !freshness::is_trusted(&note.warnings));
        }
        notes.sort_by_key(|note| note.warnings.iter().any(|warning| warning.reason == Doubt::Superseded));
        notes.truncate(MOST_NOTES);
        let notes: Vec<Served> = notes.into_iter().map(|note| delivered.abridge(note)).collect();

        let terms = lexicon::terms(&wordings.join(" "));
        let weigh = |piece: &str| {
            lexicon::terms(piece)
                .iter()
                .filter(|term| terms.contains(term))
                .map(|t| self.ranker.rarity(t))
                .sum()
        };
        let room = query.tokens.saturating_mul(BYTES_PER_TOKEN);
        let room = room.saturating_sub(answer::opening(Some(Miss::OnlyStale)).len());
        let least = notes.first().map_or(0, Served::least_bytes);
        let notes = quote::pack(notes, room.max(least), weigh);
        notes.iter().for_each(|note| delivered.record(note));
        let reason = match notes.iter().any(|note| freshness::is_trusted(&note.warnings)) {
            true => None,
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
        let hits = self.ranker.hits(&self.wordings(text, findings), embedder);
        hits.iter().take(MOST_LISTED).map(|hit| self.notes[hit.note].id.clone()).collect()
    }

    /// Those of the notes that still exist, whole, each with its warnings.
    pub fn serve<'a>(&self, ids: impl Iterator<Item = &'a NoteId>, findings: &[Finding]) -> Vec<Served> {
        let card = |id: &str| Some(Card::new(&self.notes[*self.positions.get(id)?], &self.dirs));
        let serve = |id: &NoteId| {
            let citing = findings.iter().filter(|finding| finding.notes.iter().any(|note| note.id == *id));
            let warnings = freshness::warnings(citing, card).remove(id).unwrap_or_default();
            let card = card(id)?;
            let warnings = freshness::with_own_mark(&card, warnings);
            Some(Served::whole(card, warnings))
        };
        ids.filter_map(serve).collect()
    }

    fn wordings(&self, text: &str, findings: &[Finding]) -> Vec<String> {
        let text = secrets::mask(text);
        let text = &text[..text.floor_char_boundary(LONGEST_QUERY_BYTES)];
        glossary::wordings(text, self.glossary.iter().cloned().chain(glossary::renames(findings)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recall::samples::{contradiction, dirs, library, renamed};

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
    fn only_an_approved_glossary_entry_widens_a_query() {
        let mut notes = library(&format!("{WORLD}\nterms  2026-04-01  glossary: backlog = job queue")).notes;
        assert!(!ids(&ask(notes.clone(), "backlogs at shutdown", &[])).contains(&"2"));
        notes[3].origin = Origin::Insight;
        assert_eq!(ids(&ask(notes, "backlogs at shutdown", &[]))[0], "2");
    }

    #[test]
    fn a_project_sees_no_other_projects_notes() {
        let index = Index::new(library(WORLD).notes, Vectors::default(), &dirs());
        let query = Query { text: "job queue", project: Some("kiln"), tokens: DEFAULT_TOKENS };
        assert_eq!(index.recall(&query, None, &[], &mut Delivered::default()).verdict, Verdict::Miss);
    }
}
