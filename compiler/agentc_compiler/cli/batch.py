"""`agentc batch`."""

import sys
from pathlib import Path

import click

from agentc_compiler.batch.attempt import Job
from agentc_compiler.batch.journal import Totals
from agentc_compiler.batch.plan import Batch, prepared
from agentc_compiler.batch.rows import BatchError, Row
from agentc_compiler.cli.agents import load_agent, load_agents
from agentc_compiler.cli.choices import object_argument
from agentc_compiler.cli.console import printable
from agentc_compiler.cli.pause_file import PauseFile
from agentc_compiler.ir.types import JsonObject
from agentc_compiler.running.callees import check_callees
from agentc_runtime import Paused

_PAUSED_STATUS = 3
_INTERRUPTED_STATUS = 130
_CARRY_ON = "The same command carries on from here."


def run_batch(
    name: str, source: Path, output: Path, concurrency: int, deps: str | None, model: str | None, *, retry_failed: bool
) -> None:
    loaded = load_agent(name)
    try:
        check_callees([loaded], load_agents)
    except ValueError as error:
        raise click.ClickException(_one_line(str(error))) from None

    def save_pause(row: Row, paused: Paused, all_deps: JsonObject) -> str:
        path = output.with_name(f"{output.name}.paused") / f"line-{row.line}-{paused.run_id[:8]}.paused.json"
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.unlink(missing_ok=True)  # A crash may have come between this file and the row's result.
        PauseFile(paused, all_deps, model).save(path, loaded.source)
        return str(path)

    try:
        with prepared(Job(loaded, object_argument("--deps", deps), model, save_pause), source, output) as batch:
            if retry_failed:
                batch.reopen_failed()
            earlier = batch.journal.totals().states.total()
            _run(batch, concurrency, earlier)
            totals = batch.journal.totals()
    except BatchError as error:
        raise click.ClickException(_one_line(str(error))) from None
    except OSError as error:
        raise click.ClickException(_one_line(f"Cannot use {error.filename or output}: {error.strerror}.")) from None
    except KeyboardInterrupt:
        click.echo(f"Interrupted. {_CARRY_ON}", err=True)
        sys.exit(_INTERRUPTED_STATUS)
    _summarise(totals, earlier, output)
    sys.exit(1 if totals.states["failed"] else _PAUSED_STATUS if totals.states["paused"] else 0)


def _run(batch: Batch, concurrency: int, earlier: int) -> None:
    if batch.spec_has_changed and earlier:
        click.echo("The spec has changed since this batch began. Rows that are done stay as they are.", err=True)
    for warning in batch.rows.warnings:
        click.echo(printable(warning), err=True)
    left = batch.rows.count - earlier
    hidden = not (left and sys.stderr.isatty())
    with click.progressbar(length=left, show_pos=True, show_percent=True, file=sys.stderr, hidden=hidden) as bar:
        try:
            batch.run(concurrency, lambda: bar.update(1))
        except BatchError as error:
            raise BatchError(f"The batch has stopped: {str(error).removesuffix('.')}. {_CARRY_ON}") from None


def _summarise(totals: Totals, earlier: int, output: Path) -> None:
    states, usage = totals.states, totals.usage
    counts = ", ".join(f"{state}: {states[state]}" for state in ("answered", "failed", "paused") if states[state])
    click.echo(f"Rows in {output}: {states.total()} ({counts})" + (f", done earlier: {earlier}" if earlier else ""))
    tokens = f"tokens in: {usage.input_tokens}, tokens out: {usage.output_tokens}"
    click.echo(f"Requests: {usage.requests}, tool calls: {usage.tool_calls}, {tokens}")
    if states["failed"]:
        click.echo("A failed row has its reason under 'error'. Add --retry-failed to run those rows again.")
    if states["paused"]:
        click.echo("A paused row names its file under 'paused'. Carry on with: agentc resume FILE")


def _one_line(message: str) -> str:
    return printable(" ".join(message.split()))
