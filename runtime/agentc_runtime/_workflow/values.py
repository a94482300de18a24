"""How values get from one step to another."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, Generic, ParamSpec, TypeVar

from agentc_runtime._values.codec import Codec

T = TypeVar("T")
P = ParamSpec("P")


class Members(Generic[T]):
    """A union whose members cannot be told by their fields. `codecs` are by the name of the class that is given."""

    def __init__(self, codecs: Mapping[str, Codec[Any]]) -> None:
        self._codecs: Mapping[str, Codec[T]] = codecs

    def fit(self, value: object) -> T:
        return self._codecs[type(value).__name__].fit(value)


class Branch(Generic[T]):
    """One of the steps of a `parallel`. It has its `value` once they have all ended."""

    value: T

    def __init__(self, function: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs) -> None:
        self._run = partial(function, *args, **kwargs)

    async def __call__(self) -> None:
        self.value = await self._run()
