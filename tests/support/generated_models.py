"""Modules made from type definitions."""

import itertools
import sys
import types

from agentc_compiler.emit.models import emit_models
from agentc_compiler.emit.namespace import Namespace
from agentc_compiler.ir.types import Field, ObjectDefinition
from agentc_compiler.python.names import field_names

_numbers = itertools.count()


def record(name, fields, **options):
    """`fields` maps each name to a type, or to the keywords of a `Field`."""
    names = field_names(fields)
    given = {key: value if isinstance(value, dict) else {"type": value} for key, value in fields.items()}
    return ObjectDefinition(name, tuple(Field(key, names[key], **value) for key, value in given.items()), **options)


def default(type_, value=None, **options):
    return {"type": type_, "required": False, "default": value, **options}


def table_of(definitions):
    return {definition.name: definition for definition in definitions}


def source_of(definitions):
    table = table_of(definitions)
    namespace = Namespace([*table, *(f.python_name for d in definitions for f in getattr(d, "fields", ()))])
    body = emit_models(definitions, table, namespace)
    gap = "\n\n\n" if body.startswith("class ") else "\n\n"
    return f"{namespace.imports()}{gap}{body}\n"


def module_of(*definitions):
    module = types.ModuleType(f"generated_models_{next(_numbers)}")
    sys.modules[module.__name__] = module
    exec(compile(source_of(definitions), module.__name__, "exec"), vars(module))
    return module
