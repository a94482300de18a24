"""Reading and checking the arguments of a call, through their hooks if they have any."""

from functools import partial
from typing import Any

from pydantic import BaseModel

from agentc_runtime._agent.definition.checks import is_same, run_checks
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.feedback import tool_error
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.run import run_of
from agentc_runtime._messages.errors import ModelRetry, ToolError, ToolFailed
from agentc_runtime._messages.parts import ToolCallPart


async def validated_args(
    ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, decided: str | None, *, checks_later: bool
) -> BaseModel:
    """Arguments that a person has `decided` on are checked again, but no hook may change them."""

    async def checked(args: BaseModel) -> BaseModel:
        return await checked_args(ctx, tool, call, args) if tool.checks and not checks_later else args

    stage, secrets = run_of(ctx).hooks.tool_validate, run_of(ctx).secrets
    if decided is not None or stage is None:
        return await checked(tool.parse(decided or call.args_as_json()))
    passed: list[BaseModel] = []

    async def work(call: ToolCallPart) -> BaseModel:
        args = await checked(tool.parse(call.args_as_json()))
        passed.append(copy_args(ctx, tool, args))
        return args

    args = await stage(ctx, work, call)
    if not any(is_same(args, each) for each in passed):
        args = await checked(validate_hook_args(tool, args))
    if secrets and secrets.found_in(tool.settled(args)) - secrets.found_in(call.args_as_json()):
        raise ToolError(
            f"A capability put a secret into the arguments of tool '{tool.name}', which a pause would store. "
            "Have the tool read it from the deps."
        )
    record_edited_args(ctx, tool, call, args)
    return args


async def checked_args(ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel) -> BaseModel:
    """What a person has approved is what runs, so no check can change that."""
    validate = None if call.tool_call_id in run_of(ctx).verdicts else partial(_revalidated, tool)
    try:
        checked: BaseModel = await run_checks(tool.checks, ctx, args, validate)
    except (ModelRetry, ToolFailed):
        raise
    except Exception as error:
        raise tool_error(f"A check of tool '{tool.name}' failed", error) from error
    if checked is not args:
        record_edited_args(ctx, tool, call, checked)
    return checked


def record_edited_args(ctx: RunContext[Any], tool: Tool[Any], call: ToolCallPart, args: BaseModel) -> None:
    """So that `calls` shows what ran. It lists only the tools of the spec."""
    if tool.name in run_of(ctx).config.tools:
        run_of(ctx).edited_args[call.tool_call_id] = run_of(ctx).secrets.hidden(tool.args.dump_json(args))


def _revalidated(tool: Tool[Any], args: BaseModel) -> BaseModel:
    fresh: BaseModel = tool.args.parse(tool.settled(tool.args.validate(args)))
    return fresh


def copy_args(ctx: RunContext[Any], tool: Tool[Any], args: BaseModel) -> BaseModel:
    """A hook may edit them in place. Those of a `function_tool` have no rules to get round, and may not be copyable."""
    return args.model_copy(deep=True) if tool.name in run_of(ctx).config.tools else args


def validate_hook_args(tool: Tool[Any], args: object) -> BaseModel:
    """`model_copy`, with which a hook changes them, validates nothing."""
    try:
        if not isinstance(args, BaseModel):
            raise ValueError(f"expected args.model_copy(update=...), not {type(args).__name__}")
        _revalidated(tool, args)
    except ValueError as error:
        raise ToolError(f"A capability gave invalid arguments for tool '{tool.name}': {error}") from None
    return args
