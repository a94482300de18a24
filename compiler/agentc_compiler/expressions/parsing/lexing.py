"""Cuts a template into text and tags with Jinja's lexer, and carries on after a tag that it cannot read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jinja2 import Environment, TemplateSyntaxError

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.parsing import hints
from agentc_compiler.expressions.parsing.source import Lexeme, Source

ENVIRONMENT = Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
_CLOSERS = {"variable_begin": "}}", "block_begin": "%}", "comment_begin": "#}", "raw_begin": "{% endraw %}"}
_CONTENT = {"name", "string", "integer", "float", "operator"}
_BOUNDARY = re.compile(r"[}%]\}|(?=\{[{%])|\Z")


@dataclass(frozen=True)
class Tag:
    """`{{ ... }}` or `{% ... %}`, or a whole expression."""

    is_block: bool
    tokens: range
    """Indexes into the source's lexemes. The one at `tokens.stop` closes the tag."""
    start: int
    mistake: Mistake | None = None


def split(source: Source, keep_last_newline: bool) -> Iterator[str | Tag]:
    text = source.text if keep_last_newline else source.text.removesuffix("\n")
    position = 0
    while position < len(text):
        opener, first = None, len(source.lexemes)
        for lexeme in _lex(text, position):
            position = lexeme.end
            if lexeme.kind == "data":
                yield lexeme.text
            elif lexeme.kind in _CLOSERS:
                opener, first = lexeme, len(source.lexemes)
            elif lexeme.kind in _CONTENT:
                source.lexemes.append(lexeme)
            elif lexeme.kind.endswith("_end") and opener:
                if lexeme.kind in ("variable_end", "block_end"):
                    yield _close(source, opener, first, lexeme)
                opener = None
        if opener is None:
            return
        mistake, position = _unreadable(source, text, opener, first, position)
        yield _close(source, opener, first, Lexeme("end", "", position), mistake)


def whole_expression(source: Source) -> Tag:
    text, position = source.text, 0
    mistake = hints.braces_in_expression(source)
    for lexeme in _lex(text, 0, "variable"):
        if lexeme.kind == "variable_end":
            break
        position = lexeme.end
        if lexeme.kind in _CONTENT:
            source.lexemes.append(lexeme)
    if position < len(text):
        mistake = mistake or hints.stray_character(source, source.lexemes, position)
    return _close(source, Lexeme("variable_begin", "", 0), 0, Lexeme("end", "", len(text)), mistake)


def _lex(text: str, position: int, state: str | None = None) -> Iterator[Lexeme]:
    """Stops at the first thing that it cannot read."""
    try:
        for _, kind, value in ENVIRONMENT.lexer.tokeniter(text[position:], None, state=state):
            # The lexer drops nothing but white space, so each token is the next occurrence of its text.
            lexeme = Lexeme(kind, value, text.index(value, position))
            position = lexeme.end
            yield lexeme
    except TemplateSyntaxError:
        return


def _close(source: Source, opener: Lexeme, first: int, closer: Lexeme, mistake: Mistake | None = None) -> Tag:
    source.lexemes.append(closer)
    return Tag(opener.kind == "block_begin", range(first, len(source.lexemes) - 1), opener.start, mistake)


def _unreadable(source: Source, text: str, opener: Lexeme, first: int, position: int) -> tuple[Mistake, int]:
    """What is wrong with a tag in which the lexer stopped, and where to carry on."""
    closer, name = _CLOSERS[opener.kind], opener.text.strip()
    if opener.kind in ("comment_begin", "raw_begin"):
        end, closed = len(text), False
    else:
        boundary = _BOUNDARY.search(text, opener.end)
        assert boundary is not None
        end, closed = boundary.end(), boundary[0] == closer
    if closed:
        inside = [lexeme for lexeme in source.lexemes[first:] if lexeme.end <= end - len(closer)]
        return hints.stray_character(source, inside, min(position, end - len(closer))), end
    fix = f"end it with '{closer}'"
    if opener.kind != "raw_begin":
        fix += f", or write {{{{ '{name}' }}}} to show it as text"
    return Mistake(codes.TEMPLATE_SYNTAX, source.span(opener.start, opener.end), f"'{name}' is never closed", fix), end
