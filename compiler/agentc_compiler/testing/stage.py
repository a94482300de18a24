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
from agentc_runtime._capabilities.function_tools import function_tool
from agentc_runtime._capabilities.loading import Loader
from agentc_runtime._capabilities.tool_search import ToolSearch
from agentc_runtime._core import json_text
from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._core.effects import Effects
from agentc_runtime._core.run import Run
from agentc_runtime._core.state import Waiting

_BUILT_IN: dict[str, Callable[..., object]] = {
    "search_tools": ToolSearch().search_tools,
    "load_capability": Loader(()).load_capability,
}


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
        if ctx._run is not self.run or _is_built_in(tool):  # A sub-agent runs only if it is a real tool.
            return await execute()
        case = self.case_for(tool, tool.args.dump(args), ctx.tool_call_id or "")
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
        tools = self.run.config.tools if self.run and call.agent == self.run.config.name else {}
        case = self.case_for(tools[call.tool_name], call.args, call.tool_call_id) if call.tool_name in tools else None
        if case is None:
            raise Unplayable(f"'{call.agent}' waits for its external tool.", "Give that agent's result under 'tools'.")
        return Return(json_text.load(case.value)) if case.outcome == "result" else Deny(case.value)

    def case_for(self, tool: Tool[Any], args: JsonValue, call_id: str) -> ToolCase | None:
        """None if the tool is to run. Cases that match are used in turn, and the last of them stays."""
        name = tool.name
        for at, case in enumerate(self._unused):
            if _matches(case, tool, args):
                return self._unused.pop(at)
        if last := next((case for case in reversed(self._test.cases) if _matches(case, tool, args)), None):
            return last
        if name in self._test.results:
            return ToolCase(name, "{}", "result", self._test.results[name])
        if name in self._test.real_tools:
            return None
        how = "Add its result under 'tools' or 'tool_cases', or let it run by naming it under 'real_tools'."
        raise Unplayable(
            f"The model calls '{name}' with {json_text.write(args)}, and the test has no result for it.", how
        )


def _is_built_in(tool: Tool[Any]) -> bool:
    """A hook's tool may have the same name, but only tools of one function share their `args`."""
    return tool.name in _BUILT_IN and tool.args is function_tool(_BUILT_IN[tool.name]).args


def _matches(case: ToolCase, tool: Tool[Any], args: JsonValue) -> bool:
    """As the tool would get them, since a decimal or a time has several spellings and a field may have a default."""
    if case.tool != tool.name:
        return False
    wanted = json_text.load(case.args_json)
    assert isinstance(wanted, dict) and isinstance(args, dict)
    if all(args.get(name) == value for name, value in wanted.items()):
        return True
    try:
        given, written = (tool.args.parse(json_text.write(each)).model_dump() for each in (args, args | wanted))
    except InvalidValue:
        return False
    return bool(given == written)
