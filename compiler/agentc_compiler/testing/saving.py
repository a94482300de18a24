"""Turns a run that has happened into a test with a recording."""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from pydantic import JsonValue

from agentc_compiler.build.compilation import compile_project
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir import agent as ir
from agentc_compiler.ir.tests import SpecTest, ToolCase
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.load.project import Project
from agentc_compiler.running.agents import LoadedAgent
from agentc_compiler.testing.attempt import attempt
from agentc_compiler.testing.failure import Unplayable
from agentc_compiler.testing.insertion import with_test
from agentc_compiler.testing.recording import Recording, recording_path
from agentc_compiler.testing.replies import Live, Send
from agentc_compiler.testing.stage import Stage
from agentc_compiler.testing.suggestions import expectations_of
from agentc_runtime import (
    Approve,
    Decision,
    Deny,
    ModelCall,
    ModelError,
    ModelResponse,
    PendingCall,
    Result,
    RetryPromptPart,
    Tool,
    ToolReturnPart,
)
from agentc_runtime._as_json import dump_output
from agentc_runtime._core import json_text


@dataclass(frozen=True, kw_only=True)
class FinishedRun:
    """The decisions on its pauses are read from its history."""

    prompt: str | None
    input_json: str
    deps_json: str
    result: Result[object]
    model: str | None = None
    """The model that was asked in place of the spec's."""


@dataclass(frozen=True)
class SavedTest:
    spec_text: str
    recording_path: str
    recording_text: str


async def save_as_test(
    project: Project, loaded: LoadedAgent, name: str, run: FinishedRun, *, spec_text: str
) -> SavedTest:
    """Writes nothing. Raises `ValueError` unless the new test passes."""
    if not (name := " ".join(name.split())):
        raise ValueError("Give the test a name.")
    if ";base64," in run.input_json:
        raise ValueError("An uploaded file cannot be saved. Put it in the project, and name its path in a test.")
    source = loaded.source
    as_run = SpecTest(
        name=name, span=source.span, prompt=run.prompt, input_json=run.input_json, deps_json=run.deps_json
    )
    shadow = _Shadow(as_run, run.result)
    await _passes(project, loaded, as_run, shadow, run)
    changed = with_test(spec_text, name, _written(loaded, run, shadow))
    test = _compiled(project, source, name, changed)
    replies = _Repeated(run.result)
    await _passes(project, loaded, test, Stage(test, replies, shadow.today), run)
    recording = Recording(today=shadow.today, model_override=run.model, exchanges=replies.exchanges)
    return SavedTest(changed, recording_path(project, source.module, name), recording.to_json())


async def _passes(project: Project, loaded: LoadedAgent, test: SpecTest, stage: Stage, run: FinishedRun) -> None:
    if failures := (await attempt(project.root, loaded, test, stage, run.model)).failures:
        raise ValueError(f"This run cannot be repeated as a test. {failures[0].message}")


def _compiled(project: Project, agent: ir.Agent, name: str, spec_text: str) -> SpecTest:
    path = agent.span.file.path
    compilation = compile_project(project, Report(), {path: spec_text.removeprefix("\ufeff").replace("\r\n", "\n")})
    if errors := compilation.errors.get(path):
        raise ValueError(f"With this test the spec would not build: {errors[0].message}.")
    now = next(module.source for module in compilation.agents if module.source.span.file.path == path)
    assert isinstance(now, ir.Agent)
    if now != agent:
        raise ValueError("The spec has changed since this run. Run it again, and save that.")
    return next(test for test in now.tests if test.name == name)


class _Repeated(Live):
    """Records a run's replies as if the model gave them again."""

    def __init__(self, result: Result[object]) -> None:
        super().__init__()
        self._left = deque(message for message in result.new_messages if isinstance(message, ModelResponse))

    async def reply(self, call: ModelCall, send: Send) -> ModelResponse:
        async def again() -> ModelResponse:
            if not self._left:
                raise Unplayable("It makes a request that is not in its history.")
            if self._left[0].provider not in (call.model.provider, None):
                raise ModelError("Another model answered.")
            return self._left.popleft()

        return await super().reply(call, again)


class _Shadow(Stage):
    """Answers from a run's history. Only so does it show which calls reached their tool, and which needed approval."""

    def __init__(self, test: SpecTest, result: Result[object]) -> None:
        super().__init__(test, _Repeated(result), date.today())
        parts = (part for message in result.new_messages for part in message.parts)
        self._answers = {p.tool_call_id: p for p in parts if isinstance(p, ToolReturnPart | RetryPromptPart)}
        self.cases: list[ToolCase] = []
        self.approvals: list[bool] = []

    def decision(self, call: PendingCall) -> Decision:
        if call.kind != "approval":
            return super().decision(call)
        self.approvals.append(getattr(self._answers.get(call.tool_call_id), "outcome", None) != "denied")
        return Approve() if self.approvals[-1] else Deny()

    def case_for(self, tool: Tool[Any], args: JsonValue, call_id: str) -> ToolCase:
        case = ToolCase(tool.name, json_text.write(args), "fails", "")
        match self._answers.get(call_id):
            case RetryPromptPart(content):
                case = replace(case, outcome="retry", value=content)
            case ToolReturnPart(content=content, outcome="success"):
                case = replace(case, outcome="result", value=json_text.write(content))
            case ToolReturnPart(content=content):
                case = replace(case, value=str(content))
        self.cases.append(case)
        return case


def _written(loaded: LoadedAgent, run: FinishedRun, shadow: _Shadow) -> JsonObject:
    source, approvals = loaded.source, shadow.approvals
    secret = source.secret_deps
    deps = json_text.load(run.deps_json)
    assert isinstance(deps, dict) and shadow.run
    by_tool: dict[str, list[ToolCase]] = {}
    for case in shadow.cases:
        by_tool.setdefault(case.tool, []).append(case)
    constant = {
        tool: first.value
        for tool, (first, *others) in by_tool.items()
        if first.outcome == "result" and all((each.outcome, each.value) == ("result", first.value) for each in others)
    }
    counts = {name: len(calls) for name, calls in shadow.run.state.finished_calls.items()}
    output = dump_output(loaded.agent, run.result.output)
    optional: JsonObject = {
        "deps": {name: value for name, value in deps.items() if name not in secret},
        "tools": {tool: json_text.load(value) for tool, value in constant.items()},
        "tool_cases": list(_written_cases([case for case in shadow.cases if case.tool not in constant])),
        "approve": approvals[0] if len(set(approvals)) == 1 else list(approvals),
        "expect": list(expectations_of(source, output, counts)),
    }
    start: JsonObject = {"input": json_text.load(run.input_json)} if run.prompt is None else {"prompt": run.prompt}
    test = shadow.run.secrets.hidden_in(
        start | {key: value for key, value in optional.items() if value not in ({}, [])}
    )
    assert isinstance(test, dict)
    return test


def _written_cases(cases: list[ToolCase]) -> Iterator[JsonObject]:
    for case in cases:
        value = json_text.load(case.value) if case.outcome == "result" else case.value
        args: JsonObject = {"args": json.loads(case.args_json)} if case.args_json != "{}" else {}
        yield {"tool": case.tool, **args, case.outcome: value}
