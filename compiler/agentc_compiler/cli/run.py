"""`agentc run`."""

import json
from dataclasses import asdict

import click

from agentc_compiler.cli.agents import load_agent
from agentc_compiler.cli.arguments import deps_option, input_option, model_option, read_deps, read_prompt
from agentc_runtime import AgentError, dump_messages
from agentc_runtime.compiled import dump_output


@click.command()
@click.argument("name")
@click.argument("prompt", required=False)
@input_option
@deps_option
@model_option
@click.option("--json", "as_json", is_flag=True, help="Print the output, usage and messages as JSON.")
def run(name: str, prompt: str | None, input_: str | None, deps: str | None, model: str | None, as_json: bool) -> None:
    """Run the agent NAME, building it first if it is stale."""
    agent = load_agent(name)
    try:
        result = agent.run_sync(read_prompt(agent, prompt, input_), deps=read_deps(agent, deps), model=model)
    except AgentError as error:
        raise click.ClickException(str(error)) from error
    output = dump_output(agent, result.output)
    if as_json:
        messages = json.loads(dump_messages(result.messages))
        output = {"output": output, "usage": asdict(result.usage), "messages": messages}
    click.echo(output if isinstance(output, str) else json.dumps(output, indent=2, ensure_ascii=False))
