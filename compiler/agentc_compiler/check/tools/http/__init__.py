"""Checks an `http` tool."""

import re

from agentc_compiler.check.checked import Typed
from agentc_compiler.check.codes import MISPLACED_KEY
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.tools.http.address import check_address
from agentc_compiler.check.tools.http.select import check_select
from agentc_compiler.check.tools.http.values import check_fields, check_headers, check_json
from agentc_compiler.ir.http import HttpCall
from agentc_compiler.load.codes import INVALID_VALUE, MISSING_KEY
from agentc_compiler.load.http_spec import HttpSpec
from agentc_compiler.nodes import Scalar

_WRITTEN_JSON = re.compile(r'\s*(\{\s*["}]|\[)')


def check_http(spec: HttpSpec, args: Typed, scopes: Scopes) -> HttpCall | None:
    report, errors = scopes.report, scopes.report.error_count
    address = check_address(spec.url, scopes, args=args.type) if spec.url else None
    query = check_fields(spec.query, scopes, args=args.type)
    headers = check_headers(spec.headers, scopes, args=args.type)
    form = check_fields(spec.form, scopes, args=args.type) if spec.form else None
    json = check_json(spec.json_body, scopes, args=args.type) if spec.json_body else None
    if spec.select:
        with report.catching():
            check_select(spec.select)
    _check_method(spec, scopes)
    _check_body(spec, scopes)
    if address is None or report.error_count > errors:
        return None
    return HttpCall(
        spec.method or "GET", address, query, headers, form, json, spec.select.text if spec.select else None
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
