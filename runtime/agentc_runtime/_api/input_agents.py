"""Agents that have an input. With a history they also take text, which is what these classes tell a type checker."""

from collections.abc import Coroutine, Iterable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, Unpack, overload

from agentc_runtime._agent.loop.agent_run import AgentRun, PauseT_co, Result
from agentc_runtime._api.agent import (
    Agent,
    DepsT,
    OptionalDepsAgent,
    OutputT_co,
    PartialT_co,
    PromptT,
    RunOptions,
    TurnOptions,
)
from agentc_runtime._messages.parts import ModelMessage

if TYPE_CHECKING:
    from agentc_runtime._agent.loop.streaming import StreamedRun

P_contra = TypeVar("P_contra", contravariant=True)
D_contra = TypeVar("D_contra", contravariant=True)
R_co = TypeVar("R_co", covariant=True)


class _Start(Protocol[P_contra, D_contra, R_co]):
    @overload
    def __call__(self, prompt: P_contra, *, deps: D_contra, **options: Unpack[RunOptions]) -> R_co: ...

    @overload
    def __call__(
        self, prompt: str, *, deps: D_contra, history: Iterable[ModelMessage], **options: Unpack[TurnOptions]
    ) -> R_co: ...


class _StartWithoutDeps(Protocol[P_contra, D_contra, R_co]):
    @overload
    def __call__(self, prompt: P_contra, *, deps: D_contra | None = None, **options: Unpack[RunOptions]) -> R_co: ...

    @overload
    def __call__(
        self,
        prompt: str,
        *,
        deps: D_contra | None = None,
        history: Iterable[ModelMessage],
        **options: Unpack[TurnOptions],
    ) -> R_co: ...


class InputAgent(Agent[DepsT, OutputT_co, PromptT, PartialT_co, PauseT_co]):
    _takes_follow_ups = True

    if TYPE_CHECKING:
        run: _Start[PromptT, DepsT, Coroutine[Any, Any, Result[OutputT_co] | PauseT_co]]
        run_sync: _Start[PromptT, DepsT, Result[OutputT_co] | PauseT_co]
        iter: _Start[PromptT, DepsT, AbstractAsyncContextManager[AgentRun[OutputT_co, PauseT_co], None]]
        stream: _Start[
            PromptT, DepsT, AbstractAsyncContextManager[StreamedRun[OutputT_co, PartialT_co, PauseT_co], None]
        ]


class OptionalDepsInputAgent(OptionalDepsAgent[DepsT, OutputT_co, PromptT, PartialT_co, PauseT_co]):
    _takes_follow_ups = True

    if TYPE_CHECKING:
        run: _StartWithoutDeps[PromptT, DepsT, Coroutine[Any, Any, Result[OutputT_co] | PauseT_co]]
        run_sync: _StartWithoutDeps[PromptT, DepsT, Result[OutputT_co] | PauseT_co]
        iter: _StartWithoutDeps[PromptT, DepsT, AbstractAsyncContextManager[AgentRun[OutputT_co, PauseT_co], None]]
        stream: _StartWithoutDeps[
            PromptT, DepsT, AbstractAsyncContextManager[StreamedRun[OutputT_co, PartialT_co, PauseT_co], None]
        ]
