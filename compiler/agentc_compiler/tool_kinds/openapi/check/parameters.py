"""The parameters of an operation that the model may give."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.python.names import free_name
from agentc_compiler.syntax.nodes import Mapping, Node
from agentc_compiler.tool_kinds.http.check.values import HEADER_NAME
from agentc_compiler.tool_kinds.openapi.check.bodies import is_json
from agentc_compiler.tool_kinds.openapi.check.document import (
    Document,
    Operation,
    Unsupported,
    entries,
    flag,
    invalid,
    listed,
    mapping,
)
from agentc_compiler.tool_kinds.openapi.check.styles import STYLES, read_style
from agentc_compiler.tool_kinds.openapi.implementation import Parameter
from agentc_compiler.types.json_schema.documents import text_at

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_LONGEST_NAME = 60
_SET_BY_THE_CLIENT = re.compile(
    "accept(-encoding)?|content-(type|length|encoding)|host|connection|keep-alive|transfer-encoding|te|upgrade|expect"
)
# With these the model could pass for someone else, or send a request on to another host or operation.
_FOR_THE_AUTHOR_ALONE = re.compile(
    "(proxy-)?authorization|cookie|forwarded|x-forwarded-.*|x-(original|rewrite)-url|x-(http-)?method(-override)?"
)


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    schema: Node | None
    required: bool
    description: str


@dataclass(frozen=True)
class Parameters:
    arguments: list[Argument]
    unmet_headers: list[str]
    """Required, but neither the model's to give nor among the toolset's."""


def header_key(name: str) -> str:
    """Many servers see no difference between `X-Key` and `x_key`."""
    return name.lower().replace("_", "-")


def read_parameters(
    operation: Operation,
    document: Document,
    fixed_headers: Collection[str],
    fixed_query: Collection[str],
    taken: Collection[str],
) -> Parameters:
    """`fixed_headers` has the `header_key` of each header that the toolset sets."""
    found = Parameters([], [])
    names = set(taken)
    for (location, _), node in _declared(operation, document).items():
        name, required = text_at(node, "name"), location == "path" or flag(node, "required")
        if location == "query" and name in fixed_query:
            continue
        if location in ("header", "cookie"):
            header = header_key(name) if location == "header" else "cookie"
            if header in fixed_headers or _SET_BY_THE_CLIENT.fullmatch(header):
                continue
            if location == "header" and _FOR_THE_AUTHOR_ALONE.fullmatch(header):
                found.unmet_headers.extend([name] * required)
                continue
            if not HEADER_NAME.fullmatch(name):
                raise invalid(node.values["name"], f"'{name}' cannot be the name of a {location}")
        argument = _argument_name(name, location, names)
        names.add(argument)
        schema, parameter = _encoding(node, name, argument, location)
        found.arguments.append(Argument(parameter, schema, required, text_at(node, "description").strip()))
    return found


def _declared(operation: Operation, document: Document) -> dict[tuple[str, str], Mapping]:
    """By location and name, those of the path first. The operation's own replace those of its path."""
    declared = {}
    for holder in (operation.path_item, mapping(operation.node, "an operation")):
        for entry in listed(holder, "parameters"):
            node = document.follow(entry, "a parameter")
            name, location = text_at(node, "name"), text_at(node, "in")
            if not name or location not in STYLES:
                raise invalid(node, f"a parameter needs a 'name', and an 'in' that is {listing(STYLES)}")
            declared[location, name.lower() if location == "header" else name] = node
    _check_path(operation, [name for location, name in declared if location == "path"])
    return dict(sorted(declared.items(), key=lambda entry: entry[0][0] != "path"))


def _check_path(operation: Operation, declared: list[str]) -> None:
    path = operation.path
    fixed, placeholders = _PLACEHOLDER.sub("x", path.text), _PLACEHOLDER.findall(path.text)
    if not path.text.startswith("/") or re.search(r"[{}?#]|/\.\.?(/|$)", fixed):
        raise invalid(path, "a path starts with '/', and has no '?', '#', '..' or unpaired brace")
    for name in placeholders:
        if name not in declared:
            raise invalid(path, f"no parameter describes {{{name}}} in its path")
    for name in declared:
        if name not in placeholders:
            raise invalid(path, f"its path has no {{{name}}} for the parameter of that name")


def _argument_name(name: str, location: str, taken: Collection[str]) -> str:
    """One that every provider accepts, and that an expression can write after `args.`."""
    plain = name if re.fullmatch(r"\w+", name, re.ASCII) else "_".join(re.findall(r"[A-Za-z0-9]+", name))
    if plain in taken or not plain.isidentifier():
        plain = f"{location}_{plain}"
    return free_name(plain[:_LONGEST_NAME], taken)


def _encoding(node: Mapping, name: str, argument: str, location: str) -> tuple[Node | None, Parameter]:
    for media_type, content in entries(node, "content").values.items():
        if not is_json(media_type):
            raise Unsupported(f"its parameter '{name}' is written as {media_type}")
        return mapping(content, "a media type").values.get("schema"), Parameter(name, argument, location, "json", False)
    return node.values.get("schema"), Parameter(name, argument, location, *read_style(node, location))
