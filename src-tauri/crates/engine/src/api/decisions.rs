//! What the user decides.

use anyhow::{Context, Result, ensure};
use helix_bg_core::finding::{Action, Draft, Edit, FieldKind, Finding, Kind, Status, WordedBy};
use helix_bg_core::note::{NoteView, Place};
use helix_bg_core::phrase::{headline, slug};
use helix_bg_core::source::SourceKind;
use helix_bg_sources::helix;
use helix_bg_sources::write::Changed;
use jiff::{SignedDuration, Timestamp};

use super::Api;
use crate::apply::{self, Apply, Intent};
use crate::inbox::{self, confidence, ensure_undecided};
use crate::store::Stored;
use crate::views::{Choice, Preview};
use crate::{choice, library, masking, overtaken, recall, scan};

/// An agent in a loop must not bury the inbox.
const MOST_PROPOSALS: usize = 50;

impl Api {
    /// The exact change that [`Self::approve`] would make now. It fails with
    /// [`Changed`](helix_bg_sources::write::Changed) if a cited note has changed.
    pub fn preview(&self, id: &str, choice: &Choice) -> Result<Preview> {
        self.approval(id, choice, false)
    }

    pub fn approve(&self, id: &str, choice: &Choice) -> Result<Preview> {
        self.deciding(id, || self.approval(id, choice, true))
    }

    pub fn preview_undo(&self, id: &str) -> Result<Preview> {
        self.reversal(id, false)
    }

    /// Takes back the last decision on a finding, which is then pending again.
    pub fn undo(&self, id: &str) -> Result<Preview> {
        self.deciding(id, || self.reversal(id, true))
    }

    pub fn dismiss(&self, id: &str) -> Result<()> {
        self.decide(id, Status::Dismissed, None)
    }

    /// With no `days`, for as long as the configuration says.
    pub fn snooze(&self, id: &str, days: Option<u16>) -> Result<()> {
        let days = days.unwrap_or(self.config()?.findings.snooze_days);
        self.decide(
            id,
            Status::Snoozed,
            Some(Timestamp::now() + SignedDuration::from_hours(24 * i64::from(days))),
        )
    }

    /// Hides or shows again a kind of finding in one project, or in the notes that have none.
    pub fn mute(&self, kind: Kind, project: Option<&str>, muted: bool) -> Result<()> {
        let mut config = self.config()?;
        let project = project.unwrap_or_default();
        for (_, own) in config.projects.iter_mut().filter(|(name, _)| slug(name) == slug(project)) {
            own.muted.retain(|&other| other != kind);
        }
        if muted {
            config.projects.entry(project.to_owned()).or_default().muted.push(kind);
        }
        self.save_config(&config)
    }

    /// Puts a draft in the inbox. Proposing the same key again gives the same finding, whatever its status.
    pub fn propose(&self, draft: Draft) -> Result<Finding> {
        let draft = masking::draft(draft)?;
        let id = self.store.transaction(|| {
            let all = self.store.all_findings()?;
            if let Some(same) =
                all.iter().find(|old| (old.draft.kind, &old.draft.key) == (draft.kind, &draft.key))
            {
                return Ok(same.id.clone());
            }
            let waiting = all.iter().filter(|old| old.draft.kind == draft.kind && old.is_undecided()).count();
            ensure!(
                waiting < MOST_PROPOSALS,
                "{MOST_PROPOSALS} proposals are already waiting for the user, which is the limit"
            );
            let id = scan::new_id(&draft, &mut all.into_iter().map(|old| old.id).collect());
            self.store.save_finding(&Stored::new(id.clone(), draft, Vec::new(), Timestamp::now()))?;
            Ok(id)
        })?;
        self.finding(&id)
    }

    /// Offers a better name for a theme, or a better text for the entry that a finding's last action records.
    pub fn reword(&self, id: &str, text: &str, by: WordedBy) -> Result<()> {
        inbox::reword(&self.store, id, text, by)
    }

    fn approval(&self, id: &str, choice: &Choice, write: bool) -> Result<Preview> {
        scan::follow_settings(&self.dirs, &self.store)?;
        let finding = self.store.finding(id)?;
        ensure_undecided(&finding)?;
        let mut draft = finding.worded();
        let confidence = confidence(&draft, &self.store.acceptance()?) as f32;
        let action = &choice::chosen(&draft, choice)?;
        // A note that is left out may change as it likes.
        draft.notes.retain(|target| !choice.skip.contains(&target.note));
        let intent = Intent::Approve { draft: &draft, action, confidence };
        if write {
            let offered = &draft.actions[choice.action - 1];
            let awaits_words = offered.field.as_ref().is_some_and(|field| field.kind == FieldKind::Text);
            if awaits_words && action == offered && !choice::mended(action).is_empty() {
                let changes = self.with_apply(|apply| apply.plan(&intent))?;
                let mut changes = changes.iter().flat_map(|part| part.plan.changes());
                ensure!(
                    changes.any(|it| it.before != it.after),
                    "this changes nothing until you edit its text"
                );
            }
            self.store.update_finding(&finding.id, |finding| {
                finding.mended = choice::mended(action);
                Ok(())
            })?;
        }
        let retired = action.edits.iter().filter(|edit| matches!(edit, Edit::Retire { .. }));
        let retired: Vec<_> = retired.filter_map(|edit| Some(edit.target()?.note.clone())).collect();
        let done =
            self.carry_out(&finding.id, &intent, write).map_err(|error| match error.is::<Changed>() {
                true => self.changed_in_log(&draft, &finding.notes).map_or(error, Into::into),
                false => error,
            })?;
        if write {
            overtaken::withdraw(&self.store, &finding.id, &retired)?;
        }
        Ok(Preview {
            retired,
            mended: choice::mended(action),
            action: Some(choice::view(&draft, action)),
            ..done
        })
    }

    /// Names the note of a log that has changed, as the log itself no longer has its words.
    fn changed_in_log(&self, draft: &Draft, notes: &[NoteView]) -> Option<Changed> {
        let mut in_log = draft.notes.iter().filter(|target| matches!(target.place, Place::Log { .. }));
        let target = in_log.find(|&target| {
            let (draft, action) =
                (&Draft { notes: vec![target.clone()], ..draft.clone() }, &Action::new("", []));
            let planned =
                self.with_apply(|apply| apply.plan(&Intent::Approve { draft, action, confidence: 0.0 }));
            planned.is_err_and(|error| error.is::<Changed>())
        })?;
        let NoteView { topic, text, .. } = notes.iter().find(|note| note.id == target.note)?;
        Some(Changed(format!(
            "{}: the note “{}” in {topic}",
            target.source.file().display(),
            headline(text, 50)
        )))
    }

    fn reversal(&self, id: &str, write: bool) -> Result<Preview> {
        let shown = self.finding(id)?;
        ensure!(shown.status != Status::Pending, "{id} is pending, so there is nothing to undo");
        if shown.status == Status::Approved {
            let approval =
                self.store.last_approval(&shown.id)?.context("the approval is missing from the history")?;
            let done = self.carry_out(&shown.id, &Intent::Undo { done: &approval }, write)?;
            if write {
                overtaken::bring_back(&self.store, &shown.id)?;
            }
            return Ok(done);
        }
        if write {
            self.store.update_finding(id, |finding| {
                finding.decide(Status::Pending, Timestamp::now());
                Ok(())
            })?;
        }
        Ok(Preview::default())
    }

    pub(super) fn carry_out(&self, id: &str, intent: &Intent, write: bool) -> Result<Preview> {
        let parts =
            self.with_apply(|apply| if write { apply.write(id, intent) } else { apply.plan(intent) })?;
        let mut preview = apply::preview(&parts);
        if parts.iter().any(|part| part.source.kind == SourceKind::Helix) {
            preview.warnings.extend(helix::caution().map(str::to_owned));
        }
        Ok(preview)
    }

    pub(super) fn with_apply<T>(&self, work: impl FnOnce(&Apply) -> Result<T>) -> Result<T> {
        let read_only = library::read_only(&self.dirs, &self.config()?);
        work(&Apply { store: &self.store, dirs: &self.dirs, read_only: &read_only })
    }

    fn decide(&self, id: &str, status: Status, until: Option<Timestamp>) -> Result<()> {
        self.deciding(id, || {
            self.store.update_finding(id, |finding| {
                ensure_undecided(finding)?;
                finding.decide(status, Timestamp::now());
                finding.snoozed_until = until;
                Ok(())
            })
        })
    }

    /// Makes one decision at a time, on a journal that agrees with the sources, and tells the hooks of it.
    pub(super) fn deciding<T>(&self, id: &str, decide: impl FnOnce() -> Result<T>) -> Result<T> {
        let _only_writer = apply::exclusive(&self.dirs)?;
        if let Err(unsettled) = apply::settle(&self.store, &self.dirs, true) {
            // It holds up only its own sources, which may be gone for good.
            let (draft, open) = (self.store.finding(id)?.draft, self.store.open_operations()?);
            let mut stuck = open.iter().flat_map(|operation| &operation.parts).map(|part| &*part.source);
            if stuck.any(|stuck| draft.sources().any(|source| source == stuck)) {
                return Err(unsettled);
            }
        }
        apply::notice_lost_writes(&self.store)?;
        let outcome = decide()?;
        self.tell_hooks();
        Ok(outcome)
    }

    /// The decision stands either way, and the next pass prepares the hooks anew.
    pub(super) fn tell_hooks(&self) {
        if let Err(error) = self.findings(None).and_then(|findings| recall::refresh(&findings, &self.dirs)) {
            tracing::warn!("the hooks keep their old warnings: {error:#}");
        }
    }
}
