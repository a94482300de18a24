"""Shared files and their bundles, each checked once however many specs use it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from agentc_compiler.check import codes
from agentc_compiler.check.capabilities import check_capabilities
from agentc_compiler.check.capabilities.codes import UNKNOWN_CAPABILITY
from agentc_compiler.check.capabilities.whole import check_names, defined_bundles
from agentc_compiler.check.checked import CheckedShared, Imports
from agentc_compiler.check.needs import check_bundle_needs, check_needs, check_needs_can_be_met
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.check.tools import check_tools, declare_tools
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import closest, suggestion
from agentc_compiler.load import load_spec
from agentc_compiler.load.capability_spec import BUILT_INS, all_entries, inline_bundles
from agentc_compiler.load.field_spec import FieldSpec
from agentc_compiler.load.module_spec import ModuleSpec, SharedSpec
from agentc_compiler.load.sections import Entries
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
        """Those used so far that have no errors, each after those that it imports."""
        return [shared for shared, report in self._checked.values() if shared and not report.error_count]

    def imports_of(self, spec: ModuleSpec, report: Report) -> Imports:
        """The mistakes of an imported file are added to `report`, since they stop its users too."""
        found = _Found(report, whole=spec.imports is not None or not spec.has("imports"))
        for entry in spec.imports or ():
            found.add(entry, self._import)
        return self._with_bundles(spec, found)

    def _with_bundles(self, spec: ModuleSpec, found: "_Found") -> Imports:
        files, all_known = [shared for shared, _ in found.modules.values()], found.whole
        for name in all_entries(spec.capabilities):
            if isinstance(name, Scalar) and (all_known or any(name.text in shared.bundles for shared in files)):
                found.add(name, lambda name, report: self._use(name, files, report))
        return Imports([(shared, entry.span) for shared, entry in found.modules.values()], found.whole)

    def _import(self, entry: Scalar, report: Report) -> CheckedShared | None:
        file = self._files.mentioned(entry.text, entry.span)
        if not file.path.lower().endswith((".yaml", ".yml", ".json")):
            help = f"for text, write {{file: {entry.text}}} under 'instructions'"
            raise Mistake(codes.INVALID_IMPORT, entry.span, "'imports' takes YAML files with types and tools", help)
        if self._project.is_agent(file.path):
            help = "move what is shared to a file whose name starts with _, and import that"
            raise Mistake(codes.INVALID_IMPORT, entry.span, f"{file.path} is an agent, not a shared file", help)
        stem = PurePosixPath(file.path.removeprefix(f"{self._project.specs}/")).with_suffix("")
        module = f"_{legal_name(str(stem), 'shared')}"  # No agent's module starts with an underscore.
        return self._once(file.path, module, entry, report, lambda own: self._check_file(file, module, own))

    def _use(self, name: Scalar, files: list[CheckedShared], report: Report) -> CheckedShared | None:
        owners = [shared for shared in files if name.text in shared.bundles]
        if not owners:
            known = [*(bundle for shared in files for bundle in shared.bundles), *BUILT_INS]
            message = f"'{name.text}' is neither a built-in nor a bundle of an imported file"
            if ":" in name.text:
                help = f"for a class of your own, write '- python: {name.text}'"
            elif files or closest(name.text, known):
                help = suggestion(name.text, known)
            else:
                help = f"add the file that defines it to 'imports', or {suggestion(name.text, known)}"
            raise Mistake(UNKNOWN_CAPABILITY, name.span, message, help)
        if len(owners) > 1:
            message = f"both {owners[0].path} and {owners[1].path} define the bundle '{name.text}'"
            raise Mistake(codes.NAME_CLASH, name.span, message, "rename one of them")
        [file] = owners
        label, module = f"'{name.text}' of {file.path}", f"{file.module}_{legal_name(name.text, 'bundle')}"
        return self._once(label, module, name, report, lambda own: self._check_bundle(file, name, module, own))

    def _once(
        self, label: str, module: str, entry: Scalar, report: Report, check: Callable[[Report], CheckedShared | None]
    ) -> CheckedShared | None:
        if label in self._in_progress:
            cycle = " imports ".join([*self._in_progress[self._in_progress.index(label) :], label])
            help = "move what both need to a third file, and keep an 'agent' tool out of files that its agent imports"
            raise Mistake(codes.INVALID_IMPORT, entry.span, f"the imports go round in a circle: {cycle}", help)
        if (other := self._paths_by_module.setdefault(module.casefold(), label)) != label:
            message = f"{label} and {other} would both become the module '{module}'"
            raise Mistake(codes.NAME_CLASH, entry.span, message, "rename one of the files")
        if label not in self._checked:
            self._in_progress.append(label)
            try:
                own = Report()
                self._checked[label] = check(own), own
            finally:
                self._in_progress.pop()
        shared, own = self._checked[label]
        report.include(own)
        return shared

    def _check_file(self, file: SourceFile, module: str, report: Report) -> CheckedShared | None:
        written = load_spec(SharedSpec, file, report, PurePosixPath(file.path).name)
        if written is None:
            return None
        check_names(written, report)
        check_needs_can_be_met(written, report)
        spec = written.model_copy(update={"capabilities": []})
        declarations = declare_tools(spec, Signatures(spec, self.imports_of(spec, report), self._surroundings, report))
        tools = check_tools(declarations, Scopes(declarations, None, self._surroundings, report), report)
        return CheckedShared(module, declarations, tools, [], spec, defined_bundles(written, report))

    def _check_bundle(self, file: CheckedShared, name: Scalar, module: str, report: Report) -> CheckedShared:
        """As a file that imports the one which defines it, and holds only the bundle."""
        bundle = file.bundles[name.text]
        groups = [file.spec.deps, *(each.deps for each in reversed(inline_bundles([bundle])))]
        deps = Entries({key.text: (key, dep) for group in groups for key, dep in group or ()}.values())
        emptied = dict.fromkeys(("types", "tools", "toolsets"), Entries[FieldSpec]())
        spec = file.spec.model_copy(update={**emptied, "deps": deps, "capabilities": [bundle]})
        found = _Found(report, whole=True)
        found.add(bundle.id or name, lambda *_: file)
        signatures = Signatures(spec, self._with_bundles(spec, found), self._surroundings, report)
        check_bundle_needs(spec, signatures)
        declarations = declare_tools(spec, signatures)
        check_needs(declarations, report, bundles_only=True)
        scopes = Scopes(declarations, None, self._surroundings, report)
        tools, capabilities = check_tools(declarations, scopes, report), check_capabilities([bundle], scopes)
        return CheckedShared(module, declarations, tools, capabilities, spec, {}, name.text)


@dataclass
class _Found:
    """What a file uses, directly or not, each with the entry that brings it in."""

    report: Report
    whole: bool
    modules: dict[str, tuple[CheckedShared, Scalar]] = field(default_factory=dict)
    _owners: dict[str, str] = field(default_factory=dict)

    def add(self, entry: Scalar, resolve: Callable[[Scalar, Report], CheckedShared | None]) -> None:
        try:
            shared = resolve(entry, self.report)
            for each in [*(each for each, _ in shared.declarations.imports.files), shared] if shared else ():
                if each.path not in self.modules:
                    self._claim_names(each, entry)
                    self.modules[each.path] = each, entry
            self.whole &= shared is not None and _is_whole(shared)
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
            self.whole = False

    def _claim_names(self, shared: CheckedShared, entry: Scalar) -> None:
        tools = (f"tool '{tool.python_name}'" for tool in shared.declarations.tools)
        for name in [*tools, *(f"type '{name}'" for name in [*shared.declarations.named, *shared.definitions])]:
            if (owner := self._owners.setdefault(name, shared.path)) != shared.path:
                message = f"both {owner} and {shared.path} define the {name}"
                raise Mistake(codes.NAME_CLASH, entry.span, message, "rename one, or have one file import the other")


def _is_whole(shared: CheckedShared) -> bool:
    unreadable = shared.spec.has("types") and shared.spec.types is None
    return shared.declarations.imports.whole and not unreadable
