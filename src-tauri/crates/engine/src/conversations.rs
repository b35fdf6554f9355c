//! Keeps what the user has typed to their agents, for as long as they agree to that.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::problem::Problem;
use helix_bg_core::progress::{Progress, Report};
use helix_bg_core::purpose::Agent;
use helix_bg_core::question::Turn;
use helix_bg_core::source::{Source, SourceKind, file_stamp, files};
use helix_bg_core::{checkout, hash};
use helix_bg_insight::conversations::Conversations;
use helix_bg_sources::conversations::{Bookmark, Transcript, transcripts};
use helix_bg_sources::discovery::{self, AGENTS, Survey};

use crate::masking::Secrets;
use crate::store::{Owner, Owners, Store};

/// The settings that left projects out when the transcripts were last read.
const LEFT_OUT: &str = "conversations-left-out";
/// Whether the last pass found no settings file.
const UNSET: &str = "conversations-unset";
/// Transcripts that are stored in one transaction.
const BATCH: usize = 64;
/// A conversation may be closed before its first prompt, but not this many in a row.
const NEWEST: usize = 10;

/// The sentences' words and vectors are cached apart from the notes', so that they can be deleted.
pub fn cache_folder(dirs: &Dirs) -> PathBuf {
    dirs.cache.join("conversations")
}

/// A value that changes when there is more to read. It opens no transcript.
pub fn stamp(dirs: &Dirs, config: &Config) -> String {
    let all = if config.conversations.enabled { transcripts(dirs, config) } else { Vec::new() };
    hash::hex(all.iter().map(|transcript| file_stamp(&transcript.path)))
}

/// Deletes all that was kept, if the user has switched conversations off. Returns whether there was any.
pub fn forget_unless_agreed(dirs: &Dirs, store: &Store, begins_pass: bool) -> Result<bool> {
    if !store.has_conversations()? {
        return Ok(false);
    }
    let (file, was_unset) = (dirs.config(), store.memo(UNSET)? == Some(true));
    // An editor may have the file away while it saves, so it must be missing at two passes in a row.
    let is_unset = file.try_exists().is_ok_and(|exists| !exists) && (begins_pass || was_unset);
    // A mistake in the settings is not a no.
    let is_off = (is_unset && was_unset && begins_pass)
        || (file.is_file() && Config::load(&file).is_ok_and(|it| !it.conversations.enabled));
    if was_unset != (is_unset && !is_off) {
        store.set_memo(UNSET, &!was_unset)?;
    }
    if !is_off {
        return Ok(false);
    }
    let cache = cache_folder(dirs);
    if cache.exists() {
        std::fs::remove_dir_all(&cache).with_context(|| format!("{}: cannot delete it", cache.display()))?;
    }
    store.forget_conversations().map(|()| true)
}

/// Reads what the transcripts have gained, and returns all that is kept. `None` unless the user has agreed.
pub fn read(
    dirs: &Dirs,
    store: &Store,
    config: &Config,
    report: Report,
) -> Result<Option<(Conversations, Vec<Problem>)>> {
    if !config.conversations.enabled {
        return Ok(None);
    }
    let (survey, is_ignored) = (discovery::survey(dirs, config), discovery::ignoring(dirs, config));
    let mut projects: HashMap<PathBuf, Option<Owner>> = HashMap::new();
    let (remembered, mut owners) = (store.owners()?, Owners::new());
    // The settings may know a project by another name than its folder's.
    let chosen =
        config.projects.iter().filter_map(|(name, own)| Some((dirs.resolve(own.repository.as_ref()?), name)));
    let chosen: HashMap<PathBuf, &String> = chosen.collect();
    let names = |top: &Path, name: &Option<String>| {
        Vec::from_iter(name.iter().chain(chosen.get(top).copied()).cloned())
    };
    let mut project_at = |folder: &Path| {
        let find = || {
            let (found, is_sure) = owner_of(folder, &remembered, &survey, dirs);
            owners.extend(is_sure.then(|| (folder.to_string_lossy().into_owned(), found.clone())));
            let (top, name) = found;
            let is_out = names(&top, &name).iter().any(|it| config.ignores_project(it))
                || is_ignored(folder)
                || is_ignored(&top);
            (!is_out).then_some((top, name))
        };
        projects.entry(folder.to_owned()).or_insert_with(find).clone()
    };
    let problems = catch_up(dirs, store, config, &mut |folder| project_at(folder).is_some(), report)?;

    let (mut talk, mut left_out) = (Conversations::default(), Vec::new());
    let mut last_used: HashMap<String, (PathBuf, Agent)> = HashMap::new();
    let mut worked_in = HashMap::new();
    for (agent, typed) in store.turns()? {
        let Some((top, project)) = project_at(&typed.folder) else {
            left_out.push(typed.folder.to_string_lossy().into_owned());
            continue;
        };
        last_used.extend(project.clone().map(|name| (name, (top, agent))));
        worked_in.insert(typed.folder, project.clone());
        talk.agents.insert(typed.session.clone(), agent);
        let (id, session, time, text, before) =
            (typed.id, typed.session, typed.time, typed.text, typed.before);
        talk.turns.push(Turn { id, session, time, project, text, before });
    }
    store.prune_turns(&left_out, &[])?;
    // A folder that had gone before its transcript was read may have been a private project's worktree.
    if config.projects.values().any(|project| project.private) {
        worked_in.retain(|folder, _| !owners.contains_key(&*folder.to_string_lossy()));
        let is_known = |name: &String| survey.projects.values().any(|project| project.name == *name);
        talk.private.extend(worked_in.into_values().flatten().filter(|name| !is_known(name)));
    }
    if owners.iter().any(|(folder, owner)| remembered.get(folder) != Some(owner)) {
        store.set_owners(&remembered.into_iter().chain(owners).collect())?;
    }
    for (name, (top, agent)) in last_used {
        if names(&top, &Some(name.clone())).iter().any(|it| config.is_private(it)) {
            talk.private.insert(name.clone());
        }
        let is_there = survey.projects.contains_key(&top)
            || (!helix_bg_code::is_guarded(&top, &dirs.user) && top.is_dir());
        talk.rule_files.extend(is_there.then(|| (name, rule_file(&top, agent))));
    }
    Ok(Some((talk, problems)))
}

/// Also says whether that is sure. A worktree that has been removed no longer tells whose it was.
fn owner_of(folder: &Path, remembered: &Owners, survey: &Survey, dirs: &Dirs) -> (Owner, bool) {
    let (found, is_guarded) = (survey.project_at(folder), helix_bg_code::is_guarded(folder, &dirs.user));
    let is_there = is_guarded || folder.is_dir();
    let tells =
        !is_guarded && is_there && checkout::root_of(folder).is_some_and(|it| !dirs.user.starts_with(it));
    match remembered.get(&*folder.to_string_lossy()).filter(|(top, _)| !tells && *top != found.0) {
        Some((top, _)) if survey.projects.contains_key(top) => (survey.project_at(top), true),
        Some(owner) => (owner.clone(), true),
        None => {
            let is_sure = is_there
                || remembered.contains_key(&*folder.to_string_lossy())
                || survey.projects.contains_key(&found.0);
            (found, is_sure)
        }
    }
}

/// Takes the notes' secrets out of the turns, and out of those that are kept.
pub fn hide(secrets: &Secrets, turns: &mut [Turn], store: &Store) -> Result<()> {
    let changed: Vec<&Turn> =
        turns.iter_mut().filter_map(|it| secrets.hide_in_turn(it).then_some(&*it)).collect();
    if changed.is_empty() { Ok(()) } else { store.reword_turns(&changed) }
}

/// The file that the agent loads. One that only passes on to `AGENTS.md` is no place for a rule.
fn rule_file(top: &Path, agent: Agent) -> (Arc<Source>, PathBuf) {
    let (own, shared) = (discovery::instruction_file(agent, top), top.join("AGENTS.md"));
    let own = Some(top.join(".claude/CLAUDE.md"))
        .filter(|it| agent == Agent::ClaudeCode && !own.exists() && it.is_file())
        .unwrap_or(own);
    let text = helix_bg_core::encoding::decode(&files::bytes(&own).unwrap_or_default());
    let passes_on = text.lines().any(|line| line.trim() == "@AGENTS.md") && shared.is_file();
    (Arc::new(Source::new(SourceKind::Instructions, top)), if passes_on { shared } else { own })
}

fn catch_up(
    dirs: &Dirs,
    store: &Store,
    config: &Config,
    is_read: &mut dyn FnMut(&Path) -> bool,
    report: Report,
) -> Result<Vec<Problem>> {
    let ignored: Vec<&String> = config.projects.keys().filter(|name| config.ignores_project(name)).collect();
    let left_out = format!("{ignored:?} {:?}", config.sources.ignore);
    let (all, mut stored) = (transcripts(dirs, config), store.bookmarks()?);
    // A project that is let in again has turns before the bookmarks.
    let is_as_before = store.memo(LEFT_OUT)?.as_ref() == Some(&left_out);
    let (mut problems, mut begun) = (Vec::new(), Vec::new());
    for batch in all.chunks(BATCH) {
        let mut gains = Vec::new();
        for transcript in batch {
            report(Progress::Reading);
            let was = stored
                .remove(&*transcript.path.to_string_lossy())
                .filter(|_| is_as_before)
                .unwrap_or_default();
            let mut bookmark = was.clone();
            match transcript.read(&mut bookmark) {
                Ok(mut turns) if bookmark != was => {
                    turns.retain(|turn| is_read(&turn.folder));
                    if !is_read(&bookmark.folder) {
                        bookmark.before.clear();
                    }
                    gains.push((transcript, bookmark.clone(), turns));
                }
                Ok(_) => {}
                Err(error) => problems
                    .push(Problem::unreadable(&transcript.path, format_args!("cannot be read: {error}"))),
            }
            begun.extend((bookmark.offset > 0).then_some((transcript, bookmark)));
        }
        if !gains.is_empty() {
            store.transaction(|| {
                gains.iter().try_for_each(|(it, bookmark, turns)| store.save_turns(it, bookmark, turns))
            })?;
        }
    }
    store.prune_turns(&[], &Vec::from_iter(stored.into_keys()))?;
    if !is_as_before {
        store.set_memo(LEFT_OUT, &left_out)?;
    }
    problems.extend(AGENTS.into_iter().filter_map(|agent| unknown_format(agent, &begun)));
    Ok(problems)
}

fn unknown_format(agent: Agent, begun: &[(&Transcript, Bookmark)]) -> Option<Problem> {
    let mut own: Vec<_> = begun.iter().filter(|(transcript, _)| transcript.agent == agent).collect();
    own.sort_by_cached_key(|(it, _)| Reverse(it.path.metadata().and_then(|file| file.modified()).ok()));
    let (newest, _) = own.first().filter(|_| !own.iter().take(NEWEST).any(|(_, it)| it.is_understood))?;
    let cause = format!(
        "no prompt was found in this or in {}'s other new transcripts. Their format may have changed: upgrade helix-bg",
        agent.name()
    );
    Some(Problem::unreadable(&newest.path, cause))
}
