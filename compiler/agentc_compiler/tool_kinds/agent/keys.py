"""The keys of an `agent` tool."""

from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import key
from agentc_compiler.spec.reading.values import ExpressionPairs, FilledPairs, Text
from agentc_compiler.syntax.nodes import Mapping


class AgentKeys(KindKeys):
    example = "agent"
    decides = ("params", "params_schema", "returns")
    advice = table({"model instructions prompt": "put it in a spec of its own, and name that here with 'agent: NAME'"})

    agent: Text | None = key("The name of another agent to run. Its input is the params, and its output the result.")
    deps: ExpressionPairs | None = key("Values for that agent's deps, written out or such as deps.tier.")
    input: FilledPairs | None = key(
        "Fields of that agent's input that you fill in, such as files. The model does not see them."
    )

    @classmethod
    def advice_for(cls, name: str, given: Mapping) -> str | None:
        if "agent" in given.keys:
            meant = None if name in cls.advice else cls.guess(name)
            if meant in ("params", "params_schema") or name in ("prompt", "message", "task"):
                return (
                    "remove it: the model fills in the 'input' of that agent's own spec; "
                    "to hand it values of your own, write 'deps', as in 'deps: {tier: deps.tier}'"
                )
            if meant == "returns":
                return "remove it: the result is the 'output' of that agent's own spec"
            if name in ("model", "instructions"):
                return "move it to that agent's own spec"
        return super().advice_for(name, given)
