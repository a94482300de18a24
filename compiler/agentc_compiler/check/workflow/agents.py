"""The agents that a workflow's steps can run: those that its file defines, and then the project's."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from agentc_compiler.check.agent import check_agent
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.codes import DUPLICATE_AGENT
from agentc_compiler.check.handoffs.codes import INVALID_HANDOFF
from agentc_compiler.check.handoffs.linking import check_edges, link
from agentc_compiler.check.handoffs.team import Member, team_of
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.check.shared import SharedFiles
from agentc_compiler.check.tools.codes import UNKNOWN_AGENT
from agentc_compiler.check.workflow.codes import UNUSED_AGENT
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import closest, did_you_mean
from agentc_compiler.python.names import legal_name
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.workflow import LocalAgentSpec, WorkflowSpec
from agentc_compiler.syntax.cursor import Known, has_cursor, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types.references import record

T = TypeVar("T")


class LocalAgents:
    def __init__(self, spec: WorkflowSpec, outer: ProjectContext, shared: SharedFiles, report: Report) -> None:
        self._workflow = spec
        self._outer = outer
        self._shared = shared
        self._report = report
        self.project_context = replace(outer, agent=self._called)
        """In which the file's agents can be named too."""
        self._specs: dict[str, tuple[Scalar, LocalAgentSpec | None]] = {}
        self._checked: dict[str, CheckedAgent | None] = {}
        self._alone: dict[str, CheckedAgent | None] = {}
        """Without what their handoffs lead to."""
        self._members: dict[str, Member] = {}
        """The file's agents by their names, and the project's by their paths."""
        self._in_progress: list[str] = []
        self._used: set[str] = set()
        for key, agent in spec.agents or ():
            record(report, "agent", self._module(key), key.span, key.span)
            if (other := self._specs.setdefault(_folded(key), (key, agent))[0]) is not key:
                message = f"'{key.text}' and '{other.text}' differ too little to be told apart"
                report.error(DUPLICATE_AGENT, key.span, message, "rename one of them")

    def finish(self, *, all_steps_known: bool) -> list[CheckedAgent]:
        """Those that have no errors, each after those that it calls."""
        for name in self._specs:
            self._check(name)
        for name, (key, _) in self._specs.items():
            if name not in self._used and all_steps_known:
                help = f"add a step '- agent: {key.text}', or remove it"
                self._report.warning(UNUSED_AGENT, key.span, f"no step runs '{key.text}'", help)
        return [checked for checked in self._checked.values() if checked]

    def _module(self, key: Scalar) -> str:
        return f"{self._workflow.names[1]}__{legal_name(key.text, 'agent')}"

    def _local(self, name: Scalar, report: Report) -> Scalar | None:
        """The key of the file's agent of that name, which then counts as used."""
        offer(
            name, "agent", (Known(key.text, "", spec.summary if spec else None) for key, spec in self._specs.values())
        )
        key, _ = self._specs.get(_folded(name), (None, None))
        if key is None or self._module(key) != self._module(name):
            return None
        record(report, "agent", self._module(key), name.span, key.span)
        self._used.add(_folded(name))
        return key

    def _called(self, name: Scalar, report: Report) -> CheckedAgent | None:
        if (key := self._local(name, report)) is None:
            return self._of_project(self._outer.agent, name, report)
        self._refuse_circle(key, name)
        return self._check(_folded(name))

    def _handed_to(self, name: Scalar) -> tuple[str, CheckedAgent | None]:
        if (key := self._local(name, self._report)) is None:
            team = self._of_project(self._outer.team, name, self._report) or {}
            self._members |= team
            return next(((path, member.agent) for path, member in team.items()), ("", None))
        if _folded(name) not in self._alone:
            self._refuse_circle(key, name)
        return _folded(name), self._check_alone(_folded(name))

    def _refuse_circle(self, key: Scalar, name: Scalar) -> None:
        if key.text in self._in_progress:
            under_way = [*dict.fromkeys(self._in_progress)]
            circle = " calls ".join([*under_way[under_way.index(key.text) :], key.text])
            raise Mistake(UNKNOWN_AGENT, name.span, f"the calls go round in a circle: {circle}", "remove one of them")

    def _of_project(self, find: Callable[[Scalar, Report], T], name: Scalar, report: Report) -> T | None:
        try:
            return find(name, report)
        except Mistake as mistake:
            if not mistake.diagnostic.message.startswith("there is no"):
                raise
            if self._workflow.agents is None and self._workflow.has("agents"):
                return None
            help = mistake.diagnostic.help
            if meant := closest(name.text, (key.text for key, _ in self._specs.values())):
                help = did_you_mean(name.text, meant)
            elif any(key.text == name.text for key, _ in self._workflow.tools or ()):
                help = f"for the tool, write 'tool: {name.text}'"
            elif not help.startswith(("did you", "write")):
                help = "define it under 'agents', or in a spec of its own"
            raise Mistake(UNKNOWN_AGENT, name.span, mistake.diagnostic.message, help) from None

    def _check(self, name: str) -> CheckedAgent | None:
        if name not in self._checked:
            checked = self._check_alone(name)
            self._checked[name] = self._linked(name) if checked and checked.spec.handoffs else checked
        return self._checked[name]

    def _linked(self, name: str) -> CheckedAgent | None:
        key, errors = self._specs[name][0], self._report.error_count
        self._in_progress.append(key.text)
        team = team_of(name, self._member)
        self._in_progress.pop()
        names = [member.agent.name for member in team.values()]
        if twice := next((each for each in names if names.count(each) > 1), None):
            message = f"the handoffs of '{key.text}' lead to two agents called '{twice}'"
            self._report.error(INVALID_HANDOFF, key.span, message, "rename the one in this file")
        is_whole = all(len(each.edges) == len([*(each.agent.spec.handoffs or ())]) for each in team.values())
        if not is_whole or self._report.error_count > errors:
            return None
        return link(name, team, self.project_context, self._report)

    def _member(self, path: str) -> Member:
        if path not in self._members:
            agent = self._alone[path]
            assert agent
            self._members[path] = check_edges(agent, self._handed_to, self.project_context, self._report)
        return self._members[path]

    def _check_alone(self, name: str) -> CheckedAgent | None:
        key, written = self._specs[name]
        if name not in self._alone and written:
            report, errors, spec = self._report, self._report.error_count, written.within(self._workflow, key)
            if not spec.has("model"):
                help = "add 'model: provider:name' to it, or to the top of the file for all of its agents"
                report.error(MISSING_KEY, key.span, f"'{key.text}' has no model", help)
            self._in_progress.append(key.text)
            checked = check_agent(spec, self.project_context, self._shared, report)
            self._in_progress.pop()
            self._alone[name] = None if report.error_count > errors and not has_cursor(key.span) else checked
        return self._alone.get(name)


def _folded(name: Scalar) -> str:
    """Many file systems do not tell capitals apart."""
    return legal_name(name.text, "agent").casefold()
