//! Has the chosen judge sit the exam and answer the open questions, and says how it is doing.

mod asking;
mod at_work;
mod record;

use std::time::Duration;

use anyhow::{Error, Result};
use helix_bg_core::answerer::{Answerer, Busy, Identity};
use helix_bg_core::config::{JudgeKind, JudgeSettings};
use helix_bg_core::dirs::Dirs;
use helix_bg_core::lock;
use helix_bg_core::progress::Report;
use helix_bg_core::question::Task;
use jiff::{Timestamp, Zoned};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use asking::Terms;
use asking::{Asking, Ending, patiently};
pub use record::{Batch, Usage};

use super::Api;
pub use crate::exam::{ExamResult, TaskScore};
use crate::store::Store;

const STANDING_MEMO: &str = "judge";
/// A judge rests this many times as long as it has worked, so a long queue does not keep a laptop hot.
const REST_FACTOR: u32 = 3;
const FIRST_BACK_OFF: Duration = Duration::from_secs(120);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(6 * 3600);

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct JudgeReport {
    /// Unknown until the judge has been reached.
    pub name: Option<String>,
    /// Of each task that it has begun, `pair` first.
    pub scores: Vec<TaskScore>,
    pub today: Usage,
    pub total: Usage,
    pub open: usize,
    /// Why it was last given up on.
    pub trouble: Option<String>,
    /// When a background pass will ask it again, if it left questions open.
    #[ts(type = "string | null")]
    pub resumes: Option<Timestamp>,
}

/// Where things stand with the chosen judge.
#[derive(Default, Serialize, Deserialize)]
struct Standing {
    settings: JudgeSettings,
    identity: Option<Identity>,
    /// With the number of failures in a row.
    trouble: Option<(u32, String)>,
    resumes: Option<Timestamp>,
}

impl Api {
    /// Returns how many answers were stored. A judge that fails has answered nothing more, and the cause is
    /// in [`Self::judge_report`].
    pub fn ask_judge(&self, judge: &mut dyn Answerer, terms: Terms, report: Report) -> Result<usize> {
        let _only_asker = lock::queue(&self.dirs.home.join("judge.lock"), report)?;
        let (settings, mut answered) = (terms.settings, 0);
        let ending = patiently(settings, report, || self.identify(judge, settings)).and_then(|identity| {
            if terms.exam_only {
                self.forget_exam(settings)?;
            }
            Asking { api: self, judge, identity: &identity, terms, report }.run(&mut answered)
        });
        let resumes = match ending {
            Err(error) => return self.judge_failed(settings, &error).map(|()| answered),
            // What the exam has opened to it is for the next pass.
            Ok(Ending::Done) => terms.exam_only.then(Timestamp::now),
            Ok(Ending::OutOfTime) => {
                Some(Timestamp::now() + Duration::from_secs(settings.seconds_per_pass.into()) * REST_FACTOR)
            }
            Ok(Ending::Capped) => Some(Zoned::now().tomorrow()?.start_of_day()?.timestamp()),
        };
        self.carry_on(settings, resumes).map(|()| answered)
    }

    /// Finds out which model the settings stand for, or why that cannot be known. No note is sent.
    pub fn meet_judge(&self, judge: &mut dyn Answerer, settings: &JudgeSettings) -> Result<()> {
        match self.identify(judge, settings) {
            Ok(_) => self.carry_on(settings, Some(Timestamp::now())),
            Err(error) => self.judge_failed(settings, &error),
        }
    }

    fn carry_on(&self, settings: &JudgeSettings, resumes: Option<Timestamp>) -> Result<()> {
        self.store.set_memo(STANDING_MEMO, &Standing { trouble: None, resumes, ..self.standing(settings)? })
    }

    fn identify(&self, judge: &mut dyn Answerer, settings: &JudgeSettings) -> Result<Identity> {
        let identity = judge.identify()?;
        self.store.set_memo(
            STANDING_MEMO,
            &Standing { identity: Some(identity.clone()), ..self.standing(settings)? },
        )?;
        Ok(identity)
    }

    /// Keeps the cause, and puts off the next try for longer each time.
    pub fn judge_failed(&self, settings: &JudgeSettings, error: &Error) -> Result<()> {
        let standing = self.standing(settings)?;
        let before = standing.trouble.as_ref().map_or(0, |(count, _)| *count);
        let asked = error.downcast_ref::<Busy>().map(|busy| busy.wait).unwrap_or_default();
        let resumes =
            Timestamp::now() + (FIRST_BACK_OFF * (1 << before.min(10))).max(asked).min(LONGEST_BACK_OFF);
        let trouble = Some((before + 1, format!("{error:#}")));
        self.store.set_memo(STANDING_MEMO, &Standing { trouble, resumes: Some(resumes), ..standing })
    }

    /// The chosen judge sits the exam again, and is given back the questions that it could not answer.
    pub fn forget_exam(&self, settings: &JudgeSettings) -> Result<()> {
        let Some(identity) = self.standing(settings)?.identity else { return Ok(()) };
        self.amend(&identity, |record| {
            record.sitting.start_again();
            record.failed_tries.clear();
        })
    }

    /// As [`JudgeReport::resumes`], and cheap.
    pub fn judge_resumes(&self, settings: &JudgeSettings) -> Result<Option<Timestamp>> {
        Ok(self.standing(settings)?.resumes)
    }

    pub fn judge_report(&self, settings: &JudgeSettings) -> Result<JudgeReport> {
        let Standing { identity, trouble, resumes, .. } = self.standing(settings)?;
        let record = identity.as_ref().map(|identity| self.record(identity)).transpose()?.unwrap_or_default();
        Ok(JudgeReport {
            name: identity.map(|identity| identity.name),
            scores: Task::ALL
                .iter()
                .map(|&task| record.sitting.score(task))
                .filter(|score| score.asked > 0)
                .collect(),
            today: record.today(),
            total: record.total,
            open: self.questions(0)?.open,
            trouble: trouble.map(|(_, cause)| cause),
            resumes,
        })
    }

    /// Any change of the settings ends a rest, and may have mended a failure.
    fn standing(&self, settings: &JudgeSettings) -> Result<Standing> {
        let kept: Standing = self.store.memo(STANDING_MEMO)?.unwrap_or_default();
        let identity = match settings.kind {
            JudgeKind::Mcp => self.store.memo(at_work::LATEST_MEMO)?,
            _ => kept.identity.clone().filter(|_| kept.settings.is_same_judge(settings)),
        };
        let kept = if kept.settings == *settings { kept } else { Standing::default() };
        Ok(Standing { settings: settings.clone(), identity, ..kept })
    }
}

/// As [`Api::judge_report`], but it changes nothing. A state that is absent, older or damaged has nothing to tell.
pub fn peek_at_judge(dirs: &Dirs, settings: &JudgeSettings) -> JudgeReport {
    let api = Store::as_it_is(&dirs.state()).map(|store| Api { dirs: dirs.clone(), store });
    api.and_then(|api| api.judge_report(settings)).unwrap_or_default()
}
