"""`agentc run`."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict

import click

from agentc_compiler.cli.agents import load_agent
from agentc_compiler.cli.arguments import read_deps, read_request
from agentc_compiler.cli.console import echo_json, printable
from agentc_compiler.cli.conversation import Conversation
from agentc_runtime import AgentError, Result, dump_messages
from agentc_runtime.compiled import dump_output


def run_agent(
    name: str,
    prompt: str | None,
    input_: str | None,
    deps: str | None,
    model: str | None,
    attached: Sequence[str],
    *,
    as_json: bool,
) -> None:
    loaded = load_agent(name)
    agent = loaded.agent
    request, files = read_request(loaded, prompt, input_, attached)
    given_deps = read_deps(agent, deps)
    try:
        if as_json:
            result = agent.run_sync(request, deps=given_deps, model=model, attachments=files)
            echo_json({"output": dump_output(agent, result.output), **_record(result)})
        else:
            asyncio.run(Conversation(agent, given_deps, model).answer(request, files))
    except AgentError as error:
        if as_json:
            echo_json({"error": {"type": type(error).__name__, "message": str(error)}, **_record(error)})
        raise click.ClickException(printable(str(error))) from error


def _record(outcome: Result[object] | AgentError) -> dict[str, object]:
    return {"usage": asdict(outcome.usage), "messages": json.loads(dump_messages(outcome.messages))}
