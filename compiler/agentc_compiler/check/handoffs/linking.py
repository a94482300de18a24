"""Joins an agent to all that its handoffs can reach."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from agentc_compiler.check.agent_deps import steering_deps
from agentc_compiler.check.checked import CheckedAgent, CheckedTool, Reached, ResolvedType, ToolSignature
from agentc_compiler.check.handoffs.codes import INVALID_HANDOFF
from agentc_compiler.check.handoffs.deps import check_deps
from agentc_compiler.check.handoffs.outputs import Copies, prefixed
from agentc_compiler.check.handoffs.team import Edge, Member, team_of
from agentc_compiler.check.handoffs.tools import tool_name
from agentc_compiler.check.project_context import ProjectContext
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.handoffs import Transfer
from agentc_compiler.ir.implementation import Callee
from agentc_compiler.ir.types import AliasDefinition, Named, ObjectDefinition, alternatives, union
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.types import kinds


def check_edges(
    agent: CheckedAgent,
    find: Callable[[Scalar], tuple[str, CheckedAgent | None]],
    context: ProjectContext,
    report: Report,
) -> Member:
    """`find` gives the path of an agent, and the agent as checked alone unless it has errors."""
    scopes, edges = context.scopes(agent.declarations, agent.input, report), list[Edge]()
    for name, spec in agent.spec.handoffs or ():
        with report.catching():
            path, target = find(name)
            if target is agent:
                raise Mistake(INVALID_HANDOFF, name.span, "an agent cannot hand off to itself", "remove it")
            if any(edge.path == path for edge in edges):
                raise Mistake(INVALID_HANDOFF, name.span, f"'{name.text}' is listed twice", "remove one of them")
            if target and target.input:
                message = f"'{target.name}' takes an 'input', which a handoff cannot give"
                help = f"turn its input into 'deps', or call it as a tool with 'agent: {name.text}'"
                raise Mistake(INVALID_HANDOFF, name.span, message, help)
            if target:
                edges.append(Edge(name, path, check_deps(name, spec, target, scopes), bool(spec and spec.deps)))
    return Member(agent, edges)


def link(path: str, team: Mapping[str, Member], context: ProjectContext, report: Report) -> CheckedAgent:
    """`team` has the agent at `path` and all that it can reach, by their paths."""
    agent, steering = team[path].agent, _steering(team)
    scopes = context.scopes(agent.declarations, agent.input, report)
    tools = {tool.signature.name: tool for tool in agent.tools}
    for edge in team[path].edges:
        name = tool_name(edge.name)
        tools[name] = _linked_tool(tools[name], edge, team, steering[edge.path], scopes)
    others = [member.agent for other, member in team.items() if other != path]
    linked = _with_outputs(replace(agent, tools=[*tools.values()]), others)
    if agent.spec.tests or agent.spec.evals:
        # Only specs with tests or evals wait for these.
        from agentc_compiler.check.evals import check_evals
        from agentc_compiler.check.spec_tests import check_tests

        view = _with_all_tools(linked)
        scopes = context.scopes(view.declarations, view.input, report)
        return replace(linked, tests=check_tests(view, scopes), evals=check_evals(view, scopes))
    return linked


def _linked_tool(
    tool: CheckedTool, edge: Edge, team: Mapping[str, Member], steering: set[str], scopes: Scopes
) -> CheckedTool:
    target, host_deps = team[edge.path].agent, set[str]()
    for name in _steering_names(target, edge, steering):
        with scopes.report.catching():
            host_deps |= steering_deps(edge.deps[name], name, target, scopes)
    paths = team_of(edge.path, team.__getitem__)
    can_pause = any(team[path].agent.can_pause for path in paths)
    callee = Callee(target.name, target.module, tuple(edge.deps.items()), can_pause, frozenset(host_deps))
    purpose = (target.description and target.description.constant) or ""
    source = replace(tool.signature.source, description=f"{tool.signature.source.description} {purpose}")
    signature = replace(tool.signature, source=source)
    return replace(tool, signature=signature, implementation=Transfer(callee, edge.sets_deps))


def _steering(team: Mapping[str, Member]) -> dict[str, set[str]]:
    """For each agent, the deps that have a say in where requests go, however many handoffs later."""
    found = {path: set(member.agent.host_deps) for path, member in team.items()}
    size = -1
    while size < (size := sum(map(len, found.values()))):
        for path, member in team.items():
            for edge in member.edges:
                for name in _steering_names(team[edge.path].agent, edge, found[edge.path]):
                    found[path] |= edge.deps[name].deps_read
    return found


def _steering_names(target: CheckedAgent, edge: Edge, steering: set[str]) -> list[str]:
    fields = kinds.fields(target.declarations.deps.type, target.declarations.table)
    return [name for name in edge.deps if fields[name].is_among(steering)]


def _with_outputs(agent: CheckedAgent, others: list[CheckedAgent]) -> CheckedAgent:
    table = dict(agent.declarations.table)
    copies = Copies(table, [*(tool.signature.python_name for tool in agent.all_tools), "PartialOutput"])
    name = copies.reserve("RunOutput")
    reached = []
    for other in others:
        members = alternatives(other.output.type, other.declarations.table)
        reached.append(Reached(other, {member: copies.of(member, other) for member in members}))
    own = alternatives(agent.output.type, table)
    added = [copy for each in reached for copy in each.copies.values() if copy not in own]
    for member in own if added else ():
        if isinstance(member, Named) and isinstance(inline := table[member.name], ObjectDefinition):
            table[member.name] = replace(inline, spec_name=inline.spec_name or prefixed(agent, member.name))
    table[name] = AliasDefinition(name, union(*own, *added) if added else Named("Output"))
    return replace(
        agent,
        declarations=replace(agent.declarations, table=table),
        output=ResolvedType(Named(name)) if added else agent.output,
        own_output=agent.output,
        reached=reached,
    )


def _with_all_tools(agent: CheckedAgent) -> CheckedAgent:
    """As its tests see it. Of several tools with one name, they know the first."""
    table = dict(agent.declarations.table)
    copies, tools = Copies(table, ()), {tool.signature.name: tool for tool in agent.all_tools}
    added: list[CheckedTool] = []
    for other in (each.agent for each in agent.reached):
        for tool in other.all_tools:
            if tools.setdefault(tool.signature.name, tool) is tool and tool not in agent.all_tools:
                added.append(replace(tool, signature=_copied(tool.signature, other, copies)))
    signatures = [*agent.declarations.tools, *(tool.signature for tool in added)]
    declarations = replace(agent.declarations, table=table, tools=signatures)
    return replace(agent, declarations=declarations, tools=[*agent.tools, *added])


def _copied(tool: ToolSignature, owner: CheckedAgent, copies: Copies) -> ToolSignature:
    args, returns = tool.source.args, tool.source.returns
    args = replace(args, type=copies.of(args.type, owner))
    returns = returns and replace(returns, type=copies.of(returns.type, owner))
    return replace(tool, source=replace(tool.source, args=args, returns=returns))
