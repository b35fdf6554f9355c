//! Finds credentials stored in notes. No part of a draft holds one, not even its key.

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Key, Kind, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::count;
use helix_bg_core::secrets::{self, REDACTED};
use helix_bg_core::source::SourceKind;

use super::grouped;
use crate::corpus::Corpus;

/// An estimate: the public notes hold no secret, and raise none.
const PRECISION: f32 = 0.95;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let holders = corpus.notes.iter().filter_map(|note| {
        let held = held_by(note);
        (!held.is_empty()).then_some(((&note.project, held), note))
    });
    grouped(holders).into_iter().map(|((_, held), notes)| draft(held[0].0, held.len(), &notes)).collect()
}

/// The kind and value of each distinct secret.
fn held_by(note: &Note) -> Vec<(&'static str, &str)> {
    let mut held = Vec::new();
    for text in [&note.text].into_iter().chain(&note.cites) {
        held.extend(secrets::find(text).into_iter().map(|secret| (secret.kind, &text[secret.range])));
    }
    held.sort_unstable_by_key(|&(_, value)| value);
    held.dedup_by_key(|&mut (_, value)| value);
    held
}

fn draft(kind: &str, distinct: usize, notes: &[&Note]) -> Draft {
    let what = match distinct {
        1 => kind.to_owned(),
        _ => format!("{kind} and {}", count(distinct - 1, "more secret")),
    };
    let topic = secrets::mask(&notes[0].topic);
    let title = match notes.len() {
        1 => format!("A note in {topic} holds {what}"),
        n => format!("{n} notes hold {what}"),
    };
    let remains = if notes.iter().any(|note| note.source.kind == SourceKind::Helix) {
        "the old bytes stay in the log until helix compacts it"
    } else {
        "the old bytes stay in git's history and in any backup"
    };
    let summary = format!(
        "The agent can read it and repeat it. Redacting takes it out of the note, but {remains}, \
         so the key should be replaced."
    );
    let warning = format!("gotcha: never store credentials in notes; say where they are kept. {title}.");
    let draft = Draft::new(Kind::Quality, Key::Cluster(format!("secret {what}")), title, PRECISION, notes)
        .summary(summary)
        .detail("reason", "secret")
        .action(Action::new(
            format!("Redact {}", count(notes.len(), "note")),
            notes.iter().map(|n| redact(n)),
        ))
        .action(Action::record(
            "Record a warning",
            [Entry::insight(&notes[0].source, warning).tagged("gotcha")],
        ));
    Draft { urgent: true, ..notes.iter().fold(draft, |draft, note| draft.mark(note, REDACTED)) }
}

fn redact(note: &Note) -> Edit {
    let in_text = secrets::find(&note.text)
        .into_iter()
        .map(|secret| Revision::Replace { range: secret.range, with: REDACTED.to_owned() });
    // A cite is named by its masked form, as the draft is stored.
    let in_cites = note.cites.iter().filter(|cite| !secrets::find(cite).is_empty()).map(|cite| {
        let masked = secrets::mask(cite).into_owned();
        Revision::Cite { old: masked.clone(), new: masked }
    });
    Edit::revise(note, in_text.chain(in_cites))
}

#[cfg(test)]
mod tests {
    use helix_bg_fixture::random;

    use super::*;
    use crate::fixture::{World, check, describe};

    #[test]
    fn one_secret_is_one_finding_that_never_repeats_it() {
        let token = format!("gh{}_{}", "p", random(36));
        let mut world = World::new(&format!(
            "mill/ci  2026-03-01  Log in with {token} first.
             mill/cli  2026-03-02  Ask for a token.
             mill/ops  2026-03-03  The mirror needs it too."
        ));
        world.notes[2].cites.push(format!("https://host/x?t={token}"));
        let drafts = world.run(detect);
        assert_eq!(describe(&drafts), "0 2: 2 notes hold a GitHub token");
        assert!(!serde_json::to_string(&drafts).unwrap().contains(&token[4..12]));
        assert!(drafts[0].urgent && drafts[0].summary.contains("until helix compacts it"));
        let replaced = Revision::Replace { range: 12..52, with: REDACTED.to_owned() };
        assert_eq!(drafts[0].actions[0].edits[0], Edit::revise(&world.notes[0], [replaced]));
    }

    #[test]
    fn a_redacted_note_is_not_raised_again() {
        check(detect, "mill/ci  2026-03-01  Log in with GITHUB_TOKEN=[redacted] first.", "no findings");
    }
}
