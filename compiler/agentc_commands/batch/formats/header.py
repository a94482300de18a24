"""Finds a table's header, and the field that each column sets."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from agentc_commands.batch.fields import Fields
from agentc_commands.batch.formats.table import LINES_SEARCHED, Record, Table
from agentc_compiler.diagnostics.wording import closest, listing, suggestion
from agentc_compiler.ir.types import Field

_REMARK = re.compile(r"[(\[\uff08][^()\[\]\uff08\uff09]*[)\]\uff09]")
_LONGEST_HEADING = 200
_LONGEST_SHOWN = 60


@dataclass(frozen=True)
class Target:
    part: Literal["whole", "input", "deps", "expected"]
    field: Field

    def __str__(self) -> str:
        return self.field.name if self.part == "whole" else f"{self.part}.{self.field.name}"


@dataclass(frozen=True)
class Header:
    record: Record
    targets: dict[int, Target]
    """By the column's position."""
    warnings: list[str]


def find_header(source: Table, fields: Fields) -> Header:
    """The first of the rows that name the most fields. What stands above it is a title."""
    known = [Target("whole", fields.whole)] if fields.whole else [Target("input", f) for f in fields.input.values()]
    wanted = ", ".join(target.field.name for target in known)
    known += (Target("deps", field) for field in fields.deps.values())
    known += (Target("expected", field) for field in fields.expected.values())
    found: list[tuple[tuple[int, ...], Record]] = []
    needed = [target for target in known if _is_needed(target, fields)]
    # An optional field is not matched loosely: a column that is meant to be passed through would set it unnoticed.
    loose = [target for target in known if target in needed or target.part == "expected"]
    loose = [target for target in loose if target.part != "deps" or target.field.name not in fields.reserved]
    widest: list[str] = []
    for record in source.first_records():
        widest = max(widest, [cell for cell in record.cells if cell.strip()], key=len)
        if named := {str(each) for name in record.cells for each in _targets(name, known) or _resembled(name, loose)}:
            exact = {target.field.name for target in known}.intersection(record.cells)
            found.append(((len(named), len(exact), -record.line, len(record.cells)), record))
    if not found:
        message = f"no header was found. One of the first {LINES_SEARCHED} lines has to name: {wanted}."
        if widest:
            message += f" The fullest line has {_listed(widest)}."
            message += "".join(_nearest(target, widest) for target in needed[:1])
        raise source.refusal(1, message)
    _, record = max(found, key=lambda each: each[0])
    names = record.cells
    try:
        targets = _assign(names, known, fields)
        _assign_loosely(names, loose, targets)
        _check_needed(names, needed, targets)
    except ValueError as error:
        raise source.refusal(record.line, str(error)) from None
    unset = [target for target in known if target not in targets.values()]
    warnings = [
        f"The column '{name}' sets no field and is only passed through. Did you mean '{close}'?"
        for position, name in enumerate(names)
        if position not in targets
        for close in [target.field.name for target in _resembled(name, unset)][:1]
        or get_close_matches(_plain(name), [target.field.name for target in unset], n=1, cutoff=0.8)
    ]
    return Header(record, targets, warnings)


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
    return targets


def _assign_loosely(names: list[str], loose: list[Target], targets: dict[int, Target]) -> None:
    """Where one of the columns that are left resembles one of the fields that are left, and neither has a rival."""
    left = [target for target in loose if target not in targets.values()]
    resembled = {position: _resembled(name, left) for position, name in enumerate(names) if position not in targets}
    for target in left:
        positions = [position for position, found in resembled.items() if target in found]
        if len(positions) == 1 and len(resembled[positions[0]]) == 1:
            targets[positions[0]] = target


def _check_needed(names: list[str], needed: list[Target], targets: dict[int, Target]) -> None:
    for target in needed:
        if target not in targets.values():
            free = [name for position, name in enumerate(names) if position not in targets]
            other_way = ", or pass it with --deps" if target.part == "deps" else ""
            raise ValueError(
                f"the header has no column '{target.field.name}'. It has {_listed(names)}.{_nearest(target, free)} "
                f"Rename a column or add one{other_way}."
            )


def _is_needed(target: Target, fields: Fields) -> bool:
    is_shared = target.part == "deps" and target.field.name in fields.shared
    return target.field.required and not (target.field.env or is_shared)


def _nearest(target: Target, names: list[str]) -> str:
    wanted = _words(target.field.name)
    near = [name for name in names if _resembled(name, [target])]
    near = near or [name for name in names if f"_{wanted}_" in f"_{_words(name)}_"]
    if not near and (close := closest(target.field.name, names)):
        near = [close]
    return f" Did you mean {_listed(near, 'or')}?" if near else ""


def _listed(names: list[str], conjunction: str = "and") -> str:
    return listing((" ".join(name.split())[:_LONGEST_SHOWN] for name in names if name.strip()), conjunction)


def _resembled(name: str, targets: list[Target]) -> list[Target]:
    """`Note (1-6)` resembles `note_1_6`, and failing that `note`."""
    if len(name) <= _LONGEST_HEADING:
        for words in filter(None, (_words(name), _words(_REMARK.sub(" ", name)))):
            if found := [target for target in targets if _words(target.field.name) == words]:
                return found
    return []


def _words(name: str) -> str:
    spaced = "".join(" " if unicodedata.category(each)[0] in "PS" else each for each in _plain(name))
    return "_".join(spaced.split())


def _targets(name: str, known: list[Target]) -> list[Target]:
    exact = [target for target in known if name == str(target)]
    return exact or [target for target in known if _plain(name) in (_plain(str(target)), _plain(target.field.name))]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())
