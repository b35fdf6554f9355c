//! What the agent is told after each event.

use std::path::{Path, PathBuf};

use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::hash;
use helix_bg_engine::recall::quote::{self, AS_DATA, BYTES_PER_TOKEN, Served};
use helix_bg_engine::recall::{Prepared, Reader, Visit, mark};
use helix_bg_engine::text::words::words;

use crate::event::{Event, Moment, Tool};
use crate::session::{self, Call, Phase, Record, Session};
use crate::{builds, files, helix};

/// The space for one answer.
const MOST_TOKENS: usize = 320;
const MOST_NOTES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Room {
    Whole,
    Half,
}

impl Room {
    fn of(session: &Session) -> Self {
        if session.phase == Phase::Build { Self::Half } else { Self::Whole }
    }
}

pub fn respond(event: &Event, dirs: &Dirs) -> Option<String> {
    mark(&dirs.activity_mark());
    let moment = event.moment();
    if moment == Moment::SessionEnd {
        mark(&dirs.session_end_mark());
    }
    if event.session_id.is_empty() {
        return None;
    }
    let name = hash::hex([&event.session_id, event.agent_id.as_deref().unwrap_or_default()]);
    let mut record = Record::open(&sessions(dirs).join(name))?;
    let is_over = record.has_expired() || event.source.as_deref() == Some("clear");
    let mut session: Session = record.read().filter(|_| !is_over).unwrap_or_default();
    if moment == Moment::Compression || event.source.as_deref() == Some("compact") {
        // They have left the context.
        session.shown.clear();
    }
    let text = match moment {
        Moment::SessionStart => start(event, &mut session, dirs),
        Moment::SubagentStart => start_subagent(event, &mut session, dirs),
        Moment::Prompt => about_prompt(event, &mut session, dirs),
        Moment::BeforeTool => match event.tool() {
            Tool::Read(files) | Tool::Edit(files) => about_files(&files, event, &mut session, dirs),
            _ => None,
        },
        Moment::AfterTool => after_tool(event, &mut session, dirs),
        Moment::ReplyEnd | Moment::SessionEnd => sum_up(&session, dirs).and(None),
        Moment::Compression | Moment::Other => None,
    };
    // What cannot be recorded as shown is not shown, or it would be repeated after every call.
    record.write(&session)?;
    if moment == Moment::SessionStart {
        session::remove_expired(&sessions(dirs));
    }
    text
}

fn start(event: &Event, session: &mut Session, dirs: &Dirs) -> Option<String> {
    let is_briefed = session.briefed_on.is_some();
    // A resumed session still has its brief. A compacted one has lost it.
    if is_briefed && event.source.as_deref() != Some("compact") {
        return None;
    }
    let prepared = Prepared::open(dirs)?;
    let scope = prepared.scope(&resolved(&event.cwd));
    let beside_helix = is_beside_helix(event, session, dirs);
    let path = visit_path(&scope.top, dirs);
    let last: Option<Visit> = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    // A fork has a new id and its parent's context, brief and all. So has a session whose record expired.
    let is_continued = matches!(event.source.as_deref(), Some("fork" | "resume"));
    if is_continued && last.as_ref().is_some_and(|last| !prepared.has_news(&scope, last)) {
        session.briefed_on = Some(scope.top);
        return None;
    }
    let reader = Reader { last: last.as_ref().filter(|_| !is_briefed), beside_helix, shown: &session.shown };
    let brief = prepared.brief(&scope, &reader)?;
    if !is_briefed {
        let Visit { focus, build_passed, .. } = last.unwrap_or_default();
        Record::open(&path)?.write(&Visit { focus, build_passed, ..brief.visit })?;
    }
    session.briefed_on = Some(scope.top);
    session.shown.extend(brief.shown);
    Some(brief.text)
}

/// A subagent loads the project's instructions, and has not heard which of their lines are stale.
fn start_subagent(event: &Event, session: &mut Session, dirs: &Dirs) -> Option<String> {
    // Without an id of its own, this is the parent's record.
    event.agent_id.as_ref().filter(|_| session.briefed_on.is_none())?;
    let prepared = Prepared::open(dirs)?;
    let scope = prepared.scope(&resolved(&event.cwd));
    let brief = prepared.subagent_brief(&scope)?;
    session.briefed_on = Some(scope.top);
    session.shown.extend(brief.shown);
    Some(brief.text)
}

fn about_prompt(event: &Event, session: &mut Session, dirs: &Dirs) -> Option<String> {
    let typed = event.typed()?;
    if let Some(text) = about_files(&files::named(typed, &event.cwd), event, session, dirs) {
        return Some(text);
    }
    let prepared = Prepared::open(dirs)?;
    let beside_helix = is_beside_helix(event, session, dirs);
    let scope = prepared.scope(&resolved(&event.cwd));
    let notes = prepared.about_prompt(typed, &scope, |note| is_news(note, session, beside_helix));
    tell("this request", notes, Room::Half, session, |piece| shared_words(piece, typed))
}

/// Leaves what the next session's brief says of this one.
fn sum_up(session: &Session, dirs: &Dirs) -> Option<()> {
    let top = session
        .briefed_on
        .as_ref()
        .filter(|_| !session.files.is_empty() || session.build_passed.is_some())?;
    let mut record = Record::open(&visit_path(top, dirs))?;
    let visit: Visit = record.read()?;
    record.write(&Visit { focus: session.focus.clone(), build_passed: session.build_passed, ..visit })
}

fn after_tool(event: &Event, session: &mut Session, dirs: &Dirs) -> Option<String> {
    let (call, files) = match event.tool() {
        Tool::Command { line, .. } if builds::is_build(line) => {
            let output = event.output();
            let is_failure = event.has_failed() || builds::reports_failure(&output);
            session.record(if is_failure { Call::FailedBuild } else { Call::GoodBuild });
            return if is_failure { about_error(&output, event, session, dirs) } else { None };
        }
        Tool::Command { line, folder } => (Call::Other, files::viewed(line, &folder)),
        Tool::Edit(files) => (Call::Edit, files),
        Tool::Read(files) => (Call::Other, files),
        Tool::Other => (Call::Other, Vec::new()),
    };
    session.record(call);
    about_files(&files, event, session, dirs)
}

fn about_files(files: &[PathBuf], event: &Event, session: &mut Session, dirs: &Dirs) -> Option<String> {
    let files: Vec<PathBuf> = files.iter().map(|file| resolved(file)).collect();
    files.iter().for_each(|file| session.touch(file));
    let prepared = files.first().and_then(|_| Prepared::open(dirs))?;
    let beside_helix = is_beside_helix(event, session, dirs);
    let (mut notes, mut names) = (Vec::<Served>::new(), Vec::new());
    for file in &files {
        let is_wanted = |note: &Served| {
            is_news(note, session, beside_helix) && notes.iter().all(|other| other.card.id != note.card.id)
        };
        let found = prepared.about_file(file, &prepared.scope(file.parent()?), is_wanted);
        names.extend(file.file_name().filter(|_| !found.is_empty()).map(|name| name.to_string_lossy()));
        notes.extend(found);
    }
    notes.sort_by_key(|note| note.warnings.is_empty());
    let weigh = |piece: &str| f32::from(names.iter().any(|name| piece.contains(&**name)));
    tell(&quote::inline(&names.join(", "), 60), notes, Room::of(session), session, weigh)
}

fn about_error(output: &str, event: &Event, session: &mut Session, dirs: &Dirs) -> Option<String> {
    let prepared = Prepared::open(dirs)?;
    let beside_helix = is_beside_helix(event, session, dirs);
    let (lines, scope) = (builds::error_lines(output), prepared.scope(&resolved(&event.cwd)));
    let mut notes = prepared.about_error(&lines, &scope, |note| is_news(note, session, beside_helix));
    let names: Vec<&str> = session.files.iter().filter_map(|file| file.file_name()?.to_str()).collect();
    let is_near = |note: &Served| {
        session.focus.contains(&note.card.topic) || names.iter().any(|name| note.card.text.contains(name))
    };
    // The best match keeps its place. Among the others, those near the session's work come first.
    notes.get_mut(1..)?.sort_by_cached_key(|note| !is_near(note));
    let error = lines.join(" ");
    tell("this error", notes, Room::of(session), session, |piece| shared_words(piece, &error))
}

fn shared_words(piece: &str, text: &str) -> f32 {
    words(piece).filter(|(_, word)| word.len() > 3 && text.contains(word)).count() as f32
}

fn is_news(note: &Served, session: &Session, beside_helix: bool) -> bool {
    let helix_tells_it = beside_helix && note.card.is_in_helix() && note.warnings.is_empty();
    !helix_tells_it && !session.shown.contains(&note.card.id)
}

fn tell(
    subject: &str,
    mut notes: Vec<Served>,
    room: Room,
    session: &mut Session,
    weigh: impl Fn(&str) -> f32,
) -> Option<String> {
    let share = if room == Room::Half { 2 } else { 1 };
    notes.truncate(MOST_NOTES / share);
    for note in notes.iter_mut().filter(|note| session.beside_helix == Some(true) && note.card.is_in_helix())
    {
        // helix shows the text; its opening is enough to tell which note the warning is about.
        note.passage = Some(quote::inline(&note.card.text, 50));
    }
    let mut text = format!("helix-bg's notes on {subject}. {AS_DATA}");
    let notes = quote::pack(notes, (MOST_TOKENS * BYTES_PER_TOKEN / share).saturating_sub(text.len()), weigh);
    session.focus_on(&notes.first()?.card.topic);
    for note in notes {
        text.extend(["\n", &note.render()]);
        session.shown.push(note.card.id);
    }
    Some(text)
}

fn is_beside_helix(event: &Event, session: &mut Session, dirs: &Dirs) -> bool {
    *session.beside_helix.get_or_insert_with(|| event.is_from_claude && helix::has_hooks(dirs, &event.cwd))
}

/// With symlinks resolved as far as it exists, as the paths of repositories are.
fn resolved(path: &Path) -> PathBuf {
    let existing = |part: &Path| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?));
    path.ancestors().find_map(existing).map_or_else(|| path.to_owned(), |path| path.components().collect())
}

fn sessions(dirs: &Dirs) -> PathBuf {
    dirs.home.join("hooks/sessions")
}

fn visit_path(top: &Path, dirs: &Dirs) -> PathBuf {
    dirs.home.join("hooks/visits").join(hash::hex([top.as_os_str().as_encoded_bytes()]))
}
