"""The tools of an MCP server, from the lock file."""

from functools import partial

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckToolset, Offer
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.project.lock import LOCK_FILE, Use
from agentc_compiler.python.names import class_name
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar
from agentc_compiler.tool_kinds.mcp import codes
from agentc_compiler.tool_kinds.mcp.check.server import check_server, check_settings
from agentc_compiler.tool_kinds.mcp.implementation import McpCall
from agentc_compiler.tool_kinds.mcp.keys import McpSpec, settings_digest
from agentc_compiler.types.json_schema import import_schema
from agentc_runtime.for_compiler import fingerprint


def _offer(key: Scalar, spec: ToolsetSpec, signatures: Signatures) -> Offer | None:
    assert spec.mcp
    project_context = signatures.project_context
    if not check_settings(spec.mcp, project_context.project.policy, signatures.report) or project_context.locking:
        return None
    try:
        locked = project_context.lock.get(Use.of(key))
    except Mistake as mistake:
        signatures.report.add(mistake.diagnostic)
        return None
    if locked is None or locked.settings != settings_digest(spec.mcp):
        state = f"has changed since {LOCK_FILE} was written" if locked else f"is not in {LOCK_FILE} yet"
        help = "run 'agentc lock', which asks the server for its tools"
        signatures.report.error(codes.NOT_LOCKED, key.span, f"the server of '{key.text}' {state}", help)
        return None
    return {name: partial(_source, key, spec.mcp, signatures, name, tool) for name, tool in locked.tools.items()}


def _source(
    key: Scalar, spec: McpSpec, signatures: Signatures, name: str, tool: Mapping, shown: str, span: Span
) -> ToolSource | None:
    # The schemas are the server's, so their findings are nothing that the author could mend.
    findings = Report()
    args = _typed(tool.values["inputSchema"], class_name(shown, "args"), signatures, findings, need_object=True)
    if args is None:
        first = next(found for found in findings.diagnostics if found.severity == "error")
        message = f"the arguments of '{name}' cannot be checked: {first.message}"
        signatures.report.error(codes.UNUSABLE_MCP_TOOL, span, message, f"leave '{name}' out of the toolset")
        return None
    output = tool.values.get("outputSchema")
    returns = _typed(output, class_name(shown, "result"), signatures, findings, need_object=False) if output else None
    recorded = tool.plain()

    def implement(scopes: Scopes) -> McpCall | None:
        server = check_server(key, spec, scopes)
        return McpCall(server, name, fingerprint(recorded)) if server else None

    return ToolSource(args, returns, implement, str(recorded["description"]))


def _typed(
    schema: Node, name: str, signatures: Signatures, report: Report, *, need_object: bool
) -> ResolvedType | None:
    definitions = signatures.definitions
    imported = import_schema(
        schema, definitions.reserve(name), definitions, report, inline=False, need_object=need_object, load=_no_files
    )
    return ResolvedType(imported.type, imported) if imported else None


def _no_files(path: str, mention: Span) -> Node:
    """A server may not make a build read the project's files."""
    raise Mistake(codes.UNUSABLE_MCP_TOOL, mention, f"its schema refers to the file '{path}'", "leave the tool out")


CHECK_TOOLSET: CheckToolset = _offer
