"""Answering the tool calls of one response, under an end strategy."""

from collections.abc import Coroutine, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Generic

from pydantic import BaseModel, JsonValue

from agentc_runtime._core.budgets import Budgets
from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._core.concurrency import for_each
from agentc_runtime._core.context import DepsT, RunContext
from agentc_runtime._core.decisions import Approved, Returned
from agentc_runtime._core.errors import ModelRetry, ToolFailed
from agentc_runtime._core.feedback import retry_for
from agentc_runtime._core.messages import RetryPromptPart, ToolCallPart, ToolOutcome, ToolReturnPart
from agentc_runtime._core.output import OutputT
from agentc_runtime._core.pause import Deny
from agentc_runtime._core.run import Run
from agentc_runtime._core.state import FinishedCall, StepProgress, Waiting
from agentc_runtime._core.tools import External
from agentc_runtime._core.usage import Usage
from agentc_runtime._core.validation import executed, validated_args, validated_output

_ONE_CALL = Usage(tool_calls=1)


@dataclass(frozen=True, slots=True)
class Winner(Generic[OutputT]):
    output: OutputT


class ToolStep(Generic[DepsT, OutputT]):
    """The calls of one response, and what has become of each."""

    def __init__(self, run: Run[DepsT, OutputT], calls: Sequence[ToolCallPart], progress: StepProgress) -> None:
        self._run = run
        self._tools = run.tools if run.config.has_fixed_tools else {name: run.tools[name] for name in run.offered}
        self._output_tools = run.config.output.tools if progress.output_mode == "tool" else {}
        self._calls = calls
        self._output_calls = [call for call in calls if call.tool_name in self._output_tools]
        self._progress = progress
        self._answers = progress.answers
        self._budgets = Budgets(run, progress, len(self._output_calls))
        self._is_held = False
        """Set once a `sequential` tool has to wait for a pending call, or is pending itself."""
        # These two are by call id.
        self._valid_args: dict[str, BaseModel] = {}
        self._valid_outputs: dict[str, OutputT] = {}

    async def run(self) -> Winner[OutputT] | None:
        """Answers every call that need not wait, and returns the output if there is one that ends the run."""
        if self._progress.waiting:
            self._apply_verdicts()
        elif events := self._run.events:
            events.calls(call for call in self._calls if not self._is_output(call))
            await events.flush()
        match self._run.config.end_strategy:
            case _ if not self._output_calls:
                await self._run_batch(self._calls)
            case "early":
                await self._early()
            case "graceful":
                await self._graceful()
            case "exhaustive":
                await self._run_batch(self._calls)
        if self._progress.waiting:
            # The model has to see what was decided before it may report on it.
            self._skip(self._output_calls, "another call had to wait for a decision")
            return None
        winner = self._settle_outputs() if self._valid_outputs else None
        self._budgets.charge(has_output=bool(self._valid_outputs))
        return winner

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

    def _apply_verdicts(self) -> None:
        self._progress.waiting.clear()
        for call in self._calls:
            match self._run.verdicts.get(call.tool_call_id):
                case Deny(message):
                    self._answer(call, self._run.secrets.hidden(message), "denied")
                case Returned(_, result):
                    self._run.spend(_ONE_CALL)
                    self._succeed(call, self._run.secrets.hidden_in(result))
                    self._record_finished([call])
                case Approved(args_json, changed=True):
                    self._progress.changed_args[call.tool_call_id] = args_json

    async def _try_in_turn(self, output_calls: Sequence[ToolCallPart]) -> None:
        for call in self._open(output_calls):
            if not self._valid_outputs and not self._progress.waiting:
                await self._try_output(call)
                self._budgets.enforce()

    async def _run_batch(self, calls: Sequence[ToolCallPart]) -> None:
        if self._is_held:
            return
        for call in self._open(calls):
            if not self._is_output(call):
                await self._validate(call)
                self._budgets.enforce()
        ready = self._open(calls)
        if self._run.limits_tool_calls:
            self._run.allow_tool_calls(sum(not self._is_output(call) and not self._continues(call) for call in ready))
        for sequential, group in self._concurrent_groups(ready):
            self._is_held |= sequential and bool(self._progress.waiting)
            if self._is_held:
                return
            if self._run.events:
                await self._run.events.flush()
            await (self._perform(group[0]) if len(group) == 1 else for_each(self._perform, group))
            self._record_finished(group)
            self._budgets.enforce()
            self._is_held |= sequential and bool(self._progress.waiting)

    def _concurrent_groups(self, calls: Sequence[ToolCallPart]) -> Iterator[tuple[bool, list[ToolCallPart]]]:
        for sequential, group in groupby(calls, self._is_sequential):
            if sequential:
                yield from ((True, [call]) for call in group)
            else:
                yield False, list(group)

    async def _validate(self, call: ToolCallPart) -> None:
        if (tool := self._tools.get(call.tool_name)) is None:
            self._progress.unknown_tool = call.tool_name
            names = ", ".join([*self._tools, *self._output_tools])
            offer = f"The tools are: {names}." if names else "No tools are available."
            self._ask_again(call, f"There is no tool named '{call.tool_name}'. {offer}")
            return
        try:
            decided = self._args_of(call) if call.tool_call_id in self._run.verdicts else None
            self._valid_args[call.tool_call_id] = (
                tool.parse(self._args_of(call))
                if self._continues(call)
                else await validated_args(self._context(call), tool, call, decided)
            )
        except (ModelRetry, ToolFailed) as failure:
            self._report(call, failure)

    def _perform(self, call: ToolCallPart) -> Coroutine[object, object, None]:
        return self._try_output(call) if self._is_output(call) else self._execute(call)

    async def _execute(self, call: ToolCallPart) -> None:
        tool, args = self._tools[call.tool_name], self._valid_args[call.tool_call_id]
        ctx = self._context(call)
        try:
            if not self._continues(call):
                if tool.sequential:  # Judged only now, so that its checks see the calls that it waited for.
                    await tool.check(ctx, args)
                if waiting := self._reason_to_wait(call, ctx):
                    self._progress.waiting[call.tool_call_id] = waiting
                    return
                self._run.spend(_ONE_CALL)
            if (observer := self._run.observer) is None:
                result = await executed(ctx, tool, call, args)
            else:
                with observer.tool(call, tool.description) as record:
                    if not isinstance(result := await executed(ctx, tool, call, args), Waiting):
                        record(result)
        except (ModelRetry, ToolFailed) as failure:
            self._report(call, failure)
        else:
            if isinstance(result, Waiting):
                self._progress.waiting[call.tool_call_id] = result
            else:
                self._succeed(call, result)

    def _reason_to_wait(self, call: ToolCallPart, ctx: RunContext[DepsT]) -> Waiting | None:
        tool, args = self._tools[call.tool_name], self._valid_args[call.tool_call_id]
        if tool.approval and call.tool_call_id not in self._run.verdicts and tool.needs_approval(ctx, args):
            return Waiting("approval", tool.settled(args))
        return Waiting("external", tool.args.dump_json(args)) if type(tool.run) is External else None

    def _succeed(self, call: ToolCallPart, result: JsonValue) -> None:
        self._progress.successful_tools.append(call.tool_name)
        reveals = tuple(self._run.revealing.pop(call.tool_call_id, ()))
        self._run.revealed.update(reveals)
        self._keep(call, ToolReturnPart(call.tool_name, result, call.tool_call_id, reveals=reveals))

    async def _try_output(self, call: ToolCallPart) -> None:
        ctx = RunContext(self._run, retry=self._run.state.output_retries, tool_call_id=call.tool_call_id)
        try:
            output = await validated_output(self._run, ctx, call.args_as_json(), partial(self._read_output, call))
        except ModelRetry as retry:
            self._refuse_output(call, retry)
        else:
            self._valid_outputs[call.tool_call_id] = output

    def _read_output(self, call: ToolCallPart, args_json: str) -> OutputT:
        try:
            output: OutputT = self._output_tools[call.tool_name].read_args(args_json)
        except InvalidValue as error:
            raise retry_for(error, "The output is not valid") from None
        return output

    def _refuse_output(self, call: ToolCallPart, retry: ModelRetry) -> None:
        message = self._run.secrets.hidden(retry.message)
        self._ask_again(call, message)
        self._progress.output_refusals.append(message)

    def _report(self, call: ToolCallPart, failure: ModelRetry | ToolFailed) -> None:
        message = self._run.secrets.hidden(failure.message)
        if isinstance(failure, ToolFailed):
            self._answer(call, message, "failed")
        else:
            self._progress.retried_tools[call.tool_name] = message
            self._ask_again(call, message)

    def _record_finished(self, calls: Sequence[ToolCallPart]) -> None:
        for call in calls:
            answer = self._answers.get(call.tool_call_id)
            if isinstance(answer, ToolReturnPart) and answer.outcome == "success":
                finished = self._run.state.finished_calls.setdefault(call.tool_name, [])
                args = self._valid_args.get(call.tool_call_id) if self._run.hooks.tool_validate else None
                args_json = self._args_of(call) if args is None else self._tools[call.tool_name].args.dump_json(args)
                finished.append(FinishedCall(args_json, answer.content))

    def _settle_outputs(self) -> Winner[OutputT] | None:
        first = next(call for call in self._output_calls if call.tool_call_id in self._valid_outputs)
        winner = None if self._progress.retried_tools else Winner(self._valid_outputs[first.tool_call_id])
        if winner:
            self._answer(first, "The final result was accepted.", "success")
        reason = "the final result was already given" if winner else "another call has to be retried first"
        self._skip(self._calls, reason)
        return winner

    def _skip(self, calls: Sequence[ToolCallPart], reason: str) -> None:
        for call in self._open(calls):
            self._answer(call, f"This call was skipped, because {reason}.", "skipped")

    def _answer(self, call: ToolCallPart, content: JsonValue, outcome: ToolOutcome) -> None:
        self._keep(call, ToolReturnPart(call.tool_name, content, call.tool_call_id, outcome=outcome))

    def _ask_again(self, call: ToolCallPart, message: str) -> None:
        self._keep(call, RetryPromptPart(message, call.tool_name, call.tool_call_id))

    def _keep(self, call: ToolCallPart, answer: ToolReturnPart | RetryPromptPart) -> None:
        self._answers[call.tool_call_id] = answer
        if self._run.events and not self._is_output(call):
            self._run.events.result(answer)

    def _open(self, calls: Sequence[ToolCallPart]) -> list[ToolCallPart]:
        return [call for call in calls if call.tool_call_id not in self._answers]

    def _args_of(self, call: ToolCallPart) -> str:
        """After a decision, exactly those that were decided on."""
        verdict = self._run.verdicts.get(call.tool_call_id)
        return verdict.args_json if isinstance(verdict, (Approved, Returned)) else call.args_as_json()

    def _continues(self, call: ToolCallPart) -> bool:
        """Whether it is the call of a sub-agent that had already started."""
        verdict = self._run.verdicts.get(call.tool_call_id)
        return isinstance(verdict, Approved) and verdict.inner is not None

    def _context(self, call: ToolCallPart) -> RunContext[DepsT]:
        retry = self._run.state.tool_retries.get(call.tool_name, 0)
        return RunContext(self._run, retry=retry, tool_call_id=call.tool_call_id)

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
