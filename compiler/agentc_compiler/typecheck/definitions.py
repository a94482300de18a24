"""Reads a bound function's `def`, to say how it differs from its spec. Whether it does is for mypy to judge."""

import ast
from collections.abc import Iterator
from pathlib import Path

from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.ir.python import Function, PythonReference
from agentc_compiler.ir.types import NULL
from agentc_compiler.project.layout import Project

Definition = ast.FunctionDef | ast.AsyncFunctionDef


def statements(module: str, project: Project) -> list[ast.stmt]:
    """Those at the top of one of the project's modules. mypy reports a file that cannot be read."""
    stem = Path(*module.split("."))
    candidates = (root / path for root in project.import_roots for path in (f"{stem}.py", stem / "__init__.py"))
    file = next(filter(Path.is_file, candidates), None)
    try:
        return ast.parse(file.read_bytes()).body if file else []
    except (SyntaxError, ValueError, OSError):
        return []


def find_definition(reference: PythonReference, project: Project) -> Definition | None:
    """None if it is decorated, since it may then be anything."""
    found = [s for s in statements(reference.module, project) if isinstance(s, Definition) and s.name == reference.name]
    return found[0] if len(found) == 1 and not found[0].decorator_list else None


def yields(node: ast.AST) -> bool:
    children = (child for child in ast.iter_child_nodes(node) if not isinstance(child, Definition | ast.Lambda))
    return any(isinstance(child, ast.Yield | ast.YieldFrom) or yields(child) for child in children)


def is_untyped(definition: Definition) -> bool:
    return definition.returns is None and not any(parameter.annotation for parameter in _parameters(definition))


def difference(definition: Definition, function: Function, signature: str) -> str | None:
    """The first thing to mend, given the `signature` that would fit."""
    wanted = ast.parse(signature).body[-1]
    assert isinstance(wanted, ast.FunctionDef)
    return next(_differences(definition, wanted, function), None)


def _differences(definition: Definition, wanted: Definition, function: Function) -> Iterator[str]:
    given, needed = _parameters(definition), _parameters(wanted)
    first = given[0] if given else None
    has_context = first is not None and (
        "RunContext" in _text(first.annotation) or (first.annotation is None and first.arg in ("ctx", "context"))
    )
    if not function.by_keyword and function.returns != NULL:
        yield "'prepare' takes a RunContext and a ToolDefinition, and returns a ToolDefinition or None"
    if has_context and not function.context:
        yield "it takes a RunContext first, but the spec does not say 'context: true'"
    if function.context and not has_context:
        yield "the spec says 'context: true', but it does not take a RunContext first"
    skipped = int(function.context)
    if function.by_keyword:
        yield from _name_differences(definition, given[skipped:], [parameter.arg for parameter in needed[skipped:]])
        by_name = {parameter.arg: parameter for parameter in given[skipped:]}
        pairs = [(by_name[parameter.arg], parameter) for parameter in needed[skipped:] if parameter.arg in by_name]
    else:
        if len(given) != len(needed):
            yield "a check takes one value, the one to check"
        pairs = list(zip(given[skipped:], needed[skipped:], strict=False))
        if _text(definition.returns) not in ("", "None"):
            yield "a check returns nothing, and raises ModelRetry for a bad value"
    # Hints that are spelt differently may still agree, so each is stated and none is blamed.
    hints = [
        f"'{ours.arg}' is {_text(ours.annotation)} where the spec gives {_text(theirs.annotation)}"
        for ours, theirs in [*zip(given[:skipped], needed, strict=False), *pairs]
        if _text(ours.annotation) not in ("", "object", _text(theirs.annotation))
    ]
    if _text(wanted.returns) != "object" and _text(definition.returns) not in ("", _text(wanted.returns)):
        hints.append(f"it returns {_text(definition.returns)} where the spec expects {_text(wanted.returns)}")
    if hints:
        yield ", and ".join(hints)


def _name_differences(definition: Definition, given: list[ast.arg], names: list[str]) -> Iterator[str]:
    arguments = definition.args
    by_position = [*arguments.posonlyargs, *arguments.args]
    required = by_position[: len(by_position) - len(arguments.defaults)]
    required += [p for p, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if default is None]
    missing = [] if arguments.kwarg else [name for name in names if name not in {p.arg for p in given}]
    extra = [parameter.arg for parameter in given if parameter in required and parameter.arg not in names]
    if missing and extra:
        yield f"it takes {listing(extra, 'and')} where the spec has {listing(missing, 'and')}"
    if missing:
        yield f"it has no parameter {listing(missing)}"
    if extra:
        yield f"it needs {listing(extra, 'and')}, which 'params' does not list"
    if any(parameter in arguments.posonlyargs for parameter in given):
        yield "arguments are passed by name, which the / among its parameters forbids"


def _parameters(definition: Definition) -> list[ast.arg]:
    return [*definition.args.posonlyargs, *definition.args.args, *definition.args.kwonlyargs]


def _text(hint: ast.expr | None) -> str:
    return ast.unparse(hint).strip("'") if hint else ""
