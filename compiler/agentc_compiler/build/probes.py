"""Fills in settings for `agentc lock`, by running the same code as an agent would."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from types import ModuleType, SimpleNamespace
from typing import Any

from pydantic import JsonValue

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.emit.writer import ModuleWriter
from agentc_compiler.ir.agent import Module, Shape
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Named, ObjectDefinition, TypeTable, reachable
from agentc_compiler.project.layout import Project
from agentc_runtime.for_compiler import InvalidValue


class ProbeError(Exception):
    """The settings cannot be filled in."""


def with_needed_deps(name: str, span: Span, table: TypeTable, templates: Iterable[Compiled]) -> Module:
    """A module that has only the deps which these templates read."""
    deps = table["Deps"]
    assert isinstance(deps, ObjectDefinition)
    read = {name for template in templates for name in template.deps_read}
    table = {**table, "Deps": replace(deps, fields=tuple(field for field in deps.fields if field.is_among(read)))}
    used = reachable([Named("Deps")], table)
    types = {name: definition for name, definition in table.items() if Named(name) in used}
    return Module(name, span, imports=(), types=types, classes=(), tools=(), capabilities=())


def probe(
    source: Module, write: Callable[[ModuleWriter], str], project: Project, given: Mapping[str, JsonValue]
) -> tuple[Any, Any]:
    """The result of the function of `ctx` that `write` defines, and the deps. Raises `ProbeError`."""
    writer = ModuleWriter(source)
    models = writer.models()
    parts = writer.codec("deps", Shape(Named("Deps"))), write(writer)
    writer.blocks.append(f"PROBE = {', '.join(parts)}")
    names = {field.name for field in source.deps_definition.fields}
    module = ModuleType("_agentc_probe")
    module.__file__ = str(project.root / project.generated / source.module / "__init__.py")
    sys.modules[module.__name__] = module  # Where pydantic looks up the names in annotations.
    try:
        exec(compile(writer.finish("Settings to fill in.", models).text, module.__name__, "exec"), vars(module))
        codec, settings_for = module.PROBE
        deps = codec.parse(json.dumps({name: value for name, value in given.items() if name in names}))
        return settings_for(SimpleNamespace(deps=deps)), deps
    except InvalidValue as error:
        raise ProbeError(f"Its settings need deps, which --deps can give: {error}") from None
    except Exception as error:
        raise ProbeError(f"Its settings cannot be filled in: {error}") from None
    finally:
        del sys.modules[module.__name__]
