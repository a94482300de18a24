"""The generated package as a whole."""

from agentc_compiler.emit.emitted import PACKAGE_FILE
from agentc_compiler.emit.header import header
from agentc_compiler.emit.rendering import render

RUFF_FILE = "ruff.toml"


def package_files() -> dict[str, str]:
    """Those beside the modules."""
    templates = {PACKAGE_FILE: "package.py.jinja", RUFF_FILE: "ruff.toml.jinja"}
    return {path: header(path) + render(template) for path, template in templates.items()}
