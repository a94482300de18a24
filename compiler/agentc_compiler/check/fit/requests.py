"""Tools, files and output modes that a model cannot do."""

from collections.abc import Collection, Sequence

from agentc_compiler.check.checked import CheckedAgent
from agentc_compiler.check.fit import codes
from agentc_compiler.check.fit.entry import Entry
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Agent, Tool
from agentc_compiler.ir.types import FILE, reachable
from agentc_compiler.spec.agent import AgentSpec
from agentc_runtime.for_compiler import facts_for, translate, why_not_all_strict, why_not_strict

_LET_AGENTC_CHOOSE = "remove 'output_mode', and agentc chooses a way that works"


def check_request(entry: Entry, agent: Agent, offered: Collection[str], spec: AgentSpec, report: Report) -> None:
    facts, output = entry.facts, agent.output
    mode = facts.auto_output_mode(has_tools=agent.has_tools) if output.mode == "auto" else output.mode
    sent = [tool for tool in agent.all_tools if tool.name in offered and not (tool.defer_loading or tool.when)]
    tool_count = len(sent) + (len(output.options) if mode == "tool" else 0)
    if facts.max_tools and tool_count > facts.max_tools:
        message = f"{entry.id} takes at most {facts.max_tools} tools, and this agent would send {tool_count}"
        span = spec.key_span("tools") if spec.has("tools") else entry.written.span("name")
        report.error(
            codes.MODEL_LIMIT,
            span,
            message,
            f"remove {tool_count - facts.max_tools} of them, or give them 'defer_loading: true'",
        )
    if tool_count or offered or (agent.has_tools and not agent.all_tools):
        _check_tools_while_thinking(entry, report)
    if output.mode == "native" and (unsupported := _why_not_native(entry, agent)):
        # A model that is not in the table may do more than its provider is known for.
        say = report.error if facts.known else report.warning
        say(codes.NO_NATIVE_OUTPUT, spec.span("output_mode"), f"{entry.id} {unsupported}", _LET_AGENTC_CHOOSE)
    if output.mode == "tool" and not output.or_text and not facts.can_force_tool(entry.settings):
        _warn_of_unforced_tool(entry, spec, report)


def _check_tools_while_thinking(entry: Entry, report: Report) -> None:
    provider, _, name = entry.id.partition(":")
    help = f"write '{'azure-responses' if provider == 'azure' else 'openai'}:{name}', which can"
    if not entry.facts.can_use_tools(entry.settings):
        message = f"{entry.id} cannot call tools while it thinks"
        report.error(codes.TOOLS_WHILE_THINKING, entry.written.span("name"), message, help)
        return
    model = _model_in_deployment_name(name) if provider == "azure" else None
    if model and not facts_for(provider, model).can_use_tools(entry.settings):
        message = f"if {entry.id} is a deployment of {model}, it cannot call tools while it thinks"
        report.warning(codes.TOOLS_WHILE_THINKING, entry.written.span("name"), message, help)


def _model_in_deployment_name(deployment: str) -> str | None:
    """The known model that a name such as `prod-gpt-5.6-eu` mentions."""
    words = ["gpt", *deployment.lower().partition("gpt-")[2].split("-")[:2]]
    names = ("-".join(words[:count]) for count in (3, 2))
    return next((name for name in names if facts_for("azure", name).known), None)


def check_files(models: list[Entry], agent: Agent, report: Report) -> None:
    """A `file` may be an image or a PDF, so only a run can tell whether a model that reads just one kind will do."""
    if agent.input is None or FILE not in reachable([agent.input.type], agent.types):
        return
    unable = [entry for entry in models if not (entry.facts.images or entry.facts.pdfs)]
    say = report.error if len(unable) == len(models) else report.warning
    for entry in unable:
        message = f"{entry.id} reads neither images nor PDFs, and the input has a file"
        say(codes.UNSUPPORTED_FILE, entry.written.span("name"), message, "use a model that reads them")


def check_strict(models: list[Entry], tools: Sequence[Tool], checked: CheckedAgent, report: Report) -> None:
    strict = [tool for tool in tools if tool.strict]
    for tool in strict:
        options = next(each.signature.options for each in checked.all_tools if each.signature.name == tool.name)
        judged = ((entry, _against_strict(tool, strict, entry)) for entry in models)
        reasons = [(entry, reason) for entry, reason in judged if reason]
        say = report.error if len(reasons) == len(models) else report.warning
        for entry, reason in reasons:
            message = f"{entry.id} {reason}"
            span = options.key_span("strict") if options else tool.span
            say(codes.UNSUPPORTED_SETTING, span, message, "remove 'strict': the arguments are validated anyway")


def _against_strict(tool: Tool, strict: Sequence[Tool], entry: Entry) -> str | None:
    """A limit on all of them together is reported at the last."""
    if tool is not strict[-1] or any(why_not_strict(each.schema, entry.facts) for each in strict):
        return why_not_strict(tool.schema, entry.facts)
    return why_not_all_strict([each.schema for each in strict], entry.facts)


def _why_not_native(entry: Entry, agent: Agent) -> str | None:
    facts = entry.facts
    if not facts.native_output:
        return "has no native output"
    if not facts.can_output_natively(has_tools=agent.has_tools):
        return "has no native output for an agent with tools"
    if facts.dialect in ("openai", "azure"):
        return None  # It takes any schema, if not always strictly.
    unsupported = translate(agent.output.tagged_schema or agent.output.options[0].schema, facts.dialect).unsupported
    return unsupported and f"has no native output for a type that has {unsupported}"


def _warn_of_unforced_tool(entry: Entry, spec: AgentSpec, report: Report) -> None:
    facts = entry.facts
    if not facts.known and entry.settings.get("thinking", "off") == "off":
        return
    when = " while it thinks" if facts.forced_tools == "unless thinking" else ""
    message = f"{entry.id} cannot be made to call the output tool{when}, so it may answer in plain text"
    can_stop_thinking = when and "off" in facts.thinking_levels
    help = "set 'thinking: off'" if can_stop_thinking else _LET_AGENTC_CHOOSE
    report.warning(codes.UNFORCED_OUTPUT, spec.span("output_mode"), message, help)
