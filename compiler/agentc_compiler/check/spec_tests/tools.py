"""What a test says of tools."""

from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent, ResolvedType, ToolSource
from agentc_compiler.check.spec_tests.codes import INVALID_TEST
from agentc_compiler.check.spec_tests.values import Values, json_of
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import closest, suggestion
from agentc_compiler.ir.implementation import Application
from agentc_compiler.ir.tests import ToolCase
from agentc_compiler.ir.types import JSON
from agentc_compiler.spec.capability import PythonCapabilitySpec, all_entries
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.tests import TestSpec, ToolCaseSpec
from agentc_compiler.syntax.cursor import Known, offer
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar
from agentc_compiler.types.references import record

_UNTYPED = ToolSource(ResolvedType(JSON), None, lambda scopes: None)


class TestTools:
    def __init__(self, agent: CheckedAgent, values: Values, report: Report) -> None:
        self._values = values
        self._report = report
        # Of several tools with one name, the workflow's own counts, and then that of the earliest step.
        inner = [each for first in agent.agents_in_steps for each in (first, *(to.agent for to in first.reached))]
        owners = [*reversed(inner), agent]
        declared = [
            (owner, tool)
            for owner in owners
            for module in (*(shared for shared, _ in owner.declarations.imports.files), owner)
            for tool in module.declarations.tools
        ]
        self._sources = {tool.name: tool.source for _, tool in declared}
        self._spans = {tool.name: tool.span for _, tool in declared}
        self._values_of = {tool.name: values.among(of.declarations.table) for of, tool in declared if of is not agent}
        self._values_of |= {tool.name: values for of, tool in declared if of is agent}
        self.targets = {tool.signature.name: tool.implementation.target for of in owners for tool in of.all_tools}
        self._are_all_known = agent.declarations.tools_known
        bundled = (shared.spec.capabilities for shared, _ in agent.declarations.imports.files if shared.bundle_id)
        entries = (entry for each in [agent.spec.capabilities, *bundled] for entry in all_entries(each))
        self._hooks_may_add = any(isinstance(entry, PythonCapabilitySpec) for entry in entries)

    def source(self, name: Scalar) -> ToolSource:
        offer(name, "tool", map(Known, self._sources))
        if name.text in self._sources:
            record(self._report, "tool", name.text, name.span, self._spans[name.text])
            return self._sources[name.text]
        if not self._are_all_known or (self._hooks_may_add and not closest(name.text, self._sources)):
            return _UNTYPED
        is_key = name.text in TestSpec.model_fields
        help = "indent it less, since it is a key of the test" if is_key else suggestion(name.text, self._sources)
        raise Mistake(INVALID_TEST, name.span, f"there is no tool '{name.text}'", help)

    def results(self, results: Mapping | None) -> dict[str, str]:
        checked = {}
        for name in results.keys.values() if results else ():
            assert results
            with self._report.catching():
                checked[name.text] = self._result(name, results.values[name.text])
        return checked

    def cases(self, cases: list[ToolCaseSpec] | None) -> tuple[ToolCase, ...]:
        checked = []
        for case in cases or ():
            with self._report.catching():
                checked += [replace(self._case(case.tool, case), span=case.span())] if case.tool else []
        return tuple(checked)

    def real(self, spec: TestSpec) -> frozenset[str]:
        for name in spec.real_tools or ():
            with self._report.catching():
                self.source(name)
                if isinstance(self.targets.get(name.text), Application):
                    message = f"'{name.text}' is external, so there is nothing to run"
                    raise Mistake(INVALID_TEST, name.span, message, "give its result under 'tools'")
                if spec.tools and name.text in spec.tools.keys:
                    message = f"'{name.text}' has a result under 'tools', so it would never run"
                    raise Mistake(INVALID_TEST, name.span, message, "keep one of the two")
        return frozenset(name.text for name in spec.real_tools or ())

    def _case(self, name: Scalar, case: ToolCaseSpec) -> ToolCase:
        source, args = self.source(name), json_of(case.args) if case.args else "{}"
        if case.args:
            what = f"the call of '{name.text}'"
            self._report.extend(self._values_for(name).misfits(case.args, source.args, what, optional=_EVERY_FIELD))
        if case.fails:
            return ToolCase(name.text, args, "fails", case.fails.text)
        if case.retry and isinstance(self.targets.get(name.text), Application):
            raise Mistake(INVALID_TEST, case.key_span("retry"), "an external tool cannot ask for this", "write 'fails'")
        if case.retry:
            return ToolCase(name.text, args, "retry", case.retry.text)
        if not case.has("result", "fails", "retry"):
            raise Mistake(MISSING_KEY, case.span(), "this call has no outcome", "add 'result' or 'fails'")
        return ToolCase(name.text, args, "result", self._result(name, case.result) if case.result else "null")

    def _values_for(self, name: Scalar) -> Values:
        return self._values_of.get(name.text, self._values)

    def _result(self, name: Scalar, result: Node) -> str:
        if returns := self.source(name).returns:
            self._report.extend(self._values_for(name).misfits(result, returns, f"the result of '{name.text}'"))
        return json_of(result)


class _EveryField:
    def __contains__(self, name: object) -> bool:
        return True


_EVERY_FIELD = _EveryField()
