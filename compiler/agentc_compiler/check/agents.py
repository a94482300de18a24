"""A project's agents, each checked once however many others call it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from types import MappingProxyType

from agentc_compiler.check.agent import check_agent
from agentc_compiler.check.agent_index import AgentIndex
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.codes import DUPLICATE_AGENT
from agentc_compiler.check.fit.prices import check_prices
from agentc_compiler.check.handoffs.codes import INVALID_HANDOFF
from agentc_compiler.check.handoffs.linking import check_edges, link
from agentc_compiler.check.handoffs.team import Member, team_of
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.check.shared import SharedFiles
from agentc_compiler.check.tools.codes import UNKNOWN_AGENT
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.load import load_agent
from agentc_compiler.python.names import legal_name
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.workflow import WorkflowSpec
from agentc_compiler.syntax.codes import TOO_LARGE
from agentc_compiler.syntax.cursor import Known, has_cursor, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types.references import record


class Agents:
    """`reports` has one for each spec's path, even an unreadable one. `finish` takes a valid agent further.

    `unloaded` has the modules of further specs, by path. One of them joins `specs` and `reports` if it is called.
    """

    def __init__(
        self,
        specs: dict[str, AgentSpec],
        reports: dict[str, Report],
        project: Project,
        files: Files,
        finish: Callable[[CheckedAgent, Report], None],
        *,
        locking: bool = False,
        unloaded: Mapping[str, str] = MappingProxyType({}),
        recording: bool = False,
    ) -> None:
        self._specs = specs
        self.reports = reports
        self._files = files
        self._finish = finish
        self._recording = recording
        self.project_context = ProjectContext(project, files, self._called, self._team, locking)
        self.shared = SharedFiles(self.project_context)
        self._checked: dict[str, CheckedAgent | None] = {}
        self._alone: dict[str, CheckedAgent] = {}
        """Without what their handoffs lead to."""
        self._unfinished: list[str] = []
        """Those that are being checked alone."""
        self._members: dict[str, Member] = {}
        self._in_progress: list[str] = []
        self._met_circle = False
        self.index = AgentIndex()
        for path, module in unloaded.items():
            self.index.put(path, module)
        for path in reports:
            self.index.put(path, specs[path].names[1] if path in specs else None)

    @property
    def met_circle(self) -> bool:
        """Or a chain too long to follow. What is reported then depends on the order of the checks."""
        return self._met_circle or self.shared.met_circle

    def load(self, path: str) -> AgentSpec | None:
        if path not in self.reports:
            self.reports[path] = Report(recording=self._recording)
            if spec := load_agent(path, self._files, self.reports[path]):
                self._specs[path] = spec
        return self._specs.get(path)

    def forget(self, path: str) -> None:
        """This spec or shared file is read and checked again when it is next needed."""
        for known in (self._specs, self.reports, self._checked, self._alone, self._members):
            known.pop(path, None)
        self.shared.forget(path)

    def start_over(self) -> None:
        """Forgets the lock and the shared files."""
        self.project_context = replace(self.project_context)
        self.shared = SharedFiles(self.project_context)
        self._met_circle = False

    def check_shared(self, path: str) -> list[Report]:
        try:
            return self.shared.check_alone(path)
        except RecursionError:  # The specs that import it report this.
            self._met_circle = True
            return []

    def check(self, path: str) -> CheckedAgent | None:
        """None if it has errors."""
        if path not in self._checked and (spec := self.load(path)):
            report = self.reports[path]
            record(report, "agent", spec.names[1], spec.named_at, spec.named_at)
            if other := self.index.rival(path):
                message = f"this spec and {other} would both become the module '{spec.names[1]}'"
                report.error(DUPLICATE_AGENT, spec.named_at, message, "give one of them another 'name'")
            self._in_progress.append(path)
            try:
                checked = self._check_alone(path)
                if spec.handoffs:
                    checked = self._linked(path) or checked
                if not report.error_count:
                    check_prices(checked, partial(self._known, asker=path), report)
                if not report.error_count:
                    self._finish(checked, report)
                if report.error_count and spec.handoffs:
                    self._fail_those_that_reach(path)
                self._checked[path] = None if report.error_count else checked
            except RecursionError:
                self._met_circle = True
                if len(self._in_progress) > 1:
                    raise
                message = "this spec's types, imports or agents lead into each other too deeply to follow"
                report.error(TOO_LARGE, spec.span().file.span(), message, "shorten the chain")
                self._checked[path] = None
            finally:
                self._in_progress.pop()
        return self._checked.get(path)

    def _known(self, module: str, asker: str) -> CheckedAgent | None:
        return self._checked.get(self.index.path_of(module, asker) or "")

    def _check_alone(self, path: str) -> CheckedAgent:
        if (checked := self._alone.get(path)) is None:
            self._unfinished.append(path)
            try:
                checked = self._checked_spec(self._specs[path], self.reports[path])
            finally:
                self._unfinished.pop()
            self._alone[path] = checked
        return checked

    def _linked(self, path: str) -> CheckedAgent | None:
        """None if it, or an agent that it can reach, has errors."""
        report, team = self.reports[path], team_of(path, self._member)
        paths = [*team]
        is_sound = not any(self.reports[each].error_count for each in paths) or has_cursor(self._specs[path].span())
        linked = link(path, team, self.project_context, report) if is_sound else None
        for each in paths[1:]:
            if each not in self._in_progress:
                self.check(each)
            if self.reports[each].error_count:
                report.include(self.reports[each])
        return linked

    def _member(self, path: str) -> Member:
        if path not in self._members:
            report = self.reports[path]
            find = partial(self._handed_to, report=report)
            self._members[path] = check_edges(self._check_alone(path), find, self.project_context, report)
        return self._members[path]

    def _team(self, name: Scalar, report: Report) -> dict[str, Member]:
        path, target = self._handed_to(name, report)
        return team_of(path, self._member) if target and self._called(name, report) else {}

    def _fail_those_that_reach(self, path: str) -> None:
        """In a circle of handoffs, they were finished before this one's mistakes were all known."""
        self._met_circle = True
        module = self._specs[path].names[1]
        for other, checked in self._checked.items():
            if checked and any(each.agent.module == module for each in checked.reached):
                self.reports[other].include(self.reports[path])
                self._checked[other] = None

    def _handed_to(self, name: Scalar, report: Report) -> tuple[str, CheckedAgent | None]:
        path = self._path_of(name, report)
        if (spec := self._specs.get(path)) and spec.has("steps"):
            message = f"'{name.text}' is a workflow, which cannot take over a conversation"
            raise Mistake(INVALID_HANDOFF, name.span, message, f"call it as a tool with 'agent: {name.text}'")
        if path in self._unfinished:
            self._met_circle = True
            message = f"'{name.text}' calls this agent as a tool, so the calls would go round in a circle"
            raise Mistake(INVALID_HANDOFF, name.span, message, "remove this handoff, or make that tool a handoff too")
        target = self._check_alone(path) if spec else None
        if self.reports[path].error_count and self.reports[path] is not report:
            report.include(self.reports[path])
            return path, None
        return path, target

    def _path_of(self, name: Scalar, report: Report) -> str:
        others = (each for each in self.index.entries.items() if each[0] != name.span.file.path)
        offer(name, "agent", (Known(entry.module, path) for path, entry in others))
        path = self.index.path_of(legal_name(name.text, "agent"), name.span.file.path)
        if path is None:
            names = self.index.modules(name.span.file.path)
            meant = PurePosixPath(name.text).stem
            help = (
                f"write just its name, '{meant}'"
                if legal_name(meant, "agent") in names
                else suggestion(name.text, names)
            )
            raise Mistake(UNKNOWN_AGENT, name.span, f"there is no agent '{name.text}'", help)
        self._files.note_use(path, name.span)
        if spec := self.load(path):
            record(report, "agent", spec.names[1], name.span, spec.named_at)
        return path

    def _checked_spec(self, spec: AgentSpec, report: Report) -> CheckedAgent:
        if not isinstance(spec, WorkflowSpec):
            return check_agent(spec, self.project_context, self.shared, report)
        from agentc_compiler.check.workflow import check_workflow  # Only projects with workflows wait for it.

        return check_workflow(spec, self.project_context, self.shared, report)

    def _called(self, name: Scalar, report: Report) -> CheckedAgent | None:
        path = self._path_of(name, report)
        if path in self._in_progress or path in self._unfinished:
            under_way = [*dict.fromkeys([*self._in_progress, *self._unfinished])]
            self._met_circle = True
            circle = [*under_way[under_way.index(path) :], path]
            message = f"the calls go round in a circle: {' calls '.join(self._specs[p].names[0] for p in circle)}"
            raise Mistake(UNKNOWN_AGENT, name.span, message, "remove one of these tools or steps")
        callee = self.check(path)
        if callee is None:
            report.include(self.reports[path])
        return callee or (self._alone.get(path) if has_cursor(name.span) else None)
