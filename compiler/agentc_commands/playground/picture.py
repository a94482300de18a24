"""An agent as a tree of its models, tools, bundles and sub-agents, for the page to draw."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from agentc_compiler.ir.agent import Agent, Tool
from agentc_compiler.ir.capabilities import (
    BuiltIn,
    Bundle,
    Capability,
    ImportedBundle,
    ModelEntry,
    PythonCapability,
)
from agentc_compiler.ir.templates import Compiled


@dataclass
class Box:
    kind: str
    name: str
    detail: str
    children: list["Box"] = field(default_factory=list)
    approval: str | None = None
    """The condition on which a person is asked."""


def picture(agent: Agent, agents: Mapping[str, Agent]) -> Box:
    """`agents` are by module. One that is called from several places is opened only at the first."""
    return Box(
        "agent", agent.name, "agent", _Parts(agent, {m: each for m, each in agents.items() if m != agent.module}).all()
    )


class _Parts:
    def __init__(self, agent: Agent, unopened: dict[str, Agent]) -> None:
        self._agent = agent
        self._unopened = unopened
        self._tools = {tool.name: tool for tool in agent.all_tools}

    def all(self) -> list[Box]:
        agent, bundled = self._agent, self._agent.bundled_tools
        return self._parts(agent.models, [name for name in self._tools if name not in bundled], agent.capabilities)

    def _parts(
        self, models: Iterable[ModelEntry], tools: Iterable[str], capabilities: Iterable[Capability]
    ) -> list[Box]:
        return [
            *(Box("model", m.id, _when("fallback" if at else "model", m.when)) for at, m in enumerate(models)),
            *(self._tool(self._tools[name]) for name in tools),
            *(box for capability in capabilities for box in self._capability(capability)),
        ]

    def _capability(self, capability: Capability) -> list[Box]:
        match capability:
            case BuiltIn(name):
                return [Box("capability", name, "built in")]
            case PythonCapability(reference):
                return [Box("capability", reference.name, f"hooks in {reference.module}")]
            case ImportedBundle(capabilities=inner):
                return self._parts((), (), inner)
            case Bundle():
                detail = _when("bundle on demand" if capability.defer_loading else "bundle", capability.when)
                parts = self._parts(capability.models, capability.tools, capability.capabilities)
                return [Box("bundle", capability.id or "bundle", detail, parts)]

    def _tool(self, tool: Tool) -> Box:
        box = Box("tool", tool.name, tool.implementation.label)
        if tool.approval:
            box.approval = tool.approval.source if isinstance(tool.approval, Compiled) else "true"
        if callee := tool.implementation.callee:
            box.kind = "sub-agent"
            if called := self._unopened.pop(callee.module, None):
                box.children = _Parts(called, self._unopened).all()
        return box


def _when(what: str, condition: Compiled | None) -> str:
    return f"{what}, when {condition.source}" if condition else what
