"""Takes a test through its attempts, with the right source of replies."""

import shlex
import time
from dataclasses import dataclass
from datetime import date

from agentc_compiler.ir.tests import SpecTest
from agentc_compiler.load.project import Project
from agentc_compiler.running.agents import LoadedAgent
from agentc_compiler.source import Span
from agentc_compiler.testing.attempt import Attempt, attempt
from agentc_compiler.testing.failure import Failure
from agentc_compiler.testing.recording import Recording, recording_path, store
from agentc_compiler.testing.replies import Live, Replayed, Replies, Scripted
from agentc_compiler.testing.stage import Stage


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

    @property
    def failed(self) -> list[Attempt]:
        return [each for each in self.attempts if each.failures]


class Runner:
    def __init__(self, project: Project, loaded: LoadedAgent, test: SpecTest) -> None:
        self._project = project
        self._loaded = loaded
        self._test = test
        self._path = recording_path(project, loaded.source.module, test.name)

    async def run(self, mode: Mode) -> Outcome:
        started, test = time.monotonic(), self._test
        if test.script is not None:
            voice, attempts = "script", [await self._attempt(Scripted(test.script, self._loaded.source.output))]
        elif mode.live or mode.record:
            voice, attempts = await self._live(mode)
        else:
            voice, attempts = await self._replay()
        return Outcome(self._loaded.source.name, test.name, test.span, voice, attempts, time.monotonic() - started)

    async def _live(self, mode: Mode) -> tuple[str, list[Attempt]]:
        attempts = []
        for _ in range(mode.repeat):
            live, today = Live(), self._test.today or date.today()
            attempts.append(await self._attempt(live, mode.model, today))
        recording = Recording(today=today, model_override=mode.model, exchanges=live.exchanges)
        models = ", ".join(recording.models) or "no reply"
        if not (mode.record and attempts[-1].is_whole):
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
            message = "This test has no recording." if is_missing else f"{self._path} cannot be read. {error}"
            return "no recording", [Attempt([Failure(message, (f"Make one with: {shlex.join(command)}",))], [])]
        command += ["--model", recording.model_override] if recording.model_override else []
        replayed = Replayed(recording, f"Renew it with: {shlex.join(command)}")
        attempted = await self._attempt(replayed, recording.model_override, self._test.today or recording.today)
        return f"recording of {', '.join(recording.models)}", [attempted]

    async def _attempt(self, replies: Replies, model: str | None = None, today: date | None = None) -> Attempt:
        stage = Stage(self._test, replies, today or self._test.today or date.today())
        return await attempt(self._project.root, self._loaded, self._test, stage, model)
