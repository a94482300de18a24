"""Showing a streamed run on stderr, which is a terminal."""

import os
import shutil
from collections import deque
from unicodedata import east_asian_width

import click

from agentc_compiler.cli.console import printable
from agentc_runtime import (
    PartDeltaEvent,
    PartStartEvent,
    RetryEvent,
    StreamEvent,
    ToolCallEvent,
    ToolResultEvent,
    Usage,
)

_LONGEST_NOTE = 200


class Progress:
    """Notes stay on the screen. The reply is a draft that is wiped, since only the run's end shows if it is output."""

    def __init__(self) -> None:
        self._draft = _Draft()

    def show(self, event: StreamEvent[object, object]) -> None:
        match event:
            case PartStartEvent(index=index) if index:
                self._draft.write("\n")
            case PartDeltaEvent(delta=delta):
                self._draft.write(delta)
            case ToolCallEvent(call=call):
                self._note(f"call {call.tool_name} {call.args_as_json()}")
            case ToolResultEvent(result=result):
                self._note(f"  {result.tool_name}: {result.model_response()}")
            case RetryEvent(cause=cause, message=message):
                self._note(f"retry ({cause}): {message}")
            case _:
                pass

    def end(self, usage: Usage) -> None:
        counts = f"requests: {usage.requests}, tool calls: {usage.tool_calls}"
        self._note(f"{counts}, tokens in: {usage.input_tokens}, tokens out: {usage.output_tokens}")

    def _note(self, text: str) -> None:
        self._draft.wipe()
        line = " ".join(text.splitlines())
        click.secho(printable(line[:_LONGEST_NOTE]) + "..." * (len(line) > _LONGEST_NOTE), err=True, dim=True)


class _Draft:
    """The last screenful of a text. It wraps lines itself, to know how many rows to wipe."""

    def __init__(self) -> None:
        columns, lines = shutil.get_terminal_size()
        self._width = max(columns - 2, 1)
        self._rows = deque([""], maxlen=max(lines - 1, 1))
        self._column = 0
        self._can_wipe = os.environ.get("TERM") != "dumb"

    def write(self, text: str) -> None:
        if self._can_wipe:
            click.echo("".join(map(self._place, printable(text).replace("\t", "  "))), err=True, nl=False)

    def wipe(self) -> None:
        if len(self._rows) > 1 or self._column:
            click.echo(self._wiping(), err=True, nl=False)
            self._rows.clear()
            self._new_row()

    def _place(self, character: str) -> str:
        """What to write to the terminal for one more character."""
        if character == "\n":
            return self._new_row()
        line_break = self._new_row() if self._column >= self._width else ""
        self._rows[-1] += character
        self._column += 2 if east_asian_width(character) in "WF" else 1
        return line_break + character

    def _new_row(self) -> str:
        wiping = self._wiping() if len(self._rows) == self._rows.maxlen else ""
        self._rows.append("")
        self._column = 0
        return wiping + "\n".join(self._rows) if wiping else "\n"

    def _wiping(self) -> str:
        up = f"\x1b[{len(self._rows) - 1}A" if len(self._rows) > 1 else ""
        return f"\r{up}\x1b[J"
