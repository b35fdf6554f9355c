"""The Debian package."""

import json
import plistlib
import subprocess
import sys
from pathlib import Path

from world import BINARY, MODELS, ROOT, needs_linux


@needs_linux
def test_the_deb_runs_the_demo_on_its_own_runtime(bg):
    build = [sys.executable, ROOT / "scripts/package.py", "--programs", BINARY.parent, "--out", bg.home]
    package = subprocess.check_output(build, text=True).strip()
    assert "libwebkit2gtk-4.1-0" in subprocess.check_output(["dpkg-deb", "-f", package, "Depends"], text=True)
    subprocess.run(["dpkg-deb", "-x", package, bg.home / "root"], check=True)
    assert (bg.home / "root/usr/bin/helix-bg-hook").exists()

    without_runtime = bg.home / "models"
    without_runtime.mkdir()
    for model in Path(MODELS).iterdir():
        if model.is_dir() and not model.name.startswith("onnxruntime"):
            (without_runtime / model.name).symlink_to(model)
    env = {**bg.env, "HELIX_BG_MODELS": str(without_runtime)}
    demo = subprocess.check_output(
        [bg.home / "root/usr/bin/helix-bg", "demo", "--json"], env=env, cwd=bg.home
    )
    scan = json.loads(demo)
    assert scan["problems"] == [] and scan["stats"]["embedded"] >= 100 and scan["findings"]


def test_the_app_for_macos_is_made_anew_and_signed_last(tmp_path):
    """Apple's two tools are stand-ins, which record what they were asked."""
    for name in ("sips", "codesign", "helix-bg", "helix-bg-hook"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} >>"{tmp_path}/calls"\n')
        (tmp_path / name).chmod(0o755)
    (leftover := tmp_path / "helix-bg.app/leftover").mkdir(parents=True)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "HOME": str(tmp_path)}
    printed = subprocess.check_output([ROOT / "scripts/wrap-app", tmp_path], env=env, text=True)

    contents = leftover.parent.resolve() / "Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    identifier = json.loads((ROOT / "src-tauri/tauri.conf.json").read_text())["identifier"]
    assert (printed.strip(), info["CFBundleIdentifier"]) == (str(contents.parent), identifier)
    assert (contents / "MacOS" / info["CFBundleExecutable"]).is_file() and not leftover.exists()
    assert (tmp_path / "calls").read_text().split() == ["sips", "codesign"]
