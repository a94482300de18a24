import pytest

from support.faulty import answer, write_agent
from support.model_server import ModelServer


@pytest.fixture
def server(scratch, monkeypatch):
    """The model and the service of the agent `a`. Set `answer` to change them."""
    with ModelServer(default=lambda request: server.answer(request)) as server:
        server.answer = answer
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        write_agent(scratch, server)
        yield server
