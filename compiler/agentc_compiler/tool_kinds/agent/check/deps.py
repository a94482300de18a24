"""The deps that a tool gives its agent."""

from agentc_compiler.check.agent_deps import checked_dep, steering_deps
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.codes import AGENT_DEPS
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import suggestion
from agentc_compiler.ir.implementation import Callee
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import Type
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.tool_kinds.agent.implementation import AgentCall
from agentc_compiler.types import kinds
from agentc_compiler.types.references import record_names


def check_call(spec: ToolSpec, callee: CheckedAgent, args: Type, scopes: Scopes, *, wrapped: bool) -> AgentCall | None:
    report, errors = scopes.report, scopes.report.error_count
    fields = kinds.fields(callee.declarations.deps.type, callee.declarations.table)
    record_names(report, spec.deps, fields.values(), callee.declarations.table)
    given: dict[str, Compiled] = {}
    passed_on: set[str] = set()
    for name, node in spec.deps.values.items() if spec.deps else ():
        with report.catching():
            if name not in fields:
                assert spec.deps
                help = suggestion(name, fields, "remove it")
                raise Mistake(AGENT_DEPS, spec.deps.keys[name].span, f"'{callee.name}' has no dep '{name}'", help)
            if code := checked_dep(node, fields[name], callee, args, scopes):
                given[name] = code
                if fields[name].is_among(callee.host_deps):
                    passed_on |= steering_deps(code, name, callee, scopes)
    missing = [name for name, field in fields.items() if field.required and name not in given]
    if missing and report.error_count == errors and (spec.deps or not spec.has("deps")):
        example = ", ".join(f"{name}: deps.{name}" for name in missing)
        message = f"'{callee.name}' needs the dep '{missing[0]}'"
        report.error(AGENT_DEPS, spec.span("agent"), message, f"give it under 'deps', as in deps: {{{example}}}")
    if report.error_count > errors:
        return None
    called = Callee(callee.name, callee.module, tuple(given.items()), callee.can_pause, frozenset(passed_on))
    return AgentCall(called, wrapped)
