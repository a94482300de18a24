"""One run, from its start through its pauses to the test that is made of it."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import asdict
from typing import Any

from agentc_compiler.load.project import Project
from agentc_compiler.playground.display import pretty, readable
from agentc_compiler.playground.refusal import Refusal
from agentc_compiler.playground.worker.timeline import entry
from agentc_compiler.running.agents import BuiltProject, LoadedAgent, NotRunnable
from agentc_runtime import Approve, Decision, Deny, Paused, Result, Return, StreamedRun, Usage
from agentc_runtime._as_json import dump_output, parse_deps, parse_input
from agentc_runtime._core import json_text
from agentc_runtime._core.codec import InvalidValue


class Session:
    _loaded: LoadedAgent

    def __init__(self, send: Callable[[dict[str, object]], None]) -> None:
        self._send = send
        self._given: dict[str, Any] = {}
        self._options: dict[str, Any] = {}
        self._usage = Usage()
        self._ending: Result[object] | Paused | None = None

    async def start(
        self, project: Project, *, path: str, prompt: str | None, input_json: str, deps_json: str, model: str | None
    ) -> dict[str, object]:
        self._loaded = _load(project, path)
        agent, takes_fields = self._loaded.agent, self._loaded.source.input is not None
        deps = _parsed("deps", lambda: parse_deps(agent, deps_json))
        message = _parsed("input", lambda: parse_input(agent, input_json)) if takes_fields else prompt
        if not takes_fields and not prompt:
            raise Refusal("Write a prompt first.")
        self._given = {"prompt": None if takes_fields else prompt, "input_json": input_json, "deps_json": deps_json}
        self._options = {"deps": deps, "model": model}
        return await self._follow(agent.stream(message, **self._options))

    async def resume(self, *, answers: Mapping[str, Mapping[str, str]]) -> dict[str, object]:
        if not isinstance(paused := self._ending, Paused):
            raise Refusal("This run waits for nothing.")
        try:
            decisions = {id_: _decision(**answer) for id_, answer in answers.items()}
            stream = self._loaded.agent.resume_stream(paused, decisions, **self._options)
        except ValueError as error:  # Nothing has run, so the user can answer again.
            return _pause(paused) | {"message": str(error)}
        return await self._follow(stream)

    async def as_test(self, project: Project, *, name: str, spec_text: str) -> dict[str, object]:
        from agentc_compiler.testing.saving import FinishedRun, save_as_test  # Most runs need not wait for it.

        if not isinstance(self._ending, Result):
            raise Refusal("Only a run that has finished can be saved.")
        run = FinishedRun(**self._given, result=self._ending, model=self._options["model"])
        try:
            return {"kind": "test", **asdict(await save_as_test(project, self._loaded, name, run, spec_text=spec_text))}
        except ValueError as error:
            raise Refusal(str(error)) from None

    async def _follow(
        self, stream: AbstractAsyncContextManager[StreamedRun[object, object, Any], None]
    ) -> dict[str, object]:
        self._ending = None
        async with stream as run:
            try:
                async for event in run:
                    if shown := entry(event):
                        self._send(shown)
                    self._count(run.usage)
            finally:
                self._count(run.usage)
        self._ending = ending = run.result
        if isinstance(ending, Paused):
            return _pause(ending)
        return {"kind": "result", "text": readable(dump_output(self._loaded.agent, ending.output))}

    def _count(self, usage: Usage) -> None:
        if usage != self._usage:
            self._usage = usage
            self._send({"kind": "usage", **asdict(usage)})


def _load(project: Project, path: str) -> LoadedAgent:
    built = BuiltProject(project)
    if path not in built.paths:
        raise Refusal(f"{path} is not an agent.")
    try:
        return built.load(path)
    except NotRunnable as error:
        causes = (f"{found.span.file.path}:{found.span.line}: {found.message}" for found in error.diagnostics)
        raise Refusal(f"{error} {next(causes, '')}".strip()) from None


def _parsed(what: str, parse: Callable[[], object]) -> object:
    try:
        return parse()
    except InvalidValue as error:
        raise Refusal(f"Check the {what}: {error}") from None


def _decision(choice: str, text: str) -> Decision:
    if choice != "return":
        return Approve() if choice == "approve" else Deny(text)
    try:
        return Return(json_text.load(text))
    except InvalidValue:
        return Return(text)


def _pause(paused: Paused) -> dict[str, object]:
    calls = [
        {"id": c.tool_call_id, "name": c.tool_name, "text": pretty(c.args), "kind": c.kind, "agent": c.agent}
        for c in paused.pending
    ]
    return {"kind": "paused", "agent": paused.agent, "pending": calls}
