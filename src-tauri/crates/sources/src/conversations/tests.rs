use std::io::Write;

use serde_json::json;

use super::*;

struct Talk {
    transcript: Transcript,
    bookmark: Bookmark,
    file: tempfile::NamedTempFile,
}

impl Talk {
    fn new(agent: Agent) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let transcript = Transcript { agent, path: file.path().to_owned(), folder: None };
        Self { transcript, bookmark: Bookmark::default(), file }
    }

    /// The new turns, each as `before > text`.
    fn append(&mut self, text: &str) -> Vec<String> {
        self.file.write_all(text.as_bytes()).unwrap();
        self.bookmark = serde_json::from_str(&serde_json::to_string(&self.bookmark).unwrap()).unwrap();
        let turns = self.transcript.read(&mut self.bookmark).unwrap();
        turns.iter().map(|turn| format!("{} > {}", turn.before, turn.text)).collect()
    }
}

/// The records give the same turns whether they are read at once or as each is written.
#[track_caller]
fn check(agent: Agent, records: &[Value], expected: &[&str]) {
    let lines: Vec<String> = records.iter().map(|record| format!("{record}\n")).collect();
    assert_eq!(Talk::new(agent).append(&lines.concat()), expected);
    let mut talk = Talk::new(agent);
    assert_eq!(lines.iter().flat_map(|line| talk.append(line)).collect::<Vec<_>>(), expected);
    assert!(talk.bookmark.is_understood);
}

fn user(content: impl Serialize, more: Value) -> Value {
    let mut record = json!({"type": "user", "message": {"content": content}});
    record.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    record
}

#[test]
fn claude_codes_own_words_are_left_out() {
    let result = |text: &str| json!([{"type": "tool_result", "is_error": true, "content": text}]);
    let queued = |kind| json!({"type": "queued_command", "prompt": "and vent it", "origin": {"kind": kind}});
    let call = json!([{"type": "tool_use", "name": "Bash", "input": {"command": "rm -r pots"}}]);
    check(
        Agent::ClaudeCode,
        &[
            user("<ide_opened_file>kiln.rs</ide_opened_file>\nFire it <b>now</b>", Value::Null),
            json!({"type": "assistant", "message": {"content": call}}),
            user(
                result("The user doesn't want to proceed. To tell you how, the user said:\nKeep them"),
                Value::Null,
            ),
            user(result("Exit code 1\nthe user said:\nwhat a tool printed"), Value::Null),
            json!({"type": "attachment", "attachment": queued("human")}),
            json!({"type": "attachment", "attachment": queued("task")}),
            user("<command-name>/glaze</command-name>\n<command-args>in blue</command-args>", Value::Null),
            user("<command-name>/clear</command-name>\n<command-args></command-args>", Value::Null),
            user("<bash-stdout>a\nb</bash-stdout><bash-stderr></bash-stderr>", Value::Null),
            user(json!([{"type": "text", "text": "[Request interrupted by user]"}]), Value::Null),
            user("A command's expansion", json!({"isMeta": true})),
            user("A summary", json!({"isCompactSummary": true})),
            user("A subagent's task", json!({"isSidechain": true})),
            user("A script's prompt", json!({"promptSource": "sdk"})),
            user("Another agent's message", json!({"origin": {"kind": "teammate"}})),
        ],
        &[" > Fire it <b>now</b>", "Bash rm -r pots > Keep them", " > and vent it", " > /glaze in blue"],
    );
}

#[test]
fn what_only_looks_like_the_agents_words_is_kept() {
    let typed = [
        "Mend this:\n<kiln-door />\nand keep it shut",
        "<kiln-door></kiln-door> is never nested",
        "Implement the following plan for the vent",
    ];
    let added = ["<new-notice>\nCool\n</new-notice>\n", "<system-reminder>Cool</system-reminder>", ""];
    for (added, typed) in added.iter().zip(typed) {
        check(Agent::ClaudeCode, &[user(format!("{added}{typed}"), Value::Null)], &[&format!(" > {typed}")]);
    }
}

#[test]
fn blocks_of_an_unknown_shape_are_not_understood() {
    let mut talk = Talk::new(Agent::ClaudeCode);
    talk.append(&format!("{}\n", user(json!([{"said": "Fire it"}]), Value::Null)));
    assert!(!talk.bookmark.is_understood);
}

#[test]
fn codex_is_read_in_both_its_formats_unless_a_script_runs_it() {
    let event = |payload| json!({"type": "event_msg", "payload": payload});
    let item = |item| event(json!({"type": "item_completed", "item": item}));
    let records = |source| {
        [
            json!({"type": "session_meta", "payload": {"id": "one", "cwd": "/kiln", "source": source}}),
            json!({"type": "response_item", "payload": {"type": "UserMessage", "content": "Injected"}}),
            event(
                json!({"type": "user_message", "message": "# Open tabs\n\n## My request for Codex:\nFire it"}),
            ),
            item(json!({"type": "CommandExecution", "command": ["sh", "rm -r pots"], "status": "declined"})),
            item(json!({"type": "UserMessage", "id": "u", "content": [{"text": "Keep them"}]})),
        ]
    };
    check(Agent::Codex, &records("cli"), &[" > Fire it", "rm -r pots > Keep them"]);
    check(Agent::Codex, &records("exec"), &[]);
}

#[test]
fn geminis_replay_is_dropped_and_a_resumed_turn_is_not() {
    let said =
        |text: &str| json!({"type": "user", "content": [{"text": text}, {"text": "A file's content"}]});
    let [session, updated] = ["sessionId", "lastUpdated"].map(|key| json!({"$set": {key: "x"}}));
    let judged = format!("{} and so on", Task::Rule.instructions());
    check(
        Agent::Gemini,
        &[
            said("<session_context>\nToday\n</session_context>"),
            said("Fire it"),
            session.clone(),
            said("Fire it"),
            json!({"$patch": {"removeIds": ["a"]}}),
            session,
            said("Vent it"),
            updated,
            said(&judged),
        ],
        &[" > Fire it", " > Vent it"],
    );
}

#[test]
fn damaged_and_overlong_lines_are_skipped_and_an_unfinished_one_waits() {
    let (mut talk, line) =
        (Talk::new(Agent::ClaudeCode), |text: &str| format!("{}\n", user(text, Value::Null)));
    let (whole, huge) = (line("Vent it"), line(&"x".repeat(LONGEST_LINE_BYTES as usize)));
    let damaged = format!("{}{}\0\0\0\n[1]\n{huge}", &whole[..20], line("Joined"));
    assert_eq!(talk.append(&format!("{damaged}{}{}", line("Fire it"), &whole[..20])), [" > Fire it"]);
    assert_eq!(talk.append(&whole[20..]), [" > Vent it"]);
    assert_eq!(talk.append(""), [""; 0]);
    std::fs::write(talk.file.path(), line("Anew")).unwrap();
    assert_eq!(talk.append(""), [" > Anew"]);
}

#[test]
fn a_secret_is_masked_even_where_a_text_is_cut() {
    let token = helix_bg_fixture::random(36);
    let secret = format!("gh{}_{token}", 'p');
    let reply =
        json!({"type": "assistant", "message": {"content": format!("{secret} {}", "a ".repeat(110))}});
    let mut talk = Talk::new(Agent::ClaudeCode);
    talk.append(&format!("{reply}\n"));
    let stored = format!("{:?}", talk.bookmark);
    let turns = talk.append(&format!("{}\n", user(format!("{} {secret}", "a ".repeat(990)), Value::Null)));
    assert!(![&token[..8], &token[28..]].iter().any(|part| stored.contains(part) || turns[0].contains(part)));
}
