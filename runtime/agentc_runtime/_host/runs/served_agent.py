"""An agent that runs for callers who are not trusted."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial
from typing import Any
from uuid import uuid4

from pydantic import JsonValue
from pydantic_core import from_json, to_jsonable_python

from agentc_runtime._agent.loop.agent_run import Result
from agentc_runtime._agent.pause import Paused
from agentc_runtime._api.agent import Agent, RunOptions
from agentc_runtime._api.as_json import parse_input
from agentc_runtime._host.answers import waiting_tools
from agentc_runtime._host.driver import Driver, Resume, RunFailure, Start
from agentc_runtime._host.replay import Replay
from agentc_runtime._host.runs.deps import SplitDeps, dep_names
from agentc_runtime._host.runs.records import Decided, Job, RunRecord, Status
from agentc_runtime._host.runs.trail import DecidedCall, ended_steps
from agentc_runtime._messages.history import dump_messages, load_messages
from agentc_runtime._messages.model import Model
from agentc_runtime._messages.parts import ModelMessage
from agentc_runtime._messages.secrets import NO_SECRETS, Secrets
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import InvalidValue

_log = logging.getLogger("agentc")


class ServedAgent:
    def __init__(self, agent: Agent[Any, Any], deps: Mapping[str, object], model: Model | str | None) -> None:
        self.agent = agent
        self.name = agent._interface.module
        self.deps = SplitDeps(agent, deps)
        self._model = None if model is None else agent._config.choice_of(model).model
        agent._load()

    def new_job(
        self,
        prompt: JsonValue,
        deps: JsonValue,
        history: Iterable[ModelMessage] = (),
        conversation_id: str | None = None,
        metadata: Mapping[str, JsonValue] | None = None,
    ) -> Job:
        """For a new run. Raises `ValueError`."""
        deps_json = json_text.write(deps)
        secrets = self._secrets(deps_json)
        job = Job(
            before=RunRecord(id=uuid4().hex, agent=self.name, status="queued", created_at=datetime.now(UTC)),
            today=date.today(),
            deps=deps_json,
            prompt=json_text.write(secrets.hidden_in(prompt)),
            history=dump_messages(messages) if (messages := list(history)) else None,
            conversation_id=conversation_id,
            metadata={**(metadata or {})},
        )
        self._prompt(job)
        return job

    def job_to_resume(self, earlier: Job, paused: RunRecord, decisions: Mapping[str, JsonValue], by: str | None) -> Job:
        """Raises `ValueError`."""
        hide = self._secrets(earlier.deps).hidden_in
        written = json_text.write({call_id: hide(decision) for call_id, decision in decisions.items()})
        job = Job(before=replace(paused, status="queued"), today=earlier.today, deps=earlier.deps, decisions=written)
        pause = Paused.from_json(paused._pause or "")
        self.agent._check_decisions(pause, job.read_decisions())
        given, now = to_jsonable_python(from_json(written), inf_nan_mode="strings"), datetime.now(UTC)
        made = (
            Decided(tool_call_id=id_, tool_name=call.tool_name, decision=given[id_], by=by, at=now)
            for call in pause.pending
            if (id_ := call.tool_call_id) in given
        )
        calls = (
            DecidedCall(
                id=each.id,
                args_json=each.call.waiting.args_json,
                description=each.description,
                is_external=bool(each.tool and each.tool.run.is_external),
            )
            for each in waiting_tools(self.agent, pause)
        )
        before = replace(job.before, decisions=(*paused.decisions, *made), _calls=(*paused._calls, *calls))
        return replace(job, before=before)

    def driver(self, job: Job, replay: Replay | None = None) -> Driver:
        """The spec may have changed since the job was stored, so its arguments are read as part of the run."""
        return Driver(self.agent, partial(self._arguments, job), model=self._model, effects=replay)

    async def run(self, job: Job, driver: Driver) -> RunRecord:
        await driver.run()
        return self.record(job, driver)

    def record(self, job: Job, driver: Driver) -> RunRecord:
        """Of a run that has ended or paused."""
        outcome = driver.outcome
        before = replace(_with_trail(job, driver), usage=outcome.usage)
        try:
            if isinstance(outcome.ending, Paused):
                return replace(before, status="paused", _pause=outcome.ending.to_json())
            if isinstance(outcome.ending, Result):
                messages = dump_messages(outcome.messages)
                return replace(before, status="completed", output=outcome.output, _messages=messages, _pause=None)
        except Exception as error:
            outcome = driver.fail(error)
        failure = outcome.ending
        assert isinstance(failure, RunFailure)
        message = failure.message
        if failure.raised:
            _log.error("Run %s of %s failed. %s", before.id, self.name, message)
            message = "The server's log says why this run failed."
        error_type = failure.raised or failure.type_name
        return replace(stopped_record(job, driver, "failed"), error_type=error_type, error=message)

    def _arguments(self, job: Job) -> Start | Resume:
        deps = self.deps.joined(job.deps)
        if job.before._pause:
            return Resume(Paused.from_json(job.before._pause), job.read_decisions(), deps)
        options = RunOptions(
            history=load_messages(job.history) if job.history else None,
            conversation_id=job.conversation_id or job.before.id,
            metadata=job.metadata,
        )
        return Start(self._prompt(job), deps, options, job.before.id)

    def _prompt(self, job: Job) -> object:
        if self.agent._input is None:
            if not isinstance(text := json_text.load(job.prompt), str):
                raise ValueError(f"The agent '{self.name}' takes text as its prompt.")
            return text
        if job.history and self.agent._takes_follow_ups and isinstance(text := json_text.load(job.prompt), str):
            self.agent._input_in(load_messages(job.history))
            return text
        try:
            return parse_input(self.agent, job.prompt)
        except InvalidValue as error:
            raise ValueError(f"The input does not fit: {error}") from None

    def _secrets(self, deps_json: str) -> Secrets:
        try:
            return NO_SECRETS.including(self.deps.joined(deps_json))
        except InvalidValue as error:
            raise ValueError(f"The deps do not fit: {error}") from None


def stopped_record(job: Job, driver: Driver | None, status: Status) -> RunRecord:
    """With all that the segment is known to have done. A call that is under way has an unknown outcome."""
    if driver:
        job = replace(job, before=_with_trail(job, driver, is_sure=status == "failed" and not driver.is_repeated))
    if driver and (outcome := driver.outcome).has_acted and (outcome.messages or not job.before._pause):
        with suppress(TypeError, ValueError):  # A hook has put something into the history that cannot be stored.
            messages = dump_messages(outcome.messages)
            return replace(job.before, status=status, usage=outcome.usage, _messages=messages, _pause=None)
    return job.record(status)


def _with_trail(job: Job, driver: Driver, *, is_sure: bool = True) -> RunRecord:
    """`is_sure` says that a call which the driver has not come to has never started, and never will."""
    calls = [*job.before._calls]
    latest = {call.id: index for index, call in enumerate(calls)}
    for call_id, execution in driver.executions.items():
        if (index := latest.get(call_id)) is not None and (is_sure or execution.outcome != "not_started"):
            calls[index] = replace(calls[index], outcome=execution.outcome, message=execution.message)
    return replace(job.before, _calls=tuple(calls), _steps=tuple(ended_steps(driver.workflow)) or job.before._steps)


def served_by_name(
    agents: Iterable[Agent[Any, Any]], deps: Mapping[str, object] | None, model: Model | str | None
) -> dict[str, ServedAgent]:
    """Each agent takes those of the deps that it has. Raises `ValueError`, or `AgentError` for a missing tool."""
    agents, given = list(agents), deps or {}
    if unknown := given.keys() - {name for agent in agents for name in dep_names(agent)}:
        raise ValueError(f"None of the agents has a dep '{min(unknown)}'.")
    by_name = {served.name: served for served in (ServedAgent(agent, given, model) for agent in agents)}
    if len(by_name) < len(agents):
        raise ValueError("Two of the agents have the same name.")
    return by_name
