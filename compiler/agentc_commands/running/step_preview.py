"""What an agent step would be given, worked out from placeholders for the values of the steps before it."""

import importlib
import json
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from itertools import islice, product
from textwrap import indent
from typing import Any
from uuid import UUID

from pydantic import JsonValue, TypeAdapter

from agentc_commands.running.agents import LoadedAgent
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir import workflow as ir
from agentc_compiler.ir.placeholders import whole_placeholder
from agentc_compiler.ir.types import NULL, JsonObject, ListOf, MapOf, Named, Primitive, Type, alternatives
from agentc_runtime import Agent, AgentError, File, RunContext
from agentc_runtime.compiled import run_info

_CLASSES = {"date": date, "datetime": datetime, "decimal": Decimal, "uuid": UUID, "file": File}
_MOST_TRIES = 64


def agent_steps(workflow: ir.Workflow) -> dict[str, ir.RunAgent]:
    """By name. Of steps in different branches that share one, the first."""
    found: dict[str, ir.RunAgent] = {}
    for step, action in workflow.agent_steps:
        found.setdefault(step.name, action)
    return found


class StepPreview:
    """Raises `AgentError` if the workflow has no such agent step."""

    def __init__(self, loaded: LoadedAgent, workflow: ir.Workflow, name: str) -> None:
        if name not in (steps := agent_steps(workflow)):
            raise AgentError(f"There is no agent step '{name}': {suggestion(name, steps, 'the workflow has none')}")
        self.action = steps[name]
        self.placeholders = JsonObject()
        self.agent: Agent[Any, Any] = importlib.import_module(loaded.sibling(self.action.module)).agent
        self._names = vars(importlib.import_module(loaded.module))
        self._table = loaded.source.types
        self._workflow = workflow
        self._variables = {variable.name: (label, variable.type) for label, variable in _variables(workflow)}

    def arguments(self, ctx: RunContext[Any], start: object) -> tuple[object, dict[str, object]]:
        """The agent's prompt or input, and its deps. `start` is the workflow's own prompt or input."""
        known = {ir.DEPS: ctx.deps, ir.RUN: run_info(ctx), self._workflow.start.name: start, **_first(self._workflow)}
        action, prompt = self.action, None
        if action.prompt:
            prompt = self._evaluated(action.prompt, known)
        elif action.thread != "main" or not isinstance(start, str):
            prompt = self.placeholders[f"the thread {action.thread}"] = f"<thread {action.thread}>"
        return prompt, {name: self._evaluated(value, known) for name, value in action.deps}

    def _evaluated(self, value: ir.Value, known: Mapping[str, object]) -> object:
        """A branch may have narrowed a union, so its members are tried in turn."""
        unknown = {name: self._variables[name] for name in sorted(value.code.uses & self._variables.keys())}
        members = (sorted(alternatives(type_, self._table), key=lambda m: m == NULL) for _, type_ in unknown.values())
        failure: Exception | None = None
        for chosen in islice(product(*members), _MOST_TRIES):
            scope, shown = {**self._names, **known}, JsonObject()
            try:
                for (name, (label, _)), type_ in zip(unknown.items(), chosen, strict=True):
                    shown[label] = whole_placeholder(type_, label, self._table)
                    scope[name] = self._instance(type_, shown[label])
                exec(f"def _value():\n{indent(value.code.body, '    ')}", scope)  # Code that the compiler wrote.
                result = scope["_value"]()
            except Exception as error:
                failure = failure or error
            else:
                self.placeholders |= shown
                return result
        raise AgentError(f"Placeholders cannot stand in for what this step reads: {failure}")

    def _instance(self, type_: Type, data: JsonValue) -> object:
        match type_, data:
            case Named(name), _:
                class_ = self._names[name]
            case Primitive(kind), _ if kind in _CLASSES:
                class_ = _CLASSES[kind]
            case ListOf(item), list(items):
                return [self._instance(alternatives(item, self._table)[0], each) for each in items]
            case MapOf(item), dict(entries):
                return {key: self._instance(alternatives(item, self._table)[0], each) for key, each in entries.items()}
            case _:
                return data
        return TypeAdapter(class_).validate_json(json.dumps(data))


def _variables(workflow: ir.Workflow) -> Iterator[tuple[str, ir.Variable]]:
    """Each with what templates call it."""
    for step in workflow.block.walk():
        if step.variable:
            yield f"steps.{step.name}", step.variable
        if isinstance(step.action, ir.ForEach):
            yield step.action.item.name, step.action.item


def _first(workflow: ir.Workflow) -> dict[str, object]:
    """The variables of loops in their first round, and those of `on_error`."""
    values: dict[str, object] = {}
    for step in workflow.block.walk():
        if isinstance(step.action, ir.ForEach | ir.Repeat):
            values[step.action.index] = 1
        if isinstance(step.action, ir.Repeat):
            values |= {variable.name: None for variable, _ in step.action.previous}
        if isinstance(step.on_error, ir.Handler):
            values |= {step.on_error.message: "<error.message>", step.on_error.denied: False}
    return values
