//! Stored findings and the decisions on them.

use std::collections::HashSet;

use anyhow::{Context, Result};
use helix_bg_core::finding::{Draft, Kind, Status, WordedBy};
use helix_bg_core::note::{NoteId, NoteView};
use jiff::Timestamp;
use rusqlite::{Params, Row, params};
use serde::{Deserialize, Serialize};

use super::{Store, json, time, to_json};
use crate::choice;
use crate::views::Acceptance;

#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub id: String,
    /// `None` once its detector no longer raises it. It keeps its id in case it comes back.
    pub status: Option<Status>,
    pub draft: Draft,
    pub notes: Vec<NoteView>,
    pub wording: Option<Wording>,
    /// Its place among its detector's drafts, which breaks ties in confidence.
    pub rank: u32,
    pub raised: Timestamp,
    pub decided: Option<Timestamp>,
    pub snoozed_until: Option<Timestamp>,
    pub reopened: Option<String>,
    pub notified: Option<Timestamp>,
    /// The notes whose fault its approval took away.
    pub mended: Vec<NoteId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    pub text: String,
    pub by: WordedBy,
}

const STATUSES: [(Option<Status>, &str); 5] = [
    (Some(Status::Pending), "pending"),
    (Some(Status::Snoozed), "snoozed"),
    (Some(Status::Approved), "approved"),
    (Some(Status::Dismissed), "dismissed"),
    (None, "withdrawn"),
];

impl Stored {
    pub fn new(id: String, draft: Draft, notes: Vec<NoteView>, raised: Timestamp) -> Self {
        let (wording, decided, snoozed_until, reopened, notified) = (None, None, None, None, None);
        let status = Some(Status::Pending);
        Self {
            id,
            status,
            draft,
            notes,
            wording,
            rank: 0,
            raised,
            decided,
            snoozed_until,
            reopened,
            notified,
            mended: Vec::new(),
        }
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self.status, Some(Status::Pending | Status::Snoozed))
    }

    /// The draft with any better wording in place.
    pub fn worded(&self) -> Draft {
        let mut draft = self.draft.clone();
        match &self.wording {
            Some(wording) if choice::reword(&mut draft, &wording.text).is_err() => self.draft.clone(),
            _ => draft,
        }
    }

    fn status_name(&self) -> Option<&'static str> {
        STATUSES.iter().find(|(status, _)| *status == self.status).map(|(_, name)| *name)
    }

    /// Puts a withdrawn finding back where it was.
    pub fn raise_again(&mut self) {
        self.status.get_or_insert(if self.snoozed_until.is_some() {
            Status::Snoozed
        } else {
            Status::Pending
        });
    }

    pub fn decide(&mut self, status: Status, now: Timestamp) {
        self.status = Some(status);
        self.decided = (status != Status::Pending).then_some(now);
        self.snoozed_until = None;
    }
}

impl Store {
    pub fn finding(&self, id: &str) -> Result<Stored> {
        let found = self.select("id = ?", [id.trim().to_lowercase()])?.pop();
        found.with_context(|| format!("there is no finding {id}; `helix-bg list` shows them"))
    }

    /// Every finding ever raised, oldest first.
    pub fn all_findings(&self) -> Result<Vec<Stored>> {
        self.select("1", [])
    }

    pub fn undecided_findings(&self) -> Result<Vec<Stored>> {
        self.select("status IN ('pending', 'snoozed')", [])
    }

    /// Those of some kinds that hold a word, in any ASCII letter case.
    pub fn findings_holding(&self, word: &str, kinds: &[Kind]) -> Result<Vec<Stored>> {
        let kinds: Vec<String> = kinds.iter().map(|kind| format!("'{}'", kind.name())).collect();
        let condition = format!("kind IN ({}) AND (draft LIKE ?1 OR notes LIKE ?1)", kinds.join(", "));
        self.select(&condition, [format!("%{word}%")])
    }

    pub fn withdrawn_findings(&self, kind: Kind) -> Result<Vec<Stored>> {
        self.select("kind = ? AND status = 'withdrawn'", [kind.name()])
    }

    pub fn save_finding(&self, finding: &Stored) -> Result<()> {
        let second = |time: Option<Timestamp>| time.map(Timestamp::as_second);
        let row = params![
            finding.id,
            finding.draft.kind.name(),
            finding.status_name(),
            to_json(&finding.draft)?,
            to_json(&finding.notes)?,
            finding.wording.as_ref().map(to_json).transpose()?,
            finding.rank,
            finding.raised.as_second(),
            second(finding.decided),
            second(finding.snoozed_until),
            finding.reopened,
            second(finding.notified),
            to_json(&finding.mended)?,
        ];
        let upsert = "INSERT INTO findings VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
            ON CONFLICT (id) DO UPDATE SET (status, draft, notes, wording, rank, raised, decided, snoozed_until,
            reopened, notified, mended) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)";
        self.run(|db| db.prepare_cached(upsert)?.execute(row).map(drop))
    }

    /// Reads, changes and saves one finding with no other writer in between. A decision joins the history.
    pub fn update_finding(&self, id: &str, change: impl FnOnce(&mut Stored) -> Result<()>) -> Result<()> {
        self.transaction(|| self.change_finding(id, change))
    }

    /// As [`Self::update_finding`], within the caller's transaction.
    pub fn change_finding(&self, id: &str, change: impl FnOnce(&mut Stored) -> Result<()>) -> Result<()> {
        let mut finding = self.finding(id)?;
        let before = (finding.status, finding.snoozed_until);
        change(&mut finding)?;
        if before != (finding.status, finding.snoozed_until) {
            self.append_decision(&finding)?;
        }
        self.save_finding(&finding)
    }

    /// The number of the latest decision, or 0.
    pub fn last_decision(&self) -> Result<i64> {
        self.run(|db| db.query_row("SELECT coalesce(max(id), 0) FROM decisions", [], |row| row.get(0)))
    }

    /// The ids of the findings that were decided after the decision with this number.
    pub fn decided_since(&self, decision: i64) -> Result<HashSet<String>> {
        let select = "SELECT finding FROM decisions WHERE id > ?";
        self.run(|db| db.prepare(select)?.query_map([decision], |row| row.get(0))?.collect())
    }

    fn append_decision(&self, finding: &Stored) -> Result<()> {
        let notes: Vec<&NoteId> = finding.draft.notes.iter().map(|target| &target.note).collect();
        let time = finding.decided.unwrap_or_else(Timestamp::now).as_second();
        let row = params![finding.id, finding.draft.project, finding.status_name(), time, to_json(&notes)?];
        self.run(|db| db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?)", row).map(drop))
    }

    /// The user's decisions on each kind that has any.
    pub fn acceptance(&self) -> Result<Vec<Acceptance>> {
        let select = "SELECT kind, sum(status = 'approved'), sum(status = 'dismissed') FROM findings
            WHERE status IN ('approved', 'dismissed') GROUP BY kind";
        let rows: Vec<(String, u32, u32)> =
            self.run(|db| db.prepare(select)?.query_map([], |row| row.try_into())?.collect())?;
        let of_kind = |kind: Kind| {
            let &(_, approved, dismissed) = rows.iter().find(|row| row.0 == kind.name())?;
            Some(Acceptance { kind, approved, dismissed })
        };
        Ok(Kind::all().filter_map(of_kind).collect())
    }

    fn select(&self, condition: &str, values: impl Params) -> Result<Vec<Stored>> {
        let select = format!("SELECT * FROM findings WHERE {condition} ORDER BY rowid");
        self.run(|db| db.prepare(&select)?.query_map(values, read)?.collect())
    }
}

fn read(row: &Row) -> rusqlite::Result<Stored> {
    let status: String = row.get("status")?;
    Ok(Stored {
        id: row.get("id")?,
        status: STATUSES.iter().find(|(_, name)| *name == status).and_then(|(status, _)| *status),
        draft: json(row, "draft")?,
        notes: json(row, "notes")?,
        wording: json(row, "wording")?,
        rank: row.get("rank")?,
        raised: time(row, "raised")?.unwrap_or_default(),
        decided: time(row, "decided")?,
        snoozed_until: time(row, "snoozed_until")?,
        reopened: row.get("reopened")?,
        notified: time(row, "notified")?,
        mended: json::<Option<_>>(row, "mended")?.unwrap_or_default(),
    })
}
