"""Follows docs/guide.md. Each `diff` block is a mistake, and the `text` block after it is what a build says."""

import json
import re
import shlex

import pytest

from support.examples import ROOT
from support.model_server import ModelServer, chat_reply

GUIDE = (ROOT / "docs/guide.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", GUIDE, re.M | re.S)


[SPEC], [RULE], [DEPS, ANSWER] = blocks("yaml"), blocks("yml"), blocks("json")
MISTAKES = list(zip(blocks("diff"), blocks("text"), strict=True))


@pytest.mark.parametrize(("change", "message"), MISTAKES, ids=["typo", "type"])
def test_a_mistake_gets_the_message_shown(scratch, change, message):
    right, wrong = (line[1:] for line in change.splitlines())
    scratch.write("specs/reviews.yaml", SPEC.replace(right, wrong))
    assert scratch.agentc("build", "--no-typecheck").stdout.strip() == message.strip()


def test_the_commands_work_and_the_rule_holds(scratch, monkeypatch):
    scratch.agentc("init")
    scratch.write("specs/reviews.yaml", SPEC + RULE)
    scratch.write("deps.json", DEPS)
    render, run = (shlex.split(line)[1:] for line in blocks("sh")[1].splitlines())
    assert "You read reviews of a bike shop." in scratch.agentc(*render).stdout

    breaks_the_rule = json.dumps({"mood": "unhappy", "stars": 1, "complaints": []})
    with ModelServer(chat_reply(breaks_the_rule), chat_reply(ANSWER)) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        assert json.loads(scratch.agentc(*run).stdout) == json.loads(ANSWER)
    assert "Say what the customer is unhappy about." in server.requests[1].json["messages"][-1]["content"]
