"""Checks on all the capabilities of a file, or of an agent, together."""

from collections.abc import Iterable, Iterator

from agentc_compiler.check.capabilities.codes import INVALID_BUNDLE, NO_EFFECT
from agentc_compiler.check.checked import CheckedAgent, CheckedBundle, CheckedCapability, CheckedShared
from agentc_compiler.check.codes import NAME_CLASH
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.capabilities import BuiltIn, PythonCapability
from agentc_compiler.load.capability_spec import BuiltInSpec, BundleSpec, inline_bundles
from agentc_compiler.load.module_spec import ModuleSpec, SharedSpec
from agentc_compiler.load.sections import Section
from agentc_compiler.source import Span


def defined_bundles(spec: SharedSpec, report: Report) -> dict[str, BundleSpec]:
    for entry in spec.capabilities or ():
        if isinstance(entry, BundleSpec) and entry.has("id"):
            continue
        message, help = "a shared file can only define bundles, each with an 'id'", "put this in a bundle: - id: NAME"
        if entry:
            written = entry.name if isinstance(entry, BuiltInSpec) else entry
            span = written.span() if isinstance(written, Section) else written.span
            report.error(INVALID_BUNDLE, span, message, "add 'id: NAME'" if isinstance(entry, BundleSpec) else help)
    return {entry.id.text: entry for entry in spec.capabilities or () if isinstance(entry, BundleSpec) and entry.id}


def check_names(spec: ModuleSpec, report: Report) -> None:
    bundles = inline_bundles(spec.capabilities)
    _refuse_repeats([(f"a bundle '{each.id.text}'", each.id.span) for each in bundles if each.id], report)
    groups = [spec.toolsets, *(bundle.toolsets for bundle in bundles)]
    _refuse_repeats([(f"a toolset '{key.text}'", key.span) for group in groups for key, _ in group or ()], report)


def check_together(agent: CheckedAgent, report: Report) -> None:
    found = list(flattened(agent.capabilities))
    ids = (each.spec.id for each in found if isinstance(each, CheckedBundle) and each.spec.id)
    _refuse_repeats([(f"a bundle '{written.text}'", written.span) for written in ids], report)
    searches = [each for each in found if isinstance(each, BuiltIn) and each.name == "tool_search"]
    may_defer = any(isinstance(each, PythonCapability) for each in found) or any(
        tool.signature.deferred or tool.prepare for tool in agent.all_tools
    )
    if searches and not may_defer:
        help = "give some tools 'defer_loading: true', or remove this"
        report.warning(NO_EFFECT, searches[0].span, "there is no tool to search for", help)


def flattened(capabilities: Iterable[CheckedCapability]) -> Iterator[CheckedCapability]:
    for capability in capabilities:
        yield capability
        if isinstance(capability, CheckedBundle | CheckedShared):
            yield from flattened(capability.capabilities)


def _refuse_repeats(named: Iterable[tuple[str, Span]], report: Report) -> None:
    first: dict[str, Span] = {}
    for name, span in named:
        if name in first:
            message = f"there is already {name}, at {first[name].file.path}:{first[name].line}"
            report.error(NAME_CLASH, span, message, "rename or remove one of them")
        first.setdefault(name, span)
