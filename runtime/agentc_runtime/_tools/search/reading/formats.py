"""Reads a file of any supported format."""

import re
from collections.abc import Iterable

from bs4 import UnicodeDammit

from agentc_runtime._tools.search.reading.markup import html_blocks, markdown_blocks
from agentc_runtime._tools.search.reading.passages import Block, Document, Unreadable, passages_of

_MOST_CHARACTERS = 10_000_000


def read_document(content: bytes, suffix: str) -> Document:
    """Raises `Unreadable`."""
    try:
        blocks, other_wordings = _blocks(content, suffix)
        kept, size = [], 0
        for block in blocks:
            kept.append(block)
            _refuse_length(size := size + len(block.text))
    except (Unreadable, ImportError):
        raise
    except MemoryError:
        raise Unreadable("needs too much memory to read") from None
    except Exception:  # Parsers raise errors of every kind for a damaged file.
        raise Unreadable("is damaged") from None
    whole = _joined(kept)
    return Document(passages_of(kept), [*dict.fromkeys([whole, whole.replace(" | ", " "), *other_wordings])])


def _blocks(content: bytes, suffix: str) -> tuple[Iterable[Block], list[str]]:
    # These two libraries are slow to import.
    if suffix == ".pdf":
        from agentc_runtime._tools.search.reading.pdf import pdf_blocks

        return pdf_blocks(content), []
    if suffix == ".docx":
        from agentc_runtime._tools.search.reading.word import word_blocks

        return word_blocks(content), []
    is_html = suffix in (".html", ".htm")
    text = UnicodeDammit(content, user_encodings=["utf-8"], is_html=is_html).unicode_markup or ""
    if "\0" in text:
        raise Unreadable("is not text. If it should be, save it as UTF-8")
    text = re.sub(r"\r\n?", "\n", text)
    if is_html:
        return html_blocks(text), []
    _refuse_length(len(text))
    if suffix in (".md", ".markdown"):
        written, seen = markdown_blocks(text)
        return written, [text, _joined(seen)]
    return map(Block, re.split(r"\n\s*\n", text)), []


def _joined(blocks: list[Block]) -> str:
    return "\n".join(block.text for block in blocks)


def _refuse_length(characters: int) -> None:
    if characters > _MOST_CHARACTERS:
        raise Unreadable(f"has more than {_MOST_CHARACTERS:,} characters")
