import os

import pytest

from support.model_server import ModelServer


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A scripted host that every protocol points at, in an environment with no keys, proxies or waits."""
    for name in list(os.environ):
        if name.lower().endswith(("_proxy", "_api_key")):
            monkeypatch.delenv(name)
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        for name in ("OLLAMA_HOST", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            monkeypatch.setenv(name, server.url)
        monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "0,0")
        yield server
