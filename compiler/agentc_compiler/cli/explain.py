"""The codes of all stages."""

import importlib
import pkgutil

import agentc_compiler
from agentc_compiler.diagnostics import Code


def all_codes() -> list[Code]:
    names = (module.name for module in pkgutil.walk_packages(agentc_compiler.__path__, "agentc_compiler."))
    modules = [importlib.import_module(name) for name in names if name.endswith(".codes")]
    found = {id(value): value for module in modules for value in vars(module).values() if isinstance(value, Code)}
    return sorted(found.values(), key=lambda code: code.name)
