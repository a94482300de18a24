"""One eval, from its progress to its report."""

import sqlite3
from collections.abc import Callable

from agentc_commands.batch.rows import BatchError
from agentc_commands.evals.reports.page import as_html
from agentc_commands.evals.reports.summary import summarise
from agentc_commands.evals.results import Progress
from agentc_commands.evals.rows import BadRows
from agentc_commands.evals.runner import Options, evaluated
from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.worker.session import load_agent
from agentc_compiler.project.layout import Project

_MOST_UPDATES = 500


async def evaluate(
    project: Project, send: Callable[[dict[str, object]], None], *, path: str, name: str, model: str | None
) -> dict[str, object]:
    def on_progress(progress: Progress) -> None:
        if progress.done % (progress.total // _MOST_UPDATES + 1) == 0 or progress.done == progress.total:
            send({"kind": "progress", "done": progress.done, "total": progress.total, "errors": progress.errors})

    loaded = load_agent(project, path)
    eval_ = next((each for each in loaded.source.evals if each.name == name), None)
    if eval_ is None:
        raise Refusal(f"{path} has no eval '{name}'.")
    try:
        async with evaluated(project, loaded, eval_, Options(models=(model,) if model else ()), on_progress) as result:
            return {"kind": "report", "html": as_html([summarise(result)])}
    except BadRows as bad:
        raise Refusal("\n".join(f"{found.message} ({found.help})" for found in bad.diagnostics)) from None
    except (BatchError, OSError, sqlite3.Error) as error:
        raise Refusal(f"The eval has stopped: {error}") from None
