//! The one module that runs git.
//!
//! A repository is not trusted: its configuration can name programs. So only commands that read
//! objects, refs and the index are run here, never one that reads a working file (which would run
//! filters), and every setting that starts a program is overridden.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;

/// A configuration that includes a named pipe would block git for ever.
const LONGEST_RUN: Duration = Duration::from_secs(300);
/// Far above the list of files of the largest public repositories.
const LARGEST_OUTPUT_BYTES: u64 = 256 << 20;

const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "log.showSignature=false",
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
    let file = file.canonicalize().ok()?;
    let git = Git::containing(&file)?;
    let options = ["blame", "--line-porcelain", "--no-textconv", "--no-ignore-revs-file", "-w", "-M"];
    let path = file.strip_prefix(git.root()).ok()?.to_str()?;
    let blame = git.text(&[&options[..], &["HEAD", "--", path]].concat()).ok()?;

    let (mut committed, mut times, mut time) = (Vec::new(), Vec::new(), None);
    for line in blame.lines() {
        if let Some(content) = line.strip_prefix('\t') {
            committed.push(comparable(content));
            times.push(time);
        } else if let Some(seconds) = line.strip_prefix("committer-time ") {
            time = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
        }
    }
    let present: Vec<&str> = text.lines().map(comparable).collect();
    let mut dated = vec![None; present.len()];
    for step in similar::capture_diff_slices(similar::Algorithm::Myers, &committed, &present) {
        if let similar::DiffOp::Equal { old_index, new_index, len } = step {
            dated[new_index..new_index + len].copy_from_slice(&times[old_index..old_index + len]);
        }
    }
    Some(dated)
}

fn comparable(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

/// The top folder of the working tree that holds `path`. It runs no git command.
pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

pub(crate) struct Git {
    root: PathBuf,
}

impl Git {
    pub fn containing(path: &Path) -> Option<Self> {
        root_of(path).map(|root| Self { root: root.to_owned() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        self.stream(arguments, &[], |output| {
            let mut bytes = Vec::new();
            output.take(LARGEST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        })
    }

    /// Runs one command with `input` on its standard input, while `read` takes all of its output.
    fn stream<T>(
        &self,
        arguments: &[&str],
        input: &[u8],
        read: impl FnOnce(&mut dyn BufRead) -> Result<T>,
    ) -> Result<T> {
        let mut child = self.command()?.args(arguments).spawn().context("git could not be started")?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            bail!("git could not be started");
        };
        let (finished, watch) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            // A write fails only when git has stopped, and its status then says why.
            scope.spawn(move || stdin.write_all(input));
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
            let result = read(&mut BufReader::with_capacity(1 << 16, stdout));
            drop(finished);
            let status = watchdog.join().map_err(|_| anyhow!("git could not be awaited"))??;
            if status.success() {
                return result;
            }
            let complaint = complaint.join().unwrap_or_default();
            let name = arguments.first().unwrap_or(&"");
            match complaint.lines().find_map(|line| line.strip_prefix("fatal: ")) {
                Some(cause) => bail!("git {name}: {cause}"),
                None => result.and_then(|_| bail!("git {name} failed ({status})")),
            }
        })
    }

    fn command(&self) -> Result<Command> {
        let mut command = Command::new(PROGRAM.as_ref().context("git is not installed")?);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
        {
            command.env_remove(name);
        }
        command.envs(ENVIRONMENT.iter().copied());
        command.args([OsStr::new("--no-pager"), OsStr::new("-C"), self.root.as_os_str()]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }
}

/// An app started from the Finder has a bare `PATH`, and a relative entry could lead into a repository.
static PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let usual = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"].map(PathBuf::from);
    let folders = std::env::split_paths(&path).chain(usual).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join("git")).find(|git| git.is_file() && !is_install_prompt(git))
});

/// Without the developer tools, macOS's own `git` only opens a dialog that offers them.
fn is_install_prompt(git: &Path) -> bool {
    cfg!(target_os = "macos")
        && git == Path::new("/usr/bin/git")
        && !Command::new("/usr/bin/xcode-select").arg("-p").output().is_ok_and(|run| run.status.success())
}
