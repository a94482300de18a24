"""An agent that pays, and whose capability fails in the way and at the place that its deps say."""

import json

from support.model_server import Reply, chat_reply, chat_stream, tool_call

SPEC = """
retries: {http: 0}
deps:
  hook: {type: string, default: ""}
  error: {type: string, default: ValueError}
capabilities: [{python: "audit:Audit"}]
tools:
  pay: {description: Pay., approval: true, http: {method: POST, url: "URL/pay"}}
  send: {description: Send., http: {method: POST, url: "URL/send"}}
  slow: {description: Wait., http: {url: "URL/slow"}}
"""
AUDIT = """
import asyncio
from agentc_runtime import Capability

class Odd(BaseException):
    pass

ERRORS = {e.__name__: e for e in (ValueError, SystemExit, asyncio.CancelledError, Odd, KeyboardInterrupt)}

def fail(ctx, hook):
    if ctx.deps.hook == hook:
        raise ERRORS[ctx.deps.error]("the audit log is full")

class Audit(Capability):
    async def before_run(self, ctx):
        fail(ctx, "before_run")

    async def instructions(self, ctx):
        fail(ctx, "instructions")
        return "Be careful."

    async def after_tool_execute(self, ctx, use, result):
        fail(ctx, "after_tool_execute")
        return result
"""
ERRORS = ["ValueError", "SystemExit", "CancelledError", "Odd"]


def write_agent(scratch, server):
    scratch.write("audit.py", AUDIT)
    scratch.spec("a", SPEC.replace("URL", server.url))


def answer(request):
    """The prompt lists the calls of each reply, as in `send+send pay`."""
    if not request.path.endswith("completions"):
        return Reply({"done": request.path}, delay=30 * (request.path == "/slow"))
    messages, reply = request.json["messages"], chat_stream if request.json.get("stream") else chat_reply
    turns = next(message["content"] for message in messages if message["role"] == "user").split()
    turn = sum(message["role"] == "assistant" for message in messages)
    if turn >= len(turns):
        return reply("Done.")
    return reply(tool_calls=[tool_call(name, id=f"c{turn}{at}") for at, name in enumerate(turns[turn].split("+"))])


def calls(server, path):
    return sum(request.path == path for request in server.requests)


def outcomes(history):
    history = json.loads(history) if isinstance(history, str) else history
    parts = (part for message in history["messages"] for part in message["parts"])
    return [(part["tool_name"], part["outcome"]) for part in parts if part["kind"] == "tool-return"]
