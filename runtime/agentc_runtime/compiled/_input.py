"""A run's input, for templates and checks."""

from typing import TypeVar, cast

from agentc_runtime._agent.definition.context import RunContext, input_of
from agentc_runtime._values.codec import Codec, is_model

T = TypeVar("T")


def run_input(ctx: RunContext[object], codec: Codec[T], /) -> T:
    """An alias such as `list[str]` is no class to test against, but `codec` validated it when the run began."""
    return input_of(ctx, cast("type[T]", codec.type if is_model(codec.type) else object))
