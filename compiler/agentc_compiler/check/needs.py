"""The deps that a shared file or a bundle needs of each agent that uses it."""

from agentc_compiler.check import codes
from agentc_compiler.check.checked import Declarations
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import (
    UNKNOWN,
    Field,
    Named,
    ObjectDefinition,
    TypeTable,
    describe,
    reachable,
)
from agentc_compiler.spec.capability import BundleSpec, inline_bundles
from agentc_compiler.spec.codes import MISPLACED_KEY
from agentc_compiler.spec.module import ModuleSpec, SharedSpec
from agentc_compiler.types.references import record_alike
from agentc_compiler.types.subtypes import Subtyping


def check_needs_can_be_met(spec: SharedSpec | BundleSpec, report: Report) -> None:
    for _, dep in spec.deps or ():
        for key in ("default", "env"):
            if dep and getattr(dep, key):
                message = "a shared file or bundle only says which deps it needs"
                report.error(MISPLACED_KEY, dep.key_span(key), message, f"give '{key}' in each agent")
        if dep and dep.fields is not None:
            message = "an agent could not name this object's type"
            report.error(MISPLACED_KEY, dep.key_span("fields"), message, "define it under 'types', by name")


def check_needs(user: Declarations, report: Report, *, bundles_only: bool = False) -> None:
    offered = _deps(user)
    for shared, span in user.imports.files:
        if offered is not None and (shared.bundle_id or not bundles_only):
            for name, needed in (_deps(shared.declarations) or {}).items():
                if name in offered:
                    record_alike(report, offered[name], needed, user.table)
                if problem := _unmet(needed, shared.declarations.table, offered.get(name), user.table):
                    report.error(codes.UNMET_NEED, span, f"{shared.path} {problem[0]}", problem[1])


def check_bundle_needs(spec: ModuleSpec, signatures: Signatures) -> None:
    offered, table = signatures.deps_fields(), signatures.definitions.table
    for bundle in inline_bundles(spec.capabilities):
        check_needs_can_be_met(bundle, signatures.report)
        if bundle.deps and offered is not None:
            needs = signatures.needs(bundle.deps)
            for key, _ in bundle.deps:
                if key.text in offered:
                    record_alike(signatures.report, needs[key.text], offered[key.text], table)
                if problem := _unmet(needs[key.text], table, offered.get(key.text), table):
                    signatures.report.error(codes.UNMET_NEED, key.span, f"this bundle {problem[0]}", problem[1])


def _unmet(needed: Field, its_table: TypeTable, given: Field | None, table: TypeTable) -> tuple[str, str] | None:
    """The end of a message, and the fix."""
    if UNKNOWN in reachable([needed.type], its_table):
        return None
    name, words = needed.name, describe(needed.type, its_table)
    if given is None:
        return f"needs the dep '{name}'", f"add '{name}: {words}' under 'deps'"
    if Subtyping(table, table).holds(given.type, needed.type):
        return None
    help = f"define the two alike; here it is {describe(given.type, table)}"
    return f"needs the dep '{name}' to be {words}, within the same limits", help


def _deps(declarations: Declarations) -> dict[str, Field] | None:
    deps = declarations.deps.type
    definition = declarations.table[deps.name] if isinstance(deps, Named) else None
    return {each.name: each for each in definition.fields} if isinstance(definition, ObjectDefinition) else None
