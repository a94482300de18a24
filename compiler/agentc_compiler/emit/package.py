"""The generated package as a whole."""

from collections.abc import Sequence

from agentc_compiler.emit.emitted import EmittedModule
from agentc_compiler.emit.header import header
from agentc_compiler.rendering import render

PACKAGE_FILE = "__init__.py"


def package_files(modules: Sequence[EmittedModule]) -> dict[str, str]:
    files = {module.path: module.text for module in modules}
    return {PACKAGE_FILE: header(PACKAGE_FILE) + render("package.py.jinja"), **files}
