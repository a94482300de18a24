from base64 import b64encode

import pytest

from support.asking import PROVIDERS, ask, failure, resolve_model
from support.model_server import Reply, chat_reply, error_reply, refusing_url

KEY = "sk-live/0123456789abcdef"


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("gpt", "provider:name"),
        ("ollama:", "provider:name"),
        (":gpt", "provider:name"),
        ("acme:gpt", f"no provider 'acme'. The providers are {', '.join(PROVIDERS)}."),
    ],
)
def test_ids_that_do_not_resolve(model, words):
    assert words in str(failure(model))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_provider_has_an_adapter(provider):
    assert resolve_model(f"{provider}:m").id == f"{provider}:m"


def test_a_name_may_hold_colons():
    assert resolve_model("ollama:qwen3:8b").name == "qwen3:8b"


def test_the_key_is_read_at_each_request(server, monkeypatch):
    for key in ("", "one", " two\r\n"):
        monkeypatch.setenv("OPENAI_API_KEY", key)
        server.script(chat_reply("Hi"))
        ask()
    assert [request.headers.get("authorization") for request in server.requests] == [None, "Bearer one", "Bearer two"]


def test_a_specs_address_gets_only_the_key_that_it_names(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script(error_reply(401), chat_reply("Hi"))
    assert "api_key_env" in str(failure(base_url=server.base_url))
    ask(base_url=server.base_url, api_key_env="OPENAI_API_KEY")
    assert [request.headers.get("authorization") for request in server.requests] == [None, f"Bearer {KEY}"]


def test_a_named_key_must_be_set_and_sendable(server, monkeypatch):
    assert "Set TEAM_API_KEY" in str(failure(api_key_env="TEAM_API_KEY"))
    assert KEY not in str(failure(api_key_env=KEY))
    monkeypatch.setenv("TEAM_API_KEY", "a\nb")
    assert "Check TEAM_API_KEY" in str(failure(api_key_env="TEAM_API_KEY"))
    assert not server.requests


@pytest.mark.parametrize(
    "reply",
    [
        error_reply(401, f"Bad key\n{KEY}."),
        error_reply(200, f"Bad key {KEY}."),
        Reply(f"{'x' * 485}{KEY}", 403),
        Reply(f"<p>{KEY.replace('/', '%2F')}"),
        Reply({"echo": KEY}),
    ],
)
def test_an_echoed_key_is_hidden(server, monkeypatch, reply):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script(reply)
    shown = repr(failure(http_retries=0))
    assert "***" in shown
    assert "sk-live" not in shown


def test_credentials_in_the_address_are_sent_but_never_shown(server, caplog):
    caplog.set_level("DEBUG")
    address = f"http://ada:hunter%402@127.0.0.1:{server.port}/v1/?token=swordfish"
    login = b64encode(b"ada:hunter@2").decode()
    server.script(error_reply(403, f"{address} hunter@2 {login}"))
    shown = repr((failure(base_url=address), resolve_model("openai-chat:m", base_url=address))) + caplog.text
    assert server.requests[0].path == "/v1/chat/completions?token=swordfish"
    assert server.requests[0].headers["authorization"] == f"Basic {login}"
    assert not [secret for secret in ("hunter", "swordfish", login) if secret in shown]


@pytest.mark.parametrize("address", ["127.0.0.1/v1", "ftp://127.0.0.1", "http://ada:hunter2", "http://127.0.0.1:99999"])
def test_an_invalid_address(monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    assert str(failure()) == "openai-chat:m: set OPENAI_BASE_URL to a valid http:// or https:// address."


def test_an_unreachable_server(monkeypatch):
    with refusing_url() as url:
        monkeypatch.setenv("OLLAMA_HOST", url)
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        assert str(failure("ollama:m")) == (
            f"ollama:m: {url} cannot be reached (3 attempts). "
            "Start Ollama with `ollama serve`, or set OLLAMA_HOST to where it runs."
        )
        assert "OPENAI_BASE_URL" in str(failure())


@pytest.mark.parametrize("address", [":{}", "127.0.0.1:{}/", "http://127.0.0.1:{}/v1"])
def test_ollama_is_asked_at_its_compatible_endpoint(server, monkeypatch, address):
    monkeypatch.setenv("OLLAMA_HOST", address.format(server.port))
    server.script(chat_reply("Hi"))
    assert ask("ollama:m").text == "Hi"
    assert server.requests[0].path == "/v1/chat/completions"
