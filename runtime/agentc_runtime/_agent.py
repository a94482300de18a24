"""The agent: what generated code builds, and what applications call."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from copy import copy, deepcopy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypedDict, Unpack

from pydantic import JsonValue
from pydantic_core import to_json
from typing_extensions import TypeVar

from agentc_runtime._core.codec import Codec, InvalidValue
from agentc_runtime._core.config import AgentConfig, EndStrategy
from agentc_runtime._core.context import RunContext, Template
from agentc_runtime._core.decisions import Verdicts, verdicts_on
from agentc_runtime._core.effects import Effects
from agentc_runtime._core.executor import AgentRun, PauseT_co, Result
from agentc_runtime._core.hooks import Mount
from agentc_runtime._core.interface import Interface
from agentc_runtime._core.messages import ModelMessage
from agentc_runtime._core.model import Model, ModelSettings
from agentc_runtime._core.output import OutputSpec
from agentc_runtime._core.pause import Decision, Paused
from agentc_runtime._core.run import Run
from agentc_runtime._core.state import RunState, Snapshot
from agentc_runtime._core.tools import Tool
from agentc_runtime._core.usage import Limits, Retries
from agentc_runtime._files import File, file_parts
from agentc_runtime._models import ModelEntry, applicable, choice_of
from agentc_runtime._tracing import observer_for

if TYPE_CHECKING:
    import httpx

    from agentc_runtime._core.streaming import StreamedRun

T = TypeVar("T")
P = TypeVar("P")
DepsT = TypeVar("DepsT")
OutputT_co = TypeVar("OutputT_co", covariant=True)
PromptT = TypeVar("PromptT", default=Any)
PartialT_co = TypeVar("PartialT_co", covariant=True, default=Any)

Decisions: TypeAlias = Mapping[str, Decision]

_DEFAULT_RETRIES = Retries()
_DEFAULT_LIMITS = Limits()
_CONVERSATION_ID = Codec(str)
_FILES = Codec(list[File])
_METADATA = Codec(dict[str, JsonValue])


class ResumeOptions(TypedDict, total=False):
    model: Model | str | None
    """Replaces the spec's models, and those of its sub-agents."""
    http_client: "httpx.AsyncClient | None"
    """Sends the requests to models. The run never closes it."""


class RunOptions(ResumeOptions, total=False):
    history: Iterable[ModelMessage] | None
    attachments: Iterable[File] | None
    """Sent with the prompt, after any files in the input."""
    conversation_id: str | None
    metadata: Mapping[str, JsonValue] | None


class Agent(Generic[DepsT, OutputT_co, PromptT, PartialT_co, PauseT_co]):
    """A compiled spec. One object serves any number of runs at once, from any thread and event loop."""

    def __init__(
        self,
        *,
        name: str,
        models: Sequence[ModelEntry[DepsT]],
        deps: Codec[DepsT],
        output: OutputSpec[DepsT, OutputT_co],
        description: Template[DepsT] | None = None,
        metadata: Mapping[str, JsonValue] | None = None,
        model_settings: ModelSettings | None = None,
        input: Codec[PromptT] | None = None,
        prompt: Template[DepsT] | None = None,
        instructions: Sequence[Template[DepsT]] = (),
        system_prompt: Sequence[Template[DepsT]] = (),
        tools: Sequence[Tool[DepsT]] = (),
        capabilities: Sequence[Mount[DepsT]] = (),
        end_strategy: EndStrategy = "graceful",
        retries: Retries = _DEFAULT_RETRIES,
        limits: Limits = _DEFAULT_LIMITS,
        tool_timeout: float | None = None,
        has_secrets: bool = False,
        interface: Interface | None = None,
    ) -> None:
        self.name = name
        self._interface = interface or Interface(module=name)
        self._first_model = models[0]
        self._deps = deps
        self._input = input
        self._config = AgentConfig(
            name=name,
            input=input,
            description=description,
            metadata=metadata or {},
            prompt=prompt,
            instructions=instructions,
            system_prompt=system_prompt,
            output=output,
            choices=partial(applicable, models),
            choice_of=choice_of,
            model_settings=model_settings or ModelSettings(),
            own_tools=tools,
            capabilities=capabilities,
            end_strategy=end_strategy,
            retries=retries,
            limits=limits,
            tool_timeout=tool_timeout,
            has_secrets=has_secrets,
        )

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    async def run(
        self, prompt: PromptT, *, deps: DepsT, **options: Unpack[RunOptions]
    ) -> Result[OutputT_co] | PauseT_co:
        """Runs the agent to its output, or raises an `AgentError`."""
        return await self._start(prompt, deps, options)._to_the_end()

    def run_sync(
        self, prompt: PromptT, *, deps: DepsT, **options: Unpack[RunOptions]
    ) -> Result[OutputT_co] | PauseT_co:
        """`run`, for code that has no event loop."""
        return _finish_sync(self._start(prompt, deps, options))

    def iter(
        self, prompt: PromptT, *, deps: DepsT, **options: Unpack[RunOptions]
    ) -> AbstractAsyncContextManager[AgentRun[OutputT_co, PauseT_co], None]:
        """Steps through a run: `async with agent.iter(...) as run: async for node in run`."""
        return self._start(prompt, deps, options)

    def stream(
        self, prompt: PromptT, *, deps: DepsT, **options: Unpack[RunOptions]
    ) -> "AbstractAsyncContextManager[StreamedRun[OutputT_co, PartialT_co, PauseT_co], None]":
        """Follows a run as it happens: `async with agent.stream(...) as run: async for event in run`."""
        return _streamed(self._start(prompt, deps, options))

    async def resume(
        self, paused: Paused, decisions: Decisions, *, deps: DepsT, **options: Unpack[ResumeOptions]
    ) -> Result[OutputT_co] | PauseT_co:
        """Carries on with a decision for each pending call, by its id. After a `ValueError`, nothing has run."""
        return await self._continue(paused, decisions, deps, options)._to_the_end()

    def resume_sync(
        self, paused: Paused, decisions: Decisions, *, deps: DepsT, **options: Unpack[ResumeOptions]
    ) -> Result[OutputT_co] | PauseT_co:
        """`resume`, for code that has no event loop."""
        return _finish_sync(self._continue(paused, decisions, deps, options), "resume")

    def resume_stream(
        self, paused: Paused, decisions: Decisions, *, deps: DepsT, **options: Unpack[ResumeOptions]
    ) -> "AbstractAsyncContextManager[StreamedRun[OutputT_co, PartialT_co, PauseT_co], None]":
        """`resume`, with the events of `stream`."""
        return _streamed(self._continue(paused, decisions, deps, options))

    def parse_output(self, json_text: str) -> OutputT_co:
        """The output that this JSON spells, with no repairs and no `output_checks`, or a `ValueError`."""
        return self._config.output.parse(json_text)

    def _start(
        self, prompt: PromptT, deps: DepsT | None, options: RunOptions, caller: RunContext[object] | None = None
    ) -> AgentRun[OutputT_co, PauseT_co]:
        if unknown := options.keys() - RunOptions.__optional_keys__:
            raise TypeError(f"A run takes no argument named '{min(unknown)}'.")
        if (conversation_id := options.get("conversation_id")) is not None:
            self._validated("conversation_id", _CONVERSATION_ID, conversation_id)
        if metadata := options.get("metadata"):
            metadata = self._validated("metadata", _METADATA, {**metadata})
        given = self._validated_prompt(prompt)
        attachments = options.get("attachments")
        files = self._validated("attachments", _FILES, list(attachments)) if attachments else []
        state = RunState.new(
            options.get("history") or (), conversation_id, {**self._config.metadata, **(metadata or {})}
        )
        run = self._new_run(state, given, deps, options, caller)
        run.files = tuple(file_parts([given, files]))
        return AgentRun(run)

    def _continue(
        self, paused: Paused, decisions: Decisions, deps: DepsT | None, options: ResumeOptions
    ) -> AgentRun[OutputT_co, PauseT_co]:
        if unknown := options.keys() - ResumeOptions.__optional_keys__:
            raise TypeError(f"A resumed run takes no argument named '{min(unknown)}'.")
        verdicts = verdicts_on(paused, decisions, self._config)
        return self._restore(paused._snapshot, verdicts, deps, options)

    def _restore(
        self,
        snapshot: Snapshot,
        verdicts: Verdicts,
        deps: DepsT | None,
        options: ResumeOptions,
        caller: RunContext[object] | None = None,
    ) -> AgentRun[OutputT_co, PauseT_co]:
        try:
            prompt = self._input.parse(to_json(snapshot.prompt).decode()) if self._input else ""
        except InvalidValue as error:
            raise ValueError(f"The input of '{self.name}' has changed since the run paused: {error}") from None
        run = self._new_run(deepcopy(snapshot.state), prompt, deps, options, caller)
        run.verdicts = verdicts
        return AgentRun(run)

    def _new_run(
        self,
        state: RunState,
        prompt: object,
        deps: DepsT | None,
        options: ResumeOptions,
        caller: RunContext[object] | None,
    ) -> Run[DepsT, OutputT_co]:
        override = None if (given := options.get("model")) is None else choice_of(given)
        run = Run(
            self._config,
            (override or self._first_model.choice).model,
            state,
            deps=self._validated("deps", self._deps, self._default_deps() if deps is None else deps),
            prompt=prompt,
            model_override=override,
            http_client=options.get("http_client"),
            caller=caller._run if caller else None,
        )
        if run.effects:
            run.effects.begin(run, caller)
        run.observer = observer_for(self.name, run)
        return run

    def _default_deps(self) -> object:
        raise TypeError(f"Agent '{self.name}' needs deps: pass deps=Deps(...).")

    def _validated_prompt(self, prompt: object) -> object:
        if self._input is None:
            if not isinstance(prompt, str):
                raise TypeError(f"Agent '{self.name}' takes text as its prompt, not {type(prompt).__name__}.")
            return prompt
        if isinstance(prompt, str):
            raise TypeError(f"Agent '{self.name}' takes Input(...) as its prompt, not text.")
        return self._validated("input", self._input, prompt)

    def _validated(self, what: str, codec: Codec[T], value: object) -> T:
        try:
            return codec.validate(value)
        except InvalidValue as error:
            raise ValueError(f"Agent '{self.name}' got invalid {what}: {error}") from None


class OptionalDepsAgent(Agent[DepsT, OutputT_co, PromptT, PartialT_co, PauseT_co]):
    """An agent whose deps all have defaults, so that a run may leave them out."""

    async def run(
        self, prompt: PromptT, *, deps: DepsT | None = None, **options: Unpack[RunOptions]
    ) -> Result[OutputT_co] | PauseT_co:
        """Runs the agent to its output, or raises an `AgentError`."""
        return await self._start(prompt, deps, options)._to_the_end()

    def run_sync(
        self, prompt: PromptT, *, deps: DepsT | None = None, **options: Unpack[RunOptions]
    ) -> Result[OutputT_co] | PauseT_co:
        """`run`, for code that has no event loop."""
        return _finish_sync(self._start(prompt, deps, options))

    def iter(
        self, prompt: PromptT, *, deps: DepsT | None = None, **options: Unpack[RunOptions]
    ) -> AbstractAsyncContextManager[AgentRun[OutputT_co, PauseT_co], None]:
        """Steps through a run: `async with agent.iter(...) as run: async for node in run`."""
        return self._start(prompt, deps, options)

    def stream(
        self, prompt: PromptT, *, deps: DepsT | None = None, **options: Unpack[RunOptions]
    ) -> "AbstractAsyncContextManager[StreamedRun[OutputT_co, PartialT_co, PauseT_co], None]":
        """Follows a run as it happens: `async with agent.stream(...) as run: async for event in run`."""
        return _streamed(self._start(prompt, deps, options))

    async def resume(
        self, paused: Paused, decisions: Decisions, *, deps: DepsT | None = None, **options: Unpack[ResumeOptions]
    ) -> Result[OutputT_co] | PauseT_co:
        """Carries on with a decision for each pending call, by its id. After a `ValueError`, nothing has run."""
        return await self._continue(paused, decisions, deps, options)._to_the_end()

    def resume_sync(
        self, paused: Paused, decisions: Decisions, *, deps: DepsT | None = None, **options: Unpack[ResumeOptions]
    ) -> Result[OutputT_co] | PauseT_co:
        """`resume`, for code that has no event loop."""
        return _finish_sync(self._continue(paused, decisions, deps, options), "resume")

    def resume_stream(
        self, paused: Paused, decisions: Decisions, *, deps: DepsT | None = None, **options: Unpack[ResumeOptions]
    ) -> "AbstractAsyncContextManager[StreamedRun[OutputT_co, PartialT_co, PauseT_co], None]":
        """`resume`, with the events of `stream`."""
        return _streamed(self._continue(paused, decisions, deps, options))

    def _default_deps(self) -> object:
        deps_class = self._deps.type
        return deps_class() if callable(deps_class) else super()._default_deps()


def _streamed(run: AgentRun[T, P]) -> "StreamedRun[T, Any, P]":
    from agentc_runtime._core.streaming import StreamedRun  # Imported here, so that other runs never load it.

    return StreamedRun(run)


def _finish_sync(run: AgentRun[T, P], method: str = "run") -> Result[T] | P:
    if _loop_is_running():
        raise RuntimeError(
            f"{method}_sync cannot be used inside a running event loop. Use `await agent.{method}(...)` instead."
        )
    # With a factory, the runner leaves the thread's own event loop setting alone.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(run._to_the_end())


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def with_effects(agent: Agent[Any, Any], effects: Effects, *, loads_tools: bool = True) -> Agent[Any, Any]:
    """A copy for one run and its resumptions. Without `loads_tools`, only a tool that really runs has to exist."""
    stand_in = copy(agent)
    stand_in._config = replace(agent._config, effects=effects, _loaded=agent._config._loaded or not loads_tools)
    return stand_in
