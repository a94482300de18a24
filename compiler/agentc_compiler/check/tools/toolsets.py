"""Chooses among the tools of an OpenAPI document or an MCP server."""

import re
from zlib import crc32

from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools import codes
from agentc_compiler.check.tools.naming import Declared
from agentc_compiler.check.tools.offer import Offer
from agentc_compiler.check.tools.single import BROKEN
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.load.codes import DUPLICATE_KEY, MISSING_KEY
from agentc_compiler.load.toolset_spec import ToolsetSpec
from agentc_compiler.nodes import Scalar


def toolset_tools(key: Scalar, spec: ToolsetSpec, signatures: Signatures) -> list[Declared] | None:
    """None if a mistake hides which tools there are."""
    # Only specs with a toolset wait for these.
    from agentc_compiler.check.tools.mcp import mcp_offer
    from agentc_compiler.check.tools.openapi import openapi_offer

    report = signatures.report
    if not spec.has("openapi", "mcp"):
        report.error(MISSING_KEY, key.span, f"'{key.text}' does not say where its tools are", "add 'openapi' or 'mcp'")
    offer = (
        openapi_offer(key, spec, signatures) if spec.openapi else mcp_offer(key, spec, signatures) if spec.mcp else None
    )
    if offer is None or any(
        spec.has(name) and getattr(spec, name) is None for name in ("include", "exclude", "prefix")
    ):
        return None
    names = _Names(key, offer, report)
    included = names.resolve(spec.include) if spec.include is not None else dict.fromkeys(offer, key)
    excluded = names.resolve(spec.exclude or [])
    configured = names.resolve([written for written, _ in spec.tools or ()])
    options = {written.text: value for written, value in spec.tools or ()}
    chosen = {name: written for name, written in included.items() if name not in excluded}
    for name in configured.keys() - chosen.keys():
        message = f"these options are for '{name}', which the toolset leaves out"
        report.error(codes.UNKNOWN_TOOL, configured[name].span, message, "include the tool, or remove its options")
    if not chosen and names.all_found:
        report.error(codes.UNKNOWN_TOOL, key.span, f"'{key.text}' offers no tool", "include one, or remove the toolset")
    tools = []
    for name, written in chosen.items():
        shown = _shortened(_prefixed(spec.prefix, _accepted(name)))
        own = options[configured[name].text] if name in configured else None
        tools.append(Declared(shown, written.span, own, offer[name](shown, written.span) or BROKEN))
    return tools if names.all_found else None


class _Names:
    """A tool answers to its own name, and to the form of it that providers accept."""

    def __init__(self, toolset: Scalar, offer: Offer, report: Report) -> None:
        self._toolset = toolset
        self._offer = offer
        self._report = report
        self._by_spelling = {_accepted(name): name for name in offer} | {name: name for name in offer}
        self.all_found = True

    def resolve(self, written: list[Scalar]) -> dict[str, Scalar]:
        found: dict[str, Scalar] = {}
        for entry in written:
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
