"""`agentc package`."""

from collections.abc import Sequence
from pathlib import Path

import click

from agentc_commands.cli.agents import explained
from agentc_commands.cli.reporting import counted, errors, find_project, show
from agentc_commands.package.contents import Choices, Contents, contents_of
from agentc_commands.package.folder import write_package
from agentc_commands.package.refusal import CannotPackage
from agentc_commands.running.agents import BuiltProject
from agentc_compiler.build import Project, build, compile_project
from agentc_compiler.diagnostics import Report
from agentc_runtime.for_cli import printable


def package_project(names: Sequence[str], output: Path, include: Sequence[Path], *, mcp: bool, with_mypy: bool) -> None:
    project, folder = find_project(), output.resolve()
    _check_place(project, folder)
    outcome = build(project, with_mypy=with_mypy)
    show(outcome.diagnostics, err=True)
    if errors(outcome.diagnostics):
        raise click.ClickException("The project does not build, so nothing was packaged.")
    compilation = compile_project(project, Report()) if outcome.kept else outcome.compilation
    modules = {agent.source.span.file.path: agent.source.module for agent in compilation.agents}
    if not modules:
        raise click.ClickException("There is no agent to package. Add a spec.")
    with explained():
        paths = [*map(BuiltProject(project).path_of, names)] if names else [*modules]
    try:
        contents = contents_of(project, compilation, Choices(folder, [modules[path] for path in paths], include, mcp))
        write_package(folder, contents.files, contents.manifest)
    except CannotPackage as error:
        raise click.ClickException(printable(str(error))) from None
    except OSError as error:
        raise click.ClickException(printable(f"{error.filename or output}: {error.strerror}.")) from None
    _report(contents, output)


def _check_place(project: Project, folder: Path) -> None:
    built = (project.root / project.specs, project.root / project.generated)
    if any(folder.is_relative_to(each) or each.is_relative_to(folder) for each in built):
        raise click.UsageError("A package needs a folder of its own, apart from the specs and the generated code.")


def _report(contents: Contents, output: Path) -> None:
    lines = [f"Packaged {counted(len(contents.manifest.agents), 'agent')} in {output}. DEPLOY.md says how to start it."]
    width = max(len(variable.name) for variable in contents.variables)
    for required, heading in ((True, "Production must set:"), (False, "It may also set:")):
        if variables := [variable for variable in contents.variables if variable.required == required]:
            lines += ["", heading, *(f"  {variable.name:{width}}  {variable.purpose}" for variable in variables)]
    click.echo(printable("\n".join([*lines, "", *contents.notes]).rstrip()))
