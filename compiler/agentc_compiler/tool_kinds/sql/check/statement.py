"""A query's text with `$1`, `$2` and so on in place of its `{{ }}`, and the way back to the spec."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.http.check.address import Part
from agentc_compiler.tool_kinds.sql.codes import NOT_A_PARAMETER
from agentc_runtime.for_compiler import Place, Schema, Token

AS_NAME = "a {{ }} is a value, so it cannot stand for a name or another part of the query"
WRITE_THE_NAME = "write the name out; to choose among columns, write CASE {{ args.by }} WHEN 'day' THEN day ... END"

_OPENER = re.compile(r"\{\{|\{%")
_NESTED_ARRAY = re.compile(r"\{\{+(?:[\d\"},-]|NULL\b)")
"""PostgreSQL writes a table of values as '{{1,2},{3,4}}'."""


@dataclass(frozen=True)
class Hole:
    tag: Scalar
    """The `{{ }}`."""
    start: int
    end: int
    """The range that it replaces in the author's text."""
    follows_in: bool = False


class Statement:
    def __init__(self, written: Scalar, holes: Sequence[Hole]) -> None:
        self.written, self.holes = written, holes
        self.places: list[Place] = []
        """Of each hole's parameter in `text`."""
        self.texts: list[str] = []
        """What stands before each hole, and after the last."""
        self.text, done = "", 0
        for number, hole in enumerate(holes, 1):
            self.texts.append(written.text[done : hole.start])
            self.text += self.texts[-1]
            mark = f"(${number})" if hole.follows_in else f"${number}"
            self.places.append(Place(len(self.text), len(self.text) + len(mark)))
            self.text, done = self.text + mark, hole.end
        self.texts.append(written.text[done:])
        self.text += self.texts[-1]

    def span(self, place: Place) -> Span:
        return self.written.span_of(self._offset(place.start, is_end=False), self._offset(place.end, is_end=True))

    def hole_at(self, place: Place) -> Hole | None:
        inside = (hole for hole, own in zip(self.holes, self.places, strict=True) if own.start <= place.start < own.end)
        return next(inside, None)

    def _offset(self, offset: int, *, is_end: bool) -> int:
        shift = 0
        for hole, own in zip(self.holes, self.places, strict=True):
            if offset <= own.start:
                break
            if offset < own.end:
                return hole.end if is_end else hole.start
            shift = hole.end - own.end
        return offset + shift


def read_statement(written: Scalar, schema: Schema, report: Report) -> Statement | None:
    """Raises `Mistake`, or gives None after reporting some."""
    draft, errors = Statement(written, _holes(written)), report.error_count
    tokens, holes = schema.scan(draft.text), []
    if not tokens:
        return draft
    words = [draft.text[token.place.start : token.place.end] for token in tokens]
    for hole, place in zip(draft.holes, draft.places, strict=True):
        at = next((n for n, token in enumerate(tokens) if token.place.start <= place.start < token.place.end), None)
        if at is None:
            continue  # It is in a comment.
        if tokens[at].place != place:
            _refuse_inside(draft, tokens[at], hole, report)
        holes.append(replace(hole, follows_in=at > 0 and words[at - 1].lower() == "in"))
    for token in tokens:
        if token.kind == "parameter" and not draft.hole_at(token.place):
            message, help = "nothing gives this parameter a value", "write {{ args.NAME }}, and declare it in 'params'"
            report.error(NOT_A_PARAMETER, draft.span(token.place), message, help)
    return Statement(written, holes) if report.error_count == errors else None


def with_brackets(statement: Statement, lists: Sequence[bool]) -> Statement:
    """Takes `IN ({{ list }})` as `IN {{ list }}`."""
    holes = []
    for number, (hole, is_list) in enumerate(zip(statement.holes, lists, strict=True)):
        before = re.search(r"(?i)\bin\s*(\(\s*)\Z", statement.texts[number])
        after = re.match(r"\s*\)", statement.texts[number + 1])
        if is_list and before and after:
            hole = Hole(hole.tag, hole.start - len(before[1]), hole.end + after.end(), follows_in=True)
        holes.append(hole)
    return Statement(statement.written, holes)


def _holes(written: Scalar) -> list[Hole]:
    holes: list[Hole] = []
    position = 0
    while opener := _OPENER.search(written.text, position):
        start = opener.start()
        if opener[0] == "{%":
            message = "a query is fixed text, so it cannot hold {% %}"
            help = "put the choice in the SQL, as in WHERE ({{ args.day }} IS NULL OR day = {{ args.day }})"
            raise Mistake(NOT_A_PARAMETER, written.span_of(*opener.span()), message, help)
        if written.text[start - 1 : start] == "'" and (array := _NESTED_ARRAY.match(written.text, start)):
            position = array.end()
            continue
        position = _end_of_tag(written, start)
        holes.append(Hole(Part.of(written, start, position), start, position))
    return holes


def _end_of_tag(written: Scalar, start: int) -> int:
    """The first }} that the lexer of templates takes as its end."""
    for closer in re.compile(r"(?=\}\})").finditer(written.text, start + 2):
        try:
            lexemes = Source(Part.of(written, start, closer.start() + 2)).lexemes
        except Mistake:
            continue
        if lexemes and lexemes[-1].kind == "variable_end":
            return closer.start() + 2
    if (end := written.text.find("}}", start)) >= 0:
        return end + 2  # Compiling it will explain what is wrong.
    raise Mistake(
        NOT_A_PARAMETER, written.span_of(start, start + 2), "this {{ is never closed", "add }} after the value"
    )


def _refuse_inside(draft: Statement, token: Token, hole: Hole, report: Report) -> None:
    span, whole = hole.tag.span_of(0, len(hole.tag.text)), draft.text[token.place.start : token.place.end]
    if token.kind == "other" or token.kind == "parameter":
        report.error(NOT_A_PARAMETER, span, AS_NAME, WRITE_THE_NAME)
        return
    tags = {f"${number}": each.tag.text for number, each in enumerate(draft.holes, 1)}
    parts = [part for part in re.split(r"(\$\d+)", whole[1:-1]) if part]
    joined = " || ".join(tags.get(part) or f"'{part}'" for part in parts)
    help = f"write {joined}" if whole[0] in "'\"" else "take it out of the quotes, and join the parts with ||"
    if re.search(r"(?i)\binterval\s*\Z", draft.text[: token.place.start]):
        help = f"multiply instead, as in {hole.tag.text} * INTERVAL '1 day'"
    report.error(NOT_A_PARAMETER, span, "a {{ }} is a whole value, so it cannot stand inside quotes", help)
