//! The exact nearest neighbours of every vector, kept in the cache and brought up to date.
//!
//! A pass compares only new points with the rest, and redoes the lists that lost a member. Lists depend
//! on nothing but the set of points, so any stored state is a valid start and gives a fresh build's result.

use std::ops::Range;

use helix_bg_core::cache::Cache;
use helix_bg_core::hash::Hash;
use helix_bg_core::progress::{Progress, Report};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

const SPACE: &str = "nearest-1";
/// The length of each of a point's two lists.
const KEPT: usize = 16;
/// One tile of the product is 1 MB, so it stays in the processor's cache.
const ROWS: usize = 256;
const COLUMNS: usize = 1024;
/// Pairs compared between two saves: about five seconds' work.
const SAVE_EVERY: usize = 1 << 28;

#[derive(Clone, Copy)]
pub struct Point<'a> {
    /// Stands for the vector and the project together.
    pub key: Hash,
    pub project: usize,
    pub vector: &'a [f32],
}

/// A point's nearest in its own project, and in the others: positions with cosines, best first.
pub type Lists = [Vec<(u32, f32)>; 2];

/// The points that have been compared with each other. Positions in `lists` are positions in `keys`.
#[derive(Default, Serialize, Deserialize)]
struct Settled {
    keys: Vec<Hash>,
    lists: Vec<Lists>,
}

/// The lists of each of `points`, whose keys all differ. `name` says which stored state to start from.
pub fn nearest(points: &[Point], name: &[u8], cache: &Cache, report: Report) -> Vec<Lists> {
    let position: FxHashMap<Hash, usize> = points.iter().enumerate().map(|(i, p)| (p.key, i)).collect();
    let mut settled: Settled = cache.get(SPACE, name).unwrap_or_default();
    let stored = settled.keys.len();
    let damaged = settled.retain(|key| position.contains_key(key));
    let kept = settled.keys.len();

    let mut order: Vec<usize> = settled.keys.iter().map(|key| position[key]).collect();
    let mut is_new = vec![true; points.len()];
    order.iter().for_each(|&i| is_new[i] = false);
    order.extend((0..points.len()).filter(|&i| is_new[i]));
    let ordered: Vec<Point> = order.iter().map(|&i| points[i]).collect();

    let total = damaged.len() + points.len() - kept;
    for (i, rows) in damaged.chunks(ROWS).enumerate() {
        report(Progress::Comparing { done: i * ROWS, total });
        settled.compare(&ordered, rows, 0..kept, false);
    }
    let mut unsaved = damaged.len() * kept;
    for start in (kept..points.len()).step_by(ROWS) {
        if unsaved >= SAVE_EVERY {
            cache.put(SPACE, name, &settled);
            unsaved = 0;
        }
        report(Progress::Comparing { done: damaged.len() + start - kept, total });
        let end = points.len().min(start + ROWS);
        let rows: Vec<usize> = (start..end).collect();
        settled.keys.extend(ordered[start..end].iter().map(|point| point.key));
        settled.lists.resize(end, Lists::default());
        settled.compare(&ordered, &rows, start..end, false);
        settled.compare(&ordered, &rows, 0..start, true);
        unsaved += rows.len() * end;
    }
    if kept != stored || kept != points.len() {
        cache.put(SPACE, name, &settled);
    }

    let mut found = vec![Lists::default(); points.len()];
    for (mut lists, &i) in settled.lists.into_iter().zip(&order) {
        lists.iter_mut().flatten().for_each(|(other, _)| *other = order[*other as usize] as u32);
        found[i] = lists;
    }
    found
}

impl Settled {
    /// Drops the points that are gone. Returns those that had one in a list, with their lists emptied.
    fn retain(&mut self, is_present: impl Fn(&Hash) -> bool) -> Vec<usize> {
        let Self { keys, lists } = std::mem::take(self);
        let mut moved: Vec<Option<u32>> = Vec::new();
        for (key, lists) in keys.into_iter().zip(lists) {
            let present = is_present(&key);
            moved.push(present.then_some(self.keys.len() as u32));
            if present {
                self.keys.push(key);
                self.lists.push(lists);
            }
        }
        let mut damaged = Vec::new();
        for (i, lists) in self.lists.iter_mut().enumerate() {
            let renumber = |(other, _): &mut (u32, f32)| moved[*other as usize].map(|now| *other = now);
            if lists.iter_mut().flatten().try_for_each(renumber).is_none() {
                *lists = Lists::default();
                damaged.push(i);
            }
        }
        damaged
    }

    /// Offers each column to each row's lists and, if `mutual`, each row to each column's.
    fn compare(&mut self, points: &[Point], rows: &[usize], columns: Range<usize>, mutual: bool) {
        let left: Vec<&[f32]> = rows.iter().map(|&row| points[row].vector).collect();
        for start in columns.clone().step_by(COLUMNS) {
            let tile = start..columns.end.min(start + COLUMNS);
            let right: Vec<&[f32]> = points[tile.clone()].iter().map(|point| point.vector).collect();
            let mut others: Vec<(usize, [f32; 2])> =
                tile.clone().map(|column| (points[column].project, self.floors(column))).collect();
            for (&row, cosines) in rows.iter().zip(product(&left, &right).chunks(tile.len())) {
                let (project, mut floors) = (points[row].project, self.floors(row));
                for ((column, &cosine), other) in tile.clone().zip(cosines).zip(&mut others) {
                    let list = usize::from(project != other.0);
                    if cosine >= floors[list] && row != column {
                        self.offer(row, list, column, cosine);
                        floors = self.floors(row);
                    }
                    if mutual && cosine >= other.1[list] {
                        self.offer(column, list, row, cosine);
                        other.1 = self.floors(column);
                    }
                }
            }
        }
    }

    /// The least cosine that can enter each of a point's lists.
    fn floors(&self, point: usize) -> [f32; 2] {
        self.lists[point].each_ref().map(|list| list.get(KEPT - 1).map_or(f32::MIN, |last| last.1))
    }

    fn offer(&mut self, to: usize, list: usize, other: usize, cosine: f32) {
        let (keys, list) = (&self.keys, &mut self.lists[to][list]);
        // Keys break ties, so that the order of arrival does not.
        let rank = list.partition_point(|&(held, held_cosine)| {
            held_cosine > cosine || (held_cosine == cosine && keys[held as usize] < keys[other])
        });
        if rank < KEPT {
            list.truncate(KEPT - 1);
            list.insert(rank, (other as u32, cosine));
        }
    }
}

/// The cosine of each of `left` with each of `right`, a row for each of `left`.
pub fn product(left: &[&[f32]], right: &[&[f32]]) -> Vec<f32> {
    let (rows, columns, width) = (left.len(), right.len(), left.first().map_or(0, |vector| vector.len()));
    let (left, right) = (left.concat(), right.concat());
    let mut cosines = vec![0.0; rows * columns];
    if left.len() == rows * width && right.len() == columns * width {
        // SAFETY: `left` is rows × width and `right` is columns × width, as just checked, and is read
        // transposed. `cosines` is rows × columns, and no two of its elements alias.
        unsafe {
            let (a, b, c) = (left.as_ptr(), right.as_ptr(), cosines.as_mut_ptr());
            let (stride, out) = (width as isize, columns as isize);
            matrixmultiply::sgemm(rows, width, columns, 1.0, a, stride, 1, b, 1, stride, 0.0, c, out, 1);
        }
    }
    cosines
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use helix_bg_core::hash;

    use super::super::{dot, mean};
    use super::*;

    /// Every tenth vector repeats the one before, so that there are ties.
    fn vectors(count: usize) -> Vec<Vec<f32>> {
        let vector =
            |i: usize| hash::of([(i - usize::from(i % 10 == 9)).to_le_bytes()]).map(|x| f32::from(x) - 127.5);
        (0..count).map(|i| mean([&vector(i)[..]])).collect()
    }

    fn points(vectors: &[Vec<f32>], chosen: impl Iterator<Item = usize>) -> Vec<Point<'_>> {
        chosen
            .map(|i| Point { key: hash::of([i.to_string()]), project: i % 3, vector: &vectors[i] })
            .collect()
    }

    #[test]
    fn lists_are_the_true_nearest() {
        let vectors = vectors(1400);
        let points = points(&vectors, 0..1400);
        let lists = nearest(&points, b"", &Cache::in_memory(), &|_| {});
        for i in (0..1400).step_by(53) {
            for (list, elsewhere) in lists[i].iter().zip([false, true]) {
                let others = (0..1400).filter(|&j| j != i && (j % 3 != i % 3) == elsewhere);
                let mut best: Vec<f32> = others.map(|j| dot(&vectors[i], &vectors[j])).collect();
                best.sort_by(|a, b| b.total_cmp(a));
                assert_eq!(list.len(), KEPT);
                for (&(j, _), best) in list.iter().zip(best) {
                    assert!((dot(&vectors[i], &vectors[j as usize]) - best).abs() < 1e-5);
                }
            }
        }
    }

    #[test]
    fn an_update_gives_what_a_fresh_build_gives() {
        let (vectors, cache) = (vectors(700), Cache::in_memory());
        for (range, gap) in [(0..5, 9), (0..400, 7), (0..401, 7), (30..700, 11), (600..640, 2), (0..0, 1)] {
            let points = points(&vectors, range.rev().filter(|i| i % gap != 0));
            let fresh = nearest(&points, b"", &Cache::in_memory(), &|_| {});
            assert_eq!(nearest(&points, b"", &cache, &|_| {}), fresh);
        }
    }

    #[test]
    fn only_new_points_are_compared() {
        let (vectors, cache) = (vectors(301), Cache::in_memory());
        let compared = |count: usize| {
            let rows = Cell::new(0);
            nearest(&points(&vectors, 0..count), b"", &cache, &|progress| {
                if let Progress::Comparing { total, .. } = progress {
                    rows.set(total);
                }
            });
            rows.get()
        };
        assert_eq!([compared(300), compared(300), compared(301)], [300, 0, 1]);
    }
}
