//! The things that a judge is asked to do, and the answers that each allows.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// How does the newer of two notes relate to the older?
    Pair,
    /// Do these turns give one lasting instruction?
    Rule,
    /// Do the terms, which are the subject, name one thing in these notes?
    Terms,
    /// Do these notes share a subject, and what is it called?
    Theme,
    /// Does a note claim that a name exists? The subject is the name, and what the repository says of it.
    Name,
    /// Is the plan in the first note finished or replaced, going by itself and the later notes?
    Plan,
    /// How should a sentence read now? The subject is the sentence, and what has changed.
    Reword,
    /// Does a turn overrule the note, or make a decision that no note records?
    Turn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    Overrules,
    Repeats,
    Differs,
    Distinct,
    Same,
    Stale,
    Holds,
    Finished,
    Replaced,
    Open,
    Reworded,
    Decides,
}

impl Task {
    pub const ALL: [Self; 8] =
        [Self::Pair, Self::Rule, Self::Terms, Self::Theme, Self::Name, Self::Plan, Self::Reword, Self::Turn];

    pub fn name(self) -> &'static str {
        ["pair", "rule", "terms", "theme", "name", "plan", "reword", "turn"][self as usize]
    }

    /// The answers that it allows. The last says that there is nothing to report.
    pub fn relations(self) -> &'static [Relation] {
        use Relation::*;
        match self {
            Self::Pair => &[Overrules, Repeats, Differs, Distinct],
            Self::Rule => &[Repeats, Distinct],
            Self::Terms | Self::Theme => &[Same, Distinct],
            Self::Name => &[Stale, Holds],
            Self::Plan => &[Finished, Replaced, Open],
            Self::Reword => &[Reworded, Stale],
            Self::Turn => &[Overrules, Decides, Distinct],
        }
    }

    /// The id of the question whose subject, and then whose notes' digests, are `parts`.
    pub fn question_id<'a>(self, parts: impl IntoIterator<Item = &'a str>) -> String {
        hash::hex([self.name()].into_iter().chain(parts))
    }

    /// The JSON Schema of an answer without its id, for a judge whose output can be held to one.
    pub fn schema(self) -> Value {
        let (text, texts) =
            (json!({ "type": "string" }), json!({ "type": "array", "items": { "type": "string" } }));
        let mut fields = json!({ "reason": text, "relation": { "enum": self.relations() }, "sure": { "type": "boolean" } });
        match self {
            Self::Pair | Self::Plan | Self::Turn => fields["quotes"] = texts,
            Self::Rule => fields["turns"] = texts,
            _ => {}
        }
        if matches!(self, Self::Pair | Self::Rule | Self::Theme | Self::Reword | Self::Turn) {
            fields["text"] = text;
        }
        let required: Vec<&String> =
            fields.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
        json!({ "type": "object", "properties": fields, "required": required, "additionalProperties": false })
    }
}

impl Relation {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
