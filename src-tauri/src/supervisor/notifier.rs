//! Sends the notification that is due, once the user is there to see it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use helix_bg_engine::announce::{self, Announcement};
use helix_bg_engine::api::Api;
use helix_bg_engine::config::Notifications;
use jiff::Timestamp;

use super::pacing::Effort;
use super::{Event, Outlet, presence};
use crate::installed;
use crate::output::printable;

const SENT_MEMO: &str = "notifications-sent";
/// More than anyone allows in a day.
const SENT_KEPT: usize = 100;
const RETRY: Duration = Duration::from_secs(30);
const RETRY_AFTER_FAILURE: Duration = Duration::from_secs(900);

pub struct Notifier {
    outlet: Arc<Outlet>,
    /// `None` while no finding waits to be announced.
    next_look: Option<Instant>,
}

impl Notifier {
    pub fn new(outlet: Arc<Outlet>) -> Self {
        Self { outlet, next_look: None }
    }

    pub fn look_again(&mut self) {
        self.next_look = Some(Instant::now());
    }

    pub async fn tick(&mut self, api: &Api, settings: &Notifications) {
        if self.next_look.is_some_and(|next| next <= Instant::now()) && installed::can_notify() {
            let effort = Effort::begin();
            let wait = self.announce(api, settings).await.unwrap_or_else(|error| {
                tracing::info!("no notification could be sent: {error:#}");
                Some(RETRY_AFTER_FAILURE)
            });
            // With a large inbox a look is not free, and waiting must be.
            self.next_look = wait.map(|wait| effort.rested().max(Instant::now() + wait));
        }
    }

    /// Returns when to look again, if some finding is still held back.
    async fn announce(&self, api: &Api, settings: &Notifications) -> Result<Option<Duration>> {
        let (worthy, now) = (announce::worthy(api.unannounced()?, settings), Timestamp::now());
        let mut sent: Vec<Timestamp> = api.memo(SENT_MEMO)?.unwrap_or_default();
        let Some(announcement) = announce::announcement(&worthy, settings, &sent, now) else {
            return Ok((!worthy.is_empty()).then_some(RETRY_AFTER_FAILURE));
        };
        if !presence::user_is_present().await {
            return Ok(Some(RETRY));
        }
        self.send(&announcement).await?;
        sent.insert(0, now);
        sent.truncate(SENT_KEPT);
        api.set_memo(SENT_MEMO, &sent)?;
        api.mark_announced(&announcement.findings)?;
        Ok(Some(RETRY))
    }

    /// Returns once it is shown. Waiting for the click blocks, so that has a thread of its own.
    async fn send(&self, Announcement { findings, title, body }: &Announcement) -> Result<()> {
        let (outlet, first) = (self.outlet.clone(), findings.first().cloned().unwrap_or_default());
        let mut notification = notify_rust::Notification::new();
        notification.appname("helix-bg").summary(&printable(title)).body(&as_text(&printable(body)));
        notification.icon("helix-bg");
        if outlet.has_window {
            notification.action("default", "Review");
        }
        let (shown, outcome) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            // Unless it is told whose notification this is, the library asks the user with a dialog.
            #[cfg(target_os = "macos")]
            let _ = notify_rust::set_application(BUNDLE_IDENTIFIER);
            match notification.show() {
                // On a Mac, waiting for a click takes a window's run loop. Dropping the handle sends it all the same.
                Ok(handle) if !outlet.has_window => {
                    drop(handle);
                    let _ = shown.send(Ok(()));
                }
                Ok(handle) => {
                    let _ = shown.send(Ok(()));
                    handle.wait_for_action(|action| {
                        if action == "default" {
                            (outlet.on_event)(Event::Open(first));
                        }
                    });
                }
                Err(error) => drop(shown.send(Err(anyhow::anyhow!("{error}")))),
            }
        });
        tokio::time::timeout(Duration::from_secs(10), outcome).await??
    }
}

#[cfg(target_os = "macos")]
const BUNDLE_IDENTIFIER: &str = "dev.helix-bg.tray";

/// Linux parses a notification's body as markup.
fn as_text(body: &str) -> String {
    if cfg!(target_os = "linux") {
        body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    } else {
        body.to_owned()
    }
}
