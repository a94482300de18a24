"""Starts or resumes a run for a command or a server, and turns its end, whatever it is, into one record.

A Python caller of `agent.run` gets a hook's exception as it is. Here it ends that one run, and no more than that.
"""

import asyncio
import sysconfig
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from traceback import extract_tb, format_exception_only
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from pydantic import JsonValue

from agentc_runtime._agent.definition.effects import Effects
from agentc_runtime._agent.loop.agent_run import AgentRun, Result
from agentc_runtime._agent.loop.decisions import Execution, executions
from agentc_runtime._agent.pause import Paused
from agentc_runtime._agent.state import WorkflowState
from agentc_runtime._api.agent import Agent, Decisions, RunOptions
from agentc_runtime._graph.cancel import cancel, is_cancelling
from agentc_runtime._graph.tasks import result_of, spawn
from agentc_runtime._messages.errors import (
    AgentError,
    InputRefused,
    ToolError,
    _is_setup_error,
    _model_error_behind,
    _sendable,
)
from agentc_runtime._messages.model import Model
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._messages.usage import Usage

if TYPE_CHECKING:
    from agentc_runtime._messages.events import StreamEvent

Event: TypeAlias = "StreamEvent[object, object]"
FailureKind: TypeAlias = Literal[
    "bad_arguments",  # The prompt, deps or decisions do not fit, so nothing has run.
    "refused_input",  # An input check failed.
    "setup",  # A model's key, account or address is at fault, so any other run would fail too.
    "no_reply",  # A model gave no usable reply this time.
    "user_code",  # The user's Python raised something that is no `AgentError`.
    "agent",  # Any other `AgentError`: a limit, the retries, a broken tool.
    "cancelled",
]


@dataclass(frozen=True)
class Start:
    prompt: object
    deps: object
    options: RunOptions = field(default_factory=RunOptions)
    run_id: str | None = None


@dataclass(frozen=True)
class Resume:
    paused: Paused
    decisions: Decisions
    deps: object


@dataclass(frozen=True)
class RunFailure:
    kind: FailureKind
    type_name: str
    """That of the `AgentError`."""
    message: str
    raised: str | None = None
    """The name of what was raised instead, if it was no `AgentError`. Its message is not meant for strangers."""


@dataclass(frozen=True)
class RunOutcome:
    ending: Result[object] | Paused | RunFailure
    output: JsonValue = None
    """Of a `Result`, as the JSON that `parse_output` reads."""
    messages: list[ModelMessage] = field(default_factory=list)
    """Fit to be passed to another run."""
    usage: Usage = field(default_factory=Usage)
    has_acted: bool = False
    """False if the run never began, or was resumed and acted on no decision, so that its pause is still good."""


class Halt(BaseException):
    """Whoever runs the agent stops it for a reason of their own, from which no hook can recover."""


class CodeError(ToolError):
    """The user's code raised something that is no `AgentError`. `raised` is the name of its class."""

    raised = ""


_CANCELLED = RunFailure("cancelled", "CancelledError", "The run was cancelled.")


class Driver:
    """One run, up to its end or its next pause. Nothing happens before `run` or `events`.

    They raise only what stops a run from outside: a cancellation, Ctrl-C or a `Halt`. `outcome` is good even then.
    """

    def __init__(
        self,
        agent: Agent[Any, Any],
        arguments: Start | Resume | Callable[[], Start | Resume],
        *,
        model: Model | str | None = None,
        effects: Effects | None = None,
        loads_tools: bool = True,
    ) -> None:
        self._agent = agent = agent._with_effects(effects, loads_tools=loads_tools) if effects else agent
        self._effects = effects
        self._steps: AgentRun[object, Any] | None = None
        self._outcome: RunOutcome | None = None
        self.refusal: RunFailure | None = None
        """Why the run cannot begin."""
        self.executions: dict[str, Execution] = {}
        """Of the calls that it was resumed to carry out, by their ids."""
        try:
            how = arguments() if callable(arguments) else arguments
            self._begin = partial(_begin, how, model)
            self._steps = self._begin(agent)
            self.executions = dict(executions(self._steps._run.verdicts))
        except ValueError as error:
            self.refusal = RunFailure("bad_arguments", "ValueError", _sendable(error), type(error).__name__)
        except BaseException as error:
            self.refusal = failure_of(error)

    @property
    def usage(self) -> Usage:
        return self._steps.usage if self._steps else Usage()

    @property
    def workflow(self) -> WorkflowState | None:
        return self._steps._run.state.workflow if self._steps else None

    @property
    def is_repeated(self) -> bool:
        """Whether it goes over what was done before a crash, and so may have done more than it has come to yet."""
        return bool(self._effects and self._effects.has_earlier_steps)

    @property
    def outcome(self) -> RunOutcome:
        """Before the run's end, what a cancellation would leave. A call that is under way has an unknown outcome."""
        return self._outcome or self._stopped(self.refusal or _CANCELLED)

    async def run(self, on_event: Callable[[Event], object] | None = None) -> RunOutcome:
        """With `on_event`, the run is streamed."""
        if on_event:
            async with aclosing(self.events()) as events:
                async for event in events:
                    on_event(event)
        elif self._steps:
            with self._recording_the_end(self._steps):
                task = spawn(partial(self._finish, self._steps))  # Which is all that the run's own code can cancel.
                try:
                    await asyncio.wait([task])
                finally:
                    await cancel([task])
                result_of(task)
        return self.outcome

    async def events(self) -> AsyncGenerator[Event, None]:
        """`run`, at the pace of a reader who has to wait between events. Closing it cancels the run."""
        from agentc_runtime._agent.loop.streaming import StreamedRun  # Imported here, so that other runs never load it.

        if self._steps:
            with self._recording_the_end(self._steps):
                self._stream = StreamedRun[object, object](self._steps)
                async with self._stream:
                    async for event in self._stream:
                        yield event

    def dump_event(self, event: Event) -> str:
        return self._stream.dump_event(event)

    def fail(self, error: BaseException) -> RunOutcome:
        """Also for an error in storing the outcome, since a hook can put anything into the history."""
        self._outcome = self._stopped(failure_of(error, self._steps))
        return self._outcome

    async def _finish(self, steps: AgentRun[object, Any]) -> None:
        if self._effects and steps._run.state.workflow:
            try:
                await self._effects.rehearse(
                    lambda effects: self._begin(self._agent._with_effects(effects, loads_tools=False))._to_the_end()
                )
            except AgentError:
                steps._pending.clear()  # Its decisions were acted on before the crash.
                raise
        await steps._to_the_end()

    @contextmanager
    def _recording_the_end(self, steps: AgentRun[object, Any]) -> Iterator[None]:
        try:
            yield
            if self._effects:
                self._effects.finish()
            if isinstance(ending := steps.result, Paused):
                self._outcome = self._stopped(ending)
            else:
                output = self._agent._dump_output(ending.output)
                self._outcome = RunOutcome(ending, output, ending.messages, ending.usage, has_acted=True)
        except BaseException as error:
            self.fail(error)

    def _stopped(self, ending: Paused | RunFailure) -> RunOutcome:
        if self._steps is None:
            return RunOutcome(ending)
        messages = []
        with suppress(TypeError):  # A hook has put something into the history that is no message.
            messages = self._steps.messages
        return RunOutcome(ending, None, messages, self.usage, has_acted=not self._steps._is_as_paused)


def _begin(how: Start | Resume, model: Model | str | None, agent: Agent[Any, Any]) -> AgentRun[object, Any]:
    if isinstance(how, Resume):
        return agent._continue(how.paused, how.decisions, how.deps, {"model": model})
    steps = agent._start(how.prompt, how.deps, {**how.options, "model": model})
    if how.run_id:
        steps._run.state.run_id = how.run_id
    return steps


def failure_of(error: BaseException, steps: AgentRun[Any, Any] | None = None) -> RunFailure:
    """What an exception means. One that is a wish that the run stop, and not the run's own doing, is raised again."""
    is_cancelled = isinstance(error, asyncio.CancelledError) and is_cancelling()
    if is_cancelled or isinstance(error, Halt | KeyboardInterrupt | GeneratorExit):
        raise error
    error = error if isinstance(error, AgentError) else _code_error(error)
    if steps:
        steps._run.secrets.clean(error)
    kind: FailureKind = "refused_input" if isinstance(error, InputRefused) else "agent"
    if isinstance(error, CodeError):
        return RunFailure("user_code", "CodeError", _sendable(error), error.raised)
    if _is_setup_error(error):
        kind = "setup"
    elif _model_error_behind(error):
        kind = "no_reply"
    return RunFailure(kind, type(error).__name__, _sendable(error))


def _code_error(error: BaseException) -> CodeError:
    """One line in place of a traceback: what was raised, and the last place in the user's code that it passed."""
    libraries = (*map(sysconfig.get_path, ("stdlib", "purelib")), str(Path(__file__).parent.parent), "<")
    frames = extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(libraries)] or frames
    where = f" in {own[-1].name} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    what = "".join(format_exception_only(error)).strip()
    failure = CodeError(f"Python code failed{where}: {what}")
    failure.raised = type(error).__name__
    return failure
