"""The `runs` commands. They take no worker's lock, so they can be used while a server runs."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click
import sqlalchemy

from agentc_runtime._cli.console import echo_json, printable
from agentc_runtime._cli.source import AgentSource
from agentc_runtime._host.runs.listing import Filter, Page, read_cursor, read_time
from agentc_runtime._host.runs.store import Store, url_of
from agentc_runtime._host.serving.bodies import written
from agentc_runtime._host.serving.settings import ServeSettings
from agentc_runtime._messages.usage import cost_in_words


@contextmanager
def opened(find_source: Callable[[], AgentSource], database: str | None) -> Iterator[Store]:
    try:
        url = url_of(database or find_source().root / "agentc-runs.sqlite")
        if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
            raise OSError(f"There is no database of runs at {url.database}. Name one with --database.")
        with closing(Store(url)) as store:
            store.open()
            yield store
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        raise click.ClickException(printable(str(error))) from None
    except sqlalchemy.exc.DBAPIError as error:
        reason = str(error.orig).partition("\n")[0]
        raise click.ClickException(printable(f"The database of runs cannot be used: {reason}")) from None


def list_runs(
    store: Store, agents: tuple[str, ...], limit: int, cursor: str | None, as_json: bool, **more: Any
) -> None:
    since, until = (read_time(f"--{name}", more[name]) if more[name] else None for name in ("since", "until"))
    wanted = Filter(agents=set(agents) or None, status=more["status"], since=since, until=until)
    page = Page.of(store.page(wanted, read_cursor(cursor), limit + 1), limit)
    if as_json:
        return echo_json(page.as_json())
    if not page.runs:
        return click.echo("There are no such runs.", err=True)
    rows = [("ID", "AGENT", "STATUS", "STARTED (UTC)", "COST", "CALLER")]
    for run in page.runs:
        started = f"{run.created_at:%Y-%m-%d %H:%M:%S}"
        rows.append((run.id, run.agent, run.status, started, cost_in_words(run.usage), run.caller or "-"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo(printable("  ".join(map(str.ljust, row, widths)).rstrip().replace("\n", " ")))
    if page.next:
        click.echo(f"For older runs, add --cursor {page.next}", err=True)
    return None


def show_run(store: Store, run_id: str) -> None:
    # Noting a pause is left to a worker, which may have to send a notice of it.
    if (last := store.last(run_id, updates=False)) is None:
        raise click.ClickException("There is no run with this id.")
    echo_json(written(last.record))


def purge(store: Store, find_source: Callable[[], AgentSource], older_than: str | None) -> None:
    if older_than is None:
        age = ServeSettings.read(find_source().root).keep
    else:
        try:
            age = ServeSettings.of({"keep": older_than}).keep
        except ValueError:
            raise click.UsageError(
                "--older-than is a whole number and a unit (s, m, h, d or w), such as 30d."
            ) from None
    if age is None:
        raise click.UsageError("Say what is old, with --older-than 30d or with 'keep' under [serve] in agentc.toml.")
    before = datetime.now(UTC) - age
    runs = sum(iter(lambda: store.purge_runs(before), 0))
    conversations = store.purge_conversations(before)
    click.echo(f"Removed {runs} run{'s' * (runs != 1)} and {conversations} conversation{'s' * (conversations != 1)}.")
