//! Reads and writes `config.toml`. A write keeps the user's comments and layout.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::{Config, list};
use crate::encoding;

const TEMPLATE: &str = include_str!("template.toml");

impl Config {
    /// A missing file gives the defaults.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&read(path)?).with_context(|| path.display().to_string())
    }

    /// Changes only the keys that differ. A file that cannot be read is left as it is.
    pub fn save(&self, path: &Path) -> Result<()> {
        let text = read(path)?;
        let write = || -> Result<()> {
            self.validate()?;
            let document = |config: &Self| -> Result<DocumentMut> { Ok(toml::to_string(config)?.parse()?) };
            let (old, mut edited) = (document(&Self::parse(&text)?)?, text.parse::<DocumentMut>()?);
            update(edited.as_table_mut(), Some(old.as_table()), document(self)?.as_table());
            Ok(crate::file::replace(path, edited.to_string().as_bytes())?)
        };
        write().with_context(|| format!("{}: not saved", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let config: Self = toml::from_str(text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            let cause =
                error.message().trim().replace('\n', "; ").replace("expected f64", "expected a number");
            // Text pasted from a web page brings these, and they look like spaces.
            match text.lines().nth(line - 1).is_some_and(|line| line.contains('\u{a0}')) {
                true => anyhow!("line {line}: it has a no-break space (U+00A0); type a plain one"),
                false => anyhow!("line {line}: {cause}"),
            }
        })?;
        config.validate()?;
        Ok(config)
    }

    fn validate(&self) -> Result<()> {
        let ranges = [
            ("schedule.quiet_minutes", self.schedule.quiet_minutes, 0.0..=1440.0),
            ("schedule.max_cpu_percent", self.schedule.max_cpu_percent.into(), 0.0..=100.0),
            ("schedule.min_battery_percent", self.schedule.min_battery_percent.into(), 0.0..=100.0),
            ("schedule.stall_seconds", self.schedule.stall_seconds.into(), 2.0..=86_400.0),
            ("judge.seconds_per_pass", self.judge.seconds_per_pass.into(), 1.0..=86_400.0),
            ("judge.seconds_per_question", self.judge.seconds_per_question.into(), 1.0..=3600.0),
            ("findings.snooze_days", self.findings.snooze_days.into(), 1.0..=3650.0),
            ("notifications.min_confidence", self.notifications.min_confidence, 0.0..=1.0),
        ];
        for (key, value, range) in ranges {
            ensure!(
                range.contains(&value),
                "{key} is {value}, and must be from {} to {}",
                range.start(),
                range.end()
            );
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<String> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(encoding::decode(&bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(TEMPLATE.to_owned()),
        Err(error) => Err(error).with_context(|| format!("{}: cannot read the file", path.display())),
    }
}

/// Makes in `file` the changes that lead from `old` to `new`.
fn update(file: &mut dyn TableLike, old: Option<&dyn TableLike>, new: &dyn TableLike) {
    for (key, _) in old.iter().flat_map(|old| old.iter()).filter(|(key, _)| !new.contains_key(key)) {
        match file.get_mut(key).and_then(Item::as_array_mut) {
            Some(items) => list::update(items, &Default::default()),
            None => drop(file.remove(key)),
        }
    }
    for (key, wanted) in new.iter() {
        let was = old.and_then(|old| old.get(key));
        if let Some(wanted) = wanted.as_table_like() {
            let mut empty = toml_edit::Table::new();
            empty.set_implicit(true);
            if let Some(table) = file.entry(key).or_insert(Item::Table(empty)).as_table_like_mut() {
                update(table, was.and_then(Item::as_table_like), wanted);
            }
        } else if was.is_none_or(|was| was.to_string() != wanted.to_string()) {
            match (file.get_mut(key).and_then(Item::as_value_mut), wanted.as_value()) {
                (Some(Value::Array(items)), Some(Value::Array(wanted))) => list::update(items, wanted),
                (Some(value), Some(wanted)) => {
                    let comments = value.decor().clone();
                    *value = wanted.clone();
                    *value.decor_mut() = comments;
                }
                _ => drop(file.insert(key, wanted.clone())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_states_the_defaults() {
        assert_eq!(Config::parse(TEMPLATE).unwrap(), Config::default());
    }

    #[test]
    fn saving_keeps_comments_and_adds_only_what_changed() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("config.toml");
        std::fs::write(&path, "# Mine.\n[schedule]\n# Patience.\nquiet_minutes = 9 # long\n").unwrap();
        let mut config = Config::load(&path).unwrap();
        config.schedule.quiet_minutes = 2.5;
        config.projects.entry("a.b".into()).or_default().repository = Some("~/a".into());
        config.save(&path).unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.starts_with("# Mine.\n[schedule]\n# Patience.\nquiet_minutes = 2.5 # long\n"), "{text}");
        assert!(!text.contains("[notifications]"), "{text}");
        assert_eq!(Config::load(&path).unwrap(), config);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let error = |text: &str| Config::parse(text).unwrap_err().to_string();
        assert!(error("[schedule]\nquiet_minute = 1").starts_with("line 2: unknown field `quiet_minute`"));
        assert!(error("[schedule]\nquiet_minutes = -1").contains("schedule.quiet_minutes is -1"));
    }
}
