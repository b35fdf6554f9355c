//! Answers the page's requests.

use anyhow::{Context, Result};
use helix_bg_engine::api::{Api, Status, typeset};
use helix_bg_engine::config::Config;
use helix_bg_engine::finding::Kind;
use serde::Serialize;
use tauri::AppHandle;
use tauri::ipc::Response;

use super::downloads::Wanted;
use super::protocol::{Past, Request, Route, Snapshot, Work};
use super::relay::News;
use super::{Shell, downloads, editor, locked, settings, window};
use crate::agent::connect;
use crate::supervisor::Supervisor;
use crate::{judge, passphrase};

/// Set in the state once the first-run page has been answered.
const WELCOMED: &str = "welcomed";

/// The answer is JSON as bytes, so that a large one is handed over as it is.
#[tauri::command]
pub async fn call(app: AppHandle, request: Request) -> Result<Response, String> {
    // A write may wait ten seconds for helix's lock, and a dialog for as long as the user likes.
    let answered = tauri::async_runtime::spawn_blocking(move || answer(&app, request)).await;
    answered.map_err(|error| error.to_string())?.map(Response::new).map_err(|error| format!("{error:#}"))
}

fn answer(app: &AppHandle, request: Request) -> Result<Vec<u8>> {
    let shell = Shell::of(app);
    let dirs = &shell.dirs;
    let api = || Api::open(dirs);
    match request {
        Request::Route => json(route(shell)),
        Request::Snapshot => json(snapshot(shell, &api()?)?),
        Request::Past => json(past(&api()?)?),
        Request::Projects => json(api()?.projects()?),
        Request::Preview { id, choice } => json(api()?.preview(&id, &choice)?),
        Request::Approve { id, choice } => decided(shell, api()?.approve(&id, &choice)?),
        Request::Dismiss { id } => decided(shell, api()?.dismiss(&id)?),
        Request::Snooze { id } => decided(shell, api()?.snooze(&id, None)?),
        Request::Undo { id } => decided(shell, api()?.undo(&id)?),
        Request::Mute { kind, project, muted } => {
            changed(shell, api()?.mute(kind, project.as_deref(), muted)?)
        }
        Request::Typeset { texts } => json(Vec::from_iter(texts.iter().map(|text| typeset(text)))),
        Request::OpenFile { path, line } => json(editor::open(&api()?.config()?.app.editor, &path, line)?),
        Request::Notes => shell.readers.notes(dirs),
        Request::Related => json(shell.readers.related(dirs)?),
        Request::Positions => json(shell.readers.positions(dirs)?),
        Request::Search { query } => json(shell.readers.search(dirs, &query)?),
        Request::About { name, limit } => json(shell.readers.about(dirs, &name, limit)?),
        Request::Names { text } => json(api()?.names_in(&text)),
        Request::Deleted => json(shell.readers.deleted(dirs)?),
        Request::Versions { note } => json(api()?.stored_versions(&note)?),
        Request::Restore { wanted, write: false } => json(shell.readers.restore(dirs, &wanted, false)?),
        Request::Restore { wanted, .. } => changed(shell, shell.readers.restore(dirs, &wanted, true)?),
        Request::Config => json(api()?.config()?),
        Request::SaveConfig { config } => changed(shell, api()?.save_config(&config)?),
        Request::ChangeSource { path, change } => {
            changed(shell, settings::change_source(&api()?, &path, change)?)
        }
        Request::GiveRepository { source, repository } => {
            changed(shell, api()?.give_repository(&source, repository.as_deref())?)
        }
        Request::Survey => json(settings::survey(&api()?)?),
        Request::OpenConfig => json(open_config(shell)?),
        Request::Pick { wanted } => json(window::pick(app, wanted)),
        Request::Connections => json(connect::list(dirs)),
        Request::PreviewConnection { client, remove } => json(connect::preview(dirs, client, remove)?),
        Request::Connect { client, remove } => json(connect::apply(dirs, client, remove)?),
        Request::Download { generative } => json(downloads::start(app, Wanted::Models { generative })?),
        Request::DownloadJudge => json(downloads::start(app, Wanted::Judge)?),
        Request::StopDownload => after(|| shell.downloads.stop()),
        Request::Judge => json(judge::status(&api()?)?),
        Request::Questions => json(settings::next_questions(&api()?)?),
        Request::GgufOffers => json(helix_bg_models::gguf_offers(dirs)),
        Request::ChooseJudge { settings } => changed(shell, judge::choose(&api()?, *settings)?),
        Request::AgreeToJudge { recipient } => changed(shell, judge::agree(&api()?, &recipient)?),
        Request::Exam => changed(shell, sit_exam(shell, &api()?)?),
        Request::SyncStatus => json(api()?.sync_status()?),
        Request::HasPassphrase => json(passphrase::stored().is_ok()),
        Request::KeepPassphrase { passphrase } => json(passphrase::keep(&passphrase)?),
        Request::Trust { id, known } => changed(shell, api()?.trust(&id, known).map(drop)?),
        Request::FinishFirstRun => json(api()?.set_memo(WELCOMED, &true)?),
        Request::Scan => json(shell.supervise(Supervisor::scan_now)),
        Request::Resume => json(shell.supervise(Supervisor::resume)),
        Request::Close => json(window::close(app)?),
        Request::Quit => after(|| app.exit(0)),
    }
}

fn json(answer: impl Serialize) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(&answer)?)
}

fn after(act: impl FnOnce()) -> Result<Vec<u8>> {
    act();
    json(())
}

/// Answers a request that changed the findings or the configuration, and has the tray follow at once.
fn changed(shell: &Shell, answer: impl Serialize) -> Result<Vec<u8>> {
    shell.tell(News::Changed);
    json(answer)
}

/// The page takes a snapshot after each decision of its own, so only the tray is told.
fn decided(shell: &Shell, answer: impl Serialize) -> Result<Vec<u8>> {
    shell.tell(News::Decided);
    json(answer)
}

fn route(shell: &Shell) -> Option<Route> {
    let asked_for = locked(&shell.route).take();
    // A state that cannot be opened is reported by the snapshot that follows.
    let is_first_run =
        || matches!(Api::open(&shell.dirs).and_then(|api| api.memo::<bool>(WELCOMED)), Ok(None));
    asked_for.or_else(|| (!shell.demo && is_first_run()).then_some(Route::Welcome))
}

fn snapshot(shell: &Shell, api: &Api) -> Result<Snapshot> {
    let (config, inbox) = (api.config()?, api.inbox()?);
    Ok(Snapshot {
        overview: api.overview_of(&inbox)?,
        inbox,
        models: helix_bg_models::status(&shell.dirs, &config.models),
        config,
        work: work(shell).context("helix-bg is quitting")?,
        kinds: Kind::all().map(|kind| (kind, kind.label())).collect(),
        user_home: shell.dirs.user.clone(),
        config_path: shell.dirs.config(),
        login_error: locked(&shell.login_error).clone(),
        demo: shell.demo,
        version: env!("CARGO_PKG_VERSION"),
    })
}

pub fn work(shell: &Shell) -> Option<Work> {
    let (download, download_error) = shell.downloads.standing();
    Some(Work { activity: shell.supervise(Supervisor::activity)?, download, download_error })
}

fn past(api: &Api) -> Result<Past> {
    let mut themes = api.findings(Some(Status::Approved))?;
    themes.retain(|finding| finding.kind == Kind::Theme);
    let mut set_aside = api.findings(Some(Status::Snoozed))?;
    set_aside.extend(api.findings(Some(Status::Dismissed))?);
    Ok(Past { writes: api.history()?, set_aside, themes })
}

fn sit_exam(shell: &Shell, api: &Api) -> Result<()> {
    api.forget_exam(&api.config()?.judge)?;
    shell.supervise(Supervisor::scan_now);
    Ok(())
}

fn open_config(shell: &Shell) -> Result<()> {
    let path = shell.dirs.config();
    if !path.exists() {
        Api::open(&shell.dirs)?.save_config(&Default::default())?;
    }
    // It is opened most of all when it cannot be read.
    editor::open(&Config::load(&path).unwrap_or_default().app.editor, &path, 1)
}
