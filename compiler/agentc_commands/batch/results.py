"""The output of a batch, and how the outcome of a paused row gets into it after `agentc resume`."""

import json
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from agentc_commands.batch.formats.expansion import Expansion
from agentc_commands.batch.formats.jsonl_output import JsonLinesOutput
from agentc_commands.batch.formats.output_columns import Layout
from agentc_commands.batch.formats.sheet_output import SheetOutput
from agentc_commands.batch.formats.writing import Writer, writer_for
from agentc_commands.batch.journal import Journal, opened
from agentc_commands.batch.output_file import OutputFile
from agentc_commands.batch.pauses import Pauses, journal_of
from agentc_commands.batch.rows import BatchError
from agentc_commands.batch.workbook_file import WorkbookFile
from agentc_compiler.ir.agent import Agent


class Results:
    def __init__(self, path: Path, writer: Writer, journal: Journal) -> None:
        self.writer = writer
        self._path = path
        self._journal = journal
        self._pauses = Pauses(path)
        stored = json.loads(journal.settings().get("expansion", "null"))
        self._expansion = Expansion(**stored) if stored else None
        self.file = self._open(self._expansion)

    def expand(self, expansion: Expansion | None) -> None:
        """Lays the file out anew. It is emptied first, and an empty file fits either layout."""
        if expansion != self._expansion:
            self.file.cut_before(0)
            self.file, self._expansion = self._open(expansion), expansion
            self._journal.set("expansion", json.dumps(asdict(expansion) if expansion else None))

    def moved(self, line: bytes, number: int) -> bytes:
        return self.writer.moved(line, number) if isinstance(self.writer, JsonLinesOutput) else line

    def _open(self, expansion: Expansion | None) -> OutputFile | WorkbookFile:
        writer, journal = self.writer, self._journal
        if isinstance(writer, JsonLinesOutput):
            return OutputFile(self._path, writer.header, journal.line)

        def line_of(row: int) -> bytes | None:
            line = journal.line(row)
            return writer.expanded(line, expansion) if line and expansion else line

        header = writer.header_of(expansion.headings) if expansion else writer.header
        if isinstance(writer, SheetOutput):
            return WorkbookFile(self._path, header, line_of, journal)
        return OutputFile(self._path, header, line_of)

    def complete(self) -> None:
        """Brings the file up to date, also with the rows that are resumed meanwhile."""
        self._take_resumed()
        self.file.complete()
        while self._take_resumed():
            self.file.complete()

    def _take_resumed(self) -> bool:
        """The file is cut first and the note is removed last, so a kill at any point loses nothing."""
        if not (resumed := self._pauses.resumed()):
            return False
        found = [(row, name) for row, line in self._journal.paused() for name in resumed & self._pauses.named_in(line)]
        for row, name in found:
            self.file.cut_before(row)
            outcome = self._pauses.outcome(name)
            given = self.writer.row_of(self._journal.line(row) or b"")
            self._journal.finish(row, outcome, self.writer.line(given, outcome))
            self._pauses.forget(name)
        return bool(found)


def stored_layout(journal: Journal) -> Layout | None:
    stored = journal.settings().get("layout")
    return Layout(**json.loads(stored)) if stored else None


def update_output(output: Path, agent: Agent) -> None:
    """Takes in the resumed rows without the batch's input. Raises `BatchError` or `OSError`, and they go on waiting."""
    with opened(journal_of(output)) as journal:
        if not (layout := stored_layout(journal)):
            raise BatchError("Its journal does not say how the rows are laid out.")
        writer = writer_for(output, agent, layout)
        if sha256(writer.header).hexdigest() != journal.settings()["header"]:
            raise BatchError("The batch was begun with other output fields.")
        Results(output, writer, journal).complete()
