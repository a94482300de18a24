"""The model's side of a test: live, from a recording, or from a script."""

import difflib
import json
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any, TypeAlias

from pydantic import JsonValue

from agentc_commands.testing.failure import IncompleteTest
from agentc_commands.testing.recorded_request import described
from agentc_commands.testing.recording import Exchange, Recording
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.fingerprint import unordered
from agentc_compiler.ir.tests import Reply, ScriptedCall, ScriptedOutput, Turn
from agentc_compiler.ir.types import JsonObject
from agentc_runtime import ModelCall, ModelError, ModelResponse, TextPart, ToolCallPart, Usage
from agentc_runtime.for_commands import Run

Send: TypeAlias = Callable[[], Awaitable[ModelResponse]]

_LINES_OF_DIFFERENCE = 24


class Replies(ABC):
    @abstractmethod
    async def reply(self, call: ModelCall, send: Send) -> ModelResponse: ...

    async def reply_in(self, run: Run[Any, Any], call: ModelCall, send: Send) -> ModelResponse:
        """For those that need to know who asks."""
        return await self.reply(call, send)

    def finish(self) -> None:  # noqa: B027 (a live model leaves none)
        """After a run that reached its output. Raises `IncompleteTest` if replies are left over."""


class Live(Replies):
    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []

    async def reply(self, call: ModelCall, send: Send) -> ModelResponse:
        request = described(call)
        try:
            response = await send()
        except ModelError as error:
            # Its words may name an account or an address.
            self.exchanges.append(Exchange(request, error=type(error).__name__))
            raise
        self.exchanges.append(Exchange(request, response))
        return response


class Unrecorded(Replies):
    """For a workflow, which may never ask a model."""

    def __init__(self, how: str) -> None:
        self._how = how

    async def reply(self, call: ModelCall, send: Send) -> ModelResponse:
        raise IncompleteTest("This test has no recording.", self._how)

    async def reply_in(self, run: Run[Any, Any], call: ModelCall, send: Send) -> ModelResponse:
        message = f"The agent '{run.config.name}' needs a reply, and this test has no recording."
        raise IncompleteTest(message, self._how, "Or give the value of its step under 'steps'.")


class Replayed(Replies):
    """Sub-agents may ask in any order, so a request is looked for among all that are left."""

    def __init__(self, recording: Recording, renewal: str) -> None:
        self._left = [replace(each, request=_comparable(each.request)) for each in recording.exchanges]
        self._renewal = renewal

    async def reply(self, call: ModelCall, send: Send) -> ModelResponse:
        request = _comparable(described(call))
        found = next((exchange for exchange in self._left if exchange.request == request), None)
        if found is None:
            if not self._left:
                raise IncompleteTest("The run makes more requests than were recorded.", self._renewal)
            nearest = min(self._left, key=lambda each: sum(each.request.get(k) != v for k, v in request.items()))
            differences = islice(_differences(nearest.request, request), _LINES_OF_DIFFERENCE)
            raise IncompleteTest("The recording no longer matches the spec.", *differences, self._renewal)
        self._left.remove(found)
        if found.response is None:
            raise ModelError(f"{call.model.id} gave no reply when this test was recorded.")
        return found.response

    def finish(self) -> None:
        if self._left:
            raise IncompleteTest("The run makes fewer requests than were recorded.", self._renewal)


def _comparable(request: JsonObject) -> JsonObject:
    """The order of keys is no change, as in `agentc diff`."""
    return request | {name: unordered(request.get(name)) for name in ("tools", "output_schema")}


def _differences(recorded: JsonObject, now: JsonObject) -> Iterator[str]:
    def lines(value: JsonValue) -> list[str]:
        if isinstance(value, list):
            return [item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in value]
        return json.dumps(value, indent=1, ensure_ascii=False, sort_keys=True).splitlines()

    for name, value in now.items():
        if recorded.get(name) != value:
            yield f"In the {name.replace('_', ' ')} (- recorded, + now):"
            changes = islice(difflib.unified_diff(lines(recorded.get(name)), lines(value), n=0, lineterm=""), 2, None)
            yield from (f"  {line[0]} {line[1:].strip()}" for line in changes if not line.startswith("@@"))


class Scripted(Replies):
    def __init__(self, script: Iterable[Reply], agent: Agent) -> None:
        self._left = deque(script)
        reached = agent.handoffs.reached if agent.handoffs else ()
        self._options = {None: agent.output.options} | {each.name: each.options for each in reached}
        self._options |= agent.step_outputs.items()

    async def reply(self, call: ModelCall, send: Send) -> ModelResponse:
        if not self._left:
            raise IncompleteTest("The script has ended, but the model is asked again. The conversation shows why.")
        return ModelResponse([self._part(part, call) for part in self._left.popleft()], usage=Usage(cost=Decimal(0)))

    def finish(self) -> None:
        if self._left:
            raise IncompleteTest("The run ended before the script did: an earlier output was accepted.")

    def _part(self, part: ScriptedCall | ScriptedOutput, call: ModelCall) -> TextPart | ToolCallPart:
        """An output, in the form that this request asks for."""
        if isinstance(part, ScriptedCall):
            return ToolCallPart(part.tool, part.args_json)
        option = next((option for option in self._options[part.agent] if option.kind == part.kind), None)
        if option is None:
            return TextPart(text if isinstance(text := json.loads(part.json), str) else part.json)
        value = f'{{"response":{part.json}}}' if option.wrapped else part.json
        if any(tool.name == option.tool_name for tool in call.parameters.tools):
            return ToolCallPart(option.tool_name, value)
        return TextPart(f'{{"kind":{json.dumps(part.kind)},"value":{part.json}}}' if part.kind else value)


class ScriptedTurns(Scripted):
    """An agent of a workflow takes the first turn that is left for it, and keeps it up to its output."""

    def __init__(self, turns: Iterable[Turn], agent: Agent) -> None:
        super().__init__((), agent)
        self._turns = list(turns)
        self._taken: dict[str, tuple[str, deque[Reply]]] = {}
        """By the run: the agent that started it, and what is left of its turn."""

    async def reply_in(self, run: Run[Any, Any], call: ModelCall, send: Send) -> ModelResponse:
        name, left = self._taken.setdefault(run.state.run_id, (run.config.name, deque()))
        if not left:
            turn = next((turn for turn in self._turns if name in turn.by_agent), None)
            if turn is None:
                how = "Add one, or give the value of its step under 'steps'."
                raise IncompleteTest(f"The script has no reply left that fits the agent '{name}'.", how)
            self._turns.remove(turn)
            left += turn.by_agent[name]
        return ModelResponse([self._part(part, call) for part in left.popleft()])

    def finish(self) -> None:
        if self._turns:
            raise IncompleteTest(f"The run ended, and no agent took the reply on line {self._turns[0].span.line}.")
