//! The window exists only while it is open, as a webview is most of the app's memory.

use std::path::PathBuf;
use std::time::Duration;

use tauri::webview::{NewWindowResponse, PageLoadEvent};
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder};
use tauri_plugin_dialog::DialogExt;

use super::protocol::{Route, Signal, Wanted};
use super::{Shell, locked, relay, system};

/// The one label that `capabilities/window.json` grants anything to.
const LABEL: &str = "main";

/// WebKit frees a page a little after its window has gone.
const TEARDOWN: Duration = Duration::from_secs(2);

/// Opens the window or brings it forward. With no route it stays where it is.
pub fn open(app: &AppHandle, route: Option<Route>) {
    let handle = app.clone();
    // On one thread, so that two requests at once do not make two windows.
    let queued = app.run_on_main_thread(move || {
        if let Err(error) = show(&handle, route) {
            tracing::error!("the window could not be opened: {error}");
        }
    });
    if let Err(error) = queued {
        tracing::warn!("the window was asked for while quitting: {error}");
    }
}

pub fn close(app: &AppHandle) -> tauri::Result<()> {
    app.get_webview_window(LABEL).map_or(Ok(()), |window| window.close())
}

/// Gives back what the window held.
pub fn closed(app: &AppHandle) {
    #[cfg(target_os = "macos")]
    if let Err(error) = app.set_activation_policy(tauri::ActivationPolicy::Accessory) {
        tracing::warn!("the Dock icon could not be removed: {error}");
    }
    Shell::of(app).readers.stop();
    std::thread::spawn(|| {
        std::thread::sleep(TEARDOWN);
        system::release_memory();
    });
}

/// Asks for a path with the system's dialog, and blocks until it is answered.
pub fn pick(app: &AppHandle, wanted: Wanted) -> Option<PathBuf> {
    let dialog = app.dialog().file().set_parent(&app.get_webview_window(LABEL)?);
    let dialog = dialog.set_directory(&Shell::of(app).dirs.user).set_title("Choose a file");
    let picked = match wanted {
        Wanted::Folder => dialog.set_title("Choose a folder").blocking_pick_folder(),
        Wanted::Markdown => dialog.add_filter("Markdown", &["md", "markdown", "mdc"]).blocking_pick_file(),
        Wanted::Gguf => dialog.add_filter("GGUF model", &["gguf"]).blocking_pick_file(),
    };
    picked?.into_path().ok()
}

fn show(app: &AppHandle, route: Option<Route>) -> tauri::Result<()> {
    // Building the app may already hand over a second start, before there is a shell. The first opens anyway.
    let Some(shell) = app.try_state::<Shell>() else { return Ok(()) };
    if route.is_some() {
        *locked(&shell.route) = route;
        relay::signal(app, Signal::Route);
    }
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Regular)?;
    if let Some(window) = app.get_webview_window(LABEL) {
        return raise(&window);
    }
    WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title(if shell.demo { "helix-bg demo" } else { "helix-bg" })
        .inner_size(960.0, 640.0)
        .min_inner_size(720.0, 480.0)
        .center()
        .data_directory(shell.dirs.cache.join("webview"))
        // macOS has no such folder, and would keep the page's data in ~/Library/WebKit.
        .incognito(cfg!(target_os = "macos"))
        .on_navigation(|url| url.scheme() == "tauri")
        .on_new_window(|_, _| NewWindowResponse::Deny)
        // Until the page is there, a dark theme would flash white.
        .visible(false)
        .on_page_load(|window, page| {
            if page.event() == PageLoadEvent::Finished
                && let Err(error) = raise(&window)
            {
                tracing::error!("the window could not be shown: {error}");
            }
        })
        .build()
        .map(drop)
}

fn raise(window: &WebviewWindow) -> tauri::Result<()> {
    window.unminimize()?;
    window.show()?;
    window.set_focus()
}
