"""What a row may set, and the deps that all rows share."""

from collections.abc import Iterable

from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import STRING, Field, JsonObject, sole_object

_PROMPT = Field("prompt", "prompt", STRING)


class Fields:
    def __init__(self, agent: Agent, shared: JsonObject, expected: Iterable[Field] = ()) -> None:
        self.expected = {field.name: field for field in expected}
        """Further typed columns, which hold labels and never reach the agent."""
        self.types = agent.types
        self.shared = shared
        self.takes_text = agent.input is None
        definition = sole_object(agent.input.type, agent.types) if agent.input else None
        self.input = {field.name: field for field in definition.fields} if definition else {}
        self.whole = None if definition else Field("input", "input", agent.input.type) if agent.input else _PROMPT
        """The one column that holds the request, unless that has fields."""
        self.deps = {field.name: field for field in agent.deps_definition.fields}
        self.secret = agent.secret_deps
        read = agent.host_deps
        steering = (name for name, field in self.deps.items() if read & {field.python_name, "*"})
        self.reserved = {
            **dict.fromkeys(steering, "chooses where a tool's requests go"),
            **{name: f"comes from {field.env}" for name, field in self.deps.items() if field.env},
            **dict.fromkeys(self.secret, "holds a secret"),
        }
        """The deps that no row may set, each with the reason."""

    def why_reserved(self, name: str) -> str:
        return f"The dep '{name}' {self.reserved[name]}, so a row may not set it. Pass it with --deps."
