"""One variant of an agent, ready to be run on rows."""

import sys
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from agentc_commands.batch.rows import Row
from agentc_commands.evals.judge import judge_on
from agentc_commands.evals.rows import shared_deps
from agentc_commands.running.agents import LoadedAgent
from agentc_commands.running.placeholders import offline_agent
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.evals import Eval
from agentc_compiler.ir.python import Function
from agentc_compiler.ir.types import JsonObject, sole_object
from agentc_runtime import Agent
from agentc_runtime.compiled import Codec
from agentc_runtime.for_commands import InvalidValue, json_text


@dataclass(frozen=True)
class Contender:
    name: str
    loaded: LoadedAgent
    eval: Eval
    """As it is compiled for this agent's types."""
    model: str | None
    today: "Contender | None" = None
    """Set for an old revision."""

    @cached_property
    def agent(self) -> Agent[Any, Any]:
        return offline_agent(self.loaded)

    @cached_property
    def judges(self) -> dict[str, Agent[Any, Any]]:
        return {score: judge_on(model) for score, model in self.eval.judges.items()}

    @cached_property
    def deps(self) -> JsonObject:
        return shared_deps(self.eval)

    @cached_property
    def origins(self) -> dict[str, str]:
        """What decides a model's or a real tool's answers, and cannot be seen in what it is asked."""
        sources = (self.loaded.source, *self.loaded.source.local_agents)
        models = (*self.eval.judges.values(), *(model for each in sources for model in each.models if not self.model))
        tools = (tool for each in sources for tool in each.all_tools if tool.name in self.eval.setup.real_tools)
        deps = json_text.write(self.deps)
        addresses = {model.id: model.base_url for model in models if model.base_url}
        return addresses | {tool.name: _origin(tool) + deps for tool in tools}

    @cached_property
    def label_codecs(self) -> list[Codec[Any]]:
        """An old revision may not know a label, which it then simply gets wrong."""
        if not self.eval.labels:
            return []
        own = Codec[Any](vars(sys.modules[self.loaded.module])[self.eval.labels])
        return [own, *(self.today.label_codecs if self.today else ())]

    def labels(self, row: Row) -> object:
        """Raises `ValueError`."""
        problem = None
        for codec in self.label_codecs:
            try:
                return codec.parse(json_text.write(row.expected))
            except InvalidValue as error:
                problem = error
        if problem:
            raise ValueError(f"Invalid labels: {problem}")
        return None

    def own_part(self, row: Row) -> Row:
        """An old revision is not given the fields and deps that have been added since."""
        if not self.today:
            return row
        source, request = self.loaded.source, row.request
        if source.input and isinstance(request, dict) and (input_ := sole_object(source.input.type, source.types)):
            request = {field.name: request[field.name] for field in input_.fields if field.name in request}
        deps = {field.name: row.deps[field.name] for field in source.deps_definition.fields if field.name in row.deps}
        return replace(row, request=request, deps=deps)


def _origin(tool: Tool) -> str:
    code = b""
    if isinstance(target := tool.implementation.target, Function):
        try:
            found = find_spec(target.reference.module)
            code = Path(found.origin).read_bytes() if found and found.origin else b""
        except (ImportError, OSError):  # The call will say so.
            pass
    return f"{tool.implementation.identity} {sha256(code).hexdigest()}"
