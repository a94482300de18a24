"""The extension for Visual Studio Code, and the manual's lines for other editors."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from support.examples import ROOT

DRIVE_NEOVIM = """
vim.cmd.edit('specs/a.yaml')
assert(vim.wait(120000, function() return #vim.diagnostic.get(0) > 0 end))
local found = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true })
assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == 0 end))
vim.lsp.buf.rename('guest')
assert(vim.wait(120000, function() return vim.fn.search('guest', 'nw') > 0 end))
vim.cmd.write()
vim.lsp.get_clients()[1]:stop()
vim.wait(120000, function() return #vim.lsp.get_clients() == 0 end)
"""


def manual(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs/reference/editor.md").read_text("utf-8"))[1]


def has_neovim():
    command = ["nvim", "--clean", "--headless", "+lua os.exit(vim.lsp.enable and 0 or 1)"]
    return shutil.which("nvim") and subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.slow
def test_the_extension_builds(tmp_path):
    if not shutil.which("npm"):
        pytest.skip("needs Node")
    shutil.copytree(ROOT / "editor", tmp_path / "editor", ignore=shutil.ignore_patterns("node_modules", "dist"))
    shutil.copy(ROOT / "LICENSE", tmp_path)
    folder = tmp_path / "editor/vscode"
    # The install scripts are for signing and publishing, and would download programs from other hosts.
    for command in (["install", "--ignore-scripts", "--no-audit", "--no-fund"], ["run", "build"]):
        subprocess.run(["npm", *command], cwd=folder, check=True)

    with zipfile.ZipFile(folder / "agentc.vsix") as package:
        files = {name.removeprefix("extension/"): package.read(name).decode() for name in package.namelist()}
    manifest = json.loads(files["package.json"])
    assert manifest["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert manifest["capabilities"]["untrustedWorkspaces"]["supported"] is False
    required = set(re.findall(r'\brequire\("(?!node:)([^"]+)"\)', files[manifest["main"]]))
    assert {name for name in required if name.startswith(("vscode", "."))} == {"vscode"}
    assert "vscode-languageclient" in files["dist/LICENSES.txt"]
    assert not [name for name in files if "node_modules" in name or "lock" in name]


@pytest.mark.slow
def test_neovim_fixes_and_renames(scratch):
    if not has_neovim():
        pytest.skip("needs Neovim 0.11 or later")
    text = "\ufeffmodel: ollama:qwen3\r\ndeps: {NAME: string}\r\ninstructions: Héllo 🙂 {{ deps.USE }}\r\n"
    spec = scratch.write("specs/a.yaml", text.replace("NAME", "name").replace("USE", "nmae").encode())
    scratch.write("init.lua", manual("lua"))
    scratch.write("drive.lua", DRIVE_NEOVIM)
    folders = {f"XDG_{kind}_HOME": str(scratch.root / ".home") for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    environment = {**os.environ, **folders, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["nvim", "-u", "init.lua", "-l", "drive.lua"], cwd=scratch.root, env=environment, check=True)
    assert spec.read_bytes().decode() == text.replace("NAME", "guest").replace("USE", "guest")


def test_the_lines_for_helix_name_the_command(scratch):
    settings = tomllib.loads(manual("toml"))
    [name] = settings["language"][0]["language-servers"]
    assert scratch.agentc(*settings["language-server"][name]["args"], "--help").exit_code == 0
