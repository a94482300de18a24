"""`agentc doctor`."""

from collections.abc import Iterable, Iterator
from importlib import import_module

import click

from agentc_commands.cli.agents import explained
from agentc_commands.cli.authoring.lock import given_deps
from agentc_commands.cli.reporting import counted, find_project, show
from agentc_commands.doctor.connections import check_connections
from agentc_commands.doctor.findings import Finding
from agentc_commands.doctor.models import check_models
from agentc_commands.doctor.parts import check_parts
from agentc_commands.running.agents import BuiltProject, LoadedAgent, NotRunnable
from agentc_runtime.for_cli import printable


def examine(name: str | None, deps: str | None, *, live: bool) -> None:
    given, built = given_deps(deps), BuiltProject(find_project())
    with explained():
        paths = [built.path_of(name)] if name else built.paths
    agents, wrong = _reached(built, paths)
    calls = [call for agent in agents for call, _ in agent.source.callees]
    for loaded in agents:
        source = loaded.source
        passed = [{dep for dep, _ in call.deps} for call in calls if call.module == source.module]
        is_named = name and loaded is agents[0]
        supplied = set.intersection(*passed) if passed and not is_named else set()
        findings = [*check_parts(loaded, given, supplied, built.project.root), *check_models(loaded, live=live)]
        wrong += _tell(source.name, findings)
    wrong += _tell("Databases and MCP servers", check_connections(built.project, [a.source for a in agents], given))
    if wrong:
        raise click.ClickException(f"Found {counted(wrong, 'problem')}.")
    click.echo("Found no problem." + ("" if live else " No model was asked: --live does that."), err=True)


def _reached(built: BuiltProject, paths: list[str]) -> tuple[list[LoadedAgent], int]:
    """These agents and all that they lead to, and how many of them do not build."""
    agents: list[LoadedAgent] = []
    broken = 0
    for path in paths:  # It grows as callees are found.
        try:
            loaded = built.load(path)
        except NotRunnable as error:
            show(error.diagnostics, err=True)
            broken += _tell(path, [Finding("wrong", "spec", str(error))])
            continue
        family = [loaded, *_local_agents(loaded)]
        agents += family
        called = {call.module for each in family for call, _ in each.source.callees}
        others = sorted(called - {each.source.module for each in family})
        paths += [each for each in map(built.path_of, others) if each not in paths]
    return agents, broken


def _local_agents(workflow: LoadedAgent) -> Iterator[LoadedAgent]:
    for source in workflow.source.local_agents:
        module = workflow.sibling(source.module)
        yield LoadedAgent(import_module(module).agent, source, module)


def _tell(title: str, findings: Iterable[Finding]) -> int:
    """Gives how many are wrong."""
    found = list(findings)
    if found:
        click.secho(printable(title), bold=True)
    for each in found:
        click.echo(printable(f"  {each.verdict:<9} {each.subject}: {each.text}"))
    return sum(each.verdict == "wrong" for each in found)
