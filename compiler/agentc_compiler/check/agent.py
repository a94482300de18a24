"""Checks a whole spec."""

import re
from dataclasses import replace

from agentc_compiler.check import codes
from agentc_compiler.check.capabilities import check_capabilities
from agentc_compiler.check.capabilities.whole import check_names, check_together
from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.environment import check_environment
from agentc_compiler.check.models import check_models
from agentc_compiler.check.needs import check_bundle_needs, check_needs
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.shared import SharedFiles
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.surroundings import Surroundings
from agentc_compiler.check.tools import check_tools, declare_tools
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.types import FILE, STRING, ObjectDefinition, reachable
from agentc_compiler.literals import INVISIBLE
from agentc_compiler.load.agent_spec import AgentSpec, PromptedSpec
from agentc_compiler.load.codes import MISSING_KEY

_LONGEST_NAME = 60


def check_agent(spec: AgentSpec, surroundings: Surroundings, shared: SharedFiles, report: Report) -> CheckedAgent:
    """The result is whole only if the report has no errors."""
    errors = report.error_count
    name, module = spec.names
    if not name.strip() or len(name) > _LONGEST_NAME or INVISIBLE.search(name) or "{{" in name:
        message = f"an agent's name is plain text of 1 to {_LONGEST_NAME} characters"
        report.error(codes.INVALID_NAME, spec.span("name"), message, "set 'name' to a short one, such as order-help")
    check_environment(spec, surroundings.project.policy, report)
    _check_prompt(spec, report)
    signatures = Signatures(spec, shared.imports_of(spec, report), surroundings, report)
    input_, output = signatures.input(spec), signatures.output(spec)
    check_bundle_needs(spec, signatures)
    declarations = declare_tools(spec, signatures)
    check_needs(declarations, report)
    scopes = Scopes(declarations, input_, surroundings, report)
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
        capabilities=check_capabilities(spec.capabilities, scopes),
        description=scopes.template(spec.description),
        prompt=scopes.template(spec.prompt) if spec.has("input") else None,
        instructions=scopes.passages(spec.instructions),
        system_prompt=scopes.passages(spec.system_prompt),
        output_prompt=scopes.template(prompted, schema=STRING),
        output_checks=scopes.checks(spec.output_checks, output=output.type),
    )
    check_names(spec, report)
    if report.error_count == errors:
        check_together(checked, report)
        _check_input_is_used(checked, report)
    if not spec.tests:
        return checked
    from agentc_compiler.check.spec_tests import check_tests  # Only specs with tests wait for it.

    return replace(checked, tests=check_tests(checked, scopes))


def _check_input_is_used(agent: CheckedAgent, report: Report) -> None:
    shown = [agent.prompt, *agent.instructions, *agent.system_prompt]
    if agent.prompt and not any(template and "input" in template.uses for template in shown):
        table = agent.declarations.table
        fields = definition.fields if isinstance(definition := table["Input"], ObjectDefinition) else ()
        # Files are sent whether or not the prompt mentions them.
        field = next((field.name for field in fields if FILE not in reachable([field.type], table)), None)
        if field and not re.search(r"\{\w|input\.", agent.spec.prompt.text if agent.spec.prompt else ""):
            message = "the prompt uses none of the input, so the model never sees it"
            report.warning(codes.UNUSED_INPUT, agent.spec.span("prompt"), message, f"add {{{{ input.{field} }}}}")


def _check_prompt(spec: AgentSpec, report: Report) -> None:
    if spec.has("input") and not spec.has("prompt"):
        help = "add 'prompt', a template that puts the input into words, such as: prompt: \"{{ input }}\""
        report.error(MISSING_KEY, spec.key_span("input"), "nothing tells the model about the input", help)
    if spec.has("prompt") and not spec.has("input"):
        help = "add 'input' with the fields that it uses, or move this text to 'instructions'"
        report.error(MISSING_KEY, spec.key_span("prompt"), "'prompt' words the input, but there is no 'input'", help)
