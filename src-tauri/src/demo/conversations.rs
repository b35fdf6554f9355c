//! The sample conversations, as Claude Code would have recorded them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use jiff::Zoned;
use serde_json::json;

use super::script;

const SCRIPT: &str = include_str!("conversations.turns");

/// Each transcript's name and text. `code` is the folder that holds the projects.
pub fn transcripts(code: &Path, today: &Zoned) -> Result<BTreeMap<String, String>> {
    let mut all: BTreeMap<String, String> = BTreeMap::new();
    for (i, step) in script::steps(SCRIPT, today)?.into_iter().enumerate() {
        let (project, session) =
            (step.title.split('/').next().unwrap_or_default(), step.title.replace('/', "-"));
        let record = json!({
            "type": "user",
            "uuid": format!("turn-{i}"),
            "sessionId": session,
            "timestamp": step.when,
            "cwd": code.join(project),
            "origin": { "kind": "human" },
            "message": { "role": "user", "content": step.lines.join("\n") },
        });
        all.entry(format!("{session}.jsonl")).or_default().push_str(&format!("{record}\n"));
    }
    Ok(all)
}
