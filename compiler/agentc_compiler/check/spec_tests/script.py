"""The replies that a test gives in place of a model's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from agentc_compiler.check.checked import CheckedAgent, ResolvedType
from agentc_compiler.check.spec_tests.codes import INVALID_TEST
from agentc_compiler.check.spec_tests.tools import TestTools
from agentc_compiler.check.spec_tests.values import Values, json_of
from agentc_compiler.diagnostics import Diagnostic, Mistake, Report
from agentc_compiler.diagnostics.wording import listing, suggestion
from agentc_compiler.ir.handoffs import Transfer
from agentc_compiler.ir.implementation import Callee
from agentc_compiler.ir.tests import Reply, ScriptedCall, ScriptedOutput
from agentc_compiler.ir.types import TypeTable, tagged_members
from agentc_compiler.spec.codes import MISSING_KEY
from agentc_compiler.spec.tests import ReplySpec, TestSpec
from agentc_compiler.syntax.cursor import want
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar
from agentc_compiler.types.references import record_type

_BUILT_IN_TOOLS = ("search_tools", "load_capability")


class Script:
    def __init__(self, agent: CheckedAgent, tools: TestTools, values: Values, report: Report) -> None:
        self._agent = agent
        self._output = agent.own_output or agent.output
        self._tools = tools
        self._values = values
        self._report = report

    def of(self, spec: TestSpec) -> tuple[Reply, ...] | None:
        if spec.script is None:
            return None
        errors = self._report.error_count
        replies = self.replies(spec.script)
        was_read = errors == self._report.error_count and all(replies)
        if was_read and not (replies and any(isinstance(part, ScriptedOutput) for part in replies[-1])):
            help = "end it with '- output: ...'"
            self._report.error(INVALID_TEST, spec.key_span("script"), "the script never gives its answer", help)
        for name in spec.real_tools or ():
            if isinstance(self._tools.targets.get(name.text), Callee):
                message = f"a script cannot speak for the agent behind '{name.text}'"
                self._report.error(INVALID_TEST, name.span, message, "give its result under 'tools'")
        return replies

    def replies(self, script: Sequence[Sequence[ReplySpec]]) -> tuple[Reply, ...]:
        holders, replies = [self._agent], []
        for reply in script:
            parts = []
            for part in reply:
                with self._report.catching():
                    parts.append(self._part(part, holders, is_last=reply is script[-1]))
            replies.append(tuple(parts))
            holders = [after for holder in holders for after in self._holders_after(reply, holder)]
            holders = [*{holder.name: holder for holder in holders}.values()]
        return tuple(replies)

    def _holders_after(self, reply: Sequence[ReplySpec], holder: CheckedAgent) -> list[CheckedAgent]:
        """The agents that may hold the conversation next, the likeliest first."""
        team = {agent.module: agent for agent in (self._agent, *(each.agent for each in self._agent.reached))}
        tools = {tool.signature.name: tool for tool in holder.tools if isinstance(tool.implementation, Transfer)}
        holders = []
        for tool in (tools.get(part.call.text) for part in reply if part.call):
            if tool and (callee := tool.implementation.callee):
                holders.append(target := team[callee.module])
                if not tool.when and not target.input_checks:
                    return holders
        return [*holders, holder]

    def _scripted_output(self, output: Node, holder: CheckedAgent) -> tuple[ScriptedOutput, Sequence[Diagnostic]]:
        if holder is not self._agent:
            values = self._values.among(holder.declarations.table)
            scripted, misfits = Script(holder, self._tools, values, self._report)._scripted_output(output, holder)
            return replace(scripted, agent=holder.name), misfits
        return written_output(output, self._output, holder.declarations.table, self._values, "the output")

    def _fitting_output(self, output: Node, holders: list[CheckedAgent]) -> tuple[ScriptedOutput, Sequence[Diagnostic]]:
        for holder in holders if len(holders) > 1 else ():
            with suppress(Mistake):
                if not (found := self._scripted_output(output, holder))[1]:
                    return found
        return self._scripted_output(output, holders[0])

    def _part(self, part: ReplySpec, holders: list[CheckedAgent], *, is_last: bool) -> ScriptedCall | ScriptedOutput:
        scripted: ScriptedCall | ScriptedOutput
        misfits: Sequence[Diagnostic]
        if part.call:
            args, misfits = part.args or Mapping({}, {}, part.call.span), []
            if part.call.text not in _BUILT_IN_TOOLS:
                misfits = self._values.misfits(args, self._tools.source(part.call).args, "the call")
            scripted = ScriptedCall(part.call.text, json_of(args))
        elif part.output:
            scripted, misfits = self._fitting_output(part.output, holders)
        else:
            raise Mistake(MISSING_KEY, part.span(), "this reply says nothing", "add 'call' or 'output'")
        self._report.extend(misfits if is_last else map(_as_warning, misfits))
        return scripted


def written_output(
    output: Node, typed: ResolvedType, table: TypeTable, values: Values, what: str
) -> tuple[ScriptedOutput, Sequence[Diagnostic]]:
    """With what does not fit. Raises `Mistake`."""
    want(output, typed.type, table)
    tagged = () if typed.imported else tagged_members(typed.type, table)
    members = {table[member.name].spec_name or member.name: ResolvedType(member) for member in tagged}
    kind, value = _untagged(output, members, values) if members else (None, output)
    if kind and isinstance(output, Mapping) and value is not output:
        record_type(values.report, kind, output.values["kind"].span, table)
    return ScriptedOutput(json_of(value), kind), values.misfits(value, members[kind] if kind else typed, what)


def _untagged(output: Node, members: dict[str, ResolvedType], values: Values) -> tuple[str, Node]:
    if isinstance(output, Mapping) and output.keys.keys() == {"kind", "value"}:
        name = kind.text if isinstance(kind := output.values["kind"], Scalar) else ""
        if name not in members:
            raise Mistake(INVALID_TEST, kind.span, f"the output cannot be '{name}'", suggestion(name, members))
        return name, output.values["value"]
    fitting = [kind for kind, member in members.items() if not values.misfits(output, member, "")]
    if len(fitting) != 1:
        help = f"write {{kind: NAME, value: {{...}}}}, where NAME is {listing(members)}"
        raise Mistake(INVALID_TEST, output.span, "it is not clear which kind of output this is", help)
    return fitting[0], output


def _as_warning(misfit: Diagnostic) -> Diagnostic:
    return replace(misfit, severity="warning")
