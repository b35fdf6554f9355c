//! Loaded tokens and open faults over time.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use crate::store::TrendPoint;

pub const SPAN: SignedDuration = SignedDuration::from_hours(90 * 24);
/// A small plot shows no more steps than this.
const STEPS: i64 = 90;

/// The faults of all projects and the tokens of the heaviest, whenever any of them changed.
pub fn merged(trends: &[Vec<TrendPoint>]) -> Vec<TrendPoint> {
    let mut changes: Vec<(usize, &TrendPoint)> =
        trends.iter().enumerate().flat_map(|(i, trend)| trend.iter().map(move |point| (i, point))).collect();
    changes.sort_by_key(|(_, point)| point.time);
    let mut standing: HashMap<usize, &TrendPoint> = HashMap::new();
    let step = |same: &[(usize, &TrendPoint)], standing: &HashMap<usize, &TrendPoint>| TrendPoint {
        time: same[0].1.time,
        tokens: standing.values().map(|point| point.tokens).max().unwrap_or(0),
        faults: standing.values().map(|point| point.faults).sum(),
    };
    let mut all = Vec::new();
    for same in changes.chunk_by(|a, b| a.1.time == b.1.time) {
        standing.extend(same.iter().copied());
        all.push(step(same, &standing));
    }
    all
}

/// The first point, and the last of each of [`STEPS`] equal stretches of time.
pub fn thinned(trend: &[TrendPoint]) -> Vec<TrendPoint> {
    let [first, .., last] = trend else { return trend.to_vec() };
    let stretch = (last.time.as_second() - first.time.as_second()) / STEPS + 1;
    let place = |point: &TrendPoint| (point.time.as_second() - first.time.as_second()) / stretch;
    let lasts = trend[1..].chunk_by(|a, b| place(a) == place(b)).filter_map(<[_]>::last);
    std::iter::once(first).chain(lasts).copied().collect()
}

/// The point that held at `time`, or else the first.
pub fn at(trend: &[TrendPoint], time: Timestamp) -> Option<&TrendPoint> {
    trend.iter().rfind(|point| point.time <= time).or(trend.first())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(rows: impl IntoIterator<Item = (i64, u32, u32)>) -> Vec<TrendPoint> {
        let point =
            |(second, tokens, faults)| TrendPoint { time: Timestamp::constant(second, 0), tokens, faults };
        rows.into_iter().map(point).collect()
    }

    #[test]
    fn a_project_counts_with_its_last_point_until_it_changes() {
        let trends = [points([(1, 900, 2), (5, 100, 0)]), points([(3, 400, 3), (5, 400, 1)])];
        assert_eq!(merged(&trends), points([(1, 900, 2), (3, 900, 5), (5, 400, 1)]));
    }

    #[test]
    fn thinning_keeps_both_ends() {
        let dense = points((0..5000).map(|i| (i, i as u32, 0)));
        let thin = thinned(&dense);
        assert!(thin.len() <= STEPS as usize + 1);
        assert_eq!((thin.first(), thin.last()), (dense.first(), dense.last()));
    }
}
