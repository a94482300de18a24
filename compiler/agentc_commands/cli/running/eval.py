"""`agentc eval`."""

import asyncio
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import click

from agentc_commands.batch.cost_cap import CapReached
from agentc_commands.batch.rows import BatchError
from agentc_commands.cli.agents import explained
from agentc_commands.cli.reporting import find_project, show
from agentc_commands.cli.running.eval_output import Outputs
from agentc_commands.diff.git import GitError
from agentc_commands.evals.reports.summary import Summary, summarise
from agentc_commands.evals.results import OnProgress, Progress
from agentc_commands.evals.rows import BadRows
from agentc_commands.evals.runner import Options, evaluated
from agentc_commands.running.agents import BuiltProject, LoadedAgent
from agentc_compiler.ir.evals import Eval
from agentc_runtime import ModelError
from agentc_runtime.for_cli import printable
from agentc_runtime.for_commands import choice_of

_INTERRUPTED_STATUS = 130
_CARRY_ON = "The replies so far are kept, and the same command carries on from here."


def run_evals(names: Sequence[str], wanted: str | None, options: Options, outputs: Outputs) -> None:
    format_ = "github" if outputs.format == "github" else "full"
    _check_models(options.models)
    built = BuiltProject(find_project(format_))

    async def run(loaded: LoadedAgent, eval_: Eval) -> Summary:
        with _progress_bar() as on_progress:
            async with evaluated(built.project, loaded, eval_, options, on_progress) as result:
                return summarise(result)

    summaries = []
    with explained(), _stops_explained(format_):
        for loaded, eval_ in _chosen(built, names, wanted):
            summaries.append(asyncio.run(run(loaded, eval_)))
            outputs.show(summaries[-1])
    outputs.finish(summaries)
    if not all(summary.result.passed for summary in summaries):
        raise click.exceptions.Exit(1)


def _check_models(models: Sequence[str]) -> None:
    for at, model in enumerate(models):
        if model in models[:at]:
            raise click.UsageError(f"--model {model} is given twice. To see how its runs vary, pass --repeat.")
        try:
            choice_of(model)
        except ModelError as error:
            raise click.ClickException(f"--model: {error}") from None


def _chosen(built: BuiltProject, names: Sequence[str], wanted: str | None) -> list[tuple[LoadedAgent, Eval]]:
    """A spec that does not build is refused, since it may hold an eval that would fail."""
    paths = list(dict.fromkeys(map(built.path_of, names))) or built.paths
    found = [(path, each) for path in paths for each in (built.source(path) or built.load(path).source).evals]
    if wanted is not None:
        exact = [(path, each) for path, each in found if each.name == wanted]
        found = exact or [(path, each) for path, each in found if wanted.casefold() in each.name.casefold()]
        if not found:
            raise click.UsageError(f"No eval has '{wanted}' in its name.")
    if not found and names:
        raise click.UsageError(f"There is no eval to run. Add 'evals' to {paths[0]}.")
    if not found:
        click.echo("There are no evals. Add 'evals' to a spec.", err=True)
    return [(built.load(path), each) for path, each in found]


@contextmanager
def _stops_explained(format_: str) -> Iterator[None]:
    try:
        yield
    except BadRows as bad:
        show(bad.diagnostics, format_, err=format_ != "github")
        raise click.ClickException("The eval's rows cannot be used.") from None
    except (GitError, CapReached) as error:
        raise click.ClickException(printable(str(error))) from None
    except (BatchError, OSError, sqlite3.Error) as error:
        reason = " ".join(str(error).split()).removesuffix(".").replace("this batch", "this agent's evals")
        raise click.ClickException(printable(f"The eval has stopped: {reason}. {_CARRY_ON}")) from None
    except KeyboardInterrupt:
        click.echo(f"Interrupted. {_CARRY_ON}", err=True)
        sys.exit(_INTERRUPTED_STATUS)


@contextmanager
def _progress_bar() -> Iterator[OnProgress]:
    with ExitStack() as stack:
        advance, shown = None, 0

        def on_progress(progress: Progress) -> None:
            nonlocal advance, shown
            if advance is None:
                from agentc_commands.cli.progress import progress_bar  # rich is slow to import.

                advance = stack.enter_context(progress_bar(progress.total))
            if progress.done > shown:
                shown = progress.done
                advance()

        yield on_progress if sys.stderr.isatty() else lambda _: None
