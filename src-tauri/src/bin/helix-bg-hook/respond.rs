//! What the agent is told after each event.

use std::path::{Path, PathBuf};

use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::hash;
use helix_bg_engine::recall::quote::{self, AS_DATA, BYTES_PER_TOKEN, Served};
use helix_bg_engine::recall::{Prepared, Reader, Visit, mark};

use crate::event::{Event, Tool};
use crate::session::{self, Call, Phase, Record, Session};
use crate::{builds, helix};

/// The space for one answer. The build phase gets half of each.
const MOST_TOKENS: usize = 320;
const MOST_NOTES: usize = 4;

pub fn respond(event: &Event, dirs: &Dirs) -> Option<String> {
    mark(&dirs.activity_mark());
    if event.hook_event_name == "SessionEnd" {
        mark(&dirs.session_end_mark());
    }
    if event.session_id.is_empty() {
        return None;
    }
    let name = hash::hex([&event.session_id, event.agent_id.as_deref().unwrap_or_default()]);
    let mut record = Record::open(&sessions(dirs).join(name))?;
    let is_over = record.has_expired() || event.source.as_deref() == Some("clear");
    let mut session: Session = record.read().filter(|_| !is_over).unwrap_or_default();
    let text = match event.hook_event_name.as_str() {
        "SessionStart" => start(event, &mut session, dirs),
        "PreToolUse" => match event.tool() {
            Tool::Read(file) | Tool::Edit(file) => about_file(&file, event, &mut session, dirs),
            _ => None,
        },
        "PostToolUse" | "PostToolUseFailure" => after_tool(event, &mut session, dirs),
        "Stop" | "SessionEnd" => sum_up(&session, dirs).and(None),
        _ => None,
    };
    // What cannot be recorded as shown is not shown, or it would be repeated after every call.
    record.write(&session)?;
    if event.hook_event_name == "SessionStart" {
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
    let (call, file) = match event.tool() {
        Tool::Command { line, output, is_failure } if builds::is_build(line) => {
            let is_failure = is_failure || builds::reports_failure(&output);
            session.record(if is_failure { Call::FailedBuild } else { Call::GoodBuild });
            return if is_failure { about_error(&output, event, session, dirs) } else { None };
        }
        Tool::Edit(file) => (Call::Edit, Some(file)),
        Tool::Read(file) => (Call::Other, Some(file)),
        _ => (Call::Other, None),
    };
    session.record(call);
    about_file(&file?, event, session, dirs)
}

fn about_file(file: &Path, event: &Event, session: &mut Session, dirs: &Dirs) -> Option<String> {
    let file = resolved(file);
    session.touch(&file);
    let prepared = Prepared::open(dirs)?;
    let beside_helix = is_beside_helix(event, session, dirs);
    let scope = prepared.scope(file.parent()?);
    let notes = prepared.about_file(&file, &scope, |note| is_news(note, session, beside_helix));
    let name = file.file_name()?.to_string_lossy();
    tell(&quote::inline(&name, 60), notes, session, |piece| f32::from(piece.contains(&*name)))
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
    let is_shared = |word: &&str| word.len() > 3 && error.contains(word);
    let weigh = |piece: &str| {
        piece.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_shared).count() as f32
    };
    tell("this error", notes, session, weigh)
}

fn is_news(note: &Served, session: &Session, beside_helix: bool) -> bool {
    let helix_tells_it = beside_helix && note.card.is_in_helix() && note.warnings.is_empty();
    !helix_tells_it && !session.shown.contains(&note.card.id)
}

fn tell(
    subject: &str,
    mut notes: Vec<Served>,
    session: &mut Session,
    weigh: impl Fn(&str) -> f32,
) -> Option<String> {
    let share = if session.phase == Phase::Build { 2 } else { 1 };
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
    *session.beside_helix.get_or_insert_with(|| helix::has_hooks(dirs, &event.cwd))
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
