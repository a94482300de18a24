"""Checks an `http` tool."""

import re

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckTool
from agentc_compiler.spec.codes import INVALID_VALUE, MISPLACED_KEY, MISSING_KEY
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.http.check.address import check_address
from agentc_compiler.tool_kinds.http.check.auth import check_auth
from agentc_compiler.tool_kinds.http.check.select import check_select
from agentc_compiler.tool_kinds.http.check.values import check_fields, check_headers, check_json
from agentc_compiler.tool_kinds.http.implementation import HttpCall
from agentc_compiler.tool_kinds.http.keys import HttpSpec

_WRITTEN_JSON = re.compile(r'\s*(\{\s*["}]|\[)')


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource:
    args, returns = signatures.params(key.text, spec), signatures.returns(key.text, spec)
    return ToolSource(args, returns, lambda scopes: _request(spec.http, args, scopes) if spec.http else None)


def _request(spec: HttpSpec, args: ResolvedType, scopes: Scopes) -> HttpCall | None:
    report, errors = scopes.report, scopes.report.error_count
    names = {"args": args.type, **scopes.records}
    address = check_address(spec.url, scopes, **names) if spec.url else None
    query = check_fields(spec.query, scopes, **names)
    headers = check_headers(spec.headers, scopes, **names)
    auth = check_auth(spec.auth, spec.headers, scopes, **names)
    form = check_fields(spec.form, scopes, **names) if spec.form else None
    json = check_json(spec.json_body, scopes, **names) if spec.json_body else None
    if spec.select:
        with report.catching():
            check_select(spec.select)
    _check_method(spec, scopes)
    _check_body(spec, scopes)
    if address is None or report.error_count > errors:
        return None
    return HttpCall(
        spec.method or "GET", address, query, headers, form, json, spec.select.text if spec.select else None, auth
    )


def _check_method(spec: HttpSpec, scopes: Scopes) -> None:
    body = "json" if spec.json_body else "form" if spec.form else None
    if body and not spec.has("method"):
        message = f"a request with '{body}' has to name its method"
        scopes.report.error(MISSING_KEY, spec.key_span(body), message, "add 'method: POST'")
    elif body and spec.method in ("GET", "HEAD"):
        message = f"a {spec.method} request has no body"
        scopes.report.error(MISPLACED_KEY, spec.key_span(body), message, "write 'query' here, or 'method: POST'")


def _check_body(spec: HttpSpec, scopes: Scopes) -> None:
    if isinstance(body := spec.json_body, Scalar) and _WRITTEN_JSON.match(body.text):
        message = "this would be sent as one text, not as the JSON that it spells"
        help = "write its fields as keys under 'json', as in id: \"{{ args.id }}\""
        scopes.report.error(INVALID_VALUE, body.span, message, help)


CHECK_TOOL: CheckTool = _source
