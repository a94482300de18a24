"""Templates as a reviewer reads them, and the lines in which two texts differ."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.escapes import visible
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.project.files import Files

_INCLUDE = re.compile(r"""\{%[-+]?\s*include\s+(["'])(.+?)\1\s*[-+]?%\}\n?""")
_MOST_INCLUDES = 200
_MOST_LINES = 24
_WIDTH = 240


@dataclass(frozen=True, eq=False)
class Text:
    """The same as another if it reads the same, or if it was compiled to the same code."""

    words: str
    code: object
    spans: Sequence[Span] = ()
    is_fixed_text: bool = False
    """In a request's JSON, the text 1 reads like the number."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Text):
            return False
        return (self.words, self.is_fixed_text) == (other.words, other.is_fixed_text) or self.code == other.code

    def __str__(self) -> str:
        return self.words

    def span_of(self, lines: Sequence[str]) -> Span | None:
        """Where the first added line of a difference stands."""
        for added in (line[1:].strip().removeprefix("...")[:60] for line in lines if line.startswith("+")):
            for span in self.spans:
                if added and (start := span.file.text.find(added, span.start, span.end)) >= 0:
                    return span.file.span(start, start + len(added))
        return next(iter(self.spans), None)


def text_of(template: Compiled, files: Files) -> Text:
    """With the files that it includes written out."""
    spans = [template.span]

    def expanded(source: str, span: Span) -> str:
        def included(found: re.Match[str]) -> str:
            with suppress(Mistake):  # The tag may stand in a comment, where it need not name a file.
                if len(spans) < _MOST_INCLUDES:
                    spans.append((part := files.text(found[2], span)).span)
                    return expanded(part.text, part.span)
            return found[0]

        return _INCLUDE.sub(included, source)

    words = expanded(template.source, template.span)
    if template.constant is None:
        return Text(words, template.body, spans)
    return Text(template.constant, template.body, spans, is_fixed_text=True)


def joined(templates: Sequence[Compiled], files: Files) -> Text:
    """As a run joins instructions."""
    texts = [text_of(template, files) for template in templates]
    words = "\n\n".join(filter(None, (text.words.strip() for text in texts)))
    return Text(words, [text.code for text in texts], [span for text in texts for span in text.spans])


def message_of(assertion: Compiled) -> Text:
    """What a failed check says, of which only the code is kept."""

    def words(node: ast.AST) -> str:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        if isinstance(node, ast.FormattedValue):
            return f"{{{{ {ast.unparse(node.value)} }}}}"
        if isinstance(node, ast.JoinedStr):
            return "".join(map(words, node.values))
        return words(node.value) if isinstance(node, ast.Return) and node.value else ast.unparse(node)

    text = "\n".join(map(words, ast.parse(assertion.body).body[1:]))
    return Text(text, text)


def line_difference(old: str, new: str) -> tuple[str, ...]:
    before, after = (text.split("\n") if text else [] for text in (old, new))
    lines: list[str] = []
    for hunk in SequenceMatcher(None, before, after).get_grouped_opcodes(1):
        lines += [" ..."] if lines else []
        for tag, old_start, old_end, new_start, new_end in hunk:
            removed, added = before[old_start:old_end], after[new_start:new_end]
            if tag == "equal":
                lines += [f" {_cut(line, '')}" for line in added]
            else:
                lines += [
                    f"-{_cut(line, other)}" for line, other in zip(removed, added + [""] * len(removed), strict=False)
                ]
                lines += [
                    f"+{_cut(line, other)}" for line, other in zip(added, removed + [""] * len(added), strict=False)
                ]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [f" ... and {len(lines) - _MOST_LINES + 1} more lines"]
    return tuple(map(visible, lines))


def _cut(line: str, other: str) -> str:
    """Of a long line, the part where it starts to differ from the other."""
    alike = next((i for i, (a, b) in enumerate(zip(line, other, strict=False)) if a != b), min(len(line), len(other)))
    start = max(alike - _WIDTH // 4, 0) if max(len(line), len(other)) > _WIDTH else 0
    return f"{'...' if start else ''}{line[start : start + _WIDTH]}{'...' if len(line) > start + _WIDTH else ''}"
