"""The deps that an agent gets when it takes over."""

from agentc_compiler.check.agent_deps import checked_dep
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.handoffs.codes import INVALID_HANDOFF
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import NULL, Field, describe
from agentc_compiler.spec.handoff import HandoffSpec
from agentc_compiler.syntax.cursor import want
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds
from agentc_compiler.types.references import record_alike, record_names, unwritten


def check_deps(name: Scalar, spec: HandoffSpec | None, target: CheckedAgent, scopes: Scopes) -> dict[str, Compiled]:
    """By their names in the other agent's spec."""
    wanted = kinds.fields(target.declarations.deps.type, target.declarations.table)
    own, written = kinds.fields(scopes.deps, scopes.table), spec.deps if spec else None
    want(written, target.declarations.deps.type, target.declarations.table)
    for key in written.keys.values() if written else ():
        if key.text not in wanted:
            message = f"'{target.name}' has no dep '{key.text}'"
            scopes.report.error(INVALID_HANDOFF, key.span, message, suggestion(key.text, wanted, "remove it"))
    record_names(scopes.report, written, wanted.values(), target.declarations.table)
    given: dict[str, Compiled | None] = {}
    for dep, field in wanted.items():
        with scopes.report.catching():
            if written and dep in written.values:
                given[dep] = code = checked_dep(written.values[dep], field, target, NULL, scopes)
                if code and (other := min(code.uses - {"deps", "filters"}, default=None)):
                    message = f"'{target.name}' keeps its deps on later turns, so they cannot come from '{other}'"
                    raise Mistake(INVALID_HANDOFF, code.span, message, "take it from 'deps', or write it out")
            elif dep in own:
                record_alike(scopes.report, own[dep], field, scopes.table)
                given[dep] = _by_name(name, field, own[dep], target, scopes)
            elif field.required:
                example = f"{name.text}: {{deps: {{{dep}: ...}}}}"
                help = f"add '{dep}' to this spec's 'deps', or give it a value, as in '{example}'"
                raise Mistake(INVALID_HANDOFF, name.span, f"'{target.name}' needs the dep '{dep}'", help)
    return {dep: code for dep, code in given.items() if code}


def _by_name(name: Scalar, wanted: Field, own: Field, target: CheckedAgent, scopes: Scopes) -> Compiled | None:
    text = f"deps.{own.name}" if own.name.isidentifier() else f"deps[{own.name!r}]"
    try:
        with unwritten(scopes.report, name.span):
            return checked_dep(Scalar(text, text, name.span), wanted, target, NULL, scopes)
    except Mistake:
        there, here = describe(wanted.type, target.declarations.table), describe(own.type, scopes.table)
        clash = "has other limits or fields" if there == here else f"is {here} here, but {there}"
        message = f"the dep '{own.name}' is passed on by name, and {clash} in '{target.name}'"
        help = f"declare the two alike, or give it another value, as in '{name.text}: {{deps: {{{own.name}: ...}}}}'"
        raise Mistake(INVALID_HANDOFF, name.span, message, help) from None
