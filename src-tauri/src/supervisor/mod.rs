//! Keeps the schedule, for the tray and the daemon alike: watches, starts the worker, and notifies.

// The orders and events that only the tray uses.
#![cfg_attr(not(feature = "desktop"), allow(dead_code))]

mod machine;
mod notifier;
mod pacing;
mod presence;
mod routine;
mod watch;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};
use helix_bg_engine::api::Api;
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::lock;
use helix_bg_engine::progress::Progress;
use helix_bg_engine::schedule::Paused;
use jiff::{ToSpan, Zoned};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use ts_rs::TS;

use routine::Routine;

pub struct Supervisor {
    orders: mpsc::UnboundedSender<Order>,
    outlet: Arc<Outlet>,
    thread: JoinHandle<()>,
}

#[derive(Clone, Debug)]
pub enum Event {
    Activity(Activity),
    /// The findings, the sources or the configuration have changed, by whichever process.
    Changed,
    /// The notification of this finding was clicked.
    Open(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Activity {
    pub state: State,
    /// What it is doing or waiting for, in plain words.
    pub text: String,
    pub progress: Option<Progress>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Waiting,
    Working,
    Paused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Pause {
    Hour,
    Tomorrow,
    UntilResumed,
}

enum Order {
    ScanNow,
    Pause(Option<Paused>),
    Stop,
}

/// "Until tomorrow" ends at the start of a working day, not at midnight in the middle of a late one.
const MORNING_HOUR: i8 = 6;

/// Starts on a thread of its own, from which `on_event` is called. One state folder has one supervisor.
pub fn start(
    dirs: Dirs,
    has_window: bool,
    on_event: impl Fn(Event) + Send + Sync + 'static,
) -> Result<Supervisor> {
    let api = Api::open(&dirs)?;
    let only_one = lock::attempt(&running_lock(&dirs), 0o600, Duration::from_millis(300))?;
    let only_one =
        only_one.with_context(|| format!("{}: helix-bg is already running", dirs.home.display()))?;
    let activity = Activity { state: State::Waiting, text: "Starting".to_owned(), progress: None };
    let outlet = Arc::new(Outlet {
        file: activity_file(&dirs),
        activity: Mutex::new(activity),
        has_window,
        on_event: Box::new(on_event),
    });
    let _ = std::fs::remove_file(&outlet.file);
    let (orders, inbox) = mpsc::unbounded_channel();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let routine_outlet = outlet.clone();
    let thread = std::thread::Builder::new().name("supervisor".to_owned()).spawn(move || {
        runtime.block_on(Routine::new(api, routine_outlet).run(inbox));
        drop(only_one);
    })?;
    Ok(Supervisor { orders, outlet, thread })
}

/// What the supervisor of another process is doing, if one is running.
pub fn activity_elsewhere(dirs: &Dirs) -> Option<Activity> {
    let published = lock::is_held(&running_lock(dirs)).then(|| std::fs::read(activity_file(dirs)))?;
    serde_json::from_slice(&published.ok()?).ok()
}

impl Supervisor {
    pub fn scan_now(&self) {
        let _ = self.orders.send(Order::ScanNow);
    }

    pub fn pause(&self, pause: Pause) {
        let now = Zoned::now();
        let end = match pause {
            Pause::Hour => now.checked_add(1.hour()).ok(),
            Pause::Tomorrow => {
                let day = if now.hour() < MORNING_HOUR { Ok(now.date()) } else { now.date().tomorrow() };
                day.and_then(|day| day.at(MORNING_HOUR, 0, 0, 0).to_zoned(now.time_zone().clone())).ok()
            }
            Pause::UntilResumed => None,
        };
        let _ = self
            .orders
            .send(Order::Pause(Some(end.map_or(Paused::UntilResumed, |end| Paused::Until(end.timestamp())))));
    }

    pub fn resume(&self) {
        let _ = self.orders.send(Order::Pause(None));
    }

    pub fn activity(&self) -> Activity {
        self.outlet.activity.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Ends any running pass, and returns when it has ended.
    pub fn stop(self) {
        let _ = self.orders.send(Order::Stop);
        let _ = self.thread.join();
    }
}

/// Tells the front end, and `helix-bg status`, what is going on.
struct Outlet {
    file: PathBuf,
    activity: Mutex<Activity>,
    /// Whether a click on a notification can open a finding.
    has_window: bool,
    on_event: Box<dyn Fn(Event) + Send + Sync>,
}

impl Outlet {
    fn show(&self, state: State, text: String, progress: Option<Progress>) {
        let activity = Activity { state, text, progress };
        let old = std::mem::replace(
            &mut *self.activity.lock().unwrap_or_else(PoisonError::into_inner),
            activity.clone(),
        );
        if old != activity {
            if let Err(error) = self.publish(&activity) {
                tracing::debug!("{}: {error}", self.file.display());
            }
            (self.on_event)(Event::Activity(activity));
        }
    }

    fn publish(&self, activity: &Activity) -> Result<()> {
        Ok(helix_bg_engine::file::replace_derived(&self.file, &serde_json::to_vec(activity)?)?)
    }
}

fn running_lock(dirs: &Dirs) -> PathBuf {
    dirs.home.join("running.lock")
}

fn activity_file(dirs: &Dirs) -> PathBuf {
    dirs.home.join("activity.json")
}
