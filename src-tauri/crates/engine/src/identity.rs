//! Carries each note's id from one reading to the next, through edits, moves and compaction.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use helix_bg_core::hash;
use helix_bg_core::note::{Note, NoteId, Place};
use helix_bg_core::secrets::mask;
use helix_bg_sources::{Reading, helix};
use helix_bg_text::words::words;
use jiff::Timestamp;

/// What is remembered of a note in order to recognise it. It holds none of its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Known {
    pub id: NoteId,
    pub traits: Traits,
    /// The smallest hashes of its words, from which the share of common words is estimated.
    pub sketch: Vec<u32>,
    /// The earliest date that a Markdown note has had with this text.
    pub dated: Option<Timestamp>,
    pub in_first_reading: bool,
    /// It was missing from the last reading. An undo, or a file that is readable again, brings it back.
    pub gone: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Traits {
    /// The log's own minute, which no change of time zone moves. `None` for a Markdown note.
    pub minute: Option<i32>,
    /// Its topic in a log, masked, or its file.
    pub home: String,
    pub heading: String,
    pub text: String,
}

const SKETCH_SIZE: usize = 32;
/// With no other sign that two texts are one note, half their words must be the same.
const SHARED_WORDS: f32 = 0.5;
/// A batch stores up to 30 notes in a minute. Far more candidates than that say nothing.
const MOST_CANDIDATES: usize = 2_000;

/// Gives every note its id, and returns the entries of `known` that are new or have changed.
pub fn assign(notes: &mut [Note], source: &str, known: &[Known]) -> Vec<Known> {
    let traits: Vec<Traits> = notes.iter().map(Traits::of).collect();
    let mut pairing =
        Pairing { traits: &traits, known, found: vec![None; notes.len()], taken: vec![false; known.len()] };
    pairing.by_key(|t| (t.minute, &t.home, &t.text));
    pairing.by_key(|t| (t.minute, &t.text));
    let sketches: HashMap<usize, Vec<u32>> =
        pairing.unpaired().map(|i| (i, sketch(&notes[i].text))).collect();
    pairing.by_words(&sketches, true, |t| (t.minute, &t.home, &t.heading));
    pairing.by_words(&sketches, false, |t| t.minute);

    let mut ids: HashSet<NoteId> = known.iter().map(|known| known.id.clone()).collect();
    let mut changed = Vec::new();
    for (i, note) in notes.iter_mut().enumerate() {
        let old = pairing.found[i].map(|k| &known[k]);
        note.id = old.map_or_else(|| new_id(note, source, &traits[i], &mut ids), |old| old.id.clone());
        note.in_first_reading = old.map_or(known.is_empty(), |old| old.in_first_reading);
        // Outside git a note's date is its file's, which an edit to any other note of that file moves.
        let before = old.filter(|old| old.traits.text == traits[i].text).and_then(|old| old.dated);
        if let (Some(read), Some(before)) = (note.created, before) {
            note.created = Some(if before.as_second() < read.as_second() { before } else { read });
        }
        if old.is_none_or(|old| old.gone || old.traits != traits[i]) {
            let (id, in_first_reading) = (note.id.clone(), note.in_first_reading);
            changed.push(Known {
                id,
                traits: traits[i].clone(),
                sketch: sketch(&note.text),
                dated: note.created.filter(|_| traits[i].minute.is_none()),
                in_first_reading,
                gone: false,
            });
        }
    }
    let vanished = known.iter().zip(&pairing.taken).filter(|(known, taken)| !known.gone && !**taken);
    changed.extend(vanished.map(|(known, _)| Known { gone: true, ..known.clone() }));
    changed
}

/// Puts the notes of each minute in the order of `arrivals`. A log tells which of them is older only by its
/// order, and any edit or undo moves a note to its end.
pub fn keep_order(reading: &mut Reading, arrivals: &[NoteId]) {
    let (notes, rank): (_, HashMap<&NoteId, usize>) = (&reading.notes, arrivals.iter().zip(0..).collect());
    let mut places = Vec::from_iter(0..notes.len());
    places.sort_by_key(|&at| notes[at].created);
    let mut wanted = places.clone();
    wanted.sort_by_cached_key(|&at| (notes[at].created, rank.get(&notes[at].id)));
    let moves: HashMap<usize, usize> = wanted.into_iter().zip(places).collect();
    reading.links.iter_mut().for_each(|link| *link = (moves[&link.0], moves[&link.1]));
    let mut placed = Vec::from_iter(reading.notes.drain(..).enumerate());
    placed.sort_by_cached_key(|(from, _)| moves[from]);
    reading.notes.extend(placed.into_iter().map(|(_, note)| note));
}

impl Traits {
    pub fn of(note: &Note) -> Self {
        let (minute, home) = match &note.place {
            Place::Log { .. } => {
                (Some(note.created.map_or(0, helix::minute_of)), mask(&note.topic).into_owned())
            }
            Place::File { path, .. } => (None, path.display().to_string()),
        };
        Self { minute, home, heading: hash::hex(&note.headings), text: hash::hex([&note.text]) }
    }
}

struct Pairing<'a> {
    traits: &'a [Traits],
    known: &'a [Known],
    found: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    fn unpaired(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.found.len()).filter(|&i| self.found[i].is_none()).collect::<Vec<_>>().into_iter()
    }

    fn by_key<K: Eq + std::hash::Hash>(&mut self, key: impl Fn(&'a Traits) -> K) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for gone in [false, true] {
            for (k, known) in
                self.known.iter().enumerate().filter(|(k, known)| !self.taken[*k] && known.gone == gone)
            {
                waiting.entry(key(&known.traits)).or_default().push_back(k);
            }
        }
        for i in self.unpaired() {
            if let Some(k) = waiting.get_mut(&key(&self.traits[i])).and_then(VecDeque::pop_front) {
                (self.found[i], self.taken[k]) = (Some(k), true);
            }
        }
    }

    /// Pairs edited notes within each group, most alike first. With `trust_key`, few shared words will do.
    fn by_words<K: Ord>(
        &mut self,
        sketches: &HashMap<usize, Vec<u32>>,
        trust_key: bool,
        key: impl Fn(&'a Traits) -> K,
    ) {
        let mut groups: std::collections::BTreeMap<K, (Vec<usize>, Vec<usize>)> = Default::default();
        self.unpaired().for_each(|i| groups.entry(key(&self.traits[i])).or_default().0.push(i));
        for (k, known) in self.known.iter().enumerate().filter(|(k, known)| !self.taken[*k] && !known.gone) {
            groups.entry(key(&known.traits)).or_default().1.push(k);
        }
        for (new, old) in groups.values().filter(|(new, old)| new.len().max(old.len()) <= MOST_CANDIDATES) {
            let enough = match (trust_key, new.len() == 1 && old.len() == 1) {
                (true, true) => 0.0,
                (true, false) => SHARED_WORDS / 4.0,
                (false, _) => SHARED_WORDS,
            };
            let mut pairs: Vec<(f32, usize, usize)> =
                (new.iter().flat_map(|&i| old.iter().map(move |&k| (i, k))))
                    .map(|(i, k)| (shared(&sketches[&i], &self.known[k].sketch), i, k))
                    .filter(|(share, ..)| *share >= enough)
                    .collect();
            pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, i, k) in pairs {
                if self.found[i].is_none() && !self.taken[k] {
                    (self.found[i], self.taken[k]) = (Some(k), true);
                }
            }
        }
    }
}

/// The seed names no path of this machine, so a note gets the same id on each.
fn new_id(note: &Note, source: &str, traits: &Traits, ids: &mut HashSet<NoteId>) -> NoteId {
    let home = Path::new(&traits.home);
    let home = home.strip_prefix(&note.source.path).unwrap_or(home).display();
    let seed = format!("{source} {:?} {home} {}", traits.minute, traits.text);
    let mut id = hash::hex([&seed])[..12].to_owned();
    // Exact twins start from the same seed. Stepping by the count keeps a heap of them linear.
    while !ids.insert(id.clone()) {
        id = hash::hex([&id, &ids.len().to_string()])[..12].to_owned();
    }
    id
}

fn sketch(text: &str) -> Vec<u32> {
    // 32-bit FNV-1a, which the `fnv` crate lacks: sketches are stored, so the hash cannot change.
    let fnv =
        |word: &str| word.bytes().fold(0x811c_9dc5_u32, |h, b| (h ^ u32::from(b)).wrapping_mul(0x0100_0193));
    let mut hashes: Vec<u32> = words(&text.to_lowercase()).map(|(_, word)| fnv(word)).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.truncate(SKETCH_SIZE);
    hashes
}

fn shared(a: &[u32], b: &[u32]) -> f32 {
    let common = a.iter().filter(|hash| b.binary_search(hash).is_ok()).count();
    common as f32 / a.len().max(b.len()).max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each note of `after`, its position in `before`, or `new`.
    fn carried(before: &str, after: &str) -> String {
        let (mut before, mut after) = (helix_bg_fixture::notes(before), helix_bg_fixture::notes(after));
        let known = assign(&mut before, "", &[]);
        assign(&mut after, "", &known);
        let position = |note: &Note| before.iter().position(|old| old.id == note.id);
        after
            .iter()
            .map(|n| position(n).map_or("new".into(), |i| i.to_string()))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn ids_survive_moves_and_edits_within_one_batch() {
        let before = "a/x  2026-03-01  Tickets are cached for an hour.
                      a/x  2026-03-01  Lookups time out after two seconds.
                      a/x  2026-03-01  The pool holds sixteen sockets.
                      a/y  2026-03-02  Builds are signed.";
        let after = "a/z  2026-03-01  The pool holds sixteen sockets.
                     a/x  2026-03-01  Lookups time out after five seconds.
                     a/x  2026-03-01  Tickets are cached for a day, on disk.
                     a/y  2026-03-02  Nothing ships without a signature.
                     a/y  2026-03-03  Builds are signed.";
        assert_eq!(carried(before, after), "2 1 0 3 new");
    }

    #[test]
    fn a_topic_that_was_kept_with_its_secret_is_masked_under_the_same_id() {
        let topic = format!("a/gh{}_{}", 'p', helix_bg_fixture::random(36));
        let mut notes = helix_bg_fixture::notes(&format!("{topic}  2026-03-01  Builds are signed."));
        let mut known = assign(&mut notes, "", &[]);
        (known[0].id, known[0].traits.home) = ("old".into(), topic);
        let changed = assign(&mut notes, "", &known);
        assert_eq!((&*notes[0].id, &*changed[0].traits.home), ("old", "a/[redacted]"));
    }

    #[test]
    fn exact_twins_get_ids_of_their_own() {
        let twins = "a/x  2026-03-01  Same.\na/x  2026-03-01  Same.";
        assert_eq!(carried(twins, twins), "0 1");
    }
}
