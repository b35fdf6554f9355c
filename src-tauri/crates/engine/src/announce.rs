//! Decides what a notification says, and whether one is due.

use helix_bg_core::config::Notifications;
use helix_bg_core::finding::Finding;
use helix_bg_core::phrase::{count, shorten};
use jiff::{SignedDuration, Timestamp};

#[derive(Debug, PartialEq)]
pub struct Announcement {
    /// The findings that it stands for. A click opens the first.
    pub findings: Vec<String>,
    pub title: String,
    pub body: String,
}

/// The findings that are sure enough to notify of, out of those never announced.
pub fn worthy(mut unannounced: Vec<Finding>, settings: &Notifications) -> Vec<Finding> {
    unannounced.retain(|finding| settings.enabled && finding.confidence >= settings.min_confidence);
    unannounced
}

/// One notification for `worthy`, which is best first, or `None` while the daily limit holds it back.
pub fn announcement(
    worthy: &[Finding],
    settings: &Notifications,
    sent: &[Timestamp],
    now: Timestamp,
) -> Option<Announcement> {
    let today =
        sent.iter().filter(|&&time| now.duration_since(time).abs() < SignedDuration::from_hours(24)).count();
    let mut due: Vec<&Finding> =
        worthy.iter().filter(|f| f.urgent || today < settings.per_day as usize).collect();
    due.sort_by_key(|finding| !finding.urgent);
    let first = due.first()?;
    let title = match &first.project {
        Some(project) if !settings.hide_note_text => {
            format!("{} in {}", first.kind.label(), shorten(project, 40))
        }
        _ => first.kind.label().to_owned(),
    };
    let body = match (settings.hide_note_text, due.len()) {
        (true, all) => format!("{} to review", count(all, "finding")),
        (false, 1) => shorten(&first.title, 160),
        (false, all) => format!("{}\nand {}", shorten(&first.title, 160), count(all - 1, "more finding")),
    };
    Some(Announcement { findings: due.iter().map(|finding| finding.id.clone()).collect(), title, body })
}

#[cfg(test)]
mod tests {
    use helix_bg_fixture::time;

    use super::*;

    fn finding(id: &str, confidence: f64, urgent: bool) -> Finding {
        serde_json::from_value(serde_json::json!({
            "id": id, "kind": "decay", "status": "pending", "confidence": confidence, "title": format!("Title {id}"),
            "summary": "", "project": "ferry", "notes": [], "marks": [], "evidence": {"view": "pair"}, "detail": {},
            "actions": [], "raised": "2026-03-01T00:00:00Z", "urgent": urgent, "bulk": false,
        }))
        .unwrap()
    }

    fn body(findings: Vec<Finding>, settings: Notifications, last_sent: &str) -> Option<String> {
        let worthy = worthy(findings, &settings);
        announcement(&worthy, &settings, &[time(last_sent)], time("2026-03-05T12:00")).map(|made| made.body)
    }

    #[test]
    fn several_sure_findings_make_one_notification() {
        let findings = vec![finding("a", 0.95, false), finding("b", 0.9, false), finding("c", 0.5, true)];
        assert_eq!(
            body(findings, Notifications::default(), "2026-03-04T11:00").unwrap(),
            "Title a\nand 1 more finding"
        );
    }

    #[test]
    fn only_an_urgent_finding_breaks_the_daily_limit() {
        let (plain, urgent) = (finding("a", 0.95, false), finding("b", 0.9, true));
        assert_eq!(body(vec![plain.clone()], Notifications::default(), "2026-03-05T09:00"), None);
        assert_eq!(
            body(vec![plain, urgent], Notifications::default(), "2026-03-05T09:00").unwrap(),
            "Title b"
        );
    }

    #[test]
    fn settings_hide_the_text_or_everything() {
        let with = |settings| body(vec![finding("a", 0.95, true)], settings, "2026-03-01");
        assert_eq!(
            with(Notifications { hide_note_text: true, ..Default::default() }).unwrap(),
            "1 finding to review"
        );
        assert_eq!(with(Notifications { enabled: false, ..Default::default() }), None);
    }
}
