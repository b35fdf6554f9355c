use std::fs;

use super::*;

struct Machine {
    dirs: Dirs,
    config: Config,
    _scratch: tempfile::TempDir,
}

impl Machine {
    /// `files` are separated by commas. Each holds its own name.
    fn with(files: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let dirs = Dirs::under(&scratch.path().canonicalize().unwrap());
        let machine = Self { dirs, config: Config::default(), _scratch: scratch };
        files.split(',').map(str::trim).for_each(|name| machine.put(name, name));
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dirs.user.join(name)
    }

    fn put(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.dirs.user.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn claude(&self, name: &str) -> PathBuf {
        let slug = slug::of(self.path(name).components().as_path());
        let hash = if slug.len() > slug::LONGEST { "-1x2y3z" } else { "" };
        self.path(".claude/projects").join(format!("{}{hash}", slug::key(&slug)))
    }

    fn remember(&self, name: &str) {
        self.put(self.claude(name).join("memory/a.md"), "A.");
    }

    fn record(&self, name: &str) -> String {
        format!("{{\"said\":\"\\\"cwd\\\":\\\"/\\\"\"}}\n{{\"cwd\": {:?}}}\n", self.path(name))
    }

    fn talk(&self, name: &str) {
        self.put(self.claude(name).join("one.jsonl"), &self.record(name));
    }

    fn worktree(&self, name: &str, common: &str) {
        let own = self.path(common).join("worktrees").join(slug::of(name.as_ref()));
        self.put(own.join("commondir"), "../..");
        self.put(format!("{name}/.git"), &format!("gitdir: {}", own.display()));
    }

    fn survey(&self) -> Survey {
        Survey::take(&self.dirs, &self.config)
    }

    fn owner(&self, name: &str) -> (String, usize) {
        let owner = self.survey().owner_of_memory(&self.claude(name).join("memory")).unwrap();
        (owner.project.unwrap(), owner.repositories.len())
    }

    fn short(&self, path: &Path) -> String {
        path.strip_prefix(&self.dirs.user).unwrap().display().to_string()
    }

    /// All but Claude Code's memory folders.
    fn sources(&self) -> String {
        let sources = self.survey().sources.into_iter().filter(|it| it.kind != SourceKind::ClaudeMemory);
        Vec::from_iter(BTreeSet::from_iter(sources.map(|source| self.short(&source.path)))).join(" ")
    }

    fn skipped(&self) -> Vec<(String, Reason)> {
        self.survey().skipped.iter().map(|it| (self.short(&it.path), it.reason)).collect()
    }
}

#[test]
fn a_slug_finds_its_repository_wherever_it_is() {
    let machine = Machine::with("odd place/Café.App/.git/HEAD, odd place/Café.Apple/.git/HEAD");
    machine.remember("odd place/Café.App");
    assert_eq!(machine.owner("odd place/Café.App"), ("café.app".into(), 1));
}

#[test]
fn every_folder_that_fits_is_offered_under_one_name_until_a_transcript_settles_it() {
    let machine = Machine::with("t/my app/.git/HEAD, t/my_app/.git/HEAD, t/my/app/.git/HEAD");
    machine.remember("t/my_app");
    assert_eq!(machine.owner("t/my_app"), ("my-app".into(), 3));
    assert_eq!(machine.survey().owner_of_folder(&machine.path("t/my_app")).project.unwrap(), "my-app");
    machine.talk("t/my app");
    assert_eq!(machine.owner("t/my_app"), ("my-app".into(), 1));
}

#[test]
fn a_deleted_repository_still_names_its_project() {
    let machine = Machine::with("code/other/.git/HEAD");
    machine.remember("code/old-app");
    assert_eq!(machine.owner("code/old-app"), ("old-app".into(), 0));
}

#[test]
fn namesakes_are_separate_projects_and_one_with_memory_keeps_its_name() {
    let machine = Machine::with(
        "work/api/.git/HEAD, play/api/.git/HEAD, code/a/x/api/.git/HEAD, code/a/x/api/AGENTS.md, \
         code/b/x/api/.git/HEAD, code/b/x/api/AGENTS.md",
    );
    let names = || Vec::from_iter(machine.survey().projects.into_values().map(|project| project.name));
    machine.remember("work/api");
    assert_eq!(names(), ["a-x-api", "b-x-api", "api"]);
    machine.remember("play/api");
    assert_eq!(names(), ["a-x-api", "b-x-api", "play-api", "work-api"]);
}

#[test]
fn transcripts_place_a_cut_slug_and_the_memory_of_a_bare_repository() {
    let long = format!("{}/kiln", "deep/".repeat(45).trim_end_matches('/'));
    let machine = Machine::with(&format!("{long}/.git/HEAD, t/till.git/HEAD"));
    machine.worktree("t/till", "t/till.git");
    for (remembered, used) in [(&*long, &*long), ("t/till.git", "t/till")] {
        machine.remember(remembered);
        machine.talk(used);
    }
    assert_eq!([machine.owner(&long), machine.owner("t/till.git")], [("kiln".into(), 1), ("till".into(), 1)]);
}

#[test]
fn every_agents_files_are_found_and_the_rest_is_named() {
    let machine = Machine::with(
        "far/a/.git/index, far/a/web/x, far/a/.serena/memories/m.md, far/a/tasks/lessons.md, far/CLAUDE.md, \
         far/b/AGENTS.md, far/c/.git/HEAD, far/unused/.git/HEAD, far/unused/AGENTS.md, \
         code/d/.git/HEAD, code/d/.cursor/rules/r.mdc, code/e/.git/HEAD, .gemini/tmp/c/memory/MEMORY.md, \
         .codex/AGENTS.md, .codex/memories/MEMORY.md, .codex/memories/raw_memories.md, .claude/skills/s/SKILL.md",
    );
    machine.worktree("code/a-fix", "far/a/.git");
    machine.talk("far/a/web");
    machine.talk("far/gone");
    machine.put(".codex/sessions/2026/03/01/rollout-one.jsonl", &machine.record("far/b"));
    machine.put(".gemini/tmp/c/.project_root", &format!("{}\n", machine.path("far/c").display()));
    let expected = ".claude/skills/s/SKILL.md .codex/AGENTS.md .codex/memories/MEMORY.md .gemini/tmp/c/memory \
                    code/d far/CLAUDE.md far/a far/a/.serena/memories far/a/tasks/lessons.md far/b far/c";
    for _cached in [false, true] {
        assert_eq!(machine.sources(), expected);
    }
    let skipped = [("code/a-fix", Reason::Worktree), ("code/e", Reason::Empty), ("far/gone", Reason::Gone)];
    assert_eq!(machine.skipped(), skipped.map(|(path, reason)| (path.to_owned(), reason)));
    assert_eq!(machine.survey().project_at(&machine.path("code/a-fix")).1.unwrap(), "a");
}

#[test]
fn a_repository_of_dotfiles_does_not_make_the_home_folder_a_source() {
    let machine = Machine::with(".git/HEAD, CLAUDE.md, Library/other.app/AGENTS.md");
    machine.remember("");
    assert_eq!((machine.sources(), machine.survey().sources.len()), ("CLAUDE.md".into(), 2));
}

#[test]
fn a_project_is_left_out_by_its_name_or_by_a_folder_above_it() {
    let mut machine = Machine::with("code/a/.git/HEAD, code/x/b/.git/HEAD, code/x/b/AGENTS.md");
    machine.remember("code/a");
    machine.config.projects.entry("A".into()).or_default().ignore = true;
    machine.config.sources.ignore.push("~/code/x".into());
    assert_eq!(machine.survey().sources, []);
    assert_eq!(machine.skipped(), [("code/a".into(), Reason::Ignored), ("code/x/b".into(), Reason::Ignored)]);
}

#[test]
fn a_repository_cannot_point_at_files_outside_itself() {
    let machine = Machine::with("code/a/.git/HEAD, diary/today.md");
    machine.talk("code/a");
    machine.put("code/a/.claude/settings.json", r#"{"autoMemoryDirectory": "~/diary"}"#);
    std::os::unix::fs::symlink(machine.path("diary"), machine.path("code/a/memory-bank")).unwrap();
    assert_eq!(machine.survey().sources, [Source::new(SourceKind::Instructions, machine.path("code/a"))]);
}
