"""Whether each of a spec's models can do what the spec asks of it."""

from agentc_compiler.check.fit.entry import entries
from agentc_compiler.check.fit.requests import check_files, check_request
from agentc_compiler.check.fit.settings import check_settings
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Agent
from agentc_compiler.load.agent_spec import AgentSpec

__all__ = ["check_fit"]


def check_fit(agent: Agent, spec: AgentSpec, report: Report) -> None:
    models = entries(agent, spec)
    check_settings(models, report)
    check_files(models, agent, report)
    for entry in models:
        check_request(entry, agent, spec, report)
