"""Deps that come from environment variables."""

import re

from agentc_compiler.check import codes
from agentc_compiler.diagnostics import Report
from agentc_compiler.project.policy import Policy
from agentc_compiler.spec.codes import INVALID_VALUE
from agentc_compiler.spec.module import ModuleSpec
from agentc_compiler.syntax.nodes import Scalar

VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SOUNDS_SECRET = re.compile(r"(^|_)(API_?KEY|TOKEN|SECRET(_\w*KEY)?|PASSWORD)$", re.IGNORECASE)


def check_environment(spec: ModuleSpec, policy: Policy, report: Report) -> None:
    for _, field in spec.deps or ():
        if field and field.env:
            check_variable(field.env, "env", policy, report)
            is_text = isinstance(field.type, Scalar) and field.type.text in ("string", "optional string")
            if is_text and _SOUNDS_SECRET.search(field.env.text):
                message = f"{field.env.text} sounds like a secret, but as a string it could reach the model"
                report.warning(
                    codes.UNMARKED_SECRET, field.span("type"), message, "write 'secret' in place of 'string'"
                )


def check_variable(name: Scalar, key: str, policy: Policy, report: Report) -> None:
    if not VARIABLE_NAME.fullmatch(name.text):
        message = f"'{key}' takes the bare name of an environment variable, not its value"
        report.error(INVALID_VALUE, name.span.masked(), message, "write a name such as MY_API_KEY")
        return
    with report.catching():
        policy.refuse_variable(name.text, name.span)
