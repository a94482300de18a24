"""The replies and real tools' results of one run of a row, which the journal keeps for later commands.

Each is found by what was asked. So a new score costs nothing, and a new prompt or model misses by itself.
"""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, JsonValue, TypeAdapter

from agentc_commands.batch.attempt import Step
from agentc_commands.batch.journal import StartedRun
from agentc_commands.testing.recorded_request import described
from agentc_commands.testing.replies import Replies, Send
from agentc_runtime import ModelCall, ModelError, ModelResponse, RunContext, Tool
from agentc_runtime.for_commands import Replay, Run, Waiting, json_text, run_of, settled


@dataclass
class _Entry:
    seconds: float = 0.0
    response: ModelResponse | None = None
    error: str | None = None
    """Of a model whose place another took."""
    call: tuple[str, str] | None = None
    """A tool call's step, by its name and text."""


class Kept(Replies):
    def __init__(
        self, run: StartedRun, step: Step, before_spending: Callable[[], Awaitable[None]], origins: Mapping[str, str]
    ) -> None:
        """`origins` has, for a model's id or a tool's name, what else decides its answers."""
        self._run = run
        self._step = step
        self._before_spending = before_spending
        self._origins = origins
        self._taken: set[str] = set()
        self._asked = Counter[str]()
        self._unanswered = defaultdict[object, dict[str, tuple[str, str]]](dict)
        """For each turn of a run, the name and the error of each model's request that failed."""
        self.seconds = 0.0

    async def reply_in(self, run: Run[Any, Any], call: ModelCall, send: Send) -> ModelResponse:
        return await self.reply(call, send, (run.state.run_id, run.state.step))

    async def reply(self, call: ModelCall, send: Send, turn: object = None) -> ModelResponse:
        model = call.model.id
        earlier = (message for message in call.messages if isinstance(message, ModelResponse))
        said = [(each.text, [(c.tool_name, c.args_as_json()) for c in each.tool_calls]) for each in earlier]
        name = self._name([described(call), said, self._origins.get(model)])

        async def ask() -> _Entry:
            try:
                response = await send()
            except ModelError as error:
                self._unanswered[turn][model] = name, type(error).__name__
                self._release(name)
                raise
            return _Entry(response=replace(response, usage=settled(response.usage)))

        entry = self._found(name) or await self._made(name, ask)
        if entry.response is None:
            raise ModelError(f"{model} gave no reply when this row was first run ({entry.error}).")
        for other, (failed, error) in self._unanswered.pop(turn, {}).items():
            if other != model and failed not in self._taken:
                await self._keep_failure(failed, error)
        return entry.response

    async def result(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting:
        """Of a tool that really runs."""
        asked = [tool.name, run_of(ctx).config.name, ctx.step, json_text.write(tool.args.dump(args))]
        name = self._name([*asked, self._origins.get(tool.name)])
        found = self._found(name)

        async def step(step_name: str, work: Callable[[], Awaitable[str]]) -> str:
            async def call() -> _Entry:
                return _Entry(call=(step_name, await work()))

            entry = found or await self._made(name, call)
            assert entry.call
            return entry.call[1]

        recorded = dict([found.call]) if found and found.call else {}
        return await Replay(self._run.id, self._run.day, recorded, step).execute(ctx, tool, args, execute)

    async def _keep_failure(self, name: str, error: str) -> None:
        """Once a fallback has been paid for, the models before it are not asked again."""

        async def failure() -> _Entry:
            return _Entry(error=error)

        self._taken.add(name)
        await self._made(name, failure)

    def _name(self, question: object) -> str:
        """A run that asks the same thing twice gets two answers."""
        digest = sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()[:32]
        while True:
            self._asked[digest] += 1
            # With this ending, a full disk leaves no stand-in in the entry's place.
            if (name := f"{digest}:{self._asked[digest]}:aside") not in self._taken:
                self._taken.add(name)
                return name

    def _release(self, name: str) -> None:
        """For the next try, whose reply a later command then finds at the first."""
        self._taken.remove(name)
        del self._asked[name.partition(":")[0]]

    def _found(self, name: str) -> _Entry | None:
        if name not in self._run.steps:
            return None
        entry = _adapter().validate_json(self._run.steps[name])
        self.seconds += entry.seconds
        return entry

    async def _made(self, name: str, make: Callable[[], Awaitable[_Entry]]) -> _Entry:
        await self._before_spending()
        entry = _Entry()

        async def as_text() -> str:
            nonlocal entry
            started = time.monotonic()
            entry = await make()
            entry.seconds = time.monotonic() - started
            return _adapter().dump_json(entry).decode()

        await self._step(name, as_text)
        self.seconds += entry.seconds
        return entry


@cache
def _adapter() -> TypeAdapter[_Entry]:
    return TypeAdapter(_Entry)
