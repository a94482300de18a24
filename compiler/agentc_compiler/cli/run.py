"""`agentc run`."""

import json
from collections.abc import Sequence
from dataclasses import asdict

import click

from agentc_compiler.cli.agents import load_agent
from agentc_compiler.cli.arguments import read_deps, read_request
from agentc_compiler.cli.console import echo_json
from agentc_runtime import AgentError, dump_messages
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
    try:
        result = agent.run_sync(request, deps=read_deps(agent, deps), model=model, attachments=files)
    except AgentError as error:
        raise click.ClickException(str(error)) from error
    output = dump_output(agent, result.output)
    if as_json:
        messages = json.loads(dump_messages(result.messages))
        echo_json({"output": output, "usage": asdict(result.usage), "messages": messages})
    elif isinstance(output, str):
        click.echo(output)
    else:
        echo_json(output)
