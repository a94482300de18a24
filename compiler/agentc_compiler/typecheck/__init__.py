"""Stage 5: mypy over the output, with each finding reported at the line of the spec that caused it."""

from collections.abc import Sequence

from agentc_compiler.diagnostics import Diagnostic, Report
from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.project.layout import Project
from agentc_compiler.typecheck.extra_checks import check_function, report_circular_imports
from agentc_compiler.typecheck.findings import explain
from agentc_compiler.typecheck.mypy import run_mypy


def typecheck(project: Project, modules: Sequence[EmittedModule], others: Sequence[str], report: Report) -> None:
    """`others` are the paths of further generated files, which use none of the project's code."""
    by_path = {f"{project.generated}/{module.path}": module for module in modules}
    # Later findings about the same thing only follow from the first.
    first: dict[object, Diagnostic] = {}
    found = [
        check_function(function, module.source, project) for module in modules for function in module.loaders.values()
    ]
    first |= {diagnostic.span: diagnostic for diagnostic in found if diagnostic and diagnostic.severity == "error"}
    for finding in run_mypy(project, [*by_path | dict.fromkeys(f"{project.generated}/{path}" for path in others)]):
        module = by_path.get(finding.file)
        diagnostic = explain(finding, module, project)
        first.setdefault(diagnostic.span if module else finding.file, diagnostic)
    for diagnostic in filter(None, found):
        first.setdefault(diagnostic.span, diagnostic)
    for diagnostic in first.values():
        report.add(diagnostic)
    for module in modules:
        report_circular_imports(module.source, project, report)
