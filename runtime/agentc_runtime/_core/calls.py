"""Answering the tool calls of one response, under an end strategy and the retry budgets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Generic

from pydantic import BaseModel, JsonValue

from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._core.concurrency import for_each
from agentc_runtime._core.context import DepsT, RunContext
from agentc_runtime._core.errors import ModelRetry, RetriesExhausted, ToolFailed
from agentc_runtime._core.feedback import retry_for
from agentc_runtime._core.history import interrupted
from agentc_runtime._core.messages import ModelRequest, RetryPromptPart, ToolCallPart, ToolOutcome, ToolReturnPart
from agentc_runtime._core.observer import UNOBSERVED
from agentc_runtime._core.output import OutputOption, OutputT
from agentc_runtime._core.run import Run
from agentc_runtime._core.state import FinishedCall
from agentc_runtime._core.tools import Tool
from agentc_runtime._core.usage import Usage

_ONE_CALL = Usage(tool_calls=1)


@dataclass(frozen=True, slots=True)
class Winner(Generic[OutputT]):
    output: OutputT


class ToolStep(Generic[DepsT, OutputT]):
    """The calls of one response, and what has become of each."""

    def __init__(
        self, run: Run[DepsT, OutputT], calls: Sequence[ToolCallPart], output_tools: Mapping[str, OutputOption]
    ) -> None:
        self._run = run
        self._tools = run.config.tools
        self._output_tools = output_tools
        self._calls = calls
        self._output_calls = [call for call in calls if call.tool_name in output_tools]
        # These three are by call id.
        self._answers: dict[str, ToolReturnPart | RetryPromptPart] = {}
        self._valid_args: dict[str, BaseModel] = {}
        self._valid_outputs: dict[str, OutputT] = {}
        self._output_refusals: list[str] = []
        self._unknown_tool: str | None = None
        self._retried_tools: dict[str, str] = {}
        self._successful_tools: set[str] = set()

    async def run(self) -> Winner[OutputT] | None:
        """Answers every call, and returns the output if there is one that ends the run."""
        if events := self._run.events:
            events.calls(call for call in self._calls if not self._is_output(call))
            await events.flush()
        match self._run.config.end_strategy:
            case "early":
                await self._early()
            case "graceful":
                await self._graceful()
            case "exhaustive":
                await self._run_batch(self._calls)
        winner = self._settle_outputs()
        self._settle_retry_counts()
        return winner

    def answers(self) -> ModelRequest:
        """One answer for each call, even if `run` did not finish."""
        return ModelRequest([self._answers.get(call.tool_call_id) or interrupted(call) for call in self._calls])

    def has_valid_call(self) -> bool:
        """Whether any call is to a known tool, with arguments of the right shape."""
        return any(map(self._is_valid, self._calls))

    async def _early(self) -> None:
        await self._try_in_turn(self._output_calls)
        if not self._valid_outputs:
            await self._run_batch([call for call in self._calls if not self._is_output(call)])

    async def _graceful(self) -> None:
        for are_outputs, calls in groupby(self._calls, self._is_output):
            await (self._try_in_turn if are_outputs else self._run_batch)(list(calls))

    async def _try_in_turn(self, output_calls: Sequence[ToolCallPart]) -> None:
        for call in output_calls:
            if not self._valid_outputs:
                await self._try_output(call)
                self._enforce_budgets()

    async def _run_batch(self, calls: Sequence[ToolCallPart]) -> None:
        for call in calls:
            if not self._is_output(call):
                await self._validate(call)
                self._enforce_budgets()
        ready = [call for call in calls if call.tool_call_id not in self._answers]
        self._run.allow_tool_calls(sum(not self._is_output(call) for call in ready))
        for group in self._concurrent_groups(ready):
            if self._run.events:
                await self._run.events.flush()
            await for_each(self._perform, group)
            self._record_finished(group)
            self._enforce_budgets()

    def _concurrent_groups(self, calls: Sequence[ToolCallPart]) -> Iterator[list[ToolCallPart]]:
        for sequential, group in groupby(calls, self._is_sequential):
            if sequential:
                yield from ([call] for call in group)
            else:
                yield list(group)

    async def _validate(self, call: ToolCallPart) -> None:
        if (tool := self._tools.get(call.tool_name)) is None:
            self._unknown_tool = call.tool_name
            names = ", ".join([*self._tools, *self._output_tools])
            offer = f"The tools are: {names}." if names else "No tools are available."
            self._ask_again(call, f"There is no tool named '{call.tool_name}'. {offer}")
            return
        try:
            args = self._valid_args[call.tool_call_id] = tool.parse(call.args_as_json())
            if not tool.sequential:
                await tool.check(self._context(call), args)
        except (ModelRetry, ToolFailed) as failure:
            self._report(call, failure)

    async def _perform(self, call: ToolCallPart) -> None:
        await (self._try_output(call) if self._is_output(call) else self._execute(call))

    async def _execute(self, call: ToolCallPart) -> None:
        tool, args = self._tools[call.tool_name], self._valid_args[call.tool_call_id]
        ctx = self._context(call)
        try:
            if tool.sequential:  # Judged only now, so that its checks see the calls that it waited for.
                await tool.check(ctx, args)
            self._run.state.usage += _ONE_CALL
            observer = self._run.observer
            with observer.tool(call, tool.description) if observer else UNOBSERVED as record:
                result = await tool.execute(ctx, args, self._run.config.tool_timeout)
                record(result)
        except (ModelRetry, ToolFailed) as failure:
            self._report(call, failure)
        else:
            self._successful_tools.add(tool.name)
            self._answer(call, result, "success")

    async def _try_output(self, call: ToolCallPart) -> None:
        ctx = RunContext(self._run, retry=self._run.state.output_retries, tool_call_id=call.tool_call_id)
        try:
            output = self._output_tools[call.tool_name].read_args(call.args_as_json())
            await self._run.config.output.check(ctx, output)
        except InvalidValue as error:
            self._refuse_output(call, retry_for(error, "The output is not valid"))
        except ModelRetry as retry:
            self._refuse_output(call, retry)
        else:
            self._valid_outputs[call.tool_call_id] = output

    def _refuse_output(self, call: ToolCallPart, retry: ModelRetry) -> None:
        self._ask_again(call, retry.message)
        self._output_refusals.append(retry.message)

    def _report(self, call: ToolCallPart, failure: ModelRetry | ToolFailed) -> None:
        if isinstance(failure, ToolFailed):
            self._answer(call, failure.message, "failed")
        else:
            self._retried_tools[call.tool_name] = failure.message
            self._ask_again(call, failure.message)

    def _record_finished(self, calls: Sequence[ToolCallPart]) -> None:
        for call in calls:
            answer = self._answers.get(call.tool_call_id)
            if isinstance(answer, ToolReturnPart) and answer.outcome == "success":
                finished = self._run.state.finished_calls.setdefault(call.tool_name, [])
                finished.append(FinishedCall(call.args_as_json(), answer.content))

    def _enforce_budgets(self) -> None:
        """Ends the run as soon as this response is sure to overspend, so that no more of it takes effect."""
        state, retries = self._run.state, self._run.config.retries
        for name, reason in self._retried_tools.items():
            if state.tool_retries.get(name, 0) >= (budget := self._budget(self._tools[name])):
                raise RetriesExhausted(f"Tool '{name}' needs another retry, but its budget is {budget}. {reason}")
        if len(self._output_refusals) < len(self._output_calls):
            return  # An output has won, or still may.
        if self._output_calls:
            self._run.allow_output_retry(self._output_refusals[-1])
        if self._unknown_tool is not None and state.unknown_tool_retries >= retries.tools:
            raise RetriesExhausted(
                f"The model called the unknown tool '{self._unknown_tool}', and retries.tools is {retries.tools}."
            )

    def _settle_outputs(self) -> Winner[OutputT] | None:
        first = next((call for call in self._output_calls if call.tool_call_id in self._valid_outputs), None)
        if first is None:
            return None
        winner = None if self._retried_tools else Winner(self._valid_outputs[first.tool_call_id])
        if winner:
            self._answer(first, "The final result was accepted.", "success")
        reason = "the final result was already given" if winner else "another call has to be retried first"
        for call in self._calls:
            if call.tool_call_id not in self._answers:
                self._answer(call, f"This call was skipped, because {reason}.", "skipped")
        return winner

    def _settle_retry_counts(self) -> None:
        state = self._run.state
        for name in self._successful_tools.difference(self._retried_tools):
            state.tool_retries.pop(name, None)
        for name in self._retried_tools:
            state.tool_retries[name] = state.tool_retries.get(name, 0) + 1
        if not self._valid_outputs:
            state.output_retries += bool(self._output_calls)
            state.unknown_tool_retries += self._unknown_tool is not None

    def _answer(self, call: ToolCallPart, content: JsonValue, outcome: ToolOutcome) -> None:
        self._keep(call, ToolReturnPart(call.tool_name, content, call.tool_call_id, outcome=outcome))

    def _ask_again(self, call: ToolCallPart, message: str) -> None:
        self._keep(call, RetryPromptPart(message, call.tool_name, call.tool_call_id))

    def _keep(self, call: ToolCallPart, answer: ToolReturnPart | RetryPromptPart) -> None:
        self._answers[call.tool_call_id] = answer
        if self._run.events and not self._is_output(call):
            self._run.events.result(answer)

    def _context(self, call: ToolCallPart) -> RunContext[DepsT]:
        retry = self._run.state.tool_retries.get(call.tool_name, 0)
        return RunContext(self._run, retry=retry, tool_call_id=call.tool_call_id)

    def _budget(self, tool: Tool[DepsT]) -> int:
        return self._run.config.retries.tools if tool.retries is None else tool.retries

    def _is_valid(self, call: ToolCallPart) -> bool:
        with suppress(InvalidValue):
            if option := self._output_tools.get(call.tool_name):
                option.read_args(call.args_as_json())
                return True
            if tool := self._tools.get(call.tool_name):
                tool.args.parse_leniently(call.args_as_json())
                return True
        return False

    def _is_output(self, call: ToolCallPart) -> bool:
        return call.tool_name in self._output_tools

    def _is_sequential(self, call: ToolCallPart) -> bool:
        return not self._is_output(call) and self._tools[call.tool_name].sequential
