"""A call of a tool with no model. Its rules apply as they would to a model's call."""

from collections.abc import Awaitable
from contextlib import nullcontext
from typing import Any, cast

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.drift import is_met
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.decisions import Approved, Returned
from agentc_runtime._agent.loop.tool_arguments import checked_args
from agentc_runtime._agent.loop.tool_execution import execute_call
from agentc_runtime._agent.pause import Deny
from agentc_runtime._agent.state import DeniedCall, FinishedCall, Waiting, WaitingCall
from agentc_runtime._graph.pause import Suspended
from agentc_runtime._messages.errors import ModelRetry, ToolFailed
from agentc_runtime._messages.parts import ToolCallPart
from agentc_runtime._messages.usage import Usage
from agentc_runtime._workflow.progress import Progress


class Refused(ToolFailed):
    """One of the tool's rules has stopped the call, and would stop it again."""


class Denied(Refused):
    """A person has."""


def call_tool(progress: Progress, key: str, tool: Tool[Any], args: BaseModel, path: str) -> Awaitable[JsonValue]:
    """`key` is the tool's among those of the workflow."""
    return (_call_in_turn if key in progress.config.one_at_a_time else _call)(progress, path, key, tool, args)


async def _call_in_turn(progress: Progress, path: str, key: str, tool: Tool[Any], args: BaseModel) -> JsonValue:
    async with progress.turn:
        return cast("JsonValue", await _call(progress, path, key, tool, args))


def _call(progress: Progress, path: str, key: str, tool: Tool[Any], args: BaseModel) -> Awaitable[Any]:
    run = progress.run
    if key not in progress.config.plain_tools or not progress.has_nothing_to_keep or run.observer or run._callers:
        return _call_by_the_rules(progress, path, key, tool, args)
    if run.limits_tool_calls:
        run.allow_tool_calls(1)
    run.count_call()
    return tool.execute(RunContext(run, tool_call_id=path), args, run.config.tool_timeout)


async def _call_by_the_rules(progress: Progress, path: str, key: str, tool: Tool[Any], args: BaseModel) -> JsonValue:
    run = progress.run
    ctx, verdict = RunContext(run, tool_call_id=path), run.verdicts.get(path)
    if isinstance(verdict, Approved | Returned):
        args = tool.parse(verdict.args_json)
    call = ToolCallPart(tool.name, tool.args.dump_json(args), path)
    if isinstance(verdict, Deny):
        message = run.secrets.hidden(verdict.message)
        run.state.denied_calls.setdefault(key, []).append(DeniedCall(call.args_as_json(), message))
        raise Denied(f"The call of '{tool.name}' was denied. {message}".strip())
    is_counted = key == tool.name  # A question is no tool call.
    if isinstance(verdict, Returned):
        run.spend(Usage(tool_calls=is_counted))
        result: JsonValue | Waiting = run.secrets.hidden_in(verdict.result)
    else:
        if not (isinstance(verdict, Approved) and verdict.inner):
            args = await _allowed(progress, ctx, key, tool, call, args)
            if run.limits_tool_calls:
                run.allow_tool_calls(1)
            run.count_call()
        with run.observer.tool(call, tool.description) if run.observer else nullcontext() as record:
            if not isinstance(result := await execute_call(ctx, tool, call, args), Waiting) and record:
                record(result)
        run.notes.pop(path, None)
    if isinstance(result, Waiting):
        raise Suspended({path: WaitingCall(key, tool.name, result)})
    if is_counted:
        run.state.finished_calls.setdefault(key, []).append(FinishedCall(run.final_args(call), result))
    return result


async def _allowed(
    progress: Progress, ctx: RunContext[Any], key: str, tool: Tool[Any], call: ToolCallPart, args: BaseModel
) -> BaseModel:
    """The arguments to run with, unless the call is refused or has to wait."""
    guard, path = progress.config.guards.get(key), call.tool_call_id
    if (tool.when and not is_met(tool.when, ctx)) or (guard and not guard.is_offered(ctx)):
        raise Refused(f"The tool '{tool.name}' is not available, because its 'when' does not hold.")
    try:
        args = await checked_args(ctx, tool, call, args) if tool.checks else args
        if guard:
            guard.check_with_uncertain_calls(ctx, args)
    except (ModelRetry, ToolFailed) as refusal:
        raise Refused(refusal.message) from None
    asks = bool(tool.approval) and path not in progress.run.verdicts
    if asks and (tool.needs_approval(ctx, args) or (guard and guard.needs_approval_with_uncertain_calls(ctx, args))):
        waiting = Waiting("approval", tool.settled(args))
    elif tool.run.is_external:
        waiting = Waiting("external", tool.args.dump_json(args))
    else:
        return args
    if (secrets := progress.run.secrets).found_in(waiting.args_json):
        if waiting.kind == "approval":
            raise Refused(f"The arguments of '{tool.name}' hold a secret, which a pause would store.")
        waiting = Waiting("external", secrets.hidden(waiting.args_json))
    raise Suspended({path: WaitingCall(key, tool.name, waiting)})
