"""Takes a test through its attempts, with the right source of replies."""

import shlex
import time
from dataclasses import dataclass
from datetime import date

from agentc_commands.running.agents import LoadedAgent
from agentc_commands.testing.attempt import Attempt, attempt
from agentc_commands.testing.effects import SpecTestEffects
from agentc_commands.testing.failure import Failure
from agentc_commands.testing.recording import Recording, recording_path, store
from agentc_commands.testing.replies import Live, Replayed, Replies, Scripted, ScriptedTurns, Unrecorded
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.tests import SpecTest, StepCase, ToolCase
from agentc_compiler.project.layout import Project


@dataclass(frozen=True)
class Mode:
    live: bool = False
    record: bool = False
    model: str | None = None
    repeat: int = 1


@dataclass(frozen=True)
class Outcome:
    agent: str
    name: str
    span: Span
    voice: str
    """Where the replies came from, in words."""
    attempts: list[Attempt]
    seconds: float = 0.0
    unused: tuple[ToolCase | StepCase, ...] = ()
    """The test's own cases that none of its runs used."""

    @property
    def failed(self) -> list[Attempt]:
        return [each for each in self.attempts if each.failures]


class Runner:
    def __init__(self, project: Project, loaded: LoadedAgent, test: SpecTest) -> None:
        self._project = project
        self._loaded = loaded
        self._test = test
        self._path = recording_path(project, loaded.source.module, test.name)
        # A case that tests share through an alias may be there for another of them.
        shared = {case.span for other in loaded.source.tests if other.name != test.name for case in _cases(other)}
        # The build has warned of those whose tool a script never calls.
        self._unused = {case.span for case in test.cases if test.may_call(case.tool)}
        self._unused = (self._unused | {case.span for case in (*test.steps, *test.step_cases)}) - shared

    async def run(self, mode: Mode) -> Outcome:
        started, test = time.monotonic(), self._test
        if test.script is not None:
            voice, attempts = "script", [await self._attempt(Scripted(test.script, self._loaded.source))]
        elif test.turns is not None:
            voice, attempts = "script", [await self._attempt(ScriptedTurns(test.turns, self._loaded.source))]
        elif mode.live or mode.record:
            voice, attempts = await self._live(mode)
        else:
            voice, attempts = await self._replay()
        has_ended = any(each.is_whole and (each.messages or self._loaded.source.workflow) for each in attempts)
        unused = tuple(case for case in _cases(test) if has_ended and case.span in self._unused)
        seconds = time.monotonic() - started
        return Outcome(self._loaded.source.name, test.name, test.span, voice, attempts, seconds, unused)

    async def _live(self, mode: Mode) -> tuple[str, list[Attempt]]:
        attempts = []
        for _ in range(mode.repeat):
            live, today = Live(), self._test.today or date.today()
            attempts.append(await self._attempt(live, mode.model, today))
        recording = Recording(today=today, model_override=mode.model, exchanges=live.exchanges)
        models = ", ".join(recording.models) or "no reply"
        needs_none = self._loaded.source.workflow and not (live.exchanges or (self._project.root / self._path).exists())
        if needs_none or not (mode.record and attempts[-1].is_whole):
            return f"live: {models}", attempts
        try:
            store(self._project, self._path, recording)
        except OSError as error:
            attempts[-1].failures.append(Failure(f"{self._path} cannot be written: {error.strerror}."))
        return f"newly recorded: {models}", attempts

    async def _replay(self) -> tuple[str, list[Attempt]]:
        command = ["agentc", "test", self._loaded.source.module, "-k", self._test.name, "--record"]
        try:
            recording = Recording.from_json((self._project.root / self._path).read_bytes())
        except (OSError, ValueError) as error:
            is_missing = isinstance(error, FileNotFoundError)
            if is_missing and self._loaded.source.workflow:
                return "no model", [await self._attempt(Unrecorded(f"Make one with: {shlex.join(command)}"))]
            message = "This test has no recording." if is_missing else f"{self._path} cannot be read. {error}"
            return "no recording", [Attempt([Failure(message, (f"Make one with: {shlex.join(command)}",))], [])]
        command += ["--model", recording.model_override] if recording.model_override else []
        replayed = Replayed(recording, f"Renew it with: {shlex.join(command)}")
        attempted = await self._attempt(replayed, recording.model_override, self._test.today or recording.today)
        return f"recording of {', '.join(recording.models)}", [attempted]

    async def _attempt(self, replies: Replies, model: str | None = None, today: date | None = None) -> Attempt:
        effects = SpecTestEffects(self._test, replies, today or self._test.today or date.today())
        attempted = await attempt(self._project.root, self._loaded, self._test, effects, model)
        self._unused &= {case.span for case in effects.unused} | {case.span for case in effects.steps.unused}
        return attempted


def _cases(test: SpecTest) -> tuple[ToolCase | StepCase, ...]:
    return (*test.cases, *test.steps, *test.step_cases)
