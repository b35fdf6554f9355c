//! The GGUF files that could judge on this machine: those that other programs keep, and one to download.

use std::path::{Path, PathBuf};

use helix_bg_core::dirs::Dirs;
use serde::Serialize;
use serde_json::Value;
use sysinfo::{MemoryRefreshKind, System};
use ts_rs::TS;
use walkdir::WalkDir;

use crate::manifest::{MANIFEST, Model};
use crate::status::{HAS_METAL, generation_obstacle};

/// Files that cannot hold a conversation say so in their names.
const NOT_FOR_CHAT: [&str; 3] = ["mmproj", "embed", "rerank"];
/// Without a GPU, a larger model takes minutes over each question.
const LARGEST_DOWNLOAD_FOR_CPU: u64 = 6_000_000_000;

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct GgufOffers {
    /// Those that fit in memory, largest first.
    pub found: Vec<GgufOffer>,
    /// Absent if it is there already, or if the machine is too small for any.
    pub download: Option<GgufOffer>,
    /// Why no GGUF file can run here.
    pub obstacle: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct GgufOffer {
    pub name: String,
    pub path: PathBuf,
    #[ts(type = "number")]
    pub bytes: u64,
    /// The program that keeps it.
    pub keeper: &'static str,
}

/// In bytes.
#[derive(Default)]
pub(super) struct Memory {
    pub total: u64,
    #[cfg_attr(not(feature = "llm"), expect(dead_code))]
    pub free: u64,
}

pub fn gguf_offers(dirs: &Dirs) -> GgufOffers {
    let mut found = on_disk(dirs);
    let memory = memory().total;
    found.retain(|model| fits(model.bytes, memory));
    found.sort_by(|a, b| (b.bytes, &a.path).cmp(&(a.bytes, &b.path)));
    let download = download_for_this_machine().map(|model| GgufOffer {
        name: model.name.clone(),
        path: model.weights_in(&dirs.models),
        bytes: model.weights.bytes,
        keeper: "helix-bg",
    });
    GgufOffers {
        found,
        download: download.filter(|model| !model.path.exists()),
        obstacle: generation_obstacle(),
    }
}

pub fn download_for_this_machine() -> Option<&'static Model> {
    download_for(memory().total, HAS_METAL)
}

fn download_for(memory: u64, has_gpu: bool) -> Option<&'static Model> {
    let suits = |bytes| fits(bytes, memory) && (has_gpu || bytes <= LARGEST_DOWNLOAD_FOR_CPU);
    MANIFEST.judges.iter().filter(|model| suits(model.weights.bytes)).max_by_key(|model| model.weights.bytes)
}

/// The weights, a fifth more and a gigabyte for the context, must leave two fifths of the memory to the user.
pub(super) fn fits(bytes: u64, memory: u64) -> bool {
    bytes + bytes / 5 + (1 << 30) <= memory / 5 * 3
}

pub(super) fn memory() -> Memory {
    let Ok(mut system) = System::new() else { return Memory::default() };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Memory { total: system.total_memory(), free: system.available_memory() }
}

pub(super) fn on_disk(dirs: &Dirs) -> Vec<GgufOffer> {
    let moved = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = |folder: &str| dirs.user.join(folder);
    let cache = moved("XDG_CACHE_HOME").unwrap_or(home(".cache"));
    let hub = moved("HF_HUB_CACHE").or(moved("HF_HOME").map(|folder| folder.join("hub")));
    let folders = [
        ("LM Studio", home(".lmstudio/models")),
        ("LM Studio", home(".cache/lm-studio/models")),
        ("llama.cpp", moved("LLAMA_CACHE").unwrap_or(cache.join("llama.cpp"))),
        ("llama.cpp", home("Library/Caches/llama.cpp")),
        ("Hugging Face", hub.unwrap_or(cache.join("huggingface/hub"))),
    ];
    let ours = MANIFEST.judges.iter().map(|model| ("helix-bg", model.folder(&dirs.models)));
    let mut found = Vec::new();
    for (keeper, folder) in folders.into_iter().chain(ours) {
        found.extend(files(&folder).filter_map(|path| named_file(path, keeper)));
    }
    // The second is where Ollama's service keeps them on Linux.
    for folder in
        [moved("OLLAMA_MODELS").unwrap_or(home(".ollama/models")), "/usr/share/ollama/.ollama/models".into()]
    {
        found.extend(files(&folder.join("manifests")).filter_map(|manifest| ollama_blob(&folder, &manifest)));
    }
    found.retain(|model| !NOT_FOR_CHAT.iter().any(|word| model.name.to_lowercase().contains(word)));
    found
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).max_depth(5).into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file())
}

/// A model in several parts, such as `name-00001-of-00003.gguf`, is opened by its first.
pub(super) fn named_file(path: PathBuf, keeper: &'static str) -> Option<GgufOffer> {
    let stem = path.file_name()?.to_str()?.strip_suffix(".gguf")?;
    let (name, bytes) =
        match stem.rsplit_once("-of-").and_then(|(start, last)| Some((start, last, last.parse().ok()?))) {
            Some((start, last, parts)) => {
                let name = start.strip_suffix("-00001")?;
                let size = |part: u32| {
                    path.with_file_name(format!("{name}-{part:05}-of-{last}.gguf")).metadata().ok()
                };
                (name, (1..=parts).map(|part| size(part).map(|file| file.len())).sum::<Option<u64>>()?)
            }
            None => (stem, path.metadata().ok()?.len()),
        };
    Some(GgufOffer { name: name.into(), path, bytes, keeper })
}

/// `manifests/HOST/OWNER/NAME/TAG` lists a model's layers, which are in `blobs` under their hashes.
fn ollama_blob(models: &Path, manifest: &Path) -> Option<GgufOffer> {
    let listed: Value = serde_json::from_slice(&std::fs::read(manifest).ok()?).ok()?;
    let is_weights = |layer: &&Value| layer["mediaType"] == "application/vnd.ollama.image.model";
    let digest = listed["layers"].as_array()?.iter().find(is_weights)?["digest"].as_str()?;
    let path = models.join("blobs").join(digest.replace(':', "-"));
    let name = format!("{}:{}", manifest.parent()?.file_name()?.display(), manifest.file_name()?.display());
    Some(GgufOffer { name, bytes: path.metadata().ok()?.len(), path, keeper: "Ollama" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_download_is_sized_to_the_machine() {
        let offered =
            |gibibytes: u64, gpu| download_for(gibibytes << 30, gpu).map(|model| model.name.as_str());
        assert_eq!(offered(4, true), None);
        assert_eq!(offered(8, true), Some("Qwen3-4B-Instruct-2507"));
        assert_eq!(offered(16, true), Some("Qwen3-8B"));
        assert_eq!(offered(32, true), Some("Qwen3-14B"));
        assert_eq!(offered(32, false), Some("Qwen3-8B"));
    }
}
