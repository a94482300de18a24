import json
import os
import subprocess

import pytest

from support.project import Scratch


class Repository(Scratch):
    def git(self, *args):
        return subprocess.run(["git", *args], cwd=self.root, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "A change")

    def changes(self, ref="HEAD"):
        result = self.agentc("diff", "--format", "json", "--", ref)
        assert result.exit_code in (0, 1), result.output
        review = json.loads(result.stdout)
        assert result.exit_code == review["breaks"] == any(c["group"] == "break" for c in review["changes"])
        return review["changes"]

    def edit(self, old, new):
        """What diff says when one spec is rewritten."""
        self.spec("a", old)
        self.commit()
        self.spec("a", new)
        changes = self.changes()
        assert not any("did not build" in change["message"] for change in changes), changes
        return changes

    def said(self, old, new, group):
        return "\n".join(change["message"] for change in self.edit(old, new) if change["group"] == group)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test@example.com")
    repository = Repository(tmp_path / "repository")
    repository.root.mkdir()
    repository.git("init", "-q", "-b", "main")
    return repository
