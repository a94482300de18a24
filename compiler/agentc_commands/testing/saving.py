"""Turns a run that has happened into a test with a recording."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from pydantic import JsonValue

from agentc_commands.running.agents import LoadedAgent
from agentc_commands.testing.attempt import attempt
from agentc_commands.testing.effects import SpecTestEffects
from agentc_commands.testing.insertion import with_test
from agentc_commands.testing.recording import Recording, recording_path
from agentc_commands.testing.reenactment import Reenactment, SameReplies
from agentc_commands.testing.replies import Replayed
from agentc_commands.testing.suggestions import expectations_of
from agentc_commands.testing.transcript import Transcript
from agentc_commands.testing.uploads import Upload, with_uploads_as
from agentc_compiler.build.compilation import compile_project
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir import agent as ir
from agentc_compiler.ir.tests import SpecTest, StepCase, ToolCase
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.project.layout import Project
from agentc_runtime.for_commands import json_text, parse_input

CaseT = TypeVar("CaseT", ToolCase, StepCase)


@dataclass(frozen=True, kw_only=True)
class FinishedRun:
    prompt: str | None
    input_json: str
    deps_json: str
    model: str | None
    """The model that was asked in place of the spec's."""
    code: Mapping[str, str]
    """The generated code that it ran, by each file's path in the package."""
    transcript: Transcript
    output: JsonValue


@dataclass(frozen=True)
class SavedTest:
    spec_text: str
    recording_path: str
    recording_text: str
    uploads: dict[str, str]
    """The content of each file of the input in base64, by its path from the project's root."""
    replaces: bool
    """Whether the spec had a test of this name."""


async def save_as_test(
    project: Project, loaded: LoadedAgent, name: str, run: FinishedRun, *, spec_text: str
) -> SavedTest:
    """Writes nothing. Raises `ValueError` unless the new test passes."""
    if not (name := " ".join(name.split())):
        raise ValueError("Give the test a name.")
    source, uploads = loaded.source, dict[str, str]()

    async def passes(test: SpecTest, effects: SpecTestEffects) -> None:
        if failures := (await attempt(project.root, loaded, test, effects, run.model)).failures:
            raise ValueError(f"This run cannot be repeated as a test. {failures[0].message}")

    def input_with(stand_in: Callable[[Upload], str]) -> JsonValue:
        parsed = parse_input(loaded.agent, run.input_json) if run.prompt is None else None
        return with_uploads_as(json_text.load(run.input_json), parsed, stand_in)

    def kept(upload: Upload) -> str:
        uploads[upload.path(project.specs)] = upload.encoded
        return upload.path_from(source.span.file.path, project.specs)

    as_run = SpecTest(
        name=name, span=source.span, prompt=run.prompt, input_json=run.input_json, deps_json=run.deps_json
    )
    await passes(as_run, again := Reenactment(as_run, run.transcript))
    assert again.run
    secrets = again.run.secrets
    start: JsonObject = {"input": input_with(kept)} if run.prompt is None else {"prompt": run.prompt}
    written = secrets.hidden_in(start | _answers_and_expectations(source, run, again))
    assert isinstance(written, dict)
    changed, replaces = with_test(spec_text, name, written)

    # The uploads are not on disk yet, so the trial runs get their content.
    test = _compiled(project, source, run, name, changed, uploads)
    test = replace(test, input_json=secrets.hidden(json_text.write(input_with(lambda upload: upload.url))))
    await passes(test, recorded := SameReplies(test, run.transcript))
    recording = Recording(today=recorded.today, model_override=run.model, exchanges=recorded.replies.exchanges)
    text = secrets.hidden(recording.to_json())
    await passes(test, SpecTestEffects(test, Replayed(Recording.from_json(text.encode()), ""), recorded.today))
    return SavedTest(changed, recording_path(project, source.module, name), text, uploads, replaces)


def _compiled(
    project: Project, agent: ir.Agent, run: FinishedRun, name: str, spec_text: str, uploads: Iterable[str]
) -> SpecTest:
    path = agent.span.file.path
    drafts = dict.fromkeys(uploads, "") | {path: spec_text.removeprefix("\ufeff").replace("\r\n", "\n")}
    compilation = compile_project(project, Report(), drafts)
    if errors := compilation.errors.get(path):
        raise ValueError(f"With this test the spec would not build: {errors[0].message}.")
    code = {file: text for module in compilation.modules for file, text in module.files.items()}
    now = next((module.source for module in compilation.agents if module.source.span.file.path == path), None)
    if now != agent or any(code.get(file, text) != text for file, text in run.code.items()):
        raise ValueError("The agent has changed since this run. Run it again, and save that run.")
    assert isinstance(now, ir.Agent)
    return next(test for test in now.tests if test.name == name)


def _answers_and_expectations(source: ir.Agent, run: FinishedRun, again: Reenactment) -> JsonObject:
    deps = json_text.load(run.deps_json)
    assert isinstance(deps, dict) and again.run
    tools = _constant((case.tool, case) for case in again.tool_cases)
    steps = _constant((case.step, case) for case in again.step_cases)
    approvals: list[JsonValue] = [{"deny": each} if isinstance(each, str) else each for each in again.approvals]
    counts = {name: len(calls) for name, calls in again.run.state.finished_calls.items()}
    keys: JsonObject = {
        "deps": {name: value for name, value in deps.items() if name not in source.secret_deps},
        "tools": tools,
        "tool_cases": [_tool_case(case) for case in again.tool_cases if case.tool not in tools],
        "steps": steps,
        "step_cases": [_step_case(case) for case in again.step_cases if case.step not in steps],
        "approve": approvals[0] if len(set(again.approvals)) == 1 else approvals,
        "expect": list(expectations_of(source, run.output, counts)),
    }
    return {key: value for key, value in keys.items() if value not in ({}, [])}


def _constant(cases: Iterable[tuple[str, CaseT]]) -> JsonObject:
    """The result of each tool or step that always gave the same."""
    outcomes: dict[str, set[tuple[str, str]]] = {}
    for name, case in cases:
        outcomes.setdefault(name, set()).add((case.outcome, case.value))
    same = {name: each.pop() for name, each in outcomes.items() if len(each) == 1}
    return {name: json_text.load(value) for name, (outcome, value) in same.items() if outcome == "result"}


def _tool_case(case: ToolCase) -> JsonObject:
    args: JsonObject = {"args": json_text.load(case.args_json)} if case.args_json != "{}" else {}
    return {"tool": case.tool, **args, **_outcome(case)}


def _step_case(case: StepCase) -> JsonObject:
    return {"step": case.step, **({"index": case.index} if case.index else {}), **_outcome(case)}


def _outcome(case: ToolCase | StepCase) -> JsonObject:
    return {case.outcome: json_text.load(case.value) if case.outcome == "result" else case.value}
