//! What became of a task or a dependency.

use super::change::{self, Change, ChangeKind, Respelling, Verdict};
use super::history::Step;
use super::manifest::{self, Manifest, PinKind};
use super::manifests::Manifests;
use super::role;

pub fn check_task(manifests: &Manifests, name: &str, runner: &str, step: Step) -> Verdict {
    if has_task(manifests, name, runner) {
        return Verdict::Intact;
    }
    let removed = manifests.changed_at(step).filter(|(file, _)| !role::is_aside(&file.path)).find_map(
        |(file, then)| {
            then.task(runner, name)?;
            let is_open = |manifest: &Manifest| manifest.open.contains(&runner);
            let now = manifests.tree.present(&file.path).map(|file| manifests.parse(file).1);
            if now.as_ref().is_some_and(|now| is_open(now) && !is_open(&then)) {
                return None;
            }
            let end = manifests.end(&file, step, |manifest| manifest.task(runner, name).is_some())?;
            let change =
                Change::new(name, ChangeKind::Removed, manifests.hunk(&end, &[name, &format!("\"{name}\"")]));
            let (before, after) = (manifests.parse(end.1).1, manifests.tree.history.file(&file.path, end.0));
            let new = after.and_then(|after| new_name(&before, &manifests.parse(after).1, name, runner));
            Some(match new.filter(|new| has_task(manifests, new, runner)) {
                Some(new) => Change {
                    kind: ChangeKind::Renamed,
                    now: Some(new.clone()),
                    respelling: Some(Respelling::Name(new)),
                    ..change
                },
                None => change,
            })
        },
    );
    removed.map_or(Verdict::Unknown, Verdict::from)
}

/// A task that is in none of the files which its runner reads, where those list all that there are.
pub fn missing_task(manifests: &Manifests, name: &str, runner: &str, step: Step) -> Option<Change> {
    let present = manifests.present();
    let is_unsure = |manifest: &Manifest| manifest.fault.is_some() || manifest.open.contains(&runner);
    if has_task(manifests, name, runner) || present.iter().any(|(_, manifest)| is_unsure(manifest)) {
        return None;
    }
    let read = present.iter().filter(|(file, manifest)| {
        !role::is_aside(&file.path) && manifest.tasks.iter().any(|task| task.runner == runner)
    });
    let (top, _) = read.min_by_key(|(file, _)| file.path.matches('/').count())?;
    let when = manifests.tree.history.commits[step].time;
    Some(Change::new(name, ChangeKind::Missing, change::unblamed(&top.path, "", when)))
}

fn has_task(manifests: &Manifests, name: &str, runner: &str) -> bool {
    let history = &manifests.tree.history;
    // mise also runs the files of a folder of tasks.
    let mut files = history.with_stem(name.rsplit(':').next().unwrap_or(name));
    manifests.present().iter().any(|(_, manifest)| manifest.task(runner, name).is_some())
        || runner == "mise"
            && files.any(|path| path.contains("tasks/") && history.exists(path, history.last()))
}

/// The one new task with the same command.
fn new_name(before: &Manifest, after: &Manifest, name: &str, runner: &str) -> Option<String> {
    let command = &before.task(runner, name).filter(|task| !task.command.is_empty())?.command;
    let mut new = after
        .tasks
        .iter()
        .filter(|task| task.command == *command && before.task(runner, &task.name).is_none());
    new.next().filter(|_| new.next().is_none()).map(|task| task.name.clone())
}

/// A package that a manifest listed, and of which neither they nor the code have a trace.
pub fn check_dependency(manifests: &Manifests, name: &str, step: Step) -> Verdict {
    let (tree, subject) = (manifests.tree, manifest::subject(name));
    if manifests.present().iter().any(|(_, manifest)| !manifest.pins(&subject).is_empty()) {
        return Verdict::Unknown;
    }
    let listed = |manifest: &Manifest| {
        manifest.pins(&subject).iter().find(|pin| pin.kind == PinKind::Dependency).map(|pin| pin.name.clone())
    };
    let mut then = manifests.changed_at(step).filter(|(file, _)| !role::is_aside(&file.path));
    let Some((file, package)) = then.find_map(|(file, manifest)| Some((file, listed(&manifest)?))) else {
        return Verdict::Unknown;
    };
    let lower = name.to_lowercase();
    let is_kept = [name, &lower, &package, &package.replace('-', "_")]
        .iter()
        .any(|word| tree.is_in_code(word))
        || manifests.present().iter().any(|(file, _)| tree.blobs.text(file).to_lowercase().contains(&lower))
        || tree.has_stem(&lower);
    match manifests.end(&file, step, |manifest| listed(manifest).is_some()).filter(|_| !is_kept) {
        Some(end) => Change::new(name, ChangeKind::Removed, manifests.hunk(&end, &[&package])).into(),
        None => Verdict::Unknown,
    }
}
