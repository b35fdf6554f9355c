//! Joins the chosen judge to the engine, for the worker, the command line and the window.

use anyhow::{Result, ensure};
use helix_bg_engine::api::{self, Api, ExamResult, JudgeReport, Terms};
use helix_bg_engine::config::{JudgeKind, JudgeSettings};
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::problem::{Problem, ProblemKind};
use helix_bg_engine::text::count;
use helix_bg_models::Consent;
use serde::Serialize;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct JudgeStatus {
    pub kind: JudgeKind,
    /// Which judge is set and how it did, in a sentence or two.
    pub summary: String,
    /// Of the task that it must pass to be asked anything.
    pub exam: ExamResult,
    /// Present if it takes notes off the machine.
    pub consent: Option<Consent>,
    #[serde(flatten)]
    pub report: JudgeReport,
}

pub fn status(api: &Api) -> Result<JudgeStatus> {
    let settings = api.config()?.judge;
    Ok(JudgeStatus::new(&api.dirs, &settings, api.judge_report(&settings)?))
}

/// The status, and what keeps the judge from working. It changes nothing, and calls no judge.
pub fn diagnose(dirs: &Dirs, settings: &JudgeSettings) -> (JudgeStatus, Option<Problem>) {
    let status = JudgeStatus::new(dirs, settings, api::peek_at_judge(dirs, settings));
    let fault = status.fault();
    (status, fault)
}

pub fn terms(settings: &JudgeSettings, exam_only: bool) -> Terms<'_> {
    Terms { settings, is_capped: helix_bg_models::consent(settings).is_some(), exam_only }
}

/// Saves the settings unless they name a file or program that is not there; a server may be started later. Consent is kept only for the
/// recipient that they name, so going back to a judge takes a new one.
pub fn choose(api: &Api, mut settings: JudgeSettings) -> Result<()> {
    let consent = helix_bg_models::consent(&settings);
    settings.may_send_notes_to =
        consent.as_ref().filter(|consent| consent.given).map(|c| c.recipient.clone());
    let as_if_agreed = JudgeSettings { may_send_notes_to: consent.map(|c| c.recipient), ..settings.clone() };
    let mut judge = helix_bg_models::answerer(&api.dirs, &as_if_agreed)?;
    let mut config = api.config()?;
    config.judge = settings.clone();
    api.save_config(&config)?;
    // Another machine hears nothing before the user agrees.
    match judge.as_deref_mut().filter(|_| settings == as_if_agreed) {
        Some(judge) => api.meet_judge(judge, &settings),
        None => Ok(()),
    }
}

/// Records the user's consent to the statement that named `recipient`.
pub fn agree(api: &Api, recipient: &str) -> Result<()> {
    let settings = api.config()?.judge;
    let is_current =
        helix_bg_models::consent(&settings).is_some_and(|consent| consent.recipient == recipient);
    ensure!(is_current, "the judge was changed meanwhile, so nothing was agreed");
    choose(api, JudgeSettings { may_send_notes_to: Some(recipient.into()), ..settings })
}

impl JudgeStatus {
    fn new(dirs: &Dirs, settings: &JudgeSettings, mut report: JudgeReport) -> Self {
        if let Err(error) = helix_bg_models::answerer(dirs, settings) {
            report.trouble = Some(format!("{error:#}"));
        }
        let exam = report.scores.first().map_or(ExamResult::Unfinished, |score| score.result);
        let summary = summary(settings.kind, &report);
        Self { kind: settings.kind, summary, exam, consent: helix_bg_models::consent(settings), report }
    }

    pub fn fault(&self) -> Option<Problem> {
        let failed = (self.exam == ExamResult::Failed).then_some(&self.summary);
        self.report.trouble.as_ref().or(failed).map(|cause| Problem::new(ProblemKind::Model, "judge", cause))
    }
}

fn summary(kind: JudgeKind, report: &JudgeReport) -> String {
    let open = format!(
        "{} {} open.",
        api::counted(report.open, "question"),
        if report.open == 1 { "is" } else { "are" }
    );
    let how = match kind {
        JudgeKind::None => {
            return format!(
                "No judge is set. {open} A judge would read them to find the notes that a later one overrules, \
                 lessons repeated in other words, and problems that two projects solved differently."
            );
        }
        JudgeKind::Gguf => "a GGUF file",
        JudgeKind::Server => "a server",
        JudgeKind::Mcp => "your agent, when you ask it to review your memory",
        JudgeKind::Headless => "your agent, while the machine is idle",
    };
    let exam = report.scores.first().map_or("It has yet to sit the exam.".into(), |score| {
        let marks = format!(
            "it found {} of {}, with {} and {} unusable",
            score.found,
            score.findable,
            count(score.wrong, "false claim"),
            score.unusable
        );
        match score.result {
            ExamResult::Passed => format!("It passed the exam: {marks}."),
            ExamResult::Failed => {
                format!("It failed the exam, so it is shown no note: {marks}. Choose a stronger model.")
            }
            ExamResult::Unfinished => {
                format!("It has answered {} of the exam's {} questions.", score.asked, score.questions)
            }
        }
    });
    let who = report.name.as_ref().map_or(how.into(), |name| format!("{name}: {how}"));
    format!("The judge is {who}. {exam} {open}")
}
