//! Finds the pairs of sentences in one project that are worth a verdict, through an index of their terms.

use std::ops::Range;

use helix_bg_core::note::Note;
use helix_bg_core::secrets;
use helix_bg_text::sentences::sentences;
use helix_bg_text::words::words;
use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::{Claim, Role, claims, without_label};
use super::conflict::{Conflict, conflict};
use super::lexicon::{Lexicon, Stem, among};
use crate::corpus::Corpus;

pub struct Candidate {
    pub older: Statement,
    pub newer: Statement,
    pub conflict: Conflict,
}

pub struct Statement {
    pub note: usize,
    /// As it stands in the note, with secrets masked.
    pub sentence: String,
    /// Its note says little else.
    pub stands_alone: bool,
}

impl Statement {
    /// On one line, with no label or emphasis.
    pub fn plain(&self) -> String {
        without_label(&self.sentence).replace("**", "").split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// Two claims in conflict share nearly every term, so a claim's few rarest terms lead to the other.
const PROBES: usize = 3;
/// How many claims are read for each probe. It keeps the search linear when a term is everywhere.
const MAX_POSTINGS: usize = 200;
/// A claim at odds with so many notes is a form that each fills in, such as "Build time: 41 s".
const SERIES: usize = 4;
/// A note of at most so many sentences gives them no context to lean on.
const SHORT_NOTE: usize = 3;
/// A claim of so many terms means the same wherever it stands.
const FULL_CLAIM: usize = 4;
/// Longer runs of text without a full stop are data.
const MAX_SENTENCE_BYTES: usize = 500;

struct Placed {
    claim: Claim,
    /// Its note's place in time.
    rank: usize,
    sentence: Range<usize>,
    /// A hash of the heading above it.
    heading: Option<u64>,
    stands_alone: bool,
}

/// `notes` are positions in the corpus, oldest first.
pub fn find(corpus: &Corpus, notes: &[usize], lexicon: &mut Lexicon) -> Vec<Candidate> {
    // Of claims that say the same, the latest stands for all, so one that was restated is not overruled.
    let (mut placed, mut said) = (Vec::new(), FxHashSet::default());
    for (rank, &at) in notes.iter().enumerate().rev() {
        let claims = read(&corpus.notes[at], rank, lexicon).into_iter().rev();
        placed.extend(claims.filter(|one| said.insert(gist(one, &corpus.notes[at]))));
    }
    placed.reverse();
    let note = |claim: usize| &corpus.notes[notes[placed[claim].rank]];
    let mut pairs = conflicts(&placed);
    let mut opponents: FxHashMap<usize, FxHashSet<usize>> = FxHashMap::default();
    for &(older, newer, _) in &pairs {
        opponents.entry(older).or_default().insert(placed[newer].rank);
        opponents.entry(newer).or_default().insert(placed[older].rank);
    }
    pairs.retain(|&(older, newer, conflict)| {
        let is_series = opponents[&older].len().min(opponents[&newer].len()) >= SERIES;
        !is_series && share_a_context([&placed[older], &placed[newer]], [note(older), note(newer)], conflict)
    });
    let statement = |claim: usize| Statement {
        note: notes[placed[claim].rank],
        sentence: secrets::mask(&note(claim).text)[placed[claim].sentence.clone()].to_owned(),
        stands_alone: placed[claim].stands_alone,
    };
    let candidate =
        |(older, newer, conflict)| Candidate { older: statement(older), newer: statement(newer), conflict };
    pairs.into_iter().map(candidate).collect()
}

fn read(note: &Note, rank: usize, lexicon: &mut Lexicon) -> Vec<Placed> {
    let mut placed = Vec::new();
    let text = secrets::mask(&note.text);
    let all = sentences(&text);
    let stands_alone = all.len() <= SHORT_NOTE;

    let mut heading = note.headings.last().map(String::as_str);
    let (topic_scope, mut heading_scope) =
        (scope(leaf(note), lexicon), scope(heading.unwrap_or_default(), lexicon));
    let mut is_quoting = heading.is_some_and(quotes);
    for (position, range) in
        all.into_iter().enumerate().filter(|(_, range)| range.len() <= MAX_SENTENCE_BYTES)
    {
        let sentence = &text[range.clone()];
        if text[..range.start].trim_end_matches(' ').ends_with('#') {
            (heading, heading_scope, is_quoting) =
                (Some(sentence), scope(sentence, lexicon), quotes(sentence));
            continue;
        }
        if is_quoting
            || sentence.split_once(':').is_some_and(|(label, _)| !label.contains(' ') && quotes(label))
        {
            continue;
        }
        for mut claim in claims(without_label(sentence), lexicon) {
            // Further down, "it" is whatever the sentence before spoke of.
            if claim.anonymous && position > 0 {
                continue;
            }
            claim.terms.shrink_to_fit();
            claim.scope =
                [claim.scope, heading_scope, topic_scope].into_iter().find(|&s| s != 0).unwrap_or(0);
            let heading = heading.filter(|text| text.contains(char::is_alphabetic)).map(hash);
            placed.push(Placed { claim, rank, sentence: range.clone(), heading, stands_alone });
        }
    }
    placed
}

/// Whether what follows a heading or a label is shown and not meant: a mistake, an example or the past.
fn quotes(heading: &str) -> bool {
    const SIGNS: &str = "anti antipattern antipatterns don dont avoid never wrong bad mistake mistakes prohibited \
        forbidden example examples rejected alternatives history changelog evidence symptom symptoms";
    let lower = heading.to_lowercase();
    words(&lower).count() <= 3 && words(&lower).any(|(_, word)| among(SIGNS, word))
}

fn scope(text: &str, lexicon: &mut Lexicon) -> u16 {
    words(&text.to_lowercase()).fold(0, |scope, (_, word)| scope | lexicon.entry(word).scope)
}

/// Older claim, newer claim and how they differ, in order.
fn conflicts(placed: &[Placed]) -> Vec<(usize, usize, Conflict)> {
    let stems = |claim: &Claim| -> Vec<Stem> {
        let mut stems: Vec<Stem> =
            claim.terms.iter().map(|term| term.stem).chain(claim.dropped.clone()).collect();
        stems.sort_unstable();
        stems.dedup();
        stems
    };
    let signature = |stems: &[Stem]| stems.iter().fold(0_u128, |bits, stem| bits | 1 << (stem % 128));
    let mut postings: FxHashMap<Stem, Vec<u32>> = FxHashMap::default();
    let mut signatures = Vec::with_capacity(placed.len());
    for (at, one) in placed.iter().enumerate() {
        let stems = stems(&one.claim);
        stems.iter().for_each(|&stem| postings.entry(stem).or_default().push(at as u32));
        signatures.push((signature(&stems), one.stands_alone));
    }
    let mut pairs = Vec::new();
    for (at, one) in placed.iter().enumerate() {
        let mut probes: Vec<&Vec<u32>> = stems(&one.claim).iter().map(|stem| &postings[stem]).collect();
        probes.retain(|list| placed[list[0] as usize].rank != placed[list[list.len() - 1] as usize].rank);
        probes.sort_by_key(|list| list.len());
        let enough = pairs.len() + PROBES * 2 * SERIES;
        for list in probes.into_iter().take(PROBES) {
            let start = list.partition_point(|&other| (other as usize) < at).saturating_sub(MAX_POSTINGS / 2);
            for other in list[start..].iter().take(MAX_POSTINGS).map(|&other| other as usize) {
                // A claim with this many conflicts is known to be in a series.
                if pairs.len() >= enough {
                    break;
                }
                let ((mine, alone), (theirs, other_alone)) = (signatures[at], signatures[other]);
                let shared = (mine & theirs).count_ones();
                let unshared = (mine & !theirs).count_ones().min((theirs & !mine).count_ones());
                // A cheap bound on what `conflict` and `share_a_context` accept.
                let is_close = if alone && other_alone {
                    unshared <= 4
                } else {
                    shared >= 2 && unshared < shared.min(4)
                };
                if !is_close || placed[other].rank == one.rank {
                    continue;
                }
                let (older, newer) = (at.min(other), at.max(other));
                pairs.extend(
                    conflict(&placed[older].claim, &placed[newer].claim).map(|how| (older, newer, how)),
                );
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Whether the two notes leave no doubt that the sentences speak of one thing.
///
/// "The timeout is 5 s" takes its meaning from where it stands, and a fuller sentence carries its own.
fn share_a_context(claims: [&Placed; 2], notes: [&Note; 2], conflict: Conflict) -> bool {
    let [a, b] = claims;
    let shared = a.claim.terms.iter().filter(|t| b.claim.has(t.stem) || b.claim.dropped.contains(&t.stem));
    let (all, nouns) = (shared.clone().count(), shared.filter(|term| term.role != Role::Verb).count());

    let other_headings = a.heading.is_some() && b.heading.is_some() && a.heading != b.heading;
    let one_topic = leaf(notes[0]) == leaf(notes[1]);
    let one_place = one_topic && !other_headings;
    let anonymous = a.claim.anonymous || b.claim.anonymous;
    // Sections that were written together are on different things, unless the sentences name one.
    let same_subject = a.claim.in_role(Role::Subject).all(|term| b.claim.has(term.stem))
        && b.claim.in_role(Role::Subject).all(|term| a.claim.has(term.stem));
    if other_headings
        && notes[0].created == notes[1].created
        && (!same_subject || conflict >= Conflict::Value)
    {
        return false;
    }
    if a.stands_alone && b.stands_alone {
        let names_both_sides = matches!(conflict, Conflict::Dropped | Conflict::Rival);
        // Notes on sibling subjects fill in the same fields.
        let are_siblings = other_headings || notes[0].created == notes[1].created;
        let is_form = are_siblings && a.claim.field && b.claim.field;
        return !is_form && (one_place || (!anonymous && (all >= 2 || names_both_sides)));
    }
    let one_is_short = a.stands_alone || b.stands_alone;
    if anonymous || a.claim.field || b.claim.field || conflict == Conflict::Description {
        return one_place && one_is_short && nouns >= 2 && conflict != Conflict::Value;
    }
    let is_borne_out = one_is_short || one_topic || b.claim.changed;
    let enough_nouns = if conflict == Conflict::Value { 3 } else { 2 };
    nouns >= enough_nouns || (all >= 2 && is_borne_out)
}

/// The same for two claims that say the same.
fn gist(placed: &Placed, note: &Note) -> u64 {
    let claim = &placed.claim;
    let place = (claim.terms.len() < FULL_CLAIM).then(|| (leaf(note), placed.heading));
    let stems: Vec<Stem> = claim.terms.iter().map(|term| term.stem).collect();
    hash((claim.negated, claim.scope, stems, &claim.dropped, place))
}

fn leaf(note: &Note) -> &str {
    note.topic.rsplit('/').next().unwrap_or_default()
}

fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}
