"""JSON to nodes."""

import json
import re
from contextlib import suppress

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.syntax import codes
from agentc_compiler.syntax.limits import LimitChecker
from agentc_compiler.syntax.nodes import Node, Scalar
from agentc_compiler.syntax.tree import TreeBuilder
from agentc_compiler.syntax.yaml import plain_value, whole_characters
from agentc_compiler.syntax.yaml_errors import pasted_code_fence

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[][{}]|[^][{}\s,:]+')


def parse_json(file: SourceFile, report: Report) -> Node | None:
    """The file's value, or None once the reason is reported."""
    tree = TreeBuilder(report)
    try:
        # The library judges the syntax, which leaves only positions to find. The tree refuses deep nesting.
        with suppress(RecursionError):
            json.loads(file.text, parse_int=str)
        _measure(file)
        for token in _TOKEN.finditer(file.text):
            _handle(token[0], file.span(*token.span()), tree)
    except json.JSONDecodeError as error:
        report.add(invalid_json(file, error.pos).diagnostic)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
    else:
        return tree.root
    return None


def invalid_json(file: SourceFile, position: int) -> Mistake:
    if fence := pasted_code_fence(file, codes.JSON_SYNTAX):
        return fence
    if not file.text.strip():
        return Mistake(codes.JSON_SYNTAX, file.span(), "this file is empty", "save its content again")
    help = "JSON needs double quotes, commas between items but not after the last, and no comments"
    return Mistake(codes.JSON_SYNTAX, file.span(position, position + 1), "this is not valid JSON", help)


def _measure(file: SourceFile) -> None:
    """Refuses a file before the time goes into making its nodes."""
    meter = LimitChecker(file)
    for token in _TOKEN.finditer(file.text):
        if token[0] in "[{":
            meter.open(token.start())
        elif token[0] in "]}":
            meter.close()
        else:
            meter.scalar(token.start(), len(token[0]))


def _handle(token: str, span: Span, tree: TreeBuilder) -> None:
    if token in "[{":
        tree.open(token == "{", span)
    elif token in "]}":
        tree.close(span.end)
    else:
        tree.scalar(json_scalar(token, span))


def json_scalar(token: str, span: Span) -> Scalar:
    if token.startswith('"'):
        text = whole_characters(json.loads(token), span) if "\\" in token else token[1:-1]
        return Scalar(text, text, span, "double")
    if isinstance(value := plain_value(token), str):
        raise Mistake(codes.JSON_SYNTAX, span, "this is not a number that JSON can hold", "write a finite number")
    return Scalar(value, token, span)
