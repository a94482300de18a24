"""The one way in to a file of rows, whatever its format."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from agentc_commands.batch.fields import Fields
from agentc_commands.batch.formats.csv_table import CsvTable
from agentc_commands.batch.formats.folder_table import FolderTable
from agentc_commands.batch.formats.input_file import copied
from agentc_commands.batch.formats.jsonl_input import JsonLinesInput
from agentc_commands.batch.formats.options import ReadOptions
from agentc_commands.batch.formats.sheet_table import SheetTable
from agentc_commands.batch.formats.suffixes import Input, input_format
from agentc_commands.batch.formats.table_input import TableInput
from agentc_commands.batch.formats.text_file import TextFile
from agentc_commands.batch.rows import BatchError


@contextmanager
def open_rows(
    path: Path, fields: Fields, options: ReadOptions, folder: Path | None = None, *, allow_ambiguous: bool = False
) -> Iterator[Input]:
    """Raises `BatchError` for a file that cannot be read. A copy of it is kept in `folder` meanwhile.

    With `allow_ambiguous`, a cell that can be read in two ways is only the problem of its row.
    """
    format_ = "folder" if path.is_dir() else input_format(path)
    if options.sheet is not None and format_ != "workbook":
        raise BatchError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    if format_ == "folder":
        yield TableInput(FolderTable(path, fields), fields, options)
        return
    with copied(path, folder) as file, ExitStack() as stack:
        rows: Input
        if format_ == "workbook":
            scratch = stack.enter_context(TemporaryFile(dir=folder))
            rows = TableInput(SheetTable(file, options.sheet, scratch), fields, options)
        elif format_ == "csv":
            rows = TableInput(CsvTable(file, options.encoding), fields, options)
        else:
            rows = JsonLinesInput(TextFile(file, options.encoding), fields)
        if not rows.count:
            raise BatchError(f"{path} has no rows.")
        if not allow_ambiguous:
            rows.refuse_ambiguous()
        yield rows
