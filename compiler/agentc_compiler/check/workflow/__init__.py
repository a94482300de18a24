"""Checks a spec that has steps."""

from dataclasses import replace

from agentc_compiler.check import codes
from agentc_compiler.check.agent import check_name
from agentc_compiler.check.capabilities.codes import NO_EFFECT
from agentc_compiler.check.checked import CheckedAgent, Declarations
from agentc_compiler.check.environment import check_environment
from agentc_compiler.check.needs import check_needs
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.check.shared import SharedFiles
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools import check_tools, declare_tools
from agentc_compiler.check.workflow.agents import LocalAgents
from agentc_compiler.check.workflow.calls import Calls
from agentc_compiler.check.workflow.ended import EndedSteps
from agentc_compiler.check.workflow.expressions import Expressions
from agentc_compiler.check.workflow.outline import Outline
from agentc_compiler.check.workflow.step_types import StepTypes
from agentc_compiler.check.workflow.steps import StepChecker
from agentc_compiler.check.workflow.variables import Variables
from agentc_compiler.check.workflow.ways import Way
from agentc_compiler.diagnostics import Report
from agentc_compiler.expressions.facts import Facts
from agentc_compiler.ir import workflow as ir
from agentc_compiler.ir.types import STRING, UNKNOWN, Named, Type, reachable
from agentc_compiler.spec.codes import INVALID_VALUE
from agentc_compiler.spec.workflow import WorkflowSpec
from agentc_compiler.syntax.cursor import has_cursor

_MAIN_THREAD = "main"
_FOR_A_MODEL = ("retries", "prepare", "strict", "include_return_schema", "defer_loading")


def check_workflow(spec: WorkflowSpec, outer: ProjectContext, shared: SharedFiles, report: Report) -> CheckedAgent:
    """The result is whole only if the report has no errors."""
    is_readable, (name, module) = not report.error_count, spec.names
    check_name(spec, report)
    check_environment(spec, outer.project.policy, report)
    outline, agents = _outline(spec, report), LocalAgents(spec, outer, shared, report)
    project_context = agents.project_context
    signatures = Signatures(spec, shared.imports_of(spec, report), project_context, report)
    input_, output, declared = signatures.input(spec), signatures.output(spec), _declared_types(outline, signatures)
    labels = signatures.labels(spec)
    declarations = declare_tools(spec, signatures)
    check_needs(declarations, report)
    scopes = project_context.scopes(declarations, input_, report)
    tools = check_tools(declarations, scopes, report, for_a_model=False)

    start = ("input", input_.type) if input_ else ("prompt", STRING)
    variables = Variables(outline, scopes, signatures.definitions, start)
    expressions = Expressions(variables, StepTypes(signatures.definitions, scopes.table), scopes.table, report)
    calls = Calls(expressions, declarations, project_context)
    checker = StepChecker(outline, expressions, calls, declared, output.type)
    way = Way(Facts(broken=not is_readable), frozenset() if input_ else frozenset({_MAIN_THREAD}))
    block = checker.workflow(spec.steps or (), way, spec.span("steps")) if outline.steps else ir.Block(())
    local_agents = agents.finish(all_steps_known=not report.error_count)
    checked = CheckedAgent(
        spec=spec,
        name=name,
        module=module,
        declarations=declarations,
        input=input_,
        output=output,
        tools=tools,
        models=[],
        capabilities=[],
        description=scopes.template(spec.description),
        prompt=None,
        instructions=[],
        system_prompt=[],
        output_prompt=None,
        input_checks=[],
        output_checks=[],
        labels=labels,
        local_agents=local_agents,
        step_agents=[*calls.agents.values()],
    )
    mentioned = frozenset(expressions.mentioned)
    workflow = ir.Workflow(block, variables.start, _can_pause(block, checked), frozenset(variables.taken), mentioned)
    checked = replace(checked, workflow=workflow)
    if not report.error_count:
        _warn_of_idle_keys(spec, report)
        _warn_of_unused_types(spec, checked, mentioned, report)
    # A mistake may hide a step or an agent that they name.
    if not (spec.tests or spec.evals) or (report.error_count and not has_cursor(spec.span())):
        return checked
    # Only specs with tests or evals wait for these.
    from agentc_compiler.check.evals import check_evals
    from agentc_compiler.check.spec_tests import check_tests

    ended = EndedSteps(workflow, scopes.table)
    tests, evals = check_tests(checked, scopes, ended.group), check_evals(checked, scopes, ended.group)
    return replace(checked, tests=tests, evals=evals, workflow=replace(workflow, watched=ended.read))


def _outline(spec: WorkflowSpec, report: Report) -> Outline:
    if spec.is_empty_list("steps"):
        report.error(INVALID_VALUE, spec.span("steps"), "the list has no step", "add one, such as '- agent: NAME'")
    with report.catching():
        return Outline(spec.steps or (), report)
    return Outline((), report)


def _declared_types(outline: Outline, signatures: Signatures) -> dict[int, Type]:
    declared: dict[int, Type] = {}
    for step in (placed.spec for placed in outline.steps):
        key, written = ("returns", step.returns) if step.kind == "ask" else ("type", step.type)
        if step.has(key):
            path = outline.name(step), "answer" if key == "returns" else "value"
            declared[id(step)] = signatures.of_step(key, written, path) if written else UNKNOWN
    return declared


def _can_pause(block: ir.Block, checked: CheckedAgent) -> bool:
    pausing = {tool.signature.name for tool in checked.all_tools if tool.approval or tool.implementation.can_pause}
    return any(
        isinstance(action, ir.Ask)
        or (isinstance(action, ir.CallTool) and action.name in pausing)
        or (isinstance(action, ir.RunAgent) and action.can_pause)
        for action in (step.action for step in block.walk())
    )


def _warn_of_idle_keys(spec: WorkflowSpec, report: Report) -> None:
    for key in ("model", "model_settings"):
        if spec.has(key) and all(agent and agent.has(key) for _, agent in spec.agents or ()):
            message = f"'{key}' is for the agents that this file defines, and none of them takes it"
            report.warning(NO_EFFECT, spec.key_span(key), message, "remove it")
    for _, tool in spec.tools or ():
        for key in (key for key in _FOR_A_MODEL if tool and tool.has(key)):
            assert tool
            help = "move it to the step" if key == "retries" else "remove it"
            report.warning(NO_EFFECT, tool.key_span(key), f"'{key}' is for a model's calls, not for a step's", help)


def _warn_of_unused_types(spec: WorkflowSpec, checked: CheckedAgent, of_steps: frozenset[Type], report: Report) -> None:
    used = _used_names(checked.declarations, [*of_steps, *_edges(checked), *checked.labels.values()])
    for agent in checked.local_agents:
        used |= _used_names(agent.declarations, _edges(agent))
    groups = [spec.types, *(agent.types for _, agent in spec.agents or () if agent)]
    for key in (key for group in groups for key, _ in group or () if key.text not in used):
        report.warning(codes.UNUSED_TYPE, key.span, f"nothing uses '{key.text}'", "use it or remove it")


def _edges(agent: CheckedAgent) -> list[Type]:
    of_tools = (typed for tool in agent.declarations.tools for typed in (tool.source.args, tool.source.returns))
    return [typed.type for typed in (agent.declarations.deps, agent.input, agent.output, *of_tools) if typed]


def _used_names(declarations: Declarations, edges: list[Type]) -> set[str | None]:
    table = declarations.table
    return {table[each.name].spec_name for each in reachable(edges, table) if isinstance(each, Named)}
