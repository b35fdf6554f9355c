//! Scores notes by the words that they share with a query.

use helix_bg_core::note::Note;
use helix_bg_core::secrets;
use helix_bg_text::words;
use rustc_hash::FxHashMap;

/// BM25's usual constants.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;
/// How many times a word of the first line or the headings counts, as those name the subject.
const TITLE_COUNT: f32 = 3.0;
/// Imagined notes that share no word with the real ones, so that rarity means something among a handful.
const UNSEEN_NOTES: f32 = 20.0;

#[derive(Default)]
pub struct Lexicon {
    ids: FxHashMap<String, usize>,
    /// For each term, the notes that have it and how often.
    postings: Vec<Vec<(u32, f32)>>,
    /// Each note's length over the mean length.
    lengths: Vec<f32>,
}

/// Both are shares of the query, from 0 to 1, in which a rare word counts for more.
#[derive(Clone, Copy, Default)]
pub struct Shared {
    /// How much of it the note has at all.
    pub coverage: f32,
    /// BM25, over the most that it could be.
    pub strength: f32,
}

impl Shared {
    pub fn is_complete(self) -> bool {
        self.coverage > 0.999
    }
}

impl Lexicon {
    pub fn new(notes: &[Note]) -> Self {
        let mut lexicon = Self::default();
        // Stemming is the slow part, so each spelling is stemmed once.
        let mut spellings: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (position, note) in (0..).zip(notes) {
            let text = secrets::mask(&note.text);
            let (title, body) = text.trim_start().split_once('\n').unwrap_or((&text, ""));
            let titles =
                note.headings.iter().map(String::as_str).chain([title]).map(|part| (part, TITLE_COUNT));
            let labels = note.tags.iter().chain(&note.cites).chain([&note.topic]).map(String::as_str);
            let mut length = 0.0;
            for (part, count) in titles.chain(labels.chain([body]).map(|part| (part, 1.0))) {
                for (_, word) in part.split_whitespace().map(words::before_address).flat_map(words::words) {
                    if !spellings.contains_key(word) {
                        let ids = terms(word).into_iter().map(|term| lexicon.intern(term)).collect();
                        spellings.insert(word.to_owned(), ids);
                    }
                    for &id in &spellings[word] {
                        length += count;
                        match lexicon.postings[id].last_mut() {
                            Some((last, sum)) if *last == position => *sum += count,
                            _ => lexicon.postings[id].push((position, count)),
                        }
                    }
                }
            }
            lexicon.lengths.push(length);
        }
        let mean = lexicon.lengths.iter().sum::<f32>().max(1.0) / notes.len().max(1) as f32;
        lexicon.lengths.iter_mut().for_each(|length| *length /= mean);
        lexicon
    }

    /// What each note shares with a query's distinct `terms`.
    pub fn shared(&self, terms: &[String]) -> Vec<Shared> {
        let mut shared = vec![Shared::default(); self.lengths.len()];
        let total: f32 = terms.iter().map(|term| self.rarity(term)).sum();
        for term in terms {
            let share = self.rarity(term) / total;
            for &(note, count) in self.notes_with(term) {
                let damping =
                    SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * self.lengths[note as usize]);
                shared[note as usize].coverage += share;
                shared[note as usize].strength += share * count / (count + damping);
            }
        }
        shared
    }

    pub fn rarity(&self, term: &str) -> f32 {
        ((self.lengths.len() as f32 + UNSEEN_NOTES) / (self.notes_with(term).len() as f32 + 1.0)).ln()
    }

    pub fn notes_with(&self, term: &str) -> &[(u32, f32)] {
        self.ids.get(term).map_or(&[], |&id| &self.postings[id])
    }

    fn intern(&mut self, term: String) -> usize {
        *self.ids.entry(term).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.postings.len() - 1
        })
    }
}

/// The distinct stems of a text's words, and of the words within its identifiers.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = words::terms(text);
    for parts in words::words(text).map(|(_, word)| words::parts(word)).filter(|parts| parts.len() > 1) {
        terms.extend(parts.into_iter().flat_map(words::terms));
    }
    terms.sort_unstable();
    terms.dedup();
    terms
}
