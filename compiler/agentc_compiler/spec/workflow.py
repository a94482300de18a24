"""The top-level keys of a workflow, and those of the agents that it defines."""

from typing import Self

from pydantic import PrivateAttr

from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import closest
from agentc_compiler.python.names import legal_name
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Entries, declared_keys, key
from agentc_compiler.spec.reading.values import Items
from agentc_compiler.spec.steps import NO_JUMPS, StepSpec
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar

_WORKFLOW_KEYS = """spec name description metadata imports types deps input output tools toolsets databases limits
    tests evals model model_settings""".split()  # noqa: SIM905
_ONLY_OF_AGENTS = declared_keys(AgentSpec).keys() - _WORKFLOW_KEYS
_NOT_OF_LOCAL_AGENTS = table(
    {
        "name id title": "remove it: the agent's name is the key that it stands under",
        "spec version": "move it to the top of the file",
        "deps_schema": "list the fields under 'deps', as 'name: type'",
        "tests evals steps agents": "give the agent a spec of its own, and name that in the step",
    }
)


class LocalAgentSpec(AgentSpec):
    """An agent that only the steps of this file can run."""

    required = {}
    without = frozenset(_NOT_OF_LOCAL_AGENTS)
    advice = {**AgentSpec.advice, **_NOT_OF_LOCAL_AGENTS}
    how_to_start = "write its keys below its name, such as 'instructions: Be brief.'"

    _names: tuple[str, str] = PrivateAttr()
    _named_at: Span = PrivateAttr()
    _inherited_imports: list[Scalar] = PrivateAttr()

    @property
    def names(self) -> tuple[str, str]:
        return self._names

    @property
    def named_at(self) -> Span:
        return self._named_at

    @property
    def imports_without_tools(self) -> list[Scalar]:
        return self._inherited_imports

    @property
    def summary(self) -> str | None:
        texts = (self.description, *(self.instructions or ()))
        return next((text.text.strip() for text in texts if isinstance(text, Scalar)), None)

    def within(self, workflow: "WorkflowSpec", name: Scalar) -> Self:
        """With what it takes from its file. No other module has two underscores in its name."""
        taken = {key: getattr(workflow, key) for key in ("model", "model_settings") if not self.has(key)}
        for group in ("types", "deps", "databases", "imports"):
            own, outer = getattr(self, group), getattr(workflow, group)
            if (own is None and self.has(group)) or (outer is None and workflow.has(group)):
                taken[group] = None
            elif group == "imports":
                taken[group] = [*(own or ()), *(outer or ())]
            else:
                taken[group] = Entries({key.text: (key, of) for key, of in [*(outer or ()), *(own or ())]}.values())
        whole = self.model_copy(update=taken)
        whole._meant = self._meant | {key for key in taken if workflow.has(key)}
        whole._names = name.text, f"{workflow.names[1]}__{legal_name(name.text, 'agent')}"
        whole._named_at = name.span
        whole._inherited_imports = workflow.imports or []
        return whole


class WorkflowSpec(AgentSpec):
    """An agentc spec: one workflow."""

    required = {"steps": "[{agent: NAME, prompt: TEXT}]"}
    without = frozenset(_ONLY_OF_AGENTS)
    habits = {name: meant for name, meant in AgentSpec.habits.items() if meant not in _ONLY_OF_AGENTS} | table(
        {"inputs": "input", "outputs": "output"}
    )
    advice = {
        **AgentSpec.advice,
        **dict.fromkeys(
            _ONLY_OF_AGENTS | {name for name, meant in AgentSpec.habits.items() if meant in _ONLY_OF_AGENTS},
            "a workflow asks no model itself: move this to one of its 'agents', and run that with '- agent: NAME'",
        ),
        **table(
            {
                "prompt": "move it to a step, below '- agent: NAME'",
                "retries retry": "move it to an 'agent' or a 'tool' step",
                "tool_timeout": "give the tool, or the step, a 'timeout'",
                "timeout timeout-minutes": "write 'limits: {duration: 2m}', or give a step a 'timeout'",
                "input_checks output_checks checks": "write a step '- fail: MESSAGE' with 'when: CONDITION'",
                "deps_schema output_schema": "list the fields under 'deps' or 'output', as 'name: type'",
                "sub_agents subagents": "define them under 'agents', and give each a step, as in '- agent: NAME'",
                "tasks jobs nodes workflow flow pipeline": "list them under 'steps', each as '- agent: NAME'",
                "edges next goto start entry_point process": NO_JUMPS,
                "handoffs": "choose the next agent with 'if' or 'match', or move this to one of the 'agents'",
                "on_error": "move it to the step that may fail",
                "type kind apiVersion $schema": "remove it: 'steps' is enough to make a workflow",
            }
        ),
    }
    del advice["agents"]

    agents: Entries[LocalAgentSpec] | None = key("Agents that only the steps of this file can run, by name.")
    steps: Items[StepSpec] | None = key("What the workflow does, in order. A spec with steps is a workflow.")

    @property
    def all_toolsets(self) -> list[tuple[Scalar, ToolsetSpec | None]]:
        return [
            *super().all_toolsets,
            *(each for _, agent in self.agents or () if agent for each in agent.all_toolsets),
        ]


def is_workflow(root: Node) -> bool:
    """Whether it has `steps`, however that is spelt."""
    known = {*declared_keys(AgentSpec), *AgentSpec.advice, *AgentSpec.habits}
    names = root.keys if isinstance(root, Mapping) else {}
    return "steps" in names or any(closest(name, ["steps", "stop"]) == "steps" for name in names.keys() - known)
