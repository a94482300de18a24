"""The `def` that a spec asks for."""

import re

from agentc_compiler.emit.models import annotation
from agentc_compiler.emit.namespace import Namespace
from agentc_compiler.ir.agent import Module
from agentc_compiler.ir.python import Function


def signature_to_write(function: Function, module: Module, package: str) -> str:
    """A function that fits, with its imports, for an engineer to copy."""
    namespace = Namespace(())
    parameters = [f"ctx: {namespace.use('agentc_runtime', 'RunContext')}[Deps]"] if function.context else []
    parameters += (f"{name}: {annotation(type_, module.types, namespace)}" for name, type_ in function.parameters)
    returns = annotation(function.returns, module.types, namespace) if function.returns else "object"
    definition = f"def {function.reference.name}({', '.join(parameters)}) -> {returns}: ..."
    for name in set(re.findall(r"\w+", " ".join([*parameters, returns]))) & module.types.keys():
        namespace.use(package, name)
    return "\n".join(line for line in [*namespace.imports().split("\n"), definition] if line)
