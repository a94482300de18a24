"""Agents put together by hand, the way generated code does it."""

import inspect

from pydantic import BaseModel, ConfigDict, Field, create_model

from agentc_runtime import ModelRequest, ModelResponse, ToolCallPart
from agentc_runtime import compiled as rt


class NoDeps(BaseModel):
    pass


class Answer(BaseModel):
    value: int = Field(ge=1)


def answer_output(**options):
    option = rt.OutputOption(codec=rt.Codec(Answer), schema=Answer.model_json_schema())
    return rt.StructuredOutput(options=[option], **options)


def make_agent(*tools, **options):
    """An agent with these tools, or plain functions. Its output is an `Answer` unless another is given."""
    defaults = {
        "name": "example",
        "models": [rt.ModelEntry("openai-chat:unused", base_url="http://127.0.0.1:9")],
        "deps": rt.Codec(NoDeps),
        "output": answer_output(),
        "tools": [item if isinstance(item, rt.Tool) else tool(item) for item in tools],
    }
    return rt.OptionalDepsAgent(**defaults | options)


def tool(function, **options):
    """A tool with the function's name and parameters. One called `ctx` gets the context."""
    parameters = inspect.signature(function).parameters
    fields = {name: (p.annotation, ...) for name, p in parameters.items() if name != "ctx"}
    args = create_model("Args", __config__=ConfigDict(extra="forbid"), **fields)
    run = rt.PythonFunction(lambda: function, context="ctx" in parameters)
    return rt.Tool(
        **{"name": function.__name__, "description": "A tool.", "args": rt.Codec(args), "run": run} | options
    )


def call(name, /, **args):
    return ToolCallPart(name, args)


def final(value):
    return call("final_result", value=value)


def outcomes(request):
    """What became of each call that a request answers."""
    return [getattr(part, "outcome", "retry") for part in request.parts]


def assert_sendable(messages):
    """Each call has an id of its own and one answer, in the next message."""
    seen, waiting = [], []
    for message in messages:
        if isinstance(message, ModelRequest):
            assert [part.tool_call_id for part in message.parts if getattr(part, "tool_call_id", None)] == waiting
        else:
            assert not waiting
        waiting = [part.tool_call_id for part in message.tool_calls] if isinstance(message, ModelResponse) else []
        seen += waiting
    assert not waiting
    assert all(seen)
    assert len(seen) == len(set(seen))
