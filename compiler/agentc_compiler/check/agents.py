"""A project's agents, each checked once however many others call it."""

from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from types import MappingProxyType

from agentc_compiler.check.agent import check_agent
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.codes import DUPLICATE_AGENT
from agentc_compiler.check.shared import SharedFiles
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.check.tools.sub_agent.codes import UNKNOWN_AGENT
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.load import load_agent
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.codes import TOO_LARGE
from agentc_compiler.load.files import Files
from agentc_compiler.load.project import Project
from agentc_compiler.names import legal_name
from agentc_compiler.nodes import Scalar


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
    ) -> None:
        self._specs = specs
        self._reports = reports
        self._files = files
        self._finish = finish
        self.surroundings = Surroundings(project, files, self._called, locking)
        self.shared = SharedFiles(self.surroundings)
        self._checked: dict[str, CheckedAgent | None] = {}
        self._in_progress: list[str] = []
        self._paths = {legal_name(PurePosixPath(path).stem, "agent"): path for path in reports if path not in specs}
        self._paths |= {module: path for path, module in unloaded.items()}
        self._paths |= {spec.names[1]: path for path, spec in specs.items()}
        self._report_clashes()

    def check(self, path: str) -> CheckedAgent | None:
        """None if it has errors."""
        if path in self._specs and path not in self._checked:
            spec, report = self._specs[path], self._reports[path]
            self._in_progress.append(path)
            try:
                checked = check_agent(spec, self.surroundings, self.shared, report)
                if not report.error_count:
                    self._finish(checked, report)
                self._checked[path] = None if report.error_count else checked
            except RecursionError:
                if len(self._in_progress) > 1:
                    raise
                message = "this spec's types, imports or agents lead into each other too deeply to follow"
                report.error(TOO_LARGE, spec.span().file.span(), message, "shorten the chain")
                self._checked[path] = None
            finally:
                self._in_progress.pop()
        return self._checked.get(path)

    def _called(self, name: Scalar, report: Report) -> CheckedAgent | None:
        path = self._paths.get(legal_name(name.text, "agent"))
        if path is None:
            names = sorted(self._paths)
            meant = PurePosixPath(name.text).stem
            help = (
                f"write just its name, '{meant}'"
                if legal_name(meant, "agent") in names
                else suggestion(name.text, names)
            )
            raise Mistake(UNKNOWN_AGENT, name.span, f"there is no agent '{name.text}'", help)
        self._files.note_use(path, name.span)
        if path not in self._reports and (
            spec := load_agent(path, self._files, self._reports.setdefault(path, Report()))
        ):
            self._specs[path] = spec
        if path in self._in_progress:
            circle = [*self._in_progress[self._in_progress.index(path) :], path]
            message = f"the calls go round in a circle: {' calls '.join(self._specs[p].names[0] for p in circle)}"
            raise Mistake(UNKNOWN_AGENT, name.span, message, "remove one of these tools")
        callee = self.check(path)
        if callee is None:
            report.include(self._reports[path])
        return callee

    def _report_clashes(self) -> None:
        # Folded, because many file systems do not tell capitals apart.
        by_module: dict[str, list[str]] = {}
        for path, spec in self._specs.items():
            by_module.setdefault(spec.names[1].casefold(), []).append(path)
        for paths in by_module.values():
            for path in paths if len(paths) > 1 else ():
                spec, other = self._specs[path], paths[path == paths[0]]
                span = spec.name.span if spec.name else spec.span().file.span()
                message = f"this spec and {other} would both become the module '{spec.names[1]}'"
                self._reports[path].error(DUPLICATE_AGENT, span, message, "give one of them another 'name'")
