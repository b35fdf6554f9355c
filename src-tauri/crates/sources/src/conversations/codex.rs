//! Codex's records. Its events are the user's view, which has nothing injected and nothing replayed.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::{Reader, text_of};

pub static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#""(?:session_meta|turn_context|UserMessage|user_message|AgentMessage|agent_message|declined)""#,
    )
    .unwrap()
});

/// The editor's extension puts the open files before this.
const REQUEST: &str = "## My request for Codex:";

pub fn read(record: &Value, reader: &mut Reader) {
    let (payload, at) = (&record["payload"], &mut reader.at);
    if record["type"] == "session_meta" {
        let is_subagent = payload["source"].is_object() || payload["thread_source"] == "subagent";
        at.is_unattended |= is_subagent || payload["source"] == "exec" || payload["source"] == "mcp";
        at.is_understood |= at.is_unattended;
        payload["id"].as_str().unwrap_or_default().clone_into(&mut at.session);
    }
    if record["type"] != "event_msg" {
        at.folder = payload["cwd"].as_str().map_or_else(|| at.folder.clone(), Into::into);
        return;
    }
    // Up to 0.142 the event is the message itself.
    let item = if payload["type"] == "item_completed" { &payload["item"] } else { payload };
    let text = text_of(item.get("content").unwrap_or(&item["message"]));
    match item["type"].as_str() {
        Some("UserMessage" | "user_message") => {
            at.is_understood = true;
            let own = text.split_once(REQUEST).map_or(&*text, |(_, request)| request);
            reader.user_typed(&item["id"], &record["timestamp"], own);
        }
        Some("AgentMessage" | "agent_message") => reader.agent_said(&text),
        _ if item["status"] == "declined" => {
            let command = item["command"].as_array().and_then(|words| words.last()?.as_str());
            reader.agent_said(command.unwrap_or_default());
        }
        _ => {}
    }
}
