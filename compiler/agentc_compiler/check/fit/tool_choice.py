"""A `tool_choice` that names no tool, or that a model cannot be held to."""

from agentc_compiler.check.fit import codes
from agentc_compiler.check.fit.entry import Entry
from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.wording import did_you_mean, suggestion
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.capabilities import BuiltIn, Bundle, all_capabilities
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types.references import record

_WORDS = ("auto", "required", "none")
_HABITS = dict.fromkeys(("any", "always", "force", "true", "yes"), "required") | dict.fromkeys(
    ("never", "off", "false", "no"), "none"
)


def check_tool_choice(models: list[Entry], agent: Agent, report: Report) -> None:
    written = [layer.tool_choice for entry in models for layer in entry.layers if layer.tool_choice]
    wrong = {choice.text for choice in written if not _check_tools(choice, agent, report)}
    forcing = [entry for entry in models if entry.settings.get("tool_choice", "auto") not in ("auto", "none", *wrong)]
    is_taken = any(entry.inherits("tool_choice") and entry.facts.can_force_tool(entry.settings) for entry in forcing)
    for entry in forcing:
        if not entry.facts.can_force_tool(entry.settings):
            _refuse(entry, report, is_shared=is_taken and entry.inherits("tool_choice"))


def _check_tools(choice: Scalar, agent: Agent, report: Report) -> bool:
    """Whether the agent has what the choice asks for."""
    names = [tool.name for tool in agent.all_tools]
    for tool in agent.all_tools:
        if tool.name == choice.text and choice.text not in _WORDS:
            record(report, "tool", tool.name, choice.span, tool.span)
    if choice.text in ("auto", "none", *names) or (choice.text == "required" and agent.has_tools):
        return True
    # A capability in Python may bring tools that only a run sees.
    is_certain = all(isinstance(each, BuiltIn | Bundle) for each in all_capabilities(agent.capabilities))
    if choice.text == "required":
        message, help = "a tool call is required, but this agent has no tools", "add one under 'tools', or remove this"
    else:
        habit = _HABITS.get(choice.text.lower())
        message = f"this agent has no tool '{choice.text}'"
        help = did_you_mean(choice.text, habit) if habit else suggestion(choice.text, [*_WORDS, *names])
    (report.error if is_certain else report.warning)(codes.INVALID_TOOL_CHOICE, choice.span, message, help)
    return False


def _refuse(entry: Entry, report: Report, *, is_shared: bool) -> None:
    facts = entry.facts
    message, help = f"{entry.id} cannot be made to call a tool", "remove it, and ask for the call in the instructions"
    if facts.forced_tools == "unless thinking" and "off" not in facts.thinking_levels:
        message += ", because it always thinks"
    elif facts.forced_tools == "unless thinking":
        message += " while it thinks" + ("" if "thinking" in entry.settings else ", which it does by default")
        help = "remove it, or set 'thinking: off'"
    if is_shared:
        help = "move it under the 'settings' of the models that take it"
    say = report.error if facts.known and not is_shared else report.warning
    say(codes.UNSUPPORTED_SETTING, entry.span("tool_choice"), message, help)
