"""`agentc test`."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

import click

from agentc_commands.cli.agents import explained
from agentc_commands.cli.reporting import counted, find_project, project_folder, show
from agentc_commands.running.agents import BuiltProject, NotRunnable
from agentc_commands.testing.attempt import Attempt
from agentc_commands.testing.failure import Failure
from agentc_commands.testing.report import explanation, junit, warnings
from agentc_commands.testing.runner import Mode, Outcome, Runner
from agentc_compiler.diagnostics.render import FORMATS, annotation, annotations
from agentc_compiler.diagnostics.source import SourceFile
from agentc_runtime.for_cli import printable


def run_tests(names: Sequence[str], wanted: str | None, mode: Mode, junit_path: Path | None, format_: str) -> None:
    built = BuiltProject(find_project(format_))
    with explained():
        paths = list(dict.fromkeys(map(built.path_of, names))) or built.paths

    chosen = _chooser(built, paths, wanted)

    async def run_all() -> list[Outcome]:
        return [_shown(outcome, format_) for path in paths async for outcome in _outcomes(built, path, chosen, mode)]

    outcomes = asyncio.run(run_all())
    if wanted is not None and not outcomes:
        raise click.UsageError(f"No test has '{wanted}' in its name.")
    if junit_path:
        try:
            junit_path.parent.mkdir(parents=True, exist_ok=True)
            junit_path.write_bytes(junit(outcomes))
        except OSError as error:
            raise click.ClickException(f"{junit_path} cannot be written: {error.strerror}.") from None
    failed = sum(bool(outcome.failed) for outcome in outcomes)
    summary = f"{counted(len(outcomes), 'test')}: {len(outcomes) - failed} passed, {failed} failed."
    click.echo(summary if outcomes else "There are no tests. Add 'tests' to a spec.", err=True)
    if failed:
        raise click.exceptions.Exit(1)


def _chooser(built: BuiltProject, paths: Sequence[str], wanted: str | None) -> Callable[[str], bool]:
    tests = (test for source in filter(None, map(built.source, paths)) for test in source.tests)
    if any(test.name == wanted for test in tests):
        return lambda name: name == wanted
    return lambda name: (wanted or "").casefold() in name.casefold()


async def _outcomes(
    built: BuiltProject, path: str, chosen: Callable[[str], bool], mode: Mode
) -> AsyncIterator[Outcome]:
    source = built.source(path)
    tests = [test for test in source.tests if chosen(test.name)] if source else None
    if tests == []:
        return
    # A slip in a script is only a warning, and may be the very reason that a test passes.
    show(built.warnings(path), "concise", err=True)
    try:
        loaded = built.load(path)
    except NotRunnable as error:
        failures = [Failure(found.message, (found.help,), found.span) for found in error.diagnostics]
        attempt = Attempt(failures or [Failure(str(error))], [])
        yield Outcome(Path(path).stem, "the spec builds", SourceFile(path).span(), "not run", [attempt])
        return
    for test in tests or ():
        yield await Runner(built.project, loaded, test).run(mode)


def _shown(outcome: Outcome, format_: str) -> Outcome:
    runs, passes = len(outcome.attempts), len(outcome.attempts) - len(outcome.failed)
    rate = f"{passes} of {runs} runs passed, {passes / runs:.0%}; " if runs > 1 else ""
    verdict = click.style("FAIL", fg="red", bold=True) if outcome.failed else click.style("pass", fg="green")
    title = " ".join(f"{outcome.agent}: {outcome.name} ({rate}{outcome.voice})".split())
    click.echo(f"{verdict} {printable(title)}")
    if outcome.failed and format_ == "github":
        # A log would take a line of a model's text for a command, and an annotation does not.
        span = outcome.failed[0].failures[0].span or outcome.span
        text = "\n".join([f"The test '{outcome.name}' fails.", *explanation(outcome)])
        click.echo(annotation("error", span, "test-failed", text, project_folder()), nl=False)
    elif outcome.failed:
        click.echo("".join(f"     {printable(line)}\n" for line in explanation(outcome)))
    if found := list(warnings(outcome)):
        click.echo(annotations(found, project_folder()) if format_ == "github" else FORMATS["full"](found), nl=False)
    return outcome
