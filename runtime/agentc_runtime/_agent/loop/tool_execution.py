"""Running a call whose arguments are settled, through its hooks if it has any."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.checks import is_same
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.hooks import HookChain, ToolUse
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.decisions import Approved, Execution
from agentc_runtime._agent.loop.run import Run, run_of
from agentc_runtime._agent.loop.tool_arguments import checked_args, copy_args, record_edited_args, validate_hook_args
from agentc_runtime._agent.state import Waiting
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._messages.errors import ModelRetry, OutcomeUnknown, ToolError, ToolFailed
from agentc_runtime._messages.history import storable
from agentc_runtime._messages.parts import CARRIED_OUT, DO_NOT_REPEAT, ToolCallPart, ToolReturnPart


async def _judge_again(ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel) -> BaseModel:
    """For arguments that a hook has changed when it is too late to ask anyone."""
    args = await checked_args(ctx, tool, call, validate_hook_args(tool, args))
    verdict = run_of(ctx).verdicts.get(call.tool_call_id)
    if (isinstance(verdict, Approved) and verdict.inner is None) or tool.needs_approval(ctx, args):
        raise ToolError(
            f"A capability gave tool '{tool.name}' arguments that nobody has approved. "
            "Change them in after_tool_validate, which comes before approval."
        )
    record_edited_args(ctx, tool, call, args)
    return args


def _execute(ctx: RunContext[Any], tool: Tool[Any], args: BaseModel) -> Awaitable[JsonValue | Waiting]:
    run = run_of(ctx)
    if run.effects is None:
        work = tool.execute(ctx, args, run.config.tool_timeout)
    else:
        work = run.effects.execute(ctx, tool, args, partial(tool.execute, ctx, args, run.config.tool_timeout))
    if run.verdicts and isinstance(verdict := run.verdicts.get(ctx.tool_call_id or ""), Approved):
        return _noting(verdict.execution, tool, work)
    return work


async def _noting(execution: Execution, tool: Tool[Any], work: Awaitable[JsonValue | Waiting]) -> JsonValue | Waiting:
    # A hook may try the call again, and a later failure does not undo an earlier try.
    earlier, execution.outcome = execution.outcome, "ran" if execution.outcome == "ran" else "unknown"
    try:
        result = await work
    except (ModelRetry, ToolFailed, ToolError) as failure:
        if str(failure).endswith(CARRIED_OUT):
            execution.outcome = "ran"
        elif earlier in ("not_started", "failed") and not may_have_acted(tool, failure):
            execution.outcome = "failed"
            execution.message = "" if isinstance(failure, ToolError) else failure.message
        raise
    execution.outcome = "ran"
    return result


def execute_call(
    ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel
) -> Awaitable[JsonValue | Waiting]:
    run = run_of(ctx)
    if (stage := run.hooks.tool_execute) is not None:
        return _executed_through(stage, ctx, tool, call, args)
    return _execute_watched(ctx, tool, call, args) if run.config.guards or run._callers else _execute(ctx, tool, args)


async def _execute_watched(
    ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel
) -> JsonValue | Waiting:
    try:
        return await _execute(ctx, tool, args)
    except BaseException as failure:  # A hook may let the run go on after any of them.
        if may_have_acted(tool, failure):
            _note_uncertain(run_of(ctx), call)
        if forbids_another_try(failure) or (isinstance(failure, asyncio.CancelledError) and not tool.run.callee()):
            for run in run_of(ctx).lineage[:-1]:
                run.state.has_unknown_outcome = True
        raise


def forbids_another_try(failure: BaseException) -> bool:
    """Whether the call may have taken effect, or has. The message is all that a replay has of a failure."""
    return DO_NOT_REPEAT in (message := str(failure)) or message.endswith(CARRIED_OUT)


def may_have_acted(tool: Tool[Any], failure: BaseException) -> bool:
    """A `ToolError` is judged by its message, which is all that a replay has of it."""
    if isinstance(failure, ModelRetry | ToolFailed):
        return isinstance(failure, OutcomeUnknown) or failure.message.endswith(CARRIED_OUT)
    knows_how_far_it_got = tool.run.opens_connections and tool.run.callee() is None
    return DO_NOT_REPEAT in str(failure) if knows_how_far_it_got and isinstance(failure, ToolError) else True


def _note_uncertain(run: Run[Any, Any], call: ToolCallPart) -> None:
    run.state.uncertain_calls.setdefault(call.tool_name, []).append(run.final_args(call))


async def _executed_through(
    stage: HookChain, ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel
) -> JsonValue | Waiting:
    run, judged = run_of(ctx), copy_args(ctx, tool, args)
    returned: list[JsonValue] = []

    async def work(use: ToolUse) -> JsonValue:
        final = use.args if is_same(use.args, judged) else await _judge_again(ctx, tool, call, use.args)
        # A copy, or what the tool does to its arguments would count as a hook's change when it is run again.
        given = copy_args(ctx, tool, final)
        returned.clear()
        if isinstance(result := await _execute_watched(ctx, tool, call, given), Waiting):
            raise Suspended({call.tool_call_id: result})  # The hooks would take it for a result.
        returned.append(result)
        return result

    try:
        result = await stage(ctx, work, ToolUse(definition=run.offered[tool.name], call=call, args=args))
        return _given_result(run, tool, result)
    except Suspended as pause:
        if not pause.waiting:  # A workflow is only replaying what was finished.
            raise
        waiting: Waiting = pause.waiting[call.tool_call_id]
        return waiting
    except (ModelRetry, ToolFailed):
        if returned:  # A hook has refused the result, but the call has been made.
            _note_uncertain(run, call)
        raise
    except BaseException:
        if returned and (progress := run.state.progress):  # The run ends, but the call has been made.
            with suppress(ValueError):  # A hook may have edited the result in place.
                content = run.secrets.hidden_in(storable(returned[-1]))
                progress.answers[call.tool_call_id] = ToolReturnPart(call.tool_name, content, call.tool_call_id)
        raise


def _given_result(run: Run[Any, Any], tool: Tool[Any], result: object) -> JsonValue:
    try:
        return run.secrets.hidden_in(tool.given_result(result))
    except ValueError as error:
        raise ToolError(f"A capability gave an invalid result for tool '{tool.name}': {error}") from None
