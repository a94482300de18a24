"""An agent that cites needs documents."""

from agentc_compiler.check import codes
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.types import citations_in


def check_citations(agent: CheckedAgent, mention: Span | None, report: Report) -> None:
    """`mention` is where the spec itself writes the type. Its output may also get it from a shared file."""
    declarations = agent.declarations
    if not (mention or citations_in(agent.output.type, declarations.table)) or not declarations.tools_known:
        return
    tools = [*declarations.tools, *(t for shared, _ in declarations.imports.files for t in shared.declarations.tools)]
    # A tool whose keys could not be read may be the one.
    if not any(tool.options.has("search") if tool.options else report.error_count for tool in tools):
        message = "a citation is checked against documents, but this agent has no 'search' tool"
        help = "add a tool with 'search: {files: FOLDER}', or define a type of your own under 'types'"
        report.error(codes.NOTHING_TO_CITE, mention or agent.spec.span("output"), message, help)
