//! A report as SARIF 2.1.0, which code hosts show beside the lines.

use std::path::Path;

use serde_json::{Value, json};

use super::{Finding, Report, Rule};

const RULES: [(Rule, &str); 5] = [
    (Rule::Removed, "An instruction file cites code that was removed"),
    (Rule::Renamed, "An instruction file cites code that was renamed"),
    (Rule::Moved, "An instruction file cites code that has moved"),
    (Rule::Signature, "An instruction file shows a call whose parameters have changed"),
    (Rule::BrokenImport, "An instruction file imports a file that does not exist"),
];

impl Report {
    pub fn sarif(&self) -> Value {
        let rules = RULES.map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}}));
        let notices = self
            .problems
            .iter()
            .map(|problem| json!({"level": "warning", "message": {"text": problem.to_string()}}));
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "helix-bg", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
                "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notices.collect::<Vec<_>>()}],
                "results": self.findings.iter().map(result).collect::<Vec<_>>(),
            }],
        })
    }
}

fn result(finding: &Finding) -> Value {
    let file = json!({"uri": uri(&finding.path), "uriBaseId": "%SRCROOT%"});
    json!({
        "ruleId": finding.rule,
        "level": "error",
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": {"startLine": finding.line}}}],
    })
}

fn uri(path: &Path) -> String {
    let escaped = |&byte: &u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.as_os_str().as_encoded_bytes().iter().map(escaped).collect()
}
