//! `helix-bg conversations`.

use std::process::ExitCode;

use anyhow::Result;
use helix_bg_engine::text::{count, shorten};

use super::{Context, output, render};

pub fn run(context: &Context) -> Result<ExitCode> {
    let api = context.api()?;
    let read = api.conversations()?;
    if !api.config()?.conversations.enabled {
        output::message(format!(
            "Conversations are not read. To have helix-bg keep what you typed to your agents, with secrets masked, \
             set `enabled = true` under [conversations] in {}.",
            context.dirs.abbreviate(&context.dirs.config())
        ));
    }
    context.print(&read, || {
        read.problems.iter().for_each(output::message);
        let lines = read.turns.iter().map(|turn| {
            let (time, project) = (turn.time.map(render::time).unwrap_or_default(), turn.project.as_deref());
            format!("{time}  {}  {}\n", project.unwrap_or("-"), shorten(&turn.text, 100))
        });
        lines.collect::<String>() + &count(read.turns.len(), "turn") + "."
    })
}
