"""Shared files and their bundles, each checked once however many specs use it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from agentc_compiler.check import codes
from agentc_compiler.check.capabilities import check_capabilities
from agentc_compiler.check.capabilities.codes import UNKNOWN_CAPABILITY
from agentc_compiler.check.capabilities.conflicts import check_names, defined_bundles
from agentc_compiler.check.checked import CheckedShared, Imports
from agentc_compiler.check.needs import check_bundle_needs, check_needs, check_needs_can_be_met
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools import check_tools, declare_tools
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.diagnostics.wording import closest, reworded, suggestion
from agentc_compiler.project.layout import Project
from agentc_compiler.python.names import legal_name
from agentc_compiler.spec.capability import BUILT_INS, all_entries, inline_bundles
from agentc_compiler.spec.codes import NAME_CLASH
from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.spec.misindentation import load_spec
from agentc_compiler.spec.module import ModuleSpec, SharedSpec
from agentc_compiler.spec.reading.sections import Entries
from agentc_compiler.syntax.cursor import Known, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types.references import record

SHARED_SUFFIXES = (".yaml", ".yml", ".json")


class SharedFiles:
    def __init__(self, project_context: ProjectContext) -> None:
        self._project_context = project_context
        self._project = project_context.project
        self._files = project_context.files
        self._checked: dict[str, tuple[CheckedShared | None, Report]] = {}
        self._in_progress: list[str] = []
        self._paths_by_module: dict[str, str] = {}
        self._modules_by_file: dict[str, dict[str, None]] = {}
        self.met_circle = False

    def check_alone(self, path: str) -> list[Report]:
        """The report of the file, and then those of its bundles, as if a spec imported it and used them all."""
        user = Report(recording=True)
        with user.catching():
            if file := self._import(Scalar(path, path, SourceFile("").span()), user):
                for name in filter(None, (bundle.id for bundle in file.bundles.values())):
                    with user.catching():
                        self._use(name, [file], user)
        labels = (self._paths_by_module[module] for module in self._modules_by_file.get(path, ()))
        return [self._checked[label][1] for label in labels if label in self._checked] or [_within(path, user)]

    def checked(self, path: str) -> CheckedShared | None:
        return self._checked[path][0] if path in self._checked else None

    def forget(self, path: str) -> None:
        for module in self._modules_by_file.pop(path, ()):
            self._checked.pop(self._paths_by_module.pop(module), None)

    def valid(self) -> list[CheckedShared]:
        """Those used so far that have no errors, each after those that it imports."""
        return [shared for shared, report in self._checked.values() if shared and not report.error_count]

    def imports_of(self, spec: ModuleSpec, report: Report) -> Imports:
        """The mistakes of an imported file are added to `report`, since they stop its users too."""
        found = _Found(report, whole=spec.imports is not None or not spec.has("imports"))
        for entry in spec.imports or ():
            found.add(entry, self._import)
        imports, bare = self._with_bundles(spec, found), {entry.span for entry in spec.imports_without_tools}
        return replace(imports, files=[(_without_tools(f) if span in bare else f, span) for f, span in imports.files])

    def _with_bundles(self, spec: ModuleSpec, found: "_Found") -> Imports:
        files, all_known = [shared for shared, _ in found.modules.values()], found.whole
        for name in all_entries(spec.capabilities):
            if isinstance(name, Scalar):
                offer(name, "bundle", _capabilities(files))
            if isinstance(name, Scalar) and (all_known or any(name.text in shared.bundles for shared in files)):
                found.add(name, lambda name, report: self._use(name, files, report))
        return Imports([(shared, entry.span) for shared, entry in found.modules.values()], found.whole)

    def _import(self, entry: Scalar, report: Report) -> CheckedShared | None:
        file = self._files.mentioned(entry.text, entry.span)
        if not file.path.lower().endswith(SHARED_SUFFIXES):
            help = f"for text, write {{file: {entry.text}}} under 'instructions'"
            raise Mistake(codes.INVALID_IMPORT, entry.span, "'imports' takes YAML files with types and tools", help)
        if self._project.is_agent(file.path):
            help = "move what is shared to a file whose name starts with _, and import that"
            raise Mistake(codes.INVALID_IMPORT, entry.span, f"{file.path} is an agent, not a shared file", help)
        record(report, "file", file.path, entry.span, file.span())
        module = shared_module(file.path, self._project)
        return self._once(file.path, file.path, module, entry, report, lambda own: self._check_file(file, module, own))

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
                help = reworded(suggestion(name.text, known), "add the file that defines it to 'imports', or ")
            raise Mistake(UNKNOWN_CAPABILITY, name.span, message, help)
        if len(owners) > 1:
            message = f"both {owners[0].path} and {owners[1].path} define the bundle '{name.text}'"
            raise Mistake(NAME_CLASH, name.span, message, "rename one of them")
        [file] = owners
        label, module = f"'{name.text}' of {file.path}", bundle_module(file.module, name.text)
        record(report, "bundle", name.text, name.span, (file.bundles[name.text].id or name).span)
        return self._once(
            file.path, label, module, name, report, lambda own: self._check_bundle(file, name, module, own)
        )

    def _once(
        self,
        path: str,
        label: str,
        module: str,
        entry: Scalar,
        report: Report,
        check: Callable[[Report], CheckedShared | None],
    ) -> CheckedShared | None:
        if label in self._in_progress:
            self.met_circle = True
            cycle = " imports ".join([*self._in_progress[self._in_progress.index(label) :], label])
            help = "move what both need to a third file, and keep an 'agent' tool out of files that its agent imports"
            raise Mistake(codes.INVALID_IMPORT, entry.span, f"the imports go round in a circle: {cycle}", help)
        if (other := self._paths_by_module.setdefault(module.casefold(), label)) != label:
            message = f"{label} and {other} would both become the module '{module}'"
            raise Mistake(NAME_CLASH, entry.span, message, "rename one of the files")
        self._modules_by_file.setdefault(path, {})[module.casefold()] = None
        if label not in self._checked:
            self._in_progress.append(label)
            try:
                own = Report(recording=report.references is not None)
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
        declarations = declare_tools(
            spec, Signatures(spec, self.imports_of(spec, report), self._project_context, report)
        )
        tools = check_tools(declarations, self._project_context.scopes(declarations, None, report), report)
        return CheckedShared(module, declarations, tools, [], spec, defined_bundles(written, report))

    def _check_bundle(self, file: CheckedShared, name: Scalar, module: str, report: Report) -> CheckedShared:
        """As a file that imports the one which defines it, and holds only the bundle."""
        bundle = file.bundles[name.text]
        groups = [file.spec.deps, *(each.deps for each in reversed(inline_bundles([bundle])))]
        deps = Entries({key.text: (key, dep) for group in groups for key, dep in group or ()}.values())
        emptied = dict.fromkeys(("types", "tools", "toolsets"), Entries[FieldSpec]())
        spec = file.spec.model_copy(update={**emptied, "deps": deps, "capabilities": [bundle]})
        record(report, "bundle", name.text, (bundle.id or name).span, (bundle.id or name).span)
        found = _Found(report, whole=True)
        found.add(bundle.id or name, lambda *_: file)
        signatures = Signatures(spec, self._with_bundles(spec, found), self._project_context, report)
        check_bundle_needs(spec, signatures)
        declarations = declare_tools(spec, signatures)
        check_needs(declarations, report, bundles_only=True)
        scopes = self._project_context.scopes(declarations, None, report)
        tools, capabilities = (
            check_tools(declarations, scopes, report),
            check_capabilities([bundle], declarations, scopes),
        )
        return CheckedShared(module, declarations, tools, capabilities, spec, {}, name.text)


def _capabilities(files: list[CheckedShared]) -> Iterator[Known]:
    for shared in files:
        for name, bundle in shared.bundles.items():
            yield Known(name, shared.path, bundle.description.text if bundle.description else None)
    yield from (Known(name, "built in", description) for name, description in BUILT_INS.items())


def shared_module(path: str, project: Project) -> str:
    stem = PurePosixPath(path.removeprefix(f"{project.specs}/")).with_suffix("")
    return f"_{legal_name(str(stem), 'shared')}"  # No agent's module starts with an underscore.


def bundle_module(of_file: str, bundle: str) -> str:
    return f"{of_file}_{legal_name(bundle, 'bundle')}"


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
                raise Mistake(NAME_CLASH, entry.span, message, "rename one, or have one file import the other")


def _within(path: str, report: Report) -> Report:
    """What is wrong with a file that could not be read, without what is wrong with mentioning it."""
    own = Report()
    own.extend(found for found in report.diagnostics if found.span.file.path == path)
    return own


def _without_tools(shared: CheckedShared) -> CheckedShared:
    return replace(shared, tools=[], declarations=replace(shared.declarations, tools=[]))


def _is_whole(shared: CheckedShared) -> bool:
    unreadable = shared.spec.has("types") and shared.spec.types is None
    return shared.declarations.imports.whole and not unreadable
