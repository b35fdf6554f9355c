//! Finds the pairs of sentences in one project that are worth a verdict, through an index of their terms.

use std::ops::Range;

use helix_bg_core::note::Note;
use helix_bg_core::purpose;
use helix_bg_core::source::SourceKind;
use helix_bg_text::markdown::BlockKind;
use helix_bg_text::{Postings, Stem};
use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::{Claim, Form, Role, Term, claims, without_label};
use super::conflict::{Conflict, conflict};
use super::context::{Context, quotes, scope};
use super::lexicon::{Lexicon, Verb};
use crate::corpus::Corpus;

pub struct Candidate {
    pub older: Statement,
    pub newer: Statement,
    pub conflict: Conflict,
    /// They are filed under one topic and heading.
    pub in_one_place: bool,
}

pub struct Statement {
    pub note: usize,
    pub sentence: Range<usize>,
    /// Its note says little else.
    pub stands_alone: bool,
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
    context: Context,
    stands_alone: bool,
}

/// `notes` are positions in the corpus, oldest first.
pub fn find(corpus: &Corpus, notes: &[usize], lexicon: &mut Lexicon) -> Vec<Candidate> {
    // Of claims that say the same, the latest stands for all, so one that was restated is not overruled.
    let (mut placed, mut said) = (Vec::new(), FxHashSet::default());
    for (rank, &at) in notes.iter().enumerate().rev() {
        let claims = read(corpus, at, rank, lexicon).into_iter().rev();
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
        // A record was true of its day, and overrules only by naming what took a thing's place.
        let is_record = |claim: usize| note(claim).role == purpose::Role::Record;
        !is_series
            && !is_record(older)
            && (!is_record(newer)
                || matches!(conflict, Conflict::Dropped | Conflict::Rival | Conflict::Amount))
            && corpus.meet(note(older), note(newer))
            && share_a_context([&placed[older], &placed[newer]], [note(older), note(newer)], conflict)
    });
    let statement = |claim: usize| Statement {
        note: notes[placed[claim].rank],
        sentence: placed[claim].sentence.clone(),
        stands_alone: placed[claim].stands_alone,
    };
    let candidate = |(older, newer, conflict): (usize, usize, Conflict)| {
        let in_one_place = in_one_place([&placed[older], &placed[newer]], [note(older), note(newer)]);
        Candidate { older: statement(older), newer: statement(newer), conflict, in_one_place }
    };
    pairs.into_iter().map(candidate).collect()
}

fn read(corpus: &Corpus, at: usize, rank: usize, lexicon: &mut Lexicon) -> Vec<Placed> {
    let (note, analysis) = (&corpus.notes[at], corpus.analysis(at));
    let is_withdrawn = |range: &Range<usize>| {
        let sentence = &note.text[range.clone()];
        analysis
            .marks
            .iter()
            .any(|mark| mark.line.contains(&(range.end - 1)) || mark.covers(&note.text, sentence))
    };
    let all: Vec<_> = analysis.sentences.iter().filter(|sentence| !is_withdrawn(&sentence.range)).collect();
    let stands_alone = all.len() <= SHORT_NOTE;
    let lists = || analysis.structure.blocks.iter().filter(|block| block.kind == BlockKind::List);

    let topic_scope = scope(leaf(note), lexicon);
    let mut headed =
        note.headings.last().map(|text| Context::under_heading(text, lexicon)).unwrap_or_default();
    // The context that a lead-in gives its list, and where that list ends.
    let mut introduced = (headed, 0);
    let mut placed = Vec::new();
    for (position, one) in all.iter().enumerate().filter(|(_, one)| one.range.len() <= MAX_SENTENCE_BYTES) {
        let masked = (!analysis.secrets.is_empty()).then(|| corpus.quote(at, one.range.clone()));
        let sentence = masked.as_deref().unwrap_or(&note.text[one.range.clone()]);
        if one.is_heading(&note.text) {
            headed = Context::under_heading(sentence, lexicon);
            continue;
        }
        let context = if one.range.start < introduced.1 { introduced.0 } else { headed };
        if sentence.trim_end_matches('*').ends_with(':')
            && let Some(next) = all.get(position + 1)
            && let Some(list) =
                lists().find(|list| (one.range.end..=next.range.start).contains(&list.range.start))
        {
            introduced = (context.narrowed(sentence, lexicon), list.range.end);
        }
        if context.is_quoting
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
                [claim.scope, context.scope, topic_scope].into_iter().find(|&s| s != 0).unwrap_or(0);
            placed.push(Placed { claim, rank, sentence: one.range.clone(), context, stands_alone });
        }
    }
    placed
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
    let mut postings = Postings::default();
    let mut signatures = Vec::with_capacity(placed.len());
    for (at, one) in placed.iter().enumerate() {
        let stems = stems(&one.claim);
        stems.iter().for_each(|&stem| postings.add(stem, at as u32));
        signatures.push((signature(&stems), one.stands_alone));
    }
    let mut pairs = Vec::new();
    for (at, one) in placed.iter().enumerate() {
        let mut probes: Vec<&[u32]> = stems(&one.claim).iter().map(|&stem| postings.of(stem)).collect();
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
    // "Run the linter" and "after every run" have only a spelling in common.
    let is_shared = |term: &&Term| {
        let plays_its_part = |other: &Term| (other.role == Role::Verb) == (term.role == Role::Verb);
        b.claim.terms.iter().any(|other| other.stem == term.stem && plays_its_part(other))
            || b.claim.dropped.contains(&term.stem)
    };
    let shared = a.claim.terms.iter().filter(is_shared);
    let (all, nouns) = (shared.clone().count(), shared.filter(|term| term.role != Role::Verb).count());

    let other_headings = differ(a.context.heading, b.context.heading);
    let (one_topic, one_place) = (leaf(notes[0]) == leaf(notes[1]), in_one_place(claims, notes));
    let is_vague = conflict == Conflict::Value && !picks_a_value(&a.claim, &b.claim);
    if differ(a.context.case, b.context.case) || (!one_place && (all == 0 || is_vague)) {
        return false;
    }
    let anonymous = a.claim.anonymous || b.claim.anonymous;
    // Sections that were written together are on different things, unless the sentences name one.
    let same_subject = a.claim.in_role(Role::Subject).all(|term| b.claim.has(term.stem))
        && b.claim.in_role(Role::Subject).all(|term| a.claim.has(term.stem));
    // So are those of one file, unless a heading has a date, as a journal's entries do.
    let is_undated = |note: &Note| note.headings.last().is_some_and(|it| !it.contains(char::is_numeric));
    let in_one_file = notes[0].file() == notes[1].file() && notes.into_iter().all(is_undated);
    // An order names no subject. Under "Release branches" and "Feature branches", or written at once, its heading is that.
    let [ours, theirs] = notes.map(|note| note.headings.last().and_then(|it| it.rsplit(' ').next()));
    let heading_is_the_subject = claims.iter().all(|it| it.claim.in_role(Role::Subject).next().is_none())
        && in_one_file
        && (ours == theirs || notes[0].created == notes[1].created);
    if other_headings
        && (in_one_file || notes[0].created == notes[1].created)
        && (!same_subject || conflict >= Conflict::Value || heading_is_the_subject)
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

fn in_one_place([a, b]: [&Placed; 2], notes: [&Note; 2]) -> bool {
    leaf(notes[0]) == leaf(notes[1]) && !differ(a.context.heading, b.context.heading)
}

fn differ(a: Option<u32>, b: Option<u32>) -> bool {
    a.is_some() && b.is_some() && a != b
}

/// Whether anything says that there is room for one value only. Two plain words may both apply.
fn picks_a_value(older: &Claim, newer: &Claim) -> bool {
    let names = |claim: &Claim, other: &Claim| {
        claim.terms.iter().any(|term| term.form == Form::Name && !other.has(term.stem))
    };
    newer.changed
        || [older, newer].iter().any(|claim| claim.exclusive || claim.verb == Some(Verb::Choosing))
        || names(older, newer)
        || names(newer, older)
}

/// The same for two claims that say the same, to the same readers.
fn gist(placed: &Placed, note: &Note) -> u64 {
    let claim = &placed.claim;
    let place = (claim.terms.len() < FULL_CLAIM).then(|| (leaf(note), placed.context.heading));
    let stems: Vec<Stem> = claim.terms.iter().map(|term| term.stem).collect();
    let log = (note.source.kind == SourceKind::Helix).then(|| note.source.path.as_os_str());
    let readers = (&note.scope, placed.context.case, note.role as u8, log);
    hash((claim.negated, claim.scope, stems, &claim.dropped, place, readers))
}

fn leaf(note: &Note) -> &str {
    note.topic.rsplit('/').next().unwrap_or_default()
}

fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}
