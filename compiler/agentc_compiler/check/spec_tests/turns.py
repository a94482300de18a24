"""The script of a workflow. Its agents may ask in any order, so each part of it is for those that it fits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.spec_tests.codes import INVALID_TEST
from agentc_compiler.check.spec_tests.script import Script
from agentc_compiler.check.spec_tests.tools import TestTools
from agentc_compiler.check.spec_tests.values import Values
from agentc_compiler.diagnostics import Diagnostic, Mistake, Report
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.tests import Reply, ScriptedOutput, Turn
from agentc_compiler.spec.tests import ReplySpec, TestSpec
from agentc_compiler.syntax.cursor import Known, has_cursor, offer
from agentc_compiler.types.references import record

Written = Sequence[Sequence[ReplySpec]]


class Turns:
    def __init__(self, workflow: CheckedAgent, values: Values, report: Report) -> None:
        self._agents = [agent for agent in workflow.agents_in_steps if not agent.workflow]
        self._values = values
        self._report = report

    def of(self, spec: TestSpec) -> tuple[Turn, ...] | None:
        if spec.script is None:
            return None
        turns: list[Turn] = []
        for written in reversed([*_split([reply for reply in spec.script if reply])]):
            with self._report.catching():
                turns.append(self._turn(written, {name for later in turns for name in later.by_agent}))
        return tuple(reversed(turns))

    def _turn(self, written: Written, speak_later: set[str]) -> Turn:
        span = written[0][0].span()
        if not any(part.has("output") for part in written[-1]) and not has_cursor(span):
            raise Mistake(INVALID_TEST, span, "the script never gives its answer", "end it with '- output: ...'")
        tried = [(agent.name, *self._as_said_by(agent, written)) for agent in self._speakers(written)]
        if fitting := {name: replies for name, replies, found in tried if not found}:
            return Turn(fitting, span)
        name, replies, found = min(tried, key=lambda each: _distance(each[2]))
        # A script may show how an agent mends its mistake, if it says whose the mistake is.
        is_named = len(tried) == 1
        is_mended = is_named and name in speak_later and sum(map(len, replies)) == sum(map(len, written))
        for each in found:
            message = each.message if is_named else f"this fits no agent; for '{name}', {each.message}"
            self._report.add(replace(each, message=message, severity="warning" if is_mended else each.severity))
        return Turn({name: replies}, span)

    def _speakers(self, written: Written) -> list[CheckedAgent]:
        agents = self._agents
        if not agents:
            raise Mistake(INVALID_TEST, written[0][0].span(), "no step runs an agent", "remove the script")
        for name in (part.agent for reply in written for part in reply if part.agent):
            known = [agent.name for agent in self._agents]
            offer(name, "agent", map(Known, known))
            if name.text not in known:
                message = f"no step runs the agent '{name.text}'"
                raise Mistake(INVALID_TEST, name.span, message, suggestion(name.text, known))
            if not (agents := [agent for agent in agents if name.text == agent.name]):
                message = "the agent before this one has not given its answer"
                raise Mistake(INVALID_TEST, name.span, message, "put its '- output: ...' first")
            record(self._report, "agent", agents[0].module, name.span, agents[0].spec.named_at)
        return agents

    def _as_said_by(self, agent: CheckedAgent, written: Written) -> tuple[tuple[Reply, ...], Sequence[Diagnostic]]:
        trial = Report(recording=self._report.references is not None)
        values = self._values.among(agent.declarations.table, trial)
        replies = Script(agent, TestTools(agent, values, trial), values, trial).replies(written)
        own = tuple(
            tuple(replace(p, agent=p.agent or agent.name) if isinstance(p, ScriptedOutput) else p for p in reply)
            for reply in replies
        )
        if self._report.references is not None and not trial.diagnostics:
            self._report.references += trial.references or ()
        return own, [*trial.diagnostics]


def _split(script: Written) -> Iterator[Written]:
    start = 0
    for end, reply in enumerate(script, 1):
        if end == len(script) or any(part.has("output") for part in reply):
            yield script[start:end]
            start = end


def _distance(found: Sequence[Diagnostic]) -> tuple[int, int]:
    """A mistake inside a value is a nearer miss than one that covers all of it."""
    return sum(each.span.end - each.span.start for each in found), len(found)
