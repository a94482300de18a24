"""Checks the entries of `capabilities`."""

import re
from collections.abc import Iterable

from agentc_compiler.check.capabilities.codes import INVALID_BUNDLE
from agentc_compiler.check.checked import CheckedBundle, CheckedCapability, Declarations
from agentc_compiler.check.models import check_models
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.capabilities import BuiltIn, PythonCapability
from agentc_compiler.project.python_references import allowed, python_reference
from agentc_compiler.python.names import is_legal
from agentc_compiler.spec.capability import BUILT_INS, BuiltInSpec, BundleSpec, Entry, PythonCapabilitySpec
from agentc_compiler.spec.codes import INVALID_NAME
from agentc_compiler.spec.reading.values import ReadContext, warn_of_template
from agentc_compiler.syntax.nodes import Scalar

_CONTENTS = ("instructions", "tools", "toolsets", "model", "model_settings", "capabilities")
_ID = re.compile(r"\w[\w.-]{0,63}")


def check_capabilities(
    entries: Iterable[Entry] | None, declarations: Declarations, scopes: Scopes
) -> list[CheckedCapability]:
    """What has a mistake is reported and left out."""
    checked = []
    for entry in entries or ():
        with scopes.report.catching():
            if capability := _capability(entry, declarations, scopes):
                checked.append(capability)
    return checked


def _capability(entry: Entry, declarations: Declarations, scopes: Scopes) -> "CheckedCapability | None":
    match entry:
        case BuiltInSpec(name, options):
            given = options.given() if options else {}
            values = {key: value.text if isinstance(value, Scalar) else value for key, value in given.items()}
            return BuiltIn(name.text, values, name.span)
        case Scalar(text=name):
            return next((shared for shared, _ in declarations.imports.files if shared.bundle_id == name), None)
        case PythonCapabilitySpec():
            return _python(entry, scopes)
        case BundleSpec():
            return _bundle(entry, declarations, scopes)
    return None


def _python(spec: PythonCapabilitySpec, scopes: Scopes) -> PythonCapability | None:
    if spec.python is None:
        return None
    reference, names = (
        allowed(python_reference(spec.python, "Class"), scopes.project),
        spec.args.keys if spec.args else {},
    )
    for name, written in names.items():
        assert spec.args
        warn_of_template(spec.args.values[name], ReadContext(scopes.report, name))
        if not is_legal(name):
            message = f"a Python parameter cannot be called '{name}'"
            raise Mistake(INVALID_NAME, written.span, message, f"use the name that {reference.name} gives it")
    return PythonCapability(reference, spec.args.plain() if spec.args else {}, {n: w.span for n, w in names.items()})


def _bundle(spec: BundleSpec, declarations: Declarations, scopes: Scopes) -> CheckedBundle:
    _check_keys(spec, scopes.report)
    return CheckedBundle(
        spec=spec,
        description=scopes.template(spec.description),
        instructions=scopes.passages(spec.instructions),
        tools=[tool.name for tool in declarations.tools if tool.bundle is spec],
        models=check_models(spec, scopes),
        capabilities=check_capabilities(spec.capabilities, declarations, scopes),
        when=scopes.condition(spec.when) if spec.when else None,
    )


def _check_keys(spec: BundleSpec, report: Report) -> None:
    if spec.id and (not _ID.fullmatch(spec.id.text) or spec.id.text in BUILT_INS):
        help = "use one word of at most 64 characters that no built-in has, such as order-returns"
        report.error(INVALID_NAME, spec.id.span, f"a bundle cannot be called '{spec.id.text}'", help)
    if not spec.has(*_CONTENTS):
        name = spec.id.text if spec.id else "NAME"
        help = f"add 'instructions' or 'tools'; to put an imported bundle in it, write 'capabilities: [{name}]'"
        report.error(INVALID_BUNDLE, spec.span(), "this bundle holds nothing", help)
    elif spec.defer_loading and (missing := [key for key in ("id", "description") if not spec.has(key)]):
        message = "the model loads a bundle by its 'id', and chooses it by its 'description'"
        report.error(INVALID_BUNDLE, spec.key_span("defer_loading"), message, f"add '{missing[0]}'")
