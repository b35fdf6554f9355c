//! Gathers notes that repeat each other into groups, by a judge's word or by plain likeness.
//!
//! One note may hold two lessons, so a chain of repeats is no group. Two groups join only while they are alike
//! as wholes, and few of the pairs between them were judged to differ.

use helix_bg_core::question::{Judgement, Relation};
use helix_bg_text::grammar;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::Corpus;
use crate::detect::duplicate::Outline;
use crate::questions::is_current;
use crate::similarity::Neighbour;

/// A finding with more notes cannot be checked.
const MOST_MEMBERS: usize = 24;
/// Between two groups, so many pairs must have been judged to repeat for each that was not.
const REPEATS_PER_DENIAL: usize = 2;
/// The mean score below which two groups stay apart, unless most of their pairs were judged to repeat.
const LEAST_JUDGED: f32 = 0.25;
/// How far the mean score between two groups may fall below the bar for one pair.
const SLACK: f32 = 0.08;
/// A pair that is not this far above its notes' other neighbours only fills in one template.
const STANDS_OUT: f32 = 0.08;
/// Parts of documents often do say the same, and in the field trial their owner would seldom have cared.
const PRECISION_OF_PARTS: f32 = 0.3;
/// The [`own_overlap`] from which two lines of Markdown say one thing.
pub const OWN_WORDS: f32 = 0.4;

pub struct Group<'a> {
    pub members: Vec<usize>,
    /// The answer about its closest pair.
    pub judged: Option<&'a Judgement>,
}

impl Group<'_> {
    /// `plain` holds for notes that no judge has read.
    pub fn precision(&self, corpus: &Corpus, plain: f32) -> f32 {
        match self.members.iter().any(|&at| corpus.is_entry(at)) {
            true => self.judged.map_or(plain, |judged| judged.by.confidence),
            false => PRECISION_OF_PARTS,
        }
    }
}

/// The groups that judges have made of the pairs that `count`, closest first. No note is in two.
pub fn judged<'a>(corpus: &Corpus<'a>, counts: impl Fn([usize; 2]) -> bool) -> Vec<Group<'a>> {
    let (notes, answers) = (corpus.notes, corpus.answers);
    let mut pairs: Vec<_> =
        answers.sure_of(notes, Relation::Repeats).into_iter().map(|(pair, _)| pair).collect();
    pairs.retain(|&[a, b]| {
        is_current(corpus, a) && is_current(corpus, b) && corpus.meet(&notes[a], &notes[b]) && counts([a, b])
    });
    let may_join = |pairs: &[[usize; 2]]| {
        let said =
            pairs.iter().filter_map(|&[a, b]| answers.between(notes, a, b)).filter(|it| it.answer.sure);
        let (repeats, denials): (Vec<_>, Vec<_>) =
            said.partition(|it| it.answer.relation == Relation::Repeats);
        repeats.len() > REPEATS_PER_DENIAL * denials.len()
            && (2 * repeats.len() >= pairs.len() || mean_score(corpus, pairs) >= LEAST_JUDGED)
    };
    let group =
        |(members, [a, b]): (Vec<usize>, [usize; 2])| Group { members, judged: answers.between(notes, a, b) };
    gather(corpus, pairs, may_join).into_iter().map(group).collect()
}

/// The groups of notes that score at least `bar` with one of their `nearest`, and that no judge has read.
pub fn plain<'a>(
    corpus: &Corpus<'a>,
    nearest: impl Fn(usize) -> &'a [Neighbour],
    bar: f32,
    counts: impl Fn([usize; 2]) -> bool,
) -> Vec<Group<'a>> {
    let (notes, similarity) = (corpus.notes, corpus.similarity);
    let read: FxHashSet<usize> = corpus.answers.pairs(notes).flat_map(|(pair, _)| pair).collect();
    // The middle of the list, as its top is full of a lesson that was learned many times.
    let usual =
        |note: usize| nearest(note).get(nearest(note).len().max(20) / 2).map_or(0.0, |near| near.score);
    let mut pairs = Vec::new();
    for a in (0..notes.len()).filter(|&a| notes[a].is_written()) {
        for &Neighbour { note: b, score } in nearest(a).iter().take_while(|near| near.score >= bar) {
            let is_read = read.contains(&a) && read.contains(&b) && notes[a].text != notes[b].text;
            if !is_read && similarity.meaning(a, b).is_some() && score - usual(a).min(usual(b)) >= STANDS_OUT
            {
                pairs.push([a.min(b), a.max(b)]);
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs.retain(|&pair @ [a, b]| {
        pair.iter().all(|&at| is_current(corpus, at) && !is_index(corpus, at))
            && corpus.meet(&notes[a], &notes[b])
            && counts(pair)
    });
    let may_join = |pairs: &[[usize; 2]]| {
        mean_score(corpus, pairs) >= bar - SLACK
            && pairs.iter().all(|&pair| is_alike_in_itself(corpus, pair) && !are_siblings(corpus, pair))
    };
    gather(corpus, pairs, may_join).into_iter().map(|(members, _)| Group { members, judged: None }).collect()
}

/// A heading counts towards a score, so the lines of a section, and of two with one title, always look alike.
fn is_alike_in_itself(corpus: &Corpus, pair @ [a, b]: [usize; 2]) -> bool {
    let [ours, theirs] = pair.map(|at| corpus.notes[at].headings.last());
    !corpus.in_one_section(a, b)
        && (ours.is_none() || ours != theirs || own_overlap(corpus, pair) >= OWN_WORDS)
}

/// A list of links has the words of every note that it leads to, and tells no lesson of its own.
fn is_index(corpus: &Corpus, at: usize) -> bool {
    let lines = corpus.notes[at].text.lines().filter(|line| !line.trim().is_empty()).count();
    let links = corpus.analysis(at).structure.links.len();
    lines > 2 && 2 * links >= lines
}

/// The heading of a journal's entry is made up each time. But two documents of one project have two subjects if each
/// one's title has a word of its own, however alike their texts are.
fn are_siblings(corpus: &Corpus, pair: [usize; 2]) -> bool {
    let [a, b] = pair.map(|at| &corpus.notes[at]);
    let [ours, theirs] = [a, b]
        .map(|note| note.text.trim_start().starts_with("# ").then(|| Outline::of(&note.text)).flatten());
    let differ = |(ours, theirs): (Outline, Outline)| {
        !ours.title.is_subset(&theirs.title) && !theirs.title.is_subset(&ours.title)
    };
    a.project == b.project && ours.zip(theirs).is_some_and(differ)
}

/// The share of two notes' own words, without their headings', that both use.
pub fn own_overlap(corpus: &Corpus, pair: [usize; 2]) -> f32 {
    let [ours, theirs] = pair.map(|at| {
        let mut stems: Vec<_> = corpus.analysis(at).terms().map(|term| term.stem).collect();
        stems.sort_unstable();
        stems
    });
    grammar::overlap(&ours, &theirs)
}

/// Each group with its closest pair. `may_join` is given every pair between two groups.
fn gather(
    corpus: &Corpus,
    pairs: Vec<[usize; 2]>,
    may_join: impl Fn(&[[usize; 2]]) -> bool,
) -> Vec<(Vec<usize>, [usize; 2])> {
    let mut pairs: Vec<_> =
        pairs.into_iter().map(|pair| (corpus.similarity.score(pair[0], pair[1]), pair)).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut groups, mut group_of) =
        (Vec::<(Vec<usize>, [usize; 2])>::new(), FxHashMap::<usize, usize>::default());
    for (_, pair) in pairs {
        let places = pair.map(|note| group_of.get(&note).copied());
        let [ours, theirs] =
            [0, 1].map(|i| places[i].map_or_else(|| vec![pair[i]], |place| groups[place].0.clone()));
        if ours == theirs || ours.len() + theirs.len() > MOST_MEMBERS {
            continue;
        }
        let between: Vec<[usize; 2]> =
            ours.iter().flat_map(|&a| theirs.iter().map(move |&b| [a, b])).collect();
        if !between.iter().all(|&[a, b]| corpus.meet(&corpus.notes[a], &corpus.notes[b]))
            || !may_join(&between)
        {
            continue;
        }
        let place = places.into_iter().flatten().min().unwrap_or_else(|| {
            groups.push((Vec::new(), pair));
            groups.len() - 1
        });
        places.into_iter().flatten().for_each(|place| groups[place].0.clear());
        groups[place].0 = [ours, theirs].concat();
        groups[place].0.sort_unstable();
        group_of.extend(groups[place].0.iter().map(|&note| (note, place)));
    }
    groups.retain(|(members, _)| !members.is_empty());
    groups
}

fn mean_score(corpus: &Corpus, pairs: &[[usize; 2]]) -> f32 {
    pairs.iter().map(|&[a, b]| corpus.similarity.score(a, b)).sum::<f32>() / pairs.len() as f32
}
