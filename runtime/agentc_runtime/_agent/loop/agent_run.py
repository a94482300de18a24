"""A run as its caller sees it."""

from dataclasses import field
from typing import Any, Generic, Self, cast

from typing_extensions import TypeVar

from agentc_runtime._agent.loop.graph import AgentGraph
from agentc_runtime._agent.loop.nodes import Node
from agentc_runtime._agent.loop.run import OutputT_co
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._graph.nodes import End
from agentc_runtime._graph.walk import Walk
from agentc_runtime._messages.parts import ModelMessage, TextPart, WebCitation
from agentc_runtime._messages.usage import Usage

PauseT_co = TypeVar("PauseT_co", covariant=True, default=Any)
"""`Paused` for an agent that can pause, and otherwise `Never`."""
NodeT_co = TypeVar("NodeT_co", covariant=True, default=Node)


@dataclass(frozen=True, slots=True, kw_only=True)
class Result(Generic[OutputT_co]):
    """A finished run. `messages` is the history that was passed in, followed by `new_messages`."""

    output: OutputT_co
    messages: list[ModelMessage] = field(repr=False)
    new_messages: list[ModelMessage] = field(repr=False)
    usage: Usage
    run_id: str
    conversation_id: str

    @property
    def citations(self) -> list[WebCitation]:
        """Those of the provider's own web search in `new_messages`, in order."""
        texts = (part for message in self.new_messages for part in message.parts if isinstance(part, TextPart))
        return [*dict.fromkeys(citation for part in texts for citation in part.citations)]


class AgentRun(Generic[OutputT_co, PauseT_co, NodeT_co]):
    """A run in progress. Iterating gives each node before it runs, and last `End` or `Paused`."""

    def __init__(self, graph: AgentGraph) -> None:
        self._graph = graph
        self._run = graph.run
        self._walk = Walk(graph)
        self._pending = self._waiting()

    @property
    def messages(self) -> list[ModelMessage]:
        """The history so far, fit to be passed to another run."""
        return self._graph.messages

    @property
    def usage(self) -> Usage:
        return self._run.state.usage

    @property
    def result(self) -> Result[OutputT_co] | PauseT_co:
        if (stop := self._walk.stop) is None:
            raise RuntimeError("The run has no result, because it has not reached its end.")
        if not isinstance(stop, End):
            return cast("PauseT_co", stop)
        state = self._run.state
        return Result(
            output=stop.output,
            messages=state.messages.copy(),
            new_messages=state.messages[state.first_new_message :],
            usage=state.usage,
            run_id=state.run_id,
            conversation_id=state.conversation_id,
        )

    async def __aenter__(self) -> Self:
        self._graph.is_stepped = self._run.events is None
        await self._walk.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._walk.__aexit__()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> NodeT_co | End[OutputT_co] | PauseT_co:
        return cast("NodeT_co | End[OutputT_co] | PauseT_co", await anext(self._walk))

    async def _to_the_end(self) -> Result[OutputT_co] | PauseT_co:
        await self._walk.finish()
        return self.result

    @property
    def _is_as_paused(self) -> bool:
        """Whether a resumed run has yet to act on any decision, so that no call can have started."""
        return bool(self._pending) and [*map(id, self._waiting())] == [*map(id, self._pending)]

    def _waiting(self) -> list[object]:
        holder = self._run.state.workflow or self._run.state.progress
        return [*holder.waiting.values()] if holder else []
