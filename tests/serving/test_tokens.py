"""Which keys and tokens are let in, and which web pages."""

import time
from contextlib import contextmanager

import jwt
import pytest
from starlette.testclient import TestClient

from agentc_runtime.serving import create_app
from serving.shop import read_events
from support.issuer import Issuer
from support.model_server import ModelServer, chat_stream

KEY, PAGE = "website-key-3e9a41c7", "https://app.example"
WEBSITE = {"website": {"key_env": "WEBSITE_KEY", "can": ["run"]}}


@pytest.fixture
def agent(scratch):
    return scratch.agent("description: Greets.").agent


@pytest.fixture
def issuer():
    with Issuer() as issuer:
        yield issuer


@contextmanager
def serving(agent, issuer):
    """Gives a function from a token to the answer of `/me`."""
    callers = {
        name: {"jwt": {"issuer": issuer.url, "audience": audience}, "can": [right]}
        for name, audience, right in [("customers", "agents", "run"), ("staff", "console", "read")]
    }
    with TestClient(create_app([agent], settings={"callers": callers})) as http:
        yield lambda token: http.get("/me", headers={"authorization": f"Bearer {token}"})


@pytest.mark.parametrize("algorithm", ["RS256", "ES256", "EdDSA"])
def test_each_person_is_a_caller_of_the_entry_for_their_audience(agent, issuer, algorithm):
    issuer.rotate("only", algorithm)
    issuer.published[:0] = [{"kty": "oct", "k": "c2VjcmV0"}, {"kty": "RSA"}, "nonsense"]
    with serving(agent, issuer) as me:
        assert me(issuer.token("ada")).json() == {"caller": "customers:ada", "can": ["run"], "agents": ["example"]}
        assert me(issuer.token("bo", aud=["other", "console"])).json()["caller"] == "staff:bo"
        assert me(issuer.token("cy", iat=int(time.time()) + 20)).status_code == 200
    assert issuer.fetches == 1


def test_unfit_tokens_are_refused(agent, issuer):
    now = int(time.time())
    changes = [{name: None} for name in ("iss", "aud", "exp", "sub")]
    changes += [{"exp": now - 1}, {"exp": "never"}, {"exp": [1]}, {"nbf": now + 600}, {"aud": "other"}, {"aud": 1}]
    changes += [{"iss": f"{issuer.url}/other"}, {"sub": ""}, {"sub": 17}, {"sub": "a\0"}]
    tokens = [issuer.token(**change) for change in changes]
    tokens += [jwt.encode(issuer.claims(), None, "none"), jwt.encode(issuer.claims(), "s" * 32, headers={"kid": "hs"})]
    issuer.published.append({"kty": "oct", "kid": "hs", "k": jwt.utils.base64url_encode(b"s" * 32).decode()})
    good = issuer.token()
    issuer.rotate("first", publish=False)
    tokens += [issuer.token(), "x", "a.b.c", good[:-4], good + ".x"]
    with serving(agent, issuer) as me:
        assert me(good).status_code == 200
        assert [me(token).status_code for token in tokens] == [401] * len(tokens)


@pytest.mark.parametrize("kid", ["first", "second"])
def test_a_new_key_is_fetched_and_the_old_one_dropped(agent, issuer, kid):
    with serving(agent, issuer) as me:
        assert me(old := issuer.token()).status_code == 200
        issuer.rotate(kid)
        assert me(issuer.token()).status_code == 200
        assert me(old).status_code == 401


def test_unknown_keys_do_not_flood_the_issuer(agent, issuer):
    with serving(agent, issuer) as me:
        assert me(issuer.token()).status_code == 200
        for number in range(10):
            issuer.rotate(f"unknown-{number}", publish=False)
            assert me(issuer.token()).status_code == 401
    assert issuer.fetches == 2


def test_known_keys_outlast_an_outage(agent, issuer):
    with serving(agent, issuer) as me:
        assert me(good := issuer.token()).status_code == 200
        issuer.is_up = False
        issuer.rotate("second")
        assert me(issuer.token()).status_code == 401
        assert me(good).status_code == 200


@pytest.mark.parametrize("discovery", [{"issuer": "https://other.example"}, {"jwks_uri": "file:///keys"}, None])
def test_without_the_issuers_keys_nobody_gets_in(agent, issuer, discovery, caplog):
    issuer.discovery, issuer.is_up = discovery or {}, bool(discovery)
    with serving(agent, issuer) as me:
        assert me(issuer.token()).status_code == 503
    assert "cannot be fetched" in caplog.text


@pytest.mark.parametrize("value", [None, "", "  ", "short", "schlüssel-3e9a41c7"])
def test_a_missing_or_unfit_key_stops_the_start(agent, monkeypatch, value):
    monkeypatch.delenv("WEBSITE_KEY", raising=False)
    if value is not None:
        monkeypatch.setenv("WEBSITE_KEY", value)
    with pytest.raises(ValueError, match="WEBSITE_KEY"):
        create_app([agent], settings={"callers": WEBSITE})


def test_two_callers_cannot_share_a_key(agent, monkeypatch):
    monkeypatch.setenv("WEBSITE_KEY", KEY)
    with pytest.raises(ValueError, match="the same key"):
        create_app([agent], token=KEY, settings={"callers": WEBSITE})


def test_a_listed_page_can_read_every_answer(agent, monkeypatch):
    monkeypatch.setenv("WEBSITE_KEY", KEY)
    app = create_app([agent], settings={"origins": ["https://App.example:443/"], "callers": WEBSITE}, max_body=100)
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization,content-type"}
    with ModelServer(chat_stream("Hello.")) as model, TestClient(app, headers={"origin": PAGE}) as http:
        monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
        replies = [http.options("/agents/example/stream", headers=asking), http.get("/me")]
        http.headers["authorization"] = f"Bearer {KEY}"
        replies += [http.post("/agents/example/stream", json={"prompt": prompt}) for prompt in ("hi", 1, "x" * 100)]
        replies += [http.get("/metrics"), http.get("/nowhere")]
        assert [reply.status_code for reply in replies] == [200, 401, 200, 422, 413, 403, 404]
        assert {reply.headers["access-control-allow-origin"] for reply in replies} == {PAGE}
        assert "authorization" in replies[0].headers["access-control-allow-headers"]
        assert read_events(replies[2].text)[-1][1]["output"] == "Hello."
        for other in ("https://app.example.evil.example", "http://app.example", "null"):
            reply = http.options("/agents/example/run", headers=asking | {"origin": other})
            assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [("localhost", PAGE, 200), ("localhost", "https://other.example", 403), ("app.example", PAGE, 403)],
)
def test_without_callers_a_listed_page_reaches_only_localhost(agent, host, origin, status):
    app = create_app([agent], settings={"origins": [PAGE]})
    with TestClient(app, f"http://{host}", client=("127.0.0.1", 1)) as http:
        assert http.get("/me", headers={"origin": origin}).status_code == status
