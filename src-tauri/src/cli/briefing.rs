//! `helix-bg briefing`.

use std::process::ExitCode;

use anyhow::{Context as _, Result};
use helix_bg_engine::api::{
    Briefing, BriefingLine, Citation, Cited, Load, LoadUnit, ProjectReport, ProjectsReport, Unchecked,
    counted, number,
};
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::text::slug;

use super::{Context, render};

/// `--json` has more.
const MOST_CITED: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Only this project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let (report, dirs) = (context.api()?.projects()?, &context.dirs);
    let Some(name) = args.project else {
        return context.print(&report, || page(&report, &report.briefing, &report.projects, dirs));
    };
    let is_it = |project: &&ProjectReport| slug(project.name.as_deref().unwrap_or_default()) == slug(&name);
    let project = report.projects.iter().find(is_it);
    let project =
        project.with_context(|| format!("there is no project {name}; `helix-bg briefing` lists them"))?;
    context.print(project, || page(&report, &project.briefing, std::slice::from_ref(project), dirs))
}

fn page(report: &ProjectsReport, week: &Briefing, projects: &[ProjectReport], dirs: &Dirs) -> String {
    let Some(checked) = report.checked else {
        return "No notes have been checked yet. `helix-bg scan` does that.".to_owned();
    };
    let header =
        format!("Notes last read {}. `helix-bg show ID` gives a finding's evidence.", render::time(checked));
    let rows = projects.iter().map(|project| row(project, dirs)).collect();
    [vec![header], briefing(week), rows, unchecked(&report.unchecked)].concat().join("\n\n")
}

fn briefing(Briefing { changed, learned, matters }: &Briefing) -> Vec<String> {
    let part = |heading: &str, lines: &[BriefingLine], none: &str| {
        let lines: Vec<String> =
            lines.iter().map(|line| format!("{}\n  {}", line.text, evidence(line))).collect();
        let body = if lines.is_empty() { none.to_owned() } else { lines.join("\n") };
        format!("{heading}\n{}", render::indent(&body, "  "))
    };
    vec![
        part("What changed this week", changed, "Nothing."),
        part("What was learned", learned, "Nothing new."),
        part("What matters most", matters, "Nothing to review."),
    ]
}

fn evidence(line: &BriefingLine) -> String {
    let name = |Citation { of, id, place, .. }: &Citation| match of {
        Cited::Note if place.is_empty() => format!("note {id}"),
        Cited::Note => format!("note {id} in {place}"),
        Cited::Finding => format!("finding {id}"),
        Cited::Project => format!("what is loaded in {id}, below"),
    };
    let named: Vec<String> = line.evidence.iter().take(MOST_CITED).map(name).collect();
    let more = line.evidence.len() + line.more - named.len();
    format!(
        "({}{})",
        named.join(", "),
        if more > 0 { format!(" and {} more", number(more)) } else { String::new() }
    )
}

fn row(project: &ProjectReport, dirs: &Dirs) -> String {
    let name = project.name.as_deref().unwrap_or("No project");
    let mut lines = vec![match (project.faults.len(), project.suggestions.len()) {
        (faults, 0) => format!("{name}: {}", counted(faults, "open fault")),
        (faults, more) => {
            format!("{name}: {}, {}", counted(faults, "open fault"), counted(more, "suggestion"))
        }
    }];
    lines.extend(project.read.iter().map(|read| {
        let files =
            if read.files > 1 { format!(" in {}", counted(read.files, "file")) } else { String::new() };
        format!("  read       {}: {}{files}", dirs.abbreviate(&read.path), counted(read.notes, "note"))
    }));
    lines.extend(project.loads.iter().map(|it| format!("  loaded     {}", load(it))));
    lines.extend(project.unchecked.iter().map(|it| format!("  unchecked  {}: {}", it.what, it.why)));
    lines.join("\n")
}

/// With the file that is nearest to its limit.
fn load(load: &Load) -> String {
    let limited = load.files.iter().filter_map(|file| Some((file, file.limit?)));
    let nearest = limited.max_by(|a, b| a.1.by_share(&b.1)).map(|(file, limit)| {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let most = counted(limit.most, if limit.unit == LoadUnit::Lines { "line" } else { "token" });
        let effect = match file.lost_lines {
            0 if limit.used > limit.most && !limit.cuts => ", which brings a warning".to_owned(),
            0 => String::new(),
            lost => format!(", and loses its last {}", counted(lost, "line")),
        };
        format!(" ({name} has {} of {most}{effect})", number(limit.used))
    });
    format!("{}: about {}{}", load.agent, counted(load.tokens, "token"), nearest.unwrap_or_default())
}

fn unchecked(all: &[Unchecked]) -> Vec<String> {
    let lines: Vec<String> = all.iter().map(|it| format!("  {}: {}", it.what, it.why)).collect();
    Vec::from_iter((!all.is_empty()).then(|| format!("Not checked anywhere\n{}", lines.join("\n"))))
}
