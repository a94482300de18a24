"""What a request asks for that its model cannot do, found before anything is sent."""

from collections.abc import Iterator, Sequence

from agentc_runtime._catalog import ModelFacts
from agentc_runtime._messages.model import RequestParameters
from agentc_runtime._messages.parts import FilePart, ModelMessage
from agentc_runtime._providers.schemas import why_not_all_strict, why_not_strict


def unsupported_features(
    facts: ModelFacts, messages: Sequence[ModelMessage], parameters: RequestParameters
) -> Iterator[str]:
    """Each in words that follow the model's name."""
    if files := [part for message in messages for part in message.parts if isinstance(part, FilePart)]:
        yield from _against_reading(facts, files)
    if "web_search" in parameters.native_tools:
        yield from _against_searching(facts, parameters)
    if not (strict := [tool for tool in parameters.tools if tool.strict]):
        return
    for tool in strict:
        if reason := why_not_strict(tool.parameters, facts):
            yield f"{reason}, and the tool {tool.name!r} is strict"
    if reason := why_not_all_strict([tool.parameters for tool in strict], facts, parameters.output_schema):
        yield reason


def _against_reading(facts: ModelFacts, files: Sequence[FilePart]) -> Iterator[str]:
    for file in files:
        if not facts.can_read(file.media_type):
            yield f"cannot read a file of the type {file.media_type!r}"
    if not facts.file_urls and any(file.data is None for file in files):
        yield "cannot fetch a file from an address, and needs the file itself"
    limit = facts.max_image_base64
    if limit and any(file.media_type.startswith("image/") and len(file.data or "") > limit for file in files):
        yield f"takes no image of more than {limit * 3 / 4 / 2**20:g} MiB. Make the image smaller"


def _against_searching(facts: ModelFacts, parameters: RequestParameters) -> Iterator[str]:
    if not facts.can_search_web(has_tools=False, native_output=False):
        yield "cannot search the web"
    if not facts.can_search_web(has_tools=bool(parameters.tools), native_output=parameters.output_schema is not None):
        yield "cannot search the web in a request with tools or native output"
    if facts.dialect == "anthropic" and any(tool.name == "web_search" for tool in parameters.tools):
        yield "cannot search the web beside another tool named 'web_search'"
