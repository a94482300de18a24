"""A workflow, which is an agent to its callers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import fields
from typing import TYPE_CHECKING, Any, NoReturn, Unpack

from pydantic import BaseModel, JsonValue

from agentc_runtime._agent.definition.config import AgentConfig
from agentc_runtime._agent.definition.context import RunContext, Template
from agentc_runtime._agent.definition.interface import Interface
from agentc_runtime._agent.definition.output import OutputSpec
from agentc_runtime._agent.definition.tools import Tool, ToolRunner
from agentc_runtime._agent.loop.agent_run import AgentRun, PauseT_co
from agentc_runtime._agent.loop.run import Run
from agentc_runtime._api.agent import Agent, DepsT, OptionalDepsAgent, OutputT_co, PartialT_co, PromptT, RunOptions
from agentc_runtime._messages.usage import Limits
from agentc_runtime._values.codec import ANYTHING, Codec
from agentc_runtime._workflow.config import Ask, WorkflowConfig
from agentc_runtime._workflow.graph import WorkflowGraph
from agentc_runtime._workflow.nodes import StepNode
from agentc_runtime._workflow.steps import Flow

# Its loops are bounded, and each of its agents has a limit of its own.
_NO_LIMITS = Limits(requests=None)


class Workflow(Agent[DepsT, OutputT_co, PromptT, PartialT_co, PauseT_co]):
    """`agents` and `asks` list those that the steps use."""

    def __init__(
        self,
        *,
        name: str,
        steps: Callable[[Flow[DepsT], PromptT], Awaitable[OutputT_co]],
        deps: Codec[DepsT],
        output: OutputSpec[DepsT, OutputT_co],
        description: Template[DepsT] | None = None,
        metadata: Mapping[str, JsonValue] | None = None,
        input: Codec[PromptT] | None = None,
        tools: Sequence[Tool[DepsT]] = (),
        agents: Sequence[Agent[Any, Any]] = (),
        asks: Sequence[Ask[Any]] = (),
        limits: Limits = _NO_LIMITS,
        can_pause: bool = False,
        has_secrets: bool = False,
        interface: Interface | None = None,
    ) -> None:
        super().__init__(
            name=name,
            models=(),
            deps=deps,
            output=output,
            description=description,
            metadata=metadata,
            input=input,
            tools=tools,
            limits=limits,
            has_secrets=has_secrets,
            interface=interface,
        )
        self._steps = steps
        self._config = WorkflowConfig(
            **{field.name: getattr(self._config, field.name) for field in fields(self._config)},
            asks=asks,
            agents=[Tool(name=each.name, description=None, args=ANYTHING, run=_StepAgent(each)) for each in agents],
            can_pause=can_pause,
        )

    def __repr__(self) -> str:
        return f"<Workflow {self.name}>"

    if TYPE_CHECKING:

        def iter(  # type: ignore[override]
            self, prompt: PromptT, *, deps: DepsT, **options: Unpack[RunOptions]
        ) -> AbstractAsyncContextManager[AgentRun[OutputT_co, PauseT_co, StepNode], None]: ...

    def _start(
        self, prompt: PromptT, deps: DepsT | None, options: RunOptions, caller: RunContext[object] | None = None
    ) -> AgentRun[OutputT_co, PauseT_co]:
        if list(options.get("attachments") or ()):
            raise ValueError(
                f"The workflow '{self.name}' takes no attachments, since nothing says which step they are for. "
                "Give its input a field of type 'file', and pass that to an agent in a step's 'input'."
            )
        return super()._start(prompt, deps, options | RunOptions(attachments=None), caller)

    @property
    def _takes_follow_ups(self) -> bool:
        return False

    def _graph(self, run: Run[Any, Any]) -> WorkflowGraph:
        return WorkflowGraph(run, self._steps)


class OptionalDepsWorkflow(
    Workflow[DepsT, OutputT_co, PromptT, PartialT_co, PauseT_co],
    OptionalDepsAgent[DepsT, OutputT_co, PromptT, PartialT_co, PauseT_co],
):
    """A workflow whose deps all have defaults, so that a run may leave them out."""

    if TYPE_CHECKING:

        def iter(  # type: ignore[override]
            self, prompt: PromptT, *, deps: DepsT | None = None, **options: Unpack[RunOptions]
        ) -> AbstractAsyncContextManager[AgentRun[OutputT_co, PauseT_co, StepNode], None]: ...


class _StepAgent(ToolRunner[object]):
    def __init__(self, agent: Agent[Any, Any]) -> None:
        self._agent = agent

    def load(self) -> None:
        self._agent._config.load()

    def callee(self) -> AgentConfig[Any, Any]:
        return self._agent._config

    async def call(self, ctx: RunContext[object], args: BaseModel) -> NoReturn:
        raise TypeError("a step runs its agent itself")
