//! The tray and the window. It stays small: passes and heavy reads run in child processes.

mod bridge;
mod downloads;
mod editor;
mod login;
mod protocol;
mod readers;
mod relay;
mod settings;
mod system;
mod tray;
mod window;

use std::io::IsTerminal;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use helix_bg_engine::dirs::Dirs;
use tauri::{AppHandle, Manager, RunEvent, WindowEvent};
use tokio::signal::unix::{SignalKind, signal};

pub use system::has_display;

use crate::supervisor::{self, Supervisor};
use downloads::Downloads;
use protocol::Route;
use readers::Readers;
use relay::News;

pub struct Launch {
    pub hidden: bool,
    /// A throw-away run beside any real instance: no login start, and closing the window ends it.
    pub demo: bool,
}

const HIDDEN_FLAG: &str = "--hidden";

/// Returns when the user quits.
pub fn run(dirs: Dirs, launch: Launch) -> Result<()> {
    system::use_one_arena();
    let mut builder = tauri::Builder::default();
    if !launch.demo {
        builder = builder
            .plugin(tauri_plugin_single_instance::init(|app, args, _| {
                if !args.iter().any(|arg| arg == HIDDEN_FLAG) {
                    window::open(app, None);
                }
            }))
            .plugin(tauri_plugin_autostart::Builder::new().arg(HIDDEN_FLAG).build());
    }
    #[cfg(target_os = "macos")]
    let builder = builder.activate_ignoring_other_apps(!launch.hidden);
    // A second start ends in here, before it has touched the state.
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut))]
    let mut app = builder
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(tauri::generate_handler![bridge::call])
        .build(tauri::generate_context!())
        .context("the window system could not be started")?;
    #[cfg(target_os = "macos")]
    if launch.hidden {
        // An app that starts as an accessory and then shows a window may have a dead menu bar.
        app.set_activation_policy(tauri::ActivationPolicy::Accessory);
    }

    let (news, heard) = mpsc::channel();
    let shell = Shell::start(dirs, launch.demo, news).inspect_err(|error| announce_failure(&app, error))?;
    app.manage(shell);
    quit_on_signals(app.handle());

    let mut heard = Some(heard);
    app.run_return(move |app, event| match event {
        RunEvent::Ready => {
            let tray =
                tray::Tray::create(app).inspect_err(|error| tracing::warn!("no tray icon: {error}")).ok();
            if let Some(heard) = heard.take() {
                relay::start(app.clone(), tray, heard);
            }
            if !launch.hidden {
                window::open(app, None);
            }
        }
        RunEvent::WindowEvent { event: WindowEvent::Destroyed, .. } => window::closed(app),
        // With no code, it is only that the last window has closed.
        RunEvent::ExitRequested { code: None, api, .. } if !launch.demo => api.prevent_exit(),
        RunEvent::Exit => Shell::of(app).stop(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::open(app, None),
        _ => {}
    });
    Ok(())
}

/// What the tray, the window and the threads behind them share.
struct Shell {
    dirs: Dirs,
    demo: bool,
    news: Sender<News>,
    /// `None` once the app is quitting.
    supervisor: Mutex<Option<Supervisor>>,
    downloads: Downloads,
    readers: Readers,
    /// Where the window should go. The page collects it, as it may not have loaded yet.
    route: Mutex<Option<Route>>,
    /// Why the system's login entry does not match the configuration.
    login_error: Mutex<Option<String>>,
}

impl Shell {
    fn start(dirs: Dirs, demo: bool, news: Sender<News>) -> Result<Self> {
        let events = news.clone();
        let supervisor = supervisor::start(dirs.clone(), true, move |event| drop(events.send(event.into())))?;
        if demo {
            supervisor.scan_now();
        }
        Ok(Self {
            dirs,
            demo,
            news,
            supervisor: Mutex::new(Some(supervisor)),
            downloads: Downloads::default(),
            readers: Readers::default(),
            route: Mutex::default(),
            login_error: Mutex::default(),
        })
    }

    fn of(app: &AppHandle) -> &Self {
        app.state::<Self>().inner()
    }

    fn tell(&self, news: News) {
        // The relay listens for as long as the app runs.
        let _ = self.news.send(news);
    }

    fn supervise<T>(&self, order: impl FnOnce(&Supervisor) -> T) -> Option<T> {
        locked(&self.supervisor).as_ref().map(order)
    }

    fn stop(&self) {
        self.downloads.stop();
        self.readers.stop();
        let supervisor = locked(&self.supervisor).take();
        if let Some(supervisor) = supervisor {
            supervisor.stop();
        }
    }
}

/// None of our locks guards a value that a panic could leave half changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Started from a launcher, the app has no terminal in which its error would be seen.
#[cfg_attr(not(target_os = "macos"), expect(unused_variables))]
fn announce_failure(app: &tauri::App, error: &anyhow::Error) {
    tracing::error!("{error:#}");
    if !std::io::stderr().is_terminal() && crate::installed::can_notify() {
        #[cfg(target_os = "macos")]
        let _ = notify_rust::set_application(&app.config().identifier);
        // A summary, unlike a body, is never read as markup. With no notification service, the log has it.
        let _ =
            notify_rust::Notification::new().summary(&format!("helix-bg did not start: {error:#}")).show();
    }
}

/// Logging out, or Ctrl+C in a terminal, is the same as Quit.
fn quit_on_signals(app: &AppHandle) {
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let app = app.clone();
        tauri::async_runtime::spawn(async move {
            if let Ok(mut signals) = signal(kind) {
                signals.recv().await;
                app.exit(0);
            }
        });
    }
}
