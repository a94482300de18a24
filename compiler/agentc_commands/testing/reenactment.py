"""Goes through a transcript again as a test would, which shows what that test has to say."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, cast

from pydantic import BaseModel, JsonValue

from agentc_commands.testing.effects import SpecTestEffects, is_built_in
from agentc_commands.testing.failure import IncompleteTest
from agentc_commands.testing.replies import Live, Send
from agentc_commands.testing.steps import index_in
from agentc_commands.testing.transcript import Places, Transcript
from agentc_compiler.ir.tests import SpecTest, StepCase, ToolCase
from agentc_runtime import (
    Decision,
    Deny,
    ModelCall,
    ModelError,
    ModelResponse,
    ModelRetry,
    PendingCall,
    Return,
    RunContext,
    Tool,
    ToolFailed,
)
from agentc_runtime.compiled.handoffs import Transfer
from agentc_runtime.for_commands import RunView, Waiting, json_text, run_of


class SameReplies(SpecTestEffects):
    """A test's run, recorded as if the models gave the transcript's replies again."""

    replies: Live

    def __init__(self, test: SpecTest, transcript: Transcript) -> None:
        super().__init__(test, Live(), transcript.today)
        self._places = Places()
        self._replies_left = {place: deque(replies) for place, replies in transcript.replies.items()}

    def begin(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        self._places.enter(run, caller)
        super().begin(run, caller)

    async def request(self, run: RunView[Any], call: ModelCall, send: Send) -> ModelResponse:
        async def again() -> ModelResponse:
            if not (left := self._replies_left.get(self._places.of_run(run))):
                raise IncompleteTest("It makes a request that it did not make before.")
            if isinstance(reply := left.popleft(), ModelError):
                raise reply
            return reply

        return await super().request(run, call, again)


class Reenactment(SameReplies):
    """Tools and people answer from the transcript too. Each answer is noted as a test would give it."""

    def __init__(self, test: SpecTest, transcript: Transcript) -> None:
        super().__init__(test, transcript)
        self._transcript = transcript
        self._results_left = {place: deque(results) for place, results in transcript.results.items()}
        self.tool_cases: list[ToolCase] = []
        self.step_cases: list[StepCase] = []
        self.approvals: list[bool | str] = []

    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting:
        if is_built_in(tool) or isinstance(tool.run, Transfer):
            return await execute()
        if not (left := self._results_left.get(self._places.of_call(ctx))):
            raise IncompleteTest(f"It makes a call of '{tool.name}' that had no outcome before.")
        result, args_json = left.popleft(), json_text.write(tool.args.dump(args))
        if not isinstance(result, Exception):
            self.tool_cases.append(ToolCase(tool.name, args_json, "result", json_text.write(result)))
            return result
        is_retry = isinstance(result, ModelRetry)
        self.tool_cases.append(ToolCase(tool.name, args_json, "retry" if is_retry else "fails", str(result)))
        raise (ModelRetry if is_retry else ToolFailed)(str(result))

    async def step(self, ctx: RunContext[Any], name: str, perform: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        path = ctx.tool_call_id or ""
        if run_of(ctx) is not self.run or not self._has_asked(path):
            return await perform()
        value, index, span = self._transcript.ended_steps[path], index_in(path), self._test.span
        if isinstance(value, Exception):
            self.step_cases.append(StepCase(name, index, "fails", str(value), span))
            raise ToolFailed(str(value))
        self.step_cases.append(StepCase(name, index, "result", json_text.write(value), span))
        return value

    def decision(self, call: PendingCall) -> Decision:
        if (decision := self._transcript.decisions.get(call.tool_call_id)) is None:
            raise IncompleteTest(f"It waits for a call of '{call.tool_name}' that it did not wait for before.")
        if call.kind == "approval":
            self.approvals.append(decision.message or False if isinstance(decision, Deny) else True)
        elif isinstance(decision, Return | Deny):
            case = (call.tool_name, json_text.write(call.args))
            self.tool_cases.append(
                ToolCase(*case, "fails", decision.message)
                if isinstance(decision, Deny)
                else ToolCase(*case, "result", json_text.write(cast("JsonValue", decision.value)))
            )
        return decision

    def _has_asked(self, path: str) -> bool:
        """Whether the step put a question, or ran a workflow that did. A test answers by giving the step's value."""
        asked = self._transcript.questions
        return path in self._transcript.ended_steps and any(f"{each}/".startswith(f"{path}/") for each in asked)
