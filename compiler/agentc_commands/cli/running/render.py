"""`agentc render`."""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import asdict
from textwrap import shorten

import click

from agentc_commands.cli.agents import load_agent
from agentc_commands.cli.interaction.arguments import input_argument, piped_prompt
from agentc_commands.running.outline import outline, outline_lines
from agentc_commands.running.preview import UnfitArgument, preview, request_as_json
from agentc_runtime import AgentError
from agentc_runtime.for_cli import echo_json, json_argument, printable
from agentc_runtime.for_commands import FirstRequest

_MODES = {
    "text": "The answer is plain text.",
    "tool": "The model answers by calling an output tool.",
    "native": "The provider holds the answer to the output schema.",
    "prompted": "The instructions ask for the answer as JSON.",
}


def render_agent(
    name: str,
    prompt: str | None,
    input_: str | None,
    deps: str | None,
    model: str | None,
    step: str | None,
    *,
    as_json: bool,
) -> None:
    loaded = load_agent(name)
    if step and not loaded.source.workflow:
        raise click.UsageError(f"--step is for a workflow, and '{loaded.agent.name}' has no steps.")
    prompt = piped_prompt() if prompt == "-" else prompt
    input_json, deps_json = input_argument(loaded, prompt, input_), json_argument("--deps", deps)
    try:
        shown = asyncio.run(
            preview(loaded, prompt, input_json=input_json, deps_json=deps_json, model=model, paths=True, step=step)
        )
    except UnfitArgument as error:
        raise click.UsageError(f"--{error.argument} does not fit the spec: {error}") from None
    except AgentError as error:
        raise click.ClickException(str(error)) from error
    steps, request = outline(loaded.source), shown.request
    if as_json:
        of_workflow = {"steps": [*map(asdict, steps)], "step": shown.step} if steps else {}
        echo_json(of_workflow | (request_as_json(request) if request else {}))
    else:
        sections = [("Steps", printable("\n".join(outline_lines(steps))))] if steps else []
        if shown.step:
            sections.append((f"Step {shown.step}", "Its first request follows. Choose another step with --step."))
        sections += _sections(request) if request else ()
        click.echo("\n\n".join(f"{click.style(f'--- {title} ---', bold=True)}\n{text}" for title, text in sections))
    for path, value in shown.placeholders.items():
        stand_in = shorten(json.dumps(value, ensure_ascii=False), 80, placeholder=" ...")
        click.echo(f"Note: {path} was not given, so {stand_in} stands in for it.", err=True)


def _sections(request: FirstRequest) -> Iterator[tuple[str, str]]:
    settings = f" with {json.dumps(request.settings, ensure_ascii=False)}" if request.settings else ""
    yield "Model", f"{request.model}{settings}\n{_MODES[request.output_mode]}"
    if request.instructions:
        yield "Instructions", request.instructions
    if request.system_prompt:
        yield "System prompt", request.system_prompt
    yield "User message", request.user_message
    for kind, tools in (("Tool", request.tools), ("Output tool", request.output_tools)):
        for tool in tools:
            yield f"{kind} {tool.name}", "\n".join(filter(None, [tool.description, _json(tool.parameters)]))
    if request.output_schema is not None:
        yield "Output schema", _json(request.output_schema)


def _json(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)
