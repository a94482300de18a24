"""Names that no spec defines: models, the project's files, and its Python functions."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from agentc_compiler.analysis.completion.item import Offer, escaped
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.project.files import Files, from_root
from agentc_compiler.project.layout import Project
from agentc_runtime.for_compiler import PROVIDERS, current_models

ColumnsOf = Callable[[Path, str | None, str | None], Sequence[str]]
"""Gives the columns of a file of rows, from its path, its sheet and its encoding. The commands read such files."""


def models(project: Project, mention: Span) -> Iterator[Offer]:
    """Those that the project names come first. Only those that its policy allows."""
    listed = [name for name in project.policy.models or () if "*" not in name]
    for name in [*listed, *project.models, *current_models()]:
        with suppress(Mistake):
            project.policy.refuse_model(name, mention)
            yield Offer(name, "model", "", _needs(name.partition(":")[0]))
    for provider in PROVIDERS:
        patterns = project.policy.models
        if patterns is None or any(each.startswith(("*", f"{provider}:")) and "*" in each for each in patterns):
            yield Offer(f"{provider}:", "model", "any of its models", _needs(provider), f"{provider}:${{1:name}}")


def _needs(provider: str) -> str:
    known = PROVIDERS.get(provider)
    return f"It needs a key in {known.api_key_envs[0]}." if known and known.needs_key else ""


def files(project: Project, typed: str, mention: Span) -> Iterator[Offer]:
    """Those in the folder that is typed so far."""
    start, _, last = typed.rpartition("/")
    folder = from_root(start, mention)
    if not project.tree.is_inside(folder):
        return
    for name in project.tree.names_in(folder):
        path = str(PurePosixPath(folder, name))
        if not name.startswith(".") and path != mention.file.path and not project.is_agent(path):
            yield Offer(name, "file", typed=len(last))
    for name in project.tree.folders_in(folder):
        if not name.startswith((".", "__")):
            yield Offer(name, "folder", "", "", f"{escaped(name)}/", reopen=True, typed=len(last))


def python_names(project: Project, typed: str) -> Iterator[Offer]:
    """The next part of `package.module:name`, among the project's own code. Nothing is imported."""
    *packages, last = re.split("[.:]", typed)
    if not all(part.isidentifier() for part in packages):
        return
    for root in project.import_roots:
        path = PurePosixPath(root.relative_to(project.root), *packages)
        if ":" in typed:
            yield from (
                Offer(name, "variable", "", about, typed=len(last))
                for file in (f"{path}.py", f"{path}/__init__.py")
                for name, about in _definitions(project, file)
            )
            continue
        for name in project.tree.names_in(str(path)):
            if name.endswith(".py") and name[:-3].isidentifier() and not name.startswith("_"):
                yield Offer(name[:-3], "file", "", "", f"{name[:-3]}:", reopen=True, typed=len(last))
        for name in project.tree.folders_in(str(path)):
            is_own = name.isidentifier() and str(path / name) != project.generated
            if is_own and any(each.endswith(".py") for each in project.tree.names_in(str(path / name))):
                yield Offer(name, "folder", "", "", f"{name}.", reopen=True, typed=len(last))


def _definitions(project: Project, path: str) -> Iterator[tuple[str, str]]:
    with suppress(Mistake, SyntaxError, ValueError, RecursionError):
        for node in ast.parse(Files(project.tree).read(path).text).body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) and node.name[0] != "_":
                yield node.name, ast.get_docstring(node) or ""
