"""The keys under `mcp`."""

import re

from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.tools.programs import check_variable_names, check_variables
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.project.policy import Policy
from agentc_compiler.spec.codes import INVALID_VALUE, MISSING_KEY
from agentc_compiler.syntax.nodes import Mapping, Scalar
from agentc_compiler.tool_kinds.http.check.address import check_address
from agentc_compiler.tool_kinds.http.check.auth import check_auth
from agentc_compiler.tool_kinds.http.check.values import check_headers
from agentc_compiler.tool_kinds.mcp import codes
from agentc_compiler.tool_kinds.mcp.implementation import Command, Remote, Server
from agentc_compiler.tool_kinds.mcp.keys import McpSpec

_FILLED_IN = re.compile(r"\{[{%]-?\s*(?:if\s+)?(?:deps|input|args|run)\b|\$\{\w+\}")


def check_settings(spec: McpSpec, policy: Policy, report: Report) -> bool:
    """What needs no types. False if the server may not be reached."""
    try:
        if not spec.has("command", "url"):
            raise Mistake(MISSING_KEY, spec.span(), "this does not say where the server is", "add 'command' or 'url'")
        if spec.command:
            _check_command(spec.command, spec.args or [], spec.env, policy)
    except Mistake as mistake:
        report.add(mistake.diagnostic)
        return False
    given = spec.given()
    return all(name in given for name in McpSpec.model_fields if spec.has(name))


def check_server(key: Scalar, spec: McpSpec, scopes: Scopes) -> Server | None:
    """Follows `check_settings`."""
    errors = scopes.report.error_count
    server: Server | None
    if spec.url:
        address, headers = check_address(spec.url, scopes), check_headers(spec.headers, scopes)
        auth = check_auth(spec.auth, spec.headers, scopes)
        server = Remote(key.text, address, headers, auth) if address else None
    else:
        words = tuple(word.text for word in (spec.command, *(spec.args or ())) if word)
        server = Command(key.text, words, check_variables(spec.env, scopes), scopes.project.levels_up)
    for template in server.templates if server else ():
        if names := sorted(template.uses & {"input", "run"}):
            message = f"a server's settings cannot use '{names[0]}'"
            scopes.report.error(codes.SERVER_NEEDS_DEPS, template.span, message, "put the value in 'deps'")
    return server if scopes.report.error_count == errors else None


def _check_command(command: Scalar, args: list[Scalar], env: Mapping | None, policy: Policy) -> None:
    for word in (command, *args):
        if found := _FILLED_IN.search(word.text):
            message = "a command and its arguments are fixed text, so nothing is filled in here"
            raise Mistake(INVALID_VALUE, word.span_of(*found.span()), message, "pass the value under 'env'")
        if "\0" in word.text:
            raise Mistake(INVALID_VALUE, word.span, "a command cannot hold the character \\0", "remove it")
    program, *rest = command.text.split() or [""]
    if not program or (rest and not re.search(r"[/\\]", program)):
        help = "write the program here, and each word after it as an item of 'args'"
        raise Mistake(INVALID_VALUE, command.span, "'command' takes the name of one program", help)
    policy.refuse_command(command, args, check_variable_names(env))
