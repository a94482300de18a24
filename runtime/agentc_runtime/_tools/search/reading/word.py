"""The paragraphs and tables of a Word file."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import docx
from docx.oxml.ns import qn

from agentc_runtime._tools.search.reading.passages import Block, Unreadable

_MOST_UNPACKED_BYTES = 200 * 2**20
_OLE = b"\xd0\xcf\x11\xe0"
_PARAGRAPH, _ROW = qn("w:p"), qn("w:tr")
_SHOWN_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"


def word_blocks(content: bytes) -> Iterator[Block]:
    if content.startswith(_OLE):
        raise Unreadable("is encrypted, or in Word's old format")
    if sum(part.file_size for part in ZipFile(BytesIO(content)).infolist()) > _MOST_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to more than {_MOST_UNPACKED_BYTES // 2**20} MiB")
    document = docx.Document(BytesIO(content))
    # A style's id is in the author's language, and its name is not.
    names = (
        (style.style_id, re.fullmatch(r"title|heading (\d)", (style.name or "").lower())) for style in document.styles
    )
    levels = {id_: int(name[1] or 0) + 1 for id_, name in names if name}
    return _blocks(document.element.body, levels)


def _blocks(element: Any, levels: dict[str, int]) -> Iterator[Block]:
    """It walks the XML, since the library's own lists leave out content controls and tracked insertions."""
    for child in element:
        if child.tag == _PARAGRAPH:
            yield Block("".join(run.text for run in child.xpath(_SHOWN_RUNS)), levels.get(child.style, 0))
        elif child.tag == _ROW:
            yield Block(" | ".join(filter(None, (" ".join(b.text for b in _blocks(cell, {})) for cell in child))))
        else:
            yield from _blocks(child, levels)
