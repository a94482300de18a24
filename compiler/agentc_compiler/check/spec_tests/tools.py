"""What a test says of tools."""

from agentc_compiler.check.checked import CheckedAgent, ToolSource, Typed
from agentc_compiler.check.spec_tests.codes import INVALID_TEST
from agentc_compiler.check.spec_tests.values import Values, json_of
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.wording import closest, suggestion
from agentc_compiler.ir.agent import External
from agentc_compiler.ir.tests import ToolCase
from agentc_compiler.ir.types import JSON
from agentc_compiler.load.capability_spec import PythonCapabilitySpec, all_entries
from agentc_compiler.load.codes import MISSING_KEY
from agentc_compiler.load.test_spec import TestSpec, ToolCaseSpec
from agentc_compiler.nodes import Mapping, Node, Scalar

_UNTYPED = ToolSource(Typed(JSON), None, lambda scopes: None)


class TestTools:
    def __init__(self, agent: CheckedAgent, values: Values, report: Report) -> None:
        self._values = values
        self._report = report
        modules = [*(shared for shared, _ in agent.declarations.imports.files), agent]
        self._sources = {tool.name: tool.source for module in modules for tool in module.declarations.tools}
        self.implementations = {tool.signature.name: tool.implementation for tool in agent.all_tools}
        self._are_all_known = agent.declarations.tools_known
        bundled = (shared.spec.capabilities for shared, _ in agent.declarations.imports.files if shared.bundle_id)
        entries = (entry for each in [agent.spec.capabilities, *bundled] for entry in all_entries(each))
        self._hooks_may_add = any(isinstance(entry, PythonCapabilitySpec) for entry in entries)

    def source(self, name: Scalar) -> ToolSource:
        if name.text in self._sources:
            return self._sources[name.text]
        if not self._are_all_known or (self._hooks_may_add and not closest(name.text, self._sources)):
            return _UNTYPED
        raise Mistake(INVALID_TEST, name.span, f"there is no tool '{name.text}'", suggestion(name.text, self._sources))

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
                checked += [self._case(case.tool, case)] if case.tool else []
        return tuple(checked)

    def real(self, spec: TestSpec) -> frozenset[str]:
        for name in spec.real_tools or ():
            with self._report.catching():
                self.source(name)
                if isinstance(self.implementations.get(name.text), External):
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
            self._report.extend(self._values.misfits(case.args, source.args, what, optional=_EVERY_FIELD))
        if case.fails:
            return ToolCase(name.text, args, "fails", case.fails.text)
        if case.retry and isinstance(self.implementations.get(name.text), External):
            raise Mistake(INVALID_TEST, case.key_span("retry"), "an external tool cannot ask for this", "write 'fails'")
        if case.retry:
            return ToolCase(name.text, args, "retry", case.retry.text)
        if not case.has("result", "fails", "retry"):
            raise Mistake(MISSING_KEY, case.span(), "this call has no outcome", "add 'result' or 'fails'")
        return ToolCase(name.text, args, "result", self._result(name, case.result) if case.result else "null")

    def _result(self, name: Scalar, result: Node) -> str:
        if returns := self.source(name).returns:
            self._report.extend(self._values.misfits(result, returns, f"the result of '{name.text}'"))
        return json_of(result)


class _EveryField:
    def __contains__(self, name: object) -> bool:
        return True


_EVERY_FIELD = _EveryField()
