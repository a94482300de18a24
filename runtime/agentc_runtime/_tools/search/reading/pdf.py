"""The pages of a PDF."""

import re
from collections.abc import Iterator

import pypdfium2

from agentc_runtime._tools.search.reading.passages import Block, Unreadable

_HYPHEN_AT_LINE_END = re.compile("[\x02\ufffe]")


def pdf_blocks(content: bytes) -> Iterator[Block]:
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        raise Unreadable("is encrypted" if re.search("password|security", str(error)) else "is damaged") from None
    try:
        has_text = False
        for number, page in enumerate(document, 1):
            text = _HYPHEN_AT_LINE_END.sub("-\n", page.get_textpage().get_text_range())
            page.close()
            has_text |= bool(text.strip())
            yield Block(text.replace("\r\n", "\n"), page=number)
        if not has_text:
            raise Unreadable("has no text. If it is scanned, run text recognition (OCR) on it")
    finally:
        document.close()
