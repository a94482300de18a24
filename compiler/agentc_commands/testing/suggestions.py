"""Expectations that describe a run. They leave out free text, which a model words differently each time."""

import json
import re
from collections.abc import Iterator, Mapping

from pydantic import JsonValue

from agentc_compiler.ir import agent as ir
from agentc_compiler.ir.types import NULL, Choice, ListOf, Named, ObjectDefinition, Primitive, Type, alternatives

_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")


def expectations_of(agent: ir.Agent, output: JsonValue, calls: Mapping[str, int]) -> Iterator[str]:
    """`calls` counts each tool's finished calls."""
    options, type_ = agent.output.options, Named("Output")
    if len(options) > 1 and isinstance(output, dict):
        option = next(option for option in options if option.kind == output["kind"])
        if _WORD.fullmatch(option.kind or ""):
            yield f"output is {option.kind}"
            yield from _about("output", option.shape.type, output["value"], agent)
    else:
        yield from _about("output", type_, output, agent)
    for tool in agent.all_tools:
        if tool.name in calls or tool.approval:
            yield f"{_member('calls', tool.name)} | length == {calls.get(tool.name, 0)}"


def _about(path: str, type_: Type, value: JsonValue, agent: ir.Agent) -> Iterator[str]:
    match [option for option in alternatives(type_, agent.types) if option != NULL], value:
        case [Named(name)], dict() if path == "output" and isinstance(owner := agent.types[name], ObjectDefinition):
            for field in owner.fields if NULL not in alternatives(type_, agent.types) else ():
                yield from _about(_member(path, field.name), field.type, value.get(field.name), agent)
        case [ListOf()], list() if NULL not in alternatives(type_, agent.types):
            yield f"{path} | length == {len(value)}"
        case [Choice(values)], str() if len(values) > 1:
            yield f"{path} == {json.dumps(value, ensure_ascii=False)}"
        case [Primitive("boolean")], bool():
            yield f"{path} == {json.dumps(value)}"
        case [Primitive("integer" | "number" | "decimal")], _ if _NUMBER.fullmatch(str(value)):
            yield f"{path} == {str(value).removesuffix('.0')}"


def _member(owner: str, name: str) -> str:
    return f"{owner}.{name}" if _WORD.fullmatch(name) else f"{owner}[{json.dumps(name, ensure_ascii=False)}]"
