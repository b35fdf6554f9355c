//! Puts the agent's own words in the user's inbox.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use helix_bg_engine::api::{Api, Status, WordedBy};
use helix_bg_engine::finding::{Action, Draft, Entry, Evidence, Key, Kind};
use helix_bg_engine::recall::quote::is_hidden;
use helix_bg_engine::{hash, text};
use regex::Regex;

use super::memory::Memory;

const LONGEST_TEXT: usize = 4000;
const LONGEST_TOPIC_BYTES: usize = 120;
/// Not measured: high enough to be seen among the detectors' findings, and below what sends a notification.
const PRECISION: f32 = 0.7;

/// What is drawn as nothing. Emoji and some scripts need a joiner or a selector, but only one or two, and only
/// after a letter of their own or a keycap's digit.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    let joiner = r"[\u200c\u200d\ufe0e\ufe0f]";
    let pattern = format!(r"[\p{{DI}}--{joiner}]|{joiner}{{3}}|(?:^|[[:ascii:]--[0-9#*]]){joiner}");
    Regex::new(&pattern).expect("a valid pattern")
});

pub fn propose(
    memory: &mut Memory,
    text: &str,
    project: Option<&str>,
    topic: Option<&str>,
) -> Result<String> {
    let text = checked(text)?;
    let (api, search) = memory.current()?;
    let project = api.project(search, project)?;
    let home = api.home(project.as_deref(), &api.searched_sources(search)?, search.notes())?;
    let source = Arc::new(home.context(
        "There is no writable source for this note. Name its project, or ask the user to add a source.",
    )?);
    let mut entry = Entry::insight(&source, text.as_str());
    entry.topic = full_topic(project.as_deref(), topic)?.unwrap_or(entry.topic);
    let key = Key::Natural(hash::hex([project.as_deref().unwrap_or_default(), &text]));
    let place = format!("It would go to {} in {}.", entry.topic, api.dirs.abbreviate(&source.path));
    let draft = Draft::new(Kind::Proposal, key, text::headline(&text, 100), PRECISION, &[])
        .summary("Your agent proposes this note. helix-bg has not checked that it is true.")
        .evidence(Evidence::List { facts: vec![place] })
        .action(Action::record("Add the note", [entry]));
    let finding = api.propose(Draft { project, ..draft })?;
    Ok(match finding.status {
        Status::Approved => format!("The user has already approved this note, as finding {}.", finding.id),
        Status::Dismissed => {
            format!("The user has already turned this note down, as finding {}.", finding.id)
        }
        _ => format!(
            "It is in the user's inbox as finding {}, and is written only if they approve.",
            finding.id
        ),
    })
}

pub fn reword(api: &Api, id: &str, text: &str) -> Result<String> {
    api.reword(id, &checked(text)?, WordedBy::Agent)?;
    Ok(format!("Finding {id} now shows your wording, which is written only if the user approves."))
}

fn checked(text: &str) -> Result<String> {
    let text = text.trim().replace("\r\n", "\n");
    ensure!(!text.is_empty(), "The text is empty.");
    ensure!(
        text.chars().count() <= LONGEST_TEXT,
        "The text is longer than the limit of {LONGEST_TEXT} characters."
    );
    // The user approves what they can read, so nothing may be hidden in it.
    ensure!(!text.contains(is_hidden) && !INVISIBLE.is_match(&text), "The text holds invisible characters.");
    Ok(text)
}

fn full_topic(project: Option<&str>, topic: Option<&str>) -> Result<Option<String>> {
    let mut parts: Vec<String> = topic.unwrap_or_default().split('/').map(text::slug).collect();
    parts.retain(|part| !part.is_empty());
    if let Some(project) = project {
        if parts.first() == Some(&text::slug(project)) {
            parts.remove(0);
        }
        if parts.is_empty() {
            parts.push("notes".to_owned());
        }
        parts.insert(0, project.to_owned());
    }
    let topic = parts.join("/");
    ensure!(
        topic.len() <= LONGEST_TOPIC_BYTES,
        "The topic is longer than the limit of {LONGEST_TOPIC_BYTES} bytes."
    );
    Ok(Some(topic).filter(|topic| !topic.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_characters_are_refused_and_emoji_are_not() {
        for hidden in ["\u{200b}", "\u{2060}", "\u{e0100}", "\u{ad}", "\u{3164}", "\u{200d}", "\u{202e}"] {
            assert!(checked(&format!("Use{hidden} tabs.")).is_err(), "{hidden:?}");
        }
        for text in ["⚠\u{fe0f} Use tabs.", "👩\u{200d}💻 1\u{fe0f}\u{20e3}", "می\u{200c}شود"] {
            assert_eq!(checked(text).unwrap(), text);
        }
    }
}
