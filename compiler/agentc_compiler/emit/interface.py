"""What a server needs to know of an agent: its types as JSON Schema, and the deps that callers may not set."""

from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.agent import Agent, Shape
from agentc_compiler.ir.json_schema import json_schema
from agentc_compiler.ir.types import JsonObject, union
from agentc_compiler.ir.withheld import why_withheld
from agentc_compiler.python.literals import literal


def interface(module: ModuleWriter, agent: Agent) -> str:
    def accepted(name: str, shape: Shape) -> str:
        return module.schema(name, shape.exact or json_schema(shape.type, agent.types, closed=shape.extra == "forbid"))

    steering = agent.host_deps
    fields = agent.deps_definition.fields
    withheld = {name: reason for name, reason in why_withheld(agent).items() if reason}
    has_others = len(withheld) < len(fields) or (agent.deps_definition.extra == "allow" and "*" not in steering)
    return call(
        module.runtime("Interface"),
        module=literal(agent.module),
        deps=accepted("deps_schema", agent.deps) if has_others else None,
        withheld=value(withheld),
        input=accepted("input_schema", agent.input) if agent.input else None,
        output=module.schema("result_schema", _output_schema(agent)) if agent.run_output.options else None,
    )


def _output_schema(agent: Agent) -> JsonObject:
    """Of what `parse_output` reads."""
    options = agent.run_output.options
    if len(options) == 1:
        return options[0].shape.exact or json_schema(agent.run_output_type, agent.types, as_written=True)
    whole = json_schema(union(*(option.shape.type for option in options)), agent.types, as_written=True)
    members = whole.pop("anyOf")
    assert isinstance(members, list)
    tagged: list[JsonObject] = [
        {
            "type": "object",
            "properties": {"kind": {"const": option.kind}, "value": member},
            "required": ["kind", "value"],
        }
        for option, member in zip(options, members, strict=True)
    ]
    return {"oneOf": [*tagged], **whole}
