"""The layers of docs/architecture.md. Cargo forbids a cycle among crates, but not among modules."""

import re
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

APP = Path(__file__).parent.parent / "src-tauri"
LAYERS = {
    "core": set(),
    "text": {"core"},
    "code": {"core", "text"},
    "sources": {"core", "text", "code"},
    "insight": {"core", "text", "code"},
    "engine": {"core", "text", "code", "sources", "insight"},
    "models": {"core"},
}


@pytest.mark.parametrize("crate", LAYERS)
def test_a_crate_needs_only_the_layers_below_it(crate):
    needed = tomllib.loads((APP / "crates" / crate / "Cargo.toml").read_text()).get("dependencies", {})
    assert {name.removeprefix("helix-bg-") for name in needed if name.startswith("helix-bg")} <= LAYERS[crate]


@pytest.mark.parametrize("crate", [*LAYERS, "app"])
def test_the_modules_of_a_crate_form_no_cycle(crate):
    root = APP / "src" if crate == "app" else APP / "crates" / crate / "src"
    modules = {path.stem for path in root.iterdir()} - {"lib", "main", "bin"}
    imports = {"lib": set()}
    for path in root.rglob("*.rs"):
        parts = path.relative_to(root).with_suffix("").parts
        if parts[0] == "bin" or re.search(r"tests|fixture|sample", "/".join(parts)):
            continue
        source = re.split(r"#\[cfg\(test\)\]\nmod \w+ \{", path.read_text())[0]
        source = re.sub(r"^\s*//.*", "", source, flags=re.M)
        if parts[0] in ("lib", "main"):
            # What the root only passes on belongs to the module that defines it.
            used = re.findall(r"\b(\w+)::", re.sub(r"pub use [^;]*;", "", source))
            imports["lib"] |= modules.intersection(used)
            continue
        top = "super::" * (len(parts) - (parts[-1] == "mod"))
        for group, single in re.findall(rf"(?<![\w:])(?:crate::|{top})(?:\{{([^}}]*)\}}|(\w+))", source):
            names = {name if name in modules else "lib" for name in re.findall(r"\w+", group or single)}
            imports.setdefault(parts[0], set()).update(names - {parts[0]})
    assert len(imports) > 1
    TopologicalSorter(imports).prepare()
