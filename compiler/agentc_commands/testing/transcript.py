"""What a real run was told by its models, its tools and people, so that a test can be made of it."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from datetime import date
from typing import Any

from pydantic import BaseModel, JsonValue

from agentc_commands.running.questions import question_of
from agentc_commands.testing.replies import Send
from agentc_runtime import Decision, ModelCall, ModelError, ModelResponse, Paused, RunContext, Tool
from agentc_runtime.for_commands import Effects, RunView, Waiting, run_of


class Places:
    """Names each run and call as a pause does: by the steps and calls that lead to it, joined by `/`."""

    def __init__(self) -> None:
        self._by_run: dict[str, str] = {}

    def enter(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        self._by_run[run.state.run_id] = self.of_call(caller) if caller else ""

    def of_run(self, run: RunView[Any]) -> str:
        """Empty for the outermost."""
        return self._by_run[run.state.run_id]

    def of_call(self, ctx: RunContext[Any]) -> str:
        within = self.of_run(run_of(ctx))
        return f"{within}{'/' * bool(within)}{ctx.tool_call_id}"


class Transcript(Effects):
    """Lets everything happen, and keeps it by its place."""

    def __init__(self) -> None:
        self.places = Places()
        self.today = date.today()
        self.replies: defaultdict[str, list[ModelResponse | ModelError]] = defaultdict(list)
        self.results: defaultdict[str, list[JsonValue | Exception]] = defaultdict(list)
        self.ended_steps: dict[str, JsonValue | Exception] = {}
        self.decisions: dict[str, Decision] = {}
        self.questions: set[str] = set()
        """The places of the `ask` steps that were reached."""

    def resume(self, paused: Paused, decisions: Mapping[str, Decision]) -> None:
        self.decisions |= decisions
        self.questions |= {call.tool_call_id for call in paused.pending if question_of(call) is not None}

    def begin(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        self.places.enter(run, caller)
        self.today = self.today if caller else run.state.today

    async def request(self, run: RunView[Any], call: ModelCall, send: Send) -> ModelResponse:
        replies = self.replies[self.places.of_run(run)]
        try:
            replies.append(response := await send())
        except ModelError as error:
            replies.append(error)
            raise
        return response

    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting:
        results = self.results[self.places.of_call(ctx)]
        try:
            result = await execute()
        except Exception as error:
            results.append(error)
            raise
        if not isinstance(result, Waiting):
            results.append(result)
        return result

    async def step(self, ctx: RunContext[Any], name: str, perform: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        place = self.places.of_call(ctx)
        try:
            self.ended_steps[place] = value = await perform()
        except Exception as error:
            self.ended_steps[place] = error
            raise
        return value
