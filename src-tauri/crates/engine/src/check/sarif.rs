//! A report as SARIF 2.1.0, which code hosts show beside the lines.

use std::collections::HashMap;
use std::path::Path;

use helix_bg_core::hash;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::rule::{About, RULES};
use super::{Finding, Report};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const ROOT: &str = "%SRCROOT%";

impl Report {
    pub fn sarif(&self) -> Value {
        let rules: Vec<Value> = RULES.iter().map(rule).collect();
        let notices = self
            .problems
            .iter()
            .map(|problem| json!({"level": "warning", "message": {"text": problem.to_string()}}));
        // An alert keeps its fingerprint when lines are added above it.
        let mut seen: HashMap<String, usize> = HashMap::new();
        let results = self.findings.iter().map(|finding| {
            let fingerprint =
                hash::hex([uri(&finding.path).as_str(), finding.rule.into(), finding.name.as_str()]);
            let count = seen.entry(fingerprint.clone()).and_modify(|count| *count += 1).or_insert(1);
            result(finding, &format!("{fingerprint}:{count}"))
        });
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "helix-bg", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
                "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notices.collect::<Vec<_>>()}],
                "originalUriBaseIds": {ROOT: {"uri": format!("file://{}/", uri(&self.root).trim_end_matches('/'))}},
                "columnKind": "utf16CodeUnits",
                "results": results.collect::<Vec<_>>(),
            }],
        })
    }
}

fn rule(About { id, fault, help, .. }: &About) -> Value {
    json!({
        "id": id,
        "shortDescription": {"text": fault},
        "fullDescription": {"text": format!("{fault}, so an agent that follows it is misled.")},
        "help": {"text": format!("{help} To keep the line as it is, end it with <!-- helix-bg: ignore -->.")},
    })
}

fn result(finding: &Finding, fingerprint: &str) -> Value {
    let file = json!({"uri": uri(&finding.path), "uriBaseId": ROOT});
    let (line, (start, end)) = (finding.line, finding.columns);
    let region = json!({"startLine": line, "startColumn": start, "endLine": line, "endColumn": end});
    json!({
        "ruleId": finding.rule,
        "level": "error",
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    })
}

fn uri(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}
