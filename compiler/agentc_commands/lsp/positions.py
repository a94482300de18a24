"""Places as the compiler counts them, and as the editor does.

The compiler counts characters from 1, in a text without its BOM. The editor counts the units of an encoding from 0.
pygls would also end a line at characters such as U+2028, which neither of them does.
"""

import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from agentc_commands.lsp.projects import Document, Projects
from agentc_compiler.analysis import Span

_BOM = "\ufeff"


class Positions:
    def __init__(self, projects: Projects, codec: PositionCodec) -> None:
        self._projects = projects
        self._units = codec.client_num_units

    def line(self, uri: str, position: types.Position) -> str:
        lines = re.split(r"\r\n?|\n", self._projects.texts[uri])
        return lines[position.line] if position.line < len(lines) else ""

    def cursor(self, uri: str, position: types.Position) -> tuple[int, int]:
        """The line and the column."""
        line = self.line(uri, position)
        characters = bisect_right([*accumulate(map(self._units, line))], position.character)
        return position.line + 1, max(characters + 1 - (position.line == 0 and line.startswith(_BOM)), 1)

    def location(self, root: Path, span: Span) -> types.Location:
        uri = self._projects.uri(Document(root, span.file.path))
        return types.Location(uri, self.range(uri, span))

    def range(self, uri: str, span: Span) -> types.Range:
        # Most editors drop a BOM, but some count it.
        bom = _BOM if self._projects.texts.get(uri, "").startswith(_BOM) else ""

        def position(at: Span) -> types.Position:
            before = at.line_text[: at.column - 1]
            return types.Position(at.line - 1, self._units(bom + before if at.line == 1 else before))

        return types.Range(position(span), position(span.file.span(span.end)))
