//! Whether helix's own hooks already bring the agent helix's notes.

use std::path::{Path, PathBuf};

use helix_bg_engine::dirs::Dirs;
use serde::Deserialize;
use serde_json::Value;

/// helix, and its predecessor.
const PROGRAMS: [&str; 2] = ["helix", "amaranthine"];

pub fn has_hooks(dirs: &Dirs, project: &Path) -> bool {
    let user = std::env::var_os("CLAUDE_CONFIG_DIR").map_or_else(|| dirs.user.join(".claude"), PathBuf::from);
    let project = project.join(".claude");
    let files =
        [user.join("settings.json"), project.join("settings.json"), project.join("settings.local.json")];
    files.iter().filter_map(|file| std::fs::read_to_string(file).ok()).any(|text| names_helix(&text))
}

fn names_helix(settings: &str) -> bool {
    #[derive(Deserialize)]
    struct Settings {
        hooks: Value,
    }
    serde_json::from_str(settings.trim_start_matches('\u{feff}'))
        .is_ok_and(|s: Settings| runs_helix(&s.hooks))
}

fn runs_helix(hooks: &Value) -> bool {
    match hooks {
        Value::Array(hooks) => hooks.iter().any(runs_helix),
        Value::Object(hook) => match hook.get("command").and_then(Value::as_str) {
            Some(command) => shlex::Shlex::new(command)
                .find(|word| !word.contains('='))
                .is_some_and(|program| PROGRAMS.iter().any(|name| Path::new(&program).ends_with(name))),
            None => hook.values().any(runs_helix),
        },
        _ => false,
    }
}
