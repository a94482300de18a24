import os

import pytest

from support.model_server import ModelServer


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A scripted host that both providers point at, in an environment with no keys, proxies or waits."""
    for name in list(os.environ):
        if name.lower().endswith(("_proxy", "_api_key")):
            monkeypatch.delenv(name)
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "0,0")
        yield server
