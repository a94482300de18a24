"""Deps that decide where another agent's requests go."""

import ast
from urllib.parse import urlsplit

from agentc_compiler.check.workflow.codes import STEP_CHOOSES_HOST
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.workflow import DEPS
from agentc_compiler.project.policy import Policy


def steering_deps(code: Compiled, name: str, agent: str, policy: Policy) -> frozenset[str]:
    """The workflow's deps that this dep is made of. Raises `Mistake`."""
    if code.uses - {DEPS, "filters"}:
        message = f"'{name}' decides which host '{agent}' calls, so it cannot come from the input or a step"
        raise Mistake(STEP_CHOOSES_HOST, code.span, message, "take it from 'deps', or write it out")
    for node in ast.walk(ast.parse(code.body)) if DEPS not in code.uses else ():
        if isinstance(node, ast.Constant) and str(node.value).lower().startswith(("http://", "https://")):
            policy.refuse_host(_host(str(node.value)), code.span)
    return code.deps_read


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return url
