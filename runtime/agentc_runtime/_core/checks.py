"""Checks on an output, or on a tool's arguments."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from agentc_runtime._core.context import RunContext
from agentc_runtime._core.errors import ModelRetry
from agentc_runtime._core.functions import Loader, UserFunction

DepsT_contra = TypeVar("DepsT_contra", contravariant=True)
ValueT_contra = TypeVar("ValueT_contra", contravariant=True)


class Check(ABC, Generic[DepsT_contra, ValueT_contra]):
    def load(self) -> None:
        """Imports whatever the check needs."""

    @abstractmethod
    async def run(self, ctx: RunContext[DepsT_contra], value: ValueT_contra) -> None:
        """Raises `ModelRetry` to refuse the value."""


class Assertion(Check[DepsT_contra, ValueT_contra]):
    """A compiled `assert`, whose function returns the message of a failure or None."""

    def __init__(self, failure: Callable[[RunContext[DepsT_contra], ValueT_contra], str | None]) -> None:
        self._failure = failure

    async def run(self, ctx: RunContext[DepsT_contra], value: ValueT_contra) -> None:
        if (message := self._failure(ctx, value)) is not None:
            raise ModelRetry(message)


class PythonCheck(Check[object, object]):
    """The user's function, which returns None or raises `ModelRetry`."""

    def __init__(self, load: Loader, context: bool = False) -> None:
        self._function = UserFunction(load)
        self._context = context

    def load(self) -> None:
        self._function.load()

    async def run(self, ctx: RunContext[object], value: object) -> None:
        returned = await (self._function(ctx, value) if self._context else self._function(value))
        # A check that returned False or a message would otherwise let everything through.
        if returned is not None:
            raise TypeError(f"a check returns None or raises ModelRetry, but it returned {type(returned).__name__}")
