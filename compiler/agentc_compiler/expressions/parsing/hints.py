"""Words for what cannot be read, with the habit from elsewhere that probably caused it."""

import re
from collections.abc import Sequence

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.expressions import codes
from agentc_compiler.expressions.parsing.source import OPENERS, Lexeme, Source

_AS_TEXT = "put text in quotes, or put '{{' and '}}' that are meant as text between {% raw %} and {% endraw %}"
_HABITS = {
    "&&": "write 'and'",
    "&": "write 'and', or '~' to join text",
    "||": "write 'or'",
    "===": "write '=='",
    "!==": "write '!='",
    "<>": "write '!='",
    "=>": "write '>='",
    "=<": "write '<='",
    "=": "write '==' to compare",
    "!": "write 'not'",
    "??": "write '| default(...)'",
    "?.": "write a plain '.', and add '| default(...)' at the end",
    "?": "write 'A if CONDITION else B'",
    "$": "remove the '$'",
    "#": "write a comment as {# ... #}, and a block as {% if ... %} or {% for ... %}",
    **dict.fromkeys("“”‘’`", 'use straight quotes: "..."'),
}
_HABIT = re.compile("|".join(map(re.escape, sorted(_HABITS, key=len, reverse=True))))
_WORDS = {
    "AND": "write 'and'",
    "OR": "write 'or'",
    "contains": "write 'PART in WHOLE'",
    "matches": 'write it as a filter: | matches("...")',
    "of": "write 'in'",
    "then": "remove 'then'",
}
_STRING_OR_BRACES = re.compile(r"""'[^']*'|"[^"]*"|(?P<braces>\{[{%])""")


def braces_in_expression(source: Source) -> Mistake | None:
    for found in _STRING_OR_BRACES.finditer(source.text):
        if found["braces"]:
            bare = " ".join(re.sub(r"\{[{%]|[%}]\}", "", source.text).split())
            message = f"this is already an expression, so it takes no '{found[0]}'"
            return Mistake(codes.TEMPLATE_SYNTAX, source.span(*found.span()), message, f"drop the braces: {bare}")
    return None


def stray_character(source: Source, before: Sequence[Lexeme], position: int) -> Mistake:
    """For the character at which the lexer stopped."""
    character = source.text[position]
    for lexeme in before:
        # A quote that is left open pairs up with one in a later tag.
        if lexeme.kind == "string" and re.search(r"[%}]\}", lexeme.text):
            position, character = lexeme.start, lexeme.text[0]
            break
    if character in "'\"":
        span = source.span(position, position + 1)
        return Mistake(codes.TEMPLATE_SYNTAX, span, "this quote is never closed", f"end the text with {character}")
    if character in "%}])" and (mistake := open_bracket(source, before)):
        return mistake
    return _habit(source, position) or _unexpected(source, position, position + 1, "remove it, or " + _AS_TEXT)


def open_bracket(source: Source, lexemes: Sequence[Lexeme]) -> Mistake | None:
    opened: list[Lexeme] = []
    for lexeme in lexemes:
        if lexeme.text in OPENERS:
            opened.append(lexeme)
        elif lexeme.text in OPENERS.values() and opened:
            opened.pop()
    if not opened:
        return None
    last = opened[-1]
    span = source.span(last.start, last.end)
    return Mistake(codes.TEMPLATE_SYNTAX, span, f"'{last.text}' is never closed", f"add '{OPENERS[last.text]}'")


def unexpected_token(source: Source, tokens: range, index: int) -> Mistake:
    """For the token at which the parser stopped."""
    lexemes = source.lexemes[tokens.start : tokens.stop]
    if index >= tokens.stop:
        last = lexemes[-1]
        span, message = source.span(last.start, last.end), f"something is missing after '{last.text}'"
        fix = "add the name of a filter or remove the '|'" if last.text == "|" else "finish the expression"
        return open_bracket(source, lexemes) or Mistake(codes.TEMPLATE_SYNTAX, span, message, fix)
    lexeme = source.lexemes[index]
    previous = source.lexemes[index - 1] if index > tokens.start else lexeme
    if previous.end == lexeme.start and (mistake := _habit(source, previous.start, lexeme.end)):
        return mistake
    if lexeme.text == "{" or previous.text == "{":
        fix = "drop the inner braces: inside a tag, a name is written without them"
    elif lexeme.text == ":" and index - 2 >= tokens.start and source.lexemes[index - 2].text == "|":
        fix = f"put a filter's arguments in brackets: {previous.text}(...)"
    elif lexeme.kind == "operator":
        fix = "remove it, or " + _AS_TEXT
    else:
        fix = _WORDS.get(lexeme.text, f"put an operator such as 'and' or '~' before it, or {_AS_TEXT}")
    return _habit(source, lexeme.start, lexeme.end) or _unexpected(source, lexeme.start, lexeme.end, fix)


def _habit(source: Source, start: int, at_least_to: int = 0) -> Mistake | None:
    found = _HABIT.match(source.text, start)
    if found is None or found.end() < at_least_to:
        return None
    return _unexpected(source, start, found.end(), _HABITS[found[0]])


def _unexpected(source: Source, start: int, end: int, fix: str) -> Mistake:
    return Mistake(codes.TEMPLATE_SYNTAX, source.span(start, end), f"'{source.text[start:end]}' cannot stand here", fix)
