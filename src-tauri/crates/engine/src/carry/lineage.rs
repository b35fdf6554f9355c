//! Which versions of a note follow from which. No clock is asked, so a wrong one does no harm.

use std::collections::HashSet;

use helix_bg_core::finding::Whole;
use helix_bg_core::hash;
use serde::{Deserialize, Serialize};

use super::merge::{self, Line};

/// A machine that is further behind than this is shown a conflict where it could have had a merge.
const VERSIONS_WITH_LINES: usize = 32;
/// Machines that merge at the same time leave several nearest ancestors, which are merged in turn. These bound it.
const MOST_ANCESTORS: usize = 3;
const DEEPEST_MERGE: usize = 4;

/// Parents come before their children.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage(Vec<Version>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Version {
    /// A hash of the next two, so two machines that make one change make one version.
    id: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parents: Vec<String>,
    /// `None` is a deletion.
    digest: Option<String>,
    /// Of the label, and then of the text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lines: Vec<Line>,
}

/// What two machines' notes both come from.
#[derive(Debug, PartialEq)]
pub enum Base {
    /// No note, or none in common.
    Nothing,
    /// Its lines are empty if they are no longer kept.
    Note { digest: String, lines: Vec<Line> },
}

pub fn fingerprint(whole: &Whole) -> Vec<Line> {
    [vec![merge::line(&whole.label)], merge::lines(&whole.text)].concat()
}

impl Lineage {
    /// Records what the note is now, if that is not what every latest version says.
    pub fn settle(&mut self, whole: Option<&Whole>) {
        let (digest, heads) = (whole.map(Whole::digest), self.heads());
        if heads.iter().all(|head| head.digest == digest) && (whole.is_none() || !heads.is_empty()) {
            return;
        }
        let (parents, lines) = (self.latest(), whole.map(fingerprint).unwrap_or_default());
        self.0.push(Version { id: id(&parents, digest.as_deref()), parents, digest, lines });
        self.thin();
    }

    pub fn join(&mut self, other: &Self) {
        let own = self.ids();
        let new: Vec<Version> = other.0.iter().filter(|it| !own.contains(&*it.id)).cloned().collect();
        self.0.extend(new);
    }

    /// Whether it has every version that `other` has.
    pub fn covers(&self, other: &Self) -> bool {
        other.ids().is_subset(&self.ids())
    }

    /// The ids of the versions that no other follows, in order.
    pub fn latest(&self) -> Vec<String> {
        let mut ids: Vec<String> = self.heads().iter().map(|head| head.id.clone()).collect();
        ids.sort();
        ids
    }

    /// As it was when these were its latest versions.
    pub fn up_to(&self, latest: &[String]) -> Self {
        let mut wanted: HashSet<&String> = latest.iter().collect();
        for version in self.0.iter().rev() {
            if wanted.contains(&version.id) {
                wanted.extend(&version.parents);
            }
        }
        Self(self.0.iter().filter(|version| wanted.contains(&version.id)).cloned().collect())
    }

    /// The digest and the lines of each latest version that is not a deletion.
    pub fn living(&self) -> impl Iterator<Item = (&str, &[Line])> {
        self.heads().into_iter().filter_map(|head| Some((head.digest.as_deref()?, &head.lines[..])))
    }

    pub fn digests(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|version| version.digest.as_deref())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every id is right, every parent comes first, and `whole` is its latest state.
    pub fn leads_to(&self, whole: Option<&Whole>) -> bool {
        let (mut seen, digest) = (HashSet::new(), whole.map(Whole::digest));
        let is_sound = self.0.iter().all(|it| {
            it.id == id(&it.parents, it.digest.as_deref())
                && it.parents.iter().all(|parent| seen.contains(parent))
                && seen.insert(&it.id)
        });
        is_sound && !self.is_empty() && self.heads().iter().all(|head| head.digest == digest)
    }

    pub fn base(&self, other: &Self) -> Base {
        self.base_within(other, DEEPEST_MERGE)
    }

    fn base_within(&self, other: &Self, depth: usize) -> Base {
        let all = || self.0.iter().chain(&other.0);
        let lines = |digest: &str| {
            let mut same = all().filter(|it| it.digest.as_deref() == Some(digest));
            same.find(|it| !it.lines.is_empty()).map(|it| it.lines.clone()).unwrap_or_default()
        };
        let note = |digest: &str| Base::Note { digest: digest.to_owned(), lines: lines(digest) };
        // One may have passed through the other's very text by a way of its own, as when a folder was copied.
        if let (Some(digest), None) | (None, Some(digest)) = (self.passed_by(other), other.passed_by(self)) {
            return note(digest);
        }
        let theirs = other.ids();
        let shared = Self(self.0.iter().filter(|it| theirs.contains(&*it.id)).cloned().collect());
        if shared.is_empty() {
            let theirs: HashSet<&str> = other.digests().collect();
            return self.digests().rfind(|digest| theirs.contains(digest)).map_or(Base::Nothing, note);
        }
        let mut nearest = shared.heads();
        nearest.sort_by_key(|it| (&it.digest, &it.id));
        let mut nearest = nearest.into_iter().filter_map(|it| Some((&it.id, it.digest.as_deref()?)));
        let Some((id, first)) = nearest.next() else { return Base::Nothing };
        let (mut ids, mut digest, mut merged) = (vec![id.clone()], first.to_owned(), lines(first));
        for (id, next) in nearest.filter(|(_, it)| *it != first && depth > 0).take(MOST_ANCESTORS - 1) {
            let below = shared.up_to(&ids).base_within(&shared.up_to(std::slice::from_ref(id)), depth - 1);
            merged = match (below.lines(), &merged[..], &lines(next)[..]) {
                (below, [label, ours @ ..], [other, theirs @ ..]) => {
                    let base = below.get(1..).map_or_else(|| merge::common(ours, theirs), <[Line]>::to_vec);
                    let label = if below.first() == Some(label) { other } else { label };
                    [vec![*label], merge::merge(&base, ours, theirs).both].concat()
                }
                _ => Vec::new(),
            };
            digest.clear();
            ids.push(id.clone());
        }
        Base::Note { digest, lines: merged }
    }

    /// Its present digest, if a version that only `other` knows has it too.
    fn passed_by(&self, other: &Self) -> Option<&str> {
        let (own, (digest, _)) = (self.ids(), self.living().next()?);
        other
            .0
            .iter()
            .any(|it| it.digest.as_deref() == Some(digest) && !own.contains(&*it.id))
            .then_some(digest)
    }

    /// Drops the lines of old versions, and all those of a deleted note.
    fn thin(&mut self) {
        let kept = if self.0.last().is_some_and(|it| it.digest.is_some()) { VERSIONS_WITH_LINES } else { 0 };
        self.0.iter_mut().rev().skip(kept).for_each(|version| version.lines = Vec::new());
    }

    fn ids(&self) -> HashSet<&str> {
        self.0.iter().map(|version| &*version.id).collect()
    }

    fn heads(&self) -> Vec<&Version> {
        let followed: HashSet<&String> = self.0.iter().flat_map(|version| &version.parents).collect();
        self.0.iter().filter(|version| !followed.contains(&version.id)).collect()
    }
}

impl Base {
    pub fn lines(&self) -> &[Line] {
        if let Self::Note { lines, .. } = self { lines } else { &[] }
    }

    pub fn is(&self, whole: Option<&Whole>) -> bool {
        match (self, whole) {
            (Self::Note { digest, lines }, Some(whole)) => {
                *digest == whole.digest() || *lines == fingerprint(whole)
            }
            (base, whole) => *base == Self::Nothing && whole.is_none(),
        }
    }
}

fn id(parents: &[String], digest: Option<&str>) -> String {
    hash::hex([digest.unwrap_or_default()].into_iter().chain(parents.iter().map(String::as_str)))
}
