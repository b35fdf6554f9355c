//! `helix-bg check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use helix_bg_engine::api::Api;
use helix_bg_engine::check;
use helix_bg_engine::code::git::root_of;
use helix_bg_engine::text::count;

use super::{Context, output};

#[derive(clap::Args)]
pub struct Args {
    /// A git repository, or a folder in one [default: the repository that you are in]
    dir: Option<PathBuf>,
    /// Print SARIF 2.1.0, for code scanning
    #[arg(long)]
    sarif: bool,
    /// Also exit 1 if something could not be checked, as in a shallow clone
    #[arg(long)]
    strict: bool,
    /// Leave out these rules, such as version,missing
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    skip: Vec<check::Rule>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let here = std::env::current_dir()?;
    let folder = args.dir.unwrap_or_else(|| root_of(&here).unwrap_or(&here).to_owned());
    let mut report = Api::check(&context.dirs, &folder, hook_index(&folder, &here))?;
    report.findings.retain(|finding| !args.skip.contains(&finding.rule));
    if args.sarif {
        output::print_json(&report.sarif())?;
    } else if context.json {
        output::print_json(&report)?;
    } else {
        for finding in &report.findings {
            let path = report.root.join(&finding.path);
            let shown = path.strip_prefix(&here).unwrap_or(&path).display().to_string().replace('\n', " ");
            output::print(format_args!("{shown}:{}: {}", finding.line, finding.message));
        }
        let files = count(report.files.len(), "instruction file");
        output::message(format_args!("{} in {files}.", count(report.findings.len(), "finding")));
    }
    if !context.json {
        report.problems.iter().for_each(|problem| output::message(format_args!("warning: {problem}")));
    }
    let passes = report.findings.is_empty() && (report.problems.is_empty() || !args.strict);
    Ok(if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// During `git commit -a` or `git commit FILE`, git tells a hook which index holds the commit to be.
fn hook_index(folder: &Path, here: &Path) -> Option<PathBuf> {
    let index = std::env::var_os("GIT_INDEX_FILE")?;
    (root_of(&folder.canonicalize().ok()?) == root_of(here)).then(|| here.join(index))
}
