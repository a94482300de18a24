"""What an agent can reach: hosts, commands, code, providers and variables, and where its secrets go."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import is_dataclass

from agentc_compiler.diff.capabilities import entries
from agentc_compiler.diff.changes import quote
from agentc_compiler.diff.versions import Side
from agentc_compiler.ir.agent import Agent, External, Function, Tool
from agentc_compiler.ir.capabilities import BuiltIn, Bundle, ModelEntry, PythonCapability
from agentc_compiler.ir.http import Address, HttpCall
from agentc_compiler.ir.mcp import Command, McpCall
from agentc_compiler.ir.openapi import OperationCall
from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Field, holds_secret
from agentc_compiler.source import Span


def reach(side: Side) -> dict[str, Span]:
    """Each in words that follow `it may now`, with its first place."""
    found: dict[str, Span] = {}
    for words, span in _reach(side):
        found.setdefault(words, span)
    return found


def action(tool: Tool) -> str:
    """What a call does."""
    match tool.implementation:
        case HttpCall(method=method, address=address):
            return f"sends {quote(f'{method} {address.source}')}"
        case OperationCall(method=method, address=address, path=path):
            return f"sends {quote(method + ' ' + address.source.rstrip('/') + path)}"
        case McpCall(server=server, name=name):
            where = shlex.join(server.words) if isinstance(server, Command) else server.address.source
            return f"calls {quote(name)} on the MCP server {quote(where)}"
        case SubAgent(name=name):
            return f"runs the agent {quote(name)}"
        case Function(reference=reference):
            return f"runs the Python function {quote(reference)}"
        case External():
            return "waits for a result from the application"


def address_of(tool: Tool) -> Address | None:
    implementation = tool.implementation
    return getattr(implementation.server if isinstance(implementation, McpCall) else implementation, "address", None)


def _reach(side: Side) -> Iterator[tuple[str, Span]]:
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


def _models(models: tuple[ModelEntry, ...], span: Span) -> Iterator[tuple[str, Span]]:
    for model in models:
        receiver = quote(model.base_url) if model.base_url else f"the provider {quote(model.id.partition(':')[0])}"
        yield f"send conversations to {receiver}", span
        if model.api_key_env:
            yield f"send the key in {quote(model.api_key_env)} to {receiver}", span


def _tool(tool: Tool, side: Side) -> Iterator[str]:
    implementation, agent = tool.implementation, side.agent
    receivers = []
    if address := address_of(tool):
        receivers = _hosts(address, agent)
        yield from (f"send requests to {receiver}" for receiver in receivers)
    elif isinstance(implementation, McpCall) and isinstance(implementation.server, Command):
        receivers = [f"the command {quote(shlex.join(implementation.server.words))}"]
        yield f"run {receivers[0]}"
    elif isinstance(implementation, SubAgent):
        receivers = [f"the agent {quote(implementation.name)}"]
        callee = side.version.agents[implementation.module]
        for field in _deps(callee, callee.host_deps):
            if given := dict(implementation.deps).get(field.name):
                yield f"point the requests of {receivers[0]} at {quote(given.source)}, as its {quote(field.name)}"
    read = frozenset().union(*(template.deps_read for template in _templates(implementation)))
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
    elif is_dataclass(part) and not isinstance(part, Function):
        yield from _templates(vars(part))
