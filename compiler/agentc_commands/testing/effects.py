"""What answers the requests, tool calls and pauses of a test's run."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import date
from itertools import chain, repeat
from typing import Any

from pydantic import BaseModel, JsonValue

from agentc_commands.testing.failure import IncompleteTest
from agentc_commands.testing.replies import Replies, Send
from agentc_commands.testing.steps import GivenSteps
from agentc_compiler.ir.tests import SpecTest, ToolCase
from agentc_runtime import (
    Approve,
    Decision,
    Deny,
    ModelCall,
    ModelMessage,
    ModelResponse,
    ModelRetry,
    PendingCall,
    Return,
    RunContext,
    Tool,
    ToolFailed,
    function_tool,
)
from agentc_runtime.compiled.handoffs import Transfer
from agentc_runtime.for_commands import (
    Effects,
    InvalidValue,
    Loader,
    Run,
    RunView,
    ToolSearch,
    Waiting,
    as_tested_step,
    json_text,
    run_of,
)

_BUILT_IN: dict[str, Callable[..., object]] = {
    "search_tools": ToolSearch().search_tools,
    "load_capability": Loader(()).load_capability,
}


class SpecTestEffects(Effects):
    def __init__(self, test: SpecTest, replies: Replies, today: date) -> None:
        self.run: Run[Any, Any] | None = None
        """The agent's own, since its last pause."""
        self._test = test
        self.replies = replies
        self.today = today
        self.unused = list(test.cases)
        """The cases that no call has taken yet."""
        self.steps = GivenSteps(test)
        self.ended: dict[str, object] = {}
        """The values of a workflow's steps, by their paths."""
        self._runs: dict[str, Run[Any, Any]] = {}
        """Those that the test speaks for: the agent's own, and those of its steps."""
        self._real_calls: set[tuple[str, str | None]] = set()
        self._approvals = chain(test.approvals, repeat(test.approvals[-1])) if test.approvals else None

    def begin(self, run: RunView[Any], caller: RunContext[Any] | None) -> None:
        own = run_of(RunContext(run))
        if caller is None:
            self.run, run.state.today, self.ended = own, self.today, {}
        elif not self._is_step(caller):
            return
        self._runs[run.state.run_id] = own

    def _is_step(self, caller: RunContext[Any]) -> bool:
        state = run_of(caller).state
        is_call = (state.run_id, caller.tool_call_id) in self._real_calls
        return state.workflow is not None and state.run_id in self._runs and not is_call

    @property
    def messages(self) -> list[ModelMessage]:
        """Of a workflow, what each of its agents has added."""
        if self.run is None or self.run.state.workflow is None:
            return list(self.run.state.messages) if self.run else []
        states = (run.state for run in self._runs.values() if run.state.workflow is None)
        return [message for state in states for message in state.messages[state.first_new_message :]]

    def step_agent(self, run: RunView[Any], agent: Any) -> Any:
        return as_tested_step(agent, self) if run.state.run_id in self._runs else agent

    def step_values(self, run: RunView[Any]) -> dict[str, object] | None:
        return self.ended if run is self.run else None

    async def step(self, ctx: RunContext[Any], name: str, perform: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        case = self.steps.case_for(name, ctx.tool_call_id or "") if run_of(ctx) is self.run else None
        if case is None:
            return await perform()
        if case.outcome == "fails":
            raise ToolFailed(case.value)
        return run_of(ctx).secrets.hidden_in(json_text.load(case.value))

    async def request(self, run: RunView[Any], call: ModelCall, send: Send) -> ModelResponse:
        return await self.replies.reply_in(run_of(RunContext(run)), call, send)

    async def execute(
        self,
        ctx: RunContext[Any],
        tool: Tool[Any],
        args: BaseModel,
        execute: Callable[[], Awaitable[JsonValue | Waiting]],
    ) -> JsonValue | Waiting:
        run_id = run_of(ctx).state.run_id
        if run_id not in self._runs or is_built_in(tool):  # A sub-agent runs only if it is a real tool.
            return await execute()
        case = self.case_for(tool, tool.args.dump(args), ctx.tool_call_id or "")
        if case is None:
            self._real_calls.add((run_id, ctx.tool_call_id))
            return await execute()
        if case.outcome != "result":
            raise (ToolFailed if case.outcome == "fails" else ModelRetry)(case.value)
        result = json_text.load(case.value)
        # The build has checked it, so it can do without a type that is too deep for pydantic.
        try:
            with suppress(RecursionError):
                result = tool.returns.dump(tool.returns.parse(case.value)) if tool.returns else result
        except InvalidValue as error:
            if run_of(ctx) is self.run:
                raise
            how = "Give that step's value under 'steps', or tell the calls apart under 'tool_cases'."
            message = f"The result of '{tool.name}' does not fit the tool of '{run_of(ctx).config.name}': {error}"
            raise IncompleteTest(message, how) from None
        return run_of(ctx).secrets.hidden_in(result)

    def decision(self, call: PendingCall) -> Decision:
        if call.kind == "approval":
            if self._approvals is None:
                how = "Add 'approve: true' or 'approve: false' to the test."
                raise IncompleteTest(f"The call of '{call.tool_name}' waits for approval.", how)
            answer = next(self._approvals)
            return Approve() if answer is True else Deny(answer or "")
        holder = next(filter(None, (run.config.reached(call.agent) for run in self._runs.values())), None)
        tools = holder.tools if holder else {}
        if f"ask {call.tool_name}" in tools:
            how = f"Add 'steps: {{{call.tool_name}: ANSWER}}' to the test."
            if self.run and holder is not self.run.config:
                how = f"Give the value of the step that runs '{call.agent}' under 'steps'."
            question = json_text.write(call.args["question"])
            raise IncompleteTest(f"The step '{call.tool_name}' asks {question}, and the test has no answer.", how)
        case = self.case_for(tools[call.tool_name], call.args, call.tool_call_id) if call.tool_name in tools else None
        if case is None:
            raise IncompleteTest(
                f"'{call.agent}' waits for its external tool.", "Give that agent's result under 'tools'."
            )
        return Return(json_text.load(case.value)) if case.outcome == "result" else Deny(case.value)

    def case_for(self, tool: Tool[Any], args: JsonValue, call_id: str) -> ToolCase | None:
        """None if the tool is to run. Cases that match are used in turn, and the last of them stays."""
        name = tool.name
        for at, case in enumerate(self.unused):
            if _matches(case, tool, args):
                return self.unused.pop(at)
        if last := next((case for case in reversed(self._test.cases) if _matches(case, tool, args)), None):
            return last
        if name in self._test.results:
            return ToolCase(name, "{}", "result", self._test.results[name])
        if name in self._test.real_tools or isinstance(tool.run, Transfer):
            return None
        how = "Add its result under 'tools' or 'tool_cases', or let it run by naming it under 'real_tools'."
        caller = "A step" if self.run and self.run.state.workflow else "The model"
        raise IncompleteTest(
            f"{caller} calls '{name}' with {json_text.write(args)}, and the test has no result for it.", how
        )


def is_built_in(tool: Tool[Any]) -> bool:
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
