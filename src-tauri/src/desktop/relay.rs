//! Carries news to the tray, the page and the login entry.
//!
//! It has its own thread because changing a menu waits for the main thread, which on quitting waits for
//! the supervisor.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::Result;
use helix_bg_engine::api::{Api, Status};
use tauri::{AppHandle, Emitter};

use super::protocol::{Route, Signal};
use super::tray::Tray;
use super::{Shell, bridge, locked, login, system, window};
use crate::supervisor::Event;

/// Progress can come hundreds of times a second, and nobody reads faster than this.
const LEAST_GAP: Duration = Duration::from_millis(150);

pub enum News {
    /// The findings, the configuration or the models.
    Changed,
    /// The findings, by a decision in the page.
    Decided,
    /// What the supervisor or a download is doing.
    Work,
    Open(Route),
}

impl From<Event> for News {
    fn from(event: Event) -> Self {
        match event {
            Event::Activity(_) => Self::Work,
            Event::Changed => Self::Changed,
            Event::Open(id) => Self::Open(Route::Finding { id }),
        }
    }
}

pub fn start(app: AppHandle, tray: Option<Tray>, heard: Receiver<News>) {
    Shell::of(&app).tell(News::Changed);
    std::thread::spawn(move || {
        let mut relay = Relay { app, tray, pending: 0, at_login: None, unreadable: false };
        while let Ok(first) = heard.recv() {
            relay.pass_on(std::iter::once(first).chain(heard.try_iter()));
            std::thread::sleep(LEAST_GAP);
        }
    });
}

pub fn signal(app: &AppHandle, signal: Signal) {
    if let Err(error) = app.emit("signal", signal) {
        tracing::warn!("the window could not be told: {error}");
    }
}

struct Relay {
    app: AppHandle,
    tray: Option<Tray>,
    pending: usize,
    /// What the login entry was last set to.
    at_login: Option<bool>,
    /// The last reading failed, and that has been logged.
    unreadable: bool,
}

impl Relay {
    fn pass_on(&mut self, batch: impl Iterator<Item = News>) {
        let (mut changed, mut decided) = (false, false);
        for news in batch {
            match news {
                News::Changed => changed = true,
                News::Decided => decided = true,
                News::Work => {}
                News::Open(route) => window::open(&self.app, Some(route)),
            }
        }
        if changed || decided {
            let failure = self.read_state().err();
            if let Some(error) = failure.as_ref().filter(|_| !self.unreadable) {
                tracing::warn!("{error:#}");
            }
            self.unreadable = failure.is_some();
            if changed {
                signal(&self.app, Signal::Changed);
            }
            system::release_memory();
        }
        let Some(work) = bridge::work(Shell::of(&self.app)) else { return };
        if let Some(tray) = &mut self.tray
            && let Err(error) = tray.show(&work, self.pending, self.at_login == Some(true))
        {
            tracing::warn!("the tray could not be updated: {error}");
        }
        signal(&self.app, Signal::Work { work: Box::new(work) });
    }

    fn read_state(&mut self) -> Result<()> {
        let shell = Shell::of(&self.app);
        let api = Api::open(&shell.dirs)?;
        self.pending = api.findings(Some(Status::Pending))?.len();
        let wanted = api.config()?.app.start_at_login;
        if !shell.demo && self.at_login != Some(wanted) {
            let failure = login::set_entry(&self.app, wanted).err();
            self.at_login = failure.is_none().then_some(wanted);
            *locked(&shell.login_error) = failure.map(|error| format!("{error:#}"));
        }
        Ok(())
    }
}
