"""Checks an agent's tests against its types."""

from dataclasses import replace

from agentc_compiler.check.capabilities.codes import NO_EFFECT
from agentc_compiler.check.checked import CheckedAgent, CheckedTool
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.spec_tests.codes import INVALID_TEST, UNUSED_CASE
from agentc_compiler.check.spec_tests.script import Script
from agentc_compiler.check.spec_tests.start import checked_date, checked_deps, checked_input
from agentc_compiler.check.spec_tests.steps import TestSteps
from agentc_compiler.check.spec_tests.tools import TestTools
from agentc_compiler.check.spec_tests.turns import Turns
from agentc_compiler.check.spec_tests.values import Values
from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions.context import Group
from agentc_compiler.ir.tests import SpecTest
from agentc_compiler.spec.tests import TestSpec
from agentc_compiler.syntax.nodes import Scalar

OF_WORKFLOWS = frozenset(("steps", "step_cases", "fails"))
"""The keys that only a workflow's tests have."""


class Setups:
    """What tests and evals have in common: the deps, and what stands in for tools, steps and approvals."""

    def __init__(self, agent: CheckedAgent, scopes: Scopes) -> None:
        self._agent, self._report = agent, scopes.report
        self.values = Values(agent.declarations.table, scopes.files, scopes.report)
        self.tools = TestTools(agent, self.values, scopes.report)
        self._steps = TestSteps(agent, self.values, scopes.report)
        all_tools = (tool for each in (agent, *agent.agents_in_steps) for tool in each.all_tools)
        self._may_ask = bool(scopes.report.error_count) or any(map(_may_ask, all_tools))

    def of(self, name: Scalar, spec: TestSpec) -> SpecTest:
        agent, report = self._agent, self._report
        if spec.approve and not self._may_ask:
            message = "no tool of this agent asks for approval"
            report.warning(NO_EFFECT, spec.key_span("approve"), message, "give a tool 'approval', or remove this")
        if not agent.workflow:
            _refuse_keys_of_workflows(spec, report)
        today = None
        with report.catching():
            today = checked_date(spec.today) if spec.today else None
        return SpecTest(
            name=name.text,
            span=name.span,
            deps_json=checked_deps(name, spec, agent, self.values, report),
            today=today,
            results=self.tools.results(spec.tools),
            cases=self.tools.cases(spec.tool_cases),
            real_tools=self.tools.real(spec),
            approvals=tuple(spec.approve or ()),
            steps=self._steps.given(spec.steps) if agent.workflow else (),
            step_cases=self._steps.cases(spec.step_cases) if agent.workflow else (),
        )


def check_tests(agent: CheckedAgent, scopes: Scopes, ended_steps: Group | None = None) -> list[SpecTest]:
    report, tests, setups = scopes.report, [], Setups(agent, scopes)
    script, turns = Script(agent, setups.tools, setups.values, report), Turns(agent, setups.values, report)
    for name, spec in agent.spec.tests or ():
        if spec is None:
            continue
        if spec.refused and not agent.spec.has("input_checks"):
            message = "nothing can refuse a run of this agent"
            help = "write 'fails'" if agent.workflow else "add 'input_checks', or remove this"
            report.error(INVALID_TEST, spec.key_span("refused"), message, help)
        elif spec.refused and not isinstance(spec.refused.value, str):
            help = "write some words of the check's message, as in: refused: too long"
            report.error(INVALID_TEST, spec.refused.span, "'refused' takes text", help)
        input_json = checked_input(name, spec, agent, setups.values, report)
        test = replace(
            setups.of(name, spec),
            prompt=spec.prompt.text if spec.prompt else None,
            input_json=input_json,
            script=None if agent.workflow else () if spec.refused else script.of(spec),
            turns=turns.of(spec) if agent.workflow else None,
            failure=spec.fails.text if spec.fails else None,
            refusal=spec.refused.text if spec.refused else None,
            expectations=tuple(scopes.expectations(spec.expect or (), agent.output.type, ended_steps)),
        )
        tests.append(test)
    if not report.error_count:
        _warn_of_uncalled_cases(tests, report)
    return tests


def _refuse_keys_of_workflows(spec: TestSpec, report: Report) -> None:
    helps = {
        "steps": "remove it" if "script" in spec.without else "write 'script' for the model's replies",
        "step_cases": "write 'tool_cases'",
        "fails": "remove it",
    }
    for key in filter(spec.has, OF_WORKFLOWS - spec.without):
        report.error(INVALID_TEST, spec.key_span(key), f"'{key}' is for a workflow, and this is an agent", helps[key])
    for part in (part for reply in spec.script or () for part in reply if part.agent):
        report.error(INVALID_TEST, part.key_span("agent"), "'agent' is for the script of a workflow", "remove it")


def _warn_of_uncalled_cases(tests: list[SpecTest], report: Report) -> None:
    """Tests may share their cases through an alias, and then one use is enough."""
    uncalled, usable = {}, set()
    for test in tests:
        for case in test.cases:
            if test.may_call(case.tool):
                usable.add(case.span)
            elif case.span:
                uncalled[case.span] = case.tool
    for span in uncalled.keys() - usable:
        message = f"the script never calls '{uncalled[span]}', so this case is not used"
        report.warning(UNUSED_CASE, span, message, "add the call to the script, or remove the case")


def _may_ask(tool: CheckedTool) -> bool:
    return bool(tool.approval) or (tool.implementation.callee is not None and tool.implementation.can_pause)
