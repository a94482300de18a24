"""The key `handoffs`."""

from typing import Annotated, TypeAlias

from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.layout_mistakes import is_empty
from agentc_compiler.spec.reading.sections import Section, key, read_section
from agentc_compiler.spec.reading.values import (
    Expression,
    ExpressionPairs,
    FixedProse,
    ReadContext,
    Reader,
    read_text,
)
from agentc_compiler.spec.tool import ToolOptions
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence


class HandoffSpec(Section):
    """Another agent that can take over the conversation."""

    habits = table({"if enabled is_enabled condition": "when", "tool_description handoff_description": "description"})
    advice = table(
        {
            "agent name to": "write the agent's name as the key, as in 'seats: {description: ...}'",
            "model instructions tools output input": "move it to that agent's own spec",
        }
    )

    description: FixedProse | None = key("When to hand the conversation to this agent. The model reads this.")
    when: Expression | None = key(
        "An expression. The agent can take over, and keep the conversation, only while it holds."
    )
    deps: ExpressionPairs | None = key(
        "Values for that agent's deps, such as deps.tier. Those left out come from deps of the same name."
    )

    def tool_options(self, reading: ReadContext) -> ToolOptions | None:
        """Those of the tool that hands off."""
        values: dict[str, Node] = {name: node for name in ("description", "when") if (node := getattr(self, name))}
        keys = {name: Scalar(name, name, self.key_span(name)) for name in values}
        return read_section(ToolOptions, Mapping(values, keys, self.span()), reading.report)


def _read_handoffs(node: Node, reading: ReadContext) -> list[tuple[Scalar, HandoffSpec | None]]:
    handoffs: list[tuple[Scalar, HandoffSpec | None]] = []
    for item in node.items if isinstance(node, Sequence) else [node]:
        with reading.report.catching():
            if not isinstance(item, Mapping):
                handoffs.append((read_text(item, reading), None))
                continue
            if name := next((name for name in ("agent", "name") if isinstance(item.values.get(name), Scalar)), None):
                help = "write the agent's name as the key, as in 'seats: {description: ...}'"
                raise reading.wrong(item.keys[name], "the name of an agent", help)
            for name, value in item.values.items():
                spec = None if is_empty(value) else read_section(HandoffSpec, value, reading.report, name)
                handoffs.append((item.keys[name], spec))
    return handoffs


_SCHEMA = Reader(
    _read_handoffs,
    {"type": ["string", "array", "object"], "additionalProperties": {"type": ["object", "null"]}},
    or_entries=HandoffSpec,
)
Handoffs: TypeAlias = Annotated[list[tuple[Scalar, HandoffSpec | None]], _SCHEMA]
"""Names of agents, alone or each with its keys."""
