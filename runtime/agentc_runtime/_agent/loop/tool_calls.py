"""Answering the tool calls of one response, under an end strategy."""

from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Generic, Literal

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.context import DepsT, RunContext
from agentc_runtime._agent.definition.feedback import retry_for
from agentc_runtime._agent.definition.output import OutputT
from agentc_runtime._agent.loop.budgets import Budgets
from agentc_runtime._agent.loop.decisions import Approved, Returned
from agentc_runtime._agent.loop.input_output import validated_output
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._agent.loop.tool_arguments import checked_args, validated_args
from agentc_runtime._agent.loop.tool_execution import execute_call
from agentc_runtime._agent.loop.transfer import Transfer, route_of
from agentc_runtime._agent.pause import Deny
from agentc_runtime._agent.state import DeniedCall, FinishedCall, StepProgress, Waiting
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._graph.branches import fork
from agentc_runtime._messages.errors import ModelRetry, ToolError, ToolFailed
from agentc_runtime._messages.parts import RetryPromptPart, ToolCallPart, ToolOutcome, ToolReturnPart
from agentc_runtime._values.codec import InvalidValue


@dataclass(slots=True)
class AcceptedOutput(Generic[OutputT]):
    output: OutputT


class ToolStep(Generic[DepsT, OutputT]):
    """The calls of one response, and what has become of each."""

    def __init__(self, run: Run[DepsT, OutputT], calls: Sequence[ToolCallPart], progress: StepProgress) -> None:
        self._run = run
        self._tools = run.tools if run.config.has_fixed_tools else {name: run.tools[name] for name in run.offered}
        self._output_tools = run.config.output.tools if progress.output_mode == "tool" else {}
        self._calls = calls
        self._output_calls = [call for call in calls if call.tool_name in self._output_tools]
        self._transfers = [call for call in calls if self._transfer(call)] if run.config.handoffs else []
        self._progress = progress
        self._answers = progress.answers
        self._budgets = Budgets(run, progress, len(self._output_calls))
        self._is_held = False
        """Set once a `sequential` tool has to wait for a pending call, or is pending itself."""
        self._guards = run.config.guards
        self._followers = self._find_followers() if self._guards else set()
        """The ids of the calls whose rules read an earlier call of this response."""
        self._undecided: set[str] = set()
        """The tools with a call that has had its turn and is still open."""
        # These two are by call id.
        self._valid_args: dict[str, BaseModel] = {}
        self._valid_outputs: dict[str, OutputT] = {}

    async def run(self) -> AcceptedOutput[OutputT] | None:
        """Answers every call that need not wait, and returns the output if there is one that ends the run."""
        if self._progress.waiting:
            self._apply_verdicts()
        elif events := self._run.events:
            events.calls(call for call in self._calls if not self._is_output(call))
            await events.flush()
        calls = [call for call in self._calls if not self._transfer(call)] if self._transfers else self._calls
        match self._run.config.end_strategy:
            case _ if not self._output_calls:
                await self._run_batch(calls)
            case "early":
                await self._early(calls)
            case "graceful":
                await self._graceful(calls)
            case "exhaustive":
                await self._run_batch(calls)
        if self._progress.waiting:
            # The model has to see what was decided before it may report on it.
            self._skip(self._output_calls, "another call had to wait for a decision")
            return None
        winner = self._settle_outputs() if self._valid_outputs else None
        if self._transfers:
            await self._hand_off()
        self._budgets.charge(has_output=bool(self._valid_outputs))
        return winner

    def has_valid_call(self) -> bool:
        """Whether any call is to a known tool, with arguments of the right shape."""
        return any(map(self._is_valid, self._calls))

    async def _early(self, calls: Sequence[ToolCallPart]) -> None:
        await self._try_in_turn(self._output_calls)
        if not self._valid_outputs:
            await self._run_batch([call for call in calls if not self._is_output(call)])

    async def _graceful(self, calls: Sequence[ToolCallPart]) -> None:
        for are_outputs, group in groupby(calls, self._is_output):
            await (self._try_in_turn if are_outputs else self._run_batch)(list(group))

    async def _hand_off(self) -> None:
        """Comes last, so that the agent leaves nothing half done. The first transfer that succeeds wins."""
        if self._progress.retried_tools:
            self._skip(self._transfers, "another call has to be retried first")
        for call in self._open(self._transfers):
            await self._run_batch([call])
            if isinstance(answer := self._answers[call.tool_call_id], ToolReturnPart) and answer.handoff:
                self._run.state.route = answer.handoff
                self._skip(self._transfers, "the conversation was already handed to another agent")
                return

    def _transfer(self, call: ToolCallPart) -> Transfer[DepsT] | None:
        tool = self._tools.get(call.tool_name)
        return tool.run if tool and isinstance(tool.run, Transfer) else None

    def _apply_verdicts(self) -> None:
        waited, self._progress.waiting = self._progress.waiting, {}
        for call in self._calls:
            match self._run.verdicts.get(call.tool_call_id):
                case Deny(message):
                    denial = DeniedCall(waited[call.tool_call_id].args_json, self._run.secrets.hidden(message))
                    self._run.state.denied_calls.setdefault(call.tool_name, []).append(denial)
                    self._answer(call, denial.message, "denied")
                case Returned(_, result):
                    self._run.count_call()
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
        ready = []
        for call in calls:
            if call.tool_call_id not in self._answers and call.tool_name not in self._output_tools:
                await self._validate(call)
                self._budgets.enforce()
            if call.tool_call_id not in self._answers:
                ready.append(call)
        if self._run.limits_tool_calls:
            self._run.allow_tool_calls(sum(not self._is_output(call) and not self._continues(call) for call in ready))
        groups = [(self._is_sequential(ready[0]), ready)] if len(ready) == 1 else self._concurrent_groups(ready)
        for sequential, group in groups:
            if sequential and self._progress.waiting:
                self._is_held = True
                return
            if self._run.events:
                await self._run.events.flush()
            await (self._perform(group[0]) if len(group) == 1 else fork(self._perform, group))
            self._record_finished(group)
            if self._progress.waiting:
                self._undecided.update(call.tool_name for call in self._open(group))
            self._budgets.enforce()
            if sequential and self._progress.waiting:
                self._is_held = True
                return

    def _concurrent_groups(self, calls: Sequence[ToolCallPart]) -> Iterator[tuple[bool, list[ToolCallPart]]]:
        for sequential, group in groupby(calls, self._is_sequential):
            if sequential:
                yield from ((True, [call]) for call in group)
            elif self._followers:
                yield from ((False, wave) for wave in self._waves(group))
            else:
                yield False, list(group)

    def _waves(self, calls: Iterable[ToolCallPart]) -> Iterable[list[ToolCallPart]]:
        """Each call comes in the first wave after those of the earlier calls that its rules read."""
        waves: dict[int, list[ToolCallPart]] = {}
        latest: dict[str, int] = {}
        for call in calls:
            number = max((latest[name] + 1 for name in self._watched(call) if name in latest), default=0)
            latest[call.tool_name] = number
            waves.setdefault(number, []).append(call)
        return waves.values()

    def _find_followers(self) -> set[str]:
        followers, earlier = set(), set[str]()
        for call in self._calls:
            if not earlier.isdisjoint(self._watched(call)):
                followers.add(call.tool_call_id)
            earlier.add(call.tool_name)
        return followers

    def _watched(self, call: ToolCallPart) -> frozenset[str]:
        return guard.watched if (guard := self._guards.get(call.tool_name)) else frozenset()

    def _checks_later(self, call: ToolCallPart) -> bool:
        """Whether its checks wait for its turn, so that they see the calls before it."""
        return self._tools[call.tool_name].sequential or call.tool_call_id in self._followers

    async def _validate(self, call: ToolCallPart) -> None:
        if (tool := self._tools.get(call.tool_name)) is None:
            self._progress.unknown_tool = call.tool_name
            names = ", ".join([*self._tools, *self._output_tools])
            offer = f"The tools are: {names}." if names else "No tools are available."
            self._ask_again(call, f"There is no tool named '{call.tool_name}'. {offer}")
            return
        run = self._run
        try:
            decided = run.given_args(call) if call.tool_call_id in run.verdicts else None
            if not (tool.checks or run.hooks.tool_validate) or self._continues(call):
                args = tool.parse(decided or call.args_as_json())
            else:
                ctx = self._context(call)
                args = await validated_args(ctx, tool, call, decided, checks_later=self._checks_later(call))
            self._valid_args[call.tool_call_id] = args
        except (ModelRetry, ToolFailed) as failure:
            self._report(call, failure)

    def _perform(self, call: ToolCallPart) -> Coroutine[object, object, None]:
        return self._try_output(call) if call.tool_name in self._output_tools else self._execute(call)

    async def _execute(self, call: ToolCallPart) -> None:
        tool, ctx = self._tools[call.tool_name], self._context(call)
        try:
            if not (self._run.verdicts and self._continues(call)):
                if call.tool_call_id in self._followers and not self._undecided.isdisjoint(self._watched(call)):
                    await self._hold(call, ctx)
                    return
                if (self._guards or tool.checks) and not await self._passes_rules(call, ctx):
                    self._skip([call], f"'{tool.name}' is not available after the calls that came before it")
                    return
                if tool.approval and self._needs_approval(call, ctx):
                    self._wait(call, "approval")
                    return
                if tool.run.is_external:
                    self._wait(call, "external")
                    return
                self._run.count_call()
            args = self._valid_args[call.tool_call_id]
            if (observer := self._run.observer) is None:
                result = await execute_call(ctx, tool, call, args)
            else:
                with observer.tool(call, tool.description) as record:
                    if not isinstance(result := await execute_call(ctx, tool, call, args), Waiting):
                        record(result)
        except (ModelRetry, ToolFailed) as failure:
            self._report(call, failure)
        else:
            if isinstance(result, Waiting):
                self._progress.waiting[call.tool_call_id] = result
            else:
                self._succeed(call, result)

    async def _passes_rules(self, call: ToolCallPart, ctx: RunContext[DepsT]) -> bool:
        """False if its tool is no longer on offer. A check that fails raises."""
        tool, guard, call_id = self._tools[call.tool_name], self._guards.get(call.tool_name), call.tool_call_id
        if guard and not guard.is_offered(ctx):
            return False
        if tool.checks and self._checks_later(call):
            self._valid_args[call_id] = await checked_args(ctx, tool, call, self._valid_args[call_id])
        if guard:
            guard.check_with_uncertain_calls(ctx, self._valid_args[call_id])
        return True

    async def _hold(self, call: ToolCallPart, ctx: RunContext[DepsT]) -> None:
        """Its rules read a pending call, so it stays open. If it needs approval as it is, one pause asks for both."""
        tool = self._tools[call.tool_name]
        if call.tool_call_id in self._run.verdicts:  # No pause stores an approval.
            self._wait(call, "approval")
        elif tool.approval and not tool.run.is_external:
            with suppress(ModelRetry, ToolFailed):
                if await self._passes_rules(call, ctx) and self._needs_approval(call, ctx):
                    self._wait(call, "approval")

    def _needs_approval(self, call: ToolCallPart, ctx: RunContext[DepsT]) -> bool:
        tool, args = self._tools[call.tool_name], self._valid_args[call.tool_call_id]
        if not tool.approval or call.tool_call_id in self._run.verdicts:
            return False
        guard = self._guards.get(tool.name)
        return tool.needs_approval(ctx, args) or bool(guard and guard.needs_approval_with_uncertain_calls(ctx, args))

    def _wait(self, call: ToolCallPart, kind: Literal["approval", "external"]) -> None:
        tool, args, secrets = self._tools[call.tool_name], self._valid_args[call.tool_call_id], self._run.secrets
        shown = tool.settled(args) if kind == "approval" else tool.args.dump_json(args)
        is_edited = call.tool_call_id in self._run.edited_args
        if is_edited and secrets.found_in(shown) - secrets.found_in(self._run.given_args(call)):
            raise ToolError(
                f"A check put a secret into the arguments of tool '{tool.name}', which a pause would store."
            )
        self._progress.waiting[call.tool_call_id] = Waiting(kind, shown)

    def _succeed(self, call: ToolCallPart, result: JsonValue) -> None:
        self._progress.successful_tools.append(call.tool_name)
        if reveals := tuple(self._run.revealing.pop(call.tool_call_id, ())):
            self._run.revealed.update(reveals)
        noted, note = self._run.notes.pop(call.tool_call_id, (None, ""))
        # A hook that has changed the result may have meant to withhold what the note repeats.
        note = note if noted == result else ""
        route = route_of(transfer.follow(self._run)) if self._transfers and (transfer := self._transfer(call)) else ()
        answer = ToolReturnPart(call.tool_name, result, call.tool_call_id, reveals=reveals, note=note, handoff=route)
        self._keep(call, answer)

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
                args_json = self._run.final_args(call)
                finished.append(FinishedCall(args_json, answer.content))

    def _settle_outputs(self) -> AcceptedOutput[OutputT] | None:
        first = next(call for call in self._output_calls if call.tool_call_id in self._valid_outputs)
        winner = None if self._progress.retried_tools else AcceptedOutput(self._valid_outputs[first.tool_call_id])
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
        return call.tool_name not in self._output_tools and self._tools[call.tool_name].sequential
