"""Checks the `[serve]` settings, also against the project's agents."""

from collections.abc import Iterable

from agentc_compiler.build.compilation import Compilation
from agentc_compiler.build.memory import Entry
from agentc_compiler.diagnostics import Diagnostic
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.withheld import why_withheld
from agentc_compiler.project.codes import INVALID_CONFIGURATION, UNBOUND_AGENT
from agentc_compiler.project.layout import Project


def serve_mistakes(project: Project, compilation: Compilation, kept: Iterable[Entry] = ()) -> list[Diagnostic]:
    if (configuration := project.configuration) is None or (table := configuration.serve()) is None:
        return []
    from agentc_runtime.for_compiler import AgentFacts, InvalidSettings, ServeSettings  # Few projects need them.

    sources = [module.source for module in compilation.agents if isinstance(module.source, Agent)]
    agents = [AgentFacts(agent.name, agent.module, why_withheld(agent)) for agent in sources]
    agents += [AgentFacts(entry.name, entry.module, entry.deps) for entry in kept]
    agents.sort(key=lambda agent: agent.module)
    try:
        settings = ServeSettings.of(table)
        if compilation.broken:  # What a broken spec has is not known.
            return []
        settings.check(agents)
    except InvalidSettings as error:
        return [
            Diagnostic(
                "error",
                INVALID_CONFIGURATION,
                configuration.span_of(("serve", *problem.path)),
                problem.message,
                problem.help or suggestion(problem.path[-1], problem.choices),
            )
            for problem in error.problems
        ]
    return [
        Diagnostic("warning", UNBOUND_AGENT, configuration.span_of(("serve", *each.path)), each.message, each.help)
        for each in settings.unbound(agents)
    ]
