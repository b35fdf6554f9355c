//! Claude Code's records.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::{Reader, text_of};

pub static SIGNS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""type": ?"(?:user|assistant|queued_command)""#).unwrap());

/// What the program says in the user's name. Older versions mark it in no other way.
const NOT_TYPED: [&str; 4] = [
    "[Request interrupted",
    "This session is being continued",
    "Implement the following plan:",
    "Caveat: The messages",
];

pub fn read(record: &Value, reader: &mut Reader) {
    let content = &record["message"]["content"];
    reader.at.is_understood =
        reader.at.is_understood || (record["type"] == "user" && !text_of(content).is_empty());
    if ["isSidechain", "isMeta", "isCompactSummary"].iter().any(|flag| record[flag] == true) {
        return;
    }
    let (text, origin) = match record["type"].as_str() {
        Some("assistant") => return reader.agent_said(&call(content).unwrap_or_else(|| text_of(content))),
        Some("user") => (refusal(record, content).unwrap_or_else(|| text_of(content)), &record["origin"]),
        Some("attachment") if record["attachment"]["origin"]["kind"] == "human" => {
            (text_of(&record["attachment"]["prompt"]), &Value::Null)
        }
        _ => return,
    };
    let is_scripted = record["promptSource"] == "sdk" || record["entrypoint"] == "sdk-cli";
    let is_human = origin["kind"].as_str().map_or(!is_scripted, |kind| kind == "human");
    if !is_human || NOT_TYPED.iter().any(|start| text.starts_with(start)) {
        return;
    }
    if let Some(session) = record["sessionId"].as_str() {
        session.clone_into(&mut reader.at.session);
    }
    if let Some(folder) = record["cwd"].as_str() {
        reader.at.folder = folder.into();
    }
    reader.user_typed(&record["uuid"], &record["timestamp"], &command(&text).unwrap_or(text));
}

/// The tool that the agent calls, with its command or file.
fn call(content: &Value) -> Option<String> {
    let call = content.as_array()?.iter().rfind(|block| block["type"] == "tool_use")?;
    let about = ["command", "file_path"].iter().find_map(|key| call["input"][key].as_str());
    Some(format!("{} {}", call["name"].as_str()?, about.unwrap_or_default()))
}

/// The reason that the user gave for refusing a call.
fn refusal(record: &Value, content: &Value) -> Option<String> {
    record["userFeedback"].as_str().map(str::to_owned).or_else(|| {
        let result = text_of(&content.as_array()?.iter().find(|block| block["is_error"] == true)?["content"]);
        let (_, reason) = result.strip_prefix("The user doesn't want to")?.split_once("the user said:\n")?;
        Some(reason.to_owned())
    })
}

/// A slash command as it was typed, if the user gave it any words.
fn command(text: &str) -> Option<String> {
    let within =
        |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim());
    Some(format!("{} {}", within("command-name")?, within("command-args").filter(|words| !words.is_empty())?))
}
