//! What the headings and lead-ins above a sentence say about it.

use helix_bg_text::lexicon::among;
use helix_bg_text::words::{stem_id, words};

use super::lexicon::{Class, Lexicon};

#[derive(Clone, Copy, Default)]
pub struct Context {
    /// Stands for the heading.
    pub heading: Option<u32>,
    /// Stands for a heading or lead-in that names a case, such as "In submit handlers".
    pub case: Option<u32>,
    /// The environments and platforms that are named.
    pub scope: u16,
    /// What follows is shown and not meant.
    pub is_quoting: bool,
}

impl Context {
    pub fn under_heading(heading: &str, lexicon: &mut Lexicon) -> Self {
        let id = heading.contains(char::is_alphabetic).then(|| stem_id(heading));
        Self { heading: id, ..Self::default().narrowed(heading, lexicon) }
    }

    /// The context of what a line introduces.
    pub fn narrowed(self, line: &str, lexicon: &mut Lexicon) -> Self {
        let lower = line.to_lowercase();
        let all: Vec<&str> = words(&lower).map(|(_, word)| word).collect();
        let opener = all.first().map(|word| lexicon.entry(word).class);
        let names_a_case = matches!(opener, Some(Class::Preposition | Class::Condition));
        Self {
            heading: self.heading,
            case: names_a_case.then(|| stem_id(&all.join(" "))).or(self.case),
            scope: Some(scope(line, lexicon)).filter(|&scope| scope != 0).unwrap_or(self.scope),
            is_quoting: self.is_quoting || quotes(line),
        }
    }
}

/// Whether what follows a heading or a label is a mistake, an example or the past.
pub fn quotes(heading: &str) -> bool {
    const SIGNS: &str = "anti antipattern antipatterns don dont avoid never wrong bad mistake mistakes prohibited \
        forbidden example examples rejected alternatives history changelog evidence symptom symptoms";
    let lower = heading.to_lowercase();
    words(&lower).count() <= 3 && words(&lower).any(|(_, word)| among(SIGNS, word))
}

pub fn scope(text: &str, lexicon: &mut Lexicon) -> u16 {
    words(&text.to_lowercase()).fold(0, |scope, (_, word)| scope | lexicon.entry(word).scope)
}
