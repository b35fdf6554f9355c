//! The tray's icon and menu.

use anyhow::Result;
use helix_bg_engine::api::Api;
use tauri::image::Image;
use tauri::menu::{CheckMenuItem, Menu, MenuBuilder, MenuItem, SubmenuBuilder};
use tauri::tray::{MouseButton, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Wry};

use super::protocol::{Route, Work};
use super::relay::News;
use super::{Shell, window};
use crate::supervisor::{Pause, State, Supervisor};

/// A longer line makes the whole menu wide. The tooltip and the window have all of it.
const MOST_STATUS_CHARS: usize = 64;

/// While paused, "Resume" comes after "Scan now".
const RESUME_POSITION: usize = 4;

pub struct Tray {
    icon: TrayIcon,
    menu: Menu<Wry>,
    review: MenuItem<Wry>,
    status: MenuItem<Wry>,
    scan: MenuItem<Wry>,
    resume: MenuItem<Wry>,
    login: CheckMenuItem<Wry>,
    look: Look,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Look {
    Idle,
    Working,
    Paused,
    Findings,
}

impl Tray {
    /// With no tray host the icon waits for one to appear.
    pub fn create(app: &AppHandle) -> tauri::Result<Self> {
        let item = |id: &str, text: &str, enabled| MenuItem::with_id(app, id, text, enabled, None::<&str>);
        let (review, status) = (item("review", &review_text(0), true)?, item("status", "Starting", false)?);
        let (scan, resume) = (item("scan", "Scan now", true)?, item("resume", "Resume", true)?);
        let pause = SubmenuBuilder::new(app, "Pause")
            .text("pause-hour", "For an hour")
            .text("pause-tomorrow", "Until tomorrow")
            .text("pause", "Until resumed")
            .build()?;
        let login = CheckMenuItem::with_id(
            app,
            "login",
            "Start at login",
            !Shell::of(app).demo,
            false,
            None::<&str>,
        )?;
        let menu = MenuBuilder::new(app)
            .items(&[&review, &status])
            .separator()
            .items(&[&scan, &pause])
            .separator()
            .item(&login)
            .text("settings", "Settings…")
            .separator()
            .text("quit", "Quit")
            .build()?;
        let icon = TrayIconBuilder::with_id("helix-bg")
            .icon_templated(Look::Idle.image()?)
            .tooltip("helix-bg")
            .menu(&menu)
            .on_menu_event(|app, event| choose(app, event.id().as_ref()))
            .on_tray_icon_event(|icon, event| {
                // On macOS a click opens the menu.
                if cfg!(target_os = "linux")
                    && matches!(event, TrayIconEvent::Click { button: MouseButton::Left, .. })
                {
                    window::open(icon.app_handle(), None);
                }
            })
            .build(app)?;
        Ok(Self { icon, menu, review, status, scan, resume, login, look: Look::Idle })
    }

    /// Items are changed in place, as replacing the menu would close it under the pointer.
    pub fn show(&mut self, work: &Work, pending: usize, at_login: bool) -> tauri::Result<()> {
        let (state, is_downloading) = (work.activity.state, work.download.is_some());
        let status = match &work.download {
            Some(download) => {
                format!("Downloading {} of {} MB", download.done / 1_000_000, download.total / 1_000_000)
            }
            None => work.activity.text.clone(),
        };
        self.review.set_text(review_text(pending))?;
        self.status.set_text(menu_text(&status))?;
        self.icon.set_tooltip(Some(format!("helix-bg: {status}")))?;
        self.scan.set_enabled(state != State::Working)?;
        self.login.set_checked(at_login)?;
        match (state == State::Paused, self.menu.get("resume").is_some()) {
            (true, false) => self.menu.insert(&self.resume, RESUME_POSITION)?,
            (false, true) => self.menu.remove(&self.resume)?,
            _ => {}
        }
        let look = Look::of(state, is_downloading, pending);
        if std::mem::replace(&mut self.look, look) != look {
            self.icon.set_icon_templated(Some(look.image()?))?;
        }
        Ok(())
    }
}

fn choose(app: &AppHandle, item: &str) {
    let shell = Shell::of(app);
    let pause = |pause| shell.supervise(|supervisor| supervisor.pause(pause)).unwrap_or_default();
    match item {
        "review" => window::open(app, Some(Route::Inbox)),
        "settings" => window::open(app, Some(Route::Settings)),
        "scan" => shell.supervise(Supervisor::scan_now).unwrap_or_default(),
        "pause-hour" => pause(Pause::Hour),
        "pause-tomorrow" => pause(Pause::Tomorrow),
        "pause" => pause(Pause::UntilResumed),
        "resume" => shell.supervise(Supervisor::resume).unwrap_or_default(),
        "login" => {
            if let Err(error) = toggle_login(shell) {
                tracing::warn!("{error:#}");
                window::open(app, Some(Route::Settings));
            }
            shell.tell(News::Changed);
        }
        "quit" => app.exit(0),
        _ => {}
    }
}

fn toggle_login(shell: &Shell) -> Result<()> {
    let api = Api::open(&shell.dirs)?;
    let mut config = api.config()?;
    config.app.start_at_login = !config.app.start_at_login;
    api.save_config(&config)
}

fn review_text(pending: usize) -> String {
    match pending {
        0 => "Open helix-bg".into(),
        1 => "Review 1 finding".into(),
        _ => format!("Review {pending} findings"),
    }
}

/// One short line, in which `&` is not taken for a mnemonic.
fn menu_text(text: &str) -> String {
    helix_bg_engine::text::headline(text, MOST_STATUS_CHARS).replace('&', "&&")
}

macro_rules! tray_png {
    ($name:literal) => {
        if cfg!(target_os = "macos") {
            include_bytes!(concat!("../../../icons/tray/", $name, "-template.png")).as_slice()
        } else {
            include_bytes!(concat!("../../../icons/tray/", $name, ".png")).as_slice()
        }
    };
}

impl Look {
    fn of(state: State, is_downloading: bool, pending: usize) -> Self {
        match state {
            _ if is_downloading => Self::Working,
            State::Working => Self::Working,
            State::Paused => Self::Paused,
            State::Waiting if pending > 0 => Self::Findings,
            State::Waiting => Self::Idle,
        }
    }

    fn image(self) -> tauri::Result<Image<'static>> {
        Image::from_bytes(match self {
            Self::Idle => tray_png!("idle"),
            Self::Working => tray_png!("working"),
            Self::Paused => tray_png!("paused"),
            Self::Findings => tray_png!("findings"),
        })
    }
}
