"""The world as the run of a test sees it."""

from collections.abc import Awaitable, Callable
from datetime import date
from itertools import chain, repeat
from typing import Any

from pydantic import BaseModel, JsonValue

from agentc_compiler.ir.tests import SpecTest, ToolCase
from agentc_compiler.testing.failure import Unplayable
from agentc_compiler.testing.replies import Replies, Send
from agentc_runtime import (
    Approve,
    Decision,
    Deny,
    ModelCall,
    ModelResponse,
    ModelRetry,
    PendingCall,
    Return,
    RunContext,
    Tool,
    ToolFailed,
)
from agentc_runtime._core import json_text
from agentc_runtime._core.effects import Effects
from agentc_runtime._core.run import Run
from agentc_runtime._core.state import Waiting

_HARMLESS = ("search_tools", "load_capability")


class Stage(Effects):
    def __init__(self, test: SpecTest, replies: Replies, today: date) -> None:
        self.run: Run[Any, Any] | None = None
        """The agent's own, since its last pause."""
        self._test = test
        self.replies = replies
        self.today = today
        self._unused = list(test.cases)
        self._approvals = chain(test.approvals, repeat(test.approvals[-1])) if test.approvals else None

    def begin(self, run: Run[Any, Any], caller: RunContext[Any] | None) -> None:
        if caller is None:
            self.run, run.state.today = run, self.today

    async def request(self, run: Run[Any, Any], call: ModelCall, send: Send) -> ModelResponse:
        return await self.replies.reply(call, send)

    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting:
        if ctx._run is not self.run or tool.name in _HARMLESS:  # A sub-agent runs only if it is a real tool.
            return await execute()
        case = self.case_for(tool.name, tool.args.dump(args), ctx.tool_call_id or "")
        if case is None:
            return await execute()
        if case.outcome != "result":
            raise (ToolFailed if case.outcome == "fails" else ModelRetry)(case.value)
        result = json_text.load(case.value)
        return ctx._run.secrets.hidden_in(tool.returns.dump(tool.returns.parse(case.value)) if tool.returns else result)

    def decision(self, call: PendingCall) -> Decision:
        if call.kind == "approval":
            if self._approvals is None:
                how = "Add 'approve: true' or 'approve: false' to the test."
                raise Unplayable(f"The call of '{call.tool_name}' waits for approval.", how)
            return Approve() if next(self._approvals) else Deny()
        is_own = self.run is not None and call.agent == self.run.config.name
        case = self.case_for(call.tool_name, call.args, call.tool_call_id) if is_own else None
        if case is None:
            raise Unplayable(f"'{call.agent}' waits for its external tool.", "Give that agent's result under 'tools'.")
        return Return(json_text.load(case.value)) if case.outcome == "result" else Deny(case.value)

    def case_for(self, tool: str, args: JsonValue, call_id: str) -> ToolCase | None:
        """None if the tool is to run. Cases that match are used in turn, and the last of them stays."""
        matching = [case for case in self._test.cases if case.tool == tool and _matches(case, args)]
        if case := next((case for case in matching if case in self._unused), None):
            self._unused.remove(case)
            return case
        if matching:
            return matching[-1]
        if tool in self._test.results:
            return ToolCase(tool, "{}", "result", self._test.results[tool])
        if tool in self._test.real_tools:
            return None
        how = "Add its result under 'tools' or 'tool_cases', or let it run by naming it under 'real_tools'."
        raise Unplayable(
            f"The model calls '{tool}' with {json_text.write(args)}, and the test has no result for it.", how
        )


def _matches(case: ToolCase, args: JsonValue) -> bool:
    wanted = json_text.load(case.args_json)
    assert isinstance(wanted, dict)
    return isinstance(args, dict) and all(_same(value, args.get(name)) for name, value in wanted.items())


def _same(written: JsonValue, given: JsonValue) -> bool:
    """A decimal is written as a number, and given as text."""
    if isinstance(written, int | float) and isinstance(given, str) and not isinstance(written, bool):
        try:
            return float(given) == written
        except ValueError:
            return False
    return written == given
