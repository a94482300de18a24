"""What emit gives for one module."""

import ast
from dataclasses import dataclass
from textwrap import indent

from agentc_compiler.ir.agent import Module
from agentc_compiler.ir.capabilities import PythonCapability
from agentc_compiler.ir.python import Function

PACKAGE_FILE = "__init__.py"
SCHEMAS = "_schemas"
SCHEMAS_FILE = f"{SCHEMAS}.py"


@dataclass(frozen=True)
class EmittedModule:
    source: Module
    files: dict[str, str]
    """By their paths from the generated package: the logic, and the schemas if there are any."""
    loaders: dict[str, Function]
    makers: dict[str, PythonCapability]
    local_agents: "tuple[EmittedModule, ...]" = ()
    """Those that a workflow's file defines."""

    @property
    def path(self) -> str:
        """Of the logic."""
        return f"{self.source.module}/{PACKAGE_FILE}"

    @property
    def text(self) -> str:
        return self.files[self.path]

    def as_one_file(self) -> str:
        """The logic, with a class that holds the schemas in place of their import."""
        schemas = self.files.get(f"{self.source.module}/{SCHEMAS_FILE}")
        if schemas is None:
            return self.text
        lines = self.text.split("\n")
        own_import = next(s for s in ast.parse(self.text).body if isinstance(s, ast.ImportFrom) and s.level == 1)
        lines[own_import.lineno - 1] = f"class {SCHEMAS}:\n{indent(schemas, '    ')}"
        return "\n".join(lines)
