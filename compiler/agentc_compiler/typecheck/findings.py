"""Says what a mypy finding means for the spec."""

import ast
import re
from contextlib import suppress
from pathlib import Path

from agentc_compiler.diagnostics import Diagnostic, Mistake
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.diagnostics.wording import closest, did_you_mean, reworded
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.ir.agent import Module
from agentc_compiler.ir.capabilities import PythonCapability
from agentc_compiler.ir.python import Function, PythonReference
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.typecheck import codes
from agentc_compiler.typecheck.definitions import difference, find_definition
from agentc_compiler.typecheck.mypy import Finding
from agentc_compiler.typecheck.signature import signature_to_write


def explain(finding: Finding, module: EmittedModule | None, project: Project) -> Diagnostic:
    if module is None:
        message = f"mypy cannot read this file: {finding.message}"
        return Diagnostic(
            "error", codes.PYTHON_SYNTAX, _line_span(finding, project), message, "mend it and build again"
        )
    statement = next((s for s in ast.parse(module.text).body if finding.line <= (s.end_lineno or 0)), None)
    if isinstance(statement, ast.FunctionDef) and (function := module.loaders.get(statement.name)):
        return _about_function(finding, function, module.source, project)
    if isinstance(statement, ast.FunctionDef) and (capability := module.makers.get(statement.name)):
        return _about_capability(finding, capability, module.source, project)
    for reference in module.source.classes:
        imported = isinstance(statement, ast.ImportFrom) and statement.module == reference.module
        if imported and (finding.code != "attr-defined" or f'"{reference.name}"' in finding.message):
            return _missing(finding, reference, f"class {reference.name}: ...", project)
    message = f"the code generated for this spec does not type-check: line {finding.line}: {finding.message}"
    help = "if the spec looks right, this is a fault in agentc: please report it, with the spec"
    return Diagnostic("error", codes.GENERATED_CODE, module.source.span, message, help)


def _about_function(finding: Finding, function: Function, module: Module, project: Project) -> Diagnostic:
    reference = function.reference
    signature = signature_to_write(function, module, f"{project.package}.{module.module}")
    if finding.code in ("import-not-found", "import-untyped", "attr-defined"):
        return _missing(finding, reference, signature, project)
    if finding.code == "no-any-return":
        message = f"the type of '{reference.name}' is not known, perhaps because of a decorator without types"
    else:
        message = f"'{reference.name}' does not take and return what the spec says"
        if (definition := find_definition(reference, project)) and (how := difference(definition, function, signature)):
            message = f"'{reference.name}' does not fit the spec: {how}"
    return Diagnostic(
        "error", codes.WRONG_SIGNATURE, reference.span, message, f"change the spec, or write:\n{signature}"
    )


def _about_capability(finding: Finding, capability: PythonCapability, module: Module, project: Project) -> Diagnostic:
    name, span = capability.reference.name, capability.reference.span
    imports = f"from agentc_runtime import Capability\nfrom {project.package}.{module.module} import Deps"
    definition = f"{imports}\nclass {name}(Capability[Deps]): ..."
    if finding.code in ("import-not-found", "import-untyped", "attr-defined"):
        return _missing(finding, capability.reference, definition, project)
    quoted = re.findall(r'"([^"]*)"', finding.message)
    span = next((capability.arg_spans[word] for word in quoted[:1] if word in capability.arg_spans), span)
    if finding.code == "call-arg" and finding.message.startswith("Unexpected"):
        message, help = (
            f"'{name}' takes no '{quoted[0]}'",
            did_you_mean(quoted[0], quoted[2]) if quoted[2:] else "remove it",
        )
    elif finding.code == "call-arg" and finding.message.startswith("Missing"):
        message, help = f"'{name}' needs '{quoted[0]}'", f"add 'args: {{{quoted[0]}: VALUE}}'"
    elif finding.code in ("arg-type", "list-item", "dict-item", "typeddict-item", "typeddict-unknown-key"):
        message, help = f"'args' does not fit '{name}'. {finding.message}", "change the value, or the constructor"
    elif finding.code == "no-untyped-call":
        message, help = f"the constructor of '{name}' has no type hints, so 'args' cannot be checked", "add them"
    else:
        message, help = f"'{name}' is not a capability for these deps", f"write:\n{definition}"
    return Diagnostic("error", codes.WRONG_SIGNATURE, span, message, help)


def _missing(finding: Finding, reference: PythonReference, definition: str, project: Project) -> Diagnostic:
    file = f"{reference.module.replace('.', '/')}.py"
    if finding.code == "import-not-found":
        message, help = f"there is no module '{reference.module}'", f"create {file}, with:\n{definition}"
        if neighbour := closest(Path(file).stem, _modules_beside(file, project)):
            help = reworded(did_you_mean(Path(file).stem, neighbour), after=f" If not, {help}")
    elif finding.code == "import-untyped":
        message = f"'{reference.module}' is installed without types, so it cannot be checked against the spec"
        help = f"wrap it in a module of your own, with:\n{definition}"
    elif "explicitly export" in finding.message:
        message = f"'{reference.module}' only imports '{reference.name}'"
        help = "name the module that defines it, or list it in __all__"
    else:
        similar = re.search(r'maybe "(\w+)"', finding.message)
        message = f"'{reference.module}' has no '{reference.name}'"
        help = did_you_mean(reference.name, similar[1]) if similar else f"add to {file}:\n{definition}"
    return Diagnostic("error", codes.MISSING_PYTHON, reference.span, message, help)


def _modules_beside(file: str, project: Project) -> list[str]:
    return sorted(path.stem for root in project.import_roots for path in (root / file).parent.glob("*.py"))


def _line_span(finding: Finding, project: Project) -> Span:
    file = SourceFile(finding.file)
    with suppress(Mistake):
        file = Files(project.tree).read(finding.file)
    return file.line_span(finding.line)
