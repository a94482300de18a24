"""A history that ends in a reply, as it does when a step only goes on with its thread."""

import asyncio
from contextlib import suppress

import pytest

from agentc_runtime import ModelError, ModelRequest, ModelResponse, RequestParameters, TextPart, UserPromptPart
from agentc_runtime.compiled import ModelEntry
from support.model_server import ModelServer, Reply


@pytest.mark.parametrize(
    ("model", "last"),
    [
        ("openai:gpt-4o", "assistant"),
        ("openai-chat:gpt-4o", "assistant"),
        *((f"{provider}:any", "user") for provider in ("anthropic", "google", "mistral", "groq", "ollama")),
    ],
)
def test_a_user_turn_is_added_only_where_the_host_needs_one(monkeypatch, model, last):
    monkeypatch.setenv("THE_KEY", "key")
    history = [ModelRequest([UserPromptPart("Argue.")]), ModelResponse([TextPart("Cats are best.")])]
    with ModelServer(default=lambda request: Reply({})) as server, suppress(ModelError):
        entry = ModelEntry(model, base_url=server.base_url, api_key_env="THE_KEY")
        asyncio.run(entry.choice.model.request(history, RequestParameters()))
    body = server.requests[0].json
    turns = body.get("messages") or body.get("input") or body["contents"]
    assert (turns[-1]["role"], len(turns), len(history)) == (last, 2 + (last == "user"), 2)
