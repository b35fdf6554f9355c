//! Lays notes out in two dimensions by meaning.
//!
//! The method is UMAP's (McInnes, Healy and Melville, 2018): neighbours attract, and notes drawn at random
//! repel. It needs only each note's nearest notes, so it also works from words alone.

use std::f32::consts::TAU;

use crate::similarity::Similarity;

const NEIGHBOURS: usize = 10;
/// Passes over all links. Fewer are made of a large map, so that the work stays near `PULLS`.
const MOST_EPOCHS: usize = 200;
const FEWEST_EPOCHS: usize = 30;
const PULLS: usize = 10_000_000;
const PUSHES_PER_PULL: usize = 4;
const LONGEST_STEP: f32 = 4.0;
/// The width of the first layout, in the units of the forces.
const START_WIDTH: f32 = 10.0;
/// Rounds of averaging with neighbours that turn random places into a first layout.
const SMOOTHING_ROUNDS: usize = 40;
const MARGIN: f32 = 0.03;

type Place = [f32; 2];

struct Link {
    from: usize,
    to: usize,
    /// The share of epochs in which it pulls.
    strength: f32,
}

/// A place in the unit square for each of the first `notes` notes. The same notes get the same places.
pub fn layout(similarity: &Similarity, notes: usize) -> Vec<[f32; 2]> {
    let links = links(similarity, notes);
    let mut random = Random(0);
    let mut places = first_layout(&links, notes, &mut random);
    let epochs = (PULLS / links.len().max(1)).clamp(FEWEST_EPOCHS, MOST_EPOCHS);
    for epoch in 0..epochs {
        let rate = 1.0 - epoch as f32 / epochs as f32;
        for link in &links {
            if random.fraction() > link.strength {
                continue;
            }
            let step = force(places[link.from], places[link.to], rate, |squared| -2.0 / (1.0 + squared));
            shift(&mut places[link.from], step, 1.0);
            shift(&mut places[link.to], step, -1.0);
            for _ in 0..PUSHES_PER_PULL {
                let other = places[random.below(notes)];
                let push = |squared| 2.0 / ((0.01 + squared) * (1.0 + squared));
                let step = force(places[link.from], other, rate, push);
                shift(&mut places[link.from], step, 1.0);
            }
        }
    }
    ring_the_unlinked(&mut places, &links);
    fit(&mut places);
    places
}

/// Strength falls from a note's nearest neighbour to its farthest, so sparse and dense regions look alike.
fn links(similarity: &Similarity, notes: usize) -> Vec<Link> {
    let mut links = Vec::new();
    for from in 0..notes {
        let near = similarity.related(from).iter().filter(|near| near.note < notes && near.score > 0.0);
        let near: Vec<_> = near.take(NEIGHBOURS).collect();
        links.extend(near.iter().enumerate().map(|(rank, other)| Link {
            from,
            to: other.note,
            strength: (other.score / near[0].score).powi(2) / (1.0 + rank as f32 / 4.0),
        }));
    }
    links
}

/// Repeated averaging approaches the graph's smoothest coordinates, which keep related clusters together.
fn first_layout(links: &[Link], notes: usize, random: &mut Random) -> Vec<Place> {
    let mut places: Vec<Place> = (0..notes).map(|_| [random.fraction(), random.fraction()]).collect();
    for _ in 0..SMOOTHING_ROUNDS {
        let (mut sums, mut weights) = (places.clone(), vec![1.0; notes]);
        for link in links {
            for (a, b) in [(link.from, link.to), (link.to, link.from)] {
                shift(&mut sums[a], places[b], link.strength);
                weights[a] += link.strength;
            }
        }
        places = sums.iter().zip(weights).map(|(sum, weight)| sum.map(|x| x / weight)).collect();
    }
    // Ranks spread the notes evenly, where a few outliers would squeeze the rest into a dot.
    for axis in [0, 1] {
        let mut order: Vec<usize> = (0..notes).collect();
        order.sort_by(|&a, &b| places[a][axis].total_cmp(&places[b][axis]));
        for (rank, note) in order.into_iter().enumerate() {
            places[note][axis] = START_WIDTH * rank as f32 / notes as f32;
        }
    }
    places
}

/// The step that `a` takes along the line from `b`, given the force at their squared distance.
fn force(a: Place, b: Place, rate: f32, law: impl Fn(f32) -> f32) -> Place {
    let apart = [a[0] - b[0], a[1] - b[1]];
    let size = law(apart[0] * apart[0] + apart[1] * apart[1]);
    apart.map(|x| (size * x).clamp(-LONGEST_STEP, LONGEST_STEP) * rate)
}

fn shift(place: &mut Place, step: Place, times: f32) {
    *place = [place[0] + step[0] * times, place[1] + step[1] * times];
}

/// A note that is like no other goes on a ring around the rest, where it is taken for part of no cluster.
fn ring_the_unlinked(places: &mut [Place], links: &[Link]) {
    let mut linked = vec![false; places.len()];
    for link in links {
        (linked[link.from], linked[link.to]) = (true, true);
    }
    let (centre, _) = bounds(places);
    let distance = |note: usize| (places[note][0] - centre[0]).hypot(places[note][1] - centre[1]);
    let radius = 1.1 * (0..places.len()).filter(|&note| linked[note]).map(distance).fold(1.0, f32::max);
    let alone: Vec<usize> = (0..places.len()).filter(|&note| !linked[note]).collect();
    for (i, &note) in alone.iter().enumerate() {
        let (sine, cosine) = (TAU * i as f32 / alone.len() as f32).sin_cos();
        places[note] = [centre[0] + radius * cosine, centre[1] + radius * sine];
    }
}

/// Scales both axes alike into the unit square.
fn fit(places: &mut [Place]) {
    let (centre, width) = bounds(places);
    let scale = (1.0 - 2.0 * MARGIN) / width.max(f32::EPSILON);
    for place in places {
        *place = [0, 1].map(|axis| 0.5 + (place[axis] - centre[axis]) * scale);
    }
}

/// The centre and the side of the smallest square around all places.
fn bounds(places: &[Place]) -> (Place, f32) {
    let [x, y] = [0, 1].map(|axis| {
        places.iter().fold((f32::MAX, f32::MIN), |(low, high), p| (low.min(p[axis]), high.max(p[axis])))
    });
    ([x.0.midpoint(x.1), y.0.midpoint(y.1)], (x.1 - x.0).max(y.1 - y.0))
}

/// A linear congruential generator with Knuth's constants: the map must not change with a library's version.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    fn fraction(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }
}

#[cfg(test)]
mod tests {
    use helix_bg_core::cache::Cache;

    use super::*;
    use crate::fixture::World;
    use crate::similarity::Vectors;

    #[test]
    fn subjects_form_clusters_with_or_without_vectors() {
        let subjects = ["kiln glaze firing", "sail mast rigging", "yeast dough crust"];
        let line = |i: usize| format!("a  2026-03-01  {} w{i} v{}\n", subjects[i % 3], i % 15);
        let world = World::new(&(0..60).map(line).collect::<String>());
        let by_words = Similarity::build(&world.notes, Vectors::default(), &Cache::in_memory(), &|_| {});
        for similarity in [world.similarity(), by_words] {
            let places = layout(&similarity, 60);
            assert_eq!(places, layout(&similarity, 60));
            for a in 0..60 {
                let distance = |b: usize| (places[a][0] - places[b][0]).hypot(places[a][1] - places[b][1]);
                let mut others: Vec<usize> = (0..60).collect();
                others.sort_by(|&x, &y| distance(x).total_cmp(&distance(y)));
                assert!(others[..10].iter().all(|b| b % 3 == a % 3), "{a} lies among {others:?}");
            }
        }
    }

    #[test]
    fn few_or_unrelated_notes_still_get_places_of_their_own() {
        for notes in 0..5 {
            let places = layout(&Similarity::default(), notes);
            assert_eq!(places.len(), notes);
            assert!(places.iter().flatten().all(|x| (0.0..=1.0).contains(x)));
            assert!(places.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}
