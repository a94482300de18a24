"""A database's address, and who may choose it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import parse_qsl, unquote

from agentc_compiler.check.codes import MODEL_CHOOSES_HOST
from agentc_compiler.check.databases.schemas import CheckedDatabase
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.expressions import compile_template
from agentc_compiler.expressions.lint.placeholders import check_placeholders
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import UNKNOWN
from agentc_compiler.spec.codes import INVALID_VALUE
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.sql.implementation.database import Database
from agentc_compiler.types import kinds

_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_VALUE = "\ue000"
"""Stands for a tag in the outline of an address."""
_URL = re.compile(r"postgres(?:ql)?://(?:(?P<user>[^/?]*)@)?(?P<hosts>[^/?]*)[^?]*(?:\?(?P<query>.*))?", re.DOTALL)
_NOT_DEPS = ("args", "calls", "denied", "input", "run")
_USE_A_DEP = "declare a dep such as 'shop_db: {type: secret, env: SHOP_DB}', and write url: \"{{ deps.shop_db }}\""


def check_address(database: CheckedDatabase, scopes: Scopes) -> Database | None:
    """None after reporting a mistake."""
    with scopes.report.catching():
        if url := _compile(database.url, scopes):
            outline = _TAG.sub(_VALUE, database.url.text).strip()
            _check_form(database, outline)
            if database.dialect == "postgres":
                _check_hosts(database.url, outline, url, scopes)
            return Database(database.name, database.dialect, url, scopes.project.policy.hosts)
    return None


def _compile(text: Scalar, scopes: Scopes) -> Compiled | None:
    for tag in _TAG.finditer(text.text):
        if found := re.search(rf"(?<![\w.'\"])({'|'.join(_NOT_DEPS)})\b", tag[0]):
            span = text.span_of(tag.start() + found.start(), tag.start() + found.end())
            raise Mistake(MODEL_CHOOSES_HOST, span, f"a database's address cannot come from '{found[0]}'", _USE_A_DEP)
    scope = replace(scopes.scope({}), names={"deps": scopes.deps}, reader="service")
    check_placeholders(text, scope, scopes.report)
    return None if scopes.deps == UNKNOWN else compile_template(text, scope, scopes.report)


def _check_form(database: CheckedDatabase, outline: str) -> None:
    hidden = database.url.span.masked()
    if database.dialect == "sqlite":
        if not outline or re.match(r"(?!sqlite:|file:)[\w+]+://", outline):
            raise Mistake(INVALID_VALUE, hidden, "the address of a SQLite database is the path of its file", _USE_A_DEP)
    elif not outline.startswith(_VALUE):
        if not (parts := _URL.fullmatch(outline)):
            raise Mistake(INVALID_VALUE, hidden, "a PostgreSQL address starts with postgresql://", _USE_A_DEP)
        passwords = (parts["user"] or "").partition(":")[2], dict(parse_qsl(parts["query"] or "")).get("password", "")
        if any(password.strip(_VALUE) for password in passwords):
            raise Mistake(INVALID_VALUE, hidden, "a password cannot be written in a spec", _USE_A_DEP)


def _check_hosts(text: Scalar, outline: str, url: Compiled, scopes: Scopes) -> None:
    fields = kinds.fields(scopes.deps, scopes.table).values()
    defaults = [field.default for field in fields if field.is_among(url.deps_read)]
    for address in (outline, *defaults):
        for host in _hosts(address) if isinstance(address, str) else ():
            if host and _VALUE not in host:
                scopes.project.policy.refuse_host(host, text.span)


def _hosts(address: str) -> Iterator[str]:
    if parts := _URL.fullmatch(address):
        named = [value for name, value in parse_qsl(parts["query"] or "") if name in ("host", "hostaddr")]
        yield from (unquote(re.sub(r":[^\]:]*$", "", host)).strip("[]") for host in parts["hosts"].split(","))
        yield from (host for hosts in named for host in hosts.split(","))
