"""What would be sent to hosts that no test may reach. No request is made, so these look inside the adapters."""

import pytest

from agentc_runtime import ModelError, RequestParameters
from agentc_runtime._providers.chat.request import build_request
from agentc_runtime._providers.ollama import parse_host
from support.asking import HELLO, resolve_model
from support.vendor_requests import SCHEMA


def test_the_default_host_needs_a_key(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(ModelError, match=r"needs an API key\. Set OPENAI_API_KEY"):
        resolve_model("openai-chat:m")._endpoint()


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("box", "http://box:11434"),
        ("box:80", "http://box"),
        ("box:1/llm", "http://box:1/llm"),
        (":1", "http://127.0.0.1:1"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("http://0.0.0.0:1", "http://127.0.0.1:1"),
        ("[::]:1", "http://[::1]:1"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box", "https://box"),
        ('"box:1"', "http://box:1"),
    ],
)
def test_ollama_addresses(address, url):
    assert str(parse_host(address)) == url


def test_what_openai_itself_would_be_sent(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    model = resolve_model("openai-chat:m")
    parameters = RequestParameters(output_schema=SCHEMA, settings={"max_tokens": 9})
    body = build_request(model, [HELLO], parameters, model._dialect())
    assert body.keys() == {"model", "messages", "response_format", "max_completion_tokens"}
    assert len(body["messages"]) == 1


@pytest.mark.parametrize(
    ("model", "region", "origin"),
    [
        ("bedrock:m", "us-gov-west-1", "https://bedrock-runtime.us-gov-west-1.amazonaws.com"),
        ("bedrock:m", "cn-north-1", "https://bedrock-runtime.cn-north-1.amazonaws.com.cn"),
        ("vertex:m", "", "https://aiplatform.googleapis.com"),
        ("vertex:m", "eu", "https://aiplatform.eu.rep.googleapis.com"),
        ("vertex:claude-m", "us-east5", "https://us-east5-aiplatform.googleapis.com"),
    ],
)
def test_a_clouds_address_follows_its_region(monkeypatch, model, region, origin):
    for name in ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "GOOGLE_VERTEX_BASE_URL"):
        monkeypatch.delenv(name)
    for name in ("AWS_REGION", "GOOGLE_CLOUD_LOCATION"):
        monkeypatch.setenv(name, region)
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "shop")
    assert resolve_model(model)._endpoint().origin == origin
