"""Mistakes in the project's code that mypy lets through."""

import ast

from agentc_compiler.diagnostics import Diagnostic, Report
from agentc_compiler.ir.agent import Module
from agentc_compiler.ir.python import Function
from agentc_compiler.project.layout import Project
from agentc_compiler.typecheck import codes
from agentc_compiler.typecheck.definitions import find_definition, is_untyped, statements, yields
from agentc_compiler.typecheck.signature import signature_to_write


def check_function(function: Function, module: Module, project: Project) -> Diagnostic | None:
    """To mypy a generator is an object like any other, and a function without hints fits anything."""
    reference = function.reference
    definition = find_definition(reference, project)
    if definition and yields(definition):
        message = f"'{reference.name}' uses yield, so calling it would not run it"
        return Diagnostic("error", codes.WRONG_SIGNATURE, reference.span, message, "return one result, such as a list")
    if definition and is_untyped(definition) and (function.parameters or function.returns):
        message = f"'{reference.name}' has no type hints, so its types cannot be checked against the spec"
        help = f"write:\n{signature_to_write(function, module, f'{project.package}.{module.module}')}"
        return Diagnostic("warning", codes.WRONG_SIGNATURE, reference.span, message, help)
    return None


def report_circular_imports(module: Module, project: Project, report: Report) -> None:
    """A dep's class is imported with the agent, so its module cannot import the agent in turn."""
    for reference in module.classes:
        if any(
            f"{name}.".startswith(f"{project.package}.") for name in _imported(statements(reference.module, project))
        ):
            message = f"'{reference.module}' imports the generated package, which has to import it first"
            help = f"move '{reference.name}' to a module that does not import '{project.package}'"
            report.error(codes.CIRCULAR_IMPORT, reference.span, message, help)


def _imported(body: list[ast.stmt]) -> list[str]:
    plain = [alias.name for statement in body if isinstance(statement, ast.Import) for alias in statement.names]
    return plain + [statement.module or "" for statement in body if isinstance(statement, ast.ImportFrom)]
