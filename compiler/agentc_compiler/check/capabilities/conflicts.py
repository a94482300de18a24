"""Checks on all the capabilities of a file, or of an agent, together."""

from collections.abc import Iterable, Sequence

from agentc_compiler.check.capabilities.codes import INVALID_BUNDLE, NO_EFFECT
from agentc_compiler.check.capabilities.flatten import Flattened, flatten
from agentc_compiler.check.checked import CheckedAgent, CheckedBundle, CheckedCapability
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.ir.capabilities import BuiltIn, PythonCapability
from agentc_compiler.spec.capability import BuiltInSpec, BundleSpec, inline_bundles
from agentc_compiler.spec.codes import NAME_CLASH
from agentc_compiler.spec.module import ModuleSpec, SharedSpec
from agentc_compiler.spec.reading.sections import Section
from agentc_compiler.syntax.nodes import Scalar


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
    _refuse_repeats([(f"a toolset '{key.text}'", key.span) for key, _ in spec.all_toolsets], report)


def check_together(agent: CheckedAgent, report: Report) -> None:
    found = list(flatten(agent.capabilities))
    bundles = [each.capability for each in found if isinstance(each.capability, CheckedBundle)]
    _refuse_repeats(
        dict.fromkeys((f"a bundle '{b.spec.id.text}'", b.spec.id.span) for b in bundles if b.spec.id), report
    )
    entries = [*(agent.spec.capabilities or ()), *(entry for b in bundles for entry in b.spec.capabilities or ())]
    uses = dict.fromkeys(
        (f"a use of the bundle '{each.text}'", each.span) for each in entries if isinstance(each, Scalar)
    )
    _refuse_repeats(uses, report, "an agent has a bundle only once, so remove one of the two")
    _check_search(agent, found, report)
    _check_models_are_asked(found, report)


def _check_search(agent: CheckedAgent, found: Sequence[Flattened], report: Report) -> None:
    has_python = any(isinstance(each.capability, PythonCapability) for each in found)
    may_defer = has_python or any(tool.signature.deferred or tool.prepare for tool in agent.all_tools)
    for each in found:
        if not isinstance(search := each.capability, BuiltIn) or search.name != "tool_search":
            continue
        if not may_defer:
            help = "give some tools 'defer_loading: true', or remove this"
            report.warning(NO_EFFECT, search.span, "there is no tool to search for", help)
        elif each.needs and not any(each.needs <= other.needs and _brings_tools(other.capability) for other in found):
            message = "'tool_search' is always on, whether or not its bundle applies"
            report.warning(NO_EFFECT, search.span, message, "put the deferred tools in the bundle instead")


def _brings_tools(capability: CheckedCapability) -> bool:
    return isinstance(capability, PythonCapability) or (
        isinstance(capability, CheckedBundle) and bool(capability.tools)
    )


def _check_models_are_asked(found: Sequence[Flattened], report: Report) -> None:
    later: dict[frozenset[int], Span] = {}
    for each in reversed(found):
        if not isinstance(bundle := each.capability, CheckedBundle) or not bundle.models:
            continue
        span = bundle.spec.key_span("model")
        if winner := next((at for needs, at in later.items() if needs <= each.needs), None):
            message = f"this model is never asked, because the later one at {winner.file.path}:{winner.line} wins"
            report.warning(NO_EFFECT, span, message, "move this bundle after that one")
        elif any(model.when is None for model in bundle.models):
            later[each.needs] = span


def _refuse_repeats(
    named: Iterable[tuple[str, Span]], report: Report, help: str = "rename or remove one of them"
) -> None:
    first: dict[str, Span] = {}
    for name, span in named:
        if name in first:
            message = f"there is already {name}, at {first[name].file.path}:{first[name].line}"
            report.error(NAME_CLASH, span, message, help)
        first.setdefault(name, span)
