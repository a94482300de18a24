"""Where a tracer attaches to a run."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from pydantic import JsonValue

from agentc_runtime._messages.model import Model, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse, ToolCallPart

UNOBSERVED: AbstractContextManager[Callable[[object], None]] = nullcontext(lambda _: None)


class Observer(Protocol):
    """Watches one run. A context manager that gives a function is told the result through it."""

    def node(self) -> AbstractContextManager[object]:
        """Encloses each step. Between steps the caller's own code may run, which is no part of the run."""

    def request(
        self, model: Model, messages: Sequence[ModelMessage], parameters: RequestParameters, *, streamed: bool
    ) -> AbstractContextManager[Callable[[ModelResponse], None]]: ...

    def tool(
        self, call: ToolCallPart, description: str | None
    ) -> AbstractContextManager[Callable[[JsonValue], None]]: ...

    def step(self, name: str, kind: str, path: str) -> AbstractContextManager[object]:
        """Encloses a step of a workflow."""

    def end(self, error: BaseException | None) -> None:
        """The run finished, failed or was left. Only the first call counts."""
