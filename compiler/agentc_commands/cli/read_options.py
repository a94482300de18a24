"""The flags of every command that reads a file of rows."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

import click

from agentc_commands.batch.formats.options import ReadOptions


def read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags, and passes them to the command as one `ReadOptions` called `reading`."""

    @click.option("--sheet", metavar="NAME", help="The sheet of a workbook that holds the rows.")
    @click.option("--encoding", metavar="NAME", help="The encoding of a text file, such as windows-1252.")
    @click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="Whether the day or the month comes first.")
    @click.option("--decimal", type=click.Choice(["comma", "point"]), help="The mark before a number's fraction.")
    @click.option("--timezone", metavar="NAME", help="The zone of times that name none, such as Europe/Berlin.")
    @wraps(command)
    def with_flags(**given: Any) -> None:
        reading = ReadOptions(*(given.pop(name) for name in asdict(ReadOptions())))
        command(reading=reading, **given)

    return with_flags
