"""Checks an agent's tests against its types."""

from agentc_compiler.check.capabilities.codes import NO_EFFECT
from agentc_compiler.check.checked import CheckedAgent, CheckedTool
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.spec_tests.script import Script
from agentc_compiler.check.spec_tests.start import checked_date, checked_deps, checked_input
from agentc_compiler.check.spec_tests.tools import TestTools
from agentc_compiler.check.spec_tests.values import Values
from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.ir.tests import SpecTest


def check_tests(agent: CheckedAgent, scopes: Scopes) -> list[SpecTest]:
    report, tests = scopes.report, []
    values = Values(agent.declarations.table, scopes.files)
    tools = TestTools(agent, values, report)
    script = Script(agent, tools, values, report)
    may_ask = bool(report.error_count) or any(map(_may_ask, agent.all_tools))
    for name, spec in agent.spec.tests or ():
        if spec is None:
            continue
        if spec.approve and not may_ask:
            message = "no tool of this agent asks for approval"
            report.warning(NO_EFFECT, spec.key_span("approve"), message, "give a tool 'approval', or remove this")
        today = None
        with report.catching():
            today = checked_date(spec.today) if spec.today else None
        test = SpecTest(
            name=name.text,
            span=name.span,
            prompt=spec.prompt.text if spec.prompt else None,
            input_json=checked_input(name, spec, agent, values, report),
            deps_json=checked_deps(name, spec, agent, values, report),
            today=today,
            results=tools.results(spec.tools),
            cases=tools.cases(spec.tool_cases),
            real_tools=tools.real(spec),
            approvals=tuple(spec.approve or ()),
            script=script.of(spec),
            expectations=tuple(scopes.expectations(spec.expect or (), agent.output.type)),
        )
        tests.append(test)
    return tests


def _may_ask(tool: CheckedTool) -> bool:
    return bool(tool.approval) or (isinstance(tool.implementation, SubAgent) and tool.implementation.can_pause)
