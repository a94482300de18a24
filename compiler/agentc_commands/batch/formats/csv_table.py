"""The cells of a CSV file, whatever separates them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from agentc_commands.batch.formats.table import LINES_SEARCHED, Record
from agentc_commands.batch.formats.text_file import LONGEST_LINE, TextFile

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)


class CsvTable(TextFile):
    def first_records(self) -> Iterator[Record]:
        declared = _DECLARED.fullmatch(next(self.lines(), ""))
        for delimiter in declared[1] if declared else _DELIMITERS:
            with suppress(csv.Error):  # With the wrong separator, quotes seem out of place.
                for line, cells in records(islice(self.lines(), LINES_SEARCHED), delimiter):
                    # With one column, a spreadsheet quotes only its own separator, and nothing shows which that is.
                    yield Record(line, cells, delimiter if len(cells) > 1 else _NO_DELIMITER)

    def records_after(self, header: Record) -> Iterator[tuple[int, list[str]]]:
        try:
            yield from islice(records(self.lines(), header.delimiter, skip=header.line - 1), 1, None)
        except csv.Error as error:
            advice = 'A cell that starts with " has to end with one, and each " inside it is doubled.'
            raise self.refusal(error.args[0], f"a quote is out of place or not closed. {advice}") from None


def records(lines: Iterable[str], delimiter: str, *, skip: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty, each with its first line. A `csv.Error` holds the line at which it arose."""
    csv.field_size_limit(LONGEST_LINE)
    reader = csv.reader(islice(lines, skip, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skip + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error:
        raise csv.Error(line) from None
