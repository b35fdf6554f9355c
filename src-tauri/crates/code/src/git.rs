//! The one module that runs git.
//!
//! A repository is not trusted: its configuration can name programs. So only commands that read
//! objects, refs and the index are run here, never one that reads a working file (which would run
//! filters), and every setting that starts a program is overridden.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use helix_bg_core::checkout::root_of;
use jiff::Timestamp;

/// A configuration that includes a named pipe would block git for ever.
const LONGEST_RUN: Duration = Duration::from_secs(300);
/// Far above the list of files of the largest public repositories.
const LARGEST_OUTPUT_BYTES: u64 = 256 << 20;

const SYSTEM_GIT: &str = "/usr/bin/git";

const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "log.showSignature=false",
    // git 2.39 aborts when it follows a pattern, and without the root it omits the first commit's files.
    "log.follow=false",
    "log.showRoot=true",
    "protocol.allow=never",
    "submodule.recurse=false",
    "gc.auto=0",
    "maintenance.auto=false",
];

const ENVIRONMENT: &[(&str, &str)] = &[
    // A partial clone fetches what it lacks, through programs that it names. Older versions of git
    // know only the second of these two.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LC_ALL", "C"),
];

/// When each line of `text`, the present content of `file`, was last committed: `None` for a line that
/// is not committed yet. The whole is `None` if git does not track the file or cannot say.
///
/// The result has one item for each of `text.lines()`. Reindenting a line or moving it does not redate it.
pub fn line_times(file: &Path, text: &str) -> Option<Vec<Option<Timestamp>>> {
    Some(blame(file, text, &[])?.into_iter().map(|line| Some(line?.1)).collect())
}

/// Like [`line_times`], with the commit that brought each line to the checked-out branch. A line that
/// came from another file keeps its commit, as when `CLAUDE.md` becomes a pointer to `AGENTS.md`.
pub fn line_commits(file: &Path, text: &str) -> Option<Vec<Option<(String, Timestamp)>>> {
    blame(file, text, &["--first-parent", "-C"])
}

fn blame(file: &Path, text: &str, more: &[&str]) -> Option<Vec<Option<(String, Timestamp)>>> {
    let file = file.canonicalize().ok()?;
    let git = Git::containing(&file)?;
    let options = ["blame", "--line-porcelain", "--no-textconv", "--no-ignore-revs-file", "-w", "-M"];
    let path = file.strip_prefix(git.root()).ok()?.to_str()?;
    let blame = git.text(&[&options[..], more, &["HEAD", "--", path]].concat()).ok()?;
    // Git prints a file's bytes as they are, so of one that is not UTF-8 only the ASCII can be compared.
    let is_utf8 = !blame.contains(['\0', char::REPLACEMENT_CHARACTER]);
    let comparable = |line: &str| -> String {
        line.trim_start_matches('\u{feff}')
            .trim()
            .chars()
            .filter(|c| is_utf8 || c.is_ascii_graphic())
            .collect()
    };

    let (mut committed, mut origins, mut commit, mut time) = (Vec::new(), Vec::new(), None, None);
    for line in blame.lines() {
        if let Some(content) = line.strip_prefix('\t') {
            committed.push(comparable(content));
            origins.push(commit.take().map(str::to_owned).zip(time));
        } else if commit.is_none() {
            commit = line.split(' ').next();
        } else if let Some(seconds) = line.strip_prefix("committer-time ") {
            time = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
        }
    }
    let present: Vec<String> = text.lines().map(comparable).collect();
    let mut dated = vec![None; present.len()];
    for step in similar::capture_diff_slices(similar::Algorithm::Myers, &committed, &present) {
        if let similar::DiffOp::Equal { old_index, new_index, len } = step {
            dated[new_index..new_index + len].clone_from_slice(&origins[old_index..old_index + len]);
        }
    }
    Some(dated)
}

pub struct Git {
    root: PathBuf,
    index: Option<PathBuf>,
}

impl Git {
    pub fn containing(path: &Path) -> Option<Self> {
        root_of(path).map(|root| Self { root: root.to_owned(), index: None })
    }

    /// The repository that holds a folder, or why there is none.
    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(folder.is_dir(), "there is no such folder");
        Self::containing(&folder.canonicalize()?).context("it is not a git repository")
    }

    /// Reads another index than the repository's own, as git asks of a hook during `git commit -a`.
    pub fn with_index(self, index: Option<PathBuf>) -> Self {
        Self { index, ..self }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether a file is ignored, and so is for a build or the user to make.
    pub fn ignores(&self, path: &Path) -> bool {
        self.text(&["check-ignore", "-q", "--", &path.to_string_lossy()]).is_ok()
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        self.text_with_input(arguments, "")
    }

    pub fn text_with_input(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut child = self.command()?.args(arguments).spawn().context("git could not be started")?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            bail!("git could not be started");
        };
        let (finished, watch) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            // A write fails only when git has stopped, and its status then says why.
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            let complaint = scope.spawn(move || {
                let mut bytes = Vec::new();
                let _ = stderr.read_to_end(&mut bytes);
                String::from_utf8_lossy(&bytes).into_owned()
            });
            let watchdog = scope.spawn(move || {
                if watch.recv_timeout(LONGEST_RUN) == Err(mpsc::RecvTimeoutError::Timeout) {
                    let _ = child.kill();
                }
                child.wait()
            });
            let mut output = Vec::new();
            let read = stdout.take(LARGEST_OUTPUT_BYTES).read_to_end(&mut output);
            drop(finished);
            let status = watchdog.join().map_err(|_| anyhow!("git could not be awaited"))??;
            if status.success() {
                read?;
                return Ok(String::from_utf8_lossy(&output).into_owned());
            }
            let complaint = complaint.join().unwrap_or_default();
            let name = arguments.first().unwrap_or(&"");
            match cause_in(&complaint) {
                Some(cause) => bail!("git {name}: {cause}"),
                None => bail!("git {name} failed ({status})"),
            }
        })
    }

    pub fn objects(&self) -> Result<Objects> {
        let mut child = self.command()?.args(["cat-file", "--batch"]).stderr(Stdio::null()).spawn()?;
        let output = BufReader::with_capacity(1 << 16, child.stdout.take().context("git has no output")?);
        Ok(Objects { child, output })
    }

    fn command(&self) -> Result<Command> {
        let mut command = Command::new(program()?);
        // The user's own settings stay, as a container names its `safe.directory` there. Ours come later.
        let is_redirection = |name: &[u8]| name.starts_with(b"GIT_") && !name.starts_with(b"GIT_CONFIG_");
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_redirection(name.as_encoded_bytes())) {
            command.env_remove(name);
        }
        command.envs(ENVIRONMENT.iter().copied());
        command.envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        command.args([OsStr::new("--no-pager"), OsStr::new("-C"), self.root.as_os_str()]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }
}

/// One running git that hands over stored files, exactly as stored.
pub struct Objects {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Objects {
    /// The first `limit` bytes of an object.
    pub fn read(&mut self, id: &str, limit: u64) -> Result<Vec<u8>> {
        self.child.stdin.as_mut().context("git has no input")?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.with_context(|| format!("object {id} is missing or damaged"))?;
        let mut bytes = Vec::with_capacity(size.min(limit) as usize);
        let kept = (&mut self.output).take(size.min(limit)).read_to_end(&mut bytes)? as u64;
        let skipped = std::io::copy(&mut (&mut self.output).take(size - kept + 1), &mut std::io::sink())?;
        ensure!(kept + skipped == size + 1, "object {id} is damaged");
        Ok(bytes)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The git that helix-bg runs: the first that works.
pub fn program() -> Result<&'static Path> {
    static PROGRAM: LazyLock<Result<PathBuf, String>> = LazyLock::new(|| {
        first_working(candidates(&std::env::var_os("PATH").unwrap_or_default(), cfg!(target_os = "macos")))
    });
    PROGRAM.as_deref().map_err(|cause| anyhow!("{cause}"))
}

/// An app started from the Finder has a bare `PATH`, and a relative entry could lead into a repository.
/// Apple's git comes last: it is old, and stops working until each new Xcode's licence is accepted.
fn candidates(path: &OsStr, is_macos: bool) -> Vec<PathBuf> {
    let usual = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"].map(PathBuf::from);
    let folders = std::env::split_paths(path).chain(usual).filter(|folder| folder.is_absolute());
    let mut programs: Vec<PathBuf> = folders.map(|folder| folder.join("git")).collect();
    programs.sort_by_key(|git| is_macos && git == Path::new(SYSTEM_GIT));
    programs
}

fn first_working(programs: Vec<PathBuf>) -> Result<PathBuf, String> {
    let mut failure = None;
    for git in programs.into_iter().filter(|git| git.is_file() && !is_install_prompt(git)) {
        let cause = match Command::new(&git).arg("--version").output() {
            Ok(run) if run.status.success() => return Ok(git),
            Ok(run) => cause_in(&String::from_utf8_lossy(&run.stderr)).unwrap_or(run.status.to_string()),
            Err(error) => error.to_string(),
        };
        failure.get_or_insert(format!("{} does not work: {cause}", git.display()));
    }
    Err(failure.unwrap_or_else(|| "git is not installed".to_owned()))
}

/// Without the developer tools, macOS's own `git` only opens a dialog that offers them.
fn is_install_prompt(git: &Path) -> bool {
    cfg!(target_os = "macos")
        && git == Path::new(SYSTEM_GIT)
        && !Command::new("/usr/bin/xcode-select").arg("-p").output().is_ok_and(|run| run.status.success())
}

/// git's `fatal:` line with those indented below it, or else its first.
fn cause_in(complaint: &str) -> Option<String> {
    let complaint = complaint.split_once("fatal: ").map_or(complaint, |(_, cause)| cause);
    let mut lines = complaint.trim_start().lines();
    let first = lines.next()?;
    let details = lines.take_while(|line| line.starts_with('\t')).map(str::trim);
    Some([first].into_iter().chain(details).collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apples_git_is_tried_last() {
        let first = |is_macos| candidates(OsStr::new("tools:/usr/bin"), is_macos).remove(0);
        assert_eq!([first(false), first(true)], [SYSTEM_GIT, "/opt/homebrew/bin/git"].map(PathBuf::from));
    }

    #[test]
    fn a_git_that_does_not_work_is_passed_over_or_named() {
        let (broken, working) = (PathBuf::from("/usr/bin/false"), program().unwrap().to_owned());
        assert_eq!(first_working(vec![broken.clone(), working.clone()]), Ok(working));
        assert!(first_working(vec![broken]).unwrap_err().starts_with("/usr/bin/false does not work"));
    }

    #[test]
    fn a_cause_is_given_whole() {
        let cause = cause_in("warning: old\nfatal: unknown extension found:\n\trefstorage\nhint: x\n");
        assert_eq!(cause.unwrap(), "unknown extension found: refstorage");
        assert_eq!(cause_in("Accept the licence.\nThen retry.\n").unwrap(), "Accept the licence.");
        assert_eq!(cause_in(""), None);
    }
}
