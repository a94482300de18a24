"""Steps that run an agent or call a tool."""

from agentc_compiler.check.checked import CheckedAgent, Declarations
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.check.tools.codes import UNKNOWN_TOOL
from agentc_compiler.check.values.fit import Fit
from agentc_compiler.check.values.notation import words_for
from agentc_compiler.check.workflow import codes
from agentc_compiler.check.workflow.expressions import Expressions
from agentc_compiler.check.workflow.hosts import steering_deps
from agentc_compiler.check.workflow.ways import Way
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import reworded, suggestion
from agentc_compiler.expressions.facts import Facts
from agentc_compiler.ir import types
from agentc_compiler.ir.types import JSON, NULL, Field, Type
from agentc_compiler.ir.workflow import DEPS, CallTool, RunAgent, Value
from agentc_compiler.spec.steps import StepSpec
from agentc_compiler.syntax.cursor import Known, offer, want
from agentc_compiler.syntax.nodes import Mapping, Scalar
from agentc_compiler.types import kinds
from agentc_compiler.types.references import record, record_alike, record_names, record_passed


class Calls:
    """Each method gives None if a mistake hides what is called."""

    def __init__(self, expressions: Expressions, declarations: Declarations, project_context: ProjectContext) -> None:
        self._expressions = expressions
        self._project_context = project_context
        self.agents: dict[str, CheckedAgent] = {}
        """Those that the steps run, by their modules."""
        self._tools_known = declarations.tools_known
        groups = [*(shared.declarations for shared, _ in declarations.imports.files), declarations]
        self._tools = {tool.name: tool for group in groups for tool in group.tools}
        self._deps_known = declarations.deps.type != types.UNKNOWN
        self._deps = kinds.fields(declarations.deps.type, declarations.table)

    def tool(self, step: StepSpec, name: Scalar, facts: Facts) -> tuple[CallTool, Type] | None:
        """Raises `Mistake`."""
        expressions = self._expressions
        offer(name, "tool", (Known(each.name, "", each.description) for each in self._tools.values()))
        if (tool := self._tools.get(name.text)) is None:
            if not self._tools_known:
                return None
            help = suggestion(name.text, self._tools, "define it under 'tools'; for an agent, write 'agent'")
            raise Mistake(UNKNOWN_TOOL, name.span, f"there is no tool '{name.text}'", help)
        record(expressions.report, "tool", tool.name, name.span, tool.span)
        wanted = types.UNKNOWN if step.args is None and step.has("args") else tool.source.args.type
        what = f"'args' of '{tool.name}'"
        args = expressions.passed(step.args or Mapping({}, {}, name.span), wanted, expressions.table, what, facts)
        return CallTool(tool.name, args, step.retries or 0), tool.source.returns.type if tool.source.returns else JSON

    def agent(self, step: StepSpec, name: Scalar, way: Way) -> tuple[RunAgent, Type] | None:
        """Raises `Mistake`."""
        expressions, prompt = self._expressions, None
        if (callee := self._project_context.agent(name, expressions.report)) is None:
            return None
        self.agents[callee.module] = callee
        with expressions.report.catching():
            prompt = self._prompt(step, callee, way)
        deps, host_deps = self._deps_for(step, callee, way.facts)
        type_, output = expressions.step_types.output_of(callee)
        thread, retries = step.thread.text if step.thread else None, step.retries or 0
        action = RunAgent(
            callee.name, callee.module, prompt, deps, thread, retries, output, callee.can_pause, host_deps
        )
        return action, type_

    def _prompt(self, step: StepSpec, callee: CheckedAgent, way: Way) -> Value | None:
        expressions, table, name = self._expressions, callee.declarations.table, callee.name
        if callee.input is None:
            if step.input:
                message = f"'{name}' takes text, since it has no 'input'"
                raise Mistake(codes.STEP_INPUT, step.key_span("input"), message, "write 'prompt', with a template")
            if not step.has("prompt", "input") and not step.explained_keys:
                self._check_thread(step, name, way)
            if step.prompt and not step.prompt.text.strip():
                message = f"the prompt is empty, so '{name}' has nothing to work on"
                raise Mistake(codes.STEP_INPUT, step.prompt.span, message, "write what the agent is to be told")
            return expressions.template(step.prompt, way.facts) if step.prompt else None
        fields = types.sole_object(callee.input.type, table)
        if given := step.input or (step.prompt if fields is None else None):
            return expressions.passed(given, callee.input.type, table, f"the input of '{name}'", way.facts)
        if (step.has("prompt", "input") and not step.prompt) or step.explained_keys:
            return None
        needed = [field.name for field in fields.fields if field.required] if fields else ["..."]
        if not needed and not step.prompt:
            return expressions.passed(Mapping({}, {}, step.span()), callee.input.type, table, "it", way.facts)
        example = f"{{{', '.join(f'{each}: ...' for each in needed)}}}" if fields else "VALUE"
        span = step.key_span("prompt" if step.prompt else "agent")
        message = f"'{name}' takes {words_for(callee.input.type, table)} as its input"
        raise Mistake(codes.STEP_INPUT, span, message, f"write 'input: {example}'")

    def _check_thread(self, step: StepSpec, name: str, way: Way) -> None:
        if not step.has("thread"):
            help = "add 'prompt', such as: prompt: \"{{ prompt }}\"; or give it the 'thread' of an earlier step"
            if not self._expressions.variables.is_named("prompt"):
                help = "add 'prompt' with a template, or give it the 'thread' of an earlier step"
            raise Mistake(codes.STEP_INPUT, step.key_span("agent"), f"nothing tells '{name}' what to work on", help)
        if step.thread and step.thread.text not in way.threads:
            message = f"the thread '{step.thread.text}' has no messages yet, so '{name}' has nothing to work on"
            help = suggestion(step.thread.text, sorted(way.threads), "start the thread earlier")
            raise Mistake(codes.STEP_INPUT, step.thread.span, message, reworded(help, "add 'prompt', or "))

    def _deps_for(
        self, step: StepSpec, callee: CheckedAgent, facts: Facts
    ) -> tuple[tuple[tuple[str, Value], ...], frozenset[str]]:
        expressions, table = self._expressions, callee.declarations.table
        fields, given, steering = kinds.fields(callee.declarations.deps.type, table), {}, set[str]()
        written, errors = step.deps or Mapping({}, {}, step.span()), expressions.report.error_count
        want(step.deps, callee.declarations.deps.type, table, takes_templates=True)
        for name, key in written.keys.items():
            if name not in fields:
                message = f"'{callee.name}' has no dep '{name}'"
                expressions.report.error(codes.STEP_INPUT, key.span, message, suggestion(name, fields))
        record_names(expressions.report, written, fields.values(), table)
        is_whole = self._deps_known and expressions.report.error_count == errors and step.has("deps") == bool(step.deps)
        for name, field in fields.items():
            with expressions.report.catching():
                wanted = field.type if field.required else types.union(field.type, NULL)
                if name in written.values:
                    what = f"the dep '{name}' of '{callee.name}'"
                    value = expressions.passed(written.values[name], wanted, table, what, facts, decides=True)
                elif not is_whole or (value_by_name := self._by_name(step, callee, field, wanted, facts)) is None:
                    continue
                else:
                    value = value_by_name
                given[name] = value
                if field.is_among(callee.host_deps):
                    steering |= steering_deps(value.code, name, callee.name, self._project_context.project.policy)
        return tuple(given.items()), frozenset(steering)

    def _by_name(self, step: StepSpec, callee: CheckedAgent, field: Field, wanted: Type, facts: Facts) -> Value | None:
        expressions, table = self._expressions, callee.declarations.table
        name, words = field.name, words_for(field.type, table)
        if own := self._deps.get(name):
            code = f"{DEPS}.{own.python_name}"
            type_ = facts.types.get(code, own.type)
            record_alike(expressions.report, own, field, expressions.table)
            record_passed(expressions.report, (type_, expressions.table), (wanted, table))
            keeps_secrets = types.holds_secret(wanted, table) or not types.holds_secret(type_, expressions.table)
            if keeps_secrets and Fit(expressions.table, table).holds(type_, wanted):
                written = Scalar(None, f"{{{{ {DEPS}.{name} }}}}", step.span("agent"))
                return Value(expressions.compiled(code, written, expressions.scope(facts)))
        if not field.required:
            return None
        message = f"'{callee.name}' needs the dep '{name}'"
        help = f"add '{name}: {words}' to the workflow's 'deps', or give it here, as in deps: {{{name}: ...}}"
        if own:
            message += f" to be {words}, but the workflow's is {words_for(own.type, expressions.table)}"
            help = f"declare the two alike, or give it here, as in deps: {{{name}: ...}}"
        raise Mistake(codes.STEP_INPUT, step.span("agent"), message, help)
