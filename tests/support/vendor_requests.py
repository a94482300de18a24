"""The body of a request on any protocol, once it has been checked against its vendor's SDK."""

import json

from agentc_runtime import ToolDefinition
from support.anthropic_wire import assert_valid_request
from support.asking import HELLO, ask
from support.hosts import HOSTS, PATHS
from support.sdk_types import assert_conforms

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": False}


def tool(name, parameters=SCHEMA, **fields):
    return ToolDefinition(name=name, description=f"Does {name}.", parameters=parameters, **fields)


def sent(server, model, messages=(HELLO,), **parameters):
    """What the model's host receives."""
    server.script(lambda request: HOSTS[_protocol(request)](request, None, "Done"))
    ask(model, messages, **parameters)
    return checked(server.requests[-1])


def checked(request):
    match _protocol(request):
        case "anthropic":
            assert_valid_request(request)
        case "responses":
            from openai.types.responses.response_create_params import ResponseCreateParams

            assert_conforms(request.json, ResponseCreateParams)
        case "chat":
            from openai.types.chat.completion_create_params import CompletionCreateParams

            assert_conforms(request.json, CompletionCreateParams)
        case "gemini":
            assert_valid_gemini_request(request)
    return request.json


def assert_valid_gemini_request(request):
    """The SDK's models refuse unknown keys. It keeps all but the contents in one config."""
    from google.genai import types

    config = request.json
    for content in config.pop("contents"):
        assert types.Content.model_validate_json(json.dumps(content)).parts
    types.GenerationConfig.model_validate(config.pop("generationConfig", {}))
    types.Content.model_validate(config.pop("systemInstruction", {}))
    for declared in config.pop("tools", []):
        types.Tool.model_validate(declared)
    types.GenerateContentConfig.model_validate(config)


def _protocol(request):
    return next(protocol for protocol, path in PATHS.items() if path in request.path)
