"""What a row may set, and the deps that all rows share."""

from agentc_compiler.batch.rows import BatchError
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.types import STRING, Field, JsonObject, Named, ObjectDefinition, alternatives
from agentc_compiler.running.agents import LoadedAgent
from agentc_runtime._as_json import parse_deps
from agentc_runtime._core import json_text
from agentc_runtime._core.codec import InvalidValue

PROMPT = Field("prompt", "prompt", STRING)


class Fields:
    def __init__(self, agent: Agent, shared: JsonObject) -> None:
        self.types = agent.types
        self.shared = shared
        self.takes_text = agent.input is None
        self.input = {field.name: field for field in _input_fields(agent)}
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

    def check_shared(self, loaded: LoadedAgent) -> None:
        """Refuses the mistakes that no row could make good."""
        try:
            parse_deps(loaded.agent, json_text.write(self.shared))
        except InvalidValue as error:
            left_to_rows = {(name,) for name in self.deps.keys() - self.reserved.keys() - self.shared.keys()}
            if problems := [problem for problem in error.problems if problem.location not in left_to_rows]:
                raise BatchError(f"--deps does not fit the spec: {InvalidValue(problems)}") from None


def _input_fields(agent: Agent) -> tuple[Field, ...]:
    options = alternatives(agent.input.type, agent.types) if agent.input else ()
    definitions = (agent.types[option.name] for option in options if isinstance(option, Named))
    return tuple(field for each in definitions if isinstance(each, ObjectDefinition) for field in each.fields)
