//! Finds notes that say nothing: placeholders, unfilled templates and status chatter.
//!
//! One sentence of substance clears a note, as does a block of code, or a fact in its heading or front matter.

use std::sync::LazyLock;

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::count;
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets;
use helix_bg_text::lexicon::among;
use helix_bg_text::sentences::{code, sentences};
use helix_bg_text::words::words;
use regex::{Regex, RegexBuilder};

use super::{Why, grouped};
use crate::corpus::Corpus;

/// A longer note has had something written in it. The bound spares most notes the parsing.
const MAX_BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Noise {
    Placeholder,
    Template,
    Chatter,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let present = corpus.written().filter(|(_, note)| note.role != Role::Record);
    let noisy = present.filter_map(|(_, note)| Some(((classify(note)?, &note.project), note)));
    grouped(noisy).into_iter().map(|((noise, _), notes)| draft(noise, &notes)).collect()
}

pub fn classify(note: &Note) -> Option<Noise> {
    if note.text.len() > MAX_BYTES || !note.properties.is_empty() || !code(&note.text, true).is_empty() {
        return None;
    }
    // A shell that does not expand a template does not expand its `\n` either.
    let text = note.text.replace("\\n", "\n");
    if is_template(&text, note) {
        return Some(Noise::Template);
    }
    let (headings, body): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.starts_with('#'));
    let body = body.join("\n");
    let said: Vec<&str> = sentences(&body).into_iter().map(|range| &body[range]).collect();
    let is_title =
        |heading: &&str| words(heading).filter(|(_, w)| !w.starts_with(char::is_numeric)).count() <= 3;
    let above = note.headings.last().map(String::as_str);
    if said.is_empty() || !headings.iter().chain(&above).all(is_title) {
        return None;
    }
    // Under a heading such as "Definition of done", "All tests pass" is a rule.
    let in_context = !note.headings.is_empty() || headings.iter().any(|h| h.contains(char::is_alphabetic));
    if said.iter().all(|sentence| is_placeholder(sentence)) {
        Some(Noise::Placeholder)
    } else {
        let empty = |sentence: &&str| is_chatter(sentence) || is_placeholder(sentence);
        (!in_context && said.iter().all(empty)).then_some(Noise::Chatter)
    }
}

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).case_insensitive(true).ignore_whitespace(true).build().expect("a valid pattern")
}

/// The words in lower case, with one space between them.
fn plain(sentence: &str) -> String {
    words(&sentence.replace('_', " ")).map(|(_, word)| word.to_lowercase()).collect::<Vec<_>>().join(" ")
}

fn is_template(text: &str, note: &Note) -> bool {
    static SLOT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\$\(date[^)]*\) | \$?\{\{?[a-z0-9_.:\ -]+\}\}? | <%.*?%> | yyyy-mm-dd
            | \[[a-z][a-z\ /,'?.-]{2,}\]($|[^(\[\]:]) | <[a-z]+([\ _-][a-z]+)+>",
        )
    });
    static LABEL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^[^a-z\n]*([a-z]+\ ?){1,3}\**: | ^\#+(\ [a-z]+){1,2}$"));
    static ON_PURPOSE: LazyLock<Regex> =
        LazyLock::new(|| pattern("template|format|example|pattern|convention|naming|syntax|usage|style"));
    let slots = SLOT.find_iter(text).count();
    if slots == 0
        || [&note.topic, &note.text].into_iter().chain(&note.headings).any(|t| ON_PURPOSE.is_match(t))
    {
        return false;
    }
    // One slot after a label, as in "Branches: {ticket}", describes a format.
    let rest = if slots > 1 { LABEL.replace_all(text, "") } else { text.into() };
    let rest = SLOT.replace_all(&rest, " ");
    let describes_a_name = slots > 1 && !text.contains('\n') && text.contains(':') && !text.starts_with('#');
    !rest.contains(char::is_alphabetic) && !describes_a_name
}

fn is_placeholder(sentence: &str) -> bool {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        let notes = "(notes?|entry|entries|learnings?|lessons|memory|memories|insights|findings|content|details\
                     |description|text|decisions|observations|information|journal|topic|section|knowledge\\ base)";
        pattern(&format!(
            r"^( (todo|tbd|tba|wip|fixme|placeholder|stub|empty|untitled|xxx|asdf[a-z]*|foo|bar|hello\ world)
               | (this\ is\ )?(just\ )?(a\ |an\ )?(test|testing|placeholder|dummy|empty)(\ {notes}|\ [0-9\ ]+)?
                   (\ (please\ )?ignore(\ this|\ me)?)?
               | (please\ )?ignore(\ this|\ me) | please\ ignore | lorem\ ipsum.* | (more\ )?coming\ soon | more\ to\ come
               | placeholder\ for(\ \S+){{1,4}}
               | (none|nothing|no\ {notes})(\ here|\ recorded|\ to\ record|\ to\ report)?\ (yet|so\ far)
               | (todo\ )?(to\ be\ )?(fill(ed)?|writ(e|ten)|add(ed)?|document(ed)?|completed?|determined)
                   (\ this|\ me|\ your|\ a|\ the|\ some)?(\ {notes})?(\ in|\ out|\ up)?(\ later|\ here)
               | (todo\ fill|fill|to\ be\ (filled|written|added|documented|determined))(\ this|\ me)?(\ in)?
               | todo\ (add|write)\ {notes}
               | (\S+\ ){{0,4}}{notes}(\ \S+){{0,4}}\ (will\ (be\ \S+|go|appear)|go(es)?)\ (here|below|later)(\ \S+){{0,7}}
               | (initiali[sz](ed|ing)|created|started|new|initial)(\ \S+){{0,2}}\ {notes}(\ file)?
               | (\S+\ ){{0,2}}{notes}(\ file)?\ (initiali[sz]ed|created|started)
              )$"
        ))
    });
    PLACEHOLDER.is_match(&plain(sentence))
}

/// Whether it only reports that work began, goes on or ended, or announces the next step.
fn is_chatter(sentence: &str) -> bool {
    const PROGRESS: &str = "done finished complete completed started starting working continuing resuming resumed \
        passed passing pass passes succeeded green fixed works ok okay good great perfect thanks ended ready \
        committed pushed investigating proceeding moving progress acknowledged understood";
    const FILLER: &str = "a again all an and are as at been everything fine for has have i in is it its ll looks m \
        my new next now on s still successfully that the this to today ve was we were will with later \
        build builds bug change changes ci expected issue ran requested session status step task tasks test tests \
        thing update updated work";
    static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^((ok|okay|now|next)\ )*(let\ me|i\ ll\ now|i\ will\ now|now\ i\ ll|i\ m\ (now\ )?going\ to
                |(still\ working|start(ing|ed)\ work(ing)?|continuing\ work)\ on|will\ continue)(\ [a-z]+){1,5}$",
        )
    });
    let plain = plain(sentence);
    let idle = |word: &str| among(PROGRESS, word) || among(FILLER, word) || word.parse::<u16>().is_ok();
    // "Let me review" may be the user's standing wish, so only the agent's own verbs count after it.
    let wish = plain.strip_prefix("let me ").is_some_and(|rest| {
        !among("check look see try run read start take fix", rest.split(' ').next().unwrap_or_default())
    });
    (plain.split(' ').all(idle) && plain.split(' ').any(|word| among(PROGRESS, word)))
        || (!wish && ANNOUNCEMENT.is_match(&plain))
}

fn draft(noise: Noise, notes: &[&Note]) -> Draft {
    // The precisions are estimates, as the public notes hold too little noise to measure them.
    let (reason, one, several, why, precision) = match noise {
        Noise::Placeholder => {
            ("placeholder", "only a placeholder", "only placeholders", "Nothing was ever written here.", 0.72)
        }
        Noise::Template => (
            "template",
            "an unfilled template",
            "unfilled templates",
            "The blanks were never filled in.",
            0.75,
        ),
        Noise::Chatter => {
            let why = "A report of progress teaches a later session nothing.";
            ("chatter", "only status chatter", "only status chatter", why, 0.65)
        }
    };
    let title = match notes.len() {
        1 => format!("A note in {} is {one}", secrets::mask(&notes[0].topic)),
        n => format!("{n} notes are {several}"),
    };
    let rule =
        format!("gotcha: store a note only when something was learned, never notes that are {several}.");
    let retire = notes.iter().map(|note| Edit::retire(note, None));
    Draft::new(Kind::Quality, Key::Cluster(reason.to_owned()), title, precision, notes)
        .summary(format!("{why} Such notes take the place of real ones in what the agent is shown."))
        .with(&Why { reason })
        .action(Action::new(format!("Retire {}", count(notes.len(), "note")), retire))
        .action(Action::record(
            "Record a reminder",
            [Entry::insight(&notes[0].source, rule).tagged("gotcha")],
        ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{World, check};

    #[track_caller]
    fn each_is(expected: Option<Noise>, texts: &[&str]) {
        for text in texts {
            let world = World::new(&format!("mill/log  2020-03-01  {text}"));
            assert_eq!(classify(&world.notes[0]), expected, "{text}");
        }
    }

    #[test]
    fn placeholders() {
        let texts = [
            "TODO",
            "TODO: fill this in later",
            "# Gotchas⏎⏎_None yet._",
            "Memory file created. Project notes go here.",
            "Test note, please ignore.",
            "Lorem ipsum dolor sit amet.",
        ];
        each_is(Some(Noise::Placeholder), &texts);
    }

    #[test]
    fn templates() {
        let texts = [
            "## YYYY-MM-DD - [Short name]⏎**Cause:** [Why it broke]⏎**Fix:** [What to do]",
            "# {{title}}\\n\\n## Context\\n{{context}}",
            "<describe the decision>",
        ];
        each_is(Some(Noise::Template), &texts);
    }

    #[test]
    fn chatter() {
        let texts = ["Done.", "All 42 tests pass now. Moving on to the next task.", "Let me check the logs."];
        each_is(Some(Noise::Chatter), &texts);
    }

    #[test]
    fn short_old_and_lookalike_notes_are_not_noise() {
        let texts = [
            "Use tabs.",
            "`make test`",
            "测试",
            "TODO: rotate the signing key before March",
            "No Windows build yet.",
            "All tests must pass.",
            "Run the tests.",
            "Let me review every migration.",
            "Done: the flaky test was a missing await.",
            "## Definition of done⏎All tests pass.",
            "## Retries need a jitter of one second⏎TBD",
            "Branches: {ticket}-{summary}",
            "## Commit format⏎[type]: [summary]⏎[body]",
            "[Setup](setup.md) [[deploy]]",
            "## $(date +%F) - Cache keys⏎**Learning:** They must include the locale.",
        ];
        each_is(None, &texts);
    }

    #[test]
    fn a_fact_in_the_heading_or_front_matter_clears_a_placeholder() {
        let note = World::new("mill/log  2020-03-01  TBD").notes.remove(0);
        let under = |heading: &str| Note { headings: vec![heading.to_owned()], ..note.clone() };
        assert_eq!(classify(&under("Gotchas")), Some(Noise::Placeholder));
        assert_eq!(classify(&under("Never migrate on a Friday")), None);
        assert_eq!(classify(&Note { properties: vec![("lent_to".into(), "Maria".into())], ..note }), None);
    }

    #[test]
    fn one_kind_of_noise_in_one_project_is_one_finding() {
        check(
            detect,
            "mill/a  2026-03-01  Done.
             mill/b  2026-03-02  Still working on it.
             barn/a  2026-03-03  TBD",
            "0 1: 2 notes are only status chatter
             2: A note in barn/a is only a placeholder",
        );
    }
}
