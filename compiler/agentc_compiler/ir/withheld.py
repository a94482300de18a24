"""The deps of an agent that only a server may set."""

from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.placeholders import is_live
from agentc_compiler.ir.types import Field, holds_secret


def why_withheld(agent: Agent) -> dict[str, str | None]:
    """For each dep. None if a caller may set it."""
    steering = agent.host_deps
    return {field.name: _reason(field, steering, agent) for field in agent.deps_definition.fields}


def _reason(field: Field, steering: frozenset[str], agent: Agent) -> str | None:
    if is_live(field, agent.types):
        return "python"
    if holds_secret(field.type, agent.types):
        return "secret"
    if field.env:
        return "env"
    return "host" if field.is_among(steering) else None
