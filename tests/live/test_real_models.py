"""Example specs on real models. Opt-in: docs/contributing/working.md says how."""

import json
import os
from urllib.parse import urlsplit

import pytest

from support.examples import copy_examples

pytestmark = pytest.mark.slow

MODEL = os.environ.get("AGENTC_LIVE_MODEL", "qwen3")


def server(variable):
    if not (url := os.environ.get(variable)):
        pytest.skip(f"set {variable} to a server on loopback")
    assert urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost"), f"{variable} must be a URL on loopback"
    return url.rstrip("/")


def build_and_run(scratch, name, *arguments):
    """The run's output, validated again, and the parts of its messages."""
    copy_examples(scratch.root)
    assert scratch.build(typecheck=True) == []
    result = scratch.agentc("run", name, *arguments, "--json")
    assert result.exit_code == 0, result.output
    print(result.stdout)
    run = json.loads(result.stdout)
    output = scratch.load(f"generated.{name}").agent.parse_output(json.dumps(run["output"]))
    return output, [part for message in run["messages"]["messages"] for part in message["parts"]]


def test_a_tool_call_on_llama_cpp(scratch, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server('AGENTC_LIVE_LLAMA')}/v1")
    deps = '{"customer_id": "ada", "customer_name": "Ada"}'
    output, parts = build_and_run(
        scratch, "order_support", "Where is order A100?", "--deps", deps, "--model", f"openai-chat:{MODEL}"
    )
    assert output.reply
    assert any(part["kind"] == "tool-return" and "teapot" in str(part["content"]) for part in parts)


def test_native_output_on_ollama(scratch, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server("AGENTC_LIVE_OLLAMA"))
    output, parts = build_and_run(
        scratch, "ticket_triage", "--input", "examples/ticket.json", "--model", f"ollama:{MODEL}"
    )
    assert output.summary
    assert "tool-call" not in {part["kind"] for part in parts}
