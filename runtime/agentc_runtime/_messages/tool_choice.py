"""What the setting `tool_choice` means for one request of a run."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from agentc_runtime._messages.model import RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse


def with_tool_choice(
    parameters: RequestParameters, functions: Collection[str], run_messages: Sequence[ModelMessage]
) -> RequestParameters:
    """Keeps the setting only where a model has to be told of it. `functions` are the tools that can be called now."""
    choice, tools = parameters.settings["tool_choice"], parameters.tools
    responses = [message for message in run_messages if isinstance(message, ModelResponse)]
    others = [tool for tool in tools if tool.name not in functions and not tool.defer_loading]
    if choice == "none":
        # The output tools have to stay callable.
        return _without_choice(replace(parameters, tools=others)) if others else parameters
    if choice == "auto" or not _is_due(choice, functions, responses):
        return _without_choice(parameters)
    if choice != "required":
        shown = [replace(tool, visibility="visible") if tool.name == choice else tool for tool in tools]
        return replace(parameters, tools=shown)
    if all(response.tool_calls for response in responses):  # A model that ignores being forced needs a way to finish.
        return replace(parameters, tools=[tool for tool in tools if tool.name in functions or tool.defer_loading])
    return parameters


def _is_due(choice: str, functions: Collection[str], responses: Iterable[ModelResponse]) -> bool:
    """Forcing ends with the first such call, or the run could never end."""
    called = {call.tool_name for response in responses for call in response.tool_calls}
    return bool(functions) and not called if choice == "required" else choice in functions and choice not in called


def _without_choice(parameters: RequestParameters) -> RequestParameters:
    settings = parameters.settings.copy()
    del settings["tool_choice"]
    return replace(parameters, settings=settings)
