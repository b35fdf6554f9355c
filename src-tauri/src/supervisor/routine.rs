//! The supervisor's loop: wait until the schedule allows a pass, and run it for as long as it does.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use helix_bg_engine::api::{Api, Pass};
use helix_bg_engine::config::JudgeKind;
use helix_bg_engine::progress::Progress;
use helix_bg_engine::schedule::{self, Paused, Probes, Wait};
use jiff::Timestamp;
use tokio::sync::mpsc::UnboundedReceiver;

use super::machine::{Machine, OurLoad};
use super::notifier::Notifier;
use super::watch::Watch;
use super::{Event, Order, Outlet, State};
use crate::worker::{self, Job};

const WAITING_TICK: Duration = Duration::from_secs(2);
/// With `BUSY_TICKS`, a pass yields within two seconds but not to one short spike.
const WORKING_TICK: Duration = Duration::from_millis(500);
const BUSY_TICKS: u32 = 3;
/// Every start reads the notes and loads a model again, so a pass that has yielded does not return at once.
const AFTER_YIELDING: Duration = Duration::from_secs(10);
const FIRST_BACK_OFF: Duration = Duration::from_secs(15);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(3600);
const PAUSE_MEMO: &str = "pause";

pub struct Routine {
    api: Api,
    outlet: Arc<Outlet>,
    watch: Watch,
    machine: Machine,
    notifier: Notifier,
    pause: Option<Paused>,
    /// "Scan now" was chosen, and its pass has not begun.
    scan_ordered: bool,
    stopping: bool,
    not_before: Instant,
    /// How many passes in a row have failed, and why the last one did.
    failures: Option<(u32, String)>,
}

impl Routine {
    pub fn new(api: Api, outlet: Arc<Outlet>) -> Self {
        Self {
            watch: Watch::new(&api),
            machine: Machine::new(),
            notifier: Notifier::new(outlet.clone()),
            pause: api.memo(PAUSE_MEMO).ok().flatten(),
            scan_ordered: false,
            stopping: false,
            not_before: Instant::now(),
            failures: None,
            api,
            outlet,
        }
    }

    pub async fn run(mut self, mut orders: UnboundedReceiver<Order>) {
        tracing::info!("helix-bg {} started", env!("CARGO_PKG_VERSION"));
        while !self.stopping {
            self.look();
            match self.verdict(None, self.scan_ordered).await {
                Ok(()) => self.pass(&mut orders).await,
                Err(wait) => {
                    self.show(wait);
                    self.notifier.tick(&self.api, &self.watch.config.notifications).await;
                    if let Ok(order) = tokio::time::timeout(WAITING_TICK, orders.recv()).await {
                        self.obey(order);
                    }
                }
            }
        }
    }

    async fn pass(&mut self, orders: &mut UnboundedReceiver<Order>) {
        #[cfg(target_os = "macos")]
        let _prompt = super::pacing::stay_prompt();
        self.watch.begin_pass(&self.api);
        let (forced, pause) = (std::mem::take(&mut self.scan_ordered), self.pause);
        let (dirs, job) = (
            self.api.dirs.clone(),
            Job { generative: true, background: !forced, sync: true, ..Job::default() },
        );
        let (process, latest) = (Cell::new(None), RefCell::new(Progress::Reading));
        let running =
            worker::run(&dirs, job, |id| process.set(Some(id)), |progress| *latest.borrow_mut() = progress);
        let (mut running, mut ticks, mut busy_ticks) =
            (Box::pin(running), tokio::time::interval(WORKING_TICK), 0);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let outcome = loop {
            tokio::select! {
                outcome = &mut running => break Some(outcome),
                order = orders.recv() => self.obey(order),
                _ = ticks.tick() => {}
            }
            let progress = latest.borrow().clone();
            let load = self.our_load(process.get(), &progress);
            self.outlet.show(State::Working, progress.to_string(), Some(progress));
            self.look();
            // A pause ends even a pass that the user asked for, but not one asked for during the pause.
            let verdict = self.verdict(Some(load), forced && self.pause == pause).await;
            busy_ticks = if verdict == Err(Wait::Cpu) { busy_ticks + 1 } else { 0 };
            // Priority cannot be raised again, so "Scan now" takes a new worker.
            if self.stopping
                || self.scan_ordered
                || (verdict.is_err() && !(1..BUSY_TICKS).contains(&busy_ticks))
            {
                tracing::info!("the pass yields: {verdict:?}");
                break None;
            }
        };
        drop(running);
        match outcome {
            Some(outcome) => self.finish(outcome),
            None => self.not_before = Instant::now() + AFTER_YIELDING,
        }
    }

    fn our_load(&self, process: Option<u32>, progress: &Progress) -> OurLoad {
        let kind = self.watch.config.judge.kind;
        let (runs_commands, has_help) = match progress {
            Progress::Code { .. } | Progress::Reading => (true, false),
            Progress::AwaitingJudge => (false, true),
            Progress::Exam { .. } | Progress::Asking { .. } => {
                (kind == JudgeKind::Headless, kind == JudgeKind::Server)
            }
            _ => (false, false),
        };
        OurLoad { process, runs_commands, has_help }
    }

    fn finish(&mut self, outcome: Result<Pass>) {
        match outcome {
            Ok(pass) => {
                tracing::info!("a pass ended: {:?}, {} problems", pass.stats, pass.problems.len());
                self.watch.end_pass(&self.api, &pass);
                self.failures = None;
            }
            Err(error) => {
                tracing::warn!("a pass failed: {error:#}");
                let before = self.failures.as_ref().map_or(0, |(count, _)| *count);
                self.not_before =
                    Instant::now() + (FIRST_BACK_OFF * (1 << before.min(10))).min(LONGEST_BACK_OFF);
                self.failures = Some((before + 1, format!("{error:#}")));
            }
        }
    }

    fn look(&mut self) {
        let news = self.watch.look(&self.api);
        // What has changed may be what mends a failure.
        if news.inputs && self.failures.is_some() {
            self.not_before = self.not_before.min(Instant::now() + FIRST_BACK_OFF);
        }
        if news.state {
            self.notifier.look_again();
            (self.outlet.on_event)(Event::Changed);
        }
    }

    /// `running` is the load of the pass that is under way, if one is.
    async fn verdict(&mut self, running: Option<OurLoad>, forced: bool) -> Result<(), Wait> {
        let (schedule, now) = (self.watch.config.schedule.clone(), Timestamp::now());
        let mut probes = Probes {
            has_sources: self.watch.has_sources(),
            changed: running.is_some() || self.watch.has_changed(now),
            activity: self.watch.activity(&self.api.dirs),
            pause: self.pause,
            backing_off: running.is_none() && Instant::now() < self.not_before,
            forced,
            ..Probes::default()
        };
        // The machine's probes cost more than the rest, so they are read only when they could matter.
        schedule::decide(&schedule, &probes, now)?;
        if !forced {
            self.machine.probe(&mut probes, running).await;
        }
        schedule::decide(&schedule, &probes, now)
    }

    fn show(&self, wait: Wait) {
        let state = if matches!(wait, Wait::Paused(_)) { State::Paused } else { State::Waiting };
        let text = match (&self.watch.config_error, &self.failures, wait) {
            (Some(error), _, _) if state == State::Waiting => {
                format!("Waiting for a mended configuration: {error}")
            }
            (_, Some((_, cause)), Wait::BackingOff) => {
                format!("Waiting to try again: {}", cause.replace('\n', "; "))
            }
            _ => wait.to_string(),
        };
        self.outlet.show(state, text, None);
    }

    fn obey(&mut self, order: Option<Order>) {
        match order {
            Some(Order::ScanNow) => self.scan_ordered = true,
            Some(Order::Pause(pause)) => {
                self.pause = pause;
                if let Err(error) = self.api.set_memo(PAUSE_MEMO, &pause) {
                    tracing::warn!("the pause will not outlast a restart: {error:#}");
                }
            }
            Some(Order::Stop) | None => self.stopping = true,
        }
    }
}
