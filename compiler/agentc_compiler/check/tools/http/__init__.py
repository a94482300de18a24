"""Checks an `http` tool."""

from agentc_compiler.check.checked import Typed
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.ir.http import HttpCall
from agentc_compiler.load.codes import NOT_SUPPORTED
from agentc_compiler.load.http_spec import HttpSpec


def check_http(spec: HttpSpec, args: Typed, returns: Typed | None, scopes: Scopes) -> HttpCall | None:
    scopes.report.error(NOT_SUPPORTED, spec.span(), "this version of agentc cannot build 'http'", "remove it")
    return None
