//! Gemini CLI's records. What the user typed counts even after a rewind or a compaction has removed it.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::{Reader, text_of};

pub static SIGNS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:user|gemini|sessionId|\$set|\$patch)""#).unwrap());

pub fn read(record: &Value, reader: &mut Reader) {
    let at = &mut reader.at;
    if let Some(session) = record["sessionId"].as_str() {
        session.clone_into(&mut at.session);
        at.is_unattended |= record["kind"] == "subagent";
    } else if let Some(changes) = record.get("$set") {
        // A compaction sets the session, repeats recent turns under new ids, and then removes the originals.
        let next = changes.get("sessionId").map(|_| Vec::new());
        reader.turns.extend(std::mem::replace(&mut at.held, next).into_iter().flatten());
    } else if record["$patch"].get("removeIds").is_some() {
        at.held = None;
    } else if record["type"] == "gemini" {
        let refused =
            record["toolCalls"].as_array().and_then(|all| all.iter().rfind(|it| it["status"] == "cancelled"));
        let command = refused.and_then(|call| call["args"]["command"].as_str());
        reader.agent_said(&command.map_or_else(|| text_of(&record["content"]), str::to_owned));
    } else if record["type"] == "user" {
        // The parts after the first are files that the prompt names, and hooks' output.
        let content = record.get("displayContent").unwrap_or(&record["content"]);
        let Some(text) = content.as_str().or(content[0]["text"].as_str()) else { return };
        at.is_understood = true;
        if !text.starts_with("I ran the following shell command") {
            reader.user_typed(&record["id"], &record["timestamp"], text);
        }
    }
}
