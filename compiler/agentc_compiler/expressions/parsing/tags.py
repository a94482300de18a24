"""Reads the inside of one tag with Jinja's parser."""

import math
import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from jinja2 import TemplateSyntaxError, nodes
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.expressions import codes, limits
from agentc_compiler.expressions.parsing import hints
from agentc_compiler.expressions.parsing.lexing import ENVIRONMENT, Tag
from agentc_compiler.expressions.parsing.source import Source, nesting

_T = TypeVar("_T")
_ESCAPE = re.compile(r"""(\\(?:[\n\\'"abfnrtv0-3]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}))|\\""")


class TagParser(Parser):
    """Its methods raise `Mistake`."""

    def __init__(self, source: Source, tag: Tag) -> None:
        super().__init__(ENVIRONMENT, "")
        self._source, self._tag, self._depth = source, tag, 0
        if tag.mistake:
            raise tag.mistake
        self._check_size()
        self.stream = TokenStream(self._tokens(), None, None)

    def expression(self, *, inline_if: bool = True) -> nodes.Expr:
        try:
            return self.parse_expression(inline_if)
        except TemplateSyntaxError as error:
            raise hints.unexpected_token(self._source, self._tag.tokens, error.lineno) from None

    def take(self, text: str) -> bool:
        """Moves past the next token if it is this one."""
        found = self._source.lexemes[self.stream.current.lineno].text == text
        self.stream.skip(found)
        return found

    def finish(self) -> None:
        if self.stream.current.lineno < self._tag.tokens.stop:
            raise hints.unexpected_token(self._source, self._tag.tokens, self.stream.current.lineno)

    # The three rules that call themselves without a bracket.

    def parse_condexpr(self) -> nodes.Expr:
        return self._deeper(super().parse_condexpr)

    def parse_not(self) -> nodes.Expr:
        return self._deeper(super().parse_not)

    def parse_unary(self, with_filter: bool = True) -> nodes.Expr:
        parse = super().parse_unary
        return self._deeper(lambda: parse(with_filter))

    def _deeper(self, parse: Callable[[], _T]) -> _T:
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH + limits.BRACKET_DEPTH:
            raise self._too_large(f"is more than {limits.EXPRESSION_DEPTH} steps deep")
        parsed = parse()
        self._depth -= 1
        return parsed

    def _check_size(self) -> None:
        tokens = self._tag.tokens
        if not tokens:
            span = self._source.span(self._tag.start, self._source.lexemes[tokens.stop].end)
            raise Mistake(codes.TEMPLATE_SYNTAX, span, "there is nothing here", "write an expression, or remove this")
        if len(tokens) > limits.TAG_TOKENS:
            raise self._too_large(f"has more than {limits.TAG_TOKENS} words and signs")
        depth = 0
        for index in tokens:
            depth += nesting(self._source.lexemes[index])
            if depth > limits.BRACKET_DEPTH:
                raise self._too_large(f"has brackets more than {limits.BRACKET_DEPTH} deep")

    def _too_large(self, reason: str) -> Mistake:
        span = self._source.token_span(self._tag.tokens.start)
        return Mistake(codes.TEMPLATE_LIMIT, span, f"this expression {reason}", "split it into smaller ones")

    def _tokens(self) -> Iterator[Token]:
        for index in self._tag.tokens:
            kind, text, _ = self._source.lexemes[index]
            if kind in ("integer", "float") and _is_enormous(kind, text):
                span, message = self._source.token_span(index), f"this number has more than {limits.DIGITS} digits"
                raise Mistake(codes.TEMPLATE_LIMIT, span, message, "use a smaller number")
            if kind == "string":
                # A backslash that starts no escape stands for itself.
                text = _ESCAPE.sub(lambda found: found[1] or "\\\\", text)
            try:
                yield from ENVIRONMENT.lexer.wrap([(index, kind, text)])
            except (TemplateSyntaxError, SyntaxError, ValueError):
                raise hints.unexpected_token(self._source, self._tag.tokens, index) from None
        yield Token(self._tag.tokens.stop, "variable_end", "")


def _is_enormous(kind: str, text: str) -> bool:
    return len(text) > limits.DIGITS or (kind == "float" and math.isinf(float(text)))


def parse_expression(source: Source, tag: Tag) -> nodes.Expr:
    parser = TagParser(source, tag)
    expression = parser.expression()
    parser.finish()
    return expression
