//! The finding for two sentences in conflict, and the edits that leave one of them standing.

use std::ops::Range;

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind, Revision};
use helix_bg_core::phrase::shorten;
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets::{self, Masked};
use helix_bg_text::inflection::singular;
use helix_bg_text::markdown::overlaps;
use helix_bg_text::marks::SUPERSEDED;
use helix_bg_text::words::{Piece, offset, pieces};
use serde::Serialize;

use super::claim::{claims, without_label};
use super::conflict::{Conflict, conflict};
use super::lexicon::{Class, Lexicon};
use super::tokens::clauses;
use crate::corpus::Corpus;
use crate::file::is_instruction;
use crate::mend;

/// From this precision on, a finding may break the daily limit on notifications.
const URGENT: f32 = 0.85;

/// A note's position, and the range of one of its sentences.
type Sentence = (usize, Range<usize>);

#[derive(Serialize)]
struct Detail<'a> {
    older: &'a Masked,
    newer: &'a Masked,
}

pub fn draft(corpus: &Corpus, older: Sentence, newer: Sentence, precision: f32) -> Draft {
    let (was, is) = (&corpus.notes[older.0], &corpus.notes[newer.0]);
    let entry = format!(
        "decision: {}.\nThis replaces: “{}”.",
        quote(corpus, &newer, 200),
        quote(corpus, &older, 200)
    );
    let title = format!("“{}” or “{}”?", quote(corpus, &older, 56), quote(corpus, &newer, 56));
    let place = match (secrets::mask(&was.topic), secrets::mask(&is.topic)) {
        (a, b) if a == b => format!("Two notes in {a} disagree."),
        (a, b) => format!("A note in {a} disagrees with a newer one in {b}."),
    };
    let said = [&older, &newer].map(|(note, range)| corpus.quote(*note, range.clone()));
    let key = Key::unordered([was.id.as_str(), is.id.as_str()]);
    let mut draft = Draft::new(Kind::Contradiction, key, title, precision, &[was, is])
        .summary(format!(
            "{place} An agent that holds both may follow either. Dismiss this if both are true."
        ))
        .evidence(Evidence::Pair)
        .mark(was, &*said[0])
        .mark(is, &*said[1])
        .with(&Detail { older: &said[0], newer: &said[1] });
    draft.urgent = precision >= URGENT;
    draft.actions.extend(overrule(corpus, &older, &newer).into_iter().take(2));
    let reversed = overrule(corpus, &newer, &older).into_iter().next();
    draft
        .actions
        .extend(reversed.map(|action| Action { label: "Keep the older instead".to_owned(), ..action }));
    draft.action(Action::record(
        "Record the change",
        [Entry::beside(is, entry).tagged("decision").linking([was, is])],
    ))
}

/// On one line, with no label or emphasis.
pub fn plain(corpus: &Corpus, (note, range): Sentence) -> Masked {
    let sentence = corpus.quote(note, range);
    Masked::new(&without_label(&sentence).replace("**", "").split_whitespace().collect::<Vec<_>>().join(" "))
}

fn quote(corpus: &Corpus, sentence: &Sentence, limit: usize) -> String {
    shorten(plain(corpus, sentence.clone()).trim_end_matches('.'), limit)
}

/// The ways to make `wrong` give way to `right`, best first. A record of the past has none.
fn overrule(corpus: &Corpus, wrong: &Sentence, right: &Sentence) -> Vec<Action> {
    let note = &corpus.notes[wrong.0];
    if note.role == Role::Record {
        return Vec::new();
    }
    let mark = (note.role != Role::Loaded && !is_instruction(note)).then(|| {
        let holds = quote(corpus, right, 200);
        let line = match corpus.analysis(wrong.0).sentences.len() {
            0..=2 => format!("{SUPERSEDED}. What holds: {holds}."),
            _ => format!("{SUPERSEDED} in part. What holds: {holds}. Not: “{}”.", quote(corpus, wrong, 120)),
        };
        Action::new("Mark the older as superseded", [Edit::revise(note, [Revision::Prepend { line }])])
    });
    let mended = correct(corpus, wrong, right).or_else(|| take_out(corpus, wrong, right));
    mended.into_iter().chain(mark).chain([mend::rewrite(note, wrong.1.clone())]).collect()
}

/// Where the two differ in one amount, puts the right one in.
fn correct(corpus: &Corpus, wrong: &Sentence, right: &Sentence) -> Option<Action> {
    let lexicon = &mut Lexicon::default();
    let [old, new] = [wrong, right].map(|(note, range)| &corpus.notes[*note].text[range.clone()]);
    let [was, is] = [old, new].map(|sentence| claims(without_label(sentence), lexicon));
    let holds_a_secret =
        [wrong, right].iter().any(|(note, range)| overlaps(&corpus.analysis(*note).secrets, range));
    if holds_a_secret || !was.iter().any(|a| is.iter().any(|b| conflict(a, b) == Some(Conflict::Amount))) {
        return None;
    }
    let (ours, theirs) = (amounts(old, lexicon), amounts(new, lexicon));
    let (a, b) = (sole(&ours, &theirs)?, sole(&theirs, &ours)?);
    // "Two approvals" becomes "one approval".
    let [from, to] = match a.counted.zip(b.counted) {
        Some((x, y)) if x != y && singular(x) == singular(y) => {
            [through(old, a.text, x), through(new, b.text, y)]
        }
        _ => [a.text, b.text],
    };
    let note = &corpus.notes[wrong.0];
    let start = offset(&note.text, from);
    let edit = mend::correct(note, start..start + from.len(), to)?;
    Some(Action::new(format!("Update the older to {}", shorten(to, 30)), [edit]))
}

fn take_out(corpus: &Corpus, wrong: &Sentence, right: &Sentence) -> Option<Action> {
    let note = &corpus.notes[wrong.0];
    // Its other claims may be true.
    if claims(without_label(&note.text[wrong.1.clone()]), &mut Lexicon::default()).len() > 1 {
        return None;
    }
    Some(match mend::take_out(note, wrong.1.clone())? {
        Edit::Retire { .. } => {
            Action::new("Retire the older", [Edit::retire(note, Some(&corpus.notes[right.0]))])
        }
        edit => Action::new("Remove the older statement", [edit]),
    })
}

/// A number or a version as it is written, with its unit.
struct Amount<'a> {
    text: &'a str,
    /// The word after it.
    counted: Option<&'a str>,
}

fn amounts<'a>(sentence: &'a str, lexicon: &mut Lexicon) -> Vec<Amount<'a>> {
    let all: Vec<Piece> = pieces(sentence).map(|(_, piece)| piece).collect();
    let mut found = Vec::new();
    for (at, piece) in all.iter().enumerate() {
        let (Piece::Word(word) | Piece::Code(word)) = *piece else { continue };
        let (read, _) = clauses(word, lexicon);
        if !read[0].first().is_some_and(|token| matches!(token.entry.class, Class::Number(_))) {
            continue;
        }
        let next = match all[at..] {
            [Piece::Word(_), Piece::Sign(' '), Piece::Word(next), ..] => Some(next),
            _ => None,
        };
        found.push(match next.filter(|next| lexicon.entry(&next.to_lowercase()).unit.is_some()) {
            Some(unit) => Amount { text: through(sentence, word, unit), counted: None },
            None => Amount { text: word, counted: next },
        });
    }
    found
}

/// The one amount that `others` lacks, if there is just one.
fn sole<'a, 'b>(amounts: &'b [Amount<'a>], others: &[Amount]) -> Option<&'b Amount<'a>> {
    let mut own = amounts.iter().filter(|amount| others.iter().all(|other| other.text != amount.text));
    own.next().filter(|_| own.next().is_none())
}

/// The part of `sentence` from its slice `first` to the end of its slice `last`.
fn through<'a>(sentence: &'a str, first: &str, last: &str) -> &'a str {
    &sentence[offset(sentence, first)..offset(sentence, last) + last.len()]
}
