#!/usr/bin/env python3
"""Builds this system's package in target/packages: a .deb on Linux, an .app and a .dmg on macOS.

Either carries the ONNX runtime. The models stay a download. It needs Python 3.11, and on macOS npm.
"""

import argparse
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

try:
    import tomllib
except ImportError:
    sys.exit("This needs Python 3.11 or later. Apple's is 3.9: run it with Homebrew's.")

ROOT = Path(__file__).resolve().parent.parent
GITLEAKS_LICENSE = ROOT / "src-tauri/crates/core/src/secrets/LICENSE-gitleaks"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
BUNDLE = json.loads((ROOT / "src-tauri/tauri.conf.json").read_text())["bundle"]
PROGRAMS = ("helix-bg", "helix-bg-hook")
TAURI_CLI = "@tauri-apps/cli@2"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=TARGET / "packages", help="where to put the package")
    parser.add_argument("--programs", type=Path, help="on Linux, package the programs built in this folder")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        runtime = fetch_runtime(Path(scratch))
        if sys.platform == "darwin":
            print(build_dmg(runtime, args.out))
        else:
            if not args.programs:
                subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
            print(build_deb(args.programs or TARGET / "release", runtime, Path(scratch), args.out))


def fetch_runtime(scratch: Path) -> Path:
    """Returns a folder with the pinned library and its licence notices."""
    runtime = tomllib.loads((ROOT / "models/manifest.toml").read_text())["runtime"]
    system, suffix = ("macos", "dylib") if sys.platform == "darwin" else ("linux", "so")
    build = runtime["builds"][f"{system}-{platform.machine().replace('arm64', 'aarch64')}"]
    wanted = ["--python-version", runtime["python"], "--platform", build["platform"], "--only-binary=:all:"]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", str(scratch)]
    subprocess.run([*download, *wanted, f"{runtime['name']}=={runtime['version']}"], check=True)
    wheel = scratch / build["wheel"]["path"]
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != build["wheel"]["sha256"]:
        raise SystemExit(f"{wheel.name}: its SHA-256 is not the one in models/manifest.toml")
    folder = scratch / "runtime"
    folder.mkdir()
    with zipfile.ZipFile(wheel) as archive:
        (folder / f"libonnxruntime.{suffix}").write_bytes(archive.read(build["library"]["path"]))
        notices = [archive.read(f"onnxruntime/{name}") for name in ("LICENSE", "ThirdPartyNotices.txt")]
    (folder / "onnxruntime-notices.txt").write_bytes(b"\n".join(notices))
    return folder


def build_deb(programs: Path, runtime: Path, scratch: Path, out: Path) -> Path:
    tree = scratch / "deb"
    files = {f"usr/bin/{name}": programs / name for name in PROGRAMS} | {
        "usr/lib/helix-bg/libonnxruntime.so": runtime / "libonnxruntime.so",
        "usr/share/applications/helix-bg.desktop": ROOT / "src-tauri/helix-bg.desktop",
        "usr/share/doc/helix-bg/copyright": ROOT / "LICENSE",
        "usr/share/doc/helix-bg/gitleaks-license.txt": GITLEAKS_LICENSE,
        "usr/share/doc/helix-bg/onnxruntime-notices.txt": runtime / "onnxruntime-notices.txt",
    }
    for size in ("32x32", "128x128", "256x256", "512x512"):
        files[f"usr/share/icons/hicolor/{size}/apps/helix-bg.png"] = ROOT / f"icons/{size}.png"
    os.umask(0o022)
    for name, source in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, tree / name)
    binaries = [tree / "usr/bin" / name for name in PROGRAMS]
    for binary in binaries:
        binary.chmod(0o755)
    subprocess.run(["strip", *binaries], check=True)

    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = {
        "Package": "helix-bg",
        "Version": VERSION,
        "Architecture": architecture,
        "Maintainer": "The helix-bg contributors",
        "Section": "devel",
        "Priority": "optional",
        "Installed-Size": sum((tree / name).stat().st_size for name in files) // 1024,
        "Depends": f"{shared_libraries(binaries, scratch)}, git, ca-certificates",
        "Description": f"{BUNDLE['shortDescription']}\n {BUNDLE['longDescription']}",
    }
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN/control").write_text("".join(f"{key}: {value}\n" for key, value in control.items()))
    package = out / f"helix-bg_{VERSION}_{architecture}.deb"
    build = ["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", str(tree), str(package)]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    return package


def shared_libraries(binaries: list[Path], scratch: Path) -> str:
    """The Debian packages that the programs link to. dpkg-shlibdeps insists on a source package's layout."""
    (scratch / "debian").mkdir()
    (scratch / "debian/control").touch()
    command = ["dpkg-shlibdeps", "-O", "--warnings=0", *map(str, binaries)]
    return subprocess.check_output(command, cwd=scratch, text=True).strip().removeprefix("shlibs:Depends=")


def build_dmg(runtime: Path, out: Path) -> Path:
    # With no identity the app is signed ad hoc, and the hardened runtime would then refuse its own library.
    identity = os.environ.get("APPLE_SIGNING_IDENTITY") or "-"
    macos = {
        "frameworks": [str(runtime / "libonnxruntime.dylib")],
        "files": {
            "Resources/gitleaks-license.txt": str(GITLEAKS_LICENSE),
            "Resources/onnxruntime-notices.txt": str(runtime / "onnxruntime-notices.txt"),
        },
        "signingIdentity": identity,
        "hardenedRuntime": identity != "-",
    }
    config = json.dumps({"bundle": {"macOS": macos}})
    # A secret that a repository lacks arrives empty, and Tauri would try to sign with it.
    env = {name: value for name, value in os.environ.items() if value or not name.startswith("APPLE_")}
    command = ["npx", "--yes", TAURI_CLI, "build", "--config", config, "--", "--locked"]
    subprocess.run(command, cwd=ROOT, env=env, check=True)
    # macOS kills a signed program whose file was overwritten in place.
    shutil.rmtree(out / "helix-bg.app", ignore_errors=True)
    shutil.copytree(TARGET / "release/bundle/macos/helix-bg.app", out / "helix-bg.app")
    (image,) = (TARGET / "release/bundle/dmg").glob(f"*_{VERSION}_*.dmg")
    return Path(shutil.copy(image, out))


if __name__ == "__main__":
    main()
