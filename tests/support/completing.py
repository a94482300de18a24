"""Typing into an `Analysis`, as an editor does."""

CURSOR = "‸"


def complete(analysis, path, text):
    """At the ‸ in the text."""
    before, _, after = text.partition(CURSOR)
    analysis.edit(path, before + after)
    lines = before.removeprefix("\ufeff").split("\n")
    return analysis.complete(path, len(lines), len(lines[-1]) + 1)


def accepted(completion):
    """The file's text with it put in, and its further lines indented."""
    span = completion.span
    margin = " " * (len(span.line_text) - len(span.line_text.lstrip(" ")))
    return span.file.text[: span.start] + completion.text.replace("\n", "\n" + margin) + span.file.text[span.end :]
