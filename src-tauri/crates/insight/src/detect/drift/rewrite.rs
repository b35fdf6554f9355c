//! Puts one name in place of another, keeping the case, the ending and the article right.

use helix_bg_core::finding::Revision;
use helix_bg_text::grammar::Form;
use helix_bg_text::inflection::{form_of, inflect};
use helix_bg_text::lexicon::among;

use super::name::{Name, Use};

/// The name that the user keeps.
pub struct Wanted<'a> {
    name: &'a Name,
    /// Its last word as notes have inflected it, in lower case.
    attested: Vec<(Form, String)>,
}

impl<'a> Wanted<'a> {
    /// `spellings` are the name's uses in the notes.
    pub fn new<'b>(name: &'a Name, spellings: impl Iterator<Item = &'b str>) -> Self {
        let base = &name.words[name.words.len() - 1];
        let mut attested: Vec<(Form, String)> = Vec::new();
        for word in spellings.filter_map(|spelling| Name::new(spelling).words.pop()) {
            let form = form_of(&word, base).filter(|form| attested.iter().all(|(known, _)| known != form));
            attested.extend(form.map(|form| (form, word)));
        }
        Self { name, attested }
    }

    /// Rewrites one use of `old`, unless it is not prose or the wanted name has no such form.
    pub fn replace(&self, text: &str, old: &Name, found: &Use) -> Option<Revision> {
        let written = &text[found.range.clone()];
        let inflected = self.inflected(old, found.form).filter(|_| found.prose)?;
        let with = if self.name.is_identifier() { inflected } else { in_case_of(written, old, &inflected) };
        // The article may stand before emphasis, or at the end of the line above.
        let before = text[..found.range.start].trim_end_matches(['*', '(']).trim_end();
        let word = before.rsplit(|c: char| c.is_whitespace() || "(*".contains(c)).next().unwrap_or("");
        let start = before.len() - word.len();
        let mid_sentence = text[..start].trim_end_matches(' ').ends_with(char::is_lowercase);
        // A capital in mid-sentence is a letter, as in "plan A".
        if !matches!(word, "a" | "an" | "A" | "An" | "AN") || (word == "A" && mid_sentence) {
            return Some(Revision::Replace { range: found.range.clone(), with });
        }
        let n = if is_shouted(written) && is_shouted(&with) && word != "a" { "N" } else { "n" };
        let n = if starts_with_vowel_sound(&self.name.label) { n } else { "" };
        let with = format!("{}{n}{}{with}", &word[..1], &text[before.len()..found.range.start]);
        Some(Revision::Replace { range: start..found.range.end, with })
    }

    fn inflected(&self, old: &Name, form: Form) -> Option<String> {
        let label = &self.name.label;
        let base = &self.name.words[self.name.words.len() - 1];
        // A name that notes only ever use in the plural has that as its label.
        let number = |name: &Name| Form::of(&name.words[name.words.len() - 1]);
        let form = if form == Form::Base { number(old) } else { form };
        if form == number(self.name) {
            return Some(label.clone());
        }
        // Any noun has a plural, but only the notes can show that the name is also a verb.
        let word = match self.attested.iter().find(|(known, _)| *known == form) {
            _ if self.name.is_identifier() || number(self.name) != Form::Base => return None,
            Some((_, word)) => word.clone(),
            None if form == Form::S => inflect(base, form),
            None => return None,
        };
        let kept = base.chars().zip(word.chars()).take_while(|(a, b)| a == b).count();
        let label = label.chars().take(label.chars().count().saturating_sub(base.chars().count()) + kept);
        Some(label.chain(word.chars().skip(kept)).collect())
    }
}

/// `new` with the capitals that `written` adds to the label of `old`.
fn in_case_of(written: &str, old: &Name, new: &str) -> String {
    let capital = |word: &str| word.starts_with(char::is_uppercase);
    let capitalised = |word: &str| match word.chars().skip(1).any(char::is_uppercase) {
        true => word.to_owned(),
        false => helix_bg_core::phrase::capitalised(word),
    };
    if capital(&old.label) || !capital(written) {
        new.to_owned()
    } else if is_shouted(written) {
        new.to_uppercase()
    } else if written.split_whitespace().nth(1).is_some_and(capital) {
        new.split(' ').map(capitalised).collect::<Vec<_>>().join(" ")
    } else {
        capitalised(new)
    }
}

fn is_shouted(text: &str) -> bool {
    !text.contains(char::is_lowercase)
}

fn starts_with_vowel_sound(label: &str) -> bool {
    const SILENT_H: [&str; 4] = ["hour", "honest", "honor", "honour"];
    const SOUNDS_LIKE_YOU: [&str; 9] = ["uni", "use", "usa", "usu", "uti", "uri", "ubi", "eu", "one"];
    let first = label.split([' ', '-', '_']).next().unwrap_or(label);
    let lower = first.to_lowercase();
    if is_shouted(first) && !is_pronounced(&lower) {
        // An abbreviation is spelt out: an SSH key, a URL.
        return first.starts_with(|c| "AEFHILMNORSX".contains(c));
    }
    let prefix_un = ["unin", "unim", "unid"].iter().any(|start| lower.starts_with(start));
    let consonant = SOUNDS_LIKE_YOU.iter().any(|start| lower.starts_with(start)) && !prefix_un;
    SILENT_H.iter().any(|start| lower.starts_with(start))
        || (lower.starts_with(|c| "aeiou".contains(c)) && !consonant)
}

/// Whether an abbreviation opens with a whole syllable, and so is said as a word: a REST proxy, a SCIM client.
fn is_pronounced(lower: &str) -> bool {
    let is_vowel = |c: char| "aeiou".contains(c);
    let (onset, rest) = lower.split_at(lower.find(is_vowel).unwrap_or(lower.len()));
    (onset.len() == 1 || among("fl fr sc sh sk sl sm sn sp st sw", onset))
        && rest.contains(|c: char| c.is_alphabetic() && !is_vowel(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str, old: &str, new: &str, attested: &[&str]) -> String {
        let (old, new) = (Name::new(old), Name::new(new));
        let wanted = Wanted::new(&new, attested.iter().copied());
        let mut result = text.to_owned();
        for found in old.uses(text).iter().rev() {
            if let Some(Revision::Replace { range, with }) = wanted.replace(text, &old, found) {
                result.replace_range(range, &with);
            }
        }
        result
    }

    #[test]
    fn case_number_and_article_follow_the_old_name() {
        let text =
            "Minions restart. A minion is a **minion**; the minion's log and both minions' logs. A MINION.";
        let want =
            "Agents restart. An agent is an **agent**; the agent's log and both agents' logs. AN AGENT.";
        assert_eq!(rewritten(text, "minion", "agent", &[]), want);
        assert_eq!(
            rewritten("# Work Orders\nAn open work\norder.", "work order", "job entry", &[]),
            "# Job Entries\nAn open job entry."
        );
        assert_eq!(rewritten("An account, an account.", "account", "user", &[]), "A user, a user.");
        assert_eq!(
            rewritten("Use a login, or two logins.", "login", "SSH key", &[]),
            "Use an SSH key, or two SSH keys."
        );
        assert_eq!(rewritten("In plan A minions wait.", "minion", "agent", &[]), "In plan A agents wait.");
        assert_eq!(rewritten("Où est le café? Cafés!", "café", "bar", &[]), "Où est le bar? Bars!");
    }

    #[test]
    fn an_abbreviation_takes_the_article_of_its_sound() {
        for wanted in ["a REST proxy", "a SCIM bridge", "an LDAP proxy", "an SSO proxy", "an SLA", "an API"] {
            let name = wanted.split_once(' ').unwrap().1;
            assert_eq!(rewritten("Add a gateway", "gateway", name, &[]), format!("Add {wanted}"));
        }
    }

    #[test]
    fn a_verb_ending_is_kept_only_if_notes_use_the_new_name_so() {
        let text = "Brewing is slow, so it brews what was brewed.";
        assert_eq!(
            rewritten(text, "brew", "prep", &["prepping"]),
            "Prepping is slow, so it preps what was brewed."
        );
    }

    #[test]
    fn a_name_known_only_in_the_plural_replaces_only_plurals() {
        assert_eq!(rewritten("Two slots, one slot.", "slot", "lanes", &[]), "Two lanes, one slot.");
        assert_eq!(rewritten("Two lanes.", "lanes", "slot", &[]), "Two slots.");
    }

    #[test]
    fn code_paths_addresses_links_and_quotations_are_left_alone() {
        let text = "`minion` and `a minion b`, src/minion/x.rs, minion.toml, --minion, minion_id, MinionPool, $minion,
            minion(), salt-minion, https://example.com/minion, [the minion](minion), [[minion]], \"no minion found\",
            <a minion>, run --role minion, minion --help, minion = 3, dominion.\n\n```\nminion\n```\n\n    minion\n";
        assert_eq!(rewritten(text, "minion", "agent", &[]), text);
    }

    #[test]
    fn an_identifier_is_replaced_only_as_it_is_spelt() {
        let text = "Send page_mark, not `page_mark`, PAGE_MARK or last_page_mark.";
        let want = "Send nextToken, not `page_mark`, PAGE_MARK or last_page_mark.";
        assert_eq!(rewritten(text, "page_mark", "nextToken", &[]), want);
    }
}
