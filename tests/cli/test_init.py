import json
import shlex

from support.model_server import ModelServer, chat_reply
from support.project import Scratch


def test_the_starter_builds_and_checks_cleanly(scratch):
    assert scratch.agentc("init").exit_code == 0
    assert scratch.build(typecheck=True) == []
    assert scratch.agentc("check").exit_code == 0


def test_the_next_steps_work_as_printed(scratch, monkeypatch):
    steps = scratch.agentc("init", "new/my agents").stderr.partition("Next:\n")[2].splitlines()
    cd, _, run = map(shlex.split, steps[:3])
    assert cd == ["cd", "new/my agents"]
    answer = {"mood": "mixed", "summary": "Good but slow.", "problems": ["The queue"], "needs_reply": False}
    with ModelServer(chat_reply(json.dumps(answer))) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        result = Scratch(scratch.root / cd[1]).agentc(*run[1:])
    assert json.loads(result.stdout) == answer


def test_nothing_is_overwritten(scratch):
    mine = [scratch.write(path, "mine") for path in ("specs/feedback.yaml", ".gitignore")]
    result = scratch.agentc("init")
    assert result.exit_code == 0
    assert result.stderr.count("Kept ") == 2
    assert [file.read_text() for file in mine] == ["mine", "mine"]


def test_the_configured_folder_is_used(scratch):
    scratch.write("agentc.toml", 'specs = "agents"')
    scratch.agentc("init")
    assert (scratch.root / "agents/feedback.yaml").is_file()
    assert scratch.build() == []


def test_a_project_inside_another_is_its_own(scratch):
    scratch.write("agentc.toml", 'specs = "agents"')
    scratch.agentc("init", "inner")
    assert Scratch(scratch.root / "inner").build() == []
    assert (scratch.root / "inner/generated/feedback").is_dir()


def test_a_file_in_the_way_is_named(scratch):
    scratch.write("specs", "a file")
    result = scratch.agentc("init")
    assert result.exit_code == 1
    assert "Cannot create specs" in result.stderr
    assert scratch.agentc("init", "specs").exit_code == 2
