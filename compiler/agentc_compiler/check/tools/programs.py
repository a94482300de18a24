"""The environment variables of a program that a tool starts."""

import re

from agentc_compiler.check.environment import VARIABLE_NAME
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.ir.address import Pairs
from agentc_compiler.ir.types import Type
from agentc_compiler.spec.codes import INVALID_VALUE
from agentc_compiler.spec.reading.values import ReadContext, read_text
from agentc_compiler.syntax.nodes import Mapping, Scalar

_SHELL_STYLE = re.compile(r"\$\{\w+\}|^\$[A-Z_]+$")


def check_variable_names(env: Mapping | None) -> list[Scalar]:
    """Raises `Mistake`."""
    names = list(env.keys.values()) if env else []
    for name in names:
        if not VARIABLE_NAME.fullmatch(name.text):
            message = f"'{name.text}' cannot be the name of an environment variable"
            raise Mistake(INVALID_VALUE, name.span, message, "use letters, digits and _, as in API_KEY")
    return names


def check_variables(env: Mapping | None, scopes: Scopes, **names: Type) -> Pairs:
    pairs = []
    for name, node in env.values.items() if env else ():
        with scopes.report.catching():
            text = read_text(node, ReadContext(scopes.report, name))
            if found := _SHELL_STYLE.search(text.text):
                help = f"add a dep with 'env: {found[0].strip('${}')}', and write {{{{ deps.NAME }}}} here"
                raise Mistake(INVALID_VALUE, text.span, f"nothing fills in {found[0]}", help)
            if template := scopes.outgoing(text, **names):
                pairs.append((name, template))
    return tuple(pairs)
