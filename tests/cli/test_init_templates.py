"""`agentc init --template`."""

import json
import shlex

import pytest

from support.examples import ROOT
from support.model_server import ModelServer, chat_reply, tool_call

TEMPLATES = sorted(folder.name for folder in (ROOT / "templates/agentc_templates/projects").iterdir())


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_builds_cleanly_and_passes_its_tests(scratch, name):
    assert scratch.agentc("init", "--template", name).exit_code == 0
    assert scratch.build(typecheck=True) == []
    assert scratch.agentc("test").exit_code == 0


def test_an_unknown_template_lists_the_others_and_writes_nothing(scratch):
    result = scratch.agentc("init", "--template", "../starter")
    assert (result.exit_code, ", ".join(TEMPLATES) in result.stderr, [*scratch.root.iterdir()]) == (2, True, [])


def test_the_database_template_answers_from_its_data_as_printed(scratch, monkeypatch):
    scratch.write("agentc.toml", 'specs = "agents"')
    steps = scratch.agentc("init", "--template", "database").stderr.partition("Next:\n")[2].splitlines()
    calls = [tool_call("my_purchases", {}, "a"), tool_call("query", {"sql": "SELECT count(*) AS n FROM product"}, "b")]
    with ModelServer(chat_reply(None, tool_calls=calls), chat_reply("It was sent.")) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        assert scratch.agentc(*shlex.split(steps[1])[1:]).stdout == "It was sent.\n"
    purchases, count = (json.loads(message["content"]) for message in server.requests[1].json["messages"][-2:])
    assert ([row["product"] for row in purchases], count) == (["Stool", "Desk lamp", "Tea pot"], [{"n": 5}])
    assert scratch.agentc("lock", "--check").exit_code == 0
