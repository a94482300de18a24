"""The agent: what generated code builds, and what applications call."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from copy import copy, deepcopy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Self, TypeAlias, TypedDict, Unpack, cast

from pydantic import JsonValue
from pydantic_core import to_json
from typing_extensions import TypeVar

from agentc_runtime._agent.definition.checks import Check
from agentc_runtime._agent.definition.config import AgentConfig, EndStrategy, Handoffs
from agentc_runtime._agent.definition.context import RunContext, Template
from agentc_runtime._agent.definition.effects import Effects
from agentc_runtime._agent.definition.hooks import Mount
from agentc_runtime._agent.definition.interface import Interface
from agentc_runtime._agent.definition.output import OutputSpec
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._agent.loop.agent_run import AgentRun, PauseT_co, Result
from agentc_runtime._agent.loop.decisions import Approved, Verdicts, validate_decisions
from agentc_runtime._agent.loop.graph import AgentGraph
from agentc_runtime._agent.loop.run import Run, run_of
from agentc_runtime._agent.pause import Decision, Paused
from agentc_runtime._agent.state import RunState, Snapshot
from agentc_runtime._api.models import NO_MODEL, ModelEntry, applicable, choice_among
from agentc_runtime._messages.files import File, file_parts
from agentc_runtime._messages.model import Model, ModelSettings
from agentc_runtime._messages.parts import ModelMessage, UserPromptPart
from agentc_runtime._messages.usage import Limits, Retries
from agentc_runtime._tracing import observer_for
from agentc_runtime._values.codec import Codec, InvalidValue, is_model

if TYPE_CHECKING:
    import httpx

    from agentc_runtime._agent.loop.streaming import StreamedRun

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


class TurnOptions(ResumeOptions, total=False):
    attachments: Iterable[File] | None
    """Sent with the prompt, after any files in the input."""
    conversation_id: str | None
    metadata: Mapping[str, JsonValue] | None


class RunOptions(TurnOptions, total=False):
    history: Iterable[ModelMessage] | None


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
        input_checks: Sequence[Check[DepsT, Any]] = (),
        keeps_input: bool = True,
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
        handoffs: Handoffs | None = None,
    ) -> None:
        self.name = name
        self._interface = interface or Interface(module=name)
        self._models = models
        self._deps = deps
        self._input = input
        self._description = description
        self._metadata = metadata or {}
        own_output = handoffs.own_output if handoffs else None
        self._config: AgentConfig[DepsT, OutputT_co] = AgentConfig(
            name=name,
            input=input,
            input_checks=input_checks,
            keeps_input=keeps_input and self._takes_follow_ups,
            description=description,
            metadata=self._metadata,
            prompt=prompt,
            instructions=instructions,
            system_prompt=system_prompt,
            output=own_output or output,
            union_output=output if own_output else None,
            choices=partial(applicable, models),
            choice_of=partial(choice_among, models),
            models=lambda: [entry.choice.model for entry in models],
            model_settings=model_settings or ModelSettings(),
            own_tools=tools,
            capabilities=capabilities,
            end_strategy=end_strategy,
            retries=retries,
            limits=limits,
            tool_timeout=tool_timeout,
            has_secrets=has_secrets,
            handoffs=handoffs,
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
        return cast("OutputT_co", self._config.run_output.parse(json_text))

    def _start(
        self, prompt: PromptT, deps: DepsT | None, options: RunOptions, caller: RunContext[object] | None = None
    ) -> AgentRun[OutputT_co, PauseT_co]:
        if unknown := options.keys() - RunOptions.__optional_keys__:
            raise TypeError(f"A run takes no argument named '{min(unknown)}'.")
        if (conversation_id := options.get("conversation_id")) is not None:
            self._validated("conversation_id", _CONVERSATION_ID, conversation_id)
        if metadata := options.get("metadata"):
            metadata = self._validated("metadata", _METADATA, {**metadata})
        attachments = options.get("attachments")
        files = self._validated("attachments", _FILES, list(attachments)) if attachments else []
        state = RunState.new(
            options.get("history") or (), conversation_id, {**self._config.metadata, **(metadata or {})}
        )
        follow_up = prompt if isinstance(prompt, str) and state.messages and self._takes_follow_ups else None
        given = self._validated_prompt(prompt) if follow_up is None else self._input_in(state.messages)
        run = self._new_run(state, given, deps, options, caller)
        run.follow_up = follow_up
        if files or self._input:
            run.files = tuple(file_parts([given, files] if follow_up is None else files))
        return AgentRun(self._graph(run))

    def _inside(
        self, caller: RunContext[Any], prompt: Any, deps: Mapping[str, object], history: Sequence[ModelMessage] = ()
    ) -> AgentRun[OutputT_co, PauseT_co]:
        """For a tool call or a step of another run. A dep that is None is left to its default."""
        outer, given = run_of(caller), cast("DepsT", {name: value for name, value in deps.items() if value is not None})
        with suppress(InvalidValue):  # It is reported with the agent's name when the run starts.
            given = self._deps.fit(given) if deps else given
            prompt = self._input.fit(prompt) if self._input and prompt is not None else prompt
        model = outer.model_override.model if outer.model_override else None
        options = RunOptions(model=model, http_client=cast("Any", outer.http_client))
        verdict = outer.verdicts.get(caller.tool_call_id or "")
        if isinstance(verdict, Approved) and verdict.inner:
            return self._restore(*verdict.inner, given, options, caller)
        options |= RunOptions(history=history, conversation_id=caller.conversation_id, metadata=caller.metadata)
        said: Any = "" if prompt is None and not self._input else prompt
        steps = self._start(said, given, options, caller)
        steps._run.state.today = outer.state.today
        steps._run.has_prompt = prompt is not None or self._input is not None  # An input may be null.
        return steps

    def _finish_inside(self, caller: RunContext[Any], inner: AgentRun[T, P]) -> Awaitable[Result[T] | P]:
        """Runs what `_inside` has made. If the caller is streamed, its stream carries the events."""
        events = run_of(caller).events
        return _streamed(inner)._forward(events, caller.tool_call_id or "") if events else inner._to_the_end()

    def _graph(self, run: Run[Any, Any]) -> AgentGraph:
        if not self._config.handoffs:
            return AgentGraph(run)
        from agentc_runtime._agent.loop.handoff_graph import HandoffGraph  # Other agents never load it.

        return HandoffGraph(run, observer_for)

    def _continue(
        self, paused: Paused, decisions: Decisions, deps: DepsT | None, options: ResumeOptions
    ) -> AgentRun[OutputT_co, PauseT_co]:
        if unknown := options.keys() - ResumeOptions.__optional_keys__:
            raise TypeError(f"A resumed run takes no argument named '{min(unknown)}'.")
        verdicts = validate_decisions(paused, decisions, self._config)
        return self._restore(paused._snapshot, verdicts, deps, options)

    def _restore(
        self,
        snapshot: Snapshot,
        verdicts: Verdicts,
        deps: DepsT | None,
        options: ResumeOptions,
        caller: RunContext[object] | None = None,
    ) -> AgentRun[OutputT_co, PauseT_co]:
        # A follow-up that had no need of the input has none.
        has_none = snapshot.prompt is None and snapshot.state.first_new_message and not self._config.keeps_input
        try:
            if self._input is None:
                prompt: object = snapshot.state.workflow.prompt if snapshot.state.workflow else ""
            else:
                prompt = None if has_none else self._input.parse(to_json(snapshot.prompt).decode())
        except InvalidValue as error:
            raise ValueError(f"The input of '{self.name}' has changed since the run paused: {error}") from None
        run = self._new_run(deepcopy(snapshot.state), prompt, deps, options, caller)
        run.verdicts = verdicts
        graph = self._graph(run)
        graph.rehearse_callees()
        return AgentRun(graph)

    def _new_run(
        self,
        state: RunState,
        prompt: object,
        deps: DepsT | None,
        options: ResumeOptions,
        caller: RunContext[object] | None,
    ) -> Run[DepsT, OutputT_co]:
        override = None if (given := options.get("model")) is None else self._config.choice_of(given)
        run = Run(
            self._config,
            override.model if override else self._models[0].choice.model if self._models else NO_MODEL,
            state,
            deps=self._validated("deps", self._deps, self._default_deps() if deps is None else deps),
            prompt=prompt,
            model_override=override,
            http_client=options.get("http_client"),
            caller=run_of(caller) if caller else None,
        )
        if run.effects:
            run.effects.begin(run, caller)
        run.observer = observer_for(self.name, run)
        return run

    # Hosts ask through these, and never read the configuration, so that an agent may have another graph.

    def _load(self) -> None:
        self._config.load()

    def _check_decisions(self, paused: Paused, decisions: Decisions) -> None:
        validate_decisions(paused, decisions, self._config)

    def _dump_output(self: "Agent[Any, T]", output: T) -> JsonValue:
        return self._config.run_output.dump(output)

    def _with_effects(self, effects: Effects, *, loads_tools: bool = True) -> Self:
        """A copy for one run. Without `loads_tools`, only a tool that really runs has to exist."""
        stand_in = copy(self)
        stand_in._config = replace(self._config, effects=effects, _loaded=self._config._loaded or not loads_tools)
        return stand_in

    def _default_deps(self) -> object:
        raise TypeError(f"Agent '{self.name}' needs deps: pass deps=Deps(...).")

    def _validated_prompt(self, prompt: object) -> object:
        if self._input is None:
            if not isinstance(prompt, str):
                raise TypeError(f"Agent '{self.name}' takes text as its prompt, not {type(prompt).__name__}.")
            return prompt
        if isinstance(prompt, str) and is_model(self._input.type):
            raise TypeError(f"Agent '{self.name}' takes Input(...) as its prompt, not text, unless it has a history.")
        return self._validated("input", self._input, prompt)

    @property
    def _takes_follow_ups(self) -> bool:
        """Whether it has an input that text cannot be taken for."""
        return self._input is not None and is_model(self._input.type)

    def _input_in(self, history: Sequence[ModelMessage]) -> object:
        """The latest one, for a text follow-up. Raises `ValueError`."""
        if self._input is None or not self._config.keeps_input:
            return None
        prompts = (part for message in history for part in message.parts if isinstance(part, UserPromptPart))
        if not (kept := [part.input_json for part in prompts if part.input_json is not None]):
            raise ValueError(
                f"Agent '{self.name}' reads its input on every turn, but this history holds none. "
                "Give the input again in place of the text."
            )
        try:
            return self._input.parse(kept[-1])
        except InvalidValue as error:
            raise ValueError(f"The input in the history does not fit the agent '{self.name}': {error}") from None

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
    from agentc_runtime._agent.loop.streaming import StreamedRun  # Imported here, so that other runs never load it.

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
