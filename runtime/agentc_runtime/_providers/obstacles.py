"""What a request asks for that its model cannot do, found before anything is sent."""

from collections.abc import Iterator, Sequence

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._core.messages import FilePart, ModelMessage
from agentc_runtime._core.model import RequestParameters
from agentc_runtime._providers.schemas import against_strict, against_strict_together


def obstacles(facts: ModelFacts, messages: Sequence[ModelMessage], parameters: RequestParameters) -> Iterator[str]:
    """Each in words that follow the model's name."""
    for kind in (part.media_type for message in messages for part in message.parts if isinstance(part, FilePart)):
        if not facts.can_read(kind):
            yield f"cannot read a file of the type {kind!r}"
    if "web_search" in parameters.native_tools:
        yield from _against_searching(facts, parameters)
    strict = [tool for tool in parameters.tools if tool.strict]
    for tool in strict:
        if reason := against_strict(tool.parameters, facts):
            yield f"{reason}, and the tool {tool.name!r} is strict"
    schemas = [tool.parameters for tool in strict]
    if schemas and (reason := against_strict_together(schemas, facts, parameters.output_schema)):
        yield reason


def _against_searching(facts: ModelFacts, parameters: RequestParameters) -> Iterator[str]:
    if not facts.can_search_web(has_tools=False, native_output=False):
        yield "cannot search the web"
    if not facts.can_search_web(has_tools=bool(parameters.tools), native_output=parameters.output_schema is not None):
        yield "cannot search the web in a request with tools or native output"
    if facts.dialect == "anthropic" and any(tool.name == "web_search" for tool in parameters.tools):
        yield "cannot search the web beside another tool named 'web_search'"
