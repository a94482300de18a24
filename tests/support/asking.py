"""One request to a model adapter, without an agent around it."""

import asyncio

import pytest

from agentc_runtime import ModelError, ModelRequest, RequestParameters, UserPromptPart
from agentc_runtime.compiled import ModelEntry

HELLO = ModelRequest([UserPromptPart("Hello")])
PROVIDERS = [
    "anthropic",
    "azure",
    "azure-responses",
    "bedrock",
    "deepseek",
    "google",
    "groq",
    "mistral",
    "ollama",
    "openai",
    "openai-chat",
    "openrouter",
    "vertex",
]


def resolve_model(model, **address):
    """The adapter, as generated code gets it."""
    return ModelEntry(model, **address).choice.model


async def ask_async(model="openai-chat:m", messages=(HELLO,), *, base_url=None, api_key_env=None, **parameters):
    model = resolve_model(model, base_url=base_url, api_key_env=api_key_env)
    return await model.request(messages, RequestParameters(**parameters))


def ask(*args, **kwargs):
    return asyncio.run(ask_async(*args, **kwargs))


def failure(*args, **kwargs):
    """The error that the request ends in, which is always one line and carries no other exception."""
    with pytest.raises(ModelError) as caught:
        ask(*args, **kwargs)
    assert str(caught.value).isprintable()
    assert caught.value.__cause__ is None
    assert caught.value.__context__ is None
    return caught.value


class Listener:
    """A sink that keeps the text and the names of the calls that it is told of."""

    def __init__(self):
        self.said, self.calls = "", []

    def text(self, key, delta):
        self.said += delta

    def thinking(self, key, delta):
        pass

    def tool_call(self, key, delta, *, name="", call_id=""):
        self.calls += [name] if name else []

    def restart(self, reason):
        self.said, self.calls = "", []

    async def flush(self):
        pass


def ask_streamed(listener, model, messages=(HELLO,), **parameters):
    return asyncio.run(resolve_model(model).stream(messages, RequestParameters(**parameters), listener))
