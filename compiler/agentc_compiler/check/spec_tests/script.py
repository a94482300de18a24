"""The replies that a test gives in place of a model's."""

from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent, Typed
from agentc_compiler.check.spec_tests.codes import INVALID_TEST
from agentc_compiler.check.spec_tests.tools import TestTools
from agentc_compiler.check.spec_tests.values import Values, json_of
from agentc_compiler.diagnostics import Diagnostic, Mistake, Report
from agentc_compiler.diagnostics.wording import listing, suggestion
from agentc_compiler.ir.sub_agent import SubAgent
from agentc_compiler.ir.tests import ScriptedCall, ScriptedOutput
from agentc_compiler.ir.types import tagged_members
from agentc_compiler.load.codes import MISSING_KEY
from agentc_compiler.load.test_spec import ReplySpec, TestSpec
from agentc_compiler.nodes import Mapping, Node, Scalar

_BUILT_IN_TOOLS = ("search_tools", "load_capability")


class Script:
    def __init__(self, agent: CheckedAgent, tools: TestTools, values: Values, report: Report) -> None:
        self._output = agent.output
        self._tools = tools
        self._values = values
        self._report = report
        table = agent.declarations.table
        members = () if agent.output.imported else tagged_members(agent.output.type, table)
        self._members = {table[member.name].spec_name or member.name: Typed(member) for member in members}

    def of(self, spec: TestSpec) -> tuple[tuple[ScriptedCall | ScriptedOutput, ...], ...] | None:
        if spec.script is None:
            return None
        errors, replies = self._report.error_count, []
        for reply in spec.script:
            parts = []
            for part in reply:
                with self._report.catching():
                    parts.append(self._part(part, is_last=reply is spec.script[-1]))
            replies.append(tuple(parts))
        was_read = errors == self._report.error_count and all(replies)
        if was_read and not (replies and any(isinstance(part, ScriptedOutput) for part in replies[-1])):
            help = "end it with '- output: ...'"
            self._report.error(INVALID_TEST, spec.key_span("script"), "the script never gives its answer", help)
        for name in spec.real_tools or ():
            if isinstance(self._tools.implementations.get(name.text), SubAgent):
                message = f"a script cannot speak for the agent behind '{name.text}'"
                self._report.error(INVALID_TEST, name.span, message, "give its result under 'tools'")
        return tuple(replies)

    def _part(self, part: ReplySpec, *, is_last: bool) -> ScriptedCall | ScriptedOutput:
        scripted: ScriptedCall | ScriptedOutput
        if part.call:
            args, misfits = part.args or Mapping({}, {}, part.call.span), []
            if part.call.text not in _BUILT_IN_TOOLS:
                misfits = self._values.misfits(args, self._tools.source(part.call).args, "the call")
            scripted = ScriptedCall(part.call.text, json_of(args))
        elif part.output:
            kind, value = self._untagged(part.output)
            misfits = self._values.misfits(value, self._members[kind] if kind else self._output, "the output")
            scripted = ScriptedOutput(json_of(value), kind)
        else:
            raise Mistake(MISSING_KEY, part.span(), "this reply says nothing", "add 'call' or 'output'")
        self._report.extend(misfits if is_last else map(_as_warning, misfits))
        return scripted

    def _untagged(self, output: Node) -> tuple[str | None, Node]:
        if not self._members:
            return None, output
        if isinstance(output, Mapping) and output.keys.keys() == {"kind", "value"}:
            name = kind.text if isinstance(kind := output.values["kind"], Scalar) else ""
            if name not in self._members:
                raise Mistake(
                    INVALID_TEST, kind.span, f"the output cannot be '{name}'", suggestion(name, self._members)
                )
            return name, output.values["value"]
        fitting = [kind for kind, member in self._members.items() if not self._values.misfits(output, member, "")]
        if len(fitting) != 1:
            help = f"write {{kind: NAME, value: {{...}}}}, where NAME is {listing(self._members)}"
            raise Mistake(INVALID_TEST, output.span, "it is not clear which kind of output this is", help)
        return fitting[0], output


def _as_warning(misfit: Diagnostic) -> Diagnostic:
    return replace(misfit, severity="warning")
