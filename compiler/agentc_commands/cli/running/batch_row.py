"""The row of a batch that `agentc resume` carries on."""

from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import click

from agentc_commands.batch.pauses import Pauses, batch_of, journal_of
from agentc_commands.batch.rows import BatchError, Outcome
from agentc_compiler.ir.agent import Agent
from agentc_runtime.for_cli import printable


@dataclass(frozen=True)
class BatchRow:
    pause_file: Path
    output: Path
    line: int

    @classmethod
    def paused_in(cls, pause_file: Path) -> "BatchRow | None":
        for path in (pause_file, pause_file.resolve()):
            if (found := batch_of(path)) and journal_of(found[0]).is_file():
                return cls(path, *found)
        return None

    def next_pause_file(self) -> Path:
        return Pauses(self.output).path(self.line, uuid4().hex)

    def record(self, outcome: Outcome, agent: Agent) -> None:
        """Never fails, because the run is over and its output is still to be printed."""
        from agentc_commands.batch.results import update_output  # Other runs need none of a batch's formats.

        later = "Copy the result into it yourself."
        try:
            Pauses(self.output).record(self.pause_file.name, outcome)
            later = "The result is kept, and the batch adds it when it ends or is run again."
            update_output(self.output, agent)
        except (BatchError, OSError) as error:
            message = f"{self.output} is not updated yet. {str(error).removesuffix('.')}. {later}"
        else:
            message = f"Updated {self.output}."
        click.echo(printable(message), err=True)
