//! Compares two lists of lines, for an undo and for a merge.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::Algorithm;

/// After this the comparison settles for larger hunks, which are just as exact.
const LONGEST_COMPARISON: Duration = Duration::from_secs(2);

/// The stretches in which two lists differ, in the one and in the other.
pub fn differences<T: Eq + Ord + Hash>(
    algorithm: Algorithm,
    old: &[T],
    new: &[T],
) -> Vec<(Range<usize>, Range<usize>)> {
    let deadline = Some(Instant::now() + LONGEST_COMPARISON);
    let steps = similar::capture_diff_slices_deadline(algorithm, old, new, deadline);
    // From the lengths alone, so that each changed stretch is one hunk however it was reached.
    let (mut changes, mut i, mut j) = (Vec::<(Range<usize>, Range<usize>)>::new(), 0, 0);
    for step in steps {
        let (from, to) = (i..i + step.old_range().len(), j..j + step.new_range().len());
        (i, j) = (from.end, to.end);
        match changes.last_mut() {
            _ if step.tag() == similar::DiffTag::Equal => {}
            Some(last) if last.0.end == from.start => (last.0.end, last.1.end) = (i, j),
            _ => changes.push((from, to)),
        }
    }
    changes
}
