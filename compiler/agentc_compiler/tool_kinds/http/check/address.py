"""A service's address: who chooses its host, and how values enter the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from jinja2 import nodes
from pydantic import JsonValue

from agentc_compiler.check.codes import MODEL_CHOOSES_HOST
from agentc_compiler.check.hosts import URL_START, host_of, named_hosts
from agentc_compiler.check.scopes import Scopes, without_records
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.expressions import compile_expression, compile_template, first_blocks
from agentc_compiler.expressions.lint.placeholders import check_placeholders
from agentc_compiler.expressions.parsing.blocks import Block, Print
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.ir.address import Address
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import NULL, SECRET, Choice, Primitive, Type, describe
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.http.codes import INVALID_URL
from agentc_compiler.types import kinds

_VALUE = "\ue000"
"""Stands for a value or a block in the outline of an address."""
_HOW_TO_START = "start with https:// and the host, or with a dep of type url, as in {{ deps.shop_url }}/orders"


def check_address(text: Scalar, scopes: Scopes, **names: Type) -> Address | None:
    """None after reporting a mistake."""
    with scopes.report.catching():
        return _Reader(text, scopes, names).read()
    return None


@dataclass(frozen=True)
class Part(Scalar):
    """A stretch of a text, whose mistakes are shown in the whole."""

    whole: Scalar | None = None
    offset: int = 0

    @classmethod
    def of(cls, whole: Scalar, start: int, end: int | None = None) -> "Part":
        text = whole.text[start:end]
        return cls(text, text, whole.span, whole.style, whole, start)

    def span_of(self, start: int, end: int) -> Span:
        assert self.whole
        return self.whole.span_of(self.offset + start, self.offset + end)


class _Reader:
    def __init__(self, text: Scalar, scopes: Scopes, names: dict[str, Type]) -> None:
        self._text = Part.of(text, len(text.text) - len(text.text.lstrip()), len(text.text.rstrip()))
        self._scopes = scopes
        self._report = scopes.report
        self._scope = replace(scopes.scope(names), reader="url")
        self._source = Source(self._text)
        self._blocks = first_blocks(self._source)

    def read(self) -> Address | None:
        errors = self._report.error_count
        check_placeholders(self._text, without_records(self._scope), self._report)
        if not self._blocks:
            compile_template(self._text, self._scope, self._report)
            if self._report.error_count == errors:
                raise self._invalid("the address is empty", _HOW_TO_START)
        if self._report.error_count > errors:
            return None
        outline = "".join(block if isinstance(block, str) else _VALUE for block in self._blocks)
        self._check_text(outline)
        address = self._from_base(outline) if isinstance(self._blocks[0], Print) else self._from_scheme(outline)
        for host in address.hosts if address else ():
            self._scopes.project.policy.refuse_host(host, self._text.span)
        return address

    def _check_text(self, outline: str) -> None:
        if method := re.match(r"(GET|POST|PUT|PATCH|DELETE) ", outline):
            raise self._invalid("the method is not part of the address", f"add 'method: {method[1]}' as a key instead")
        if re.search(r"\s", outline):
            raise self._invalid("an address cannot hold a space or a line break", "write a space as %20")
        if "#" in outline:
            raise self._invalid("what follows a # is never sent", "remove it, or write the sign itself as %23")
        if {".", ".."} & set(outline.partition("?")[0].split("/")):
            raise self._invalid("an address cannot hold the step . or ..", "write the whole path")

    def _from_base(self, outline: str) -> Address | None:
        self._refuse_model_choice(self._blocks[:1])
        closer = next(lexeme for lexeme in self._source.lexemes if lexeme.kind == "variable_end")
        inside = Part.of(self._text, self._source.lexemes[0].start, closer.start)
        found = compile_expression(inside, replace(self._scope, reader="model"), self._report)
        rest = self._rest(Part.of(self._text, closer.end)) if outline[1:] else None
        if found is None or (outline[1:] and rest is None):
            return None
        if outline[1:2] not in ("", "/", "?"):
            message = "what follows the first value would change its host"
            raise Mistake(MODEL_CHOOSES_HOST, self._text.span, message, "put a / after the first }}")
        base, type_ = found
        members = kinds.members(type_, self._scope.table)
        if not all(map(_is_url, members)):
            message = f"the address starts with a value of type {describe(type_, self._scope.table)}, not with a url"
            help = "give it a default, or make it required" if NULL in members else "declare that dep as 'url'"
            raise self._invalid(message, _HOW_TO_START if "~" in inside.text else help)
        if SECRET in members:
            base = replace(base, body=f"return filters.revealed({base.expression})", uses=base.uses | {"filters"})
        written: list[JsonValue] = [member.values[0] for member in members if isinstance(member, Choice)]
        return self._address(base, rest, [*named_hosts(written)], base.deps_read)

    def _from_scheme(self, outline: str) -> Address | None:
        start = URL_START.match(outline)
        if not start or not start[1]:
            raise self._invalid("this is not the address of a web service", _HOW_TO_START)
        if "@" in start[1]:
            message = "an address cannot hold a name or a password"
            raise Mistake(INVALID_URL, self._text.span.masked(), message, "send a secret dep under 'headers'")
        in_host = [block for block in self._blocks if not isinstance(block, str)][: start[1].count(_VALUE)]
        self._refuse_model_choice(in_host)
        host = host_of(start[0].replace(_VALUE, "1"))
        if not host:
            raise self._invalid("the host or its port is not valid", "write it like https://shop.example:8443")
        if (rest := self._rest(self._text)) is None:
            return None
        if in_host:  # Which deps a template reads is known only for the whole of it.
            return self._address(None, rest, [re.sub(r":[^\]]*$", "", start[1]).replace(_VALUE, "*")], rest.deps_read)
        return self._address(None, rest, [host], frozenset())

    def _rest(self, text: Scalar) -> Compiled | None:
        return compile_template(text, self._scope, self._report)

    def _address(self, base: Compiled | None, rest: Compiled | None, hosts: list[str], deps: frozenset[str]) -> Address:
        fields = kinds.fields(self._scopes.deps, self._scope.table).values()
        hosts += named_hosts([field.default for field in fields if field.is_among(deps)])
        allowed = self._scopes.project.policy.hosts
        return Address(self._text.text, base, rest, tuple(dict.fromkeys(hosts)), deps, allowed)

    def _refuse_model_choice(self, blocks: Sequence[Block]) -> None:
        values = [block.value for block in blocks if isinstance(block, Print)]
        if len(values) < len(blocks):
            help = "choose inside one value, as in {{ deps.test_url if deps.testing else deps.shop_url }}/orders"
            raise self._invalid("a {% %} tag cannot stand before the path", help)
        names = {name.name for name in nodes.List(values).find_all(nodes.Name)}
        if chooser := min(names & {"args", "calls", "denied", "input"}, default=None):
            who = "whoever sends a request" if chooser == "input" else "the model"
            message = f"through '{chooser}', {who} would choose the host"
            help = "write the host out or take it from 'deps', and use the value after the first /"
            raise Mistake(MODEL_CHOOSES_HOST, self._text.span, message, help)

    def _invalid(self, message: str, help: str) -> Mistake:
        return Mistake(INVALID_URL, self._text.span, message, help)


def _is_url(member: Type) -> bool:
    if isinstance(member, Choice):
        return any(named_hosts(member.values[0]))
    return isinstance(member, Primitive) and member.kind in ("url", "secret")
