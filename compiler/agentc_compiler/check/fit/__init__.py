"""Whether each of a spec's models can do what the spec asks of it."""

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.fit.built_ins import check_built_ins
from agentc_compiler.check.fit.requests import check_files, check_request, check_strict
from agentc_compiler.check.fit.settings import check_settings
from agentc_compiler.check.fit.situations import Situation, situations
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Agent

__all__ = ["check_fit"]


def check_fit(agent: Agent, checked: CheckedAgent, report: Report) -> None:
    found, doubtful = list(situations(checked)), Report()
    _check([each for each in found if not each.may_never_arise], agent, checked, report)
    _check([each for each in found if each.may_never_arise], agent, checked, doubtful)
    said = {(each.span, each.message) for each in report.diagnostics}
    for each in doubtful.diagnostics:
        if (each.span, each.message) not in said:
            report.warning(each.code, each.span, f"if two bundles apply at once, {each.message}", each.help)


def _check(found: list[Situation], agent: Agent, checked: CheckedAgent, report: Report) -> None:
    check_built_ins(found, agent, report)
    for situation in found:
        check_settings(situation.models, report)
        check_files(situation.models, agent, report)
        check_strict(
            situation.models, [tool for tool in agent.all_tools if tool.name in situation.tools], checked, report
        )
        for entry in situation.models:
            check_request(entry, agent, situation.tools, checked.spec, report)
