//! One lesson that a project wrote down several times, in other words each time.
//!
//! With no judge only notes of some length count. Between short ones a single word is the whole difference, and
//! the duplicate detector reads those closely, as it does copies that were edited.

use helix_bg_core::finding::{Draft, Kind, detail};
use helix_bg_core::purpose::Role;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::groups::{self, Group};
use super::{attribute, is_judged};
use crate::corpus::Corpus;
use crate::detect::caps::Cap;
use crate::detect::duplicate;
use crate::questions::{have_rival_facts, in_two_projects};

/// In agents' journals, five groups in six from this score on were repeats.
const ALIKE: f32 = 0.57;
const FEWEST_TERMS: usize = 12;
/// Below the measured precision, as how-to notes have more siblings than journals do.
const PRECISION: f32 = 0.6;
const REMARK_SENTENCES: usize = 2;
const MOST_PLAIN: usize = 30;
const LIKENESS: &str = "repeated";

#[derive(Serialize, Deserialize)]
struct Detail {
    likeness: String,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let (notes, similarity) = (corpus.notes, corpus.similarity);
    let mut groups = groups::judged(corpus, |[a, b]| notes[a].project == notes[b].project);
    let taken: FxHashSet<usize> = groups.iter().flat_map(|group| group.members.clone()).collect();
    let is_plain = |pair @ [a, b]: [usize; 2]| {
        pair.iter().all(|at| !taken.contains(at) && corpus.analysis(*at).terms().count() >= FEWEST_TERMS)
            && !in_two_projects(&notes[a], &notes[b])
            && pair.iter().all(|&at| corpus.is_entry(at) || is_one_remark(corpus, at))
            && (pair.iter().any(|&at| corpus.is_entry(at)) || !have_rival_facts(corpus, pair))
            && !is_edited_copy(corpus, pair)
    };
    groups.extend(groups::plain(corpus, |at| similarity.related_in_project(at), ALIKE, is_plain));
    groups.iter().filter_map(|group| draft(corpus, group)).collect()
}

pub fn cap(draft: &Draft, _: usize) -> Option<Cap> {
    is_repeat(draft).then(|| Cap { sort: LIKENESS.to_owned(), most: MOST_PLAIN })
}

/// The longer parts of documents are alike in their subject, and seldom repeats.
fn is_one_remark(corpus: &Corpus, at: usize) -> bool {
    let analysis = corpus.analysis(at);
    analysis.sentences.len() <= REMARK_SENTENCES && analysis.structure.code_blocks().next().is_none()
}

/// Whether half of the shorter note's sentences are in the other, so that the rest differs on purpose.
fn is_edited_copy(corpus: &Corpus, pair: [usize; 2]) -> bool {
    let [ours, theirs] = pair.map(|at| -> FxHashSet<&str> {
        corpus.analysis(at).sentences.iter().map(|it| &corpus.notes[at].text[it.range.clone()]).collect()
    });
    2 * ours.intersection(&theirs).count() >= ours.len().min(theirs.len())
}

fn draft(corpus: &Corpus, group @ Group { members, judged }: &Group) -> Option<Draft> {
    // What the agent always loads stays, and otherwise the fullest wording.
    let fullness = |&at: &usize| {
        let note = &corpus.notes[at];
        (note.role == Role::Loaded, corpus.similarity.terms.of(at).len(), note.last_written())
    };
    let kept = members.iter().copied().max_by_key(fullness)?;
    let others: Vec<usize> = members.iter().copied().filter(|&at| at != kept).collect();
    let precision = group.precision(corpus, PRECISION);
    let draft =
        duplicate::group(corpus, kept, &others, precision)?.with(&Detail { likeness: LIKENESS.to_owned() });
    Some(match judged {
        Some(judged) => attribute(draft, judged),
        None => Draft { summary: format!("{} No judge has read them.", draft.summary), ..draft },
    })
}

fn is_repeat(draft: &Draft) -> bool {
    draft.kind == Kind::Duplicate
        && detail::read::<Detail>(&draft.detail).is_some_and(|it| it.likeness == LIKENESS)
}

/// A group is one finding, though the duplicate detector may have raised its copies too.
pub(super) fn drop_doubles(drafts: &mut Vec<Draft>) {
    let cited =
        |draft: &Draft| -> FxHashSet<String> { draft.notes.iter().map(|it| it.note.clone()).collect() };
    let is_copy = |draft: &Draft| draft.kind == Kind::Duplicate && !is_repeat(draft);
    let copies: Vec<_> = drafts.iter().filter(|draft| is_copy(draft)).map(cited).collect();
    drafts.retain(|draft| {
        !is_repeat(draft) || {
            let own = cited(draft);
            !copies
                .iter()
                .any(|copies| own.is_subset(copies) || (!is_judged(draft) && !own.is_disjoint(copies)))
        }
    });
    let repeats: Vec<_> = drafts.iter().filter(|draft| is_repeat(draft)).map(cited).collect();
    drafts.retain(|draft| {
        !is_copy(draft) || {
            let own = cited(draft);
            !repeats.iter().any(|repeats| own.is_subset(repeats))
        }
    });
}
