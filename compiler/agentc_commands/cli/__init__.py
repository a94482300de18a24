"""The `agentc` command. Each command imports its work when it runs, so that help and refusals are quick."""

import gc
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from agentc_commands.batch.formats.options import ReadOptions
from agentc_commands.cli.cost import read_dollars
from agentc_commands.cli.read_options import read_options
from agentc_compiler.diagnostics.render import FORMATS
from agentc_runtime.for_cli import AgentSource, shared_commands, tolerate_any_text

_format = click.option(
    "--format", "format_", type=click.Choice(list(FORMATS)), default="full", help="How to show mistakes."
)
_deps = click.option("--deps", metavar="JSON|FILE", help="The agent's deps.")
_input = click.option("--input", "input_", metavar="JSON|FILE", help="The input, for an agent that has one.")
_max_cost = click.option(
    "--max-cost", metavar="DOLLARS", callback=read_dollars, help="Start no new row once all rows have cost this much."
)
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
@click.option("--template", metavar="NAME", help="Start from a larger example, such as 'database'.")
def _init(directory: Path, github: bool, template: str | None) -> None:
    """Start a project in DIR, or here. Overwrites nothing."""
    from agentc_commands.cli.authoring.init import start_project

    start_project(directory, github=github, template=template)


@main.command("build")
@click.option("--no-typecheck", is_flag=True, help="Do not run mypy.")
@click.option("--watch", is_flag=True, help="Build again after each change, until Ctrl-C.")
@_format
def _build(no_typecheck: bool, watch: bool, format_: str) -> None:
    """Validate the specs, generate Python and type-check it."""
    from agentc_commands.cli.authoring.build import build_project

    if watch:
        from agentc_commands.cli.authoring.watch import watch_project

        watch_project(lambda: build_project(format_, with_mypy=not no_typecheck))
    else:
        build_project(format_, with_mypy=not no_typecheck)


@main.command("check")
@_format
def _check(format_: str) -> None:
    """Fail on a mistake, stale output or a type error. Changes no source."""
    from agentc_commands.cli.authoring.build import check_project

    check_project(format_)


@main.command("lock")
@click.option("--check", is_flag=True, help="Write nothing, and fail if a server or a database has changed.")
@click.option("--deps", metavar="JSON|FILE", help="The deps that the servers' and databases' settings use.")
@_format
def _lock(check: bool, deps: str | None, format_: str) -> None:
    """Record the tools of the specs' MCP servers, and the schemas of their databases."""
    from agentc_commands.cli.authoring.lock import lock_project

    lock_project(deps, format_, check=check)


@main.command("index")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@_deps
def _index(names: tuple[str, ...], deps: str | None) -> None:
    """Index the documents of all search tools, or of those of the agents NAME."""
    from agentc_commands.cli.running.index import index_documents

    index_documents(names, deps)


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
    from agentc_commands.cli.running.run import run_agent

    run_agent(name, prompt, input_, deps, model, attach, as_json=as_json)


@main.command("resume")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--approve", is_flag=True, help="Approve every pending call.")
@click.option("--deny", metavar="REASON", is_flag=False, flag_value="", help="Deny every pending call.")
@click.option(
    "--result", metavar="JSON|TEXT", help="The answer or result for every pending call that --approve leaves."
)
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
    from agentc_commands.cli.interaction.decisions import DecisionOptions
    from agentc_commands.cli.running.run import resume_run

    if (approve or result is not None) + (deny is not None) + (decisions is not None) > 1:
        raise click.UsageError(
            "Pass only one of --approve, --deny, --result and --decisions, or --approve with --result."
        )
    resume_run(file, DecisionOptions(approve, deny, result, decisions), deps, model, as_json=as_json)


@main.command("chat")
@click.argument("name")
@_deps
@_model
def _chat(name: str, deps: str | None, model: str | None) -> None:
    """Hold a conversation with the agent NAME."""
    from agentc_commands.cli.running.chat import chat_with

    chat_with(name, deps, model)


@main.command("render")
@click.argument("name")
@click.argument("prompt", required=False)
@_input
@_deps
@_model
@click.option("--step", metavar="ID", help="The agent step of a workflow to show. The default is the first.")
@click.option("--json", "as_json", is_flag=True, help="Print the request as JSON.")
def _render(
    name: str,
    prompt: str | None,
    input_: str | None,
    deps: str | None,
    model: str | None,
    step: str | None,
    as_json: bool,
) -> None:
    """Show what the agent NAME would send to its model. Sends nothing."""
    from agentc_commands.cli.running.render import render_agent

    render_agent(name, prompt, input_, deps, model, step, as_json=as_json)


@main.command("doctor")
@click.argument("name", required=False)
@_deps
@click.option("--live", is_flag=True, help="Also send each model one small request. No tool runs.")
def _doctor(name: str | None, deps: str | None, live: bool) -> None:
    """Check that the agent NAME, or every agent, has its variables, extras, services and databases."""
    from agentc_commands.cli.running.doctor import examine

    examine(name, deps, live=live)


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
    from agentc_commands.cli.running.test import run_tests
    from agentc_commands.testing.runner import Mode

    run_tests(names, wanted, Mode(live, record, model, repeat or 1), junit, format_)


@main.command("eval")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("-k", "wanted", metavar="TEXT", help="Only the evals with this in their name.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help="A sample of N rows, which is the same each time.")
@click.option("--repeat", metavar="N", type=click.IntRange(1), default=1, help="Run each row N times.")
@click.option("--concurrency", metavar="N", type=click.IntRange(1, 1000), default=8, help="Rows at once; 8 by default.")
@click.option(
    "--model", "models", metavar="PROVIDER:NAME", multiple=True, help="In place of the spec's. Repeat it to compare."
)
@click.option("--against", metavar="REF", help="Compare with the agent as it was at this git revision.")
@click.option("--fresh", is_flag=True, help="Ignore the replies that are kept from earlier commands.")
@_max_cost
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a report to this file.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML to this file.")
@click.option("--format", "format_", type=click.Choice(["text", "github"]), default="text", help="How to show it.")
@read_options
def _eval(
    names: tuple[str, ...],
    wanted: str | None,
    max_cost: Decimal | None,
    as_json: bool,
    html: Path | None,
    junit: Path | None,
    format_: str,
    **options: Any,
) -> None:
    """Score the agents NAME, or all that have evals, on their labelled rows. It asks the real model."""
    if as_json and format_ != "text":
        raise click.UsageError("Pass only one of --json and --format.")
    from agentc_commands.batch.cost_cap import CostCap
    from agentc_commands.cli.running.eval import run_evals
    from agentc_commands.cli.running.eval_output import Outputs
    from agentc_commands.evals.runner import Options

    cap = CostCap(max_cost) if max_cost else None
    run_evals(names, wanted, Options(cap=cap, **options), Outputs("json" if as_json else format_, html, junit))


@main.command("diff")
@click.argument("ref")
@click.option(
    "--format", "format_", type=click.Choice(["text", "markdown", "json", "github"]), default="text", help="The form."
)
def _diff(ref: str, format_: str) -> None:
    """Say what has changed in the specs since the git revision REF. Fails only if calling code would break."""
    from agentc_commands.cli.authoring.diff import diff_project

    diff_project(ref, format_)


@main.command("dev")
@click.option("--port", type=click.IntRange(0, 65535), help="The port on loopback. By default a project keeps its own.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@_model
def _dev(port: int | None, no_browser: bool, model: str | None) -> None:
    """Open the playground, to edit, try and test agents in a browser."""
    from agentc_commands.cli.authoring.dev import open_playground

    open_playground(port, model, browser=not no_browser)


@main.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing. Some editors pass it.")
def _lsp() -> None:
    """Serve an editor with mistakes, completion and more, as a language server on stdin and stdout."""
    from agentc_commands.lsp.server import serve

    serve()


def _project_agents() -> AgentSource:
    from agentc_commands.cli.agents import ProjectAgents

    return ProjectAgents()


for _command in shared_commands(_project_agents):
    main.add_command(_command)


@main.command("package")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder.")
@click.option(
    "--include",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="A file or folder that your own tools read. Can be repeated.",
)
@click.option("--mcp", is_flag=True, help="Also install what serving the agents as MCP tools needs.")
@click.option("--no-typecheck", is_flag=True, help="Do not run mypy.")
def _package(names: tuple[str, ...], output: Path, include: tuple[Path, ...], mcp: bool, no_typecheck: bool) -> None:
    """Write what production needs to serve the project's agents, or only the agents NAME."""
    from agentc_commands.cli.authoring.package import package_project

    package_project(names, output, include, mcp=mcp, with_mypy=not no_typecheck)


@main.command("batch")
@click.argument("name")
@click.argument("source", metavar="IN", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="An .xlsx, .csv, .tsv or .jsonl file.",
)
@click.option("--concurrency", metavar="N", type=click.IntRange(1, 1000), default=8, help="Rows at once; 8 by default.")
@_deps
@_model
@click.option("--retry-failed", is_flag=True, help="Run the rows that failed again.")
@click.option("--expand", metavar="LIST", help="Write a row for each item of this list in the output.")
@_max_cost
@read_options
def _batch(
    name: str,
    source: Path,
    output: Path,
    concurrency: int,
    deps: str | None,
    model: str | None,
    retry_failed: bool,
    expand: str | None,
    reading: ReadOptions,
    max_cost: Decimal | None,
) -> None:
    """Run the agent NAME on each row of IN. After a crash, it continues.

    IN is a workbook, a CSV or JSON Lines file, or a folder of images and PDFs.
    """
    from agentc_commands.cli.running.batch import run_batch

    run_batch(
        name,
        source,
        output,
        concurrency,
        deps,
        model,
        reading=reading,
        retry_failed=retry_failed,
        expand=expand,
        max_cost=max_cost,
    )


@main.command("explain")
@click.argument("code", required=False)
def _explain(code: str | None) -> None:
    """Explain a mistake's CODE, such as unknown-key, or list the codes."""
    from agentc_commands.cli.authoring.explain import explain

    explain(code)


@main.command("schema")
@click.option("--shared", is_flag=True, help="The schema of shared files, not of agents.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
def _schema(shared: bool, output: Path | None) -> None:
    """Print the JSON Schema of the spec language, for editors."""
    from agentc_commands.cli.authoring.schema import export_schema

    export_schema(output, shared=shared)
