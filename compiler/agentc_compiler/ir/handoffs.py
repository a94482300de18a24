"""A call that hands the conversation to another agent."""

from dataclasses import dataclass

from agentc_compiler.ir.implementation import Callee, Implementation, Quote, Target, sources


@dataclass(frozen=True)
class Transfer(Implementation):
    agent: Callee
    sets_deps: bool = False
    """Whether the author wrote some of its deps."""

    @property
    def target(self) -> Target:
        return self.agent

    @property
    def identity(self) -> object:
        return ["handoff", self.agent.name, sources(self.agent.deps)]

    @property
    def settings(self) -> dict[str, object]:
        return {"name": self.agent.name, "module": self.agent.module, "deps": self.agent.deps}

    @property
    def label(self) -> str:
        return f"handoff to {self.agent.name}"

    def action(self, quote: Quote) -> str:
        return f"hands the conversation to the agent {quote(self.agent.name)}"
