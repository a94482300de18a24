"""Where `agentc eval` puts its results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from agentc_commands.cli.reporting import project_folder
from agentc_commands.evals.reports.ci import as_annotations, as_junit
from agentc_commands.evals.reports.record import as_json
from agentc_commands.evals.reports.summary import Summary
from agentc_commands.evals.reports.terminal import as_text


@dataclass(frozen=True)
class Outputs:
    format: str
    html: Path | None
    junit: Path | None

    def show(self, summary: Summary) -> None:
        """As soon as one eval is done."""
        if self.format != "json":
            click.echo(as_text(summary))
        if self.format == "github":
            click.echo(as_annotations(summary, project_folder()), nl=False)

    def finish(self, summaries: Sequence[Summary]) -> None:
        if self.format == "json":
            click.echo(json.dumps(as_json(summaries), indent=2))
        if self.junit:
            _write(self.junit, as_junit(summaries))
        if self.html:
            from agentc_commands.evals.reports.page import as_html

            _write(self.html, as_html(summaries).encode(errors="replace"))


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise click.ClickException(f"{path} cannot be written: {error.strerror}.") from None
