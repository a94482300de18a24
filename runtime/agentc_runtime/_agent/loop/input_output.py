"""Checking a run's input and its output, through their hooks if they have any."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from agentc_runtime._agent.definition.checks import Assertion
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.feedback import tool_error
from agentc_runtime._agent.definition.output import OutputSpec, OutputT
from agentc_runtime._agent.loop.run import Run, run_of
from agentc_runtime._messages.errors import InputRefused, ModelRetry, ToolError


async def check_input(ctx: RunContext[Any], text: str) -> None:
    """An assertion is given the user's message, and a function a copy of the input if the agent has one."""
    config = run_of(ctx).config
    try:
        for check in config.input_checks:
            await check.run(
                ctx, deepcopy(run_of(ctx).prompt) if config.input and not isinstance(check, Assertion) else text
            )
    except (ModelRetry, InputRefused) as refusal:
        raise InputRefused(run_of(ctx).secrets.hidden(str(refusal))) from None
    except Exception as error:
        raise tool_error("An input check failed", error) from error


async def validated_output(
    run: Run[Any, OutputT], ctx: RunContext[Any], text: str, read: Callable[[str], OutputT]
) -> OutputT:
    """`read` and the checks raise `ModelRetry`."""

    async def work(text: str) -> OutputT:
        return await run.config.output.check(ctx, read(text))

    stage = run.hooks.output_validate
    return await work(text) if stage is None else validate_hook_output(run.config.output, await stage(ctx, work, text))


def validate_hook_output(spec: OutputSpec[Any, OutputT], output: Any) -> OutputT:
    """What a hook gives has to be of the output's type too, since callers rely on that."""
    try:
        return spec.revalidated(output)
    except (ValueError, TypeError) as error:
        raise ToolError(f"A capability gave an invalid output: {error}") from None
