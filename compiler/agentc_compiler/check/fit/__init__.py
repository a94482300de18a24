"""Whether each of a spec's models can do what the spec asks of it."""

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.fit.built_ins import check_built_ins
from agentc_compiler.check.fit.requests import check_files, check_request, check_strict
from agentc_compiler.check.fit.settings import check_settings
from agentc_compiler.check.fit.situations import situations
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Agent

__all__ = ["check_fit"]


def check_fit(agent: Agent, checked: CheckedAgent, report: Report) -> None:
    found = list(situations(checked))
    check_built_ins(found, agent, report)
    for situation in found:
        check_settings(situation.models, report)
        check_files(situation.models, agent, report)
        check_strict(
            situation.models, [tool for tool in agent.all_tools if tool.name in situation.tools], checked, report
        )
        for entry in situation.models:
            check_request(entry, agent, situation.tools, checked.spec, report)
