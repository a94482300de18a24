"""Finds a CSV file's separator and header, and the field that each column sets."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import Literal

from agentc_compiler.batch.fields import PROMPT, Fields
from agentc_compiler.batch.source_file import LONGEST_LINE, SourceFile
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.types import Field

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_LINES_SEARCHED = 50


@dataclass(frozen=True)
class Target:
    part: Literal["prompt", "input", "deps"]
    field: Field

    def __str__(self) -> str:
        return "prompt" if self.part == "prompt" else f"{self.part}.{self.field.name}"


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    targets: dict[int, Target]
    """By the column's position."""
    warnings: list[str]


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


def find_header(source: SourceFile, fields: Fields) -> Header:
    """The first of the rows that name the most fields. What stands above it is a title."""
    known = [Target("prompt", PROMPT)] if fields.takes_text else [Target("input", f) for f in fields.input.values()]
    wanted = ", ".join(target.field.name for target in known)
    known += (Target("deps", field) for field in fields.deps.values())
    declared = _DECLARED.fullmatch(next(source.lines(), ""))
    found: list[tuple[tuple[int, ...], int, str, list[str]]] = []
    for delimiter in declared[1] if declared else _DELIMITERS:
        with suppress(csv.Error):  # With the wrong separator, quotes seem out of place.
            for line, names in records(islice(source.lines(), _LINES_SEARCHED), delimiter):
                if named := {str(target) for name in names for target in _targets(name, known)}:
                    exact = {target.field.name for target in known}.intersection(names)
                    found.append(((len(named), len(exact), -line, len(names)), line, delimiter, names))
    if not found:
        raise source.refusal(1, f"no header was found. One of the first {_LINES_SEARCHED} lines has to name: {wanted}.")
    _, line, delimiter, names = max(found, key=lambda each: each[0])
    try:
        targets = _assign(names, known, fields)
    except ValueError as error:
        raise source.refusal(line, str(error)) from None
    unset = [target.field.name for target in known if target not in targets.values()]
    warnings = [
        f"The column '{name}' sets no field and is only passed through. Did you mean '{close}'?"
        for position, name in enumerate(names)
        if position not in targets
        for close in get_close_matches(_plain(name), unset, n=1, cutoff=0.8)
    ]
    # With one column, a spreadsheet quotes only its own separator, and nothing shows which that is.
    return Header(line, delimiter if len(names) > 1 else _NO_DELIMITER, names, targets, warnings)


def _assign(names: list[str], known: list[Target], fields: Fields) -> dict[int, Target]:
    targets: dict[int, Target] = {}
    for position, name in enumerate(names):
        match _targets(name, known):
            case [] if _plain(name).startswith(("deps.", "input.")):
                help = suggestion(name, [*map(str, known)], "rename the column")
                raise ValueError(f"the column '{name}' names no field of the agent: {help}")
            case [first, second, *_]:
                raise ValueError(f"the column '{name}' could be {first} or {second}. Name it as one of these.")
            case [target] if target.part == "deps" and target.field.name in fields.reserved:
                raise ValueError(f"remove or rename the column '{name}'. {fields.why_reserved(target.field.name)}")
            case [target] if target in targets.values():
                raise ValueError(f"two columns set {target}. Remove or rename one.")
            case [target]:
                targets[position] = target
    for target in known:
        is_shared = target.part == "deps" and target.field.name in fields.shared
        if target.field.required and not (target.field.env or is_shared or target in targets.values()):
            other_way = ", or pass it with --deps" if target.part == "deps" else ""
            raise ValueError(f"the header has no column '{target.field.name}'. Add one{other_way}.")
    return targets


def _targets(name: str, known: list[Target]) -> list[Target]:
    exact = [target for target in known if name == str(target)]
    return exact or [target for target in known if _plain(name) in (_plain(str(target)), _plain(target.field.name))]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())
