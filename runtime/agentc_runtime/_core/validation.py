"""The stages of an output and of a tool call, through their hooks if they have any."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from pydantic import BaseModel, JsonValue

from agentc_runtime._core import json_text
from agentc_runtime._core.capability import ToolUse
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.decisions import Approved
from agentc_runtime._core.errors import ToolError
from agentc_runtime._core.hooks import Stage
from agentc_runtime._core.messages import ToolCallPart
from agentc_runtime._core.output import OutputT
from agentc_runtime._core.run import Run
from agentc_runtime._core.state import Waiting
from agentc_runtime._core.tools import Tool


async def validated_output(
    run: Run[Any, OutputT], ctx: RunContext[Any], text: str, read: Callable[[str], OutputT]
) -> OutputT:
    """`read` and the checks raise `ModelRetry`."""

    async def work(text: str) -> OutputT:
        output = read(text)
        await run.config.output.check(ctx, output)
        return output

    stage = run.hooks.output_validate
    return await work(text) if stage is None else given_output(run, await stage(ctx, work, text))


def given_output(run: Run[Any, OutputT], output: Any) -> OutputT:
    """What a hook gives has to be of the output's type too, since callers rely on that."""
    spec = run.config.output
    try:
        return spec.parse(json_text.write(spec.dump(output)))
    except (ValueError, TypeError) as error:
        raise ToolError(f"A capability gave an invalid output: {error}") from None


async def validated_args(ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, decided: str | None) -> BaseModel:
    """Arguments that a person has `decided` on are checked again, but no hook may change them."""

    async def checked(args: BaseModel) -> BaseModel:
        if tool.checks and not tool.sequential:
            await tool.check(ctx, args)
        return args

    stage, secrets = ctx._run.hooks.tool_validate, ctx._run.secrets
    if decided is not None or stage is None:
        return await checked(tool.parse(decided or call.args_as_json()))
    passed: list[BaseModel] = []

    async def work(call: ToolCallPart) -> BaseModel:
        args = await checked(tool.parse(call.args_as_json()))
        passed.append(_copy(ctx, tool, args))
        return args

    if (args := await stage(ctx, work, call)) not in passed:
        await checked(_given_args(tool, args))
    if secrets and secrets.found_in(tool.settled(args)) - secrets.found_in(call.args_as_json()):
        raise ToolError(
            f"A capability put a secret into the arguments of tool '{tool.name}', which a pause would store. "
            "Have the tool read it from the deps."
        )
    return args


def _copy(ctx: RunContext[Any], tool: Tool[Any], args: BaseModel) -> BaseModel:
    """A hook may edit them in place. Those of a `function_tool` have no rules to get round, and may not be copyable."""
    return args.model_copy(deep=True) if tool.name in ctx._run.config.tools else args


def _given_args(tool: Tool[Any], args: object) -> BaseModel:
    """`model_copy`, with which a hook changes them, validates nothing."""
    try:
        if not isinstance(args, BaseModel):
            raise ValueError(f"expected args.model_copy(update=...), not {type(args).__name__}")
        tool.args.parse(tool.settled(tool.args.validate(args)))
    except ValueError as error:
        raise ToolError(f"A capability gave invalid arguments for tool '{tool.name}': {error}") from None
    return args


async def _judge_again(ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel) -> None:
    """For arguments that a hook has changed when it is too late to ask anyone."""
    await tool.check(ctx, _given_args(tool, args))
    verdict = ctx._run.verdicts.get(call.tool_call_id)
    if (isinstance(verdict, Approved) and verdict.inner is None) or tool.needs_approval(ctx, args):
        raise ToolError(
            f"A capability gave tool '{tool.name}' arguments that nobody has approved. "
            "Change them in after_tool_validate, which comes before approval."
        )


class _Suspended(BaseException):
    """Carries a sub-agent's pause past the hooks, which would otherwise take it for a result or an error."""

    def __init__(self, waiting: Waiting) -> None:
        self.waiting = waiting


def _execute(ctx: RunContext[Any], tool: Tool[Any], args: BaseModel) -> Awaitable[JsonValue | Waiting]:
    run = ctx._run
    if run.effects is None:
        return tool.execute(ctx, args, run.config.tool_timeout)
    return run.effects.execute(ctx, tool, args, partial(tool.execute, ctx, args, run.config.tool_timeout))


def executed(
    ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel
) -> Awaitable[JsonValue | Waiting]:
    stage = ctx._run.hooks.tool_execute
    return _execute(ctx, tool, args) if stage is None else _executed_through(stage, ctx, tool, call, args)


async def _executed_through(
    stage: Stage, ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel
) -> JsonValue | Waiting:
    run, judged = ctx._run, _copy(ctx, tool, args)

    async def work(use: ToolUse) -> JsonValue:
        if use.args != judged:
            await _judge_again(ctx, tool, call, use.args)
        # A copy, or what the tool does to its arguments would count as a hook's change when it is run again.
        given = _copy(ctx, tool, use.args)
        if isinstance(result := await _execute(ctx, tool, given), Waiting):
            raise _Suspended(result)
        return result

    try:
        result = await stage(ctx, work, ToolUse(definition=run.offered[tool.name], call=call, args=args))
    except _Suspended as suspended:
        return suspended.waiting
    try:
        return run.secrets.hidden_in(tool.given_result(result))
    except ValueError as error:
        raise ToolError(f"A capability gave an invalid result for tool '{tool.name}': {error}") from None
