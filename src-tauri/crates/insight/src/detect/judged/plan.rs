//! A plan that, by a judge's word, is finished or replaced, and that an agent could still take for work to do.

use helix_bg_core::finding::{Action, Draft, Edit, Entry, FieldKind, Key, Kind};
use helix_bg_core::note::{Note, Place};
use helix_bg_core::question::{Relation, find_quote};
use serde::Serialize;

use super::attribute;
use crate::corpus::Corpus;
use crate::questions::plans::{self, ARCHIVE, Plan};

#[derive(Serialize)]
struct Detail {
    reason: &'static str,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    plans::all(corpus).iter().filter_map(|plan| draft(corpus, plan)).collect()
}

fn draft(corpus: &Corpus, plan: &Plan) -> Option<Draft> {
    let judged = corpus.answers.get(&plan.question.id).filter(|judged| judged.answer.sure)?;
    let fate = match judged.answer.relation {
        Relation::Finished => "is finished",
        Relation::Replaced => "has been replaced",
        _ => return None,
    };
    let note = |&at: &usize| &corpus.notes[at];
    let parts: Vec<&Note> = plan.parts.iter().map(note).collect();
    let quotes = judged.answer.quotes.iter().skip(1);
    let later = plan.later.iter().map(note).zip(quotes).filter(|(_, quote)| !quote.is_empty());
    let cited: Vec<&Note> = parts.iter().copied().chain(later.map(|(note, _)| note)).collect();

    let (first, name) = (parts[0], plan.title(corpus));
    let topic = match (&first.place, &first.project) {
        (Place::Log { .. }, Some(project)) => format!("{project}/{ARCHIVE}"),
        _ => ARCHIVE.to_owned(),
    };
    let archive = Action::new("Move it to the archive", parts.iter().map(|note| Edit::move_to(note, &topic)));
    let entry = Entry::beside(first, format!("The plan “{name}” {fate}.")).linking([first]);
    let key = Key::Natural(format!("plan {}", first.id));
    let mut draft =
        Draft::new(Kind::Quality, key, format!("A plan {fate}: {name}"), judged.by.confidence, &cited)
            .summary("An agent that reads it may take it for work still to do.")
            .with(&Detail { reason: "finished-plan" })
            .action(archive.editable(FieldKind::Topic, &topic))
            .action(Action::new("Retire it", parts.iter().map(|note| Edit::retire(note, None))))
            .action(Action::record("Record that it is done with", [entry]));
    for quote in &judged.answer.quotes {
        if let Some(note) = cited.iter().find(|note| find_quote(&note.text, quote).is_some()) {
            draft = draft.mark(note, quote);
        }
    }
    Some(attribute(draft, judged))
}
