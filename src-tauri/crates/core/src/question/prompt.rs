//! A question in words. It starts with its task's instructions, so that a model can evaluate those once.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{Question, Shown, Task};
use crate::secrets::Masked;

macro_rules! instructions {
    ($file:literal) => {
        concat!(include_str!("instructions/common.txt"), "\n", include_str!(concat!("instructions/", $file)))
    };
}

impl Task {
    /// The start of every prompt of this task.
    pub fn instructions(self) -> &'static str {
        match self {
            Self::Pair => instructions!("pair.txt"),
            Self::Rule => instructions!("rule.txt"),
            Self::Terms => instructions!("terms.txt"),
            Self::Theme => instructions!("theme.txt"),
            Self::Name => instructions!("name.txt"),
            Self::Plan => instructions!("plan.txt"),
            Self::Reword => instructions!("reword.txt"),
            Self::Turn => instructions!("turn.txt"),
        }
    }
}

impl Question {
    /// All that a judge needs: [`Task::instructions`], and then [`Self::material`].
    pub fn prompt(&self) -> String {
        format!("{}\n{}", self.task.instructions(), self.material())
    }

    /// The part of the prompt that is this question's own.
    pub fn material(&self) -> String {
        let subject = match (self.task, &self.subject[..]) {
            (Task::Name, [name, found]) => Some(json!({ "name": name, "found": found })),
            (Task::Reword, [sentence, changed]) => Some(json!({ "sentence": sentence, "changed": changed })),
            (_, []) => None,
            (_, terms) => Some(json!({ "terms": terms })),
        };
        let turns = self.turns.iter().map(
            |turn| json!({ "id": turn.id, "conversation": turn.session, "day": day(turn.time), "after": turn.before, "text": turn.text }),
        );
        let lines = subject.into_iter().chain(self.notes.iter().map(note)).chain(turns);
        let lines: String = lines.map(|line| inert(&line) + "\n").collect();
        format!(
            "Question {}.{}\n{lines}That was all the material. Answer now, in JSON.",
            self.id,
            self.setting()
        )
    }

    fn setting(&self) -> &'static str {
        let (Task::Pair, [older, newer]) = (self.task, &self.notes[..]) else { return "" };
        match (&older.note.project, &newer.note.project) {
            (a, b) if a == b => " The notes apply in the same place.",
            (Some(_), Some(_)) => " The notes are of different projects.",
            _ => " The note with no project holds in every project, so the notes apply in the same place.",
        }
    }
}

fn note(Shown { note, headings, .. }: &Shown) -> Value {
    let mut fields = json!({
        "project": note.project.as_deref().map(Masked::new),
        "topic": Masked::new(&note.topic),
        "written": day(note.created),
    });
    if !headings.is_empty() {
        fields["under"] = json!(headings);
    }
    fields["text"] = json!(Masked::new(&note.text));
    fields
}

fn day(time: Option<Timestamp>) -> Option<String> {
    time.map(|time| time.strftime("%F").to_string())
}

/// One line of JSON in which no text can end a line, spell a chat template's marker such as `<|im_end|>` or
/// `[/INST]`, or have an agent read a file with `@`.
fn inert(value: &Value) -> String {
    static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([<@\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069])()|(\[)(/?[A-Z_]+\])")
            .expect("it is valid")
    });
    let escape = |found: &Captures| {
        let (_, [sign, rest]) = found.extract();
        sign.chars().map(|c| format!("\\u{:04x}", u32::from(c))).collect::<String>() + rest
    };
    ACTIVE.replace_all(&value.to_string(), escape).into_owned()
}
