//! Notices, by file metadata alone, what has changed since the last pass and when the agent was last at work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use helix_bg_engine::api::{Api, Pass, SourceView};
use helix_bg_engine::code;
use helix_bg_engine::config::Config;
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::source::{Source, SourceKind, file_stamp, helix};
use jiff::Timestamp;

use super::pacing::Effort;

/// A stamp for each input of a pass, by name.
type Stamps = BTreeMap<String, String>;

const STAMPS_MEMO: &str = "stamps";
/// Smaller files in the models folder are records of verification, which a pass itself may write.
const SMALLEST_MODEL_BYTES: u64 = 100_000;

pub struct Watch {
    /// The last configuration that could be read.
    pub config: Config,
    pub config_error: Option<String>,
    config_stamp: Option<String>,
    revision: Option<i64>,
    sources: Vec<Source>,
    repositories: Vec<PathBuf>,
    session_ends: Option<Timestamp>,
    /// When the judge is to go on with the questions that it left open.
    judge_resumes: Option<Timestamp>,
    began: Option<Timestamp>,
    /// When the last finished pass of this run began. A rest that ended later may have been missed by it.
    passed: Option<Timestamp>,
    current: Stamps,
    at_pass_start: Stamps,
    at_last_pass: Stamps,
    /// When a Markdown source was last seen to change.
    edited: Option<Timestamp>,
    next_discovery: Instant,
    next_stamping: Instant,
}

#[derive(Default)]
pub struct News {
    /// Something that a pass reads.
    pub inputs: bool,
    /// Something that the window shows.
    pub state: bool,
}

impl Watch {
    pub fn new(api: &Api) -> Self {
        let mut watch = Self {
            config: Config::default(),
            config_error: None,
            config_stamp: None,
            revision: None,
            sources: Vec::new(),
            repositories: Vec::new(),
            session_ends: None,
            judge_resumes: None,
            began: None,
            passed: None,
            current: Stamps::new(),
            at_pass_start: Stamps::new(),
            at_last_pass: api.memo(STAMPS_MEMO).ok().flatten().unwrap_or_default(),
            edited: None,
            next_discovery: Instant::now(),
            next_stamping: Instant::now(),
        };
        if let Ok(Some(pass)) = api.last_pass() {
            watch.follow(&pass);
        }
        watch
    }

    pub fn look(&mut self, api: &Api) -> News {
        let mut news = News::default();
        let (config_stamp, revision) = (Some(file_stamp(&api.dirs.config())), api.revision().ok());
        news.state = std::mem::replace(&mut self.revision, revision) != revision;
        if self.config_stamp != config_stamp {
            self.config_error =
                api.config().map(|config| self.config = config).err().map(|error| format!("{error:#}"));
            (self.config_stamp, self.next_discovery, news.state) = (config_stamp, Instant::now(), true);
        }
        if news.state {
            self.judge_resumes = api.judge_resumes(&self.config.judge).ok().flatten();
        }
        if Instant::now() >= self.next_discovery {
            let effort = Effort::begin();
            let sources: Vec<Source> =
                api.sources().unwrap_or_default().iter().map(SourceView::source).collect();
            self.next_discovery = effort.rested();
            if sources != self.sources || news.state {
                (self.sources, self.next_stamping, news.state) = (sources, Instant::now(), true);
            }
        }
        if Instant::now() >= self.next_stamping {
            news.inputs = self.stamp(api);
        }
        news
    }

    pub fn has_sources(&self) -> bool {
        // A new machine gets its first notes from the others.
        !self.sources.is_empty() || self.config.sync.folder.is_some()
    }

    /// The end of a working session is a change too: its digest is then due. So is the end of a judge's rest.
    pub fn has_changed(&self, now: Timestamp) -> bool {
        let judge_resumes = self.judge_resumes.filter(|&time| Some(time) > self.passed);
        self.current != self.at_last_pass
            || [self.session_ends, judge_resumes].iter().flatten().any(|&time| time <= now)
    }

    pub fn activity(&self, dirs: &Dirs) -> Vec<Timestamp> {
        let logs = self.sources.iter().filter(|source| source.kind == SourceKind::Helix);
        // Claude Code adds each prompt to its history, which shows activity where no hook is installed.
        let memories = self.sources.iter().filter(|source| source.kind == SourceKind::ClaudeMemory).take(1);
        let history =
            memories.filter_map(|memory| Some(memory.path.ancestors().nth(3)?.join("history.jsonl")));
        let files = logs
            .flat_map(|log| helix::activity_files(&log.path))
            .chain(history)
            .chain([dirs.activity_mark()]);
        let modified = |file: PathBuf| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
        files.filter_map(modified).chain(self.edited).collect()
    }

    /// What changes from here on may be missed by this pass, and so calls for another.
    pub fn begin_pass(&mut self, api: &Api) {
        self.next_discovery = Instant::now();
        self.look(api);
        self.stamp(api);
        self.at_pass_start = self.current.clone();
        self.began = Some(Timestamp::now());
    }

    pub fn end_pass(&mut self, api: &Api, pass: &Pass) {
        self.follow(pass);
        self.passed = self.began;
        self.stamp(api);
        // A repository that this pass found has no earlier stamp, and is no news.
        let stamp = |(name, now): (&String, &String)| match self.at_pass_start.get(name) {
            Some(then) => Some((name.clone(), then.clone())),
            None => name.starts_with("head ").then(|| (name.clone(), now.clone())),
        };
        self.at_last_pass = self.current.iter().filter_map(stamp).collect();
        if let Err(error) = api.set_memo(STAMPS_MEMO, &self.at_last_pass) {
            tracing::warn!("the next start will repeat this pass: {error:#}");
        }
    }

    fn follow(&mut self, pass: &Pass) {
        self.repositories =
            pass.repositories.iter().filter_map(|repository| repository.path.clone()).collect();
        self.session_ends = pass.session_ends;
    }

    /// Returns whether any stamp has changed.
    fn stamp(&mut self, api: &Api) -> bool {
        let (dirs, effort, mut stamps) = (&api.dirs, Effort::begin(), Stamps::new());
        for source in &self.sources {
            let (name, stamp) = (format!("source {}", source.path.display()), source.stamp());
            if source.kind != SourceKind::Helix && self.current.get(&name).is_some_and(|old| *old != stamp) {
                self.edited = Some(Timestamp::now());
            }
            stamps.insert(name, stamp);
        }
        let head =
            |path: &PathBuf| (format!("head {}", path.display()), code::head_stamp(path).unwrap_or_default());
        stamps.extend(self.repositories.iter().map(head));
        // Only the settings that bear on findings: a new schedule is no reason for a pass.
        let Config { sources, projects, findings, models, .. } = &self.config;
        let settings = format!("{sources:?} {projects:?} {:?} {models:?}", findings.disabled);
        stamps.extend([
            ("config".to_owned(), helix_bg_engine::hash::hex([settings])),
            ("conversations".to_owned(), helix_bg_engine::api::conversations_stamp(dirs, &self.config)),
            ("models".to_owned(), model_bytes(&dirs.models, 2).to_string()),
            ("judge".to_owned(), helix_bg_engine::hash::hex([format!("{:?}", self.config.judge)])),
            ("answers".to_owned(), api.answer_count().unwrap_or_default().to_string()),
            ("session".to_owned(), file_stamp(&dirs.session_end_mark())),
            ("version".to_owned(), env!("CARGO_PKG_VERSION").to_owned()),
        ]);
        stamps.extend(api.sync_stamp(&self.config).map(|stamp| ("sync".to_owned(), stamp)));
        self.next_stamping = effort.rested();
        std::mem::replace(&mut self.current, stamps) != self.current
    }
}

/// The size of the finished model files at or below a path.
fn model_bytes(path: &Path, depth: u8) -> u64 {
    match path.read_dir() {
        Ok(entries) if depth > 0 => {
            entries.flatten().map(|entry| model_bytes(&entry.path(), depth - 1)).sum()
        }
        _ if path.extension().is_some_and(|extension| extension == "part") => 0,
        _ => path
            .metadata()
            .map(|file| file.len())
            .ok()
            .filter(|&bytes| bytes >= SMALLEST_MODEL_BYTES)
            .unwrap_or(0),
    }
}
