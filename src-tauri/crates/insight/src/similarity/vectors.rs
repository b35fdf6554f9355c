//! The vectors of notes and their passages, cached by content.

use std::ops::Range;

use helix_bg_core::cache::Cache;
use helix_bg_core::hash::{self, Hash};
use helix_bg_core::model::{Embedder, Skipped};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::progress::{Progress, Report};
use helix_bg_core::secrets::Masked;
use helix_bg_text::analyse_all;

use super::passages;

const SPACE: &str = "passage-vector-1";
/// An interrupted pass loses at most this many passages, about half a second's work.
const SAVE_EVERY: usize = 32;
/// A section's heading opens its first passage, within the room that a passage leaves in the window.
const LONGEST_HEADING: usize = 80;
const PROBLEM_SOURCE: &str = "embedding model";

/// The vectors of a list of notes. A note may have none.
#[derive(Default)]
pub struct Vectors {
    /// How many notes had to be embedded because the cache lacked them.
    pub embedded: usize,
    pub problems: Vec<Problem>,
    model: String,
    notes: Vec<Option<NoteVectors>>,
    complete: bool,
}

struct NoteVectors {
    /// Equal for two notes that the embedder cannot tell apart.
    content: Hash,
    whole: Vec<f32>,
    ranges: Vec<Range<usize>>,
    /// Empty for a note of one passage, whose vector is `whole`.
    passages: Vec<Vec<f32>>,
}

impl Vectors {
    /// Takes what the cache has, embeds the rest with secrets masked, and saves as it goes.
    pub fn embed(notes: &[Note], embedder: &mut dyn Embedder, cache: &Cache, report: Report) -> Self {
        Self::embed_at_most(notes, embedder, cache, report, usize::MAX)
    }

    /// As [`Self::embed`], but it stops after `most_passages` new ones, and is then not complete.
    pub fn embed_at_most(
        notes: &[Note],
        embedder: &mut dyn Embedder,
        cache: &Cache,
        report: Report,
        mut most_passages: usize,
    ) -> Self {
        let (mut vectors, missing) = Self::look_up(notes, &embedder.key(), cache);
        let mut unsaved: Vec<(Hash, Vec<f32>)> = Vec::new();
        let mut skipped = 0;
        vectors.complete = true;
        for (done, &note) in missing.iter().enumerate() {
            report(Progress::Embedding { done, total: missing.len() });
            let found = NoteVectors::gather(&notes[note], &vectors.model, |key, input| {
                let recent =
                    unsaved.iter().find(|(other, _)| *other == key).map(|(_, vector)| vector.clone());
                if let Some(vector) = recent.or_else(|| cache.get(SPACE, &key)) {
                    return Ok(vector);
                }
                most_passages = most_passages.checked_sub(1).ok_or(None)?;
                let vector = embedder.embed(input).map_err(Some)?;
                unsaved.push((key, vector.clone()));
                if unsaved.len() >= SAVE_EVERY {
                    cache.put_all(SPACE, unsaved.drain(..));
                }
                Ok::<_, Option<anyhow::Error>>(vector)
            });
            match found {
                Ok(found) => {
                    vectors.notes[note] = found;
                    vectors.embedded += 1;
                }
                Err(Some(error)) if error.is::<Skipped>() => skipped += 1,
                Err(failure) => {
                    let problem = |error| Problem::new(ProblemKind::Model, PROBLEM_SOURCE, error);
                    vectors.problems.extend(failure.map(problem));
                    vectors.complete = false;
                    break;
                }
            }
        }
        cache.put_all(SPACE, unsaved);
        if vectors.complete && !missing.is_empty() {
            report(Progress::Embedding { done: missing.len(), total: missing.len() });
        }
        if skipped > 0 {
            vectors.notice(format!("it crashed on {}, now compared by words alone", count(skipped, "note")));
        }
        vectors
    }

    /// Takes only what the cache has under the embedder's key.
    pub fn cached(notes: &[Note], key: &str, cache: &Cache) -> Self {
        Self::look_up(notes, key, cache).0
    }

    /// Whether no note that could have a vector lacks one.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The unit vector of the whole note.
    pub fn of(&self, note: usize) -> Option<&[f32]> {
        Some(&self.note(note)?.whole)
    }

    /// A note's passages in order, each with its unit vector. The ranges do not overlap, and are of the
    /// note's text **after** masking.
    pub fn passages(&self, note: usize) -> impl Iterator<Item = (Range<usize>, &[f32])> {
        self.note(note).into_iter().flat_map(|note| {
            let vector = |i: usize| note.passages.get(i).unwrap_or(&note.whole).as_slice();
            note.ranges.iter().enumerate().map(move |(i, range)| (range.clone(), vector(i)))
        })
    }

    /// The vectors of a long note's passages. A note of one passage has none beside its whole.
    pub(super) fn parts(&self, note: usize) -> &[Vec<f32>] {
        self.note(note).map_or(&[], |note| &note.passages)
    }

    pub(super) fn content(&self, note: usize) -> Option<Hash> {
        Some(self.note(note)?.content)
    }

    pub(super) fn model(&self) -> &str {
        &self.model
    }

    fn note(&self, note: usize) -> Option<&NoteVectors> {
        self.notes.get(note)?.as_ref()
    }

    /// What the cache has, and the notes that it lacks.
    fn look_up(notes: &[Note], model: &str, cache: &Cache) -> (Self, Vec<usize>) {
        let mut vectors = Self { model: model.to_owned(), ..Self::default() };
        let mut lacking = Vec::new();
        for (i, note) in notes.iter().enumerate() {
            let found = NoteVectors::gather(note, model, |key, _| cache.get(SPACE, &key).ok_or(()));
            lacking.extend(found.is_err().then_some(i));
            vectors.notes.push(found.unwrap_or(None));
        }
        let analyses = analyse_all(lacking.iter().map(|&i| notes[i].text.as_str()), cache);
        let english = lacking.iter().zip(analyses).filter(|(_, analysis)| analysis.english);
        let missing: Vec<usize> = english.map(|(&i, _)| i).collect();
        let foreign = lacking.len() - missing.len();
        vectors.complete = missing.is_empty();
        if foreign > 0 {
            vectors.notice(format!(
                "it knows only English, so characters stand in for meaning in {} in other languages",
                count(foreign, "note")
            ));
        }
        (vectors, missing)
    }

    fn notice(&mut self, message: String) {
        self.problems.push(Problem::new(ProblemKind::Notice, PROBLEM_SOURCE, message));
    }
}

impl NoteVectors {
    /// `vector` is given each passage's cache key and input. A text with no words has no vectors.
    fn gather<E>(
        note: &Note,
        model: &str,
        mut vector: impl FnMut(Hash, &str) -> Result<Vec<f32>, E>,
    ) -> Result<Option<Self>, E> {
        let (mut keys, mut ranges, mut passages) = (Vec::new(), Vec::new(), Vec::new());
        for mut passage in passages::split(&Masked::new(&note.text)) {
            if let Some(heading) = note.headings.last().filter(|_| keys.is_empty()) {
                let heading = shorten(&passages::model_input(&Masked::new(heading)), LONGEST_HEADING);
                passage.input = format!("{heading}: {}", passage.input);
            }
            let key = hash::of([model, &passage.input]);
            passages.push(vector(key, &passage.input)?);
            keys.push(key);
            ranges.push(passage.range);
        }
        let whole = match passages.len() {
            0 => return Ok(None),
            1 => std::mem::take(&mut passages).remove(0),
            _ => mean(passages.iter().map(Vec::as_slice)),
        };
        Ok(Some(Self { content: hash::of(keys), whole, ranges, passages }))
    }
}

/// The cosine of two unit vectors.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler use vector instructions.
    const LANES: usize = 16;
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The unit vector in the mean direction, or an empty one if there are none.
pub fn mean<'a>(vectors: impl IntoIterator<Item = &'a [f32]>) -> Vec<f32> {
    let mut sum: Vec<f32> = Vec::new();
    for vector in vectors {
        sum.resize(vector.len(), 0.0);
        sum.iter_mut().zip(vector).for_each(|(sum, x)| *sum += x);
    }
    let length = dot(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
    sum.iter_mut().for_each(|x| *x /= length);
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{HashedWords, World};

    const NOTES: &str = "kiln/heat  2026-03-01  The kiln cools overnight.
                         kiln/heat  2026-03-02  Glaze is poison until fired.
                         kiln/clay  2026-03-03  Clay dries under plastic.";

    /// Fails on any text that mentions poison, and remembers what it was given.
    struct Frail {
        error: fn() -> anyhow::Error,
        read: Vec<String>,
    }

    impl Embedder for Frail {
        fn key(&self) -> String {
            HashedWords.key()
        }

        fn embed(&mut self, text: &str) -> anyhow::Result<Vec<f32>> {
            self.read.push(text.to_owned());
            if text.contains("poison") { Err((self.error)()) } else { HashedWords.embed(text) }
        }
    }

    fn embed(world: &str, cache: &Cache, error: fn() -> anyhow::Error) -> (Vectors, Vec<String>) {
        let mut frail = Frail { error, read: Vec::new() };
        (Vectors::embed(&World::new(world).notes, &mut frail, cache, &|_| {}), frail.read)
    }

    #[test]
    fn a_failed_pass_keeps_what_it_had_done() {
        let (cache, notes) = (Cache::in_memory(), World::new(NOTES).notes);
        let (failed, _) = embed(NOTES, &cache, || anyhow::anyhow!("no runtime"));
        assert!(!failed.is_complete());
        assert_eq!(failed.problems[0].kind, ProblemKind::Model);
        assert_eq!(Vectors::embed(&notes, &mut HashedWords, &cache, &|_| {}).embedded, 2);
        assert_eq!(Vectors::embed(&notes, &mut HashedWords, &cache, &|_| {}).embedded, 0);
        assert!(Vectors::cached(&notes, &HashedWords.key(), &cache).is_complete());
        assert!(Vectors::cached(&notes, "another model", &cache).of(0).is_none());
    }

    #[test]
    fn a_spent_allowance_is_no_problem() {
        let (cache, notes) = (Cache::in_memory(), World::new(NOTES).notes);
        let embed = || Vectors::embed_at_most(&notes, &mut HashedWords, &cache, &|_| {}, 2);
        let first = embed();
        assert!(first.embedded == 2 && !first.is_complete() && first.problems.is_empty());
        assert!(embed().is_complete());
    }

    #[test]
    fn a_skipped_note_costs_only_itself() {
        let (vectors, _) = embed(NOTES, &Cache::in_memory(), || Skipped.into());
        assert!(vectors.is_complete());
        assert_eq!([0, 1, 2].map(|note| vectors.of(note).is_some()), [true, false, true]);
        assert_eq!(vectors.problems[0].kind, ProblemKind::Notice);
    }

    #[test]
    fn copies_are_embedded_once_and_other_languages_not_at_all() {
        let world = "a  2026-03-01  Clay dries slowly.
                     b  2026-03-02  **Clay** dries slowly.
                     c  2026-03-03  Глина сохнет медленно.";
        let (vectors, read) = embed(world, &Cache::in_memory(), || Skipped.into());
        assert_eq!(read, ["Clay dries slowly."]);
        assert!(vectors.is_complete());
        assert!(vectors.problems[0].message.contains("only English"));
    }
}
