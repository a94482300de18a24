"""Shared files, each checked once however many specs import it."""

from pathlib import PurePosixPath

from agentc_compiler.check import codes
from agentc_compiler.check.checked import CheckedShared, Imports
from agentc_compiler.check.needs import check_needs_can_be_met
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.check.tools import check_tools, declare_tools
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.load import load_spec
from agentc_compiler.load.module_spec import ModuleSpec, SharedSpec
from agentc_compiler.names import legal_name
from agentc_compiler.nodes import Scalar
from agentc_compiler.source import SourceFile


class SharedFiles:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._project = surroundings.project
        self._files = surroundings.files
        self._checked: dict[str, tuple[CheckedShared | None, Report]] = {}
        self._in_progress: list[str] = []
        self._paths_by_module: dict[str, str] = {}

    def valid(self) -> list[CheckedShared]:
        """The files imported so far that have no errors, each after those that it imports."""
        return [shared for shared, report in self._checked.values() if shared and not report.error_count]

    def imports_of(self, spec: ModuleSpec, report: Report) -> Imports:
        """The mistakes of an imported file are added to `report`, since they stop its users too."""
        found: dict[str, tuple[CheckedShared, Scalar]] = {}
        owners: dict[str, str] = {}
        whole = spec.imports is not None or not spec.has("imports")
        for entry in spec.imports or ():
            try:
                shared = self._import(entry, report)
                for each in [*(each for each, _ in shared.declarations.imports.files), shared] if shared else ():
                    if each.path not in found:
                        _claim_names(each, owners, entry)
                        found[each.path] = each, entry
                whole &= shared is not None and _is_whole(shared)
            except Mistake as mistake:
                report.add(mistake.diagnostic)
                whole = False
        return Imports([(shared, entry.span) for shared, entry in found.values()], whole)

    def _import(self, entry: Scalar, report: Report) -> CheckedShared | None:
        file = self._files.mentioned(entry.text, entry.span)
        if not file.path.lower().endswith((".yaml", ".yml", ".json")):
            help = f"for text, write {{file: {entry.text}}} under 'instructions'"
            raise Mistake(codes.INVALID_IMPORT, entry.span, "'imports' takes YAML files with types and tools", help)
        if self._project.is_agent(file.path):
            help = "move what is shared to a file whose name starts with _, and import that"
            raise Mistake(codes.INVALID_IMPORT, entry.span, f"{file.path} is an agent, not a shared file", help)
        if file.path in self._in_progress:
            cycle = " imports ".join([*self._in_progress[self._in_progress.index(file.path) :], file.path])
            help = "move what both need to a third file, and keep an 'agent' tool out of files that its agent imports"
            raise Mistake(codes.INVALID_IMPORT, entry.span, f"the imports go round in a circle: {cycle}", help)
        module = self._module(file.path)
        if (other := self._paths_by_module.setdefault(module.casefold(), file.path)) != file.path:
            message = f"{file.path} and {other} would both become the module '{module}'"
            raise Mistake(codes.NAME_CLASH, entry.span, message, "rename one of the files")
        if file.path not in self._checked:
            self._in_progress.append(file.path)
            try:
                own = Report()
                self._checked[file.path] = self._check(file, module, own), own
            finally:
                self._in_progress.pop()
        shared, own = self._checked[file.path]
        report.include(own)
        return shared

    def _check(self, file: SourceFile, module: str, report: Report) -> CheckedShared | None:
        spec = load_spec(SharedSpec, file, report, PurePosixPath(file.path).name)
        if spec is None:
            return None
        declarations = declare_tools(spec, Signatures(spec, self.imports_of(spec, report), self._surroundings, report))
        check_needs_can_be_met(spec, report)
        scopes = Scopes(declarations, None, self._surroundings, report)
        return CheckedShared(module, declarations, check_tools(declarations, scopes, report), spec)

    def _module(self, path: str) -> str:
        """No agent's module starts with an underscore."""
        stem = PurePosixPath(path.removeprefix(f"{self._project.specs}/")).with_suffix("")
        return f"_{legal_name(str(stem), 'shared')}"


def _is_whole(shared: CheckedShared) -> bool:
    unreadable = shared.spec.has("types") and shared.spec.types is None
    return shared.declarations.imports.whole and not unreadable


def _claim_names(shared: CheckedShared, owners: dict[str, str], entry: Scalar) -> None:
    tools = (f"tool '{tool.python_name}'" for tool in shared.declarations.tools)
    for name in [*tools, *(f"type '{name}'" for name in [*shared.declarations.named, *shared.definitions])]:
        if (owner := owners.setdefault(name, shared.path)) != shared.path:
            message = f"both {owner} and {shared.path} define the {name}"
            raise Mistake(codes.NAME_CLASH, entry.span, message, "rename one, or have one file import the other")
