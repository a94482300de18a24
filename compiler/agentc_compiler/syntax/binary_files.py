"""Files that are named where text is expected, but hold something else."""

import re
from pathlib import PurePosixPath

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.syntax import codes

_SEND = "to send the file itself with each run, give 'input' a field of the type 'file'"
_AS_TEXT = "save its text as a .txt or .md file, and name that"
_PDF = "a PDF", f"{_AS_TEXT}; {_SEND}"
_IMAGE = "an image", f"describe it in words; {_SEND}"
_WORD = "a Word document", f"{_AS_TEXT}; or save it as a PDF, and send that in an 'input' field of the type 'file'"
_EXCEL = "an Excel workbook", "save the sheet as 'CSV UTF-8', and name that file"
_SLIDES = "a PowerPoint presentation", _WORD[1]
_OFFICE = {
    **dict.fromkeys((".doc", ".docx", ".docm"), _WORD),
    **dict.fromkeys((".xls", ".xlsx", ".xlsm", ".xlsb"), _EXCEL),
    **dict.fromkeys((".ppt", ".pptx"), _SLIDES),
    **dict.fromkeys((".odt", ".odp", ".pages"), ("an office document", _WORD[1])),
    **dict.fromkeys((".ods", ".numbers"), ("a spreadsheet", _EXCEL[1])),
}
_IMAGE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0|....ftyp(hei|avif)", re.S
)
_OFFICE_PARTS = {b"word/": _WORD, b"xl/": _EXCEL, b"ppt/": _SLIDES}
HEAD_BYTES = 4096


def refuse_document(path: str, head: bytes, mention: Span) -> None:
    """Raises `Mistake` for a document or an image, which its first bytes give away whatever its name."""
    if head.startswith(b"%PDF-"):
        kind, help = _PDF
    elif _IMAGE_START.match(head):
        kind, help = _IMAGE
    elif head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        by_parts = next((kind for part, kind in _OFFICE_PARTS.items() if part in head), None)
        other = "an archive or an office document", _AS_TEXT
        kind, help = _OFFICE.get(PurePosixPath(path).suffix.lower()) or by_parts or other
    else:
        return
    raise Mistake(codes.NOT_TEXT, mention, f"'{path}' is {kind}, but only plain text can be read here", help) from None


def warn_of_document(file: SourceFile, mention: Span, report: Report) -> None:
    """A few documents are valid UTF-8, though what they say is lost among their commands."""
    for start, (kind, help) in {"%PDF-": _PDF, "{\\rtf": ("a Rich Text document", _AS_TEXT)}.items():
        if file.text.startswith(start):
            message = f"'{file.path}' is {kind}, so the model would get its inner code rather than its text"
            report.warning(codes.NOT_TEXT, mention, message, help)
