"""PostgreSQL's own parser, and the places in a text that its trees point at."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from importlib import import_module
from itertools import accumulate
from typing import Any, TypeAlias

from agentc_runtime._sql.model import Place, Problem, Token
from agentc_runtime._sql.problems import open_quote, syntax_error

# Hidden from mypy, which stops at a syntax error in its stubs, in every project with a query.
postgast = import_module("postgast")

Node: TypeAlias = dict[str, Any]

_TOKEN_NAMES = {number: name for name, number in postgast.pg_query_pb2.Token.items()}
_WORD = re.compile(r""""(?:[^"]|"")*"|'(?:[^']|'')*'|[\w$]+|\S""")
_BLANK = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/)*", re.DOTALL)
_DOT = re.compile(r"\s*\.\s*")


class Unreadable(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Source:
    def __init__(self, text: str, script: int = 0) -> None:
        self.text, self._script = text, script
        self._offsets = None if text.isascii() else [0, *accumulate(len(c.encode(errors="replace")) for c in text)]

    def statements(self) -> list[tuple[str, Node, Place]]:
        """Each one's kind, its tree and its first word. Raises `Unreadable`."""
        if broken := re.search("[\0\ud800-\udfff]", self.text):
            raise Unreadable(
                Problem("syntax", self.word(broken.start()), "SQL cannot hold this character", "remove it")
            )
        try:
            parsed = _parse(self.text)
        except postgast.PgQueryError as error:
            raise Unreadable(self._problem(error.message, error.cursorpos - 1 if error.cursorpos else None)) from None
        return [(*unwrap(each["stmt"]), self.at(each.get("stmt_location", 0))) for each in parsed.get("stmts", ())]

    def place(self, node: Node) -> Place:
        return self.at(node.get("location", 0))

    def at(self, location: int) -> Place:
        return self.word(self.offset(location))

    def offset(self, location: int) -> int:
        """The parser counts bytes."""
        return bisect_left(self._offsets, location) if self._offsets else max(location, 0)

    def word(self, offset: int) -> Place:
        """The first from this character on."""
        blank = _BLANK.match(self.text, offset)
        found = _WORD.match(self.text, blank.end() if blank else offset)
        return Place(*(found.span() if found else (offset, offset)), self._script)

    def dotted(self, node: Node, count: int) -> list[Place]:
        """Of each part of a name such as a.b.c."""
        places = [self.place(node)]
        while len(places) < count:
            dot = _DOT.match(self.text, places[-1].end)
            places.append(self.word(dot.end()) if dot else places[-1])
        return places

    def search(self, name: str, start: int) -> Place:
        """For a name whose place the parser does not keep."""
        found = re.compile(rf"(?<![\w.]){re.escape(name)}(?!\w)", re.IGNORECASE).search(self.text, start)
        return Place(*found.span(), self._script) if found else self.word(start)

    def _problem(self, message: str, offset: int | None = None) -> Problem:
        place = Place(0, 0, self._script) if offset is None else self.word(offset)
        if message.startswith("unterminated"):
            return open_quote(place)
        if message.startswith("syntax error"):
            return syntax_error("PostgreSQL", self.text, place)
        return Problem(
            "syntax", place, f"PostgreSQL refuses this: {message}", "correct it, in PostgreSQL's own dialect"
        )


def _parse(text: str) -> Node:
    """As JSON. The library's `parse` goes through protobuf, which cannot hold a long chain of operators."""
    result = postgast.native.lib.pg_query_parse(text.encode())
    try:
        postgast.errors.check_error(result)
        tree: Node = json.loads(result.parse_tree)
        return tree
    finally:
        postgast.native.lib.pg_query_free_parse_result(result)


def tokens(text: str) -> list[Token]:
    try:
        found = postgast.scan(text).tokens
    except (postgast.PgQueryError, ValueError):
        return []
    listed, source = [], Source(text)
    for each in found:
        place = Place(source.offset(each.start), source.offset(each.end))
        name = _TOKEN_NAMES.get(each.token, "")  # A character that SQL has no use for, such as {, has none.
        if name.endswith("SCONST"):
            listed.append(Token("string", place))
        elif not name.endswith("_COMMENT"):
            is_quoted = text[place.start] == '"'
            listed.append(Token("parameter" if name == "PARAM" else "quoted-name" if is_quoted else "other", place))
    return listed


def statements_in_block(statement: str) -> Iterator[str]:
    """The plain statements inside a DO, whatever conditions they stand under."""
    try:
        pending: list[Any] = [postgast.parse_plpgsql(statement)]
    except (postgast.PgQueryError, ValueError):
        return
    while pending:
        if isinstance(node := pending.pop(), dict):
            if "sqlstmt" in node:
                yield node["sqlstmt"]["PLpgSQL_expr"]["query"]
            pending += reversed(node.values())
        elif isinstance(node, list):
            pending += reversed(node)


def unwrap(node: Node) -> tuple[str, Node]:
    return next(iter(node.items()))


def items(node: Node, key: str) -> list[Node]:
    """Those of a list, each without the wrapper that names its kind."""
    return [unwrap(each)[1] for each in node.get(key, ()) if each]


def strings(node: Node, key: str) -> list[str]:
    return [each.get("sval", "") for each in items(node, key)]
