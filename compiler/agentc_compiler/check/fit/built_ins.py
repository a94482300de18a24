"""Built-in capabilities that a model cannot serve."""

from agentc_compiler.check.fit import codes
from agentc_compiler.check.fit.combinations import Combination
from agentc_compiler.check.fit.entry import Entry
from agentc_compiler.diagnostics import Report
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.capabilities import BuiltIn
from agentc_compiler.spec.codes import NAME_CLASH


def check_built_ins(combinations: list[Combination], agent: Agent, report: Report) -> None:
    searches = any(built_in.name == "web_search" for each in combinations for built_in, _ in each.built_ins)
    for tool in agent.all_tools:
        if searches and tool.name == "web_search":
            report.error(NAME_CLASH, tool.span, "the built-in 'web_search' has this name too", "rename the tool")
    for combination in combinations:
        for built_in, conditional in combination.built_ins:
            for entry in combination.models:
                if built_in.name == "web_search":
                    _check_search(
                        built_in, entry, agent, report, may_never_meet=conditional and entry.written.has("when")
                    )
                elif built_in.name == "compaction":
                    _check_compaction(built_in, entry, report)


def _check_search(search: BuiltIn, entry: Entry, agent: Agent, report: Report, *, may_never_meet: bool) -> None:
    facts, output, has_tools = entry.facts, agent.output, agent.has_tools
    mode = output.options and (facts.auto_output_mode(has_tools=has_tools) if output.mode == "auto" else output.mode)
    if facts.can_search_web(has_tools=has_tools or mode == "tool", native_output=mode == "native"):
        return
    alone = facts.can_search_web(has_tools=False, native_output=False)
    message = f"{entry.id} has no web search{' beside tools or a typed output' if alone else ''}"
    say = report.warning if may_never_meet else report.error
    say(codes.NO_WEB_SEARCH, search.span, message, "use a model that has one, or remove 'web_search'")


def _check_compaction(compaction: BuiltIn, entry: Entry, report: Report) -> None:
    window, limit = entry.facts.context_window, compaction.options.get("max_input_tokens")
    if window is None and limit is None:
        assumed = entry.facts.assumed_window
        message = f"the context window of {entry.id} is not known, so {assumed:,} tokens are assumed"
        report.warning(codes.MODEL_LIMIT, compaction.span, message, "write 'compaction: {max_input_tokens: NUMBER}'")
    elif window and isinstance(limit, int) and limit >= window:
        message = f"{entry.id} reads at most {window:,} tokens, so it would fail before a summary is made"
        report.error(codes.MODEL_LIMIT, compaction.span, message, "lower 'max_input_tokens', or remove it")
