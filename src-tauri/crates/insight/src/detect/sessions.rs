//! Tells working sessions apart by the pauses between them.

use helix_bg_core::note::SESSION_GAP;
use jiff::Timestamp;

/// The sessions among `dated`, which is oldest first. `ended` is when a hook last saw one end.
pub fn sessions<T>(
    dated: &[T],
    time: impl Fn(&T) -> Timestamp,
    ended: Option<Timestamp>,
) -> impl Iterator<Item = &[T]> {
    dated.chunk_by(move |last, next| {
        let (last, next) = (time(last), time(next));
        next.duration_since(last) < SESSION_GAP && !ended.is_some_and(|mark| last <= mark && mark < next)
    })
}
