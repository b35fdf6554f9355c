//! What passes between the page and the tray process. `ui/types.d.ts` is generated from it.

use std::path::PathBuf;

use helix_bg_engine::api::{Choice, Finding, Overview, Restore, Write};
use helix_bg_engine::config::{Config, JudgeSettings};
use helix_bg_engine::finding::Kind;
use helix_bg_engine::note::NoteId;
use helix_bg_models::{Download, ModelStatus};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::agent::connect::Client;
use crate::supervisor::Activity;

/// Everything that the page can ask for.
#[derive(Deserialize, TS)]
#[serde(tag = "call", rename_all = "kebab-case")]
pub enum Request {
    Route,
    Snapshot,
    Past,
    Projects,
    Preview { id: String, choice: Choice },
    Approve { id: String, choice: Choice },
    Dismiss { id: String },
    Snooze { id: String },
    Undo { id: String },
    Mute { kind: Kind, project: Option<String>, muted: bool },
    Typeset { texts: Vec<String> },
    OpenFile { path: PathBuf, line: u32 },
    Notes,
    Related,
    Positions,
    Search { query: String },
    About { name: String, limit: usize },
    Names { text: String },
    Deleted,
    Versions { note: NoteId },
    Restore { wanted: Restore, write: bool },
    Config,
    SaveConfig { config: Box<Config> },
    ChangeSource { path: PathBuf, change: SourceChange },
    GiveRepository { source: PathBuf, repository: Option<PathBuf> },
    Survey,
    OpenConfig,
    Pick { wanted: Wanted },
    Connections,
    PreviewConnection { client: Client, remove: bool },
    Connect { client: Client, remove: bool },
    Download { generative: bool },
    StopDownload,
    Judge,
    Questions,
    GgufOffers,
    ChooseJudge { settings: Box<JudgeSettings> },
    AgreeToJudge { recipient: String },
    DownloadJudge,
    Exam,
    SyncStatus,
    HasPassphrase,
    KeepPassphrase { passphrase: String },
    Trust { id: String, known: bool },
    FinishFirstRun,
    Scan,
    Resume,
    Close,
    Quit,
}

/// What the page is told unasked.
#[derive(Clone, Serialize, TS)]
#[serde(tag = "signal", rename_all = "kebab-case")]
pub enum Signal {
    /// The snapshot is out of date.
    Changed,
    /// There is a route to collect.
    Route,
    Work {
        work: Box<Work>,
    },
}

#[derive(Clone, Serialize, TS)]
#[serde(tag = "view", rename_all = "kebab-case")]
pub enum Route {
    Welcome,
    Inbox,
    Finding { id: String },
    Settings,
}

#[derive(Serialize, TS)]
pub struct Snapshot {
    pub overview: Overview,
    pub inbox: Vec<Finding>,
    pub config: Config,
    pub models: Vec<ModelStatus>,
    pub work: Work,
    /// Each kind with its label.
    pub kinds: Vec<(Kind, &'static str)>,
    pub user_home: PathBuf,
    pub config_path: PathBuf,
    pub login_error: Option<String>,
    pub demo: bool,
    pub version: &'static str,
}

#[derive(Clone, Serialize, TS)]
pub struct Work {
    pub activity: Activity,
    pub download: Option<Download>,
    /// Why the last download failed.
    pub download_error: Option<String>,
}

#[derive(Serialize, TS)]
pub struct Past {
    pub writes: Vec<Write>,
    /// Snoozed and dismissed findings.
    pub set_aside: Vec<Finding>,
    /// The themes that were approved, which the map still outlines.
    pub themes: Vec<Finding>,
}

/// The part of a listed note that takes vectors to work out.
#[derive(Deserialize, Serialize, TS)]
pub struct Surroundings {
    pub id: NoteId,
    #[serde(default)]
    pub related: Vec<NoteId>,
    pub position: Option<[f32; 2]>,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SourceChange {
    Add,
    Remove,
    ReadOnly,
    Writable,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Wanted {
    Folder,
    Markdown,
    Gguf,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use helix_bg_engine::api::{Listing, Preview};
    use ts_rs::TypeVisitor;

    use super::*;
    use crate::agent::connect::{Connection, SettingsChange};

    /// The answer to each request that has one.
    #[derive(TS)]
    #[ts(rename_all = "kebab-case")]
    #[expect(dead_code, reason = "only its type is used")]
    struct Answers {
        route: Option<Route>,
        snapshot: Snapshot,
        past: Past,
        projects: helix_bg_engine::api::ProjectsReport,
        preview: Preview,
        approve: Preview,
        typeset: Vec<Vec<helix_bg_engine::api::Prose>>,
        notes: Listing,
        related: Vec<Surroundings>,
        positions: Vec<Surroundings>,
        search: Vec<NoteId>,
        about: helix_bg_engine::api::About,
        names: Vec<String>,
        deleted: Vec<helix_bg_engine::api::DeletedNote>,
        versions: helix_bg_engine::api::Versions,
        restore: helix_bg_engine::api::Restored,
        config: Config,
        survey: super::super::settings::Survey,
        pick: Option<PathBuf>,
        judge: crate::judge::JudgeStatus,
        questions: Vec<super::super::settings::OpenQuestion>,
        gguf_offers: helix_bg_models::GgufOffers,
        sync_status: helix_bg_engine::api::SyncStatus,
        has_passphrase: bool,
        connections: Vec<Connection>,
        preview_connection: Vec<SettingsChange>,
    }

    #[derive(Default)]
    struct Declarations(BTreeMap<String, String>);

    impl TypeVisitor for Declarations {
        fn visit<T: TS + 'static + ?Sized>(&mut self) {
            if T::output_path().is_some() && self.0.insert(T::ident(), T::decl()).is_none() {
                T::visit_dependencies(self);
            }
        }
    }

    #[test]
    fn the_pages_types_are_fresh() {
        let mut declarations = Declarations::default();
        declarations.visit::<Request>();
        declarations.visit::<Signal>();
        declarations.visit::<Answers>();
        let mut wanted = "// Generated from src-tauri/src/desktop/protocol.rs. Do not edit.\n".to_owned();
        for declaration in declarations.0.values() {
            wanted += &format!("\nexport {}\n", declaration.replace(" \n", "\n"));
        }
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/types.d.ts");
        if std::env::var_os("UPDATE_TYPES").is_some() {
            std::fs::write(path, &wanted).unwrap();
        }
        let is_fresh = std::fs::read_to_string(path).unwrap() == wanted;
        assert!(is_fresh, "ui/types.d.ts is out of date: run this test again with UPDATE_TYPES=1");
    }
}
