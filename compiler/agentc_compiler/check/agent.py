"""Checks a whole spec."""

import re
from dataclasses import replace

from agentc_compiler.check import codes
from agentc_compiler.check.capabilities import check_capabilities
from agentc_compiler.check.capabilities.conflicts import check_names, check_together
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.citations import check_citations
from agentc_compiler.check.environment import check_environment
from agentc_compiler.check.handoffs.tools import transfer_tool
from agentc_compiler.check.models import check_models
from agentc_compiler.check.needs import check_bundle_needs, check_needs
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.check.shared import SharedFiles
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools import check_tools, declare_tools
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import FILE, STRING, UNKNOWN, reachable, sole_object
from agentc_compiler.python.literals import INVISIBLE
from agentc_compiler.spec.agent import AgentSpec, PromptedSpec
from agentc_compiler.spec.codes import INVALID_NAME, MISSING_KEY
from agentc_compiler.spec.workflow import LocalAgentSpec

_LONGEST_NAME = 60


def check_agent(spec: AgentSpec, project_context: ProjectContext, shared: SharedFiles, report: Report) -> CheckedAgent:
    """The result is whole only if the report has no errors."""
    errors = report.error_count
    name, module = spec.names
    check_name(spec, report)
    check_environment(spec, project_context.project.policy, report)
    _check_prompt(spec, report)
    signatures = Signatures(spec, shared.imports_of(spec, report), project_context, report)
    input_, output = signatures.input(spec), signatures.output(spec)
    labels = signatures.labels(spec)
    check_bundle_needs(spec, signatures)
    declarations = declare_tools(spec, signatures, (transfer_tool(*each, signatures) for each in spec.handoffs or ()))
    check_needs(declarations, report)
    scopes = project_context.scopes(declarations, input_, report)
    prompted = spec.output_mode.prompted if isinstance(spec.output_mode, PromptedSpec) else None
    checked = CheckedAgent(
        spec=spec,
        name=name,
        module=module,
        declarations=declarations,
        input=input_,
        output=output,
        tools=check_tools(declarations, scopes, report),
        models=check_models(spec, scopes),
        capabilities=check_capabilities(spec.capabilities, declarations, scopes),
        description=scopes.template(spec.description),
        prompt=scopes.template(spec.prompt) if spec.has("input") else None,
        instructions=scopes.passages(spec.instructions),
        system_prompt=scopes.passages(spec.system_prompt),
        output_prompt=scopes.template(prompted, schema=STRING),
        input_checks=scopes.input_checks(spec.input_checks),
        output_checks=scopes.checks(spec.output_checks, output=output.type),
        labels=labels,
    )
    check_names(spec, report)
    # An agent of a workflow has all of the file's types, whether or not it uses them.
    check_citations(checked, None if isinstance(spec, LocalAgentSpec) else signatures.cited_at, report)
    if report.error_count == errors:
        check_together(checked, report)
        _check_input_is_used(checked, report)
    if not (spec.tests or spec.evals) or spec.handoffs:  # Its tests then wait for the other agents.
        return checked
    # Only specs with tests or evals wait for these.
    from agentc_compiler.check.evals import check_evals
    from agentc_compiler.check.spec_tests import check_tests

    return replace(checked, tests=check_tests(checked, scopes), evals=check_evals(checked, scopes))


def check_name(spec: AgentSpec, report: Report) -> None:
    name, _ = spec.names
    if not name.strip() or len(name) > _LONGEST_NAME or INVISIBLE.search(name) or "{{" in name:
        message = f"an agent's name is plain text of 1 to {_LONGEST_NAME} characters"
        report.error(INVALID_NAME, spec.span("name"), message, "set 'name' to a short one, such as order-help")


def _check_input_is_used(agent: CheckedAgent, report: Report) -> None:
    shown = [agent.prompt, *agent.instructions, *agent.system_prompt]
    if not (agent.input and agent.prompt) or any(template and "input" in template.uses for template in shown):
        return
    table, parts = agent.declarations.table, {"input": agent.input.type}
    if definition := sole_object(agent.input.type, table):
        if re.search(r"\{\w|input\.", agent.prompt.source):
            return
        parts = {f"input.{field.name}": field.type for field in definition.fields}
    # Files are sent whether or not the prompt mentions them.
    if unseen := [path for path, type_ in parts.items() if reachable([type_], table).isdisjoint({FILE, UNKNOWN})]:
        message = "the prompt uses none of the input, so the model never sees it"
        report.warning(codes.UNUSED_INPUT, agent.spec.span("prompt"), message, f"add {{{{ {unseen[0]} }}}}")


def _check_prompt(spec: AgentSpec, report: Report) -> None:
    if spec.has("input") and not spec.has("prompt"):
        help = "add 'prompt', a template that puts the input into words, such as: prompt: \"{{ input }}\""
        report.error(MISSING_KEY, spec.key_span("input"), "nothing tells the model about the input", help)
    if spec.has("prompt") and not spec.has("input"):
        help = "add 'input' with the fields that it uses, or move this text to 'instructions'"
        report.error(MISSING_KEY, spec.key_span("prompt"), "'prompt' words the input, but there is no 'input'", help)
