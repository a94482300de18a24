"""Each agent as an MCP tool. None decides on a pause, since a model would then approve what a person should."""

import json
import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from hashlib import sha256
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from agentc_runtime._host.runs.runs import Runs
from agentc_runtime._host.serving.bodies import job_from, read_object, written
from agentc_runtime._host.serving.connection import starting_with
from agentc_runtime._host.serving.refusals import Refusal
from agentc_runtime._host.serving.rights import caller_of
from agentc_runtime._host.serving.schemas import (
    TEXT,
    Definitions,
    Published,
    Schema,
    record,
    run_variants,
    start_schema,
)

_LONGEST_NAME = 64
_MESSAGE = "agentc.message"
_STATUS = {
    "type": "string",
    "enum": ["completed", "paused"],
    "description": "A completed run has an output. A paused one waits for a person to decide on its pending calls.",
}


class McpEndpoint:
    """An ASGI application, for as long as `running` lasts."""

    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._agents = {_tool_name(name): served for name, served in runs.agents.items()}
        self._tools = cache(lambda name, *bound: _tool(name, Published.of(self._agents[name], bound)))
        self._server = Server[Any]("agentc", version="1", on_list_tools=self._list, on_call_tool=self._call)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._manager = StreamableHTTPSessionManager(
            self._server,
            stateless=True,
            json_response=True,  # The SDK's event streams end as soon as a shutdown begins.
            json_cancel_on_disconnect=True,
            max_request_body_size=sys.maxsize,  # The guard has limited it.
        )
        async with self._manager.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = await request.body()
        message = read_object(body, request.headers.get("content-type", ""))
        await self._manager.handle_request({**scope, _MESSAGE: message}, starting_with(body, receive), send)

    async def _list(self, ctx: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        assert ctx.request
        caller = caller_of(ctx.request)
        names = [name for name, served in self._agents.items() if caller.has(served.name)]
        return types.ListToolsResult(tools=[self._tools(name, *caller.bound) for name in names])

    async def _call(self, ctx: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        assert ctx.request
        caller = caller_of(ctx.request)
        if (served := self._agents.get(call.name)) is None or not caller.has(served.name):
            raise MCPError(types.INVALID_PARAMS, f"There is no tool '{call.name}'.")
        arguments = ctx.request.scope[_MESSAGE]["params"].get("arguments") or {}  # The SDK's have lost digits.
        try:
            job = job_from(served, arguments, caller, extras=())
        except (ValueError, Refusal) as error:
            return _failure(str(error))
        run = await (await self._runs.attend(job, caller.name)).run()
        if run.status == "failed":
            return _failure(f"{run.error_type}: {run.error}")
        result = written(run, with_history=False)
        text = types.TextContent(text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=result)


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)


def _tool_name(name: str) -> str:
    """Within what models' providers allow, and the same whichever other agents are served."""
    plain = re.sub(r"[^A-Za-z0-9_]", "_", name)
    if plain == name and len(name) <= _LONGEST_NAME:
        return name
    digest = sha256(name.encode()).hexdigest()[:8]
    return f"{plain.strip('_')[: _LONGEST_NAME - len(digest) - 1] or 'agent'}-{digest}"


def _tool(name: str, agent: Published) -> types.Tool:
    given, returned = Definitions("#/$defs/", inline=True), Definitions("#/$defs/", inline=True)
    variants = run_variants(agent, returned)
    result = record({"id": TEXT, "status": _STATUS}, variants["completed"] | variants["paused"])
    return types.Tool(
        name=name,
        title=agent.agent.name,
        description=agent.description or f"Runs the agent '{agent.agent.name}'.",
        input_schema=_self_contained(start_schema(agent, given), given),
        output_schema=_self_contained(result, returned),
    )


def _self_contained(schema: Schema, definitions: Definitions) -> Schema:
    return schema | ({"$defs": definitions.schemas} if definitions.schemas else {})
