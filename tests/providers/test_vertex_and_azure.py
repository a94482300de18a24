import asyncio
import json
import os
import subprocess
import sys
import time

import pytest

from support.asking import Listener, ask, ask_async, ask_streamed, failure
from support.hosts import anthropic_host, gemini_host, responses_host
from support.model_server import ModelServer, Reply, error_reply, refusing_url
from support.sdk_types import assert_conforms
from support.vendor_requests import assert_valid_gemini_request, checked, tool

PLACE = "projects/shop-1/locations/europe-west4/publishers"


def saying_hi(host):
    return lambda request: host(request, None, "Hi")


def token(text, seconds=3600):
    return Reply({"access_token": text, "expires_in": seconds})


@pytest.fixture(scope="module")
def private_key():
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048)
    return key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption()).decode()


@pytest.fixture
def google(server, monkeypatch, tmp_path, private_key):
    """The token server of a service account."""
    with ModelServer(default=token("google-token")) as tokens, refusing_url() as closed:
        account = {"client_email": "a@example.com", "private_key": private_key, "project_id": "shop-1"}
        file = tmp_path / "account.json"
        file.write_text(json.dumps(account | {"type": "service_account", "token_uri": tokens.url}))
        monkeypatch.setenv("https_proxy", closed)
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(file))
        monkeypatch.setenv("GOOGLE_VERTEX_BASE_URL", server.url)
        monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "shop-1")
        monkeypatch.setenv("GOOGLE_CLOUD_LOCATION", "europe-west4")
        yield tokens


def test_gemini(server, google):
    server.script(*[saying_hi(gemini_host)] * 2)
    ask("vertex:gemini-3.8-flash", tools=[tool("look")], native_tools=["web_search"], settings={"cache": False})
    ask_streamed(listener := Listener(), "vertex:gemini-3.8-flash")
    whole, streamed = server.requests
    assert_valid_gemini_request(whole)
    assert whole.json.keys() == {"contents", "tools", "toolConfig"}
    assert "includeServerSideToolInvocations" not in whole.json["toolConfig"]
    assert whole.path == f"/v1beta1/{PLACE}/google/models/gemini-3.8-flash:generateContent"
    assert streamed.path.endswith(":streamGenerateContent?alt=sse")
    assert (whole.headers["authorization"], listener.said) == ("Bearer google-token", '"Hi"')


def test_claude(server, google):
    from anthropic.types.message_create_params import MessageCreateParamsStreaming

    server.script(*[saying_hi(anthropic_host)] * 2)
    ask_streamed(Listener(), "vertex:claude-haiku-4-5@20251001", tools=[tool("look")], settings={"cache": True})
    ask("vertex:claude-haiku-4-5@20251001", settings={"temperature": 0})
    streamed, whole = server.requests
    assert streamed.path == f"/v1/{PLACE}/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict"
    assert whole.path.endswith(":rawPredict")
    body = streamed.json
    assert (body.pop("anthropic_version"), whole.json["anthropic_version"]) == ("2026-10-21", "vertex-2023-10-16")
    assert not body.keys() & {"model", "cache_control"}
    assert "cache_control" in body["messages"][-1]["content"][-1]
    assert_conforms(body | {"model": "m"}, MessageCreateParamsStreaming)


def test_a_token_is_renewed_when_it_ends_and_shared_until_then(server, google):
    async def three_at_once():
        await asyncio.gather(*(ask_async("vertex:gemini-3.8-flash") for _ in range(3)))

    google.script(token("short-lived", 1))
    server.script(*[saying_hi(gemini_host)] * 4)
    ask("vertex:gemini-3.8-flash")
    asyncio.run(three_at_once())
    sent = [request.headers["authorization"] for request in server.requests]
    assert (sent, len(google.requests)) == (["Bearer short-lived", *["Bearer google-token"] * 3], 2)


def test_errors_hold_no_token(server, google):
    google.script(Reply({"error": "invalid_grant", "error_description": "google-token"}, 400))
    server.script(error_reply(401, "Bad google-token"))
    refused, unauthorized = (str(failure("vertex:gemini-3.8-flash")) for _ in range(2))
    assert "gcloud auth" in refused
    assert "HTTP 401" in unauthorized
    assert "google-token" not in refused + unauthorized


@pytest.mark.parametrize("variable", ["GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"])
def test_a_place_that_is_no_name(server, google, monkeypatch, variable):
    monkeypatch.setenv(variable, "localhost/x")
    assert f"set {variable}" in str(failure("vertex:gemini-3.8-flash"))
    assert not server.requests + google.requests


def test_a_missing_extra_is_named(google):
    script = "import sys; sys.modules['google.auth'] = None; from support.asking import ask; ask('vertex:gemini')"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "pip install '/path/to/agentc[vertex]'" in result.stderr


@pytest.mark.parametrize("path", ["", "/", "/openai", "/openai/v1/"])
def test_azure_with_a_key(server, monkeypatch, path):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url + path)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "k")
    server.script(saying_hi(responses_host))
    ask("azure-responses:gpt-5.6-terra", tools=[tool("look")], settings={"thinking": "low"})
    [request] = server.requests
    checked(request)
    assert (request.path, request.headers["api-key"]) == ("/openai/v1/responses", "k")
    assert "authorization" not in request.headers


@pytest.mark.parametrize("deployment", ["gpt-5.6-terra", "prod"])
def test_azure_is_strict_when_asked_and_without_the_rules_it_lacks(scratch, server, monkeypatch, deployment):
    look = "{description: Looks., external: true, strict: true, params: {stars: {type: integer, max: 5}}}"
    scratch.spec("a", f"model: azure-responses:{deployment}\ntools:\n  look: {look}")
    assert scratch.build() == []

    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "k")
    server.script(saying_hi(responses_host))
    schema = {"type": "object", "properties": {"stars": {"type": "integer", "maximum": 5}}, "required": ["stars"]}
    ask(f"azure-responses:{deployment}", tools=[tool("a", schema, strict=True), tool("b", schema)])
    asked, unasked = checked(server.requests[0])["tools"]
    assert (asked["strict"], unasked["strict"], unasked["parameters"]) == (True, False, schema)
    stars = asked["parameters"]["properties"]["stars"]
    assert "maximum" not in stars
    assert "5" in stars["description"]


def test_azure_with_entra(server, monkeypatch, tmp_path):
    said = json.dumps({"accessToken": "entra-token", "expires_on": int(time.time()) + 3600})
    (tmp_path / "az").write_text(f"#!/bin/sh\necho \"$@\" >> '{tmp_path}/calls'\necho '{said}'\n")
    (tmp_path / "az").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "AzureCliCredential")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    server.script(*[saying_hi(responses_host)] * 3)
    for base_url in (None, None, server.url):
        ask("azure-responses:mine", base_url=base_url)
    assert [request.headers.get("authorization") for request in server.requests] == [*["Bearer entra-token"] * 2, None]
    assert (tmp_path / "calls").read_text().count("https://cognitiveservices.azure.com") == 1


@pytest.mark.parametrize(
    ("model", "severity"),
    [
        ("azure:gpt-5.6", "error"),
        ("azure:prod-gpt-5.6-eu", "warning"),
        ("azure:prod-gpt-4o", None),
        ("azure-responses:gpt-5.6", None),
    ],
)
def test_the_build_points_to_responses(scratch, model, severity):
    scratch.spec(
        "a", f"model: {model}\ntools:\n  look:\n    description: Looks.\n    http: {{url: 'https://example.com'}}"
    )
    found = scratch.build()
    assert [each["severity"] for each in found] == ([severity] if severity else [])
    assert all("azure-responses:" in each["help"] for each in found)
