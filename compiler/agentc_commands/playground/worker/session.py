"""One turn of a conversation, from its start through its pauses to the test that is made of it."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from agentc_commands.playground.display import pretty, readable
from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.worker.reporting import Reporter
from agentc_commands.playground.worker.timeline import entry
from agentc_commands.running.agents import BuiltProject, LoadedAgent, NotRunnable, imported_code
from agentc_commands.running.questions import answer_from, question_of
from agentc_commands.testing.uploads import with_uploads_as
from agentc_compiler.project.layout import Project
from agentc_runtime import (
    Approve,
    Decision,
    Deny,
    Paused,
    Result,
    Return,
    StreamEvent,
    Usage,
    dump_messages,
    load_messages,
)
from agentc_runtime.for_commands import (
    Driver,
    InvalidValue,
    Resume,
    RunFailure,
    RunOptions,
    RunOutcome,
    Start,
    json_text,
    parse_deps,
    parse_input,
    takes_follow_ups,
    usage_as_json,
)


class Session:
    _loaded: LoadedAgent

    def __init__(self, send: Callable[[dict[str, object]], None]) -> None:
        self._send = send
        self._reporter = Reporter(send)
        self._given: dict[str, Any] = {}
        self._deps: object = None
        self._usage = Usage()
        self._outcome: RunOutcome | None = None

    async def start(
        self,
        project: Project,
        *,
        path: str,
        prompt: str | None,
        input_json: str,
        deps_json: str,
        model: str | None,
        conversation: str,
        history: str | None,
    ) -> dict[str, object]:
        """With a `history`, a `prompt` may take the place of an input."""
        self._loaded = loaded = load_agent(project, path)
        agent, code = loaded.agent, imported_code(project)
        takes_replies = loaded.source.input is None or takes_follow_ups(agent)
        self._deps = deps = _parsed("deps", lambda: parse_deps(agent, deps_json))
        if loaded.source.input is None or (history and takes_replies and prompt is not None):
            if not prompt:
                raise Refusal("Write a prompt first.")
            message: object = prompt
            said = prompt
        else:
            message, prompt = _parsed("input", lambda: parse_input(agent, input_json)), None
            said = readable(with_uploads_as(json_text.load(input_json), message, lambda upload: upload.name))
        self._given = {"prompt": prompt, "input_json": input_json, "deps_json": deps_json, "model": model, "code": code}
        options = RunOptions(conversation_id=conversation, history=load_messages(history) if history else [])
        driver = Driver(agent, Start(message, deps, options), model=model, effects=self._reporter)
        if driver.refusal:
            raise Refusal(driver.refusal.message)
        about = {
            "takes_replies": takes_replies,
            "takes_input": loaded.source.input is not None,
            "is_workflow": loaded.source.workflow is not None,
            "model": model,
        }
        version = hashlib.sha256(ascii(code).encode()).hexdigest()
        self._send({"kind": "begun", "text": self._reporter.hidden(said), "version": version, **about})
        return await self._follow(driver)

    async def resume(self, *, answers: Mapping[str, Mapping[str, str]]) -> dict[str, object]:
        if not (self._outcome and isinstance(paused := self._outcome.ending, Paused)):
            raise Refusal("This run waits for nothing.")
        agent, decisions = self._loaded.agent, {id_: _decision(**answer) for id_, answer in answers.items()}
        for call in paused.pending:
            if question_of(call) is not None and isinstance(decisions.get(id_ := call.tool_call_id), Return):
                decisions[id_] = Return(answer_from(answers[id_]["text"], agent, paused, call))
        resume = Resume(paused, decisions, self._deps)
        driver = Driver(agent, resume, model=self._given["model"], effects=self._reporter)
        if driver.refusal:  # Nothing has run, so the user can answer again.
            return _pause(paused) | {"message": driver.refusal.message}
        self._reporter.resume(paused, decisions)
        return await self._follow(driver)

    async def as_test(self, project: Project, *, name: str, spec_text: str) -> dict[str, object]:
        from agentc_commands.testing.saving import FinishedRun, save_as_test  # Most runs need not wait for it.

        if not (self._outcome and isinstance(self._outcome.ending, Result)):
            raise Refusal("Only a run that has finished can be saved.")
        run = FinishedRun(**self._given, transcript=self._reporter, output=self._outcome.output)
        try:
            return {"kind": "test", **asdict(await save_as_test(project, self._loaded, name, run, spec_text=spec_text))}
        except ValueError as error:
            raise Refusal(str(error)) from None

    async def _follow(self, driver: Driver) -> dict[str, object]:
        def show(event: StreamEvent[object, object]) -> None:
            if shown := entry(event):
                self._send(shown)
            self._count(driver.usage)

        # The history so far lacks what happens from here on, so no turn may follow it if this process dies.
        self._send({"kind": "history", "json": None})
        self._outcome = None
        try:
            self._outcome = outcome = await driver.run(show)
        finally:
            self._count(driver.usage)
            messages = driver.outcome.messages
            self._send({"kind": "history", "json": dump_messages(messages) if messages else None})
        if isinstance(ending := outcome.ending, RunFailure):
            return {"kind": "error", "message": ending.message}
        return _pause(ending) if isinstance(ending, Paused) else {"kind": "result", "text": readable(outcome.output)}

    def _count(self, usage: Usage) -> None:
        if usage != self._usage:
            self._usage = usage
            self._send({"kind": "usage", **usage_as_json(usage)})


def load_agent(project: Project, path: str) -> LoadedAgent:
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
        | ({} if (question := question_of(c)) is None else {"kind": "question", "text": question})
        for c in paused.pending
    ]
    return {"kind": "paused", "agent": paused.agent, "pending": calls}
