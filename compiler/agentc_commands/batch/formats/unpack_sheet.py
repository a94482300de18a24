"""A program that takes a workbook on stdin, and prints a sheet's name and then each of its rows as JSON."""

import io
import json
import re
import sys
import zipfile
from contextlib import suppress
from datetime import date, timedelta
from typing import NoReturn
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

_MIB = 2**20
_LARGEST_FILE = 50 * _MIB
_LARGEST_UNPACKED = 250 * _MIB
_MOST_CELLS = 10_000_000
_MOST_MEMORY = 1024 * _MIB
_AS_CSV = "Save the sheet as CSV, which can have any size."
_ENCRYPTED = "is protected by a password. Save a copy without one."
_ENCRYPTED_PART = "EncryptedPackage".encode("utf-16-le")


def main(wanted: str | None = None) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # Not every system has these limits.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    sys.stdin.buffer.seek(0)
    if len(data := sys.stdin.buffer.read(_LARGEST_FILE + 1)) > _LARGEST_FILE:
        _refuse(f"is larger than {_LARGEST_FILE // _MIB} MiB. {_AS_CSV}")
    try:
        archive = _archive(data)
        sheet = _choose(CalamineWorkbook.from_filelike(io.BytesIO(data)), wanted)
        errors = _error_cells(archive, sheet.name) if archive else {}
    except MemoryError:
        raise
    except Exception as error:  # Each format and each layer of it has errors of its own.
        if isinstance(error, PasswordError) or _ENCRYPTED_PART in data:
            _refuse(_ENCRYPTED)
        if "Cell limit exceeded" in str(error):
            _refuse(f"has a sheet of over {_MOST_CELLS:,} cells. Delete any cells that stand far from the table.")
        _refuse("is damaged, protected by a password, or not a workbook. Open it and save it again as .xlsx.")
    try:
        _print(sheet, errors)
    except OSError as error:
        _refuse(f"cannot be unpacked: {error.strerror}.")


def _archive(data: bytes) -> zipfile.ZipFile | None:
    if not zipfile.is_zipfile(io.BytesIO(data)) or data.startswith(b"\xd0\xcf"):  # An .xls file can hold an archive.
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > _LARGEST_UNPACKED:
        _refuse(f"holds more than {_LARGEST_UNPACKED // _MIB} MiB once it is unpacked. {_AS_CSV}")
    if part := archive.testzip():  # This also finds a part that is larger than it claims.
        raise zipfile.BadZipFile(part)
    return archive


def _choose(workbook: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        for sheet in sheets:
            if sheet.name.strip().casefold() == wanted.strip().casefold():
                return workbook.get_sheet_by_name(sheet.name)
        _refuse(f"has no sheet '{wanted}'. Its sheets are {_listed([sheet.name for sheet in sheets])}.")
    names: list[str] = []
    for sheet in sheets:
        if sheet.visible == SheetVisibleEnum.Visible and (cells := workbook.get_sheet_by_name(sheet.name)).start:
            names.append(sheet.name)
            chosen = cells
    if len(names) > 1:
        _refuse(f"has several sheets with data: {_listed(names)}. Choose one with --sheet.")
    if not names:
        _refuse("has no visible sheet with data.")
    return chosen


def _error_cells(archive: zipfile.ZipFile, name: str) -> dict[int, dict[int, str]]:
    """By row and column. calamine gives `#N/A` as an empty cell, for which a default would silently stand in."""
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = {value for sheet in sheets if sheet.get("name") == name for key, value in sheet.items() if key[-3:] == "}id"}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") in keys)
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    errors: dict[int, dict[int, str]] = {}
    if not re.search(rb"""t=["']e["']""", xml):
        return errors
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.get("t") == "e" and (place := re.fullmatch(r"([A-Z]+)(\d+)", element.get("r", ""))):
            column = sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(place[1][::-1]))
            errors.setdefault(int(place[2]), {})[column - 1] = element.findtext("{*}v") or "#N/A"
        elif element.tag.endswith("}row"):
            element.clear()
    return errors


def _print(sheet: CalamineSheet, errors: dict[int, dict[int, str]]) -> None:
    if not (sheet.start and sheet.end):
        _refuse(f"has nothing in the sheet '{sheet.name}'.")
    if (sheet.end[0] + 1) * sheet.width > _MOST_CELLS:
        _refuse(f"has over {_MOST_CELLS:,} cells in the sheet '{sheet.name}', counting empty ones. {_AS_CSV}")
    print(json.dumps(sheet.name))
    # The rows start at the top of the sheet, but the columns at the first that is used.
    for number, values in enumerate(sheet.iter_rows(), 1):
        failed = errors.get(number, {})
        cells = [
            ("error", failed[column]) if column in failed else _cell(value)
            for column, value in enumerate(values, sheet.start[1])
        ]
        if any(not isinstance(cell, str) or cell.strip() for cell in cells):
            print(json.dumps([number, cells]))
    sys.stdout.flush()


def _cell(value: object) -> str | tuple[str, str]:
    match value:
        case bool():
            return "boolean", str(value).lower()
        case int() | float():
            return "number", f"{value:.15g}"  # The digits that a spreadsheet keeps and shows.
        case date():
            return "date", value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _listed(names: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)


def _refuse(message: str) -> NoReturn:
    print(json.dumps(message), file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    main(*sys.argv[1:])
