"""Searching by meaning, against a server that speaks each protocol."""

import pytest
from google.genai import types as gemini
from openai.types import CreateEmbeddingResponse, EmbeddingCreateParams

from agentc_runtime import ToolError
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.model_server import ModelServer, Reply
from support.sdk_types import assert_conforms

HOSTS = {
    "openai": ("OPENAI_BASE_URL", "/embeddings"),
    "openai-chat": ("OPENAI_BASE_URL", "/embeddings"),
    "ollama": ("OLLAMA_HOST", "/v1/embeddings"),
    "google": ("GOOGLE_GEMINI_BASE_URL", "/v1beta/models/small:batchEmbedContents"),
}


def texts_of(request):
    return request.json.get("input") or [each["content"]["parts"][0]["text"] for each in request.json["requests"]]


def vectors(request):
    found = [[1.0, 0.1] if "Dog" in text or "puppy" in text else [0.1, 1.0] for text in texts_of(request)]
    if "requests" in request.json:
        for each in request.json["requests"]:
            gemini.Content.model_validate(each["content"])
            gemini.EmbedContentConfig.model_validate({k: v for k, v in each.items() if k not in ("model", "content")})
        reply = {"embeddings": [{"values": vector} for vector in found]}
        gemini.EmbedContentResponse.model_validate(reply)
        return Reply(reply)
    assert_conforms(request.json, EmbeddingCreateParams)
    data = [{"object": "embedding", "index": n, "embedding": vector} for n, vector in enumerate(found)][::-1]
    reply = {"object": "list", "model": "small", "data": data, "usage": {"prompt_tokens": 1, "total_tokens": 1}}
    CreateEmbeddingResponse.model_validate(reply)
    return Reply(reply)


def searcher(scratch, provider):
    scratch.write("specs/_docs/a.md", "Cars park below.")
    scratch.write("specs/_docs/b.md", "Dogs are welcome.")
    search = f"{{files: _docs, results: 1, embeddings: '{provider}:small'}}"
    agent = scratch.agent(f"tools:\n  find: {{description: Search., search: {search}}}").agent

    def find(query):
        result = agent.run_sync("Go.", model=ScriptedModel([call("find", query=query), "Done."]))
        return [passage["source"] for passage in result.messages[2].parts[0].content]

    return find


@pytest.mark.parametrize("provider", HOSTS)
def test_meaning_and_words_both_count_and_a_passage_is_embedded_once(scratch, monkeypatch, provider):
    find, (variable, path) = searcher(scratch, provider), HOSTS[provider]
    with ModelServer(default=vectors) as server:
        monkeypatch.setenv(variable, server.url)
        assert scratch.agentc("index").exit_code == 0
        assert find("puppy") == ["b.md"]
        scratch.write("specs/_docs/c.md", "Lunch is at noon.")
        assert find("lunch") == ["c.md"]
    sent = sorted(text for request in server.requests for text in texts_of(request))
    assert sent == ["Cars park below.", "Dogs are welcome.", "Lunch is at noon.", "lunch", "puppy"]
    assert all(request.path.endswith(path) for request in server.requests)


def test_a_reply_without_vectors_is_a_clear_error(scratch, monkeypatch):
    find = searcher(scratch, "ollama")
    with ModelServer(default=Reply({"data": [{"embedding": "text"}]})) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        with pytest.raises(ToolError, match="did not send a vector for each text"):
            find("puppy")
