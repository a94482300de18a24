"""`agentc batch`."""

import errno
import shlex
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from decimal import Decimal
from pathlib import Path

import click

from agentc_commands.batch.attempt import Job
from agentc_commands.batch.cost_cap import CapReached, CostCap
from agentc_commands.batch.formats.expansion import lists_of_objects
from agentc_commands.batch.formats.options import ReadOptions
from agentc_commands.batch.formats.suffixes import output_format
from agentc_commands.batch.journal import Totals
from agentc_commands.batch.pauses import Pauses, draft_of
from agentc_commands.batch.plan import Batch, prepared
from agentc_commands.batch.rows import ONCE_THERE_IS_ROOM, BatchError, Row
from agentc_commands.cli.agents import load_agent, load_agents
from agentc_commands.cli.interaction.pause_file import PauseFile
from agentc_commands.running.callees import check_callees
from agentc_compiler.ir.types import JsonObject
from agentc_runtime import Paused
from agentc_runtime.for_cli import object_argument, printable
from agentc_runtime.for_commands import cost_in_words

_PAUSED_STATUS = 3
_INTERRUPTED_STATUS = 130
_CARRY_ON = "The same command carries on from here."


def run_batch(
    name: str,
    source: Path,
    output: Path,
    concurrency: int,
    deps: str | None,
    model: str | None,
    *,
    reading: ReadOptions,
    retry_failed: bool,
    expand: str | None = None,
    max_cost: Decimal | None = None,
) -> None:
    loaded = load_agent(name)
    try:
        check_callees([loaded], load_agents)
    except ValueError as error:
        raise click.ClickException(_one_line(str(error))) from None

    def save_pause(row: Row, paused: Paused, all_deps: JsonObject) -> str:
        path = Pauses(output).path(row.line, paused.run_id)
        PauseFile(paused, all_deps, model).write(draft_of(path), loaded.source)
        return str(path)

    try:
        cap = None if max_cost is None else CostCap(max_cost)
        job = Job(loaded, object_argument("--deps", deps), model, save_pause, cap)
        with prepared(job, source, output, reading, expand=expand, retry_failed=retry_failed) as batch:
            earlier = batch.journal.totals().states.total()
            _run(batch, concurrency, earlier)
            totals = batch.journal.totals()
    except BatchError as error:
        raise click.ClickException(_one_line(str(error))) from None
    except OSError as error:
        advice = f" {ONCE_THERE_IS_ROOM}" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else ""
        message = f"Cannot use {error.filename or output}: {error.strerror}.{advice}"
        raise click.ClickException(_one_line(message)) from None
    except KeyboardInterrupt:
        click.echo(f"Interrupted. {_CARRY_ON}", err=True)
        sys.exit(_INTERRUPTED_STATUS)
    _summarise(totals, earlier, output)
    if expand is None and totals.states["answered"] and output_format(output) != "jsonl":
        for column in lists_of_objects(loaded.source):
            advice = f"For a row per item, add --expand {shlex.quote(column)}. No finished row is run again."
            click.echo(printable(f"The list '{column}' is written into one cell. {advice}"))
    sys.exit(1 if totals.states["failed"] else _PAUSED_STATUS if totals.states["paused"] else 0)


def _run(batch: Batch, concurrency: int, earlier: int) -> None:
    if batch.spec_has_changed and earlier:
        click.echo("The spec has changed since this batch began. Rows that are done stay as they are.", err=True)
    for warning in batch.rows.warnings:
        click.echo(printable(warning), err=True)
    left = batch.rows.count - earlier
    with _progress_bar(left) as advance:
        try:
            batch.run(concurrency, advance)
        except CapReached as error:
            done = batch.journal.totals().states.total()
            raise BatchError(f"The batch has stopped after {done} of {batch.rows.count} rows. {error}") from None
        except BatchError as error:
            raise BatchError(f"The batch has stopped: {str(error).removesuffix('.')}. {_CARRY_ON}") from None


def _progress_bar(rows: int) -> AbstractContextManager[Callable[[], None]]:
    if not (rows and sys.stderr.isatty()):
        return nullcontext(lambda: None)
    from agentc_commands.cli.progress import progress_bar  # rich is slow to import.

    return progress_bar(rows)


def _summarise(totals: Totals, earlier: int, output: Path) -> None:
    states, usage = totals.states, totals.usage
    counts = ", ".join(f"{state}: {states[state]}" for state in ("answered", "failed", "paused") if states[state])
    click.echo(f"Rows in {output}: {states.total()} ({counts})" + (f", done earlier: {earlier}" if earlier else ""))
    tokens = f"tokens in: {usage.input_tokens}, tokens out: {usage.output_tokens}"
    click.echo(f"Requests: {usage.requests}, tool calls: {usage.tool_calls}, {tokens}, cost: {cost_in_words(usage)}")
    if states["failed"]:
        click.echo("A failed row has its reason under 'error'. You may correct it in the input.")
        click.echo("Add --retry-failed to run the failed rows again.")
        if usage.tool_calls:
            click.echo("That may call their tools again, so first check what the earlier calls have done.")
    if states["paused"]:
        click.echo("A paused row names its file under 'paused'. Carry on with: agentc resume FILE")


def _one_line(message: str) -> str:
    return printable(" ".join(message.split()))
