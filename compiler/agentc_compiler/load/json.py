"""JSON to nodes."""

import json
import re
from contextlib import suppress

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.load import codes
from agentc_compiler.load.limits import Meter
from agentc_compiler.load.tree import TreeBuilder
from agentc_compiler.load.yaml import plain_value, whole_characters
from agentc_compiler.load.yaml_traps import pasted_fence
from agentc_compiler.nodes import Node, Scalar
from agentc_compiler.source import SourceFile, Span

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
        report.add((pasted_fence(file, codes.JSON_SYNTAX) or _invalid(file, error.pos)).diagnostic)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
    else:
        return tree.root
    return None


def _invalid(file: SourceFile, position: int) -> Mistake:
    if not file.text.strip():
        return Mistake(codes.JSON_SYNTAX, file.span(), "this file is empty", "save its content again")
    help = "JSON needs double quotes, commas between items but not after the last, and no comments"
    return Mistake(codes.JSON_SYNTAX, file.span(position, position + 1), "this is not valid JSON", help)


def _measure(file: SourceFile) -> None:
    """Refuses a file before the time goes into making its nodes."""
    meter = Meter(file)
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
    elif token.startswith('"'):
        text = whole_characters(json.loads(token), span)
        tree.scalar(Scalar(text, text, span, "double"))
    elif isinstance(value := plain_value(token), str):
        raise Mistake(codes.JSON_SYNTAX, span, "this is not a number that JSON can hold", "write a finite number")
    else:
        tree.scalar(Scalar(value, token, span))
