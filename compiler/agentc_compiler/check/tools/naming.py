"""The names of tools, which all of an agent's sources share."""

import re
from dataclasses import dataclass

from agentc_compiler.check.checked import Imports, ToolSignature, ToolSource
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.python.names import field_names
from agentc_compiler.spec.capability import BundleSpec
from agentc_compiler.spec.codes import INVALID_NAME, NAME_CLASH
from agentc_compiler.spec.tool import ToolOptions

_NAME_THAT_ALL_PROVIDERS_ACCEPT = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_RESERVED = re.compile(r"final_result.*|search_tools|load_capability")


@dataclass(frozen=True)
class DeclaredTool:
    name: str
    span: Span
    options: ToolOptions | None
    source: ToolSource
    bundle: BundleSpec | None = None
    toolset_defers: bool = False


def name_tools(declared: list[DeclaredTool], imports: Imports, report: Report) -> list[ToolSignature]:
    python_names = field_names(dict.fromkeys(tool.name for tool in declared))
    owners = {tool.python_name: shared.path for shared, _ in imports.files for tool in shared.declarations.tools}
    signatures = []
    for tool in declared:
        _check_name(tool, report)
        python_name = python_names[tool.name]
        if owner := owners.get(python_name):
            help = "rename or remove one of them; a toolset takes a 'prefix'"
            report.error(NAME_CLASH, tool.span, f"{owner} already has a tool called '{tool.name}'", help)
        owners[python_name] = "this file"
        own_choice = tool.options.defer_loading if tool.options else None
        deferred = tool.toolset_defers if own_choice is None else own_choice
        signatures.append(
            ToolSignature(tool.name, python_name, tool.span, tool.options, tool.source, tool.bundle, deferred)
        )
    return signatures


def _check_name(tool: DeclaredTool, report: Report) -> None:
    if _RESERVED.fullmatch(tool.name):
        report.error(INVALID_NAME, tool.span, f"agentc keeps the name '{tool.name}' for itself", "choose another")
    elif not _NAME_THAT_ALL_PROVIDERS_ACCEPT.fullmatch(tool.name):
        help = "use at most 64 of A-Z, a-z, 0-9, _ and -, starting with a letter, as in get_order"
        report.error(INVALID_NAME, tool.span, f"providers do not accept '{tool.name}' as a tool's name", help)
