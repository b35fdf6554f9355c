//! Reads the demo's data files. A line such as `== 12d 09:30 title` opens a step twelve days before today.

use anyhow::{Context, Result};
use jiff::{Timestamp, ToSpan, Zoned};

/// A note under its topic, or a commit under its subject.
pub struct Step<'a> {
    pub when: Timestamp,
    pub title: &'a str,
    pub lines: Vec<&'a str>,
}

pub fn steps<'a>(script: &'a str, today: &Zoned) -> Result<Vec<Step<'a>>> {
    let mut steps: Vec<Step> = Vec::new();
    for line in script.lines() {
        match line.strip_prefix("== ") {
            Some(heading) => steps.push(open(heading, today).with_context(|| format!("bad step: {line}"))?),
            None => steps.last_mut().context("text before the first step")?.lines.push(line),
        }
    }
    Ok(steps)
}

fn open<'a>(heading: &'a str, today: &Zoned) -> Option<Step<'a>> {
    let (days, rest) = heading.split_once("d ")?;
    let (time, title) = rest.split_once(' ')?;
    let date = today.date().checked_sub(days.parse::<i32>().ok()?.days()).ok()?;
    let when = today.time_zone().to_timestamp(date.to_datetime(time.parse().ok()?)).ok()?;
    Some(Step { when, title, lines: Vec::new() })
}
