"""Calling the user's Python functions."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import CoroutineType
from typing import TypeAlias

Loader: TypeAlias = Callable[[], Callable[..., object]]
_Outcome: TypeAlias = tuple[object, BaseException | None]


class UserFunction:
    """A sync or async function. It is imported late, because its module may import the generated package."""

    def __init__(self, load: Loader) -> None:
        self._load = load
        self._loaded: tuple[Callable[..., object], bool] | None = None

    def load(self) -> tuple[Callable[..., object], bool]:
        """The function, and whether it is async."""
        if self._loaded is None:
            function = self._load()
            if not callable(function):
                raise TypeError(f"expected a function, but found {type(function).__name__}")
            self._loaded = function, inspect.iscoroutinefunction(function)
        return self._loaded

    async def __call__(self, /, *args: object, **kwargs: object) -> object:
        function, is_async = self._loaded or self.load()
        result = function(*args, **kwargs) if is_async else await _in_thread(partial(function, *args, **kwargs))
        return await result if type(result) is CoroutineType or inspect.isawaitable(result) else result


async def _in_thread(function: Callable[[], object]) -> object:
    """Gives each call a daemon thread, as one that hangs would hold up a pool, the loop's shutdown and the exit."""
    loop = asyncio.get_running_loop()
    # An error travels as a value, because a future cannot hold StopIteration.
    finished: asyncio.Future[_Outcome] = loop.create_future()

    def deliver(outcome: _Outcome) -> None:
        if not finished.cancelled():
            finished.set_result(outcome)

    def work() -> None:
        outcome: _Outcome
        try:
            outcome = function(), None
        except BaseException as error:
            outcome = None, error
        with suppress(RuntimeError):  # The run gave up on this call, and its loop has closed.
            loop.call_soon_threadsafe(deliver, outcome)

    threading.Thread(target=contextvars.copy_context().run, args=[work], name="agentc-tool", daemon=True).start()
    result, error = await finished
    if isinstance(error, SystemExit):  # It ends only the tool's thread, and must not stop the loop that all runs share.
        raise RuntimeError(f"it called sys.exit({error.code!r})") from error
    if error is not None:
        raise error
    return result
