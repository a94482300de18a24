"""The project's Python files that some modules lead to. Nothing is imported to find them."""

import ast
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentc_commands.package.refusal import CannotPackage


class PythonFiles:
    def __init__(self, import_roots: Sequence[Path]) -> None:
        self._roots = import_roots
        self.files: set[Path] = set()
        self.foreign: dict[str, Path | None] = {}
        """The top-level modules from outside the project and the standard library, each with a file that needs it."""

    def add_module(self, name: str, importer: Path | None = None, script_folder: Path | None = None) -> None:
        top, *rest = name.split(".")
        if top in sys.stdlib_module_names or top == "__main__":
            return
        roots = [*filter(None, [script_folder]), *self._roots]
        # As in Python, a folder without __init__.py counts only if no root has a module of that name.
        regular = [root for root in roots if _file_of(root / top)][:1]
        if not regular:
            self.foreign.setdefault(top, importer)
        for root in regular or roots:
            if self._add_below(root, [top, *rest], script_folder):
                self.foreign.pop(top, None)

    def add_script(self, file: Path) -> None:
        """One that is run as a program, and so can import the files beside it."""
        self._add_file(file, file.parent)

    def _add_below(self, folder: Path, names: Sequence[str], script_folder: Path | None) -> bool:
        files = [file for end in range(len(names)) if (file := _file_of(folder.joinpath(*names[: end + 1])))]
        for file in files:
            self._add_file(file, script_folder)
        return bool(files)

    def _add_file(self, file: Path, script_folder: Path | None) -> None:
        if file in self.files:
            return
        self.files.add(file)
        try:
            tree = ast.parse(file.read_bytes())
        except (SyntaxError, ValueError) as error:
            raise CannotPackage(f"{file} is not valid Python: {error}") from None
        for level, name in _imports(tree):
            if not level:
                self.add_module(name, file, script_folder)
            elif level <= len(file.parents):
                self._add_below(file.parents[level - 1], ["", *name.split(".")], script_folder)


def _file_of(module: Path) -> Path | None:
    return next(filter(Path.is_file, (module / "__init__.py", module.parent / f"{module.name}.py")), None)


def _imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Each one's leading dots and name. Those inside functions count, and those for type checkers do not."""
    pending = [node]
    while pending:
        match node := pending.pop():
            case ast.If(test=ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING")):
                pending += node.orelse
                continue
            case ast.Import():
                yield from ((0, alias.name) for alias in node.names)
            case ast.ImportFrom():
                yield from ((node.level, f"{node.module or ''}.{alias.name}".lstrip(".")) for alias in node.names)
            case ast.Call(
                func=ast.Name(id="import_module" | "__import__") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ):
                yield len(name) - len(name.lstrip(".")), name.lstrip(".")
        pending += ast.iter_child_nodes(node)
