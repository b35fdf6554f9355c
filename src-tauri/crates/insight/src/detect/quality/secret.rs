//! Finds credentials stored in notes. No part of a draft holds one, not even its key.

use helix_bg_core::fault::FaultKind;
use helix_bg_core::finding::{Action, Draft, Edit, Entry, Key, Kind, Revision};
use helix_bg_core::hash;
use helix_bg_core::note::{Note, Target};
use helix_bg_core::phrase::count;
use helix_bg_core::secrets::{self, REDACTED};
use helix_bg_core::source::SourceKind;

use super::{Why, grouped};
use crate::corpus::Corpus;

/// An estimate: the public notes hold no secret, and raise none.
const PRECISION: f32 = 0.95;

/// So few digits of a hash tell one user's secrets apart, and are shared by countless guesses at any one.
const KEY_DIGITS: usize = 5;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let outside = corpus.faults.iter().filter(|fault| matches!(fault.kind, FaultKind::Secret));
    let holders = corpus.notes.iter().chain(outside.map(|fault| &fault.lines)).filter_map(|note| {
        let held = held_by(note);
        (!held.is_empty()).then_some(((&note.project, held), note))
    });
    grouped(holders).into_iter().map(|((_, held), notes)| draft(&held, &notes)).collect()
}

/// Whether `new` is about the secrets of `old`, a finding from when the key named only their kind and number.
pub fn is_same_secret(old: &Draft, new: &Draft) -> bool {
    let Key::Cluster(label) = &old.key else { return false };
    let is_unchanged = |note: &Target| old.notes.iter().any(|was| was.version == note.version);
    (old.kind, new.kind) == (Kind::Quality, Kind::Quality)
        && label.strip_prefix("secret ").is_some_and(|what| new.title.ends_with(what))
        && new.notes.iter().any(is_unchanged)
}

/// The kind and value of each distinct secret.
fn held_by(note: &Note) -> Vec<(&'static str, &str)> {
    let mut held = Vec::new();
    for text in [&note.text].into_iter().chain(&note.cites) {
        // A value that trails off, as in "Bearer eyJhbGci...", only shows the shape.
        let is_whole = |secret: &secrets::Secret| {
            secret.kind != "a credential" || !text[secret.range.end..].starts_with("...")
        };
        held.extend(
            secrets::find(text).into_iter().filter(is_whole).map(|secret| (secret.kind, &text[secret.range])),
        );
    }
    held.sort_unstable_by_key(|&(_, value)| value);
    held.dedup_by_key(|&mut (_, value)| value);
    held
}

fn draft(held: &[(&str, &str)], notes: &[&Note]) -> Draft {
    let (kind, distinct) = (held[0].0, held.len());
    let project = notes[0].project.as_deref().unwrap_or_default();
    let digest = hash::hex(held.iter().map(|(_, value)| *value));
    let key = Key::Natural(format!("secret {} {project}", &digest[..KEY_DIGITS]));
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
    let draft = Draft::new(Kind::Quality, key, title, PRECISION, notes)
        .summary(summary)
        .with(&Why { reason: "secret" })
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
    fn another_secret_in_the_same_place_is_another_finding() {
        let raise = |length| {
            World::new(&format!("mill/ci  2026-03-01  Use gh{}_{}.", "p", random(length)))
                .run(detect)
                .remove(0)
        };
        let (sample, live) = (raise(36), raise(37));
        assert_ne!(sample.key, live.key);
        let released = Draft { key: Key::Cluster("secret a GitHub token".into()), ..sample.clone() };
        assert!(is_same_secret(&released, &sample) && !is_same_secret(&released, &live));
    }

    #[test]
    fn a_sample_that_trails_off_is_not_raised() {
        check(
            detect,
            &format!("mill/ci  2026-03-01  Authorization: Bearer {}...", random(20)),
            "no findings",
        );
    }

    #[test]
    fn a_redacted_note_is_not_raised_again() {
        check(detect, "mill/ci  2026-03-01  Log in with GITHUB_TOKEN=[redacted] first.", "no findings");
    }
}
