"""Which files are imported as shared files, known without checking any."""

from collections import defaultdict

from agentc_compiler.check.shared import SHARED_SUFFIXES, bundle_module, shared_module
from agentc_compiler.diagnostics import Report
from agentc_compiler.project.files import Files, from_root
from agentc_compiler.project.layout import Project
from agentc_compiler.spec.capability import inline_bundles
from agentc_compiler.spec.misindentation import load_spec
from agentc_compiler.spec.module import ModuleSpec, SharedSpec


class ImportIndex:
    """Each change gives the files that nothing imports any more."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._imports: dict[str, set[str]] = {}
        self._importers: defaultdict[str, set[str]] = defaultdict(set)
        self._modules: dict[str, set[str]] = {}
        self._owners: defaultdict[str, set[str]] = defaultdict(set)
        self.contested: set[str] = set()
        """The modules that more than one file, or its bundles, could become."""

    def is_shared(self, path: str) -> bool:
        return bool(self._importers.get(path))

    def put(self, path: str, spec: ModuleSpec | None) -> set[str]:
        dropped, pending = set(), [(path, spec)]
        while pending:
            path, spec = pending.pop()
            before, self._imports[path] = self._imports.get(path, set()), self._imported_by(spec)
            for imported in self._imports[path] - before:
                self._importers[imported].add(path)
                if imported not in self._modules:
                    pending.append((imported, self._load(imported)))
            for imported in before - self._imports[path]:
                self._importers[imported].remove(path)
                dropped.add(imported)
        dropped = {each for each in dropped if not self.is_shared(each)}
        for each in [*dropped]:
            self._claim(each, set())
            dropped |= self.put(each, None)
        return dropped

    def reload(self, path: str) -> set[str]:
        """For a shared file."""
        return self.put(path, self._load(path))

    def _imported_by(self, spec: ModuleSpec | None) -> set[str]:
        paths = (from_root(entry.text, entry.span) for entry in (spec.imports if spec else None) or ())
        return {path for path in paths if path.lower().endswith(SHARED_SUFFIXES) and not self._project.is_agent(path)}

    def _load(self, path: str) -> SharedSpec | None:
        spec, report, module = None, Report(), shared_module(path, self._project)
        with report.catching():
            spec = load_spec(SharedSpec, Files(self._project.tree).read(path), report)
        bundles = inline_bundles(spec.capabilities) if spec else ()
        self._claim(path, {module, *(bundle_module(module, bundle.id.text) for bundle in bundles if bundle.id)})
        return spec

    def _claim(self, path: str, modules: set[str]) -> None:
        before, now = self._modules.pop(path, set()), {module.casefold() for module in modules}
        if now:
            self._modules[path] = now
        for module in before ^ now:
            self._owners[module] ^= {path}
        self.contested = {module for module in self.contested | now if len(self._owners[module]) > 1}
