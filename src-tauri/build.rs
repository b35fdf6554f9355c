//! Prepares the window's permissions and resources. The command line alone needs none.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "desktop")]
    {
        // The page is embedded, and a new file in it would otherwise go unnoticed.
        println!("cargo::rerun-if-changed=../ui");
        // Listing the command makes it subject to `capabilities/`, like Tauri's own.
        let commands = tauri_build::AppManifest::new().commands(&["call"]);
        if let Err(error) = tauri_build::try_build(tauri_build::Attributes::new().app_manifest(commands)) {
            println!("cargo::error={error:#}");
        }
    }
}
