"""What a test says of a workflow's steps."""

import json
from collections.abc import Sequence

from agentc_compiler.check.checked import CheckedAgent, ResolvedType
from agentc_compiler.check.spec_tests.codes import INVALID_TEST
from agentc_compiler.check.spec_tests.script import written_output
from agentc_compiler.check.spec_tests.values import Values, json_of
from agentc_compiler.diagnostics import Diagnostic, Mistake, Report
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.tests import StepCase
from agentc_compiler.ir.types import JSON
from agentc_compiler.ir.workflow import Ask, CallTool, ForEach, Repeat, RunAgent, Step
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.tests import StepCaseSpec
from agentc_compiler.syntax.cursor import Known, offer
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar
from agentc_compiler.types.references import record


class TestSteps:
    def __init__(self, agent: CheckedAgent, values: Values, report: Report) -> None:
        self._values = values
        self._report = report
        self._steps = [*agent.workflow.block.walk()] if agent.workflow else []
        self._agents = {each.module: each for each in agent.step_agents}
        self._returns = {tool.signature.name: tool.signature.source.returns for tool in agent.all_tools}

    def given(self, steps: Mapping | None) -> tuple[StepCase, ...]:
        checked = []
        for name in steps.keys.values() if steps else ():
            assert steps
            with self._report.catching():
                value = self._value(self._named(name), steps.values[name.text])
                checked.append(StepCase(name.text, None, "result", value, name.span))
        return tuple(checked)

    def cases(self, cases: Sequence[StepCaseSpec] | None) -> tuple[StepCase, ...]:
        checked = []
        for case in cases or ():
            with self._report.catching():
                checked += [self._case(case.step, case)] if case.step else []
        return tuple(checked)

    def _case(self, name: Scalar, case: StepCaseSpec) -> StepCase:
        steps = self._named(name)
        loops = (step.action.block for step in self._steps if isinstance(step.action, ForEach | Repeat))
        if case.index is not None and not any(step.name == name.text for block in loops for step in block.walk()):
            message = f"'{name.text}' is not inside 'repeat' or 'for_each', so it has no index"
            raise Mistake(INVALID_TEST, case.key_span("index"), message, "remove it")
        if case.fails:
            return StepCase(name.text, case.index, "fails", case.fails.text, case.span())
        if not case.has("result", "fails"):
            raise Mistake(MISSING_KEY, case.span(), "this case has no outcome", "add 'result' or 'fails'")
        value = self._value(steps, case.result) if case.result else "null"
        return StepCase(name.text, case.index, "result", value, case.span())

    def _named(self, name: Scalar) -> list[Step]:
        """Several, if different branches use the id."""
        replaceable = [step for step in self._steps if isinstance(step.action, RunAgent | CallTool | Ask)]
        offer(name, "field", (Known(step.name, f"{step.kind} step") for step in replaceable))
        if found := [step for step in replaceable if step.name == name.text]:
            record(self._report, "field", name.text, name.span, found[0].named_at or found[0].span)
            return found
        if other := next((step for step in self._steps if step.id == name.text), None):
            message = f"a test cannot replace '{name.text}', which is a step of the kind '{other.kind}'"
            raise Mistake(INVALID_TEST, name.span, message, "give the value of an 'agent', 'tool' or 'ask' step")
        help = suggestion(name.text, dict.fromkeys(step.name for step in replaceable))
        for step in replaceable:
            if isinstance(step.action, RunAgent | CallTool) and step.action.name == name.text:
                help = f"write the step's id, '{step.name}'"
        raise Mistake(INVALID_TEST, name.span, f"no step has the id '{name.text}'", help)

    def _value(self, steps: Sequence[Step], node: Node) -> str:
        tried = [self._as_value_of(step, node) for step in steps]
        value, misfits = min(tried, key=lambda each: len(each[1]))
        self._report.extend(misfits)
        return value

    def _as_value_of(self, step: Step, node: Node) -> tuple[str, Sequence[Diagnostic]]:
        what = f"the value of '{step.name}'"
        if not isinstance(step.action, RunAgent):
            of_tool = self._returns.get(step.action.name) if isinstance(step.action, CallTool) else None
            return json_of(node), self._values.misfits(node, of_tool or ResolvedType(step.type or JSON), what)
        agent = self._agents[step.action.module]
        table = agent.declarations.table
        try:
            output, misfits = written_output(node, agent.output, table, self._values.among(table), what)
        except Mistake as mistake:
            return "null", [mistake.diagnostic]
        return f'{{"kind":{json.dumps(output.kind)},"value":{output.json}}}' if output.kind else output.json, misfits
