"""One run of one row, and its scores."""

from contextlib import chdir
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from agentc_commands.batch.attempt import start_of
from agentc_commands.batch.rows import BatchError, Row
from agentc_commands.evals.contender import Contender
from agentc_commands.evals.effects import EvalEffects
from agentc_commands.evals.judge import Verdict, question
from agentc_commands.evals.kept import Kept
from agentc_commands.evals.results import Mark
from agentc_commands.evals.scoring import failed_mark, mark, run_body
from agentc_commands.testing.attempt import to_the_end
from agentc_commands.testing.expectations import names_after_run
from agentc_commands.testing.failure import IncompleteTest
from agentc_compiler.ir.evals import Score
from agentc_compiler.ir.tests import SpecTest
from agentc_compiler.python.names import variable_name
from agentc_runtime import ModelMessage, Result, RunContext, Usage, UserPromptPart
from agentc_runtime.for_commands import Driver, RunFailure, RunOutcome, Start, parse_deps


@dataclass(frozen=True)
class Setting:
    """What all runs of a variant have in common."""

    contender: Contender
    folder: Path
    """That of the file of rows, from which the paths in it start."""
    is_capped: bool


class Attempt:
    def __init__(self, setting: Setting, row: Row, kept: Kept) -> None:
        self._setting = setting
        self._contender = setting.contender
        self._row = row
        self._kept = kept
        self.output: Any = None
        self.marks: dict[str, Mark] = {}
        self.error: str | None = None
        self.got_no_reply = False
        self.usage = self.judges_usage = Usage()
        self.seconds = 0.0
        self.messages: list[ModelMessage] = []

    async def run(self, run_id: str, day: date) -> None:
        """Raises `BatchError` for a failure that every other row would meet too."""
        contender, names = self._contender, dict[str, Any]()
        effects = self._effects(contender.eval.setup, contender.eval.setup.today or day)
        effects.run_id = run_id
        try:
            names[self._variable("expected")] = contender.labels(self._row)
            with chdir(self._setting.folder):
                start = start_of(contender.agent, contender.own_part(self._row), contender.deps)
        except ValueError as error:
            self.error = str(error)
        else:
            if result := await self._run_agent(start, effects):
                assert effects.run
                names = names_after_run(contender.loaded, RunContext(effects.run), result.output, effects.ended) | names
                names[self._variable("prompt")] = self._prompt(start)
        has_run = self.error is None
        for score in contender.eval.scores:
            if self._lacks(score.needed_labels, names):
                self.marks[score.name] = Mark(None, "The row has no label.", empty_label="left out")
                continue
            found = await self._mark(score, names, day) if has_run else failed_mark(score, names)
            expects_none = self._lacks(score.other_labels, names)
            self.marks[score.name] = replace(found, empty_label="none") if expects_none else found

    def _lacks(self, labels: tuple[str, ...], names: dict[str, Any]) -> bool:
        expected = names.get(self._variable("expected"))
        return expected is not None and any(getattr(expected, label) is None for label in labels)

    async def _run_agent(self, start: Start, effects: EvalEffects) -> Result[object] | None:
        try:
            outcome = await to_the_end(self._contender.agent, start, effects, self._contender.model)
        except IncompleteTest as stop:
            self.error = " ".join((stop.failure.message, *stop.failure.details)).replace("the test", "the eval")
            self.usage = RunContext(effects.run).usage if effects.run else Usage()
            return None
        finally:
            self.seconds, self.messages = self._kept.seconds, effects.messages
        self.usage, self.output, self.error = outcome.usage, outcome.output, self._failure(outcome)
        return outcome.ending if isinstance(outcome.ending, Result) else None

    async def _mark(self, score: Score, names: dict[str, Any], day: date) -> Mark:
        try:
            if score.kind != "judge":
                return mark(score, names)
            statement = run_body(score.code.body, names)
        except Exception as error:
            return self._failed(score, names, f"The score '{score.name}' cannot be worked out: {error}")
        judge = self._contender.judges[score.name]
        start = Start(question(statement, self._row.request, self.output), parse_deps(judge, "{}"))
        effects = self._effects(SpecTest(name=score.name, span=score.code.span), day)
        outcome = await Driver(judge, start, effects=effects).run()
        self.judges_usage += outcome.usage
        if isinstance(outcome.ending, Result) and isinstance(verdict := outcome.ending.output, Verdict):
            return Mark(verdict.verdict, verdict.reason)
        return self._failed(score, names, f"The judge of '{score.name}' failed: {self._failure(outcome)}")

    def _failed(self, score: Score, names: dict[str, Any], reason: str) -> Mark:
        self.error = self.error or reason
        return failed_mark(score, names, reason)

    def _failure(self, outcome: RunOutcome) -> str | None:
        if not isinstance(failure := outcome.ending, RunFailure):
            return None
        if failure.kind == "setup":
            raise BatchError(failure.message)
        self.got_no_reply |= failure.kind == "no_reply"
        return failure.message or failure.type_name

    def _effects(self, setup: SpecTest, day: date) -> EvalEffects:
        effects = EvalEffects(setup, self._kept, day)
        effects.cost_cap = "--max-cost" if self._setting.is_capped else None
        return effects

    def _prompt(self, start: Start) -> object:
        """With an input, the message that was made of it."""
        if not self._contender.loaded.source.input:
            return start.prompt
        parts = (part for message in self.messages for part in message.parts)
        return next((part.content for part in parts if isinstance(part, UserPromptPart)), "")

    def _variable(self, name: str) -> str:
        return variable_name(name, self._contender.loaded.source.types)
