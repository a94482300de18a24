"""Chooses among the tools that a toolset offers."""

import re
from zlib import crc32

from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools import codes
from agentc_compiler.check.tools.kind import CheckToolset, Offer, check_module
from agentc_compiler.check.tools.naming import DeclaredTool
from agentc_compiler.check.tools.single import BROKEN
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.wording import listing, suggestion
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.toolset import ToolsetSpec
from agentc_compiler.syntax.codes import DUPLICATE_KEY
from agentc_compiler.syntax.cursor import Known, offer
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.registry import TOOLSET_KINDS
from agentc_compiler.types.references import record


def toolset_tools(key: Scalar, spec: ToolsetSpec, signatures: Signatures) -> list[DeclaredTool] | None:
    """None if a mistake hides which tools there are."""
    report, kinds = signatures.report, [kind.kind() for kind in TOOLSET_KINDS]
    if not spec.has(*kinds):
        help = f"add {listing([kind.example for kind in TOOLSET_KINDS], 'or')}"
        report.error(MISSING_KEY, key.span, f"'{key.text}' does not say where its tools are", help)
    if not (chosen_kind := next((kind for kind in TOOLSET_KINDS if getattr(spec, kind.kind())), None)):
        return None
    check: CheckToolset = check_module(chosen_kind).CHECK_TOOLSET
    offered = check(key, spec, signatures)
    if offered is None or any(
        spec.has(name) and getattr(spec, name) is None for name in ("include", "exclude", "prefix")
    ):
        return None
    names = _Names(key, offered, report)
    included = names.resolve(spec.include) if spec.include is not None else dict.fromkeys(offered, key)
    excluded = names.resolve(spec.exclude or [])
    configured = names.resolve([written for written, _ in spec.tools or ()])
    options = {written.text: value for written, value in spec.tools or ()}
    chosen = {name: written for name, written in included.items() if name not in excluded}
    for name in configured.keys() - chosen.keys():
        message = f"these options are for '{name}', which the toolset leaves out"
        report.error(codes.UNKNOWN_TOOL, configured[name].span, message, "include the tool, or remove its options")
    if not chosen and names.all_found:
        report.error(codes.UNKNOWN_TOOL, key.span, f"'{key.text}' offers no tool", "include one, or remove the toolset")
    for name, written in excluded.items():
        record(report, "tool", name, written.span, key.span)
    tools = []
    for name, written in chosen.items():
        shown = _shortened(_prefixed(spec.prefix, _accepted(name)))
        own = options[configured[name].text] if name in configured else None
        if name in configured:
            record(report, "tool", shown, configured[name].span, written.span)
        tools.append(DeclaredTool(shown, written.span, own, offered[name](shown, written.span) or BROKEN))
    return tools if names.all_found else None


class _Names:
    """A tool answers to its own name, and to the form of it that providers accept."""

    def __init__(self, toolset: Scalar, offered: Offer, report: Report) -> None:
        self._toolset = toolset
        self._offer = offered
        self._report = report
        self._by_spelling = {_accepted(name): name for name in offered} | {name: name for name in offered}
        self.all_found = True

    def resolve(self, written: list[Scalar]) -> dict[str, Scalar]:
        found: dict[str, Scalar] = {}
        for entry in written:
            offer(entry, "tool", map(Known, self._offer))
            name = self._by_spelling.get(entry.text)
            if name is None:
                self.all_found = False
                message = f"'{self._toolset.text}' has no tool '{entry.text}'"
                self._report.error(codes.UNKNOWN_TOOL, entry.span, message, suggestion(entry.text, self._offer))
            elif found.setdefault(name, entry) is not entry:
                self._report.error(DUPLICATE_KEY, entry.span, f"'{name}' is already named here", "keep one of the two")
        return found


def _accepted(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name)


def _shortened(name: str) -> str:
    """Providers take 64 characters, and the author cannot rename what a document or a server offers."""
    return name if len(name) <= 64 else f"{name[:55]}_{crc32(name.encode()):08x}"


def _prefixed(prefix: Scalar | None, name: str) -> str:
    if prefix is None or not prefix.text:
        return name
    return prefix.text + ("" if prefix.text.endswith(("_", "-")) else "_") + name
