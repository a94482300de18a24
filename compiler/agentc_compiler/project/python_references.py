"""References to the project's Python code, which a build never imports."""

import re

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.project import codes
from agentc_compiler.project.layout import Project
from agentc_compiler.python.names import is_legal
from agentc_compiler.syntax.nodes import Scalar


def python_reference(text: Scalar, kind: str = "function") -> PythonReference:
    """Raises `Mistake`."""
    module, _, name = text.text.partition(":")
    if all(map(is_legal, [*module.split("."), name])):
        return PythonReference(module, name, text.span)
    words = [word for word in re.split(r"(?:\.py\b|[./\\:()\s])+", text.text) if word]
    guessable = len(words) > 1 and all(map(is_legal, words))
    example = f"{'.'.join(words[:-1])}:{words[-1]}" if guessable else f"shop.orders:{kind}"
    message = f"'python' takes a module and a {kind.lower()}, with a colon between them"
    raise Mistake(codes.INVALID_REFERENCE, text.span, message, f"write it like '{example}'")


def allowed(reference: PythonReference, project: Project) -> PythonReference:
    """Raises `Mistake` if the project's policy keeps the module from specs."""
    project.policy.refuse_module(reference.module, reference.span, is_own=project.owns(reference.module))
    return reference
