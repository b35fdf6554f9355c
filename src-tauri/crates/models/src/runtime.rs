//! Finds and loads ONNX Runtime.

use std::env::consts::{ARCH, DLL_SUFFIX, OS};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use helix_bg_core::hash;
use ort::environment::Environment;
use ort::logging::LogLevel;
use ort::session::Session;
use ort::session::builder::{AutoDevicePolicy, GraphOptimizationLevel, SessionBuilder};

use crate::manifest::MANIFEST;
use crate::verify::{self, Fault, Verifier};

/// A process can make only one, even after dropping the first.
static ENVIRONMENT: Mutex<Option<Environment>> = Mutex::new(None);

/// Where the library is, or should be. Nothing is loaded before [`Runtime::session`].
#[derive(Clone)]
pub struct Runtime {
    pub path: PathBuf,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Variable,
    BesideProgram,
    /// The only copy with a known hash: signing an app changes the library inside it.
    ModelsFolder,
}

impl Runtime {
    pub fn locate(models: &Path) -> Self {
        if let Some(path) = std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()) {
            let path = std::path::absolute(&path).unwrap_or_else(|_| path.into());
            return Self { path, origin: Origin::Variable };
        }
        let plain = format!("libonnxruntime{DLL_SUFFIX}");
        let pinned = MANIFEST.runtime.build().map_or(plain.as_str(), |build| build.library.name());
        match beside_program([pinned, &plain]) {
            Some(path) => Self { path, origin: Origin::BesideProgram },
            None => Self { path: MANIFEST.runtime.folder(models).join(pinned), origin: Origin::ModelsFolder },
        }
    }

    pub fn check(&self, verifier: &Verifier) -> Result<(), Fault> {
        match (self.origin, MANIFEST.runtime.build()) {
            (Origin::ModelsFolder, Some(build)) => verifier.check(&self.path, &build.library),
            _ => check_whole(&self.path),
        }
    }

    /// For cache keys: quantised results differ between versions and between kinds of processor.
    pub fn key(&self) -> String {
        let version = match self.origin {
            Origin::ModelsFolder => MANIFEST.runtime.version.clone(),
            // Not its path or time, which change each time that an AppImage is mounted.
            _ => hash::hex([self.path.metadata().map_or(0, |file| file.len()).to_le_bytes()]),
        };
        format!("ort-{version}-{OS}-{ARCH}")
    }

    /// Options for a session on the calling thread alone, which does the most work per CPU second.
    /// `weights` is the folder that the graph's external data is in.
    pub fn session(&self, weights: &Path) -> Result<SessionBuilder> {
        let weights =
            weights.to_str().with_context(|| format!("{}: the path is not UTF-8", weights.display()))?;
        let options = |environment: &Environment| -> ort::Result<SessionBuilder> {
            Ok(Session::builder(environment)?
                .with_config_entry("session.model_external_initializers_file_folder_path", weights)?
                .with_auto_device(AutoDevicePolicy::PreferCPU)?
                .with_optimization_level(GraphOptimizationLevel::All)?
                .with_intra_threads(1)?
                .with_intra_op_spinning(false)?
                // A pattern is planned for each length of text, and costs more than it saves.
                .with_memory_pattern(false)?
                .with_log_level(LogLevel::Fatal)?)
        };
        Ok(options(&self.environment()?)?)
    }

    fn environment(&self) -> Result<Environment> {
        let mut slot = ENVIRONMENT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(environment) = &*slot {
            return Ok(environment.clone());
        }
        let named = || format!("{}: cannot load ONNX Runtime", self.path.display());
        let builder = ort::init_from(&self.path).map_err(|error| anyhow!("{error}")).with_context(named)?;
        let environment = builder.with_name("helix-bg").with_telemetry(false).build().with_context(named)?;
        environment.set_log_level(LogLevel::Fatal);
        // SAFETY: `release` is a plain function that does not unwind.
        unsafe { libc::atexit(release) };
        Ok(slot.insert(environment).clone())
    }
}

/// On macOS the library's own destructors abort the process if the environment is still alive.
extern "C" fn release() {
    if let Ok(mut slot) = ENVIRONMENT.try_lock() {
        slot.take();
    }
}

/// The program's own folder, then where a macOS bundle and a Linux package keep libraries.
fn beside_program(names: [&str; 2]) -> Option<PathBuf> {
    let program = std::env::current_exe().and_then(|path| path.canonicalize()).ok()?;
    let folder = program.parent()?;
    let above = folder.parent().unwrap_or(folder);
    [folder.to_owned(), above.join("Frameworks"), above.join("Resources"), above.join("lib/helix-bg")]
        .iter()
        .flat_map(|folder| names.map(|name| folder.join(name)))
        .find(|path| path.is_file())
}

/// Loading a library that was cut short kills the process with SIGBUS, so its headers are checked first.
fn check_whole(path: &Path) -> Result<(), Fault> {
    let length = verify::regular(path)?.len();
    let file = File::open(path)?;
    let number = |at: u64, bytes: usize| {
        let mut buffer = [0; 8];
        file.read_exact_at(&mut buffer[..bytes], at).ok().map(|()| u64::from_le_bytes(buffer))
    };
    let needed = || match number(0, 4)? {
        // ELF: the table of sections comes last.
        0x464c_457f => number(0x28, 8)?.checked_add(number(0x3a, 2)? * number(0x3c, 2)?),
        // Mach-O: each LC_SEGMENT_64 command gives a segment's offset and size.
        0xfeed_facf => {
            let (mut at, mut end) = (32, 0);
            for _ in 0..number(16, 2)? {
                if number(at, 4)? == 0x19 {
                    end = end.max(number(at + 40, 8)?.checked_add(number(at + 48, 8)?)?);
                }
                at += number(at + 4, 4)?;
            }
            Some(end)
        }
        // A universal Mach-O file, whose slices dyld checks.
        0xbeba_feca => Some(0),
        _ => None,
    };
    if needed().is_some_and(|needed| needed <= length) { Ok(()) } else { Err(Fault::Not("a whole library")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_that_was_cut_short_is_refused() {
        let program = std::env::current_exe().unwrap();
        assert!(check_whole(&program).is_ok());
        let (bytes, copy) = (std::fs::read(program).unwrap(), tempfile::NamedTempFile::new().unwrap());
        for content in [&bytes[..bytes.len() / 2], &bytes[..20], b"<html>Sign in</html>", b""] {
            std::fs::write(&copy, content).unwrap();
            assert!(matches!(check_whole(copy.path()), Err(Fault::Not(_))));
        }
    }
}
