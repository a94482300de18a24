"""What crosses from one agent to another in a handoff: the output, and the route in the history.

A route names the agents through which the conversation came to the one that holds it, from the first to that one.
"""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from pydantic import JsonValue

from agentc_runtime._agent.definition.output import OutputSpec
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.parts import ModelMessage, ToolReturnPart
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import Codec
from agentc_runtime._values.partial import fit


@dataclass(frozen=True)
class OutputForm:
    """The first agent's own types for one shape of another's output."""

    codec: Codec[Any]
    partial: object


class OutputReader:
    """Gives another agent's output in the classes of the agent that the caller ran."""

    def __init__(self, source: OutputSpec[Any, Any], forms: Mapping[str | None, OutputForm]) -> None:
        """`forms` are by the kinds of a tagged union. Any other output has one, under None."""
        self._source = source
        self._forms = forms

    def whole(self, output: object) -> object:
        form, data = self._untagged(self._source.dump(output))
        return form.codec.parse(json_text.write(data))

    def partial(self, output: object) -> object:
        form, data = self._untagged(self._source.dump_partial(output))
        return fit(form.partial, data)

    def _untagged(self, data: JsonValue) -> tuple[OutputForm, JsonValue]:
        if None in self._forms:
            return self._forms[None], data
        tagged = cast("dict[str, Any]", data)
        return self._forms[tagged["kind"]], tagged["value"]


def route_in(history: Sequence[ModelMessage], first: str) -> Sequence[str]:
    """The latest one, from the agent `first` on. Anybody may have written it."""
    parts = (part for message in reversed(history) for part in message.parts)
    route = next((part.handoff for part in parts if isinstance(part, ToolReturnPart) and part.handoff), ())
    return route[route.index(first) :] if first in route else ()
