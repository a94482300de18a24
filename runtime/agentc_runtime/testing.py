"""Models for your own tests. They use no network and no key."""

import inspect
import re
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from agentc_runtime._messages.model import Model, ReplySink, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse, ResponsePart, TextPart, ThinkingPart

__all__ = ["FunctionModel", "RecordedRequest", "Reply", "ScriptedModel"]

Reply: TypeAlias = str | ResponsePart | Sequence[str | ResponsePart] | ModelResponse
"""Text, one part, several parts, or a whole response."""

_PIECE = re.compile(r"\s*\S{1,12}|\s+")


@dataclass(frozen=True, slots=True)
class RecordedRequest:
    """A request as a test model got it."""

    messages: list[ModelMessage]
    parameters: RequestParameters


class FunctionModel(Model):
    """Replies with what a sync or async function of the messages and the request's parameters returns."""

    _is_scripted = True

    provider = "test"
    name = "function"

    def __init__(self, function: Callable[[list[ModelMessage], RequestParameters], Reply | Awaitable[Reply]]) -> None:
        self._function = function
        self.requests: list[RecordedRequest] = []

    async def request(self, messages: Sequence[ModelMessage], parameters: RequestParameters) -> ModelResponse:
        request = RecordedRequest(list(messages), parameters)
        self.requests.append(request)
        reply = self._function(request.messages, parameters)
        reply = await reply if inspect.isawaitable(reply) else reply
        if not isinstance(reply, ModelResponse):
            return ModelResponse(_as_parts(reply), provider=self.provider, model_name=self.name)
        return reply if reply.provider else replace(reply, provider=self.provider, model_name=self.name)

    async def stream(
        self, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink
    ) -> ModelResponse:
        """Gives the same reply, about a word at a time."""
        response = await self.request(messages, parameters)
        for key, part in enumerate(response.parts):
            if isinstance(part, TextPart | ThinkingPart):
                text, tell = part.content, sink.text if isinstance(part, TextPart) else sink.thinking
            else:
                sink.tool_call(key, "", name=part.tool_name, call_id=part.tool_call_id)
                text, tell = part.args if isinstance(part.args, str) else part.args_as_json(), sink.tool_call
            for piece in _PIECE.finditer(text):
                tell(key, piece[0])
                await sink.flush()
        return response


class ScriptedModel(FunctionModel):
    """Gives the replies of a script in turn. An exception in the script is raised in place of a reply."""

    name = "scripted"

    def __init__(self, script: Iterable[Reply | Exception]) -> None:
        if isinstance(script, str):
            raise TypeError("A script is a list of replies: write ScriptedModel([text]).")
        super().__init__(self._next_reply)
        self._script = deque(script)

    def _next_reply(self, messages: list[ModelMessage], parameters: RequestParameters) -> Reply:
        if not self._script:
            raise AssertionError(f"The script has no reply for request {len(self.requests)}: {messages[-1]}")
        reply = self._script.popleft()
        if isinstance(reply, Exception):
            raise reply
        return reply


def _as_parts(reply: object) -> list[ResponsePart]:
    if isinstance(reply, (str, ResponsePart)) or not isinstance(reply, Sequence):
        return [_as_part(reply)]
    return [_as_part(item) for item in reply]


def _as_part(item: object) -> ResponsePart:
    if isinstance(item, str):
        return TextPart(item)
    if isinstance(item, ResponsePart):
        return item
    raise TypeError(f"A reply is text, a part, a list of those or a ModelResponse, not {type(item).__name__}.")
