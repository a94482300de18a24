"""Tools made from a function's signature and docstring."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_origin, get_type_hints
from weakref import WeakKeyDictionary

from pydantic import ConfigDict, Field, create_model
from pydantic.fields import FieldInfo

from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.definition.tools import Tool
from agentc_runtime._tools.python import PythonFunction
from agentc_runtime._values.codec import Codec

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def function_tool(
    function: Callable[..., object],
    *,
    name: str | None = None,
    description: str | None = None,
    metadata: Mapping[str, object] | None = None,
    defer_loading: bool = False,
) -> Tool[Any]:
    """A tool that calls a sync or async function or method, whose first parameter may be a `RunContext`."""
    name = name or getattr(function, "__name__", "")
    if not _NAME.fullmatch(name):
        raise ValueError(f"Providers do not accept '{name}' as a tool's name. Pass name= with A-Z, a-z, 0-9, _ and -.")
    if not (inspect.isfunction(plain := inspect.unwrap(function)) or inspect.ismethod(plain)):
        raise TypeError(f"Tool '{name}' has to be a function or a method, not {type(function).__name__}.")
    # A method is bound anew for each run, but its signature stays the same.
    key = getattr(function, "__func__", function)
    if (signature := _signatures.get(key)) is None:
        signature = _signatures[key] = _read(function, name)
    return Tool(
        name=name,
        description=description or signature.description,
        args=signature.args,
        run=PythonFunction(lambda: function, signature.takes_context, signature.keywords),
        metadata=metadata or {},
        defer_loading=defer_loading,
    )


@dataclass(frozen=True)
class _Signature:
    description: str | None
    args: Codec[Any]
    keywords: dict[str, str]
    takes_context: bool


_signatures: WeakKeyDictionary[object, _Signature] = WeakKeyDictionary()


def _read(function: Callable[..., object], name: str) -> _Signature:
    from docstring_parser import parse  # Only agents with such tools wait for it.

    hints, docstring = get_type_hints(function, include_extras=True), parse(inspect.getdoc(function) or "")
    parameters = list(inspect.signature(function).parameters.values())
    first = hints.get(parameters[0].name) if parameters else None
    takes_context = RunContext in (first, get_origin(first))
    notes = {documented.arg_name: documented.description for documented in docstring.params}
    fields: dict[str, Any] = {}
    keywords = {}
    for number, parameter in enumerate(parameters[takes_context:]):
        if (
            parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            or parameter.name not in hints
        ):
            raise TypeError(f"The parameter '{parameter.name}' of tool '{name}' needs a type hint, and a name to pass.")
        hint, default = hints[parameter.name], parameter.default
        if RunContext in (hint, get_origin(hint)):
            raise TypeError(f"The RunContext of tool '{name}' has to be its first parameter.")
        if isinstance(default, FieldInfo):
            hint, default = Annotated[hint, default], parameter.empty
        # Numbered, because a parameter may be called anything, and a model's attribute may not.
        keywords[f"field{number}"] = parameter.name
        options: dict[str, Any] = {"alias": parameter.name}
        if notes.get(parameter.name):
            options["description"] = notes[parameter.name]
        if default is not parameter.empty:
            options["default"] = default
        fields[f"field{number}"] = hint, Field(**options)
    model = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
    return _Signature((docstring.description or "").strip() or None, Codec(model), keywords, takes_context)
