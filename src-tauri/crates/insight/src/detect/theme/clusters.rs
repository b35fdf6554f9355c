//! Groups recent notes that are closer to each other than to what was written before.

use std::collections::BTreeMap;

use crate::similarity::{Similarity, TermId};

/// The mean affinity at which two groups join. From 0.07 to 0.11 does equally well on real notes.
pub const JOINED: f32 = 0.08;
/// How many older neighbours say how well a note's subject is already covered.
const OLDER_NEIGHBOURS: usize = 10;
/// Older notes that score below this are chance matches, and cover nothing.
const UNCOVERED: f32 = 0.2;
/// With few older notes there is little to measure, so every note counts as at least typically covered.
const FEW_OLDER_NOTES: usize = 100;
const TYPICALLY_COVERED: f32 = 0.28;
/// The lower quartile of affinity among unrelated notes. Any more is a style that all recent notes share.
const UNRELATED: f32 = -0.06;
/// Fewer recent notes may well be all on one subject.
const FEWEST_FOR_STYLE: usize = 12;
/// What sharing a term that has suddenly become common adds to the affinity of two notes.
const BURST_BONUS: f32 = 0.1;
/// The log-likelihood ratios between which a term's recent use goes from chance to a sure burst.
const BURST: std::ops::Range<f32> = 1.0..6.0;
/// A term of this weight is among a note's main words.
const MAIN_WEIGHT: f32 = 0.15;

/// How strongly each two of the recent notes belong to one new subject.
pub struct Affinity {
    size: usize,
    values: Vec<f32>,
}

impl Affinity {
    /// `recent` is one project's newest notes, `older` how many more it has, and `total` all written notes.
    pub fn of(similarity: &Similarity, recent: &[usize], older: usize, total: usize) -> Self {
        let least = if older < FEW_OLDER_NOTES { TYPICALLY_COVERED } else { UNCOVERED };
        let covered = |&note: &usize| {
            let near = similarity.related_in_project(note).iter().filter(|near| !recent.contains(&near.note));
            let scores = near.map(|near| near.score).chain(std::iter::repeat(UNCOVERED));
            (scores.take(OLDER_NEIGHBOURS).sum::<f32>() / OLDER_NEIGHBOURS as f32).max(least) - UNCOVERED
        };
        let covered: Vec<f32> = recent.iter().map(covered).collect();
        let bursts = bursts(similarity, recent, total);
        let size = recent.len();
        let mut values = vec![0.0; size * size];
        for i in 0..size {
            for j in 0..i {
                let burst = bursts.iter().map(|uses| uses[i].min(uses[j])).fold(0.0, f32::max);
                let score = similarity.score(recent[i], recent[j]);
                values[i * size + j] = score + BURST_BONUS * burst - covered[i].midpoint(covered[j]);
                values[j * size + i] = values[i * size + j];
            }
        }
        let mut sorted: Vec<f32> = (0..size).flat_map(|i| &values[i * size..i * size + i]).copied().collect();
        sorted.sort_by(f32::total_cmp);
        let style =
            sorted.get(sorted.len() / 4).filter(|_| size >= FEWEST_FOR_STYLE).map_or(0.0, |q| q - UNRELATED);
        values.iter_mut().for_each(|value| *value -= style.max(0.0));
        Self { size, values }
    }

    /// The mean affinity of one recent note with some others, all given by their position in `recent`.
    pub fn with(&self, one: usize, others: &[usize]) -> f32 {
        let others: Vec<f32> =
            others.iter().filter(|&&i| i != one).map(|i| self.values[one * self.size + i]).collect();
        others.iter().sum::<f32>() / others.len().max(1) as f32
    }

    /// Average linkage, largest group first.
    pub fn clusters(&self) -> Vec<Vec<usize>> {
        let pairs = (0..self.size).flat_map(|i| (i + 1..self.size).map(move |j| (i, j)));
        let mut distances: Vec<f32> = pairs.map(|(i, j)| 2.0 - self.values[i * self.size + j]).collect();
        let tree = kodama::linkage(&mut distances, self.size, kodama::Method::Average);
        let mut clusters: Vec<Vec<usize>> = (0..self.size).map(|i| vec![i]).collect();
        for step in tree.steps().iter().take_while(|step| 2.0 - step.dissimilarity >= JOINED) {
            let joined = [step.cluster1, step.cluster2].map(|i| std::mem::take(&mut clusters[i])).concat();
            clusters.push(joined);
        }
        clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.len()));
        clusters
    }
}

/// For each term that the recent notes use far more than the rest, how much it marks each of them, up to 1.
fn bursts(similarity: &Similarity, recent: &[usize], total: usize) -> Vec<Vec<f32>> {
    let terms = &similarity.terms;
    let mut uses: BTreeMap<TermId, f32> = BTreeMap::new();
    recent
        .iter()
        .flat_map(|&note| terms.of(note))
        .for_each(|&(term, _)| *uses.entry(term).or_default() += 1.0);
    let marks = |(term, seen): (TermId, f32)| {
        let expected = (terms.spread(term) * recent.len()) as f32 / total as f32;
        let surprise = seen * (seen / expected).ln() - (seen - expected);
        let strength = ((surprise - BURST.start) / (BURST.end - BURST.start)).min(1.0);
        let mark = |&note: &usize| strength * (terms.weight(note, term) / MAIN_WEIGHT).min(1.0);
        (seen >= 3.0 && seen > expected && strength > 0.0).then(|| recent.iter().map(mark).collect())
    };
    uses.into_iter().filter_map(marks).collect()
}
