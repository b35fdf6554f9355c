"""`connect`: each client's settings gain helix-bg, keep everything else, and come back on `--remove`."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from world import BINARY

APPS = "Library/Application Support" if sys.platform == "darwin" else ".config"
JSON_CLIENTS = {
    "claude-code": (".claude.json", "mcpServers"),
    "claude-desktop": (f"{APPS}/Claude/claude_desktop_config.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (f"{APPS}/Code/User/mcp.json", "servers"),
    "windsurf": (".codeium/windsurf/mcp_config.json", "mcpServers"),
    "zed": (".config/zed/settings.json", "context_servers"),
    "gemini-cli": (".gemini/settings.json", "mcpServers"),
}
THEIR_HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "model": "x"}


def write(bg, name, text):
    path = bg.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("client", JSON_CLIENTS)
def test_a_missing_file_is_made_and_taken_away_again(bg, client):
    name, key = JSON_CLIENTS[client]
    assert f'"command": "{BINARY}"' in bg.run("connect", client, "--dry-run")
    assert not (bg.home / name).exists()
    bg.run("connect", client)
    server = json.loads((bg.home / name).read_text())[key]["helix-bg"]
    assert (server["command"], server["args"]) == (str(BINARY), ["mcp"])
    assert server["env"]["HELIX_BG_HOME"] == str(bg.state)
    states = {row["client"]: row["state"] for row in bg.json("connect")["clients"]}
    assert [other for other, state in states.items() if state != "disconnected"] == [client]
    bg.run("connect", client, "--remove")
    assert not (bg.home / name).exists()


@pytest.mark.parametrize(
    "text",
    [
        '// mine\n{\n\t"theme": "dark", /* why */\n\t"context_servers": {\n\t\t"a": {},\n\t},\n}\n',
        '\ufeff{\r\n  // mine\r\n  "theme": "dark"\r\n}',
        '{"theme":"dark","context_servers":{"helix-bg":{"command":"wrapper"}}}',
        "// mine\n",
        "",
    ],
)
def test_comments_stay_a_second_run_changes_nothing_and_remove_gives_back_the_bytes(bg, text):
    path = write(bg, ".config/zed/settings.json", text)
    [change] = bg.json("connect", "zed")["changes"]
    connected = path.read_bytes().decode()
    assert all(part in connected for part in ("// mine", "/* why */", '"dark"', "\ufeff") if part in text)
    assert "\r" not in text or "\n" not in connected.replace("\r\n", "")
    assert (bg.home / change["backup"]).read_bytes() == text.encode()
    assert (bg.home / change["backup"]).stat().st_mode & 0o077 == 0
    assert bg.json("connect", "zed")["changes"] == []
    bg.run("connect", "zed", "--remove")
    assert path.read_bytes() == text.encode()


def test_remove_keeps_what_was_changed_since(bg):
    path = write(bg, ".claude/settings.json", json.dumps(THEIR_HOOKS))
    servers = write(bg, ".claude.json", '{"starts": 1}')
    bg.run("connect", "claude-code")
    path.write_text(path.read_text().replace('"x"', '"y"'))
    servers.write_text(servers.read_text().replace('"starts": 1', '"starts": 2'))
    assert "already connected" in bg.run("connect", "claude-code")
    bg.run("connect", "claude-code", "--remove")
    assert json.loads(path.read_text()) == THEIR_HOOKS | {"model": "y"}
    assert json.loads(servers.read_text()) == {"starts": 2}


@pytest.mark.parametrize(
    "text",
    [
        '# mine\r\nmodel = "x"  # why\r\n\r\n[mcp_servers.other]\r\ncommand = "a"\r\n',
        'model = "x"\nmcp_servers = { other = { command = "a" } }\n# mine',
        'model = "x"\nmcp_servers.other.command = "a" # mine\n[tui]\ntheme = "dark"\n',
    ],
)
def test_codex_keeps_its_toml(bg, text):
    path = write(bg, ".codex/config.toml", text)
    bg.run("connect", "codex")
    settings = tomllib.loads(path.read_text())
    assert settings["mcp_servers"].pop("helix-bg")["args"] == ["mcp"]
    assert settings == tomllib.loads(text) and "# mine" in path.read_text()
    assert bg.json("connect", "codex")["changes"] == []
    bg.run("connect", "codex", "--remove")
    assert path.read_bytes() == text.encode()

    bg.run("connect", "codex")
    path.write_text(path.read_text().replace('"x"', '"y"'))
    bg.run("connect", "codex", "--remove")
    assert tomllib.loads(path.read_text()) == tomllib.loads(text) | {"model": "y"}
    assert "# mine" in path.read_text()


@pytest.mark.parametrize("text", ['{"a": 1 "b": 2}', "[]", '{"mcpServers": []}'])
def test_one_bad_file_is_named_and_none_is_written(bg, text):
    path = write(bg, ".claude.json", text)
    assert str(path) in bg.refused("connect", "claude-code")
    assert path.read_text() == text and not (bg.home / ".claude").exists()


def test_a_symlink_and_permissions_stay_and_a_read_only_file_is_refused(bg):
    real = write(bg, "dotfiles/mcp.json", "{}")
    (bg.home / ".cursor").mkdir()
    (bg.home / ".cursor/mcp.json").symlink_to(real)
    real.chmod(0o440)
    assert "read-only" in bg.refused("connect", "cursor")
    real.chmod(0o640)
    bg.run("connect", "cursor")
    assert "helix-bg" in real.read_text() and real.stat().st_mode & 0o777 == 0o640


def test_doctor_notices_overwritten_hooks_and_connect_mends_them(bg):
    bg.kb()
    bg.run("connect", "claude-code")
    assert bg.attempt("doctor").returncode == 0
    path = write(bg, ".claude/settings.json", json.dumps(THEIR_HOOKS))
    result = bg.attempt("doctor")
    assert result.returncode == 1 and "overwritten" in result.stdout + result.stderr
    bg.run("connect", "claude-code")
    assert bg.attempt("doctor").returncode == 0
    bg.run("connect", "claude-code", "--remove")
    assert json.loads(path.read_text()) == THEIR_HOOKS


def test_the_hook_command_survives_a_shell_and_a_moved_program_is_noticed(bg):
    folder = bg.home / "My App's $folder"
    folder.mkdir()
    for program in (BINARY, BINARY.with_name("helix-bg-hook")):
        shutil.copy(program, folder)
    bg.env["CLAUDE_CONFIG_DIR"] = str(bg.home / "elsewhere")
    subprocess.run([folder / "helix-bg", "connect", "claude-code"], env=bg.env, check=True)
    assert (bg.home / "elsewhere/.claude.json").exists()
    [group] = json.loads((bg.home / "elsewhere/settings.json").read_text())["hooks"]["SessionEnd"]
    event = b'{"hook_event_name": "SessionEnd"}'
    subprocess.run(group["hooks"][0]["command"], shell=True, env={"HOME": bg.home}, input=event, check=True)
    assert (bg.state / "session-ended").exists()

    shutil.rmtree(folder)
    assert "which is gone" in bg.run("connect")
    bg.run("connect", "claude-code")
    assert "My App" not in (bg.home / "elsewhere/settings.json").read_text()


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli", "vscode"])
def test_remove_leaves_no_file_or_folder_though_a_folder_has_moved_since(bg, client):
    bg.kb()
    bg.run("connect", client)
    bg.env["HELIX_BG_CACHE"] += "-moved"
    bg.run("connect", client, "--remove")
    assert {path.name for path in bg.home.iterdir()} == {".helix-kb", "state"}


def test_codex_is_given_the_folders_that_it_would_not_pass_on(bg):
    del bg.env["HELIX_BG_HOME"]
    bg.env |= {"XDG_DATA_HOME": str(bg.home / "data"), "CLAUDE_CONFIG_DIR": str(bg.home / "claude")}
    assert "trust" in bg.run("connect", "codex")
    env = tomllib.loads((bg.home / ".codex/config.toml").read_text())["mcp_servers"]["helix-bg"]["env"]
    assert (bg.home / env["HELIX_BG_HOME"] / "connections.json").exists()
    assert env["CLAUDE_CONFIG_DIR"] == str(bg.home / "claude")


def test_a_connection_with_fewer_hooks_still_works(bg):
    bg.run("connect", "claude-code")
    assert "mcp__helix-bg" in bg.json("connect", "claude-code")["advice"][0]
    settings = json.loads((bg.home / ".claude/settings.json").read_text())
    del settings["hooks"]["SubagentStart"]
    write(bg, ".claude/settings.json", json.dumps(settings))
    assert bg.json("connect")["clients"][0]["state"] == "connected"
