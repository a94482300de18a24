"""What an agent can reach: hosts, commands, code, providers and variables, and where its secrets go."""

import re
from collections.abc import Iterator
from dataclasses import is_dataclass

from agentc_commands.diff.agent.capabilities import entries
from agentc_commands.diff.changes import quote
from agentc_commands.diff.versions import Side
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.address import Address
from agentc_compiler.ir.agent import Agent, Tool
from agentc_compiler.ir.auth import OAuth2
from agentc_compiler.ir.capabilities import BuiltIn, Bundle, ModelEntry, PythonCapability
from agentc_compiler.ir.implementation import Callee, Resource
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Field, holds_secret
from agentc_compiler.ir.workflow import CallTool, RunAgent, Step


def permissions(side: Side) -> dict[str, Span]:
    """Each in words that follow `it may now`, with its first place."""
    found: dict[str, Span] = {}
    for words, span in _permissions(side):
        found.setdefault(words, span)
    return found


def action(tool: Tool) -> str:
    """What a call does."""
    return tool.implementation.action(quote)


def address_of(tool: Tool) -> Address | None:
    return target if isinstance(target := tool.implementation.target, Address) else None


def _permissions(side: Side) -> Iterator[tuple[str, Span]]:
    agent, top = side.agent, side.version.places.top(side.agent)
    yield from _models(agent.models, top.key("model").span)
    for entry in entries(side):
        match entry.capability:
            case Bundle(models=models):
                yield from _models(models, entry.place.key("model").span)
            case BuiltIn(name="web_search", span=span):
                yield "search the web", span
            case PythonCapability(reference=reference):
                yield f"run the Python hooks {quote(reference)}", reference.span
    for field in agent.deps_definition.fields:
        if field.env:
            yield f"read the environment variable {quote(field.env)}", top.key("deps").field(field.name).span
    for tool in agent.all_tools:
        yield from ((words, tool.span) for words in _tool(tool, side))
    for step in agent.workflow.block.walk() if agent.workflow else ():
        yield from ((words, step.span) for words in _step(step, side))


def _step(step: Step, side: Side) -> Iterator[str]:
    if isinstance(step.action, CallTool):
        yield f"call the tool {quote(step.action.name)} in a step"
    elif isinstance(step.action, RunAgent):
        callee, given = side.version.agents[step.action.module], dict(step.action.deps)
        receiver = f"the agent {quote(callee.name)}"
        yield f"run {receiver}"
        if callee.module in side.version.owners:  # It is in the same file, and is told of in full.
            given = {name: value for name, value in given.items() if value.code.source != f"{{{{ deps.{name} }}}}"}
        for field in _deps(callee, callee.host_deps):
            if value := given.get(field.name):
                yield f"point the requests of {receiver} at {quote(value.code.source)}, as its {quote(field.name)}"
        for field in _deps(side.agent, frozenset().union(*(value.code.deps_read for value in given.values()))):
            if holds_secret(field.type, side.agent.types):
                yield f"send the secret {_dep(field)} to {receiver}"


def _models(models: tuple[ModelEntry, ...], span: Span) -> Iterator[tuple[str, Span]]:
    for model in models:
        receiver = quote(model.base_url) if model.base_url else f"the provider {quote(model.id.partition(':')[0])}"
        yield f"send conversations to {receiver}", span
        if model.api_key_env:
            yield f"send the key in {quote(model.api_key_env)} to {receiver}", span


def _tool(tool: Tool, side: Side) -> Iterator[str]:
    target, agent = tool.implementation.target, side.agent
    receivers = []
    if address := address_of(tool):
        receivers = _hosts(address, agent)
        yield from (f"send requests to {receiver}" for receiver in receivers)
    elif isinstance(target, Resource):
        receivers = [f"the {target.noun} {quote(target.name)}"]
        yield f"{target.verb} {receivers[0]}"
    elif isinstance(target, Callee):
        receivers = [f"the agent {quote(target.name)}"]
        callee = side.version.agents[target.module]
        for field in _deps(callee, callee.host_deps):
            if given := dict(target.deps).get(field.name):
                yield f"point the requests of {receivers[0]} at {quote(given.source)}, as its {quote(field.name)}"
    sent = [*_templates(tool.implementation.settings)]
    if isinstance(auth := tool.implementation.sign_in, OAuth2):
        issuers, for_token = _hosts(auth.token_url, agent), auth.templates
        yield from (f"sign in at {issuer}" for issuer in issuers)
        yield from _secrets_sent(for_token, issuers, agent)
        sent = [template for template in sent if not any(template is each for each in for_token)]
    yield from _secrets_sent(sent, receivers, agent)


def _secrets_sent(templates: list[Compiled], receivers: list[str], agent: Agent) -> Iterator[str]:
    read = frozenset().union(*(template.deps_read for template in templates))
    for field in _deps(agent, read):
        if holds_secret(field.type, agent.types):
            others = [receiver for receiver in receivers if receiver != _address_in(field)]
            yield from (f"send the secret {_dep(field)} to {receiver}" for receiver in others)


def _hosts(address: Address, agent: Agent) -> list[str]:
    if not address.host_deps and (origin := re.match(r"https?://[^/?{]+", address.source.lower())):
        return [quote(origin[0])]  # With the scheme and the port, which the hosts leave out.
    return [*map(quote, address.hosts), *map(_address_in, _deps(agent, address.host_deps))]


def _address_in(field: Field) -> str:
    return f"the address in the dep {_dep(field)}"


def _dep(field: Field) -> str:
    return f"{quote(field.name)} (from {quote(field.env)})" if field.env else quote(field.name)


def _deps(agent: Agent, names: frozenset[str]) -> list[Field]:
    return [field for field in agent.deps_definition.fields if field.is_among(names)]


def _templates(part: object) -> Iterator[Compiled]:
    if isinstance(part, Compiled):
        yield part
    elif isinstance(part, list | tuple | dict):
        for item in part.values() if isinstance(part, dict) else part:
            yield from _templates(item)
    elif is_dataclass(part) and not isinstance(part, PythonReference):
        yield from _templates(vars(part))
