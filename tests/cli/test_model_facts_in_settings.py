import subprocess

import pytest

from support.model_server import ModelServer, chat_reply

SPEC = "model: ollama:m\nmodel_settings: {thinking: low}\n"


def test_stated_facts_reach_the_checks_and_the_request(scratch, monkeypatch):
    scratch.spec("a", SPEC)
    assert "is sent" not in scratch.agentc("build", "--no-typecheck").output
    scratch.write("agentc.toml", '[models."ollama:m"]\nthinking = ["high"]\n')
    assert "so 'high' is sent" in scratch.agentc("build", "--no-typecheck").output
    scratch.write("agentc.toml", '[models."ollama:m"]\nthinking = ["medium"]\n')
    with ModelServer(default=chat_reply("Hello.")) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        assert scratch.agentc("run", "a", "Hi").exit_code == 0
    assert server.requests[0].json["reasoning_effort"] == "medium"


@pytest.mark.parametrize("line", ["images = 1", "imagse = true", 'thinking = ["max"]', "context_window = true"])
def test_a_wrong_fact_is_reported_on_its_line(scratch, line):
    scratch.spec("a", SPEC)
    scratch.write("agentc.toml", f'[models."ollama:m1"]\nimages = true\n[models."ollama:m"]\n{line}\n')
    result = scratch.agentc("build", "--no-typecheck")
    assert result.exit_code == 1
    assert "agentc.toml:4:1" in result.output


@pytest.mark.parametrize(
    ("model", "warning"),
    [("mistral:mistral-large-latest", "so 'low' is sent"), ("anthropic:claude-opus-4-1", "has been retired")],
)
def test_what_a_vendor_refuses_is_a_warning(scratch, model, warning):
    scratch.spec("a", f"model: {model}\nmodel_settings: {{thinking: off}}\n")
    result = scratch.agentc("build", "--no-typecheck")
    assert result.exit_code == 0
    assert warning in result.output


def test_a_full_context_is_not_blamed_on_max_tokens(scratch):
    with ModelServer(default=chat_reply("", finish="model_length")) as server:
        scratch.spec("a", f"model: {{name: 'mistral:m', base_url: '{server.url}'}}\n")
        assert "context window is full" in scratch.agentc("run", "a", "Hi").output


def test_a_change_of_facts_shows_in_a_diff(scratch):
    scratch.spec("a", SPEC)
    for words in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "a"]):
        subprocess.run(["git", *words], cwd=scratch.root, check=True, capture_output=True)
    scratch.write("agentc.toml", '[models."ollama:m"]\ncontext_window = 8192\n')
    assert "facts.context_window" in scratch.agentc("diff", "HEAD").output
