"""What the compiler says of the project, with the text that is being typed. None of the user's code runs."""

import asyncio
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from agentc_commands.evals.columns import columns_of
from agentc_commands.playground.forms import forms
from agentc_commands.playground.picture import picture
from agentc_commands.playground.positions import extent
from agentc_commands.running.outline import outline
from agentc_compiler.analysis import Analysis, Span
from agentc_compiler.diagnostics import Diagnostic
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.ir.agent import Agent
from agentc_compiler.project.layout import Project

AnswerT = TypeVar("AnswerT")


class Analyst:
    """Puts one question at a time to the project's one `Analysis`, off the event loop."""

    def __init__(self, root: Path) -> None:
        self._analysis = Analysis(root, columns_of)
        self._busy = asyncio.Lock()
        self._shown: tuple[EmittedModule, dict[str, object]] | None = None

    async def ask(self, drafts: Mapping[str, str], question: Callable[[Analysis], AnswerT]) -> AnswerT:
        def answer() -> AnswerT:
            self._analysis.refresh()
            self._analysis.set_drafts(drafts)
            return question(self._analysis)

        async with self._busy:
            return await asyncio.to_thread(answer)

    async def overview(self, project: Project, drafts: Mapping[str, str], agent: str | None) -> dict[str, object]:
        """All the diagnostics, and the one agent that the page shows if it builds."""

        def overview(analysis: Analysis) -> dict[str, object]:
            diagnostics = [_record(analysis, found) for found in analysis.diagnostics()]
            if not (agent and project.is_agent(agent) and (module := analysis.compiled(agent))):
                return {"diagnostics": diagnostics, "agents": {}}
            if not (self._shown and self._shown[0] is module):
                self._shown = module, _shown(project, module, analysis.modules(agent))
            return {"diagnostics": diagnostics, "agents": {agent: self._shown[1]}}

        return await self.ask(drafts, overview)

    async def saved_version(self, agent: str) -> str:
        return await self.ask({}, lambda analysis: _version(analysis.modules(agent)))


def _version(modules: list[EmittedModule]) -> str:
    """It changes with the agent, and with the sub-agents and shared files that it uses."""
    return hashlib.sha256(ascii(sorted(each.text for each in modules)).encode()).hexdigest()


def _shown(project: Project, module: EmittedModule, needed: list[EmittedModule]) -> dict[str, object]:
    agents = {each.source.module: each.source for each in needed if isinstance(each.source, Agent)}
    agent = agents[module.source.module]
    return {
        "model": next((entry.id for each in (agent, *agent.local_agents) for entry in each.models), ""),
        "name": agent.name,
        "version": _version(needed),
        "steps": [asdict(step) for step in outline(agent)],
        "evals": [each.name for each in agent.evals],
        "forms": forms(agent),
        "picture": asdict(picture(agent, agents)),
        "code": {"path": f"{project.generated}/{module.path}", "text": module.text},
    }


def _record(analysis: Analysis, found: Diagnostic) -> dict[str, object]:
    span = found.span
    return {
        "file": span.file.path,
        "line": span.line,
        **extent(span),
        "severity": found.severity,
        "code": found.code.name,
        "message": found.message,
        "help": found.help,
        "fixes": [{"title": fix.title, "insert": fix.text, **_replaced(fix.span)} for fix in analysis.fixes(found)],
    }


def _replaced(span: Span) -> dict[str, object]:
    return {"file": span.file.path, **extent(span), "old": span.file.text[span.start : span.end]}
