"""The checked files of a project, each kept until something that went into it changes."""

from collections.abc import Iterable

from agentc_compiler.analysis.imports import ImportIndex
from agentc_compiler.analysis.skim import skim
from agentc_compiler.check.agents import Agents
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.fit import check_fit
from agentc_compiler.diagnostics import Report
from agentc_compiler.emit.agent import emit_agent
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.formatting import formatted
from agentc_compiler.emit.shared import emit_shared
from agentc_compiler.ir.agent import Agent
from agentc_compiler.lower.agent import lower_agent
from agentc_compiler.lower.module import lower_module
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.project.lock import LOCK_FILE


class Checks:
    def __init__(self, project: Project) -> None:
        """Skims each spec, for its name and its imports."""
        self.project = project
        self._files = Files(project.tree)
        self._agents = Agents({}, {}, project, self._files, self._finish, recording=True)
        self.index = self._agents.index
        self._specs = self.index.entries
        self._imports = ImportIndex(project)
        self._unchecked: set[str] = set()
        self._skimmed: set[str] = set()
        self._lowered: dict[str, Agent] = {}
        self._emitted: dict[str, EmittedModule] = {}
        self._in_build_order = False
        self.update({project.specs})

    @property
    def spec_paths(self) -> list[str]:
        return sorted(self._specs)

    @property
    def unchecked(self) -> list[str]:
        return sorted(self._unchecked)

    def is_module(self, path: str) -> bool:
        """Whether it is a spec or a shared file, and so is checked by itself."""
        return path in self._specs or self._imports.is_shared(path)

    def update(self, changed: set[str]) -> None:
        """Takes files and folders. Checks nothing."""
        if self._in_build_order or any(path == LOCK_FILE or path.endswith(".py") for path in changed):
            self._forget_all()
        added, removed = set[str](), set[str]()
        if any(path == self.project.specs or self.project.tree.is_folder(path) for path in changed):
            paths = set(self.project.spec_paths())
            added, removed = paths - self._specs.keys(), self._specs.keys() - paths
        self._forget(changed := changed | added | removed)
        affected = set()
        for path in changed:
            if path in removed:
                affected |= self._agents.index.remove(path) | self._imports.put(path, None)
                self._unchecked.discard(path)
            elif path in added or path in self._specs:
                affected |= self._index(path, skimming=True)
            elif self._imports.is_shared(path):
                affected |= self._imports.reload(path)
        # Which of two specs has a name depends on whether they can be read to their ends.
        contested = {each for path in changed for each in self._agents.index.namesakes(path)}
        for path in self._skimmed & contested:
            affected |= self._index(path)
        self._forget(affected - changed)

    def reports(self, path: str) -> list[Report]:
        """Of a spec, or of a shared file and its bundles."""
        if not self._in_build_order:
            if not self._imports.contested:
                self._check(path)
            # Where a circle or a clash of shared modules is reported depends on which spec meets it first.
            if self._imports.contested or self._agents.met_circle:
                self._forget_all()
                self._in_build_order = True
                for each in self.spec_paths:
                    self._check(each)
        return self._check(path)

    def users(self, path: str) -> list[str]:
        """The specs and shared files that use it, directly or not, and itself if it is one."""
        while self._unchecked:
            self.reports(self._unchecked.pop())
        return self.spec_paths if path == LOCK_FILE else sorted(filter(self.is_module, self._files.users([path])))

    def used_by(self, path: str) -> list[str]:
        """The files that a spec or a shared file uses, directly or not."""
        return self._files.used_by(path) if self.is_module(path) and self.reports(path) else []

    def compiled(self, path: str) -> EmittedModule | None:
        reports = self.reports(path) if self.is_module(path) else []
        if not reports or reports[0].error_count:
            return None
        if path not in self._emitted:
            if path in self._specs:
                [self._emitted[path]] = formatted([emit_agent(self._lowered[path])])
            elif shared := self._agents.shared.checked(path):
                [self._emitted[path]] = formatted([emit_shared(lower_module(shared, shared.spec))])
        return self._emitted.get(path)

    def modules(self, path: str) -> list[EmittedModule]:
        if path not in self._specs or not self.compiled(path):
            return []
        agents = {
            each: own for each in self._files.used_by(path) if each in self._specs and (own := self.compiled(each))
        }
        checked = filter(None, map(self._agents.check, agents))
        users = (user for agent in checked for user in (*agent.local_agents, agent))
        shared = {each.module: each for user in users for each, _ in user.declarations.imports.files}
        parts = (part for agent in agents.values() for part in (agent, *agent.local_agents))
        return [*formatted([emit_shared(lower_module(each, each.spec)) for each in shared.values()]), *parts]

    def _index(self, path: str, *, skimming: bool = False) -> set[str]:
        """Gives the files whose answers may change."""
        if spec := skim(path, self._files) if skimming else None:
            self._skimmed.add(path)
        else:
            spec = self._agents.load(path)
            self._skimmed.discard(path)
        self._unchecked.add(path)
        return self._agents.index.put(path, spec.names[1] if spec else None) | self._imports.put(path, spec)

    def _check(self, path: str) -> list[Report]:
        if path not in self._specs:
            return self._agents.check_shared(path)
        self._unchecked.discard(path)
        self._agents.check(path)
        return [self._agents.reports[path]]

    def _finish(self, checked: CheckedAgent, report: Report) -> None:
        self._lowered[checked.spec.span().file.path] = agent = lower_agent(checked)
        check_fit(agent, checked, report)

    def _forget(self, paths: Iterable[str]) -> None:
        for path in self._files.users(paths):
            self._files.forget(path)
            self._agents.forget(path)
            self._lowered.pop(path, None)
            self._emitted.pop(path, None)
            if path in self._specs:
                self._unchecked.add(path)

    def _forget_all(self) -> None:
        self._forget([*self._specs, *self._emitted])
        self._agents.start_over()
        self._in_build_order = False
