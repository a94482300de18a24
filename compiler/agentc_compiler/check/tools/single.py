"""An entry of `tools`, handed to its kind."""

from agentc_compiler.check.checked import ToolSource
from agentc_compiler.check.signatures import UNREADABLE, Signatures
from agentc_compiler.check.tools.kind import CheckTool, check_module
from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.spec.codes import MISPLACED_KEY, MISSING_KEY
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.registry import TOOL_KINDS

BROKEN = ToolSource(UNREADABLE, UNREADABLE, lambda _: None)


def tool_source(key: Scalar, spec: ToolSpec | None, signatures: Signatures) -> ToolSource:
    if spec is None:
        return BROKEN
    report = signatures.report
    chosen = [kind for kind in TOOL_KINDS if spec.has(kind.kind()) and getattr(spec, kind.kind()) is not False]
    if not chosen:
        help = f"add {listing([kind.example for kind in TOOL_KINDS], 'or')}"
        report.error(MISSING_KEY, key.span, f"'{key.text}' does not say what to run", help)
        return ToolSource(signatures.params(key.text, spec), signatures.returns(key.text, spec), lambda _: None)
    for kind in TOOL_KINDS:
        for name in kind.companions():
            if getattr(spec, name) is not None and kind not in chosen:
                message = f"'{name}' goes only with '{kind.kind()}'"
                meant = spec.habits.get(name)
                help = f"remove it, or write '{meant}'" if meant else "remove it"
                report.error(MISPLACED_KEY, spec.key_span(name), message, help)
    check: CheckTool = check_module(chosen[0]).CHECK_TOOL
    return check(key, spec, signatures) or BROKEN
