"""Whether each of a spec's models can do what the spec asks of it."""

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.fit.built_ins import check_built_ins
from agentc_compiler.check.fit.combinations import Combination, combinations
from agentc_compiler.check.fit.requests import check_files, check_request, check_strict
from agentc_compiler.check.fit.settings import check_settings
from agentc_compiler.check.fit.tool_choice import check_tool_choice
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Agent

__all__ = ["check_fit"]


def check_fit(agent: Agent, checked: CheckedAgent, report: Report) -> None:
    if agent.workflow:
        for local, its_own in zip(agent.local_agents, checked.local_agents, strict=True):
            check_fit(local, its_own, report)
        return
    found, unlikely = list(combinations(checked)), Report()
    _check([each for each in found if not each.may_never_arise], agent, checked, report)
    _check([each for each in found if each.may_never_arise], agent, checked, unlikely)
    said = {(each.span, each.message) for each in report.diagnostics}
    for each in unlikely.diagnostics:
        if (each.span, each.message) not in said:
            report.warning(each.code, each.span, f"if two bundles apply at once, {each.message}", each.help)


def _check(found: list[Combination], agent: Agent, checked: CheckedAgent, report: Report) -> None:
    check_built_ins(found, agent, report)
    for combination in found:
        check_settings(combination.models, report)
        check_tool_choice(combination.models, agent, report)
        check_files(combination.models, agent, report)
        check_strict(
            combination.models, [tool for tool in agent.all_tools if tool.name in combination.tools], checked, report
        )
        for entry in combination.models:
            check_request(entry, agent, combination.tools, checked.spec, report)
