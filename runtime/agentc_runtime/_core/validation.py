"""The stages of an output and of a tool call, through their hooks if they have any."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import BaseModel, JsonValue

from agentc_runtime._core import json_text
from agentc_runtime._core.capability import ToolUse
from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import ToolError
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

    async def work(call: ToolCallPart) -> BaseModel:
        args = tool.parse(call.args_as_json())
        if not tool.sequential:
            await tool.check(ctx, args)
        return args

    if decided is not None:
        return await work(replace(call, args=decided))
    stage = ctx._run.hooks.tool_validate
    return await (work(call) if stage is None else stage(ctx, work, call))


class _Suspended(BaseException):
    """Carries a sub-agent's pause past the hooks, which would otherwise take it for a result or an error."""

    def __init__(self, waiting: Waiting) -> None:
        self.waiting = waiting


def _execute(ctx: RunContext[Any], tool: Tool[Any], args: BaseModel) -> Awaitable[JsonValue | Waiting]:
    execute = partial(tool.execute, ctx, args, ctx._run.config.tool_timeout)
    return effects.execute(ctx, tool, args, execute) if (effects := ctx._run.effects) else execute()


async def executed(ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel) -> JsonValue | Waiting:
    run = ctx._run
    if (stage := run.hooks.tool_execute) is None:
        return await _execute(ctx, tool, args)

    async def work(use: ToolUse) -> JsonValue:
        if isinstance(result := await _execute(ctx, tool, use.args), Waiting):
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
