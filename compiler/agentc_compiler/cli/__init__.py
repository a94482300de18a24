"""The `agentc` command. Each command imports its work when it runs, so that help and refusals are quick."""

import gc
from pathlib import Path
from typing import Any

import click

from agentc_compiler.cli.console import tolerate_any_text
from agentc_compiler.diagnostics.render import FORMATS

_format = click.option(
    "--format", "format_", type=click.Choice(list(FORMATS)), default="full", help="How to show mistakes."
)
_deps = click.option("--deps", metavar="JSON|FILE", help="The agent's deps.")
_input = click.option("--input", "input_", metavar="JSON|FILE", help="The input, for an agent that has one.")
_model = click.option("--model", metavar="PROVIDER:NAME", help="A model in place of the spec's.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agentc-compiler", prog_name="agentc")
def main() -> None:
    """Compile YAML specs of AI agents to typed Python, and run them."""
    tolerate_any_text()


def start() -> None:
    """A command is mostly imports, whose objects all stay, so collecting garbage among them is wasted."""
    gc.set_threshold(200_000)
    try:
        main()
    finally:
        gc.freeze()


@main.command("init")
@click.argument("directory", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--github", is_flag=True, help="Also write a GitHub Actions workflow.")
def _init(directory: Path, github: bool) -> None:
    """Start a project in DIR, or here. Overwrites nothing."""
    from agentc_compiler.cli.init import start_project

    start_project(directory, github=github)


@main.command("build")
@click.option("--no-typecheck", is_flag=True, help="Do not run mypy.")
@click.option("--watch", is_flag=True, help="Build again after each change, until Ctrl-C.")
@_format
def _build(no_typecheck: bool, watch: bool, format_: str) -> None:
    """Validate the specs, generate Python and type-check it."""
    from agentc_compiler.cli.build import build_project

    if watch:
        from agentc_compiler.cli.watch import watch_project

        watch_project(lambda: build_project(format_, with_mypy=not no_typecheck))
    else:
        build_project(format_, with_mypy=not no_typecheck)


@main.command("check")
@_format
def _check(format_: str) -> None:
    """Fail on a mistake, stale output or a type error. Changes no source."""
    from agentc_compiler.cli.build import check_project

    check_project(format_)


@main.command("lock")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the servers differ from agentc.lock.")
@click.option("--deps", metavar="JSON|FILE", help="The deps that the servers' settings use.")
@_format
def _lock(check: bool, deps: str | None, format_: str) -> None:
    """Record the tools of the specs' MCP servers in agentc.lock."""
    from agentc_compiler.cli.lock import lock_project

    lock_project(deps, format_, check=check)


@main.command("run")
@click.argument("name")
@click.argument("prompt", required=False)
@_input
@_deps
@_model
@click.option("--attach", metavar="FILE|URL", multiple=True, help="An image or a PDF to send. Can be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print the output, usage and messages as JSON.")
def _run(
    name: str,
    prompt: str | None,
    input_: str | None,
    deps: str | None,
    model: str | None,
    attach: tuple[str, ...],
    as_json: bool,
) -> None:
    """Run the agent NAME, building it first if it is stale."""
    from agentc_compiler.cli.run import run_agent

    run_agent(name, prompt, input_, deps, model, attach, as_json=as_json)


@main.command("resume")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--approve", is_flag=True, help="Approve every pending call.")
@click.option("--deny", metavar="REASON", is_flag=False, flag_value="", help="Deny every pending call.")
@click.option("--result", metavar="JSON|TEXT", help="Give every pending call this result.")
@click.option("--decisions", metavar="JSON|FILE", help="A decision for each pending call, by its id.")
@_deps
@_model
@click.option("--json", "as_json", is_flag=True, help="Print the output, usage and messages as JSON.")
def _resume(
    file: Path,
    approve: bool,
    deny: str | None,
    result: str | None,
    decisions: str | None,
    deps: str | None,
    model: str | None,
    as_json: bool,
) -> None:
    """Carry on with the paused run in FILE."""
    from agentc_compiler.cli.choices import Choices
    from agentc_compiler.cli.run import resume_run

    if approve + sum(given is not None for given in (deny, result, decisions)) > 1:
        raise click.UsageError("Pass only one of --approve, --deny, --result and --decisions.")
    resume_run(file, Choices(approve, deny, result, decisions), deps, model, as_json=as_json)


@main.command("chat")
@click.argument("name")
@_deps
@_model
def _chat(name: str, deps: str | None, model: str | None) -> None:
    """Hold a conversation with the agent NAME."""
    from agentc_compiler.cli.chat import chat_with

    chat_with(name, deps, model)


@main.command("render")
@click.argument("name")
@click.argument("prompt", required=False)
@_input
@_deps
@_model
@click.option("--json", "as_json", is_flag=True, help="Print the request as JSON.")
def _render(
    name: str, prompt: str | None, input_: str | None, deps: str | None, model: str | None, as_json: bool
) -> None:
    """Show what the agent NAME would send to its model. Sends nothing."""
    from agentc_compiler.cli.render import render_agent

    render_agent(name, prompt, input_, deps, model, as_json=as_json)


@main.command("test")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("-k", "wanted", metavar="TEXT", help="Only the tests with this in their name.")
@click.option("--live", is_flag=True, help="Ask the real model, in place of the recordings.")
@click.option("--record", is_flag=True, help="Ask the real model, and keep its replies.")
@_model
@click.option("--repeat", metavar="N", type=click.IntRange(1), help="With --live, run each test N times.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML to this file.")
@click.option(
    "--format", "format_", type=click.Choice(["text", "github"]), default="text", help="How to show failures."
)
def _test(
    names: tuple[str, ...],
    wanted: str | None,
    live: bool,
    record: bool,
    model: str | None,
    repeat: int | None,
    junit: Path | None,
    format_: str,
) -> None:
    """Run the tests in the specs, or in those of the agents NAME. By default they need no model and no key."""
    if model and not (live or record):
        raise click.UsageError("--model needs --live or --record: a recording has its own model.")
    if repeat and (record or not live):
        raise click.UsageError("--repeat needs --live, and cannot be used with --record.")
    from agentc_compiler.cli.test import run_tests
    from agentc_compiler.testing.runner import Mode

    run_tests(names, wanted, Mode(live, record, model, repeat or 1), junit, format_)


@main.command("diff")
@click.argument("ref")
@click.option(
    "--format", "format_", type=click.Choice(["text", "markdown", "json", "github"]), default="text", help="The form."
)
def _diff(ref: str, format_: str) -> None:
    """Say what has changed in the specs since the git revision REF. Fails only if calling code would break."""
    from agentc_compiler.cli.diff import diff_project

    diff_project(ref, format_)


@main.command("dev")
@click.option("--port", type=click.IntRange(0, 65535), help="The port on loopback. The default is a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@_model
def _dev(port: int | None, no_browser: bool, model: str | None) -> None:
    """Open the playground, to edit, try and test agents in a browser."""
    from agentc_compiler.cli.dev import open_playground

    open_playground(port, model, browser=not no_browser)


@main.command("serve")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs AGENTC_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="8000 by default; 0 picks a free one.")
@click.option("--deps", metavar="JSON|FILE", help="Deps for all runs, which callers then cannot set.")
@_model
@click.option("--database", metavar="FILE|URL", envvar="AGENTC_DATABASE", help="A SQLite file, or a PostgreSQL URL.")
@click.option("--mcp", is_flag=True, help="Also serve the agents as MCP tools, at /mcp.")
@click.option("--concurrency", metavar="N", type=click.IntRange(1), default=100, help="Runs at once; 100 by default.")
@click.option("--max-body", metavar="BYTES", type=click.IntRange(1), default=10 * 2**20, help="10 MiB by default.")
@click.option("--drain", metavar="SECONDS", type=click.IntRange(0), default=30, help="Time to finish at shutdown.")
@click.option("--openapi", is_flag=True, help="Print the OpenAPI document, and serve nothing.")
def _serve(names: tuple[str, ...], **options: Any) -> None:
    """Serve the project's agents over HTTP, or only the agents NAME."""
    from agentc_compiler.cli.serve import Options, serve

    serve(names, Options(**options))


@main.command("batch")
@click.argument("name")
@click.argument("source", metavar="IN", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .jsonl, .csv or .tsv file.",
)
@click.option("--concurrency", metavar="N", type=click.IntRange(1, 1000), default=8, help="Rows at once; 8 by default.")
@_deps
@_model
@click.option("--retry-failed", is_flag=True, help="Run the rows that failed again.")
def _batch(
    name: str, source: Path, output: Path, concurrency: int, deps: str | None, model: str | None, retry_failed: bool
) -> None:
    """Run the agent NAME on each row of IN, which is JSON Lines or CSV. After a crash, it continues."""
    from agentc_compiler.cli.batch import run_batch

    run_batch(name, source, output, concurrency, deps, model, retry_failed=retry_failed)


@main.command("explain")
@click.argument("code", required=False)
def _explain(code: str | None) -> None:
    """Explain a mistake's CODE, such as unknown-key, or list the codes."""
    from agentc_compiler.cli.explain import explain

    explain(code)


@main.command("schema")
@click.option("--shared", is_flag=True, help="The schema of shared files, not of agents.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
def _schema(shared: bool, output: Path | None) -> None:
    """Print the JSON Schema of the spec language, for editors."""
    from agentc_compiler.cli.schema import export_schema

    export_schema(output, shared=shared)
