//! How each project stands, and which project a plain folder of notes is about.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use helix_bg_core::checkout;
use helix_bg_core::finding::Status;
use helix_bg_core::phrase::slug;
use helix_bg_sources::discovery;

use super::{Api, ProjectsReport, TrendPoint};
use crate::projects;

impl Api {
    /// It reads no note. What is read and loaded is as the last pass found it, and the findings as they are now.
    pub fn projects(&self) -> Result<ProjectsReport> {
        let (config, mut open) = (self.config()?, self.inbox()?);
        let mut snoozed = self.findings(Some(Status::Snoozed))?;
        snoozed.retain(|finding| !config.mutes(finding.kind, finding.project.as_deref()));
        open.append(&mut snoozed);
        let problems = self.last_pass()?.map(|pass| pass.problems).unwrap_or_default();
        projects::report(&self.dirs, &self.store, &config, &open, &problems)
    }

    /// Keeps a point that no pass measured, such as a recorded one.
    pub fn keep_trend_point(&self, project: &str, point: TrendPoint) -> Result<()> {
        self.store.append_point(project, point)
    }

    /// Makes the notes of a Markdown source those of the project in `repository`, or with `None` no project's.
    pub fn give_repository(&self, source: &Path, repository: Option<&Path>) -> Result<()> {
        let (dirs, mut config) = (&self.dirs, self.config()?);
        let real = |path: &Path| dirs.resolve(path);
        for project in config.projects.values_mut() {
            project.notes.retain(|listed| real(listed) != real(source));
        }
        if let Some(folder) = repository.map(real) {
            let top = checkout::root_of(&folder)
                .with_context(|| format!("{}: this is not in a git repository", folder.display()))?;
            let has_it = |chosen: &Option<PathBuf>| chosen.as_deref().map(|chosen| real(chosen) == top);
            let known = config.projects.iter().find(|(_, project)| has_it(&project.repository) == Some(true));
            let found = discovery::survey(dirs, &config).project_at(top).1;
            let is_free = |name: &String| config.projects.get(name).is_none_or(|it| it.repository.is_none());
            let name = known.map(|(name, _)| name.clone()).or(found.filter(is_free));
            let project =
                config.projects.entry(name.unwrap_or_else(|| slug(&dirs.abbreviate(top)))).or_default();
            project.repository.get_or_insert_with(|| dirs.abbreviate(top).into());
            project.notes.push(dirs.abbreviate(source).into());
        }
        self.save_config(&config)
    }
}
