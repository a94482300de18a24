"""An agent that runs on the orders of callers who are not trusted."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any
from uuid import uuid4

from pydantic import JsonValue

from agentc_runtime._agent import Agent, RunOptions, with_effects
from agentc_runtime._as_json import dump_output, parse_input
from agentc_runtime._core import json_text
from agentc_runtime._core.codec import InvalidValue
from agentc_runtime._core.decisions import verdicts_on
from agentc_runtime._core.errors import AgentError, _sendable
from agentc_runtime._core.executor import AgentRun, Result
from agentc_runtime._core.history import dump_messages, load_messages
from agentc_runtime._core.messages import ModelMessage
from agentc_runtime._core.model import Model
from agentc_runtime._core.pause import Decision, Paused, read_decision
from agentc_runtime._core.secrets import NO_SECRETS, Secrets
from agentc_runtime._replay import Replay
from agentc_runtime._runs.deps import SplitDeps, dep_names
from agentc_runtime._runs.records import Order, RunRecord

_log = logging.getLogger("agentc")


class Hosted:
    def __init__(self, agent: Agent[Any, Any], deps: Mapping[str, object], model: Model | str | None) -> None:
        self.agent = agent
        self.name = agent._interface.module
        self.deps = SplitDeps(agent, deps)
        self._model = None if model is None else agent._config.choice_of(model).model
        agent._config.load()

    def order(
        self,
        prompt: JsonValue,
        deps: JsonValue,
        history: Iterable[ModelMessage] = (),
        conversation_id: str | None = None,
        metadata: Mapping[str, JsonValue] | None = None,
    ) -> Order:
        """For a new run. Raises `ValueError`."""
        deps_json = json_text.write(deps)
        secrets = self._secrets(deps_json)
        order = Order(
            before=RunRecord(id=uuid4().hex, agent=self.name, status="queued"),
            today=date.today(),
            deps=deps_json,
            prompt=json_text.write(secrets.hidden_in(prompt)),
            history=dump_messages(messages) if (messages := list(history)) else None,
            conversation_id=conversation_id,
            metadata={**(metadata or {})},
        )
        self._prompt(order)
        return order

    def order_to_resume(self, earlier: Order, paused: RunRecord, decisions: Mapping[str, JsonValue]) -> Order:
        """Raises `ValueError`."""
        hide = self._secrets(earlier.deps).hidden_in
        written = json_text.write({call_id: hide(decision) for call_id, decision in decisions.items()})
        order = Order(
            before=replace(paused, status="queued"), today=earlier.today, deps=earlier.deps, decisions=written
        )
        verdicts_on(Paused.from_json(paused._pause or ""), _decisions(order), self.agent._config)
        return order

    def steps(self, order: Order, replay: Replay | None = None) -> AgentRun[Any, Any]:
        agent = with_effects(self.agent, replay) if replay else self.agent
        deps = self.deps.joined(order.deps)
        if order.before._pause:
            return agent._continue(
                Paused.from_json(order.before._pause), _decisions(order), deps, {"model": self._model}
            )
        options = RunOptions(
            model=self._model,
            history=load_messages(order.history) if order.history else None,
            conversation_id=order.conversation_id or order.before.id,
            metadata=order.metadata,
        )
        steps = agent._start(self._prompt(order), deps, options)
        steps._run.state.run_id = order.before.id
        return steps

    async def carry_out(self, order: Order, replay: Replay | None = None) -> RunRecord:
        try:
            async with self.steps(order, replay) as steps:
                async for _ in steps:
                    pass
            if replay:
                replay.finish()
        except Exception as error:
            return self.ended(order, error)
        return self.ended(order, steps.result)

    def ended(self, order: Order, ending: Result[object] | Paused | Exception) -> RunRecord:
        before = order.before
        if isinstance(ending, Paused):
            return replace(before, status="paused", usage=ending.usage, _pause=ending.to_json())
        if isinstance(ending, Result | AgentError) and ending.messages:
            before = replace(before, usage=ending.usage, _messages=dump_messages(ending.messages), _pause=None)
        if isinstance(ending, Result):
            return replace(before, status="completed", output=dump_output(self.agent, ending.output))
        if not isinstance(ending, AgentError):
            _log.error("Run %s of %s failed.", before.id, self.name, exc_info=ending)
        message = _sendable(ending) if isinstance(ending, AgentError) else "The server's log says why this run failed."
        return replace(before, status="failed", error_type=type(ending).__name__, error=message)

    def _prompt(self, order: Order) -> object:
        if self.agent._input is None:
            if not isinstance(text := json_text.load(order.prompt), str):
                raise ValueError(f"The agent '{self.name}' takes text as its prompt.")
            return text
        try:
            return parse_input(self.agent, order.prompt)
        except InvalidValue as error:
            raise ValueError(f"The input does not fit: {error}") from None

    def _secrets(self, deps_json: str) -> Secrets:
        try:
            return NO_SECRETS.including(self.deps.joined(deps_json))
        except InvalidValue as error:
            raise ValueError(f"The deps do not fit: {error}") from None


def hosted_by_name(
    agents: Iterable[Agent[Any, Any]], deps: Mapping[str, object] | None, model: Model | str | None
) -> dict[str, Hosted]:
    """Each agent takes those of the deps that it has. Raises `ValueError`, or `AgentError` for a missing tool."""
    agents, given = list(agents), deps or {}
    if unknown := given.keys() - {name for agent in agents for name in dep_names(agent)}:
        raise ValueError(f"None of the agents has a dep '{min(unknown)}'.")
    by_name = {hosted.name: hosted for hosted in (Hosted(agent, given, model) for agent in agents)}
    if len(by_name) < len(agents):
        raise ValueError("Two of the agents have the same name.")
    return by_name


def _decisions(order: Order) -> dict[str, Decision]:
    written = json_text.load(order.decisions)
    assert isinstance(written, dict)
    return {call_id: read_decision(call_id, decision) for call_id, decision in written.items()}
